"""Judges the held answers once the frontier has drained, so that the order of fetching has no bearing on it.

An answer is a wall, and its page stays as it was, if several pages of its host gave the same text or target, if it
is empty, or if it says that the page is gone, or leads nowhere, while nothing shows that the site works. Any other is
believed, and so is a wall that has stood for `believe_after`.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property

from crawler import limits
from crawler.archive.duplicates import doubt
from crawler.archive.held import unpacked
from crawler.keeper.verdicts import believe, blocked
from crawler.model.records import now
from crawler.model.suspicion import Suspicion
from crawler.model.urls import host_of
from crawler.model.visits import Outcome, Visit
from crawler.policy.login_urls import looks_like_login
from crawler.policy.walls import signatures
from crawler.runs.active import ActiveRun
from crawler.store.base import AnyOf
from crawler.store.schema import HELD, PAGES, VISITS

_BATCH = 100
_ALIKE = 3
"""So many pages with one text or target are a wall. Two are, on a host where nothing else has worked."""
_MANY_GONE = 5
_WORKS = (Outcome.STORED, Outcome.UNKEPT, Outcome.SITEMAP, Outcome.CALLBACK)


@dataclass(frozen=True)
class _Case:
    id: str
    host: str
    suspicion: Suspicion
    is_open: bool
    """False once it has been found to be a wall. It still counts as evidence for the later ones."""


def judge_held(run: ActiveRun, keep_lock: Callable[[], None]) -> bool:
    """Returns whether there was anything to judge. Believed pages' links then wait to be offered."""
    cases = [
        _Case(row["_id"], row["host"], Suspicion(*row["suspicion"]), not row.get("is_wall"))
        for row in run.store.scan(HELD, {"crawl": run.crawl}, 2000, ["run", "host", "suspicion", "is_wall"])
        if row["run"] == run.number
    ]
    if not any(case.is_open for case in cases):
        return False
    _Judge(run, cases, keep_lock).judge()
    return True


