"""The public data sets that the text and search benchmarks read."""

import gzip
import json

from tests.support.gold import GOLD

COLLECTIONS = {"DRCD": "ir_drcd", "CMRC": "ir_cmrc2018", "Cranfield": "ir_cranfield"}


def rows(name):
    path = GOLD / "text" / f"{name}.jsonl.gz"
    if not path.exists():
        raise SystemExit(f"this benchmark needs {path}")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
