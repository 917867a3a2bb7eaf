"""Turns the entries of scrapy-redis's `site:start_urls` into seeds."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from crawler.config.options import Options, crawl_name
from crawler.errors import BadInputError
from crawler.inputs.order import Order, move_credentials
from crawler.inputs.seeds import parse_seed
from crawler.model.entries import Entry
from crawler.runs.backends import Backends
from crawler.runs.heartbeats import worker_id
from crawler.runs.run import Run, load_run
from crawler.runs.seeds import add_seeds
from crawler.runs.submit import submit
from crawler.util.redact import MASK, one_line, without_secrets

_ENTRY_BYTES = 2**16


def parse_entry(text: str) -> tuple[str, Entry]:
    """A URL, or JSON with `url` and optionally `crawl`, `method` and `meta`. Other keys are form fields."""
    try:
        values: dict[str, Any] = json.loads(text) if text.lstrip().startswith("{") else {"url": text}
        json.dumps(values, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise BadInputError("it is not valid JSON") from None
    url, meta = values.pop("url", None), values.pop("meta", None)
    crawl, method = crawl_name(values.pop("crawl", "default")), str(values.pop("method", "GET")).upper()
    seed = parse_seed(url) if isinstance(url, str) else None
    if seed is None:
        raise BadInputError("it has no http(s) URL")
    if method not in ("GET", "POST") or not isinstance(meta, dict | None):
        raise BadInputError("its method must be GET or POST, and its meta an object")
    form = urlencode(values, doseq=True)
    # As text, since it is the user's data and may hold what a store's rows cannot.
    request: dict[str, Any] = {"meta": json.dumps(meta)} if meta else {}
    if method == "POST":
        request |= {
            "method": method,
            "body": form,
            "headers": {"Content-Type": "application/x-www-form-urlencoded"},
        }
    elif form:
        seed = seed.but(url=f"{seed.url}{'&' if '?' in seed.url else '?'}{form}")
    return crawl, seed.but(request=request)


class InboxReader:
    """Takes the entries for `only` one crawl, or for every crawl. An entry goes only once its seed is stored.

    A run that they start has the order's options or, with `reuses_options`, those of the crawl's last run.
    """

    def __init__(
        self,
        backends: Backends,
        spider: str,
        order: Order,
        only: str | None,
        reuses_options: bool,
        say: Callable[[str], None],
    ) -> None:
        from crawler.frontier.redis.frontier import RedisFrontier
        from crawler.frontier.redis.inbox import Inbox

        assert isinstance(backends.frontier, RedisFrontier)
        self._backends = backends
        self._inbox = Inbox(backends.frontier.client, backends.config, spider)
        self._order = order
        self._only = only
        self._reuses_options = reuses_options
        self._say = say
        self._refusals: dict[str, str] = {}

    @property
    def key(self) -> str:
        return self._inbox.key

    def take(self, into: Run | None = None) -> None:
        """With `into`, entries go to that run or, once it has ended, stay for a worker that will serve the next."""
        board, lock = self._backends.frontier.board, f"lock:{self._inbox.key}"
        if not any(self._sort(self._inbox.peek())) or board.claim(lock, worker_id(), 10) != worker_id():
            return
        try:
            by_crawl, bad = self._sort(self._inbox.peek())
            for raw, error in bad:
                shown = one_line(without_secrets(raw[:1000].decode("utf-8", "replace")), 80)
                self._say(f"Dropped the entry '{shown}' of {self.key}: {error}.")
            self._inbox.remove([raw for raw, _ in bad])
            for crawl, pairs in by_crawl.items():
                if self._take_for(crawl, [seed for _, seed in pairs], into):
                    self._inbox.remove([raw for raw, _ in pairs])
        finally:
            board.remove(lock, worker_id())

    def _sort(
        self, raw_entries: list[bytes]
    ) -> tuple[dict[str, list[tuple[bytes, Entry]]], list[tuple[bytes, str]]]:
        by_crawl, bad = defaultdict(list), []
        for raw in raw_entries:
            try:
                if len(raw) > _ENTRY_BYTES:
                    raise BadInputError(f"it is longer than {_ENTRY_BYTES} bytes")
                crawl, seed = parse_entry(raw.decode(self._inbox.encoding))
            except (BadInputError, UnicodeError) as error:
                bad.append((raw, str(error)))
            else:
                if self._only in (None, crawl):
                    by_crawl[crawl].append((raw, seed))
        return by_crawl, bad

    def _take_for(self, crawl: str, seeds: list[Entry], into: Run | None) -> bool:
        try:
            if into is None:
                self._submit(crawl, seeds)
                return True
            current = load_run(self._backends.store, crawl)
            plain = move_credentials(seeds, Options())[0]
            return bool(
                current and current.run_id == into.run_id and add_seeds(self._backends.store, current, plain)
            )
        except BadInputError as error:
            if self._refusals.get(crawl) != str(error):
                self._refusals[crawl] = str(error)
                self._say(f"Entries of {self.key} for the crawl '{crawl}' have to wait: {error}")
            return False

    def _submit(self, crawl: str, seeds: list[Entry]) -> None:
        last = load_run(self._backends.store, crawl)
        options = self._order.options
        if last and last.running:
            options = Options()
        elif last and self._reuses_options and MASK not in json.dumps(last.options):
            options = Options.parse(last.options)
        plain, with_credentials = move_credentials(seeds, options)
        if last and last.running and with_credentials != options:
            self._say(f"Credentials in entries of {self.key} were ignored: the run's options are fixed.")
            with_credentials = options
        order = replace(self._order, crawl=crawl, options=with_credentials, seeds=plain, restart=False)
        submit(self._backends, order, any_site=True)
