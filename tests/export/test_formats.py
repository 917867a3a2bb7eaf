import csv
import json

import pytest
import yaml

from crawler.errors import BadInputError, UnavailableError
from crawler.export import export
from crawler.export.columns import RECORD_COLUMNS, names_in
from crawler.model.records import record_of


def record(**fields):
    return record_of({"id": "0" * 32, "url": "http://a.test/", "markdown": "# A"} | fields)


@pytest.mark.parametrize("title", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "  =1", "\r=1", "＝1"])
def test_no_cell_is_a_formula(tmp_path, title):
    export([record(title=title, keywords=["中文"], depth=1)], str(tmp_path / "a.CSV"))
    with (tmp_path / "a.CSV").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["title"], row["keywords"], row["depth"]) == (f"'{title}", '["中文"]', "1")


def test_a_record_is_one_line(tmp_path):
    export([record(text="a\nb\u2028c\x85d")], str(tmp_path / "a.jsonl"))
    (line,) = (tmp_path / "a.jsonl").read_text("utf-8").splitlines()
    assert json.loads(line)["text"] == "a\nb\u2028c\x85d"


def test_no_url_names_a_file_outside_the_folder(tmp_path):
    urls = [
        "http://../%2e%2e%2f%2e%2e%2fx",
        "http://a.test/" + "%E4%B8%AD" * 400,
        "http://[::1]:1/%00?/../..",
    ]
    export([record(url=url, id=str(n)) for n, url in enumerate(urls)], str(tmp_path / "out"))
    assert len(list(tmp_path.glob("out/*/*.md"))) == len(list(tmp_path.rglob("*.md"))) == 3


def test_an_export_that_fails_keeps_the_earlier_file(tmp_path):
    def failing():
        yield record()
        raise UnavailableError("gone")

    (tmp_path / "a.jsonl").write_text("earlier")
    with pytest.raises(UnavailableError):
        export(failing(), str(tmp_path / "a.jsonl"))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
    with pytest.raises(BadInputError, match=r"\.csv"):
        export([], str(tmp_path / "a.docx"))


def test_front_matter_is_yaml_whatever_the_title_holds(tmp_path):
    title = "".join(map(chr, range(0x250))) + " \u2028 \u2029 \ufeff\ufffe\uffff中文😀\n---\n"
    export([record(title=title)], str(tmp_path / "out"))
    (file,) = tmp_path.glob("out/*/*.md")
    assert yaml.safe_load(file.read_text("utf-8").split("---\n")[1])["title"] == title


@pytest.mark.parametrize("typed", ['"Title","word-count"', "['title', 'word_count']", "title，Word Count"])
def test_columns_are_read_as_people_type_them(typed):
    assert names_in(typed, RECORD_COLUMNS) == ["title", "word_count"]
