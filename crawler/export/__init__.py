"""Writes a stream of records as a file or a folder, here or in an object store, in constant memory."""

import contextlib
import gzip
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from crawler.errors import BadInputError
from crawler.export import remote
from crawler.export.columns import Columns
from crawler.export.markdown import write_markdown
from crawler.export.tables import write_csv, write_parquet
from crawler.export.warc import write_warc
from crawler.export.xlsx import write_xlsx
from crawler.model.records import Record


def json_line(record: Record) -> bytes:
    line = json.dumps(record, ensure_ascii=False, default=str)
    # Valid inside a JSON string, but many line readers break at them.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return f"{line}\n".encode()


def write_jsonl(records: Iterable[Record], file: IO[bytes], columns: Columns | None = None) -> None:
    for record in records:
        file.write(json_line({name: record.get(name) for name in columns} if columns else record))


def _write_gzipped_jsonl(records: Iterable[Record], file: IO[bytes], columns: Columns | None) -> None:
    with gzip.GzipFile("", "wb", 6, file) as packed:
        write_jsonl(records, packed, columns)  # type: ignore[arg-type]


WRITERS: dict[str, Callable[[Iterable[Record], IO[bytes], Columns | None], None]] = {
    ".jsonl": write_jsonl,
    ".jl": write_jsonl,
    ".ndjson": write_jsonl,
    ".jsonl.gz": _write_gzipped_jsonl,
    ".csv": write_csv,
    ".xlsx": write_xlsx,
    ".parquet": write_parquet,
    ".warc": lambda records, file, _: write_warc(records, file, gzip=False),
    ".warc.gz": lambda records, file, _: write_warc(records, file, gzip=True),
}
"""Each takes the columns to write, or None for whole records."""

FOLDER = "/"


def needs_snapshots(target: str) -> bool:
    return target.lower().endswith((".warc", ".warc.gz"))


def format_of(target: str) -> str:
    """Its ending in `WRITERS`, or `FOLDER`. `-` is JSONL on standard output."""
    if target == "-":
        return ".jsonl"
    if ending := next((ending for ending in WRITERS if target.lower().endswith(ending)), None):
        return ending
    path = Path(os.path.expanduser(target))
    if not path.suffix or target.endswith(("/", os.sep)) or path.is_dir():
        return FOLDER
    raise BadInputError(
        f"cannot tell a format from '{remote.shown(target)}': end it with {', '.join(WRITERS)} or .sqlite, "
        "or with / for a folder of Markdown"
    )


def export(
    records: Iterable[Record], target: str, columns: Columns | None = None, removed: Iterable[Record] = ()
) -> int:
    """The format follows the name. `removed` are the pages whose files an earlier export may have left in a folder."""
    count = 0

    def counted() -> Iterator[Record]:
        nonlocal count
        for record in records:
            count += 1
            yield record

    ending, path = format_of(target), Path(os.path.expanduser(target))
    if target == "-":
        write_jsonl(counted(), sys.stdout.buffer, columns)
    elif remote.is_remote(target) and ending == FOLDER:
        remote.write_folder(counted(), target, columns, removed)
    elif remote.is_remote(target):
        with remote.replacing(target) as file:
            WRITERS[ending](counted(), file, columns)
    else:
        try:
            if ending == FOLDER:
                write_markdown(counted(), path, columns, removed)
            else:
                with replacing(path) as file:
                    WRITERS[ending](counted(), file, columns)
        except OSError as error:
            raise BadInputError(f"cannot write {target}: {error.strerror or error}") from None
    return count


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """An export that fails leaves the earlier file as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name[:50]}.{os.getpid()}.partial")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
