import subprocess
import sys

import pytest
from lxml.etree import tostring

from crawler.extraction import body as extractor
from crawler.extraction.body import find_body, render_body
from crawler.html.page import Page
from tests.extraction.body import pages
from tests.extraction.body.pages import COMMENTS, HEADLINE, PARAGRAPHS, TEASERS, URL, found, paragraphs

TEXT = "\n\n".join(PARAGRAPHS)


def test_an_article_is_its_paragraphs_without_headline_or_boilerplate():
    body = found(pages.article())
    assert (body.text, body.page_type, body.extractor) == (TEXT, "article", "blocks")
    assert body.markdown == f"# {HEADLINE}\n\n{TEXT}"
    assert body.html.startswith(f"<h1>{HEADLINE}</h1>\n<p>{PARAGRAPHS[0]}</p>")
    assert body.first.text == PARAGRAPHS[0]


def test_a_chinese_article_loses_its_dateline_credit_and_related_links():
    body = found(pages.chinese_article(), pages.CHINESE_HEADLINE)
    assert (body.text, body.page_type) == ("\n\n".join(pages.CHINESE_PARAGRAPHS), "article")


def test_an_article_drops_its_reader_comments():
    body = found(pages.article(after=pages.comment_section()))
    assert (body.text, body.page_type) == (TEXT, "article")


@pytest.mark.parametrize("name", ["comments", "discussion", "see-also", "privacy"])
def test_a_manual_keeps_a_section_whatever_its_title(name):
    section = f'<section id="{name}"><h2>{name}</h2><p>{COMMENTS[0]}</p></section>'
    content = f"<h1>{HEADLINE}</h1>{paragraphs(PARAGRAPHS)}<pre>lock --open</pre>{section}"
    body = found(f'<meta name="generator" content="Docutils 0.21"><div role="main">{content}</div>')
    assert body.markdown.endswith(f"## {name}\n\n{COMMENTS[0]}")


def test_a_thread_keeps_its_replies():
    body = found(pages.thread())
    assert body.page_type == "forum"
    assert all(reply in body.text for reply in [PARAGRAPHS[0], *COMMENTS])
    assert "Most read" not in body.text


@pytest.mark.parametrize(
    "html",
    [
        pages.site(f"<h1>News</h1>{pages.link_list(TEASERS)}"),
        f"<h1>News</h1><p>The latest from the river.</p>{pages.link_list(TEASERS)}",
        pages.link_list(TEASERS[:2]),
        f"<nav>{pages.link_list(TEASERS)}</nav>",
        f"<h1>News</h1><nav>{pages.link_list(TEASERS)}</nav>",
        pages.site(
            "<h1>News</h1>"
            + "".join(
                f'<article><h2><a href="/{number}">{title}</a></h2><time>2024-03-{number + 10}</time>'
                f"<p>{(PARAGRAPHS + COMMENTS)[number]}</p></article>"
                for number, title in enumerate(TEASERS[7:])
            )
        ),
    ],
    ids=["in a site", "introduced", "two links", "only a menu", "headline and menu", "teasers"],
)
def test_a_list_page_is_navigation(html):
    assert found(html, "News").page_type == "navigation"


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ('<video controls><source src="/lock.mp4"></video>', "video"),
        ('<iframe src="https://player.example/embed/7"></iframe>', "embed"),
        ("".join(f'<figure><img data-src="/{n}.jpg" alt="The gate"></figure>' for n in range(6)), "image"),
    ],
)
def test_a_player_or_gallery_is_multimedia_unless_an_article_surrounds_it(content, kind):
    body = found(pages.article(content + paragraphs(PARAGRAPHS[:1])))
    assert (body.page_type, {media["type"] for media in body.media}) == ("multimedia", {kind})
    assert found(pages.article(content + paragraphs(PARAGRAPHS + COMMENTS))).page_type == "article"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<h1>Page 3</h1><p>Hello there.</p>", "Hello there."),
        ("<h1>Page 3</h1><p>One</p><p>Price: 12</p>", "One\n\nPrice: 12"),
        ("<h1>Page 3</h1><p>你好，世界。</p>", "你好，世界。"),
        ("just words", "just words"),
        ("Page 3", "Page 3"),
        ("<h1>Page 3</h1><p>本站今天改版。</p><p>欢迎试用。</p>", "本站今天改版。\n\n欢迎试用。"),
        ('<p>See <a href="/4">the page that follows</a></p>', "See the page that follows"),
        ("<h1>Page 3</h1>just words", "just words"),
        ('<nav><a href="/">Home</a></nav><h1>Page 3</h1><p>Hi.</p><footer>Visits: 7</footer>', "Hi."),
        (
            '<h1>Page 3</h1><p>Hi.</p><div class="footer">This page has been seen 7 times, thanks.</div>',
            "Hi.",
        ),
        ("<h1>Page 3</h1>", ""),
        ("", ""),
        ('<div id="app"></div><noscript>You need to enable JavaScript to run this app.</noscript>', ""),
    ],
)
def test_a_bare_page_gives_its_text(html, text):
    body = found(html, "Page 3")
    assert (body.text, body.page_type) == (text, "article")


