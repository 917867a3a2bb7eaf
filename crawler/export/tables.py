"""Records as CSV and Parquet."""

import codecs
import csv
import json
from collections.abc import Iterable, Iterator
from typing import IO, Any

from crawler.errors import missing_extra
from crawler.records import RECORD_FIELDS, Record

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_INTEGERS = ("depth", "status", "version", "word_count")
_TEXT_LISTS = ("aliases", "keywords", "warnings", "parts")
_ROW_GROUP_CHARACTERS = 16 * 2**20


def _text(value: Any) -> str | None:
    return value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False, default=str)


def spreadsheet_cell(value: Any) -> Any:
    """Lists and tables become JSON. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, int | float | bytes):
        return value
    text = _text(value) or ""
    return f"'{text}" if text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS) else text


def write_csv(records: Iterable[Record], file: IO[bytes]) -> None:
    # The byte order mark is how Excel tells UTF-8. With all text quoted, a ";" in it starts no new cell.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(RECORD_FIELDS)
    writer.writerows([spreadsheet_cell(record.get(name)) for name in RECORD_FIELDS] for record in records)


def write_parquet(records: Iterable[Record], file: IO[bytes]) -> None:
    try:
        import pyarrow as arrow
        from pyarrow import parquet
    except ImportError:
        raise missing_extra("Parquet export", "parquet") from None
    types = dict.fromkeys(_INTEGERS, arrow.int64()) | dict.fromkeys(_TEXT_LISTS, arrow.list_(arrow.string()))
    schema = arrow.schema([(name, types.get(name, arrow.string())) for name in RECORD_FIELDS])
    rows = (
        {name: record.get(name) if name in types else _text(record.get(name)) for name in RECORD_FIELDS}
        for record in records
    )
    with parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        for group in _row_groups(rows):
            writer.write_table(arrow.Table.from_pylist(group, schema))


def _row_groups(rows: Iterable[Record]) -> Iterator[list[Record]]:
    group, size = [], 0
    for row in rows:
        group.append(row)
        size += 2000 + sum(len(value) for value in row.values() if isinstance(value, str))
        if size >= _ROW_GROUP_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group
