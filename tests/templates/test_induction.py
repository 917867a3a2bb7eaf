import crawler.templates.grouping as grouping
from crawler.html.nodes import text_of
from crawler.html.page import Page
from crawler.templates import Template, TemplateSet, induce

NOTICE = "All prices include tax, and may change without notice."
FRAME = "<div id=top><a href=/>Home</a> <a href=/about>About the shop</a> <a href=/help>Help</a></div>{}"


def product(n):
    main = f"""<div class=product><h1>Lamp {n}</h1><table><tr><th>List price:</th><td>${n}.00</td></tr>
    <tr><th>产地</th><td>City {n}</td></tr><tr><th>Warranty</th><td>Two years</td></tr></table>
    <p>SKU: L{n}</p>
    <h2>Description of this product</h2><p>{f"Lamp {n} gives a warm light. " * 20}</p><p>{NOTICE}</p></div>"""
    return Page(FRAME.format(main), f"https://example.org/lamps/{n}")


def story(n):
    main = f"<article><header><h1>Story {n}</h1><span class=byline>Writer {n}</span></header></article>"
    return Page(FRAME.format(main), f"https://example.org/news/story-{'abcdefgh'[n]}")


def test_fields_are_named_after_labels_and_furniture_is_found():
    (group,) = induce(product(n) for n in range(30))
    reading = Template.from_toml(group.template.to_toml()).read(product(99))
    assert reading.fields == {"title": "Lamp 99", "list_price": "$99.00", "产地": "City 99", "sku": "L99"}
    assert sorted(map(text_of, reading.furniture)) == [NOTICE, "Home About the shop Help"]
    assert group.pages == 30


def test_each_layout_gets_its_own_template():
    groups = induce(make(n) for n in range(6) for make in (product, story))
    templates = TemplateSet(group.template for group in groups)
    assert templates.match(product(77).url).name == "example.org-lamps"
    assert templates.match(story(7).url).read(story(7)).fields == {"title": "Story 7", "byline": "Writer 7"}
    assert templates.match("https://example.org/lamps/7/reviews") is None


def test_a_group_stays_incomplete_until_enough_different_pages_arrive():
    (group,) = induce([product(1), product(2), product(2), product(2), product(3)])
    assert (group.template, group.reason) == (None, "3 of the 4 different pages needed")
    (later,) = induce(map(product, range(4)))
    assert later.template.name == group.name


def test_unreadable_pages_are_passed_over():
    assert induce([Page("<div>" * 3000, "https://example.org/"), Page("<p>no URL</p>")]) == []


def test_memory_is_bounded_and_the_large_groups_survive(monkeypatch):
    monkeypatch.setattr(grouping, "MOST_GROUPS", 5)
    strays = (Page("<p>x</p>", f"https://host{n}.example/") for n in range(50))
    clusters = grouping.cluster_pages([*map(product, range(40)), *strays])
    assert (len(clusters), clusters[0].pages, len(clusters[0].samples)) == (5, 40, grouping.MOST_SAMPLES)


def test_a_counter_in_the_footer_is_no_field():
    pages = [Page(f"{product(n).body}<div id=footer>Visitors: {n}</div>", product(n).url) for n in range(5)]
    assert set(induce(pages)[0].template.read(pages[0]).fields) == {"title", "list_price", "产地", "sku"}
