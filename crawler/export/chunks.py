"""Cuts a page's Markdown into chunks for retrieval: at headings, then between blocks, then between sentences."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from crawler.errors import BadInputError
from crawler.model.records import Record
from crawler.model.urls import digest

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

COLUMNS = dict.fromkeys(("id", "url", "anchor"), "text") | {"headings": "texts", "markdown": "text"}
COLUMNS |= {"title": "text"}
_SMALLEST = 50
_LEAVES = ("paragraph_open", "heading_open", "fence", "code_block", "html_block", "hr", "tr_open")
_UNBREAKABLE = re.compile(
    r"\\.|(`+).{1,2000}?\1|\$\$.{1,5000}?\$\$|\$[^$\n]{1,2000}\$|!?\[[^\[\]]{0,2000}\]\([^\s)]{0,2000}\)",
    re.DOTALL,
)
_BREAKS = (r"[.!?;]\s+|[。！？；][”’）]?|\n", r"[，、]|\s+", r"(?s).")
_ASIDE = re.compile(r"(?:note|tip|hint|warning|caution|important|注意|提示|警告)\W*", re.IGNORECASE)
"""Manuals give such a box a heading of a fixed level, although the section around it goes on after it."""
_LINK_TARGET = re.compile(r"\]\([^\s)]{0,2000}\)")


class _Block(NamedTuple):
    kind: str
    text: str
    """With the empty lines after it."""
    table_head: str = ""
    """For a table's later rows: what a chunk that starts with one of them is given above it."""


@dataclass
class _Section:
    headings: list[str]
    anchor: str | None
    blocks: list[_Block] = field(default_factory=list)


def check_size(size: object) -> None:
    if not isinstance(size, int) or size < _SMALLEST:
        raise BadInputError(f"chunks takes the most characters of one, from {_SMALLEST} up, such as 1500")


def chunks_of(page: Record, size: int) -> list[Record]:
    """None is longer than `size`, unless it is one code block, formula or table row, with the heading above it."""
    chunks: list[Record] = []
    seen: Counter[str] = Counter()
    for section in _sections(page.get("markdown") or "", page.get("html") or ""):
        for text in _packed(section.blocks, size):
            words = _LINK_TARGET.sub("]", text)
            seen[words] += 1
            chunk = {"id": digest(page["id"], words, str(seen[words])), "url": page["url"]}
            chunk |= {"anchor": section.anchor, "headings": section.headings, "markdown": text}
            chunks.append(chunk | {"title": page.get("title")})
    return chunks


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["reference", "inline"])


def _sections(markdown: str, html: str) -> list[_Section]:
    lines = re.split(r"(?<=\n)", re.sub(r"\r\n?", "\n", markdown))
    tokens = _parser().parse("".join(lines))
    leaves = [(token.map[0], at) for at, token in enumerate(tokens) if token.type in _LEAVES and token.map]
    starts = [0, *(start for start, _ in leaves[1:]), len(lines)]
    sections, path, anchors, head = (
        [_Section([], None)],
        dict[int, tuple[str, str | None]](),
        _anchors(html),
        "",
    )
    for (_, at), start, end in zip(leaves, starts, starts[1:], strict=False):
        token, text, blocks = tokens[at], "".join(lines[start:end]), sections[-1].blocks
        if blocks and _is_open_formula(blocks[-1].text):
            blocks[-1] = _Block("formula", blocks[-1].text + text)
            continue
        if token.type == "heading_open" and token.level == 0:
            level, title = int(token.tag[1]), _plain(tokens[at + 1].content)
            if not (path and level > 2 and _ASIDE.fullmatch(title)):
                path = {depth: one for depth, one in path.items() if depth < level}
                path[level] = title, (ids.pop(0) if (ids := anchors.get(_letters(title))) else None)
            anchor = next((anchor for _, anchor in reversed(path.values()) if anchor), None)
            # A heading with nothing of its own below it goes with the next.
            above = sections.pop().blocks if all(one.kind == "heading_open" for one in blocks) else []
            sections.append(_Section([title for title, _ in path.values()], anchor, above))
        is_head = tokens[at - 1].type == "thead_open"
        head = text if is_head else head
        sections[-1].blocks.append(
            _Block(
                "table_head" if is_head else token.type,
                text,
                head if token.type == "tr_open" and not is_head else "",
            )
        )
    return sections


def _is_open_formula(text: str) -> bool:
    return text.lstrip().startswith("$$") and text.count("$$") == 1 and len(text) < 20_000


def _plain(markdown: str) -> str:
    return re.sub(r"\\(.)|\]\([^\s)]*\)|!?\[|[*`]", lambda found: found[1] or "", markdown).strip()


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _anchors(html: str) -> dict[str, list[str | None]]:
    """The ids of the page's headings, by their words."""
    from lxml.html import fragment_fromstring

    found: dict[str, list[str | None]] = {}
    if " id=" in html:
        for heading in fragment_fromstring(html, create_parent=True).iter(*(f"h{n}" for n in range(1, 7))):
            found.setdefault(_letters(heading.text_content()), []).append(heading.get("id"))
    return found


def _packed(blocks: list[_Block], size: int) -> Iterator[str]:
    text, only_leads = "", True
    for block in blocks:
        is_prose = block.kind == "paragraph_open"
        # The first piece of a paragraph leaves room for the heading above it.
        room = size - len(text) if only_leads and len(text) < size / 2 else size
        for piece in _pieces(block.text, room) if is_prose else [block.text]:
            is_bound = only_leads and len(piece.rstrip()) > size
            if text and len(text) + len(piece.rstrip()) > size and not is_bound:
                yield text.strip("\n").rstrip()
                text = block.table_head if len(block.table_head) + len(piece.rstrip()) <= size else ""
            text += piece
            only_leads = only_leads and block.kind in ("heading_open", "table_head")
    if text.strip():
        yield text.strip("\n").rstrip()


def _pieces(text: str, size: int, level: int = 0) -> Iterator[str]:
    """A paragraph that is too long, in sentences; such a sentence in words; and such a word in characters."""
    if len(text.rstrip()) <= size or level == len(_BREAKS):
        yield text
        return
    inside = {at for found in _UNBREAKABLE.finditer(text) for at in range(found.start() + 1, found.end())}
    last = len(text.rstrip())
    cuts = [
        end for one in re.finditer(_BREAKS[level], text) if (end := one.end()) not in inside and end < last
    ]
    for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True):
        yield from _pieces(text[start:end], size, level + 1)
