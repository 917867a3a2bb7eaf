"""Which sitemaps a seed leads to: those that robots.txt names, or else the usual address, on trial."""

import re
from dataclasses import replace

from crawler.model.entries import Entry
from crawler.model.urls import split
from crawler.model.visits import USUAL_SITEMAP, Outcome
from crawler.policy.retries import Fault
from crawler.policy.robots import Robots
from crawler.runs.attempt import Attempt, Requeued, Result, Settled, Visited

NO_SITEMAP = Fault("unreadable", "it is no sitemap")
_SITEMAP_PATH = re.compile(r"sitemap.*\.(?:xml|gz)$", re.IGNORECASE)
_TRIES = 3


def with_sitemaps(attempt: Attempt, robots: Robots) -> Attempt:
    """Gives a seed the sitemaps that its run is to read."""
    entry, options = attempt.entry, attempt.run.options
    if entry.type != "seed" or entry.source:
        return attempt
    is_root = any(split(url)[2:] == ("/", "") for url in [*entry.via, entry.url])
    if options.sitemaps == "on" or (
        options.sitemaps == "auto" and is_root and options.for_host(entry.host).depth is None
    ):
        return replace(attempt, sitemaps=tuple(robots.sitemaps(entry.url)) or (USUAL_SITEMAP,))
    return attempt


def is_guess(entry: Entry) -> bool:
    """Every other sitemap was found on some page."""
    return entry.type == "index" and entry.found_on is None


def without_wrong_guess(attempt: Attempt, result: Result) -> Result:
    """The site never promised a file there, so its absence is no failure and leaves no visit."""
    entry = attempt.entry
    if not is_guess(entry) or (attempt.earlier and attempt.earlier.answer == Outcome.SITEMAP):
        return result
    if isinstance(result, Requeued):
        return result if result.entry.attempts + result.entry.refusals < _TRIES else Settled()
    if isinstance(result, Visited):
        # Following a redirect to a home or error page would use up that page's one fetch.
        target = result.visit.target if result.visit.outcome == Outcome.REDIRECT else None
        if result.visit.outcome == Outcome.SITEMAP or (target and _SITEMAP_PATH.search(split(target)[2])):
            return result
    return Settled()
