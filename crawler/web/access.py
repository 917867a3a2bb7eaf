"""Who may use the server: by which names it is reached, and with which token."""

import hmac
import ipaddress
import re
import secrets
import time
from dataclasses import dataclass, field

from crawler.errors import BadInputError
from crawler.util.redact import one_line

SESSION_SECONDS = 7 * 86_400
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d{1,5})?")


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


def name_in(host: str) -> str | None:
    """The name or address in a Host header."""
    found = _HOST.fullmatch(host.lower())
    return found and (found[1] or found[2])


@dataclass(frozen=True)
class Access:
    token: str | None = field(default=None, repr=False)
    names: frozenset[str] = frozenset()

    @classmethod
    def check(cls, host: str, token: str | None, names: list[str]) -> "Access":
        """The access for a server that listens on `host`. Raises if others could reach it with no token."""
        token = (token or "").strip() or None
        if token and not re.fullmatch(r"[!-~]{1,512}", token):
            raise BadInputError("bad token: use up to 512 ASCII letters, digits and signs, with no space")
        if not token and (names or not is_loopback(host)):
            reach = "--allow-host" if is_loopback(host) else f"listening on '{one_line(host, 80)}'"
            raise BadInputError(f"{reach} lets other machines in, so it needs a token: set CRAWLER_TOKEN")
        if bad := [name for name in names if not name_in(name)]:
            raise BadInputError(
                f"bad --allow-host '{one_line(bad[0], 80)}': give a name such as crawl.example.org"
            )
        return cls(token, frozenset(filter(None, map(name_in, [host, *names]))))

    def knows(self, host: str) -> bool:
        """Another site can point a name of its own at this server, but cannot pose as an address."""
        name = name_in(host)
        if name is None:
            return False
        return is_loopback(name) or (bool(self.token) and (name in self.names or _address(name) is not None))

    def is_token(self, given: str) -> bool:
        return bool(self.token) and _same(given.strip(), self.token or "")

    def new_session(self) -> str:
        """A cookie's value. It proves that the token was known, and does not hold it."""
        return self._signed(f"{int(time.time()) + SESSION_SECONDS}.{secrets.token_hex(8)}")

    def is_session(self, value: str) -> bool:
        return _same(value, self._signed(value.rpartition(".")[0])) and int(value.split(".")[0]) > time.time()

    def feed_key(self, path: str) -> str:
        """Lets a feed reader, which can send no token, read that one address."""
        return hmac.digest(_bytes(self.token or ""), _bytes(f"feed {path}"), "sha256").hex()[:32]

    def is_feed_key(self, path: str, given: str) -> bool:
        return path.endswith("/feed.atom") and _same(given, self.feed_key(path))

    def _signed(self, until: str) -> str:
        signature = hmac.digest(_bytes(self.token or ""), _bytes(f"session until {until}"), "sha256")
        return f"{until}.{signature.hex()}"


def _bytes(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(_bytes(one), _bytes(other))
