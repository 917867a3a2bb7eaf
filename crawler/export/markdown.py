"""Records as a folder of Markdown files, one folder a host."""

import json
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from crawler.export.columns import Columns
from crawler.model.records import Record
from crawler.model.urls import split

_FRONT_MATTER = ("url", "title", "author", "published", "lang", "change", "fetched_at", "duplicate_of")
_NOT_YAML = re.compile(r"[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


def _safe(text: str, size: int) -> str:
    """Letters, digits and dashes only, so that no URL can name a place outside the folder."""
    return re.sub(r"[\W_]+", "-", text).encode()[:size].decode(errors="ignore").strip("-")


def _yaml(value: object) -> str:
    """JSON is YAML too, once the characters that YAML forbids or reads as line breaks are escaped."""
    return _NOT_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def path_of(record: Record) -> str:
    """Inside the folder. It follows from the page's URL and id alone."""
    _, host, path, query = split(record["url"])
    name = _safe(unquote(re.sub(r"\.[a-z]{3,5}$", "", path) + f" {query}"), 120) or "index"
    site = re.sub(r"[^a-z0-9.-]+", "_", host)[:200].strip(".") or "_"
    return f"{site}/{name}-{record['id'][:12]}.md"


def markdown_file(record: Record, columns: Columns | None = None) -> str:
    """The `columns` are those of its front matter."""
    keys = [key for key in columns or _FRONT_MATTER if key != "markdown" and record[key]]
    head = "".join(f"{key if key.isidentifier() else _yaml(key)}: {_yaml(record[key])}\n" for key in keys)
    return f"---\n{head}---\n\n{(record['markdown'] or '').rstrip()}\n"


def write_markdown(
    records: Iterable[Record], folder: Path, columns: Columns | None = None, removed: Iterable[Record] = ()
) -> None:
    """A gone page's file is removed. In a new folder, which can only list the changes, it is written."""
    folder.mkdir(parents=True, exist_ok=True)
    is_new = not any(folder.iterdir())
    for record in records:
        path = folder / path_of(record)
        if record["change"] == "gone" and not is_new:
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(exist_ok=True)
            path.write_text(markdown_file(record, columns), encoding="utf-8", newline="\n")
    for record in () if is_new else removed:
        (folder / path_of(record)).unlink(missing_ok=True)


def write_markdown_zip(records: Iterable[Record], file: IO[bytes], columns: Columns | None = None) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as folder:
        for record in records:
            folder.writestr(path_of(record), markdown_file(record, columns))
