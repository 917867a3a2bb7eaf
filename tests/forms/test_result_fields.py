"""What a live query shows of each result."""

import pytest

from crawler.forms.topics import merged
from crawler.html.page import Page
from crawler.lists import records_of

ROWS = [
    "{link} <span class='author'>Ann Lee</span><p>{text}</p>",
    "<h3>{link}</h3><div>by Ann Lee</div><p>{text}</p>",
    "{link} by Ann Lee, 2024-03-05<p>{text}</p>",
    "{link}<p>作者：Ann Lee</p><p>{text}</p>",
]


@pytest.mark.parametrize("row", ROWS)
@pytest.mark.parametrize(
    "text", ["A fine book called {}, held on shelf 4.", "{} is a fine book.", "By far the best is {}"]
)
def test_a_result_keeps_its_whole_summary_and_its_author(row, text):
    titles = [f"The Tides of the Northern Sound, volume {n}" for n in range(6)]
    rows = (
        row.format(link=f"<a href='/b/{n}'>{title}</a>", text=text.format(title))
        for n, title in enumerate(titles)
    )
    page = Page(f"<ul class='results'><li>{'<li>'.join(rows)}</ul>", "http://a.example/search")
    records = merged([("form", [record.to_dict() for record in records_of(page)])])
    assert [(one["summary"], one["author"]) for one in records] == [
        (text.format(one), "Ann Lee") for one in titles
    ]
