"""A loopback server with one route for each way in which a download can go."""

import gzip
import threading
import time
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from crawler import limits
from tests.extraction.samples import CHINESE, article

PAGE = article().encode()
_BODIES = {
    "page": (PAGE, {}),
    "thin": (b"<p>Loading</p>", {}),
    "gbk": (article(text=CHINESE).encode("gbk"), {"Content-Type": "text/html; charset=gb2312"}),
    "gzip": (gzip.compress(PAGE), {"Content-Encoding": "gzip"}),
    "deflate": (zlib.compress(PAGE, wbits=-15), {"Content-Encoding": "deflate"}),
    "broken-gzip": (gzip.compress(PAGE)[:-30], {"Content-Encoding": "gzip"}),
    "bomb": (gzip.compress(b" " * (limits.BODY_BYTES + 1), 1), {"Content-Encoding": "gzip"}),
    "huge": (b"", {"Content-Length": str(limits.BODY_BYTES + 1)}),
    "cut": (PAGE[:-40], {"Content-Length": "9999"}),
    "image": (b"\x89PNG\r\n\x1a\n", {"Content-Type": "image/png"}),
}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.headers)
        route, _, argument = self.path[1:].partition("?")[0].partition("/")
        with suppress(OSError):
            self.answer(route, unquote(argument))

    def answer(self, route, argument):
        if route in _BODIES:
            self.send(200, *_BODIES[route])
        elif route == "to":
            self.send(302, b"", {"Location": argument})
        elif route == "refresh":
            self.send(200, f'<meta http-equiv="Refresh" content="0; url={argument}">'.encode(), {})
        elif route == "hops":
            self.send(302, b"", {"Location": f"/hops/{int(argument) - 1}" if int(argument) > 1 else "/page"})
        elif route == "cookie":
            bounce = (302, b"", {"Location": "/cookie", "Set-Cookie": "seen=1"})
            self.send(*((200, PAGE, {}) if "Cookie" in self.headers else bounce))
        elif route == "endless":
            self.wfile.write(f"HTTP/1.0 {argument} X\r\nLocation: /page\r\n\r\n".encode())
            while True:
                self.wfile.write(b" " * 2**16)
        elif route == "drip":
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + (b"\r\n" if argument == "body" else b"X-Slow: "))
            for _ in range(100):
                self.wfile.write(b"a")
                time.sleep(0.05)
        else:
            self.send(int(route), PAGE, {})

    def send(self, status, body, headers):
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html", "Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.requests = []
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
