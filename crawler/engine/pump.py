"""Takes leases as hosts' turns come and the worker has room, and tells the frontier how the turns went."""

import asyncio
import contextlib
import random
import time
from collections.abc import Callable

from crawler.engine.leases import Leases
from crawler.frontier.base import Frontier
from crawler.frontier.values import Lease, Plan, Report, RunLostError, Settlement
from crawler.policy.pacing import Pace
from crawler.util.blocking import Blocking

_IDLE_SECONDS = 0.1
_GATHER_SECONDS_A_PAGE, _LONGEST_GATHER_SECONDS = 0.0005, 0.05


class Turn:
    """A lease's right to one request. It must be ended, whether or not the request was sent."""

    def __init__(self, pump: "Pump", lease: Lease, delay: float) -> None:
        self._pump = pump
        self._spacing = max(delay, lease.host.gap)
        self._pace: Pace | None = None
        self.lease = lease
        self.host = lease.entry.host
        self.is_open = lease.has_turn
        self.is_held = False
        self.is_taken = False
        """Whether a download has it, and will end it. That may be another lease's."""
        self.sent_at: float | None = None

    async def is_leased(self) -> bool:
        """False if another worker may have its lease by now."""
        return await self._pump.leases.holds(self.lease)

    def sent(self) -> None:
        self.sent_at = time.monotonic()
        if self.is_open and self._spacing and not self.is_held:
            self._pump.tell(Report(self.lease, "sent", self.sent_at))

    def hold(self) -> None:
        """Keeps the turn open until `release`, for several requests, each after `wait_left`."""
        self.is_held = True

    def wait_left(self) -> float:
        return 0.0 if self.sent_at is None else max(self.sent_at + self._spacing - time.monotonic(), 0.0)

    def set_pace(self, pace: Pace | None) -> None:
        """Replaces what a held turn will report."""
        self._pace = pace

    def end(self, pace: Pace | None = None) -> None:
        """A held turn stays open. It keeps its first request's pace, unless a later one asks for a wait."""
        self.is_taken = False
        if self.is_held:
            self._pace = pace if self._pace is None or (pace and pace.wait) else self._pace
        elif self.is_open:
            self.is_open = False
            self._pump.in_flight -= 1
            self._pump.tell(Report(self.lease, "done", self.sent_at, pace))

    def ask_to_wait(self, seconds: float) -> None:
        """Puts off the host's next turn, after this one has ended."""
        host = self.lease.host
        self._pump.tell(
            Report(
                self.lease,
                "done",
                None,
                Pace(host.gap, host.asked, host.latency, host.usual_latency, seconds),
            )
        )

    def end_if_unused(self) -> None:
        if not self.is_taken:
            self.end(self._pace)

    def release(self) -> None:
        self.is_held = False
        self.end_if_unused()


class Pump:
    """`room` says how many leases the worker can send at once. `take` starts work on one, and must not block."""

    def __init__(
        self,
        frontier: Frontier,
        plan: Plan,
        blocking: Blocking,
        room: Callable[[], int],
        take: Callable[[Lease, Turn], None],
        budget: int | None = None,
    ) -> None:
        self._frontier = frontier
        self._plan = plan
        self._blocking = blocking
        self._room = room
        self._take = take
        self._budget = budget
        self._budget_left = budget or 0
        self._budget_read_at = 0.0
        self._reports: list[Report] = []
        self._woken = asyncio.Event()
        self._due = asyncio.Event()
        self._stopped = False
        self.leases = Leases(frontier, plan, blocking)
        self.in_flight = 0
        """Turns that have not ended."""
        self.leasing = True

    def tell(self, report: Report) -> None:
        self._reports.append(report)
        # The other workers must hear at once that a host wants to be left alone.
        if not self.in_flight or (report.pace and report.pace.wait):
            self._due.set()
        self.wake()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        """`run` returns once the reports so far are delivered."""
        self._stopped, self.leasing = True, False
        self._due.set()
        self.wake()

    async def run(self) -> None:
        idle_until = 0.0
        while self._reports or not self._stopped:
            self._woken.clear()
            self._due.clear()
            # Otherwise a worker that was frozen would take over its own leases.
            await self.leases.catch_up()
            reports, self._reports = self._reports, []
            want = max(self._room(), 0) if self.leasing else None
            if want == 0:
                # Asking for none still takes over expired leases, which is worth a call only now and then.
                if time.monotonic() < idle_until:
                    want = None
                else:
                    idle_until = time.monotonic() + 2 * _IDLE_SECONDS
            wait = _IDLE_SECONDS
            if reports or want is not None:
                leases, wait = await self._blocking.call(self._exchange, reports, want)
                for lease in leases:
                    self.leases.add(lease)
                    self.in_flight += lease.has_turn
                    self._take(lease, Turn(self, lease, self._plan.pace(lease.entry.host)[0]))
            gathering = self._gathering_seconds()
            await _wait(self._due, gathering)
            await _wait(self._woken, wait - gathering)

    def _gathering_seconds(self) -> float:
        """The more downloaded pages a worker has in hand, the longer it can let reports and room add up."""
        backlog = len(self.leases) - self.in_flight
        return min(backlog * _GATHER_SECONDS_A_PAGE, _LONGEST_GATHER_SECONDS) if self.in_flight else 0.0

    def _exchange(self, reports: list[Report], want: int | None) -> tuple[list[Lease], float]:
        if reports:
            self._frontier.report(self._plan, reports)
        if want is not None:
            with contextlib.suppress(RunLostError):
                if self._budget is None:
                    return self._frontier.lease(self._plan, want)
                return self._lease_within(self._budget, want)
        return [], _IDLE_SECONDS

    def _lease_within(self, budget: int, want: int) -> tuple[list[Lease], float]:
        """Leasing charges the budget first and looks second. Of all the leases that are kept, the last one's
        look counted every other, so together they never exceed it.
        """
        frontier, plan = self._frontier, self._plan
        if self._budget_left <= 0 and time.monotonic() >= self._budget_read_at:
            self._budget_left = budget - frontier.progress(plan).used
            self._budget_read_at = time.monotonic() + _IDLE_SECONDS
        leases, wait = frontier.lease(plan, max(min(want, self._budget_left), 0))
        if charged := [lease for lease in leases if lease.has_turn]:
            self._budget_left = budget - frontier.progress(plan).used
            if excess := charged[max(len(charged) + self._budget_left, 0) :]:
                frontier.report(plan, [Report(lease, "done") for lease in excess])
                frontier.settle(plan, [Settlement(lease, lease.entry) for lease in excess])
                leases = [lease for lease in leases if lease not in excess]
                # Two workers that both gave way must not meet again.
                self._budget_read_at = time.monotonic() + random.uniform(0, _IDLE_SECONDS)
        return leases, wait if self._budget_left > 0 else _IDLE_SECONDS


async def _wait(event: asyncio.Event, seconds: float) -> None:
    if seconds > 0 and not event.is_set():
        timer = asyncio.get_running_loop().call_later(seconds, event.set)
        await event.wait()
        timer.cancel()
