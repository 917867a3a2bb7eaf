"""Reads the files that a user saved: lists and rules as text, and pages as bytes."""

import gzip
import sys
import zlib
from collections.abc import Callable
from contextlib import nullcontext
from io import BytesIO
from pathlib import Path

from crawler import limits
from crawler.config import saved_text
from crawler.errors import BadInputError, PageError
from crawler.html.sniff import HEAD_BYTES, size_limit

FILE_BYTES = 256 * 2**20
_SPREADSHEETS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_text(path: Path, what: str, decode: Callable[[bytes], str] = saved_text.decode) -> str:
    """The file's text with `\\n` line ends. `what` names the file's role in errors."""
    try:
        with path.open("rb") as file:
            data = file.read(FILE_BYTES + 1)
        if len(data) > FILE_BYTES:
            raise BadInputError(f"larger than {FILE_BYTES >> 20} MiB")
        if data.startswith(_SPREADSHEETS) or "\0" in (text := decode(data)):
            raise BadInputError("not text: save it as plain text or CSV, in UTF-8")
    except OSError as error:
        raise BadInputError(f"cannot read the {what} {path}: {error.strerror}") from None
    except (BadInputError, PageError) as error:
        raise BadInputError(f"the {what} {path} is {error}") from None
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def read_body(path: Path) -> bytes:
    """A saved page, gzipped or not. `-` is standard input."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            data = file.read(HEAD_BYTES)
            most = size_limit(data)
            data += file.read(most + 1 - len(data))
        if data.startswith(b"\x1f\x8b") and len(data) <= limits.BODY_BYTES:
            data = gzip.GzipFile(fileobj=BytesIO(data)).read(limits.BODY_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise PageError(getattr(error, "strerror", None) or str(error)) from None
    if len(data) > most:
        raise PageError(f"the page is larger than {most >> 20} MiB")
    return data
