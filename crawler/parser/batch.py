"""The parser pool, for callers outside a crawl."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from crawler.config.settings import Config
from crawler.model.visits import Outcome
from crawler.parser.pool import ParserError, ParserPool
from crawler.parser.reading import Download, Reading, Rules, read

ReadAll = Callable[[Sequence[tuple[Download, Rules]]], list[Reading]]


@contextmanager
def parser_pool(config: Config) -> Iterator[ReadAll]:
    if parsers := config.names("PARSERS"):
        from crawler.extraction import load_parser

        for path in parsers:
            load_parser(path)
    pool = ParserPool(config)

    async def read_one(download: Download, rules: Rules) -> Reading:
        try:
            return await pool.run(read, download, rules)
        except ParserError as error:
            return Reading(Outcome.FAILED, error.reason, str(error))

    async def read_all(pages: Sequence[tuple[Download, Rules]]) -> list[Reading]:
        return await asyncio.gather(*(read_one(*page) for page in pages))

    # A thread of its own, since the caller's may be running an event loop.
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    with ThreadPoolExecutor(1) as thread:
        try:
            yield lambda pages: thread.submit(runner.run, read_all(pages)).result()
        finally:
            thread.submit(pool.close).result()
            thread.submit(runner.close).result()
