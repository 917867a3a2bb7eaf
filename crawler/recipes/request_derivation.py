"""From the requests for a few pages of a list to the request for any, by what changed between them."""

import json
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import pairwise
from typing import Any
from urllib.parse import quote_plus, unquote_plus

from crawler.html.data import leaves_of
from crawler.html.nodes import field_name
from crawler.html.page import Page
from crawler.lists.data_rows import address_of, arrays_of
from crawler.recipes.views import Exchange
from crawler.templates.fields import Field
from crawler.templates.recipe import Count, Cursor, Recipe
from crawler.templates.requests import Request
from crawler.templates.selectors import Selector
from crawler.templates.texts import Scope

Slot = tuple[Any, ...]
"""A place in a request: "path", "query", "form", "json" or "header", then where in that."""

_KEPT_HEADER = re.compile(
    r"accept|referer|origin|(?!sec-|proxy-|if-|accept-|content-|upgrade-|cache-|:)[\w-]+"
)
_OWN_HEADERS = ("host", "connection", "cookie", "user-agent", "pragma", "priority", "dnt", "traceparent")
_SECRET = re.compile(
    r"token|auth(?!or(?!iz))|csrf|xsrf|nonce|sess|secret|passw|ticket|viewstate|validation", re.I
)
_RANDOM = re.compile(r"0\.\d{6,}|jQuery\d+_\d+|jsonp_?\w+", re.IGNORECASE)
_PAGE = re.compile(
    r"(?!.*(?:size|per|count|total|limit|rows)).*(?:page|current).*|p|pn|pg|pno", re.IGNORECASE
)
_OFFSET = re.compile(r".*(?:offset|start|skip)(?:_?(?:index|row|record))?|from|first", re.IGNORECASE)
_PIECES = re.compile(r"%[0-9A-Fa-f]{2}|\d+|.", re.DOTALL)
_PART = re.compile(r'name="([^"]*)"\r\n\r\n(.*?)\r\n--', re.DOTALL)


class UnexplainedError(Exception):
    """Something in the requests follows from nothing that was seen, as a signature does."""


def slots_of(exchange: Exchange) -> dict[Slot, Any]:
    """A query's and a form's values stay escaped, so that their encoding need not be known."""
    place, _, query = exchange.url.partition("?")
    slots: dict[Slot, Any] = {("path",): place} | dict(_pairs("query", query))
    kind, body = exchange.headers.get("content-type", ""), (exchange.body or b"").decode("utf-8", "replace")
    if body.lstrip().startswith(("{", "[")):
        try:
            slots |= dict(_json_slots(json.loads(body), ("json",)))
        except (ValueError, RecursionError):
            raise UnexplainedError from None
    elif "multipart" in kind:
        slots |= {("form", quote_plus(name), 0): quote_plus(value) for name, value in _PART.findall(body)}
    elif body and "urlencoded" not in kind:
        raise UnexplainedError
    else:
        slots |= dict(_pairs("form", body))
    for name, value in exchange.headers.items():
        is_usual = name == "accept" and (value == "*/*" or value.startswith("text/html,"))
        if _KEPT_HEADER.fullmatch(name) and name not in _OWN_HEADERS and not is_usual and value.isascii():
            slots["header", name.title()] = value
    return slots


def _pairs(where: str, text: str) -> Iterator[tuple[Slot, str]]:
    seen: dict[str, int] = {}
    for name, _, value in (pair.partition("=") for pair in text.split("&") if pair):
        seen[name] = seen.get(name, -1) + 1
        yield (where, name, seen[name]), value


def _json_slots(value: Any, path: Slot) -> Iterator[tuple[Slot, Any]]:
    if isinstance(value, dict | list) and value:
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _json_slots(inner, (*path, key))
    else:
        yield path, value


def request_of(method: str, slots: Mapping[Slot, Any]) -> Request:
    def joined(where: str) -> str:
        return "&".join(f"{slot[1]}={value}" for slot, value in slots.items() if slot[0] == where)

    body: dict[Any, Any] = {}
    for slot, value in slots.items():
        if slot[0] == "json":
            holder = body
            for key in slot[:-1]:
                holder = holder.setdefault(key, {})
            holder[slot[-1]] = value
    text = json.dumps(_with_lists(body["json"]), ensure_ascii=False) if body else None
    headers = {slot[1]: value for slot, value in slots.items() if slot[0] == "header"}
    url = f"{slots['path',]}?{joined('query')}".removesuffix("?")
    return Request(url, method, headers, joined("form") or None, text)


