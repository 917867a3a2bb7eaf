"""Gives a run's requests their session, and sends a page that met a login wall back to the queue.

The page's entry says which session it met the wall with. Whoever leases it next renews that session, in that
lease's turn, unless another worker already has. Each session has a cookie jar of its own, so a late answer to a
request of an ended session cannot spoil the next one.
"""

import asyncio
import itertools
from dataclasses import dataclass, field, replace

from crawler.config.login import Login, expand
from crawler.engine.guards import GuardedGate
from crawler.engine.pump import Turn
from crawler.html.sniff import is_file
from crawler.login import echoes, walls
from crawler.login.http import authorization
from crawler.login.pages import MAY_ASK, LoginPage, read_login_page
from crawler.login.renewal import Renewal, refused
from crawler.login.sessions import LoginNotes, LoginSession
from crawler.login.visitor import Visitor
from crawler.model.sites import site_of
from crawler.model.urls import digest, host_of, origin_of
from crawler.model.visits import PAGES, Outcome
from crawler.net.jar import Jar
from crawler.net.messages import Request, Response
from crawler.parser.pool import ParserPool
from crawler.parser.reading import Download
from crawler.policy.login_urls import looks_like_login
from crawler.runs.active import ActiveRun
from crawler.runs.attempt import Attempt, Requeued, Result, Visited
from crawler.util.blocking import Blocking
from crawler.util.recent import Recent

_WAIT_SECONDS = 0.1
_MOST_WALLS = 8
_IS_LOGIN_PAGE = "it is the login page"


@dataclass
class _Account:
    login: Login
    notes: LoginNotes
    renewal: Renewal
    session: LoginSession = field(default_factory=LoginSession)
    secrets: set[bytes] = field(default_factory=set)
    count: "itertools.count[int]" = field(default_factory=lambda: itertools.count(2))


@dataclass(frozen=True)
class Identity:
    """Whom a request is sent as. Without an account, that is a stranger."""

    account: _Account | None = None
    session: LoginSession = field(default_factory=LoginSession)
    jar: Jar | None = None

    def scrubbed(self, download: Download) -> Download:
        """The download without the password and the session's ids, where its page repeats them."""
        if self.account is None or is_file(download.media_type):
            return download
        cookies = self.jar.cookies(host_of(download.url)) if self.jar else []
        latest = (f"{one.name}={one.value}{'; HttpOnly' * one.http_only}" for one in cookies)
        secrets = self.account.secrets | echoes.spellings("", "", latest)
        drawn = download.drawn and tuple(
            echoes.without(secrets, url.encode()).decode() for url in download.drawn
        )
        return replace(download, body=echoes.without(secrets, download.body), drawn=drawn)


_STRANGER = Identity()


