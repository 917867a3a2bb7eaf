"""Generated pages that share most of their words and are no copies, each kind with true copies beside it."""

import random

TENDER = """项目概况
{name}的潜在供应商应在公共资源交易平台获取采购文件，并于2026年{month}月{day}日9点30分前提交响应文件。
一、基本情况
项目编号：{number}
项目名称：{name}
预算金额：{budget}万元
本项目不接受联合体投标，不允许转包或者分包。
二、资格要求
具有独立承担民事责任的能力，具有良好的商业信誉和健全的财务会计制度，有依法缴纳税收和社会保障资金的良好记录。
参加采购活动前三年内，在经营活动中没有重大违法记录，未被列入失信被执行人名单。
三、获取文件
供应商登录平台后在线申请，文件免费提供，逾期不再受理。
四、其他事项
供应商认为文件损害了自己权益的，可以书面向采购人提出质疑，对答复不满意的可以向同级财政部门投诉。"""
AWARD = (
    "经评审委员会综合评定并报采购人确认，{name}的成交供应商已经确定，成交总价为{budget}万元，服务期为{month}个月。"
    "现将评审结果予以公示，公示期间如对结果有异议，请以书面形式实名向代理机构反映，并提供必要的证明材料，逾期不予受理。"
    "感谢各供应商对本次采购工作的大力支持，未成交供应商的保证金将按原渠道退还。"
)
PRODUCT = (
    "This {thing} is made by hand in our workshop from slowly dried timber, and finished with two coats of oil. "
    "It is {size} cm wide and costs ${price} with delivery. The legs come off for the journey, and go back on with "
    "the key that is in the box. Wipe it with a damp cloth, keep it away from radiators, and oil it again each "
    "spring. If it does not suit your room, we will fetch it within a month and give you your money back."
)
SHEET = (
    "Our {thing} is woven from undyed wool, washed twice and cut to order.\nColour: {colour}\nOrigin: Wales\n"
    "It softens with use and keeps its shape for years. Air it rather than washing it, and store it folded with "
    "cedar in the warm months. Every piece differs a little, since the fleeces do. Postage is free at home."
)
BUYERS = ("市图书馆", "区卫生院", "实验小学", "港务集团", "县水利局", "消防支队")
GOODS = ("空调维保", "物业服务", "服务器采购", "绿化养护", "校服供应")
THINGS = ("desk", "bench", "shelf", "table", "stool")
SHADES = ("pale", "dark", "warm", "dusty", "bright")
COLOURS = ("grey", "ochre", "moss green", "rust", "navy", "cream")


def chinese(chance):
    for number, name in enumerate(f"{buyer}{goods}项目" for buyer in BUYERS for goods in GOODS):
        values = {"name": name, "number": f"CG-{number + 100}", "budget": chance.randrange(20, 900)}
        values |= {"month": chance.randrange(1, 13), "day": chance.randrange(1, 29)}
        yield "tender", TENDER.format(**values), {"title": f"{name}采购公告"}
        yield "award", AWARD.format(**values), {"title": "成交结果公告"}
        files = [{"url": f"https://example.org/files/{number}.pdf"}]
        yield "notice", "现予公布，详见附件。", {"title": f"关于{name}的通知", "attachments": files}


def english(chance):
    for number in range(30):
        thing, size = THINGS[number % 5], 80 + 20 * (number // 5)
        text = PRODUCT.format(thing=thing, size=size, price=chance.randrange(90, 900))
        yield "product", text, {"title": f"Oak {thing}"}
        colour = f"{SHADES[number // 6]} {COLOURS[number % 6]}"
        yield "colour", SHEET.format(thing="blanket", colour=colour), {"title": "Blanket"}
        pictures = [{"url": f"https://example.org/photos/{number}.jpg"}]
        yield "caption", "Boats in the harbour on regatta day.", {"title": "Regatta", "media": pictures}


def lookalikes(language):
    """Rows as the reprint sets have them. Every third page is followed by a copy of it."""
    pages = {"zh": chinese, "en": english}[language](random.Random(3))
    footer = {"zh": "\n来源：市政府网站", "en": "\nSource: the maker"}[language]
    rows = []
    for number, (kind, text, record) in enumerate(pages):
        name = f"https://example.org/{number}"
        rows.append({"id": name, "kind": kind, "dup_of": None, "text": text, "record": record})
        if number // 3 % 3 == 0:
            copy = {"id": f"https://example.net/{number}", "kind": f"copy of {kind}", "dup_of": name}
            rows.append(rows[-1] | copy | {"text": text + footer * (len(text) > 100)})
    return rows
