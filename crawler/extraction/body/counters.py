"""What changes with no edit: counts of views and likes, and times such as "3 hours ago". They are not content."""

import re
from itertools import accumulate

from crawler.extraction.body.blocks import CODE_TAGS, LINE_BREAK, Block, Layout
from crawler.extraction.body.runs import without
from crawler.html.relative_dates import RELATIVE
from crawler.html.strings import has_any
from crawler.html.visibility import HEADINGS

_NUMBER = r"\d[\d,.]{0,14}(?:[kKmMwW]\b| ?万)?\+?"
_CHINESE = r"(?:浏览|瀏覽|阅读|閱讀|点击|點擊|访问|訪問|查看|观看|播放|人气|热度|点赞|评论|收藏)"
_LABEL = (
    rf"(?:(?:本[文页]|已被?|总){{0,2}}{_CHINESE}(?:次[数數]|人[数次]|[量数數率])?"
    r"|\b(?:this \w{4,7} (?:has been|was) (?:viewed|read)"
    r"|page ?views|views|viewed|hits|reads|visits|likes|aufrufe|zugriffe))"
)
_COUNTED = "views?|reads|hits|visits|comments?|likes?|shares?|aufrufe|vues|visitas"
_VOLATILE = re.compile(
    rf"已有 ?{_NUMBER} ?[次人] ?{_CHINESE}过?|\b(?:read|seen) {_NUMBER} times\b|👁\ufe0f? ?{_NUMBER}"
    rf"|(?<![\d.,:-]){_NUMBER} ?(?:(?:{_COUNTED})\b(?! ?[:：])"
    rf"|[次人条个] ?{_CHINESE}(?! ?[:：])|{_CHINESE}(?![次人量数率]| ?[:：(（]| ?\d))"
    rf"|{_LABEL} ?[:：]? ?[(（\[【]? ?{_NUMBER}(?![\d年月%-]) ?(?:人?次|times)?[)）\]】]?"
    rf"|{RELATIVE.pattern}",
    re.I,
)
# A quick test that most lines fail.
_SIGN = re.compile(
    r"ago|view|read|hit|visit|like|share|comment|day|now|vor |gestern|heute|il y a|hace|rufe|griffe|vues"
    r"|seen|[👁前昨今刚剛览覽读讀击擊问問看放气度赞论藏]"
)
_ALONE = re.compile(rf"{_LABEL} ?[:：]?", re.I)
_COUNT = re.compile(rf"{_NUMBER} ?次?")
_SENTENCE = re.compile(r"[。！？]|[a-z][.!?:][”\"]?$|[^\W\d]{8}，")
# What may stand on either side. Other words make a phrase of it, as in "3 views of Mount Fuji".
_BEFORE = re.compile(
    r"(?:^|[^\w\s]|\d|[于於]|[^\x00-\x7f] |\bby .*"
    r"|\b(?:posted|published|updated|edited|modified|asked|answered|active|[ap]m|ago|read|views?)) *$",
    re.I,
)
_AFTER = re.compile(
    r" *(?:$|[^\w\s]|\d|(?:by|in|via|von)\b|发[布表]|更新|来[源自]|作者|[^\W\d]{2,6}[:：])| +[^a-z]"
)
_SPACES = str.maketrans("\xa0\u3000\n\t", "    ")
_NEVER = HEADINGS | CODE_TAGS
_LINE = 200  # characters
_ABOVE, _BELOW = 4, 8  # blocks around the headline


def level_counters(layout: Layout, headlines: list[int]) -> None:
    """Gives the model the same text whatever they say today, so that they cannot sway its choice of other blocks."""
    start = headlines[0] if headlines else 0
    for place in range(max(start - _ABOVE, 0), min(start + _BELOW, len(layout.blocks))):
        block = layout.blocks[place]
        if len(block.text) < _LINE and place not in headlines and _spans(layout, block):
            text = _VOLATILE.sub("1 views" if block.text.isascii() else "浏览：1", block.text)
            is_link = 2 * block.linked > len(block.text)
            layout.blocks[place] = level = block.with_text(text)
            level.linked, level.emphasised = len(text) * is_link, 0
            layout.levelled[block.start] = block


def without_counters(layout: Layout, blocks: list[Block], everywhere: bool) -> list[Block]:
    """An article has them at its ends; a list or a thread, in every row."""
    kept = []
    label = None
    for place, block in enumerate(blocks):
        if everywhere or place < _BELOW or place >= len(blocks) - _ABOVE or block.start in layout.levelled:
            block = layout.levelled.get(block.start, block)
            if label is not None and _COUNT.fullmatch(block.text):
                label = None
                continue
            label = _ALONE.fullmatch(block.text) if len(block.text) < 12 else None
            if spans := _spans(layout, block):
                block = without(layout, block, spans)
                if not any(map(str.isalnum, block.text)):
                    continue
        kept.append(block)
    return kept


def is_count(text: str) -> bool:
    return _COUNT.fullmatch(text.strip()) is not None


def is_volatile(text: str) -> bool:
    return _VOLATILE.match(text) is not None


def _spans(layout: Layout, block: Block) -> list[tuple[int, int]]:
    """Where they stand in the block's joined runs. A long block may open with a dateline."""
    line = block.text[: _LINE + 1].partition("\n")[0] if len(block.text) > _LINE else block.text
    if len(line) > _LINE or not (
        len(line) < 12 or has_any(line, "0123456789前") or "ago" in line or "day" in line
    ):
        return []
    if not _SIGN.search(line.lower()) or layout.boxes[block.box].tag in _NEVER:
        return []
    runs = layout.runs[block.start : block.end]
    edges = {0, *accumulate(map(len, runs))}
    spans, offset = [], 0
    for line in "".join(runs)[: 10 * _LINE].translate(_SPACES).split(LINE_BREAK):
        if not _SENTENCE.search(line.rstrip()):
            for found in _VOLATILE.finditer(line):
                start, end = found.span()
                is_element = offset + len(line[:start].rstrip()) in edges or offset + start in edges
                if (is_element or _BEFORE.search(line[:start][-60:])) and (
                    _AFTER.match(line, end) or (offset + end in edges and line[end] != " ")
                ):
                    spans.append((offset + start, offset + end))
        offset += len(line) + 1
    return spans
