"""Flat tables, with a column for each field: templates' values, lists' rows, and pages with their fields."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from crawler.errors import BadInputError
from crawler.export.columns import Columns
from crawler.model.records import Record

MOST_COLUMNS = 1000
_REST = "fields"
"""The column for the fields past the most columns, as JSON."""
_OWN = {
    "fields": {"url": "text"},
    "records": {"page": "text", "position": "integer", "url": "text", "text": "text"},
}
_OF_THE_PAGE = {"page_title": "text", "page_published": "date"}

Flat = tuple[Iterator[Record], Columns]


def table_name(typed: str) -> str:
    if (table := typed.strip().lower()) not in _OWN:
        raise BadInputError(f"the table is 'fields' or 'records', not {table!r:.60}")
    return table


@contextmanager
def flat_table(records: Iterable[Record], table: str, with_change: bool = False) -> Iterator[Flat]:
    """`fields` has a row for each page with a template's values, and `records` one for each row of each list."""
    last = _OF_THE_PAGE | ({"change": "text"} if with_change else {})
    with flattened(_rows(records, table, with_change), _OWN[table] | last) as (rows, columns):
        yield rows, {name: kind for name, kind in columns.items() if name not in last} | last


@contextmanager
def flattened(
    rows: Iterable[tuple[Record, Record]], own: Columns, most_columns: int = MOST_COLUMNS
) -> Iterator[Flat]:
    """Takes each row as its `own` columns' values and its fields. An own column with no type gets its values'."""
    kinds: dict[str, set[str]] = {name: set() for name in own}
    # The columns are known only after the last row, so the rows wait on disk.
    with tempfile.TemporaryFile() as spool:
        for values, fields in rows:
            row = _flattened(values, fields, kinds, most_columns)
            for name, value in row.items():
                kinds.setdefault(name, set()).update(_kinds_of(value))
            spool.write(json.dumps(row, default=str).encode() + b"\n")
        spool.seek(0)
        yield map(json.loads, spool), {name: own.get(name) or _kind(found) for name, found in kinds.items()}


def _rows(records: Iterable[Record], table: str, with_change: bool) -> Iterator[tuple[Record, Record]]:
    for record in records:
        page = {"page_title": record["title"], "page_published": record["published"]}
        page |= {"change": record["change"]} if with_change else {}
        if table == "fields" and record["fields"]:
            yield {"url": record["url"]} | page, record["fields"]
        for position, row in enumerate(record["records"] or () if table == "records" else (), 1):
            own = {
                "page": record["url"],
                "position": position,
                "url": row.get("url"),
                "text": row.get("text"),
            }
            yield own | page, row.get("fields") or {}


def _flattened(own: Record, fields: Record, columns: dict[str, set[str]], most_columns: int) -> Record:
    row = dict(own)
    for name, value in fields.items():
        column = f"fields.{name}" if name in own or name == _REST or name.startswith("fields.") else name
        if column in columns or len(columns) < most_columns:
            columns.setdefault(column, set())
            row[column] = value
        else:
            row.setdefault(_REST, {})[name] = value
    return row


def _kinds_of(value: Any) -> set[str]:
    if isinstance(value, list):
        return {"list", *(f"list of {_scalar_kind(entry)}" for entry in value)}
    return set() if value is None else {_scalar_kind(value)}


def _scalar_kind(value: Any) -> str:
    if type(value) is int and abs(value) <= 2**53:
        return "integer"
    return "number" if isinstance(value, float) else "text" if isinstance(value, str) else "other"


def _kind(found: set[str]) -> str:
    """The one type that holds all of a column's values. Text holds any, as JSON."""
    if found and found <= {"integer", "number"}:
        return "number" if "number" in found else "integer"
    if found and found <= {"list", "list of text"}:
        return "texts"
    return "numbers" if found and found <= {"list", "list of integer", "list of number"} else "text"
