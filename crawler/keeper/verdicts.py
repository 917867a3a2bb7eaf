"""Carries out a verdict on a held answer: it is written after all, or its page counts as blocked."""

from collections.abc import Sequence
from dataclasses import replace

from crawler.archive import held
from crawler.archive.duplicates import mark_duplicates
from crawler.archive.pages import write_pages
from crawler.frontier.values import Lease
from crawler.model.records import now
from crawler.model.visits import Outcome, Visit
from crawler.runs.active import ActiveRun
from crawler.runs.attempt import Attempt, Visited
from crawler.store.schema import HELD, UNANNOUNCED
from crawler.visit.commit import write_visits

_WORDS = {
    "same_text": "it turned into the same text as other pages of its host",
    "same_target": "it redirects to the same place as other pages of its host",
    "empty": "it had text, and now has none",
    "all_gone": "it says that it is gone, but nothing shows that its site is working",
    "dead_end": "its text was replaced and leads to no new page, while the rest of its site is gone or blocked",
    "leads_to_wall": "it redirects to a wall",
    "wall_target": "pages of its site were redirected to it in place of their own text",
}


def blocked(visit: Visit, reason: str, signatures: Sequence[str] = ()) -> Visit:
    return replace(
        visit,
        outcome=Outcome.BLOCKED,
        reason=reason,
        detail=_WORDS[reason] + (f" ({visit.target})" if visit.target else ""),
        block=[visit.block[0] if visit.block else now(), *signatures],
        target=None,
        is_held=False,
        # A wall's own address is no page to come back for.
        transient=visit.answer is not None or not visit.held_from,
    )


def believe(run: ActiveRun, waiting: dict[str, Visit]) -> None:
    from crawler.dedup.shingles import fingerprint_of_record

    store = run.store
    answers = held.unpacked(store, list(store.get(HELD, waiting).values()))
    pages = [page for _, page in answers if page]
    for visit, page in answers:
        way = waiting[visit.id]
        # Its links are offered from the store, as those that found the frontier full are.
        visit.depth, visit.found_on, visit.paged, visit.spilled = way.depth, way.found_on, way.paged, True
        if page:
            page[1].update(depth=way.depth, found_on=way.found_on)
    mark_duplicates(
        store, run.crawl, run.number, [(record, fingerprint_of_record(record)) for _, record in pages]
    )
    store.put(
        UNANNOUNCED,
        [{"_id": capture.id, "crawl": run.crawl, "is_processed": True} for capture, _ in pages],
    )
    write_pages(run, pages)
    attempts = [Attempt(run, Lease(visit.entry, "", 0), waiting[visit.id]) for visit, _ in answers]
    write_visits(
        run,
        [(one, Visited(visit, has_changed=True)) for one, (visit, _) in zip(attempts, answers, strict=True)],
    )
