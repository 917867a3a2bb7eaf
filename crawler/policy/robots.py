"""robots.txt, as RFC 9309 reads it."""

import math
import re
from urllib.parse import quote

from protego import Protego
from w3lib.encoding import read_bom

from crawler import limits
from crawler.model.urls import resolve, take_credentials

_BROWSER_WORDS = frozenset(
    {"mozilla", "applewebkit", "khtml", "gecko", "chrome", "safari", "firefox", "version"}
)
_AGENT_LINE = re.compile(
    r"^[ \t]*+user[ -]?agent[ \t]*+:?[ \t]*+([\w-]+)[^\r\n]*", re.IGNORECASE | re.MULTILINE
)
_OTHER_THAN_SITEMAP = re.compile(r"^(?![ \t]*+site-?map).+", re.IGNORECASE | re.MULTILINE)
_SPACING = str.maketrans("\r\xa0\u3000", "\n  ")
_UNDECODED = re.compile("[\udc80-\udcff]")
_HIGH_OCTETS = re.compile(r"%[89a-fA-F][0-9a-fA-F]|[^\x00-\x7f]")


def robots_text(body: bytes) -> str:
    """The file's first 512 KiB, in whole lines. Bytes that are not UTF-8 are escaped, as a URL has them."""
    if len(body) > limits.ROBOTS_BYTES:
        body = body[: max(body.rfind(end, 0, limits.ROBOTS_BYTES) for end in (b"\n", b"\r")) + 1]
    if (encoding := read_bom(body)[0]) not in (None, "utf-8"):
        return body.decode(encoding or "", "replace").lstrip("\ufeff")
    # Part of a byte order mark is passed over too.
    text = body.lstrip(b"\xef\xbb\xbf").decode("utf-8", "surrogateescape")
    return _UNDECODED.sub(lambda byte: f"%{ord(byte[0]) - 0xDC00:02X}", text)


def _as_octets(text: str) -> str:
    """The RFC compares octets. Protego reads escapes as UTF-8, which makes all GBK alike, so they are doubled."""
    return _HIGH_OCTETS.sub(
        lambda found: quote(found[0], safe="%", errors="replace").upper().replace("%", "%25"), text
    )


def product_token(user_agent: str) -> str:
    """The name that sites address this agent by. One that poses as a browser is still `siftnet`."""
    names = re.findall(r"(?:^|compatible;\s*)([A-Za-z][\w-]*)", user_agent)
    return next((name.lower() for name in names if name.lower() not in _BROWSER_WORDS), "siftnet")


class Robots:
    def __init__(self, text: str, agent: str) -> None:
        # Protego matches a group whose name is the start of ours, and misses "siftnet/1.0"; the RFC compares
        # whole tokens. So each group is renamed to one of two names that cannot be confused.
        text = _AGENT_LINE.sub(
            lambda line: "User-agent: " + ("us" if line[1].lower() == agent.lower() else "other"),
            _OTHER_THAN_SITEMAP.sub(lambda line: _as_octets(line[0]), text.translate(_SPACING)),
        )
        self._rules = Protego.parse(text)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(_as_octets(url), "us")

    @property
    def crawl_delay(self) -> float:
        delay = self._rules.crawl_delay("us") or 0.0
        return min(delay, 86_400.0) if math.isfinite(delay) and delay > 0 else 0.0

    def sitemaps(self, base: str) -> list[str]:
        urls = (resolve(href, base) for href in self._rules.sitemaps)
        return list(dict.fromkeys(take_credentials(url)[0] for url in urls if url))
