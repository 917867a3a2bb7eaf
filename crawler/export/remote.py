"""Exports to object stores, through fsspec. Credentials come from each store's usual settings."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from crawler.errors import BadInputError, CrawlerError, missing_extra
from crawler.export.columns import Columns
from crawler.export.markdown import markdown_file, path_of
from crawler.model.records import Record
from crawler.util.redact import one_line, without_secrets

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+)://", re.IGNORECASE)
_STORES = ("s3", "gs", "gcs", "az", "abfs", "abfss", "oss", "hdfs", "sftp", "ftp", "file")


def scheme_of(target: str) -> str | None:
    return found[1].lower() if (found := _SCHEME.match(target)) else None


def is_remote(target: str) -> bool:
    # A `Path` turns `s3://bucket` into `s3:/bucket`, which would be a local folder `s3:`.
    if found := re.match(r"([a-z][a-z0-9+.-]+):/(?!/)", target, re.IGNORECASE):
        raise BadInputError(f"an address has two slashes after its colon: write {found[1]}://")
    return scheme_of(target) is not None


def shown(target: str) -> str:
    return one_line(without_secrets(target), 200)


@contextmanager
def replacing(target: str) -> Iterator[IO[bytes]]:
    """The file is uploaded once it is whole, so an export that fails leaves the earlier one as it was."""
    system, path = _open(target)
    with tempfile.TemporaryDirectory() as scratch:
        with (draft := Path(scratch, "export")).open("wb") as file:
            yield file
        with _as_message(target):
            system.put_file(str(draft), path)


def write_folder(
    records: Iterable[Record], target: str, columns: Columns | None, removed: Iterable[Record]
) -> None:
    system, folder = _open(target)

    def remove(record: Record) -> None:
        with _as_message(target), suppress(FileNotFoundError):
            system.rm_file(f"{folder}/{path_of(record)}")

    for record in records:
        if record["change"] == "gone":
            remove(record)
            continue
        path, text = f"{folder}/{path_of(record)}", markdown_file(record, columns)
        with _as_message(target):
            if scheme_of(target) in ("sftp", "ftp", "file"):
                system.makedirs(path.rpartition("/")[0], exist_ok=True)
            system.pipe_file(path, text.encode())
    for record in removed:
        remove(record)


def _open(target: str) -> tuple[Any, str]:
    if (scheme := scheme_of(target)) not in _STORES:
        raise BadInputError(
            f"cannot export to {scheme}://: give a file or a folder, an object store ({', '.join(_STORES[:7])}), "
            "or a database (sqlite, postgresql, mysql)"
        )
    try:
        from fsspec.core import url_to_fs
    except ImportError:
        raise missing_extra("Export to an object store", "cloud") from None
    with _as_message(target):
        system, path = url_to_fs(f"{scheme}{target[len(scheme) :]}")
    return system, path.rstrip("/")


@contextmanager
def _as_message(target: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each store's client has errors of its own.
        reason = one_line(without_secrets(str(error) or type(error).__name__))
        raise CrawlerError(f"cannot write {shown(target)}: {reason}") from None
