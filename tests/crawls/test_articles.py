"""Multi-page articles, in whole crawls."""

import threading
import time
import zlib
from contextlib import closing

from warcio import ArchiveIterator

from crawler.api.crawl import CrawlSource
from crawler.export import export
from tests.support.web import Reply, page, prose


def story(number, of, name="story", edit="", pager=True):
    links = [
        f'<span class="current">{n}</span>' if n == number else f'<a href="{path(n, name)}">{n}</a>'
        for n in range(1, of + 1)
    ]
    if number < of:
        links.append(f'<a href="{path(number + 1, name)}">Next page</a>')
    paragraphs = "".join(f"<p>{prose((name, number, n))}</p>" for n in range(3))
    return (
        f"<html><head><title>The long {name} of the ferry</title></head><body><article>"
        f"<h1>The long {name} of the ferry</h1>"
        f"<p>Marker{name}{number} opens this part{edit}. {prose((name, number))}</p>"
        f'{paragraphs}<p><b class="price">{number * 10}</b> crowns were paid for the crossing that day.</p></article>'
        f'<div class="pagination">{" ".join(links) if pager else ""}</div></body></html>'
    )


def path(number, name="story"):
    return f"/{name}" + (f"?page={number}" if number > 1 else "")


def tagged(html):
    tag = f'"{zlib.crc32(html.encode())}"'
    return lambda hit: (
        Reply(status=304) if hit.headers["If-None-Match"] == tag else Reply(html, headers={"ETag": tag})
    )


def article(of, name="story"):
    return {path(n, name): tagged(story(n, of, name)) for n in range(1, of + 1)}


def markers(record):
    return [word for word in record["text"].split() if word.startswith("Marker")]


def changes(project, cursor):
    with closing(project.backends()) as backends:
        return CrawlSource(backends, "default").changes(cursor, 100)


def test_an_article_is_one_record_through_changes_to_its_parts(project, serve):
    site = serve(article(3) | article(2, "tale") | article(3, "saga"))
    # The last part is met first; one article's last part has no pager; one lacks its first part for now.
    site.pages["/"] = page("Home", "/story?page=3", "/tale", "/saga?page=2")
    site.pages["/tale?page=2"] = tagged(story(2, 2, "tale", pager=False))
    del site.pages["/saga"]
    project.crawl(site.url(), depth=1, flags=["-o", "feed.jsonl"])
    first = project.pages()
    assert set(first) == {"/", "/story", "/tale", "/saga?page=2"}
    assert markers(first["/story"]) == ["Markerstory1", "Markerstory2", "Markerstory3"]
    assert first["/story"].parts == [site.url(path(n)) for n in (1, 2, 3)]
    assert (first["/story"].change, first["/story"].version, first["/story"].next_page) == ("new", 1, None)
    assert markers(first["/tale"]) == ["Markertale1", "Markertale2"]
    assert not any(record.duplicate_of for record in first.values())
    feed = project.read_jsonl("feed.jsonl")
    assert sorted((r["url"], r["text"]) for r in feed) == sorted((r.url, r.text) for r in first.values())
    why = project.why(site.url("/story?page=2"))
    assert why["part_of"] == site.url("/story") and "part 2 of 3" in why["text"]

    site.forget()
    site.pages["/story?page=2"] = tagged(story(2, 3, edit=" anew"))
    site.pages["/saga"] = tagged(story(1, 3, "saga"))
    cursor = changes(project, None)[1]
    project.crawl(site.url(), depth=1)
    second = project.pages()
    assert set(second) == {"/", "/story", "/tale", "/saga"}
    assert {hit.path for hit in site.log if hit.status == 200} == {"/", "/story?page=2", "/saga"}
    assert (second["/story"].change, second["/story"].version) == ("changed", 2)
    assert "anew" in second["/story"].text and len(markers(second["/story"])) == 3
    assert second["/story"].content_hash != first["/story"].content_hash
    assert (second["/tale"].change, second["/tale"].text) == ("unchanged", first["/tale"].text)
    assert markers(second["/saga"]) == ["Markersaga1", "Markersaga2", "Markersaga3"]
    assert second["/saga"].duplicate_of is None
    followed = {record["url"]: record for record in changes(project, cursor)[0]}
    assert followed[site.url("/saga?page=2")]["change"] == "gone"
    assert followed[site.url("/story")]["text"] == second["/story"].text


def test_a_template_is_no_change_to_an_article_and_a_lost_part_is(embedded, serve):
    site = serve(article(3) | article(3, "tale"))
    seeds = site.url("/story"), site.url("/tale")
    embedded.crawl(*seeds, keep="(story|tale)$")
    (embedded.folder / "fare.toml").write_text("[fields]\nfare = { css = '.price', type = 'number' }")
    embedded.run("template", "add", "fare.toml")
    embedded.run("reprocess")
    record = embedded.pages()["/story"]
    assert (record.fields, record.version, len(markers(record))) == ({"fare": 10}, 1, 3)
    with embedded.open() as crawl:
        export(crawl.pages(snapshots=True), str(embedded.folder / "all.warc"))
    with (embedded.folder / "all.warc").open("rb") as file:
        bodies = {r.rec_headers["WARC-Target-URI"]: r.content_stream().read() for r in ArchiveIterator(file)}
    assert [bodies[url].decode() for url in record.parts] == [story(n, 3) for n in (1, 2, 3)]

    del site.pages["/tale?page=3"]
    embedded.crawl(*seeds, keep="(story|tale)$")
    pages = embedded.pages()
    assert {key: (r.change, r.version, len(markers(r))) for key, r in pages.items()} == {
        "/story": ("unchanged", 1, 3),
        "/tale": ("changed", 2, 2),
    }


def test_parts_that_a_killed_worker_stored_are_joined_by_the_next_ones(on_servers, serve):
    project, site, go_on = on_servers, serve(article(4)), threading.Event()
    site.pages[path(2)] = lambda hit: go_on.wait(120) and story(2, 4)
    project.settings["LEASE_SECONDS"] = 2
    killed = project.start_crawl(site.url("/story"))
    deadline = time.monotonic() + 120
    while not (site.counts[path(4)] and project.why(site.url(path(4)))["state"] == "stored"):
        assert time.monotonic() < deadline and killed.is_running
        time.sleep(0.2)
    assert "waits for the other parts" in project.why(site.url(path(4)))["text"]
    killed.kill()
    workers = [project.start_crawl(flags=["-o", f"feed{n}.jsonl"]) for n in range(2)]
    while not all("Joining" in worker.stderr for worker in workers):
        assert time.monotonic() < deadline + 60
        time.sleep(0.2)
    go_on.set()
    for worker in workers:
        worker.wait()
    assert [item["url"] for n in range(2) for item in project.read_jsonl(f"feed{n}.jsonl")] == [
        site.url("/story")
    ]
    (record,) = project.records()
    assert markers(record) == [f"Markerstory{n}" for n in (1, 2, 3, 4)]
    assert (record.change, record.version) == ("new", 1)
