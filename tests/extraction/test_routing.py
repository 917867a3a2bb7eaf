import multiprocessing
import random
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest

from crawler import extract, limits
from crawler.errors import BadInputError, PageError
from crawler.extraction import Document, Page, Parser, extract_page, kind_of
from tests.extraction.samples import CHINESE, ENGLISH, article, pdf, word_file

WECHAT = f"""<html><head><meta property="og:url" content="https://mp.weixin.qq.com/s/abc"><title></title></head>
<body><h1 id="activity-name"> 港口重新开放 </h1><a id="js_name">东海发布</a><em id="publish_time"></em>
<div id="js_content" style="visibility: hidden;"><section><span>{CHINESE}</span></section>
<p><img data-src="https://img.example/gate?wx_fmt=jpeg"></p></div><p>微信扫一扫关注该公众号</p>
<script>var ct = "1709571600";</script></body></html>"""


@pytest.mark.parametrize("url", ["https://mp.weixin.qq.com/s/abc", "http://mp.weixin.qq.com/s?__biz=1", None])
def test_a_wechat_article_has_its_body_lazy_images_account_and_beijing_date(url):
    document = extract(WECHAT, url)
    assert (document.source_type, document.title, document.text) == (
        "wechat_article",
        "港口重新开放",
        CHINESE,
    )
    assert (document.author, document.published) == ("东海发布", "2024-03-05")
    assert document.lead_image == "https://img.example/gate?wx_fmt=jpeg"
    assert document.lead_image in document.markdown


@pytest.mark.parametrize(
    "url",
    [
        "https://mp.weixin.qq.com/search",
        "https://weixin.qq.com.example.org/s/a",
        "https://notweixin.qq.com/s/a",
    ],
)
def test_a_lookalike_url_is_not_wechat(url):
    assert extract(WECHAT, url).source_type == "web_page"


def test_a_deleted_wechat_article_is_thin():
    document = extract("<p>该内容已被发布者删除</p>", "https://mp.weixin.qq.com/s/abc")
    assert document.warnings[0].startswith("thin text")


