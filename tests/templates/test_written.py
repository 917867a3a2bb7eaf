import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.errors import BadInputError
from crawler.html.page import Page
from crawler.templates import Template, TemplateSet
from crawler.templates.fields import Field
from crawler.templates.selectors import Selector

TOML = r"""
name = 'shop'
url = 'example\.org/lamps/\d+'
title = 'h2'
body = ['article', 'div.about']
furniture = ['.ad', '//footer']
next_page = 'a.more'

[fields]
maker = ['.brand', '//span[@id="maker"]']
price = { css = '.price', type = 'price' }
weight = { label = 'Weight', type = 'number' }
since = { label = 'On sale', type = 'date', format = '%d/%m/%Y' }
colours = { css = '.colours', type = 'list', separator = ',' }
sku = { regex = '"sku": "(\w+)"' }
phones = { type = 'phone', list = true }
missing = '.none'

[records]
css = 'li.review'

[records.fields]
by = 'b'
stars = { xpath = './@data-stars', type = 'number' }
"""
HTML = """<h1>Shop</h1><h2>Desk <i>lamp</i></h2><span id=maker>Lumo</span><p class=price>2 for $1,299.50</p>
<table><tr><th>Weight:</th><td>1.5 kg</td></tr></table><p>On sale: 01/02/2024</p>
<p class=colours>red, blue</p>
<div class=about>Call 13812345678 or 010-62345678.<p class=ad>Buy!</p></div><script>{"sku": "L7"}</script>
<ul><li class=review data-stars=5><b>Ann</b> <a href=/r/1>Good</a><li class=review>Bad</ul>
<a class=more href="?page=2">More</a>"""
PAGE = Page(HTML, "https://example.org/lamps/7")


def test_a_template_reads_fields_records_and_overrides():
    reading = Template.from_toml(TOML).read(PAGE)
    assert reading.fields == {
        "maker": "Lumo",
        "price": 1299.5,
        "weight": 1.5,
        "since": "2024-02-01",
        "colours": ["red", "blue"],
        "sku": "L7",
        "phones": ["13812345678", "010-62345678"],
        "missing": None,
    }
    assert reading.records == [
        {"text": "Ann Good", "url": "https://example.org/r/1", "fields": {"by": "Ann", "stars": 5}},
        {"text": "Bad", "url": None, "fields": {"by": None, "stars": None}},
    ]
    assert (reading.title, reading.next_page) == ("Desk lamp", "https://example.org/lamps/7?page=2")
    assert [node.get("class") for node in reading.body + reading.furniture] == ["about", "ad"]
    assert [name for name, found in reading.filled.items() if not found] == ["missing"]
    assert reading.warnings == []


def test_a_template_survives_toml_and_pickle():
    template = Template.from_toml(TOML)
    assert Template.from_toml(template.to_toml()) == template == pickle.loads(pickle.dumps(template))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(), st.text().filter(str.strip))
def test_any_name_and_label_survive_toml(name, label):
    template = Template(fields={name: Field((Selector(label=label),))})
    assert Template.from_toml(template.to_toml()) == template


@pytest.mark.parametrize(
    "saved",
    [
        TOML.encode("utf-8-sig"),
        TOML.encode("utf-16"),
        TOML.replace("\n", "\r\n"),
        TOML.replace("[fields]", "[Fields]").replace("css =", "CSS =").replace("'price' }", "'Price' }"),
        "[[templates]]" + TOML.replace("\n[", "\n[templates."),
    ],
)
def test_a_file_means_the_same_however_it_was_saved(saved):
    assert Template.from_toml(saved) == Template.from_toml(TOML)


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[fields]\nprice = 'div['", "field 'price': bad CSS"),
        ("[fields]\nprice = ['p', '//div[']", "field 'price': bad XPath"),
        ("[fields]\nprice = '//p[ends-with(., \"x\")]'", r"field 'price'.*no function ends-with\(\)"),
        ("[fields]\nprice = { regex = '(' }", "field 'price': bad regular expression"),
        ("[fields]\nprice = { css = 'p', type = 'money' }", "field 'price': unknown type"),
        ("[fields]\nprice = { ccs = 'p' }", "field 'price': unknown key 'ccs'; did you mean 'css'"),
        ("[fields]\nprice = 3", "field 'price'"),
        ("[fields]\nday = { css = 'p', type = 'date', format = 'dd/mm/yyyy' }", "field 'day': format"),
        ("[records]\ncss = 'li'\nfields.by = '//b'", "records: field 'by'.*dot"),
        ("body = 'p::text'", "body: .*elements"),
        ("url = '*.example.org'\ntitle = 'h1'", r"url: .*write \.\* for \*"),
        ('url = "a\\d"', "single quotes"),
        ("version = 2\ntitle = 'h1'", "version 2"),
        ("", "no rule"),
        ("title =\xa0'h1'", r"line 1.*\\xa0"),
        ("title = '标题'".encode("gbk"), "UTF-8"),
    ],
)
def test_a_bad_template_is_refused_on_loading_with_its_field(toml, message):
    with pytest.raises(BadInputError, match=message):
        Template.from_toml(toml)


