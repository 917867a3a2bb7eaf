"""Which known URLs a new run fetches again.

Under `due`, a page's interval is the geometric mean of `revisit_interval` and the time that it takes to change.
Following the rate of change in full would spend the fetches on pages that are stale again at once, and leave
copies less fresh than a uniform revisit does.
"""

import math
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from crawler.config.options import Options
from crawler.model.entries import Entry
from crawler.model.visits import Outcome, Visit

_CHANGE_WEIGHT = 4.0
"""A check sees one change at most, however many there were. The shortest interval is the first one over this."""
_MEMORY = 0.9
_LONGEST = 30.0
_VOUCHED = 3.0
_EARLY = 0.9
"""A daily run comes a little less than a day after yesterday's check."""


class Watch(NamedTuple):
    """What the checks of one URL have shown. Older checks count for less."""

    run: int
    at: float
    """The last check's run and time."""
    changes: float
    seconds: float

    def interval(self, first: float) -> float:
        return min(math.sqrt(first * self.seconds / self.changes), _LONGEST * first)


class Listed(NamedTuple):
    """The latest date that a sitemap or feed has given a URL."""

    date: str
    run: int
    """The run that first read this date."""
    moved: bool
    """Whether it replaced an earlier date."""


def after_check(watch: Watch | None, run: int, at: float, changed: bool, first: float) -> Watch:
    if watch is None:
        return Watch(run, at, 1.0, first)
    elapsed, interval = max(at - watch.at, 0.0), watch.interval(first)
    # A check that comes early says little, and must not wipe out what is known.
    memory = _MEMORY ** (1.0 if changed else min(elapsed / interval, 1.0))
    changes = max(watch.changes * memory, 1e-3) + changed * _CHANGE_WEIGHT
    seconds = watch.seconds * memory + (min(elapsed, interval) if changed else elapsed)
    return Watch(run, at, changes, max(seconds, changes * first / _CHANGE_WEIGHT**2))


def watch_of(visit: Visit | None) -> Watch | None:
    return Watch(*visit.watch) if visit and visit.watch else None


def is_due(entry: Entry, earlier: Visit, options: Options, now: float, listed: Listed | None) -> bool:
    if entry.type in ("seed", "index") or is_owed(earlier) or earlier.answer is None:
        return True
    if options.revisit == "new":
        is_list = earlier.answer == Outcome.SITEMAP or "rows" in earlier.results or "next" in earlier.results
        # The first release noted no rows.
        is_list = is_list or (not earlier.series and any(link.type == "next_page" for link in earlier.links))
        # A list may show a row before its page is there.
        is_missing = bool(entry.source) and earlier.answer == Outcome.FAILED
        return bool(entry.listing) or is_missing or (is_list and not entry.source)
    if options.revisit != "due":
        return options.revisit == "all"
    watch, first = watch_of(earlier), options.revisit_seconds
    return watch is None or earlier.answer == Outcome.SITEMAP or has_lapsed(watch, first, now, listed)


def has_lapsed(watch: Watch, first: float, now: float, listed: Listed | None) -> bool:
    if is_outdated(watch, listed):
        return True
    # A site whose date for the page has moved before can be expected to say so again.
    vouched = _VOUCHED if listed and listed.moved else 1.0
    return now - watch.at >= _EARLY * min(watch.interval(first) * vouched, _LONGEST * first)


def is_outdated(watch: Watch | None, listed: Listed | None) -> bool:
    """Whether a sitemap or feed says that the page has changed since its last check."""
    if watch is None or listed is None or listed.run <= watch.run:
        return False
    return listed.moved or latest_moment(listed.date) > watch.at


def latest_moment(date: str) -> float:
    """A day without a time may mean its end."""
    moment = datetime.fromisoformat(date)
    if moment.tzinfo is None:
        return moment.replace(tzinfo=UTC).timestamp() + timedelta(days=1).total_seconds()
    return moment.timestamp()


def is_owed(visit: Visit) -> bool:
    """Whether the URL's last run left it unfetched for reasons that may have passed."""
    return visit.outcome == Outcome.DEFERRED or visit.transient
