"""Templates' values and lists' rows as flat tables, with a column for each field."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

from crawler.errors import BadInputError
from crawler.export import Writers, export, write_jsonl
from crawler.export.tables import write_csv, write_parquet
from crawler.model.records import Record

MOST_COLUMNS = 1000
_OWN = {"fields": ("url",), "records": ("page", "position", "url", "text")}
_REST = "fields"
"""The column for the fields past `MOST_COLUMNS`, as JSON."""
ENDINGS = (".csv", ".parquet", ".jsonl")


def export_table(records: Iterable[Record], table: str, target: str) -> int:
    """`fields` has a row for each page with a template's values, and `records` one for each row of each list."""
    if target != "-" and not target.lower().endswith(ENDINGS):
        raise BadInputError(f"a table is written to a file that ends in {', '.join(ENDINGS)}")
    with flat_table(records, table) as (rows, writers):
        return export(rows, target, writers)


@contextmanager
def flat_table(records: Iterable[Record], table: str) -> Iterator[tuple[Iterator[Record], Writers]]:
    """The table's rows, and for each ending a writer that knows their columns."""
    table = table.strip().lower()
    if table not in _OWN:
        raise BadInputError(f"the table is 'fields' or 'records', not {table!r:.60}")
    kinds: dict[str, set[str]] = {name: set() for name in _OWN[table]}
    # The columns are known only after the last row, so the rows wait on disk.
    with tempfile.TemporaryFile() as spool:
        for own, fields in _rows(records, table):
            row = _flattened(own, fields, kinds)
            for name, value in row.items():
                kinds.setdefault(name, set()).update(_kinds_of(value))
            spool.write(json.dumps(row, default=str).encode() + b"\n")
        columns = {name: _kind(found) for name, found in kinds.items()}
        writers: Writers = {
            ".csv": partial(write_csv, columns=columns),
            ".parquet": partial(write_parquet, columns=columns),
            ".jsonl": write_jsonl,
        }
        yield _spooled(spool), writers


def _rows(records: Iterable[Record], table: str) -> Iterator[tuple[Record, Record]]:
    for record in records:
        if table == "fields" and record["fields"]:
            yield {"url": record["url"]}, record["fields"]
        for position, row in enumerate(record["records"] or () if table == "records" else (), 1):
            own = {
                "page": record["url"],
                "position": position,
                "url": row.get("url"),
                "text": row.get("text"),
            }
            yield own, row.get("fields") or {}


def _flattened(own: Record, fields: Record, columns: dict[str, set[str]]) -> Record:
    row = dict(own)
    for name, value in fields.items():
        column = f"fields.{name}" if name in own or name == _REST or name.startswith("fields.") else name
        if column in columns or len(columns) < MOST_COLUMNS:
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


def _spooled(spool: IO[bytes]) -> Iterator[Record]:
    spool.seek(0)
    yield from map(json.loads, spool)
