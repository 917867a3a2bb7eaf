"""What every request passes before any route sees it, and the headers that every answer gets."""

from collections.abc import Callable

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crawler.errors import UnavailableError
from crawler.web.problems import failure
from crawler.web.service import Service
from crawler.web.sessions import is_ended

BODY_BYTES = 2 * 2**20
ADDRESS_BYTES = 16 * 2**10
SESSION_COOKIE = "siftnet_session"
_OPEN_PATHS = ("/healthz", "/sign-in")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache, private",
}


def is_view(request: Request) -> bool:
    """Whether a person has opened an address of the console."""
    return (
        request.method == "GET"
        and "text/html" in request.headers.get("accept", "")
        and not request.scope["path"].startswith(("/api/", "/metrics", "/healthz"))
    )


class Guard:
    def __init__(self, app: ASGIApp, service: Service, sign_in_page: Callable[[Request], Response]) -> None:
        self._app = app
        self._access = service.access
        self._store = service.store
        self._sign_in_page = sign_in_page

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if self._access.token and not scope["path"].startswith("/static/"):
                    # Or the Back button would show it after signing out.
                    headers.setdefault("Cache-Control", "no-store")
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        return await (await self._refusal(Request(scope)) or self._app)(scope, receive, send_guarded)

    async def _refusal(self, request: Request) -> Response | None:
        scope, headers = request.scope, request.headers
        if not self._access.knows(headers.get("host", "")):
            return failure(403, "this server does not answer to that Host; see --allow-host")
        if _is_foreign(request):
            return failure(403, "requests from another site's Origin are refused")
        if len(scope["raw_path"]) + len(scope["query_string"]) > ADDRESS_BYTES:
            return failure(414, f"an address has at most {ADDRESS_BYTES >> 10} KiB")
        if int(headers.get("content-length", 0)) > BODY_BYTES:
            return failure(413, f"a request's body has at most {BODY_BYTES >> 20} MiB")
        try:
            if await self._is_let_in(request):
                return None
        except UnavailableError:
            return failure(503, "the store does not answer")
        if is_view(request):
            return self._sign_in_page(request)
        return failure(401, "send the token as 'Authorization: Bearer TOKEN'", {"WWW-Authenticate": "Bearer"})

    async def _is_let_in(self, request: Request) -> bool:
        access, path = self._access, request.scope["path"]
        if not access.token or path in _OPEN_PATHS or path.startswith("/static/"):
            return True
        if request.method == "GET" and access.is_feed_key(path, request.query_params.get("key", "")):
            return True
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return access.is_token(token)
        session = request.cookies.get(SESSION_COOKIE, "")
        return access.is_session(session) and not await run_in_threadpool(is_ended, self._store, session)


def _is_foreign(request: Request) -> bool:
    headers = request.headers
    host = headers["host"].lower()
    # Either scheme, since a proxy in front may speak TLS.
    if "origin" in headers and headers["origin"].lower() not in (f"http://{host}", f"https://{host}"):
        return True
    # An image or a frame sends no Origin. Another site may link to a view, and no view changes anything.
    is_link = headers.get("sec-fetch-dest") == "document" and is_view(request)
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link
