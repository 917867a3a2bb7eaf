"""Where an answer holds the rows that the browser showed, and how a row becomes its URL."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, permutations
from typing import Any
from urllib.parse import quote

from crawler.html.data import fragment_of, is_markup, leaves_of, plain
from crawler.html.handlers import code_of
from crawler.html.page import Element
from crawler.lists import Record
from crawler.lists.data_rows import arrays_of
from crawler.model.urls import url_key
from crawler.templates.fields import Field
from crawler.templates.recipe import Recipe
from crawler.templates.selectors import Selector
from crawler.templates.texts import Scope

Pair = tuple[Record, Scope, Record]
"""A row as a recipe reads it, its data or element, and the same row as the browser showed it."""
_MOST_ROWS = 200


def bare(text: str) -> str:
    return "".join(text.split()).casefold()


def row_rules(scope: Scope, shown: Sequence[Record]) -> Iterator[Selector]:
    """The rules that might select the rows."""
    if scope.data is None:
        yield from (Selector(css=css) for css in _row_css(scope.root, shown))
        return
    yield from (Selector(json=path) for path, _ in list(arrays_of(scope.data))[:30])
    for path, value in leaves_of(scope.data):
        if is_markup(value) and len(value) > 100:
            yield from (Selector(css=css, json=path) for css in _row_css(fragment_of(value), shown))


def _row_css(root: Element, shown: Sequence[Record]) -> Iterator[str]:
    """By the elements whose whole text is that of a shown row."""
    texts = {bare(record.text) for record in shown}
    rules = Counter[str]()
    for element in root.iter():
        parent = element.getparent()
        if (
            parent is not None
            and element.tag not in ("body", "td")
            and bare("".join(map(str, element.itertext()))) in texts
        ):
            above = next((_css(node) for node in element.iterancestors() if _css(node) != node.tag), None)
            rules.update([_css(element), f"{_css(parent)} > {_css(element)}"])
            rules.update([f"{above} {_css(element)}"] if above else [])
    yield from (css for css, _ in rules.most_common(6))


def _css(element: Element) -> str:
    names = [name for name in element.get("class", "").split() if re.fullmatch(r"[a-zA-Z_][a-zA-Z_-]*", name)]
    names = [name for name in names if not re.search(r"odd|even|first|last|active|alt", name)]
    return f"{element.tag}.{names[0]}" if names else element.tag


def paired(read: Sequence[tuple[Record, Scope]], shown: Sequence[Record]) -> list[Pair]:
    """Each row with the shown one that has the most of its own values. A title may be shown cut short."""
    own = [_texts(record, row) for record, row in read[:_MOST_ROWS]]
    counts = Counter(text for texts in own for text in texts)
    seen = [bare(f"{record.text} {record.fields.get('title', '')}") for record in shown]
    offers = []
    for n, texts in enumerate(own):
        for m, whole in enumerate(seen):
            found = [text for text in texts if text in whole or (len(text) > 14 and text[:12] in whole)]
            size = sum(len(text) if text in whole else 8 for text in found)
            if size >= 4 and any(counts[text] == 1 and len(text) > 1 for text in found):
                offers.append((-size / (len(whole) + 20), n, m))
    pairs: dict[int, int] = {}
    for fit, n, m in sorted(offers):
        if fit < -0.1 and n not in pairs and m not in pairs.values():
            pairs[n] = m
    return [(*read[n], shown[m]) for n, m in sorted(pairs.items())]


def _texts(record: Record, row: Scope) -> set[str]:
    if row.data is None:
        return {bare(line) for line in record.text.splitlines()}
    return {bare(plain(value)) for _, value in leaves_of(row.data)} - {""}


def with_title(recipe: Recipe, pairs: Sequence[Pair]) -> Recipe:
    """Names the key that holds the title, where its name does not tell."""
    if any(row.data is None or read.fields.get("title") for read, row, _ in pairs):
        return recipe
    votes = Counter(
        path
        for _, row, shown in pairs
        for path, value in leaves_of(row.data)
        if len(start := bare(str(shown.fields.get("title", "")))[:12]) > 1
        and bare(plain(value)).startswith(start)
    )
    title = {"title": Field((Selector(json=votes.most_common(1)[0][0]),))} if votes else {}
    return replace(recipe, fields=title | dict(recipe.fields))


def link_rules(recipe: Recipe, pairs: Sequence[Pair]) -> Iterator[Recipe]:
    """The recipe as it is, and then with each pattern that spells one row's URL from its values."""
    yield recipe
    linked = [(row, shown.url) for _, row, shown in pairs if shown.url]
    if not linked:
        return
    row, url = linked[-1]
    values, fields = (_data_values(row), {}) if row.data is not None else _element_values(row)
    for pattern, names in patterns_of(url, values):
        yield replace(
            recipe, link=pattern, fields=dict(recipe.fields) | {n: fields[n] for n in names if n in fields}
        )


