"""What a command says is what it has written, and large or awkward input does not hang it."""

import signal

import pytest

from crawler.errors import BadInputError
from crawler.inputs.seeds import parse_seeds_file, read_seeds
from crawler.util.patterns import Pattern
from tests.support.servers import wait_until
from tests.support.web import Reply, tree


def test_a_file_given_to_crawler_crawl_holds_the_whole_run_and_scrapys_feed_says_when_it_does_not(
    embedded, serve
):
    site = serve({path: Reply(html, wait=0.05) for path, html in tree(60).items()})
    other = embedded.start_crawl(flags=["-o", "part.jsonl"])
    wait_until(lambda: "waiting" in other.stderr)
    done = embedded.run("crawl", site.url(), "--delay", 0.02, "-O", "whole.jsonl")
    assert "60 pages stored" in done.stderr
    assert sorted(item["url"] for item in embedded.read_jsonl("whole.jsonl")) == sorted(
        map(site.url, site.pages)
    )
    lacking = 60 - len(embedded.read_jsonl("part.jsonl")) if other.wait() else 0
    assert 0 < lacking < 60 and f"lacks {lacking} of the run's pages" in other.stderr


def test_a_resumed_command_appends_only_what_its_file_lacks(embedded, serve):
    site = serve(tree(40))
    command = ("crawl", site.url(), "--delay", 0.05, "-o", "pages.jsonl")
    first = embedded.start(*command)
    wait_until(lambda: len(site.log) > 15)
    first.send(signal.SIGINT)
    first.wait(130)
    embedded.run(*command)
    assert sorted(item["url"] for item in embedded.read_jsonl("pages.jsonl")) == sorted(
        map(site.url, site.pages)
    )


def test_a_pattern_that_backtracks_is_cut_off_and_then_refused(caplog, monkeypatch):
    assert not Pattern(r"/news/(\w+-?)+\.html$").search(f"http://a.test/news/{'slug-' * 11}/")
    monkeypatch.setattr("crawler.util.patterns._SECONDS", 0.002)
    slow = Pattern(r"(a|aa|a{3})+(?<!b)\1\1c$")
    assert slow.search("a" * 300 + "c!") is None and "takes too long" in caplog.text
    with pytest.raises(BadInputError, match="repeat inside a repeat"):
        list(map(slow.search, ["a" * 300 + "c!"] * 200))


def test_a_long_seeds_file_reads_the_same_in_parts(tmp_path):
    rows = [
        f'"Site\n{n}";http://s{n}.test/a,b;x' if n % 1000 else f"Site {n};not a url;x" for n in range(1, 6000)
    ]
    text = "\n".join(["My sites", "", "name;url;note", *rows])
    (tmp_path / "seeds.csv").write_text(text)
    whole, first = parse_seeds_file(text, "seeds.csv"), read_seeds("seeds.csv", tmp_path, stream=True)
    parts = [first, *first.rest]
    assert len(parts) > 2 and [seed for part in parts for seed in part.entries] == whole.entries
    assert [problem for part in parts for problem in part.problems] == whole.problems


def test_fetching_starts_before_a_long_seeds_file_is_read_and_an_unread_rest_is_no_success(embedded, serve):
    site = serve({"/robots.txt": Reply("User-agent: *\nDisallow: /", content_type="text/plain")})
    (embedded.folder / "seeds.txt").write_text("".join(site.url(f"/{number}\n") for number in range(400_000)))
    worker = embedded.start("crawl", "seeds.txt", "--delay", 0)
    wait_until(lambda: site.log)
    worker.send(signal.SIGTERM)
    assert "Read all" not in worker.wait(130, seconds=30).stderr
    with embedded.open() as crawl:
        assert crawl._run.is_loading
