"""The embedded frontier. Its dedup is exact, and its queue is on disk."""

import secrets
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from sqlite3 import Connection

from crawler.frontier import values
from crawler.frontier.base import HOST_MEMORY_SECONDS, Frontier
from crawler.frontier.sqlite import leasing, turns
from crawler.frontier.sqlite.board import SqliteBoard
from crawler.frontier.sqlite.schema import RUN_TABLES, boot_id, open_database
from crawler.frontier.values import HostProgress, Lease, Offer, Plan, Progress, Report, Settlement
from crawler.model.entries import Entry

_IDLE_POLL = 0.1


def _hash(plan: Plan, entry: Entry) -> bytes:
    return values.key_hash(plan, entry)[:12]


class SqliteFrontier(Frontier):
    def __init__(self, folder: Path) -> None:
        self._database = open_database(folder / "frontier.sqlite")
        self._boot = boot_id()
        self.board = SqliteBoard(self._database)
        self.location = str(self._database.path)
        self.check_format()

    def _counters(self, sql: Connection, plan: Plan) -> list[int]:
        """ready, admitted, retired, used, seen."""
        query = "SELECT sealed AND boot = ?, admitted, retired, used, seen FROM runs WHERE run = ?"
        row = sql.execute(query, (self._boot, plan.run)).fetchone()
        if row is None:
            raise values.RunLostError(f"{self.location} does not hold the run")
        return list(row)

    def begin(self, plan: Plan, *, keep: bool = False) -> str:
        ticket = secrets.token_hex(8)
        with self._database.writing() as sql:
            for table in () if keep else RUN_TABLES:
                sql.execute(f"DELETE FROM {table} WHERE run = ?", (plan.run,))
            sql.execute("INSERT OR IGNORE INTO runs (run) VALUES (?)", (plan.run,))
            sql.execute(
                "UPDATE runs SET ticket = ?, boot = ?, sealed = 0 WHERE run = ?",
                (ticket, self._boot, plan.run),
            )
            forgotten = time.time() - HOST_MEMORY_SECONDS
            sql.execute("DELETE FROM hosts WHERE max(last, next) < ? AND sending IS NULL", (forgotten,))
            sql.execute("DELETE FROM notes WHERE expires < ?", (time.time(),))
        return ticket

    def seal(self, plan: Plan, ticket: str) -> bool:
        with self._database.writing() as sql:
            return bool(
                sql.execute(
                    "UPDATE runs SET sealed = 1 WHERE run = ? AND ticket = ?", (plan.run, ticket)
                ).rowcount
            )

    def drop(self, run: str) -> None:
        with self._database.writing() as sql:
            for table in RUN_TABLES:
                sql.execute(f"DELETE FROM {table} WHERE run = ?", (run,))
        with self._database.reading() as sql:
            # The log still holds the run's secrets as they were written.
            sql.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _see(self, sql: Connection, plan: Plan, entry: Entry) -> tuple[bool, bool]:
        """Whether the key is new, and whether it was known at a greater depth."""
        row = (entry.depth, plan.run, _hash(plan, entry))
        if sql.execute("INSERT OR IGNORE INTO seen (depth, run, hash) VALUES (?, ?, ?)", row).rowcount:
            return True, False
        if plan.depth_limit is None:
            return False, False
        update = "UPDATE seen SET depth = ? WHERE run = ? AND hash = ? AND depth > ?"
        return False, bool(sql.execute(update, (*row, entry.depth)).rowcount)

    def offer(self, plan: Plan, offers: Sequence[Offer]) -> int:
        if not offers:
            return 0
        with self._database.writing() as sql:
            _, admitted, retired, _, seen = self._counters(sql, plan)
            if admitted - retired >= plan.high_water and not all(offer.force for offer in offers):
                raise values.FrontierFullError("the frontier is at its high-water mark")
            rows: list[tuple[str, str, int, str]] = []
            for entry, rank, force in offers:
                new, nearer = self._see(sql, plan, entry)
                seen += new
                if nearer and not force:
                    entry, rank = entry.but(shallower=True), values.FIRST
                if new or nearer or force:
                    order = admitted + len(rows)
                    score = rank * 2**36 + (2**36 - 1 - order if plan.lifo else order)
                    rows.append((plan.run, entry.host, score, entry.pack()))
            sql.executemany("INSERT INTO queue VALUES (?, ?, 0, ?, ?)", rows)
            for host, added in Counter(row[1] for row in rows).items():
                leasing.wake(sql, plan.run, host, time.time(), added)
            sql.execute(
                "UPDATE runs SET admitted = ?, seen = ? WHERE run = ?", (admitted + len(rows), seen, plan.run)
            )
        return len(rows)

    def restore(self, plan: Plan, done: Sequence[tuple[Entry, str, bool]]) -> None:
        with self._database.writing() as sql:
            *_, used, seen = self._counters(sql, plan)
            for entry, tally, counted in done:
                seen, used = seen + self._see(sql, plan, entry)[0], used + counted
                leasing.count(sql, plan.run, tally)
                sql.execute(
                    "INSERT INTO run_hosts (run, host, used) VALUES (?, ?, ?) "
                    "ON CONFLICT (run, host) DO UPDATE SET used = used + excluded.used",
                    (plan.run, entry.host, counted),
                )
            sql.execute("UPDATE runs SET used = ?, seen = ? WHERE run = ?", (used, seen, plan.run))

    def _depth(self, plan: Plan, entry: Entry) -> int | None:
        with self._database.reading() as sql:
            row = sql.execute(
                "SELECT depth FROM seen WHERE run = ? AND hash = ?", (plan.run, _hash(plan, entry))
            ).fetchone()
        return int(row[0]) if row else None

    def has_seen(self, plan: Plan, entry: Entry) -> bool:
        return self._depth(plan, entry) is not None

    def best_depths(self, plan: Plan, entries: Sequence[Entry]) -> list[int]:
        depths = ((entry.depth, self._depth(plan, entry)) for entry in entries)
        return [own if best is None else min(own, best) for own, best in depths]

    def _wait(self, sql: Connection, plan: Plan, want: int) -> float:
        turn, expiry = sql.execute(
            "SELECT (SELECT min(wake) FROM run_hosts WHERE run = :run AND wake IS NOT NULL AND :want), "
            "(SELECT min(expires) FROM leases WHERE run = :run)",
            {"run": plan.run, "want": want},
        ).fetchone()
        now = time.time()
        return max(min([_IDLE_POLL, *(float(at) - now for at in (turn, expiry) if at is not None)]), 0.0)

    def lease(self, plan: Plan, want: int) -> tuple[list[Lease], float]:
        # Idle workers only read, so that they never hold up the ones that write.
        with self._database.reading() as sql:
            if not self._counters(sql, plan)[0]:
                return [], _IDLE_POLL
            if wait := self._wait(sql, plan, want):
                return [], wait
        with self._database.writing() as sql:
            return leasing.grant(sql, plan, want), self._wait(sql, plan, want)

    def report(self, plan: Plan, reports: Sequence[Report]) -> None:
        with self._database.writing() as sql:
            for report in reports:
                turns.apply_report(sql, report, plan.pace(report.lease.entry.host)[0])
            sql.executemany(
                "UPDATE run_hosts SET wake = min(wake, ?) WHERE run = ? AND host = ?",
                [(time.time(), plan.run, host) for host in {report.lease.entry.host for report in reports}],
            )

    def renew(self, plan: Plan, leases: Sequence[Lease]) -> set[str]:
        invalid = set()
        with self._database.writing() as sql:
            now = time.time()
            for lease in leases:
                row = (now + plan.lease_seconds, lease.token)
                young = lease.expired or now - lease.since / 1000 < values.MAX_LEASE_AGE
                if young:
                    sql.execute(
                        "UPDATE busy SET expires = ? WHERE token = ? AND host = ?", (*row, lease.entry.host)
                    )
                if not (young and sql.execute("UPDATE leases SET expires = ? WHERE token = ?", row).rowcount):
                    invalid.add(lease.token)
        return invalid

    def settle(self, plan: Plan, settlements: Sequence[Settlement]) -> None:
        with self._database.writing() as sql:
            for settlement in settlements:
                leasing.settle(sql, plan, settlement)

    def progress(self, plan: Plan) -> Progress:
        with self._database.reading() as sql:
            (leased,) = sql.execute("SELECT count(*) FROM leases WHERE run = ?", (plan.run,)).fetchone()
            ready, admitted, retired, used, seen = self._counters(sql, plan)
            tallies = Counter(dict(sql.execute("SELECT name, count FROM tallies WHERE run = ?", (plan.run,))))
        return Progress(bool(ready), admitted, retired, leased, used, seen, tallies=tallies)

    def hosts(self, plan: Plan, limit: int | None = None) -> list[HostProgress]:
        with self._database.reading() as sql:
            query = "SELECT host, pending FROM run_hosts WHERE run = ? AND pending > 0 LIMIT ?"
            rows = sql.execute(query, (plan.run, limit or -1)).fetchall()
            return [HostProgress(host, pending, turns.health_of(sql, host)) for host, pending in rows]

    def set_aside(self, plan: Plan, reasons: Mapping[str, str]) -> None:
        with self._database.writing() as sql:
            self._counters(sql, plan)
            for host, reason in reasons.items():
                leasing.wake(sql, plan.run, host, time.time())
                sql.execute(
                    "UPDATE run_hosts SET closed = ? WHERE run = ? AND host = ?", (reason, plan.run, host)
                )

    def compact(self) -> None:
        self._database.compact()

    def close(self) -> None:
        self._database.close()
