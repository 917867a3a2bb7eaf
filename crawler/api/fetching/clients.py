"""A download through our own client, or through the caller's from aiohttp, httpx or requests.

Each library builds its own redirected requests, because it knows which of its credentials must stay behind.
"""

import asyncio
import sys
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import aclosing, closing
from dataclasses import replace
from typing import Any

from crawler import limits
from crawler.api.fetching.transfer import Request, Response, check_redirect
from crawler.errors import BadInputError
from crawler.model.urls import basic_authorization, take_credentials
from crawler.net import messages
from crawler.net.jar import Jar
from crawler.net.redirects import BAD_REDIRECT, follow, too_many_redirects

_CHUNK = 2**16
_REQUESTS = limits.REDIRECT_HOPS + 1


def download(request: Request, client: Any) -> Response:
    if _is(client, "aiohttp", "ClientSession") or _is(client, "httpx", "AsyncClient"):
        raise BadInputError("an asynchronous client needs `await crawler.afetch(...)`")
    carry = _blocking_carrier(client)
    with request.explained():
        while True:
            response = _in_thread(lambda: carry(request, client)).result(request.seconds_left())
            if not request.follows_refresh(response, client):
                return response


async def adownload(request: Request, client: Any) -> Response:
    carry = _async_carrier(client)
    with request.explained():
        async with asyncio.timeout(request.timeout):
            while True:
                response = await carry(request, client)
                if not request.follows_refresh(response, client):
                    return response


def _is(client: Any, library: str, name: str) -> bool:
    return library in sys.modules and isinstance(client, getattr(sys.modules[library], name, ()))


def _async_carrier(client: Any) -> Callable[[Request, Any], Awaitable[Response]]:
    if client is None:
        return _with_own_client
    if _is(client, "aiohttp", "ClientSession"):
        return _with_aiohttp
    if _is(client, "httpx", "AsyncClient"):
        return _with_async_httpx
    carry = _blocking_carrier(client)
    return lambda request, _: asyncio.wrap_future(_in_thread(lambda: carry(request, client)))


def _blocking_carrier(client: Any) -> Callable[[Request, Any], Response]:
    if client is None:
        return lambda request, _: asyncio.run(_with_own_client(request, None))
    if _is(client, "httpx", "Client"):
        return _with_httpx
    if _is(client, "requests", "Session"):
        return _with_requests
    raise BadInputError(f"the client must be from aiohttp, httpx or requests, not {type(client).__name__}")


def _in_thread(work: Callable[[], Response]) -> Future[Response]:
    """A thread can be left behind at the deadline, whatever it waits for, and has no running event loop."""
    future: Future[Response] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name="siftnet-fetch", daemon=True).start()
    return future


async def _with_own_client(request: Request, _: None) -> Response:
    from crawler.net.client import Client

    jar, (url, credentials) = Jar(), take_credentials(request.url)

    async def send(hop: messages.Request) -> messages.Response:
        headers = {"User-Agent": request.headers({})["User-Agent"], **hop.headers}
        terms = messages.Terms(
            request.seconds_left(), may_be_private=request.networks is None, networks=request.networks or ()
        )
        return await jar.send(lambda sent: client.send(sent, terms), replace(hop, headers=headers))

    async with Client() as client:
        signed = {"Authorization": basic_authorization(credentials)} if credentials else {}
        last = await follow(send, messages.Request(url, headers=signed))
    response = Response(last.url, last.status, {"Content-Type": last.header("Content-Type") or ""})
    response.add(last.body)
    response.warnings = last.warnings
    return response


async def _with_aiohttp(request: Request, session: Any) -> Response:
    import aiohttp
    from yarl import URL

    try:
        async with session.get(
            URL(request.url, encoded=True),
            headers=request.headers(session.headers),
            timeout=aiohttp.ClientTimeout(total=request.seconds_left()),
            max_redirects=_REQUESTS,
            auto_decompress=False,
            raise_for_status=False,
        ) as answer:
            response = Response(str(answer.url), answer.status, answer.headers)
            async for chunk in answer.content.iter_chunked(_CHUNK):
                response.add(chunk)
            return response
    except aiohttp.TooManyRedirects:
        raise too_many_redirects() from None
    except aiohttp.RedirectClientError:
        raise messages.DownloadError(BAD_REDIRECT) from None


def _with_httpx(request: Request, client: Any) -> Response:
    outgoing = _httpx_request(request, client)
    for hop in range(_REQUESTS):
        with closing(client.send(outgoing, **_httpx_options(hop))) as answer:
            if (outgoing := _httpx_redirect(answer)) is None:
                response = _httpx_response(answer)
                for chunk in () if answer.is_stream_consumed else answer.iter_raw():
                    request.seconds_left()
                    response.add(chunk)
                return response
        request.seconds_left()
    raise too_many_redirects()


async def _with_async_httpx(request: Request, client: Any) -> Response:
    outgoing = _httpx_request(request, client)
    for hop in range(_REQUESTS):
        async with aclosing(await client.send(outgoing, **_httpx_options(hop))) as answer:
            if (outgoing := _httpx_redirect(answer)) is None:
                response = _httpx_response(answer)
                if not answer.is_stream_consumed:
                    async for chunk in answer.aiter_raw():
                        response.add(chunk)
                return response
    raise too_many_redirects()


def _httpx_request(request: Request, client: Any) -> Any:
    headers = request.headers(client.headers)
    return client.build_request("GET", request.url, headers=headers, timeout=request.seconds_left())


def _httpx_options(hop: int) -> dict[str, Any]:
    # The client's `auth` would sign every hop, to whatever host.
    return {"stream": True, "follow_redirects": False} | ({"auth": None} if hop else {})


def _httpx_redirect(answer: Any) -> Any:
    if answer.next_request is not None:
        check_redirect(answer.headers["Location"], str(answer.url))
    return answer.next_request


def _httpx_response(answer: Any) -> Response:
    response = Response(str(answer.url), answer.status_code, answer.headers)
    if answer.is_stream_consumed:  # a hook, a cache or a mock transport has read and inflated it
        response.codings = []
        response.add(answer.content)
    return response


def _with_requests(request: Request, session: Any) -> Response:
    def drop_redirect_body(answer: Any, **_: Any) -> None:
        # requests would read it whole, with no limit.
        if answer.is_redirect:
            answer.close()
            check_redirect(answer.headers["Location"], answer.url)

    wanted = sys.modules["requests"].Request("GET", request.url, headers=request.headers(session.headers))
    outgoing = session.prepare_request(wanted)
    outgoing.register_hook("response", drop_redirect_body)
    for _ in range(_REQUESTS):
        settings = session.merge_environment_settings(outgoing.url, {}, True, None, None)
        answer = session.send(outgoing, allow_redirects=False, timeout=request.seconds_left(), **settings)
        with closing(answer):
            if (outgoing := answer.next) is None:
                response = Response(answer.url, answer.status_code, answer.headers)
                # A hook or a cache has read it.
                if answer._content_consumed or not hasattr(answer.raw, "read1"):
                    response.codings = []
                    response.add(answer.content)
                    return response
                while chunk := answer.raw.read1(_CHUNK, decode_content=False):
                    request.seconds_left()
                    response.add(chunk)
                return response
    raise too_many_redirects()
