"""Scrapy's requests, responses and download errors in the network layer's terms, and back."""

from typing import Any

from scrapy import Request, exceptions
from scrapy.http import Headers, HtmlResponse, Response
from scrapy.responsetypes import responsetypes

from crawler.model.visits import ODD_RESPONSE
from crawler.net import messages
from crawler.policy.retries import Blame, Fault
from crawler.util.redact import one_line, without_secrets

_FAULTS: dict[type[BaseException], Fault] = {
    exceptions.CannotResolveHostError: Fault("dns", "cannot find the host's address", Blame.HOST),
    exceptions.DownloadConnectionRefusedError: Fault("connect", "cannot connect", Blame.HOST),
    exceptions.DownloadTimeoutError: Fault("timeout", "it took longer than the timeout", Blame.PAGE),
    exceptions.DownloadCancelledError: Fault("too_large", "the body is larger than DOWNLOAD_MAXSIZE"),
}


def fault_of_error(error: BaseException | None) -> Fault:
    """For what any download handler or middleware raises."""
    if isinstance(error, messages.DownloadError):
        return error.fault
    if isinstance(error, exceptions.IgnoreRequest):
        return Fault("ignored", "a downloader middleware ignored the request")
    known = next((fault for kind, fault in _FAULTS.items() if isinstance(error, kind)), None)
    return known or Fault("download", one_line(without_secrets(repr(error))), Blame.PAGE)


def scrapy_request(request: messages.Request, meta: dict[str, Any]) -> Request:
    # Redirects are followed by the frontier or by `net.redirects`, even if Scrapy's middleware is switched on.
    meta = meta | {"verbatim_url": True, "dont_redirect": True}
    headers = dict(request.headers)
    return Request(request.url, None, request.method, headers, request.body, meta=meta, dont_filter=True)


def plain_request(request: Request) -> messages.Request:
    headers = {
        name.decode("latin-1"): (b"; " if name == b"Cookie" else b", ").join(values)
        for name, values in request.headers.items()
        if values
    }
    return messages.Request(request.url, request.method, headers, request.body or None)


def scrapy_response(response: messages.Response) -> Response:
    """The body is not decoded here: that is the parser process's job."""
    headers = Headers([(name.encode("latin-1"), value.encode("latin-1")) for name, value in response.headers])
    is_html = "html" in (response.header("Content-Type") or "")
    kind = HtmlResponse if is_html else responsetypes.from_args(headers, body=response.body)
    return kind(
        response.url, status=response.status, headers=headers, body=response.body, flags=[*response.warnings]
    )


def plain_response(
    response: Response, url: str | None = None, latency: float | None = None
) -> messages.Response:
    headers = [
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in response.headers.items()
        for value in values
    ]
    warnings = tuple(flag for flag in response.flags if flag.startswith(ODD_RESPONSE))
    return messages.Response(
        url or response.url, response.status, headers, response.body, latency, warnings=warnings
    )
