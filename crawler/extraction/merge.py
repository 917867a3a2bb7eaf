"""One Document from the parts of an article."""

import re
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from html import escape
from typing import Any

from lxml import etree

from crawler.lists.titles import headline_key, without_page_mark
from crawler.model.document import Document

_EDGE = 4  # blocks at each end of a part, where a site repeats itself
_PAGER_WORDS = re.compile(
    r"next|previous|prev|first|last|pages?|single|view all|all|of|continued?|reading|on|from|seite|"
    r"weiter|zurück|von|"
    r"[上下]一?[页頁]|[首末尾][页頁]|第|共|[页頁]|分[页頁]|全文|阅读|余下|显示|本文导航"
)
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")
_NOT_WORDS = re.compile(r"[\W_]+")


def merge_parts(parts: Sequence[Document]) -> Document:
    """The whole article, from its parts in order; none of them is changed.

    Identity and metadata are the first part's, or the first that has them. What later parts repeat at
    their ends (the headline, the lead, a closing note) stays once, and pagers go. `parts` lists the parts'
    URLs, and `next_page` is the last part's: None once the article is complete.
    """
    # Imported here, so that finding a next page does not load the extractor.
    from crawler.extraction.metadata.language import count_words

    whole = deepcopy(parts[0])
    if len(parts) == 1:
        return whole
    first_title = whole.title
    if first_title and len({part.title for part in parts}) > 1:
        whole.title = without_page_mark(first_title) or first_title
    headline = headline_key(whole.title)

    def join(split: Callable[[Document], list[tuple[str, str]]], heading: Callable[[str], str]) -> list[str]:
        seen: set[str] = set()
        blocks: list[str] = []
        for n, part in enumerate(parts):
            own = split(part)
            if n and part.title and headline_key(part.title) != headline:  # a part's own heading is content
                own = [(heading(part.title), part.title), *(b for b in own if b[1].strip("# ") != part.title)]
            blocks += _fresh(own, seen, headline if n else None)
        return blocks

    gap = (
        "\n\n"
        if any("\n\n" in part.text for part in parts) or not any("\n" in p.text for p in parts)
        else "\n"
    )
    whole.text = gap.join(join(lambda part: [(b, b) for b in part.text.split(gap) if b], str))
    whole.markdown = "\n\n".join(join(lambda part: _markdown_blocks(part.markdown), "## {}".format))
    whole.html = "\n".join(join(lambda part: _html_blocks(part.html), lambda t: f"<h2>{escape(t)}</h2>"))
    if first_title and whole.title:
        whole.markdown = whole.markdown.replace(f"# {first_title}", f"# {whole.title}", 1)
        old, new = (f"<h1>{escape(title, quote=False)}</h1>" for title in (first_title, whole.title))
        whole.html = whole.html.replace(old, new, 1)
    whole.word_count = count_words(whole.text)
    for name in ("title", "author", "published", "lead_image", "summary", "category"):
        setattr(
            whole, name, getattr(whole, name) or next(filter(None, (getattr(p, name) for p in parts)), None)
        )
    whole.media = _distinct(item for part in parts for item in part.media)
    whole.related_links = _distinct(link for part in parts for link in part.related_links)
    whole.attachments = _distinct(item for part in parts for item in part.attachments)
    whole.records = [deepcopy(record) for part in parts for record in part.records]
    for part in parts[1:]:
        whole.fields |= {
            name: value for name, value in part.fields.items() if whole.fields.get(name) in (None, [])
        }
    warnings = dict.fromkeys(warning for part in parts for warning in part.warnings)
    whole.warnings = [warning for warning in warnings if not warning.startswith("thin text")]
    whole.parts = [part.url for part in parts if part.url]
    whole.next_page = parts[-1].next_page
    return whole


def _fresh(blocks: list[tuple[str, str]], seen: set[str], headline: str | None) -> list[str]:
    """Of blocks given as (markup, text), the markup of those to keep. Adds the part's ends to `seen`."""
    kept, ends = [], set()
    for n, (markup, text) in enumerate(blocks):
        key = _NOT_WORDS.sub("", text.casefold())
        if key and (n < _EDGE or n >= len(blocks) - _EDGE):
            ends.add(key)
            is_repeat = key in seen and (len(key) >= 12 or n == 0)
            if is_repeat or _is_pager(text) or (len(text) < 500 and headline_key(text) == headline):
                continue
        kept.append(markup)
    seen |= ends
    return kept


def _is_pager(text: str) -> bool:
    if len(text) > 200:
        return False
    rest, words = _PAGER_WORDS.subn(" ", text.casefold())
    numbers = re.findall(r"\d+", rest)
    if re.search(r"[^\W\d_]", rest):
        return False
    counts_up = len(numbers) > 1 and numbers == [str(n + 1) for n in range(len(numbers))]
    return counts_up or (
        words > 0 and (words > 1 or bool(numbers) or bool(re.search("next|prev|[页頁]", text.casefold())))
    )


def _markdown_blocks(markdown: str) -> list[tuple[str, str]]:
    """Paragraphs, with a fenced listing as one block however many empty lines it has."""
    blocks: list[list[str]] = []
    fenced = False
    for paragraph in markdown.split("\n\n"):
        if not fenced:
            blocks.append([])
        blocks[-1].append(paragraph)
        fenced ^= sum(line.lstrip().startswith("```") for line in paragraph.split("\n")) % 2 == 1
    texts = ("\n\n".join(block) for block in blocks)
    return [(text, text if "![" in text else _LINK_TARGET.sub("", text)) for text in texts if text]


def _html_blocks(html: str) -> list[tuple[str, str]]:
    root = etree.fromstring(
        f"<body>{html}".encode("utf-8", "replace"), etree.HTMLParser(encoding="utf-8", huge_tree=True)
    )
    body = root[0]
    blocks = [(escape(body.text), body.text)] if body.text and body.text.strip() else []
    for node in body:
        sources = "".join(image.get("src", "") for image in node.iter("img"))
        text = " ".join(map(str, node.itertext())) + (node.tail or "") + sources
        blocks.append((etree.tostring(node, method="html", encoding=str).strip(), text.strip()))
    return blocks


def _distinct(entries: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for entry in entries:
        found.setdefault(entry.get("url") or repr(entry), dict(entry))
    return list(found.values())
