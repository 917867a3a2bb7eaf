"""python -m benchmarks.extraction [quality] [manuals] [cpu] [scaling]

The shipped model was fitted on most of these pages. For figures with whole sites left out, run
python -m benchmarks.train_extractor.
"""

import argparse
from pathlib import Path

import trafilatura

from benchmarks.extraction import cost, gold, quality
from benchmarks.extraction.manuals import MANUALS, kept_shares
from crawler.extraction import extract_page
from crawler.html.page import Page
from crawler.model.document import Document

PARTS = ("quality", "manuals", "cpu", "scaling")


def peer_text(sample: gold.Sample) -> Document:
    found = trafilatura.bare_extraction(sample.html, include_comments=False, with_metadata=True)
    return Document(title=found.title, text=found.text or "") if found else Document()


def peer_markdown(page: Page) -> str:
    return trafilatura.extract(page.body, output_format="markdown", include_formatting=True) or ""


def report_quality(step: int) -> None:
    print("Siftnet (in-sample, but for daniel-*)")
    quality.report(lambda sample: extract_page(sample.page()), step)
    print("trafilatura")
    for source in gold.SETS:
        quality.print_scores(quality.f1_scores(gold.load(source, step), peer_text))


def report_manuals(root: Path, step: int) -> None:
    print("Share kept in the Markdown: Siftnet (trafilatura)")
    for manual in MANUALS:
        name = f"{manual.package}, {manual.generator}{', trained on' * manual.trained_on}"
        if not (pages := manual.pages(root, 50)[::step]):
            print(f"{name:48}not installed")
            continue
        ours = kept_shares(manual, pages, lambda page: extract_page(page).markdown)
        peers = kept_shares(manual, pages, peer_markdown)
        print(f"{name:48}", *(f"{kind} {ours[kind]:6.1%} ({peers[kind]:4.0%}) " for kind in ours), flush=True)


def report_cpu(root: Path, step: int) -> None:
    pages = (sample.page() for source in gold.SETS for sample in gold.load(source, step))
    cost.compare_cpu("gold pages", [(page.body, page.url) for page in pages])
    for manual in MANUALS[:2]:
        if manual_pages := manual.pages(root, 300)[::step]:
            cost.compare_cpu(manual.package, [(page.body, page.url) for page in manual_pages])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--step", type=int, default=1, help="use every n-th page")
    parser.add_argument(
        "--root", type=Path, default=Path("/"), help="where the manuals' packages are unpacked"
    )
    options = parser.parse_args()
    parts = options.parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    if not gold.GOLD.is_dir() and {"quality", "cpu"} & set(parts):
        parser.error(f"the data sets are not in {gold.GOLD}")
    if "quality" in parts:
        report_quality(options.step)
    if "manuals" in parts:
        report_manuals(options.root, options.step)
    if "cpu" in parts:
        report_cpu(options.root, options.step)
    if "scaling" in parts:
        cost.report_scaling()


if __name__ == "__main__":
    main()
