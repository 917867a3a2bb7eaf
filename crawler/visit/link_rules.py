"""What `sources`, `revisit=new` and `newer_than` make of one page's links."""

from collections.abc import Sequence

from crawler.model.entries import Link
from crawler.model.urls import host_of, url_key
from crawler.model.visits import Outcome, Visit
from crawler.policy.news import NOT_LISTED, TOO_OLD, pager_refusals, rows_in
from crawler.runs.active import ActiveRun


def left_out(run: ActiveRun, visit: Visit, links: Sequence[Link]) -> dict[str, str | None]:
    """The links that are not followed, each with the reason to note, if there is one."""
    out: dict[str, str | None] = {}
    if run.scope.has_source(visit.source) and visit.outcome != Outcome.SITEMAP:
        out |= dict.fromkeys(_unlisted(run, visit, links), NOT_LISTED)
    if rows_in(visit) and (run.cutoff or run.options.revisit == "new"):
        out |= pager_refusals(visit, links)
    if run.cutoff:
        out |= {link.url: TOO_OLD for link in links if run.cutoff.excludes(link.date)}
    return out


def _unlisted(run: ActiveRun, visit: Visit, links: Sequence[Link]) -> list[str]:
    plain = [link for link in links if link.type in ("link", "feed", "sitemap", "index")]
    pager = [link for link in links if link.type == "next_page"]
    rules = run.scope.rules_of(visit.url, visit.source)
    if visit.depth:
        # Beyond the rows, a source with a greater depth stays on the host that it has come to.
        goes_on = rules.depth is None or rules.depth > visit.depth
        host = host_of(visit.url)
        away = [link for link in plain if not goes_on or host_of(link.url) != host]
        return [link.url for link in (*away, *(() if goes_on or visit.series else pager))]
    rows = {url for url, *_ in rows_in(visit)}
    if rules.follow and not any(map(rules.follows, rows)):
        # The pattern then says what the rows are.
        plain = [link for link in plain if not rules.follows(link.url)]
    keys = set(map(url_key, rows))
    unlisted = [link for link in plain if link.url not in rows and url_key(link.url) not in keys]
    return [link.url for link in (*unlisted, *(link for link in pager if link.turn + visit.paged == 0))]
