"""Formulas, code, footnotes and tabs."""

import random
from html import escape

import pytest
from lxml import html as lxml_html
from markdown_it import MarkdownIt

from tests.extraction.body import pages
from tests.extraction.body.pages import PARAGRAPHS, found, paragraphs, rendered

TEX = r"\frac{a_1}{2}*b"
MATH = f'<math><semantics><mi>a</mi><annotation encoding="application/x-tex">{TEX}</annotation></semantics></math>'


def in_article(html, after=""):
    return found(pages.article(paragraphs(PARAGRAPHS[:3]) + html + paragraphs(PARAGRAPHS[3:]), after))


@pytest.mark.parametrize(
    "formula",
    [
        f'<span class="katex"><span class="katex-mathml">{MATH}</span><span class="katex-html">a2</span></span>',
        f'<span class="MathJax_Preview">a</span><span class="MathJax">a2</span><script type="math/tex">{TEX}</script>',
        f'<mjx-container class="MathJax"><svg></svg><mjx-assistive-mml>{MATH}</mjx-assistive-mml></mjx-container>',
        f'<span class="mwe-math-element"><span style="display:none">{MATH}</span><img src="a.svg" alt="{TEX}"></span>',
        f'<math alttext="{{\\displaystyle {TEX}}}"><mi>a</mi></math>',
        f'{MATH}<img class="tex" src="a.png" alt="{TEX}">',
        f'<span data-latex="{TEX}"><svg></svg></span>',
        f'<span class="math inline">\\({TEX}\\)</span>',
        f"\\({TEX}\\)",
        f"${TEX}$",
    ],
)
def test_a_formula_is_written_once_as_tex(formula):
    body = rendered(f"<p>So {formula} holds.</p>")
    assert body.markdown == body.text == f"So ${TEX}$ holds."
    assert body.html == f"<p>{body.text}</p>"


@pytest.mark.parametrize(
    "formula",
    [
        f'<span class="katex-display"><span class="katex">{MATH}</span></span>',
        f'<script type="math/tex; mode=display">% <![CDATA[\n{TEX} %]]>\n</script>',
        f'<div class="math"><p><img src="a.png" alt="{TEX}"></div>',
        f"<p>$$<br>{TEX}<br>$$</p>",
        f"<div>\\[{TEX}\\]</div>",
    ],
)
def test_a_displayed_formula_is_kept_as_a_paragraph(formula):
    assert f"\n\n$${TEX}$$\n\n" in in_article(formula).markdown


@pytest.mark.parametrize(
    ("mathml", "tex"),
    [
        ("<mfrac><mn>3</mn><mn>4</mn></mfrac>", r"\frac{3}{4}"),
        ("<msup><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><mn>2</mn></msup>", "{a+b}^{2}"),
        ("<munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover><mi>π</mi><mi>r</mi>", r"\sum_{i}^{n}\pi r"),
        ("<mroot><mi>x</mi><mn>3</mn></mroot><mover><mi>y</mi><mo>^</mo></mover>", r"\sqrt[3]{x}\hat{y}"),
    ],
)
def test_mathml_without_a_source_is_translated(mathml, tex):
    assert rendered(f"<math>{mathml}</math>").markdown == f"${tex}$"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("From $5 to $10, or *free*", r"From $5 to $10, or \*free\*"),
        ("Set $_A and $_B", r"Set $\_A and $\_B"),
        (r"Match \(one\|two\)", r"Match \\(one\\|two\\)"),
        ("<code>$a_1$</code>", "`$a_1$`"),
        ('<span class="math">Algebra</span>', "Algebra"),
        (r'<img src="/a.png" alt="C:\Users\ann">', r"![C:\\Users\\ann](https://example.org/a.png)"),
    ],
)
def test_prices_variables_and_paths_are_no_formulas(html, markdown):
    assert rendered(html).markdown == markdown


