"""The embedded frontier's tables. Times are seconds since the epoch."""

from pathlib import Path

from crawler.util.sqlite import Database

_STATEMENTS = """
CREATE TABLE IF NOT EXISTS runs (
    run TEXT PRIMARY KEY, ticket TEXT, boot TEXT, sealed INT DEFAULT 0,
    admitted INT DEFAULT 0, retired INT DEFAULT 0, used INT DEFAULT 0, seen INT DEFAULT 0);
CREATE TABLE IF NOT EXISTS tallies (run TEXT, name TEXT, count INT, PRIMARY KEY (run, name)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS seen (run TEXT, hash BLOB, depth INT, PRIMARY KEY (run, hash)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS queue (
    run TEXT, host TEXT, due REAL, score INT, payload TEXT, PRIMARY KEY (run, host, due, score)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS leases (
    token TEXT PRIMARY KEY, run TEXT, host TEXT, score INT, payload TEXT, since INT, charged INT, expires REAL
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS run_hosts (
    run TEXT, host TEXT, wake REAL, pending INT DEFAULT 0, out INT DEFAULT 0, used INT DEFAULT 0, closed TEXT,
    PRIMARY KEY (run, host)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS run_hosts_by_wake ON run_hosts (run, wake) WHERE wake IS NOT NULL;
CREATE TABLE IF NOT EXISTS hosts (
    host TEXT PRIMARY KEY, last REAL DEFAULT 0, next REAL DEFAULT 0, sending TEXT,
    gap REAL DEFAULT 0, asked REAL DEFAULT 0, failures INT DEFAULT 0, latency REAL DEFAULT 0,
    usual REAL DEFAULT 0, error TEXT DEFAULT '') WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS busy (host TEXT, token TEXT, expires REAL, PRIMARY KEY (host, token)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT, expires REAL)
"""
RUN_TABLES = ("runs", "tallies", "seen", "queue", "leases", "run_hosts")


def open_database(path: Path) -> Database:
    # A power cut can undo the last commits under NORMAL; the boot id shows that, and the run is rebuilt.
    database = Database(path, synchronous="NORMAL")
    with database.writing() as sql:
        # Notes can hold a run's secrets, which must not linger in free pages.
        sql.execute("PRAGMA secure_delete=ON")
        for statement in _STATEMENTS.split(";"):
            sql.execute(statement)
    return database


def boot_id() -> str:
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    except OSError:
        return ""
