"""Takes a password or a session's id out of a page that repeats it."""

import base64
import html
import json
import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

from crawler.util.redact import MASK

_SESSION = re.compile(r"sess|sid|auth|token|login|ticket|jwt", re.IGNORECASE)
# Pages must repeat these, for their forms to work.
_FORM_TOKEN = re.compile(r"[cx]srf|verification", re.IGNORECASE)
_TOKEN_LENGTH = 12


def spellings(user: str, password: str, set_cookies: Iterable[str]) -> set[bytes]:
    """A password that could be any word or number of the page is left alone: masking it would ruin the text."""
    secrets = [base64.b64encode(f"{user}:{password}".encode()).decode()] if password else []
    if len(password) >= 12 or (len(password) >= 6 and not (password.isalpha() or password.isdigit())):
        secrets.append(password)
    for cookie in set_cookies:
        pair, _, attributes = cookie.partition(";")
        name, _, value = pair.partition("=")
        is_session = _SESSION.search(name) or "httponly" in attributes.lower()
        if is_session and len(value) >= _TOKEN_LENGTH and not _FORM_TOKEN.search(name):
            secrets.append(value.strip('" '))
    return {
        spelling.encode("utf-8", "replace")
        for secret in secrets
        for spelling in (
            secret,
            html.escape(secret),
            html.escape(secret, quote=False),
            quote(secret, safe=""),
            quote_plus(secret),
            json.dumps(secret)[1:-1],
        )
    }


def without(secrets: Iterable[bytes], body: bytes) -> bytes:
    for secret in sorted(secrets, key=len, reverse=True):
        body = body.replace(secret, MASK.encode())
    return body
