"""What a response is, from its Content-Type and its first bytes, so that unwanted bodies are never read."""

import re
import zlib
from collections.abc import Sequence
from fnmatch import fnmatchcase

from crawler import limits
from crawler.html.file_names import MEDIA_TYPES, ending_of

HEAD_BYTES = 4096
DOCX = MEDIA_TYPES["docx"]
OLE = "application/x-ole-storage"
"""An old Office file, or a zipped one, whose first bytes do not say which program's it is."""
PACKAGE = "application/x-office-package"
WEB_PAGES = ("text/html", "application/xhtml+xml")
_OFFICE = [
    MEDIA_TYPES[kind] for kind in ("doc", "docx", "xls", "xlsx", "ppt", "pptx", "odt", "ods", "odp", "rtf")
]
DOCUMENTS = (*WEB_PAGES, "text/plain", "text/markdown", "application/pdf", *_OFFICE, OLE, PACKAGE)
DATA = ("*/json", "*+json", "*/xml", "*+xml", "*/javascript", "*/x-javascript", "*/x-json")
"""What the answer to a list's request may be."""

_UNTOLD = ("", "application/octet-stream", "binary/octet-stream", "application/unknown", "*/*")
_ANY_DOWNLOAD = (*_UNTOLD, "application/x-msdownload", "application/force-download", "application/x-download")
_SAME_KINDS = {"wps": "doc", "et": "xls", "dps": "ppt", "tsv": "csv"}
_NO_DOCUMENTS = ("msi", "msp", "msg", "db", "nupkg", "vsix", "appx")
"""These are packed as office files are."""
_SAVED_AS_TEXT = [MEDIA_TYPES[kind] for kind in ("doc", "xls", "csv")]
_NEVER_A_LISTING = (
    "image/",
    "audio/",
    "video/",
    "font/",
    "application/zip",
    "application/pdf",
    "application/vnd.",
)
_FIRST_MEMBER = rb"PK\x03\x04.{26}"
_OFFICE_PARTS = (
    rb"(?:\[Content_Types]|_rels/|docProps/|customXml/|xl/|ppt/|mimetype.{0,40}application/vnd.oasis)"
)
_SAVED_BY_OFFICE = re.compile(r"urn:schemas-microsoft-com:office|mso-application|^MIME-Version:", re.I)
_SIGNATURES = (
    (re.compile(rb"%PDF-"), "application/pdf"),
    (re.compile(rb"\x89PNG\r\n"), "image/png"),
    (re.compile(rb"\xff\xd8\xff"), "image/jpeg"),
    (re.compile(rb"GIF8[79]a"), "image/gif"),
    (re.compile(rb"RIFF....WEBP", re.DOTALL), "image/webp"),
    (re.compile(rb"RIFF....WAVE", re.DOTALL), "audio/wav"),
    (re.compile(rb"ID3[\x02-\x04]"), "audio/mpeg"),
    (re.compile(rb"OggS\0"), "audio/ogg"),
    (re.compile(rb"\0...ftyp", re.DOTALL), "video/mp4"),
    (re.compile(rb"\x1a\x45\xdf\xa3"), "video/webm"),
    (re.compile(rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), OLE),
    (re.compile(rb"\{\\rtf"), MEDIA_TYPES["rtf"]),
    (re.compile(_FIRST_MEMBER + rb"word/", re.DOTALL), DOCX),
    (re.compile(_FIRST_MEMBER + _OFFICE_PARTS, re.DOTALL), PACKAGE),
    (re.compile(rb"PK\x03\x04"), "application/zip"),
    (re.compile(rb"\x1f\x8b\x08"), "application/gzip"),
    (re.compile(rb"Rar!\x1a\x07"), "application/vnd.rar"),
    (re.compile(rb"7z\xbc\xaf\x27\x1c"), "application/x-7z-compressed"),
    (re.compile(rb"BZh\d1AY&SY"), "application/x-bzip2"),
    (re.compile(rb"\xfd7zXZ\0"), "application/x-xz"),
)
_ROOT = re.compile(
    r"\s*+(?:<\?.*?\?>\s*+|<!--.*?-->\s*+|<!DOCTYPE[^>\[]*+(?:\[.*?\]\s*)?>\s*+)*+<(?:[\w.-]+:)?(\w+)",
    re.I | re.S,
)
_XML_LISTINGS = {
    "urlset": "sitemap",
    "sitemapindex": "sitemap",
    "rss": "feed",
    "feed": "feed",
    "rdf": "feed",
    "entry": "feed",
}
# With sorted keys the version comes last, so an item's own fields count too.
_JSON_FEED = re.compile(
    r'"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org|"(?:feed_url|home_page_url)"\s*:'
    r'|"items"\s*:\s*\[.{0,1000}"content_(?:html|text)"\s*:',
    re.DOTALL,
)
_MEDIA_TYPE = re.compile(r"\s*([\w.+*-]{1,60}/[\w.+*-]{1,120})", re.ASCII)
_IMAGE_URL = re.compile(
    r"[^?#]*\.(?:a?png|jpe?g|jp2|jxl|gif|webp|avif|heic|bmp|ico|svgz?|tiff?)(?:[?#;!@]|$)", re.I
)
_OFFICE_LABEL = re.compile(r"ms-?(?:word|excel|powerpoint|works)|officedocument|opendocument")
_PATH_LINE = re.compile(r"/(?![/*])[^\s<>]*")
_URL_LINE = re.compile(r"https?://\S+", re.IGNORECASE)


