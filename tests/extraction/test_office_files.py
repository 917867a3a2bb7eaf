import contextlib
import runpy
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler import extract
from crawler.errors import PageError
from crawler.extraction.files import zips
from tests.extraction.samples import pdf
from tests.support.files import excel, slides, word, zipped
from tests.support.gold import GOLD, needs_gold

TABLE = "| 名称 | 数量 |\n| --- | --- |\n| 阀门 | 12 |"
ROWS = [["清单"], [], ["名称", "数量"], ["阀门", 12]]
HTML = "<meta charset=gbk><table><tr><td><p>名称<td>数量<tr><td>阀门<td>12</table>"


def gbk(text):
    return "".join(f"\\'{byte:x}" for byte in text.encode("gbk"))


def rtf_row(*cells):
    return r"\trowd\cellx1\cellx2 " + "".join(rf"{gbk(one)}\cell " for one in cells) + r"\row "


def open_document(kind, body):
    namespaces = " ".join(f'xmlns:{name}="urn:oasis:{name}"' for name in ("office", "table", "text"))
    padding = '<table:table-cell table:number-columns-repeated="1000"/>' * (kind == "spreadsheet")
    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>".format
    rows = "".join(
        f"<table:table-row>{''.join(map(cell, row))}{padding}</table:table-row>" for row in ROWS[2:]
    )
    content = f"<office:{kind}>{body}<table:table>{rows}</table:table></office:{kind}>"
    xml = f"<office:document-content {namespaces}><office:body>{content}</office:body></office:document-content>"
    return {"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": xml}


EXCEL_XML = (
    '<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet><Table>'
    "<Row><Cell><Data>名称</Data></Cell><Cell><Data>数量</Data></Cell></Row>"
    "<Row><Cell><Data>阀门</Data></Cell><Cell><Data>12</Data></Cell></Row></Table></Worksheet></Workbook>"
)
FILES = {
    "xlsx": (excel(ROWS), None),
    "pptx": (slides(f"# 清单\n\n{TABLE}"), "application/octet-stream"),
    "odt": (zipped(open_document("text", "<text:h>清单</text:h>")), None),
    "ods": (zipped(open_document("spreadsheet", "")), "application/zip"),
    "rtf": (
        rf"{{\rtf1\ansi\ansicpg936 {gbk('清单')}\par {rtf_row('名称', '数量')}{rtf_row('阀门', '12')}}}".encode(),
        None,
    ),
    "csv": ("采购清单，第一批\r\n\r\n名称;数量\r\n阀门;12\r\n".encode("utf-8-sig"), "text/csv"),
    "doc": (HTML.encode("gbk"), "application/msword"),
    "xls": (EXCEL_XML.encode(), "application/vnd.ms-excel"),
    "zip": (zipped({"资料/内层.zip": zipped({"清单.xlsx": excel(ROWS)})}, zipfile.ZIP_DEFLATED), None),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_table_comes_out_as_markdown(kind):
    body, content_type = FILES[kind]
    document = extract(body, content_type=content_type)
    assert document.source_type == kind and TABLE in document.markdown.replace("**", "")


def test_a_zip_names_its_members_and_says_which_it_cannot_read():
    document = extract(
        zipped({"招标文件.docx": word("质保期三年"), "图纸.dwg": b"AC10\0", "坏.xlsx": excel(ROWS)[:900]})
    )
    assert document.text.split() == ["招标文件.docx", "质保期三年", "图纸.dwg", "坏.xlsx"]
    assert [warning.split()[0] for warning in document.warnings[:2]] == ["图纸.dwg", "坏.xlsx"]


def test_a_zip_is_read_within_its_limits():
    nested = zipped({"a.txt": "innermost"})
    for _ in range(zips.DEPTH):
        nested = zipped({"a.zip": nested})
    assert "deep" in extract(nested).warnings[0]
    bomb = bytearray(zipped({"a.pdf": pdf(["x"]) + bytes(10**5)}, zipfile.ZIP_DEFLATED))
    size = bomb.rindex(b"PK\x01\x02") + 24
    bomb[size : size + 4] = (zips.UNPACKED_BYTES + 1).to_bytes(4, "little")
    assert "unpacks to more than" in extract(bytes(bomb)).warnings[0]


def test_an_outside_reference_is_not_read(tmp_path):
    (secret := tmp_path / "secret").write_text("hunter2")
    members = open_document("text", "<text:p>&x;</text:p>")
    members["content.xml"] = f'<!DOCTYPE d [<!ENTITY x SYSTEM "{secret.as_uri()}">]>{members["content.xml"]}'
    assert "hunter2" not in extract(zipped(members)).text


@settings(max_examples=150)
@given(st.sampled_from(list(FILES.values())), st.floats(0, 1), st.binary(max_size=20), st.booleans())
def test_a_damaged_file_gives_text_or_a_page_error(file, where, noise, is_cut):
    body, content_type = file
    at = int(where * len(body))
    with contextlib.suppress(PageError):
        document = extract(
            body[:at] + noise + (b"" if is_cut else body[at + len(noise) :]), content_type=content_type
        )
        assert document.text.encode().decode() == document.text


def drawn(*pages):
    """A PDF whose pages are these drawing commands."""
    file = pdf(*([f"{number:x>2000}"] for number in range(len(pages))))
    for number, commands in enumerate(pages):
        line = f"BT /F1 10 Tf 14 TL 50 750 Td ({number:x>2000}) Tj T* ET"
        file = file.replace(line.encode(), commands.ljust(len(line)).encode())
    return file


def text(words, x, y, size=10):
    return f"BT /F1 {size} Tf {x} {y} Td ({words}) Tj ET "


def test_a_pdf_has_headings_and_ruled_tables_and_no_running_heads():
    grid = "50 500 200 40 re 50 520 m 250 520 l 150 500 m 150 540 l S "
    cells = text("Gate", 55, 526) + text("Cost", 155, 526) + text("North", 55, 506) + text("12", 155, 506)
    frame = "40 395 300 20 re S " + text("A framed note is no table.", 50, 401)
    pages = [
        text("Harbour board", 50, 770)
        + text(f"Chapter {number}", 50, 700, 16)
        + text(f"The {['first', 'second', 'third'][number - 1]} gate was repaired in the spring.", 50, 670)
        + (grid + cells + frame) * (number == 2)
        + text(f"Page {number} of 3", 280, 40)
        for number in (1, 2, 3)
    ]
    markdown = extract(drawn(*pages)).markdown
    assert (
        markdown.count("Harbour board") == 1 and "Page" not in markdown and markdown.count("## Chapter") == 3
    )
    assert "| Gate | Cost |\n| --- | --- |\n| North | 12 |\n\nA framed note is no table." in markdown


def test_lines_that_a_form_repeats_on_each_page_are_no_running_heads():
    pages = [[f"Lot {number}", "Unit: piece", "Origin: any", f"Item {'abc'[number]}"] for number in range(3)]
    assert extract(pdf(*pages)).markdown.count("Unit: piece") == 3


@needs_gold
def test_nine_in_ten_real_office_files_are_read():
    shares = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "office_files.py"))["shares"]
    found = shares(GOLD / "formats" / "office")
    assert sum(share >= 0.9 for share in found.values()) >= 0.9 * len(found)
