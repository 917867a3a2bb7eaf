"""One site through four runs, with known edits in between."""

import gzip
import hashlib
import json
from contextlib import closing
from types import SimpleNamespace

import pytest
from warcio import ArchiveIterator

from crawler.errors import BadInputError
from crawler.export import export
from crawler.store.schema import FINGERPRINTS, HASHES, SNAPSHOTS, VERSIONS
from tests.support.web import Reply, Site, page, prose, redirect, text_file

PRICE = "今天上午，市图书馆举办了古籍修复展览。门票每张{}元，学生半价。工作人员现场演示了补纸、压平和装订的全过程。"
STORY = prose("story", 9)
LINKED = ["/hub", "/price", "/counter", "/plain", "/dies", "/flaky", "/moves", "/story", "/dated", "/lists"]
NO_RETRIES = ["-s", "RETRY_TIMES=0"]
PIPELINE = """
class Noting:
    def process_item(self, item):
        return item | {"noted": item["title"], "summary": "edited"}
"""


def tagged(html):
    tag = f'"{hashlib.sha256(html.encode()).hexdigest()[:8]}"'
    return lambda hit: (
        Reply(status=304) if hit.headers["If-None-Match"] == tag else Reply(html, headers={"ETag": tag})
    )


def counter(hit, views=iter(range(1000))):  # noqa: B008
    # The two extractors keep different parts of this.
    figure = '<figure><img src="/a.png"><figcaption>A caption, written in May.</figcaption></figure>'
    listed = f"{figure}<aside>An aside of some length, which one may keep.</aside><p>{prose('below')}</p>"
    return page("Counter", body=listed).replace("</body>", f"<footer>Views: {next(views)}</footer></body>")


def sitemap(site, date):
    def late(hit):
        entry = f"<url><loc>{site.url('/listed')}</loc><lastmod>{date}</lastmod></url>"
        return Reply(f"<urlset>{entry}</urlset>", content_type="application/xml", wait=1.5 * (date > "2021"))

    return late


@pytest.fixture(scope="module")
def runs(lasting_project):
    project, seen = lasting_project, {}

    def run(number, flags=(), **options):
        site.forget()
        done = project.crawl(site.url(), flags=[*NO_RETRIES, *flags], **options)
        seen[number] = SimpleNamespace(
            changes={path: record.change for path, record in project.pages(changes=True).items()},
            pages=project.pages(),
            hits={hit.path: hit for hit in site.log if hit.path != "/robots.txt"},
            summary=done.stderr.splitlines()[-1],
        )

    modified = "Wed, 01 Jan 2020 00:00:00 GMT"
    with closing(Site()) as site:
        site.pages |= {
            "/": tagged(page("Home", *LINKED, "/unlinked", "/listed")),
            "/robots.txt": text_file(f"Sitemap: {site.url('/map.xml')}"),
            "/map.xml": sitemap(site, "2020-01-01"),
            "/hub": tagged(page("Hub", "/behind", "/copy", "/reprint")),
            "/price": tagged(page("展览", text=PRICE.format(30))),
            "/counter": counter,
            "/plain": page("Plain"),
            "/story": tagged(page("Story", text=STORY)),
            "/copy": tagged(page("Copy", text=STORY)),
            "/reprint": tagged(
                page("Reprint", text=f"From our friends at the Daily. {STORY} Read more with us.")
            ),
            "/dated": lambda hit: (
                Reply(status=304)
                if hit.headers["If-Modified-Since"] == modified
                else Reply(page("Dated"), headers={"Last-Modified": modified})
            ),
            **{
                f"/{name}": tagged(page(name))
                for name in ("behind", "dies", "flaky", "moves", "unlinked", "listed", "lists")
            },
        }
        first = dict(site.pages)
        # The story is fetched before its copies, which lie a hop deeper behind a slow page.
        site.pages["/hub"] = lambda hit: Reply(**vars(first["/hub"](hit)) | {"wait": 1.0})
        run(1, host_concurrency=1)

        site.pages |= {
            "/": tagged(page("Home", *LINKED, "/listed", "/fresh")),
            "/hub": first["/hub"],
            "/price": tagged(page("展览", text=PRICE.format(45))),
            "/unlinked": tagged(page("unlinked", text=prose("rewritten"))),
            "/fresh": tagged(page("fresh")),
            "/dies": Reply(status=410),
            "/story": Reply(status=404),
            "/flaky": Reply(status=500),
            "/moves": redirect("/moved", 301),
            "/moved": tagged(page("moves")),
        }
        (project.folder / "noting.py").write_text(PIPELINE)
        run(2, ["-O", "feed.jsonl"])

        with project.open() as crawl:
            found = len(crawl.search("aside OR caption"))
            reprocessed = crawl.reprocess("trafilatura")
            reprocessed["found"] = found, len(crawl.search("aside OR caption"))
        after_reprocess = project.pages(), {p: r.change for p, r in project.pages(changes=True).items()}
        site.pages |= {path: first[path] for path in ("/price", "/dies", "/flaky")}
        run(3)

        site.pages |= {
            "/map.xml": sitemap(site, "2022-02-02"),
            "/listed": tagged(page("listed", text=prose(4))),
        }
        run(4, ["-s", 'ITEM_PIPELINES={"noting.Noting": 400}'], revisit="due")
        yield SimpleNamespace(
            project=project, site=site, seen=seen, reprocessed=reprocessed, after_reprocess=after_reprocess
        )


