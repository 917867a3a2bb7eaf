"""A job is all that comes of one lease. The lease is acked when the last of it is through."""

import asyncio
from contextvars import ContextVar
from dataclasses import dataclass, field

from crawler.addon.outbox import Outbox


@dataclass(eq=False)
class Job:
    epoch: str
    tasks: set[asyncio.Task[None]] = field(default_factory=set)
    """Requests that stay in this process."""
    local_keys: list[str] = field(default_factory=list)
    offered: int = 0
    """The outbox's count at the job's last offer."""
    is_open: bool = True
    cut_short: bool = False
    """Part of it was never sent."""
    lost_an_item: bool = False

    async def through(self, outbox: Outbox) -> None:
        offered = -1
        while self.tasks or offered != self.offered:
            offered = self.offered
            if self.tasks:
                await asyncio.wait(self.tasks)
            await outbox.delivered(offered)
        self.is_open = False


CURRENT: ContextVar[Job | None] = ContextVar("job", default=None)
"""Set while a callback, an errback or a pipeline runs, and in the tasks that they start."""
