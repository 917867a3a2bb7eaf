"""The worker's parts that a whole crawl would show only by chance."""

import asyncio
import math
import operator
import os
import time

from crawler.config.settings import Config
from crawler.net.robots import _Known
from crawler.parser.pool import ParserError, ParserPool
from crawler.policy.robots import Robots


def test_a_call_that_raises_crashes_or_hangs_in_a_batch_fails_alone():
    async def answers():
        pool = ParserPool(Config({"PARSE_PROCESSES": 1, "PARSE_SECONDS": 1}))
        calls = [(operator.neg, number) for number in range(60)]
        calls[10], calls[30], calls[50] = (int, "x"), (os._exit, 3), (time.sleep, 60)
        try:
            return await asyncio.gather(*(pool.run(*call) for call in calls), return_exceptions=True)
        finally:
            pool.close()

    expected = [-number for number in range(60)]
    expected[10], expected[30], expected[50] = "parser_crash", "parser_crash", "parser_timeout"
    assert [one.reason if isinstance(one, ParserError) else one for one in asyncio.run(answers())] == expected


def test_a_second_parser_process_starts_only_behind_a_call_that_goes_on():
    async def processes():
        pool = ParserPool(Config({}))
        try:
            quick = await asyncio.gather(*(pool.run(os.getpid) for _ in range(200)))
            stuck = asyncio.ensure_future(pool.run(time.sleep, 25))
            await asyncio.sleep(0.2)
            other = await pool.run(os.getpid)
            return len(set(quick)), other in quick, stuck.cancel()
        finally:
            pool.close()

    assert asyncio.run(processes()) == (1, False, True)


def test_a_call_does_not_wait_for_every_hung_one_in_its_batch():
    async def hung_ones_ended():
        pool = ParserPool(Config({"PARSE_PROCESSES": 1, "PARSE_SECONDS": 0.5}))
        try:
            await pool.run(abs, 1)
            calls = [(abs, 1), (abs, 2), (time.sleep, 60), (time.sleep, 60), (time.sleep, 60)]
            _, quick, *hung = (asyncio.ensure_future(pool.run(*call)) for call in calls)
            await quick
            return sum(not future.cancel() for future in hung)
        finally:
            pool.close()

    assert asyncio.run(hung_ones_ended()) == 0


def test_hosts_that_come_round_in_turn_still_find_most_of_their_robots_files():
    known, robots, hits = _Known(), Robots("", "siftnet"), 0
    for origin in [f"http://{number}.test" for number in range(900)] * 5:
        if known.get(origin):
            hits += 1
        else:
            known.put(origin, robots, math.inf, "x" * 5000)
    assert 2000 < hits < 3600
