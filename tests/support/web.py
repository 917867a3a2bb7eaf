"""A real HTTP server on loopback, whose pages a test writes and whose log it judges by."""

import random
import sys
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_WORDS = (  # noqa: SIM905
    "harbour ferry morning river bridge market council garden railway weather library orchard valley lantern "
    "season island museum village engine letter winter canal bakery meadow signal tunnel festival station"
).split()


def prose(seed, sentences=6):
    """Text that differs for each seed."""
    chance = random.Random(str(seed))
    lines = [
        "The {} near the {} was {} for a {}, and then the {} came.".format(*chance.sample(_WORDS, 5))
        for _ in range(sentences)
    ]
    return " ".join(lines)


def page(name, *links, text=None, head="", body=""):
    """An article with text of its own, and a menu of links."""
    menu = "".join(f'<li><a href="{link}">link {number}</a></li>' for number, link in enumerate(links))
    text = f"This is {name}. {prose(name)}" if text is None else text
    return (
        f"<!doctype html><html><head><title>{name}</title>{head}</head><body><nav><ul>{menu}</ul></nav>"
        f"<article><h1>{name}</h1><p>{text}</p>{body}</article></body></html>"
    )


@dataclass
class Reply:
    body: object = b""
    """Text, bytes, or an iterator of chunks that is sent until the client hangs up."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str | None = "text/html; charset=utf-8"
    wait: float = 0.0


def redirect(target, status=302, **headers):
    return Reply(
        status=status, headers={"Location": target} | {k.replace("_", "-"): v for k, v in headers.items()}
    )


def text_file(body, content_type="text/plain"):
    return Reply(body, content_type=content_type)


@dataclass
class Hit:
    path: str
    method: str
    headers: object
    body: bytes
    at: float
    count: int
    """1 for the first request of this path."""
    status: int = 0
    ended: float = 0.0
    sent: int = 0


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site, at = self.server.site, time.monotonic()
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/sitemap.xml" and self.path not in site.pages:
            # Every crawl of a root guesses at it, so it is kept out of the log unless the site has one.
            self.send_response(404)
            self.send_header("Content-Length", 0)
            return self.end_headers()
        with site.lock:
            site.counts[self.path] += 1
            hit = Hit(self.path, self.command, self.headers, body, at, site.counts[self.path])
            site.log.append(hit)
        reply = site.reply_to(hit)
        time.sleep(reply.wait)
        hit.status, hit.ended = reply.status, time.monotonic()
        data = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": reply.content_type} if reply.content_type else {}
        if isinstance(data, bytes):
            headers["Content-Length"], data = len(data), [data]
        else:
            headers["Connection"] = "close"
        self.send_response(reply.status)
        for name, values in (headers | reply.headers).items():
            for value in values if isinstance(values, list) else [values]:
                self.send_header(name, value)
        self.end_headers()
        for chunk in data:
            self.wfile.write(chunk)
            hit.sent += len(chunk)
        return None

    do_POST = do_GET

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(request, client_address)


class Site:
    """`pages` maps a path, with its query, to HTML, a Reply, or a function from the Hit to either.

    A key that ends in `*` takes every path that starts with it. A function may return None for 404.
    """

    def __init__(self, pages=None, address="127.0.0.1", port=0, tls=None):
        self.pages = {} if pages is None else pages
        self.log = []
        self.counts = Counter()
        self.lock = threading.Lock()
        self._server = _Server((address, port), _Handler)
        if tls:
            self._server.socket = tls.wrap_socket(
                self._server.socket, server_side=True, do_handshake_on_connect=False
            )
        self._server.site = self
        self.port = self._server.server_port
        self.host = f"{address}:{self.port}"
        self.origin = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def url(self, path="/"):
        return self.origin + path

    def reply_to(self, hit):
        found = self.pages.get(hit.path)
        if found is None:
            prefixes = [
                key for key in list(self.pages) if key.endswith("*") and hit.path.startswith(key[:-1])
            ]
            found = self.pages[max(prefixes, key=len)] if prefixes else None
        if callable(found):
            found = found(hit)
        return (
            Reply("not here", 404) if found is None else found if isinstance(found, Reply) else Reply(found)
        )

    @property
    def fetched(self):
        """How often each path but robots.txt was requested."""
        with self.lock:
            return Counter({path: count for path, count in self.counts.items() if path != "/robots.txt"})

    def forget(self):
        with self.lock:
            self.log.clear()
            self.counts.clear()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def tree(size, branching=4):
    """`/` and `/p/1` to `/p/<size - 1>`, each linked from exactly one page: a lost page loses its subtree."""

    def path(number):
        return f"/p/{number}" if number else "/"

    children = (range(n * branching + 1, min((n + 1) * branching + 1, size)) for n in range(size))
    return {path(n): page(f"Page {n}", *map(path, below)) for n, below in enumerate(children)}
