"""Indexing speed, index size and query time on generated text, in the embedded store."""

import argparse
import gzip
import multiprocessing
import os
import random
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from statistics import mean, quantiles

import tantivy

import crawler
from benchmarks.search_data import Language, rows
from crawler.api.crawl import CrawlSource
from crawler.config.settings import Config
from crawler.runs.backends import Backends
from crawler.search import Searcher
from crawler.store.schema import CRAWLS, PAGES
from crawler.store.sqlite import SqliteStore
from crawler.text import fold, is_stop_word, words
from tests.search.sources import ListSource
from tests.support.gold import GOLD

CHINESE_SHARE = 0.75


def page(number, title, text, lang, rng):
    return {
        "_id": f"{number:032x}",
        "id": f"{number:032x}",
        "crawl": "default",
        "change": "new",
        "title": title,
        "text": text,
        "markdown": text,
        "html": text,
        "lang": lang,
        "url": f"https://site{int(rng.paretovariate(0.5)) % 500}.example/{number}",
        "keywords": [word for word in words(title) if not is_stop_word(word)],
        "published": f"{rng.randint(2010, 2025)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
        "category": f"section {rng.randrange(30)}",
        "page_type": rng.choice(["article", "article", "article", "forum"]),
    }


def fill(store, languages, megabytes):
    rng, size, count, batch = random.Random(1), 0, 0, []
    store.put(CRAWLS, [{"_id": "default", "identity": "benchmark", "number": 1, "state": "finished"}])
    while size < megabytes * 1e6:
        lang = "zh" if rng.random() < CHINESE_SHARE else "en"
        title, text = languages[lang].page()
        batch.append(page(count := count + 1, title, text, lang, rng))
        size += len(text.encode())
        if len(batch) == 500 or size >= megabytes * 1e6:
            store.put(PAGES, batch)
            batch = []
    return size, count


def folder_size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def default_crawl():
    return CrawlSource(Backends(Config.load()), "default")


def peer_speed(crawl):
    """Bytes a CPU-second for tantivy alone over jieba's search mode, on the first pages."""
    import rjieba

    texts = [record["text"] for record in crawl.changes(None, 4000)[0]]
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("text", tokenizer_name="en_stem")
    started = time.process_time()
    with tantivy.Index(builder.build()).writer(200_000_000, 1) as writer:
        for text in texts:
            writer.add_document(tantivy.Document(text=" ".join(rjieba.cut_for_search(fold(text)))))
    return sum(len(text.encode()) for text in texts) / (time.process_time() - started)


def queries(each):
    """(kind, query). Words come from people's questions, so common words are asked for often."""
    rng = random.Random(2)
    chinese = [row["query"] for name in ("ir_drcd", "ir_cmrc2018") for row in rows(f"{name}/queries")]
    english = [row["query"] for row in rows("ir_cranfield/queries")]
    made = {}
    for kind in ("one word", "two or three words", "question", "phrase", "boolean", "filtered") * each:
        question = rng.choice(chinese if rng.random() < CHINESE_SHARE else english)
        terms = [word for word in words(question) if len(word) > 1 and not is_stop_word(word)]
        if len(terms) < 3:
            continue
        at = rng.randrange(len(terms) - 2)
        a, b, c = terms[at : at + 3]
        query = {
            "one word": a,
            "two or three words": rng.choice([f"{a} {b}", f"{a} {b} {c}"]),
            "question": question,
            "phrase": f'"{a}{" " * a.isascii()}{b}"',
            "boolean": f"({a} OR {b}) AND NOT {c}",
            "filtered": f"{a} {b} site:site1.example date:2015..2020",
        }[kind]
        made[query] = kind
    return [(kind, query) for query, kind in made.items()]


def timed(work, *arguments, **options):
    wall, cpu = time.perf_counter(), time.process_time()
    work(*arguments, **options)
    return (time.perf_counter() - wall) * 1000, (time.process_time() - cpu) * 1000


def report(name, times):
    figures = [f"mean {mean(t):.1f}, p95 {quantiles(t, n=20)[-1]:.1f}" for t in zip(*times, strict=True)]
    print(f"  {name} ({len(times)}): {figures[0]} ms; CPU {figures[1]} ms", flush=True)


