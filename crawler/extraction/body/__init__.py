"""The main content of a page, as text, Markdown and sanitised HTML."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from html import escape

from crawler.parsing.page import Element, Page


@dataclass(slots=True)
class Body:
    text: str = ""
    markdown: str = ""
    html: str = ""
    page_type: str = "article"
    extractor: str = "body"
    media: list[dict[str, str]] = field(default_factory=list)
    links: list[dict[str, str]] = field(default_factory=list)
    first: Element | None = None


def find_body(
    page: Page, headline: str | None, extractor: str = "auto", *, furniture: Collection[Element] = ()
) -> Body:
    """The page's main content."""
    root = next(page.tree.iter("article", "main"), None)
    if root is not None:
        return render_body(page, [root], headline, "container")
    return render_body(page, page.tree.findall("body"), headline, "body")


def render_body(page: Page, roots: Sequence[Element], headline: str | None, extractor: str) -> Body:
    """Everything under `roots`, unclassified."""
    path = ".//text()[not(ancestor::script or ancestor::style)]"
    lines = [" ".join(str(text).split()) for root in roots for text in root.xpath(path)]  # type: ignore[union-attr]
    lines = [line for line in lines if line and line != headline]
    text = "\n\n".join(lines)
    return Body(
        text=text,
        markdown=f"# {headline}\n\n{text}" if headline else text,
        html="".join(f"<p>{escape(line)}</p>" for line in lines),
        extractor=extractor,
        first=roots[0] if roots else None,
    )
