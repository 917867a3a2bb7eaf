"""The stream of changes, and the lighter listing of pages."""

import json
from contextlib import closing

from tests.support.web import Reply, page, tree
from tests.web.serving import Server, refusal


def test_a_program_follows_changes_from_a_cursor(project, serve):
    site = serve(tree(4))
    with closing(Server(project, "--workers=1")) as server:

        def changes(cursor=""):
            asked = {"cursor": cursor, "columns": "title,change"}
            *lines, last = map(json.loads, server.get("/api/crawls/docs/changes", params=asked).iter_lines())
            return {line["page"]["title"]: line["page"]["change"] for line in lines}, last["cursor"]

        server.send_json("/api/crawls", crawl="docs", seeds=[site.url()], delay=0)
        server.finished("docs")
        first, cursor = changes()
        assert first == {f"Page {number}": "new" for number in range(4)}
        site.pages |= {"/p/1": page("Page 1", text="Other words. " * 20), "/p/2": Reply(status=410)}
        # A change that a later run has found unchanged is still owed to this cursor.
        for run in (2, 3):
            server.send_json("/api/crawls/docs/repeat")
            server.finished("docs", run)
        later, cursor = changes(cursor)
        assert later == {"Page 1": "changed", "Page 2": "gone"} and changes(cursor)[0] == {}

        listed = server.ask("/api/crawls/docs/pages", since=1, columns="change", limit=1)
        rest = server.ask("/api/crawls/docs/pages", since=1, columns="change", after=listed["next"])
        assert sorted(listed["items"] + rest["items"], key=str) == [{"change": "changed"}, {"change": "gone"}]
        asked = {"query": "other", "columns": "title", "format": "csv"}
        assert server.get("/api/crawls/docs/export", params=asked).text.split('"')[1::2] == [
            "title",
            "Page 1",
        ]
        for query, words in {
            "curser=1": "'curser'",
            "cursor=1": "bad cursor",
            "columns=titel": "title",
        }.items():
            status, message = refusal(server.get(f"/api/crawls/docs/changes?{query}"))
            assert status == 400 and words in message
