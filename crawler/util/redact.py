"""Keeps passwords and control characters out of what is printed, logged or stored."""

import re

MASK = "***"

_USERINFO = re.compile(r"(?<=://)\S{1,512}@")
_SECRET = "pass(?:word|wd)?|pwd|secret|token|key|sig(?:nature)?|auth|credential|properties"
_PARAMETER = re.compile(rf"([?&][\w.-]{{0,40}}(?:{_SECRET})=)[^&\s]*", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]+")


def without_secrets(text: str) -> str:
    """For a URL, or a message that may quote one."""
    return _PARAMETER.sub(rf"\1{MASK}", _USERINFO.sub(f"{MASK}@", text))


def is_secret_name(name: str) -> bool:
    return bool(re.search(rf"(?:{_SECRET}|cookie)s?$", name, re.IGNORECASE))


def one_line(text: object, length: int = 300) -> str:
    """Outside text made safe for a terminal or a log."""
    line = _CONTROL.sub(" ", str(text)).strip()
    return line if len(line) <= length else line[: length - 1] + "…"
