"""Keeps an index of a manual's chunks in step with the manual: python chunk_index.py https://example.org/docs/"""

import shelve
import sys

import crawler

pages = crawler.crawl(sys.argv[1], crawl="manual", scope="path")
print(sum(page.change != "unchanged" for page in pages), "pages changed")
with crawler.Crawl.open("manual") as manual, shelve.open("index") as index:
    for chunk in manual.chunks(1500, since=index.get("run", 0), unique=True):
        index.pop(chunk.id, None)
        if chunk.change == "new":
            index[chunk.id] = dict(chunk)
    index["run"] = manual.status()["run"]
