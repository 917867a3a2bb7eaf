"""Sorting a stream of pages into groups that were made from one layout, in bounded memory."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field

from crawler.errors import PageError
from crawler.html.nodes import visible
from crawler.html.page import Element, Page
from crawler.templates.paths import hooks
from crawler.templates.shapes import Shape

MOST_GROUPS = 500
MOST_SAMPLES = 12
SAMPLE_BYTES = 64 * 2**20
_MOST_FEATURES = 1500
_ALIKE = 0.55
_ALIKE_AT_ONE_SHAPE = 0.35


@dataclass(slots=True)
class Cluster:
    """`samples` are compressed pages with their URLs, by a checksum of their text."""

    shape: Shape
    layout: frozenset[int]
    pages: int = 0
    samples: dict[int, tuple[str, bytes]] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return sum(len(body) for _, body in self.samples.values())

    def sample_pages(self) -> list[Page]:
        return [Page(zlib.decompress(body).decode(), url) for url, body in sorted(self.samples.values())]


def layout_of(tree: Element) -> frozenset[int]:
    """Which kinds of element stand in which, without links and items: all layouts have the menus."""
    names: dict[Element | None, str] = {None: ""}
    features = set()
    for element in visible(tree):
        names[element] = next(iter(hooks(element)), element.tag) if element.tag != "body" else "body"
        if element.tag not in ("a", "li", "img", "br", "b", "i", "em", "strong", "option"):
            features.add(zlib.crc32(f"{names[element.getparent()]} {names[element]}".encode()))
    return frozenset(sorted(features)[:_MOST_FEATURES])


def _likeness(cluster: Cluster, shape: Shape, layout: frozenset[int]) -> float:
    """Above 0 where the page belongs. URLs of the very same shape need less alike a tag tree."""
    shared = len(cluster.layout & layout) / len(cluster.layout | layout)
    return shared - (_ALIKE_AT_ONE_SHAPE if cluster.shape.resembles(shape) else _ALIKE)


def cluster_pages(pages: Iterable[Page]) -> list[Cluster]:
    """The groups, largest first. Past the limits, the smallest group makes room for a new one."""
    clusters: list[Cluster] = []
    held = 0
    for page in pages:
        if not page.url:
            continue
        try:
            shape, layout = Shape(page.url), layout_of(page.tree)
        except (PageError, ValueError):
            continue
        rivals = [(_likeness(c, shape, layout), c) for c in clusters if c.shape.kind == shape.kind]
        likeness, cluster = max(rivals, key=lambda rival: rival[0], default=(0, None))
        if cluster is None or likeness <= 0:
            while clusters and (len(clusters) >= MOST_GROUPS or held > SAMPLE_BYTES):
                smallest = min(range(len(clusters)), key=lambda n: clusters[n].pages)
                held -= clusters.pop(smallest).size
            clusters.append(cluster := Cluster(shape, layout))
        cluster.shape.add(shape)
        cluster.pages += 1
        held += _offer(cluster, page, room=held <= SAMPLE_BYTES)
    return sorted(clusters, key=lambda cluster: (-cluster.pages, cluster.shape.pattern))


def _offer(cluster: Cluster, page: Page, room: bool) -> int:
    """Keeps the pages with the lowest checksums: a fair sample in any order, with no page twice.

    Returns the change in bytes held.
    """
    checksum = zlib.crc32("".join(node.text or "" for node in visible(page.tree)).encode())
    checksum = zlib.crc32("".join(node.tail or "" for node in visible(page.tree)).encode(), checksum)
    full = len(cluster.samples) >= MOST_SAMPLES or (not room and bool(cluster.samples))
    if checksum in cluster.samples or (full and checksum > max(cluster.samples)):
        return 0
    before = cluster.size
    if full:
        del cluster.samples[max(cluster.samples)]
    cluster.samples[checksum] = (page.url or "", zlib.compress(page.text.encode("utf-8", "replace"), 1))
    return cluster.size - before
