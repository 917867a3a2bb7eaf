"""What the one lease that holds a session's lock does: log in, log in again, or find that no login would help."""

import time
from dataclasses import replace
from typing import TYPE_CHECKING

from crawler.config.login import Login
from crawler.engine.blocking import Blocking
from crawler.engine.handler import DownloadError
from crawler.errors import BadInputError, PageError
from crawler.login import methods
from crawler.login.sessions import LoginNotes, LoginSession
from crawler.login.visitor import LoginError, Visitor
from crawler.model.visits import Outcome
from crawler.parser.pool import ParserError
from crawler.policy.retries import Blame
from crawler.util.redact import one_line
from crawler.visit.jobs import Job

if TYPE_CHECKING:
    from crawler.visit.fetch import Fetch

# Without a protected URL, a page that is closed to this user looks like an ended session, so such logins are rationed.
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

    async def run(self, fetch: "Fetch", visitor: Visitor, old: LoginSession) -> None:
        """Decides the job: it goes back to the queue, unless it is known that fetching it is of no use."""
        job = fetch.job
        try:
            new = await (
                self._from_file(job, old) if self._login.cookies else self._from_site(job, visitor, old)
            )
        except DownloadError as error:
            self._broken += visitor.sent_password and not (fetch.terms and fetch.terms.aborted)
            detail = f"cannot log in: {error.fault.detail}"
            if error.fault.blame is not Blame.FINAL and self._broken < _BROKEN_LOGINS:
                fetch.fetcher.fail(fetch, replace(error.fault, detail=detail, blame=Blame.HOST), None)
                return
            new = replace(old, failure=detail)
        except (LoginError, PageError, ParserError) as error:
            new = replace(old, failure=one_line(f"cannot log in: {error}"))
        if new:
            await self._blocking.call(
                self._notes.publish, replace(new, logins=old.logins + 1, at=time.time())
            )
            wall = job.entry.wall
            job.again = job.entry.but(wall=wall and {**wall, "session": "", "renewed": new.id}), 0.0

    async def _from_site(self, job: Job, visitor: Visitor, old: LoginSession) -> LoginSession | None:
        login, protected = self._login, await self._blocking.call(self._notes.protected_url)
        if old.id and protected:
            if not await methods.is_walled(visitor, login, old, protected):
                refuse(job, "it asks for a login though the session is alive: this user may not see it")
                return None
        elif old.id and (
            job.entry.wall.get("renewed") == old.id
            or (old.logins >= _BLIND_LOGINS and time.time() - old.at < _BLIND_SECONDS)
        ):
            refuse(job, "it still asks for a login after logging in: check the user and the password")
            return None
        if login.kind == "form":
            session, found = await methods.by_form(visitor, login)
        else:
            session, found = await methods.by_challenge(visitor, login, protected or job.entry.url)
        if found:
            await self._blocking.call(self._notes.note_protected_url, found)
        self._broken = 0
        if old.id and login.kind == "form":
            job.run.say(f"Logged in again at {login.url}.")
        return session

    async def _from_file(self, job: Job, old: LoginSession) -> LoginSession | None:
        try:
            session = await self._blocking.once(methods.by_file, self._login, job.entry.host)
        except BadInputError as error:
            if not old.id:
                # The file may be on the machine that started the run, whose worker will share it.
                self._file_missing_since = self._file_missing_since or time.monotonic()
                if time.monotonic() - self._file_missing_since > _FILE_PATIENCE_SECONDS:
                    raise LoginError(error) from None
                job.give_back(1.0)
                return None
            session = old
        if session.id != old.id:
            return session
        detail = f"the site asks for a login, so export the cookies in {self._login.cookies} again"
        job.conclude(Outcome.DEFERRED, detail=detail)
        return None


def refuse(job: Job, detail: str) -> None:
    """The page keeps what it last answered, and the next run tries it again."""
    status = job.entry.wall.get("status")
    job.notes["status"] = status
    reason = f"http_{status}" if status in (401, 403) else "login"
    job.conclude(Outcome.FAILED, reason, detail).transient = True
