"""Records as CSV and Parquet."""

import codecs
import csv
from collections.abc import Iterable, Iterator
from typing import IO, Any

from crawler.errors import missing_extra
from crawler.export.columns import RECORD_COLUMNS, Columns, as_text
from crawler.model.records import Record

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_ROW_GROUP_CHARACTERS = 16 * 2**20


def spreadsheet_cell(value: Any) -> Any:
    """Lists and tables become JSON. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, int | float | bytes):
        return value
    text = as_text(value) or ""
    return f"'{text}" if text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS) else text


def write_csv(records: Iterable[Record], file: IO[bytes], columns: Columns | None = None) -> None:
    columns = columns or RECORD_COLUMNS
    # The byte order mark is how Excel tells UTF-8. With all text quoted, a ";" in it starts no new cell.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(spreadsheet_cell, columns))
    writer.writerows([spreadsheet_cell(record.get(name)) for name in columns] for record in records)


def write_parquet(records: Iterable[Record], file: IO[bytes], columns: Columns | None = None) -> None:
    columns = columns or RECORD_COLUMNS
    try:
        import pyarrow as arrow
        from pyarrow import parquet
    except ImportError:
        raise missing_extra("Parquet export", "parquet") from None
    types = {"text": arrow.string(), "integer": arrow.int64(), "number": arrow.float64()}
    types |= {"texts": arrow.list_(arrow.string()), "numbers": arrow.list_(arrow.float64())}
    columns = {name: kind if kind in types else "text" for name, kind in columns.items()}
    schema = arrow.schema([(name, types[kind]) for name, kind in columns.items()])
    rows = (
        {
            name: as_text(record.get(name)) if kind == "text" else record.get(name)
            for name, kind in columns.items()
        }
        for record in records
    )
    with parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        for group in _row_groups(rows):
            writer.write_table(arrow.Table.from_pylist(group, schema))


def _row_groups(rows: Iterable[Record]) -> Iterator[list[Record]]:
    group, size = [], 0
    for row in rows:
        group.append(row)
        size += max(2000, 50 * len(row)) + sum(len(value) for value in row.values() if isinstance(value, str))
        if size >= _ROW_GROUP_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group
