"""The day a page was published: declared, shown by the headline, or in the URL; never a guess."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from crawler.extraction.metadata.dates import date_in_url, read_date, read_stamp
from crawler.extraction.metadata.declared import Declared
from crawler.extraction.metadata.nearby import Line, cues_of, is_elsewhere, text_of
from crawler.parsing.page import Element, Page

_PUBLISHED = (
    "article:published_time og:article:published_time og:published_time article:published datepublished"
    " pubdate publishdate publish_date publish-date published_time published_date published-date published_at"
    " publication_date publishtime firstpublishedtime originalpublicationdate citation_publication_date"
    " citation_date dc.date.issued dcterms.issued parsely-pub-date sailthru.date og:release_date og:time"
    " bytedance:published_time weibo:article:create_at apub:time article.published article_date_original"
)
_CREATED = "date dc.date dcterms.date dc.date.created dcterms.created datecreated uploaddate"
_DATE_CUE = re.compile(r"date|time(?!line)|publish|posted|datum|created")
_UPDATED = re.compile(r"updat|modifi|edited|aktualis|geändert|mis à jour|actualiz|更新|修改|最后编辑", re.I)
_OTHER_DAY = re.compile(r"joined|since|register|member|deadline|expire|today|注册|註冊|今天是|截止|©", re.I)
_LABEL = re.compile(
    r"publish|posted|written|veröffentlicht|geschrieben|erstellt|publié|publicad|发布|發[布佈]|发表|發表"
    r"|时间|時間|日期|来源|來源",
    re.I,
)
_DIGIT = re.compile(r"\d|年")


def find_published(page: Page, declared: Declared, lines: Sequence[Line], lang: str) -> str | None:
    return next(filter(None, _candidates(page, declared, lines, lang)), None)


def _candidates(page: Page, declared: Declared, lines: Sequence[Line], lang: str) -> Iterator[str | None]:
    shown = _shown(lines, lang)
    for value in (*declared.linked("datePublished"), *declared.meta(*_PUBLISHED.split())):
        yield read_stamp(value, lang)
    updated = None
    for day, is_update in shown:
        if not is_update:
            yield day
        updated = updated or day
    for value in (
        *declared.linked("dateCreated"),
        *declared.linked("uploadDate"),
        *declared.meta(*_CREATED.split()),
    ):
        yield read_stamp(value, lang)
    yield date_in_url(page.url or declared.canonical or "")
    yield updated
    yield _marked(page, lang)


def _shown(lines: Sequence[Line], lang: str) -> Iterator[tuple[str, bool]]:
    """Each date near the headline, and whether it is the date of an update."""
    before = ""
    for text, element, cues in lines:
        day = None
        if element.tag == "time" or (cues and _DATE_CUE.search(cues)):
            text = text_of(element, 120, " ") or text
            day = _stamp_of(element, lang) or (read_date(text, lang) if len(text) < 120 else None)
        elif _DIGIT.search(text) and (_is_dateline(text) or _LABEL.search(text)):
            day = read_date(text, lang)
        if day:
            label = f"{before} {_DIGIT.split(text, 1)[0]}"
            if not _OTHER_DAY.search(label) and not is_elsewhere(element, 4):
                yield day, bool(_UPDATED.search(label if "publish" in cues else f"{label} {cues}"))
        if text:
            before = text if len(text) < 25 and not day else ""


def _is_dateline(text: str) -> bool:
    """A date inside a sentence tells when something happened, not when the page was written."""
    if any(mark in text for mark in "。，！？"):
        return False
    return len(text) <= 45 or (len(text) <= 90 and not text.endswith((".", ":", "!", "?")))


def _stamp_of(element: Element, lang: str) -> str | None:
    values = (element.get(name) for name in ("datetime", "content", "title", "data-time", "data-timestamp"))
    return next(filter(None, (read_stamp(value, lang) for value in values if value)), None)


def _marked(page: Page, lang: str) -> str | None:
    """A date away from the headline counts when it is the only one that the page marks as such."""
    days = {
        _stamp_of(element, lang) or read_date(text_of(element, 80), lang)
        for element in islice(page.tree.iter("time"), 20)
        if not is_elsewhere(element) and cues_of(element).split() != ["updated"]
    }
    return days.pop() if len(days) == 1 else None
