"""Paging, records and templates, in whole crawls."""

import csv
import json
import threading
import time

import pytest
from pyarrow import parquet

from crawler.api import templates
from tests.crawls.test_articles import tagged
from tests.support.web import Site, page, prose

CONFIG = """
delay = 0

[[templates]]
name = 'lamps'
url = '/lamp/\\d+'
title = '.model'
furniture = '.offer'

[templates.fields]
price = { css = '.price', type = 'price' }
"=maker" = '.maker'

[[sites."127.0.0.1".templates]]
name = 'shop'
url = '/shop'
next_page = 'button::attr(data-more)'
records = { css = 'li', fields = { name = 'a', stars = { xpath = './@data-stars', type = 'number' } } }

[[sites.example.org.templates]]
url = '/lamp/\\d+$'
title = 'h1'
"""


def listing(number, last=9):
    rows = "".join(
        f'<li><a href="/item/{number}-{n}">{prose((number, n), 1)}</a> <span>2024-03-0{n}</span></li>'
        for n in range(1, 9)
    )
    shown = [n for n in range(number - 2, number + 3) if 1 <= n <= last]
    pager = " ".join(f"<b>{n}</b>" if n == number else f'<a href="/list?page={n}">{n}</a>' for n in shown)
    return f'<title>News</title><ul>{rows}</ul><div class="pager">{pager}</div><a href="/list?page=3">Archive</a>'


def lamp(number, price=None, name="price"):
    body = (
        f'<p class="offer">Subscribe to our letter today, and every lamp in the shop is yours for less.</p>'
        f'<p>{prose(-number)}</p><i class="model">Model {number}</i><i class="maker">=Acme {number}</i>'
    )
    head = f'<meta name="robots" content="index"></head><body><div class="{name}" hidden>${price or number * 10}</div>'
    return tagged(page(f"Lamp {number}", head=head, body=body))


def shop():
    def rows(*numbers):
        return "".join(f'<li data-stars="{n}"><a href="/lamp/{n}">Lamp {n}</a></li>' for n in numbers)

    return {
        "/shop": tagged(f'<ul>{rows(1, 2, 3)}</ul><button data-more="/shop/rest">Load</button>'),
        "/shop/rest": tagged(f"<ul>{rows(4, 5, 6)}</ul>"),
    } | {f"/lamp/{n}": lamp(n) for n in range(1, 7)}


def test_paging_costs_no_depth_up_to_the_cap_even_after_a_rebuild(project, serve):
    site, go_on = serve({f"/list?page={n}": listing(n) for n in range(1, 10)}), threading.Event()
    site.pages["/"] = page("Home", "/list?page=1")
    site.pages["/list?page=5"] = lambda hit: go_on.wait(120) and listing(5)
    site.pages["/list?page=6"] = lambda hit: go_on.wait(120) and listing(6)
    options = {"depth": 1, "max_paging": 6, "follow": "page=1$", "deny": "page=2$"}
    killed = project.start_crawl(site.url(), **options)
    deadline = time.monotonic() + 120
    while not site.counts["/list?page=5"]:
        assert time.monotonic() < deadline and killed.is_running
        time.sleep(0.1)
    killed.kill()
    go_on.set()
    backends = project.backends()
    backends.frontier.board.remove("identity")
    backends.close()
    assert "rebuilding" in project.crawl(flags=["-s", "LEASE_SECONDS=2"]).stderr

    pages = project.pages()
    assert set(pages) == {"/", *(f"/list?page={n}" for n in (1, 3, 4, 5, 6, 7))}
    third = pages["/list?page=3"]
    assert (third.type, third.depth, third.next_page) == ("next_page", 1, site.url("/list?page=4"))
    assert [row["url"] for row in third.records] == [site.url(f"/item/3-{n}") for n in range(1, 9)]
    assert pages["/"].records == []
    assert project.why(site.url("/list?page=2"))["reason"] == "deny"
    assert "max_paging=6" in project.why(site.url("/list?page=8"))["text"]


def test_a_config_file_gives_values_and_only_a_changed_value_is_a_change(on_servers, serve):
    project, site = on_servers, serve(shop())
    config = project.folder / "shop.toml"
    config.write_text(CONFIG)
    project.crawl(site.url("/shop"), config=config, depth=1)
    pages = project.pages()
    assert pages["/lamp/5"].fields == {"price": 50, "=maker": "=Acme 5"}
    assert pages["/lamp/5"].title == "Model 5" and "Subscribe" not in pages["/lamp/5"].text
    assert pages["/shop"].records[1]["fields"] == {"name": "Lamp 2", "stars": 2}
    assert (pages["/shop/rest"].depth, pages["/shop/rest"].next_page) == (0, None)

    site.forget()
    config.write_text(CONFIG.replace("furniture = '.offer'", "").replace('"=maker"', "brand"))
    site.pages["/lamp/1"] = lamp(1, price=11)
    project.crawl(site.url("/shop"), config=config, depth=1)
    pages = project.pages()
    assert {hit.path for hit in site.log if hit.status == 304} == {"/shop", "/shop/rest"}
    assert pages["/lamp/5"].fields == {"price": 50, "brand": "=Acme 5"}
    assert {path: record.version for path, record in pages.items() if record.change != "unchanged"} == {
        "/lamp/1": 2
    }

    site.pages |= {f"/lamp/{n}": lamp(n, name="cost") for n in range(1, 7)}
    warning = "template lamps: price is found on 0% of 6 pages, down from 100%"
    assert warning in project.crawl(site.url("/shop"), config=config, depth=1).stderr
    assert [(drift["field"], drift["now"]) for drift in project.status()["drift"]] == [("price", 0)]


