"""Selectors that lead to one element: by the names around it, from a label, or by position."""

import re
from collections.abc import Iterator
from itertools import islice

from crawler.html.page import Element

_CROWD = 200
_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
# Numbered and generated names, and names of a state, are not the same on the next page.
_UNSTABLE = re.compile(r"\d{3}|^(?:css|sc|jsx)-|^(?:odd|even|first|last|active|selected|clearfix|clear|alt)$")


def is_plain(element: Element) -> bool:
    """Whether the tag can be written in a selector, as <fb:like> cannot."""
    return _PLAIN.fullmatch(element.tag) is not None


def tag_of(element: Element) -> str:
    return element.tag if is_plain(element) else "*"


def hooks(element: Element) -> list[str]:
    """CSS for each lasting name of the element, the most telling first."""
    tag = tag_of(element)
    found = [
        f'{tag}[{attribute}="{value}"]'
        for attribute in ("itemprop", "property", "data-testid", *(("name",) if tag == "meta" else ()))
        if (value := element.get(attribute)) and re.fullmatch(r"[\w:. -]+", value)
    ]
    if _is_lasting(identity := element.get("id", "")):
        found.append(f"#{identity}")
    classes = [name for name in element.get("class", "").split() if _is_lasting(name)][:4]
    found += [f"{tag}.{name}" for name in classes]
    return [*found, ".".join([tag, *classes])] if len(classes) > 1 else found


def _is_lasting(name: str) -> bool:
    return _PLAIN.fullmatch(name) is not None and not _UNSTABLE.search(name)


def position(element: Element) -> int:
    """The element's place among the siblings that its tag selects, from 1."""
    tag = element.tag if is_plain(element) else None
    return 1 + sum(1 for _ in element.itersiblings(tag, preceding=True))


def css_step(element: Element, counted: bool) -> str:
    if not counted:
        return tag_of(element)
    return (
        f"{element.tag}:nth-of-type({position(element)})"
        if is_plain(element)
        else f"*:nth-child({position(element)})"
    )


def is_crowded(element: Element) -> bool:
    """Among hundreds of siblings a position means little, and libxml2 takes quadratic time over it."""
    parent = element.getparent()
    return parent is not None and next(islice(parent, _CROWD, None), None) is not None


def _has_twins(element: Element) -> bool:
    return position(element) > 1 or next(element.itersiblings(element.tag), None) is not None


def css_paths(element: Element) -> Iterator[tuple[str, float]]:
    """CSS for the element, with costs: 0 for a name of its own, more for distance and counting."""
    own = hooks(element)
    tag = tag_of(element)
    for n, hook in enumerate(own):
        yield hook, 0.1 * n + (0.6 if "." in hook else 0)
    if tag in ("h1", "title", "h2", "address"):
        yield tag, 0.5 if tag == "h1" else 2
    chain = [element]
    anchors = 0
    for ancestor in islice(element.iterancestors(), 12):
        names = hooks(ancestor)[:3]
        for n, hook in enumerate(names):
            cost = 0.3 * anchors + 0.05 * n
            for name in own[:3]:
                yield f"{hook} {name}", 0.5 + cost
            cost += 1 + 0.1 * len(chain)
            yield " > ".join([hook, *(next(iter(hooks(node)), tag_of(node)) for node in chain)]), cost
            if len(chain) > 1:
                yield f"{hook} {tag}", cost + 0.5
            counted = [node for node in chain if _has_twins(node)]
            if any(map(is_crowded, chain)):
                continue
            for some in [[node] for node in counted[:4]] + [counted[:-1], counted, chain]:
                steps = (css_step(node, node in some) for node in chain)
                yield (
                    " > ".join([hook, *steps]),
                    cost + 2 + sum(0.1 + 0.4 * min(position(node) - 1, 3) for node in some),
                )
        anchors += bool(names)
        if anchors == 4:
            break
        chain.insert(0, ancestor)


def absolute_path(element: Element) -> str:
    chain = [element, *element.iterancestors()][::-1]
    return "".join(f"/{tag_of(node)}" + (f"[{position(node)}]" if _has_twins(node) else "") for node in chain)


def literal(text: str) -> str | None:
    """`text` as an XPath string, if it can be one."""
    if not text.replace("\xa0", " ").isprintable():
        return None
    return f'"{text}"' if '"' not in text else f"'{text}'" if "'" not in text else None


def normalized(text: str) -> str:
    """As XPath's normalize-space(), which leaves no-break spaces alone."""
    return re.sub(r"[ \t\r\n]+", " ", text).strip(" ")


def routes(label: Element, target: Element) -> Iterator[tuple[str, float]]:
    """XPath steps from a label's element to a target near it, with costs."""
    ups = [label, *islice(label.iterancestors(), 4)]
    downs = [target, *islice(target.iterancestors(), 6)]
    meeting = next((node for node in ups if node in downs), None)
    if meeting is None:
        return
    ups, downs = ups[: ups.index(meeting)], downs[: downs.index(meeting)][::-1]
    starts = [("/.." * len(ups), downs, 0.3)]
    if ups and downs and not is_crowded(ups[-1]):
        later = list(islice(ups[-1].itersiblings(downs[0].tag if is_plain(downs[0]) else None), 30))
        if downs[0] in later:
            sibling = f"{'/..' * (len(ups) - 1)}/following-sibling::{tag_of(downs[0])}"
            place = later.index(downs[0])
            starts += [(f"{sibling}[{place + 1}]", downs[1:], 0.8 * place), (sibling, downs[1:], 0.4)]
            stop = tag_of(ups[-1])
            if len(ups) == 1 and (text := literal(normalized("".join(map(str, label.itertext()))))):
                until_next = f"[preceding-sibling::{stop}[1][normalize-space()={text}]]"
                starts.append((sibling + until_next, downs[1:], 0.6))
    for start, rest, cost in starts:
        cost += 0.7 * max(len(ups) - 2, 0) + 0.3 * max(len(downs) - 2, 0)
        yield start + "".join(f"/{tag_of(node)}" for node in rest), cost + 0.1
        if rest:
            yield start + "".join(f"/{tag_of(node)}[{position(node)}]" for node in rest), cost + 1
        if len(rest) < 3:
            yield start + "/" + ("" if not rest else "/" + tag_of(target)), cost + (0.05 if not rest else 0.2)
