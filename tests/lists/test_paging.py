from pathlib import Path

import pytest

import crawler
from crawler.html.page import Page
from crawler.lists import Pager, find_part

SITE = "https://example.org"
PROSE = "<p>" + "A sentence of the article, long enough to be prose. " * 12 + "</p>"
HEADLINES = "".join(
    f'<li><a href="/story/{n}00{n}">Headline number {n} of the day</a></li>' for n in range(9)
)


def next_of(path, markup):
    url = crawler.find_next_page(f"<html><body>{PROSE}{markup}</body></html>", SITE + path)
    return url and url.removeprefix(SITE)


@pytest.mark.parametrize(
    "text",
    [
        *("Next", "NEXT PAGE", "Next »", "Next 20 results", "Older posts", "« Older Entries", "Load more"),
        *(
            "下一页",
            "下一頁 ›",
            "[下页]",
            "后页>",
            "次へ",
            "次のページ",
            "다음",
            "Weiter",
            "Nächste Seite",
            "Suivant",
        ),
        *(
            "Page suivante",
            "Siguiente",
            "Próxima",
            "Successiva",
            "Volgende",
            "Следующая",
            "Далее",
            "Następna",
        ),
        *("›", "»", "&gt;", "&gt;&gt;", "→", "Tovább »", '<img src="n.gif" alt="Next">', "<span>Next</span>"),
        *('<i class="fa fa-angle-right"></i>', '<i class="icon"></i> Next'),
    ],
)
def test_a_next_link_is_known_by_its_words_or_its_arrow(text):
    assert next_of("/news", f'<a href="/about">About</a> <a href="/news?page=2">{text}</a>') == "/news?page=2"


@pytest.mark.parametrize(
    ("here", "there"),
    [
        ("/news/", "/news/page/2/"),
        ("/news/page/2/", "/news/page/3/"),
        ("/news/index.html", "/news/index_1.html"),
        ("/a/1234.html", "/a/1234_2.html"),
        ("/a/1234_2.html", "/a/1234_3.html"),
        ("/list_7_1.html", "/list_7_2.html"),
        ("/thread-88123-1-1.html", "/thread-88123-2-1.html"),
        ("/list/1", "/list/2"),
        ("/story_2.html", "/story_3.html"),
        ("/t?id=7", "/t?id=7&start=15"),
        ("/search?q=a&p=2", "/search?q=a&p=3"),
        ("/feed", "/feed?cursor=aGVsbG8"),
    ],
)
def test_the_usual_forms_of_page_urls_are_paging(here, there):
    assert next_of(here, f'<a href="{there}">下一页</a>') == there


@pytest.mark.parametrize(
    "markup",
    [
        '<link rel="next" href="/news?page=2">',
        '<a rel="nofollow next" href="/news?page=2">Keep going</a>',
        '<a aria-label="Next page" href="/news?page=2"><svg></svg></a>',
        '<li class="next"><a href="/news?page=2"></a></li>',
        '<a href="/news?page=9">»</a> <a href="/news?page=2">›</a>',
    ],
)
def test_markup_can_say_next(markup):
    assert next_of("/news", markup) == "/news?page=2"


@pytest.mark.parametrize(
    "current", ["<b>2</b>", " 2 ", "[2]", '<a class="active" href="/n/2">2</a>', '<a href="#">2</a>']
)
def test_the_current_number_plus_one_is_next(current):
    row = f'<div><a href="/n/1">1</a>{current}<a href="/n/3">3</a><a href="/n/4">4</a></div>'
    assert next_of("/n/2", row) == "/n/3"


def test_a_bare_next_pages_through_a_list_but_not_through_articles():
    assert (
        crawler.find_next_page(f'<ul>{HEADLINES}</ul><a href="/n/3">Next</a>', f"{SITE}/n/2") == f"{SITE}/n/3"
    )
    assert next_of("/n/2", '<a href="/n/3">Next</a>') is None
    assert next_of("/n/2", '<div>Page 2 of 5 <a href="/n/3">Next</a></div>') == "/n/3"


