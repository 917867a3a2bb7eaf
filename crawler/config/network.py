"""The values of the options that say how hosts are reached: proxies, address ranges and certificates."""

import ipaddress
import re
import ssl
from typing import Annotated, Any
from urllib.parse import quote, urlsplit

from pydantic import AfterValidator, BeforeValidator

from crawler.config.login import VARIABLE
from crawler.model.urls import resolve
from crawler.util.redact import one_line

_SCHEMES = ("http", "https", "socks5", "socks5h")
# A comma or a space parts two proxies only after a port or before a scheme, since a password may hold one.
_BETWEEN = re.compile(r"(?<=[0-9/}])(?:[,;，；、]?\s+|[,;，；、](?![^,;，；、/:]*@))|[,;，；、\s](?=\w+://)")
_SELLERS_FORM = re.compile(r"([\w.-]+:[0-9]{1,5}):([^:@]+):(.+)")
PEM = re.compile(r"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----")


def proxy_url(typed: str) -> str:
    """Also takes `host:port`, and `host:port:user:password` as sellers of proxies write it."""
    if VARIABLE.search(typed):
        return typed
    scheme, _, rest = typed.partition("://") if "://" in typed else ("http", "", typed)
    if listed := _SELLERS_FORM.fullmatch(rest):
        rest = f"{quote(listed[2], safe='')}:{quote(listed[3], safe='')}@{listed[1]}"
    if (
        scheme.lower() not in _SCHEMES
        or resolve(f"http://{rest}") is None
        or not urlsplit(f"//{rest}").hostname
    ):
        raise ValueError("each must be an http://, https:// or socks5:// URL, or host:port")
    return f"{scheme.lower()}://{rest}"


def split_proxies(typed: str) -> list[str]:
    parts = (
        part.strip().strip(",;，；、\"'") for line in typed.splitlines() for part in _BETWEEN.split(line)
    )
    return [part for part in parts if part]


def _proxies(value: Any) -> Any:
    """One on each line, so that the option is text whether it names one or many."""
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        value = "\n".join(value)
    if not isinstance(value, str):
        return value
    if not (proxies := dict.fromkeys(map(proxy_url, split_proxies(value)))):
        raise ValueError("it names no proxy")
    return "\n".join(proxies)


def _networks(value: Any) -> Any:
    if not isinstance(value, str | list | tuple):
        return value
    networks = []
    for typed in re.findall(
        r"[^,;，；、\s]+", value if isinstance(value, str) else " ".join(map(str, value))
    ):
        try:
            networks.append(str(ipaddress.ip_network(typed, strict=False)))
        except ValueError:
            raise ValueError(
                f"'{one_line(typed, 60)}' is not a range of addresses such as 198.18.0.0/15"
            ) from None
    return networks


def _certificates(text: str) -> str:
    """Only the certificates are kept, so that a private key in the same file is never stored."""
    found = "\n".join(re.sub(r"\s*\n\s*", "\n", block) for block in PEM.findall(text))
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=found)
    except (ssl.SSLError, ValueError, TypeError):
        raise ValueError("it holds no certificate that can be read") from None
    return found


Proxies = Annotated[str, BeforeValidator(_proxies)]
Networks = Annotated[list[str], BeforeValidator(_networks)]
Certificates = Annotated[str, AfterValidator(_certificates)]
