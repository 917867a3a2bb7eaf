"""A table of sources gives the same lists however it was saved."""

import zipfile

import pytest

from crawler.errors import BadInputError
from crawler.inputs.order import read_order

ONE, TWO = "https://a.example.org/tzgg/", "https://b.example.org/list?id=1"
WANTED = [("发改委", ONE), ("市 财政局", TWO)]


def sources_in(path):
    order = read_order({"sources": str(path)})
    assert [(seed.source, seed.url) for seed in order.seeds] == [
        (s.name, s.url) for s in order.options.sources
    ]
    return [(source.name, source.url) for source in order.options.sources], order.problems


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        f"name,url\n发改委,{ONE}\n市 财政局,{TWO}\n",
        f"监测清单,,,\r\n\r\n序号,地区,网站名称,列表页网址\r\n1,省级,发改委,{ONE}\r\n,,,\r\n2,市级,市 财政局,{TWO}\r\n",
        f'"URL ";"Name"\n"{ONE}";" 发改委"\n{TWO};市 财政局',
        f"1\t发改委\t{ONE}\n2\t市 财政局\t{TWO}",
        f"# mine\n发改委 {ONE}\n{TWO}  市 财政局\n",
        f"发改委，{ONE}\n市 财政局，{TWO}",
    ],
)
def test_the_names_come_out_right(tmp_path, text, encoding):
    (path := tmp_path / "sites.csv").write_bytes(text.encode(encoding))
    assert sources_in(path) == (WANTED, [])


def test_western_names_are_not_taken_for_chinese(tmp_path):
    (path := tmp_path / "sites.csv").write_bytes(f"name;url\nPréfecture de la région;{ONE}".encode("cp1252"))
    assert sources_in(path)[0] == [("Préfecture de la région", ONE)]


def test_a_workbook_is_read(tmp_path):
    space = "http://schemas.openxmlformats.org"
    rows = "".join(
        "<row>" + "".join(f'<c t="inlineStr"><is><t>{cell}</t></is></c>' for cell in row) + "</row>"
        for row in [("清单",), ("名称", "网址"), *WANTED]
    )
    with zipfile.ZipFile(path := tmp_path / "sites.xlsx", "w") as book:
        kinds = f"{space}/officeDocument/2006/relationships"
        relations = '<Relationships><Relationship Id="a" Type="{}" Target="{}"/></Relationships>'.format
        book.writestr("_rels/.rels", relations(f"{kinds}/officeDocument", "xl/workbook.xml"))
        book.writestr("xl/_rels/workbook.xml.rels", relations(f"{kinds}/worksheet", "worksheets/1.xml"))
        book.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns:r="{kinds}"><sheets><sheet name="S" r:id="a"/></sheets></workbook>',
        )
        book.writestr("xl/worksheets/1.xml", f"<worksheet><sheetData>{rows}</sheetData></worksheet>")
    assert sources_in(path) == (WANTED, [])
    path.write_text("no workbook")
    with pytest.raises(BadInputError, match="is no workbook"):
        sources_in(path)


def test_a_bad_row_is_named_and_the_others_go_on(tmp_path):
    (path := tmp_path / "s.csv").write_text(f"name,url\n坏的,待补充\n,{ONE}\n又一次,{ONE}\n", "utf-8")
    found, problems = sources_in(path)
    assert found == [("a.example.org/tzgg", ONE)]
    assert [problem.partition(": ")[0] for problem in problems] == ["s.csv, line 2", "s.csv, line 4"]


def test_a_source_takes_a_sites_options(tmp_path):
    config = tmp_path / "crawl.toml"
    config.write_text(f"[[sources]]\nname = 'A'\nurl = '{ONE}'\ndelay = 3\ndepth = 2\nfollow = '/n/'\n")
    options = read_order({"config": str(config)}).options
    assert options.for_host("a.example.org").delay == 3
    assert (options.sources[0].depth, options.sources[0].follow) == (2, ["/n/"])
    config.write_text(f"[[sources]]\nurl = '{ONE}'\nfolow = 'x'\n")
    with pytest.raises(BadInputError, match="did you mean 'follow'"):
        read_order({"config": str(config)})
