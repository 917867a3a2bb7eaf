from tests.support.web import Reply, page


def test_a_run_is_cancelled_and_its_failures_are_listed_and_retried(server, serve):
    site = serve({"/": page("Home", "/shut", "/no"), "/shut": Reply(status=403)})
    here = "/api/crawls/control"
    server.send_json("/api/crawls", crawl="control", seeds=site.url(), delay=0, deny="/no")
    server.finished("control")
    assert [one["reason"] for one in server.ask(f"{here}/urls", outcome="skipped")["items"]] == ["deny"]
    site.pages["/shut"] = page("Open")
    assert server.send_json(f"{here}/retry")["run"] == 2
    assert server.finished("control", run=2)["changes"]["new"] == 1

    server.send_json("/api/crawls", crawl="control", seeds=site.url(), delay=60)
    status = server.send_json(f"{here}/cancel")
    assert (status["run"], status["state"], status["pages"]) == (3, "finished", 2)
