"""Templates: rules that take fields and records from a site's pages. No I/O.

In a crawl, store each template's `to_toml()`, and in the pool process:

    template = TemplateSet.from_toml(texts).match(page.url)     # cached by the texts
    reading = template.read(page) if template else None

Hand `reading.title`, `.body` and `.furniture` to the extractor, and count `reading.filled` in a `Fill`.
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
