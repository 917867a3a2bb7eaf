"""Runs calls in step with each other.

Reading a page passes through more code than the processor's caches hold. When a batch of pages goes through one stage
before any goes on to the next, only the first has to wait for that stage's code and tables.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

R = TypeVar("R")

# Each greenlet has a context of its own.
_give_way: ContextVar[Callable[[], object] | None] = ContextVar("give_way", default=None)


def end_stage() -> None:
    """Lets the other calls of `in_step` catch up, and elsewhere does nothing. The caller must hold no lock."""
    if give_way := _give_way.get():
        give_way()


@contextmanager
def uninterrupted() -> Iterator[None]:
    """For a user's code, which may count on having one page at a time."""
    token = _give_way.set(None)
    try:
        yield
    finally:
        _give_way.reset(token)


def in_step(calls: Sequence[Callable[[], R]]) -> list[R]:
    """Their results in order. The first exception ends them all."""
    if len(calls) < 2:
        return [call() for call in calls]
    from greenlet import getcurrent, greenlet

    results: dict[int, R] = {}
    give_way = getcurrent().switch

    def runner(place: int) -> greenlet:
        def run() -> None:
            _give_way.set(give_way)
            results[place] = calls[place]()

        return greenlet(run)

    running = list(map(runner, range(len(calls))))
    while running := [one for one in running if not one.dead]:
        for one in running:
            one.switch()
    return [results[place] for place in range(len(calls))]
