"""The posts of a thread: repeated blocks of prose, each with a date and an author standing beside it."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache

from crawler.html.dates import find_date
from crawler.html.nodes import names_of
from crawler.html.page import Element
from crawler.lists.outline import Outline

_BODY_TAGS = frozenset({"div", "td", "article", "section", "blockquote", "li", "dd", "p", "span", "font"})
_BODY_NAME = re.compile(r"content|body|text|message|msg|post|comment|reply|cooked|entry|bbcode|wrapper")
_POST_NAME = re.compile(
    r"(?:post|message|comment|reply|msg|topic|thread)[-_ ]{0,2}(?:content|body|text|message)"
)
_OTHER_NAME = re.compile(
    r"sig(?:nature|\b)|quote(?!s)|author|user(?!content)|profile|head|foot|meta|title|date|info|attach"
)
_AUTHOR_NAME = re.compile(
    r"author|user(?!content)|member|poster|profile|nick|avatar|creator|\bauthi?\b|\bname\b"
)
_PROFILE_URL = re.compile(r"user|member|profil|/u/|/people/|author|uid[=-]|/space", re.IGNORECASE)
_QUOTE_NAME = re.compile(r"(?:\b|_)[qQ]uote(?:header|_container)?(?![\w-])|bbCodeQuote|--quote")
_REPLY = re.compile(
    r"reply|quote|antworten|zitieren|répondre|citer|responder|citar|rispondi|ответить|回[复覆]|引用|"
    r"返信|답글",
    re.IGNORECASE,
)
_OPENING_NAME = re.compile(rf"{_POST_NAME.pattern}|(?:question|discussion)[-_ ]{{0,2}}(?:content|body|text)")
_DIGITS = re.compile(r"\d+")
_SHORT = 90
_MOST_RIVALS = 40
_MOST_GAIN = 1.25 * 1.4 * 1.3  # by which `_weigh` can multiply a rival's prose
_NEARLY = 0.6


@dataclass(slots=True)
class Thread:
    """`bodies` are indexes of the outline; each of `spans` is the range of indexes that one post covers."""

    bodies: list[int]
    spans: list[range]
    score: float
    signed: float


class Marks:
    """Where dates, authors and reply buttons stand, as sorted indexes of the outline."""

    def __init__(self, outline: Outline) -> None:
        self.dates: list[int] = []
        self.authors: list[int] = []
        self.replies: list[int] = []
        quoted_until = 0
        columns = zip(outline.tag, outline.classes, outline.text, outline.tail, outline.size, strict=True)
        for i, (tag, names, text, tail, size) in enumerate(columns):
            if i < quoted_until:
                continue
            if tag == "blockquote" or (names and "uote" in names and _QUOTE_NAME.search(names)):
                quoted_until = outline.end[i]  # a quotation's byline is not the post's
            elif (
                tag == "time"
                or (tag in ("span", "abbr") and _has_stamp(outline.elements[i]))
                or (text and _is_dateline(text))
                or (tail and _is_dateline(tail))
            ):
                self.dates.append(i)
            if i >= quoted_until and 0 < size < 50 and _is_author(outline.names(i), tag, outline.href[i]):
                self.authors.append(i)
            if size < 20 and text and _REPLY.fullmatch(text.strip()):
                self.replies.append(i)


def _is_dateline(text: str) -> bool:
    return 4 < len(line := text.strip()) < _SHORT and bool(find_date(line))


def _has_stamp(element: Element) -> bool:
    """Whether a script is left to write the date, from the element's title."""
    title = element.get("title")
    return title is not None and find_date(title[:_SHORT]) is not None


def is_author(element: Element) -> bool:
    return _is_author(names_of(element), element.tag, element.get("href"))


def _is_author(names: str, tag: str, href: str | None) -> bool:
    return _names_author(names) or (tag == "a" and _PROFILE_URL.search(href or "") is not None)


@lru_cache(maxsize=4096)
def _names_author(names: str) -> bool:
    return _AUTHOR_NAME.search(names) is not None


def beside(marks: list[int], span: range, body: range) -> list[int]:
    """The first few marks that lie in a post but outside its body."""
    before = marks[bisect_left(marks, span.start) : bisect_left(marks, body.start)]
    return (before + marks[bisect_left(marks, body.stop) : bisect_left(marks, span.stop)])[:12]


def _any_in(marks: list[int], span: range) -> bool:
    return bisect_left(marks, span.start) < bisect_left(marks, span.stop)


