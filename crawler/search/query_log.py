"""What was searched for, a JSON line a query."""

import json
import logging
import os
from datetime import UTC, datetime
from pathlib import Path

logger = logging.getLogger(__name__)

FORMAT = 1
_LARGEST_BYTES = 10 * 2**20


def log_query(path: Path, query: str, total: int, seconds: float) -> None:
    at = datetime.now(UTC).isoformat(timespec="seconds")
    entry = {"format": FORMAT, "at": at, "query": query, "total": total, "ms": round(seconds * 1000, 1)}
    try:
        # One write to a file opened for appending: lines of several processes do not mix.
        with path.open("ab", buffering=0) as log:
            log.write(json.dumps(entry, ensure_ascii=False).encode() + b"\n")
            full = log.tell() > _LARGEST_BYTES
        if full:
            os.replace(path, _older(path))
    except OSError as error:
        logger.warning("Cannot write the query log: %s", error)


def delete_log(path: Path) -> None:
    path.unlink(missing_ok=True)
    _older(path).unlink(missing_ok=True)


def _older(path: Path) -> Path:
    return path.with_suffix(".old.jsonl")
