"""A run as one worker sees it."""

import threading
from collections import deque
from collections.abc import Callable

from crawler.config.options import Options, with_variables
from crawler.policy.scope import Scope
from crawler.policy.traps import Traps
from crawler.runs.backends import Backends
from crawler.runs.run import Run, load_run
from crawler.runs.seeds import seed_of
from crawler.runs.templates import CrawlTemplates
from crawler.store.base import Where
from crawler.store.schema import SEEDS


class ActiveRun:
    def __init__(self, backends: Backends, run: Run, options: Options, say: Callable[[str], None]) -> None:
        self.backends = backends
        self.store = backends.store
        self.frontier = backends.frontier
        self.run = run
        self.given_options = options
        self.options = with_variables(options)
        self.plan = run.plan(options, backends.config)
        self.scope = Scope(options)
        self.traps = Traps()
        self.templates = CrawlTemplates(self.store, run.crawl)
        self.joined: deque[str] = deque()
        """The ids of the articles that this worker has joined, and has yet to hand to the feeds."""
        self.say = say
        self.ended = False
        self._lock = threading.Lock()
        self._load_seeds({})

    @property
    def crawl(self) -> str:
        return self.run.crawl

    @property
    def number(self) -> int:
        return self.run.number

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
        for row in self.store.scan(SEEDS, {"run_id": self.run.run_id, **where}, 5000):
            self.scope.add_seed(seed_of(row).url, moved=row["moved"], may_be_private=row["may_be_private"])
