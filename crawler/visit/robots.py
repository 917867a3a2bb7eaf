"""Holds a lease to its origin's robots.txt, and spends its turn on that file where nobody has it yet."""

import asyncio
import time
from dataclasses import replace

from crawler.engine.guards import GuardedGate
from crawler.engine.pump import Turn
from crawler.model.urls import origin_of
from crawler.net.messages import DownloadError, Request, Response
from crawler.net.robots import WAIT_SECONDS, RobotsFiles
from crawler.policy.pacing import after_request
from crawler.policy.robots import Robots
from crawler.runs.attempt import Attempt, Result

_ALLOWS_ALL = Robots("", "siftnet")


async def robots_for(attempt: Attempt, turn: Turn, gate: GuardedGate) -> Robots | Result:
    """The rules, if the lease can go on under them in this turn."""
    if gate.robots is None:
        return _ALLOWS_ALL
    lease = attempt.lease
    robots = await gate.robots.get_or_claim(origin_of(lease.entry.url), lease.token)
    if robots is True:
        return await _fetch(attempt, turn, gate, gate.robots)
    if robots is False:
        # Holding the turn a moment keeps the queue in order, and the workers from spinning.
        await asyncio.sleep(WAIT_SECONDS)
    elif robots.crawl_delay > max(lease.host.gap, attempt.run.plan.pace(turn.host)[0]):
        # The turn was granted before the frontier knew of the Crawl-delay.
        turn.end(after_request(lease.host, robots.crawl_delay, None, None))
    else:
        return robots
    return attempt.given_back()


async def _fetch(attempt: Attempt, turn: Turn, gate: GuardedGate, files: RobotsFiles) -> Result:
    lease, latency = attempt.lease, None

    async def send(request: Request) -> Response:
        nonlocal latency
        response = await gate.send_for_robots(request, turn)
        latency = response.latency
        return response

    # It is held until the entry is back in its place in the queue, so that no later one overtakes it.
    turn.hold()
    try:
        robots = await files.fetch(origin_of(lease.entry.url), lease.token, send)
    except DownloadError as error:
        is_hosts = not attempt.tries_http_after(error.fault)
        turn.set_pace(after_request(lease.host, 0.0, latency, error.fault) if is_hosts else None)
        return attempt.failed(error.fault)
    turn.sent_at = time.monotonic()
    # Its latency says little about the pages', so it only shows that the host was reached.
    pace = after_request(lease.host, robots.crawl_delay, None, None)
    turn.set_pace(replace(pace, health="well", latency=lease.host.latency or latency or 0.0))
    return attempt.given_back()
