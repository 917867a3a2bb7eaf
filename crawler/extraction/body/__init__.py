"""The main content of a page, as text, Markdown and sanitised HTML."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from crawler.compiled import prefer_compiled

prefer_compiled(__path__)

from crawler.extraction.body.blocks import Block, Layout
from crawler.extraction.body.counters import level_counters, without_counters
from crawler.extraction.body.fallback import by_containers, by_trafilatura, shown_boxes
from crawler.extraction.body.features import Features
from crawler.extraction.body.footnotes import with_footnotes
from crawler.extraction.body.head import read_head
from crawler.extraction.body.headline import find_headline
from crawler.extraction.body.model import load_model
from crawler.extraction.body.page_type import is_link_list, is_multimedia, type_by_text
from crawler.extraction.body.pairs import find_pairs
from crawler.extraction.body.pictures import chosen_pictures
from crawler.extraction.body.rows import where
from crawler.extraction.body.selection import Selection
from crawler.extraction.body.walk import read_layout
from crawler.extraction.body.writer import Writer
from crawler.html.page import Element, Page
from crawler.util.turns import end_stage

__all__ = ["Body", "find_body", "render_body"]

_LOW_CONFIDENCE = 0.3
_MOST_BLOCKS = 12_000  # for the model, whose features take about 3 kB a block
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
    fields: dict[str, str] = field(default_factory=dict)


def find_body(
    page: Page, headline: str | None, extractor: str = "auto", *, boilerplate: Collection[Element] = ()
) -> Body:
    """The page's main content, leaving out the subtrees in `boilerplate`."""
    layout = read_layout([page.tree], boilerplate, skip_menus=True)
    if len(layout.blocks) <= 1 and len(find_headline(layout, headline)) == len(layout.blocks):
        layout = read_layout([page.tree], boilerplate)  # the page is its menus
    if not 0 < len(layout.blocks) <= _MOST_BLOCKS:
        body = _by_trafilatura(page, headline, boilerplate) if extractor == "trafilatura" else None
        return body or _by_containers(page, layout, headline)
    end_stage()
    headlines = find_headline(layout, headline)
    level_counters(layout, headlines)
    end_stage()
    features = Features(layout, headlines, headline or "", read_head(page))
    end_stage()
    verdict = load_model().judge(features)
    end_stage()
    selection = Selection(layout, features, verdict, headlines)
    end_stage()
    page_type = type_by_text(selection)
    # No other extractor does better on a list, or on a page with next to nothing on it.
    unsure = selection.confidence < _LOW_CONFIDENCE and not selection.is_small and page_type == "article"
    if extractor == "trafilatura" or (unsure and len(layout.boxes) <= _MOST_BOXES):
        body = _by_trafilatura(page, headline, boilerplate) or _by_containers(page, layout, headline)
    else:
        blocks = [layout.blocks[place] for place in where(selection.kept)]
        blocks = without_counters(layout, blocks, everywhere=page_type != "article")
        pictures = chosen_pictures(layout, selection)
        del features, selection
        end_stage()
        body = _write(page, layout, blocks, pictures, headline, headlines, "blocks")
    if page_type != "article" and not (body.page_type == "multimedia" and len(body.links) < 3):
        body.page_type, body.fields = page_type, {}
    end_stage()
    return body


def render_body(page: Page, roots: Sequence[Element], headline: str | None, extractor: str) -> Body:
    """Everything under `roots`, unclassified. A root counts as visible whatever its style says."""
    layout = read_layout(roots) if roots else Layout()
    return _write_shown(page, layout, shown_boxes(layout), headline, extractor)


def _by_trafilatura(page: Page, headline: str | None, boilerplate: Collection[Element]) -> Body | None:
    layout = by_trafilatura(page, boilerplate) or Layout()
    body = _write_shown(page, layout, shown_boxes(layout), headline, "trafilatura")
    body.first = None
    return body if body.text else None


def _by_containers(page: Page, layout: Layout, headline: str | None) -> Body:
    for extractor, shown in by_containers(layout):
        body = _write_shown(page, layout, shown, headline, extractor)
        if body.text:
            break
    if is_link_list([block for block in layout.blocks if shown[block.box]]):
        body.page_type = "navigation"
    return body


def _write_shown(page: Page, layout: Layout, shown: list[bool], headline: str | None, extractor: str) -> Body:
    headlines = [place for place in find_headline(layout, headline) if shown[layout.blocks[place].box]][:1]
    blocks = [block for at, block in enumerate(layout.blocks) if shown[block.box] and at not in headlines]
    if extractor != "template":
        blocks = without_counters(layout, blocks, everywhere=False)
    pictures = [picture for picture in layout.pictures if shown[picture[1].box]]
    return _write(page, layout, blocks, pictures, headline, headlines, extractor)


def _write(
    page: Page,
    layout: Layout,
    blocks: list[Block],
    pictures: list[tuple[int, Block]],
    headline: str | None,
    headlines: list[int],
    extractor: str,
) -> Body:
    first = layout.boxes[blocks[0].box].element if blocks else None
    fields = find_pairs(layout, blocks)
    notes: dict[int, str] = {}
    if layout.marks:
        blocks, notes = with_footnotes(layout, blocks)
    if pictures:
        blocks = sorted(blocks + [block for _, block in pictures], key=attrgetter("start"))
    end_stage()
    writer = Writer(page, layout, blocks, headline, notes, layout.blocks[headlines[0]] if headlines else None)
    text, markdown, html = writer.written()
    media, links = list(writer.inlines.media.values()), list(writer.inlines.links.values())
    page_type = "multimedia" if is_multimedia(text, media) else "article"
    return Body(text, markdown, html, page_type, extractor, media, links, first, fields)
