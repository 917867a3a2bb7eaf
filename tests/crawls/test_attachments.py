"""A notice site whose content is in its files, crawled twice in each mode."""

import random
import re
from urllib.parse import quote, unquote

from crawler.store.schema import PIECES
from tests.extraction.samples import pdf
from tests.support.commands import printed_by
from tests.support.files import excel, word, zipped
from tests.support.web import Reply, page, redirect

LARGE = pdf(["Survey of the quay wall, with soundings"], info="/CreationDate (D:20190301)")
LARGE += (
    b"\n%"
    + random.Random(1).randbytes(17 * 2**20).replace(b"\n", b" ")
    + b"\n"
    + LARGE[LARGE.rindex(b"startxref") :]
)
FILES = {
    "申报表.docx": word("附件1", "本次采购己内酰胺六百件，交货地点为江城市。"),
    "清单.xlsx": excel([["名称", "数量"], ["减压阀", 200]]),
    "全套资料.zip": zipped({"招标文件.docx": word("戊二醛消毒液的技术要求")}),
    "网页另存.doc": "<html><meta charset=utf-8><body><p>磷酸铁锂采购要求</p></body></html>".encode(),
    "图纸.rar": b"Rar!\x1a\x07\x00" + bytes(50),
    "损坏.docx": word("never read")[:2000],
    "survey.pdf": LARGE,
    "plan.pdf": pdf(["The dredging plan"]),
    "budget.pdf": pdf(["The lighthouse budget"]),
    "Minutes.docx": word("The minutes of the breakwater committee"),
    "drawings.zip": zipped({"a.txt": "The pontoon drawings"}),
    "scan.png": b"\x89PNG\r\n\x1a\n" + bytes(80),
}


def sent(name, header):
    return Reply(
        FILES[name], headers={"Content-Disposition": header}, content_type="application/x-msdownload"
    )


def notice(number, body):
    dated = f'<meta property="article:published_time" content="2026-03-0{number}">'
    return page(f"Notice {number}", head=dated, body=body)


def notice_site(serve):
    file_host = serve({"/robots.txt": Reply("User-agent: *\nDisallow: /secret", content_type="text/plain")})
    file_host.pages["/store/9"] = Reply(FILES["budget.pdf"], content_type="application/pdf")
    names = list(FILES)[:6]
    links = "".join(f'<li><a href="/download.jsp?id={n}">下载</a></li>' for n in range(len(names)))
    site = serve(
        {
            # A plain link in the menu reaches the zip before its notice does.
            "/": page("Home", "/n/drawings.zip", "/n/1", "/n/2", "/n/3"),
            "/n/1": notice(1, f"<p>附件：</p><ul>{links}</ul>"),
            "/n/2": notice(
                2,
                '<iframe src="/pdfjs/viewer.html?file=%2Ff%2Fsurvey.pdf"></iframe><p><img src="/f/scan.png"></p>'
                """<script>document.write('<a href="/f/P020.pdf">plan.pdf</a>')</script>""",
            ),
            "/n/3": notice(
                3,
                '<p>See the <a href="/f/moved.pdf">budget</a>, the <a href="/n/drawings.zip">drawings</a>, '
                f'the <a href="{file_host.url("/secret.pdf")}">bids</a>, <a href="/f/huge.pdf">the map</a> '
                'and <a href="/download?topic=7">how to download</a> them.</p>',
            ),
            "/download?topic=7": page("How to download"),
            "/f/survey.pdf": Reply(LARGE, content_type="application/pdf"),
            "/f/huge.pdf": lambda _: Reply(
                iter([b"%PDF-1.4" + bytes(2**20)] * 40), content_type="application/pdf"
            ),
            "/f/P020.pdf": Reply(FILES["plan.pdf"], content_type="application/pdf"),
            "/f/scan.png": Reply(FILES["scan.png"], content_type="image/png"),
            "/f/moved.pdf": redirect(file_host.url("/store/9")),
            "/n/drawings.zip": Reply(FILES["drawings.zip"], content_type="application/zip"),
        }
    )
    for number, name in enumerate(names):
        written = name.encode("gbk").decode("latin-1") if number % 2 else quote(name)
        site.pages[f"/download.jsp?id={number}"] = sent(name, f'attachment; filename="{written}"')
    return site, file_host


