"""Names for saved files and their folders that every system takes, and links to the copies."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from urllib.parse import quote

from crawler.extraction.markup import destination, escape_text
from crawler.model.records import Record

_FORBIDDEN = re.compile('[<>:"/\\\\|?*\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³]) *(?:\.|$)", re.I)
_ENDING = re.compile(r"(?:\.tar)?\.[A-Za-z0-9]{1,8}$")
# Together they leave room for the user's own folder in Windows' 260 characters.
_NAME_CHARACTERS, _TITLE_CHARACTERS = 100, 60
_NAME_BYTES = 220


def _cut(text: str, characters: int) -> str:
    return text[:characters].encode()[:_NAME_BYTES].decode(errors="ignore").rstrip(" .")


def _plain(text: str) -> str:
    return _FORBIDDEN.sub("_", unicodedata.normalize("NFC", text)).strip(" .")


def safe_name(name: str, number: int = 1) -> str:
    """One step of a path, with its ending. A `number` above 1 tells it from others of the same name."""
    name = _plain(name)
    ending = found[0] if (found := _ENDING.search(name)) else ""
    stem = _cut(name.removesuffix(ending), _NAME_CHARACTERS) or "file"
    return f"{'_' if _DEVICE.match(stem) else ''}{stem}{f' ({number})' if number > 1 else ''}{ending}"


def distinct_names(names: Iterable[str]) -> list[str]:
    """Windows and macOS take names that differ only in case for one."""
    taken, counts, found = set[str](), dict[str, int](), []
    for name in names:
        key = safe_name(name).casefold()
        while True:
            counts[key] = counts.get(key, 0) + 1
            if (safe := safe_name(name, counts[key])).casefold() not in taken:
                break
        taken.add(safe.casefold())
        found.append(safe)
    return found


def folder_name(page: Record) -> str:
    title = _cut(_plain(page["title"] or ""), _TITLE_CHARACTERS)
    name = " ".join(filter(None, (_plain((page["published"] or "")[:10]), title, page["id"][:8])))
    return f"_{name}" if _DEVICE.match(name) else name


def with_local_links(markdown: str, copies: Mapping[str, str]) -> str:
    """`copies` has the relative path of each URL's copy. Those that the text does not link are listed below it."""
    paths = {destination(url): path for url, path in copies.items()}
    unlinked = dict.fromkeys(paths.values())

    def relink(link: re.Match[str]) -> str:
        if (path := paths.get(link[1])) is None:
            return link[0]
        unlinked.pop(path, None)
        return f"]({_target(path)}"

    markdown = re.sub(r"\]\((https?://(?:\\.|[^\s\\)#])+)", relink, markdown)
    listed = [f"- [{escape_text(path.rpartition('/')[2])}]({_target(path)})" for path in unlinked]
    return "\n\n".join(filter(None, (markdown.rstrip(), "\n".join(listed))))


def _target(path: str) -> str:
    return re.sub(r"[\s%#&()\[\]<>`]", lambda found: quote(found[0], safe=""), path)
