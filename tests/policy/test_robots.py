import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler import limits
from crawler.html.directives import find_directives
from crawler.policy.robots import Robots, product_token, robots_text
from tests.support.gold import GOLD, needs_gold


@needs_gold
def test_the_standard_cases():
    cases = [
        c
        for c in json.loads((GOLD / "formats/robots/google-cases.json").read_text())
        if not c["google_specific"]
    ]
    right = [
        Robots(robots_text(c["robots_latin1"].encode("latin1")), c["agent"]).allows(c["url"]) == c["allowed"]
        for c in cases
    ]
    assert (len(right), sum(right) >= 121) == (124, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("group", "is_ours"),
    [("SiftNet", True), ("siftnet/0.1", True), ("*", True), ("net", False), ("sift", False)],
)
def test_a_group_is_ours_only_by_the_whole_name(encoding, group, is_ours):
    robots = Robots(
        robots_text(f"User-agent: {group}\rDisallow: /a\rCrawl-delay: 2".encode(encoding)), "siftnet"
    )
    assert (robots.allows("http://a.test/a"), robots.crawl_delay) == (not is_ours, 2 * is_ours)


@pytest.mark.parametrize("newline", [b"\n", b"\r"])
def test_a_rule_that_the_size_limit_cuts_is_not_obeyed_in_part(newline):
    head = b"User-agent: *\nDisallow: /a\n".ljust(limits.ROBOTS_BYTES - 12, b"#") + b"\nDisallow: /long"
    robots = Robots(robots_text(head.replace(b"\n", newline)), "siftnet")
    assert (robots.allows("http://a.test/a"), robots.allows("http://a.test/b")) == (False, True)


def test_the_token_of_a_user_agent():
    agents = (limits.USER_AGENT, "MyBot/2 (+https://a.test)", "Mozilla/5.0 (X11; Linux) Chrome/120")
    assert [product_token(agent) for agent in agents] == ["siftnet", "mybot", "siftnet"]


@given(st.binary(max_size=20), st.sampled_from(["nan", "inf", "-1", "1e9", "x", "3"]))
def test_any_file_gives_a_usable_delay(junk, delay):
    robots = Robots(robots_text(f"User-agent: *\nCrawl-delay: {delay}\n".encode() + junk), "siftnet")
    assert 0 <= robots.crawl_delay <= 86_400


@given(
    st.sets(
        st.sampled_from(
            ["noindex", "nofollow", "noarchive", "max-image-preview: none", "unavailable_after: 1 May"]
        )
    ),
    st.sampled_from(["", "siftnet: ", "otherbot: "]),
    st.sampled_from([",", ", ", " ; "]),
    st.sampled_from([str.upper, str.lower]),
)
def test_directives_are_read_in_any_spelling(words, agent, separator, case):
    found = find_directives(None, [case(agent + separator.join(sorted(words)))], ["siftnet"])
    assert found == (set() if "other" in agent else words & {"noindex", "nofollow"})


@pytest.mark.parametrize("rule", ["/s?q=中".encode("gbk"), b"/s?q=%d6%d0"])
def test_rules_and_urls_are_compared_as_octets(rule):
    robots = Robots(robots_text(b"User-agent: *\nDisallow: " + rule + "\nDisallow: /文".encode()), "siftnet")
    paths = {"/s?q=%D6%D0%CE%C4": False, "/s?q=%CE%C4": True, "/%E6%96%87/1": False, "/%E4%B8%AD": True}
    assert {path: robots.allows(f"http://a.test{path}") for path in paths} == paths


def test_a_sitemaps_address_keeps_its_escapes():
    robots = Robots("Sitemap: /文/%D6%D0.xml", "siftnet")
    assert robots.sitemaps("http://a.test/") == ["http://a.test/%E6%96%87/%D6%D0.xml"]
