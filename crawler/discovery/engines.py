"""Puts words to a search engine: SearXNG's JSON, or any page of results."""

import json
from typing import NamedTuple
from urllib.parse import parse_qsl, quote_plus, urlencode, urlsplit

from crawler.errors import BadInputError, PageError
from crawler.forms.live.client import Client, Network
from crawler.html.forms import Submission
from crawler.html.page import Page
from crawler.lists import records_of
from crawler.lists.data_rows import linked_rows
from crawler.model.urls import host_of, resolve, take_credentials
from crawler.net.messages import DownloadError, Request, Terms
from crawler.net.redirects import follow
from crawler.util.redact import one_line, without_secrets

_PLACE = "{query}"
_MOST_HITS = 50


class Engine(NamedTuple):
    url: str

    @classmethod
    def at(cls, typed: str) -> "Engine":
        if resolve(typed.replace(_PLACE, "q")) is None:
            raise BadInputError(
                f"bad engine '{one_line(without_secrets(typed), 80)}': it takes SearXNG's http(s) URL, "
                "or that of a page of results with {query} in it"
            )
        return cls(typed.strip())

    @property
    def host(self) -> str:
        return host_of(take_credentials(self._url_for("q"))[0])

    def _url_for(self, query: str) -> str:
        if _PLACE in self.url:
            return resolve(self.url.replace(_PLACE, quote_plus(query))) or ""
        parts = urlsplit(resolve(self.url) or "")
        path = parts.path.rstrip("/").removesuffix("/search") + "/search"
        values = dict(parse_qsl(parts.query)) | {"q": query, "format": "json"}
        return parts._replace(path=path, query=urlencode(values), fragment="").geturl()

    async def hits(self, network: Network, query: str) -> list[str]:
        """The results' URLs, best first. Raises PageError."""
        url = self._url_for(query)
        if "format=json" in url:
            page: Page | None = await _call(network, url)
        else:
            page = await Client(network, [self.host]).get(Submission("GET", url))
        urls = (resolve(self._unwrapped(href)) for href in (self._listed(page) if page else ()))
        return list(dict.fromkeys(take_credentials(url)[0] for url in urls if url))[:_MOST_HITS]

    def _listed(self, page: Page) -> list[str]:
        try:
            data = json.loads(page.text)
        except (ValueError, RecursionError):
            rows = [record.url for record in records_of(page) if record.url]
            links = (page.absolute(link.get("href", "")) or "" for link in page.tree.iter("a"))
            outward = [url for url in links if url and host_of(self._unwrapped(url)) != self.host]
            # Some engines send every result through a redirect of their own.
            return [url for url in rows if url in outward] or (rows if len(rows) > len(outward) else outward)
        if isinstance(data, dict) and isinstance(results := data.get("results"), list):
            return [str(result.get("url")) for result in results if isinstance(result, dict)]
        return [record.url for record in linked_rows(page, data, least=1)[1] if record.url]

    def _unwrapped(self, url: str) -> str:
        """An engine's own redirect may name its target in a parameter."""
        if not resolve(url) or not self.host.endswith(host_of(url).removeprefix("www.")):
            return url
        values = (value for _, value in parse_qsl(urlsplit(url).query))
        return next((value for value in values if value.startswith(("http://", "https://"))), url)


async def _call(network: Network, url: str) -> Page:
    """A call of an API that the user has named is no crawl of it, and SearXNG's robots.txt forbids every query."""
    try:
        response = await follow(
            lambda hop: network.send(hop, Terms(may_be_private=host_of(hop.url) == host_of(url))),
            Request(url),
        )
    except DownloadError as error:
        raise PageError(str(error)) from None
    if not response.is_ok:
        advice = "; SearXNG needs json among the search.formats of its settings" * (response.status == 403)
        raise PageError(f"it answered HTTP {response.status}{advice}")
    return Page(response.body, response.url, response.header("Content-Type"))
