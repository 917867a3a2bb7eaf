import csv
import gzip
import io
import json
import zipfile
from contextlib import closing

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.servers import MongoServer
from tests.support.web import Reply, page, tree
from tests.web.gazette import gazette
from tests.web.serving import Server, poll, refusal

CRAWL = "/api/crawls/gazette"


def test_status_and_why_are_what_the_commands_say(server, site):
    status = server.ask(CRAWL)
    assert status | {"workers": []} == server.project.status("gazette") | {"workers": []}
    assert status["errors"] == {"http_403": 1, "http_404": 1}
    for path in ("/private/1", "/lost", "/news/1", "/never"):
        assert server.ask(f"{CRAWL}/why", url=site.url(path)) == server.project.why(site.url(path), "gazette")
    assert {visit["url"] for visit in server.ask(f"{CRAWL}/urls")["items"]} == {
        site.url("/lost"),
        site.url("/forbidden"),
    }
    poll(lambda: any(rate["urls_a_second"] for rate in server.ask(f"{CRAWL}/throughput")["items"]))


@pytest.mark.parametrize("limit", [1, 4, 16, 200])
def test_paging_gives_each_record_once(server, site, limit):
    records, after = [], ""
    while after is not None:
        answer = server.ask(f"{CRAWL}/pages", limit=limit, after=after)
        assert 0 < len(answer["items"]) <= limit
        records, after = records + answer["items"], answer["next"]
    assert records == server.project.records("gazette")


def test_a_page_has_its_snapshot_versions_and_duplicates(server, site):
    address = f"{CRAWL}/pages/{server.page_id('gazette', site.url('/zh/1'))}"
    snapshot = server.get(f"{address}/snapshot")
    assert snapshot.content == site.pages["/zh/1"].encode()
    assert snapshot.headers["content-disposition"].startswith("attachment")
    assert [version["change"] for version in server.ask(f"{address}/versions")["items"]] == ["new", "changed"]
    (place,) = server.ask(f"{address}/diff")["differences"]
    assert [text for text, differs in place["removed"] + place["added"] if differs] == ["三", "五"]
    assert site.url("/zh/1") in [
        page["url"] for page in server.ask(f"{CRAWL}/pages", change="changed")["items"]
    ]

    twins = [server.page_id("gazette", site.url(path)) for path in ("/news/2", "/print/2")]
    families = [server.ask(f"{CRAWL}/pages/{twin}/duplicates")["items"] for twin in twins]
    assert [[other["id"] for other in family] for family in families] == [twins[1:], twins[:1]]
    assert {family[0]["relation"] for family in families} == {"original", "copy"}


def test_search_gives_hits_facets_and_help(server, site):
    found = server.ask("/api/search", q="渡轮", crawl="gazette", facets=True)
    assert {hit["url"] for hit in found["hits"]} == {site.url("/zh/1"), site.url("/zh/2")}
    assert found["facets"]["lang"] == {"zh": 2}
    every = server.ask("/api/search", q="ferry", crawl="gazette")["hits"]
    assert server.ask("/api/search", q="ferry", crawl="gazette", limit=2, offset=2)["hits"] == every[2:4]
    dated = server.ask("/api/search", q="ferry", crawl="gazette", date="2025-04")["hits"]
    assert dated and all(hit["published"].startswith("2025-04") for hit in dated)
    assert server.ask("/api/search", q="harbuor", crawl="gazette")["suggestion"] == "harbour"
    assert "festival" in server.ask("/api/search/completions", q="fest", crawl="gazette")["completions"]
    assert server.ask("/api/search/clusters", q="ferry", crawl="gazette")["clusters"]
    assert server.ask("/api/search/similar", page=site.url("/news/1"), crawl="gazette")["hits"]
    assert [part["kind"] for part in server.ask("/api/search/parts", q='a OR "b"')["parts"]] == [
        "word",
        "operator",
        "phrase",
    ]


