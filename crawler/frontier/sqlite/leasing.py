"""Granting and settling leases. Every function runs inside the caller's transaction."""

import secrets
import time
from sqlite3 import Connection

from crawler.frontier.sqlite.turns import health_of, take_turn
from crawler.frontier.values import OVER_BUDGET, RECHECK_SECONDS, Lease, Plan, Settlement
from crawler.model.entries import Entry

_ANY_READY = (
    "SELECT * FROM (SELECT score, payload FROM queue WHERE run = ? AND host = ? AND due = 0 LIMIT 5000) "
    "ORDER BY random() LIMIT 1"
)


def wake(sql: Connection, run: str, host: str, at: float, admitted: int = 0) -> None:
    sql.execute(
        "INSERT INTO run_hosts (run, host, wake, pending) VALUES (?, ?, ?, ?) "
        "ON CONFLICT (run, host) DO UPDATE SET "
        "wake = min(coalesce(wake, excluded.wake), excluded.wake), pending = pending + excluded.pending",
        (run, host, at, admitted),
    )


def grant(sql: Connection, plan: Plan, want: int) -> list[Lease]:
    now = time.time()
    taken_over, leases = [], list[Lease]()
    query = "SELECT token, host, payload, since FROM leases WHERE run = ? AND expires <= ? LIMIT 100"
    for old, host, payload, since in sql.execute(query, (plan.run, now)).fetchall():
        token = secrets.token_hex(8)
        sql.execute(
            "UPDATE leases SET token = ?, expires = ? WHERE token = ?", (token, now + plan.lease_seconds, old)
        )
        taken_over.append(
            Lease(Entry.unpack(host, payload), token, since, health_of(sql, host), expired=True)
        )
    query = "SELECT host, out, used, closed FROM run_hosts WHERE run = ? AND wake <= ? ORDER BY wake LIMIT ?"
    for host, out, used, closed in sql.execute(query, (plan.run, now, want + 50)).fetchall():
        if len(leases) >= want:
            break
        granted, again = _serve(sql, plan, host, out, used, closed, want - len(leases), now)
        charged = sum(lease.has_turn for lease in granted)
        sql.execute(
            "UPDATE run_hosts SET wake = ?, out = out + ?, used = used + ? WHERE run = ? AND host = ?",
            (again, charged, charged, plan.run, host),
        )
        leases += granted
    if charged := sum(lease.has_turn for lease in leases):
        sql.execute("UPDATE runs SET used = used + ? WHERE run = ?", (charged, plan.run))
    return taken_over + leases


def _serve(
    sql: Connection, plan: Plan, host: str, out: int, used: int, set_aside: str | None, want: int, now: float
) -> tuple[list[Lease], float | None]:
    """One host's new leases, and when to look at it next; None if it has nothing queued."""
    run, expires = plan.run, now + plan.lease_seconds
    sql.execute(
        "UPDATE queue SET due = 0 WHERE run = ? AND host = ? AND due > 0 AND due <= ?",
        (run, host, float("inf") if set_aside else now),
    )
    leases: list[Lease] = []
    first = "SELECT due, score, payload FROM queue WHERE run = ? AND host = ? ORDER BY due, score LIMIT 1"
    while row := sql.execute(first, (run, host)).fetchone():
        due, score, payload = row
        if due or len(leases) >= want:
            return leases, due or now
        closed, token = set_aside, secrets.token_hex(8)
        if not closed and plan.host_budget is not None and used >= plan.host_budget:
            if out:
                return leases, now + RECHECK_SECONDS
            closed = OVER_BUDGET
        if not closed:
            if again := take_turn(sql, host, plan.pace(host), token, now, expires):
                return leases, again
            out, used = out + 1, used + 1
        health = health_of(sql, host)
        if health.failures >= 2 and not closed:
            score, payload = sql.execute(_ANY_READY, (run, host)).fetchone()
        since = int(now * 1000)
        sql.execute(
            "DELETE FROM queue WHERE run = ? AND host = ? AND due = 0 AND score = ?", (run, host, score)
        )
        sql.execute(
            "INSERT INTO leases VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (token, run, host, score, payload, since, not closed, expires),
        )
        leases.append(Lease(Entry.unpack(host, payload), token, since, health, closed=closed))
    return leases, None


def settle(sql: Connection, plan: Plan, settlement: Settlement) -> None:
    lease, again, delay, counted, tally = settlement
    row = sql.execute("SELECT host, score, charged FROM leases WHERE token = ?", (lease.token,)).fetchone()
    if row is None:
        return
    host, score, charged = row
    run, now = plan.run, time.time()
    retired, refund = again is None, charged and not counted
    sql.execute("DELETE FROM leases WHERE token = ?", (lease.token,))
    sql.execute(
        "UPDATE run_hosts SET pending = pending - ?, out = out - ?, used = used - ? WHERE run = ? AND host = ?",
        (retired, charged, refund, run, host),
    )
    sql.execute(
        "UPDATE runs SET retired = retired + ?, used = used - ? WHERE run = ?", (retired, refund, run)
    )
    if again is not None:
        sql.execute(
            "INSERT INTO queue VALUES (?, ?, ?, ?, ?)",
            (run, host, delay and now + delay, score, again.pack()),
        )
    if again is not None or plan.host_budget is not None:
        wake(sql, run, host, now)
    if tally:
        count(sql, run, tally)


def count(sql: Connection, run: str, tally: str) -> None:
    sql.execute(
        "INSERT INTO tallies VALUES (?, ?, 1) ON CONFLICT (run, name) DO UPDATE SET count = count + 1",
        (run, tally),
    )
