"""Names and values as a request, by the HTML standard's rules for submitting a form."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote_plus

from w3lib.encoding import resolve_encoding

from crawler.model.urls import digest

URLENCODED = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
PLAIN = "text/plain"
_LINE_END = re.compile(r"\r\n?|\n")


class Submission(NamedTuple):
    method: str
    url: str
    body: bytes | None = None
    content_type: str | None = None

    @property
    def request(self) -> dict[str, Any]:
        """As an `Entry` carries it: empty for a GET."""
        if self.body is None:
            return {}
        request = {"method": self.method, "headers": {"Content-Type": self.content_type}}
        try:
            return request | {"body": self.body.decode()}
        except UnicodeDecodeError:
            return request | {"body": self.body.decode("latin-1"), "codec": "latin-1"}

    def request_with(self, headers: Mapping[str, str] | None) -> dict[str, Any]:
        request = self.request
        return request | {"headers": request.get("headers", {}) | dict(headers)} if headers else request


def sending_encoding(label: str | None) -> str | None:
    """The codec that a browser sends a form in, for an encoding's label; None if the label is unknown."""
    codec = resolve_encoding(label) if label else None
    return "utf-8" if codec and codec.startswith("utf") else codec


def encode(
    method: str,
    action: str,
    pairs: Sequence[tuple[str, str]],
    encoding: str = "utf-8",
    enctype: str = URLENCODED,
) -> Submission:
    """A GET replaces the action's query. A character that the encoding lacks goes as `&#number;`."""

    def raw(text: str) -> bytes:
        return _LINE_END.sub("\r\n", text).encode(encoding, "xmlcharrefreplace")

    def quoted(text: str) -> str:
        return quote_plus(raw(text), safe="*").replace("~", "%7E")

    if method == "POST" and enctype == PLAIN:
        return Submission(method, action, raw("".join(f"{name}={value}\n" for name, value in pairs)), PLAIN)
    if method == "POST" and enctype == MULTIPART:
        # Made from the content, so that the same values are the same request, and no value can hold it.
        boundary = f"----{digest(repr(list(pairs)))}"
        parts = [
            raw(f'--{boundary}\nContent-Disposition: form-data; name="{_part_name(name)}"\n\n')
            + raw(value)
            + b"\r\n"
            for name, value in pairs
        ]
        body = b"".join(parts) + raw(f"--{boundary}--\n")
        return Submission(method, action, body, f"{MULTIPART}; boundary={boundary}")
    query = "&".join(f"{quoted(name)}={quoted(value)}" for name, value in pairs)
    if method == "POST":
        return Submission(method, action, query.encode(), URLENCODED)
    return Submission("GET", action.partition("?")[0] + (f"?{query}" if query else ""))


def _part_name(name: str) -> str:
    return _LINE_END.sub("%0D%0A", name).replace('"', "%22")
