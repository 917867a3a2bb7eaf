"""A run's login sessions. They are secrets, so they stand on the frontier's board only, and only until it ends."""

import json
from dataclasses import asdict, dataclass, field

from crawler.frontier.notes import RunNotes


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

    def __init__(self, notes: RunNotes, name: str) -> None:
        self._notes = notes
        self._name = name

    def session(self) -> LoginSession:
        return LoginSession(**json.loads(self._notes.get(self._name) or "{}"))

    def publish(self, session: LoginSession) -> None:
        self._notes.put(self._name, json.dumps(asdict(session)))

    def protected_url(self) -> str | None:
        return self._notes.get(f"{self._name}:protected")

    def note_protected_url(self, url: str) -> None:
        self._notes.put(f"{self._name}:protected", url)

    def lock(self, token: str, seconds: float) -> bool:
        return self._notes.claim(self._name, token, seconds)

    def unlock(self, token: str) -> None:
        self._notes.unclaim(self._name, token)
