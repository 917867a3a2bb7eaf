"""Responses that break the rules as real servers do, and a server that sends them byte for byte."""

import gzip
import socketserver
import threading
import zlib
from contextlib import suppress

import brotli

from crawler.util.compression import zstd

TEXT = " ".join(f"The harbour board settled item {n * 7919 % 10007}." for n in range(300))
PAGE = f"<html><head><title>Quay</title></head><body><p>{TEXT}</p></body></html>\n".encode()
GZIP = gzip.compress(PAGE)
HTML = b"Content-Type: text/html"


def length(body=PAGE, more=0):
    return b"Content-Length: %d" % (len(body) + more)


def raw(*lines, body=PAGE, status=b"HTTP/1.1 200 OK", end=b"\r\n"):
    return end.join([status, HTML, *lines, b"", body])


def chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


def coded(coding, body, more=0):
    return raw(b"Content-Encoding: " + coding, length(body, more), body=body)


CHUNKED, CHUNKS, LAST = b"Transfer-Encoding: chunked", chunk(PAGE[:99]) + chunk(PAGE[99:]), chunk(b"")
SIZE, HALF = len(PAGE), len(PAGE) // 2

RESPONSES = {
    "plain": raw(length()),
    "no length": raw(),
    "length repeated": raw(length(), length()),
    "length listed": raw(b"Content-Length: %d, %d" % (SIZE, SIZE)),
    "lengths that differ": raw(length(), length(more=-9)),
    "length not a number": raw(b"Content-Length: many"),
    "length empty": raw(b"Content-Length:"),
    "length negative": raw(b"Content-Length: -1"),
    "length with chunked": raw(length(more=-50), CHUNKED, body=CHUNKS + LAST),
    "chunked with length": raw(CHUNKED, length(more=50), body=CHUNKS + LAST),
    "chunked repeated": raw(CHUNKED, CHUNKED, body=CHUNKS + LAST),
    "transfer coding identity": raw(b"Transfer-Encoding: identity", length()),
    "transfer coding unknown": raw(b"Transfer-Encoding: 8bit", length()),
    "chunk size with spaces": raw(CHUNKED, body=b"%x  \r\n%s\r\n" % (SIZE, PAGE) + LAST),
    "chunk extension and trailer": raw(CHUNKED, body=b"%x;a=b\r\n%s\r\n0\r\nX: y\r\n\r\n" % (SIZE, PAGE)),
    "chunked in name only": raw(CHUNKED),
    "line without colon": raw(b"this is no header", length()),
    "space before colon": raw(b"X-Note : yes", b"Content-Length : %d" % SIZE),
    "space before the coding's colon": raw(b"Content-Encoding : gzip", body=GZIP),
    "space before chunked's colon": raw(b"Transfer-Encoding : chunked", body=CHUNKS + LAST),
    "name not ascii": raw("‘x-frame-options’: deny".encode(), length()),
    "name empty": raw(b": nothing", length()),
    "value in gbk": raw("X-Name: 通知".encode("gbk"), length()),
    "value with control": raw(b"X-Note: a\x01b", length()),
    "value with nul": raw(b"X-Note: a\0b", length()),
    "value with cr": raw(b"X-Note: a\rb", length()),
    "folded line": raw(b"X-Note: one", b"\ttwo", length()),
    "long line": raw(b"X-Note: " + b"x" * 60_000, length()),
    "bare line feeds": raw(length(), end=b"\n"),
    "second status line": raw(b"HTTP/1.1 200 OK", length()),
    "no reason": raw(length(), status=b"HTTP/1.1 200"),
    "status in lower case": raw(length(), status=b"http/1.1 200 ok"),
    "status with two spaces": raw(length(), status=b"HTTP/1.1  200  OK"),
    "http 1.0": raw(status=b"HTTP/1.0 200 OK"),
    "blank line first": b"\r\n" + raw(length()),
    "early hints": b"HTTP/1.1 103 Early Hints\r\nContent-Encoding: br\r\n\r\n" + raw(length()),
    "continue": b"HTTP/1.1 100 Continue\r\n\r\n" + raw(length()),
    "bytes after the body": raw(length(), body=PAGE + b"<!-- 0.02 s -->"),
    "bytes after the last chunk": raw(CHUNKED, body=CHUNKS + LAST + b"<!-- 0.02 s -->"),
    "no last chunk": raw(CHUNKED, body=CHUNKS),
    "length too large": raw(length(more=40)),
    "cut in a chunk": raw(CHUNKED, body=CHUNKS[:HALF]),
    "cut between chunks": raw(CHUNKED, body=chunk(PAGE[:HALF])),
    "cut before its length": raw(length(), body=PAGE[:HALF]),
    "cut in the headers": b"HTTP/1.1 200 OK\r\nContent-Type: text/ht",
    "nothing": b"",
    "not http": b"SSH-2.0-OpenSSH\r\n",
    "gzip": coded(b"gzip", GZIP),
    "x-gzip": coded(b"x-gzip", GZIP),
    "gzip in capitals": coded(b"GZIP", GZIP),
    "gzip twice": coded(b"gzip, gzip", gzip.compress(GZIP)),
    "gzip twice on two lines": raw(*[b"Content-Encoding: gzip"] * 2, body=gzip.compress(GZIP)),
    "gzip then br": coded(b"gzip, br", brotli.compress(GZIP)),
    "br": coded(b"br", brotli.compress(PAGE)),
    "zstd": coded(b"zstd", zstd.compress(PAGE)),
    "deflate": coded(b"deflate", zlib.compress(PAGE)),
    "deflate without header": coded(b"deflate", zlib.compress(PAGE, wbits=-15)),
    "coding identity": coded(b"identity", PAGE),
    "coding is a charset": coded(b"UTF-8", PAGE),
    "gzip then a comment": coded(b"gzip", GZIP + b"<!-- cached -->"),
    "gzip with the page's length": coded(b"gzip", GZIP, SIZE - len(GZIP)),
    "gzip without last chunk": raw(b"Content-Encoding: gzip", CHUNKED, body=chunk(GZIP)),
    "gzip without checksum": coded(b"gzip", GZIP[:-8]),
    "gzip with wrong checksum": coded(b"gzip", GZIP[:-8] + bytes(8)),
    "gzip in two members": coded(b"gzip", gzip.compress(PAGE[:HALF]) + gzip.compress(PAGE[HALF:])),
    "gzip cut short": coded(b"gzip", GZIP[: len(GZIP) // 2]),
    "br cut short": coded(b"br", brotli.compress(PAGE)[:400]),
    "gzip in name only": coded(b"gzip", PAGE),
}


class RawServer(socketserver.ThreadingTCPServer):
    """`answer` gives the bytes for a request's bytes. The connection is closed after them, unless it `stays_open`."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, answer, tls=None, stays_open=False):
        super().__init__(("127.0.0.1", 0), None)
        self._answer, self._tls, self._stays_open = answer, tls, stays_open
        self.connections = 0
        self.requests = []
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def finish_request(self, connection, _):
        with suppress(OSError):
            connection = self._tls.wrap_socket(connection, server_side=True) if self._tls else connection
            self.connections += 1
            data = b""
            while more := connection.recv(65536):
                if b"\r\n\r\n" in (data := data + more):
                    self.requests.append(data)
                    connection.sendall(self._answer(data))
                    if not self._stays_open:
                        return
                    data = b""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def odd_server():
    """Sends the Nth response at /N."""
    by_path = {b"/%d" % n: response for n, response in enumerate(RESPONSES.values())}
    return RawServer(lambda request: by_path.get(request.split()[1], raw(status=b"HTTP/1.1 404 No")))
