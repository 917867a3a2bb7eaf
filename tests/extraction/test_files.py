import struct
import sys
import tracemalloc
import zipfile
from io import BytesIO

import pytest
from lxml import html
from markdown_it import MarkdownIt

from crawler import extract
from crawler.errors import PageError
from crawler.extraction.files.docx import XML_BYTES
from tests.extraction.samples import CHINESE, ENGLISH, pdf, word_file

LINES = [
    "The harbour reopened on Monday after engineers finished repairing the",
    "lock gates, which had been shut since the storm of the previous month.",
    "Boats are back.",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_plain_text_is_read_however_it_was_saved(encoding, line_end):
    saved = f"\n港口重开  \n\n{CHINESE}\n\n\n\n完。\n".replace("\n", line_end).encode(encoding)
    document = extract(saved, content_type="text/plain")
    assert (document.title, document.text, document.lang) == ("港口重开", f"{CHINESE}\n\n完。", "zh")
    assert (document.source_type, document.warnings) == ("text", [])


def test_terminal_colours_and_no_break_spaces_are_dropped_from_plain_text():
    assert extract("\x1b[32mAll\xa0clear\x1b[0m\x00", content_type="text/plain").text == "All clear"


def test_plain_text_stays_text_in_markdown_and_html():
    text = "<script>x</script> &amp; *a* [b](c) `d`\n# e\n- f\n1. g\n> h\n===\n\n    i_j_ \\ ![k](l)\n~~~"
    document = extract(text, content_type="text/plain")
    for rendered in (MarkdownIt().render(document.markdown), document.html.replace("<br>", " ")):
        tree = html.fragment_fromstring(rendered, "div")
        assert {element.tag for element in tree.iterdescendants()} == {"p"}
        assert " ".join(tree.itertext()).split() == text.split()


def test_a_pdf_gives_paragraphs_and_its_properties():
    info = "/Title (Harbour report) /Author (Ada Byron) /CreationDate (D:20240305101500Z)"
    document = extract(pdf([*LINES, "- 1 -"], ["<b>Second</b> page."], info=info))
    assert document.text == f"{' '.join(LINES)}\n\n<b>Second</b> page."
    assert (document.title, document.author, document.published) == (
        "Harbour report",
        "Ada Byron",
        "2024-03-05",
    )
    assert (document.source_type, document.content_type, document.encoding) == (
        "pdf",
        "application/pdf",
        None,
    )
    assert document.markdown.startswith("# Harbour report\n\n")
    assert "<b>" not in document.html


def test_a_file_name_is_not_a_pdfs_title():
    document = extract(pdf(["Harbour report", *LINES], info="/Title (Microsoft Word - draft3.doc)"))
    assert (document.title, document.text) == ("Harbour report", " ".join(LINES))


def test_a_pdf_without_text_says_so():
    assert "no text layer" in extract(pdf([])).warnings[0]


def test_a_docx_file_keeps_its_structure():
    document = extract(word_file())
    assert (document.title, document.author, document.source_type) == ("Harbour report", "Ada Byron", "docx")
    assert document.text.startswith(ENGLISH)
    tree = html.fromstring(MarkdownIt().enable("table").render(document.markdown))
    found = [tree.findtext(f".//{path}") for path in ("h1", "h2", "ul/li", "ol/li", "td")]
    assert found == ["Harbour report", "Costs", "Oak <planks>", "Drain the lock", "Gate"]


@pytest.mark.parametrize("file", [pdf(LINES), word_file()], ids=["pdf", "docx"])
def test_a_truncated_file_is_a_page_error(file):
    with pytest.raises(PageError, match="damaged"):
        extract(file[: len(file) // 4])


@pytest.mark.parametrize(
    ("file", "module"), [(pdf(LINES), "pypdfium2"), (word_file(), "docx")], ids=["pdf", "docx"]
)
def test_a_missing_reader_is_named(file, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(PageError, match=f"needs the module {module}"):
        extract(file)


@pytest.mark.parametrize("lies_about_its_size", [False, True])
def test_a_zip_bomb_is_refused_in_bounded_memory(lies_about_its_size):
    file = BytesIO()
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("word/document.xml", "w") as part,
    ):
        for _ in range(100):
            part.write(b" " * 2**20)
    bomb = file.getvalue()
    if lies_about_its_size:
        bomb = bomb.replace(struct.pack("<I", 100 * 2**20), struct.pack("<I", 1000))
    tracemalloc.start()
    try:
        with pytest.raises(PageError, match="damaged" if lies_about_its_size else "more than 20 MiB"):
            extract(bomb)
        assert tracemalloc.get_traced_memory()[1] < 3.5 * XML_BYTES
    finally:
        tracemalloc.stop()
