"""Records as a folder of Markdown files, one folder a host."""

import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO
from urllib.parse import unquote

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


def _files(records: Iterable[Record]) -> Iterator[tuple[str, str]]:
    """Each record's path inside the folder, and its text."""
    for record in records:
        _, host, path, query = split(record["url"])
        name = _safe(unquote(re.sub(r"\.[a-z]{3,5}$", "", path) + f" {query}"), 120) or "index"
        site = re.sub(r"[^a-z0-9.-]+", "_", host)[:200].strip(".") or "_"
        head = "".join(f"{key}: {_yaml(record[key])}\n" for key in _FRONT_MATTER if record[key])
        text = f"---\n{head}---\n\n{(record['markdown'] or '').rstrip()}\n"
        yield f"{site}/{name}-{record['id'][:12]}.md", text


def write_markdown(records: Iterable[Record], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in _files(records):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="\n")


def write_markdown_zip(records: Iterable[Record], file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as folder:
        for name, text in _files(records):
            folder.writestr(name, text)
