import hashlib

from tests.support.servers import wait_until
from tests.support.web import Reply, tree


def test_a_killed_second_run_still_reports_each_change_once(embedded, serve):
    pages = tree(60)
    embedded.settings["PARSE_PROCESSES"] = 1

    def reply(hit):
        if hit.path not in pages:
            return None
        tag = hashlib.sha256(pages[hit.path].encode()).hexdigest()
        if hit.headers["If-None-Match"] == tag:
            return Reply(status=304, wait=0.02)
        return Reply(pages[hit.path], headers={"ETag": tag})

    site = serve({"/*": reply})
    embedded.crawl(site.url())
    edited, removed = [f"/p/{n}" for n in range(1, 60, 3)], [f"/p/{n}" for n in range(2, 60, 9)]
    pages |= {path: pages[path].replace("This is", "This was") for path in edited}
    for path in removed:
        del pages[path]
    site.forget()

    worker = embedded.start_crawl(site.url(), flags=["-s", "LEASE_SECONDS=2"])
    wait_until(lambda: len(site.fetched) > 20, 120)
    worker.kill()
    embedded.crawl(site.url(), flags=["-s", "LEASE_SECONDS=2"])

    changes = {path: (page.change, page.version) for path, page in embedded.pages(changes=True).items()}
    assert changes == dict.fromkeys(edited, ("changed", 2)) | dict.fromkeys(removed, ("gone", 1))
    with embedded.open() as crawl:
        assert {len(crawl.history(site.url(path))) for path in changes} == {2}
