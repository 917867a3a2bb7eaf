"""Precision and recall of duplicate marks, and their cost as the index grows.

python -m benchmarks.reprints [--pages 100000] [--mongo mongodb://127.0.0.1/scratch]
"""

import argparse
import gzip
import json
import random
import secrets
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from benchmarks.lookalikes import lookalikes
from crawler.archive.duplicates import delete_claims, mark_duplicates
from crawler.dedup.exact import content_hash
from crawler.dedup.shingles import fingerprint_of
from crawler.store.schema import FINGERPRINTS, HASHES, PAGES
from crawler.store.sqlite import SqliteStore
from tests.support.gold import GOLD

SETS = ("dup_reprints_zh", "dup_reprints_en")


def load(name):
    with gzip.open(GOLD / "text" / name / "docs.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def page(crawl, name, text, **fields):
    record = {
        "id": content_hash(f"{crawl} {name}"),
        "url": name,
        "text": text,
        "content_hash": content_hash(text),
    }
    return record | fields, fingerprint_of(text)


def score(store, rows, crawl):
    """Feeds the rows one at a time. A mark is right if it names an earlier row of the same article."""
    article = {row["id"]: row["dup_of"] or row["id"] for row in rows}
    seen, counts, errors = set(), Counter(), Counter()
    for row in rows:
        record, data = page(crawl, row["id"], row["text"], **row.get("record", {}))
        mark_duplicates(store, crawl, 1, [(record, data)])
        store.put(PAGES, [record | {"_id": record["id"], "crawl": crawl}])
        mark, is_copy = record["duplicate_of"], article[row["id"]] in seen
        is_right = mark is not None and article[mark] == article[row["id"]]
        seen.add(article[row["id"]])
        counts.update(marked=mark is not None, copies=is_copy, right=is_right)
        if (mark or is_copy) and not is_right:
            errors[f"{'false' if mark else 'missed'} {row['kind']}"] += 1
    return counts["right"] / counts["marked"], counts["right"] / counts["copies"], dict(errors)


def originals_first(rows):
    return sorted(rows, key=lambda row: row["kind"] != "original")


def quality(store, crawl):
    for name in SETS:
        rows = load(name) + lookalikes(name[-2:])
        orders = {
            "originals first": originals_first(rows),
            "shuffled": random.Random(1).sample(rows, len(rows)),
        }
        for order, ordered in orders.items():
            precision, recall, errors = score(store, ordered, f"{crawl} {name} {order}")
            print(f"{name}, {order}: precision {precision:.3f}, recall {recall:.3f} {errors or ''}")
        began = time.process_time()
        for row in rows:
            fingerprint_of(row["text"])
        print(f"{name}: {(time.process_time() - began) / len(rows) * 1000:.2f} ms of CPU a fingerprint")


def texts():
    """400 words each, from a Zipf vocabulary, with one of 20 footers. One in ten is an edited copy."""
    chance = random.Random(2)
    words = chance.choices(
        [f"w{rank}" for rank in range(50_000)], [1 / (rank + 1) for rank in range(50_000)], k=2**20
    )
    footers = [chance.choices(words, k=60) for _ in range(20)]
    body = []
    while True:
        is_copy = body and chance.random() < 0.1
        body = [*body[:150], "edited", *body[151:]] if is_copy else chance.choices(words, k=340)
        yield " ".join([*body, *chance.choice(footers)])


def scale(store, crawl, pages, size):
    source, done = texts(), 0
    for goal in (pages // 10, pages):
        spent = []
        while done < goal:
            # Only the last 1,000 pages are timed, in batches such as a busy worker makes.
            count = 200 if goal - done > 1200 else 20
            batch = [page(crawl, f"https://example.org/news/{done + n}", next(source)) for n in range(count)]
            cpu, wall = time.process_time(), time.perf_counter()
            mark_duplicates(store, crawl, 1, batch)
            spent.append((time.process_time() - cpu, time.perf_counter() - wall))
            done += len(batch)
        cpu, wall = (
            sorted(column)[len(column) // 2] / 20 * 1000 for column in zip(*spent[-50:], strict=True)
        )
        rows = sum(store.count(table, {}) for table in (HASHES, FINGERPRINTS))
        print(
            f"{done} pages: {cpu:.2f} ms of CPU and {wall:.2f} ms in all to look up and index a page, "
            f"{rows / done:.1f} rows and {size() / done:.0f} bytes a page"
        )


def on_mongo(uri, pages):
    from pymongo import MongoClient

    from crawler.store.mongo import MongoStore

    crawl = f"benchmark-{secrets.token_hex(4)}"
    with closing(MongoStore(uri)) as store, MongoClient(uri) as client:
        database = client.get_default_database("siftnet")

        def size():
            stats = [database.command("collStats", table.name) for table in (HASHES, FINGERPRINTS)]
            return sum(one["size"] + one["totalIndexSize"] for one in stats)

        try:
            scale(store, crawl, pages, size)
        finally:
            delete_claims(store, crawl)
            store.delete(FINGERPRINTS, {"crawl": crawl})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000, help="0 measures quality only")
    parser.add_argument("--mongo", metavar="URI", help="an empty database, to measure the cost there")
    parser.add_argument("--no-quality", action="store_true")
    arguments = parser.parse_args()
    if arguments.mongo:
        on_mongo(arguments.mongo, arguments.pages)
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if GOLD.is_dir() and not arguments.no_quality:
            with closing(SqliteStore(folder / "quality")) as store:
                quality(store, "quality")
        if arguments.pages:
            with closing(SqliteStore(folder)) as store:
                scale(store, "scale", arguments.pages, lambda: (folder / SqliteStore.FILE).stat().st_size)


if __name__ == "__main__":
    main()
