"""The run that a spider's workers share. There is no store: its identity is a note on the frontier's board."""

import json
import secrets
import threading
from collections.abc import Sequence
from typing import NamedTuple

from crawler.errors import CrawlerError
from crawler.frontier.base import Frontier
from crawler.frontier.notes import RunNotes, locked
from crawler.frontier.values import FrontierFullError, Offer, Plan, Progress, RunLostError
from crawler.model.urls import digest

FORMAT = 1
START = "start "
"""Begins a key that counts for one round only."""
_REMEMBER_END_SECONDS = 86_400


def token() -> str:
    return secrets.token_hex(8)


class Identity(NamedTuple):
    salt: str
    """Lasts as long as the filter."""
    round: str
    """Lasts from the start requests to the end. Under SCHEDULER_PERSIST, one filter serves many rounds."""
    epoch: str
    """Changes whenever the frontier may have lost writes."""


class SharedRun:
    """All calls block and can be repeated."""

    def __init__(self, frontier: Frontier, plan: Plan, persist: bool) -> None:
        self.frontier = frontier
        self.plan = plan
        self._board = frontier.board
        self._persist = persist
        self.notes = RunNotes(frontier, f"{plan.run}:round")
        """They go when the round ends."""
        self._mutex = threading.RLock()
        self.identity = Identity("", "", "")
        self.progress = Progress()
        self.is_over = False
        """Another worker has ended the run, and nobody has begun the next."""
        self.is_drained = False
        self.restarts = 0
        self.losses = 0
        """The restarts after which the frontier was empty."""

    def _read(self) -> tuple[Identity | None, Progress | None]:
        note = self._board.get(self.plan.run)
        version, *parts = json.loads(note) if note else [FORMAT]
        if version > FORMAT:
            raise CrawlerError("a later release of Siftnet began this run: upgrade this worker")
        identity = Identity(*parts) if parts else None
        try:
            return identity, self.frontier.progress(self.plan)
        except RunLostError:
            return identity, None

    def _write(self, identity: Identity) -> None:
        self._board.put(self.plan.run, json.dumps([FORMAT, *identity]))

    def _has_ended(self, identity: Identity) -> bool:
        return bool(self._board.get(f"{self.plan.run}:ended:{identity.round}"))

    def look(self, needed: bool = False) -> Progress:
        """Joins the run, begins it, or mends it. After its end, the next is begun only if it is `needed`."""
        with self._mutex:
            identity, progress = self._read()
            if identity is None and self.is_over and not needed:
                return self.progress
            while identity != self.identity or progress is None or not progress.ready:
                with locked(self._board, f"{self.plan.run}:lock"):
                    self._mend(needed)
                if self.is_over:
                    self.progress = Progress()
                    return self.progress
                identity, progress = self._read()
            self.progress = progress
            return progress

    def _mend(self, needed: bool) -> None:
        identity, progress = self._read()
        if identity and self._has_ended(identity):
            self._clear(identity, self._persist)
            identity, progress = self._read()
        mine = self.identity
        was_done = self.is_over or self.is_drained or self._has_ended(mine)
        if identity is None or progress is None:
            if was_done and not needed:
                self.is_over = True
                return
            self._clear(None, False)
            identity = Identity(token(), token(), token())
            self.frontier.seal(self.plan, self.frontier.begin(self.plan))
            self._write(identity)
        elif not progress.ready:
            identity = identity._replace(epoch=token())
            self._write(identity)
            self.frontier.seal(self.plan, self.frontier.begin(self.plan, keep=True))
        emptied = identity.salt != mine.salt
        if mine.epoch not in ("", identity.epoch) and not (emptied and was_done):
            self.losses += emptied
            self.restarts += 1
        self.identity, self.is_over = identity, False

    def _clear(self, identity: Identity | None, keep_filter: bool) -> None:
        self.notes.clear(surely=True)
        if identity and keep_filter:
            self._write(identity._replace(round=token()))
        else:
            self._board.remove(self.plan.run)
            self.frontier.drop(self.plan.run)

    def flush(self) -> None:
        with locked(self._board, f"{self.plan.run}:lock"):
            self._clear(None, False)

    def _salted(self, offer: Offer) -> Offer:
        key = offer.entry.key
        salt = self.identity.round if key.startswith(START) else self.identity.salt
        request = offer.entry.request | {"key": digest(salt, key)[:24]}
        return offer._replace(entry=offer.entry.but(request=request))

    def has_seen(self, offer: Offer) -> bool:
        try:
            return self.frontier.has_seen(self.plan, self._salted(offer).entry)
        except RunLostError:
            return False

    def offer(self, offers: Sequence[Offer]) -> int:
        """Looks afterwards, and offers again if the run has ended or been lost meanwhile."""
        while True:
            identity, admitted = self.identity, None
            try:
                admitted = self.frontier.offer(self.plan, [*map(self._salted, offers)])
            except RunLostError:
                pass
            except FrontierFullError:
                # A page that leads to nothing new can still be finished, and that frees memory.
                if not all(map(self.has_seen, offers)):
                    raise
                admitted = 0
            self.look(needed=True)
            if admitted is not None and identity == self.identity:
                return admitted

    def end(self) -> None:
        """Ends the run, unless someone has just added to it."""
        with self._mutex, locked(self._board, f"{self.plan.run}:lock"):
            identity, progress = self._read()
            if identity != self.identity or progress is None or not progress.ready:
                return
            # Unsealed, so that a worker whose offer comes after the count waits for the lock, and offers again.
            ticket = self.frontier.begin(self.plan, keep=True)
            if not self.frontier.progress(self.plan).pending:
                self._board.put(f"{self.plan.run}:ended:{identity.round}", "yes", _REMEMBER_END_SECONDS)
                self._clear(identity, self._persist)
                if not self._persist:
                    return
            self.frontier.seal(self.plan, ticket)
