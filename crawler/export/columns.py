"""The columns of an export: their types, and those that a user has asked for."""

import difflib
import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from crawler.errors import BadInputError
from crawler.model.records import RECORD_FIELDS, Record
from crawler.util.redact import one_line

Columns = Mapping[str, str]
"""Each name with its type: `text`, `integer`, `number`, `date`, `time`, `json`, or a list: `texts` or `numbers`."""

RECORD_COLUMNS = (
    dict.fromkeys(RECORD_FIELDS, "text")
    | dict.fromkeys(("depth", "status", "version", "word_count"), "integer")
    | dict.fromkeys(("aliases", "keywords", "warnings", "parts"), "texts")
    | dict.fromkeys(("first_seen", "fetched_at", "changed_at"), "time")
    | dict.fromkeys(("media", "related_links", "fields", "records", "structured"), "json")
    | {"published": "date"}
)


def as_text(value: Any) -> str | None:
    return value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False, default=str)


def names_in(typed: str, known: Iterable[str]) -> list[str]:
    """The names in a typed list. One that is `known` may be in any letter case."""
    spelt = {name.lower(): name for name in known} | {name: name for name in known}
    spelt = {name.lower().replace("_", gap): name for name in spelt.values() for gap in "- "} | spelt
    parts = [part.strip(" \r\u3000\"'“”‘’") for part in re.split(r"[,，;；、\t\n]", _unbracketed(typed))]
    # A field's own name may hold a space, so a space separates only known names.
    words = [
        word
        for part in parts
        for word in (part.split() if all(one.lower() in spelt for one in part.split()) else [part])
    ]
    if not words:
        raise BadInputError("columns takes names with commas between them, such as title,published,url")
    return list(dict.fromkeys(spelt.get(word) or spelt.get(word.lower(), word) for word in words))


def _unbracketed(typed: str) -> str:
    typed = typed.strip()
    return typed[1:-1] if typed.startswith("[") and typed.endswith("]") else typed


def no_such_column(name: str, known: Iterable[str]) -> BadInputError:
    nearest = difflib.get_close_matches(name, list(known), n=1, cutoff=0.5)
    advice = f"did you mean '{nearest[0]}'?" if nearest else f"there are {one_line(', '.join(known), 600)}"
    return BadInputError(f"no column is called '{one_line(name, 60)}'; {advice}")


def value_of(record: Record, name: str) -> Any:
    """A record's field, or else one of its `fields`, which may also be written `fields.NAME`."""
    return record[name] if name in record else (record.get("fields") or {}).get(name.removeprefix("fields."))


def picker(typed: str) -> Callable[[Record], Record]:
    """Leaves the typed columns of a record, or all if there are none. Those of its `fields` are `fields.NAME`."""
    names = names_in(typed, RECORD_FIELDS) if typed.strip() else []
    for name in names:
        if name not in RECORD_FIELDS and not name.startswith("fields."):
            raise no_such_column(name, RECORD_FIELDS)
    return lambda record: {name: value_of(record, name) for name in names} if names else record
