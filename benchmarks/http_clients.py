"""Siftnet's HTTP client beside aiohttp and libcurl: odd responses read whole, and CPU a request.

python -m benchmarks.http_clients      # pycurl and curl_cffi take part if they are installed
"""

import asyncio
import multiprocessing
import time
from contextlib import asynccontextmanager, suppress
from importlib.util import find_spec

from crawler.net.client import Client
from crawler.net.messages import Request, Terms
from tests.net.odd_responses import GZIP, PAGE, RESPONSES, RawServer, coded, odd_server

REQUESTS, AT_ONCE, ROUNDS = 2000, 16, 3


@asynccontextmanager
async def siftnet():
    terms = Terms(may_be_private=True, proxy="", content_types=())

    async def get(url):
        return (await client.send(Request(url), terms)).body

    async with Client() as client:
        yield get


@asynccontextmanager
async def aiohttp():
    from aiohttp import ClientSession, DummyCookieJar

    async def get(url):
        async with session.get(url) as response:
            return await response.read()

    async with ClientSession(cookie_jar=DummyCookieJar(), max_field_size=2**16) as session:
        yield get


@asynccontextmanager
async def pycurl():
    import pycurl

    async def get(url):
        pieces, handle = [], pycurl.Curl()
        handle.setopt(pycurl.URL, url)
        handle.setopt(pycurl.ACCEPT_ENCODING, "")
        handle.setopt(pycurl.WRITEFUNCTION, pieces.append)
        # What arrived before an error counts.
        with suppress(pycurl.error):
            await multi.perform(handle)
        return b"".join(pieces)

    async with pycurl.AsyncCurlMulti() as multi:
        yield get


@asynccontextmanager
async def curl_cffi():
    from curl_cffi import AsyncSession, CurlError

    async def get(url):
        pieces = []
        with suppress(CurlError):
            await session.get(url, content_callback=pieces.append)
        return b"".join(pieces)

    async with AsyncSession(max_clients=AT_ONCE) as session:
        yield get


async def unread(client, base):
    missed = []
    for number, name in enumerate(RESPONSES):
        body = None
        async with client() as get:
            with suppress(Exception):
                body = await get(f"{base}/{number}")
        if body != PAGE:
            missed.append(name)
    return missed


async def cpu(client, url):
    async def some():
        for _ in range(REQUESTS // AT_ONCE):
            assert await get(url) == PAGE

    async with client() as get:
        await get(url)
        started = time.process_time()
        await asyncio.gather(*(some() for _ in range(AT_ONCE)))
        return (time.process_time() - started) / REQUESTS


def serve(pipe):
    response = coded(b"gzip", GZIP)
    with RawServer(lambda _: response, stays_open=True) as server:
        pipe.send(server.url)
        pipe.recv()


def main():
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(theirs,), daemon=True).start()
    url = ours.recv()
    clients = [siftnet, *(peer for peer in (aiohttp, pycurl, curl_cffi) if find_spec(peer.__name__))]
    rounds = [[asyncio.run(cpu(client, url)) for client in clients] for _ in range(ROUNDS)]
    costs = [min(column) for column in zip(*rounds, strict=True)]
    with odd_server() as server:
        missed = [asyncio.run(unread(client, server.url)) for client in clients]
    for client, cost, names in zip(clients, costs, missed, strict=True):
        print(f"{client.__name__}: {cost * 1e6:.0f} µs a request, {cost / costs[1]:.2f} of aiohttp's")
        print(f"  reads {len(RESPONSES) - len(names)} of {len(RESPONSES)}")
        print(f"  misses, unlike Siftnet: {'; '.join(name for name in names if name not in missed[0])}")


if __name__ == "__main__":
    main()
