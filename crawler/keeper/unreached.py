"""Notes the URLs that were still queued when a budget or the user ended a run. The frontier goes with the run."""

from collections.abc import Callable, Iterator
from itertools import chain, islice

from crawler import limits
from crawler.model.records import page_id
from crawler.model.visits import Visit
from crawler.runs.active import ActiveRun
from crawler.runs.seeds import seed_of
from crawler.store.base import Row
from crawler.store.schema import SEEDS, SKIPS, VISITS

_VISITS_SEARCHED = 20_000
_BATCH = 500


def note_unreached(run: ActiveRun, reason: str, left: int, keep_lock: Callable[[], None]) -> None:
    """They are the seeds and links that have neither a visit nor another reason to be skipped."""
    store, candidates, room = run.store, _candidates(run), min(left, limits.UNREACHED_URLS)
    while room > 0 and (batch := {row["_id"]: row for row in islice(candidates, _BATCH)}):
        keep_lock()
        known = chain(*(store.get(table, batch, ["run"]).values() for table in (VISITS, SKIPS)))
        settled = {row["_id"] for row in known if row["run"] == run.number}
        rows = [row for key, row in batch.items() if key not in settled][:room]
        store.put(SKIPS, [row | {"crawl": run.crawl, "run": run.number, "reason": reason} for row in rows])
        room -= len(rows)


def _candidates(run: ActiveRun) -> Iterator[Row]:
    seen: set[str] = set()
    for row in islice(run.store.scan(VISITS, {"crawl": run.crawl, "run": run.number}, 100), _VISITS_SEARCHED):
        visit = Visit.from_stored(row)
        for url in (
            filter(None, (visit.target, *(link.url for link in visit.links))) if visit.leads_on else ()
        ):
            if url not in seen and len(url) <= limits.URL_LENGTH:
                seen.add(url)
                yield {"_id": run.keys.id_of(url), "url": url, "found_on": visit.url}
    for row in run.store.scan(SEEDS, {"run_id": run.run.run_id}, _BATCH):
        if (seed := seed_of(row)).type != "form":
            yield {"_id": page_id(run.crawl, seed.key), "url": seed.url, "found_on": None}