def measure_queries(searcher, each):
    for warm_up in ("银航 贷款", "goverment"):
        searcher.search(warm_up)
    asked, by_kind, cached = queries(each), defaultdict(list), []
    for kind, query in asked:
        by_kind[kind].append(timed(searcher.search, query))
        cached.append(timed(searcher.search, query))
    report("all queries", [pair for times in by_kind.values() for pair in times])
    for kind, times in by_kind.items():
        report(f"  {kind}", times)
    report("cached", cached)
    some = [query for _, query in asked[:60]]
    report("with facets", [timed(searcher.search, query, facets=True) for query in some])
    report("clusters", [timed(searcher.clusters, query) for query in some])
    report("similar", [timed(searcher.similar, f"{number:032x}") for number in range(1, 41)])
    report("completion", [timed(searcher.complete, query.strip('"(')[:2]) for query in some])


def follow(stop):
    with Searcher(default_crawl()) as searcher:
        searcher.follow(stop)


@contextmanager
def follower():
    context = multiprocessing.get_context("spawn")
    stop = context.Event()
    process = context.Process(target=follow, args=(stop,))
    process.start()
    try:
        yield
    finally:
        stop.set()
        process.join()


def measure_follower(store, searcher):
    rng, delays = random.Random(3), []
    with follower():
        while not searcher._index.state().followed:
            time.sleep(0.1)
        for number in range(30):
            word = f"novelty{time.time_ns()}"
            store.put(PAGES, [page(10**9 + number, "新消息", f"这是 {word}", "zh", rng)])
            stored = time.perf_counter()
            while not searcher.search(word).hits:
                time.sleep(0.02)
            delays.append(time.perf_counter() - stored)
            time.sleep(rng.random() / 4)
    print(f"Follower: a stored page is found after {mean(delays):.2f} s, at worst {max(delays):.2f} s")


def measure_real_pages(folder):
    source, html, text = ListSource(folder, "real"), 0, 0
    for number, path in enumerate(sorted((GOLD / "extraction").glob("*/pages/*"))):
        body = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        record = crawler.extract(body, f"https://example.org/{number}").to_dict()
        source.put(str(number), **record)
        html, text = html + len(body), text + len(record["text"].encode())
    print(f"{len(source.current)} real pages, {html / 1e6:.0f} MB of HTML, {text / 1e6:.1f} MB of text")
    with Searcher(source) as searcher:
        for kind in ("full", "compact"):
            searcher.rebuild(kind == "compact")
            size = folder_size(folder / "search" / "real")
            print(f"  {kind}: {size / html:.3f} of the HTML, {size / text:.3f} of the text")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=50)
    parser.add_argument("--queries", type=int, default=100, help="of each kind")
    parser.add_argument("--compact", action="store_true")
    parser.add_argument(
        "--real-pages", action="store_true", help="measure only sizes, on the extraction sets"
    )
    parser.add_argument("--keep", type=Path, help="a folder to keep the data in, and to reuse it from")
    options = parser.parse_args()
    for name in ("MONGO_URI", "SEARCH_URL"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        if options.real_pages:
            return measure_real_pages(folder)
        os.environ["CRAWLER_DATA"] = str(folder)
        fresh = not (folder / SqliteStore.FILE).exists()
        store = SqliteStore(folder)
        if fresh:
            size, count = fill(store, {lang: Language(lang) for lang in ("zh", "en")}, options.megabytes)
            print(f"{size / 1e6:.0f} MB of text in {count} pages", flush=True)
        with Searcher(default_crawl()) as searcher:
            if not (folder / "search").exists():
                size = options.megabytes * 1e6
                wall, cpu = (ms / 1000 for ms in timed(searcher.rebuild, options.compact))
                print(
                    f"Indexing: {cpu:.0f} CPU-s in {wall:.0f} s, {size / cpu * 3600 / 1e9:.1f} GB a CPU-hour"
                )
                print(
                    f"  {size / cpu / peer_speed(default_crawl()):.2f} times the speed of tantivy with jieba alone"
                )
                print(f"Index: {folder_size(folder / 'search') / size:.3f} of the text", flush=True)
            measure_queries(searcher, options.queries)
            measure_follower(store, searcher)
        return store.close()


if __name__ == "__main__":
    main()
