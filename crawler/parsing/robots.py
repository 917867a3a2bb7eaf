"""robots.txt, as RFC 9309 reads it."""

import math
import re

from protego import Protego
from w3lib.encoding import read_bom

from crawler import limits
from crawler.urls import resolve, take_credentials

_BROWSER_WORDS = frozenset(
    {"mozilla", "applewebkit", "khtml", "gecko", "chrome", "safari", "firefox", "version"}
)
_AGENT_LINE = re.compile(
    r"^[ \t]*+user[ -]?agent[ \t]*+:?[ \t]*+([\w-]+)[^\r\n]*", re.IGNORECASE | re.MULTILINE
)


def robots_text(body: bytes) -> str:
    """The file's first 512 KiB, in whole lines."""
    if len(body) > limits.ROBOTS_BYTES:
        body = body[: limits.ROBOTS_BYTES].rpartition(b"\n")[0]
    return body.decode(read_bom(body)[0] or "utf-8", "replace").lstrip("\ufeff\ufffd")


def product_token(user_agent: str) -> str:
    """The name that sites address this agent by. One that poses as a browser is still `siftnet`."""
    names = re.findall(r"(?:^|compatible;\s*)([A-Za-z][\w-]*)", user_agent)
    return next((name.lower() for name in names if name.lower() not in _BROWSER_WORDS), "siftnet")


class Robots:
    def __init__(self, text: str, agent: str) -> None:
        # Protego matches a group whose name is any part of ours, and misses "siftnet/1.0"; the RFC compares
        # whole tokens. So each group is renamed to one of two names that cannot be confused.
        text = _AGENT_LINE.sub(
            lambda line: "User-agent: " + ("us" if line[1].lower() == agent.lower() else "other"),
            text.replace("\r", "\n"),
        )
        self._rules = Protego.parse(text)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, "us")

    @property
    def crawl_delay(self) -> float:
        delay = self._rules.crawl_delay("us") or 0.0
        return min(delay, 86_400.0) if math.isfinite(delay) and delay > 0 else 0.0

    def sitemaps(self, base: str) -> list[str]:
        urls = (resolve(href, base) for href in self._rules.sitemaps)
        return list(dict.fromkeys(take_credentials(url)[0] for url in urls if url))
