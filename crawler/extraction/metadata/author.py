"""Who wrote a page: declared, or named in a byline."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from crawler.extraction.body import Body
from crawler.extraction.metadata.declared import Declared
from crawler.extraction.metadata.nearby import Line, cues_of, is_elsewhere
from crawler.extraction.metadata.title import Site, is_site_like
from crawler.html.nodes import text_of
from crawler.html.page import Element, Page

_META = "citation_author author article:author parsely-author sailthru.author dc.creator dcterms.creator byl"
_CUE = re.compile(r"author(?!it|iz)|byline|autor|auteur|writer|user-?name|posted-by|creator")
_NOT_A_NAME_CUE = re.compile(
    r"avatar|image|img|photo|bio\b|descr|date|time|label|role|job|position|social|prefix"
)
_BY_WORDS = (
    r"(?:(?:written|posted|started|published|words|story|text|article|geschrieben|verfasst|écrit|escrito) )?"
    r"(?:by|von|par|por|door)\b:?|(?:authors?|autor(?:in|en)?|auteur|autore|автор|text) ?:|authors?$"
)
_BY = re.compile(rf"(?:^|[|•·/,–—-] ?|(?<=\d) )(?:{_BY_WORDS}) ?", re.I)
_BY_SIGN = re.compile("by|von|par|por|door|aut|автор|text")  # a quick test that most lines fail
_LEADING_BY = re.compile(rf"^(?:{_BY_WORDS}|author |作者 ?[:：]?) ?", re.I)
_AFTER_NAME = re.compile(r" ?[|•(（/»<]| [-–—@·] |[ ,]\d| (?:for the|on behalf) ", re.I)
_AFTER_BYLINE = re.compile(
    r",? (?:on|am|in|at|le|for|from|is|updated|published|posted|last|reviewed|written)\b"
    r"|,? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.? \d",
    re.I,
)
_PROFILE = re.compile(
    r"/(?:authors?|autor(?:en)?|profile|users?|members|u|contributors?|staff)/[^/]|space-uid-|mod=space"
)
_HAN = re.compile(r"[\u3400-\u9fff]")
_AUTHORS = 20
_BETWEEN_NAMES = re.compile(r" ?[;、，] ?|, ?| (?:and|und|et|&) ")
_ROLE = re.compile(
    r"\b(?:editor|writer|reporter|correspondent|contributor|director|manager|founder|ceo|ph\.?d|m\.?d)\b",
    re.I,
)
_NOBODY = re.compile(
    r"admin(?:istrator)?|(?:topic |about the )?authors?|unknown|anonymous|null|none|by"
    r"|sign (?:in|up)|log ?in|register|.*联系作者.*|登录|注册|佚名|未知|不详|匿名|管理员",
    re.I,
)
_CHINESE_NAME = r"[\u3400-\u9fff·]{2,4}(?![\u3400-\u9fff：:])"
_CHINESE_LABEL = re.compile(r"(?:作者|撰文|撰稿|(?<![\u3400-\u9fff])文) ?[:：/／|｜丨] ?(.*)")
_CHINESE_END = re.compile(
    r"来源|來源|(?:责任|責任)?(?:编辑|編輯)|(?:发布|發布|更新)?(?:时间|時間|日期)|[\s|)）】\]][^\s]{0,6}[:：]|[|)）】\]]|\s\d"
)
_REPORTER = re.compile(
    rf"[记記]者[ :：]?({_CHINESE_NAME}(?:[ 、]{_CHINESE_NAME}){{0,4}})"
    r" ?(?:[)）】／/]|报道|報導|$)",
    re.M,
)


def find_author(page: Page, declared: Declared, site: Site, lines: Sequence[Line], body: Body) -> str | None:
    """Names joined by "; ". The site's own name counts only when nobody else is named."""
    fallback = None
    for written in _candidates(page, declared, lines, body):
        names = _names(written)
        if people := [name for name in names if not site.is_named(name) and not is_site_like(name)]:
            return "; ".join(people[:_AUTHORS])
        fallback = fallback or next(iter(names), None)
    return fallback


