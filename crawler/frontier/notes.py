"""The notes that last as long as one run: cookies, login sessions, and the side runs that ask for turns."""

import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from crawler.frontier.base import Board, Frontier, Step

_LOCK_SECONDS = 10
_SIDE_RUN = "turns:"


@contextmanager
def locked(board: Board, name: str) -> Iterator[None]:
    holder = secrets.token_hex(8)
    while board.claim(name, holder, _LOCK_SECONDS) != holder:
        time.sleep(0.01)
    try:
        yield
    finally:
        board.remove(name, holder)


class RunNotes:
    """Many are secrets, so they stand on the frontier's board and never in the store."""

    def __init__(self, frontier: Frontier, prefix: str) -> None:
        self._frontier = frontier
        self._board = frontier.board
        self._prefix = prefix

    def get(self, name: str) -> str | None:
        return self._board.get(f"{self._prefix}:{name}")

    def get_each(self, names: Sequence[str]) -> list[str | None]:
        return self._board.apply([Step("get", f"{self._prefix}:{name}") for name in names])

    def put(self, name: str, value: str) -> None:
        # This marker saves a run that has no notes the search through everyone's.
        self._board.put(self._prefix, "1")
        self._board.put(f"{self._prefix}:{name}", value)

    def claim(self, name: str, holder: str, seconds: float) -> bool:
        return self._board.claim(f"lock:{self._prefix}:{name}", holder, seconds) == holder

    def unclaim(self, name: str, holder: str) -> None:
        self._board.remove(f"lock:{self._prefix}:{name}", holder)

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        with locked(self._board, f"lock:{self._prefix}:{name}"):
            yield

    def side_run(self) -> str:
        return f"{self._prefix}:{_SIDE_RUN}{secrets.token_hex(8)}"

    def note_side_run(self, run: str) -> None:
        """It lets `clear` drop the side run of a worker that was killed."""
        self.put(run.removeprefix(f"{self._prefix}:"), "open")

    def drop_side_run(self, run: str) -> None:
        self._frontier.drop(run)
        self._board.remove(run)

    def clear(self, *, surely: bool = False) -> None:
        """With `surely`, it looks for notes even if there is no marker."""
        if surely or self._board.get(self._prefix):
            for name in self._board.names(f"{self._prefix}:"):
                if name.startswith(f"{self._prefix}:{_SIDE_RUN}"):
                    self._frontier.drop(name)
                self._board.remove(name)
            self._board.remove(self._prefix)
