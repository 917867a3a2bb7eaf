"""The leases that a worker holds, kept alive until they are settled."""

import asyncio
import time

from crawler.frontier.base import Frontier
from crawler.frontier.values import Lease, Plan
from crawler.util.blocking import Blocking


class Leases:
    def __init__(self, frontier: Frontier, plan: Plan, blocking: Blocking) -> None:
        self._frontier = frontier
        self._plan = plan
        self._blocking = blocking
        self._held: dict[str, Lease] = {}
        self._lost: set[str] = set()
        # The wall clock, since the monotonic one stands still while a machine sleeps.
        self._renewed_at = time.time()
        self._renewing = asyncio.Lock()

    def __len__(self) -> int:
        return len(self._held)

    def add(self, lease: Lease) -> None:
        self._held[lease.token] = lease

    def remove(self, lease: Lease) -> None:
        self._held.pop(lease.token, None)
        self._lost.discard(lease.token)

    async def holds(self, lease: Lease) -> bool:
        """False if another worker may have it by now. After a freeze or an outage, this asks the frontier."""
        await self.catch_up()
        return lease.token not in self._lost

    async def catch_up(self, share: float = 0.7) -> None:
        """Renews everything if that share of a lease's time has passed since the last renewal."""
        if time.time() - self._renewed_at < share * self._plan.lease_seconds:
            return
        async with self._renewing:
            asked_at = time.time()
            if asked_at - self._renewed_at >= share * self._plan.lease_seconds:
                if held := list(self._held.values()):
                    lost = await self._blocking.call(self._frontier.renew, self._plan, held)
                    self._lost |= lost & self._held.keys()
                self._renewed_at = asked_at

    async def keep_renewing(self) -> None:
        while True:
            await asyncio.sleep(self._plan.lease_seconds / 10)
            await self.catch_up(0.25)
