"""What two URLs alone say about whether one is the page after the other."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from urllib.parse import unquote

_PAGE_WORD = r"(?:page|pagina|pagenum|seite|strona|strana|stranica|sayfa|sida|side|trang|halaman|pg)"
_PAGE_KEY = re.compile(
    rf"(?!.*(?:size|per_?pag|page_?id|count|limit|total|rows)).*(?:pag(?:e|in)|offset|start(?!_?(?:date|"
    rf"time))).*"
    rf"|{_PAGE_WORD}|pag|pn|pno|pgno|cp|np|skip|from|first|begin|st"
)
_CURSOR_KEY = re.compile(
    r".*(?:cursor|token|continu).*|_?(?:after|before|next)|marker|since|until|max_id|updated-max|pagefrom"
)
_CURSOR_IN_PATH = re.compile(r"/(?:before|after|until|cursor)/[^/]+$")
_ID_KEY = re.compile(r".*id|p|t|no|sn|item|article|post|news|topic|chapter|ch|year|month|day|week|date|m|y")
_SESSION_KEY = re.compile(r"sid|.*sess.*|utm_.*|ref|spm")
_PAGE_IN_PATH = re.compile(
    rf"(?:(?<![a-z]){_PAGE_WORD}[-_/=:,]?|/(?:p|pn|index|default)[-_]?|/(?:offset|"
    rf"start)[-_/])(\d{{1,5}})(?![\da-z])"
)
_ENDING = re.compile(r"(?:/(?:index|default))?(?:\.[a-z]{2,5})?/?$")
_SUFFIX = re.compile(r"[-_/,.~]?p?(\d{1,3})")
_NUMBER = re.compile(r"(\d{1,18})")
_CHAPTER = re.compile(
    r"(?<![a-z])(?:ch|chap|chapter|s|sec|sect|section|lesson|step|node|episode|ep|release|version|v)s?[-_/.]?$|"
    r"(?<!\d)(?:19|20)\d\d[-/](?:\d\d?[-/])?$"
)
_ITEM = re.compile(r"(?<![a-z])(?:article|post|story|entry|item|product|topic|thread|part)[-_/.]?$")
_AFTER_AN_ID = re.compile(r"\d{3}[-_/,]$")


class Kind(Enum):
    NAMED = auto()  # the URL calls its number a page: ?page=2, /page/2/
    SUFFIX = auto()  # a small number is added to a name, or grows after an id: 8812.html, 8812_2.html
    QUERY = auto()  # the same path with another query
    COUNTER = auto()  # one number grows, as in pages, but as in ids too
    ITEM = auto()  # one number grows, and the URL calls it an article or the like
    CHAPTER = auto()  # one number grows, and the URL calls it an id, a chapter or a day
    DOWN = auto()  # one number in the path falls by one, as where the oldest page is the first
    BACK = auto()  # the same page, or an earlier one
    OTHER = auto()


@dataclass(frozen=True, slots=True)
class Step:
    """`series` is what both URLs share; `before` and `after` are their numbers, 0 where there is none."""

    kind: Kind
    series: str | None = None
    before: int = 0
    after: int = 0


@dataclass(frozen=True, slots=True)
class _Address:
    host: str
    path: str
    query: dict[str, str]
    number: int | None


@lru_cache(maxsize=256)
def _address(url: str) -> _Address:
    location, _, query_text = url.lower().partition("://")[2].partition("#")[0].partition("?")
    host, _, path = location.partition("/")
    path = unquote("/" + path.partition(";")[0])
    pairs = (pair.partition("=") for pair in re.split("[&;]", query_text) if pair)
    query = {unquote(key): unquote(value) for key, _, value in pairs if not _SESSION_KEY.fullmatch(key)}
    number = None
    if found := _PAGE_IN_PATH.search(path):
        number = int(found[1])
        path = path[: found.start()].rstrip("-_/,.") + path[found.end() :]
    for key in sorted(query, key=lambda key: "pag" not in key):
        counts = len(key) < 60 and query[key].isdecimal() and len(query[key]) < 8
        if counts and number is None and _PAGE_KEY.fullmatch(key):
            number = int(query.pop(key))
    return _Address(host.removeprefix("www."), _ENDING.sub("", path, count=1), query, number)


def same_page(one: str, other: str) -> bool:
    """Whether two URLs differ only in spelling: letter case, a closing slash, a session id."""
    return _address(one) == _address(other)


@lru_cache(maxsize=64)
def step(here: str, there: str) -> Step:
    a, b = _address(here), _address(there)
    if a == b:
        return Step(Kind.BACK)
    if a.host != b.host:
        return Step(Kind.NAMED if b.number and (not here or _kin(a.host, b.host)) else Kind.OTHER)
    changed = [key for key, value in b.query.items() if a.query.get(key, value) != value]
    shared = "&".join(sorted(f"{key}={value}" for key, value in b.query.items() if a.query.get(key) == value))

    def series(path: str) -> str:
        return f"{a.host}{path.rstrip('-_/,.~')}?{shared}"

    if b.number is not None and b.number != a.number:
        if b.number < (a.number or 1):
            return Step(Kind.BACK)
        related = a.path == b.path and not any(map(_ID_KEY.fullmatch, changed))
        return Step(Kind.NAMED, series(a.path) if related else None, a.number or 0, b.number)
    if a.path == b.path:
        if a.number is not None and b.number is None:
            return Step(Kind.BACK)
        return _query_step(a, b, changed, series(a.path))
    if b.path.startswith(a.path) and (suffix := _SUFFIX.fullmatch(b.path, len(a.path))):
        lengthens_a_number = a.path[-1:].isdigit() and suffix[0].isdigit()
        if not lengthens_a_number:
            kind = Kind.SUFFIX if int(suffix[1]) <= 2 else Kind.COUNTER
            return Step(kind, series(a.path), 0, int(suffix[1]))
    ours, theirs = _NUMBER.split(a.path), _NUMBER.split(b.path)
    differing = [i for i, (x, y) in enumerate(zip(ours, theirs, strict=False)) if x != y]
    if len(ours) != len(theirs) or len(differing) != 1 or differing[0] % 2 == 0:
        return _step_elsewhere(a, b)
    at = differing[0]
    before, after, stem = int(ours[at]), int(theirs[at]), "".join(ours[:at])
    if after < before:
        return Step(Kind.DOWN if after == before - 1 else Kind.BACK)
    if after > 999 or _CHAPTER.search(stem[-24:]):
        kind = Kind.CHAPTER
    elif at == len(ours) - 2 and after == before + 1 < 100 and _AFTER_AN_ID.search(stem[-4:]):
        kind = Kind.SUFFIX
    else:
        kind = Kind.ITEM if _ITEM.search(stem[-24:]) else Kind.COUNTER
    return Step(kind, series(stem + "".join(ours[at + 1 :])), before, after)


def _step_elsewhere(a: _Address, b: _Address) -> Step:
    """Some lists have one address for their start, and another script for all that follows."""
    keys = [key[:60] for key in b.query if a.query.get(key) != b.query[key]]
    if any(map(_CURSOR_KEY.fullmatch, keys)) or _CURSOR_IN_PATH.search(b.path):
        return Step(Kind.NAMED)
    return Step(Kind.ITEM if "from" in keys else Kind.OTHER)


def _query_step(a: _Address, b: _Address, changed: list[str], series: str) -> Step:
    fresh = changed + [key for key in b.query if key not in a.query]
    if any(_CURSOR_KEY.fullmatch(key[:60]) or _PAGE_KEY.fullmatch(key[:60]) for key in fresh):
        return Step(Kind.NAMED)
    for key in fresh:
        old, new = a.query.get(key, "0"), b.query[key]
        if not (_NUMBER.fullmatch(old) and _NUMBER.fullmatch(new)):
            continue
        # ?p= is a page where it counts up from the start; at a site's root, or in leaps, it is a post's id.
        counts_up = int(new) <= min(int(old) + 2, 999) and (key not in a.query or a.path or len(b.query) > 1)
        if key == "p" and counts_up:
            kind = Kind.NAMED
        elif _ID_KEY.fullmatch(key):
            kind = Kind.CHAPTER
        elif key in a.query:
            kind = Kind.COUNTER
        else:
            kind = Kind.SUFFIX if int(new) == 2 else Kind.QUERY
        return Step(kind if int(new) > int(old) else Kind.BACK, series, int(old), int(new))
    return Step(Kind.QUERY if fresh and not changed else Kind.OTHER)


def _kin(host: str, other: str) -> bool:
    """Whether the hosts look like one site's, as m.example.org and example.org do."""
    return host.split(".")[-2:] == other.split(".")[-2:]
