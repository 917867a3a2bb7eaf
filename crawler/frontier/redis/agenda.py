"""Which of a run's shards are worth asking for leases, so that leasing is one script and not sixteen."""

import math
import random
import time
from collections.abc import Iterable

_IDLE_SWEEP_SECONDS, _BUSY_SWEEP_SECONDS = 0.25, 1.0
"""How often every shard is asked, for what other workers have offered and for leases that have expired."""
_LEAST_SHARE = 4


class Agenda:
    def __init__(self, shards: int) -> None:
        self._due = [0.0] * shards
        self._swept_at = -math.inf

    def expect(self, shards: Iterable[int], seconds: float = 0.0) -> None:
        """Notes that these shards may have a lease to give by then."""
        due = time.monotonic() + seconds
        for shard in shards:
            self._due[shard] = min(self._due[shard], due)

    def take(self, want: int) -> dict[int, int]:
        """The shards to ask now, each with its share of `want`. Their answers go to `expect`."""
        now = time.monotonic()
        ready = [shard for shard, due in enumerate(self._due) if due <= now]
        asked = random.sample(ready, min(len(ready), math.ceil(want / _LEAST_SHARE)))
        shares = {shard: (want + position) // len(asked) for position, shard in enumerate(asked)}
        if now >= self._swept_at + (_IDLE_SWEEP_SECONDS if want and not asked else _BUSY_SWEEP_SECONDS):
            self._swept_at = now
            shares = dict.fromkeys(range(len(self._due)), 0) | shares
        # Before the call, so that what another thread expects during it is not overwritten.
        for shard in shares:
            self._due[shard] = math.inf
        return shares

    def wait(self, want: int) -> float:
        """The seconds until `take` gives a shard."""
        due = (
            min(self._swept_at + _IDLE_SWEEP_SECONDS, *self._due)
            if want
            else self._swept_at + _BUSY_SWEEP_SECONDS
        )
        return max(due - time.monotonic(), 0.0)
