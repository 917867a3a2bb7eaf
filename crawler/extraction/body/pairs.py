"""The labelled values of Chinese notices and tenders, from their tables and from their running text."""

import re
from bisect import bisect_left
from collections import Counter
from operator import attrgetter

from crawler.extraction.body.blocks import CELLS, Block, Layout
from crawler.extraction.body.counters import is_volatile
from crawler.html.nodes import text_of
from crawler.html.page import Element

# These count beside the text too, where a notice's information table often stands.
_CORE = """
    索引号 发文字号 发文机关 发文机构 发文单位 发布机构 发布机关 成文日期 发文日期 发布日期 生成日期 主题分类 公文种类
    有效性 文号 项目编号 招标编号 采购编号 项目名称 预算金额 最高限价 中标金额 成交金额 截止时间
"""
_CORE_LABELS = tuple(_CORE.split())
_ANY_CORE = re.compile("|".join(_CORE_LABELS))
_LABEL = re.compile(
    r"(?!.*(?:更新|修改|当前|访问|浏览|打印|编辑|登录|注册|发布时间|发表时间))"
    r"(?:[一-鿿]{2,6}(?:编号|文号|金额|限价|预算|时间|日期|名称|方式|期限|地点|机构|机关|单位|需求)"
    rf"|[一-鿿]{{0,4}}(?:{'|'.join(_CORE_LABELS)}|联系人|联系电话|采购人|招标人|中标人|供应商))"
)
_UNIT = r"(?:[(（]([^()（）]{1,6})[)）])?"
_CELL = re.compile(rf"[\[【]?([一-鿿]+){_UNIT}[\]】]?([:：]?)")
_BEFORE_COLON = re.compile(rf"(?<![一-鿿])([一-鿿]{{2,10}}+|(?:[一-鿿] ){{1,4}}[一-鿿]){_UNIT} ?[:：] ?")
# With no colon, the value's own shape tells where it ends.
_IN_SENTENCE = re.compile(
    r"(项目编号|招标编号|采购编号|索引号)[为是 ]?([A-Za-z0-9][A-Za-z0-9_./\[\]-]{2,50}(?<!\.))"
    r"|(预算金额|最高限价|中标金额|成交金额)[为是 ]?((?:人民币)?[¥￥]?\d[\d,.]{0,20} ?[万亿]?元)"
    r"|(截止时间)[为是 ]?(\d{4}[-年/]\d\d?[-月/]\d\d?日?(?: ?[上下]?午?\d\d?[:：时点](?:\d\d分?)?)?)"
)
_VALUE_END = re.compile(r"[。；;\n]|，(?!\d{3})")
_SENTENCE_END = re.compile(r"[。\n]")
_HAN = re.compile("[一-鿿]")
_AROUND = 40  # blocks
_LONGEST = 300
_MOST = 50


def find_pairs(layout: Layout, blocks: list[Block]) -> dict[str, str]:
    """`blocks` are the page's text. A label's first value counts."""
    if not any(not block.text.isascii() and _HAN.search(block.text, 0, 80) for block in blocks[:6]):
        return {}
    pairs: dict[str, str] = {}
    first, last = (bisect_left(layout.blocks, blocks[at].start, key=attrgetter("start")) for at in (0, -1))
    above, below = layout.blocks[max(first - _AROUND, 0) : first], layout.blocks[last + 1 : last + _AROUND]
    if not _ANY_CORE.search("\n".join([block.text for block in (*above, *blocks, *below)]).replace(" ", "")):
        return {}
    for row, is_text in ((above, False), (blocks, True), (below, False)):
        found = _in_blocks(layout, row)
        if not is_text:
            found = [pair for pair in found if pair[0] in _CORE_LABELS]
            # A list of other notices repeats its labels, and a lone date may be anything's.
            counts = Counter(label for label, _ in found)
            found = found if len(counts) == len(found) > 1 else []
        for label, value in found:
            if value and len(value) <= _LONGEST and len(pairs) < _MOST and not is_volatile(value):
                core = next((core for core in _CORE_LABELS if label.endswith(core)), label)
                if not label.startswith(("本", "该", "此")):
                    pairs.setdefault(label, value)
                pairs.setdefault(core, value)
    # A story may give opening hours, and is no notice for that.
    return {} if pairs.keys().isdisjoint(_CORE_LABELS) else pairs


def _in_blocks(layout: Layout, blocks: list[Block]) -> list[tuple[str, str]]:
    found = []
    for place, block in enumerate(blocks):
        text = block.text
        if len(text) < 20 and (label := _label(text)):
            value = _value_of(layout, block, blocks[place + 1] if place + 1 < len(blocks) else None, label)
            found.append((label[1], _with_unit(value, label[2])))
        elif (
            "：" in text
            or ":" in text
            or "编号" in text
            or "金额" in text
            or "截止" in text
            or "索引" in text
        ):
            found += _in_line(text)
    return found


def _label(text: str) -> re.Match[str] | None:
    found = _CELL.fullmatch(text.replace(" ", ""))
    return found if found and _LABEL.fullmatch(found[1]) else None


def _value_of(layout: Layout, block: Block, after: Block | None, label: re.Match[str]) -> str:
    """What follows a label that stands alone: beside it, or below it in a table of one row."""
    if after is None:
        return ""
    cell, beside = _cell_of(layout, block), _cell_of(layout, after)
    is_label = _label(after.text) or after.text.endswith((":", "："))
    if cell is None or cell is beside:
        is_pair = (label[3] or label[1] in _CORE_LABELS) and "：" not in after.text[:12]
        return after.text if is_pair and not is_label and len(after.text) < 60 else ""
    row = cell.getparent()
    if row is None or len(row) > 20:
        return ""
    column = row.index(cell)
    is_header = len(row) > 1 and all(other.tag == "th" for other in row)
    if not label[3] and (is_header or len(row) % 2 or column % 2 or (is_label and beside is cell.getnext())):
        table = next(row.iterancestors("table"), row)
        rows = [other for other, _ in zip(table.iter("tr"), range(3), strict=False)]
        return (
            text_of(rows[1][column], _LONGEST)
            if rows[1:] and rows[:-1] == [row] and len(rows[1]) == len(row)
            else ""
        )
    return after.text if beside is cell.getnext() and not is_label else ""


def _cell_of(layout: Layout, block: Block) -> Element | None:
    box = layout.boxes[block.box]
    return next((near.element for near in (box, layout.boxes[box.parent]) if near.tag in CELLS), None)


def _in_line(text: str) -> list[tuple[str, str]]:
    found = []
    labels = list(_BEFORE_COLON.finditer(text))
    for label, following in zip(labels, [*labels[1:], None], strict=False):
        if _LABEL.fullmatch(name := label[1].replace(" ", "")):
            value = text[label.end() : following.start() if following else None][: _LONGEST + 1]
            # A line that is one description goes on past its commas.
            is_prose = (
                len(labels) == 1
                and label.start() < 5
                and name.endswith(("需求", "名称", "期限", "地点", "方式"))
            )
            value = (_SENTENCE_END if is_prose else _VALUE_END).split(value, 1)[0].strip(" ,、|（(【[")
            if value.count("）") > value.count("（"):
                value = value.rpartition("）")[0]
            found.append((name, _with_unit(value, label[2])))
    for match in _IN_SENTENCE.finditer(text):
        last = match.lastindex or 2
        found.append((match[last - 1], match[last]))
    return found


def _with_unit(value: str, unit: str | None) -> str:
    """预算金额（万元）：380 is 380万元."""
    return value + unit if unit and unit.endswith("元") and value[-1:].isdigit() else value
