"""A run as one worker sees it."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from typing import Any

from crawler.config.ages import cutoff_of
from crawler.config.options import Options, with_variables
from crawler.frontier.values import FIRST
from crawler.model.entries import Entry
from crawler.model.visits import Visit
from crawler.net.jar import Jar
from crawler.net.shared_cookies import SharedCookies
from crawler.parser.reading import Rules
from crawler.policy.fruitless import Fruitless
from crawler.policy.scope import Scope
from crawler.policy.traps import Traps
from crawler.runs.backends import Backends
from crawler.runs.keys import Keys
from crawler.runs.rules import rules_key, rules_of
from crawler.runs.run import Run, load_run, notes_of
from crawler.runs.seeds import seed_of
from crawler.runs.templates import CrawlTemplates
from crawler.store.base import Where
from crawler.store.schema import SEEDS
from crawler.util.recent import Recent


class ActiveRun:
    def __init__(
        self,
        backends: Backends,
        run: Run,
        options: Options,
        say: Callable[[str], None],
        arguments: dict[str, Any],
    ) -> None:
        self.backends = backends
        self.store = backends.store
        self.frontier = backends.frontier
        self.run = run
        self.given_options = options
        self.arguments = arguments
        self.options = with_variables(options)
        self.plan = run.plan(options, backends.config)
        self.scope = Scope(options)
        started = datetime.fromisoformat(run.started_at) if run.started_at else None
        self.cutoff = cutoff_of(options.newer_than, started) if options.newer_than else None
        self.keys = Keys(self.store, run.crawl, options)
        self.traps = Traps()
        self.fruitless = Fruitless()
        self.templates = CrawlTemplates(self.store, run.crawl)
        self.notes = notes_of(self.frontier, run.run_id)
        config = backends.config
        self.cookies = SharedCookies(self.notes) if config.flag("COOKIES_ENABLED", True) else None
        self.retries = config.count("RETRY_TIMES") if config.flag("RETRY_ENABLED", True) else 0
        self._rules: Recent[tuple[str, str | None, bool], tuple[Rules, str]] = Recent(2000)
        self.say = say
        self.handled_here: set[str] | None = None
        """If this worker writes a feed of one run: the ids of the records that it has sent there."""
        self.ended = False
        self._lock = threading.Lock()
        self._load_seeds({})

    @property
    def crawl(self) -> str:
        return self.run.crawl

    @property
    def number(self) -> int:
        return self.run.number

    def rank_of(self, depth: int, priority: int = 0) -> int:
        rank = (-depth if self.plan.lifo else depth) - priority
        return max(FIRST + 2, min(rank, -FIRST - 2))

    def rules_for(self, entry: Entry) -> tuple[Rules, str]:
        """What the entry's page is read with, and a hash of that."""
        template, config = self.templates.for_url(entry.page_url), self.backends.config
        is_list = entry.depth == 0 and self.scope.has_source(entry.source)
        if (known := self._rules.get((entry.host, template, is_list))) is None:
            rules = replace(rules_of(self.options, entry.host, config, template), is_list=is_list)
            known = self._rules[entry.host, template, is_list] = rules, rules_key(rules)
        return known

    def leaves_out(self, visit: Visit) -> str | None:
        """The option that kept the visit's page from being stored, if it still would."""
        option, value = visit.left_out or ("", "")
        is_old = option == "newer_than" and self.cutoff and self.cutoff.excludes(value)
        return option if is_old or (option, value) == ("topic", self.options.topic) else None

    def pull_cookies(self, hosts: Iterable[str]) -> None:
        if self.cookies:
            self.cookies.pull(set(map(Jar(self.cookies).name_for, hosts)))

    def refresh(self) -> None:
        """Catches up with the store. After it, the scope covers every seed that any worker has offered."""
        with self._lock:
            current = load_run(self.store, self.crawl)
            if current is None or current.run_id != self.run.run_id:
                self.ended = True
                return
            for revision in range(self.run.revision + 1, current.revision + 1):
                self._load_seeds({"batch": revision})
            if current.templates != self.run.templates:
                self.templates = CrawlTemplates(self.store, self.crawl)
            self.run = current
            self.ended = not current.running

    def _load_seeds(self, where: Where) -> None:
        by_path = self.options.scope == "path"
        fields = None if by_path else ["host", "moved", "may_be_private", "of_source"]
        for row in self.store.scan(SEEDS, {"run_id": self.run.run_id, **where}, 5000, fields):
            url = seed_of(row).url if by_path else f"http://{row['host']}/"
            # What a harvest finds through a source's search form belongs to no source.
            widens = not row.get("of_source") or self.options.forms == "search"
            self.scope.add_seed(url, moved=row["moved"], may_be_private=row["may_be_private"], widens=widens)
