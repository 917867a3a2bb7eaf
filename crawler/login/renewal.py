"""What the one lease that holds a session's lock does: log in, log in again, or find that no login would help."""

import time
from dataclasses import replace

from crawler.config.login import Login
from crawler.errors import BadInputError, PageError
from crawler.login import methods
from crawler.login.sessions import LoginNotes, LoginSession
from crawler.login.visitor import LoginError, Visitor
from crawler.model.visits import Outcome
from crawler.net.messages import DownloadError
from crawler.parser.pool import ParserError
from crawler.policy.retries import Blame
from crawler.runs.attempt import Attempt, Reply, Requeued, Result
from crawler.util.blocking import Blocking
from crawler.util.redact import one_line

# Until a URL is known that only a live session opens, a page that is closed to this user looks like an ended
# session. So logins are rationed until then.
_BLIND_LOGINS, _BLIND_SECONDS = 3, 60.0
_BROKEN_LOGINS = 3
_FILE_PATIENCE_SECONDS = 20.0


class Renewal:
    def __init__(self, login: Login, notes: LoginNotes, blocking: Blocking) -> None:
        self._login = login
        self._notes = notes
        self._blocking = blocking
        self._broken = 0
        self._file_missing_since: float | None = None

    async def run(self, attempt: Attempt, visitor: Visitor, old: LoginSession) -> Result:
        """The entry goes back to the queue, unless it is known that fetching it is of no use."""
        try:
            if self._login.cookies:
                new = await self._from_file(attempt, old)
            else:
                new = await self._from_site(attempt, visitor, old)
        except DownloadError as error:
            self._broken += visitor.sent_password
            detail = f"cannot log in: {error.fault.detail}"
            if error.fault.blame is not Blame.FINAL and self._broken < _BROKEN_LOGINS:
                return attempt.failed(replace(error.fault, detail=detail, blame=Blame.HOST))
            new = replace(old, failure=detail)
        except (LoginError, PageError, ParserError) as error:
            new = replace(old, failure=one_line(f"cannot log in: {error}"))
        if not isinstance(new, LoginSession):
            return new
        await self._blocking.call(self._notes.publish, replace(new, logins=old.logins + 1, at=time.time()))
        wall = attempt.entry.wall
        return Requeued(attempt.entry.but(wall=wall and {**wall, "session": "", "renewed": new.id}))

    async def _from_site(
        self, attempt: Attempt, visitor: Visitor, old: LoginSession
    ) -> LoginSession | Result:
        login, protected = self._login, await self._blocking.call(self._notes.protected_url)
        if old.id and protected:
            if not await methods.is_walled(visitor, login, old, protected):
                return refused(
                    attempt, "it asks for a login though the session is alive: this user may not see it"
                )
        elif old.id and (
            attempt.entry.wall.get("renewed") == old.id
            or (old.logins >= _BLIND_LOGINS and time.time() - old.at < _BLIND_SECONDS)
        ):
            return refused(
                attempt, "it still asks for a login after logging in: check the user and the password"
            )
        if login.kind == "form":
            session, found = await methods.by_form(visitor, login)
        else:
            session, found = await methods.by_challenge(visitor, login, protected or attempt.entry.url)
        if found:
            await self._blocking.call(self._notes.note_protected_url, found)
        self._broken = 0
        if old.id and login.kind == "form":
            attempt.run.say(f"Logged in again at {login.url}.")
        return session

    async def _from_file(self, attempt: Attempt, old: LoginSession) -> LoginSession | Result:
        try:
            session = await self._blocking.once(methods.by_file, self._login, attempt.entry.host)
        except BadInputError as error:
            if not old.id:
                # The file may be on the machine that started the run, whose worker will share it.
                self._file_missing_since = self._file_missing_since or time.monotonic()
                if time.monotonic() - self._file_missing_since > _FILE_PATIENCE_SECONDS:
                    raise LoginError(error) from None
                return attempt.given_back(1.0)
            session = old
        if session.id != old.id:
            return session
        detail = f"the site asks for a login, so export the cookies in {self._login.cookies} again"
        return attempt.unanswered(Outcome.DEFERRED, detail=detail)


def refused(attempt: Attempt, detail: str) -> Result:
    status = attempt.entry.wall.get("status")
    return attempt.knowing(Reply(status)).owed(f"http_{status}" if status in (401, 403) else "login", detail)
