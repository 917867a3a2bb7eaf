"""Gets each item out of Scrapy's feed buffers before its request is acked."""

from collections.abc import Iterator
from pathlib import Path

from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, FileFeedStorage, StdoutFeedStorage

from crawler.engine import compat
from crawler.errors import CrawlerError
from crawler.util.redact import without_secrets


class Feeds:
    def __init__(self, crawler: Crawler) -> None:
        self._exporters = compat.components(crawler, FeedExporter)

    def _slots(self) -> list[FeedSlot]:
        return [slot for exporter in self._exporters for slot in exporter.slots]

    def __bool__(self) -> bool:
        return any(exporter.feeds for exporter in self._exporters)

    def appended_files(self) -> list[Path]:
        storages = [slot.storage for slot in self._slots() if isinstance(slot.storage, FileFeedStorage)]
        return [Path(one.path) for one in storages if one.write_mode == "ab" and Path(one.path).is_file()]

    def flush(self) -> None:
        try:
            for slot in self._slots():
                if slot.file is not None and not slot.file.closed:
                    slot.file.flush()
        except OSError as error:
            raise CrawlerError(f"cannot write a feed: {error}") from None

    def warnings(self) -> Iterator[str]:
        """Names the feeds that flushing cannot make safe."""
        for slot in self._slots():
            if not isinstance(slot.storage, FileFeedStorage | StdoutFeedStorage):
                why = "is uploaded only when it is closed"
            elif slot.feed_options.get("postprocessing") or slot.format in ("json", "xml"):
                why = "is complete only when it is closed"
            elif getattr(slot.storage, "write_mode", "") == "wb":
                why = "is overwritten by each worker that starts"
            else:
                continue
            yield (
                f"The feed {without_secrets(slot.uri)} {why}, so a killed worker can lose items."
                " Append to a local .jsonl file (-o) to keep them."
            )
