"""Asks a site a question of our own, where a guess about a page would otherwise cost that page."""

import asyncio
import re
from dataclasses import replace

from crawler.engine.guards import GuardedGate
from crawler.model.urls import digest, host_of, origin_of, split, without_param
from crawler.net.messages import DownloadError, Request, Response
from crawler.net.redirects import follow
from crawler.net.robots import DISALLOWED
from crawler.parser.pool import ParserError, ParserPool
from crawler.parser.reading import Download, Reading, read
from crawler.policy.robots import Robots
from crawler.policy.walls import signatures
from crawler.runs.attempt import Attempt
from crawler.util.blocking import Blocking
from crawler.util.recent import Recent


class Probes:
    def __init__(self, gate: GuardedGate, blocking: Blocking, parsers: ParserPool) -> None:
        self._gate = gate
        self._blocking = blocking
        self._parsers = parsers
        self._missing: Recent[str, asyncio.Future[tuple[str, ...]]] = Recent(2000)

    async def is_not_found_page(self, attempt: Attempt, robots: Robots, reading: Reading) -> bool:
        """Whether the page says what its site says at an address beside it that cannot exist."""
        url = attempt.entry.url
        folder, _, name = split(url)[2].rstrip("/").rpartition("/")
        ending = found[0] if (found := re.search(r"\.[a-z]{2,5}$", name)) else ""
        nowhere = f"{origin_of(url)}{folder}/no-such-page-{digest(attempt.run.run.run_id)[:12]}{ending}"

        async def ask() -> tuple[str, ...]:
            answer = await self._read(attempt, robots, nowhere)
            return signatures(nowhere, *answer.opening) if answer else ()

        if (known := self._missing.get(nowhere)) is None:
            known = self._missing[nowhere] = asyncio.ensure_future(ask())
        return not set(await known).isdisjoint(signatures(url, *reading.opening))

    async def has_session_id(self, attempt: Attempt, robots: Robots, reading: Reading) -> bool:
        """Fetches the page without each ambiguous parameter, and returns whether one made no difference."""
        keys, url, found = attempt.run.keys, attempt.entry.url, False
        if not attempt.entry.own_key or attempt.entry.is_always_sent:
            return False
        for name in await self._blocking.call(keys.to_try, url):
            other = await self._read(attempt, robots, without_param(url, name))
            is_same = other is not None and (other.gist, other.opening[0]) == (
                reading.gist,
                reading.opening[0],
            )
            await self._blocking.call(keys.note_trial, url, name, is_same)
            found |= is_same
        # Other pages may have settled it while this one was being fetched.
        return (
            found or (await self._blocking.call(keys.settled, attempt.entry)).own_key != attempt.entry.own_key
        )

    async def _read(self, attempt: Attempt, robots: Robots, url: str) -> Reading | None:
        profile, run = self._gate.profile, attempt.run
        terms = replace(profile.terms_for(host_of(url)), reads_errors=True)

        async def send(request: Request) -> Response:
            is_allowed = origin_of(request.url) == origin_of(url) and robots.allows(request.url)
            if not is_allowed or run.scope.refusal(request.url, 0, scoped=False, by_follow=False):
                raise DownloadError(DISALLOWED)
            return await self._gate.send(*self._gate.prepare(profile.dressed(request), terms=terms))

        try:
            answer = await follow(send, Request(url))
            download = Download(
                answer.url,
                answer.body,
                answer.header("Content-Type"),
                attempt.reply.content_type or "text/html",
            )
            return await self._parsers.run(read, download, run.rules_for(attempt.entry)[0])
        except (DownloadError, ParserError):
            return None
