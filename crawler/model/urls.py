"""URLs as browsers resolve them, and the key that tells two spellings of one URL apart from two URLs."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Collection
from urllib.parse import quote_from_bytes, unquote, unquote_to_bytes

from ada_url import join_url, normalize_url

_UTF_QUERY = ("utf-8", "utf-16", "utf-32", "utf8")
_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_PARTS = re.compile(r"([^:/]+)://(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?(#.*)?", re.DOTALL)
_ESCAPE = re.compile(r"%([0-9a-fA-F]{2})?")
_UNRESERVED = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~")
_PATH_SESSION = re.compile(
    r";(?:jsessionid|phpsessid|sessionid|sid)=[^/;]*|/\((?:[AFS]\(\w{16,}\))+\)(?=/)", re.I
)
# Names such as `sid` also number stories and shops, so they go only when the value is a token.
_NOISE_PARAMETER = re.compile(
    r"(?:utm_\w+|[gdy]clid|gclsrc|[gw]braid|gad_source|srsltid|fbclid|msclkid|ttclid|twclid|igshid|mc_[ce]id|_ga|_gl"
    r"|_hsenc|_hsmi|mkt_tok|(?:pk|mtm)_(?:campaign|source|medium|kwd)|spm|spm_id_from|bd_vid"
    r"|jsessionid|phpsessid|aspsessionid\w*|asp\.net_sessionid|cfid|cftoken|oscsid|zenid)(?:=.*)?"
    r"|(?:sid|sessid|session_?id)=(?=.*[a-z])(?=.*\d)[\w.-]{16,}"
    r"|(?:sessid|session_?id)=(?:\d{9,}|(?=.*\d)(?=.*(?-i:[A-Z]))\w{6,}|(?=.*\d)(?=.*[a-f])[\da-f]{6,})",
    re.IGNORECASE,
)
AMBIGUOUS = ("sid", "sessid", "sessionid", "session_id", "cfid")
_AMBIGUOUS_PAIR = re.compile(rf"[?&;]({'|'.join(AMBIGUOUS)})=[^&;/?#]*", re.IGNORECASE)


def resolve(href: str, base: str | None = None, encoding: str = "utf-8") -> str | None:
    """The absolute http(s) URL that a browser would request, without its fragment; else None.

    `encoding` is the page's: browsers encode a link's query in it, and its path in UTF-8.
    """
    if not href.isascii() and "?" in href and not encoding.startswith(_UTF_QUERY):
        rest, mark, _ = href.partition("#")
        head, _, query = rest.partition("?")
        if query:
            href = f"{head}?{_NON_ASCII.sub(lambda m: _escape(m[0], encoding), query)}{mark}"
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


def split(url: str) -> tuple[str, str, str, str]:
    """Scheme, host (with its port), path and query of a resolved URL."""
    scheme, _, host, path, query, _ = _parts(url)
    return scheme, host, path, query


def _parts(url: str) -> tuple[str, ...]:
    match = _PARTS.fullmatch(url)
    if match is None:
        raise ValueError(f"not an absolute URL: {url!r}")
    return match.groups("")


def host_of(url: str) -> str:
    """The host with its port, unless that is the scheme's own: the unit of politeness and of `scope=host`."""
    return _parts(url)[2]


def origin_of(url: str) -> str:
    scheme, host, _, _ = split(url)
    return f"{scheme}://{host}"


def name_of(host: str) -> str:
    """A host without its port."""
    return host if host.endswith("]") else host.rsplit(":", 1)[0]


def take_credentials(url: str) -> tuple[str, str]:
    """The URL without its `user:password@`, and that part."""
    if "@" not in url:
        return url, ""
    credentials = _parts(url)[1]
    return (url.replace(f"{credentials}@", "", 1) if credentials else url), credentials


def basic_authorization(credentials: str) -> str:
    """The Authorization header for a URL's `user:password`."""
    pair = unquote_to_bytes(credentials if ":" in credentials else f"{credentials}:")
    return f"Basic {b64encode(pair).decode()}"


def ambiguous_params(url: str) -> list[str]:
    """The names, in lower case, of the parameters that `url_key` drops though they may tell pages apart."""
    found = [(pair[0], pair[1].lower()) for pair in _AMBIGUOUS_PAIR.finditer(url)]
    return sorted(
        {
            name
            for pair, name in found
            if _PATH_SESSION.fullmatch(pair) or _NOISE_PARAMETER.fullmatch(pair[1:])
        }
    )


def without_param(url: str, name: str) -> str:
    path, _, query = url.partition("?")
    query = "&".join(pair for pair in query.split("&") if _name_in(pair) != name)
    return re.sub(rf"(?i);{re.escape(name)}=[^/;]*", "", path) + (f"?{query}" if query else "")


def _name_in(pair: str) -> str:
    return unquote(pair.lstrip(";").partition("=")[0]).lower()


def url_key(url: str, keep: Collection[str] = (), drop: Collection[str] = ()) -> str:
    """What is left of a resolved URL when its spelling, session ids and tracking parameters are set aside.

    The key is for telling URLs apart and is never requested. `keep` and `drop` overrule it, by names in lower case.
    """
    scheme, _, host, path, query, fragment = _parts(url)
    if "%" in url:
        path, query = _ESCAPE.sub(_respell, path), _ESCAPE.sub(_respell, query)
    if ";" in path or "(" in path:
        path = re.sub(r";[^/;]*", lambda found: "" if _name_in(found[0]) in drop else found[0], path)
        path = _PATH_SESSION.sub(lambda found: found[0] if _name_in(found[0]) in keep else "", path)
    if query:
        pairs = [
            pair
            for pair in query.split("&")
            if pair and (not _NOISE_PARAMETER.fullmatch(pair) or (keep and _name_in(pair) in keep))
        ]
        pairs = [pair for pair in pairs if _name_in(pair) not in drop] if drop else pairs
        # The sort is stable: the order of one name's values can matter.
        query = "&".join(sorted(pairs, key=lambda pair: pair.partition("=")[0]))
    route = route_of(fragment)
    return f"{scheme}://{host}{path or '/'}{'?' if query else ''}{query}{route}"


def route_of(url: str) -> str:
    """The fragment, if a script takes it for a page's address, as in `#/guide`. `#/` alone is the page itself."""
    fragment = url.partition("#")[2].partition("#")[0].strip()
    return f"#{fragment}" if fragment.startswith(("/", "!")) and fragment.strip("/!") else ""


def with_route(url: str, href: str) -> str:
    """Gives a resolved URL back the route that `href` had."""
    route = route_of(href)
    return join_url(url, route) if route else url


def _respell(escape: re.Match[str]) -> str:
    if escape[1] is None:
        return "%25"
    character = chr(int(escape[1], 16))
    return character if character in _UNRESERVED else escape[0].upper()


def digest(*parts: str) -> str:
    """A 128-bit hash in hex, for ids."""
    return hashlib.blake2b("\0".join(parts).encode("utf-8", "replace"), digest_size=16).hexdigest()
