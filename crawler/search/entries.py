"""A record as an index entry."""

import hashlib
import json
import math
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from crawler.model.records import Record
from crawler.search.index import LABELS, NAMES, Entry
from crawler.search.names import name_terms
from crawler.text import fold
from crawler.text.terms import TermMaker, phone_numbers, sequence
from crawler.text.western import stem_language

_INDEXED = (
    "url title text keywords author fields published lang page_type source_type category duplicate_of "
    "source _change _changed_run"
)
_DAY = re.compile(r"([0-9]{4})(?:-([0-9]{2})(?:-([0-9]{2}))?)?")
_LONGEST_LABEL = 200
_MOST_LIFT = 1.2


def digest(record: Record) -> int:
    indexed = [record.get(name) for name in _INDEXED.split()]
    indexed += filter(None, [record.get("file_name")])
    return _number(json.dumps([*indexed, _lift(record)], ensure_ascii=False, default=str, sort_keys=True))


def label(name: str, value: str = "") -> str:
    return f"{name}={' '.join(fold(value).split())}"[:_LONGEST_LABEL]


def url_label(url: str) -> str:
    return f"url={_number(url):x}"


def field_label(name: str, token: str = "") -> str:
    """Marks the pages that have a template field, or have `token` in it."""
    return label(f"field:{fold(name).replace(' ', '_')}", token)


def group_label(record: Record) -> str:
    return f"group={_group(record):x}"


def host_name_of(record: Record) -> str:
    return urlsplit(record["url"]).hostname or ""


def host_and_port(url: str) -> str:
    """The port is left out where it is one of the web's own."""
    parts = urlsplit(url)
    return (parts.hostname or "") + ("" if parts.port in (None, 80, 443) else f":{parts.port}")


def template_fields(record: Record) -> dict[str, str]:
    fields = {name: "\n".join(_leaves(value)) for name, value in (record.get("fields") or {}).items()}
    return {"author": record["author"], **fields} if record.get("author") else fields


def make_entry(record: Record, maker: TermMaker) -> Entry:
    fields = template_fields(record)
    zones = {
        "title": record.get("title") or "",
        "text": record.get("text") or "",
        "keywords": "\n".join(filter(None, [*(record.get("keywords") or ()), record.get("file_name")])),
        "fields": "\n".join(fields.values()),
    }
    lang = stem_language(record.get("lang"))
    texts: dict[str, str] = {}
    names: set[str] = set()
    for zone, text in zones.items():
        if not (folded := fold(text)):
            continue
        terms = maker.terms(folded, lang)
        numbers = phone_numbers(folded)
        texts[f"{zone}_words"] = " ".join([terms.words, *numbers])
        texts[f"{zone}_sequence"] = " ".join([terms.sequence, *numbers])
        names.update(name_terms(folded, terms.pieces, maker.analyser, heading=zone == "title"))

    day = _DAY.match(str(record.get("published") or ""))
    facets = {
        "site": host_name_of(record),
        "type": record.get("page_type"),
        "category": record.get("category"),
        "lang": (record.get("lang") or "").lower().partition("-")[0],
        "date": day and day[0][:7],
    }
    values = {name: [_storable(value)] for name, value in facets.items() if value}
    return Entry(
        id=record["id"],
        digest=digest(record),
        group=_group(record),
        copy=bool(record.get("duplicate_of")),
        lift=_lift(record),
        day=day_of(record),
        texts=texts,
        values={**values, LABELS: sorted({*map(_storable, _labels(record, fields))}), NAMES: sorted(names)},
    )


def day_of(record: Record) -> int | None:
    day = _DAY.match(str(record.get("published") or ""))
    return int("".join(day.groups("01"))) if day else None


def _labels(record: Record, fields: dict[str, str]) -> Iterator[str]:
    yield from filter_labels(record)
    for name, text in fields.items():
        yield from (field_label(name, token) for token in {"", *sequence(fold(text))})


def filter_labels(record: Record) -> Iterator[str]:
    yield url_label(record["url"])
    if record.get("duplicate_of"):
        yield group_label(record)
    for site in {host_name_of(record), host_and_port(record["url"])}:
        host = site.split(".")
        yield from (label("site", ".".join(host[at:])) for at in range(len(host)))
    lang = record.get("lang") or ""
    for name, value in (
        ("type", record.get("page_type")),
        ("type", record.get("source_type")),
        ("category", record.get("category")),
        ("source", record.get("source")),
        ("lang", lang),
        ("lang", lang.partition("-")[0]),
    ):
        if value:
            yield label(name, value)
    yield label("change", f"{record.get('_change') or record.get('change')} {record.get('_changed_run', 0)}")


def _leaves(value: Any) -> Iterator[str]:
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, dict | list | tuple):
            waiting += reversed(list(item.values() if isinstance(item, dict) else item))
        elif item is not None:
            yield str(item)


def _lift(record: Record) -> float:
    """A thread that many people answered is a little likelier to hold the answer."""
    posts = len(record.get("records") or ()) if record.get("page_type") == "forum" else 0
    return min(1 + 0.03 * math.log2(max(posts, 1)), _MOST_LIFT)


def _group(record: Record) -> int:
    return _number(record.get("duplicate_of") or record["url"])


def _storable(value: str) -> str:
    return value[:_LONGEST_LABEL].encode(errors="replace").decode()


def _number(text: str) -> int:
    """A hash that fits a signed 64-bit field."""
    return int.from_bytes(hashlib.sha256(text.encode(errors="surrogatepass")).digest()[:8]) >> 1
