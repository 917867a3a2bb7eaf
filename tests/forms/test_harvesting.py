import json
import re
from contextlib import closing

from crawler.store.schema import FORMS
from tests.forms.sites import Archive, chinese_articles
from tests.support.commands import printed_by
from tests.support.web import text_file


def articles_in(project):
    return {record["url"].rpartition("/")[2] for record in project.records() if "/a/" in record["url"]}


def forms_of(project, *flags):
    return [json.loads(line) for line in printed_by(project, "forms", "--json", *flags).splitlines()]


def test_600_articles_behind_a_gbk_form_are_reached_and_the_comment_form_is_never_touched(embedded, serve):
    archive = Archive(chinese_articles(600))
    site = serve(archive.pages)
    embedded.crawl(site.url(), forms="search", max_queries=80)
    assert len(articles_in(embedded)) >= 540
    assert len(archive.queries) == len(set(archive.queries)) <= 80
    assert archive.comments == 0 and {hit.method for hit in site.log} == {"GET"}
    search, comment = forms_of(embedded)
    assert (search["type"], search["confirmed"], search["harvest"]["cap"]) == ("search", True, 50)
    assert (comment["type"], comment["harvest"]) == ("comment", None)
    assert not any("qzx" in record["url"] for record in embedded.records())


def test_two_workers_carry_tokens_and_page_by_buttons_through_a_lost_frontier(on_servers, serve):
    import redis

    archive = Archive(chinese_articles(30), "POST", page_size=8, paging="buttons", tokens=True)
    search = archive.pages["/search*"]

    def search_and_lose_the_frontier(hit):
        if hit.count == 9:
            with redis.Redis.from_url(on_servers.settings["REDIS_URL"]) as client:
                client.flushdb()
        return search(hit)

    site = serve(archive.pages | {"/search*": search_and_lose_the_frontier})
    workers = [
        on_servers.start_crawl(site.url(), forms="search", max_queries=10, host_concurrency=1) for _ in "12"
    ]
    for worker in workers:
        worker.wait()
    assert len(articles_in(on_servers)) == 30
    # Only the step that was under way when the frontier went can have used its token twice.
    assert archive.refused <= 1 and archive.comments == 0
    assert any(b"next=" in hit.body for hit in site.log)
    with closing(on_servers.backends()) as backends:
        assert not re.search(r"'[0-9a-f]{24}'", str(backends.store.find(FORMS, {"crawl": "default"})))


def test_nothing_is_submitted_without_forms_search_or_against_the_rules(embedded, serve):
    archive, barred = (
        Archive(chinese_articles(20), page_size=5, paging="script"),
        Archive(chinese_articles(5)),
    )
    site = serve(archive.pages)
    other = serve(barred.pages | {"/robots.txt": text_file("User-agent: *\nDisallow: /search")})
    doubtful = '<form method="post" action="/go"><input name="n"><select name="category"></select></form>'
    drop = (
        '<form action="/search"><input name="q" placeholder="Search"><button>Delete matches</button></form>'
    )
    third = serve({"/": f"<p>A page.</p>{doubtful}{drop}"})

    seeds = site.url(), other.url(), third.url()
    said = embedded.crawl(*seeds, forms="search", max_queries=6, deny="kw=$").stderr
    assert "left out by" not in said and not any(path.endswith("kw=") for path in site.fetched)
    assert len(articles_in(embedded)) == 20 and any("page=2" in path for path in site.fetched)
    assert barred.queries == [] and "robots.txt disallows it" in said
    assert set(third.fetched) == {"/"}

    def results():
        return {r["id"]: (r["records"], r["fields"]) for r in embedded.records() if "/search" in r["url"]}

    before = results()
    embedded.run("reprocess")
    assert results() == before and any(records and fields for records, fields in before.values())

    site.forget()
    embedded.crawl(site.url())
    assert site.fetched and not any(path.startswith("/search") for path in site.fetched)
