"""The records of a list page, a table or a thread, with no template."""

from bisect import bisect_left
from statistics import median

from crawler.html.dates import find_date
from crawler.html.page import Page
from crawler.lists.link_lists import LinkList, is_title, main_list, title_of
from crawler.lists.outline import Outline
from crawler.lists.paging import Pager
from crawler.lists.posts import Marks, Thread, is_author, main_thread
from crawler.lists.record import Record
from crawler.lists.rows import list_records, post_records, table_records
from crawler.lists.tables import main_table, table_fields


def records_of(page: Page, pager: Pager | None = None) -> list[Record]:
    """In page order; none if it has only menus. It costs several parses, so call it only on lists and threads."""
    outline = Outline(page.tree)
    links = main_list(page, outline, pager)
    if links and links.in_boilerplate and links.score < 60:
        links = None
    listed = sum(outline.size[i] for i in links.rows) * (0.2 if links.in_boilerplate else 1) if links else 0
    table = main_table(outline)
    # A table of contents has too little prose for `_is_thread`, whatever thread were found in it.
    if outline.plain(0) > 0.08 * listed:
        marks = Marks(outline)
        has_bylines = bool(marks.dates or marks.authors or marks.replies)
        thread = main_thread(outline, marks) if has_bylines or outline.plain(0) > 2 * listed else None
        if thread and _is_thread(outline, thread, links, listed, table):
            return post_records(page, outline, marks, thread)
    if table is not None and _is_data(outline, table, links, listed):
        return table_records(page, outline.elements[table])
    return list_records(page, outline, links.whole or links) if links else []


def _is_thread(
    outline: Outline, thread: Thread, links: LinkList | None, listed: float, table: int | None
) -> bool:
    prose = sum(outline.plain(i) for i in thread.bodies)
    if links and _titles_the_posts(outline, thread, links):
        return False
    if thread.signed >= 0.75:
        return prose > (0.08 if len(thread.bodies) > 1 else 0.3) * listed
    if table is not None and outline.holds(table, thread.bodies[-1]):
        return False
    if thread.signed >= 0.4:
        among_posts = (
            links and thread.spans[0].start <= links.links[0] <= links.links[-1] < thread.spans[-1].stop
        )
        is_prose = prose > 0.3 * listed and prose > 3 * sum(outline.linked[i] for i in thread.bodies)
        return len(thread.bodies) > 1 and (prose > listed or bool(among_posts and is_prose))
    return prose > 2 * listed and _are_cards(outline, thread)


def _are_cards(outline: Outline, thread: Thread) -> bool:
    """With no bylines, only boxes of one class in one place are records: paragraphs and menus are not."""
    boxes = [
        span.start if outline.holds(span.start, body) else body
        for span, body in zip(thread.spans, thread.bodies, strict=True)
    ]
    kinds = {(outline.path[i], outline.elements[i].get("class", "").partition(" ")[0]) for i in boxes}
    return (
        len(boxes) > 2
        and len(kinds) == 1
        and bool(outline.elements[boxes[0]].get("class"))
        and outline.elements[boxes[0]].tag != "p"
        and not outline.aside[boxes[0]]
        and sum(map(outline.plain, boxes)) > max(20 * len(boxes), sum(outline.linked[i] for i in boxes))
    )


def _titles_the_posts(outline: Outline, thread: Thread, links: LinkList) -> bool:
    """Whether each block has a title that leads to a page of its own, as a blog's summaries do."""
    titles = []
    for span in thread.spans:
        at = bisect_left(links.links, span.start)
        if at < len(links.links) and links.links[at] < span.stop:
            titles.append(links.links[at])
    if len(titles) < max(2, 0.7 * len(thread.spans)):
        return False
    is_short = median(outline.size[i] for i in titles) < 12
    if thread.signed >= 0.75 and is_short and not is_title(outline, titles[0]):
        return False  # ranks, medals and names
    texts = {title_of(outline.elements[i]) for i in titles}
    pages = {
        outline.elements[i].get("href", "").partition("#")[0] for i in titles if not _is_byline(outline, i)
    }
    return min(len(texts), len(pages)) >= 0.8 * len(titles)


def _is_byline(outline: Outline, i: int) -> bool:
    link = outline.elements[i]
    text = " ".join("".join(map(str, link.itertext())).split())
    date = find_date(text[:200]) or ""
    return 2 * len(date) > len(text) or (outline.size[i] < 30 and is_author(link)) or text.startswith("#")


def _is_data(outline: Outline, table: int, links: LinkList | None, listed: float) -> bool:
    """Whether the table is the page's matter, and its rows are not already those of the list of links."""
    if links and outline.holds(table, links.links[-1]):
        return len(links.links) < 0.7 * len(table_fields(outline.elements[table]))
    return outline.size[table] > listed
