"""Connects a page's WebSockets for it, under the same rules as its requests."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

import aiohttp

from crawler.browser.relay import Relay
from crawler.engine.gate import NotSentError
from crawler.model.urls import host_of, resolve
from crawler.net import connections
from crawler.net.guard import PRIVATE, refuse_private_name
from crawler.net.messages import DownloadError, Request
from crawler.net.proxies import EnvironmentProxies
from crawler.policy.retries import Fault

if TYPE_CHECKING:
    from playwright.async_api import WebSocketRoute

MOST_SOCKETS = 4


async def bridge(
    page_side: "WebSocketRoute", outgoing: asyncio.Queue[str | bytes], protocols: Sequence[str], relay: Relay
) -> None:
    """Passes messages both ways until it is cancelled, or the server hangs up."""
    url = resolve("http" + page_side.url.removeprefix("ws"))
    try:
        if url is None:
            return
        request, ticket = relay.prepare(Request(url, headers={"Origin": relay.origin}))
    except NotSentError:
        return
    terms = ticket.terms
    assert terms
    headers = {name: value for name, value in request.headers.items() if isinstance(value, str)}
    if ticket.jar and (cookies := ticket.jar.header(url, headers.get("Cookie"))):
        headers["Cookie"] = cookies.decode("utf-8", "replace")
    proxy = terms.proxy or EnvironmentProxies().of(url)
    try:
        if proxy and not proxy.startswith("http"):
            raise DownloadError(Fault("proxy", "a WebSocket cannot go through a SOCKS proxy"))
        if proxy and not terms.may_be_private:
            await refuse_private_name(url, terms.networks)
        connector = connections.connector(terms, is_proxied=bool(proxy))
        async with aiohttp.ClientSession(connector=connector, middlewares=[_refuse_redirects]) as session:
            turn = await relay.take_turn(host_of(url))
            try:
                server = await session.ws_connect(
                    url,
                    protocols=protocols,
                    headers=headers,
                    proxy=proxy,
                    max_msg_size=relay.most_bytes,
                )
            finally:
                turn.sent()
                turn.end()
            sending = asyncio.create_task(_send_all(server, outgoing))
            try:
                async for message in server:
                    if isinstance(message.data, str | bytes):
                        page_side.send(message.data)
            finally:
                sending.cancel()
    except DownloadError as error:
        relay.note(url, error.fault)
    except (aiohttp.ClientError, OSError, ValueError) as error:
        if connections.was_private(error):
            relay.note(url, PRIVATE)


async def _refuse_redirects(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """As browsers do. aiohttp would follow one, with what was allowed for the first host."""
    response = await send(request)
    if response.status != 101:
        response.close()
        raise aiohttp.ClientError("the server did not take the WebSocket")
    return response


async def _send_all(server: aiohttp.ClientWebSocketResponse, outgoing: asyncio.Queue[str | bytes]) -> None:
    while True:
        message = await outgoing.get()
        try:
            await (server.send_str(message) if isinstance(message, str) else server.send_bytes(message))
        except (aiohttp.ClientError, OSError):
            return
