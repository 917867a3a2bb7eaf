"""One crawl of a site that is broken in every well-known way."""

from types import SimpleNamespace

import pytest

from tests.crawls.broken_web import ENCODED, broken_web
from tests.support.web import Site


@pytest.fixture(scope="module")
def web(shared_project):
    site = Site()
    site.pages = broken_web(site.origin)
    done = shared_project.crawl(site.url(), timeout=8, host_concurrency=4, flags=["-s", "RETRY_TIMES=1"])
    site.close()
    pages = shared_project.pages()
    return SimpleNamespace(
        site=site,
        output=done.stderr,
        pages=pages,
        why=lambda path: shared_project.why(site.url(path)),
        stored=lambda folder: {path.removeprefix(folder) for path in pages if path.startswith(folder)} - {""},
        requests=lambda start: sum(count for path, count in site.counts.items() if path.startswith(start)),
    )


def test_links_are_found_and_requested_as_a_browser_would(web):
    assert web.stored("/links/") == {
        *(
            "late",
            "base/resolved",
            "area",
            "iframe",
            "frame",
            "svg",
            "rel",
            "after",
            "spaced",
            "slashes",
            "gbk",
        ),
        "as|written[1]?b=%7e&a={x}",
        "%E4%B8%AD%E6%96%87?q=%D6%D0%CE%C4",
    }
    assert web.site.counts["/links/as|written[1]?b=%7e&a={x}"] == 1
    assert "url_length 1" in web.output


def test_a_document_has_one_record(web):
    assert web.stored("/one/") == {
        "doc;jsessionid=AB12.node1",
        "story?sid=1",
        "story?sid=2",
        "target",
        "syndicated",
    }
    assert sorted(web.pages["/one/target"].aliases) == [web.site.url(f"/one/r{n}") for n in (1, 2, 3)]
    assert web.site.counts["/one/target"] == 1
    assert web.pages["/one/syndicated"].canonical == "http://elsewhere.test/story"
    assert web.why("/one/r2")["then"]["url"] == web.site.url("/one/target")


def test_every_kind_of_redirect_arrives_at_no_cost_in_depth(web):
    targets = {f"to-{kind}" for kind in (301, 302, 303, 307, 308, "meta", "slow", "header", "%E4%B8%AD")}
    assert web.stored("/r/") == targets | {"bounce", "detour", "ticking", "noscript", "to-plain"}
    assert {web.pages[f"/r/{name}"].depth for name in [*targets, "bounce", "detour"]} == {2}


def test_redirects_that_lead_nowhere_end(web):
    assert web.requests("/r/loop") <= 6
    assert web.requests("/r/endless") <= 21
    assert "redirect_loop 2" in web.output
    assert web.why("/r/to-file")["reason"] == "bad_redirect"


@pytest.mark.parametrize(
    ("start", "most"),
    [
        ("/t/grow", 90),
        ("/t/calendar", 130),
        ("/t/month", 130),
        ("/t/day", 220),
        ("/t/shop", 45),
        ("/t/offset", 130),
    ],
)
def test_a_trap_is_given_up(web, start, most):
    assert 0 < web.requests(start) <= most
    assert "Stopped a trap" in web.output


def test_what_only_looks_like_a_trap_is_crawled(web):
    assert [len(web.stored(folder)) for folder in ("/t/real", "/t/item/", "/t/deep/")] == [20, 15, 12]


def test_not_found_with_status_200_is_no_record(web):
    assert [web.why(f"/t/{name}")["reason"] for name in ("gone", "gone-zh", "about-404")] == [
        "soft_404",
        "soft_404",
        None,
    ]
    assert "/t/gone" not in web.pages


def test_noindex_and_nofollow_hold_wherever_they_stand(web):
    assert web.stored("/d/") == {"yes", "nofollow", "theirs"}
    assert [web.why(f"/d/{name}")["reason"] for name in ("no", "no-1", "no-2", "no-3")] == ["nofollow"] * 4
    assert web.why("/d/header")["state"] == "noindex"
    assert all("siftnet" in hit.headers["User-Agent"] for hit in web.site.log)


def test_sitemaps_and_feeds_are_known_by_their_content(web):
    assert web.stored("/s/") == {
        f"from-{kind}" for kind in ("xml?a=1&b=2", "gzip", "text", "rss", "atom", "json")
    }
    assert (web.pages["/s/from-gzip"].type, web.pages["/s/from-rss"].type) == ("sitemap", "feed")
    assert web.why("/s/from-xml?a=1&b=2")["listed_date"] == "2024-03-05"
    assert web.pages["/s/from-rss"].published == "2024-03-05"


@pytest.mark.parametrize("name", ENCODED)
def test_text_is_decoded_as_browsers_do(web, name):
    assert (web.pages[f"/e/{name}"].text, web.pages[f"/e/{name}"].warnings) == (ENCODED[name][0], [])


def test_garbled_text_is_never_silent(web):
    assert any("encoding" in warning for warning in web.pages["/e/wrong"].warnings)
    assert web.pages["/e/meta"].warnings


def test_other_files_are_recorded_without_their_bodies(web):
    for name, kind in {
        "photo": "image/jpeg",
        "film": "video/mp4",
        "archive": "application/zip",
        "disguised": "image/png",
    }.items():
        assert (web.why(f"/f/{name}")["state"], web.why(f"/f/{name}")["content_type"]) == ("file", kind)
    assert max(hit.sent for hit in web.site.log if hit.path.startswith("/f/")) < 40 * 2**20


def test_input_past_a_limit_fails_alone_and_names_the_limit(web):
    assert web.stored("/f/") == {"untyped", "notes", "many", "last"}
    causes = {
        "huge": "10 MiB",
        "bomb": "10 MiB",
        "sitemap-bomb": "50 MiB",
        "drip": "8 s",
        "nested": "2048 deep",
    }
    assert {name: cause for name, cause in causes.items() if cause not in web.why(f"/f/{name}")["text"]} == {}