def _with_lists(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    inner = {key: _with_lists(one) for key, one in value.items()}
    return list(inner.values()) if inner and all(isinstance(key, int) for key in inner) else inner


def name_of(slot: Slot) -> str:
    keys = [key for key in slot[1:] if isinstance(key, str)]
    return field_name(unquote_plus(keys[-1])) or "value" if keys else "page"


def meant(slot: Slot, value: Any) -> str:
    return unquote_plus(value) if slot[0] in ("query", "form") else str(value)


def clock_name(text: str) -> str | None:
    """`{now}` or the like, for a value that tells the time of the request."""
    if re.fullmatch(r"\d{10}(?:\d{3})?", text) and abs(int(text[:10]) - time.time()) < 3600:
        return "{now}" if len(text) == 13 else "{now_seconds}"
    return None


def is_secret(slot: Slot) -> bool:
    return _SECRET.search(name_of(slot)) is not None


@dataclass
class Paging:
    """`exchanges` are those for consecutive pages, of `size` rows. With `is_from_start`, the first is page 1."""

    page: Page
    exchanges: Sequence[Exchange]
    size: int
    is_from_start: bool
    next: dict[str, Count | Cursor] = field(default_factory=dict)
    tokens: dict[str, Field] = field(default_factory=dict)

    def recipe(self) -> Recipe:
        if path := self._path_of_next_url():
            first = replace(self, exchanges=self.exchanges[:1])
            return Recipe(
                first._request(guesses=False), next_page=(Selector(json=path),), tokens=first.tokens
            )
        return Recipe(self._request(guesses=len(self.exchanges) == 1), next=self.next, tokens=self.tokens)

    def _path_of_next_url(self) -> str | None:
        if not self.is_from_start or len(self.exchanges) < 2 or self.exchanges[-1].method != "GET":
            return None
        paths = [
            {path for path, value in _leaves(one.scope) if address_of(self.page, value) == other.url}
            for one, other in pairwise(self.exchanges)
        ]
        return min(set.intersection(*paths), default=None)

    def _request(self, guesses: bool) -> Request:
        every = [slots_of(exchange) for exchange in self.exchanges]
        slots = {}
        for slot, last in every[-1].items():
            series = [own.get(slot) for own in every]
            is_steady = all(value == last for value in series) or (
                slot[0] == "header" and not is_secret(slot)
            )
            written = self._steady(slot, last, guesses) if is_steady else self._varying(slot, series)
            if written is not None or slot[0] == "json":
                slots[slot] = written
        return request_of(self.exchanges[-1].method, slots)

    def _named(self, slot: Slot) -> str:
        name = name_of(slot)
        while name in self.next or name in self.tokens or name in ("now", "today"):
            name += "_"
        return name

    def _steady(self, slot: Slot, value: Any, guesses: bool) -> Any:
        if isinstance(value, bool) or not isinstance(value, str | int) or value == "":
            return value
        text, name = meant(slot, value), name_of(slot)
        if (
            guesses
            and slot[0] == "path"
            and not self.is_from_start
            and (two := re.search(r"(?<!\d)2(?=\D*$)", text[8:]))
        ):
            self.next["page"] = Count(2)
            return f"{text[: 8 + two.start()]}{{page}}{text[8 + two.end() :]}"
        if guesses and slot[0] != "path" and re.fullmatch(r"\d{1,4}", text):
            step = 1 if _PAGE.fullmatch(name) else self.size if _OFFSET.fullmatch(name) else 0
            if step and int(text) <= 2 * step:
                return self._count(slot, value, int(text), step)
        if clock := clock_name(text):
            return clock
        is_random = slot[0] != "path" and re.fullmatch(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=-]{10,}", text)
        if (is_secret(slot) or is_random) and (found := _locate([(Scope.of(self.page), text)], 0)):
            self.tokens[name := self._named(slot)] = Field((found,))
            return f"{{{name}}}"
        if is_secret(slot) and len(text) >= 8:
            # It may be the user's own, and a recipe is stored and shown.
            if slot[0] != "header":
                raise UnexplainedError
            return None
        return re.sub(r"20\d\d-[01]\d-[0-3]\d", _relative_day, value) if isinstance(value, str) else value

    def _count(self, slot: Slot, sample: Any, first: int, step: int, width: int = 0) -> str:
        is_text = slot[0] == "json" and isinstance(sample, str)
        self.next[name := self._named(slot)] = Count(
            first, step, f"%0{width}d" if width else "%d" if is_text else None
        )
        return f"{{{name}}}"

    def _varying(self, slot: Slot, series: list[Any]) -> Any:
        texts = [None if value in (None, "") else meant(slot, value) for value in series]
        if texts[-1] is None or None in texts[1:]:
            raise UnexplainedError
        if _RANDOM.fullmatch(texts[-1]):
            return series[-1]
        # An id that the last row gives may count up as evenly as an offset does, until a row is deleted.
        name = name_of(slot)
        counts = _PAGE.fullmatch(name) or _OFFSET.fullmatch(name) or texts[-1] in ("2", "3", "4")
        written = (self._counter(slot, series) if counts else None) or self._cursor(slot, series, texts)
        if written := written or self._counter(slot, series) or clock_name(texts[-1]):
            return written
        if slot[0] == "header":
            return None
        raise UnexplainedError

    def _counter(self, slot: Slot, series: list[Any]) -> str | None:
        """One number that grows by one or by a page's rows. The first request may go without it."""
        for skipped in (0,) if re.fullmatch(r"\d+", str(series[0])) else (0, 1):
            pieces = [_PIECES.findall(str(value)) for value in series[skipped:]]
            if None in series[skipped:] or len(set(map(len, pieces))) != 1:
                continue
            differing = [n for n, column in enumerate(zip(*pieces, strict=True)) if len(set(column)) > 1]
            places = differing or [n for n, piece in enumerate(pieces[0]) if piece.isdecimal()][-1:]
            if len(places) != 1 or (len(pieces) > 1 and not differing):
                continue
            digits = [own[places[0]] for own in pieces]
            if not all(re.fullmatch(r"[0-9]{1,6}", number) for number in digits):
                continue
            numbers = list(map(int, digits))
            steps = {b - a for a, b in pairwise(numbers)} or {1 if numbers[0] <= 2 else self.size}
            step = steps.pop()
            first = numbers[0] - skipped * step
            if steps or step not in (1, self.size) or first < 0 or (skipped and first > 1):
                continue
            width = len(digits[0]) if len(digits[0]) > 1 and digits[0].startswith("0") else 0
            name = self._count(slot, series[-1], first, step, width)
            return "".join([*pieces[-1][: places[0]], name, *pieces[-1][places[0] + 1 :]])
        return None

    def _cursor(self, slot: Slot, series: list[Any], texts: list[str | None]) -> str | None:
        given = [
            (exchange.scope, str(text)) for exchange, text in zip(self.exchanges, texts[1:], strict=False)
        ]
        if (selector := _locate(given, -1)) is None:
            return None
        name, first = self._named(slot), series[0] if slot[0] == "json" else texts[0]
        if texts[0] and len(texts[0]) > 1 and (start := _locate([(Scope.of(self.page), texts[0])], 0)):
            self.tokens[name], first = Field((start,)), None
        elif not self.is_from_start:
            raise UnexplainedError
        self.next[name] = Cursor(
            selector, clock_name(texts[0] or "") or (series[0] if series[0] == "" else first)
        )
        return f"{{{name}}}"


def _relative_day(day: re.Match[str]) -> str:
    """A range that ends today must end tomorrow when it is asked for tomorrow."""
    try:
        ahead = (date.fromisoformat(day[0]) - date.today()).days
    except ValueError:
        return day[0]
    return day[0] if not -1 <= ahead <= 366 else f"{{today{ahead:+}}}" if ahead else "{today}"


def _leaves(scope: Scope) -> Iterator[tuple[str, Any]]:
    """The values beside the rows, and those of the last row."""
    yield from ((path, value) for path, value in leaves_of(scope.data, depth=6) if "[" not in path)
    for path, items in arrays_of(scope.data):
        yield from leaves_of(items[-1], f"{path.removeprefix('@')}[-1]", 3)


def _locate(samples: list[tuple[Scope, str]], which: int) -> Selector | None:
    """A rule that finds each value in its text: as the first match (0) or as the last (-1)."""
    scope, value = samples[0]
    rules = [Selector(json=path) for path, leaf in _leaves(scope) if str(leaf) == value]
    rules.sort(key=lambda rule: "next" not in (rule.json or "").lower())
    for found in list(re.finditer(re.escape(value), scope.source))[-5:]:
        for reach in (12, 24, 48):
            lead = re.sub(
                r"\d+", r"\\d+", re.escape(scope.source[max(found.start() - reach, 0) : found.start()])
            )
            rules.append(Selector(regex=rf"""{lead}([^"'&<\s\\;,)]+)"""))
    for rule in rules:
        if all((values := rule.values(own)) and values[which] == wanted for own, wanted in samples):
            return rule
    return None
