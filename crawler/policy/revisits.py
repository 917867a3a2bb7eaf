"""Which known URLs a new run fetches again."""

from crawler.entries import Entry
from crawler.visits import Outcome, Visit


def is_due(entry: Entry, earlier: Visit, revisit: str) -> bool:
    if entry.type in ("seed", "index") or is_owed(earlier) or earlier.answer is None:
        return True
    return revisit != "none"


def is_owed(visit: Visit) -> bool:
    """Whether the URL's last run left it unfetched for reasons that may have passed."""
    return visit.outcome == Outcome.DEFERRED or visit.transient