def test_an_article_is_followed_past_its_second_page_by_a_bare_next():
    assert next_of("/a/tides-2.html", '<a href="tides.html">Previous</a> <a href="tides-3.html">Next</a>')
    assert next_of("/a/8812_3.html", '<a href="8812_4.html">Next</a>')
    assert crawler.find_next_page('<title>Tides (3)</title><a href="story_4">Next</a>', f"{SITE}/story_3")


@pytest.mark.parametrize(
    ("here", "markup"),
    [
        ("/news/101.html", '<a rel="next" href="/news/102.html">下一篇：另一条新闻</a>'),
        ("/news/7", '<a rel="next" href="/news/8">Next article</a>'),
        ("/news/90210", '<div class="pagination"><a href="/news/90211">Next</a></div>'),
        ("/2024/one/", '<link rel="next" href="/2024/two/"><a rel="next" href="/2024/two/">Two »</a>'),
        ("/?p=12", '<a rel="next" href="/?p=13">Next</a>'),
        ("/post-2.html", '<a href="/post-1.html">Previous</a> <a rel="next" href="/post-3.html">Next</a>'),
        ("/", '<a href="/?p=123">Continue reading</a> <a href="/?p=124">›</a>'),
        ("/read?id=5", '<a href="/read?id=6">Next</a>'),
        ("/book/ch01.html", '<link rel="next" href="ch02.html"><a rel="next" href="ch02.html">Next</a>'),
        ("/book/chapter-1.html", '<a rel="next" href="chapter-2.html">下一页</a>'),
        ("/book/1.html", '<a href="2.html">下一章</a>'),
        ("/book/intro.html", '<a accesskey="n" href="intro2.html">Next</a>'),
        (
            "/news?page=3",
            '<div><a href="?page=1">1</a><a href="?page=2">2</a><b>3</b><a href="#">Next</a></div>',
        ),
        ("/news?page=3", '<a href="?page=2">Previous</a> <a href="?page=3">Next</a>'),
        ("/forum", '<span><a href="/t/9?page=2">2</a> <a href="/t/9?page=3">3</a></span>'),
        ("/blog", '<table class="calendar"><tr><td>1</td><td><a href="/blog?day=2">2</a></td></tr></table>'),
        ("/news", '<a href="javascript:go(2)">Next</a>'),
    ],
)
def test_what_is_not_paging_is_an_ordinary_link(here, markup):
    assert next_of(here, markup) is None


def test_bytes_and_empty_pages_are_read():
    html = '<meta charset="gbk"><a href="?q=中&page=2">下一页</a>'.encode("gbk")
    assert crawler.find_next_page(html, f"{SITE}/s") == f"{SITE}/s?q=%D6%D0&page=2"
    assert crawler.find_next_page(b"", SITE) is None
    assert crawler.find_next_page(f'<a href="{SITE}/s?page=2">Next</a>') == f"{SITE}/s?page=2"


@pytest.mark.parametrize(
    "folder", ["postgresql-doc-15/html", "debian-handbook/html/en-US", "debian-handbook/html/zh-CN"]
)
def test_real_manuals_have_no_paging_and_no_parts(folder):
    files = sorted(Path("/usr/share/doc", folder).glob("*.html"))
    if not files:
        pytest.skip(f"{folder} is not installed")
    for file in files:
        page = Page(file.read_bytes(), f"{SITE}/{file.name}")
        pager = Pager(page)
        assert (pager.next, find_part(page, pager)) == (None, None), file.name


def test_a_cursor_is_followed_from_one_page_to_the_next():
    html = '<p><a href="?_next=b%2C10">Next page</a></p>'
    assert (
        crawler.find_next_page(html, "https://example.org/t?_next=a%2C5")
        == "https://example.org/t?_next=b%2C10"
    )
