"""Reads a text file that a user saved."""

from pathlib import Path

from crawler.errors import BadInputError, PageError
from crawler.parsing.page import Page

FILE_BYTES = 256 * 2**20


def read_text(path: Path, what: str) -> str:
    """The file's text with `\\n` line ends. `what` names the file's role in errors."""
    try:
        with path.open("rb") as file:
            data = file.read(FILE_BYTES + 1)
        if len(data) > FILE_BYTES:
            raise BadInputError(f"the {what} {path} is larger than {FILE_BYTES >> 20} MiB")
        text = Page(data).text
    except OSError as error:
        raise BadInputError(f"cannot read the {what} {path}: {error.strerror}") from None
    except PageError:
        text = "\0"
    if "\0" in text:
        raise BadInputError(f"the {what} {path} is not text: save it as plain text or CSV, in UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