@pytest.mark.parametrize(
    ("kind", "text", "values"),
    [
        ("number", "1,234 reviews, -3.5 °C", [1234, -3.5]),
        ("number", "阅读 1.2万", [12000]),
        ("number", "1.234.567 or 1 234,5", [1234567, 1234.5]),
        ("number", "version 1.2.3", []),
        ("price", "1.299,00 €", [1299]),
        ("price", "1.299 €", [1299]),
        ("price", "3室 售价：￥３５０万", [3_500_000]),
        ("date", "Posted March 5th, 2024", ["2024-03-05"]),
        ("url", "/a b", ["https://example.org/a%20b"]),
        ("url", "javascript:go()", []),
        ("phone", "手机：138-1234-5678，+86 139 1234 5678", ["138-1234-5678", "+86 139 1234 5678"]),
        ("phone", "电话（0755）8612 3456转801或400-800-1234", ["(0755)8612 3456转801", "400-800-1234"]),
        ("phone", "(505) 266-0550, +44 20 7946 0958", ["(505) 266-0550", "+44 20 7946 0958"]),
        ("phone", "订单 201381234567890，日期 2024-03-05，ISBN 978-0307269997", []),
        (
            "email",
            "邮箱ann.lee@example.org。bob [at] example.com, logo@2x.png",
            ["ann.lee@example.org", "bob@example.com"],
        ),
    ],
)
def test_types_find_their_values_in_free_text(kind, text, values):
    template = Template.from_toml(f"fields.x = {{ css = 'p', type = '{kind}' }}")
    assert template.apply(f"<p>{text}</p>", "https://example.org/") == {"x": values}


def test_an_ambiguous_date_is_not_guessed():
    reading = Template.from_toml("fields.day = { label = 'On sale', type = 'date' }").read(PAGE)
    assert reading.fields == {"day": None}
    assert "day: no date in '01/02/2024'" in reading.warnings[0]


def test_a_label_before_an_empty_cell_finds_nothing():
    html = "<table><tr><td>Fax</td><td></td></tr><tr><td>Town</td><td>Leeds</td></tr></table>"
    template = Template.from_toml("fields = { fax.label = 'Fax', town.label = 'town:' }")
    assert template.apply(html) == {"fax": [], "town": ["Leeds"]}


def test_the_most_specific_pattern_wins_in_any_order():
    patterns = {
        "any": "",
        "site": r"^https?://(www\.)?example\.org/",
        "lamps": r"example\.org/lamps/.+",
        "lamp": r"example\.org/lamps/\d+",
        "news": r"/news/\d+",
    }
    files = {name: f"url = '{url}'\ntitle = 'h1'" for name, url in patterns.items()}
    for templates in (TemplateSet.from_toml(files), TemplateSet.from_toml(dict(reversed(files.items())))):
        paths = ("org/lamps/7", "org/lamps/new", "org/about", "com/", "org/news/7")
        names = [templates.match(f"https://example.{path}").name for path in paths]
        assert names == ["lamp", "lamps", "site", "any", "news"]
    assert TemplateSet.from_toml([TOML]).match("https://example.com/") is None


def test_two_templates_may_not_share_a_name():
    with pytest.raises(BadInputError, match="named 'shop'"):
        TemplateSet.from_toml([TOML, TOML.replace("h2", "h3")])
