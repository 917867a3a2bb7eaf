"""How much of the structure of software manuals reaches the Markdown. The manuals are Debian's packages."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from lxml import html
from markdown_it import MarkdownIt

from crawler.html.page import Element, Page

KINDS = ("paragraphs", "headings", "code")


class Manual(NamedTuple):
    package: str
    generator: str
    files: str  # under usr/share
    content: str  # XPath of what the generator sets as a page's content
    trained_on: bool = False

    def pages(self, root: Path, most: int) -> list[Page]:
        files = sorted(
            file for file in (root / "usr/share").glob(self.files) if file.stat().st_size < 400_000
        )
        random.Random(0).shuffle(files)
        pages = (Page(file.read_bytes(), f"https://docs.example/{file.name}") for file in files)
        return [page for page, _ in zip(filter(self.roots, pages), range(most), strict=False)]

    def roots(self, page: Page) -> list[Element]:
        return page.tree.xpath(self.content)


_DOCBOOK = "body/div[not(contains(@class, 'nav') or @class='footer' or @id='banner')]"
_MAIN = "//*[@role='main']"
MANUALS = (
    Manual("postgresql-doc-15", "DocBook", "doc/postgresql-doc-15/html/*.html", _DOCBOOK),
    Manual("debian-handbook", "Publican", "doc/debian-handbook/html/en-US/*.html", _DOCBOOK),
    Manual("debian-handbook", "Publican, Chinese", "doc/debian-handbook/html/zh-CN/*.html", _DOCBOOK),
    Manual("debian-reference-zh-cn", "DocBook, Chinese", "debian-reference/*.zh-cn.html", _DOCBOOK),
    Manual("libglib2.0-doc", "GTK-Doc", "gtk-doc/html/glib/*.html", _DOCBOOK),
    Manual("git-doc", "AsciiDoc", "doc/git-doc/*.html", "//*[@id='header' or @id='content']"),
    Manual("diffutils-doc", "Texinfo", "doc/diffutils/*.html", "body[.//h1 | .//h2 | .//h3 | .//h4]"),
    Manual("libeigen3-doc", "Doxygen", "doc/libeigen3-dev/html/[gT]*.html", "//div[@class='contents']"),
    Manual("cargo-doc", "rustdoc", "doc/cargo/doc/[pq]*/**/*.html", "//*[@id='main-content']"),
    Manual("python-scrapy-doc", "Sphinx, Read the Docs", "doc/python-scrapy-doc/html/[it]*/*.html", _MAIN),
    Manual("python3.11-doc", "Sphinx", "doc/python3.11/html/[clrt]*/*.html", _MAIN, True),
    Manual("mkdocs-doc", "MkDocs", "doc/mkdocs/html/**/*.html", _MAIN, True),
    Manual("nodejs-doc", "its own", "doc/nodejs/api/*.html", "//*[@id='apicontent']", True),
    Manual(
        "apache2-doc",
        "its own",
        "doc/apache2-doc/manual/en/**/*.html",
        "//*[@id='page-content']/div[@id='preamble' or contains(@class, 'section')]"
        "[not(.//*[@id='comments_section'])]",
        True,
    ),
    Manual(
        "sqlite3-doc",
        "its own",
        "doc/sqlite3/[a-l]*.html",
        "body/*[not(@class='nosearch' or self::script)]",
        True,
    ),
)

NAVIGATION = (
    "self::nav or contains(@class, 'toc') or contains(@class, 'nav-panel') or (@class='header' and p/a[@rel])"
    " or contains(@class, 'linenos') or @class='listing_lines'"
)
_PARTS = {
    "paragraphs": "descendant-or-self::*[self::p or (self::div and @class='para')]"
    "[not(.//p | .//div | .//pre | .//ul | .//table)]",
    "headings": "descendant-or-self::*[self::h1 or self::h2 or self::h3 or self::h4 or self::h5 or self::h6]",
    "code": "descendant-or-self::pre",
}
_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def _letters(element: Element) -> str:
    return re.sub(
        r"[\W_]+", "", "".join(element.xpath(".//text()[not(ancestor::script or ancestor::style)]"))
    )


def parts(manual: Manual, page: Page, markdown: str) -> Iterator[tuple[str, Element, bool]]:
    """Each paragraph, heading and code block, and whether the rendered Markdown has it as that kind."""
    shown = html.fromstring(f"<div>{_MARKDOWN.render(markdown)}</div>")
    found = {kind: "\n".join(map(_letters, shown.xpath(_PARTS[kind]))) for kind in ("headings", "code")}
    found["paragraphs"] = _letters(shown)
    for kind, path in _PARTS.items():
        for root in manual.roots(page):
            for element in root.xpath(f"{path}[not(ancestor::*[{NAVIGATION}])]"):
                if letters := _letters(element):
                    yield kind, element, letters in found[kind]


def kept_shares(manual: Manual, pages: list[Page], to_markdown: Callable[[Page], str]) -> dict[str, float]:
    kept: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for page in pages:
        for kind, _, is_kept in parts(manual, page, to_markdown(page)):
            total[kind] += 1
            kept[kind] += is_kept
    return {kind: kept[kind] / total[kind] for kind in KINDS if total[kind]}
