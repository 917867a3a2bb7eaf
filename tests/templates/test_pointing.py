"""Templates from clicked values, and the URL patterns of pages that look alike."""

import re

import pytest

from crawler.html.page import Page
from crawler.templates import Template
from crawler.templates.pointing import Clicked
from crawler.templates.shapes import covering_pattern

LAYOUTS = [
    "<p>List price <b>{}</b></p><p>Our price <b>{}</b></p>",
    "<p>List price {}</p><p>Our price {}</p>",
    '<div data-was="{0}"><s class="a">{0}</s> <s class="b">{1}</s></div>',
    "<table><tr><th>List price<td>{}<tr><th>Our price<td>{}</table>",
]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("same", "others"), [("$30", ["$55", "$41"]), ("on request", ["by post", "in person"])]
)
def test_each_field_is_read_where_it_was_clicked(layout, same, others):
    page = Page(layout.format(same, same))
    places = [at for at, element in enumerate(page.tree.iter()) if same in (element.text or "")]
    values = {name: [Clicked.of(same, at)] for name, at in zip(("was", "now"), places, strict=True)}
    template = Template.learn([(page, values)])
    assert list(template.read(page).fields.values()) == [same, same]
    assert list(template.read(Page(layout.format(*others))).fields.values()) == others


def test_a_value_that_was_typed_over_a_clicked_one_is_found_anywhere():
    page = Page("<h1>Lamp</h1><p class='price'>$30</p>")
    heading = list(page.tree.iter()).index(page.tree.find(".//h1"))
    assert Template.learn([(page, {"price": [Clicked.of("$30", heading)]})]).read(page).fields == {
        "price": "$30"
    }


def test_a_pattern_widens_over_folders_only_as_far_as_no_other_page_comes_in():
    def matched(others):
        urls = [f"http://a.example/{path}" for path in ("desk/a", "desk/b", "wall/c", "wall/d", "p/1/x", "")]
        pattern = covering_pattern(urls, [f"http://a.example/{path}" for path in others])
        assert all(re.search(pattern, url) for url in urls)
        return [
            path for path in ("desk/e", "help/post", "desk") if re.search(pattern, f"http://a.example/{path}")
        ]

    assert matched(["desk"]) == ["desk/e", "help/post"]
    assert matched(["desk", "help/post"]) == ["desk/e"]
