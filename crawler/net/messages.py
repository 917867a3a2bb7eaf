"""The values that the network layer speaks in. Nothing here depends on an HTTP library."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from crawler import limits
from crawler.policy.retries import Blame, Fault, fault_of_status
from crawler.util.spool import Spool


@dataclass(frozen=True)
class Request:
    url: str
    """It is sent as written."""
    method: str = "GET"
    headers: Mapping[str, str | bytes] = field(default_factory=dict)
    """Names are in title case. Text is sent as UTF-8, and bytes as they are."""
    body: bytes | None = None

    @classmethod
    def of(cls, url: str, stored: Mapping[str, Any]) -> "Request":
        """Reads the form in which `Entry.request` holds one."""
        body = stored.get("body")
        headers = {name.title(): value for name, value in stored.get("headers", {}).items()}
        data = None if body is None else body.encode(stored.get("codec") or "utf-8")
        return cls(url, stored.get("method", "GET"), headers, data)


@dataclass(frozen=True)
class Terms:
    """The limits that one request is sent under."""

    timeout: float = limits.TIMEOUT_SECONDS
    may_be_private: bool = False
    verify: bool = True
    proxy: str | None = None
    """With None, the environment's proxy variables apply. An empty one means no proxy."""
    max_bytes: int = limits.BODY_BYTES
    """A larger body fails. It is counted after decompression."""
    content_types: tuple[str, ...] | None = None
    """If set, a body of another type is not read beyond its first bytes, unless it is a sitemap or a feed."""
    truncate: bool = False
    """Whether a body is cut at `max_bytes` in place of failing."""
    reads_errors: bool = False
    """Whether the body of a response that is not 2xx is waited for."""
    networks: tuple[str, ...] = ()
    """Ranges of addresses that do not count as private."""
    certificates: str | None = None
    """Roots and intermediates besides the system's, as PEM."""
    spare_proxies: tuple[str, ...] = ()
    """In order, for when `proxy` does not work."""
    file_bytes: int | None = None
    """If set, it replaces `max_bytes` for a body that is no web page or text."""
    spool_bytes: int = limits.BODY_BYTES
    """Such a body goes to a temporary file if it is larger."""


@dataclass(frozen=True)
class Response:
    url: str
    status: int
    headers: Sequence[tuple[str, str]] = ()
    """In order. Each character of a value stands for one byte."""
    body: bytes = b""
    """Decompressed."""
    latency: float | None = None
    """Seconds from sending the request to the response's headers."""
    is_partial: bool = False
    """Whether the terms left some of the body unread."""
    warnings: tuple[str, ...] = ()
    """Why the body may not be whole, for the page's record."""
    spool: Spool | None = None
    """A large file's whole content. `body` then has only its first bytes."""

    def header_values(self, name: str) -> list[str]:
        name = name.lower()
        return [value for key, value in self.headers if key.lower() == name]

    def header(self, name: str) -> str | None:
        return values[-1] if (values := self.header_values(name)) else None

    @property
    def is_ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_redirect(self) -> bool:
        return self.status in (300, 301, 302, 303, 307, 308) and self.header("Location") is not None

    @property
    def fault(self) -> Fault:
        """What its status means, if that is an error."""
        return fault_of_status(self.status, self.header("Retry-After"), self.header("Date"))


class DownloadError(Exception):
    """No usable response came."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.detail)
        self.fault = fault


HUNG_UP = Fault("broken_response", "the server closed a kept connection without a response", Blame.PAGE)
"""It probably closed the connection before the request arrived. The next request gets a new one."""

Send = Callable[[Request], Awaitable[Response]]
"""Sends one request and follows no redirect. It raises DownloadError."""
