"""Plain text, and the Markdown and HTML that show it literally."""

import re
from html import escape

from crawler.extraction.markup import escape_line_starts, escape_text, heading
from crawler.extraction.metadata.language import CJK
from crawler.html.page import Page
from crawler.html.strings import squeeze
from crawler.model.document import Document

_UNPRINTABLE = re.compile("\x1b\\[[0-9;]{0,20}m|[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff\ufeff\ufffe\uffff]")
_CJK_END = re.compile(f"[{CJK}，、；。]")
_TITLE_LENGTH = 120


def parse_text(page: Page) -> Document:
    title, text = split_title(tidy(page.text))
    return Document(title=title, text=text, source_type="text", extractor="text")


def tidy(text: str) -> str:
    """Text with one kind of line end, no control or colour codes, and at most one empty line in a row."""
    text = "\n".join(line.rstrip() for line in _UNPRINTABLE.sub("", text).replace("\xa0", " ").splitlines())
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def join_lines(lines: list[str]) -> str:
    """One paragraph. Chinese and Japanese have no space where a line ended."""
    parts = [line + ("" if _CJK_END.match(line[-1]) else " ") for line in map(str.strip, lines) if line]
    return "".join(parts).rstrip()


def split_title(text: str) -> tuple[str | None, str]:
    """A short first line that stands alone, or is underlined, and ends like no sentence, is the title."""
    first, _, rest = text.partition("\n")
    second, _, after = rest.partition("\n")
    stands_alone = after and not second.strip("=-") and len(first) <= _TITLE_LENGTH
    if stands_alone and first[-1] not in ".,;:。，；：" and any(map(str.isalpha, first)):
        return first.lstrip("# "), after.strip()
    return None, text


def literal_markdown(title: str | None, text: str) -> str:
    # Indentation would open a code block, in which the backslashes would show.
    body = escape_line_starts(escape_text("\n".join(line.strip() for line in text.splitlines())))
    return f"{heading(1, escape_text(squeeze(title)))}\n\n{body}".rstrip() if title else body


def literal_html(title: str | None, text: str) -> str:
    paragraphs = (escape(part).replace("\n", "<br>") for part in text.split("\n\n") if part.strip())
    return (f"<h1>{escape(title)}</h1>" if title else "") + "".join(f"<p>{part}</p>" for part in paragraphs)
