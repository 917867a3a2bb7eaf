"""How far a list is paged under `revisit=new` and `newer_than`, and which of its links are followed."""

from collections.abc import Sequence
from itertools import pairwise

from crawler.config.ages import Cutoff
from crawler.model.entries import Link
from crawler.model.visits import Visit

NOTHING_NEW, TOO_OLD, NOT_LISTED = "nothing_new", "newer_than", "sources"
"""The reasons for which a link is left out."""
_LEAST_RISES = 3


def rows_in(visit: Visit) -> list[list[str]]:
    """[URL, title, date or None] of each row of a list's page."""
    rows: list[list[str]] = visit.results.get("rows", [])
    return rows


def stop_after(dates: Sequence[str | None], has_news: bool, cutoff: Cutoff | None) -> str | None:
    """Why no further page is needed after one whose rows have these dates, if none is."""
    if not dates or _runs_oldest_first([date for date in dates if date]):
        return None
    # Pinned rows stand on top, whatever their age.
    if cutoff and all(map(cutoff.excludes, dates[len(dates) // 2 :])):
        return TOO_OLD
    return None if has_news else NOTHING_NEW


def _runs_oldest_first(dates: Sequence[str]) -> bool:
    """Such a list has its news on its last page."""
    rises = sum(one < other for one, other in pairwise(dates))
    return rises >= _LEAST_RISES and rises > 2 * sum(one > other for one, other in pairwise(dates))


def pager_refusals(visit: Visit, links: Sequence[Link]) -> dict[str, str | None]:
    """For a list that is read one page at a time: the pager's links that are not followed from here.

    One with no reason is only left for a later page to offer.
    """
    pager = [link for link in links if link.type == "next_page"]
    nearest = min((link.turn for link in pager if link.turn > 0), default=0)
    # A seed in the middle of a list has the newer pages behind it.
    goes_back = visit.type == "seed" or visit.paged < 0
    return {
        link.url: visit.stop if link.turn > 0 else None
        for link in pager
        if (link.turn > 0 and (visit.stop or link.turn > nearest)) or (link.turn < 0 and not goes_back)
    }
