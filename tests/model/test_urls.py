import json
from ipaddress import ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.model.entries import TYPES, Entry
from crawler.model.sites import is_public, site_of
from crawler.model.urls import resolve, take_credentials, url_key
from tests.support.gold import GOLD, needs_gold

urls = st.text("ab/?&=%2fE;.#@:(S)中 +_utmsid", max_size=40).map(
    lambda tail: resolve(f"http://a.test/{tail}")
)
words = st.text("abcxyz", min_size=1, max_size=4)


@needs_gold
def test_every_whatwg_http_case():
    cases = [
        c
        for c in json.loads((GOLD / "formats/url/urltestdata.json").read_text("utf-8"))
        if isinstance(c, dict)
    ]
    expected = [
        c["href"].partition("#")[0] if c.get("protocol") in ("http:", "https:") else None for c in cases
    ]
    assert [resolve(case["input"], case["base"]) for case in cases] == expected
    assert sum(map(bool, expected)) == 247
    assert all(url_key(url) for url in expected if url)


@pytest.mark.parametrize(
    ("href", "encoding", "url"),
    [
        ("/中?q=中文#中", "gb18030", "http://a.test/%E4%B8%AD?q=%D6%D0%CE%C4"),
        ("?q=中文", "big5hkscs", "http://a.test/?q=%A4%A4%A4%E5"),
        ("?q=中", "cp1252", "http://a.test/?q=%26%2320013%3B"),
        ("?q=中", "utf-16-le", "http://a.test/?q=%E4%B8%AD"),
        ("//例子.测试/", "gb18030", "http://xn--fsqu00a.xn--0zwm56d/"),
    ],
)
def test_a_query_is_encoded_as_its_page_is(href, encoding, url):
    assert resolve(href, "http://a.test/", encoding) == url


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("/a;jsessionid=AB12.node1?x=1", "/a?x=1", True),
        ("/(S(lit3py55t21z5v55vlm25s55))/a", "/a", True),
        ("/a?PHPSESSID=1&utm_medium=x&fbclid=y&spm=a.b", "/a?", True),
        ("/%7ea%2f?b=1&a=2", "/~a%2F?a=2&b=1", True),
        ("/a?sessionid=AB12cd", "/a;sid=1?session_id=1234567890", True),
        ("/a?session_id=keynote2024", "/a", False),
        ("/a?sid=12", "/a?sid=13", False),
        ("/a?x=1&x=2", "/a?x=2&x=1", False),
        ("/a%2Fb", "/a/b", False),
        ("/a;page=2", "/a", False),
        ("/a/", "/a", False),
        ("/A", "/a", False),
    ],
)
def test_which_spellings_share_a_key(one, other, same):
    assert (url_key(f"http://a.test{one}") == url_key(f"http://a.test{other}")) is same


@given(urls)
def test_a_key_is_its_own_key_and_ignores_tracking(url):
    assert url_key(url_key(url)) == url_key(url)
    assert url_key(url + ("&" if "?" in url else "?") + "utm_source=x") == url_key(url)


@given(st.dictionaries(words, words), st.dictionaries(words, words))
def test_keys_are_equal_exactly_when_the_parameters_are(one, other):
    keys = [url_key("http://a.test/?" + "&".join(map("=".join, query.items()))) for query in (one, other)]
    assert (keys[0] == keys[1]) == (one == other)


@given(urls, st.none() | urls, st.sampled_from(TYPES), st.integers(0, 99), st.lists(urls, max_size=2))
def test_an_entry_survives_packing(url, found_on, kind, number, via):
    entry = Entry(url, number, kind, found_on, attempts=number, via=via)
    assert Entry.unpack(entry.host, entry.pack()) == entry


def test_credentials_come_only_from_the_authority():
    assert take_credentials("http://u:p@a.test/u:p@x") == ("http://a.test/u:p@x", "u:p")
    assert take_credentials("http://a.test/@me") == ("http://a.test/@me", "")


def test_a_site_is_a_registrable_domain():
    hosts = ("news.sina.com.cn", "me.github.io", "a.b.intranet:81", "127.0.0.1:81")
    assert [site_of(host) for host in hosts] == ["sina.com.cn", "me.github.io", "b.intranet", "127.0.0.1:81"]


def test_only_addresses_on_the_open_internet_are_public():
    inner = "127.9.9.9 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1"
    inner += " ::1 :: fe80::1 fc00::1 fec0::1 ::ffff:10.0.0.1 64:ff9b::7f00:1 2002:7f00:1::"
    assert [address for address in inner.split() if is_public(ip_address(address))] == []
    assert all(
        is_public(ip_address(address))
        for address in ("93.184.216.34", "2606:2800::1", "::ffff:93.184.216.34")
    )
