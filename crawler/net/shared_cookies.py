"""Keeps cookies in a run's notes, so that all its workers are one visitor, and a session outlives its worker."""

import json
import threading
from collections.abc import Iterable

from crawler.frontier.notes import RunNotes
from crawler.net.jar import Cookies, CookieStore, changed


class SharedCookies(CookieStore):
    """Only changes are exchanged, so workers do not undo each other's. `pull` and `push` block.

    A worker pushes before it offers a page's links, and pulls before it fetches one. So a request has every cookie
    that was set on the way to it.
    """

    def __init__(self, notes: RunNotes) -> None:
        super().__init__()
        self._notes = notes
        self._unsent: dict[str, Cookies] = {}
        self._lock = threading.Lock()
        self._exchanging = threading.Lock()

    @property
    def has_unsent(self) -> bool:
        return bool(self._unsent)

    def change(self, name: str, changes: Cookies) -> None:
        with self._lock:
            super().change(name, changes)
            self._unsent[name] = {**self._unsent.get(name, {}), **changes}

    def pull(self, names: Iterable[str]) -> None:
        names = list(names)
        with self._exchanging:
            notes = self._notes.get_each([f"cookies:{name}" for name in names])
            with self._lock:
                for name, note in zip(names, notes, strict=True):
                    if note is not None:
                        self._sets[name] = changed(json.loads(note), self._unsent.get(name, {}))
                    elif own := self.get(name):
                        self._unsent[name] = own  # The frontier has lost them.

    def push(self) -> None:
        for name in list(self._unsent):
            with self._exchanging:
                if (changes := self._unsent.get(name)) is None:
                    continue
                with self._notes.locked(note := f"cookies:{name}"):
                    shared = json.loads(self._notes.get(note) or "{}")
                    self._notes.put(note, json.dumps(changed(shared, changes)))
                with self._lock:
                    if self._unsent[name] is changes:
                        del self._unsent[name]