def test_every_format_downloads_with_all_its_records(server, site):
    import pyarrow.parquet
    from warcio import ArchiveIterator

    def download(**parameters):
        answer = server.get(f"{CRAWL}/export", params=parameters)
        assert answer.status_code == 200 and answer.headers["transfer-encoding"] == "chunked", answer.text
        return io.BytesIO(answer.content)

    records = server.project.records("gazette")
    urls = [record["url"] for record in records]
    assert [json.loads(line) for line in download()] == records
    assert gzip.decompress(download(format="jsonl.gz").read()) == download().read()
    assert [
        row["url"] for row in csv.DictReader(io.TextIOWrapper(download(format="csv"), "utf-8-sig"))
    ] == urls
    assert pyarrow.parquet.read_table(download(format="parquet"))["url"].to_pylist() == urls
    assert len(zipfile.ZipFile(download(format="md.zip")).namelist()) == len(urls)
    assert sum(
        record.rec_type == "response" for record in ArchiveIterator(download(format="warc.gz"))
    ) == len(urls)
    assert len(download(unique=True).readlines()) == len(urls) - 1
    assert len(download(changes=True).readlines()) == len(download(since=1).readlines()) == 3
    assert download(site="elsewhere.example").read() == b""
    assert download(format="csv", table="fields").read().decode("utf-8-sig").startswith('"url",')


def test_a_template_is_learnt_tried_on_siblings_and_kept(server, site):
    example = {"page": site.url("/lamps/1"), "values": {"price": ["£48.00"]}}
    learnt = server.send_json(f"{CRAWL}/templates/learn", examples=[example], name="a/b")
    assert [result["fields"]["price"] for result in learnt["results"]] == [
        "£48.00",
        "£125.00",
        "£32.00",
        "£76.00",
    ]
    server.send_json(f"{CRAWL}/templates", toml=learnt["toml"])
    assert [template["name"] for template in server.ask(f"{CRAWL}/templates")["items"]] == ["a/b"]
    assert server.delete(f"{CRAWL}/templates/a%2Fb").status_code == 204
    assert refusal(server.delete(f"{CRAWL}/templates/a%2Fb"))[0] == 404


def test_pages_with_names_for_addresses_are_siblings_too(server, serve):
    paths = ["/shop/red-lamp", "/shop/blue-lamp", "/shop/old-lantern", "/blog/new-year", "/about"]
    site = serve(
        {path: page(path, body=f'<b class="code">code {path}</b>') for path in paths}
        | {"/": page("Home", *paths)}
    )
    server.send_json("/api/crawls", crawl="names", seeds=site.url(), delay=0)
    server.finished("names")
    example = {"page": site.url(paths[0]), "values": {"code": [f"code {paths[0]}"]}}
    learnt = server.send_json("/api/crawls/names/templates/learn", examples=[example])
    assert [result["url"] for result in learnt["results"]] == [site.url(path) for path in paths[:3]]


def test_a_schedule_starts_a_crawl_that_has_had_no_run(server, serve):
    site, schedules = serve(tree(2)), "/api/crawls/nightly/schedules"
    server.send_json(schedules, seeds=site.url(), delay=0, every="1d")
    assert server.finished("nightly")["pages"] == 2
    again = server.send_json(schedules, name="weekly", cron="0 3 * * 1", timezone="Asia/Shanghai")
    assert (again["seeds"], again["options"]) == ([site.url()], {"delay": 0})
    assert server.delete(f"{schedules}/nightly").status_code == 204
    assert [schedule["name"] for schedule in server.ask(schedules)["items"]] == ["weekly"]


def test_a_live_query_goes_through_the_forms_found(server, archive):
    assert {form["type"] for form in server.ask("/api/crawls/archive/forms")["items"]} == {
        "search",
        "comment",
    }
    replies = server.send_json("/api/crawls/archive/ask", query="银行", fresh=True)
    assert replies["records"] and all(
        record["url"].startswith(archive.url("/a/")) for record in replies["records"]
    )


