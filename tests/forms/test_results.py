import pytest

from benchmarks.forms import simulate
from crawler.forms.harvest import NONSENSE, Harvest
from crawler.forms.results import ResultPage
from crawler.html.forms import find_forms
from crawler.html.page import Page
from crawler.lists.queries import Hit, Query
from tests.forms.sites import chinese_articles

URL = "https://example.org/search"
POPULAR = "".join(
    f'<li><a href="/hot/{n}">A very popular story of the week, number {n}</a>' for n in range(8)
)
ROWS = "".join(f'<li><a href="/a/{n}">All about green tea, volume {n}</a>' for n in range(5))


def read(body, url=URL, **query):
    return ResultPage(Page(body, url), Query("id", {"q": "tea"}, **query)).read()


def test_a_list_that_a_nonsense_word_also_shows_is_not_the_results():
    frame = f"<div class=side><ul>{POPULAR}</ul></div>"
    furniture = ResultPage(Page(frame, URL), Query("id", {"q": NONSENSE})).boilerplate()
    assert read(frame, furniture=furniture).records == []
    one = '<p><a href="/a/1">Leaves and water</a> 2024-01-02</p><a href="/export.csv?q=tea">Download all</a>'
    [record] = read(frame + one, furniture=furniture).records
    assert (record.url, record.fields["date"]) == ("https://example.org/a/1", "2024-01-02")


def test_links_that_export_the_query_are_no_results():
    tools = '<p><a href="/sql?s=tea">View and edit the statement</a></p><p><a href="/a.json?q=tea">As JSON data</a>'
    assert read(f"<h1>0 rows</h1>{tools}").records == []


def test_a_result_is_the_same_whichever_word_it_highlights():
    assert read(ROWS.replace('">', '?hl=tea">')).ids == read(ROWS).ids != []


@pytest.mark.parametrize(
    ("pager", "body"),
    [
        ("<input type=submit name=p value=1 disabled><input type=submit name=p value=2>", b"q=tea&p=2"),
        ("<input type=hidden name=pageNo value=1><a onclick='go(2)'>下一页</a>", b"q=tea&pageNo=2"),
        (
            """<input type=hidden name=__VIEWSTATE value=v><a href="javascript:__doPostBack('g','Page$2')">2</a>""",
            b"q=tea&__VIEWSTATE=v&__EVENTTARGET=g&__EVENTARGUMENT=Page%242",
        ),
        ("<button formaction=/order>Next</button>", None),
        ("<textarea name=comment></textarea><button>Next</button>", None),
        ("<button disabled>Next</button>", None),
    ],
)
def test_only_a_harmless_form_pages_on(pager, body):
    following = read(
        f"<form method=post><input name=q><button>Search</button><ul>{ROWS}</ul>{pager}</form>"
    ).next
    assert (following and following.request["body"].encode()) == body


def test_a_pager_that_shows_the_same_results_again_is_left():
    html = f"<ul>{ROWS}</ul><form method=post><button name=n>Next</button></form>"
    second = Query.of(read(html).next.request)
    assert ResultPage(Page(html, URL), second).read().next is None


@pytest.mark.parametrize("titles_only", [False, True])
def test_keywords_reach_most_articles_under_a_cap_and_then_stop(titles_only):
    counts = simulate([article[1:] for article in chinese_articles(600, seed=2)], titles_only)
    assert counts[:100][-1] >= 540 and len(counts) < 200


@pytest.mark.parametrize("field", ["<input name=q>", ""])
def test_select_options_reach_what_no_keyword_tells_apart(field):
    options = "".join(f"<option>{year}" for year in range(2000, 2012))
    html = f"<form action=/search>{field}<select name=year><option value=''>All{options}</select></form>"
    harvest = Harvest(find_forms(html, URL)[0], "annual report")
    while (values := harvest.next()) is not None:
        years = [values["year"]] if values.get("year") else range(2000, 2012)
        hits = [Hit(f"{year} {n}", None, "annual report", "") for year in years for n in range(8)]
        harvest.learn(values, hits[:10] if values.get("q", "annual") in ("annual", "report") else [])
    assert harvest.results == 96 and harvest.queries < 50


def test_a_way_back_in_each_link_makes_neither_a_result_nor_a_new_one():
    def answer(word, furniture="", row=""):
        back = f"?_filters=q%3D{word}"
        html = f'<ul><li><a href="/add/{back}">Add group</a></ul><p>{row.format(back)}</p>'
        page = Page(html, f"https://example.org/groups/?q={word}")
        return ResultPage(page, Query("", {"q": word}, furniture=furniture))

    furniture, row = answer("qzx").boilerplate(), '<a href="/7/{}">Crew seven</a>'
    first, second = (answer(word, furniture, row).read() for word in ("crew", "seven"))
    assert [record.text for record in first.records] == ["Crew seven"] and first.ids == second.ids
