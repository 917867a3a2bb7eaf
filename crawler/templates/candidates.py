"""The selectors that could have found a given value, each with a cost: labels, then names, then position."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from crawler.html.nodes import names_of, text_of
from crawler.html.page import Element
from crawler.templates.paths import absolute_path, css_paths, literal, normalized, routes, tag_of
from crawler.templates.selectors import Selector
from crawler.templates.shapes import escape
from crawler.templates.texts import COLONS, LONGEST_LABEL, Piece, Scope

NAMED, COUNTED = 2.0, 4.5
_WEAK_LABEL = 4.2
_ABSOLUTE = 12.0
_MOST_PLACES = 8
_LOOK_BACK = 8
_MOST_REPEATS = 50
_ATTRIBUTES = ("content", "href", "src", "datetime", "title", "alt", "value")

Costed = Iterator[tuple[Selector, float]]


def bare(text: str) -> str:
    return "".join(text.split())


@dataclass(frozen=True, slots=True)
class Place:
    """Where a value stands. `part` is "text" (a text node of `element`), "all" (all its text) or "@name"."""

    element: Element
    part: str
    text: str
    piece: int | None = None


def places_of(value: str, scope: Scope) -> list[Place]:
    """Where the page has exactly this value; failing that, where it has it as part of a longer text."""
    wanted = bare(value)
    nodes = [Place(p.holder, "text", p.text, n) for n, p in enumerate(scope.pieces) if wanted in bare(p.text)]
    exact = [place for place in nodes if bare(place.text) == wanted]
    if exact:
        return exact[: _MOST_PLACES * 3] + sorted(set(nodes) - set(exact), key=_by_length)[:3]
    spanning = [] if nodes else list(islice(_spanning(wanted, scope), _MOST_PLACES))
    attributes = (
        Place(element, f"@{name!s}", str(text))
        for element in scope.root.iter()
        for name, text in element.items()
        if (name in _ATTRIBUTES or re.fullmatch(r"data-[\w-]+", str(name))) and bare(str(text)) == wanted
    )
    found = sorted(nodes, key=_by_length)[:_MOST_PLACES] + spanning + list(islice(attributes, _MOST_PLACES))
    unseen = scope.root.iter("title", "script", "option", "textarea", "noscript")
    return (
        found or [Place(node, "all", text_of(node)) for node in unseen if wanted in bare(text_of(node))][:3]
    )


def _by_length(place: Place) -> tuple[int, int]:
    return len(place.text), place.piece or 0


def _spanning(wanted: str, scope: Scope) -> Iterator[Place]:
    """The smallest elements whose text has the value, when tags cut it up."""
    texts = [bare(piece.text) for piece in scope.pieces]
    whole, n, passed = "".join(texts), 0, 0
    for found in re.finditer(re.escape(wanted), whole):
        while passed + len(texts[n]) <= found.start():
            passed, n = passed + len(texts[n]), n + 1
        holder = scope.pieces[n].holder
        for element in (holder, *islice(holder.iterancestors(), 4)):
            if wanted in bare(text := text_of(element)):
                yield Place(element, "all", text, n)
                break


def candidates(name: str, value: str, place: Place, scope: Scope, labels: Container[str]) -> Costed:
    """`labels` are the texts that recur from page to page: no other can be a label."""
    found = [*_by_label(name, place, scope, labels), *_by_name(name, place)]
    if bare(place.text) == bare(value):
        yield from found
        return
    for regex, extra in _cuts(place.text, value):
        for selector, cost in found:
            yield replace(selector, regex=regex), cost + extra + 2
    label, colon, rest = place.text.replace("：", ":", 1).partition(":")
    if colon and len(label) <= LONGEST_LABEL and label.strip() and bare(value) in bare(rest):
        cuts = [(None, 0.0)] if bare(rest) == bare(value) else _cuts(rest.strip(), value)
        for cut, extra in cuts:
            yield Selector(label=label.strip(), regex=cut), 0.5 + extra
    if place.piece and bare(place.text.lstrip(COLONS)) == bare(value):
        yield Selector(label=scope.pieces[place.piece - 1].text), 0.5


def _cuts(text: str, value: str) -> list[tuple[str, float]]:
    """Patterns that take the value out of a longer text: by the words beside it, or by its form."""
    found = re.search(r"\s*".join(map(re.escape, bare(value))), text) if len(value) < 2000 else None
    if found is None:
        return []
    before, after = text[: found.start()], text[found.end() :]
    openings = [
        escape(m[0])
        for size in (r"[^\W\d]{1,20}[^\w]{0,4}$", r"\W{1,3}$", r"\D$")
        if (m := re.search(size, before[-30:]))
    ]
    closings = [
        escape(m[0])
        for size in (r" ?[^\w\s]", r"\W{0,3}[^\W\d]{1,20}", r"\D")
        if (m := re.match(size, after))
    ]
    openings = openings if before else ["^"]
    closings = [*closings, f"(?:{closings[0]}|$)"] if closings else [] if after else ["$"]
    cuts = [(f"{a}(.+?){b}", 0.2 * (i + j)) for i, a in enumerate(openings) for j, b in enumerate(closings)]
    if re.search(r"\d", value) and len(value) < 40:
        form = form_of(found[0])
        cuts += [(f"{opening}({form})", 0.05) for opening in openings[:1]] + [
            (form, 0.1),
            (f"^.*?({form})", 0.7),
        ]
    for mark in ",，、;/|":
        if before.rstrip().endswith(mark) or after.lstrip().startswith(mark):
            cuts.append((f"[^{mark}]+", 0.5))
    return cuts


def form_of(value: str) -> str:
    """A regular expression for the value with other numbers in it."""
    return re.sub(r"\d(?:(?:\d|,|\\\.)*\d)?", lambda _: r"\d+(?:[.,]\d+)*", escape(value))


def _endings(place: Place) -> list[tuple[str, str | None, float]]:
    """How to go from the element to the value: in XPath, in CSS if it can say so, and at what cost."""
    if place.part == "all":
        return [("", "", 0)]
    if place.part != "text":
        return [(f"/{place.part}", f"::attr({place.part[1:]})", 0.5)]
    nodes = [place.element.text, *(child.tail for child in place.element)]
    texts = [bare(text) for text in nodes if text and normalized(text)]
    n = texts.index(bare(place.text)) + 1
    endings: list[tuple[str, str | None, float]] = [("/text()", "::text", 0)]
    if len(texts) == 1:  # prose may have a word in italics on the next page
        return [*endings, ("", "", -0.01 if len(place.text) > 150 else 0.3)]
    last = [("/text()[normalize-space()][last()]", None, 1.2)] if n == len(texts) else []
    return [*endings, (f"/text()[normalize-space()][{n}]", None, 0.4 + 0.5 * min(n, 4)), *last]


def _words(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[^\W\d_]{3,}|[^\x00-\x7f]{2}", text.lower())}


def _by_name(name: str, place: Place) -> Costed:
    stems = _words(name)
    paths = list(dict(sorted(css_paths(place.element), key=lambda path: -path[1])).items())
    for xpath_ending, css_ending, extra in _endings(place):
        for css, cost in paths:
            cost += NAMED + extra - any(stem in css.lower() for stem in stems)
            cost -= 0.8 * (place.element.tag == "h1")
            if css_ending is not None:
                yield Selector(css=css + css_ending), cost
            else:
                yield Selector(xpath=_as_xpath(css) + xpath_ending), cost
            if ":nth" not in css and (first := _as_xpath(css)):
                yield Selector(xpath=f"({first})[1]{xpath_ending}"), cost + 1.5
        yield Selector(xpath=absolute_path(place.element) + xpath_ending), _ABSOLUTE + extra


def _as_xpath(css: str) -> str:
    """The XPath that a person would write for one of our own CSS paths."""
    steps = []
    for child, step in re.findall(r'(> )?((?:[^\s"]|"[^"]*")+)', css):
        step = re.sub(r"^#(.+)", r'*[@id="\1"]', step.replace("[", "[@"))
        if '"' not in step:
            step = re.sub(r"\.([\w-]+)", r'[has-class("\1")]', step)
        steps.append(("/" if child else "//") + re.sub(r":nth-[a-z-]+\((\d+)\)", r"[\1]", step))
    return "".join(steps)


def looks_like_label(piece: Piece) -> bool:
    parent = piece.holder.getparent()
    return (
        piece.text[-1] in COLONS
        or piece.holder.tag in ("th", "dt", "label")
        or "label" in names_of(piece.holder)
        or (parent is not None and parent.tag in ("th", "dt"))
        or (
            piece.holder.tag == "td" and parent is not None and len(parent) == 2 and parent[0] is piece.holder
        )
    )


def _by_label(name: str, place: Place, scope: Scope, labels: Container[str]) -> Costed:
    if place.piece is None:
        return
    for distance in range(1, min(place.piece, _LOOK_BACK) + 1):
        piece = scope.pieces[place.piece - distance]
        if (
            len(piece.text) > LONGEST_LABEL
            or piece.text not in labels
            or not any(map(str.isalpha, piece.text))
        ):
            continue
        agrees = bool(_words(name) & _words(piece.text))
        true_label = looks_like_label(piece) or agrees or (distance == 1 and place.text[0] in COLONS)
        between = scope.pieces[place.piece - distance + 1 : place.piece]
        cost = 1.2 - 1.2 * agrees if true_label else _WEAK_LABEL + 2 * any(map(str.isdigit, piece.text))
        if piece.holder.tag == "th" and _table(piece.holder) is not _table(place.element):
            cost += _WEAK_LABEL
        cost += sum(1.2 if any(map(str.isalnum, other.text)) else 0.2 for other in between)
        if (true_label or distance <= 2) and scope.counts[piece.text] <= _MOST_REPEATS:
            yield from _from_label(piece, distance, place, cost)
        if looks_like_label(piece) and distance > 1:
            break


def _table(element: Element) -> Element | None:
    return next(element.iterancestors("table"), None)


def _from_label(piece: Piece, distance: int, place: Place, cost: float) -> Costed:
    if distance <= 2:
        # A label gives one piece of text, and a link or an item may be the first of several.
        yield Selector(label=piece.text), cost + (1 if place.element.tag in ("a", "li") else 0)
    nodes = [piece.holder.text, *(child.tail for child in piece.holder)]
    text = literal(next(normalized(node) for node in nodes if node and bare(node) == bare(piece.text)))
    if text is None:
        return
    anchor = f"//{tag_of(piece.holder)}[text()[normalize-space()={text}]]"
    if place.part == "text":
        following = f"//text()[normalize-space()={text}]/following::text()[normalize-space()][{distance}]"
        yield Selector(xpath=following), cost + 0.3 + 1.5 * (distance - 1)
        yield Selector(xpath=f"({following})[1]"), cost + 0.9 + 1.5 * (distance - 1)
    if len(piece.holder) == 0:
        anchor = f"//{tag_of(piece.holder)}[normalize-space()={text}]"
    for route, extra in routes(piece.holder, place.element):
        for ending, _, more in _endings(place):
            if ending or not route.endswith("/"):
                yield Selector(xpath=anchor + route + ending), cost + extra + more
