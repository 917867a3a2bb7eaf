"""The tutorial's watch, shop, spider and move to servers, run from the files in examples/."""

import json
import shutil
import signal
from pathlib import Path

import openpyxl

from tests.support.notices import Board
from tests.support.project import Project
from tests.support.servers import wait_until
from tests.support.web import Reply, page, text_file, tree

EXAMPLES = Path(__file__).parents[2] / "examples"


def shop(serve):
    def product(number):
        data = {
            "@type": "Product",
            "sku": f"L{number}",
            "offers": {"price": f"{number}.50", "priceCurrency": "EUR"},
        }
        head = f'<script type="application/ld+json">{json.dumps(data)}</script>'
        return page(f"Lamp {number}", head=head, body=f'<button data-sku="L{number}">Order</button>')

    products = {f"/p/{number}": product(number) for number in (1, 2, 3)}
    stock = {
        f"/api/stock/L{n}": text_file(json.dumps({"left": 2 * n}), "application/json") for n in (1, 2, 3)
    }
    return serve({"/": page("Lamps", *products)} | products | stock)


def test_the_daily_watch_announces_the_notices_on_its_subject(embedded, serve):
    board, receiver = Board(serve, "市发改委", 5), serve({"/hook": Reply("ok")})
    header = (EXAMPLES / "sources.csv").read_text("utf-8").splitlines()[0]
    (embedded.folder / "sources.csv").write_text(f"{header}\n{board.name},{board.url}\n", "utf-8")

    worker = embedded.start_script(EXAMPLES / "daily_watch.sh", NOTIFY_URL=receiver.url("/hook"))
    wait_until(lambda: receiver.log or not worker.is_running, what="a message")
    worker.send(signal.SIGTERM)
    worker.wait()

    (message,) = (json.loads(hit.body) for hit in receiver.log)
    titles = {board.title(number) for number in board.dates}
    wanted = {one for one in titles if ("数据中心" in one or "算力" in one) and "中标" not in one}
    assert {(one["source"], one["title"]) for one in message["pages"]} == {
        (board.name, one) for one in wanted
    }
    assert set() < wanted < titles


def test_the_shops_template_gives_a_row_for_each_product(embedded, serve):
    site = shop(serve)
    embedded.run("template", "add", EXAMPLES / "shop.toml", "--crawl", "shop")
    embedded.run("crawl", site.url(), "--crawl", "shop", "--keep", r"/p/\d+", "--delay", 0)
    embedded.run("export", "--crawl", "shop", "--table", "fields", "-o", "products.xlsx")

    header, *rows = (
        row[:5] for row in openpyxl.load_workbook(embedded.folder / "products.xlsx").active.values
    )
    assert header == ("url", "name", "sku", "price", "currency")
    assert sorted(rows) == [(site.url(f"/p/{n}"), f"Lamp {n}", f"L{n}", n + 0.5, "EUR") for n in (1, 2, 3)]


def test_the_spider_stores_its_own_key_and_feeds_its_own_items(embedded, serve):
    site = shop(serve)
    embedded.run("init")
    shutil.copy(EXAMPLES / "own_spider.py", embedded.folder / "project/spiders")
    embedded.crawl(site.url(), spider="stock", shelf="top", flags=("-o", "items.jsonl"))

    assert [record["shelf"] for record in embedded.records()] == ["top"] * 4
    stock = {item["sku"]: item["left"] for item in embedded.read_jsonl("items.jsonl") if "left" in item}
    assert stock == {"L1": 2, "L2": 4, "L3": 6}


def test_a_crawl_moves_to_the_servers_with_its_history(embedded, serve, redis_url, mongo_uri):
    site = serve(tree(8))
    embedded.crawl(site.url(), crawl="manual")
    site.pages["/p/7"] = page("Rewritten")

    servers = Project(embedded.folder, REDIS_URL=redis_url, MONGO_URI=mongo_uri)
    try:
        worker = servers.start("worker")
        wait_until(lambda: "Serving" in worker.stderr, what="the worker's start")
        servers.start_script(EXAMPLES / "scale_out.sh", "manual", site.url(), "--delay", 0.2).wait()
    finally:
        servers.close()

    assert "Joining run 2" in worker.stderr
    changes = {path: record["change"] for path, record in servers.pages("manual").items()}
    assert changes == dict.fromkeys(tree(8), "unchanged") | {"/p/7": "changed"}
