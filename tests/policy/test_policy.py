import pytest

from crawler.config.options import Options
from crawler.model.entries import Entry
from crawler.policy.pacing import HostState, after_request, trouble_with
from crawler.policy.retries import Blame, Fault, fault_of_status, next_try, retry_after_seconds
from crawler.policy.scope import Scope
from crawler.policy.traps import Traps, is_suspect, trail_to

URLS = [
    "https://www.a.co.uk/docs/x",
    "http://a.co.uk/docs2",
    "http://b.a.co.uk/",
    "http://a.co.uk:81/docs/",
    "http://b.co.uk/",
]


@pytest.mark.parametrize(
    "seed", ["http://a.co.uk/docs", "http://www.a.co.uk/docs/", "http://a.co.uk/docs/index.html"]
)
@pytest.mark.parametrize(("kind", "covered"), [("path", 1), ("host", 2), ("domain", 4), ("any", 5)])
def test_what_each_scope_covers(seed, kind, covered):
    scope = Scope(Options(scope=kind))
    scope.add_seed(seed)
    assert [url for url in URLS if scope.covers(url)] == URLS[:covered]


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("120", 120),
        ("Wed, 21 Oct 2015 07:29:00 GMT", 60),
        ("Wed, 21 Oct 2015 07:00:00 GMT", 0),
        ("-5", 0),
        ("²", 0),
        (None, 0),
        ("9" * 400, 30 * 86_400),
    ],
)
def test_retry_after_is_measured_on_the_servers_clock(value, seconds):
    assert retry_after_seconds(value, "Wed, 21 Oct 2015 07:28:00 GMT") == seconds


@pytest.mark.parametrize(
    ("status", "host_failures", "waits"), [(404, 0, 0), (500, 0, 3), (503, 0, 20), (500, 8, 20)]
)
def test_only_a_pages_own_failures_use_up_its_attempts(status, host_failures, waits):
    entry, delays = Entry("http://a.test/"), []
    while len(delays) < 20 and (again := next_try(entry, fault_of_status(status), host_failures, 3)):
        entry, delays = again[0], [*delays, again[1]]
    assert (len(delays), delays) == (waits, sorted(set(delays)))


def test_a_host_is_slowed_only_while_it_is_slower_than_it_was():
    def gaps(*latencies):
        host = HostState()
        for latency in latencies:
            pace = after_request(host, 0.0, latency, None)
            host = HostState(latency=pace.latency, usual_latency=pace.usual_latency)
            yield pace.gap > 0

    assert list(gaps(0.05, 0.05, 2, 2, 0.05)) == [False, False, True, True, False]
    assert not any(gaps(2, 2.2, 1.9, 2.4))


def test_a_wait_within_the_cap_is_waited_out():
    assert trouble_with(HostState(asked=100, failures=1, latency=1, error="busy"), 99, 60) is None
    assert trouble_with(HostState(asked=500), 59, 60) is None
    assert "500 s" in trouble_with(HostState(asked=500), 60, 60)


def test_a_host_that_has_never_answered_is_given_up_sooner():
    assert trouble_with(HostState(failures=2, error="no address"), 10, 60) == "no address"
    assert trouble_with(HostState(failures=2, error="no address", latency=0.1), 10, 60) is None


@pytest.mark.parametrize(
    ("page", "link", "suspect"),
    [
        ("/a/a/", "/a/a/a/", True),
        ("/c/2024/12", "/c/2025/01", True),
        ("/s?a=1", "/s?a=1&b=2", True),
        ("/p?t=17", "/p?t=203", True),
        ("/c/1704067200", "/c/1706745600", True),
        ("/c/2024/january", "/c/2024/february", True),
        ("/p/277", "/p/1111", False),
        ("/p/xxx", "/p/xxxx", True),
        ("/p/17", "/p/203", False),
        ("/docs/", "/docs/guide/", False),
        ("/list", "/item/1", False),
    ],
)
def test_only_a_link_that_grows_or_counts_is_suspect(page, link, suspect):
    assert is_suspect(trail_to(f"http://a.test{link}", f"http://a.test{page}", [])) is suspect


def test_a_few_pages_that_hang_do_not_set_their_host_aside():
    pace = after_request(HostState(failures=3), 0.0, None, Fault("timeout", "it took too long", Blame.PAGE))
    assert trouble_with(HostState(failures=4, latency=0.1, error=pace.error), 600, 60) is None


def test_a_mirrors_pages_are_not_barren():
    traps = Traps()
    urls = ("http://a.test/1", "http://b.test/1", "http://a.test/1", "http://a.test/2")
    assert [traps.is_barren(url, "same text") for url in urls] == [False, False, False, True]
