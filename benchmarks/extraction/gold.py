"""The labelled pages in ../shared/gold, and the scorer that comes with them."""

import gzip
import json
import runpy
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from benchmarks.extraction.page_types import type_of_paged
from crawler.html.page import Page

GOLD = Path(__file__).resolve().parents[3] / "shared" / "gold"
SETS = ("wcxb", "zyte", "magic", "daniel-zh", "daniel-eu", "trafilatura", "readability", "fundus")
_PAGE_TYPES = {"forum": "forum", "listing": "navigation", "collection": "navigation"}
_TYPES_OF_SETS = {"forum_records": "forum", "link_lists": "navigation"}


@dataclass
class Sample:
    source: str
    gold: dict[str, Any]
    html: bytes | str

    def page(self) -> Page:
        return Page(self.html, self.gold["url"].strip() or None)

    @property
    def page_type(self) -> str | None:
        """The label in Siftnet's terms, where products, services and documentation are articles."""
        if self.source in _TYPES_OF_SETS:
            return _TYPES_OF_SETS[self.source]
        if self.source == "pagination":
            return type_of_paged(self.gold)
        if self.source == "trafilatura":
            return None
        return _PAGE_TYPES.get(self.gold.get("page_type", ""), "article")

    @property
    def group(self) -> str:
        return f"magic {self.gold['page_type']}s" if self.source == "magic" else self.source


def load(source: str, step: int = 1) -> list[Sample]:
    """Every `step`-th page of a set. Pages that are valid UTF-8 are text, whatever they declare."""
    folder = GOLD / ("extraction" if source in (*SETS, "fidelity") else "structure") / source
    samples = []
    for line in (folder / "gold.jsonl").read_bytes().splitlines()[::step]:
        gold = json.loads(line)
        html = gzip.decompress((folder / "pages" / f"{gold['id']}.html.gz").read_bytes())
        try:
            samples.append(Sample(source, gold, html.decode()))
        except UnicodeDecodeError:
            samples.append(Sample(source, gold, html))
    return samples


@cache
def scorer() -> SimpleNamespace:
    return SimpleNamespace(**runpy.run_path(str(GOLD / "extraction" / "score_extraction.py")))


@cache
def metric(source: str) -> str:
    return json.loads((GOLD / "extraction" / source / "set.json").read_bytes())["metric"]


def count(sample: Sample, title: str | None, text: str) -> Any:
    """The scorer's counts for one page. The DAnIEL sets want the headline before the text."""
    if sample.source.startswith("daniel") and title and title not in text:
        text = f"{title}\n{text}"
    return scorer().count_page(sample.gold, text, metric(sample.source))


def f1_by_group(samples: list[Sample], counts: list[Any]) -> dict[str, float]:
    groups: dict[tuple[str, str], list[Any]] = {}
    for sample, page in zip(samples, counts, strict=True):
        groups.setdefault((sample.group, sample.source), []).append(page)
    return {name: scorer().aggregate(pages, metric(source)).f1 for (name, source), pages in groups.items()}
