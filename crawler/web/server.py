"""Listens, and answers from a thread, which leaves the main one to look after the workers."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

import uvicorn

from crawler.config.settings import Config
from crawler.errors import BadInputError
from crawler.text import words
from crawler.util.redact import one_line
from crawler.web.access import Access
from crawler.web.app import make_app
from crawler.web.console.rendering import compile_pages
from crawler.web.service import Service

_GRACE_SECONDS = 3
_MOST_CONNECTIONS = 512


@contextmanager
def serving(config: Config, access: Access, host: str, port: int) -> Iterator[str]:
    """Gives the address to open."""
    with _listen(host, port) as listener, closing(Service(config, access)) as service:
        server = uvicorn.Server(
            uvicorn.Config(
                make_app(service),
                # One parser wherever it runs, whose limit on a request's head is known.
                http="h11",
                ws="none",
                lifespan="off",
                log_level="error",
                server_header=False,
                proxy_headers=False,
                limit_concurrency=_MOST_CONNECTIONS,
                timeout_graceful_shutdown=_GRACE_SECONDS,
            )
        )
        address, port = listener.getsockname()[:2]
        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        threading.Thread(target=_warm_up, daemon=True).start()
        try:
            yield f"http://{f'[{address}]' if ':' in address else address}:{port}/"
        finally:
            server.should_exit = True
            thread.join(2 * _GRACE_SECONDS)


def _warm_up() -> None:
    """Loads what the first view and the first Chinese query would otherwise wait for."""
    compile_pages()
    words("中文")


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else "it is no address of this machine"
        raise BadInputError(
            f"cannot listen on {one_line(host, 80)}, port {port}: {cause}; see --host and --port"
        ) from None
    # Connections inherit it. Without it, a body waits 40 ms behind its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
