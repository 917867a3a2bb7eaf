"""Requests outside a run, under the crawl's rules: hosts' turns, robots.txt, private addresses, size and logins."""

import asyncio
import json
import time
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from crawler.config.login import Login, expand
from crawler.config.options import Options
from crawler.engine.turns import Turns
from crawler.errors import BadInputError, CrawlerError, PageError
from crawler.html.forms import Submission
from crawler.html.page import Page
from crawler.login import echoes, methods, walls
from crawler.login.http import authorization, best_challenge
from crawler.login.pages import LoginPage, read_login_page
from crawler.login.visitor import LoginError, Visitor
from crawler.model.sites import site_of
from crawler.model.urls import host_of, name_of, origin_of
from crawler.net import client as http
from crawler.net.jar import Jar
from crawler.net.messages import DownloadError, Request, Response, Terms
from crawler.net.profile import Profile
from crawler.net.redirects import follow
from crawler.net.robots import DISALLOWED, RobotsFiles
from crawler.policy.login_urls import is_logout
from crawler.policy.pacing import after_request
from crawler.policy.scope import Scope
from crawler.runs.backends import Backends
from crawler.runs.run import Run, notes_of
from crawler.util.blocking import Blocking
from crawler.util.redact import MASK


class Network:
    """What the clients of one question share. It takes the same turns as the workers of a running crawl."""

    def __init__(self, backends: Backends, run: Run, options: Options) -> None:
        frontier, plan = backends.frontier, run.plan(options, backends.config)
        self.options = options
        self.logins = Options.parse(run.options)
        self.sessions: dict[str, list[list[str]] | str] = {}
        """Each login's cookies, or its failure: a password is sent once."""
        self.locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._blocking = Blocking(lambda _: None, patience=0)
        self._http = http.Client()
        self._turns = Turns(frontier, plan, notes_of(frontier, run.run_id), self._blocking)
        agent_for, seconds = (
            Profile(options, Scope(options)).agent_for,
            backends.config.number("ROBOTS_SECONDS"),
        )
        self.robots = RobotsFiles(frontier.board, plan, self._blocking, agent_for, seconds, time.time())

    async def send(self, request: Request, terms: Terms, crawl_delay: float | None = None) -> Response:
        if MASK in json.dumps([terms.proxy, terms.spare_proxies]):
            raise CrawlerError(
                "the crawl's proxy has a password, which is not stored: give it as ${VARIABLE}"
            )
        request = replace(
            request, headers={name: text for name, text in request.headers.items() if text != MASK}
        )
        turn, pace = await self._turns.take(host_of(request.url)), None
        try:
            response = await self._http.send(request, terms, turn.sent)
            fault = response.fault if response.fault.retry_after else None
            pace = after_request(turn.lease.host, crawl_delay, response.latency, fault)
            return response
        finally:
            turn.end(pace)

    async def aclose(self) -> None:
        await self._turns.close()
        await self._http.close()
        self._blocking.close()


class Client:
    """One visitor of one form, with its own cookies. Only `trusted` hosts may be private, and get the headers."""

    def __init__(self, network: Network, trusted: Collection[str]) -> None:
        scope = Scope(network.options)
        for host in trusted:
            scope.add_seed(f"http://{host}/")
        self._network = network
        self._profile = Profile(network.options, scope)
        self._jar = Jar()
        self._credentials: dict[str, tuple[str, str]] = {}
        self._secrets: set[bytes] = set()
        self.no_login = ""
        """Why the crawl's login was not used."""

    async def get(self, sent: Submission, referrer: str | None = None) -> Page | None:
        """None for a 404, which is how some sites say that nothing matches."""
        try:
            response = await follow(lambda hop: self._send(hop, referrer), Request.of(sent.url, sent.request))
        except DownloadError as error:
            raise PageError(str(error)) from None
        if response.status == 404:
            return None
        if response.status == 401:
            raise PageError(f"it asks for a login (HTTP 401){self.no_login}")
        if not response.is_ok:
            raise PageError(f"the server answered HTTP {response.status}")
        body = echoes.without(self._secrets, response.body)
        return Page(body, response.url, response.header("Content-Type"), self._encoding(response))

    def _encoding(self, response: Response) -> str | None:
        return self._profile.options.for_host(host_of(response.url)).encoding

    async def _send(self, request: Request, referrer: str | None) -> Response:
        url, profile = request.url, self._profile
        if self._secrets and is_logout(url):
            raise PageError("it redirects to a logout")
        robots = await self._network.robots.wait_for(origin_of(url), self._send_for_robots)
        if not robots.allows(url):
            raise DownloadError(DISALLOWED)

        async def send(sent: Request) -> Response:
            return await self._network.send(sent, profile.terms_for(host_of(url)), robots.crawl_delay)

        response = await self._jar.send(send, request := profile.dressed(request, referrer))
        # The password goes only to an origin that has asked for it.
        credentials = self._credentials.get(origin_of(url)) if response.status == 401 else None
        if credentials and (challenge := best_challenge(response.header_values("WWW-Authenticate"))):
            proof = {"Authorization": authorization(challenge, *credentials, request.method, url, 1)}
            return await self._jar.send(send, replace(request, headers={**request.headers, **proof}))
        return response

    async def _send_for_robots(self, request: Request) -> Response:
        terms = RobotsFiles.terms(self._profile.terms_for(host_of(request.url)))
        return await self._network.send(self._profile.dressed(request), terms)

    async def log_in(self, page: str) -> None:
        """Takes the session of the site of a form's `page`, as a crawl does. It is kept in memory only."""
        network, host = self._network, host_of(page)
        if (login := network.logins.login_for(host, self._profile.scope.trusts(host))) is None:
            return
        try:
            login.check_variables()
        except BadInputError as error:
            self.no_login = f": {error}"
            return
        name = f"{login!r} {site_of(host) if login.cookies else ''}"
        async with network.locks[name]:
            if name not in network.sessions:
                try:
                    network.sessions[name] = await self._cookies_of(login, host)
                except (LoginError, BadInputError, DownloadError) as error:
                    network.sessions[name] = f"cannot log in: {error}"
        if isinstance(cookies := network.sessions[name], str):
            raise PageError(cookies)
        for url, value in cookies:
            # Cookies do not tell a machine's ports apart, and the login may be on another one.
            is_same_machine = name_of(host_of(url)) == name_of(host)
            self._jar.remember(url.replace(host_of(url), host, 1) if is_same_machine else url, [value])
        user, password = expand(login.user), expand(login.password)
        self._secrets = echoes.spellings(user, password, (value for _, value in cookies))
        if login.kind == "http":
            self._credentials[origin_of(page)] = user, password

    async def _cookies_of(self, login: Login, host: str) -> list[list[str]]:
        async def send(request: Request, referrer: str | None, jar: Jar) -> Response:
            terms = walls.terms_for(self._profile, login, request.url)
            return await jar.send(
                lambda sent: self._network.send(sent, terms), self._profile.dressed(request, referrer)
            )

        async def read(got: Response) -> LoginPage:
            content_type = got.header("Content-Type")
            return await asyncio.to_thread(
                read_login_page, got.body, got.url, content_type, self._encoding(got)
            )

        if login.cookies:
            return methods.by_file(login, host).cookies
        return (await methods.by_form(Visitor(send, read), login))[0].cookies if login.url else []
