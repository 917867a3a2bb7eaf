"""Gives a run's requests their session, and sends a page that met a login wall back to the queue.

The page's entry says which session it met the wall with. Whoever leases it next renews that session, in that
lease's turn, unless another worker already has.
"""

import asyncio
import itertools
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler

from crawler.config.login import Login, expand
from crawler.engine.blocking import Blocking
from crawler.login import echoes, walls
from crawler.login.http import authorization
from crawler.login.pages import MAY_ASK, LoginPage, read_login_page
from crawler.login.renewal import Renewal, refuse
from crawler.login.sessions import LoginNotes, LoginSession
from crawler.login.visitor import CrawlVisitor
from crawler.model.sites import site_of
from crawler.model.urls import digest, host_of, origin_of
from crawler.model.visits import PAGES, Outcome
from crawler.parser.pool import ParserPool
from crawler.parser.reading import Download
from crawler.policy.login_urls import looks_like_login
from crawler.runs.active import ActiveRun
from crawler.util.recent import Recent
from crawler.visit.jobs import Job
from crawler.visit.requests import Requests

if TYPE_CHECKING:
    from crawler.visit.fetch import Fetch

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


class Logins:
    def __init__(
        self, run: ActiveRun, crawler: Crawler, blocking: Blocking, requests: Requests, parsers: ParserPool
    ) -> None:
        self._run = run
        self._crawler = crawler
        self._blocking = blocking
        self._requests = requests
        self._parsers = parsers
        self._accounts: Recent[str, _Account] = Recent(10_000)
        self._sent: dict[Job, tuple[_Account, LoginSession]] = {}
        self._is_used = any(table.login for table in (run.options, *run.options.sites.values()))
        if self._is_used:
            requests.authorize = self._authorize

    def _account(self, url: str) -> _Account | None:
        run, host = self._run, host_of(url)
        if (login := run.options.login_for(host, run.scope.trusts(host))) is None:
            return None
        reach = {"form": "", "http": origin_of(url), "cookies": site_of(host)}[login.kind]
        name = digest(repr(login), reach)
        if (account := self._accounts.get(name)) is None:
            notes = LoginNotes(run.frontier.board, run.run.run_id, name)
            account = self._accounts[name] = _Account(login, notes, Renewal(login, notes, self._blocking))
        return account

    def _authorize(self, request: Request) -> None:
        account = self._account(request.url)
        if account and (challenge := account.session.challenge) and not account.session.failure:
            user, password = expand(account.login.user), expand(account.login.password)
            value = authorization(challenge, user, password, request.method, request.url, next(account.count))
            request.headers["Authorization"] = value

    async def before(self, fetch: "Fetch") -> None:
        """Leaves the job undecided if its request can go out."""
        job, entry = fetch.job, fetch.job.entry
        if not self._is_used or (account := self._account(entry.url)) is None:
            return
        if entry.wall or not account.session.id:
            await self._catch_up(account)
        session = account.session
        if session.failure:
            job.conclude(Outcome.DEFERRED, detail=session.failure)
        elif self._requests.cookies is None and account.login.kind != "http":
            job.conclude(Outcome.DEFERRED, detail="cannot log in: COOKIES_ENABLED is off")
        elif (not session.id and account.login.kind != "http") or entry.wall.get("session") == (
            session.id or "-"
        ):
            await self._renew(fetch, account)
        elif walls.is_login_page(session, entry.url):
            # Some sites end the session of whoever opens it.
            if entry.type == "seed" and session.landing and not walls.is_login_page(session, session.landing):
                job.redirect(session.landing)
            else:
                job.conclude(Outcome.SKIPPED, "login", _IS_LOGIN_PAGE)
        else:
            self._sent[job] = account, session

    async def _catch_up(self, account: _Account) -> None:
        session = await self._blocking.call(account.notes.session)
        known, account.session = account.session, session
        if session.id != known.id:
            account.count = itertools.count(2)
            self._load_cookies(account)
            self._note_secrets(account, session.cookies)

    def _load_cookies(self, account: _Account) -> None:
        if jar := self._requests.cookies:
            for url, value in account.session.cookies:
                jar.remember(url, [value])

    def _note_secrets(self, account: _Account, cookies: list[list[str]]) -> None:
        user, password = expand(account.login.user), expand(account.login.password)
        account.secrets |= echoes.spellings(user, password, (value for _, value in cookies))

    async def _renew(self, fetch: "Fetch", account: _Account) -> None:
        job, notes, seen = fetch.job, account.notes, account.session
        token, seconds = job.lease.token, self._run.plan.lease_seconds
        job.give_back()
        if not await self._blocking.call(notes.lock, token, seconds):
            await asyncio.sleep(_WAIT_SECONDS)
            return
        fetch.turn.hold()
        try:
            await self._catch_up(account)
            if account.session == seen:
                named = host_of(account.login.url) if account.login.url else None
                visitor = CrawlVisitor(fetch, self._crawler, self._read_login_page, named)
                work = asyncio.ensure_future(account.renewal.run(fetch, visitor, seen))
                while not (await asyncio.wait([work], timeout=seconds / 3))[0]:
                    await self._blocking.call(notes.lock, token, seconds)
                work.result()
                await self._catch_up(account)
        finally:
            fetch.turn.release()
            await self._blocking.call(notes.unlock, token)

    async def _read_login_page(self, body: bytes, url: str, content_type: str | None) -> LoginPage:
        encoding = self._run.options.for_host(host_of(url)).encoding
        return await self._parsers.run(read_login_page, body, url, content_type, encoding)

    def received(self, job: Job) -> None:
        """The answer to a request of an older session may have put a stranger's cookie into the jar."""
        if (sent := self._sent.get(job)) and sent[0].session.id != sent[1].id:
            self._load_cookies(sent[0])
            job.cookies = []

    def scrubbed(self, job: Job) -> Download:
        assert job.download
        if (sent := self._sent.get(job)) is None:
            return job.download
        fresh = echoes.spellings("", "", (value for _, value in job.cookies))
        secrets = sent[0].secrets | fresh
        drawn = job.download.drawn and tuple(
            echoes.without(secrets, url.encode()).decode() for url in job.download.drawn
        )
        return replace(job.download, body=echoes.without(secrets, job.download.body), drawn=drawn)

    async def judge_page(self, job: Job) -> None:
        """Decides the job if its body is a login page, or its scripts were asked for a login."""
        download, sent = job.download, self._sent.get(job)
        if sent and sent[0].login.kind != "http" and job.notes.get("script_met_wall"):
            _meet_wall(job, sent[1], is_plain=False)
            return
        if not (download and sent and sent[0].login.kind != "http" and MAY_ASK.search(download.body)):
            return
        if walls.page_asks(
            sent[1], await self._read_login_page(download.body, download.url, download.content_type)
        ):
            if looks_like_login(download.url):
                job.conclude(Outcome.SKIPPED, "login", _IS_LOGIN_PAGE)
            else:
                _meet_wall(job, sent[1], is_plain=download.drawn is None)

    async def after(self, job: Job) -> None:
        sent, visit = self._sent.pop(job, None), job.visit
        if sent is None or visit is None:
            return
        (account, session), url = sent, job.entry.url
        target = visit.target if visit.outcome == Outcome.REDIRECT else None
        if walls.status_asks(account.login, visit.status) or (
            target and walls.redirect_asks(account.login, session, url, target)
        ):
            _meet_wall(job, session, is_plain=job.download is None)
        elif target:
            visit.target = echoes.without(account.secrets, target.encode()).decode()
        elif visit.outcome in PAGES and job.entry.wall.get("plain") and not job.entry.request:
            await self._blocking.call(account.notes.note_protected_url, url)


def _meet_wall(job: Job, session: LoginSession, is_plain: bool) -> None:
    """`is_plain` says that a single request shows the wall, so the URL can become a protected URL."""
    before = job.entry.wall
    wall = before | {"session": session.id or "-", "status": job.notes.get("status"), "plain": is_plain}
    wall["count"] = count = before.get("count", 0) + 1
    if count > _MOST_WALLS:
        refuse(job, f"it asked for a login {_MOST_WALLS} times")
    else:
        # Cookies that a redirect carried here are the old session's.
        job.visit, job.again = None, (job.entry.but(wall=wall, cookies=[]), 0.0)
