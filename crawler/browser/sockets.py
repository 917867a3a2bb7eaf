"""Connects a page's WebSockets for it, under the same rules as its requests."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

import aiohttp
from yarl import URL

from crawler.api.fetching.sessions import new_session, proxy_for
from crawler.browser.relay import Relay
from crawler.engine.handler import TERMS, Terms
from crawler.model.urls import host_of, resolve
from crawler.net import connections

if TYPE_CHECKING:
    from playwright.async_api import WebSocketRoute

MOST_SOCKETS = 4


async def bridge(
    page_side: "WebSocketRoute", outgoing: asyncio.Queue[str | bytes], protocols: Sequence[str], relay: Relay
) -> None:
    """Passes messages both ways until it is cancelled, or the server hangs up."""
    url = resolve("http" + page_side.url.removeprefix("ws"))
    request = url and relay.build("GET", url, {"origin": relay.origin}, None)
    if not url or not request:
        return
    terms: Terms = request.meta[TERMS]
    host, address = host_of(url), URL(url, encoded=True)
    proxy = request.meta.get("proxy") or proxy_for(address)
    try:
        if proxy and not terms.may_be_private:
            await connections.refuse_private_name(url)
        connector = connections.connector(terms.may_be_private or bool(proxy))
        async with new_session(connector=connector, middlewares=[_refuse_redirects]) as session:
            async with relay.slot(host):
                server = await session.ws_connect(
                    request.url,
                    protocols=protocols,
                    headers=[(str(name), value) for name, value in request.headers.to_unicode_dict().items()],
                    proxy=proxy,
                    ssl=terms.verify,
                    max_msg_size=relay.most_bytes,
                )
            sending = asyncio.create_task(_send_all(server, outgoing))
            try:
                async for message in server:
                    if isinstance(message.data, str | bytes):
                        page_side.send(message.data)
            finally:
                sending.cancel()
    except (aiohttp.ClientError, OSError, ValueError) as error:
        if (fault := connections.fault_of(error, terms.timeout)) is connections.PRIVATE:
            relay.note(url, fault)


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
