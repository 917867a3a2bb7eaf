"""A focused crawl: whether a page is on the `topic`, and which of its links come first."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import Any
from urllib.parse import unquote

from crawler import limits
from crawler.frontier.values import Offer
from crawler.html.nodes import text_of
from crawler.html.page import Page
from crawler.model.records import Record, page_id
from crawler.model.urls import split
from crawler.model.visits import Visit
from crawler.runs.active import ActiveRun
from crawler.store.schema import VISITS
from crawler.util.recent import Recent

# Far above any depth. A link's own words say more than the page that it stands on.
_OF_A_MATCH, _OF_A_TITLE, _HINTED = 1000, 1000, 3000
_MOST_DILUTION = 500
"""A page that matches says less of each of its links the more it has."""


@lru_cache(16)
def _matcher(topic: str) -> Any:
    from crawler.search.matcher import Matcher

    return Matcher(topic)


def judge_topic(topic: str, record: Record, page: Page | None) -> dict[str, Any]:
    """As `Visit.results["topic"]`: whether it `matches`, `is_titled` so, and the links whose words are `hinted`."""
    from crawler.search.matcher import Text

    matcher, hinted = _matcher(topic), dict[str, None]()
    for link in islice(page.tree.iter("a"), limits.LINKS_A_PAGE) if page else ():
        if page and (url := page.absolute(link.get("href", "").partition("#")[0])) and url not in hinted:
            words = f"{text_of(link, 200, ' ')} {link.get('title', '')[:200]} {unquote(split(url)[2])}"
            if matcher.is_hinted_by(words, record.get("lang")):
                hinted[url] = None
    is_titled = matcher.is_hinted_by(record.get("title") or "", record.get("lang"))
    return {"matches": matcher.matches(Text(record)), "is_titled": is_titled, "hinted": list(hinted)}


class Focus:
    """The frontier keeps a URL's first rank. So a link that proves better is queued a second time."""

    def __init__(self, run: ActiveRun) -> None:
        self._run = run
        self._best: Recent[str, int] = Recent(100_000)

    def raised(self, visit: Visit, urls: Sequence[str]) -> dict[str, int]:
        """The priorities of those links that rank higher from here than from any page before."""
        if not (self._run.options.topic and (judged := visit.results.get("topic"))):
            return {}
        hinted = set(judged["hinted"])
        # In steps, so that no link is queued again for every small gain.
        dilution = min(50 * len(urls).bit_length(), _MOST_DILUTION)
        base = (_OF_A_MATCH + _OF_A_TITLE * judged["is_titled"] - dilution) * judged["matches"]
        priorities = ((url, base + _HINTED * (url in hinted)) for url in urls)
        raised = {url: priority for url, priority in priorities if priority > (self._best.get(url) or 0)}
        for url, priority in raised.items():
            self._best[url] = priority
        return raised

    def still_wanted(self, offers: list[Offer]) -> list[Offer]:
        run = self._run
        if not run.options.topic:
            return offers
        ids = [page_id(run.crawl, one.entry.key) if one.force and not one.entry.via else "" for one in offers]
        visits = run.store.get(VISITS, set(ids) - {""}, ["run"])
        # One that is done is still offered, since it may have come nearer a seed.
        return [
            offer._replace(force=False) if visits.get(key, {}).get("run") == run.number else offer
            for offer, key in zip(offers, ids, strict=True)
        ]