def test_a_template_reaches_a_live_worker(embedded, serve):
    site, go_on = serve(shop()), threading.Event()
    site.pages["/"] = lambda hit: go_on.wait(120) and page("Home", "/lamp/1")
    running = embedded.start_crawl(site.url())
    while not site.counts["/"]:
        assert running.is_running
        time.sleep(0.1)
    backends = embedded.backends()
    templates.save_templates(backends, "default", "url = 'lamp'\nfields.maker = '.maker'", "late")
    backends.close()
    go_on.set()
    running.wait()
    assert embedded.pages()["/lamp/1"].fields == {"maker": "=Acme 1"}


@pytest.fixture(scope="module")
def crawled(shared_project):
    """Its templates were added before its first run."""
    site = Site(shop())
    blocks = CONFIG.partition("[[sites.example")[0].replace('sites."127.0.0.1".', "").replace("delay = 0", "")
    (shared_project.folder / "all.toml").write_text(blocks.replace("\n", "\r\n"), "utf-8-sig")
    shared_project.run("template", "add", "all.toml")
    shared_project.crawl(site.url("/shop"))
    yield shared_project, site
    site.close()


def test_values_and_rows_export_as_flat_tables(crawled):
    project, site = crawled
    project.run("export", "--table", "fields", "-o", "fields.csv")
    with (project.folder / "fields.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    lamp = {"url": site.url("/lamp/2"), "price": "20.0", "'=maker": "'=Acme 2"}
    assert (
        len(rows) == 6
        and lamp | {"page_title": project.pages()["/lamp/2"].title, "page_published": ""} in rows
    )
    project.run("export", "--table", "records", "-o", "rows.parquet")
    rows = parquet.read_table(project.folder / "rows.parquet").to_pylist()
    own = {"page": site.url("/shop/rest"), "position": 2, "url": site.url("/lamp/5"), "text": "Lamp 5"}
    assert len(rows) == 6 and any(
        (own | {"name": "Lamp 5", "stars": 5}).items() <= row.items() for row in rows
    )


def test_a_learnt_template_can_be_tried_saved_edited_exported_and_removed(crawled):
    project, site = crawled
    examples = [word for n in (1, 2) for word in (site.url(f"/lamp/{n}"), f"model=Model {n}")]
    learnt = project.run("template", "learn", *examples, "--save", "--crawl", "other").stdout
    (project.folder / "learnt.toml").write_text(learnt)
    tried = map(json.loads, project.run("template", "test", "learnt.toml").stdout.splitlines())
    assert sorted(result["fields"]["model"] for result in tried) == [f"Model {n}" for n in range(1, 7)]

    edit = ("template", "edit", "learnt", "--crawl", "other")
    refused = project.run(
        *edit, expect=2, VISUAL="sed -i 's/^model = .*/model = \"p[\"/'", TMPDIR=project.folder
    )
    assert "field 'model'" in refused.stderr and "nothing was stored" in refused.stderr
    project.run(*edit, VISUAL="sed -i 's/^model/# as sold\\nkind/'")
    assert "# as sold\nkind =" in project.run("template", "export", "learnt", "--crawl", "other").stdout
    project.run("template", "remove", "learnt", "--crawl", "other")
    assert json.loads(project.run("template", "list", "--json", "--crawl", "other").stdout) == []


def test_templates_are_learnt_and_induced_from_stored_pages(crawled):
    project, site = crawled
    backends = project.backends()
    record = project.pages()["/lamp/2"]
    examples = [(site.url("/lamp/1"), {"maker": "=Acme 1"}), (record.id, {"maker": "=Acme 2"})]
    toml = templates.learn_template(backends, "default", examples)["toml"]
    (result,) = templates.apply_template(backends, "default", toml, [site.url("/lamp/6")])
    assert (result["fields"], result["missing"]) == ({"maker": "=Acme 6"}, [])

    told = project.run("template", "induce", "--save")
    assert "incomplete: 1 of the 4 different pages needed" in told.stderr
    (induced,) = [
        found for found in templates.list_templates(backends, "default") if found["source"] == "induced"
    ]
    (result,) = templates.apply_template(backends, "default", told.stdout, [site.url("/lamp/6")])
    assert result["template"] == induced["name"] and "Subscribe" not in result["text"]
    backends.close()


def test_a_bad_selector_in_a_config_file_is_refused_with_its_field(embedded):
    (embedded.folder / "bad.toml").write_text(CONFIG.replace("'.price'", "'.price['"))
    refused = embedded.run("crawl", "http://127.0.0.1:1/", "--config", "bad.toml", expect=2)
    assert "template lamps: field 'price'" in refused.stderr
