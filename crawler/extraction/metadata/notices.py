"""The headline of a government's notice, where the <title> names only the agency."""

import re
from itertools import islice

from crawler.html.nodes import text_of
from crawler.html.page import Element, Page

_AGENCY = re.compile(
    r"(?:政府|[局厅委部院署会办]|办公室|中心|[网網]站?|门户|平台|大学|公司|(?:信息|政务)公开|通知公告|详情页?|正文)$"
)
_DOCUMENT = re.compile(r"关于|召开|举行|举办|参加|出席|调研|走进|赴")
_TITLE_LABEL = re.compile(r"(?:信息|公文|文件)?(?:标题|名称)[:：]?")
_SIZE = re.compile(r"font-size:\s*(\d+)(?:\.\d+)?(p[xt])", re.I)
_NAMED = re.compile(r"tit|biaoti|\bbt\b", re.I)
_LARGE = 18  # pixels
_ELEMENTS = 1500


def is_agency(title: str) -> bool:
    return len(title) < 26 and _AGENCY.search(title) is not None and not _DOCUMENT.search(title)


def notice_headline(page: Page) -> Element | None:
    """The cell beside 标题 in the notice's table; else the largest line, or the first that is bold and centred."""
    best, best_size = None, 0.0
    for element in islice(
        page.tree.iter("td", "th", "dt", "div", "p", "span", "font", "b", "strong"), _ELEMENTS
    ):
        text = "".join((element.text or "")[:200].split())
        if text and _TITLE_LABEL.fullmatch(text):
            if (value := _beside(element)) is not None:
                return value
        elif 7 < len(text) < 120 and not text.isascii() and "。" not in text:
            size = _size(element)
            if (
                size > best_size
                and not is_agency(text)
                and next(element.iterancestors("a", "li"), None) is None
            ):
                best, best_size = element, size
    return best


def _beside(label: Element) -> Element | None:
    """None in a list, where 标题 heads a column."""
    cell = next((e for e in (label, *islice(label.iterancestors(), 2)) if e.tag in ("td", "th", "dt")), label)
    value = cell.getnext()
    return value if value is not None and len(text_of(value, 20)) > 6 and value.find(".//a") is None else None


def _size(element: Element) -> float:
    """The size of a line that is set off as a headline, in pixels, and 0 for any other."""
    levels = (element, *islice(element.iterancestors(), 3))
    if (element.tail or "").strip():
        return 0
    styles = " ".join(f"{e.get('style', '')} {e.get('align', '')} {e.tag}" for e in levels).lower()
    found = _SIZE.search(styles)
    size = int(found[1]) * (4 / 3 if found[2] == "pt" else 1) if found else 0
    if any(e.tag == "font" and e.get("size") in ("4", "5", "6", "7", "+1", "+2", "+3") for e in levels):
        size = max(size, 20)
    is_bold = re.search(r"bold|weight:\s*[6-9]00|\b(?:b|strong)\b", styles) is not None
    is_centred = "center" in styles
    if size >= _LARGE and (is_bold or is_centred):
        return size
    return 1 if is_centred and (is_bold or _NAMED.search(element.get("class", ""))) else 0
