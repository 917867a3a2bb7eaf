"""Records, paging and multi-page articles, found with no template. No I/O.

In a crawl, for each parsed `Page`:

    pager = Pager(page)
    document.next_page = pager.next             # always paging, so it costs no depth
    part = find_part(page, pager)               # None on almost every page; else store it under `part.series`
    if document.page_type in ("navigation", "forum"):
        document.records = [record.to_dict() for record in records_of(page)]

Whenever a part is stored or changes, load the (Part, Document) pairs of its series, and call
`merge_parts` on the documents of each run that `join_parts` gives. Keep each part's own Document for that.
"""

from crawler.structure.merging import merge_parts
from crawler.structure.paging import Pager, find_next_page
from crawler.structure.parts import Part, find_part, join_parts, same_article
from crawler.structure.record import Record
from crawler.structure.records import find_records, records_of

__all__ = [
    "Pager",
    "Part",
    "Record",
    "find_next_page",
    "find_part",
    "find_records",
    "join_parts",
    "merge_parts",
    "records_of",
    "same_article",
]
