"""How many real office files are read: `python benchmarks/office_files.py FOLDER`.

The folder's gold.jsonl has, for each file, the distinct words that LibreOffice reads in it.
"""

import json
import sys
from pathlib import Path

import crawler


def share_found(path: Path, words: list[str]) -> float:
    try:
        document = crawler.extract(path.read_bytes())
    except crawler.CrawlerError:
        return 0.0
    text = f"{document.title or ''} {document.text}".lower()
    return sum(word in text for word in words) / len(words)


def shares(folder: Path) -> dict[str, float]:
    gold = map(json.loads, (folder / "gold.jsonl").read_text("utf-8").splitlines())
    return {one["file"]: share_found(folder / one["file"], one["words"]) for one in gold}


if __name__ == "__main__":
    found = shares(Path(sys.argv[1]))
    print(*(f"{share:.2f} {name}" for name, share in found.items() if share < 0.9), sep="\n")
    print(f"{sum(share >= 0.9 for share in found.values())} of {len(found)} files have 90% of their words")
