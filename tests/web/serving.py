"""`crawler serve` as a process, with a client for it."""

import re
import select
import signal
import socket
import socketserver
import ssl
import threading
import time
from contextlib import contextmanager, suppress

import httpx
import trustme

from tests.support.servers import wait_until


def poll(condition):
    """Slowly, since each look costs the server some work."""
    return wait_until(lambda: time.sleep(0.2) or condition())


class Server(httpx.Client):
    def __init__(self, project, *flags, **settings):
        self.project = project
        self.process = project.start("serve", "--port=0", *flags, **settings)
        wait_until(lambda: self.process.stdout.endswith("\n") or not self.process.is_running)
        found = re.search(r"http://[^/]+", self.process.stdout)
        assert found, self.process.stderr
        self.origin = found[0]
        super().__init__(base_url=self.origin, timeout=120, trust_env=False)

    def ask(self, address, **parameters):
        answer = self.get(address, params=parameters or None)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def send_json(self, address, **body):
        answer = self.post(address, json=body)
        assert answer.is_success, answer.text
        return answer.json()

    def finished(self, crawl, run=1):
        def is_over():
            status = self.get(f"/api/crawls/{crawl}").json()
            return (status.get("run"), status.get("state")) == (run, "finished")

        poll(is_over)
        return self.ask(f"/api/crawls/{crawl}")

    def page_id(self, crawl, url):
        return self.ask(f"/api/crawls/{crawl}/pages", url=url)["items"][0]["id"]

    def close(self):
        super().close()
        if self.process.is_running:
            self.process.send(signal.SIGTERM)
            self.process.wait()


def refusal(answer):
    """The status and the message of an error, which must have the one shape."""
    error = answer.json()["error"]
    assert error.keys() == {"code", "message"} and "\n" not in error["message"]
    return answer.status_code, error["message"]


def untrusted_tls():
    """A server's context, with a certificate from an authority that nobody knows."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    return context


@contextmanager
def tls_proxy(port):
    """Ends TLS in front of a server on loopback, and passes the rest on as it is. Gives its origin."""
    context = untrusted_tls()

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with (
                suppress(OSError),
                context.wrap_socket(self.request, server_side=True) as front,
                socket.create_connection(("127.0.0.1", port)) as back,
            ):
                while True:
                    source = select.select([front, back], [], [])[0][0]
                    if not (data := source.recv(65_536)):
                        return
                    (back if source is front else front).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads, proxy.block_on_close = True, False
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        yield f"https://127.0.0.1:{proxy.server_address[1]}"
        proxy.shutdown()
