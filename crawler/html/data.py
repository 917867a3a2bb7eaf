"""JSON and XML as plain data, whether they are a whole response or an island inside a page."""

import json
import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from lxml import etree

from crawler.html.nodes import text_of
from crawler.html.page import Element, Page
from crawler.html.strings import squeeze

DEEPEST = 64
"""Data that nests deeper is not read."""
_JSON = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
# JSONP, and the prefixes that keep JSON from being run as a script.
_WRAPPER = re.compile(
    r"\s*(?:\)\]\}',?|while ?\(1\);|for ?\(;;\);|(?:/\*\*/)?\s*[\w$.]{1,100}\s*\()?\s*(?=[\[{])"
)
_ASSIGNED = re.compile(
    r"""[\w\]]\s{0,9}=\s{0,9}(?:(?=\{\s{0,99}"|\[\s{0,99}\{\s{0,99}")|(JSON\.parse\()(?="))"""
)
_DECLARATION = re.compile(r"^\s*<\?xml[^>]*>")
_MARKUP = re.compile(r"</[a-zA-Z][\w-]*>|<(?:br|img)\b[^<>]*>")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_MOST_ISLANDS = 50
_MOST_LINKED_CHARACTERS = 500_000


def data_of(text: str) -> Any:
    """What a text of JSON, JSONP or XML holds; None for any other."""
    if wrapper := _WRAPPER.match(text):
        return _json_at(text, wrapper.end())
    root = xml_of(text)
    return None if root is None else {root.tag: _xml_data(root)}


def _json_at(text: str, start: int) -> Any:
    try:
        data, end = _JSON.raw_decode(text, start)
        if _SURROGATE.search(text, start, end):  # JSON can spell half a pair, which no store can encode.
            data = json.loads(json.dumps(data, ensure_ascii=False).encode("utf-8", "replace"))
    except (ValueError, RecursionError):
        return None
    level = [data]
    for _ in range(DEEPEST):
        level = [
            inner
            for outer in level
            if isinstance(outer, dict | list)
            for inner in (outer.values() if isinstance(outer, dict) else outer)
        ]
        if not level:
            return data
    return None


def xml_of(text: str) -> Element | None:
    """The root, with namespaces left out of the names. Entities are not expanded."""
    if not text.lstrip().startswith("<"):
        return None
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(_DECLARATION.sub("", text).encode("utf-8", "replace"), parser)
    except etree.XMLSyntaxError:
        return None
    etree.strip_tags(root, etree.Entity)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def _xml_data(element: Element) -> Any:
    """Attributes and children are keys, a repeated child is a list, and text beside them is `text`."""
    text = (element.text or "").strip()
    if not len(element) and not element.attrib:
        return text
    found: dict[str, list[Any]] = {str(name).rpartition("}")[2]: [value] for name, value in element.items()}
    for child in element:
        found.setdefault(child.tag, []).append(_xml_data(child))
    if text:
        found.setdefault("text", [text])
    return {name: values[0] if len(values) == 1 else values for name, values in found.items()}


def islands_of(tree: Element) -> Iterator[tuple[Element, Any]]:
    """Each script that is JSON or XML, or assigns JSON to a name, with that data."""
    for script in tree.iter("script"):
        kind, code = script.get("type", "").lower(), script.text or ""
        if "json" in kind or "xml" in kind:
            if (data := data_of(code.strip().removeprefix("<!--").removeprefix("<![CDATA["))) is not None:
                yield script, data
        elif '":' in code:
            yield from ((script, data) for data in assigned_in(code))


def assigned_in(code: str) -> Iterator[Any]:
    at = 0
    for _ in range(_MOST_ISLANDS):
        if (found := _ASSIGNED.search(code, at)) is None:
            return
        at = found.end()
        data = _json_at(code, at)
        if (data := data_of(data) if found[1] and isinstance(data, str) else data) is not None:
            yield data


def linked_data(page: Page) -> list[dict[str, Any]]:
    """The page's JSON-LD objects."""
    found: list[Any] = []
    room = _MOST_LINKED_CHARACTERS
    for script, _, kind in page.index.read(("script",), ("type",)):
        if kind and "ld+json" in kind.lower() and len(code := script.text or "") <= room:
            room -= len(code)
            data = data_of(code.replace("<![CDATA[", "").replace("<!--", "", 1).lstrip("/* \t\r\n"))
            found += data if isinstance(data, list) else [data]
    return [_storable(thing) for thing in found if isinstance(thing, dict)]


def _storable(value: Any) -> Any:
    """MongoDB takes no NUL in a key, and no integer beyond 64 bits."""
    if isinstance(value, dict):
        return {key.replace("\0", ""): _storable(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_storable(inner) for inner in value]
    return str(value) if isinstance(value, int | float) and abs(value) >= 2**63 else value


def is_markup(value: Any) -> bool:
    return isinstance(value, str) and "<" in value and _MARKUP.search(value) is not None


def fragment_of(markup: str) -> Element:
    """The <body> that holds a piece of HTML."""
    body = Page(f"<html><body>{markup}").tree.find("body")
    assert body is not None
    return body


def plain(value: Any) -> str:
    """A value as a visitor would read it: without tags, and with its entities resolved."""
    if isinstance(value, str):
        return text_of(fragment_of(value)) if is_markup(value) else squeeze(unescaped(value))
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def unescaped(text: str) -> str:
    """Only whole entities, so that `&copy=1` in a URL stays."""
    return re.sub(r"&#?\w{1,32};", lambda entity: unescape(entity[0]), text) if "&" in text else text


def leaves_of(value: Any, path: str = "", depth: int = 4) -> Iterator[tuple[str, Any]]:
    """Each text, number and boolean with its JMESPath."""
    if isinstance(value, dict):
        for key, inner in value.items() if depth else ():
            yield from leaves_of(inner, child_path(path, key), depth - 1)
    elif isinstance(value, list):
        for index, inner in enumerate(value[:50]) if depth else ():
            yield from leaves_of(inner, f"{path}[{index}]", depth - 1)
    elif value is not None:
        yield path or "@", value


def child_path(path: str, key: str) -> str:
    name = key if key.isascii() and key.isidentifier() else json.dumps(key, ensure_ascii=False)
    return f"{path}.{name}" if path else name