def test_attachments_are_fetched_read_tied_kept_and_handed_over(project, serve):
    site, file_host = notice_site(serve)
    options = {"depth": 1, "follow": "/n/", "keep": r"/n/\d", "images": "true", "allow_private": "true"}
    project.crawl(site.url(), **options, max_file_mb=20)

    records = project.records()
    notices = {record["title"]: record for record in records if not record["file_name"]}
    files = {record["file_name"]: record for record in records if record["file_name"]}
    assert set(notices) == {"Notice 1", "Notice 2", "Notice 3"}
    assert set(files) == set(FILES) - {"Minutes.docx"}
    for record in notices.values():
        for item in (item for item in record["attachments"] if item["size"]):
            file = files[item["name"]]
            assert (item["size"], item["content_type"]) == (len(FILES[item["name"]]), file["content_type"])
            assert (file["attached_to"], file["published"]) == (record["url"], record["published"])
    assert [item["size"] is None for item in notices["Notice 3"]["attachments"]] == [False, False, True, True]
    assert files["申报表.docx"]["title"] == "Notice 1"
    assert "| 减压阀 | 200 |" in files["清单.xlsx"]["markdown"]
    assert "damaged" in files["损坏.docx"]["warnings"][0]
    assert "reads no application/vnd.rar" in files["图纸.rar"]["warnings"][0]
    assert "max_file_mb" in str(project.why(site.url("/f/huge.pdf")))
    assert not file_host.fetched["/secret.pdf"] and not any("viewer" in path for path in site.fetched)

    for query, number in {"己内酰胺": 1, "戊二醛": 1, "磷酸铁锂": 1, "soundings": 2, "pontoon": 3}.items():
        assert site.url(f"/n/{number}") in printed_by(project, "search", f"{query} after:2026-01-01")

    printed_by(project, "export", "--files", "saved", "-o", "notes/")
    saved = list((project.folder / "saved").glob("*/*"))
    assert {path.name: path.read_bytes() for path in saved} == {name: FILES[name] for name in files}
    assert {path.parent.name[:19] for path in saved} == {f"2026-03-0{n} Notice {n}" for n in (1, 2, 3)}
    linked = {
        (note.parent / unquote(path)).resolve()
        for note in (project.folder / "notes").glob("*/n-[123]-*.md")
        for path in re.findall(r"\]\((\.\./[^)]+)\)", note.read_text("utf-8"))
    }
    assert linked == set(saved)

    site.pages["/f/P020.pdf"] = Reply(
        pdf(["The dredging plan"], info="/Subject (2)"), content_type="application/pdf"
    )
    site.pages["/download.jsp?id=0"] = page("Please try later")
    project.crawl(site.url(), **options, max_file_mb=20)
    assert [(one["file_name"], one["change"]) for one in project.records(changes=True)] == [
        ("plan.pdf", "changed")
    ]
    assert len(project.records()) == len(records)

    assert "Deleted 4 pages" in printed_by(project, "delete", "--match", "/n/2$")
    with project.open() as crawl:
        assert not crawl.search("soundings") and crawl.search("pontoon")
        assert not crawl._backends.store.count(PIECES, {"crawl": "default"})
    assert sum(path.stat().st_size for path in project.folder.glob("crawl-data/store.*")) < 2**21


def test_files_that_were_not_announced_or_not_there_at_first_join_their_page(embedded, serve):
    links = '<a href="/get/77">Minutes</a>, <a href="/download?id=1">drawings</a> and <a href="/download?id=2">plan</a>'
    site = serve(
        {
            "/": notice(
                4, f"<p>The board met on Monday, and its {links} are now public for all to read.</p>"
            ),
            "/get/77": Reply(FILES["Minutes.docx"], content_type=None),
            "/download?id=1": page("Busy"),
            "/download?id=2": '<meta http-equiv="refresh" content="0;url=/plan.pdf">',
            "/plan.pdf": Reply(FILES["plan.pdf"], content_type="application/pdf"),
        }
    )
    embedded.crawl(site.url())
    assert {item["name"] for item in embedded.pages()["/"]["attachments"]} == {"Minutes.docx", "plan.pdf"}

    site.pages["/download?id=1"] = Reply(FILES["drawings.zip"], content_type="application/zip")
    embedded.crawl(site.url())
    with embedded.open() as crawl:
        assert crawl.reprocess()["updated"] == 0
    pages = embedded.pages()
    assert {item["name"] for item in pages.pop("/")["attachments"]} == {
        "Minutes.docx",
        "plan.pdf",
        "drawings.zip",
    }
    assert {(one["attached_to"], one["published"]) for one in pages.values()} == {(site.url(), "2026-03-04")}
