"""Templates: rules that take fields and records from a site's pages. No I/O.

`runs.stored_templates` keeps a crawl's, and `extraction.extract_structured` reads a page with one.
"""

from crawler.templates.drift import Drift, Fill, find_drift
from crawler.templates.induction import Group, induce
from crawler.templates.loading import from_table
from crawler.templates.matching import TemplateSet
from crawler.templates.template import Reading, Template

__all__ = [
    "Drift",
    "Fill",
    "Group",
    "Reading",
    "Template",
    "TemplateSet",
    "find_drift",
    "from_table",
    "induce",
]
