"""A zip's members, each under its name."""

import time
import zipfile
import zlib
from contextvars import ContextVar
from dataclasses import dataclass, field
from io import BytesIO

from crawler.errors import PageError
from crawler.extraction.files.packages import BOUNDED
from crawler.extraction.files.parts import Part, document_of, headline
from crawler.html.file_names import MEDIA_TYPES, decode_name, ending_of, tidy_name
from crawler.html.page import Page
from crawler.html.sniff import HEAD_BYTES, media_type_of
from crawler.model.document import Document

MEMBERS, UNPACKED_BYTES, DEPTH, SECONDS = 1000, 200 * 2**20, 3, 15
_WARNINGS = 20
_IS_ENCRYPTED, _IS_UTF8 = 0x1, 0x800
_TEXTS = {"txt": "text/plain", "md": "text/plain", "htm": "text/html", "html": "text/html"}
_LARGEST_TEXT = 10 * 2**20


@dataclass
class _Room:
    """What is left for a zip and the zips inside it."""

    size: int = UNPACKED_BYTES
    depth: int = DEPTH
    until: float = field(default_factory=lambda: time.monotonic() + SECONDS)


_ROOM: ContextVar[_Room | None] = ContextVar("room", default=None)


def parse_zip(data: bytes) -> Document:
    room, parts, warnings = _ROOM.get() or _Room(), list[Part](), list[str]()
    if not room.depth:
        raise PageError(f"zips are read {DEPTH} deep")
    mark = _ROOM.set(room)
    room.depth -= 1
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            members = [
                one for one in archive.infolist() if not one.is_dir() and "__MACOSX/" not in one.filename
            ]
            for member in members[:MEMBERS]:
                name = _name_of(member)
                parts.append(headline(2, name))
                try:
                    inner = _read(archive, member, name, room)
                except PageError as error:
                    warnings.append(f"{name} was not read: {error}")
                    continue
                text = "\n\n".join(filter(None, (inner.title, inner.text)))
                parts.append(Part(text, inner.markdown, inner.html))
                warnings += (f"{name}: {one}" for one in inner.warnings if not one.startswith("thin text"))
    finally:
        room.depth += 1
        _ROOM.reset(mark)
    document = document_of("zip", None, parts)
    document.warnings = warnings[:_WARNINGS]
    if len(warnings) > _WARNINGS:
        document.warnings.append(f"and {len(warnings) - _WARNINGS} more warnings about its members")
    if len(members) > MEMBERS:
        document.warnings.append(f"only the first {MEMBERS} of its {len(members)} members were read")
    return document


def _name_of(member: zipfile.ZipInfo) -> str:
    """Without the flag, `zipfile` takes the name's bytes for DOS's code page, which Windows in China does not use."""
    if member.flag_bits & _IS_UTF8:
        return tidy_name(member.filename)
    try:
        return tidy_name(decode_name(member.orig_filename.encode("cp437"), western="cp437"))
    except UnicodeEncodeError:
        return tidy_name(member.filename)


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str, room: _Room) -> Document:
    from crawler.extraction import extract_page

    if member.flag_bits & _IS_ENCRYPTED:
        raise PageError("it needs a password")
    if member.compress_type not in BOUNDED:
        raise PageError("it is packed with a rare method")
    if time.monotonic() > room.until:
        raise PageError(f"a zip is read for at most {SECONDS} s")
    try:
        with archive.open(member) as stream:
            head = stream.read(HEAD_BYTES)
            declared = _TEXTS.get(ending_of(name), "application/octet-stream")
            media_type = media_type_of(declared, head, name, is_sent=True)
            if media_type.startswith("image/") or media_type in (
                "application/octet-stream",
                MEDIA_TYPES["rar"],
            ):
                raise PageError("Siftnet reads no file of its kind")
            # `zipfile` stops at the stated size, and then finds the checksum wrong if that was a lie.
            if member.file_size > room.size:
                raise PageError(f"the zip unpacks to more than {UNPACKED_BYTES >> 20} MiB")
            if media_type.startswith("text/") and member.file_size > _LARGEST_TEXT:
                raise PageError(f"it is a text of more than {_LARGEST_TEXT >> 20} MiB")
            room.size -= member.file_size
            body = head + stream.read(member.file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
        raise PageError("it is damaged") from None
    return extract_page(Page(body, content_type=media_type))