def test_formulas_and_notes_stay_text_for_a_renderer_that_knows_neither():
    pieces = [
        "<img src=x>",
        "<",
        "a",
        "[a]",
        "(//b)",
        "]",
        "!",
        "`",
        "$",
        "\\",
        "^",
        "<//b>",
        " ",
        "ftp:b",
        ":",
    ]
    shapes = ['<span data-tex="{}"></span>', "${}^2$", "{}", "<code>{}</code>", '<a href="#fn1">1</a>{}']
    rng = random.Random(0)

    def text():
        return escape("".join(rng.choices(pieces, k=rng.randint(1, 4))))

    for _ in range(1500):
        html = "".join(rng.choice(shapes).format(text()) for _ in range(3)) + f'<p id="fn1">{text()}'
        body = rendered(html)
        for source in (body.html, MarkdownIt("commonmark").render(body.markdown)):
            shown = lxml_html.fragment_fromstring(source, create_parent="div")
            assert {element.tag for element in shown.iter()} <= {"div", "p", "code", "sup", "a"}, html
            assert not shown.xpath("//a[starts-with(@href, '//') or starts-with(@href, 'ftp')]"), html


@pytest.mark.parametrize(
    ("html", "text", "markdown"),
    [
        ("10<sup>-6</sup> m", "10⁻⁶ m", "10<sup>-6</sup> m"),
        ("<sup>3</sup>⁄<sub>4</sub>", "³⁄₄", "<sup>3</sup>⁄<sub>4</sub>"),
        ("e<sup>kx</sup> + x<sub>i</sub>", "e^(kx) + x_i", "e<sup>kx</sup> + x<sub>i</sub>"),
        ("the 1<sup>st</sup> Acme<sup>®</sup>", "the 1st Acme®", "the 1st Acme®"),
    ],
)
def test_superscripts_and_subscripts_do_not_fuse_with_their_base(html, text, markdown):
    body = rendered(html)
    assert (body.text, body.markdown) == (text, markdown)


@pytest.mark.parametrize(
    "html",
    [
        '<figure class="highlight python"><table><tr><td class="gutter"><pre>1<br>2<br>3</pre><td><pre>'
        '<span class="line">if a:</span><br><span class="line"></span><br><span class="line">  1</span></pre></table>',
        '<table data-lang="python">\n<tr>\n<td class="blob-num" data-line-number="1"></td>\n<td>if a:</td>\n</tr>'
        '<tr><td class="blob-num"></td><td></td></tr><tr><td class="blob-num"></td><td>  <b>1</b></td></tr></table>',
        '<pre class="language-python line-numbers"><span class="ln">1</span>if a:\n<span class="ln">2</span>\n'
        '<span style="user-select: none">3</span>  <span class="mi">1</span><a class="copy">Copy</a></pre>',
        '<pre data-lang="python"><code>if a:</code><code><br></code><code>&nbsp; 1</code></pre>',
        '<pre><code data-language="python"><span data-line>if a:</span><span data-line></span><span data-line>  1',
        '<div class="code-block" data-lang="python">if a:\n\n  1</div>',
        '<code class="python" style="white-space: pre">if a:\n\n  1</code>',
    ],
)
def test_code_comes_without_gutters_and_buttons_and_with_its_language(html):
    assert rendered(html).markdown == "```python\nif a:\n\n  1\n```"


def test_numbers_that_are_content_are_no_gutter():
    assert rendered('<pre><span class="m">1</span> a\n<span class="m">2</span> b</pre>').text == "1 a\n2 b"
    table = "<table><tr><td>1<td><code>HUP</code><tr><td>2<td><code>INT</code></table>"
    assert rendered(table).text == "1\tHUP\n2\tINT"