def _data_values(row: Scope) -> dict[str, str]:
    return {path: str(value) for path, value in leaves_of(row.data) if "{" not in path and "}" not in path}


def _element_values(row: Scope) -> tuple[dict[str, str], dict[str, Field]]:
    """The arguments of its handlers, and its other attributes."""
    rules: dict[str, Selector] = {}
    for element in row.root.iter():
        for name in map(str, element.attrib):
            where = f"descendant-or-self::{element.tag}/@{name}"
            if not re.fullmatch(r"[\w-]+", name) or name in ("class", "style") or not element.tag.isalnum():
                continue
            if name in ("onclick", "href") and "(" in code_of(element):
                for n in range(4):
                    argument = rf"""\((?:[^,()]*,){{{n}}}\s*['"]?([^'",()]*)"""
                    rules.setdefault(f"argument_{n + 1}_of_{name}", Selector(xpath=where, regex=argument))
            else:
                rules.setdefault(name.replace("-", "_"), Selector(xpath=where))
    values = {name: found[0] for name, rule in rules.items() if (found := rule.values(row))}
    return values, {name: Field((rules[name],)) for name in values}


def patterns_of(url: str, values: Mapping[str, Any]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """With one of the values in its place, then two, then three. Keys that call themselves ids come first."""
    start = url.index("/", url.index("//") + 2)
    for name, value in values.items():
        if len(value) > 1 and re.match(r"https?://|[./]", value) and url.endswith(value.lstrip(".")):
            yield f"{{{name}}}", (name,)
    places = {name: place for name, value in values.items() if value and (place := _place(url, start, value))}
    names = sorted(
        places, key=lambda name: (not re.search(r"(?i)id$|slug|key|code", name), -len(values[name]))
    )[:6]
    for count in (1, 2, 3):
        for chosen in permutations(names, count):
            spans = [places[name] for name in chosen]
            if all(a[1] <= b[0] for a, b in pairwise(spans)):
                pattern = url
                for name, (a, b) in reversed(list(zip(chosen, spans, strict=True))):
                    pattern = f"{pattern[:a]}{{{name}}}{pattern[b:]}"
                yield pattern, chosen


def _place(url: str, start: int, value: str) -> tuple[int, int] | None:
    spellings = "|".join(
        map(re.escape, {quote(value, safe=safe, errors="replace") for safe in ("", "/")} | {value})
    )
    edge = r"\d" if value.isdecimal() else r"[^\W_]"
    found = list(re.compile(rf"(?<!{edge})(?:{spellings})(?!{edge})").finditer(url, start))
    return found[-1].span() if found else None


def gives_shown_urls(read: Sequence[Record], pairs: Sequence[Pair]) -> bool:
    """`read` are the rows of `pairs` as a recipe with a link reads them."""
    urls = [record.url for record in read]
    is_distinct = len(set(urls)) >= 0.8 * len(urls)
    return is_distinct and all(
        shown.url is None or (url and url_key(url) == url_key(shown.url))
        for url, (_, _, shown) in zip(urls, pairs, strict=True)
    )
