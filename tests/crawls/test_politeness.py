"""What a host asks for, judged from its own log."""

import time
from email.utils import formatdate
from itertools import pairwise

from tests.support.servers import free_port, wait_until
from tests.support.web import Reply, Site, page, redirect, text_file, tree


def gaps(hits):
    return [later.at - earlier.at for earlier, later in pairwise(hits)]


def test_each_host_gets_the_pace_it_asks_for(project, serve):
    def once(reply):
        return lambda hit: reply() if hit.count == 1 else tree(9)[hit.path]

    delayed = serve(tree(6) | {"/robots.txt": text_file("User-agent: siftnet\nCrawl-delay: 0.6")})
    limited = serve(tree(9) | {"/p/1": once(lambda: Reply(status=429, headers={"Retry-After": 3}))})
    dated = serve(
        tree(9)
        | {
            "/p/1": once(
                lambda: Reply(status=503, headers={"Retry-After": formatdate(time.time() + 4, usegmt=True)})
            )
        }
    )
    slowing = serve(
        {path: Reply(html, wait=0 if n < 3 else 1.2) for n, (path, html) in enumerate(tree(7, 6).items())}
    )
    forbidden = serve(tree(3) | {"/robots.txt": Reply(status=403)})
    failing = serve(tree(3))
    failing.pages["/robots.txt"] = lambda hit: Reply(status=500) if hit.count < 3 else redirect("/rules")
    failing.pages["/rules"] = text_file("User-agent: *\nDisallow: /p/2")
    sites = (delayed, limited, dated, slowing, forbidden, failing)
    workers = [project.start_crawl(*(site.url() for site in sites), host_concurrency=1) for _ in range(2)]
    for worker in workers:
        worker.wait()

    assert len(project.records()) == 6 + 9 + 9 + 7 + 3 + 2
    assert min(gaps(delayed.log)) >= 0.5
    for site in (limited, dated):
        (refusal,) = [position for position, hit in enumerate(site.log) if hit.status in (429, 503)]
        assert gaps(site.log)[refusal] >= 2.9
    assert max(later.at - earlier.ended for earlier, later in pairwise(slowing.log[4:])) > 0.5
    assert [hit.path for hit in failing.log] == ["/robots.txt"] * 3 + ["/rules", "/", "/p/1"]


def test_an_unavailable_host_is_deferred_and_fetched_first_by_the_next_run(project, serve):
    project.settings["HOST_PATIENCE_SECONDS"] = 2
    port = free_port()
    well = serve(tree(5))
    well.pages["/p/4"] = page("Outward", f"http://127.0.0.1:{port}/a", f"http://127.0.0.1:{port}/b")
    down = serve(tree(5) | {f"/p/{n}": Reply(status=503) for n in (2, 3, 4)})
    greedy = serve({"/": Reply(status=429, headers={"Retry-After": 3600})})
    seeds, options = (
        (well.url(), down.url(), greedy.url()),
        {"scope": "any", "allow_private": True, "host_concurrency": 1},
    )

    done = project.crawl(*seeds, **options)
    assert "6 deferred" in done.stderr.splitlines()[-1]
    assert f"Deferred 3 URLs of {down.host}" in done.stderr
    assert "asks for a wait of 3600 s" in project.why(greedy.url())["text"]
    assert len(project.records()) == 7

    down.pages = tree(5)
    down.forget()
    back = Site({"/*": lambda hit: None if "robots" in hit.path else page(hit.path)}, port=port)
    project.crawl(*seeds, revisit="none", **options)
    back.close()
    assert sorted(hit.path for hit in down.log[1:4]) == ["/p/2", "/p/3", "/p/4"]
    assert (len(project.records()), greedy.counts["/"], project.status()["deferred"]) == (12, 1, 1)


def test_a_slow_host_holds_up_no_other_and_robots_txt_expires(embedded, serve):
    embedded.settings["ROBOTS_SECONDS"] = 1
    slow, quick = serve({"/": Reply(page("Slow"), wait=600)}), serve(tree(40, 39))
    quick.pages["/robots.txt"] = lambda hit: text_file(
        "User-agent: *\nDisallow: /p/39" if hit.count > 1 else ""
    )
    embedded.start_crawl(slow.url(), quick.url(), delay=0.1, timeout=300)
    wait_until(lambda: len(quick.fetched) == 39 and embedded.why(quick.url("/p/39"))["state"] == "skipped")
    assert embedded.why(slow.url())["state"] == "queued"


def test_broken_pages_at_the_head_of_the_queue_starve_no_others(on_servers, serve):
    def hang_up(hit):
        raise ConnectionResetError

    project = on_servers
    project.settings["HOST_PATIENCE_SECONDS"] = 8
    odd_type = Reply(b"\0", content_type="application/\xce\xc4")
    busy = serve(tree(13, 12) | {"/p/1": Reply(status=503), "/p/2": Reply(status=503), "/p/3": odd_type})
    rude = serve({"/": page("Rude", "/drop"), "/drop": hang_up})
    project.crawl(busy.url(), rude.url(), delay=0.2, flags=["-s", "RETRY_TIMES=1"])
    assert (len(project.records()), project.status()["deferred"]) == (11, 2)
    assert (rude.counts["/drop"], min(gaps(rude.log)) > 0.1) == (2, True)