class _Judge:
    def __init__(self, run: ActiveRun, cases: list[_Case], keep_lock: Callable[[], None]) -> None:
        self._run = run
        self._store = run.store
        self._cases = cases
        self._keep_lock = keep_lock
        self._walls: dict[str, str] = {}
        """The reason, by the id of each page that is blocked."""
        self._olds: dict[tuple[str, str], set[str]] = defaultdict(set)

    def judge(self) -> None:
        for case, _ in self._with_visits(self._cases):
            for key in case.suspicion.signatures:
                self._olds[case.host, key].add(case.suspicion.old)
        self._take_back_new_pages()
        self._decide(("text", "empty", "arrival"), self._text_wall)
        self._decide(("redirect",), self._redirect_wall)
        self._decide(("arrival",), self._arrival_wall)
        self._decide(("text",), self._dead_end_wall)
        self._decide(("gone",), self._gone_wall)
        for start in range(0, len(cases := [case for case in self._cases if case.is_open]), _BATCH):
            self._settle(cases[start : start + _BATCH])

    def _with_visits(self, cases: Sequence[_Case]) -> Iterator[tuple[_Case, Visit]]:
        """Leaves out those that a later answer has overtaken, as when a redirect came back with a cookie."""
        for start in range(0, len(cases), _BATCH):
            self._keep_lock()
            batch = cases[start : start + _BATCH]
            rows = self._store.get(VISITS, [case.id for case in batch])
            for case in batch:
                visit = Visit.from_stored(rows[case.id]) if case.id in rows else None
                if visit and visit.run == self._run.number and (visit.is_held or not case.is_open):
                    yield case, visit

    def _decide(self, kinds: tuple[str, ...], wall_of: Callable[[_Case, Visit], str | None]) -> None:
        cases = [case for case in self._cases if case.is_open and case.suspicion.kind in kinds]
        for case, visit in self._with_visits(cases):
            since = datetime.fromisoformat(visit.block[0] if visit.block else now())
            has_stood = (datetime.now(UTC) - since).total_seconds() >= self._run.options.believe_seconds
            if not has_stood and (reason := wall_of(case, visit)):
                self._walls.setdefault(case.id, reason)

    @cached_property
    def _working(self) -> Counter[str]:
        """How many URLs of each host have answered in this run as they should."""
        hosts = Counter[str]()
        for rows in self._store.batches(
            VISITS, {"crawl": self._run.crawl, "run": self._run.number}, 2000, ["url", "outcome"]
        ):
            self._keep_lock()
            hosts.update(host_of(row["url"]) for row in rows if row["outcome"] in _WORKS)
        return hosts

    def _is_shared(self, case: _Case, visit: Visit) -> bool:
        keys = case.suspicion.signatures
        most = max((len(self._olds[case.host, key]) for key in keys), default=0)
        was_this_wall = not set(keys).isdisjoint(visit.block[1:])
        return was_this_wall or most >= _ALIKE or (most == _ALIKE - 1 and not self._working[case.host])

    def _text_wall(self, case: _Case, visit: Visit) -> str | None:
        if case.suspicion.kind == "empty":
            return "empty"
        return "same_text" if self._is_shared(case, visit) else None

    def _redirect_wall(self, case: _Case, visit: Visit) -> str | None:
        if self._is_shared(case, visit):
            return "same_target"
        target = visit.target
        for _ in range(limits.REDIRECT_HOPS):
            if not target:
                break
            key = self._run.keys.id_of(target)
            row = self._store.get(VISITS, [key], ["outcome", "target"]).get(key, {})
            is_login = looks_like_login(target) and not looks_like_login(visit.url)
            if is_login or key in self._walls or row.get("outcome") == Outcome.BLOCKED:
                return "leads_to_wall"
            target = row.get("target")
        return None

    def _arrival_wall(self, case: _Case, visit: Visit) -> str | None:
        return "wall_target" if visit.held_from in self._walls else None

    @cached_property
    def _failing(self) -> set[str]:
        """The hosts where nothing works, and nearly every answer is a wall or says that its page is gone."""
        every = Counter(case.host for case in self._cases)
        lost = Counter(
            c.host for c in self._cases if c.suspicion.kind == "gone" or c.id in self._walls or not c.is_open
        )
        return {
            host
            for host, count in lost.items()
            if count >= max(_MANY_GONE, 4 * (every[host] - count)) and not self._working[host]
        }

    @cached_property
    def _ids(self) -> set[str]:
        return {case.id for case in self._cases}

    def _dead_end_wall(self, case: _Case, visit: Visit) -> str | None:
        """A server's default page, say. The new front page of a site that was rebuilt links to its new pages."""
        if case.host not in self._failing or case.id in self._walls:
            return None
        answers = unpacked(self._store, list(self._store.get(HELD, [case.id]).values()))
        own = (link.url for answer, _ in answers for link in answer.links if host_of(link.url) == case.host)
        return "dead_end" if all(self._run.keys.id_of(url) in self._ids for url in own) else None

    @cached_property
    def _still_linked(self) -> Counter[str]:
        """By host, how many of the pages that say they are gone are named by a page that works."""
        hosts, links = Counter[str](), dict[str, set[str]]()
        for case, visit in self._with_visits([case for case in self._cases if case.suspicion.kind == "gone"]):
            if (parent := visit.found_on) and parent not in links:
                row = self._store.get(VISITS, [key := self._run.keys.id_of(parent)]).get(key)
                works = row and row["run"] == self._run.number and row["outcome"] in _WORKS
                links[parent] = (
                    {link.url for link in Visit.from_stored(row).links} if row and works else set()
                )
            hosts[case.host] += visit.url in links.get(parent or "", ())
        return hosts

    @cached_property
    def _rewritten(self) -> Counter[str]:
        return Counter(
            c.host
            for c in self._cases
            if c.suspicion.kind == "text" and c.is_open and c.id not in self._walls
        )

    def _gone_wall(self, case: _Case, visit: Visit) -> str | None:
        working = self._working[case.host] + self._rewritten[case.host]
        # A list that is served from a cache can outlive the pages behind it.
        return (
            "all_gone"
            if not working or self._still_linked[case.host] >= max(_MANY_GONE, 4 * working)
            else None
        )

    def _take_back_new_pages(self) -> None:
        """A URL that was first met behind a wall has been stored with the wall's text."""
        run, walls = self._run, {key for key, olds in self._olds.items() if len(olds) >= _ALIKE}
        new = {"crawl": run.crawl, "_run": run.number, "change": "new"}
        for rows in (
            self._store.batches(PAGES, new, _BATCH, ["url", "title", "text", "_first_run"]) if walls else ()
        ):
            self._keep_lock()
            ids = [
                row["_id"]
                for row in rows
                if row["_first_run"] == run.number
                and any(
                    (host_of(row["url"]), key) in walls
                    for key in signatures(row["url"], row["title"] or "", row["text"])
                )
            ]
            visits = [Visit.from_stored(row) for row in self._store.get(VISITS, ids).values()]
            doubt(self._store, ids)
            stopped = [blocked(replace(one, answer=None, data=None), "same_text") for one in visits]
            self._store.put(VISITS, [visit.to_stored() for visit in stopped])
            self._store.delete(PAGES, {"_id": AnyOf(ids)})

    def _settle(self, cases: Sequence[_Case]) -> None:
        pairs = list(self._with_visits(cases))
        walls = [(case, visit) for case, visit in pairs if case.id in self._walls]
        believe(self._run, {case.id: visit for case, visit in pairs if case.id not in self._walls})
        stopped = [blocked(visit, self._walls[case.id], case.suspicion.signatures) for case, visit in walls]
        self._store.put(VISITS, [visit.to_stored() for visit in stopped])
        self._store.update(HELD, {case.id: {"is_wall": True} for case, _ in walls})
        if others := {case.id for case in cases} - {case.id for case, _ in walls}:
            self._store.delete(HELD, {"_id": AnyOf(others)})