def test_changes_are_exactly_the_new_changed_and_gone_pages(runs):
    assert set(runs.seen[1].changes.values()) == {"new"}
    assert runs.seen[2].changes == {
        **dict.fromkeys(("/fresh", "/moved"), "new"),
        **dict.fromkeys(("/price", "/unlinked"), "changed"),
        **dict.fromkeys(("/dies", "/story", "/moves"), "gone"),
    }
    assert "new 2, changed 2, unchanged 10, gone 3" in runs.seen[2].summary


def test_no_unchanged_page_with_a_validator_is_downloaded_again(runs):
    spared = {path for path, hit in runs.seen[2].hits.items() if hit.status == 304}
    assert spared == {"/hub", "/behind", "/copy", "/reprint", "/dated", "/listed", "/lists"}


def test_a_server_error_keeps_the_last_good_text(runs):
    assert runs.seen[2].pages["/flaky"] == runs.seen[1].pages["/flaky"]
    assert runs.seen[3].hits["/flaky"].status == 304


def test_a_feed_gets_unchanged_pages_whole(runs):
    feed = {record["url"]: record for record in runs.project.read_jsonl("feed.jsonl")}
    for path in ("/behind", "/plain", "/counter"):
        before, after = runs.seen[1].pages[path], runs.seen[2].pages[path]
        assert feed[after.url] == after
        assert (after.change, after.text, after.changed_at) == ("unchanged", before.text, before.changed_at)
        assert after.fetched_at > before.fetched_at


def test_a_pipeline_gets_an_unchanged_page_and_only_its_own_fields_are_stored(runs):
    home, changed = runs.seen[4].pages["/"], runs.seen[4].pages["/listed"]
    assert (home.change, home.noted, home.summary) == ("unchanged", "Home", runs.seen[3].pages["/"].summary)
    assert changed.summary == "edited"


def test_marks_are_put_right_when_an_original_goes_or_moves(runs):
    def marks(number):
        return {
            path: record.duplicate_of
            for path, record in runs.seen[number].pages.items()
            if record.duplicate_of
        }

    assert marks(1) == dict.fromkeys(("/copy", "/reprint"), runs.site.url("/story"))
    assert marks(2) in ({"/reprint": runs.site.url("/copy")}, {"/copy": runs.site.url("/reprint")})
    assert marks(4) == marks(2)
    assert set(runs.project.pages(unique=True)) == set(runs.seen[4].pages) - set(marks(4))


def test_reprocessing_is_no_change_then_or_in_the_next_run(runs):
    pages, changes = runs.after_reprocess
    before = runs.seen[2].pages
    assert (runs.reprocessed["pages"], runs.reprocessed["failed"]) == (len(before) + 3, 0)
    assert pages["/counter"].extractor == "trafilatura"
    assert pages["/counter"].content_hash != before["/counter"].content_hash
    assert runs.reprocessed["found"] == (1, 0)
    assert changes == runs.seen[2].changes
    assert all(
        (pages[p].version, pages[p].changed_at) == (r.version, r.changed_at) for p, r in before.items()
    )
    assert runs.seen[3].changes == {"/price": "changed", "/dies": "new"}


