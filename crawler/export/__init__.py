"""Writes a stream of records as a file or a folder, in constant memory."""

import contextlib
import gzip
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from crawler.errors import BadInputError
from crawler.export.markdown import write_markdown
from crawler.export.tables import write_csv, write_parquet
from crawler.export.warc import write_warc
from crawler.model.records import Record


def write_jsonl(records: Iterable[Record], file: IO[bytes]) -> None:
    for record in records:
        line = json.dumps(record, ensure_ascii=False, default=str)
        # Valid inside a JSON string, but many line readers break at them.
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        file.write(f"{line}\n".encode())


def _write_gzipped_jsonl(records: Iterable[Record], file: IO[bytes]) -> None:
    with gzip.GzipFile("", "wb", 6, file) as packed:
        write_jsonl(records, packed)  # type: ignore[arg-type]


Writers = dict[str, Callable[[Iterable[Record], IO[bytes]], None]]
WRITERS: Writers = {
    ".jsonl": write_jsonl,
    ".jl": write_jsonl,
    ".ndjson": write_jsonl,
    ".jsonl.gz": _write_gzipped_jsonl,
    ".csv": write_csv,
    ".parquet": write_parquet,
    ".warc": partial(write_warc, gzip=False),
    ".warc.gz": partial(write_warc, gzip=True),
}


def needs_snapshots(target: str) -> bool:
    return target.lower().endswith((".warc", ".warc.gz"))


def export(records: Iterable[Record], target: str, writers: Writers = WRITERS) -> int:
    """The format follows the name: `-` is JSONL on standard output, and one with no ending a Markdown folder."""
    count = 0

    def counted() -> Iterator[Record]:
        nonlocal count
        for record in records:
            count += 1
            yield record

    if target == "-":
        write_jsonl(counted(), sys.stdout.buffer)
        return count
    path = Path(os.path.expanduser(target))
    writer = next((writer for ending, writer in writers.items() if target.lower().endswith(ending)), None)
    try:
        if writer:
            with _replacing(path) as file:
                writer(counted(), file)
        elif not path.suffix or target.endswith(("/", os.sep)) or path.is_dir():
            write_markdown(counted(), path)
        else:
            raise BadInputError(
                f"cannot tell a format from '{target}': end it with {', '.join(WRITERS)}, "
                "or with / for a folder of Markdown"
            )
    except OSError as error:
        raise BadInputError(f"cannot write {target}: {error.strerror or error}") from None
    return count


@contextlib.contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """An export that fails leaves the earlier file as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
