"""Records, paging and multi-page articles, found with no template. No I/O.

`extraction.structured` applies them to each page, and `archive.articles` joins the parts that a crawl has stored.
"""

from crawler.lists.paging import Pager
from crawler.lists.parts import Part, find_part, join_parts, same_article
from crawler.lists.record import Record
from crawler.lists.records import records_of

__all__ = ["Pager", "Part", "Record", "find_part", "join_parts", "records_of", "same_article"]
