"""A site's URLs: a crawl that keeps no page, in a store that is thrown away."""

import secrets
import tempfile
import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from typing import Any

from crawler.api.process import CrawlProcess
from crawler.config.options import Options
from crawler.config.settings import Config
from crawler.model.urls import ambiguous_params, url_key
from crawler.model.visits import PAGES, Outcome, unpack_links
from crawler.policy.scope import Scope
from crawler.runs.backends import Backends
from crawler.runs.run import load_run
from crawler.runs.seeds import seed_of
from crawler.runs.submit import STORE_NOTE, release
from crawler.store.schema import SEEDS, VISITS

_PAGE_TYPES = (
    "text/html,application/xhtml+xml,text/xml,application/xml,application/rss+xml,application/atom+xml"
)


def site_urls(arguments: Mapping[str, Any], seconds: float | None = None) -> Generator[str, None, None]:
    """Takes a crawl's options. What a sitemap lists comes at once, and what a link names once it has answered.

    Last come the links that a budget or the time limit left unfetched.
    """
    name, began = f"map-{secrets.token_hex(4)}", time.monotonic()
    own = {"crawl": name, "keep": "(?!)", "content_types": arguments.get("content_types") or _PAGE_TYPES}
    with tempfile.TemporaryDirectory() as folder:
        # The frontier stays the usual one where that is Redis, so hosts' turns are shared with the cluster.
        settings = {"CRAWLER_DATA": folder, "MONGO_URI": ""}
        with closing(Backends(Config.load().but(settings))) as backends:
            listing = _Listing(backends, name)
            try:
                with closing(CrawlProcess({**arguments, **own}, settings)) as process:
                    pause, has_ended = 0.2, False
                    while not has_ended and (seconds is None or time.monotonic() - began < seconds):
                        has_ended, started = process.wait(pause), time.process_time()
                        yield from listing.new_urls(with_links=False)
                        pause = max(0.2, 10 * (time.process_time() - started))
                    process.check()
                yield from listing.new_urls(with_links=True)
            finally:
                if backends.store_exists and (run := load_run(backends.store, name)):
                    release(backends, run.run_id)
                    backends.frontier.board.remove(STORE_NOTE + name)


class _Listing:
    def __init__(self, backends: Backends, name: str) -> None:
        self._backends, self._name = backends, name
        self._settled: set[str] = set()
        self._read: set[str] = set()

    def new_urls(self, with_links: bool) -> Iterator[str]:
        if not self._backends.store_exists or not (
            run := load_run(store := self._backends.store, self._name)
        ):
            return
        scope, lists = Scope(Options.parse(run.options)), []
        for seed in store.scan(SEEDS, {"run_id": run.run_id}):
            scope.add_seed(seed_of(seed).url)
        for visit in store.scan(VISITS, {"crawl": self._name}, 2000, ("url", "outcome", "type")):
            outcome, is_link = visit["outcome"], visit["type"] != "index"
            if (
                outcome != Outcome.HELD
                and self._is_new(visit["url"])
                and is_link
                and outcome in (*PAGES, Outcome.FILE)
            ):
                yield visit["url"]
            if visit["_id"] not in self._read and (outcome == Outcome.SITEMAP or with_links):
                lists.append(visit["_id"])
        self._read.update(lists)
        for key in lists:
            visit = store.get(VISITS, [key], ("data", "depth"))[key]
            for link in unpack_links(visit.get("data")):
                is_page = link.type not in ("index", "robots", "nofollow", "logout")
                if is_page and not scope.refusal(link.url, visit["depth"] + 1) and self._is_new(link.url):
                    yield link.url

    def _is_new(self, url: str) -> bool:
        key = url_key(url, ambiguous_params(url))
        is_new = key not in self._settled
        self._settled.add(key)
        return is_new
