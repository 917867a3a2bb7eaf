import json
import random

import pytest

from tests.forms.apps import OMEGA, datasette, omega_pages
from tests.support.commands import printed_by
from tests.support.web import page

_WORDS = "harbour ferry river bridge market garden railway library orchard valley lantern island museum canal"


def notes(count):
    chance = random.Random(3)
    return [
        (f"Notes on the {words[0]}, part {n}", f"The {words[0]} lies past the {words[1]} and the {words[2]}.")
        for n in range(count)
        for words in [chance.sample(_WORDS.split(), 3)]
    ]


def test_datasette_is_harvested_generated_from_and_asked(embedded, tmp_path):
    rows = notes(30)
    with datasette(tmp_path, rows, page_size=5) as table:
        # No link but a row's is followed, and the table's own pager is barred: only queries reach rows past 5.
        rules = {"follow": r"/notes/\d+$", "deny": r"notes\?_next="}
        embedded.crawl(table, forms="search", max_queries=4, **rules)
        pages = embedded.pages()
        assert sum(path.startswith("/library/notes/") for path in pages) == 30
        paged = [record for path, record in pages.items() if "_search=" in path and "_next=" in path]
        assert paged and all(0 < len(record["records"]) <= 5 for record in paged)

        listed = [json.loads(line) for line in printed_by(embedded, "forms", "--json").splitlines()]
        form = next(form for form in listed if form["confirmed"])
        assert (form["action"], form["query_field"]) == (table, "_search")
        assert set(form["topic"]) & set(_WORDS.split())

        answer = json.loads(printed_by(embedded, "ask", "orchard", "zeppelin", "--json"))
        wanted = [title for title, body in rows if "orchard" in body]
        assert answer["sources"][0]["asked"] == "orchard"
        assert len(answer["records"]) == 5 and {record["title"] for record in answer["records"]} <= set(
            wanted
        )

        drafted = printed_by(embedded, "forms", form["id"])
        edited = [
            line if not line.startswith("_search") else '_search = ["orchard"]'
            for line in drafted.split("\n")
        ]
        (embedded.folder / "orchard.toml").write_text("\n".join(edited))
        embedded.crawl(config="orchard.toml", crawl="orchard", delay=0, **rules)
        found = [
            row["fields"]["title"]
            for record in embedded.records("orchard")
            if record["fields"]
            for row in record["records"]
        ]
        assert sorted(found) == sorted(wanted)


@pytest.mark.skipif(not OMEGA.exists(), reason="Debian's xapian-omega is not installed")
def test_omega_is_paged_by_its_submit_buttons(embedded, serve, tmp_path):
    documents = {f"{n}.html": page(title, text=body) for n, (title, body) in enumerate(notes(45))}
    site = serve(omega_pages(tmp_path, documents))
    embedded.crawl(site.url("/omega"), forms="search", max_queries=8)
    assert {path for path in embedded.pages() if path.startswith("/docs/")} == {
        f"/docs/{name}" for name in documents
    }
    assert any("%3E=Next" in path and "TOPDOC=30" in path for path in site.fetched)
