"""Title, date and author beside trafilatura's, and what the metadata costs: python -m benchmarks.metadata"""

import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.extraction.gold import Sample, load, scorer
from crawler.extraction import extract
from crawler.extraction.body import Body, find_body
from crawler.extraction.metadata import Metadata, describe_text
from crawler.html.page import Page

Fields = dict[str, str | None]
SETS = {"wcxb": "wcxb", "trafilatura": "trafilatura", "fundus": "fundus", "magic": "magic, Chinese articles"}
MANUALS = ("postgresql-doc-15/html", "debian-handbook/html/en-US", "debian-handbook/html/zh-CN")


def labelled(source: str, step: int = 1) -> list[Sample]:
    return [sample for sample in load(source, step) if any(map(sample.gold.get, scorer().FIELDS))]


def siftnet(sample: Sample) -> Fields:
    document = extract(sample.html, sample.gold["url"].strip())
    return {"title": document.title, "date": document.published, "author": document.author}


def peer(sample: Sample) -> Fields:
    import trafilatura

    found = trafilatura.extract_metadata(sample.html, sample.gold["url"].strip() or None)
    return {"title": found.title, "date": found.date, "author": found.author}


def accuracy(samples: list[Sample], found: list[Fields]) -> dict[str, float]:
    """The share of exact matches, among the pages that have a label for the field."""
    pairs = [(sample.gold, fields) for sample, fields in zip(samples, found, strict=True)]
    right = {
        name: [same(gold[name], fields[name] or "") for gold, fields in pairs if gold.get(name)]
        for name, same in scorer().FIELDS.items()
    }
    return {name: fmean(marks) for name, marks in right.items() if marks}


def report_accuracy() -> None:
    for source, name in SETS.items():
        samples = labelled(source)
        print(f"{name} ({len(samples)} pages)")
        for system, read in (("Siftnet", siftnet), ("trafilatura", peer)):
            found = [read(sample) for sample in samples]
            scores = "  ".join(f"{field} {score:.3f}" for field, score in accuracy(samples, found).items())
            undated = [f["date"] for s, f in zip(samples, found, strict=True) if not s.gold.get("date")]
            print(
                f"  {system:12}{scores}  dates on {sum(map(bool, undated))} of {len(undated)} undated pages"
            )


def report_cost() -> None:
    import trafilatura

    groups = {"wcxb": [sample.page() for sample in load("wcxb", 8)]}
    for manual in MANUALS:
        files = sorted(Path("/usr/share/doc", manual).glob("*.html"))
        if files:
            groups[manual] = [
                Page(f.read_bytes(), "https://docs.example/") for f in files[:: len(files) // 100 or 1]
            ]
    print("CPU ms a page: Siftnet's metadata; trafilatura's whole record")
    for name, pages in groups.items():
        ours = _cost([partial(_describe, page, find_body(page, Metadata(page).title.text)) for page in pages])
        theirs = _cost(
            [partial(trafilatura.bare_extraction, page.body, page.url, with_metadata=True) for page in pages]
        )
        print(f"  {name:28}{ours:6.2f}{theirs:7.1f}  ratio {ours / theirs:.3f}")


def _describe(page: Page, body: Body) -> None:
    describe_text(Metadata(page).document(body))


def _cost(jobs: list[Callable[[], object]]) -> float:
    """The mean of each job's better run of two, since dictionaries load on first use."""
    return 1000 * fmean(min(timeit.repeat(job, timer=time.process_time, repeat=2, number=1)) for job in jobs)


if __name__ == "__main__":
    report_accuracy()
    report_cost()
