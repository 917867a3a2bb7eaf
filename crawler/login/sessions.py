"""A run's login sessions. They are secrets, so they stand on the frontier's board only, and only until it ends."""

import json
from dataclasses import asdict, dataclass, field

from crawler.frontier.base import Board

_NOTE = "login:"


@dataclass(frozen=True)
class LoginSession:
    id: str = ""
    """Empty before the first login."""
    cookies: list[list[str]] = field(default_factory=list)
    """[URL, Set-Cookie] pairs."""
    challenge: dict[str, str] | None = None
    page: str | None = None
    """The login page, if the site has one that serves nothing else."""
    action: str | None = None
    """Where the login form goes, if seeing that form means being logged out."""
    landing: str | None = None
    logins: int = 0
    at: float = 0.0
    failure: str | None = None
    """Why no worker is to try again in this run."""


class LoginNotes:
    """The notes of one session. A protected URL is one that answers only to a live session."""

    def __init__(self, board: Board, run_id: str, name: str) -> None:
        self._board = board
        self._marker = _NOTE + run_id
        self._name = f"{self._marker}:{name}"

    def session(self) -> LoginSession:
        return LoginSession(**json.loads(self._board.get(self._name) or "{}"))

    def publish(self, session: LoginSession) -> None:
        self._put(self._name, json.dumps(asdict(session)))

    def protected_url(self) -> str | None:
        return self._board.get(f"{self._name}:protected")

    def note_protected_url(self, url: str) -> None:
        self._put(f"{self._name}:protected", url)

    def _put(self, name: str, value: str) -> None:
        self._board.put(self._marker, "1")
        self._board.put(name, value)

    def lock(self, token: str, seconds: float) -> bool:
        return self._board.claim(f"lock:{self._name}", token, seconds) == token

    def unlock(self, token: str) -> None:
        self._board.remove(f"lock:{self._name}", token)


def forget_logins(board: Board, run_id: str) -> None:
    # The marker saves a run without a login the search through all notes.
    if board.get(_NOTE + run_id):
        for name in board.names(f"{_NOTE}{run_id}:"):
            board.remove(name)
        board.remove(_NOTE + run_id)
