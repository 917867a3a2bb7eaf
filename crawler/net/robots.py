"""Gets each origin's robots.txt once for all workers, and for `ask`."""

import asyncio
import json
import random
import secrets
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from crawler import limits
from crawler.frontier.base import Board, Step
from crawler.frontier.values import Plan
from crawler.model.urls import host_of
from crawler.net.messages import DownloadError, Request, Response, Send, Terms
from crawler.net.redirects import follow
from crawler.policy.pacing import WAIT_CAP
from crawler.policy.retries import Blame, Fault
from crawler.policy.robots import Robots, product_token, robots_text
from crawler.util.blocking import Batcher, Blocking

DISALLOWED = Fault("robots", "robots.txt disallows it")
WAIT_SECONDS = 0.1
"""How soon to look again while another worker fetches the file."""
_REDIRECTS = 5
_KNOWN_CHARACTERS, _CHARACTERS_AN_ORIGIN = 2**22, 200


class _Known:
    """Files with the time until which each serves. Parsed, one takes twenty times its text.

    Room is made at random: hosts come round in turn, so the file unused for longest is the next one needed.
    """

    def __init__(self) -> None:
        self._files: dict[str, tuple[Robots, float, int]] = {}
        self._origins: list[str] = []
        self._size = 0
        self._lock = threading.Lock()

    def get(self, origin: str) -> Robots | None:
        known = self._files.get(origin)
        return known[0] if known and known[1] > time.time() else None

    def put(self, origin: str, robots: Robots, until: float, text: str) -> None:
        size, origins = len(text) + _CHARACTERS_AN_ORIGIN, self._origins
        with self._lock:
            while origins and self._size + size > _KNOWN_CHARACTERS:
                at = random.randrange(len(origins))
                origins[at], origins[-1] = origins[-1], origins[at]
                self._size -= self._files.pop(origins.pop())[2]
            if old := self._files.get(origin):
                self._size -= old[2]
            else:
                origins.append(origin)
            self._files[origin] = robots, until, size
            self._size += size


class RobotsFiles:
    """A file serves for `seconds`, and only if it was fetched since `not_before`, the start of the run."""

    def __init__(
        self,
        board: Board,
        plan: Plan,
        blocking: Blocking,
        agent_for: Callable[[str], str],
        seconds: float,
        not_before: float,
    ) -> None:
        self._board = board
        self._plan = plan
        self._blocking = blocking
        self._agent_for = agent_for
        self._seconds = seconds
        self._not_before = not_before
        self._known = _Known()
        # A broad crawl meets many new hosts at once, and a call to the board costs more than its notes do.
        self._look_up: Batcher[tuple[str, str], Robots | bool] = Batcher(blocking, self._look_up_each)
        self._publish: Batcher[tuple[str, str, str], Robots] = Batcher(blocking, self._publish_each)

    @staticmethod
    def terms(of_host: Terms) -> Terms:
        return replace(of_host, content_types=None, max_bytes=limits.ROBOTS_BYTES + 1, truncate=True)

    async def wait_for(self, origin: str, send: Send) -> Robots:
        """The rules, whoever fetches them. It raises DownloadError while they are unknown."""
        holder = secrets.token_hex(8)
        while (robots := await self.get_or_claim(origin, holder)) is False:  # noqa: ASYNC110
            await asyncio.sleep(WAIT_SECONDS)
        return await self.fetch(origin, holder, send) if robots is True else robots

    async def get_or_claim(self, origin: str, holder: str) -> Robots | bool:
        """The rules; else True if the caller is to `fetch` them, or False while someone else does."""
        return self._known.get(origin) or await self._look_up((origin, holder))

    async def fetch(self, origin: str, holder: str, send: Send) -> Robots:
        download = asyncio.ensure_future(_download(origin, send))
        try:
            while not (await asyncio.wait([download], timeout=self._plan.lease_seconds / 3))[0]:
                await self._blocking.call(self._board.apply, [self._claim(origin, holder)])
            return await self._publish((origin, holder, download.result()))
        except BaseException:
            download.cancel()
            await self._blocking.call(self._board.apply, [_unclaim(origin, holder)])
            raise

    def _look_up_each(self, asked: Sequence[tuple[str, str]]) -> list[Robots | bool]:
        found: dict[tuple[str, str], Robots | bool | None] = dict(zip(asked, self._read(asked), strict=True))
        unknown = [one for one in asked if not found[one]]
        holders = self._board.apply([self._claim(*one) for one in unknown])
        claimed = [one for one, holder in zip(unknown, holders, strict=True) if holder == one[1]]
        # The last holder may have finished between the two calls.
        found |= {one: robots or True for one, robots in zip(claimed, self._read(claimed), strict=True)}
        self._board.apply([_unclaim(*one) for one in claimed if found[one] is not True])
        return [found[one] or False for one in asked]

    def _claim(self, origin: str, holder: str) -> Step:
        return Step("claim", f"lock:robots:{origin}", holder, self._plan.lease_seconds)

    def _parse(self, origin: str, text: str) -> Robots:
        return Robots(text, product_token(self._agent_for(host_of(origin))))

    def _read(self, asked: Sequence[tuple[str, str]]) -> list[Robots | None]:
        notes = self._board.apply([Step("get", f"robots:{origin}") for origin, _ in asked])
        return [
            self._take(origin, note) if note else None for (origin, _), note in zip(asked, notes, strict=True)
        ]

    def _take(self, origin: str, note: str) -> Robots | None:
        at, until, text = json.loads(note)
        robots = self._parse(origin, text)
        # A host with a very long Crawl-delay gives a run one turn, which must not go to robots.txt every time.
        if at < self._not_before and robots.crawl_delay <= WAIT_CAP:
            return None
        self._known.put(origin, robots, until, text)
        return robots

    def _publish_each(self, files: Sequence[tuple[str, str, str]]) -> list[Robots]:
        at, parsed, steps = max(time.time(), self._not_before), [], []
        for origin, _, text in files:
            parsed.append(robots := self._parse(origin, text))
            # A delay longer than the file's life would otherwise give every turn to robots.txt.
            life = max(self._seconds, 3 * robots.crawl_delay, 3 * self._plan.pace(host_of(origin))[0])
            steps.append(Step("put", f"robots:{origin}", json.dumps([at, at + life, text]), life))
            self._known.put(origin, robots, at + life, text)
        # In two calls, since a cluster keeps no order between two names.
        self._board.apply(steps)
        self._board.apply([_unclaim(origin, holder) for origin, holder, _ in files])
        return parsed


def _unclaim(origin: str, holder: str) -> Step:
    return Step("remove", f"lock:robots:{origin}", holder)


async def _download(origin: str, send: Send) -> str:
    """The file's text, which is empty where RFC 9309 says that all is allowed."""
    answers: list[Response] = []

    async def send_hop(request: Request) -> Response:
        answers.append(await send(request))
        return answers[-1]

    try:
        response = await follow(send_hop, Request(f"{origin}/robots.txt"), hops=_REDIRECTS)
    except DownloadError as error:
        if error.fault.blame is not Blame.FINAL:
            # Until robots.txt can be read, nothing on the host may be fetched.
            raise DownloadError(replace(error.fault, blame=Blame.HOST)) from None
        if not answers:
            raise
        return ""
    if response.status >= 500 or response.status == 429:
        detail = f"robots.txt answered {response.status}"
        raise DownloadError(replace(response.fault, detail=detail, blame=Blame.HOST))
    return robots_text(response.body) if response.is_ok else ""
