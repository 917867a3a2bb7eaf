"""How a host's answers change its pace, and when a run stops waiting for it."""

from dataclasses import dataclass
from typing import Literal

from crawler.policy.retries import Blame, Fault, back_off, blames_host

WAIT_CAP = 120.0
"""A host that asks for a longer wait, by Retry-After or Crawl-delay, does not hold a run open."""
_PATIENCE, _NEVER_ANSWERED_PATIENCE = 60.0, 10.0
_SLOWER_BY = 0.3
_LONGEST_SLOW_DOWN = 10.0


@dataclass(frozen=True)
class HostState:
    """What all crawls know about a host. Times are seconds."""

    gap: float = 0.0
    """Least time between two requests, by Crawl-delay or because the host has slowed down."""
    asked: float = 0.0
    """The wait that the host itself last asked for."""
    failures: int = 0
    latency: float = 0.0
    """Zero if it has never answered."""
    usual_latency: float = 0.0
    error: str = ""
    """Its last failure, if that was the host's and not one page's."""


@dataclass(frozen=True)
class Pace:
    """The change that one finished request makes to its host."""

    gap: float
    asked: float
    latency: float
    usual_latency: float
    wait: float = 0.0
    """No request before this much time has passed."""
    health: Literal["well", "failed", "same"] = "same"
    error: str = ""


def after_request(
    host: HostState,
    crawl_delay: float | None,
    latency: float | None,
    fault: Fault | None,
    first_attempt: bool = True,
) -> Pace:
    """`latency` is the time to the response's headers, or None where there were none.

    A sender that has not read robots.txt gives no `crawl_delay`, and the one that the host has is kept.
    """
    crawl_delay = min(host.gap, host.asked) if crawl_delay is None else crawl_delay
    recent, usual, gap = host.latency, host.usual_latency, crawl_delay
    if latency is not None:
        recent = 0.5 * (recent or latency) + 0.5 * latency
        usual = min(latency, usual + 0.01 * (latency - usual)) if usual else latency
        # The lesser of the two, so that one slow page is soon forgotten and one fast page ends the slow-down.
        now = min(recent, latency)
        if now > max(3 * usual, usual + _SLOWER_BY):
            gap = max(gap, min(2 * now, _LONGEST_SLOW_DOWN))
    if fault is None or fault.blame is Blame.FINAL:
        return Pace(gap, crawl_delay, recent, usual, health="well" if latency is not None else "same")
    asked = max(crawl_delay, fault.retry_after)
    if blames_host(fault, host.failures):
        # Below the patience, so that a host which has recovered is asked again before a run gives up on it.
        longest = (_PATIENCE if recent else _NEVER_ANSWERED_PATIENCE) / 3
        wait = max(fault.retry_after, min(back_off(host.failures), longest))
        return Pace(gap, asked, recent, usual, wait, "failed", fault.detail)
    # One broken page that is tried again and again says nothing more about its host.
    return Pace(gap, asked, recent, usual, 0.0, "failed" if first_attempt else "same")


def trouble_with(host: HostState, stalled: float, patience: float) -> str | None:
    """Why to set the host aside, when nothing has moved for `stalled` seconds; None to go on waiting."""
    if host.asked > WAIT_CAP and stalled >= patience:
        return f"the host asks for a wait of {host.asked:.0f} s, and the cap is {WAIT_CAP:.0f} s"
    if not host.latency:
        # Most likely a mistyped name, and a person is waiting to hear so.
        patience = min(patience, _NEVER_ANSWERED_PATIENCE)
    return host.error if host.error and host.failures >= 2 and stalled >= patience else None
