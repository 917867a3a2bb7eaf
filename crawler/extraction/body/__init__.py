"""The main content of a page, as text, Markdown and sanitised HTML."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from crawler.extraction.body.blocks import Block, Layout, read_layout
from crawler.extraction.body.fallback import by_containers, by_trafilatura
from crawler.extraction.body.features import Features
from crawler.extraction.body.headline import find_headline, read_description
from crawler.extraction.body.model import load_model
from crawler.extraction.body.page_type import is_multimedia, type_by_text
from crawler.extraction.body.pictures import chosen_pictures
from crawler.extraction.body.selection import Selection
from crawler.extraction.body.writer import Writer
from crawler.parsing.page import Element, Page

__all__ = ["Body", "find_body", "render_body"]

_LOW_CONFIDENCE = 0.3
_MOST_BLOCKS = 30_000  # for the model, whose features take about 1.5 kB a block
_MOST_BOXES = 3_000  # for trafilatura as a fallback, whose time grows faster than the page


@dataclass(slots=True)
class Body:
    """`text` is without the headline; `markdown` and `html` open with it."""

    text: str = ""
    markdown: str = ""
    html: str = ""
    page_type: str = "article"
    extractor: str = "body"
    media: list[dict[str, str]] = field(default_factory=list)
    links: list[dict[str, str]] = field(default_factory=list)
    first: Element | None = None  # the element of the first block; None if trafilatura served


def find_body(
    page: Page, headline: str | None, extractor: str = "auto", *, furniture: Collection[Element] = ()
) -> Body:
    """The page's main content, leaving out the subtrees in `furniture`."""
    layout = read_layout([page.tree], furniture)
    if not layout.blocks:
        return _write_all(page, layout, headline, "body")
    if len(layout.blocks) > _MOST_BLOCKS:
        del layout
        return _fall_back(page, headline, furniture, extractor == "trafilatura")
    headlines = find_headline(layout, headline)
    features = Features(layout, headlines, headline or "", read_description(page))
    selection = Selection(layout, features, load_model().judge(features), headlines)
    page_type = type_by_text(selection)
    # No other extractor does better on a list, or on a page with next to nothing on it.
    unsure = selection.confidence < _LOW_CONFIDENCE and not selection.is_small and page_type == "article"
    if extractor == "trafilatura" or (unsure and len(layout.boxes) <= _MOST_BOXES):
        body = _fall_back(page, headline, furniture, True)
    else:
        blocks = [layout.blocks[place] for place in selection.kept.nonzero()[0].tolist()]
        body = _write(page, layout, blocks, chosen_pictures(layout, selection), headline, "blocks")
    if page_type != "article" and not (body.page_type == "multimedia" and len(body.links) < 3):
        body.page_type = page_type
    return body


def render_body(page: Page, roots: Sequence[Element], headline: str | None, extractor: str) -> Body:
    """Everything under `roots`, unclassified. A root counts as visible whatever its style says."""
    if not roots:
        return _write(page, Layout(), [], [], headline, extractor)
    return _write_all(page, read_layout(roots), headline, extractor)


def _fall_back(
    page: Page, headline: str | None, furniture: Collection[Element], use_trafilatura: bool
) -> Body:
    if use_trafilatura and (layout := by_trafilatura(page, furniture)):
        body = _write_all(page, layout, headline, "trafilatura")
        if body.text:
            body.first = None
            return body
    for extractor, layout in by_containers(page, furniture):
        body = _write_all(page, layout, headline, extractor)
        if body.text:
            break
    return body


def _write_all(page: Page, layout: Layout, headline: str | None, extractor: str) -> Body:
    hidden = [False]
    for box in layout.boxes[1:]:
        hidden.append(box.hidden or hidden[box.parent])
    headlines = find_headline(layout, headline)[:1]
    blocks = [b for place, b in enumerate(layout.blocks) if not hidden[b.box] and place not in headlines]
    pictures = [picture for picture in layout.pictures if not hidden[picture[1].box]]
    return _write(page, layout, blocks, pictures, headline, extractor)


def _write(
    page: Page,
    layout: Layout,
    blocks: list[Block],
    pictures: list[tuple[int, Block]],
    headline: str | None,
    extractor: str,
) -> Body:
    first = layout.boxes[blocks[0].box].element if blocks else None
    if pictures:
        blocks = sorted(blocks + [block for _, block in pictures], key=attrgetter("start"))
    writer = Writer(page, layout, blocks, headline)
    text, markdown, html = writer.written()
    media, links = list(writer.inlines.media.values()), list(writer.inlines.links.values())
    page_type = "multimedia" if is_multimedia(text, media) else "article"
    return Body(text, markdown, html, page_type, extractor, media, links, first)
