import json
import time
from base64 import b64encode
from contextlib import closing
from dataclasses import replace

import pytest

from crawler import limits
from crawler.errors import BadInputError
from crawler.forms import live
from crawler.forms.topics import merged, shorter
from crawler.frontier.values import Offer, Plan, Report
from crawler.model.entries import Entry
from crawler.runs.control import existing_run
from crawler.store.schema import ANSWERS
from tests.forms.sites import Archive, chinese_articles
from tests.login.members import PASSWORD, Members
from tests.support.commands import printed_by
from tests.support.project import Project
from tests.support.servers import wait_until
from tests.support.web import Reply, Site, redirect, text_file

ARTICLES = chinese_articles(200)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """Two archives of finance and one of sport, crawled without a harvest."""
    money, sport = ([article for article in ARTICLES if article[0] == name] for name in ("金融", "体育"))
    archives = [
        Archive(money, about="银行、贷款和股票的资料。"),
        Archive(money[:10], "POST", "utf-8", tokens=True, about="银行与基金。"),
        Archive(sport, about="足球和篮球的资料。"),
    ]
    sites = [Site(dict(archive.pages)) for archive in archives]
    project = Project(tmp_path_factory.mktemp("asking"), PARSE_PROCESSES=1)
    project.crawl(*(site.url() for site in sites), headers="Accept-Language: zh")
    with closing(project.backends()) as backends:
        yield project, backends, existing_run(backends, "default"), archives, sites
    for site in sites:
        site.close()


def test_the_forms_that_fit_are_asked_and_their_answers_merged_and_cached(world):
    project, backends, run, archives, sites = world
    answer = live.ask(backends, run, "银行")
    assert {source["action"] for source in answer["sources"]} == {site.url("/search") for site in sites[:2]}
    wanted = [title for _, title, text in archives[0].articles if "银行" in title + text]
    assert sorted(record["title"] for record in answer["records"]) == sorted(wanted)
    assert {len(record["sources"]) for record in answer["records"]} == {1, 2}
    assert all(record["date"].startswith("2024-03") for record in answer["records"])
    assert sites[0].log[-1].headers["Accept-Language"] == "zh"

    requests = [len(site.log) for site in sites]
    again = json.loads(printed_by(project, "ask", "银行", "--json"))
    assert again["records"] == answer["records"] and all(source["cached"] for source in again["sources"])
    assert requests == [len(site.log) for site in sites]


def test_terms_are_dropped_until_something_comes_and_a_single_result_is_found(world):
    _, backends, run, archives, _ = world
    title = archives[2].articles[0][1]
    answer = live.ask(backends, run, title)
    assert answer["records"][0]["title"] == title
    assert [source["records"] for source in answer["sources"] if source["asked"] == title] == [1]
    [source] = live.ask(backends, run, "足球的量子纠缠")["sources"]
    assert source["asked"] == "足球" and source["records"]


@pytest.mark.parametrize("fault", ["500", "robots", "large", "private", "slow"])
def test_a_source_that_fails_is_named_and_the_others_answer(world, serve, monkeypatch, fault):
    _, backends, run, _, sites = world
    inside = serve({"/*": "secret"})
    path, reply, message = {
        "500": ("/search*", Reply(status=500), "HTTP 500"),
        "robots": ("/robots.txt", text_file("User-agent: siftnet\nDisallow: /search"), "robots.txt"),
        "large": ("/search*", Reply(iter([b"x" * (limits.BODY_BYTES + 1)])), "larger than"),
        "private": ("/search*", redirect(inside.url("/admin")), "private"),
        "slow": ("/search*", Reply(wait=60), "no answer within"),
    }[fault]
    monkeypatch.setitem(sites[0].pages, path, reply)
    answer = live.ask(backends, run, "银行", fresh=True, timeout=8 if fault == "slow" else 60)
    errors = {source["action"]: source["error"] for source in answer["sources"]}
    assert message in errors[sites[0].url("/search")] and errors[sites[1].url("/search")] is None
    assert answer["records"] and not inside.log


