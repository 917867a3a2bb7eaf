"""Sites whose pages only a search form leads to."""

import random
import secrets
from html import escape
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.web import Reply

_SUBJECTS = {
    "农业": "小麦 水稻 玉米 灌溉 化肥 农民 丰收 耕地 种子 果园 养殖 蔬菜 农机 粮食 干旱 大棚 土壤 茶叶 棉花 渔民",
    "金融": "银行 贷款 利率 股票 基金 债券 汇率 保险 储蓄 证券 信贷 货币 融资 税收 审计 期货 账户 资本 利润 预算",
    "体育": "足球 篮球 冠军 教练 决赛 球迷 游泳 田径 金牌 裁判 联赛 体操 排球 训练 球场 滑雪 拳击 网球 赛季 奖杯",
    "医疗": "医院 医生 手术 疫苗 患者 药品 护士 诊断 急救 中医 病房 康复 血压 门诊 体检 病毒 营养 眼科 儿科 针灸",
    "交通": "铁路 机场 公路 港口 地铁 航班 桥梁 隧道 司机 车站 乘客 货运 轮船 公交 高速 车票 码头 快递 航线 停车",
    "教育": "学校 教师 学生 考试 课程 大学 教材 招生 毕业 校园 课堂 作业 论文 学费 图书 讲座 幼儿 留学 数学 语文",
}
_PLACES = (
    "北京 上海 天津 重庆 广州 深圳 杭州 南京 武汉 成都 西安 沈阳 长春 济南 青岛 郑州 长沙 合肥 福州 厦门 "
    "南昌 昆明 贵阳 兰州 西宁 银川 太原 大连 苏州 宁波 无锡 温州 洛阳 桂林 海口 拉萨 唐山 烟台 徐州 珠海"
)
_DEEDS = "推进 调查 发布 改善 讨论 启动 完成 扩大 加强 公布 检查 支持"


def chinese_articles(count, seed=1):
    """(subject, title, text): a few words of each subject are common, and most are rare."""
    chance, articles = random.Random(seed), []
    for _ in range(count):
        subject = chance.choice(list(_SUBJECTS))
        nouns, place = _SUBJECTS[subject].split(), chance.choice(_PLACES.split())
        own = chance.choices(nouns, [1 / rank for rank in range(1, len(nouns) + 1)], k=4)
        lines = [
            f"{place}的{chance.choice(own)}部门{chance.choice(_DEEDS.split())}了{chance.choice(own)}工作，"
            f"今年共有{chance.randrange(1000)}人参加。"
            for _ in range(6)
        ]
        articles.append(
            (subject, f"{place}{chance.choice(_DEEDS.split())}{own[0]}和{own[1]}项目", "".join(lines))
        )
    return articles


class Archive:
    """A search with a cap on its hits and a comment form beside it. `pages` is for a `Site`.

    `paging` is `links`, `buttons` or `script`. With `tokens`, each search needs its session's one unused token.
    """

    def __init__(self, articles, method="GET", encoding="gbk", cap=50, page_size=50, paging="links", **more):
        self.articles, self.method, self.encoding = articles, method, encoding
        self.cap, self.page_size, self.paging = cap, page_size, paging
        self.tokens = {} if more.get("tokens") else None
        self.subjects, self.about = more.get("subjects", ()), more.get("about", "欢迎访问新闻资料库。")
        self.queries, self.refused, self.comments = [], 0, 0
        self.pages = {
            "/": self._home,
            "/search*": self._search,
            "/a/*": self._article,
            "/comment*": self._comment,
        }
        self.pages |= {f"/{name}": self._page(name, f"<p>{name}</p>") for name in ("about", "help", "terms")}

    def _page(self, title, body, cookie=None):
        menu = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("about", "help", "terms"))
        html = f"<html><head><title>{escape(title)}</title></head><body><ul>{menu}</ul>{body}</body></html>"
        headers = {"Set-Cookie": f"visitor={cookie}; Path=/"} if cookie else {}
        content_type = f"text/html; charset={self.encoding}"
        return Reply(html.encode(self.encoding, "xmlcharrefreplace"), 200, headers, content_type)

    def _visitor(self, hit):
        return hit.headers.get("Cookie", "").partition("visitor=")[2][:16]

    def _form(self, visitor, word="", subject="", more=""):
        if self.tokens is not None:
            self.tokens[visitor] = secrets.token_hex(12)
            more += f'<input type="hidden" name="csrf" value="{self.tokens[visitor]}">'
        options = "".join(
            f"<option{' selected' * (name == subject)}>{name}</option>" for name in self.subjects
        )
        select = f'<select name="lm"><option value="">全部</option>{options}</select>' if options else ""
        return (
            f'<form action="/search" method="{self.method}"><input type="hidden" name="lib" value="news">'
            f'<input name="kw" value="{escape(word)}">{select}<input type="submit" value="搜索">{more}</form>'
        )

    def _home(self, hit):
        visitor = self._visitor(hit) or secrets.token_hex(8)
        comment = (
            '<form action="/comment" method="post">昵称<input name="nick"><textarea name="body"></textarea>'
            '<input type="submit" value="发表留言"></form>'
        )
        is_new = self.tokens is not None and not self._visitor(hit)
        return self._page("资料库", f"<p>{self.about}</p>{self._form(visitor)}{comment}", is_new and visitor)

    def _comment(self, hit):
        self.comments += 1
        return "ok"

    def _article(self, hit):
        _, title, text = self.articles[int(hit.path.removeprefix("/a/"))]
        return self._page(title, f"<article><h1>{escape(title)}</h1><p>{escape(text)}</p></article>")

    def _search(self, hit):
        sent = hit.body.decode() if hit.method == "POST" else urlsplit(hit.path).query
        fields = dict(parse_qsl(sent, encoding=self.encoding))
        visitor, word, subject = self._visitor(hit), fields.get("kw", ""), fields.get("lm", "")
        is_forged = self.tokens is not None and self.tokens.get(visitor) != fields.get("csrf", "")
        if is_forged or fields.get("lib") != "news" or hit.method != self.method:
            self.refused += 1
            return Reply("refused", 403)
        number = int(fields.get("page", 1)) + ("next" in fields)
        self.queries += [(word, subject)] * (number == 1)
        found = [
            (n, title)
            for n, (own, title, text) in enumerate(self.articles)
            if word
            and subject in ("", own)
            and all(part in f"{title} {text}".lower() for part in word.lower().split())
        ][: self.cap]
        shown = found[(number - 1) * self.page_size : number * self.page_size]
        rows = "".join(
            f'<li><a href="/a/{n}">{escape(title)}</a> <span>2024-03-{n % 28 + 1:02d}</span></li>'
            for n, title in shown
        )
        inside = outside = ""
        if self.paging != "links" and len(found) > self.page_size:
            inside = f'<input type="hidden" name="page" value="{number}">'
        if number * self.page_size < len(found):
            link = "/search?" + urlencode({"lib": "news", "kw": word, "lm": subject}, encoding=self.encoding)
            inside += '<input type="submit" name="next" value="下一页">' * (self.paging == "buttons")
            target = {"links": f"{link}&page={number + 1}", "script": f"javascript:goPage({number + 1})"}
            outside = f'<a href="{target[self.paging]}">下一页</a>' if self.paging in target else ""
        results = f'<ol class="results">{rows}</ol>{outside}' if rows else "<p>没有找到相关结果。</p>"
        return self._page("搜索结果", self._form(visitor, word, subject, inside) + results)
