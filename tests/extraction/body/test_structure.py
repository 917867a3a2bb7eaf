import random
import re
from html import escape
from unicodedata import normalize

import pytest
from lxml import html as lxml_html
from markdown_it import MarkdownIt

from tests.extraction.body import pages
from tests.extraction.body.pages import HEADLINE, PARAGRAPHS, found, paragraphs, rendered

COMMONMARK = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PLAIN_TAGS = "div p br pre blockquote ul li dl dt dd table tr h1 h2 h3 h4 h5 h6 strong em del sub sup"
ALLOWED = {tag: set() for tag in PLAIN_TAGS.split()} | {
    "a": {"href"},
    "img": {"src", "alt"},
    "code": {"class"},
}


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ('<h2><a href="#a">Two</a><a href="#a">¶</a></h2><h3>C #</h3>', "## Two\n\n### C \\#"),
        ("<p>a <b>b </b><i>c</i> <code>d_*</code> <del>e</del></p>", "a **b** *c* `d_*` ~~e~~"),
        ("<p><b>注意：</b>小心</p>", "注意：小心"),
        ("<p>a<br>b<br> <br>c</p>", "a  \nb\n\nc"),
        ("<ul><li>a<ul><li>b</li></ul></li><li>c</li></ul>", "- a\n  - b\n- c"),
        ('<ol start="9"><li>a</li><li><p>b</p><p>c</p></li></ol>', "9. a\n10. b\n\n    c"),
        ("<blockquote><p>a</p><blockquote>b</blockquote></blockquote>", "> a\n>\n> > b"),
        (
            '<pre><code class="language-py">\n  if a:\n\n    <b>b</b></code></pre>',
            "```py\n  if a:\n\n    b\n```",
        ),
        ("<pre><div>a</div><div>b<br>c</div></pre>", "```\na\nb\nc\n```"),
        ("<pre>```\na</pre>", "````\n```\na\n````"),
        ("<ul><li>a<pre>b\nc</pre></li></ul>", "- a\n\n  ```\n  b\n  c\n  ```"),
        (
            '<div class="fragment"><div class="line">if a:</div><div class="line">  b</div></div>',
            "```\nif a:\n  b\n```",
        ),
        ("<p><code>`a`</code></p>", "`` `a` ``"),
        ('<a href="a(1).html#top">b <b>c</b></a>', "[b **c**](https://example.org/news/a\\(1\\).html#top)"),
        ('<a href="/a"><h2>b</h2></a>', "## [b](https://example.org/a)"),
        ('<img srcset="/a.png 2x" alt="[b]">', "![\\[b\\]](https://example.org/a.png)"),
        ('<img data-src="/a.png"><noscript><img src="/a.png"></noscript>', "![](https://example.org/a.png)"),
        ("<p>snake_case, a < b & c</p>", "snake_case, a < b & c"),
        (
            "<table><caption>t</caption><tr><th>a<th>b<tr><td><td>c|d</table>",
            "t\n\n| a | b |\n| --- | --- |\n|  | c\\|d |",
        ),
        (
            '<table><tr><td rowspan="2">a<td colspan="2">b<tr><td>c<td>d</table>',
            "| a | b |  |\n| --- | --- | --- |\n| a | c | d |",
        ),
        ("<table><tr><th>a<tr><td><p>b<p>c<tr><td>d</table>", "| a |\n| --- |\n| b c |\n| d |"),
        ("<table><tr><td>a<tr><td>b</table>", "a\n\nb"),
        ("<table><tr><td>a<td><pre>b*</pre><tr><td>c<td>d</table>", "| a | `b*` |\n| --- | --- |\n| c | d |"),
        (
            '<div role="table"><div role="row"><span role="columnheader">a</span><span role="columnheader">b</span>'
            '</div><div role="rowgroup"><div role="row"><div role="cell">c</div><div role="cell">d',
            "| a | b |\n| --- | --- |\n| c | d |",
        ),
        ("<ul><li>a</li><ul><li>b</li></ul><li>c</li></ul>", "- a\n  - b\n- c"),
        ('<ol><li>a<li value="7">b<li>c</ol>', "1. a\n7. b\n8. c"),
        ("<ol reversed><li>a<li>b<li>c</ol>", "3. a\n2. b\n1. c"),
        (
            '<ul><li><input type="checkbox" checked> a<li><p><input type="checkbox"> b</ul>',
            "- [x] a\n- [ ] b",
        ),
        ('<ul><li><input type="checkbox" name="brand"> a</ul>', "- a"),
        ('<picture><source srcset="/a.webp 1x"><img alt="b"></picture>', "![b](https://example.org/a.webp)"),
        ('<p><span style="display:block">a</span><span class="block">b</span>c', "a  \nb  \nc"),
        ('<p><b>Length</b><span style="display: inline-block">120 m</span>', "**Length** 120 m"),
        ('<p><span style="display:inline-block">H</span><span style="display:inline-block">i</span>', "Hi"),
        ('<p><a class="__cf_email__" data-cfemail="0160416364">[email protected]</a>', "a@be"),
        ("<table><tr><td><h2>a</h2><td>b<tr><td>c<td>d</table>", "## a\n\nb\n\nc\n\nd"),
    ],
)
def test_markdown_keeps_the_structure(html, markdown):
    assert rendered(html).markdown == markdown


