"""HTTP authentication: Basic (RFC 7617) and Digest (RFC 7616)."""

import base64
import hashlib
import re
import secrets
from collections.abc import Sequence

from crawler.model.urls import split

_PART = re.compile(r'([\w-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?')
_HASHES = {"MD5": "md5", "SHA-256": "sha256", "SHA-512-256": "sha512_256"}

Challenge = dict[str, str]
"""Its parameters, with the scheme in lower case under the empty name."""


def best_challenge(headers: Sequence[str]) -> Challenge | None:
    """From the WWW-Authenticate values; None if they offer neither scheme."""
    challenges: list[Challenge] = []
    for part in _PART.finditer(", ".join(headers)[:8192]):
        if part[2] is None and part[3] is None:
            challenges.append({"": part[1].lower()})
        elif challenges:
            challenges[-1][part[1].lower()] = part[3] if part[2] is None else re.sub(r"\\(.)", r"\1", part[2])
    digests = (c for c in challenges if c[""] == "digest" and "nonce" in c and _hash_name(c))
    return next(digests, None) or next((c for c in challenges if c[""] == "basic"), None)


def _hash_name(challenge: Challenge) -> str | None:
    if "auth" not in re.split(r"[,\s]+", challenge.get("qop", "auth")):
        return None
    return _HASHES.get(challenge.get("algorithm", "MD5").upper().removesuffix("-SESS"))


def authorization(challenge: Challenge, user: str, password: str, method: str, url: str, count: int) -> str:
    """`count` is how many requests have answered this challenge, this one included."""
    if challenge[""] == "basic":
        return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()

    def hashed(*parts: str) -> str:
        return hashlib.new(_hash_name(challenge) or "", ":".join(parts).encode()).hexdigest()

    _, _, path, query = split(url)
    uri, realm, nonce = path + (f"?{query}" if query else ""), challenge.get("realm", ""), challenge["nonce"]
    number, own_nonce, algorithm = f"{count:08x}", secrets.token_hex(8), challenge.get("algorithm", "MD5")
    key = hashed(user, realm, password)
    if algorithm.lower().endswith("-sess"):
        key = hashed(key, nonce, own_nonce)
    quality = (number, own_nonce, "auth") if "qop" in challenge else ()
    quoted = {"username": user, "realm": realm, "nonce": nonce, "uri": uri}
    quoted["response"] = hashed(key, nonce, *quality, hashed(method, uri))
    if "opaque" in challenge:
        quoted["opaque"] = challenge["opaque"]
    parts = ['{}="{}"'.format(name, re.sub(r'(["\\])', r"\\\1", value)) for name, value in quoted.items()]
    parts += [f"algorithm={algorithm}"] + [f'qop=auth, nc={number}, cnonce="{own_nonce}"'] * bool(quality)
    return "Digest " + ", ".join(parts)
