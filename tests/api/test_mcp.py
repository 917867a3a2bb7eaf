"""`crawler mcp`, through the SDK's own client."""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters

from tests.support.web import page, prose, redirect


def test_an_agent_can_fetch_map_crawl_search_and_read_but_reach_no_private_address(embedded, serve):
    hidden = serve({"/": page("Secret")})
    pages = {"/": page("Home", "/long"), "/long": page("Zeppelins", text=prose(1, 400))}
    site = serve(pages | {"/away": redirect(hidden.url())}, address="127.0.0.2")
    arguments = ["-m", "crawler", "mcp", "--allow-networks", "127.0.0.2/32"]
    server = StdioServerParameters(
        command=sys.executable, args=arguments, cwd=embedded.folder, env=embedded.settings
    )

    async def session():
        async with Client(server) as client:

            async def call(tool, **given):
                result = await client.call_tool(tool, given)
                return result.content[0].text if result.is_error else json.loads(result.content[0].text)

            tools = {tool.name for tool in (await client.list_tools()).tools}
            assert tools == {"fetch", "map", "crawl", "status", "search", "read"}
            fetched = await call("fetch", url=site.url("/long"))
            assert len(fetched["markdown"]) == fetched["next_start"] == 10_000 < fetched["characters"]
            assert await call("map", url=site.url(), limit=1) == {"urls": [site.url()], "truncated": True}
            assert (await call("crawl", url=site.url(), wait=100))["state"] == "finished"
            assert [hit["url"] for hit in (await call("search", query="zeppelins"))["hits"]] == [
                site.url("/long")
            ]
            start = await call("read", url=site.url("/long"), max_characters=100)
            rest = await call("read", url=site.url("/long"), start=start["next_start"], max_characters=9900)
            assert start["markdown"] + rest["markdown"] == fetched["markdown"]
            assert "no crawl" in await call("status", crawl="other")

            assert "private" in await call("fetch", url=hidden.url())
            assert "private" in await call("fetch", url=site.url("/away"))
            assert "private" in await call("crawl", url=hidden.url(), crawl="hidden", wait=100)
            assert "not an http or https URL" in await call("map", url="file:///etc/hosts")

    asyncio.run(session())
    assert not hidden.log
