"""One URL to its Document, with no crawl and no storage."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from crawler import limits
from crawler.api.fetching.clients import adownload, download
from crawler.api.fetching.transfer import Request, Response, shown
from crawler.errors import BadInputError, PageError
from crawler.extraction import check_options, extract, is_thin
from crawler.model.document import Document

__all__ = ["Fetched", "afetch", "fetch", "fetch_public"]


@dataclass(slots=True)
class Fetched(Document):
    """A Document with the caller's own id and the HTTP status."""

    id: Any = None
    status: int = 200

    def to_dict(self) -> dict[str, Any]:
        return {"id": self.id, "status": self.status, **Document.to_dict(self)}


def fetch(
    url: str,
    timeout: float = limits.TIMEOUT_SECONDS,
    user_agent: str | None = None,
    *,
    id: Any = None,
    client: Any = None,
    encoding: str | None = None,
    extractor: str = "auto",
    parsers: Sequence[str] = (),
) -> Fetched:
    """Downloads and extracts one http(s) URL. Every failure raises a CrawlerError.

    `timeout` is in seconds, for the whole download. `client` is an httpx.Client or a requests.Session.
    """
    check_options(extractor, encoding, parsers)
    return _document(download(_request(url, timeout, user_agent), client), id, encoding, extractor, parsers)


async def afetch(
    url: str,
    timeout: float = limits.TIMEOUT_SECONDS,  # noqa: ASYNC109
    user_agent: str | None = None,
    *,
    id: Any = None,
    client: Any = None,
    encoding: str | None = None,
    extractor: str = "auto",
    parsers: Sequence[str] = (),
) -> Fetched:
    """`fetch` without blocking the loop. `client` may also be an aiohttp session or an httpx.AsyncClient."""
    check_options(extractor, encoding, parsers)
    response = await adownload(_request(url, timeout, user_agent), client)
    return await asyncio.to_thread(_document, response, id, encoding, extractor, parsers)


def fetch_public(url: str, networks: tuple[str, ...] | None) -> Fetched:
    """`fetch` under the private-address rule, which `networks` are exempt from. None lifts it."""
    request = _request(url, limits.TIMEOUT_SECONDS, None)
    request.networks = networks
    return _document(download(request, None), None, None, "auto", ())


def _request(url: str, timeout: float, user_agent: str | None) -> Request:
    if not isinstance(timeout, int | float) or not 0 < timeout < math.inf:
        raise BadInputError(f"the timeout is a number of seconds above 0, not {timeout!r}")
    if user_agent is not None and not (
        isinstance(user_agent, str) and user_agent.isascii() and user_agent.isprintable()
    ):
        raise BadInputError("the user agent must be one line of ASCII text")
    return Request(str(url), min(timeout, 86_400), user_agent)


def _document(
    response: Response, id: Any, encoding: str | None, extractor: str, parsers: Sequence[str]
) -> Fetched:
    try:
        document = extract(
            response.body(),
            response.url,
            content_type=response.content_type,
            encoding=encoding,
            extractor=extractor,
            parsers=parsers,
            fetched_at=datetime.now(UTC),
        )
        if is_thin(document):
            raise PageError("; ".join(document.warnings))
    except PageError as error:
        raise PageError(f"{shown(response.url)}: {error}") from None
    document.warnings += response.warnings
    return Fetched(**document.to_dict(), id=id, status=response.status)