def _candidates(page: Page, declared: Declared, lines: Sequence[Line], body: Body) -> Iterator[Iterable[str]]:
    yield declared.linked("author")
    if "Written by" in declared.meta("twitter:label1"):
        yield declared.meta("twitter:data1")
    metas = ([*islice(declared.meta(name), _AUTHORS)] for name in _META.split())
    bylines = ([_AFTER_BYLINE.split(name, 1)[0]] for name in _bylines(lines))
    # Forum software names its makers in <meta>, and Chinese news systems the site or the editor on duty.
    if body.page_type == "forum":
        yield from bylines
    elif _HAN.search(body.text[:200]):
        yield from chain(bylines, _reporters(body.text), metas)
    else:
        yield from chain(metas, bylines)
    if lines:
        boxes = page.index.with_class("author-name") or page.index.with_class("author__name")
        yield from ([text_of(box, 100)] for box in boxes[:1] if not is_elsewhere(box))


def _reporters(text: str) -> Iterator[list[str]]:
    ends = f"{text[:200]}\n{text[-200:]}"
    if "者" in ends:
        if match := _REPORTER.search(ends):
            yield match[1].split()
        if match := _CHINESE_LABEL.search(ends):
            yield _CHINESE_END.split(match[1], 1)[0].split()


def _bylines(lines: Sequence[Line]) -> Iterator[str]:
    for index, (text, element, cues) in enumerate(lines):
        name = None
        if cues and _CUE.search(cues) and not _NOT_A_NAME_CUE.search(cues):
            name = _name_in(element)
        elif not 0 < len(text) <= 90:
            continue
        elif not text.isascii() and (match := _CHINESE_LABEL.search(text)):
            name = _CHINESE_END.split(match[1] or _next_text(lines, index), 1)[0].strip().replace(" ", ";")
        elif _BY_SIGN.search(text.lower()) and (match := _BY.search(text)):
            name = text[match.end() :] or _next_text(lines, index)
            if match.end() < len(text) and (not name[0].isupper() or name.endswith(".")):
                continue
        elif element.tag == "a" and _PROFILE.search(element.get("href", "")):
            name = text
        if name and not is_elsewhere(element, 4):
            yield name


def _next_text(lines: Sequence[Line], index: int) -> str:
    return next((line.text for line in lines[index + 1 : index + 6] if line.text), "")


def _name_in(element: Element) -> str:
    """A byline often holds a date and a job title too; its links or "name" elements hold just the names."""
    named = [
        inner
        for inner in islice(element.iterdescendants(), 30)
        if "name" in (cues := cues_of(inner))
        or (inner.tag == "a" and ("author" in cues or _PROFILE.search(inner.get("href", ""))))
    ]
    return "; ".join(filter(None, (text_of(inner, 100, " ") for inner in named))) or text_of(
        element, 150, " "
    )


def _names(written: Iterable[str]) -> list[str]:
    names: dict[str, str] = {}
    for value in written:
        if "://" in value or "www." in value or value.startswith("/"):
            continue
        if "_" in value and _HAN.search(value) and len(value) > 20:  # the site's name and its slogan
            continue
        if reporter := _REPORTER.search(value):
            value = reporter[1].replace(" ", ";")
        value = _AFTER_NAME.split(_LEADING_BY.sub("", value.strip()), 1)[0]
        parts = _BETWEEN_NAMES.split(value)
        if value.count(",") == 1 and len(parts) == 2 and " " not in parts[0]:
            parts = [value]  # "Curie, Marie"
        for index, part in enumerate(parts):
            name = part.strip(" ,:：-–—@")
            if index and _ROLE.search(name):
                break
            if _is_name(name):
                names.setdefault(name.casefold(), name)
    return list(names.values())


def _is_name(name: str) -> bool:
    return (
        1 < len(name) <= 50
        and name.count(" ") < 6
        and not _NOBODY.fullmatch(name)
        and any(character.isalpha() for character in name)
        and not any(character in name for character in "@{}<>=?!。:：")
    )
