import re
from pathlib import PureWindowsPath
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

import crawler
from crawler import extract
from crawler.export.file_names import distinct_names, folder_name, with_local_links
from crawler.html.file_names import file_name, name_in_header
from tests.extraction.samples import article

URL = "https://www.example.org/news/1.html"


def found(**parts):
    items = extract(article(**parts), URL).attachments
    return [(item["url"].removeprefix("https://www.example.org"), item["name"]) for item in items]


@pytest.mark.parametrize(
    ("markup", "url", "name"),
    [
        ('<a href="a.PDF#page=2">The plan</a>', "/news/a.PDF", "The plan"),
        ('<a href="/download.jsp?id=7">清单.xls (20 KB)</a>', "/download.jsp?id=7", "清单.xls"),
        ('<p>附件：<a href="/x.do?k=ab">申报表</a></p>', "/x.do?k=ab", "申报表"),
        ('<p>附件：<a href="/scan.jpg">点击下载</a></p>', "/scan.jpg", "scan.jpg"),
        ('<a href="/f/ab" download="b.txt">Get</a>', "/f/ab", "b.txt"),
        ('<object data="/o.pdf"></object>', "/o.pdf", "o.pdf"),
        ('<embed src="/show/k" type="application/pdf">', "/show/k", "k"),
        ('<div pdfsrc="/u/p.pdf"></div>', "/u/p.pdf", "p.pdf"),
        ('<iframe src="/web/viewer.html?file=%2Fv%20w.pdf"></iframe>', "/v%20w.pdf", "v w.pdf"),
        ("<a href='/download.php?file=a/b.zip'>here</a>", "/download.php?file=a/b.zip", "b.zip"),
        ("""<script>var f = '<a href="./P02.doc">表.doc</a>';</script>""", "/news/P02.doc", "表.doc"),
        ("""<script>PDFObject.embed("/e.pdf", "#box")</script>""", "/e.pdf", "e.pdf"),
        ("""<a href="javascript:;" onclick="save('/s.docx')">Form</a>""", "/s.docx", "Form"),
        ('<a href="https://files.example.net/a.pdf">Plan</a>', "https://files.example.net/a.pdf", "Plan"),
        ('<p>附件：<a href="https://example.com/a.pdf">Plan</a>', "https://example.com/a.pdf", "Plan"),
    ],
)
def test_an_attachment_is_found_below_the_text(markup, url, name):
    assert found(bottom=f"<div>{markup}</div>") == [(url, name)]


@pytest.mark.parametrize(
    "markup",
    [
        '<footer><a href="/terms.pdf">Terms</a></footer>',
        '<div class="side sidebar"><ul><li><a href="/guide.doc">Guide</a></ul></div>',
        '<p><a href="/downloads/">Downloads</a> <a href="/download/2024.html">附件下载</a></p>',
        '<p><a href="https://journal.example.com/paper.pdf">Byron (1843)</a></p>',
        '<p><a href="/wiki/File:Map.pdf">File:Map.pdf</a> <a href="/big.jpg"><img src="/small.jpg"></a></p>',
        """<script>w('<a href="' + path + '">' + name + '</a>'); x = base + "/y.pdf"</script>""",
        """<a href="#" onclick="remove('/s.docx')">删除</a>""",
    ],
)
def test_what_only_looks_like_one_is_left_out(markup):
    assert found(bottom=markup) == []


def test_a_frame_that_is_named_after_its_sidebar_still_holds_content():
    html = '<title>Notice</title><div class="with-sidebar"><h1>Notice</h1><embed src="/a.pdf"></div>'
    assert len(extract(html, URL).attachments) == 1


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ('attachment; filename="a \\"b\\".pdf"', 'a "b".pdf'),
        (f"attachment; filename=x.doc; filename*=UTF-8''{quote('清单+1.doc')}", "清单+1.doc"),
        (f"inline;FileName={quote('招标 文件.doc').replace('%20', '+')}", "招标 文件.doc"),
        (f"attachment; filename={quote('招标文件.doc', encoding='gbk')}", "招标文件.doc"),
        *(
            (f'attachment; filename="{"招標診斷.doc".encode(e).decode("latin-1")}"', "招標診斷.doc")
            for e in ("gbk", "utf-8")
        ),
        ('attachment; filename="r\xe9sum\xe9s 100%.pdf"', "résumés 100%.pdf"),
        ('attachment; filename="=?utf-8?B?5riF5Y2VLnhscw==?="', "清单.xls"),
        ('attachment; filename="..\\..\\etc/passwd"', "passwd"),
        ("attachment", None),
        *((f"attachment; filename={quote(name)}", name) for name in ("план.doc", "Größe.doc", "תכנית.doc")),
    ],
)
def test_a_name_is_read_as_servers_send_it(header, name):
    assert name_in_header(header) == name


def test_a_name_without_an_ending_gets_its_kinds():
    assert file_name(None, "Plan v1.2", "http://a.example/x?id=1", "application/pdf") == "Plan v1.2.pdf"
    assert file_name(None, None, "http://a.example/get.jsp?id=1", "application/msword") == "get.doc"


NAMES = st.lists(st.sampled_from([*"./\\: aA*\0\n招", "..", "CON", "nul", ".pdf", " (2)", "长" * 90])).map(
    "".join
)


@given(st.lists(NAMES, max_size=6))
def test_saved_names_are_distinct_single_steps_that_windows_takes(names):
    saved = distinct_names(names)
    assert len({name.casefold() for name in saved}) == len(names)
    for name in [*saved, *(folder_name({"title": one, "published": None, "id": "ab" * 8}) for one in names)]:
        assert not re.search(r'[<>:"/\\|?*\0-\x1f]|[. ]$|^$', name) and len(name.encode()) < 256
        assert not PureWindowsPath(name).is_reserved()


def test_markdown_links_to_the_copies():
    copies = {"http://a.example/b(1).pdf": "../f/b (1).pdf", "http://a.example/c.pdf": "../f/c.pdf"}
    text = r"[b](http://a.example/b\(1\).pdf#page=2) [d](http://a.example/c.pdf2)"
    assert with_local_links(text, copies) == (
        "[b](../f/b%20%281%29.pdf#page=2) [d](http://a.example/c.pdf2)\n\n- [c.pdf](../f/c.pdf)"
    )


def test_a_paper_on_a_public_host_is_no_attachment_of_a_page_on_a_private_one():
    links = (
        "https://papers.example.edu/a.pdf",
        "https://assets.example.com/downloads/4/en/",
        "http://10.0.0.3/b.pdf",
    )
    html = "<article><h1>Reading</h1>" + "".join(
        f'<p>See <a href="{url}">this work</a>.</p>' for url in links
    )
    assert [one["url"] for one in crawler.extract(html, "http://10.0.0.2/").attachments] == [links[2]]