def test_due_fetches_seeds_and_what_a_sitemap_dates_anew_even_after_a_link_led_there(runs):
    assert set(runs.seen[4].hits) == {"/", "/map.xml", "/listed"}
    assert runs.seen[4].changes == {"/listed": "changed"}


def test_history_holds_a_return_to_an_earlier_text_and_a_time_away(runs):
    with runs.project.open() as crawl:
        price, dies = (crawl.history(runs.site.url(path), text=True) for path in ("/price", "/dies"))
        with pytest.raises(BadInputError, match="has no page"):
            crawl.history(runs.site.url("/never"))
        with pytest.raises(BadInputError, match="versions 1 to 3"):
            crawl.diff(runs.site.url("/price"), 7)
        assert crawl.diff(runs.site.url("/price"), 1, 3)["differences"] == []
    assert [(e["version"], e["run"], e["text"]) for e in price] == [
        (number, number, PRICE.format(amount)) for number, amount in enumerate((30, 45, 30), 1)
    ]
    assert [(e["version"], e["change"], e["status"]) for e in dies] == [
        (1, "new", 200),
        (1, "gone", 410),
        (1, "new", 200),
    ]


def test_a_chinese_diff_shows_the_sentence_that_changed(runs):
    lines = runs.project.run("diff", runs.site.url("/price")).stdout.splitlines()
    assert [line for line in lines[2:] if line[0] in "+-"] == [
        "- 门票每张45元，学生半价。",
        "+ 门票每张30元，学生半价。",
    ]


def test_since_takes_a_run_or_a_time(runs):
    def since(mark):
        return {path: record.change for path, record in runs.project.pages(since=mark).items()}

    assert since(1) == runs.seen[2].changes | runs.seen[3].changes | runs.seen[4].changes
    assert (
        since(3)
        == since(max(page.changed_at for page in runs.seen[3].pages.values()))
        == {"/listed": "changed"}
    )
    assert since("2d") == since("2020-01-01") == since(0)
    for bad in (9, "last tuesday"):
        with pytest.raises(BadInputError):
            since(bad)


def test_warcio_validates_the_warc(runs, tmp_path):
    with runs.project.open() as crawl:
        export(crawl.pages(since=1, snapshots=True), str(tmp_path / "out.warc.gz"))
    found = {}
    with (tmp_path / "out.warc.gz").open("rb") as file:
        for record in ArchiveIterator(file, check_digests=True):
            found[record.rec_headers["WARC-Target-URI"]] = record.rec_type, record.content_stream().read()
            assert record.digest_checker.passed
    assert found[runs.site.url("/price")] == ("response", page("展览", text=PRICE.format(30)).encode())
    assert json.loads(found[runs.site.url("/story")][1])["change"] == "gone"
    assert gzip.decompress((tmp_path / "out.warc.gz").read_bytes()).startswith(b"WARC/1.1\r\n")


def test_clean_up_bounds_storage_and_delete_leaves_nothing(runs):
    """It comes last, since it takes the history away."""
    with runs.project.open() as crawl, closing(runs.project.backends()) as backends:
        assert crawl.clean() == {"versions": 0, "gone_pages": 0, "snapshots": 0}
        # The first version's snapshot is the third's too.
        assert crawl.clean(keep_versions=2) == {"versions": 2, "gone_pages": 0, "snapshots": 0}
        assert [event["version"] for event in crawl.history(runs.site.url("/price"))] == [2, 3]
        assert crawl.clean(keep_days=1e-9)["gone_pages"] == 2
        bodies = [record.snapshot for record in crawl.pages(snapshots=True)]
        assert all(bodies) and backends.store.count(SNAPSHOTS, {}) == len(set(bodies))
        crawl.delete()
        assert not any(
            backends.store.count(table, {}) for table in (HASHES, FINGERPRINTS, VERSIONS, SNAPSHOTS)
        )