@pytest.mark.parametrize(
    ("mark", "notes"),
    [
        (
            '<sup><a href="#fn:a">1</a></sup>',
            '<ol><li id="fn:a"><p>As the log shows. <a href="#r">↩</a></ol>',
        ),
        (
            '<a href="#x">[1]</a>',
            '<footer class="footnotes"><p><a name="x" href="#r">[1]</a> As the log shows.',
        ),
        ('<a href="#fn1">1</a>', '<table id="fn1"><tr><td>[1]<td>As the log shows.</table>'),
        ("<sup>1</sup>", '<div class="sidebar"><p><sup>1</sup> As the log shows.</div>'),
        ('<span class="sidenote">As the log shows.</span>', ""),
        (
            '<sup><a href="#n">1</a></sup><span class="sidenote">As the log shows.</span>',
            '<div><sup id="n">1</sup><p>As the log shows.</div>',
        ),
    ],
)
def test_a_footnote_follows_its_mark_wherever_it_stands(mark, notes):
    body = in_article(
        f"<p>The gate had been inspected only a week before the accident.{mark} It was sound.", notes
    )
    assert "accident.[^1] It was" in body.markdown
    assert body.markdown.endswith("\n\n[^1]: As the log shows.")
    assert body.text.count("As the log shows.") == 1


@pytest.mark.parametrize(
    "html",
    [
        '<p>See section <a href="#s">1</a>.<p id="s">The first section.',
        "<p>It is x<sup>1</sup> or 10<sup>1</sup>.<p><b>1</b> The first of the steps.",
        "<p>We used <sup>1</sup>H spectra.<p><sup>1</sup>H spectra were clean.",
        '<p>Gone.<sup><a href="#fn9">9</a></sup>',
    ],
)
def test_cross_references_exponents_and_isotopes_are_no_footnotes(html):
    assert "[^" not in rendered(html).markdown


@pytest.mark.parametrize(
    "html",
    [
        '<div role="tablist"><button role="tab">Tide</button><button role="tab">Wind</button></div>'
        '<div role="tabpanel">High at six</div><div role="tabpanel" hidden>Fresh from the west</div>',
        '<ul class="nav nav-tabs"><li><a href="#a">Tide</a><li><a href="#b">Wind</a></ul><div class="tab-content">'
        '<div id="a">High at six</div><div id="b" style="display:none">Fresh from the west</div></div>',
        '<button aria-expanded="true" aria-controls="a">Tide</button><div id="a">High at six</div>'
        '<button aria-expanded="false" aria-controls="b">Wind</button><div id="b" hidden>Fresh from the west</div>',
    ],
)
def test_every_panel_stands_under_its_label(html):
    assert "Tide\n\nHigh at six\n\nWind\n\nFresh from the west" in in_article(html).text


def test_a_menu_that_a_button_opens_is_no_panel():
    menu = '<button aria-expanded="false" aria-haspopup="true" aria-controls="m">More</button>'
    assert in_article(f'{menu}<div id="m" hidden>Print this page</div>').text == in_article("").text


def test_headings_keep_their_ids():
    html = '<h2 id="a&quot;">A</h2><section id="b"><h3>B</h3></section><h2><a name="c"></a>C</h2><h2>D</h2>'
    assert rendered(html).html == '<h2 id="a&quot;">A</h2>\n<h3 id="b">B</h3>\n<h2 id="c">C</h2>\n<h2>D</h2>'


def test_a_list_that_the_text_introduces_is_kept_though_it_is_all_links():
    content = paragraphs([*PARAGRAPHS, "The report draws on two papers:"]) + pages.link_list(["Silt", "Fog"])
    assert found(pages.article(content)).text.endswith("papers:\n\nSilt\nFog")


def test_a_wiki_page_keeps_its_list_of_links_and_not_the_jump_to_navigation():
    html = (
        '<meta name="generator" content="MediaWiki 1.39"><body><h1>Main Page</h1><div id="siteSub">From Lockwiki</div>'
        '<a class="mw-jump-link" href="#nav">Jump to navigation</a><div class="mw-parser-output">'
        f"<p>{PARAGRAPHS[0]}<h2>Start here</h2>{pages.link_list(['Gates', 'Sluices', 'Weirs'])}</div>"
    )
    assert found(html, "Main Page").text == f"{PARAGRAPHS[0]}\n\nStart here\n\nGates\nSluices\nWeirs"
