"""Adding, listing, trying and removing watches. A crawl may have them before its first run."""

import re
import secrets
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from crawler.config.durations import seconds_in
from crawler.config.options import crawl_name
from crawler.errors import BadInputError
from crawler.model.records import now
from crawler.runs.backends import Backends
from crawler.runs.run import load_run
from crawler.search.matcher import saved_query
from crawler.store.base import Row, Store
from crawler.store.schema import MATCHES, OUTBOX, WATCHES
from crawler.util.redact import one_line
from crawler.watch.receivers import NotDeliveredError, Receiver, check_receiver

_MOST_RECEIVERS = 10
_MOST_WATCHES = 500
_SAMPLE = 5
_ASKED = ("query", "notify", "changes", "runs", "sources", "seconds")
_SHOWN = ("crawl", "name", "query", "notify", "changes", "runs", "sources", "every", "added")


class NoSuchWatchError(BadInputError):
    pass


def add_watch(
    backends: Backends,
    crawl: str,
    name: str,
    query: str = "",
    notify: Sequence[str] = (),
    *,
    changes: bool = False,
    runs: bool = False,
    sources: bool = False,
    every: str | None = None,
    is_remote: bool = False,
) -> dict[str, Any]:
    """Returns it as `list_watches` does. Adding the same again changes nothing.

    `is_remote` is for a caller of the HTTP API, who is trusted less.
    """
    crawl, name, query = crawl_name(crawl), _name(name), query.strip()
    if query or not (runs or sources):
        saved_query(query)
    receivers = list(dict.fromkeys(url.strip() for url in notify))
    if len(receivers) > _MOST_RECEIVERS:
        raise BadInputError(f"a watch has at most {_MOST_RECEIVERS} receivers")
    for url in receivers:
        check_receiver(url, is_remote)
    try:
        seconds = seconds_in(every) if every else 0.0
    except ValueError as error:
        raise BadInputError(f"bad every: {error}") from None
    store = backends.store
    if store.count(WATCHES, {"crawl": crawl}) >= _MOST_WATCHES:
        raise BadInputError(f"a crawl has at most {_MOST_WATCHES} watches")
    run = load_run(store, crawl)
    row: Row = {"_id": _id(crawl, name), "crawl": crawl, "name": name, "query": query, "notify": receivers}
    row |= {"changes": changes, "runs": runs, "sources": sources, "every": every, "seconds": seconds}
    # The token tells its matches and messages from those of an earlier watch of the same name.
    row |= {"added": now(), "token": secrets.token_hex(8), "is_remote": is_remote}
    row |= {"run": run.number - run.running if run else 0, "cursor": None, "digested": 0, "failures": {}}
    store.add(WATCHES, [row])
    stored = watch_row(store, crawl, name)
    if any(stored[key] != row[key] for key in _ASKED):
        raise BadInputError(f"the crawl '{crawl}' already has another watch '{name}': remove it first")
    return _shown(store, stored)


def _name(typed: str) -> str:
    name = " ".join(typed.split())
    if not re.fullmatch(r"\w[\w .+&-]{0,63}", name):
        raise BadInputError(
            f"bad watch name '{one_line(name, 80)}': use up to 64 letters, digits, spaces and _ - . + &"
        )
    return name


def _id(crawl: str, name: str) -> str:
    return f"{crawl} {' '.join(name.split()).casefold()}"


def watch_row(store: Store, crawl: str, name: str) -> Row:
    key = _id(crawl, one_line(name, 100))
    if row := store.get(WATCHES, [key]).get(key):
        return row
    names = ", ".join(row["name"] for row in store.find(WATCHES, {"crawl": crawl}, 10))
    raise NoSuchWatchError(
        f"the crawl '{crawl}' has no watch '{one_line(name, 80)}'" + (f"; it has: {names}" if names else "")
    )


def list_watches(backends: Backends, crawl: str | None = None) -> list[dict[str, Any]]:
    if not backends.store_exists:
        return []
    store = backends.store
    return [_shown(store, row) for row in store.scan(WATCHES, {"crawl": crawl_name(crawl)} if crawl else {})]


def _shown(store: Store, row: Row) -> dict[str, Any]:
    own = {"watch": row["token"]}
    failures = [
        {"receiver": row["notify"][int(number)], "error": failure["error"], "retry_at": _time(failure["at"])}
        for number, failure in row["failures"].items()
    ]
    return {name: row[name] for name in _SHOWN} | {
        "matches": store.count(MATCHES, own | {"event": "pages"}),
        "waiting": store.count(OUTBOX, own) + bool(store.find(MATCHES, own | {"is_waiting": True}, 1)),
        "failures": failures,
    }


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def remove_watch(backends: Backends, crawl: str, name: str) -> None:
    """Its waiting messages go with it."""
    row = watch_row(store := backends.store, crawl_name(crawl), name)
    store.delete(WATCHES, {"_id": row["_id"]})
    for table in (OUTBOX, MATCHES):
        store.delete(table, {"watch": row["token"]})


def try_watch(backends: Backends, crawl: str, name: str, *, send: bool = True) -> dict[str, Any]:
    """The stored pages that match, and what became of a test message with the newest of them."""
    from crawler.watch.matches import stored_matches

    row = watch_row(backends.store, crawl_name(crawl), name)
    count, pages = stored_matches(backends.store, row, _SAMPLE)
    message = {"id": secrets.token_hex(16), "event": "test", "watch": row["name"], "crawl": row["crawl"]}
    sent = _send_once(backends, row, message | {"pages": pages}) if send else ()
    return {"matches": count, "pages": pages, "receivers": list(sent)}


def _send_once(backends: Backends, row: Row, message: Row) -> Iterator[dict[str, str | None]]:
    for url in row["notify"]:
        try:
            for part in Receiver(url, row["is_remote"], backends.config).parts(message):
                part()
        except NotDeliveredError as error:
            yield {"receiver": url, "error": str(error)}
        else:
            yield {"receiver": url, "error": None}
