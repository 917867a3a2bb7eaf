import json
import time

import pytest

from crawler.errors import BadInputError
from tests.support.commands import printed_by
from tests.support.web import Reply, page, tree


def listed(project, *flags):
    rows = map(json.loads, printed_by(project, "urls", "--json", *flags).splitlines())
    return {row["url"].rpartition("/")[2]: (row["outcome"], row["reason"]) for row in rows}


def test_a_retry_fetches_what_failed_and_what_that_leads_to_and_nothing_else(project, serve):
    def for_friends(hit):
        return (
            page("Friends", "/", "/fine", "/new")
            if hit.headers["User-Agent"] == "friend"
            else Reply(status=403)
        )

    links = ("/fine", "/friends", "/denied", "http://other.example/away")
    site = serve({"/": page("Home", *links), "/fine": page("Fine", "/deep"), "/friends": for_friends})
    site.pages |= {"/new": page("New"), "/deep": page("Deep", "/deeper")}
    project.crawl(site.url(), deny="denied", depth=2)
    skipped = {"denied": ("skipped", "deny"), "away": ("skipped", "scope"), "deeper": ("skipped", "depth")}
    assert listed(project) == skipped | {"friends": ("failed", "http_403")}
    assert printed_by(project, "urls", "--outcome", "Failed").split("\t")[:2] == [
        site.url("/friends"),
        "failed",
    ]

    site.forget()
    project.run("retry", "--user-agent", "friend")
    assert site.fetched == {"/friends": 1, "/new": 1}
    assert listed(project) == skipped
    assert "Nothing has failed" in printed_by(project, "retry")


@pytest.mark.parametrize("has_worker", [True, False])
def test_a_cancelled_run_ends_keeps_its_pages_and_lists_the_rest(embedded, serve, has_worker):
    site = serve(tree(200, branching=199))
    worker = embedded.start_crawl(site.url(), delay=0.1)
    while len(site.fetched) < 8:
        assert worker.is_running
        time.sleep(0.05)
    if not has_worker:
        worker.kill()
    with embedded.open() as crawl:
        crawl.cancel()
        assert crawl.status()["state"] == "finished"
        with pytest.raises(BadInputError, match="no unfinished run"):
            crawl.cancel()
    if has_worker:
        assert "was cancelled" in worker.wait().stderr
        assert set(embedded.pages()) == set(site.fetched)
    left = listed(embedded, "--reason", "cancelled")
    assert left and len(left) + len(embedded.pages()) == 200
