"""Who is working on a crawl, from the heartbeats that workers leave in the store."""

import os
import secrets
import socket
import sys
import time
from pathlib import Path
from typing import Any

from crawler.store.base import AnyOf, Row, Store
from crawler.store.schema import WORKERS

HEARTBEAT_SECONDS = 1.0
_SILENT_AFTER = 15.0
IDLE = ""
"""In place of a crawl's name, for a worker that serves every crawl."""


_OWN = secrets.token_hex(8)


def worker_id() -> str:
    """Names this process as a lock's holder. Containers can share both a host name and a process id."""
    return f"{_OWN}:{os.getpid()}"


def is_this_worker(row: Row) -> bool:
    return bool(row["_id"].endswith(worker_id()))


def _machine() -> str:
    """Containers can share a host name and still number their processes apart."""
    namespace = Path("/proc/self/ns/pid")
    return f"{socket.gethostname()} {os.readlink(namespace) if namespace.exists() else ''}"


def beat(store: Store, crawl: str, **news: Any) -> None:
    name = f"{socket.gethostname()}:{os.getpid()}"
    row = {
        "_id": f"{crawl} {worker_id()}",
        "crawl": crawl,
        "name": name,
        "machine": _machine(),
        "pid": os.getpid(),
    }
    store.put(WORKERS, [row | {"at": time.time(), **news}])


def sign_off(store: Store, crawl: str) -> None:
    store.delete(WORKERS, {"_id": f"{crawl} {worker_id()}"})


def live_workers(store: Store, crawl: str) -> list[Row]:
    return [row for row in store.scan(WORKERS, {"crawl": crawl}) if _is_alive(row)]


def forget_dead_workers(store: Store, crawl: str) -> None:
    if dead := [row["_id"] for row in store.scan(WORKERS, {"crawl": crawl}) if not _is_alive(row)]:
        store.delete(WORKERS, {"_id": AnyOf(dead)})


def _is_alive(row: Row) -> bool:
    if time.time() - row["at"] > _SILENT_AFTER:
        return False
    if row["machine"] == _machine() and sys.platform != "win32":
        try:
            os.kill(row["pid"], 0)
        except ProcessLookupError:
            return False
        except PermissionError:
            pass
    return True
