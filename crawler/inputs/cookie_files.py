"""Cookies as browsers export them: Netscape's cookies.txt, or an extension's JSON. No message quotes the file."""

import json
import re
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from crawler.errors import BadInputError
from crawler.inputs.files import read_text
from crawler.model.sites import address_of, site_of
from crawler.model.urls import name_of, resolve

_HTTP_ONLY = "#httponly_"
_DOMAIN = re.compile(r"[\w.:\[\]-]+")
_UNSENDABLE = re.compile(r"[\x00-\x1f\x7f;]")
_FLAGS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


class Cookie(NamedTuple):
    domain: str
    subdomains: bool
    path: str
    secure: bool
    expires: float
    """0 for one that lasts as long as the browser."""
    name: str
    value: str
    http_only: bool = False


def read_cookies(path: Path) -> list[Cookie]:
    """Those that have not expired."""
    text = read_text(path, "cookie file")
    try:
        cookies = list(_from_json(text) if text.lstrip().startswith(("[", "{")) else _from_lines(text))
    except ValueError as error:
        raise BadInputError(f"cannot read the cookie file {path}: {error}") from None
    if not cookies:
        raise BadInputError(f"the cookie file {path} holds no cookies; export it as cookies.txt or JSON")
    if live := [cookie for cookie in cookies if not 0 < cookie.expires < time.time()]:
        return live
    raise BadInputError(f"every cookie in {path} has expired; log in with the browser and export them again")


def for_site(cookies: list[Cookie], host: str) -> list[list[str]]:
    """The [URL, Set-Cookie] pairs of the host's site. An export holds every site's, and the rest stay in the file."""
    pairs = []
    for cookie in cookies:
        # Cookies know no ports.
        own = host if cookie.domain == name_of(host).strip("[]") else cookie.domain
        if site_of(own) == site_of(host) and (url := resolve(f"https://{own}/")):
            is_name = "." in cookie.domain and address_of(own) is None
            parts = [f"{cookie.name}={cookie.value}", f"Path={cookie.path}"]
            parts += [f"Domain={cookie.domain}"] * (cookie.subdomains and is_name)
            pairs.append(
                [url, "; ".join(parts + ["Secure"] * cookie.secure + ["HttpOnly"] * cookie.http_only)]
            )
    return pairs


def _cookie(
    place: str, domain: Any, subdomains: Any, path: Any, secure: Any, expires: Any, *rest: Any
) -> Cookie:
    name, value, http_only = rest
    domain = re.sub(r"^https?://|/$", "", str(domain).strip().lower())
    domain = name_of(domain) if domain.count(":") == 1 else domain
    flags = [_FLAGS.get(str(flag).strip().lower()) for flag in (subdomains, secure, http_only)]
    if not _DOMAIN.fullmatch(domain) or None in flags:
        raise ValueError(f"{place} is not a cookie: its domain, or one of its true-or-false fields, is wrong")
    name, value, path = str(name).strip(), str(value).strip(), str(path).strip() or "/"
    if _UNSENDABLE.search(name + value + path):
        raise ValueError(f"{place} holds a ';' or a control character, which no cookie can")
    subdomains = bool(flags[0]) or domain.startswith(".")
    ends = _seconds(expires, place)
    return Cookie(domain.strip(".[]"), subdomains, path, bool(flags[1]), ends, name, value, bool(flags[2]))


def _seconds(expires: Any, place: str) -> float:
    text = str(expires or "").strip()
    if text.lower() in ("", "session"):
        return 0.0
    try:
        is_date = re.match(r"\d{4}-", text)
        return datetime.fromisoformat(text).timestamp() if is_date else max(float(text), 0.0)
    except (ValueError, OverflowError):
        raise ValueError(f"{place} has an expiry that is neither Unix time nor an ISO date") from None


def _from_lines(text: str) -> Iterator[Cookie]:
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        http_only = line.lower().startswith(_HTTP_ONLY)
        if not line or (line.startswith("#") and not http_only):
            continue
        line = line[len(_HTTP_ONLY) :] if http_only else line
        # Editors and chat programs turn tabs into spaces, and trim the tab before an empty value.
        fields = line.split("\t") if line.count("\t") >= 5 else line.split(None, 6)
        if len(fields) not in (6, 7):
            raise ValueError(
                f"line {number} does not have the seven tab-separated fields of cookies.txt "
                "(domain, subdomains, path, secure, expiry, name, value)"
            )
        yield _cookie(f"line {number}", *[*fields, ""][:7], http_only)


def _from_json(text: str) -> Iterator[Cookie]:
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON (line {error.lineno}: {error.msg})") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    items = _lowered(data).get("cookies", [data]) if isinstance(data, dict) else data
    for number, item in enumerate(items if isinstance(items, list) else [items], 1):
        row = _lowered(item) if isinstance(item, dict) else {}
        if not {"domain", "name", "value"} <= row.keys():
            raise ValueError(f"cookie {number} lacks a domain, a name or a value")
        host_only = _FLAGS.get(str(row.get("hostonly", True)).lower())
        yield _cookie(
            f"cookie {number}",
            row["domain"],
            None if host_only is None else not host_only,
            row.get("path", "/"),
            row.get("secure", False),
            row.get("expirationdate") or row.get("expires") or row.get("expiry"),
            row["name"],
            row["value"],
            row.get("httponly", False),
        )


def _lowered(row: dict[str, Any]) -> dict[str, Any]:
    """Firefox's Cookie Quick Manager writes `Host raw`, `Name raw` and `Content raw`."""
    keys = {"host": "domain", "content": "value", "sendfor": "secure", "thisdomainonly": "hostonly"}
    plain = {re.sub(r"[\s_-]|raw$", "", key.lower()): value for key, value in sorted(row.items())}
    return {keys.get(key, key): value for key, value in plain.items() if value is not None}
