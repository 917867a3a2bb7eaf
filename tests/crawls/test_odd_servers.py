"""Whole crawls of servers that bend the rules, and through proxies."""

import gzip
import ssl
from contextlib import ExitStack

import trustme

from tests.net.odd_responses import CHUNKED, RawServer, chunk, coded, length, raw
from tests.net.proxies import Proxy
from tests.support.servers import free_port
from tests.support.web import Reply, page, tree

MISSING = raw(length(b""), body=b"", status=b"HTTP/1.1 404 No")


def test_odd_responses_are_stored_or_fail_and_an_odd_robots_txt_is_obeyed(embedded):
    def html(name, *links):
        return page(name, *links).encode()

    answers = {
        b"/robots.txt": coded(b"x-gzip", gzip.compress(b"User-agent: *\nDisallow: /private\n")),
        b"/": raw(b"no colon", body=html("Home", "/private", "/unended", "/cut")),
        b"/unended": raw(CHUNKED, body=chunk(html("Unended"))),
        b"/cut": coded(b"gzip", gzip.compress(html("Cut"))[:200]),
    }
    with RawServer(lambda request: answers.get(request.split()[1], MISSING)) as server:
        worker = embedded.start_crawl(f"{server.url}/", flags=("-s", "RETRY_TIMES=0")).wait()
    assert "1 failed (broken_response 1), 1 skipped (robots 1)" in worker.stderr
    for _ in range(2):
        pages = embedded.pages()
        assert pages.keys() == {"/", "/unended"} and pages["/"].warnings == []
        assert ["looks whole" in warning for warning in pages["/unended"].warnings] == [True]
        embedded.run("reprocess")


def test_the_usual_sitemap_is_tried_and_a_wrong_guess_leaves_no_trace(embedded, serve):
    listing = Reply("<urlset><url><loc>/orphan</loc></url></urlset>", content_type="text/xml")

    def site(answer, robots=""):
        pages = {"/": page("Home", "/about"), "/about": page("About"), "/orphan": page("Orphan")}
        more = {"/sitemap.xml": answer, "/wp-sitemap.xml": listing}
        return serve(pages | more | {"/robots.txt": Reply(robots, content_type="text/plain")})

    def moved(path):
        return Reply("", 301, headers={"Location": path})

    found = [site(listing), site(moved("/wp-sitemap.xml"))]
    wrong = [site(answer) for answer in (page("Any path"), moved("/about"), Reply("", 404), Reply("", 503))]
    unasked = [site(listing, "User-agent: *\nDisallow: /sitemap"), site(listing, "Sitemap: /wp-sitemap.xml")]
    worker = embedded.crawl(*(one.url() for one in (*found, *wrong, *unasked)))
    assert (
        worker.stderr.splitlines()[-1].partition(". Data")[0].endswith("19 pages stored (new 19), 0 failed")
    )
    orphans = {record.url for record in embedded.records() if record.url.endswith("/orphan")}
    assert orphans == {one.url("/orphan") for one in (*found, unasked[1])}
    assert [bool(one.counts["/sitemap.xml"]) for one in (*wrong, *unasked)] == [True] * 4 + [False] * 2


def test_a_proxy_that_refuses_the_login_costs_no_url(embedded, serve):
    site = serve(tree(12))
    with Proxy("me:pw") as proxy:
        site.pages["/p/1"], second = (
            lambda hit: setattr(proxy, "login", "me:new") or second,
            site.pages["/p/1"],
        )
        embedded.settings["HOST_PATIENCE_SECONDS"] = 1
        worker = embedded.start_crawl(site.url(), proxy=f"me:pw@{proxy.address}", host_concurrency=1)
        worker.wait(1)
    assert "0 failed" in worker.stderr and "deferred" in worker.stderr and "answered 407" in worker.stderr


def test_a_list_of_proxies_a_sites_intermediate_and_an_allowed_range(embedded, serve):
    root = trustme.CA()
    middle, tls = root.create_child_ca(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    leaf = middle.issue_cert("127.0.0.1")
    with trustme.Blob(leaf.private_key_pem.bytes() + leaf.cert_chain_pems[0].bytes()).tempfile() as alone:
        tls.load_cert_chain(alone)
    root.cert_pem.write_to_path(embedded.folder / "root.pem")
    middle.cert_pem.write_to_path(embedded.folder / "middle.crt")
    embedded.settings["SSL_CERT_FILE"] = embedded.folder / "root.pem"
    given, lacking, linked = serve(tree(4), tls=tls), serve(tree(1), tls=tls), serve(tree(4))
    outside = serve(tree(1), address="127.0.0.2")
    home = serve({"/": page("Home", linked.url(), outside.url())})
    (embedded.folder / "crawl.toml").write_text(f'[sites."{given.host}"]\nca_certificates = "middle.crt"')
    with ExitStack() as stack:
        http, socks, locked = (stack.enter_context(Proxy(login)) for login in ("a:s3cret", "b:s3cret", "c:d"))
        listed = f"a:s3cret@{http.address}\nsocks5://b:s3cret@{socks.address}\n{locked.address}"
        (embedded.folder / "proxies.txt").write_text(listed)
        worker = embedded.run(
            *("crawl", home.url(), given.url(), lacking.url(), "--delay", 0, "--scope", "any"),
            *("--proxy", "proxies.txt", "--proxy", f"127.0.0.1:{free_port()}"),
            *("--allow-networks", "127.0.0.1/32", "--config", "crawl.toml"),
        )
    assert "9 pages stored (new 9), 1 failed (certificate 1), 1 skipped (private_address 1)" in worker.stderr
    assert "the intermediate" in str(embedded.why(lacking.url())) and not outside.log
    assert {*http.targets} ^ {*socks.targets} == {one.host for one in (home, given, lacking, linked)}
    assert "s3cret" not in worker.stderr + str(embedded.status())


def test_a_proxy_variable_without_a_scheme_means_http(embedded, serve):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    secure, plain = serve(tree(2), tls=tls), serve(tree(2))
    with Proxy("me:pw") as proxy:
        embedded.settings["https_proxy"] = f"me:pw@{proxy.address}"
        embedded.settings["http_proxy"] = f"socks5://me:pw@{proxy.address}"
        embedded.crawl(secure.url(), plain.url(), verify_certificates="false")
    assert len(embedded.records()) == 4 and {*proxy.targets} == {secure.host, plain.host}
