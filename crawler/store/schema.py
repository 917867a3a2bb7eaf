"""The store's tables. A row is a dict with a string `_id`; its one binary field, if any, is `data`."""

from dataclasses import dataclass

FORMAT = 1
"""docs/formats.md says what needs a new one."""


@dataclass(frozen=True)
class Table:
    name: str
    indexes: tuple[tuple[str, ...], ...] = (("crawl",),)
    """Only these fields, and `_id`, can be searched by. Each index is also ordered by `_id`."""
    large: bool = False
    """Sharded by hashed id on a sharded cluster."""
    followed: bool = False
    """Each write stamps the row with `_seq`, for `Store.changes`."""
    rare: tuple[str, ...] = ()
    """Indexed fields that most rows lack. An index that ends in one leaves those rows out."""
    local: tuple[str, ...] = ()
    """Fields that mean nothing in another store, such as a cursor of `Store.changes`. Migration empties them."""

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(field for index in self.indexes for field in index))


META = Table("meta", ())
CRAWLS = Table("crawls", (("state",),))
"""A crawl's name, and its current run."""
RUNS = Table("runs")
"""Finished runs, with their summaries."""
SEEDS = Table("seeds", (("crawl",), ("run_id",), ("run_id", "batch"), ("run_id", "pending")))
WORKERS = Table("workers")
PAGES = Table(
    "pages",
    (("crawl",), ("crawl", "_seq"), ("crawl", "_run", "change"), ("_snapshot",)),
    large=True,
    followed=True,
)
VISITS = Table(
    "visits",
    (("crawl",), ("crawl", "run"), ("crawl", "outcome"), ("crawl", "spilled"), ("snapshot",)),
    large=True,
    rare=("spilled", "snapshot"),
)
SKIPS = Table("skips", (("crawl", "run"),), large=True)
"""Links that a rule kept out of the frontier."""
SNAPSHOTS = Table("snapshots", large=True)
PIECES = Table("pieces", (("crawl",), ("snapshot",)), large=True)
"""The bytes of the snapshots that are too large for one row."""
ATTACHMENTS = Table("attachments", (("crawl",), ("page",), ("file",)), large=True)
"""Which page links which file."""
HASHES = Table("hashes", (), large=True)
"""The first page seen with each content hash and each fingerprint probe. Ids start with the crawl's prefix."""
FINGERPRINTS = Table(
    "prints", (("crawl",), ("crawl", "doubted"), ("original",)), large=True, rare=("doubted", "original")
)
"""Each page's fingerprint, and which page it duplicates."""
VERSIONS = Table("versions", (("crawl",), ("_snapshot",)), large=True)
"""Pages' earlier states."""
DATES = Table("dates", large=True)
"""The dates that sitemaps and feeds give pages."""
SCHEDULES = Table("schedules")
TEMPLATES = Table("templates")
PARTS = Table("parts", (("crawl",), ("series",), ("crawl", "state"), ("_snapshot",)), large=True)
"""Pages that may be parts of a longer article, each with its own text."""
HELD = Table("held", large=True)
"""Answers that would replace a stored page, until they are judged."""
PARAMS = Table("params", (("crawl",), ("group",)))
"""Whether pages were the same without a parameter that may be a session id."""
UNANNOUNCED = Table("unannounced")
"""The joined articles and believed answers that pipelines and feeds have yet to see."""
FORMS = Table("forms", (("crawl",), ("crawl", "type"), ("crawl", "type", "host")))
QUERIES = Table("queries", (("crawl",), ("crawl", "run")), large=True)
"""What harvests have asked, in order."""
CURSORS = Table("cursors")
"""How far each query generator has got."""
WORDS = Table("words")
ANSWERS = Table("answers")
"""What forms have answered to `ask`."""
LISTS = Table("lists")
"""For each paged list, the last run that read it whole."""
LIST_ROWS = Table("list_rows", large=True)
"""The run in which a list first showed each of its rows."""
SOURCES = Table("sources")
"""How each source has fared."""
WATCHES = Table("watches", local=("cursor",))
MATCHES = Table(
    "matches", (("crawl",), ("watch", "run"), ("watch", "event"), ("watch", "is_waiting")), large=True
)
"""All that each watch has announced, or is about to."""
OUTBOX = Table("outbox", (("crawl",), ("watch",)))
"""Messages that some receiver has yet to take."""

TABLES = (
    META,
    CRAWLS,
    RUNS,
    SEEDS,
    WORKERS,
    PAGES,
    VISITS,
    SKIPS,
    SNAPSHOTS,
    PIECES,
    ATTACHMENTS,
    HASHES,
    FINGERPRINTS,
    VERSIONS,
    DATES,
    SCHEDULES,
    TEMPLATES,
    PARTS,
    HELD,
    PARAMS,
    UNANNOUNCED,
    FORMS,
    QUERIES,
    CURSORS,
    WORDS,
    ANSWERS,
    LISTS,
    LIST_ROWS,
    SOURCES,
    WATCHES,
    MATCHES,
    OUTBOX,
)