def declared_type(content_type: str | None) -> str:
    """Empty for a header that names no media type."""
    found = _MEDIA_TYPE.match(content_type or "")
    return found[1].lower() if found else ""


def is_wanted(media_type: str, content_types: Sequence[str]) -> bool:
    return any(fnmatchcase(media_type, pattern) for pattern in content_types or DOCUMENTS)


def needs_a_look(declared: str, content_types: Sequence[str], url: str = "") -> bool:
    """False where the header alone shows that the body is not wanted.

    Download scripts label a PDF as an image, so that label is believed only if the URL agrees.
    """
    if (
        declared.startswith("image/")
        and is_wanted("application/pdf", content_types)
        and not _IMAGE_URL.match(url)
    ):
        return True
    if (
        declared.startswith("application/vnd.")
        and is_wanted(OLE, content_types)
        and _OFFICE_LABEL.search(declared)
    ):
        return True
    return is_wanted(declared, content_types) or not declared.startswith(_NEVER_A_LISTING)


def is_file(media_type: str) -> bool:
    """Whether such a body is no web page, plain text or data."""
    is_text = media_type.startswith("text/") and media_type != MEDIA_TYPES["csv"]
    is_data = media_type.endswith(("xml", "json", "javascript")) and not media_type.startswith("image/")
    return bool(media_type) and not (is_text or is_data)


def size_limit(head: bytes) -> int:
    """For a body that a user has saved."""
    media_type = media_type_of("text/html", head)
    return limits.FILE_BYTES if is_file(media_type) and "gzip" not in media_type else limits.BODY_BYTES


def media_type_of(declared: str, head: bytes, name: str = "", *, is_sent: bool = False) -> str:
    """The declared type, unless the bytes plainly say otherwise or nothing was declared.

    `name` tells apart the kinds that begin alike. `is_sent` is whether the server gave it, and not only the URL.
    """
    ending = ending_of(name)
    named = MEDIA_TYPES.get(_SAME_KINDS.get(ending, ending), "")
    for signature, media_type in () if head.startswith(b"<") else _SIGNATURES:
        if signature.match(head):
            if media_type in (OLE, PACKAGE) and ending in _NO_DOCUMENTS:
                return "application/octet-stream"
            if media_type in (OLE, PACKAGE, "application/zip"):
                return next((one for one in (declared, named) if one in _OFFICE), media_type)
            return media_type
    if named in _SAVED_AS_TEXT:
        text = _as_text(head)
        is_markup = text.lstrip().startswith("<")
        if named == MEDIA_TYPES["csv"] and not is_markup and "\0" not in text:
            return named
        # Many an "Export to Word" sends HTML. Under a mere URL, that may as well be an error page.
        if named != MEDIA_TYPES["csv"] and (is_sent or _SAVED_BY_OFFICE.search(text)):
            return named
    if is_sent and declared in _ANY_DOWNLOAD:
        declared = "text/plain" if named == "text/plain" else "application/octet-stream"
    if declared not in (*_UNTOLD, "application/xml", "text/xml"):
        return declared
    text = _as_text(head)
    root = _ROOT.match(text)
    if root and root[1].lower() == "html":
        return "text/html"
    if declared not in _UNTOLD:
        return declared
    if "\0" in text or (declared and not root):
        return "application/octet-stream"
    return "text/html" if "<" in text or not text else "text/plain"


def listing_kind(head: bytes) -> str | None:
    """`sitemap`, `feed`, `json_feed` or `text` for a file that lists URLs, gzipped or not; else None."""
    if head.startswith(b"\x1f\x8b"):
        try:
            head = zlib.decompressobj(wbits=31).decompress(head, HEAD_BYTES)
        except zlib.error:
            return None
    text = _as_text(head[:HEAD_BYTES])
    if root := _ROOT.match(text):
        return _XML_LISTINGS.get(root[1].lower())
    if text.lstrip().startswith("{"):
        return "json_feed" if _JSON_FEED.search(text) else None
    lines = [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]
    urls = sum(bool(_URL_LINE.fullmatch(line)) for line in lines)
    paths = sum(bool(_PATH_LINE.fullmatch(line)) for line in lines)
    return "text" if (urls or paths == len(lines) > 0) and 3 * (urls + paths) >= 2 * len(lines) else None


def _as_text(head: bytes) -> str:
    """Enough of a decoding to see markup in."""
    return head.decode("utf-16" if head.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", "replace")
