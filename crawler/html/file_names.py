"""What a downloaded file is called, and what its name's ending says."""

import re
from email.errors import HeaderParseError
from email.header import decode_header
from urllib.parse import parse_qsl, unquote_to_bytes

_OOXML = "application/vnd.openxmlformats-officedocument."
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument."
MEDIA_TYPES = {
    "pdf": "application/pdf",
    "doc": "application/msword",
    "docx": _OOXML + "wordprocessingml.document",
    "xls": "application/vnd.ms-excel",
    "xlsx": _OOXML + "spreadsheetml.sheet",
    "ppt": "application/vnd.ms-powerpoint",
    "pptx": _OOXML + "presentationml.presentation",
    "odt": _OPEN_DOCUMENT + "text",
    "ods": _OPEN_DOCUMENT + "spreadsheet",
    "odp": _OPEN_DOCUMENT + "presentation",
    "rtf": "application/rtf",
    "csv": "text/csv",
    "zip": "application/zip",
    "rar": "application/vnd.rar",
    "7z": "application/x-7z-compressed",
    "txt": "text/plain",
    "jpg": "image/jpeg",
    "png": "image/png",
    "gif": "image/gif",
    "webp": "image/webp",
    "svg": "image/svg+xml",
}
"""By the usual ending of each kind."""
ENDINGS = {media_type: ending for ending, media_type in MEDIA_TYPES.items()}
DOCUMENT_ENDINGS = (
    "pdf|doc[xm]?|dotx?|wps|xls[xmb]?|et|pptx?|ppsx?|dps|od[tsp]|rtf|csv|tsv|zip|rar|7z|ofd|dwg|caj|ceb|epub"
)
"""A link with one of these leads to an attachment. One with the next does only if the page says so."""
OTHER_ENDINGS = "txt|xml|json|jpe?g|png|gif|webp|bmp|svg|tiff?|gz|tgz"

_NAME = re.compile(rf"(.*\.(?:{DOCUMENT_ENDINGS}|{OTHER_ENDINGS}))(?![\w./-])", re.I | re.S | re.A)
_PARAMETER = re.compile(r"""(?<![\w-])filename(\*?)\s*=\s*(?:"((?:\\.|[^"\\])*+)"|([^;]*))""", re.I)
_ESCAPE = re.compile(rb"%[0-9a-fA-F]{2}")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ALPHABETS = (
    "\xc0-\u021b\u0300-\u030c",
    "\u0386-\u03ce",
    "\u0400-\u045f\u0490\u0491",
    "\u0531-\u0587",
    "\u05d0-\u05ea",
    "\u060c-\u06f9",
)
_ONE_SCRIPT = re.compile("|".join([".*[^\0-\u07ff].*", *(f"[\0-\xbf{one}]*" for one in _ALPHABETS)]), re.S)
_LONGEST = 200


def ending_of(name: str | None) -> str:
    return found[1].lower() if (found := re.search(r"\.([A-Za-z0-9]{1,8})$", name or "")) else ""


def name_in_header(disposition: str | None) -> str | None:
    """From Content-Disposition, in which each character stands for one byte. `filename*` wins, as RFC 6266 says."""
    for found in sorted(_PARAMETER.finditer(disposition or ""), key=lambda found: not found[1]):
        # A backslash is also a Windows path's separator, and the second byte of some GBK characters.
        value = found[3].strip().strip('"') if found[2] is None else found[2].replace('\\"', '"')
        data, charset = value.encode("latin-1", "replace"), None
        if extended := re.match(rb"([\w-]+)'[\w-]*'(.*)" if found[1] else rb"(?i)(utf-8)''(.*)", data):
            charset, data = extended[1].decode(), extended[2]
        elif data.startswith(b"=?"):
            try:
                word, charset = decode_header(value)[0]
                data = word if isinstance(word, bytes) else data
            except HeaderParseError:
                pass
        if extended or _ESCAPE.search(data):
            # Java's URLEncoder, which most such servers use, writes a space as a plus.
            data = unquote_to_bytes(data if extended or b"%20" in data else data.replace(b"+", b" "))
        if name := tidy_name(re.split(r"[/\\]", decode_name(data, charset))[-1]):
            return name
    return None


def decode_name(data: bytes, charset: str | None = None, western: str = "cp1252") -> str:
    """UTF-8, else GBK, else a Western encoding."""
    # An accented letter followed by a plain one is valid GBK too, but Chinese has high bytes in pairs.
    chinese = "gb18030" if re.search(rb"[\x81-\xfe]{2}", data) else None
    # A short name in GBK can be valid UTF-8, and then spells a jumble of alphabets.
    is_jumble = chinese and not _ONE_SCRIPT.fullmatch(data.decode("utf-8", "ignore"))
    for encoding in filter(None, (charset, *((chinese, "utf-8") if is_jumble else ("utf-8", chinese)))):
        try:
            return data.decode(encoding)
        except (LookupError, ValueError):
            continue
    return data.decode(western, "replace")


def tidy_name(name: str) -> str:
    name = " ".join(_UNPRINTABLE.sub(" ", name).split())
    return name if len(name) <= _LONGEST else name[: _LONGEST - 10] + name[-10:]


def name_in_text(text: str) -> str | None:
    """The file's name in a link's text such as "plan.pdf (2 MB)", if it has one with its ending."""
    found = _NAME.match(text[:300])
    return tidy_name(found[1]) if found and "://" not in found[1] else None


def name_in_url(url: str) -> str:
    """The last step of the path, or a parameter that names a file."""
    path, _, query = url.partition("#")[0].partition("?")
    step = path.rpartition("/")[2].partition(";")[0]
    values = [value.encode("latin-1", "replace") for _, value in parse_qsl(query, encoding="latin-1")]
    names = [tidy_name(decode_name(one).rpartition("/")[2]) for one in (unquote_to_bytes(step), *values)]
    return next((name for name in names if name_in_text(name) == name), names[0])


def file_name(sent: str | None, link_text: str | None, url: str, media_type: str | None) -> str:
    """The server's name, else the link's text, else the URL's. One that lacks an ending gets its kind's."""
    in_url = name_in_url(url)
    name = sent or link_text or in_url or "file"
    if name_in_text(name) == name or (sent and ending_of(sent).isalpha()):
        return name
    ending = ending_of(in_url) if name_in_text(in_url) == in_url else ENDINGS.get(media_type or "")
    if name == in_url:
        name = re.sub(r"\.(?:jsp|php|aspx?|ashx|do|action|cgi)$", "", name) or "file"
    return f"{name}.{ending}" if ending else name
