"""How long each view of `crawler serve` takes with many stored pages, which are written straight into a store."""

import argparse
import random
import tempfile
import time
from contextlib import ExitStack, closing
from itertools import accumulate
from pathlib import Path
from statistics import median
from urllib.parse import quote

import psutil

from crawler.archive.snapshots import write_snapshots
from crawler.archive.versions import archive
from crawler.inputs.order import read_order
from crawler.model.entries import Link
from crawler.model.records import now, page_id, record_of
from crawler.model.urls import url_key
from crawler.model.visits import Visit, pack_links
from crawler.parser.reading import Download
from crawler.runs.run import advance
from crawler.runs.submit import submit
from crawler.store.schema import FINGERPRINTS, PAGES, VISITS
from tests.support.project import Project
from tests.support.servers import MongoServer, RedisServer
from tests.web.serving import Server

TARGET_MS = 300
LINKS = 60
SNAPSHOTS = 2000
"""A view reads snapshots by id only, so the rest of the pages share these."""


def url_of(number):
    return f"https://site{number // 2000}.example/news/{number}"


def id_of(number):
    return page_id("default", url_key(url_of(number)))


class Writer:
    """Invented Chinese and English words, drawn by Zipf's law."""

    def __init__(self, words):
        self._rng = rng = random.Random(1)
        self._words = words
        han = [chr(code) for code in range(0x4E00, 0x4E00 + 3000)]
        self.vocabulary = {
            "zh": ["".join(rng.choices(han, k=2)) for _ in range(30_000)],
            "en": ["".join(rng.choices("aeioubcdfghlmnprst", k=rng.randint(4, 9))) for _ in range(30_000)],
        }
        self._weights = list(accumulate(1 / rank for rank in range(1, 30_001)))

    def page(self, number):
        lang, space, stop = ("zh", "", "。") if number % 2 else ("en", " ", ". ")
        words = self._rng.choices(self.vocabulary[lang], cum_weights=self._weights, k=self._words)
        text = "".join(space.join(words[at : at + 12]) + stop for at in range(0, len(words), 12))
        return record_of({}) | {
            "_id": id_of(number),
            "id": id_of(number),
            "crawl": "default",
            "url": url_of(number),
            "title": space.join(words[:6]),
            "text": text,
            "markdown": text,
            "html": f"<p>{text}</p>",
            "lang": lang,
            "keywords": words[:5],
            "word_count": len(words),
            "content_hash": str(number),
            "page_type": "article",
            "source_type": "web_page",
            "content_type": "text/html",
            "status": 200,
            "published": f"{2015 + number % 10}-{number % 12 + 1:02}-01",
            "category": f"part {number % 30}",
            "change": "new",
            "version": 1,
            "first_seen": now(),
            "fetched_at": now(),
            "changed_at": now(),
            "found_on": url_of(number // LINKS),
            "encoding": "utf-8",
            "_header": "text/html",
            "_run": 1,
            "_first_run": 1,
            "_changed_run": 1,
            "_change": "new",
        }


def download_of(page, number):
    menu = "".join(f'<li><a href="/news/{other}">Story {other}</a></li>' for other in range(300))
    html = f'<ul>{menu}</ul><h1>{page["title"]}</h1><p class="price">${number}.50</p>{page["html"]}'
    return Download(page["url"], html.encode(), "text/html", "text/html")


def visit_of(number, count):
    visit = Visit(id_of(number), "default", 1, "1", url_of(number), 1, "link", url_of(0), now(), "stored")
    if number >= count:
        visit.outcome, visit.reason = "failed", "http_404"
    else:
        visit.data = pack_links([Link(url_of((number * LINKS + step) % count)) for step in range(LINKS)])
    return visit.to_stored()


def fill(backends, writer, count):
    store, snapshots = backends.store, []
    run, _ = submit(backends, read_order({"seeds": url_of(0)}))
    advance(store, run, paused=True)
    for start in range(0, count, 1000):
        numbers = range(start, min(start + 1000, count))
        pages = [writer.page(number) for number in numbers]
        if start < SNAPSHOTS:
            snapshots += write_snapshots(store, "default", list(map(download_of, pages, numbers)))
        prints = []
        for number, page in zip(numbers, pages, strict=True):
            page["_snapshot"] = snapshots[number % len(snapshots)]
            if number % 50 == 49:
                page["duplicate_of"] = url_of(0)
            prints.append(
                {"_id": page["_id"], "crawl": "default", "original": page["duplicate_of"] and id_of(0)}
            )
        if not start:
            archive(store, [page | {"text": page["text"][::-1][:200] + page["text"]} for page in pages[:20]])
            for page in pages[:20]:
                page["version"] = 2
        store.put(PAGES, pages)
        store.put(FINGERPRINTS, prints)
        store.put(VISITS, [visit_of(number, count) for number in numbers])
    store.put(VISITS, [visit_of(number, count) for number in range(count, count + count // 50)])


def views(writer, turn, search):
    """Each turn asks for other pages and words, so that no cache answers."""
    crawl, page = "/crawls/default", f"/crawls/default/pages/{id_of(turn)}"
    found = {
        "crawls": "/",
        "overview": crawl,
        "pages": f"{crawl}/pages?page={1 + 900 * turn}",
        "pages by a word": f"{crawl}/pages?q={writer.vocabulary['en'][turn]}&sort=title",
        "what is new": f"{crawl}/news?page={1 + turn}",
        "changed pages": f"{crawl}/pages?change=new&page={1 + turn}",
        "failed URLs": f"{crawl}/urls?after={turn:x}",
        "why, stored": f"{crawl}/urls?url={url_of(turn)}",
        "why, never seen": f"{crawl}/urls?url=https://other{turn}.example/",
        **{
            name: f"{crawl}/{name}" for name in ("sources", "runs", "templates", "schedules", "ask", "export")
        },
        "reading": page,
        **{name: f"{page}/{name}" for name in ("data", "versions", "snapshot", "frame", "template")},
        "duplicates": f"{crawl}/pages/{id_of(49 + 50 * turn)}/duplicates",
        "template preview": (
            f"{crawl}/templates/preview",
            {"picks": [{"page": id_of(turn), "name": "price", "value": f"${turn}.50"}]},
        ),
        "metrics": "/metrics",
    }
    if search:
        english, chinese = writer.vocabulary["en"], writer.vocabulary["zh"]
        found |= {
            "search, commonest words": f"{crawl}/search?q={english[turn]}+{english[turn + 1]}",
            "search, Chinese": f"{crawl}/search?q={quote(chinese[turn] + chinese[turn + 90])}",
            "search, rare word": f"{crawl}/search?q={english[turn + 9000]}",
            "search, page 50": f"{crawl}/search?q={english[turn + 20]}&page=50&sort=date",
            "clusters": f"{crawl}/search/clusters?q={english[turn + 40]}",
            "completions": f"{crawl}/search/completions?q={english[turn][:2]}",
            "similar pages": f"{page}/similar",
        }
    return found


def measure(server, writer, options):
    process, times = psutil.Process(server.process.process.pid), {}
    started = time.perf_counter()
    while "still being counted" in server.get("/crawls/default/pages").text:
        pass
    print(f"  the first count of the pages took {time.perf_counter() - started:.0f} s")
    for turn in range(options.turns + 1):
        for name, view in views(writer, turn, options.search).items():
            address, body = view if isinstance(view, tuple) else (view, None)
            started, cpu = time.perf_counter(), sum(process.cpu_times()[:2])
            server.request("POST" if body else "GET", address, json=body).raise_for_status()
            seconds = time.perf_counter() - started, sum(process.cpu_times()[:2]) - cpu
            times.setdefault(name, []).append([1000 * part for part in seconds])
    print(f"  {'ms':<24}{'first':>7}{'median':>8}{'worst':>7}{'CPU':>6}")
    for name, ((first, _), *rest) in times.items():
        walls, cpus = zip(*rest, strict=True)
        late = "  late" if max(walls) > TARGET_MS else ""
        print(
            f"  {name:<24}{first:7.0f}{median(walls):8.0f}{max(walls):7.0f}{median(cpus):6.0f}{late}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--words", type=int, default=200, help="on a page")
    parser.add_argument("--turns", type=int, default=10, choices=range(1, 16), metavar="1-15")
    parser.add_argument("--store", choices=["sqlite", "mongo"], action="append")
    parser.add_argument(
        "--search", action=argparse.BooleanOptionalAction, default=True, help="index, and search"
    )
    options = parser.parse_args()
    for store in options.store or ["sqlite", "mongo"]:
        with ExitStack() as stack:
            folder, settings = Path(stack.enter_context(tempfile.TemporaryDirectory())), {}
            if store == "mongo":
                for name, kind in (("MONGO_URI", MongoServer), ("REDIS_URL", RedisServer)):
                    (folder / name).mkdir()
                    settings[name] = stack.enter_context(kind(folder / name)).url
            project = stack.enter_context(closing(Project(folder / "project", **settings)))
            writer = Writer(options.words)
            with closing(project.backends()) as backends:
                fill(backends, writer, options.pages)
            if options.search:
                project.start("index").wait(seconds=7200)
            print(f"{store}, {options.pages:,} pages of {options.words} words", flush=True)
            measure(stack.enter_context(closing(Server(project, "--workers=0"))), writer, options)


if __name__ == "__main__":
    main()
