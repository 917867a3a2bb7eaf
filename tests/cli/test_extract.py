import gzip
import json

import typer
from typer.testing import CliRunner

from crawler import limits
from crawler.cli.extract import extract
from tests.extraction.samples import CHINESE, ENGLISH, article, pdf, word_file
from tests.extraction.server import serving

app = typer.Typer()
app.command()(extract)


def run(*arguments, **options):
    result = CliRunner(charset="ascii").invoke(
        app, list(map(str, arguments)), catch_exceptions=False, **options
    )
    return result, [json.loads(line) for line in result.stdout_bytes.decode().splitlines()]


def test_urls_files_and_folders_give_one_record_a_line_in_utf8(tmp_path):
    (tmp_path / "inner").mkdir()
    files = {
        "a.HTML": article(text=f"{CHINESE}\u2028").encode(),
        "b.html.gz": gzip.compress(article().encode()),
        "c.txt": ENGLISH.encode(),
        "inner/d.pdf": pdf(["Boats are back."]),
        "inner/e.docx": word_file(),
        "inner/~$e.docx": b"Word's lock file",
        "style.css": b"p {}",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    with serving() as site:
        result, records = run(f"{site.url}/page", tmp_path)
    assert (result.exit_code, result.stderr) == (0, "")
    assert [r["source_type"] for r in records] == ["web_page"] * 3 + ["text", "pdf", "docx"]
    assert (records[0]["url"], records[2]["file"]) == (f"{site.url}/page", str(tmp_path / "b.html.gz"))
    assert CHINESE.encode() in result.stdout_bytes


def test_a_bad_input_is_reported_and_the_others_go_on(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "bad.pdf").write_bytes(b"%PDF-1.4 nothing")
    (tmp_path / "cut.html.gz").write_bytes(gzip.compress(article().encode())[:40])
    (tmp_path / "bomb.html.gz").write_bytes(gzip.compress(b" " * 2 * limits.BODY_BYTES, 1))
    (tmp_path / "good.html").write_text(article())
    bad = ["missing.html", "empty", "bad.pdf", "cut.html.gz", "bomb.html.gz"]
    with serving() as site:
        result, records = run(*(tmp_path / name for name in bad), f"{site.url}/404", tmp_path / "good.html")
    assert result.exit_code == 2
    assert [record["text"] for record in records] == [ENGLISH]
    for name, line in zip([*bad, "HTTP 404"], result.stderr.splitlines(), strict=True):
        assert name in line


def test_standard_input_takes_a_url_and_an_encoding():
    page = article('<meta charset="utf-8"><link rel="canonical" href="/b">', text=CHINESE).encode("gbk")
    _, [record] = run("-", "--url", "https://example.org/a", "--encoding", "gbk", input=page)
    assert (record["text"], record["canonical"]) == (CHINESE, "https://example.org/b")