def test_a_bare_page_with_a_few_links_gives_its_text():
    body = found('<h1>Page 3</h1><p>Hello there.</p><a href="/4">next</a> <a href="/">home</a>', "Page 3")
    assert (body.text, body.page_type) == ("Hello there.", "article")


def test_text_follows_a_number_in_the_body_but_not_one_in_the_footer():
    assert {found(pages.article(visitors=count)).text for count in (7, 99, 100, 12345678)} == {TEXT}
    assert found(pages.article().replace("120", "121")).text == TEXT.replace("120", "121")


@pytest.mark.parametrize("footer", ['div id="footer"', 'p class="pageFooter"', "footer", "aside"])
@pytest.mark.parametrize("length", [1, 5])
def test_a_plain_page_leaves_out_the_counter_below_its_text(footer, length):
    html = f"<h1>{HEADLINE}</h1>{paragraphs(PARAGRAPHS[:length])}<{footer}>Hits: 1"
    assert found(html).text == "\n\n".join(PARAGRAPHS[:length])


def test_the_same_bytes_give_the_same_text_at_any_url():
    urls = (None, "https://example.org/", "https://forum.example.org/thread/1")
    assert len({find_body(Page(pages.thread(), url), HEADLINE).text for url in urls}) == 1


@pytest.mark.parametrize("hiding", ["hidden", 'style="DISPLAY : none"', 'class="sr-only"'])
def test_hidden_text_is_left_out(hiding):
    hidden = f"<p {hiding}>{COMMENTS[0]}</p><p>{PARAGRAPHS[2]}<span {hiding}>secret</span></p>"
    assert found(pages.article(paragraphs(PARAGRAPHS[:2]) + hidden + paragraphs(PARAGRAPHS[3:]))).text == TEXT


def test_an_article_that_a_script_would_reveal_is_found():
    assert (
        found(pages.article(f'<div style="visibility: hidden">{paragraphs(PARAGRAPHS)}</div>')).text == TEXT
    )


def test_an_unclosed_menu_does_not_take_the_article_with_it():
    assert found(f'<nav><a href="/">Home</a><h1>{HEADLINE}</h1>{paragraphs(PARAGRAPHS)}').text == TEXT


def test_only_the_contents_pictures_and_links_are_listed():
    content = (
        f'<img src="data:," data-src="gate.jpg" alt="The gate">{paragraphs(PARAGRAPHS)}'
        '<p>The <a href="../report.pdf">interim report</a> names no cause, but it mentions the fog twice.</p>'
        '<img src="/pixel.gif" width="1" height="1"><div class="share"><img src="/button.png"></div>'
    )
    body = found(pages.article(content).replace("River Post</a>", '<img src="/logo.png"></a>'))
    assert body.media == [{"type": "image", "url": "https://example.org/news/gate.jpg", "alt": "The gate"}]
    assert body.links == [{"url": "https://example.org/report.pdf", "text": "interim report"}]


@pytest.mark.parametrize("name", ["auto", "trafilatura"])
def test_boilerplate_is_left_out_and_the_tree_is_not_changed(name):
    page = Page(pages.article(), URL)
    before = tostring(page.tree)
    body = find_body(page, HEADLINE, name, boilerplate=[page.tree.findall(".//p")[1]])
    assert body.text == "\n\n".join(PARAGRAPHS[:1] + PARAGRAPHS[2:])
    assert tostring(page.tree) == before


def test_render_body_takes_everything_under_its_roots_even_hidden_ones():
    page = Page('<div style="display:none"><nav>a</nav><p hidden>b</p></div>c<span>d <b>e</b></span>f')
    body = render_body(page, page.tree.xpath("//div | //span"), None, "template")
    assert (body.text, body.markdown, body.extractor) == ("a\n\nd e", "a\n\nd **e**", "template")