def test_the_proxy_variables_and_long_headers_are_taken_as_in_a_crawl(world, serve, monkeypatch):
    _, backends, run, _, sites = world

    def relay(hit):
        reply = sites[2].reply_to(replace(hit, path=hit.path.removeprefix(sites[2].origin)))
        return replace(reply, headers={"Content-Security-Policy": "x" * 20_000})

    monkeypatch.setenv("http_proxy", serve({"http*": relay}).origin)
    monkeypatch.setenv("no_proxy", "elsewhere.invalid")
    before = len(sites[2].log)
    assert live.ask(backends, run, "足球", fresh=True)["records"] and len(sites[2].log) == before


def test_a_probe_confirms_the_searches_and_no_other_form_can_be_asked(world):
    project, backends, run, archives, _ = world
    listed = [json.loads(line) for line in printed_by(project, "forms", "--probe", "--json").splitlines()]
    assert [form["confirmed"] for form in listed] == [True] * 3 + [None] * 3
    with pytest.raises(BadInputError, match="not a search form"):
        live.ask(backends, run, "银行", forms=[listed[-1]["id"]])
    with pytest.raises(BadInputError, match="has no form"):
        live.ask(backends, run, "银行", forms=["nothing"])
    assert not any(archive.comments or archive.refused for archive in archives)


def test_unknown_words_are_dropped_first():
    wordings = list(shorter("the zeppelins of Hamburg harbour", ["harbours", "hamburg"]))
    assert wordings[1:3] == ["zeppelins Hamburg harbour", "Hamburg harbour"]


def test_columns_of_other_names_become_common_fields():
    chinese = {
        "text": "",
        "url": None,
        "fields": {"书名": "红楼梦研究", "作者": "俞平伯", "出版日期": "1952年9月1日", "架": "A"},
    }
    western = {
        "text": "",
        "url": "https://example.org/7",
        "fields": {"title": "7", "Name": "Tea", "Cost": "$3"},
    }
    first, second = merged([("a", [chinese]), ("b", [western])])
    assert (first["title"], first["author"], first["date"]) == ("红楼梦研究", "俞平伯", "1952-09-01")
    assert (first["fields"], second["title"], second["price"]) == ({"架": "A"}, "Tea", "$3")


@pytest.mark.parametrize("kind", ["form", "http", "cookies"])
def test_a_form_behind_a_login_is_asked_with_the_crawls_login(world, serve, monkeypatch, tmp_path, kind):
    _, backends, run, _, sites = world
    site, members = sites[2], Members(serve)
    search = site.pages["/search*"]
    session = members.new_session()
    basic = "Basic " + b64encode(f"ada:{PASSWORD}".encode()).decode()

    def guarded(hit):
        if hit.headers.get("Authorization") == basic or any(
            f"sid={sid}" in hit.headers.get("Cookie", "") for sid in members.sessions
        ):
            return search(hit)
        return Reply("", 401, headers={"WWW-Authenticate": 'Basic realm="x"'})

    monkeypatch.setitem(site.pages, "/search*", guarded)
    (tmp_path / "c.txt").write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t{session}\n")
    login = {
        "form": members.login,
        "http": "user=ada password=${PASSWORD}",
        "cookies": {"cookies": str(tmp_path / "c.txt")},
    }[kind]
    run = replace(run, options=run.options | {"login": login})

    def source():
        return live.ask(backends, run, "足球", fresh=True)["sources"][0]

    monkeypatch.setenv("PASSWORD", PASSWORD)
    assert source()["records"] and members.attempts == (kind == "form")
    if kind != "cookies":
        monkeypatch.setenv("PASSWORD", "wrong")
        assert "log" in source()["error"] and members.attempts == 2 * (kind == "form")
        monkeypatch.delenv("PASSWORD")
        assert "PASSWORD, which is not set" in source()["error"]


def test_asking_waits_for_the_turns_that_workers_take(world):
    _, backends, run, _, sites = world
    site, plan = sites[2], Plan("beside", lambda host: (1.5, 1))
    frontier = backends.frontier
    frontier.seal(plan, frontier.begin(plan))
    frontier.offer(plan, [Offer(Entry(site.url()))])
    (lease,) = wait_until(lambda: frontier.lease(plan, 1)[0])
    frontier.report(plan, [Report(lease, "done", sent := time.monotonic())])
    site.forget()
    backends.store.put(ANSWERS, [{"_id": "stale", "crawl": "default", "at": 0, "answer": {}}])
    assert live.ask(backends, run, "足球", fresh=True)["records"]
    assert site.log[0].at - sent > 1.4
    assert not backends.store.get(ANSWERS, ["stale"])
    frontier.drop(plan.run)
