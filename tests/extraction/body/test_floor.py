"""Floors under the development scores. The model was fitted on all these sets but daniel-*."""

from pathlib import Path

import pytest

from benchmarks.extraction import cost, gold, quality
from benchmarks.extraction.manuals import MANUALS, kept_shares
from crawler.extraction import extract_page
from tests.support.gold import needs_gold


@needs_gold
@pytest.mark.parametrize(
    ("source", "step", "floors"),
    [
        ("wcxb", 3, {"wcxb": 0.87}),
        ("zyte", 1, {"zyte": 0.965}),
        ("magic", 1, {"magic articles": 0.9, "magic forums": 0.8}),
        ("fundus", 2, {"fundus": 0.95}),
        ("daniel-zh", 1, {"daniel-zh": 0.95}),
        ("daniel-eu", 1, {"daniel-eu": 0.91}),
    ],
)
def test_text_holds_its_development_scores(source, step, floors):
    scores = quality.f1_scores(gold.load(source, step), lambda sample: extract_page(sample.page()))
    assert {group: f1 for group, f1 in scores.items() if f1 < floors[group]} == {}


@needs_gold
def test_markdown_keeps_code_formulas_rows_and_footnotes():
    assert min(quality.fidelity(lambda sample: extract_page(sample.page())).values()) >= 0.95


@needs_gold
@pytest.mark.parametrize("source", ["link_lists", "forum_records"])
def test_lists_and_threads_are_told_from_articles(source):
    samples = gold.load(source)
    right = sum(extract_page(sample.page()).page_type == sample.page_type for sample in samples)
    assert right / len(samples) >= 0.94


@pytest.mark.parametrize("manual", MANUALS[:3], ids=lambda manual: manual.generator)
def test_manuals_keep_their_paragraphs_headings_and_code(manual):
    pages = manual.pages(Path("/"), 20)
    if not pages:
        pytest.skip(f"{manual.package} is not installed")
    assert min(kept_shares(manual, pages, lambda page: extract_page(page).markdown).values()) >= 0.97


@pytest.mark.skipif(
    not Path("/proc/self/clear_refs").exists(), reason="reads the peak memory as Linux reports it"
)
@pytest.mark.parametrize("shape", ["article", "one block"])
def test_a_page_of_two_megabytes_takes_under_a_hundred(shape):
    assert cost.measure_apart(shape, 2_000_000)[1] < 100
