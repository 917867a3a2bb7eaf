"""What varies between the pages of a group, and what to call it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from crawler.html.nodes import field_name, names_of
from crawler.html.page import Element
from crawler.lists.outline import Outline
from crawler.templates.candidates import Place, bare, candidates, looks_like_label
from crawler.templates.fields import Field
from crawler.templates.paths import hooks, is_crowded, position, tag_of
from crawler.templates.selectors import Selector
from crawler.templates.texts import COLONS, LONGEST_LABEL, Scope, recurring_texts

MOST_FIELDS = 50
_LONGEST_VALUE = 300
_LONGEST_LIST = 8
_MOST_TRIES = 40
_MOST_PIECES = 3000
_FOOTERS = frozenset({"footer", "foot", "site-footer", "page-footer"})


@dataclass(frozen=True, slots=True)
class _Slot:
    """A place in the layout, and its pieces of text on each page. A lower rank is more telling."""

    name: str
    rank: int
    pieces: list[list[int]]


def find_fields(scopes: list[Scope], constant: set[str]) -> dict[str, Field]:
    fields: dict[str, Field] = {}
    taken: set[tuple[frozenset[str], ...]] = set()
    claimed: set[tuple[int, int]] = set()
    labels = recurring_texts(scopes, max(2, 0.3 * len(scopes)))
    slots = [slot for slot in _slots(scopes, constant, labels) if _varies(slot, scopes)]
    # What a page is about stands near its top, and rows of statistics and recommendations further down.
    slots.sort(
        key=lambda slot: (slot.rank + 1) * (50 + min(own[0] for own in slot.pieces if own)) * (slot.rank > 0)
    )
    for slot in sorted(slots[: 2 * MOST_FIELDS], key=lambda slot: slot.rank):
        spots = {(page, n) for page, own in enumerate(slot.pieces) for n in own}
        values = tuple(_values(slot, scopes))
        if values in taken or 2 * len(spots & claimed) > len(spots) or len(fields) == MOST_FIELDS:
            continue
        if selector := _selector(slot, scopes, values, labels):
            taken.add(values)
            claimed |= spots
            names = (slot.name if n == 1 else f"{slot.name}_{n}" for n in range(1, MOST_FIELDS + 2))
            many = any(len(own) > 1 for own in values)
            fields[next(name for name in names if name not in fields)] = Field((selector,), many=many)
    return fields


def _value(text: str) -> str:
    """What a rule by label takes from a piece of text."""
    return bare(text.lstrip(COLONS))


def _values(slot: _Slot, scopes: list[Scope]) -> Iterator[frozenset[str]]:
    for scope, own in zip(scopes, slot.pieces, strict=True):
        yield frozenset(_value(scope.pieces[n].text) for n in own)


def _varies(slot: _Slot, scopes: list[Scope]) -> bool:
    values = [own for own in _values(slot, scopes) if own]
    enough = len(values) >= max(2, (0.3 if slot.rank <= 1 else 0.7) * len(scopes))
    # As many entries on every page are not a list: each place has a meaning of its own.
    fixed = slot.rank != 1 and len({len(own) for own in values}) == 1 and len(values[0]) > 1
    return enough and not fixed and len(set(values)) > 1 and max(map(len, values)) <= _LONGEST_LIST


def _slots(scopes: list[Scope], constant: set[str], labels: set[str]) -> list[_Slot]:
    found: dict[tuple[int, str, str], list[list[int]]] = defaultdict(lambda: [[] for _ in scopes])
    for page, scope in enumerate(scopes):
        outline = Outline(scope.root)
        places: dict[Element, tuple[str, str, str]] = {}
        within: Counter[Element] = Counter()
        label: tuple[str, Element | None] | None = None
        for n, piece in enumerate(scope.pieces[:_MOST_PIECES]):
            within[piece.holder] += 1
            if not any(map(str.isalnum, piece.text)):
                continue
            was, label = label, None
            is_label = len(piece.text) <= LONGEST_LABEL and looks_like_label(piece)
            is_label = is_label or (not (was and was[1] is None) and _leads_value(scope, n, constant))
            if is_label and piece.text in labels and field_name(piece.text):
                label = (piece.text, None)
                continue
            if len(piece.text) > _LONGEST_VALUE or _in_wide_row(piece.holder):
                continue
            if outline.aside[outline.index[piece.holder]] and _in_site_footer(piece.holder):
                continue
            if was and (was[1] is None or _continues(was[1], piece.holder)):
                found[1, field_name(was[0]), was[0]][page].append(n)
                label = label or (was[0], piece.holder)
            head, colon, rest = piece.text.replace("：", ":", 1).partition(":")
            if (
                colon
                and rest.strip()
                and len(head) <= LONGEST_LABEL
                and head[-1:].isalpha()
                and rest[:2] != "//"
            ):
                found[1, field_name(head), f"{head}:…"][page].append(n)
            if outline.aside[outline.index[piece.holder]] and piece.holder.tag != "h1":
                continue
            if piece.holder not in places:
                places[piece.holder] = _place(piece.holder)
            name, loose, exact = places[piece.holder]
            rank = 0 if piece.holder.tag == "h1" else 2 if hooks(piece.holder) else 3
            found[rank, name, loose][page].append(n)
            found[rank + 2, name, f"{exact} {within[piece.holder]}"][page].append(n)
    return [_Slot(name, rank, pieces) for (rank, name, _), pieces in found.items()]


def _in_site_footer(element: Element) -> bool:
    """As a field, a counter there would make every visit a change of the page."""
    around = (element, *element.iterancestors())
    return not any(node.tag in ("article", "main") for node in around) and any(
        node.tag == "footer" or not _FOOTERS.isdisjoint(names_of(node).split()) for node in around
    )


def _in_wide_row(element: Element) -> bool:
    """Cells of a table of figures are records, not fields."""
    return any(node.tag == "tr" and len(node) > 4 for node in islice(element.iterancestors(), 3))


def _leads_value(scope: Scope, n: int, constant: set[str]) -> bool:
    """A short constant text that is set off from the varying text after it is a label, even with no colon."""
    piece, after = scope.pieces[n], scope.pieces[n + 1 : n + 2]
    return (
        bool(after)
        and len(piece.text) <= 25
        and piece.text in constant
        and (
            after[0].text[0] in COLONS
            or (piece.holder.tag in ("b", "strong", "td") and after[0].text not in constant)
        )
    )


def _continues(earlier: Element, holder: Element) -> bool:
    """Whether two pieces are entries of one list of values, as "Cast: <a>…</a>, <a>…</a>"."""
    return (
        earlier.tag == holder.tag and holder.tag in ("a", "li") and earlier.getparent() is holder.getparent()
    )


def _place(element: Element) -> tuple[str, str, str]:
    """A name for the element's text; its place by the names above it; its place by position too."""
    loose, exact, name = [], [], ""
    named = 0
    for node in (element, *islice(element.iterancestors(), 10)):
        hook = next(iter(hooks(node)), "")
        name = name or ("title" if node.tag == "h1" else field_name(re.split('[#."]', hook.rstrip('"]'))[-1]))
        loose.append(hook or tag_of(node))
        named += bool(hook)
        if named == 2:
            break
        exact.append("" if is_crowded(node) else str(position(node)))
    return name or "text", " ".join(loose), " ".join(loose + exact)


def _selector(
    slot: _Slot, scopes: list[Scope], values: tuple[frozenset[str], ...], labels: set[str]
) -> Selector | None:
    """The cheapest selector that finds the slot's values on every sample, or on all but one in ten."""
    page = max(range(len(scopes)), key=lambda page: len(slot.pieces[page]))
    scope, n = scopes[page], slot.pieces[page][0]
    piece = scope.pieces[n]
    head, _, rest = piece.text.replace("：", ":", 1).partition(":")
    if slot.rank == 1 and rest.strip() and field_name(head) == slot.name:
        return Selector(label=head.strip())
    place = Place(piece.holder, "text", piece.text, n)
    found = sorted(
        candidates(slot.name, piece.text, place, scope, labels), key=lambda candidate: candidate[1]
    )
    if piece.text[0] in COLONS and n:
        found.insert(0, (Selector(label=scope.pieces[n - 1].text), 0))
    for selector in islice(dict.fromkeys(selector for selector, _ in found), _MOST_TRIES):
        wrong = (
            frozenset(map(_value, selector.values(other))) != own
            for other, own in zip(scopes, values, strict=True)
        )
        if next(islice(filter(None, wrong), len(scopes) // 10, None), None) is None:
            return selector
    return None
