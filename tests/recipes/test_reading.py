"""Lists read from one page, with no process and no browser."""

import json
from datetime import date

import pytest

import crawler
from crawler.api.templates import try_on
from crawler.config.generators import day_meant
from crawler.errors import BadInputError
from crawler.html.data import data_of
from crawler.html.page import Page
from crawler.lists import find_part, same_article
from crawler.model.document import Document
from crawler.model.visits import unpack_links
from crawler.parser.reading import Download, Rules, read
from crawler.templates import Template, TemplateSet
from tests.recipes.sites import items, notices, whole
from tests.support.web import page, prose

URL = "https://example.org/news/"
LIST = f"<ul>{items('a', 1)}</ul>"


def reading_of(body, template=None, media_type="text/html", url=URL, parsers=()):
    return read(
        Download(url, body.encode(), media_type, media_type), Rules(template=template, parsers=parsers)
    )


def urls_of(reading):
    return [link.url for link in unpack_links(reading.links)]


@pytest.mark.parametrize(
    "beside",
    [
        '<div class="swiper"><button class="next">Next</button></div>',
        '<ul class="pagination"><li class="disabled"><a href="#">Next page</a></li></ul>',
        '<div class="pager"><a href="?page=2">Next page</a><a href="javascript:;">Next</a></div>',
        '<form action="/order" method="post"><input name="card"><button>Next</button></form>',
        '<div class="pagination"></div>',
        '<div class="pager"><a href="?page=1">1</a><a href="?page=2">2</a><b>9</b><a>Next page</a></div>',
        '<div><script>createPageHTML(1, 0, "index", "html")</script></div>',
        '<a href="#" onclick="if (confirm(\'Sure?\')) go(2)">Next page</a>',
        "".join(f"<h3 onclick=\"toggle('q{n}')\">{prose(n, 1)}</h3>" for n in range(8)),
    ],
)
def test_a_static_list_that_looks_scripted_asks_for_no_browser_and_sends_no_form(beside):
    reading = reading_of(whole(f'{LIST}{beside}<script src="/site.js"></script>'))
    assert (reading.list_sign, reading.results.get("next")) == (None, None)


def test_a_form_that_changes_something_is_no_pager():
    form = '<form method="post" action="/news/delete"><input type="hidden" name="page" value="1"></form>'
    assert "next" not in reading_of(whole(f'{LIST}{form}<a href="#" onclick="go(2)">下一页</a>')).results


def test_a_more_link_with_an_address_needs_no_browser():
    reading = reading_of(
        whole(f'{LIST}<a class="endless_more" href="?page=2">more</a><script src="/e.js"></script>')
    )
    assert (reading.list_sign, reading.content["next_page"]) == (None, f"{URL}?page=2")


@pytest.mark.parametrize(
    ("file", "script", "pages"),
    [
        ("", 'write(3, 0, "index", "html")', ["index_1.html"]),
        ("index_2.html", 'write(3, 2, "index", "html")', []),
        ("list.shtml", "write(4, 1, 'list', 'shtml')", ["list_2.shtml", "list_4.shtml"]),
        (
            "",
            'var currentPage = 0, countPage = 9; write("index" + "_" + next + "." + "html")',
            ["index_1.html"],
        ),
        ("story.html", 'size(640, 1, "banner", "html")', []),
    ],
)
def test_a_pager_that_a_script_writes_is_read_from_its_arguments(file, script, pages):
    links = unpack_links(reading_of(whole(f"{LIST}<script>{script}</script>"), url=URL + file).links)
    assert [link.url for link in links if link.type == "next_page"] == [URL + name for name in pages]


def test_rows_have_whole_titles_right_prices_and_the_urls_that_they_open():
    rows = "".join(
        f"<li><a href='javascript:;' onclick=\"window.open('/p/{n}')\" title='A telephone of the series 1{n}'>"
        f"A telephone of...</a></li>"
        for n in range(4)
    )
    first = crawler.find_records(whole(f"<ul>{rows}</ul>"), URL)[0]
    assert (first.url, first.fields["title"]) == ("https://example.org/p/0", "A telephone of the series 10")
    shop = "".join(
        f"<li><a href='/p/{n}'>iPhone 1{n}</a> <span class=price>€660.99</span></li>" for n in range(4)
    )
    assert {row.fields["price"] for row in crawler.find_records(whole(f"<ul>{shop}</ul>"), URL)} == {
        "€660.99"
    }


def test_two_main_lists_both_count_and_a_sidebar_does_not():
    second = "".join(
        f"<tr><td><a href='/b/{n['id']}'>{n['title']}</a></td><td>{n['day']}</td></tr>" for n in notices(2)
    )
    found = crawler.find_records(
        whole(f"{LIST}<table>{second}</table><aside><ol>{items('c', 3)}</ol></aside>"), URL
    )
    assert [row.url.split("/")[3] for row in found] == ["a"] * 5 + ["b"] * 5


