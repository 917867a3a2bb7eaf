"""Each host's turn and health, common to all runs. Every function runs inside the caller's transaction."""

import time
from sqlite3 import Connection

from crawler.frontier.values import RECHECK_SECONDS, Report
from crawler.policy.pacing import HostState


def health_of(sql: Connection, host: str) -> HostState:
    query = "SELECT gap, asked, failures, latency, usual, error FROM hosts WHERE host = ?"
    return HostState(*sql.execute(query, (host,)).fetchone() or ())


def take_turn(
    sql: Connection, host: str, pace: tuple[float, int], token: str, now: float, expires: float
) -> float:
    """Gives the token the host's turn and returns 0, or returns when to try again."""
    delay, concurrency = pace
    row = sql.execute("SELECT last, next, gap, sending FROM hosts WHERE host = ?", (host,)).fetchone()
    last, not_before, gap, sending = row or (0.0, 0.0, 0.0, None)
    busy = dict(sql.execute("SELECT token, expires FROM busy WHERE host = ?", (host,)))
    if any(until <= now for until in busy.values()):
        sql.execute("DELETE FROM busy WHERE host = ? AND expires <= ?", (host, now))
        busy = {holder: until for holder, until in busy.items() if until > now}
    if sending in busy:
        return now + RECHECK_SECONDS
    if sending:
        # Its holder went silent, and may have sent the request at any time until now.
        last = now
        sql.execute("UPDATE hosts SET sending = NULL, last = ? WHERE host = ?", (now, host))
    spacing = max(delay, gap)
    if (due := float(max(last + spacing, not_before))) > now:
        return due
    if len(busy) >= concurrency:
        return now + RECHECK_SECONDS
    sql.execute("INSERT INTO busy VALUES (?, ?, ?)", (host, token, expires))
    if spacing > 0:
        sql.execute(
            "INSERT INTO hosts (host, sending) VALUES (?, ?) "
            "ON CONFLICT (host) DO UPDATE SET sending = excluded.sending",
            (host, token),
        )
    return 0.0


def apply_report(sql: Connection, report: Report, delay: float) -> None:
    host, token, pace = report.lease.entry.host, report.lease.token, report.pace
    ago = None if report.sent_at is None else time.monotonic() - report.sent_at
    now = time.time()
    query = (
        "SELECT last, next, sending, gap, asked, failures, latency, usual, error FROM hosts WHERE host = ?"
    )
    row = sql.execute(query, (host,)).fetchone() or (0.0, 0.0, None, 0.0, 0.0, 0, 0.0, 0.0, "")
    last, due, sending, gap, asked, failures, latency, usual, error = row
    waiting = due > now + delay
    first_time = (
        report.event == "done"
        and sql.execute("DELETE FROM busy WHERE host = ? AND token = ?", (host, token)).rowcount
    )
    if ago is not None:
        last, due = max(last, now - ago), max(due, now - ago + delay)
    if pace:
        due = max(due, now + pace.wait) if pace.wait else due
        gap, latency, usual = pace.gap, pace.latency, pace.usual_latency
        # A request that was already under way does not take back a wait that the host has since asked for.
        asked = max(asked, pace.asked) if waiting else pace.asked
        if pace.health == "well":
            failures, error = 0, ""
        elif pace.health == "failed" and first_time:
            failures, error = failures + 1, pace.error
    sql.execute(
        "REPLACE INTO hosts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (host, last, due, None if sending == token else sending, gap, asked, failures, latency, usual, error),
    )
