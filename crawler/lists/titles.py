"""Titles of the pages of one article, which differ only in their page numbers."""

import re

from crawler.html.strings import squeeze

_PAGE_MARK = re.compile(
    r"(?:\b(?:page|part|seite|teil|página|страница|p\.) ?\d+(?: ?(?:of|von|de|sur|из|/) ?\d+)?"
    r"|第 ?[\d一二三四五六七八九十]+ ?(?:/ ?\d+ ?)?[页頁]|"
    r"[(（\[【] ?[\d一二三四五六七八九十]{1,3}(?: ?/ ?\d+)? ?[)）\]】]"
    r"|\b\d{1,2} ?/ ?\d{1,2}$|_\d{1,2}(?=_|$)|\((?:continued|cont\.)\))",
    re.IGNORECASE,
)
_EMPTIED = re.compile(r"[(（\[【] +[)）\]】]")


def without_page_mark(title: str) -> str:
    """Gives "Tides" for "Tides (2)" and for "Tides - Page 2"."""
    rest = _PAGE_MARK.sub(" ", squeeze(title[:500]))
    return squeeze(_EMPTIED.sub(" ", rest)).strip(" -–—|_,:")


def headline_key(title: str | None) -> str:
    return re.sub(r"[\W_]+", "", without_page_mark(title or "").casefold())


def names_page(title: str, number: int) -> bool:
    """Whether the title calls itself page `number`. "Part 2" may be an article of its own."""
    marks = (mark[0].lower() for mark in _PAGE_MARK.finditer(title[:500]))
    return any(re.findall(r"\d+", mark)[:1] == [str(number)] and "part" not in mark for mark in marks)
