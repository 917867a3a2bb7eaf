"""What lies past Excel's limits, and text that a writer could take for something else."""

import openpyxl

from crawler.export import export, xlsx


def test_what_does_not_fit_is_cut_or_carried_over_and_reported(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(xlsx, "SHEET_ROWS", 4)
    monkeypatch.setattr(xlsx, "SHEET_LINKS", 2)
    rows = [{"url": f"http://a.test/{number}", "text": "😀" * 20_000} for number in range(5)]
    export(rows, str(tmp_path / "a.xlsx"), {"url": "text", "text": "text"})
    first, second, notes = openpyxl.load_workbook(tmp_path / "a.xlsx")
    urls = [row[0] for sheet in (first, second) for row in sheet.values]
    assert urls == ["url", *(row["url"] for row in rows[:3]), "url", *(row["url"] for row in rows[3:])]
    assert len(first["B2"].value.encode("utf-16-le")) // 2 <= xlsx.CELL_CHARACTERS
    assert [row[0] for row in notes.values] == caplog.messages and len(caplog.messages) == 3


def test_text_stays_text(tmp_path):
    texts = ["=1+1", "{=A1}", "@SUM(1)", "007", "<r><t>x</t></r>", "file:///etc/passwd", "a & <b>"]
    export([{"text": text} for text in texts], str(tmp_path / "a.xlsx"), {"text": "text"})
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"][1:]
    assert [(cell.value.strip(), cell.data_type, cell.hyperlink) for cell in cells] == [
        (t, "s", None) for t in texts
    ]


def test_files_are_listed_by_name_and_the_cell_leads_to_the_first(tmp_path):
    files = [{"name": f"附件{number}.doc", "url": f"http://a.test/{number}"} for number in (1, 2)]
    export([{"attachments": files}], str(tmp_path / "a.xlsx"), {"attachments": "json"})
    cell = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A2"]
    assert cell.value.splitlines() == ["附件1.doc http://a.test/1", "附件2.doc http://a.test/2"]
    assert cell.hyperlink.target == "http://a.test/1"
