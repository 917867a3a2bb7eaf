"""Follows redirects for whatever needs its answer at once: robots.txt, logins, scripts, `ask` and `fetch`.

A crawled page's redirect goes through the frontier instead, where scope and dedup apply to its target.
"""

from collections.abc import Awaitable, Callable
from urllib.parse import quote_from_bytes

from crawler import limits
from crawler.model.urls import origin_of, resolve, take_credentials
from crawler.net.messages import HUNG_UP, DownloadError, Request, Response, Send
from crawler.policy.retries import Fault

BAD_REDIRECT = Fault("bad_redirect", "it redirects to something that is not an http or https URL")
_ASCII = bytes(range(128))


def too_many_redirects(hops: int = limits.REDIRECT_HOPS) -> DownloadError:
    return DownloadError(Fault("redirect_loop", f"more than {hops} redirects"))


def location_of(response: Response) -> str | None:
    """Browsers escape a Location's other bytes one by one, whatever encoding they were in."""
    location = response.header_values("Location")[0].encode("latin-1")
    url = resolve(quote_from_bytes(location, safe=_ASCII), response.url)
    return url and take_credentials(url)[0]


async def follow(
    send: Send,
    request: Request,
    *,
    hops: int = limits.REDIRECT_HOPS,
    refresh: Callable[[Response], Awaitable[str | None]] | None = None,
) -> Response:
    """Returns the last response. `refresh` says where one that is no HTTP redirect leads, if anywhere."""
    for _ in range(hops + 1):
        try:
            response = await send(request)
        except DownloadError as error:
            if error.fault is not HUNG_UP or request.method != "GET":
                raise
            response = await send(request)
        if response.is_redirect:
            if (target := location_of(response)) is None:
                raise DownloadError(BAD_REDIRECT)
        elif refresh is None or (target := await refresh(response)) is None:
            return response
        request = _next_request(request, response.status, target)
    raise too_many_redirects(hops)


def _next_request(request: Request, status: int, target: str) -> Request:
    """A body, and any header that may be a credential, is repeated only to the origin that it was meant for."""
    headers = request.headers
    if origin_of(target) != origin_of(request.url):
        return Request(
            target, headers={name: headers[name] for name in ("Accept", "Origin") if name in headers}
        )
    if status in (307, 308):
        return Request(target, request.method, headers, request.body)
    return Request(target, headers={name: value for name, value in headers.items() if name != "Content-Type"})
