"""URL shapes that yield nothing are given up, and those that only look so are not."""

import pytest

from crawler.policy.fruitless import Fruitless
from tests.support.web import page

NOTHING = '<meta name="robots" content="noindex,nofollow">'
ONLY_LINKS = '<meta name="robots" content="noindex">'


def test_tool_links_are_skipped_and_counted_while_honest_noindex_pages_lose_nothing(embedded, serve):
    def tools(number):
        return [f"/w?id={number}&do={action}" for action in ("edit", "log")] + [f"/links-to/{number}"]

    wiki = {
        f"/w?id={n}&do=view": page(f"Article {n}", *tools(n), f"/w?id={n + 1}&do=view", f"/tag/{n}")
        for n in range(30)
    }
    # Each tag page is the only way to a story, and the list's first rows have expired.
    tags = {f"/tag/{n}": page(f"Tag {n}", f"/story/{n}", head=ONLY_LINKS) for n in range(30)}
    stories = {f"/story/{n}": page(f"Story {n}") for n in range(30)}
    offers = {f"/offer/{n}": page(f"Offer {n}", head=NOTHING * (n < 40)) for n in range(45)}
    junk = {path: page("Tool", "/", head=NOTHING) for n in range(30) for path in tools(n)}
    site = serve({"/": page("Home", "/w?id=0&do=view", *offers)} | wiki | tags | stories | offers | junk)

    said = embedded.crawl(site.url()).stderr
    assert embedded.pages().keys() == {"/", *wiki, *stories, *list(offers)[40:]}
    skipped = junk.keys() - site.fetched.keys()
    assert len(skipped) > 45 and f"fruitless {len(skipped)}" in said and "traps=follow" in said
    assert embedded.why(site.url(min(skipped)))["reason"] == "fruitless"

    embedded.crawl(site.url(), traps="follow")
    assert junk.keys() <= site.fetched.keys()


@pytest.mark.parametrize(
    ("link", "is_skipped"), [("/item/9{}", False), ("/item?id=9{}", False), ("/history/{}", True)]
)
def test_a_few_withdrawn_products_do_not_speak_for_the_others(link, is_skipped):
    fruitless = Fruitless()
    for number in range(5):
        fruitless.observe(f"http://a.test{link.format(number)}", f"http://a.test/shelf/{number}", False)
    assert fruitless.skips(f"http://a.test{link.format(7)}") == is_skipped
