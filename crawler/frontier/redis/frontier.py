"""Spreads a run over a fixed number of shards by host. `lua/common.lua` shows what a shard holds."""

import math
import random
import secrets
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from crawler.config.settings import Config
from crawler.errors import CrawlerError
from crawler.frontier import values
from crawler.frontier.base import HOST_MEMORY_SECONDS, Frontier
from crawler.frontier.redis.agenda import Agenda
from crawler.frontier.redis.board import RedisBoard
from crawler.frontier.redis.client import Client
from crawler.frontier.values import HostProgress, Lease, Offer, Plan, Progress, Report, Settlement, key_hash
from crawler.model.entries import Entry
from crawler.policy.pacing import HostState
from crawler.util.recent import Recent

T = TypeVar("T")

SHARDS = 16
FIRST_LAYER_KEYS = 65_536
_CHUNK = 1000


def _ms(seconds: float) -> int:
    return math.ceil(seconds * 1000)


def _shard_of(host: str) -> int:
    return zlib.crc32(host.encode()) % SHARDS


def _by_shard(items: Iterable[T], host: Callable[[T], str]) -> dict[int, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[_shard_of(host(item))].append(item)
    return groups


def _host_state(health: list[Any]) -> HostState:
    gap, asked, failures, latency, usual = (float(value or 0) for value in health[:5])
    return HostState(gap, asked, int(failures), latency, usual, health[5] or "")


class RedisFrontier(Frontier):
    def __init__(self, config: Config, first_layer_keys: int = FIRST_LAYER_KEYS) -> None:
        self.client = Client(config)
        self.board = RedisBoard(self.client)
        self.location = self.client.location
        self._first_layer_keys = first_layer_keys
        self._agendas: Recent[str, Agenda] = Recent(1000)
        self._evicted: dict[int, int | None] = {}
        """How many keys each shard's server had evicted at the last lease."""
        self.check_format()

    def _run(self, script: str, run: str, calls: Iterable[tuple[int, Mapping[str, Any]]]) -> list[Any]:
        keyed = [(f"siftnet:{{sn{shard}}}:run:{run}", arguments) for shard, arguments in calls]
        replies = self.client.run(script, keyed) if keyed else []
        if "lost" in replies:
            raise values.RunLostError(f"Redis at {self.location} does not hold the run")
        return replies

    def _everywhere(self, run: str, **arguments: Any) -> list[Any]:
        return self._run("admin", run, [(shard, arguments) for shard in range(SHARDS)])

    def _agenda(self, run: str) -> Agenda:
        if (agenda := self._agendas.get(run)) is None:
            agenda = self._agendas[run] = Agenda(SHARDS)
        return agenda

    def _filter(self, plan: Plan) -> dict[str, Any]:
        return {"capacity": self._first_layer_keys, "limit": plan.depth_limit, "budget": plan.host_budget}

    def _wipe(self, run: str, ticket: str, error: str | None) -> None:
        first = True
        while not all(self._everywhere(run, action="wipe", first=first, ticket=ticket, error=error)):
            first = False

    def begin(self, plan: Plan, *, keep: bool = False) -> str:
        ticket = secrets.token_hex(8)
        if keep:
            self._everywhere(plan.run, action="open", ticket=ticket, error=repr(plan.error_rate))
        else:
            self._wipe(plan.run, ticket, repr(plan.error_rate))
        return ticket

    def seal(self, plan: Plan, ticket: str) -> bool:
        sealed = all(self._everywhere(plan.run, action="seal", ticket=ticket))
        self._agenda(plan.run).expect(range(SHARDS))
        return sealed

    def drop(self, run: str) -> None:
        self._wipe(run, secrets.token_hex(8), None)

    def offer(self, plan: Plan, offers: Sequence[Offer]) -> int:
        admitted = 0
        forced = all(offer.force for offer in offers)
        high_water = None if forced else math.ceil(plan.high_water / SHARDS)
        shared = self._filter(plan) | {"lifo": plan.lifo, "first": values.FIRST, "high_water": high_water}
        for start in range(0, len(offers), _CHUNK):
            rows = defaultdict(list)
            for entry, rank, force in offers[start : start + _CHUNK]:
                rows[entry.host].append((key_hash(plan, entry).hex(), entry.pack(), entry.depth, rank, force))
            paces = zip(rows, map(plan.pace, rows), strict=True)
            paced = [(host, _ms(delay), concurrency, rows[host]) for host, (delay, concurrency) in paces]
            groups = _by_shard(paced, lambda group: group[0])
            calls = [(shard, shared | {"hosts": hosts}) for shard, hosts in groups.items()]
            replies = self._run("forced_offer" if forced else "offer", plan.run, calls)
            self._agenda(plan.run).expect(
                (shard for shard, reply in zip(groups, replies, strict=True) if reply)
            )
            if "full" in replies:
                raise values.FrontierFullError("the frontier is at its high-water mark")
            admitted += sum(replies)
        return admitted

    def restore(self, plan: Plan, done: Sequence[tuple[Entry, str, bool]]) -> None:
        rows = [(entry.host, key_hash(plan, entry).hex(), entry.depth, *rest) for entry, *rest in done]
        groups = _by_shard(rows, lambda row: str(row[0]))
        self._run(
            "restore", plan.run, [(s, self._filter(plan) | {"done": rows}) for s, rows in groups.items()]
        )

    def _look(self, plan: Plan, entries: Sequence[Entry], seen: bool) -> list[Any]:
        groups = _by_shard(range(len(entries)), lambda position: entries[position].host)
        shared = self._filter(plan) | {"seen": seen}
        calls = [
            (shard, shared | {"hashes": [key_hash(plan, entries[position]).hex() for position in positions]})
            for shard, positions in groups.items()
        ]
        answers: dict[int, Any] = {}
        for positions, reply in zip(groups.values(), self._run("look", plan.run, calls), strict=True):
            answers.update(zip(positions, reply, strict=True))
        return [answers[position] for position in range(len(entries))]

    def has_seen(self, plan: Plan, entry: Entry) -> bool:
        return bool(self._look(plan, [entry], seen=True)[0][0])

    def best_depths(self, plan: Plan, entries: Sequence[Entry]) -> list[int]:
        answers = zip(entries, self._look(plan, entries, seen=False), strict=True)
        return [min(entry.depth, int(best)) if best else entry.depth for entry, (_, best) in answers]

    def lease(self, plan: Plan, want: int) -> tuple[list[Lease], float]:
        agenda = self._agenda(plan.run)
        if not (shares := agenda.take(want)):
            return [], agenda.wait(want)
        shared = {
            "lease": _ms(plan.lease_seconds),
            "budget": plan.host_budget,
            "over_budget": values.OVER_BUDGET,
            "recheck": _ms(values.RECHECK_SECONDS),
            "memory": _ms(HOST_MEMORY_SECONDS),
        }
        calls = [
            (
                shard,
                shared
                | {
                    "want": share,
                    "token": f"{random.getrandbits(48):x}-",
                    "evicted": self._evicted.get(shard),
                },
            )
            for shard, share in shares.items()
        ]
        leases, replies = [], self._run("lease", plan.run, calls)
        if "evicted" in replies:
            raise CrawlerError(
                f"Redis at {self.location} is full and has evicted keys, so hosts' delays and locks cannot be "
                "kept: set its maxmemory-policy to noeviction, or give it more memory, and start again"
            )
        for shard, (rows, wait, evicted) in zip(shares, replies, strict=True):
            self._evicted[shard] = evicted
            if wait >= 0:
                agenda.expect([shard], wait / 1000)
            for token, host, payload, since, health, expired, closed in rows:
                entry = Entry.unpack(host, payload.removeprefix("^"))
                entry = entry.but(shallower=True) if payload.startswith("^") else entry
                leases.append(Lease(entry, token, since, _host_state(health), expired, closed or None))
        return leases, agenda.wait(want)

    def report(self, plan: Plan, reports: Sequence[Report]) -> None:
        def row(report: Report) -> tuple[Any, ...]:
            host = report.lease.entry.host
            ago = report.sent_at is not None and int((time.monotonic() - report.sent_at) * 1000)
            pace = report.pace is not None and vars(report.pace)
            return host, report.lease.token, report.event == "done", ago, pace, _ms(plan.pace(host)[0])

        groups = _by_shard(map(row, reports), lambda row: str(row[0]))
        memory = _ms(HOST_MEMORY_SECONDS)
        self._run(
            "report", plan.run, [(s, {"reports": rows, "memory": memory}) for s, rows in groups.items()]
        )
        self._agenda(plan.run).expect(groups)

    def renew(self, plan: Plan, leases: Sequence[Lease]) -> set[str]:
        # A lease that was taken over is old by design, and is settled at once.
        rows = [(lease.entry.host, lease.token, 2**45 if lease.expired else lease.since) for lease in leases]
        shared = {"lease": _ms(plan.lease_seconds), "max_age": _ms(values.MAX_LEASE_AGE)}
        calls = [
            (shard, shared | {"leases": group}) for shard, group in _by_shard(rows, lambda r: r[0]).items()
        ]
        return {token for reply in self._run("renew", plan.run, calls) for token in reply}

    def settle(self, plan: Plan, settlements: Sequence[Settlement]) -> None:
        def row(s: Settlement) -> tuple[Any, ...]:
            return (
                s.lease.token,
                s.again is not None and s.again.pack(),
                _ms(s.delay),
                s.counted,
                s.tally or False,
            )

        groups = _by_shard(settlements, lambda settlement: settlement.lease.entry.host)
        calls = [
            (s, {"settlements": [*map(row, group)], "budget": plan.host_budget})
            for s, group in groups.items()
        ]
        self._run("settle", plan.run, calls)
        self._agenda(plan.run).expect(
            (s for s, group in groups.items() if plan.host_budget or any(g.again for g in group))
        )

    def progress(self, plan: Plan) -> Progress:
        shards = self._everywhere(plan.run, action="progress")
        names = ("admitted", "retired", "leased", "used", "seen", "capacity", "bytes")
        totals = (sum(int(shard.get(name, 0)) for shard in shards) for name in names)
        # Shards that were begun under different tickets are no one run.
        ready = all(shard["ready"] and shard["ticket"] == shards[0]["ticket"] for shard in shards)
        progress = Progress(ready, *totals)  # type: ignore[arg-type]
        for shard in shards:
            progress.tallies.update({name[1:]: int(count) for name, count in shard.items() if name[0] == "#"})
        return progress

    def hosts(self, plan: Plan, limit: int | None = None) -> list[HostProgress]:
        found: dict[str, HostProgress] = {}
        cursors = dict.fromkeys(range(SHARDS), "0")
        while cursors and (limit is None or len(found) < limit):
            calls = [(shard, {"action": "hosts", "cursor": cursor}) for shard, cursor in cursors.items()]
            replies = dict(zip(cursors, self._run("admin", plan.run, calls), strict=True))
            cursors = {shard: cursor for shard, (cursor, _) in replies.items() if cursor != "0"}
            for _, rows in replies.values():
                found |= {
                    host: HostProgress(host, count, _host_state(health)) for host, count, health in rows
                }
        return list(found.values())

    def set_aside(self, plan: Plan, reasons: Mapping[str, str]) -> None:
        groups = _by_shard(reasons.items(), lambda pair: pair[0])
        self._run(
            "admin", plan.run, [(s, {"action": "set_aside", "reasons": dict(g)}) for s, g in groups.items()]
        )
        self._agenda(plan.run).expect(groups)

    def close(self) -> None:
        self.client.redis.close()
