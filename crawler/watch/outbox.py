"""Gathers a watch's waiting matches into messages. The caller holds the watch's lock.

A message is written before its matches stop waiting, and is sent only after that. So its id and its content are
the same however often it is sent, and no match is in two messages.
"""

import time
from collections import defaultdict

from crawler.model.urls import digest
from crawler.store.base import Row, Store
from crawler.store.schema import MATCHES, OUTBOX, WATCHES

ITEMS_A_MESSAGE = 50
_GATHERED = 2000


def waiting_messages(store: Store, watch: Row) -> list[Row]:
    """The oldest first."""
    own = {"watch": watch["token"]}
    for message in store.scan(OUTBOX, own, fields=["is_sealed", "matches"]):
        if not message["is_sealed"]:
            _seal(store, message)
    if is_digest_due(watch):
        while matches := store.find(MATCHES, own | {"is_waiting": True}, _GATHERED):
            _gather(store, watch, matches)
            store.update(WATCHES, {watch["_id"]: {"digested": time.time()}}, {"token": watch["token"]})
    return sorted(store.scan(OUTBOX, own, fields=["at", "sent"]), key=lambda message: message["at"])


def is_digest_due(watch: Row) -> bool:
    return bool(time.time() >= watch["digested"] + watch["seconds"])


def _gather(store: Store, watch: Row, matches: list[Row]) -> None:
    by_event: dict[str, list[Row]] = defaultdict(list)
    for match in sorted(
        matches, key=lambda one: (one["item"].get("published") or "", one["at"]), reverse=True
    ):
        by_event[match["event"]].append(match)
    for event, alike in sorted(by_event.items()):
        for start in range(0, len(alike), ITEMS_A_MESSAGE):
            chunk = alike[start : start + ITEMS_A_MESSAGE]
            ids = [match["_id"] for match in chunk]
            body = {
                "id": digest(*ids),
                "event": event,
                "watch": watch["name"],
                "crawl": watch["crawl"],
                "pages": [],
            }
            message = {"_id": body["id"], "crawl": watch["crawl"], "watch": watch["token"], "at": time.time()}
            message |= {"body": body | {event: [match["item"] for match in chunk]}, "matches": ids}
            store.add(OUTBOX, [message | {"is_sealed": False, "sent": {}}])
            _seal(store, message)


def _seal(store: Store, message: Row) -> None:
    store.update(MATCHES, {key: {"is_waiting": False} for key in message["matches"]})
    store.update(OUTBOX, {message["_id"]: {"is_sealed": True}})
