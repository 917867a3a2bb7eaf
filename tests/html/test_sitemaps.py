import gzip
import json
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.errors import PageError
from crawler.html.page import Page
from crawler.html.sitemaps import read_listing
from crawler.html.sniff import HEAD_BYTES, listing_kind
from tests.support.gold import GOLD, needs_gold

FORMATS = {
    "sitemap": lambda urls: (
        "<urlset>" + "".join(f"<url><loc>{escape(u)}</loc></url>" for u in urls) + "</urlset>"
    ),
    "unescaped": lambda urls: (
        "\n<?xml version='1.0'?><!-- x --><urlset>" + "".join(f"<url><loc>{u}</loc></url>" for u in urls)
    ),
    "cdata": lambda urls: (
        "<s:urlset xmlns:s='x'>"
        + "".join(f"<s:url><s:loc><![CDATA[{u}]]></s:loc></s:url>" for u in urls)
        + "</s:urlset>"
    ),
    "text": "\r\n".join,
    "rss": lambda urls: (
        "<rss><channel>"
        + "".join(f"<item><link>{escape(u)}</link></item>" for u in urls)
        + "</channel></rss>"
    ),
    "json": lambda urls: json.dumps(
        {"version": "https://jsonfeed.org/version/1", "items": [{"url": u} for u in urls]}
    ),
}


def read(body):
    kind = listing_kind(body[:HEAD_BYTES])
    return read_listing(Page(body, "http://a.test/listing"), kind)[0] if kind else None


@needs_gold
def test_every_public_sitemap_is_read():
    folder = GOLD / "formats/sitemaps"
    expected = json.loads((folder / "expected-counts.json").read_text())
    assert {name: len(read((folder / name).read_bytes()) or ()) for name in expected} == expected


@needs_gold
def test_every_public_feed_is_read():
    missed = {}
    opinions = list((GOLD / "formats/feeds/feed-rs").glob("*/*.serde.json"))
    for opinion in opinions:
        (path,) = {*opinion.parent.glob(opinion.name.replace("serde.json", "*"))} - {opinion}
        entries = json.loads(opinion.read_text("utf-8"))["entries"]
        linked = sum(
            any(link.get("rel") in (None, "alternate") for link in entry["links"]) for entry in entries
        )
        if (links := read(path.read_bytes())) is None or len(links) < linked:
            missed[path.name] = (links, linked)
    assert (missed, len(opinions) >= 60) == ({}, True)


@given(
    st.lists(
        st.from_regex(r"http://a\.test/[a-z]{0,5}(\?x=1&zq=2)?", fullmatch=True), min_size=1, max_size=5
    ),
    st.sampled_from(sorted(FORMATS)),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.booleans(),
)
def test_any_list_of_urls_reads_back_in_any_format(urls, name, encoding, zipped):
    body = FORMATS[name](urls).encode(encoding)
    assert [link.url for link in read(gzip.compress(body) if zipped else body)] == urls


@given(st.sampled_from(sorted(FORMATS)), st.integers(0, 200), st.binary(max_size=6), st.booleans())
def test_a_damaged_file_gives_what_it_can_or_a_page_error(name, position, junk, zipped):
    body = FORMATS[name](["http://a.test/a", "http://a.test/b"]).encode()
    body = gzip.compress(body, mtime=0) if zipped else body
    try:
        links = read(body[:position] + junk + body[position + 3 :])
    except PageError:
        return
    assert all(link.url.startswith(("http://", "https://")) for link in links or ())


@pytest.mark.parametrize(
    "root",
    [
        "<urlset><url><loc>/&e;</loc></url></urlset>",
        "<rss><channel><item><link>/&e;</link></item></channel></rss>",
    ],
)
def test_entities_read_no_file_and_do_not_multiply(tmp_path, root):
    (tmp_path / "secret").write_text("hunter2")
    laughs = "".join(f'<!ENTITY l{n + 1} "{f"&l{n};" * 10}">\n' for n in range(9))
    for entities in (
        f'<!ENTITY e SYSTEM "file://{tmp_path}/secret">',
        f'<!ENTITY l0 "ha">\n{laughs}<!ENTITY e "&l9;">',
    ):
        links = read(f"<!DOCTYPE x [\n{entities}\n]>\n{root}".encode())
        assert links is not None
        assert all("hunter2" not in link.url and len(link.url) < 100 for link in links)


def test_a_json_feed_with_sorted_keys_and_a_sitemap_of_paths_are_known():
    feed = {
        "items": [{"content_text": "x" * 5000, "url": "/a"}],
        "version": "https://jsonfeed.org/version/1.1",
    }
    assert read(json.dumps(feed).encode())[0].url == read(b"/a\n/b\n")[0].url == "http://a.test/a"


def test_entries_past_the_limit_are_reported(monkeypatch):
    monkeypatch.setattr("crawler.limits.SITEMAP_ENTRIES", 2)
    links, cut = read_listing(Page(b"http://a.test/1\nhttp://a.test/2\nhttp://a.test/3"), "text")
    assert (len(links), cut) == (2, True)


@pytest.mark.parametrize(
    "body", [b"<!doctype html><p>http://a.test/", b"See\nhttp://a.test/\nfor more", b'{"items": []}', b""]
)
def test_other_files_are_no_listings(body):
    assert read(body) is None
