"""Turns visits' stored links into offers, and notes the links that a rule keeps out."""

import json
from collections.abc import Iterator, Sequence

from crawler.forms.steps import moved_key, next_step, redirected, step_refusal
from crawler.frontier.values import FrontierFullError, Offer
from crawler.model.entries import ATTACHMENT, Entry, Link
from crawler.model.records import page_id
from crawler.model.urls import host_of, origin_of
from crawler.model.visits import USUAL_SITEMAP, Outcome, Visit
from crawler.policy.paging import turn_to
from crawler.policy.redirects import returns
from crawler.policy.traps import Trail, is_suspect, trail_to
from crawler.runs.active import ActiveRun
from crawler.store.base import Row
from crawler.store.schema import SKIPS, VISITS
from crawler.util.recent import Recent
from crawler.visit.link_rules import left_out
from crawler.visit.topics import Focus

_CACHED_LINKS = 100_000
_LAST = -10_000
"""The priority of a link that may lead into a trap, or to nothing."""


class Offerer:
    """Remembers what it has offered, which keeps most links off the wire.

    That memory stays true when the frontier is lost, since a rebuild offers every stored link again. The
    rebuild itself, and the refill after a spill, each need an Offerer of their own.
    """

    def __init__(self, run: ActiveRun) -> None:
        self._run = run
        self._offered: Recent[str, int] = Recent(_CACHED_LINKS)
        self._skipped: Recent[str, str] = Recent(_CACHED_LINKS // 2)
        self._focus = Focus(run)
        self.spilled_because: str | None = None
        """Set if the last call found the frontier full."""

    def offer_links(self, visits: Sequence[Visit]) -> dict[str, list[tuple[str, Trail]]]:
        """Returns, by visit id, the links that were new to this worker. A full frontier spills the visits."""
        offers: dict[str, Offer] = {}
        skips: dict[str, Row] = {}
        new_links = {}
        for visit in visits:
            found = list(self._offers_of(visit, offers, skips))
            new_links[visit.id] = [(offer.entry.url, offer.entry.trail) for offer in found]
        self._run.store.put(SKIPS, list(skips.values()), likely_new=self._run.number == 1)
        for url, skip in skips.items():
            self._skipped[url] = skip["reason"]
        try:
            keyed = [offer._replace(entry=self._run.keys.keyed(offer.entry)) for offer in offers.values()]
            self._run.frontier.offer(self._run.plan, self._focus.still_wanted(keyed))
        except FrontierFullError as error:
            self._run.store.update(
                VISITS, {visit.id: {"spilled": True} for visit in visits if new_links[visit.id]}
            )
            self.spilled_because = str(error)
        else:
            self.spilled_because = None
            for url, offer in offers.items():
                self._offered[url] = offer.entry.depth
        return new_links

    def _offers_of(self, visit: Visit, offers: dict[str, Offer], skips: dict[str, Row]) -> Iterator[Offer]:
        run = self._run
        exact_depth = run.plan.depth_limit is not None
        named = [Link(url, "robots") for url in visit.sitemaps if url != USUAL_SITEMAP]
        links = named + (visit.links if visit.leads_on else [])
        if USUAL_SITEMAP in visit.sitemaps and visit.answer and not visit.target:
            guess = Entry(origin_of(visit.url) + USUAL_SITEMAP, visit.depth, "index")
            if not self._refusal(guess.url, "robots", guess.depth, visit):
                offers[guess.url] = Offer(guess, run.rank_of(guess.depth))
                yield offers[guess.url]
        if visit.target and visit.leads_on:
            offer = self._redirect(visit, visit.target)
            seed = visit.type == "seed"
            scoped = visit.type != "index"
            reason = (
                None
                if seed
                else run.scope.refusal(visit.target, 0, scoped=scoped, by_follow=False, source=visit.source)
            )
            if visit.type == ATTACHMENT:
                reason = run.scope.refusal_of_attachment(visit.target, visit.source)
            if reason:
                self._skip(skips, visit.target, reason, visit)
            else:
                # Kept apart from a plain link to the same URL, which may be deeper and is never forced.
                offers[f"{visit.id} {visit.target}"] = offer
                yield offer
        if visit.results and (step := next_step(visit)):
            if reason := visit.stop or step_refusal(run, step):
                self._skip(skips, step.url, reason, visit)
            else:
                offers[f"{visit.id} next"] = Offer(step, run.rank_of(visit.depth))
                yield offers[f"{visit.id} next"]
        for number, (url, request, priority) in enumerate(map(json.loads, visit.requests)):
            if reason := run.scope.refusal(url, visit.depth + 1, by_follow=False, source=visit.source):
                self._skip(skips, url, reason, visit)
            else:
                entry = Entry(url, visit.depth + 1, "link", visit.url, request=request, source=visit.source)
                offers[f"{visit.id} {number}"] = Offer(entry, run.rank_of(entry.depth, priority))
                yield offers[f"{visit.id} {number}"]
        details = dict(visit.results.get("details", ()))
        unwanted = left_out(run, visit, links)
        raised = self._focus.raised(visit, [link.url for link in links if link.url not in unwanted])
        for link in links:
            url, link_type, date, paged = link.url, link.type, link.date, 0
            if url in unwanted:
                if reason := unwanted[url]:
                    self._skip(skips, url, reason, visit)
                continue
            if link_type == ATTACHMENT and visit.answer != Outcome.STORED:
                link_type = "link"
            if link_type == "next_page":
                link_type, paged = turn_to(link, visit.paged, run.options.max_paging)
            depth = visit.depth + (link_type not in ("index", "robots", "next_page"))
            before = offers[url].entry.depth if url in offers else self._offered.get(url)
            if before is not None and (before <= depth or not exact_depth) and url not in raised:
                continue
            if reason := self._refusal(url, link_type, depth, visit):
                is_capped = abs(paged) > run.options.max_paging and reason in ("depth", "follow")
                self._skip(skips, url, "max_paging" if is_capped else reason, visit)
                continue
            trail = trail_to(url, visit.url, visit.trail) if visit.barren else []
            entry_type = "index" if link_type == "robots" else link_type
            entry = Entry(
                url, depth, entry_type, visit.url, date=date, trail=trail, paged=paged, source=visit.source
            )
            if entry_type == "next_page" and (visit.listing or "rows" in visit.results):
                entry = entry.but(listing=visit.list_id)
            if detail := details.get(url):
                entry = entry.but(**detail)
            is_last = is_suspect(trail) or (link_type == "link" and run.fruitless.is_suspect(url))
            priority = _LAST if is_last else 0
            if link_type == ATTACHMENT:
                # It comes before the pages of its depth, so that a budget leaves no notice without its file.
                entry, priority = entry.but(trail=[]), 1
            offers[url] = Offer(entry, run.rank_of(depth, priority + raised.get(url, 0)), url in raised)
            yield offers[url]

    def _redirect(self, visit: Visit, target: str) -> Offer:
        chain = [*visit.via, visit.url]
        # 307 and 308 repeat the request as it was; the others turn it into a GET.
        repeats = visit.status in (307, 308) and host_of(target) == host_of(visit.url)
        request = {
            name: value
            for name, value in visit.request.items()
            if name in ("meta", "spider", "callback") or (repeats and name != "key")
        }
        if "spider" in request and "headers" in visit.request and origin_of(target) == origin_of(visit.url):
            request["headers"] = visit.request["headers"]
        request |= moved_key(visit) | redirected(visit)
        held_from = visit.id if visit.is_held else visit.held_from
        entry = visit.entry.but(
            url=target, via=chain, trail=visit.trail, request=request, held_from=held_from
        )
        force = visit.outcome == Outcome.REDIRECT and returns(target, chain) > 0
        return Offer(entry, self._run.rank_of(visit.depth), force)

    def _refusal(self, url: str, link_type: str, depth: int, visit: Visit) -> str | None:
        scope = self._run.scope
        if link_type == "logout" or self._skipped.get(url) == "logout":
            return "logout"
        if link_type == ATTACHMENT:
            return scope.refusal_of_attachment(url, visit.source)
        if link_type in ("index", "robots"):
            # A site may keep its sitemaps on another host; the pages in them still have to be in scope.
            scoped = link_type == "index" and host_of(url) != host_of(visit.url)
            return scope.refusal(url, depth, scoped=scoped, by_follow=False, source=visit.source)
        reason = scope.refusal(url, depth, by_follow=link_type != "next_page", source=visit.source)
        return reason or ("nofollow" if link_type == "nofollow" else None)

    def _skip(self, skips: dict[str, Row], url: str, reason: str, visit: Visit) -> None:
        if url not in skips and self._skipped.get(url) != reason:
            run = self._run
            skip_id = page_id(run.crawl, run.keys.keyed(Entry(url)).key)
            skips[url] = {
                "_id": skip_id,
                "crawl": run.crawl,
                "run": run.number,
                "url": url,
                "reason": reason,
                "found_on": visit.url,
            }
