"""Harvests the crawl's search forms: one query of a form at a time, through the frontier like any page.

A query is in the store before it is in the frontier, and its results are in its visits. So any worker can replay a
harvest and go on with it, and the query under way is simply offered again until its visit is there.
"""

from collections.abc import Callable, Sequence

from crawler.forms.catalog import form_of, id_of, is_named
from crawler.forms.harvest import VOCABULARY, Harvest
from crawler.forms.search_form import entry_for, refusal
from crawler.forms.steps import step_refusal, walk
from crawler.frontier.values import Offer
from crawler.lists.queries import Hit, Query, Values
from crawler.model.entries import Entry
from crawler.model.urls import digest
from crawler.model.visits import Outcome, Visit
from crawler.runs.active import ActiveRun
from crawler.store.base import AnyOf, Row
from crawler.store.schema import FORMS, PAGES, QUERIES, VISITS
from crawler.util.redact import one_line

_FORMS_AT_ONCE = 16
_FAILURES = 5
"""In a row, before a form is given up."""


class Harvester:
    def __init__(self, run: ActiveRun) -> None:
        self._run = run
        self._open: dict[str, _FormHarvest] = {}
        self._closed: set[str] = set()
        run.store.delete(QUERIES, {"crawl": run.crawl, "run": AnyOf([run.number - n for n in range(1, 100)])})

    def feed(self, drained: bool, keep_lock: Callable[[], None]) -> None:
        """If the frontier is `drained`, it admits a query unless every harvest has ended."""
        while True:
            self._open_forms()
            waiting = len(self._open)
            for key, harvest in list(self._open.items()):
                keep_lock()
                if not harvest.go_on(drained, keep_lock):
                    del self._open[key]
                    self._closed.add(key)
            if len(self._open) == waiting or self._open:
                return

    def _open_forms(self) -> None:
        run = self._run
        types = AnyOf(["search", "other"] if run.options.allow_forms else ["search"])
        for found in run.store.scan(FORMS, {"crawl": run.crawl, "type": types}, 2000, fields=()):
            if len(self._open) >= _FORMS_AT_ONCE:
                return
            if (key := found["_id"]) in self._closed or key in self._open:
                continue
            row = run.store.get(FORMS, [key])[key]
            has_ended = (row.get("harvest") or {}).get("run") == run.number and row["harvest"]["ended"]
            if has_ended or (row["type"] != "search" and not is_named(row, run.options)):
                self._closed.add(key)
            else:
                self._open[key] = _FormHarvest(run, row)


class _FormHarvest:
    def __init__(self, run: ActiveRun, row: Row) -> None:
        self._run = run
        self._row = row
        self._form = form_of(row)
        self._named = is_named(row, run.options)
        self._harvest = Harvest(self._form, row["text"])
        self._boilerplate = ""
        self._failures: list[str] = []
        self._unread: dict[str, str] = {}
        """The last query's new results, by the id of their pages."""

    def go_on(self, drained: bool, keep_lock: Callable[[], None]) -> bool:
        """Returns False once the harvest has ended."""
        run, harvest = self._run, self._harvest
        if reason := refusal(self._form, self._named):
            return self._end(reason)
        while True:
            keep_lock()
            key = f"{self._row['_id']} {run.run.run_id} {harvest.queries:06d}"
            stored = run.store.get(QUERIES, [key]).get(key)
            if not self._read_pages(wait=not (drained or stored)):
                return True
            if stored is None:
                if len(self._failures) >= _FAILURES:
                    return self._end(f"{_FAILURES} queries in a row failed ({self._failures[-1]})")
                if harvest.queries >= run.options.max_queries:
                    return self._end(f"it reached max_queries={run.options.max_queries}")
                if (values := harvest.next()) is None:
                    return self._end("nothing new came" if harvest.results else "no query found anything")
                run.store.add(
                    QUERIES, [{"_id": key, "crawl": run.crawl, "run": run.number, "values": values}]
                )
                continue
            entry = self._entry(stored["values"])
            if reason := step_refusal(run, entry):
                if not harvest.queries or reason in ("scope", "depth"):
                    return self._end(f"its address is left out by {reason}")
                # A keyword such as "logout", or one that `deny` matches, costs only its own query.
                harvest.learn(stored["values"], [])
                continue
            visits = list(walk(run, entry))
            if visits[-1] is None:
                # Behind the pages that the last query found, whose text the next one is chosen from.
                offer = Offer(entry, run.rank_of(entry.depth + (run.options.order == "bfs")))
                if run.frontier.offer(run.plan, [offer]) or not drained:
                    return True
            self._learn(stored["values"], [visit for visit in visits if visit])

    def _entry(self, values: Values) -> Entry:
        row, name = self._row, digest(self._row["_id"], repr(sorted(values.items())))[:16]
        query = Query(name, values, furniture=self._boilerplate, is_probe=self._harvest.is_probe(values))
        return entry_for(self._form, row["page"], query, self._named).but(
            depth=row["depth"], found_on=row["page"]
        )

    def _learn(self, values: Values, visits: Sequence[Visit]) -> None:
        run, hits = self._run, list[Hit]()
        for visit in visits:
            if visit.outcome == visit.answer:
                self._boilerplate = visit.results.get("furniture", self._boilerplate)
                hits += [Hit(*hit) for hit in visit.results.get("hits", ())]
        last = visits[-1] if visits else None
        is_lost = last and last.outcome in (Outcome.FAILED, Outcome.SKIPPED, Outcome.DEFERRED)
        # Some sites answer 404 where nothing matches.
        if last and is_lost and not hits and last.status != 404:
            self._failures.append(last.detail or str(last.outcome))
        else:
            self._failures.clear()
        self._unread = {
            run.keys.id_of(hit.url): hit.id
            for hit in self._harvest.learn(values, hits)
            if hit.url and self._harvest.keywords.holds(hit.id)
            if run.scope.refusal(hit.url, self._row["depth"] + 1) is None
        }
        if self._harvest.queries % 10 == 0:
            self._note(None)

    def _read_pages(self, wait: bool) -> bool:
        """Returns False if it is to `wait` for one of them."""
        run = self._run
        if wait and self._unread and len(run.store.get(VISITS, self._unread, ["run"])) < len(self._unread):
            return False
        for key, page in sorted(run.store.get(PAGES, self._unread, ["text"]).items()):
            self._harvest.keywords.read(self._unread[key], page["text"] or "")
        self._unread = {}
        return True

    def _note(self, ended: str | None) -> None:
        run, harvest = self._run, self._harvest
        figures = {"queries": harvest.queries, "results": harvest.results, "cap": harvest.cap}
        changes: Row = {"harvest": {"run": run.number, **figures, "ended": ended}}
        if harvest.results:
            changes |= {"confirmed": True, "vocabulary": harvest.vocabulary(VOCABULARY)}
            changes["furniture"] = self._boilerplate
        elif ended and harvest.queries and not self._failures and harvest.next() is None:
            changes["confirmed"] = False
        run.store.update(FORMS, {self._row["_id"]: changes})

    def _end(self, why: str) -> bool:
        harvest, name = self._harvest, f"form {id_of(self._row)} ({self._form.action})"
        self._note(why)
        if harvest.queries:
            line = f"Harvested the {name}: {harvest.results} results from {harvest.queries} queries; {why}."
        else:
            line = f"Did not harvest the {name}: {why}."
        self._run.say(one_line(line, 600))
        return False
