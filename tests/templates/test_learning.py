import random

import pytest

from crawler.errors import BadInputError
from crawler.html.page import Page
from crawler.templates import Template


def learnt(layout, *values):
    template = Template.learn([(layout.format(value), {"x": [value]}) for value in values])
    assert template.warnings == ()
    return Template.from_toml(template.to_toml())


def test_a_label_is_preferred_so_rows_may_move():
    def page(n):
        rows = [("Engine", f"{n}.0L"), ("Price", f"${n}1,200"), ("Doors", f"{n}")]
        random.Random(n // 4).shuffle(rows)
        return "<table>" + "".join(f"<tr><td>{a}</td><td>{b}</td></tr>" for a, b in rows) + "</table>"

    template = Template.learn([(page(n), {"price": [f"${n}1,200"]}) for n in (1, 2, 3)])
    assert "price = { label = 'Price' }" in template.to_toml()
    assert [template.apply(page(n)) for n in range(4, 30)] == [
        {"price": [f"${n}1,200"]} for n in range(4, 30)
    ]
    assert template.apply("<table><tr><td>Doors</td><td>4</td></tr></table>") == {"price": []}


def test_a_class_is_preferred_to_position():
    template = learnt("<div><p>Hello</p><p class='cost'>{}</p></div>", "$1", "$2")
    assert template.apply("<p>New</p><main><p class='cost'>$3</p></main>") == {"x": ["$3"]}


@pytest.mark.parametrize(
    ("layout", "examples", "other"),
    [
        ("<div><p>a</p><p>b</p></div><div><p></p><p>{}</p><p>c</p></div>", ["one", "two"], "three"),
        ("<p>Now only {} while stocks last</p>", ["$53,310"], "$9.99"),
        ("<p class=by>Written by {} on 5 March</p>", ["Ann Lee", "Bob"], "Cat van Dam"),
        ("<p>来源：日报 作者：{} 编辑：王五</p>", ["张三", "李四"], "欧阳修"),
        ("<li>ISBN: {}</li><li>Pages: 3</li>", ["978-1"], "978-22"),
        ("<meta property='og:title' content='{}'><p>x</p>", ["One", "Two"], "Three"),
        ("<script>var sku = '{}';</script>", ["ab", "cd"], "ef"),
        ("<x:y><o:p>{}</o:p></x:y><p>z</p>", ["one", "two"], "three"),
        ('<dl><dt>"It\'s"&nbsp;:</dt><dd>{}</dd></dl>', ["one", "two"], "three"),
    ],
)
def test_a_value_is_learnt_wherever_it_stands(layout, examples, other):
    assert learnt(layout, *examples).apply(layout.format(other)) == {"x": [other]}


def test_a_value_cut_up_by_tags_is_learnt():
    page = "<p class=cost><sup>$</sup>{}<sup>.99</sup></p><p>other</p>"
    assert Template.learn([(page.format(5), {"x": "$5.99"})]).apply(page.format(7)) == {"x": ["$7.99"]}


def test_a_field_with_several_values_becomes_a_list():
    def page(*names):
        return (
            f"<p><b>Cast:</b> {', '.join(f'<a>{name}</a>' for name in names)}</p><p><b>By:</b> <a>Zed</a></p>"
        )

    template = Template.learn([(page("Ann", "Bob"), {"cast": ["Ann", "Bob"]}), (page(), {"cast": []})])
    assert template.read(Page(page("Cat", "Dan", "Eve"))).fields == {"cast": ["Cat", "Dan", "Eve"]}


def test_two_layouts_give_a_fallback():
    old, new = "<b class=old>{}</b>", "<i id=new>{}</i>"
    template = Template.learn([(old.format("aa"), {"x": ["aa"]}), (new.format("bb"), {"x": ["bb"]})])
    assert [template.apply(layout.format("cc")) for layout in (old, new)] == [{"x": ["cc"]}] * 2


def test_the_example_that_cannot_be_found_is_named():
    with pytest.raises(BadInputError, match=r"example 2, field 'price': '\$9'"):
        Template.learn([("<p>$1</p>", {"price": ["$1"]}), ("<p>$2</p>", {"price": ["$9"]})])


@pytest.mark.parametrize("examples", [[], [("<p>a</p>", {})], ["<p>a</p>"], [(None, {"x": ["a"]})]])
def test_malformed_examples_are_refused(examples):
    with pytest.raises(BadInputError):
        Template.learn(examples)


def test_contradictory_examples_leave_a_warning():
    html = "<p>aa</p><p>bb</p>"
    assert "field 'x': on example" in Template.learn([(html, {"x": "aa"}), (html, {"x": "bb"})]).warnings[0]


def test_the_url_pattern_is_the_examples_common_shape():
    pages = [
        Page(f"<h1>{name}</h1>", f"https://www.example.org/cars/{n}/{name}.html")
        for n, name in enumerate(["aa", "bb"])
    ]
    template = Template.learn([(page, {"model": page.url[-7:-5]}) for page in pages])
    assert template.url == r"[/.]example\.org/cars/\d+/[^/?]+\.html/?(\?|$)"


def test_the_headline_of_a_single_example_is_no_label():
    car = "<h1>{} for sale</h1><div><span>Our price is {} today</span></div>".format
    template = Template.learn([(car("Ford", "$1,000"), {"price": ["$1,000"]})])
    assert template.apply(car("Kia", "$5")) == {"price": ["$5"]}
