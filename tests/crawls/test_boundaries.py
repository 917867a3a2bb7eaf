"""What may cross from one site to another, and the options of a single site."""

import base64
import ssl

import trustme

from tests.crawls.broken_web import CHINESE, MISLABELLED
from tests.support.web import Reply, page, redirect, text_file


def test_a_private_host_that_is_no_seeds_is_never_asked(embedded, serve):
    inner, other_port = serve({"/*": page("Inner")}, address="127.0.0.2"), serve({"/*": page("Other port")})
    spellings = [
        f"http://{host}:{inner.port}/{n}"
        for n, host in enumerate(("127.0.0.2", "0x7f000002", "[::ffff:7f00:2]"))
    ]
    by_name = f"http://localhost:{other_port.port}/"
    site = serve(
        {"/": page("Home", *spellings, by_name, other_port.url(), "/out"), "/out": redirect(inner.url("/in"))}
    )
    site.pages["/robots.txt"] = text_file(f"Sitemap: {inner.url('/sitemap')}")
    moved = serve({"/*": redirect(inner.url("/moved"))})
    done = embedded.crawl(site.url(), moved.url(), scope="any")
    assert inner.log == other_port.log == []
    assert "private_address 8" in done.stderr
    assert "allow_private" in embedded.why(by_name)["text"]


def test_credentials_and_cookies_stay_with_their_site(embedded, serve):
    other = serve({"/*": page("Other")})
    home = Reply(page("Home", "/next", "/out", other.url("/linked")), headers={"Set-Cookie": "session=abc"})
    site = serve(
        {"/": home, "/next": page("Next"), "/out": redirect(other.url("/redirected"), Set_Cookie="late=1")}
    )
    embedded.settings["KEY"] = "from-the-environment"
    seed = site.url().replace("://", "://me:hunter2@")
    headers = ["-a", "headers=X-Key: ${KEY}", "-a", "headers=Accept-Language: zh-CN", "-L", "DEBUG"]
    done = embedded.crawl(seed, scope="any", allow_private=True, flags=headers)

    token = base64.b64encode(b"me:hunter2")
    sent = next(hit.headers for hit in site.log if hit.path == "/next")
    assert (sent["Authorization"], sent["X-Key"]) == (f"Basic {token.decode()}", "from-the-environment")
    assert "session=abc" in sent["Cookie"]
    assert len(other.fetched) == 2
    for hit in other.log:
        assert not {"Authorization", "X-Key", "Cookie", "Referer"} & set(hit.headers)
        assert hit.headers["Accept-Language"] == "zh-CN"
    everything = done.stderr.encode() + b"".join(
        path.read_bytes() for path in embedded.folder.glob("crawl-data/*")
    )
    assert not any(secret in everything for secret in (b"hunter2", token, b"from-the-environment", b"late=1"))


def test_a_seed_that_moves_takes_the_scope_along(on_servers, serve):
    project = on_servers
    new = serve({"/docs/": page("New", "a", "/outside"), "/docs/a": page("A"), "/outside": page("Outside")})
    old = serve({"/": redirect(new.url("/docs/"), 301)})
    done = project.crawl(old.url(), scope="path", headers="Authorization: Bearer x")
    assert not any("Authorization" in hit.headers for hit in new.log)
    assert f"has moved to {new.url('/docs/')}" in done.stderr
    assert {path: record.type for path, record in project.pages().items()} == {
        "/docs/": "seed",
        "/docs/a": "link",
    }


def test_each_site_has_its_own_options(embedded, serve):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    refused, accepted = (serve({"/": page("Secure")}, tls=context) for _ in range(2))
    png = b"\x89PNG\r\n\x1a\n" + bytes(99)
    plain = serve({"/": MISLABELLED, "/photo": Reply(png, content_type="image/png")})
    proxy = serve({"http://behind.test/": page("Behind the proxy")})
    (embedded.folder / "seeds.csv").write_text(
        "My sites\n\nName;URL\n"
        + "".join(
            f"a site;{url}\n"
            for url in (refused.url(), accepted.url(), plain.host, "oops", plain.url("/photo"))
        )
        + "far;HTTP://Behind.Test\n",
        encoding="utf-8-sig",
        newline="\r\n",
    )
    (embedded.folder / "crawl.toml").write_text(
        'seeds = "seeds.csv"\ndelay = 0\nContent-Types = ["text/html", "image/*"]\n'
        f'[sites."{accepted.host}"]\nverify_certificates = false\n'
        f'[sites."{plain.host}"]\nencoding = "GBK"\nuser_agent = "Archivist/2"\nheaders = {{ X-Team = "a" }}\n'
        f'[sites.behind.test]\nproxy = "http://me:hunter2@{proxy.host}"\n'
    )
    done = embedded.run("crawl", "--config", "crawl.toml")

    records = {record.url: record for record in embedded.records()}
    assert set(records) == {accepted.url(), plain.url(), plain.url("/photo"), "http://behind.test/"}
    assert "seeds.csv, line 7: 'oops'" in done.stderr
    assert (refused.log, embedded.why(refused.url())["reason"]) == ([], "certificate")
    assert (records[plain.url()].text, records[plain.url("/photo")].page_type) == (CHINESE, "multimedia")
    assert {(hit.headers["User-Agent"], hit.headers["X-Team"]) for hit in plain.log} == {("Archivist/2", "a")}
    assert "X-Team" not in accepted.log[0].headers
    assert all(hit.headers["Proxy-Authorization"].startswith("Basic ") for hit in proxy.log)


def test_a_follow_that_matches_nothing_is_called_out_and_a_middleware_is_heeded(embedded, serve):
    site, ignored = serve({"/": page("Home", "/news/1", "/news/2")}), serve({"/": page("Ignored")})
    (embedded.folder / "picky.py").write_text(
        "from scrapy.exceptions import IgnoreRequest\n"
        "class Picky:\n"
        "    def process_request(self, request):\n"
        f"        if '{ignored.host}' in request.url: raise IgnoreRequest\n"
    )
    flags = ["-s", 'DOWNLOADER_MIDDLEWARES={"picky.Picky": 100}']
    done = embedded.crawl(site.url(), ignored.url(), follow=r"/blog/\d+", flags=flags)
    assert r"follow '/blog/\d+' matched nothing among 2 links" in done.stderr
    assert (ignored.log, embedded.why(ignored.url())["reason"]) == ([], "ignored")
    answer = embedded.why(site.url("/news/1"))
    assert (answer["reason"], answer["found_on"]) == ("follow", site.url())
    assert embedded.why(site.url("/blog/1"))["state"] == "unseen"


def test_traps_follow_switches_the_rule_off_and_scrapys_extensions_still_count(embedded, serve):
    site = serve({"/*": page("Again", "a/")})
    done = embedded.crawl(site.url(), traps="follow", flags=["-s", "CLOSESPIDER_PAGECOUNT=32"])
    assert (len(site.fetched) >= 30, "Stopped by closespider_pagecount" in done.stderr) == (True, True)