@pytest.mark.parametrize(
    ("method", "address", "body", "status", "cause"),
    [
        ("GET", "/api/search?q=a&crawl=absent", None, 404, "no crawl 'absent'"),
        ("GET", "/api/search?crawl=gazette", None, 400, "empty"),
        ("GET", "/api/search?q=a&crawl=../gazette", None, 400, "bad crawl name"),
        ("GET", "/api/search?q=a&crawl=gazette&offset=5000", None, 400, "1000"),
        ("GET", "/api/search?q=a&crawl=gazette&date=soon", None, 400, "not a date"),
        ("GET", f"{CRAWL}/pages?limit=0", None, 400, "bad limit"),
        ("GET", f"{CRAWL}/pages/%00", None, 404, "no page"),
        ("GET", f"{CRAWL}/why?url=nonsense", None, 400, "not an http(s) URL"),
        ("GET", f"{CRAWL}/export?format=exe", None, 400, "bad format"),
        ("GET", f"{CRAWL}/export?since=soon", None, 400, "bad since"),
        ("GET", "/api/nothing", None, 404, "Not Found"),
        ("GET", f"{CRAWL}/", None, 404, "Not Found"),
        ("PUT", "/api/crawls", None, 405, "Not Allowed"),
        ("POST", f"{CRAWL}/pause", None, 400, "no unfinished run"),
        ("POST", f"{CRAWL}/ask", '{"query": "a"}', 400, "no search form"),
        ("POST", f"{CRAWL}/templates", '{"toml": "[fields]\\nprice = \'p >\'"}', 400, "price"),
        ("POST", f"{CRAWL}/schedules", '{"every": "often"}', 400, "bad interval"),
        ("POST", "/api/crawls", "{", 400, "JSON"),
        ("POST", "/api/crawls", "[]", 400, "bad body"),
        ("POST", "/api/crawls", "{}", 400, "no valid seed"),
        ("POST", "/api/crawls", '{"seeds": "SEED", "dept": 1}', 400, "did you mean 'depth'"),
        ("POST", "/api/crawls", '{"seeds": "SEED", "sites": 1}', 400, "bad sites"),
        ("POST", "/api/crawls", '{"seeds": "SEED", "deny": "\\ud800"}', 400, "surrogate"),
        pytest.param(
            "POST", "/api/crawls", '{"deny": ' + "[" * 50 + "]" * 50 + "}", 400, "nested", id="deep"
        ),
        pytest.param("POST", "/api/crawls", "[" * 100_000, 400, "body", id="deeper"),
    ],
)
def test_errors_have_one_shape_and_name_their_cause(server, site, method, address, body, status, cause):
    body = body and body.replace("SEED", site.url())
    answer = server.request(method, address, content=body, headers={"Content-Type": "application/json"})
    assert refusal(answer)[0] == status and cause in refusal(answer)[1]


def figures(server):
    families = text_string_to_metric_families(server.get("/metrics").text)
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }


def test_on_servers_it_steers_and_counts_the_workers_of_a_cluster(on_servers, serve, tmp_path):
    site = serve(gazette() | {"/attack*": Reply(status=404)})
    with MongoServer(tmp_path) as mongo:
        on_servers.settings |= {
            "MONGO_URI": mongo.url + "/?serverSelectionTimeoutMS=2000",
            "PARSE_PROCESSES": 1,
        }
        with closing(Server(on_servers)) as server:
            started = server.send_json("/api/crawls", crawl="港口", seeds=f"{site.url()} nonsense", delay=0)
            assert (started["state"], len(started["bad_seeds"])) == ("waiting", 1)
            assert server.send_json("/api/crawls/港口/pause")["state"] == "paused"
            assert not psutil.Process(server.process.process.pid).children()
            on_servers.start("worker")
            poll(lambda: figures(server)["siftnet_crawl_workers", "港口"] == 1)
            assert not site.fetched and figures(server)["siftnet_state", "港口", "paused"] == 1
            server.send_json("/api/crawls/港口/resume")
            assert server.finished("港口")["pages"] == figures(server)["siftnet_pages", "港口"] == 15
            assert (
                figures(server)["siftnet_urls_failed", "港口", "http_403"]
                == figures(server)["siftnet_workers",]
                == 1
            )

            crawl, twin = "/crawls/港口", server.page_id("港口", site.url("/print/2"))
            views = ["", "/pages", "/urls", "/templates", "/schedules", "/ask"]
            views += [f"/pages/{twin}{part}" for part in ("", "/data", "/versions", "/frame", "/template")]
            assert [view for view in views if server.get(crawl + view).status_code != 200] == []
            assert site.url("/news/2") in server.get(f"{crawl}/pages/{twin}/duplicates").text
            assert server.ask("/api/search", q="灯塔", crawl="港口")["hits"][0]["url"] == site.url("/zh/3")
            assert len(server.get(f"/api{crawl}/export").content.splitlines()) == 15
            assert server.delete(f"/api{crawl}").status_code == 204
            assert server.ask("/api/crawls")["items"] == []
            assert not (on_servers.folder / "crawl-data/search/港口/queries.jsonl").exists()

            assert server.ask("/healthz") == {"status": "ok"}
            mongo.kill()
            assert refusal(server.get("/healthz")) == (503, "the store does not answer")
            view = server.get("/", headers={"Accept": "text/html"})
            assert view.status_code == 503 and "Try again" in view.text
