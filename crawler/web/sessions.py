"""The sessions that were signed out before their time. They are in the store, so every server knows them."""

import time

from crawler.model.urls import digest
from crawler.store.base import AnyOf, Store
from crawler.store.schema import META
from crawler.web.access import SESSION_SECONDS


def _id(session: str) -> str:
    return f"signed out {digest(session)}"


def end_session(store: Store, session: str) -> None:
    store.put(META, [{"_id": _id(session), "until": time.time() + SESSION_SECONDS}])
    if over := [row["_id"] for row in store.scan(META, {}) if row.get("until", float("inf")) < time.time()]:
        store.delete(META, {"_id": AnyOf(over)})


def is_ended(store: Store, session: str) -> bool:
    return bool(store.get(META, [_id(session)], ()))
