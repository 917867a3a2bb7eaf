"""Where Markdown is cut, and what a chunk is known by."""

from hypothesis import given
from hypothesis import strategies as st

import crawler
from crawler.export.chunks import chunks_of
from tests.support.web import prose

CODE = "```python\n# not a heading\n\n" + "total = total + 1\n" * 12 + "```"
FORMULA = "$$\na + b\n\n- c\n" + "+ x^2 " * 30 + "\n$$"
ROWS = [f"| tide {number} | high water at noon |" for number in range(12)]
TABLE = "\n".join(["| name | time |", "| --- | --- |", *ROWS])
INLINE = "$a + b. c + d$"
BLOCKS = [
    CODE,
    FORMULA,
    TABLE,
    "## Tides",
    "### Notes",
    prose(1, 12),
    "港口" * 200,
    f"See {INLINE} here. " * 20,
]
BLOCKS += ["- one\n- two\n  - three"]


def cut(markdown, size, html=""):
    return chunks_of({"id": "p", "url": "http://a.test/", "markdown": markdown, "html": html}, size)


@given(st.lists(st.sampled_from(BLOCKS), max_size=8), st.integers(50, 600))
def test_nothing_is_lost_and_no_code_formula_or_row_is_cut(blocks, size):
    chunks = cut("\n\n".join(blocks), size)
    texts = [chunk["markdown"] for chunk in chunks]
    for whole in (CODE, FORMULA, INLINE, *ROWS):
        assert sum(text.count(whole) for text in texts) == sum(block.count(whole) for block in blocks)
    assert all(len(text) <= size or CODE in text or FORMULA in text for text in texts)
    written, read = ("".join("".join(parts).replace(TABLE[:29], "").split()) for parts in (blocks, texts))
    assert written == read and len({chunk["id"] for chunk in chunks}) == len(chunks)


def test_a_table_that_is_cut_repeats_its_head():
    texts = [chunk["markdown"] for chunk in cut(TABLE, 200)]
    assert len(texts) > 1 and all(text.startswith("| name | time |\n| --- | --- |\n| tide") for text in texts)


def test_a_chunk_has_its_headings_and_the_pages_own_anchor():
    html = (
        f'<article><h1>Harbour</h1><p>{prose(1)}</p><h2 id="s-7">Tides &amp; <code>moon_phase</code></h2>'
        f'<p>{prose(2)}</p><h3>Notes</h3><p>{prose(3)}</p><section id="fees"><h2>Fees</h2><p>{prose(4)}</p>'
    )
    page = crawler.extract(html, "http://a.test/")
    assert [(chunk["headings"], chunk["anchor"]) for chunk in cut(page.markdown, 1000, page.html)] == [
        (["Harbour"], None),
        (["Harbour", "Tides & moon_phase"], "s-7"),
        (["Harbour", "Tides & moon_phase", "Notes"], "s-7"),
        (["Harbour", "Fees"], "fees"),
    ]


def test_an_id_stays_while_its_text_does():
    sections = [f"## Part {number}\n\n{prose(number)}" for number in range(4)]
    before = {chunk["id"] for chunk in cut("\n\n".join(sections), 1000)}
    after = {
        chunk["id"] for chunk in cut("\n\n".join(["Preface.", sections[0] + " More.", *sections[1:]]), 1000)
    }
    assert len(before & after) == 3 and len(after - before) == 2


def test_a_section_goes_on_after_a_note():
    markdown = "## Dates\n\na\n\n### Input\n\nb\n\n### Note\n\nc\n\n#### Times\n\nd\n\n### Notes\n\ne"
    paths = ["/".join(chunk["headings"]) for chunk in cut(markdown, 100)]
    assert paths == ["Dates", "Dates/Input", "Dates/Input", "Dates/Input/Times", "Dates/Notes"]
