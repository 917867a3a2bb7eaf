"""The rows of a page that is known to be a list, where they are too few to be told by their likeness."""

from itertools import islice

from crawler.html.dates import find_date
from crawler.html.handlers import real_href
from crawler.html.nodes import text_of
from crawler.html.page import Page
from crawler.lists.link_lists import title_of
from crawler.lists.outline import size_of
from crawler.lists.record import Record

_LEAST_TITLE = 10
_MOST_LINKS = 2000


def dated_links(page: Page) -> list[Record]:
    """Each titled link that stands alone in a row with a date."""
    records = []
    for link in islice(page.tree.iter("a"), _MOST_LINKS):
        title, url = title_of(link), (href := real_href(link)) and page.absolute(href)
        if not url or size_of(title) < _LEAST_TITLE:
            continue
        for row in islice(link.iterancestors(), 3):
            if len(list(islice(row.iter("a"), 2))) > 1 or len(text := text_of(row, 500, " ")) > 400:
                break
            if written := find_date(text.replace(title, " ")):
                records.append(Record(text, url, {"title": title, "date": written}))
                break
    return records
