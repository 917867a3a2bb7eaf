"""Templates from a crawl's pages alone, with no examples."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from crawler.errors import BadInputError
from crawler.html.page import Page
from crawler.templates.boilerplate import find_boilerplate
from crawler.templates.grouping import MOST_SAMPLES, Cluster, cluster_pages
from crawler.templates.slots import find_fields
from crawler.templates.template import Template
from crawler.templates.texts import Scope, recurring_texts

LEAST_PAGES = 4


@dataclass(frozen=True, slots=True)
class Group:
    """Pages with one URL shape and one layout. An incomplete group has no template, and `reason` says why."""

    name: str
    url: str
    pages: int
    examples: tuple[str, ...]
    template: Template | None
    reason: str | None = None


def induce(pages: Iterable[Page], least_pages: int = LEAST_PAGES) -> list[Group]:
    """Groups HTML pages, which need their URLs, and makes a template for each group, largest first.

    `pages` is read once and may be of any length: only a compressed sample of each group is held.
    A group's name follows from its URL pattern, so it stays the same as more pages arrive.
    """
    if not 2 <= least_pages <= MOST_SAMPLES:
        raise BadInputError(f"the least number of pages for a template is from 2 to {MOST_SAMPLES}")
    groups: dict[str, Group] = {}
    patterns: set[str] = set()
    for cluster in cluster_pages(pages):
        pattern = cluster.shape.pattern
        stem = _name(cluster)
        name = next(
            n for i in range(1, len(groups) + 2) if (n := stem if i == 1 else f"{stem}-{i}") not in groups
        )
        template, reason = None, None
        if len(cluster.samples) < least_pages:
            reason = f"{len(cluster.samples)} of the {least_pages} different pages needed"
        elif pattern in patterns:
            reason = "a larger group has URLs of the same shape"
        elif (template := _template(cluster, name)) is None:
            reason = "its pages have no fields or furniture in common"
        else:
            patterns.add(pattern)
        examples = tuple(sorted(url for url, _ in cluster.samples.values())[:3])
        groups[name] = Group(name, pattern, cluster.pages, examples, template, reason)
    return list(groups.values())


def _name(cluster: Cluster) -> str:
    fixed = [
        word for part in cluster.shape.segments for word in re.findall(r"(?<![\\%.\w])[A-Za-z]{2,}", part)
    ]
    return "-".join([cluster.shape.host.replace(":", "-"), *fixed[:3]]).lower()


def _template(cluster: Cluster, name: str) -> Template | None:
    scopes = [Scope(page.tree) for page in cluster.sample_pages()]
    constant = recurring_texts(scopes, 0.8 * len(scopes))
    fields, furniture = find_fields(scopes, constant), find_boilerplate(scopes, constant)
    return Template(name, cluster.shape.pattern, fields, furniture=furniture) if fields or furniture else None
