"""One connection's bytes.

asyncio's own StreamReader drops what it holds when the peer resets, and cannot tell whether it holds anything.
"""

import asyncio
import socket
import ssl
from typing import Self

_BUFFER_BYTES = 2**19


class Stream(asyncio.Protocol):
    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected
        self._transport: asyncio.Transport
        self._waiter: asyncio.Future[None] | None = None
        self._is_paused = False
        self.buffer = bytearray()
        self.received = 0
        self.is_closed = False
        self.was_reset = False

    @classmethod
    async def over(cls, connected: socket.socket) -> Self:
        stream = cls(connected)
        stream._transport, _ = await asyncio.get_running_loop().create_connection(
            lambda: stream, sock=connected
        )
        return stream

    async def start_tls(self, context: ssl.SSLContext, name: str) -> None:
        # What came before the handshake is not protected by it.
        self.buffer.clear()
        if self.is_closed:
            raise ConnectionResetError
        loop = asyncio.get_running_loop()
        secured = await loop.start_tls(self._transport, self, context, server_hostname=name.removesuffix("."))
        if secured is None:
            raise ConnectionResetError
        self._transport = secured

    @property
    def certificate(self) -> bytes:
        found: bytes = self._transport.get_extra_info("ssl_object").getpeercert(binary_form=True)
        return found

    @property
    def is_quiet(self) -> bool:
        """Whether it is open with nothing to read, not even what the event loop has yet to notice."""
        if self.is_closed or self.buffer or self._transport.get_write_buffer_size():
            return False
        try:
            self._socket.recv(1, socket.MSG_PEEK)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def write(self, data: bytes) -> None:
        self._transport.write(data)

    def take(self, most: int) -> bytes:
        data = bytes(self.buffer[:most])
        del self.buffer[:most]
        return data

    async def fill(self, seconds: float | None = None) -> bool:
        """Waits for more bytes. False if the connection or the time ends first."""
        before = self.received
        if not self.is_closed and seconds != 0:
            if self._is_paused:
                self._is_paused = False
                self._transport.resume_reading()
            loop = asyncio.get_running_loop()
            self._waiter = loop.create_future()
            timer = None if seconds is None else loop.call_later(seconds, self._wake)
            try:
                await self._waiter
            finally:
                if timer:
                    timer.cancel()
        return self.received > before

    def close(self) -> None:
        self.is_closed = True
        self._transport.abort()

    def data_received(self, data: bytes) -> None:
        self.buffer += data
        self.received += len(data)
        if len(self.buffer) > _BUFFER_BYTES and not self._is_paused:
            self._is_paused = True
            self._transport.pause_reading()
        self._wake()

    def eof_received(self) -> None:
        self.is_closed = True
        self._wake()

    def connection_lost(self, exc: Exception | None) -> None:
        self.was_reset = exc is not None and not self.is_closed
        self.eof_received()

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)
