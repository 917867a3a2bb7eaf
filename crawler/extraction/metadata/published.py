"""The day a page was published: declared, shown by the headline, or in the URL; never a guess."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice

from crawler.extraction.metadata.declared import Declared
from crawler.extraction.metadata.nearby import Line, cues_of, is_elsewhere, with_class
from crawler.html.dates import date_in_url, read_date, read_stamp
from crawler.html.nodes import text_of
from crawler.html.page import Element, Page

_PUBLISHED = (
    "article:published_time og:article:published_time og:published_time article:published datepublished"
    " pubdate publishdate publish_date publish-date published_time published_date published-date published_at"
    " publication_date publishtime firstpublishedtime originalpublicationdate citation_publication_date"
    " citation_date dc.date.issued dcterms.issued parsely-pub-date sailthru.date og:release_date og:time"
    " bytedance:published_time weibo:article:create_at apub:time article.published article_date_original"
    " published cxenseparse:recs:publishtime"
)
_PUBLISHED_NAMES = _PUBLISHED.split()
_CREATED = "date dc.date dcterms.date dc.date.created dcterms.created datecreated uploaddate ms.date"
_DATE_CUE = re.compile(r"date|time(?!line)|publish|posted|datum|created")
_UPDATED = re.compile(r"updat|modifi|edited|aktualis|geändert|mis à jour|actualiz|更新|修改|最后编辑", re.I)
_OTHER_DAY = re.compile(r"joined|since|register|member|deadline|expire|today|注册|註冊|今天是|截止|©", re.I)
_LABEL = re.compile(
    r"^\W*(?:(?:first |originally |last )?(?:publish|posted|updated)|written|by |von |veröffentlicht"
    r"|geschrieben|erstellt|publié|publicad)"
    r"|(?:发布|發[布佈]|发表|發表)[于於]|(?:时间|時間|日期|来源|來源) ?[:：]",
    re.I,
)
_UTC = re.compile(r"(?:Z|\+00:?00)$")
_CHINESE_LABELS = ("发布时间", "发布日期", "发表时间", "发布于", "发表于", "發布時間", "發佈時間", "發布日期")
_TAG = re.compile(r"<[^<>]*>|&nbsp;")
_DIGIT = re.compile(r"\d|年")


def find_published(page: Page, declared: Declared, lines: Sequence[Line], lang: str) -> str | None:
    return next(filter(None, _candidates(page, declared, lines, lang)), None)


def _candidates(page: Page, declared: Declared, lines: Sequence[Line], lang: str) -> Iterator[str | None]:
    shown = [*islice(_shown(lines, lang), 4)]
    first_shown = next((day for day, is_update in shown if not is_update), None)
    for value in (*declared.linked("datePublished"), *declared.meta(*_PUBLISHED_NAMES)):
        if day := read_stamp(value, lang):
            # A time declared in UTC may fall on the day before or after the publisher's own.
            near = first_shown and abs((date.fromisoformat(day) - date.fromisoformat(first_shown)).days) == 1
            yield first_shown if near and _UTC.search(value) else day
    yield first_shown
    created = (
        *declared.linked("dateCreated"),
        *declared.linked("uploadDate"),
        *declared.meta(*_CREATED.split()),
    )
    yield from (read_stamp(value, lang) for value in created)
    yield date_in_url(page.url or declared.canonical or "")
    if lines:
        yield _marked(page, lang)
        yield _labelled(page) if lang.startswith("zh") else None
    yield from (day for day, _ in shown)


def _shown(lines: Sequence[Line], lang: str) -> Iterator[tuple[str, bool]]:
    """Each date near the headline, and whether it is the date of an update."""
    before = ""
    for text, element, cues in lines:
        day = None
        if element.tag == "time" or (cues and _DATE_CUE.search(cues)):
            text = text_of(element, 120, " ") or text
            day = _stamp_of(element, lang) or (read_date(text, lang) if len(text) < 120 else None)
        elif _DIGIT.search(text) and _is_dateline(text):
            day = read_date(text, lang)
        if day:
            label = f"{before} {_DIGIT.split(text, 1)[0]}"
            if not _OTHER_DAY.search(label) and not is_elsewhere(element, 4):
                yield day, bool(_UPDATED.search(label if "publish" in cues else f"{label} {cues}"))
        if text:
            before = text if len(text) < 25 and not day else ""


def _is_dateline(text: str) -> bool:
    """A date inside a sentence tells when something happened, not when the page was written."""
    if _LABEL.search(text):
        return "。" not in text
    if len(text) > 90 or any(mark in text for mark in "。，！？"):
        return False
    return len(text) <= 20 or text.endswith(".m.") or not text.endswith((".", ":", "!", "?"))


def _stamp_of(element: Element, lang: str) -> str | None:
    values = (element.get(name) for name in ("datetime", "content", "title", "data-time", "data-timestamp"))
    return next(filter(None, (read_stamp(value, lang) for value in values if value)), None)


def _labelled(page: Page) -> str | None:
    """The date after 发布时间 or the like, wherever it stands, if the page has only one."""
    days = {
        read_date(" ".join(_TAG.sub("", after[:300]).split())[:24])
        for label in _CHINESE_LABELS
        for after in page.text.split(label, 4)[1:]
    } - {None}
    return days.pop() if len(days) == 1 else None


def _marked(page: Page, lang: str) -> str | None:
    """A date away from the headline counts when it is the only one that the page marks as such."""
    marked = (
        [*islice(page.tree.iter("time"), 20)] or with_class(page, "ublish") or with_class(page, "post-date")
    )
    marked = [element for element in marked if "publish" in cues_of(element)] or marked
    days = {
        _stamp_of(element, lang) or read_date(text_of(element, 80), lang)
        for element in marked
        if not is_elsewhere(element) and cues_of(element).split() != ["updated"]
    } - {None}
    return days.pop() if len(days) == 1 else None
