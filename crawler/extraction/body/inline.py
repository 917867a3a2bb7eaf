"""One block's text with its links, images and emphasis, in Markdown and in HTML."""

import re
from urllib.parse import quote

from crawler.extraction.body import blocks
from crawler.extraction.body.blocks import LINE_BREAK, Block, Layout
from crawler.extraction.body.media import read_media
from crawler.extraction.body.raised import in_plain_text
from crawler.extraction.markup import (
    SEAM,
    code_span,
    destination,
    escape_attribute,
    escape_text,
    verbatim,
)
from crawler.html.page import Page
from crawler.html.strings import escape_html, single_spaced, squeeze

_FLAGS, _LINK_SHIFT = blocks.FLAGS, blocks.LINK_SHIFT  # C numbers when compiled
_NOTE, _VERBATIM, _SCRIPTS = blocks.NOTE, blocks.VERBATIM, blocks.RAISED | blocks.LOWERED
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
    for flags in range(_FLAGS + 1)
]
_EMPHASIS = {blocks.BOLD: "**", blocks.ITALIC: "*", blocks.BOLD | blocks.ITALIC: "***", blocks.STRUCK: "~~"}
_PLAIN_FRAGMENT = re.compile(r"[\w.-]*", re.ASCII)
_BREAKS = re.compile(" ?\x00[ \x00]*")


class Inlines:
    """Writes blocks, and collects the links and the media that it meets in them."""

    def __init__(self, page: Page, layout: Layout) -> None:
        self._page = page
        self._layout = layout
        self.links: dict[str, dict[str, str]] = {}
        self.media: dict[str, dict[str, str]] = {}
        self._last_shown = ""

    def write(self, block: Block) -> tuple[str, str]:
        """Markdown and HTML, in which a newline stands for a line break."""
        styles = self._layout.styles[block.start : block.end]
        if styles.count(0) == len(styles):
            return escape_text(block.text), escape_html(block.text)
        # Runs of one style make a span. The spans are tidied and escaped together, then taken apart.
        parts, span_styles, current = [], [0], 0
        runs = self._layout.runs[block.start : block.end]
        for place, style in enumerate(styles):
            if style != current:
                parts.append(SEAM)
                span_styles.append(style)
                current = style
            parts.append(runs[place])
        spans = _Spans(squeeze("".join(parts)) + SEAM)
        span_styles.append(0)
        opened = 0
        for place, style in enumerate(span_styles):
            if style < 0:
                spans.markdown[place], spans.html[place] = self._media(-style)
            elif style & _NOTE:
                spans.refer(place, self._layout.labels[style >> _LINK_SHIFT])
            elif style == _VERBATIM:
                spans.markdown[place] = verbatim(spans.text[place])
                if spans.text[place + 1][:1].isdigit():  # or the closing dollar would read as a price's
                    spans.markdown[place] += " "
            elif style:
                if style & _FLAGS:
                    spans.mark(place, style & _FLAGS)
                if link := style >> _LINK_SHIFT:
                    opened = opened or place
                    if span_styles[place + 1] >> _LINK_SHIFT != link:
                        if url := self._link(link, "".join(spans.text[opened : place + 1])):
                            spans.link(opened, place, url)
                        opened = 0
        return _tidy("".join(spans.markdown)), _tidy("".join(spans.html))

    def _link(self, number: int, text: str) -> str | None:
        href, _, fragment = self._layout.elements[number].get("href", "").strip().partition("#")
        text = squeeze(text.replace(LINE_BREAK, " "))
        if not href or not text:
            return None
        url = self._page.absolute(href)
        if url is None:
            return None
        if url not in self.links:
            self.links[url] = {"url": url, "text": text}
        if fragment and not _PLAIN_FRAGMENT.fullmatch(fragment):
            fragment = quote(fragment, safe="%/=&:,+@!?")
        return f"{url}#{fragment}" if fragment else url

    def _media(self, number: int) -> tuple[str, str]:
        found = read_media(self._page, self._layout.elements[number])
        # A lazy image is often followed by its copy in <noscript>.
        if found is None or found["url"] == self._last_shown:
            return "", ""
        url = self._last_shown = found["url"]
        self.media.setdefault(url, found)
        if found["type"] == "embed":
            return "", ""
        if found["type"] == "image":
            alt = found["alt"]
            return (
                f"![{escape_text(alt)}]({destination(url)})",
                f'<img src="{escape_attribute(url)}" alt="{escape_attribute(alt)}">',
            )
        label = found["alt"] or found["type"]
        return (
            f" [{escape_text(label)}]({destination(url)}) ",
            f' <a href="{escape_attribute(url)}">{escape_attribute(label)}</a> ',
        )


