"""The rules of one download, whichever HTTP client carries it out: schemes, limits and error messages."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from crawler import limits
from crawler.errors import BadInputError, CrawlerError, PageError, UnavailableError
from crawler.html.links import find_refresh
from crawler.html.page import Page
from crawler.model.urls import resolve, take_credentials
from crawler.net.bodies import decompressed, too_large
from crawler.net.codings import DAMAGED
from crawler.net.messages import DownloadError
from crawler.net.redirects import BAD_REDIRECT, too_many_redirects
from crawler.policy.retries import Blame
from crawler.util.redact import one_line, without_secrets

_STUB_BYTES = 4096
_STUB_SECONDS = 5


def shown(text: str) -> str:
    """A URL, or a message that may quote one, on one line and without credentials."""
    return one_line(without_secrets(text[: 2 * limits.URL_LENGTH]), 500)


class Request:
    def __init__(self, url: str, timeout: float, user_agent: str | None) -> None:
        if len(url) > limits.URL_LENGTH:
            raise BadInputError(f"the URL is longer than {limits.URL_LENGTH} characters")
        resolved = resolve(url)
        if resolved is None:
            # In a URL that does not parse, nothing tells where the password ends.
            raise BadInputError(f"{shown(url.rpartition('@')[2])!r} is not an http or https URL")
        self.url = resolved
        self.timeout = timeout
        self.networks: tuple[str, ...] | None = None
        """If set, our own client reaches only public addresses and these ranges."""
        self._user_agent = user_agent
        self._refreshes = 0
        self._deadline = time.monotonic() + timeout

    def headers(self, client_headers: Mapping[str, str]) -> dict[str, str]:
        """A client's own User-Agent stands, unless it is just the name of its library."""
        own = client_headers.get("User-Agent", "")
        agent = self._user_agent or (own if not own.startswith("python-") else "") or limits.USER_AGENT
        return {"User-Agent": agent, "Accept-Encoding": "gzip, deflate"}

    def seconds_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left

    def follows_refresh(self, response: "Response", client: object) -> bool:
        """Moves on to where a stub page's <meta> refresh leads, if the response is such a stub."""
        if not response.is_small() or b"refresh" not in (body := response.body()).lower():
            return False
        page = Page(body, response.url, response.content_type)
        refresh = find_refresh(page) if len(body) <= _STUB_BYTES else None
        if refresh is None or refresh.url == response.url or refresh.seconds > _STUB_SECONDS:
            return False
        # A client would send its credentials with any request that we start.
        if client is not None and resolve("/", refresh.url) != resolve("/", take_credentials(self.url)[0]):
            return False
        self._refreshes += 1
        if self._refreshes > limits.REDIRECT_HOPS:
            raise too_many_redirects()
        self.url = refresh.url
        return True

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turns any error into a CrawlerError, without its cause, which may hold credentials."""
        try:
            yield
        except CrawlerError as error:
            raise type(error)(f"{shown(take_credentials(self.url)[0])}: {error}") from None
        except Exception as error:
            fault = error.fault if isinstance(error, DownloadError) else None
            if "Timeout" in type(error).__name__ or (fault and fault.reason == "timeout"):
                cause = f"timed out after {self.timeout:g} s"
            else:
                cause = shown(str(error)) or type(error).__name__
            kind = (
                PageError if fault and (fault.blame is Blame.FINAL or fault is DAMAGED) else UnavailableError
            )
            raise kind(f"{shown(take_credentials(self.url)[0])}: {cause}") from None


def check_redirect(location: str, url: str) -> None:
    if resolve(location, url) is None:
        raise DownloadError(BAD_REDIRECT)


class Response:
    """The final response. It takes the body as sent, since not every client bounds what it inflates."""

    def __init__(self, url: str, status: int, headers: Mapping[str, str]) -> None:
        if not 200 <= status < 300:
            may_pass = status in (408, 429) or status >= 500
            raise (UnavailableError if may_pass else PageError)(f"the server answered HTTP {status}")
        length = headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > limits.BODY_BYTES:
            raise too_large(limits.BODY_BYTES)
        self.url = take_credentials(url)[0].partition("#")[0]
        self.status = status
        self.content_type = headers.get("Content-Type") or None
        self.codings = [headers.get("Content-Encoding", "")]
        self.warnings: tuple[str, ...] = ()
        self._sent = bytearray()

    def add(self, chunk: bytes) -> None:
        self._sent += chunk
        if len(self._sent) > limits.BODY_BYTES:
            raise too_large(limits.BODY_BYTES)

    def is_small(self) -> bool:
        return len(self._sent) <= _STUB_BYTES

    def body(self) -> bytes:
        try:
            return decompressed(bytes(self._sent), self.codings, limits.BODY_BYTES)
        except DownloadError as error:
            raise PageError(str(error)) from None