def main_thread(outline: Outline, marks: Marks) -> Thread | None:
    groups: dict[tuple[str, str | int], list[int]] = defaultdict(list)
    for i, tag in enumerate(outline.tag):
        if tag not in _BODY_TAGS or not outline.size[i]:
            continue
        names = (outline.classes[i] or "").split()[:6]
        for name in names:
            groups[tag, name].append(i)
        if identity := outline.id[i]:
            groups[tag, "#" + _DIGITS.sub("", identity)].append(i)
        if role := outline.itemprop[i]:
            groups[tag, "@" + role].append(i)
        if not names:
            above = (outline.classes[outline.parent[i]] or "").split()[:1]
            groups[tag, f">{_DIGITS.sub('', above[0])}" if above else outline.path[i]].append(i)
        if not names and tag in ("td", "font", "span"):  # layouts of tables say it with attributes
            element = outline.elements[i]
            groups[tag, f"{outline.path[i]} {sorted(element.keys())} {element.get('width')}"].append(i)
    rivals = {tuple(outline.outermost(members)) for members in groups.values()}
    rivals = {bodies for bodies in rivals if len(bodies) > 1 or _POST_NAME.search(outline.names(bodies[0]))}
    ranked = sorted(rivals, key=lambda bodies: (-_prose(outline, bodies), bodies))[:_MOST_RIVALS]
    threads: list[Thread] = []
    top = 0.0
    for bodies in ranked:
        if _prose(outline, bodies) * _MOST_GAIN < _NEARLY * top:
            break
        threads.append(_weigh(outline, marks, list(bodies)))
        top = max(top, threads[-1].score)
    best = max(threads, key=lambda thread: thread.score, default=None)
    return _with_opening(outline, marks, _innermost(outline, best, threads)) if best and best.score else None


def _with_opening(outline: Outline, marks: Marks, thread: Thread) -> Thread:
    """Adds a first post that is marked up differently from its replies."""
    first = thread.spans[0].start
    for i in range(first - 1, max(first - 400, 0), -1):
        if outline.end[i] > first or outline.plain(i) < 40 or outline.aside[i]:
            continue
        element = outline.elements[i]
        if (
            _OPENING_NAME.search(names_of(element))
            and next(element.iter("input", "button", "h1"), None) is None
        ):
            span, body = range(max(i - 60, 0), first), range(i, outline.end[i])
            if beside(marks.dates, span, body) and beside(marks.authors, span, body):
                return Thread([i, *thread.bodies], [span, *thread.spans], thread.score, thread.signed)
    return thread


def _prose(outline: Outline, bodies: tuple[int, ...] | list[int]) -> float:
    return float(sum(outline.plain(i) ** 0.75 * (0.3 if outline.aside[i] else 1) for i in bodies))


def _spans(outline: Outline, marks: Marks, bodies: list[int]) -> list[range]:
    rows = outline.rows(bodies, reach=10 if len(bodies) > 1 else 3)
    spans = [range(row, outline.end[row]) for row in rows]
    dated = sum(_any_in(marks.dates, span) for span in spans)
    if 2 * dated >= len(spans):
        return spans
    # A post that has no element of its own, as in a table: its header is what precedes it.
    starts = [max(outline.parent[rows[0]], rows[0] - 40), *(span.stop for span in spans[:-1])]
    return [range(max(start, span.start - 80), span.stop) for start, span in zip(starts, spans, strict=True)]


def _weigh(outline: Outline, marks: Marks, bodies: list[int]) -> Thread:
    spans = _spans(outline, marks, bodies)
    count = len(bodies)
    insides = [range(i, outline.end[i]) for i in bodies]
    dated = sum(bool(beside(marks.dates, *pair)) for pair in zip(spans, insides, strict=True)) / count
    authored = sum(bool(beside(marks.authors, *pair)) for pair in zip(spans, insides, strict=True)) / count
    names = outline.names(bodies[-1])
    # A block that holds the byline is a whole post: worth less than its body, if the body can be had.
    whole = sum(_any_in(marks.dates, inside) and _any_in(marks.authors, inside) for inside in insides) / count
    if sum(_any_in(marks.replies, span) for span in spans) >= 0.7 * count:
        authored = max(authored, 0.8)
        dated = max(dated, 0.7 * sum(_any_in(marks.dates, inside) for inside in insides) / count)
    dated, authored = max(dated, 0.7 * whole), max(authored, 0.7 * whole)
    if count > 1 and all(_any_in(marks.dates, inside) for inside in insides):
        whole = max(whole, 0.9)
    score = _prose(outline, bodies) * (0.25 + dated) * (0.4 + authored) * (1 - 0.7 * whole)
    score *= 1.3 if _POST_NAME.search(names) else 1.15 if _BODY_NAME.search(names) else 1
    if _OTHER_NAME.search(names) and not _POST_NAME.search(names):
        score *= 0.4
    # Sizes tell most bodies apart without a look at their texts.
    sizes = Counter(outline.size[i] for i in bodies)
    texts = {
        (outline.size[i], next(outline.elements[i].itertext(), "") if sizes[outline.size[i]] > 1 else "")
        for i in bodies
    }
    score *= len(texts) / count * (0.5 if count == 1 else 1)
    return Thread(bodies, spans, score, (dated + authored) / 2)


def _innermost(outline: Outline, best: Thread, threads: list[Thread]) -> Thread:
    """Prefers inner blocks that keep most of the prose: they lack the signatures and buttons."""
    outer = best
    for thread in threads:
        if (
            len(thread.bodies) == len(outer.bodies)
            and thread.score >= _NEARLY * outer.score
            and all(map(outline.holds, best.bodies, thread.bodies))
            and outline.elements[thread.bodies[0]].tag not in ("p", "span")
        ):
            best = thread
    return best
