from contextlib import closing

import pytest

from crawler.inputs.order import read_order
from crawler.model.entries import Link
from crawler.model.visits import Visit, pack_links
from crawler.reports.why import explain
from crawler.runs.submit import submit
from crawler.store.schema import VISITS

HOME = "https://a.example/home"
LINKS = [
    Link("https://a.example/index.php?page=2&id=17&utm_source=x"),
    Link("https://a.example/cart;jsessionid=1F"),
    Link("https://a.example/%e6%b8%af"),
    Link("https://b.example/", "sitemap", "2025-01-01"),
]


@pytest.mark.parametrize(
    ("url", "found_on"),
    [
        ("https://a.example/index.php?id=17&page=2", HOME),
        ("https://a.example/cart", HOME),
        ("https://a.example/港", HOME),
        ("https://b.example/", HOME),
        ("https://a.example/index.php?id=1&page=2", None),
        ("https://a.example/", None),
    ],
)
def test_a_waiting_link_is_traced_to_its_page_however_it_is_spelt(embedded, url, found_on):
    with closing(embedded.backends()) as backends:
        run, _ = submit(backends, read_order({"seeds": HOME}))
        visit = Visit("id", "default", 1, "1", HOME, 0, "seed", None, "2025", data=pack_links(LINKS))
        backends.store.put(VISITS, [visit.to_stored()])
        assert explain(backends, run, url)["found_on"] == found_on
