"""The day a page was published: declared, shown by the headline, or in the URL; never a guess."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice

from crawler.extraction.metadata.declared import Declared
from crawler.extraction.metadata.nearby import Line, cues_of, is_elsewhere
from crawler.html.dates import date_in_url, read_date, read_stamp
from crawler.html.nodes import text_of
from crawler.html.page import Element, Page
from crawler.html.relative_dates import find_relative
from crawler.html.strings import has_any
from crawler.html.visibility import HEADINGS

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
_EARLIER = re.compile(
    r"(?:received|accepted|revised|submitted|成文|生成|签发|印发|生效|实施|施行|废止|失效|收稿|录用)(?!.*(?:publish|发布))",
    re.I,
)
_PUBLISHED_LATER = re.compile(r"\d.*?(?:published|发布日期|发布时间)", re.I)
_RUNS_ON = re.compile(r"(?!发[布表]|来[源自])[^\W\d]| (?!by |in )[a-z]")
_IN_SCRIPT = re.compile(
    r"(?:publish(?:ed)?_?(?:time|date|at)|pub_?(?:time|date)|datePublished)"
    r"""\\?["']? ?[:=] ?\\?["']?([^"'\\,;}]{8,30})""",
    re.I,
)
_OTHER_DAY = re.compile(r"joined|since|register|member|deadline|expire|today|注册|註冊|今天是|截止|©", re.I)
_LABEL = re.compile(
    r"^\W*(?:received|submitted|(?:first |originally |last )?(?:publish|posted|updated)|written|by |von |veröffentlicht"
    r"|geschrieben|erstellt|publié|publicad)"
    r"|(?:发布|發[布佈]|发表|發表)[于於]|(?:时间|時間|日期|来源|來源) ?[:：]",
    re.I,
)
_UTC = re.compile(r"(?:Z|\+00:?00)$")
_CHINESE_LABELS = ("发布时间", "发布日期", "发表时间", "发布于", "发表于", "發布時間", "發佈時間", "發布日期")
_TAG = re.compile(r"<[^<>]*>|&nbsp;")
_DIGIT = re.compile(r"\d|年")


def find_published(
    page: Page, declared: Declared, lines: Sequence[Line], lang: str, fields: dict[str, str]
) -> str | None:
    """`fields` are the page's labelled values."""
    return next(filter(None, _candidates(page, declared, lines, lang, fields)), None)


def find_dateline(lines: Sequence[Line]) -> str | None:
    """A date by the headline that only the time of fetching can settle, such as "3小时前" or "Dec 18"."""
    before = ""
    for text, element, cues in lines:
        if (
            0 < len(text) < 80
            and _may_be_relative(text)
            and (found := find_relative(text))
            and _is_dateline(text)
        ):
            label, after = text[: found.start()].strip(), text[found.end() :]
            is_marked = element.tag == "time" or _DATE_CUE.search(cues) or _LABEL.search(text)
            # Other words beside it make a phrase, as in "12月18日起停航".
            stands_alone = not label[-1:].isalpha() or (
                text[found.start() - 1] == " " and not label[-1:].isascii()
            )
            stands_alone = (
                stands_alone
                and not _RUNS_ON.match(after)
                and len(found[0]) > 5 - 3 * bool(after or label or not text.isascii())
            )
            is_other = _UPDATED.search(f"{before} {label}") or _OTHER_DAY.search(f"{before} {label}")
            if (
                (is_marked or stands_alone)
                and not is_other
                and element.tag not in HEADINGS
                and not _is_listed(element)
            ):
                return found[0]
        before = text[:25] or before
    return None


def _may_be_relative(text: str) -> bool:
    return has_any(text, "0123456789前天刚剛") or text.lower().endswith(
        ("ago", "day", "now", "gestern", "heute")
    )


def _is_listed(element: Element) -> bool:
    """Whether it dates another page, in a sidebar or a list of links."""
    row = next(islice(element.iterancestors("li"), 1), element if element.tag == "li" else None)
    return is_elsewhere(element, 4) or (
        row is not None and any(len(a.text or "") > 9 for a in islice(row.iter("a"), 3))
    )


def _candidates(
    page: Page, declared: Declared, lines: Sequence[Line], lang: str, fields: dict[str, str]
) -> Iterator[str | None]:
    shown = [*islice(_shown(lines, lang), 6)]
    first_shown = read_date(fields.get("发布日期", "")) or next(
        (day for day, is_other in shown if not is_other), None
    )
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
    yield from (read_date(fields.get(label, "")) for label in ("发文日期", "成文日期", "生成日期"))
    if lines and lang.startswith("zh"):
        yield _scripted(page, lang)


def _shown(lines: Sequence[Line], lang: str) -> Iterator[tuple[str, bool]]:
    """Each date near the headline, and whether it is that of an update or of a step before publication."""
    before, read = "", set()
    for text, element, cues in lines:
        day = None
        # An element comes again with the text that follows it.
        if element not in read and (element.tag == "time" or (cues and _DATE_CUE.search(cues))):
            read.add(element)
            text = text_of(element, 120, " ") or text
            day = _stamp_of(element, lang) or (read_date(text, lang) if len(text) < 120 else None)
        elif _DIGIT.search(text) and _is_dateline(text):
            day = read_date(text, lang)
        if day:
            label = f"{before} {_DIGIT.split(text, 1)[0]}"
            if not _OTHER_DAY.search(label) and not is_elsewhere(element, 4):
                is_update = _UPDATED.search(label if "publish" in cues else f"{label} {cues}")
                yield day, bool(is_update or _EARLIER.search(label.replace(" ", "")) or text.endswith("修改"))
                if found := _PUBLISHED_LATER.search(text):
                    yield read_date(text[found.end() :], lang) or day, False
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


def _scripted(page: Page, lang: str) -> str | None:
    """The date that a script would write under the headline, if the scripts know only one."""
    scripts = (script.text or "" for script in page.index.of("script")[:60])
    values = (
        found[1]
        for text in scripts
        if len(text) < 30_000 and "ub" in text
        for found in _IN_SCRIPT.finditer(text)
    )
    days = {read_stamp(value, lang) for value in islice(values, 5)} - {None}
    return days.pop() if len(days) == 1 else None


def _marked(page: Page, lang: str) -> str | None:
    """A date away from the headline counts when it is the only one that the page marks as such."""
    marked = (
        page.index.of("time")[:20] or page.index.with_class("ublish") or page.index.with_class("post-date")
    )
    marked = [element for element in marked if "publish" in cues_of(element)] or marked
    days = {
        _stamp_of(element, lang) or read_date(text_of(element, 80), lang)
        for element in marked
        if not is_elsewhere(element) and cues_of(element).split() != ["updated"]
    } - {None}
    return days.pop() if len(days) == 1 else None