def test_trafilatura_serves_when_asked_with_markdown_and_html():
    more = '<h2>Next steps</h2><ul><li>Paint the <a href="/gate">gate</a> before the winter comes.</li></ul>'
    body = found(pages.article(paragraphs(PARAGRAPHS) + more), extractor="trafilatura")
    assert body.extractor == "trafilatura"
    assert body.text.startswith(TEXT)
    assert body.markdown.startswith(f"# {HEADLINE}\n\n{PARAGRAPHS[0]}")
    assert "## Next steps\n\n- Paint the [gate](https://example.org/gate) before" in body.markdown
    assert '<li>Paint the <a href="https://example.org/gate">gate</a>' in body.html


def test_low_confidence_hands_over_to_trafilatura(monkeypatch):
    monkeypatch.setattr(extractor, "_LOW_CONFIDENCE", 1.1)
    body = found(pages.article())
    assert (body.extractor, body.text) == ("trafilatura", TEXT)


@pytest.mark.parametrize(("tag", "name"), [("article", "container"), ("main", "container"), ("div", "body")])
def test_a_page_too_large_for_the_model_goes_to_its_container_or_body(tag, name, monkeypatch):
    monkeypatch.setattr(extractor, "_MOST_BLOCKS", 3)
    body = found(f"<nav>Home</nav><{tag}>{paragraphs(PARAGRAPHS)}</{tag}><footer>Visits: 7</footer>")
    assert (body.extractor, body.text) == (name, TEXT)


def test_trafilatura_is_not_imported_until_it_is_needed():
    script = (
        "import sys; from tests.extraction.body import pages; pages.found(pages.article());"
        "pages.found('<p>Hi'); sys.exit('trafilatura' in sys.modules or 'lightgbm' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize("name", ["auto", "trafilatura"])
@pytest.mark.parametrize("tag", ["<div>", "<blockquote>", "<ul><li>", "<table><tr><td>", "<b>"])
def test_the_deepest_nesting_allowed_is_read_and_written_in_proportion(tag, name):
    depth = 2000 // tag.count("<") if name == "auto" else 1100 // tag.count("<")
    body = found(tag * depth + paragraphs(PARAGRAPHS), None, name)
    assert PARAGRAPHS[-1] in body.text
    assert len(body.markdown) < 2 * len(TEXT)


@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize(
    "extra",
    [
        pages.comment_section(),
        f'<section id="comments"><p>{COMMENTS[0]}</p></section>',
        '<div class="counter">Visitors: 123</div>',
        '<span class="views">阅读 123</span>',
        "<div>Copyright 2024 River Post. Visitor 123</div>",
    ],
    ids=["comments", "section", "counter", "views", "copyright"],
)
def test_a_plain_article_drops_comments_and_counters(extra, count):
    body = found(f"<h1>{HEADLINE}</h1>{paragraphs(PARAGRAPHS[:count])}{extra}")
    assert (body.text, body.page_type) == ("\n\n".join(PARAGRAPHS[:count]), "article")


@pytest.mark.parametrize("count", [3, 8])
@pytest.mark.parametrize(
    "row",
    [
        '<li><a href="/{0}">{1}</a> <span>2024-03-1{0}</span></li>',
        '<li><a href="/{0}">{1}</a><p>{2}</p></li>',
        '<article><h2><a href="/{0}">{1}</a></h2><p>{2}</p></article>',
        '<div><h2>{1}</h2><p>{2}</p><a href="/{0}">Read more</a></div>',
    ],
)
def test_a_plain_list_of_teasers_is_navigation_unless_an_article_precedes_it(row, count):
    rows = "".join(row.format(n, TEASERS[n], (PARAGRAPHS + COMMENTS)[n]) for n in range(count))
    body = found(f"<h1>News</h1>{rows}", "News")
    assert body.page_type == "navigation" and all(title in body.text for title in TEASERS[:count])
    assert found(f"<h1>{HEADLINE}</h1>{paragraphs(PARAGRAPHS * 2)}{rows}").page_type == "article"


def test_a_small_page_without_links_is_no_list():
    facts = "<p>$19.99</p><p>In stock: 4</p><div>SKU 123</div><table><tr><td>Weight</td><td>2kg</td></table>"
    assert found(f"<h1>Lamp</h1>{facts}", "Lamp").page_type == "article"