class _Spans:
    """A block in pieces, three times over. The first and the last piece have no style."""

    def __init__(self, whole: str) -> None:
        markdown, html = escape_text(whole), escape_html(whole)
        self.text = whole.split(SEAM)
        self.markdown = self.text[:] if markdown is whole else markdown.split(SEAM)
        self.html = self.text[:] if html is whole else html.split(SEAM)

    def mark(self, place: int, flags: int) -> None:
        text, markdown, html = self.text, self.markdown, self.html
        span = text[place]
        core = span.strip(" \x00")
        if not core:
            return
        opening, closing = _HTML_MARKS[flags]
        if len(core) == len(span):
            left = right = ""
            html[place] = f"{opening}{html[place]}{closing}"
        else:
            left, _, right = span.partition(core)
            html[place] = f"{left}{opening}{escape_html(core)}{closing}{right}"
        before = left[-1:] or markdown[place - 1][-1:] or _last_character(markdown, place)
        if flags & blocks.CODE:
            if before == "`":  # two code spans in a row would read as one
                left = " "
            markdown[place] = f"{left}{code_span(core)}{right}"
            return
        if flags & _SCRIPTS and in_plain_text(core, flags & blocks.RAISED != 0) != core:
            tag = "sup" if flags & blocks.RAISED else "sub"
            markdown[place] = f"{left}<{tag}>{escape_text(core + SEAM)[:-1]}</{tag}>{right}"
            return
        after = right[:1] or text[place + 1][:1] or (" " if place + 2 == len(text) else "a")
        mark = _EMPHASIS.get(flags & (blocks.BOLD | blocks.ITALIC) or flags & blocks.STRUCK)
        # CommonMark would show the marks as text where they stand between a letter and punctuation.
        if mark and _flanks(before, core[0]) and _flanks(after, core[-1]):
            markdown[place] = f"{left}{mark}{escape_text(core)}{mark}{right}"

    def refer(self, place: int, label: str) -> None:
        self.markdown[place] = f"[^{label}]"
        self.html[place] = f"<sup>{label}</sup>"
        if self.markdown[place + 1][:1] in ("(", ":"):  # or the mark would turn into a link or a note
            self.markdown[place + 1] = "\\" + self.markdown[place + 1]

    def link(self, first: int, last: int, url: str) -> None:
        if _last_character(self.markdown, first) == "!":
            self.markdown[first - 1] += " "  # or the link would turn into an image
        for pieces, opening, closing in (
            (self.markdown, "[", f"]({destination(url)})"),
            (self.html, f'<a href="{escape_attribute(url)}">', "</a>"),
        ):
            piece = pieces[first]
            pieces[first] = f" {opening}{piece[1:]}" if piece[:1] == " " else opening + piece
            piece = pieces[last]
            pieces[last] = f"{piece[:-1]}{closing} " if piece[-1:] == " " else piece + closing


def _last_character(pieces: list[str], place: int) -> str:
    """The last one written before a piece."""
    while place and not pieces[place - 1]:
        place -= 1
    return pieces[place - 1][-1] if place else " "


def _flanks(outside: str, inside: str) -> bool:
    return outside not in ("*", "~") and (inside.isalnum() or not outside.isalnum())


def _tidy(text: str) -> str:
    text = single_spaced(text)
    return (_BREAKS.sub("\n", text) if LINE_BREAK in text else text).strip()
