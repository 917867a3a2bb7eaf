"""Zipped office files, unpacked under a limit."""

import zipfile
from io import BytesIO

from crawler.errors import PageError

PARTS = 20_000
BOUNDED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""The methods of which `zipfile` can inflate a part at a time."""


def unpacked(data: bytes, kind: str, most: int) -> BytesIO:
    """The archive with its text inflated, and its pictures and macros emptied. Stated sizes can lie."""
    copy, room = BytesIO(), most
    with zipfile.ZipFile(BytesIO(data)) as source, zipfile.ZipFile(copy, "w") as target:
        parts = {part.filename: part for part in source.infolist()}
        if len(parts) > PARTS:
            raise PageError(f"the {kind.upper()} file has more than {PARTS} parts")
        for name, part in parts.items():
            content = b""
            is_binary_sheet = name.startswith("xl/") and name.endswith(".bin") and "vba" not in name.lower()
            if name.endswith((".xml", ".rels")) or (is_binary_sheet and "/embeddings/" not in name):
                if part.compress_type not in BOUNDED:
                    raise zipfile.BadZipFile
                with source.open(part) as stream:
                    content = stream.read(room + 1)
                if (room := room - len(content)) < 0:
                    raise PageError(
                        f"the {kind.upper()} file unpacks to more than {most // 2**20} MiB of XML"
                    )
            target.writestr(name, content)
    return copy
