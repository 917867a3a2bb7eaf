"""Gives any request a turn of its host, whoever makes it.

A leased request brings one. Others (a middleware's retry, a media file, a script's request, `ask`) take one that is
waiting to be used, or ask through a small run of this process's own: turns are common to all runs on a frontier.
"""

import asyncio
import secrets
from collections import defaultdict, deque
from contextlib import suppress

from crawler.engine.pump import Pump, Turn
from crawler.frontier.base import Frontier
from crawler.frontier.notes import RunNotes
from crawler.frontier.values import Lease, Offer, Plan, RunLostError, Settlement
from crawler.model.entries import Entry
from crawler.util.blocking import Blocking

_UNUSED_SECONDS = 2.0


class Turns:
    def __init__(self, frontier: Frontier, plan: Plan, notes: RunNotes, blocking: Blocking) -> None:
        self._frontier = frontier
        self._notes = notes
        self._plan = Plan(notes.side_run(), plan.pace, lease_seconds=plan.lease_seconds)
        self._blocking = blocking
        self._unused: dict[str, dict[Turn, asyncio.TimerHandle]] = {}
        self._held: dict[str, Turn] = {}
        self._waiting: dict[str, deque[asyncio.Future[Turn]]] = defaultdict(deque)
        self._asked: set[str] = set()
        self._taken: list[Turn] = []
        self._woken = asyncio.Event()
        self._pump = Pump(frontier, self._plan, blocking, lambda: len(self._asked), self._leased)
        self._task: asyncio.Task[None] | None = None
        self._closing = False

    def offer(self, turn: Turn) -> None:
        """Lets the next download use a lease's turn. A middleware may need one before that lease's request goes on."""
        if turn.is_held:
            self._note_held(turn)
        elif turn.is_open and not self._hand_over(turn):
            timer = asyncio.get_running_loop().call_later(_UNUSED_SECONDS, self.withdraw, turn, True)
            self._unused.setdefault(turn.host, {})[turn] = timer

    def withdraw(self, turn: Turn, may_have_sent: bool) -> None:
        """Ends an offered turn that no download has taken. A middleware may have sent the request by itself."""
        if self._remove(turn):
            if may_have_sent:
                turn.sent()
            turn.end()

    def _note_held(self, turn: Turn) -> None:
        self._held = {host: other for host, other in self._held.items() if other.is_held} | {turn.host: turn}

    def _remove(self, turn: Turn) -> bool:
        if timer := self._unused.get(turn.host, {}).pop(turn, None):
            timer.cancel()
            if not self._unused[turn.host]:
                del self._unused[turn.host]
        return timer is not None

    def _hand_over(self, turn: Turn) -> bool:
        while waiting := self._waiting.get(turn.host):
            future = waiting.popleft()
            if not waiting:
                del self._waiting[turn.host]
            if not future.done():
                turn.is_taken = True
                future.set_result(turn)
                return True
        return False

    async def take(self, host: str, own: Turn | None = None) -> Turn:
        """Returns when a request may be sent. The caller reports that to the turn, and ends it."""
        own = own if own and own.host == host else None
        if own and own.is_held:
            self._note_held(own)
        # A middleware's download inside a held turn would wait for good for another one.
        while (held := own or self._held.get(host)) and held.is_held:
            if not (wait := held.wait_left()):
                held.sent()
                return held
            await asyncio.sleep(min(wait, 0.25))
        if unused := self._unused.get(host):
            self._remove(turn := own if own and own in unused else next(iter(unused)))
            turn.is_taken = True
            return turn
        future: asyncio.Future[Turn] = asyncio.get_running_loop().create_future()
        self._waiting[host].append(future)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._serve())
        self._woken.set()
        try:
            return await future
        except asyncio.CancelledError:
            if future.done() and not future.cancelled() and not future.exception():
                future.result().end()
            raise

    def _leased(self, lease: Lease, turn: Turn) -> None:
        self._asked.discard(turn.host)
        self._taken.append(turn)
        self._woken.set()
        if not (lease.has_turn and self._hand_over(turn)):
            turn.end()

    async def _serve(self) -> None:
        tasks = [
            asyncio.ensure_future(work) for work in (self._pump.run(), self._pump.leases.keep_renewing())
        ]
        try:
            while not self._closing:
                for task in filter(asyncio.Task.done, tasks):
                    task.result()
                await self._ask()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._woken.wait(), 1)
            self._pump.stop()
            await tasks[0]
        except Exception as error:
            for future in (future for waiting in self._waiting.values() for future in waiting):
                if not future.done():
                    future.set_exception(error)
        finally:
            for task in tasks:
                task.cancel()

    async def _ask(self) -> None:
        self._woken.clear()
        spent = [turn.lease for turn in self._taken if not turn.is_open]
        self._taken = [turn for turn in self._taken if turn.is_open]
        if spent or self._waiting:
            hosts = self._waiting.keys() - self._asked
            self._asked |= hosts
            if not await self._blocking.call(self._exchange, spent, hosts):
                self._asked.clear()
                self._woken.set()
            for lease in spent:
                self._pump.leases.remove(lease)
        self._pump.leasing = bool(self._waiting)
        self._pump.wake()

    def _exchange(self, spent: list[Lease], hosts: set[str]) -> bool:
        """Returns False if the run had to be begun, and so holds none of what was asked."""
        frontier, plan = self._frontier, self._plan
        with suppress(RunLostError):
            if frontier.progress(plan).ready:
                frontier.settle(plan, [Settlement(lease) for lease in spent])
                entries = (
                    Entry(f"http://{host}/{secrets.token_hex(8)}", request={"key": ""}) for host in hosts
                )
                frontier.offer(plan, [Offer(entry, force=True) for entry in entries])
                return True
        self._notes.note_side_run(plan.run)
        frontier.seal(plan, frontier.begin(plan))
        return False

    async def close(self) -> None:
        if self._task:
            self._closing = True
            self._woken.set()
            await self._task
            await self._blocking.once(self._notes.drop_side_run, self._plan.run)
