"""The docs' links lead somewhere, the index leads to every page, and their TOML and code are real."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

import crawler

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.glob("*.md")])


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def links(page):
    """Each relative link and image, as its file and its anchor."""
    inline = (child for token in tokens(page) for child in token.children or ())
    urls = (urlsplit(url) for child in inline if (url := child.attrs.get("href") or child.attrs.get("src")))
    return {
        ((page.parent / unquote(url.path)).resolve() if url.path else page, unquote(url.fragment))
        for url in urls
        if not url.scheme
    }


def anchors(page):
    """The headings' ids, as GitHub makes them."""
    found = tokens(page)
    headings = (found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_and_anchor_resolves(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert not broken


def test_the_index_leads_to_every_page():
    index = DOCS / "README.md"
    assert set(DOCS.glob("*.md")) - {file for file, _ in links(index)} == {index}


def test_the_chinese_readme_has_the_english_ones_links_and_figures():
    def outline(name, twin):
        figures = re.findall(r"\| ([\d.]+)", (ROOT / name).read_text("utf-8"))
        return links(ROOT / name) - {(ROOT / twin, "")}, [one for one in figures if "." in one]

    assert outline("README.zh.md", "README.md") == outline("README.md", "README.zh.md")


def test_the_tutorials_code_is_that_of_the_examples():
    examples = [file.read_text("utf-8") for file in (ROOT / "examples").glob("*.*")]
    quoted = [token.content for token in tokens(DOCS / "tutorial.md") if token.type == "fence"]
    assert quoted and all(any(code in example for example in examples) for code in quoted)


@pytest.mark.parametrize("name", ["templates.md", "scripted-lists.md"])
def test_the_docs_templates_load(name):
    (text,) = (token.content for token in tokens(DOCS / name) if token.info == "toml")
    assert crawler.Template.from_toml(text).to_toml()
