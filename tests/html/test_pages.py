from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.html.links import find_links, find_refresh
from crawler.html.page import Page, _resolve_again
from crawler.html.script_links import find_script_links
from crawler.html.sniff import DOCX, media_type_of
from crawler.html.soft404 import is_soft_404
from crawler.model.urls import resolve, take_credentials
from crawler.model.visits import Outcome, unpack_links
from crawler.parser.reading import Download, Rules, read

URL = "http://a.test/dir/page"
_PIECES = [
    "<a href=x>",
    "<base href=",
    "<meta ",
    "http-equiv=refresh ",
    "content=",
    "</html>",
    "<frame src=//[>",
    "<!--",
    "<title>",
    "<urlset>",
]


@given(st.lists(st.text('ab/.:?#@[ %\\中&"', max_size=12), max_size=8))
def test_each_link_stands_or_falls_alone(hrefs):
    links, _ = find_links(Page("".join(f'<a href="{escape(href)}">x</a>' for href in hrefs), URL))
    expected = {take_credentials(url)[0] for href in hrefs if href and (url := resolve(href, URL))}
    assert {link.url for link in links} == expected


@given(
    st.lists(st.sampled_from([piece.encode() for piece in _PIECES]) | st.binary(max_size=3), max_size=12).map(
        b"".join
    )
)
def test_any_bytes_have_an_outcome(body):
    reading = read(Download(URL, body, "text/html", "text/html"), Rules())
    assert reading.outcome in Outcome
    assert all(link.url.startswith("http") for link in (unpack_links(reading.links) if reading.links else ()))


def test_a_link_is_followed_if_any_of_its_copies_may_be():
    links, _ = find_links(
        Page('<a rel=nofollow href="a">1</a><a href="./a">2</a><a rel=nofollow href="b">3</a>', URL)
    )
    assert [link.type for link in links] == ["link", "nofollow"]


def test_links_past_the_limit_are_reported(monkeypatch):
    monkeypatch.setattr("crawler.limits.LINKS_A_PAGE", 2)
    assert [
        find_links(Page("".join(f"<a href={n}>x</a>" for n in range(count)), URL))[1] for count in (2, 3)
    ] == [False, True]


@pytest.mark.parametrize("content", ["0;url=b", "0; URL = 'b'", "0,b", ' 0.5 ; url="b" ', "0 b"])
def test_a_refresh_is_read_in_every_form(content):
    assert find_refresh(Page(f'<meta http-equiv=REFRESH content="{escape(content)}">', URL)) == (
        0,
        "http://a.test/dir/b",
    )


@pytest.mark.parametrize(
    ("declared", "head", "media_type"),
    [
        ("", b"\n<!DOCTYPE html><html>", "text/html"),
        ("text/xml", b"<?xml version='1.0'?><html>", "text/html"),
        ("application/octet-stream", b"%PDF-1.7", "application/pdf"),
        ("application/octet-stream", b"\x00\x01", "application/octet-stream"),
        ("text/html", b"Rar!\x1a\x07\0", "application/vnd.rar"),
        (DOCX, b"PK\x03\x04", DOCX),
        ("text/plain", b"<html>", "text/plain"),
    ],
)
def test_what_a_body_is(declared, head, media_type):
    assert media_type_of(declared, head) == media_type


@pytest.mark.parametrize(
    ("title", "text", "expected"),
    [
        ("404 Not Found", "nginx", True),
        ("Page Not Found | The Daily", "Try the search box.", True),
        ("The Daily", "Oops! The page you’re looking for doesn’t exist. Go home.", True),
        ("404", "", True),
        ("Error 404", "We are sorry, that page could not be found on our site.", True),
        ("页面不存在_某某网", "返回首页", True),
        ("Fehler 404: Seite nicht gefunden", "", True),
        ("提示", "抱歉，您访问的页面不存在，请返回首页。", True),
        ("示例网-页面不存在", "返回首页", True),
        ("Acme: Page not found", "Go home.", True),
        ("Acme", "Sorry, the page you are looking for could not be found, please go back.", True),
        ("Acme", "The requested URL /x.html was not found on this server.", True),
        ("Page not found", "We could not find that page. " + "Try one of our popular stories. " * 22, True),
        ("Page not found: why links rot", "Links die every day.", False),
        ("Missing hiker: not found", "Not found, said the police.", False),
        ("Page 404", "The harbour opened in May.", False),
        ("404", "Bus 404 runs every ten minutes.", False),
        ("Missing hiker not found", "The search goes on.", False),
        ("Page not found", "A long essay on error pages. " * 40, False),
    ],
)
def test_a_soft_404_says_so_and_little_else(title, text, expected):
    assert is_soft_404([title], text) is expected


@given(
    st.lists(st.sampled_from([*"a/.?#:\\ \t\n-+", "http", "https://", "..", "é", "h\tt"]), max_size=6).map(
        "".join
    ),
    st.sampled_from(
        ["http://a.test", "http://a.test/b/c?q=/#f", "https://a.test/b/..", "http://a.test\\b\\c"]
    ),
)
def test_a_remembered_link_leads_where_a_fresh_one_does(href, url):
    assert Page(b"", url).absolute(href) == resolve(href, url)


def test_a_long_link_is_not_remembered():
    before = _resolve_again.cache_info().misses
    assert Page(b"", "http://a.test/").absolute("a" * 5000) == "http://a.test/" + "a" * 5000
    assert _resolve_again.cache_info().misses == before


def test_a_click_handler_is_found_in_any_letter_case():
    page = Page(b"""<p onCLick="location='/a'">Go</p>""", "http://a.test/")
    assert find_script_links(page) == ["http://a.test/a"]


def test_a_handler_is_not_followed_if_its_label_speaks_of_a_change():
    html = """<b onclick="location='/x?id=1'">Delete</b> <b onclick="location='/approve/2'">Permit 2</b>"""
    assert find_script_links(Page(html, "http://a.test/")) == ["http://a.test/approve/2"]
