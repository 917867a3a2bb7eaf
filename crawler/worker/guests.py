"""Lets `crawler worker` serve the runs of the project's other spiders, each in a Scrapy crawler of its own."""

from collections.abc import Callable
from typing import Any, ClassVar

from crawler.errors import BadInputError
from crawler.runs.run import Run
from crawler.util.redact import one_line


class Guests:
    process: ClassVar[Any] = None
    """The CrawlerProcess of the `crawl` command. It stops the guests along with their host."""

    def __init__(self, failed: Callable[[Run, str], None]) -> None:
        self._failed = failed
        self.serving: set[str] = set()

    def check(self, run: Run) -> None:
        if self.process is None or run.spider not in self.process.spider_loader.list():
            raise BadInputError(f"this worker's project has no spider '{run.spider}'")

    def start(self, run: Run) -> None:
        """The guest takes the run's arguments as it joins, and leaves at the run's end."""
        crawler = self.process.create_crawler(run.spider)
        own = {"SIFTNET_WORKER_STAYS": False, "SIFTNET_GUEST": True, "MAX_IDLE_TIME_BEFORE_CLOSE": 0.1}
        crawler.settings.setdict(own, priority=100)

        def ended(task: Any) -> None:
            self.serving.discard(run.crawl)
            worker = getattr(crawler.spider, "_siftnet_worker", None)
            if not task.cancelled() and (task.exception() or (worker and worker.has_failed)):
                self._failed(run, one_line(task.exception() or "its spider has stopped"))

        self.serving.add(run.crawl)
        self.process.crawl(crawler, crawl=run.crawl).add_done_callback(ended)
