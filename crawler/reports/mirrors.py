"""Pairs of hosts that have pages in common, from the duplicate marks."""

from collections import Counter, defaultdict
from itertools import combinations
from typing import Any

from crawler.model.urls import host_of
from crawler.store.base import Store
from crawler.store.schema import FINGERPRINTS

_LEAST_COMMON = 2
_MOST_HOSTS = 100
"""A text on more hosts than this is a parking page or a licence, and its pairs would be past counting."""


def mirrors_of(store: Store, crawl: str, min_share: float = 0.0) -> list[dict[str, Any]]:
    """Most alike first. A host's own copies of one text count as one page."""
    pages = Counter[str]()
    sources: dict[str, str] = {}
    copiers: dict[str, set[str]] = defaultdict(set)
    for row in store.scan(FINGERPRINTS, {"crawl": crawl}, 2000, ["url", "original", "duplicate_of"]):
        if row.get("original"):
            sources[row["original"]] = host_of(row["duplicate_of"])
            copiers[row["original"]].add(host_of(row["url"]))
        else:
            pages[host_of(row["url"])] += 1
    common, copied = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for original, source in sources.items():
        hosts = copiers[original] - {source}
        pages.update(hosts)
        if len(hosts) < _MOST_HOSTS:
            common.update(combinations(sorted({source, *hosts}), 2))
            copied.update((source, host) for host in hosts)
    pairs: list[dict[str, Any]] = []
    for (one, other), count in common.items():
        hosts_in_order = [other, one] if copied[other, one] > copied[one, other] else [one, other]
        sizes = [pages[host] for host in hosts_in_order]
        share = count / max(min(sizes), count)
        if count >= _LEAST_COMMON and share >= min_share:
            pairs.append({"hosts": hosts_in_order, "share": round(share, 3), "common": count, "pages": sizes})
    return sorted(pairs, key=lambda pair: (-pair["share"], -pair["common"], pair["hosts"]))