def test_templates_read_islands_and_records_keep_json_ld():
    linked = {"@graph": [{"@type": "Product", "brand": {"name": 'Müller &amp; "Söhne"'}}]}
    state = {"props": {"at": 1709600000000, "by": "Ann", "html": f"<p>{prose(1)}</p>"}}
    head = f'<script type="application/ld+json">{json.dumps(linked)}</script>'
    head += f"<script>window.state = {json.dumps(state)};</script>"
    rules = "published.json = 'props.at'\nauthor.json = 'props.by'\n"
    rules += "body.json = 'props.html'\nfields.brand.json = 'brand.name'"
    content = reading_of(page("Lamp", head=head), rules).content
    assert (content["published"], content["author"], content["text"]) == ("2024-03-05", "Ann", prose(1))
    assert (content["fields"]["brand"], content["structured"]) == ('Müller & "Söhne"', [linked])


def test_a_template_reads_rows_of_xml_even_if_there_is_one():
    xml = '<?xml version="1.0"?><r xmlns="urn:x"><doc id="7"><title><![CDATA[A & B]]></title></doc></r>'
    reading = reading_of(xml, "records = { json = 'r.doc', link = '/d?id={id}' }", "text/xml")
    assert reading.results["rows"] == [["https://example.org/d?id=7", "A & B", None]]


def test_data_past_the_limits_is_not_read():
    assert data_of("[" * 100 + "]" * 100) is None
    assert data_of("[" * 100_000) is None
    assert data_of('<!DOCTYPE r [<!ENTITY a "secret">]><r>&a;</r>') == {"r": ""}
    assert data_of(r'cb({"a": "\ud800"})') == {"a": "?"}


class Api(crawler.Parser):
    content_types = ("application/json",)

    def parse(self, page):
        return crawler.Document(records=[{"text": "A", "url": "/a", "fields": {}}], next_page="?p=2")


def test_what_a_parser_returns_is_followed():
    reading = reading_of("{}", media_type="application/json", parsers=(f"{__name__}.Api",))
    assert urls_of(reading) == ["https://example.org/a", f"{URL}?p=2"]


RECIPE = """[list]
url = '/api'
json = '{"after": "{after}", "n": "{n}", "q": null}'
rows = { json = 'rows' }
next = { after = { json = 'next' }, n = { from = 0, step = 5 } }
detail = { url = '/one/{id}', body = { json = 'html' } }
"""


def test_a_recipe_prints_as_it_is_written_and_fills_its_request():
    template = Template.from_toml(RECIPE)
    assert Template.from_toml(template.to_toml()) == template
    step = reading_of(whole(""), RECIPE).results["next"]
    assert (step["url"], step["request"]["body"]) == (
        "https://example.org/api",
        '{"after":null,"n":0,"q":null}',
    )


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("json = 'rows'", "json = 'rows['", "bad JMESPath"),
        ('"{n}"', '"{m}"', "request has no {n}"),
        ('"{n}"', "{n}", "each name in quotes"),
        ("step = 5", "step = 0", "other than 0"),
        ("'/api'", "'file:///x'", "http"),
        ("rows = ", "row = ", "did you mean 'rows'"),
    ],
)
def test_a_bad_recipe_is_refused_with_its_cause(old, new, said):
    with pytest.raises(BadInputError) as refusal:
        Template.from_toml(RECIPE.replace(old, new))
    assert said in str(refusal.value)


def test_relative_dates_count_from_the_runs_day():
    days = [
        day_meant(text, date(2024, 3, 31))
        for text in ("Today", "today-7", "-1m", "2 weeks ago", "昨天", "soon")
    ]
    assert [day and day.isoformat()[5:] for day in days] == [
        "03-31",
        "03-24",
        "02-29",
        "03-17",
        "03-30",
        None,
    ]


def test_pages_with_one_site_wide_title_and_their_own_headlines_are_no_article():
    def part(number):
        html = (
            "<title>The harbour town's gazette: news, weather and tides</title>"
            f'<a href="index.php?page={number + 1}">Next page</a>'
        )
        url = f"https://example.org/index.php?page={number}"
        return find_part(Page(html, url)), Document(url, title=prose(number, 1), text=prose(number))

    assert not same_article(part(2), part(3))


def test_trying_a_recipe_shows_its_request_on_the_page_and_its_rows_on_an_answer():
    templates = TemplateSet([Template.from_toml(RECIPE)])
    assert try_on(templates, Page(whole(""), URL))["request"]["method"] == "POST"
    answer = Page(json.dumps({"rows": notices(1)}), URL, "application/json")
    assert [row["fields"]["id"] for row in try_on(templates, answer)["records"]] == [100, 101, 102, 103, 104]