def test_text_has_no_markup_but_keeps_lines_cells_and_indentation():
    html = "<h2>a</h2><ul><li>b<li><i>c</i></ul><table><tr><th>d<th>e<tr><td>f<td>g</table><pre>h\n  i</pre>"
    assert rendered(html).text == "a\n\nb\nc\n\nd\te\nf\tg\n\nh\n  i"


def test_without_a_url_relative_links_are_text_and_absolute_ones_stay():
    body = rendered('<a href="/a">b</a> <a href="http://example.org/">c</a><img src="d.png">', url=None)
    assert body.markdown == "b [c](http://example.org/)"


def test_the_classifier_keeps_an_articles_headings_lists_tables_code_and_quotes():
    inner = (
        "<h2>Costs</h2><table><tr><th>Part<th>Price<tr><td>Hinge<td>900<tr><td>Paint<td>45</table>"
        f"<p>{PARAGRAPHS[2]}</p><h3>To do</h3><ul><li>Paint<li>Oil<li>Test</ul><pre>lock --open</pre>"
        "<blockquote>Never again.</blockquote>"
    )
    content = paragraphs(PARAGRAPHS[:2]) + inner + paragraphs(PARAGRAPHS[3:])
    assert found(pages.article(content)).markdown == rendered(content, HEADLINE).markdown


def test_html_has_no_script_handler_style_or_foreign_scheme():
    body = rendered(
        """<p onclick="x()" style="color:red">a<script>x()</script><style>p{}</style>
        <a href=" JavaScript:x()">b</a><a href='/c"onmouseover="x()'>d</a><img src="data:image/png,1">
        <img src="/e.png" onerror="x()" alt='"><script>'><iframe src="file:///f"></iframe>
        <svg onload="x()"><text>g</text></svg></p><pre class='language-"><b>'>&lt;script></pre>""",
        "<img src=x onerror=x()>",
    )
    for source in (body.html, COMMONMARK.render(body.markdown)):
        elements = list(lxml_html.fragment_fromstring(source, create_parent="div").iter())
        assert all(set(element.attrib) <= ALLOWED[element.tag] for element in elements)
        urls = [
            element.get("href") or element.get("src") for element in elements if element.tag in ("a", "img")
        ]
        assert urls == ["https://example.org/c%22onmouseover=%22x()", "https://example.org/e.png"]


TRICKY = [
    *"*_`~#>-+=|![]()<&;\\:. ",
    *(
        "**",
        "```",
        "---",
        "1. ",
        "2) ",
        "<script>",
        "</p>",
        "&amp;",
        "&#60;",
        "amp;",
        "img src=x>",
        "a",
        "中",
    ),
    *("[a](http://evil.example)", "![a](b)", "<http://evil.example>", "<1@evil.example>", "[a]: b", "    "),
]
INLINE = ["b", "i", "code", "del", "sup", "span", "a", 'a href="/x"', 'a href="javascript:x"']
FRAMES = ["<p>{}</p>", "<h2>{}</h2>", "<ul><li>{}</ul>", "<blockquote>{}</blockquote>", "<pre>{}</pre>"]
FRAMES += ["<table><tr><th>{}<th>a</table>"]


def tricky_inline(rng, depth=0):
    parts = []
    for _ in range(rng.randint(1, 4)):
        draw = rng.random()
        if draw < 0.3 and depth < 2:
            tag = rng.choice(INLINE)
            parts.append(f"<{tag}>{tricky_inline(rng, depth + 1)}</{tag.split()[0]}>")
        else:
            parts.append("<br>" if draw > 0.93 else escape(rng.choice(TRICKY)))
    return "".join(parts)


def letters(text):
    """Plain text sets a superscript in raised characters, or as ^(...)."""
    return re.sub(r"[\s^()−-]", "", normalize("NFKC", text))


@pytest.mark.parametrize("seed", range(4))
def test_crawled_text_stays_text_in_markdown_and_html(seed):
    rng = random.Random(seed)
    for _ in range(500):
        html = "".join(rng.choice(FRAMES).format(tricky_inline(rng)) for _ in range(rng.randint(1, 2)))
        body = rendered(html)
        for source in (body.html, COMMONMARK.render(body.markdown)):
            shown = lxml_html.fragment_fromstring(source, create_parent="div")
            assert letters(shown.text_content()) == letters(body.text), (html, source)
            assert set(shown.xpath("//@href | //@src")) <= {"https://example.org/x"}, (html, source)
