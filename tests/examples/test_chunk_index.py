"""The example that keeps a chunk index fresh, run as a script with no `__main__` guard."""

import shelve
import shutil
from pathlib import Path

from tests.support.web import Reply, page, prose

EXAMPLES = Path(__file__).parents[2] / "examples"


def chapter(name, *sections):
    return page(name, body="".join(f'<h2 id="{one}">{one}</h2><p>{prose(one)}</p>' for one in sections))


def test_the_index_follows_a_changing_manual_over_three_runs(embedded, serve):
    shutil.copy(EXAMPLES / "chunk_index.py", embedded.folder)
    site = serve({"/": page("Manual", "/a", "/b", "/c")})
    days = [
        {"/a": chapter("A", "tides", "fees"), "/b": chapter("B", "ropes")},
        {"/a": chapter("A", "moorings", "tides"), "/c": chapter("C", "flags")},
        {"/b": Reply(status=410), "/c": chapter("C", "flags", "lights")},
    ]
    anchors = [{"tides", "fees", "ropes"}, {"moorings", "tides", "ropes", "flags"}]
    anchors += [{"moorings", "tides", "flags", "lights"}]
    for changes, expected in zip(days, anchors, strict=True):
        site.pages |= changes
        embedded.run(site.url(), module="chunk_index")
        with embedded.open("manual") as manual, shelve.open(str(embedded.folder / "index")) as index:
            indexed = {key: chunk for key, chunk in index.items() if key != "run"}
            assert indexed == {chunk.id: chunk | {"change": "new"} for chunk in manual.chunks(1500)}
            assert {chunk["anchor"] for chunk in indexed.values()} == {None, *expected}
