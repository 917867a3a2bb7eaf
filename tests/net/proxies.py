"""A proxy that speaks both HTTP and SOCKS5. Whatever name it is asked for, it connects to 127.0.0.1."""

import base64
import select
import socket
import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, login=None):
        super().__init__(("127.0.0.1", 0), None)
        self.login = login
        self.targets = []
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def finish_request(self, client, _):
        with suppress(OSError):
            first = client.recv(65536)
            if first and (asked := self._socks(client) if first[0] == 5 else self._http(client, first)):
                name, port, onward = asked
                self.targets.append(f"{name}:{port}")
                with socket.create_connection(("127.0.0.1", port)) as server:
                    server.sendall(onward)
                    while data := (ready := select.select([client, server], [], [])[0][0]).recv(65536):
                        (server if ready is client else client).sendall(data)

    def _http(self, client, request):
        if self.login and b"Basic " + base64.b64encode(self.login.encode()) not in request:
            return client.sendall(b"HTTP/1.1 407 Who\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
        method, target, _ = request.split(b" ", 2)
        url = urlsplit(("//" if method == b"CONNECT" else "") + target.decode())
        if method == b"CONNECT":
            client.sendall(b"HTTP/1.1 200 Connected\r\n\r\n")
            return url.hostname, url.port, b""
        request = request.replace(f"http://{url.netloc}".encode(), b"", 1)
        return url.hostname, url.port, request.replace(b"\r\n", b"\r\nConnection: close\r\n", 1)

    def _socks(self, client):
        client.sendall(b"\5\2" if self.login else b"\5\0")
        if self.login:
            user, password = self.login.encode().split(b":")
            is_right = client.recv(600) == b"\1%c%s%c%s" % (len(user), user, len(password), password)
            client.sendall(b"\1\0" if is_right else b"\1\1")
            if not is_right:
                return None
        if not (request := client.recv(600)):
            return None
        client.sendall(b"\5\0\0\1" + bytes(6))
        name = request[5:-2].decode() if request[3] == 3 else socket.inet_ntoa(request[4:8])
        return name, int.from_bytes(request[-2:]), b""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
