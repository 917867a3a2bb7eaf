"""One block's text with its links, images and emphasis, in Markdown and in HTML."""

import re
from html import escape
from itertools import groupby
from urllib.parse import quote

from crawler.extraction.body import blocks
from crawler.extraction.body.blocks import FLAGS, LINE_BREAK, LINK_SHIFT, Block, Layout
from crawler.extraction.body.markup import code_span, destination, escape_text
from crawler.extraction.body.media import read_media
from crawler.parsing.page import Page

_TAGS = {
    blocks.CODE: "code",
    blocks.ITALIC: "em",
    blocks.BOLD: "strong",
    blocks.STRUCK: "del",
    blocks.RAISED: "sup",
    blocks.LOWERED: "sub",
}
_HTML_MARKS = [
    (
        "".join(f"<{tag}>" for flag, tag in reversed(_TAGS.items()) if flags & flag),
        "".join(f"</{tag}>" for flag, tag in _TAGS.items() if flags & flag),
    )
    for flags in range(FLAGS + 1)
]
_EMPHASIS = {blocks.BOLD: "**", blocks.ITALIC: "*", blocks.BOLD | blocks.ITALIC: "***", blocks.STRUCK: "~~"}
_BREAKS = re.compile(" ?\x00[ \x00]*")


class Inlines:
    """Writes blocks, and collects the links and the media that it meets in them."""

    def __init__(self, page: Page, layout: Layout) -> None:
        self._page = page
        self._layout = layout
        self._urls: dict[str, str | None] = {}
        self.links: dict[str, dict[str, str]] = {}
        self.media: dict[str, dict[str, str]] = {}
        self._last_shown = ""

    def write(self, block: Block) -> tuple[str, str]:
        """Markdown and HTML, in which a newline stands for a line break."""
        styles = self._layout.styles[block.start : block.end]
        if not any(styles):
            return escape_text(block.text), escape(block.text, quote=False)
        markdown: list[str] = []
        html: list[str] = []
        spans = self._spans(block, styles)
        for link, group in groupby(range(len(spans)), key=lambda place: spans[place][0] >> LINK_SHIFT):
            places = list(group)
            if link < 0:
                for place in places:
                    self._write_media(-spans[place][0], markdown, html)
                continue
            url = self._link(link, "".join([spans[place][1] for place in places])) if link else None
            if url:
                first = spans[places[0]]
                spans[places[0]] = first[0], first[1].lstrip()
                gap = first[1][: len(first[1]) - len(first[1].lstrip())]
                if not gap and markdown and markdown[-1].endswith("!"):
                    markdown[-1] = markdown[-1][:-1] + "\\!"
                markdown.append(f"{gap}[")
                html.append(f'{gap}<a href="{escape(url)}">')
            for place in places:
                after = spans[place + 1][1][:1] if place + 1 < len(spans) else " "
                _write_span(*spans[place], after, markdown, html)
            if url:
                gap = markdown.pop() if markdown[-1].isspace() else ""
                if gap:
                    html.pop()
                markdown.append(f"]({destination(url)}){gap}")
                html.append(f"</a>{gap}")
        return _tidy("".join(markdown)), _tidy("".join(html))

    def _spans(self, block: Block, styles: list[int]) -> list[tuple[int, str]]:
        """Runs of one style joined, with single spaces."""
        spans: list[tuple[int, str]] = []
        parts: list[str] = []
        current = styles[0]
        spaced = True
        for style, run in zip(
            [*styles, -(1 << 62)], [*self._layout.runs[block.start : block.end], ""], strict=True
        ):
            if style != current:
                raw = "".join(parts)
                text = " ".join(raw.split())
                if not spaced and raw[:1].isspace():
                    text = " " + text
                if raw[-1:].isspace() and text[-1:] not in ("", " "):
                    text += " "
                if text or current < 0:
                    spans.append((current, text))
                    spaced = text[-1:] == " "
                parts, current = [], style
            parts.append(run)
        return spans

    def _link(self, number: int, text: str) -> str | None:
        href, _, fragment = self._layout.elements[number].get("href", "").strip().partition("#")
        text = " ".join(text.replace(LINE_BREAK, " ").split())
        if not href or not text:
            return None
        if href not in self._urls:
            self._urls[href] = self._page.absolute(href)
        url = self._urls[href]
        if url is None:
            return None
        if url not in self.links:
            self.links[url] = {"url": url, "text": text}
        return f"{url}#{quote(fragment, safe='%/=&:,+@!?')}" if fragment else url

    def _write_media(self, number: int, markdown: list[str], html: list[str]) -> None:
        found = read_media(self._page, self._layout.elements[number])
        # A lazy image is often followed by its copy in <noscript>.
        if found is None or found["url"] == self._last_shown:
            return
        url = self._last_shown = found["url"]
        self.media.setdefault(url, found)
        if found["type"] == "image":
            markdown.append(f"![{escape_text(found['alt'])}]({destination(url)})")
            html.append(f'<img src="{escape(url)}" alt="{escape(found["alt"])}">')
        elif found["type"] != "embed":
            label = found["alt"] or found["type"]
            markdown.append(f" [{escape_text(label)}]({destination(url)}) ")
            html.append(f' <a href="{escape(url)}">{escape(label)}</a> ')


def _write_span(style: int, text: str, after: str, markdown: list[str], html: list[str]) -> None:
    if not style:
        markdown.append(escape_text(text))
        html.append(escape(text, quote=False))
        return
    core = text.strip()
    if text[:1] == " ":
        markdown.append(" ")
        html.append(" ")
    if not core:
        return
    spaced = text[-1] == " "
    before = markdown[-1][-1:] if markdown else " "
    if style & blocks.CODE and before != "`":
        markdown.append(code_span(core))
    else:
        mark = _EMPHASIS.get(style & (blocks.BOLD | blocks.ITALIC) or style & blocks.STRUCK, "")
        # CommonMark would show the marks as text where they stand between a letter and punctuation.
        if mark and not (_flanks(before, core[0]) and _flanks(" " if spaced else after, core[-1])):
            mark = ""
        markdown.append(f"{mark}{escape_text(core)}{mark}")
    opening, closing = _HTML_MARKS[style & FLAGS]
    html.append(f"{opening}{escape(core, quote=False)}{closing}")
    if spaced:
        markdown.append(" ")
        html.append(" ")


def _flanks(outside: str, inside: str) -> bool:
    return outside not in ("*", "~") and (inside.isalnum() or not outside.isalnum())


def _tidy(text: str) -> str:
    return (_BREAKS.sub("\n", text) if LINE_BREAK in text else text).strip()
