import asyncio
import re
import threading
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from starlette.requests import ClientDisconnect

from crawler.errors import UnavailableError
from crawler.html.page import Page
from crawler.web import console
from crawler.web.console.labels import label, table
from crawler.web.console.rendering import _pages, compile_pages, readable
from crawler.web.download import Download
from crawler.web.throughput import Series
from crawler.web.untrusted import article_html, snapshot_html
from tests.web.gazette import attack

FOLDER = Path(console.__file__).parent
SCRAPS = re.findall(r"<[^>]*>|[^<]+", attack("http://outside.example"))


def test_every_page_compiles():
    compile_pages()
    assert _pages.cache and len(_pages.cache) == len(list((FOLDER / "html").iterdir()))


def test_every_label_has_its_chinese_with_the_same_blanks():
    pages = "".join(path.read_text("utf-8") for path in (FOLDER / "html").iterdir())
    code = "".join(path.read_text("utf-8") for path in FOLDER.glob("*.py"))
    used = {
        *re.findall(r"\b_\('([^']*)'", pages),
        *re.findall(r'label\(locale_of\(request\), "([^"]*)"', code),
    }
    assert used == table("zh")["labels"].keys()
    for english, chinese in table("zh")["labels"].items():
        assert set(re.findall(r"{\w+}", english)) == set(re.findall(r"{\w+}", chinese))
    assert table("en")["terms"].keys() <= table("zh")["terms"].keys()
    assert [label("en", "{n} page|{n} pages", n=n) for n in (1, 1200)] == ["1 page", "1,200 pages"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(SCRAPS), max_size=25).map("".join))
def test_cleaned_html_has_no_script_and_no_address_to_load(soup):
    for cleaned in (snapshot_html(Page(soup)), f"<div>{article_html(soup)}</div>"):
        for element in html.document_fromstring(cleaned).iter():
            assert element.tag not in ("script", "iframe", "object", "embed", "link", "svg", "form", "base")
            assert not any(name.startswith(("on", "src", "http-equiv", "ping")) for name in element.attrib)
            assert element.get("href", "http:").startswith("http:")


@pytest.mark.parametrize(
    "spelling",
    [
        "url(",
        r"\75rl(",
        r"\55 RL(",
        r"u\rl(",
        r"ur\00006c(",
        r"image\-set(",
        r"image-s\000065t(",
        r"@\69mport ",
    ],
)
def test_no_spelling_of_a_load_is_left_in_a_style(spelling):
    for styled in (f'<style class="a>b">{spelling}"x")</style>', f"<p style='{spelling}\"x\")'>"):
        assert spelling not in snapshot_html(Page(styled))


def test_an_address_is_spelt_out_only_where_that_cannot_mislead():
    assert readable("http://a.example/%E6%B8%AF%E5%8F%A3") == "http://a.example/港口"
    for url in ("http://a.example/%E2%80%AEfdp.exe", "http://a.example/?q=%B8%DB", "http://a.example/a%2Fb"):
        assert readable(url) == url


def test_a_long_run_keeps_few_samples_and_its_true_rate():
    series = Series("run")
    for second in range(20_000):
        series.add(second, 7 * second)
    rates = series.rates()
    assert 50 < len(rates) <= 120 and rates[0][0] < 1000 and {round(rate) for _, rate in rates} == {7}


def send_all(download, most=None):
    sent = []

    async def send(message):
        if len(sent) == most:
            raise OSError("the caller has left")
        sent.append(message)

    asyncio.run(download({"type": "http", "asgi": {"spec_version": "2.4"}}, None, send))
    return sent


def test_a_download_is_written_only_as_fast_as_it_is_read():
    written, ended = [], threading.Event()

    def write(file):
        try:
            while True:
                written.append(file.write(b"x" * 1000))
        finally:
            ended.set()

    with pytest.raises(ClientDisconnect):
        send_all(Download("endless", "text/plain", write), most=5)
    assert ended.wait(60) and sum(written) < 2**20


def test_a_download_that_fails_never_looks_whole():
    def write(file):
        file.write(b"x" * 200_000)
        raise UnavailableError("the store has gone")

    with pytest.raises(UnavailableError):
        send_all(Download("broken", "text/plain", write))
