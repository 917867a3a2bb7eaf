"""Markdown's syntax, and how crawled text is kept from being read as Markdown or HTML."""

import re
from html import escape

from crawler.html.strings import has_any

# Stands between pieces of text that are escaped together. Parsed text never has a lone surrogate.
SEAM = "\ud800"
# Only what could start markup is escaped, so that snake_case and "a < b" stay readable.
_CANDIDATES = "\\`*[]~_<&"
_CANDIDATE = re.compile(f"[{re.escape(_CANDIDATES)}]")
_LINE_START = re.compile(r"^(?:[#>+=|:-]|\d{1,9}[.)](?=\s|$))", re.MULTILINE)
_TAG = re.compile(rf"<(?:[A-Za-z/!?]|[^\s<>@]{{0,64}}[@{SEAM}])")
_ENTITY = re.compile(rf"&#?\w{{0,32}}[;{SEAM}]")
_ACTIVE = re.compile(r"<(?=[^ $])|\](?=\()")
_LINK_DEFINITION = re.compile(r"""(?:<[^>]*>|[^ ]+)(?: ["'(].*)?""")
_BACKTICKS = re.compile("`+")
_IN_DESTINATION = str.maketrans({c: f"%{ord(c):02X}" for c in ' <>\\|`"'} | {"(": "\\(", ")": "\\)"})
_NOT_IN_DESTINATION = "".join(map(chr, _IN_DESTINATION))


def escape_text(text: str) -> str:
    return _CANDIDATE.sub(_escaped, text) if has_any(text, _CANDIDATES) else text


def verbatim(tex: str) -> str:
    """TeX with a space, which it ignores, wherever a renderer that knows no formulas would see a tag or a link."""
    return _ACTIVE.sub(r"\g<0> ", tex).replace("`", "‘")


def footnote(markdown: str) -> str:
    """A renderer that knows no footnotes would take a note of one word for a link's address, and hide it."""
    line, end, rest = markdown.partition("  \n")
    return f"{line} \u200b{end}{rest}" if _LINK_DEFINITION.fullmatch(line) else markdown


def escape_attribute(text: str) -> str:
    return escape(text) if has_any(text, "&<>\"'") else text


def _escaped(match: re.Match[str]) -> str:
    character, text, place = match[0], match.string, match.start()
    if character == "<":
        # Not "\<": some renderers do not know that escape, and would let the tag through.
        return "&lt;" if _TAG.match(text, place) else "<"
    if character == "&":
        return "&amp;" if _ENTITY.match(text, place) else "&"
    if character == "_" and place and text[place - 1].isalnum() and text[place + 1 : place + 2].isalnum():
        return "_"
    return "\\" + character


def escape_line_starts(markdown: str) -> str:
    """Keeps the lines of a paragraph from opening a heading, a quote, a list or a table."""
    if "\n" not in markdown and (markdown[:1] in "[`*" or markdown[0].isalpha()):
        return markdown
    return _LINE_START.sub(lambda match: f"{match[0][:-1]}\\{match[0][-1]}", markdown)


def heading(level: int, markdown: str) -> str:
    line = markdown.replace("\n", " ")
    if line.endswith("#") and line.rstrip("#")[-1:] in ("", " "):
        line = line[:-1] + "\\#"
    return f"{'#' * level} {line}"


def code_span(code: str) -> str:
    code = code.replace("\x00", " ")
    if "`" not in code:
        return f"`{code}`"
    ticks = _fence(code, 1)
    return f"{ticks} {code} {ticks}"


def code_block(code: str, language: str) -> str:
    ticks = _fence(code, 3)
    return f"{ticks}{language}\n{code}\n{ticks}"


def _fence(code: str, least: int) -> str:
    if "`" not in code:
        return "`" * least
    return "`" * max(least, max(map(len, _BACKTICKS.findall(code))) + 1)


def destination(url: str) -> str:
    return url.translate(_IN_DESTINATION) if has_any(url, _NOT_IN_DESTINATION) else url
