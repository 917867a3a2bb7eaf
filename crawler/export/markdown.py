"""Records as a folder of Markdown files, one folder a host."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from crawler.records import Record
from crawler.urls import split

_FRONT_MATTER = ("url", "title", "author", "published", "lang", "change", "fetched_at", "duplicate_of")


def _safe(text: str, size: int) -> str:
    """Letters, digits and dashes only, so that no URL can name a place outside the folder."""
    return re.sub(r"[\W_]+", "-", text).encode()[:size].decode(errors="ignore").strip("-")


def write_markdown(records: Iterable[Record], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for record in records:
        _, host, path, query = split(record["url"])
        name = _safe(unquote(re.sub(r"\.[a-z]{3,5}$", "", path) + f" {query}"), 120) or "index"
        site = folder / (re.sub(r"[^a-z0-9.-]+", "_", host)[:200].strip(".") or "_")
        site.mkdir(exist_ok=True)
        # A JSON string is a YAML string too.
        head = "".join(
            f"{key}: {json.dumps(record[key], ensure_ascii=False)}\n" for key in _FRONT_MATTER if record[key]
        )
        text = f"---\n{head}---\n\n{(record['markdown'] or '').rstrip()}\n"
        (site / f"{name}-{record['id'][:12]}.md").write_text(text, encoding="utf-8", newline="\n")
