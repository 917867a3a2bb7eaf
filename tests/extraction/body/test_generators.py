"""Code, formulas and notes as editors, blog hosts and documentation generators mark them up."""

import json
from html import escape

import pytest

from tests.extraction.body.pages import rendered

LINES = ("if a:", "  b")
TEX = r"\frac{a}{b}"
NOTE = "As the log shows."


def lines(pattern):
    return "".join(pattern.format(n=n, line=line) for n, line in enumerate(LINES, 1))


@pytest.mark.parametrize(
    "html",
    [
        '<pre><div><div>python</div><div><code class="hljs">if a:\n  b</code></div></div></pre>',
        "<pre>" + lines('<span class="table-row"><span class="table-cell">{n}</span><b>{line}</b></span>'),
        '<div class="view-lines">' + lines('<div class="view-line">{line}</div>'),
        '<div class="ace_gutter">1 2</div><div class="ace_text-layer">'
        + lines('<div class="ace_line">{line}</div>'),
        '<div style="font-family: Consolas, monospace; white-space: pre">' + lines("<div>{line}</div>"),
        '<div style="font-family:monospace"><ol>' + lines('<li class="li1"><div>{line}</div></li>'),
        '<div class="ltx_listing">'
        + lines('<div class="ltx_listingline"><span class="ltx_tag_listingline">{n}</span>{line}</div>'),
    ],
)
def test_code_keeps_its_lines_and_nothing_else(html):
    assert rendered(html).markdown == "```\nif a:\n  b\n```"


def test_a_first_line_is_no_bar_and_a_fixed_width_font_is_no_code():
    assert rendered("<pre><div>cd /</div><div><code>ls</code></div></pre>").text == "cd /\nls"
    assert rendered('<div style="font-family:monospace">Closed today</div>').markdown == "Closed today"


@pytest.mark.parametrize(
    "formula",
    [
        '<img src="https://latex.codecogs.com/svg.image?%5Cfrac%7Ba%7D%7Bb%7D">',
        f'<span class="ql-formula" data-value="{TEX}"><span class="katex"><b>ab</b></span></span>',
        f'<span class="latex-rendered" data-attrs="{escape(json.dumps({"persistentExpression": TEX}))}"></span>',
        f'<span class="mjx-math" aria-label="{TEX}"><span>ab</span></span>',
        f'<span class="katex-eq">{TEX}</span>',
    ],
)
def test_a_formula_is_read_from_where_its_source_is(formula):
    assert rendered(f"<p>So {formula} holds.</p>").markdown == f"So ${TEX}$ holds."


def test_a_photograph_chosen_by_a_formulas_name_is_no_formula():
    assert "$" not in rendered('<p>The car <img src="/photo?formula=one" alt="A car"></p>').markdown


@pytest.mark.parametrize(
    ("mark", "notes"),
    [
        ('<a href="#FOOT1"><sup>1</sup></a>', f'<h5><a id="FOOT1">(1)</a></h5><p>{NOTE}'),
        ('<sup>[<a href="#_def_1">1</a>]</sup>', f'<div id="_def_1"><a href="#r">1</a>. {NOTE}</div>'),
        ('[<a href="#f1n">1</a>]', f'<p>[<a name="f1n">1</a>] {NOTE}'),
        ('<sup><a id="footnoteref-1" href="javascript:;">1</a></sup>', f'<p id="footnote-1">1. {NOTE}'),
        ("<sup>1</sup>", f"<h2>Notes</h2><ol><li>{NOTE}</ol>"),
        (f'<span class="ltx_note"><sup class="ltx_note_mark">1</sup><span>{NOTE}</span></span>', ""),
    ],
)
def test_a_note_is_joined_to_its_mark(mark, notes):
    markdown = rendered(f"<p>The gate had been inspected.{mark} It was sound.</p>{notes}").markdown
    assert markdown.startswith("The gate had been inspected.[^1] It was sound.")
    assert markdown.endswith(f"[^1]: {NOTE}")


def test_a_list_of_steps_is_no_list_of_notes():
    html = "<p>The gate had been inspected.<sup>1</sup></p><h2>Steps</h2><ol><li>Open the gate.</ol>"
    assert "[^" not in rendered(html).markdown
