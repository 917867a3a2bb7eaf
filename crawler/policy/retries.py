"""Whose fault a failure is, and when to try again."""

from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import Enum, auto

from crawler.model.entries import Entry

MAX_EXPIRIES = 8
_LONGEST_BACK_OFF = 300.0
_LONGEST_RETRY_AFTER = 30 * 86_400.0
# When this many different URLs fail in a row, the fault is the host's, whatever the status says.
_HOST_DOWN_AFTER = 8


class Blame(Enum):
    FINAL = auto()
    """Trying again would give the same answer."""
    PAGE = auto()
    """Tried again a bounded number of times."""
    HOST = auto()
    """The host is unavailable: the URL waits for it, or is deferred with it."""


@dataclass(frozen=True)
class Fault:
    reason: str
    detail: str
    blame: Blame = Blame.FINAL
    retry_after: float = 0.0


def fault_of_status(status: int, retry_after: str | None = None, date: str | None = None) -> Fault:
    reason, detail = f"http_{status}", f"the server answered {status}"
    if status in (429, 503):
        return Fault(reason, detail, Blame.HOST, retry_after_seconds(retry_after, date))
    return Fault(
        reason, detail, Blame.PAGE if status == 408 or (status >= 500 and status != 501) else Blame.FINAL
    )


def retry_after_seconds(value: str | None, date: str | None = None) -> float:
    """Seconds, or an HTTP date. A date is measured from the response's own, since the clocks may differ."""
    value = (value or "").strip()
    if value.replace(".", "", 1).isdecimal():
        return min(float(value), _LONGEST_RETRY_AFTER)
    then = _http_date(value)
    if then is None:
        return 0.0
    seconds = (then - (_http_date(date or "") or datetime.now(UTC))).total_seconds()
    return min(max(seconds, 0.0), _LONGEST_RETRY_AFTER)


def _http_date(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def blames_host(fault: Fault, host_failures: int) -> bool:
    return fault.blame is Blame.HOST or (fault.blame is Blame.PAGE and host_failures >= _HOST_DOWN_AFTER)


def back_off(tries: int) -> float:
    """About a third of the time waited so far, so that a host that comes back is soon noticed."""
    return min(0.5 * 1.35 ** min(tries, 50), _LONGEST_BACK_OFF)


def next_try(entry: Entry, fault: Fault, host_failures: int, retries: int) -> tuple[Entry, float] | None:
    """The entry to queue again and its wait in seconds, or None to give up."""
    if blames_host(fault, host_failures):
        return entry.but(refusals=entry.refusals + 1), back_off(entry.refusals)
    # A time-out has already cost a long wait, so it counts twice.
    attempts = entry.attempts + (2 if fault.reason in ("timeout", "parser_timeout") else 1)
    if fault.blame is Blame.FINAL or attempts > retries:
        return None
    return entry.but(attempts=attempts), min(2.0**entry.attempts, _LONGEST_BACK_OFF)