class Logins:
    def __init__(self, run: ActiveRun, gate: GuardedGate, blocking: Blocking, parsers: ParserPool) -> None:
        self._run = run
        self._gate = gate
        self._blocking = blocking
        self._parsers = parsers
        self._accounts: Recent[str, _Account] = Recent(10_000)
        self._is_used = any(table.login for table in (run.options, *run.options.sites.values()))
        if self._is_used:
            gate.sign = self._sign

    def _account(self, url: str) -> _Account | None:
        run, host = self._run, host_of(url)
        if (login := run.options.login_for(host, run.scope.trusts(host))) is None:
            return None
        reach = {"form": "", "http": origin_of(url), "cookies": site_of(host)}[login.kind]
        name = digest(repr(login), reach)
        if (account := self._accounts.get(name)) is None:
            notes = LoginNotes(run.notes, name)
            account = self._accounts[name] = _Account(login, notes, Renewal(login, notes, self._blocking))
        return account

    def _sign(self, request: Request) -> tuple[Request, str]:
        if (account := self._account(request.url)) is None:
            return request, ""
        if (challenge := account.session.challenge) and not account.session.failure:
            user, password = expand(account.login.user), expand(account.login.password)
            value = authorization(challenge, user, password, request.method, request.url, next(account.count))
            request = replace(request, headers={**request.headers, "Authorization": value})
        return request, account.session.id

    async def identity_for(self, attempt: Attempt, turn: Turn) -> Identity | Result:
        """A result means that the attempt's request is not to go out in this turn."""
        entry, cookies = attempt.entry, self._run.cookies
        if not self._is_used or (account := self._account(entry.url)) is None:
            return _STRANGER
        if entry.wall or not account.session.id:
            await self._catch_up(account)
        session, needs_cookies = account.session, account.login.kind != "http"
        if session.failure:
            return attempt.unanswered(Outcome.DEFERRED, detail=session.failure)
        if cookies is None and needs_cookies:
            return attempt.unanswered(Outcome.DEFERRED, detail="cannot log in: COOKIES_ENABLED is off")
        if (not session.id and needs_cookies) or entry.wall.get("session") == (session.id or "-"):
            return await self._renew(attempt, turn, account)
        if walls.is_login_page(session, entry.url):
            # Some sites end the session of whoever opens it.
            if entry.type == "seed" and session.landing and not walls.is_login_page(session, session.landing):
                return attempt.redirected(session.landing)
            return attempt.unanswered(Outcome.SKIPPED, "login", _IS_LOGIN_PAGE)
        return Identity(account, session, Jar(cookies, session.id) if cookies else None)

    async def _catch_up(self, account: _Account) -> None:
        session = await self._blocking.call(account.notes.session)
        if session.id != account.session.id:
            await self._blocking.call(self._fill_jar, session)
            account.count = itertools.count(2)
            user, password = expand(account.login.user), expand(account.login.password)
            account.secrets |= echoes.spellings(user, password, (value for _, value in session.cookies))
        account.session = session

    def _fill_jar(self, session: LoginSession) -> None:
        """The login's cookies start the session's jar, unless another worker has done that, and gone on."""
        if cookies := self._run.cookies:
            jar, hosts = Jar(cookies, session.id), {host_of(url) for url, _ in session.cookies}
            cookies.pull(map(jar.name_for, hosts))
            empty = {host for host in hosts if not jar.cookies(host)}
            for url, value in session.cookies:
                if host_of(url) in empty:
                    jar.remember(url, [value])

    async def _renew(self, attempt: Attempt, turn: Turn, account: _Account) -> Result:
        notes, seen = account.notes, account.session
        token, seconds = attempt.lease.token, self._run.plan.lease_seconds
        if not await self._blocking.call(notes.lock, token, seconds):
            await asyncio.sleep(_WAIT_SECONDS)
            return attempt.given_back()
        turn.hold()
        try:
            await self._catch_up(account)
            if account.session != seen:
                return attempt.given_back()
            work = asyncio.ensure_future(
                account.renewal.run(attempt, self._visitor(turn, account.login), seen)
            )
            while not (await asyncio.wait([work], timeout=seconds / 3))[0]:
                await self._blocking.call(notes.lock, token, seconds)
            await self._catch_up(account)
            return work.result()
        finally:
            turn.release()
            await self._blocking.call(notes.unlock, token)

    def _visitor(self, turn: Turn, login: Login) -> Visitor:
        gate = self._gate

        async def send(request: Request, referrer: str | None, jar: Jar) -> Response:
            terms = walls.terms_for(gate.profile, login, request.url)
            request = gate.profile.dressed(request, referrer)
            prepared = gate.prepare(request, terms=terms, turn=turn, jar=jar, counts_failures=True)
            return await gate.send(*prepared, cache=False)

        return Visitor(send, lambda got: self._read(got.body, got.url, got.header("Content-Type")))

    async def _read(self, body: bytes, url: str, content_type: str | None) -> LoginPage:
        encoding = self._run.options.for_host(host_of(url)).encoding
        return await self._parsers.run(read_login_page, body, url, content_type, encoding)

    async def judge_page(
        self, attempt: Attempt, identity: Identity, download: Download, script_met_wall: bool
    ) -> Result | None:
        """A result means that the body is a login page, or that its scripts were asked for a login."""
        if identity.account is None or identity.account.login.kind == "http":
            return None
        if script_met_wall:
            return _met_wall(attempt, identity.session, attempt.reply.status, is_plain=False)
        if not MAY_ASK.search(download.body):
            return None
        if not walls.page_asks(
            identity.session, await self._read(download.body, download.url, download.content_type)
        ):
            return None
        if looks_like_login(download.url):
            return attempt.unanswered(Outcome.SKIPPED, "login", _IS_LOGIN_PAGE)
        return _met_wall(attempt, identity.session, attempt.reply.status, is_plain=download.drawn is None)

    async def review(self, attempt: Attempt, identity: Identity, result: Result) -> Result:
        """Turns a status or a redirect that asks for a login into another try."""
        account, session, entry = identity.account, identity.session, attempt.entry
        if account is None or not isinstance(result, Visited) or result.visit.transient:
            return result
        visit = result.visit
        target = visit.target if visit.outcome == Outcome.REDIRECT else None
        if walls.status_asks(account.login, visit.status) or (
            target and walls.redirect_asks(account.login, session, entry.url, target)
        ):
            return _met_wall(attempt, session, visit.status, is_plain=(visit.status or 0) >= 300)
        if target:
            visit.target = echoes.without(account.secrets, target.encode()).decode()
        elif visit.outcome in PAGES and entry.wall.get("plain") and not entry.request:
            await self._blocking.call(account.notes.note_protected_url, entry.url)
        return result


def _met_wall(attempt: Attempt, session: LoginSession, status: int | None, is_plain: bool) -> Result:
    """`is_plain` says that a single request shows the wall, so the URL can tell whether a session is alive."""
    before = attempt.entry.wall
    count = before.get("count", 0) + 1
    if count > _MOST_WALLS:
        return refused(attempt, f"it asked for a login {_MOST_WALLS} times")
    wall = before | {"session": session.id or "-", "status": status, "plain": is_plain, "count": count}
    return Requeued(attempt.entry.but(wall=wall))
