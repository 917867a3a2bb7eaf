"""URLs as browsers resolve them, and the key that tells two spellings of one URL apart from two URLs."""

import re
from urllib.parse import quote_from_bytes

from ada_url import join_url, normalize_url

_UTF_QUERY = ("utf-8", "utf-16", "utf-32", "utf8")
_NON_ASCII = re.compile(r"[^\x00-\x7f]")


def resolve(href: str, base: str | None = None, encoding: str = "utf-8") -> str | None:
    """The absolute http(s) URL that a browser would request, without its fragment; else None.

    `encoding` is the page's: browsers encode a link's query in it, and its path in UTF-8.
    """
    if not href.isascii() and "?" in href and not encoding.startswith(_UTF_QUERY):
        head, _, query = href.partition("#")[0].partition("?")
        if query:
            href = f"{head}?{_NON_ASCII.sub(lambda m: _escape(m[0], encoding), query)}"
    try:
        url = join_url(base, href) if base else normalize_url(href)
    except ValueError:
        return None
    return url.partition("#")[0] if url.startswith(("http://", "https://")) else None


def _escape(character: str, encoding: str) -> str:
    try:
        return quote_from_bytes(character.encode(encoding), safe="!$&()*+,/:;=?@[\\]^`{|}")
    except UnicodeEncodeError:
        return f"%26%23{ord(character)}%3B"