@pytest.mark.parametrize(
    ("body", "content_type", "kind"),
    [
        (b"<p>a", "TEXT/HTML; charset=utf-8", "html"),
        (b"<p>a", None, "html"),
        (b"", None, "html"),
        (b"<p>a", "text/plain", "text"),
        (b"just words", None, "text"),
        (b"<!DOCTYPE html><p>gone", "application/pdf", "html"),
        (pdf(["a"]), "text/html", "pdf"),
        (b"\r\n" + pdf(["a"]), "application/octet-stream", "pdf"),
        (word_file(), "application/octet-stream", "docx"),
        (b"PK\x03\x04rest", None, "zip"),
        (b"\x89PNG\r\n\x1a\n", "text/html", "other"),
        (b"{}", "application/json", "other"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_the_kind_follows_the_header_and_the_first_bytes(body, content_type, kind):
    assert kind_of(Page(body, None, content_type)) == kind


@pytest.mark.parametrize("empty", ["", b"", " \n", "<html></html>"])
def test_an_empty_page_gives_empty_text_and_a_warning(empty):
    document = extract(empty)
    assert (document.text, document.title, document.word_count, document.lang) == ("", None, 0, None)
    assert document.warnings == ["thin text: 0 characters, under 50"]


def test_a_template_overrides_title_and_body():
    page = Page(article(bottom="<div id='x'><p>Only this.</p></div>"))
    document = extract_page(page, title="Chosen", body=page.tree.findall(".//div"))
    assert (document.title, document.text, document.extractor) == ("Chosen", "Only this.", "template")


@pytest.mark.parametrize(
    "options",
    [
        {"extractor": "best"},
        {"encoding": "klingon"},
        {"parsers": ["no.such.Parser"]},
        {"parsers": ["json.loads"]},
    ],
)
def test_a_bad_option_is_named(options):
    value = next(iter(options.values()))
    with pytest.raises(BadInputError, match=value if isinstance(value, str) else value[0]):
        extract(article(), **options)


def test_a_page_past_the_size_limit_is_refused():
    with pytest.raises(PageError, match="10 MiB"):
        extract(b"a" * (limits.BODY_BYTES + 1))


def test_the_deepest_allowed_page_is_read():
    document = extract("<div>" * 2000 + f"<h1>Harbour reopens</h1><p>By Ada Byron</p><p>{ENGLISH}</p>")
    assert (document.title, document.author) == ("Harbour reopens", "Ada Byron")


def test_scraps_of_markup_never_crash_extraction():
    rng = random.Random(3)
    scraps = ["<title>", "</title>", "<h1>", "</h1>", "<h2>", "<p>", '<a href="/">', '<a href="//[">', "<br>"]
    scraps += ['<time datetime="²">', '<div class="author date">', '<div class="breadcrumb">', " > ", ","]
    scraps += [
        " - ",
        "|",
        "_",
        "--",
        "By ",
        "作者：",
        "2024年",
        "3月5日",
        "东海网",
        "港口",
        "Harbour",
        "\x00",
    ]
    scraps += ["\x0b", "\ud800", "\ufffd", '<meta name="keywords" content=",">', '<div class="news-title">']
    for _ in range(400):
        document = extract("".join(rng.choices(scraps, k=rng.randrange(25))), "https://example.org/")
        assert f"{document.title}{document.author}{document.summary}{document.keywords}".encode()


def test_western_pages_load_nothing_heavy():
    code = f"import sys, crawler; crawler.extract({article()!r}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"scrapy", "trafilatura", "rjieba", "opencc", "docx", "pypdfium2", "aiohttp"} & set(
        loaded.split()
    )


class Notes(Parser):
    urls = r"/notes/"
    content_types = ("application/json",)

    def parse(self, page):
        return (
            None
            if page.text == "skip"
            else Document(title="*Note*", text=page.text[1:-1], source_type="note")
        )


class Broken(Parser):
    def parse(self, page):
        raise KeyError("price")


NOTES, BROKEN = (f"tests.extraction.test_routing.{name}" for name in ("Notes", "Broken"))


def test_a_users_parser_works_in_a_spawned_process_and_its_blanks_are_filled():
    page = Page(f'"{ENGLISH}"'.encode(), "https://example.org/notes/1", "application/json")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        document = pool.submit(extract_page, page, parsers=[BROKEN, NOTES]).result()
    assert (document.source_type, document.extractor, document.url) == ("note", NOTES, page.url)
    assert (document.lang, document.word_count) == ("en", len(ENGLISH.split()))
    assert document.markdown == f"# \\*Note\\*\n\n{ENGLISH}"


@pytest.mark.parametrize(("body", "path"), [(b'"a"', "other/1"), (b"skip", "notes/1")])
def test_a_parser_gets_only_its_own_urls_and_may_decline(body, path):
    with pytest.raises(PageError, match="no parser takes application/json"):
        extract(body, f"https://example.org/{path}", content_type="application/json", parsers=[NOTES])


def test_a_failing_parser_is_named():
    with pytest.raises(PageError, match=r"Broken failed: KeyError\('price'\)"):
        extract(article(), parsers=[BROKEN])


def test_control_characters_are_left_out():
    document = extract("<h1>Ti\x07des</h1><p>a\x01b&#27;c</p>")
    assert (document.title, document.text, document.markdown) == ("Tides", "abc", "# Tides\n\nabc")


def test_a_page_cut_off_in_a_meta_tag_is_read_quietly(capfd):
    assert (extract(b"<p>Hello</p><META").text, capfd.readouterr().err) == ("Hello", "")


@pytest.mark.parametrize(
    "wrong", [{"encoding": 5}, {"parsers": None}, {"url": 5}, {"content_type": b"text/html"}]
)
def test_an_argument_of_the_wrong_type_is_named(wrong):
    with pytest.raises(BadInputError, match=next(iter(wrong))):
        extract("<p>Tide</p>", **wrong)
