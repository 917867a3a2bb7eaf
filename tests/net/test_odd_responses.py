"""The client reads odd responses as Chromium does, but never passes off a part of a page as the whole."""

import asyncio
import gzip
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.net.client import Client
from crawler.net.codings import Decoder
from crawler.net.messages import DownloadError, Request, Terms
from tests.net.odd_responses import (
    CHUNKED,
    GZIP,
    PAGE,
    RESPONSES,
    TEXT,
    RawServer,
    chunk,
    coded,
    length,
    odd_server,
    raw,
)
from tests.support.browser import open_browser

# Chromium shows no page, or a part of one.
REFUSED = {
    *(
        "lengths that differ",
        "chunked in name only",
        "value with nul",
        "nothing",
        "not http",
        "gzip in name only",
    ),
    *("cut in a chunk", "cut between chunks", "cut before its length", "cut in the headers"),
    *("gzip cut short", "br cut short"),
}
WARNED = {"no last chunk", "length too large", "gzip without checksum"}
# docs/network.md gives the reasons.
ONLY_CHROMIUM_READS, ONLY_WE_READ = {"gzip with wrong checksum"}, {"gzip in two members"}


def fetch(*urls, **terms):
    """A response or a fault for each."""

    async def all_of_them():
        async with Client() as client:
            return [await one(client, url) for url in urls]

    async def one(client, url):
        try:
            return await client.send(Request(url), Terms(may_be_private=True, proxy="", **terms))
        except DownloadError as error:
            return error.fault

    return asyncio.run(all_of_them())


def fetch_raw(response, path="/", **terms):
    with RawServer(lambda _: response) as server:
        return fetch(server.url + path, **terms)[0]


@pytest.mark.parametrize("name", RESPONSES)
def test_a_response_is_read_whole_or_fails(name):
    result = fetch_raw(RESPONSES[name], content_types=())
    if name in REFUSED | ONLY_CHROMIUM_READS:
        assert result.reason == "broken_response"
    else:
        assert (result.status, result.body, bool(result.warnings)) == (200, PAGE, name in WARNED)


def test_the_table_is_chromiums_reading():
    from playwright.sync_api import Error

    read = set()
    with odd_server() as server, open_browser() as browser:
        tab = browser.new_page()
        for number, name in enumerate(RESPONSES):
            try:
                tab.goto(f"{server.url}/{number}", wait_until="commit")
                # A document whose response broke off may never finish loading.
                patience = 300 if name in REFUSED | ONLY_WE_READ else 20_000
                shown = "text => document.body?.textContent.trim() == text"
                tab.wait_for_function(shown, arg=TEXT, timeout=patience, polling=20)
                read.add(name)
            except Error:
                tab.close()
                tab = browser.new_page()
    assert read == RESPONSES.keys() - REFUSED - ONLY_WE_READ


def test_responses_that_come_a_few_bytes_at_a_time_are_read_alike():
    async def read(response):
        async def drip(reader, writer):
            await reader.readuntil(b"\r\n\r\n")
            edges = sorted({*range(min(160, len(response))), *range(len(response))[-30:], len(response)})
            for start, end in zip(edges, edges[1:], strict=False):  # noqa: RUF007
                writer.write(response[start:end])
                for _ in range(3):
                    await asyncio.sleep(0)
            writer.close()

        async with await asyncio.start_server(drip, "127.0.0.1") as server, Client() as client:
            url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
            return (await client.send(Request(url), Terms(may_be_private=True, proxy=""))).body

    for name in RESPONSES.keys() - REFUSED - ONLY_CHROMIUM_READS:
        assert asyncio.run(read(RESPONSES[name])) == PAGE, name


@given(st.lists(st.integers(0, 300_000), min_size=1, max_size=3), st.integers(1, 400))
def test_gzip_is_decoded_wherever_its_pieces_and_members_end(sizes, step):
    data = b"".join(gzip.compress(bytes(size), 1) for size in sizes) + b"<!-- cached -->"
    decoder = Decoder(["gzip"])
    pieces = [piece for at in range(0, len(data), step) for piece in decoder.feed(data[at : at + step])]
    assert sum(map(len, pieces)) == sum(sizes) and decoder.has_ended


def test_a_page_cut_after_an_example_of_html_still_fails():
    tutorial = b"<html><body><textarea><html></html></textarea><p>Now save the fi"
    assert fetch_raw(raw(length(), body=tutorial)).reason == "broken_response"


def test_a_length_that_cuts_the_page_is_a_warning():
    assert "may be missing" in fetch_raw(raw(length(more=-500))).warnings[0]


def test_robots_txt_without_its_last_chunk_is_read_but_not_one_cut_in_a_line():
    rules = b"User-agent: *\nDisallow: /private"
    assert fetch_raw(raw(CHUNKED, body=chunk(rules)), "/robots.txt", truncate=True).body == rules
    assert (
        fetch_raw(raw(CHUNKED, body=chunk(rules)[:-6]), "/robots.txt", truncate=True).reason
        == "broken_response"
    )


def test_a_whole_stream_is_kept_though_the_server_never_sends_the_rest(monkeypatch):
    monkeypatch.setattr("crawler.net.download._GRACE_SECONDS", 0.05)
    with RawServer(lambda _: coded(b"gzip", GZIP, 999), stays_open=True) as server:
        assert fetch(server.url, timeout=20)[0].body == PAGE


@pytest.mark.parametrize("coding", ["gzip", "br", "zstd", "gzip, gzip"])
def test_a_body_that_swells_is_refused_in_little_memory(coding):
    import brotli

    from crawler.util.compression import compress

    pack = {"br": lambda data: brotli.compress(data, quality=1), "zstd": compress}.get(coding, gzip.compress)
    body = pack((GZIP if "," in coding else b"") + bytes(30 * 2**20))
    tracemalloc.start()
    try:
        assert fetch_raw(coded(coding.encode(), body), max_bytes=2**20).reason == "too_large"
        assert tracemalloc.get_traced_memory()[1] < 8 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("path", "start", "size"),
    [("/file?id=1", b"%PDF-1.4", 9008), ("/scan.JPG?v=2", b"%PDF-1.4", 0), ("/file", b"\x89PNG\r\n", 4096)],
)
def test_a_pdf_labelled_as_an_image_is_read_unless_its_url_says_image(path, start, size):
    response = b"HTTP/1.1 200 OK\r\nContent-Type: image/jp2\r\n\r\n" + start + bytes(9000)
    assert len(fetch_raw(response, path, content_types=()).body) == size
