"""A job is all that comes of one lease. The lease is acked when the last of it is through."""

import asyncio

from crawler.addon.outbox import Outbox
from crawler.engine.output import Output


class Job(Output):
    def __init__(self, epoch: str) -> None:
        super().__init__(None)
        self.epoch = epoch
        self.tasks: set[asyncio.Task[None]] = set()
        """Its requests that stay in this process."""
        self.local_keys: list[str] = []
        self.offered = 0
        """The outbox's count at the job's last offer."""
        self.is_open = True

    async def through(self, outbox: Outbox) -> None:
        offered = -1
        while self.tasks or offered != self.offered:
            offered = self.offered
            if self.tasks:
                await asyncio.wait(self.tasks)
            await outbox.delivered(offered)
        self.is_open = False
