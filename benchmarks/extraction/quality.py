"""F1 of the text and accuracy of the page type."""

import runpy
from collections import Counter
from collections.abc import Callable

from benchmarks.extraction import gold
from benchmarks.extraction.gold import Sample
from crawler.model.document import Document

TYPED_SETS = ("forum_records", "link_lists", "pagination")


def f1_scores(samples: list[Sample], extract: Callable[[Sample], Document]) -> dict[str, float]:
    documents = map(extract, samples)
    counts = [gold.count(sample, doc.title, doc.text) for sample, doc in zip(samples, documents, strict=True)]
    return gold.f1_by_group(samples, counts)


def fidelity(extract: Callable[[Sample], Document]) -> dict[str, float]:
    """The shares of code blocks, formulas, table rows and footnotes that the Markdown keeps."""
    samples = gold.load("fidelity")
    score = runpy.run_path(str(gold.GOLD / "extraction" / "score_fidelity.py"))["score_fidelity"]
    scores = score([s.gold for s in samples], {s.gold["id"]: extract(s).markdown for s in samples})
    return {kind: found["kept"] for kind, found in scores.items()}


def report(extract: Callable[[Sample], Document], step: int = 1) -> None:
    types: Counter[tuple[str, str]] = Counter()
    served: Counter[str | None] = Counter()

    def noting(sample: Sample) -> Document:
        document = extract(sample)
        served[document.extractor] += 1
        if sample.page_type:
            types[sample.page_type, document.page_type] += 1
        return document

    for source in gold.SETS:
        print_scores(f1_scores(gold.load(source, step), noting))
    print("fidelity        ", *(f"{kind} {share:.3f} " for kind, share in fidelity(extract).items()))
    for source in TYPED_SETS:
        for sample in gold.load(source, step):
            if sample.page_type:
                noting(sample)
    print("served by", dict(served.most_common()))
    for label in ("article", "forum", "navigation"):
        told = {given: number for (wanted, given), number in types.most_common() if wanted == label}
        print(f"labelled {label:11}{told.get(label, 0) / max(sum(told.values()), 1):.3f} right  {told}")
    right = sum(number for (wanted, given), number in types.items() if wanted == given)
    print(f"page type accuracy  {right / types.total():.3f}")


def print_scores(scores: dict[str, float]) -> None:
    for group, f1 in sorted(scores.items()):
        print(f"{group:16} F1 {f1:.3f}", flush=True)
