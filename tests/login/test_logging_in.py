import base64
import hashlib
import json
import re
from contextlib import closing
from urllib.parse import quote_plus

from crawler.store.schema import TABLES
from crawler.util.compression import decompress
from tests.login.members import PASSWORD, Members
from tests.support.web import Reply, page, prose


def configure(project, logins):
    tables = (
        f'[sites."{site.host}".login]\n'
        + "".join(f"{key} = {json.dumps(value)}\n" for key, value in login.items())
        for site, login in logins.items()
    )
    (project.folder / "crawl.toml").write_text("\n".join(tables))
    project.settings["PASSWORD"] = PASSWORD
    return "crawl.toml"


def by_form(members):
    return {"url": members.site.url("/login"), "user": "ada", "password": "${PASSWORD}"}


def texts(project, site):
    return {
        r["url"].removeprefix(site.origin): r["text"]
        for r in project.records()
        if r["url"].startswith(site.url())
    }


def everything_kept(project):
    with closing(project.backends()) as backends:
        rows = [row for table in TABLES for row in backends.store.scan(table, {})]
        board = backends.frontier.board
        notes = [(name, board.get(name)) for name in board.names("")]
    bodies = [decompress(row["data"]) for row in rows if row.get("data", b"")[:4] == b"\x28\xb5\x2f\xfd"]
    assert any(b"Session ***, password ***" in body for body in bodies)
    return repr((rows, notes, bodies, project.status()))


def test_a_cluster_logs_in_once_never_logs_out_and_keeps_no_secret(on_servers, serve):
    members = Members(serve, size=20)
    on_servers.settings["PASSWORD"] = PASSWORD
    flags = ["-L", "DEBUG", "-o", "feed.jsonl"]
    workers = [
        on_servers.start_crawl(members.site.url(), login=members.login, delay=0.1, flags=flags)
        for _ in range(2)
    ]
    said = "".join(worker.wait().stderr for worker in workers)

    assert members.attempts == 1
    assert on_servers.pages().keys() == {"/", "/echo", *members.paths}
    for path in ("/logout", "/leave?now=1"):
        assert path not in members.site.fetched
        assert on_servers.why(members.site.url(path))["text"].startswith("skipped by logout")
    assert on_servers.why(members.site.url("/login"))["reason"] == "login"
    assert "this user may not see it" in on_servers.why(members.site.url("/staff"))["text"]
    kept = said + everything_kept(on_servers) + (on_servers.folder / "feed.jsonl").read_text()
    for secret in (PASSWORD, quote_plus(PASSWORD), *members.sessions):
        assert secret not in kept


def test_a_wrong_password_is_sent_once_and_is_a_clear_error(embedded, serve):
    members = Members(serve)
    embedded.settings["PASSWORD"] = "not the password"
    process = embedded.crawl(*map(members.site.url, members.paths), login=members.login, expect=1)
    assert members.attempts == 1 and members.site.fetched.keys() == {"/login", "/session"}
    assert "cannot log in" in process.stderr and "check the user and the password" in process.stderr
    assert embedded.records() == [] and "not the password" not in process.stderr


def guarded(scheme, password=PASSWORD, links=()):
    """Pages behind HTTP authentication. A Digest nonce lasts for five answers."""
    answered = []

    def sha(*parts):
        return hashlib.sha256(":".join(parts).encode()).hexdigest()

    def reply(hit):
        sent, nonce = hit.headers.get("Authorization", ""), f"nonce{len(answered) // 5}"
        if scheme == "Basic":
            is_right = sent == "Basic " + base64.b64encode(f"ada:{password}".encode()).decode()
        else:
            given = dict(re.findall(r'(\w+)="?([^",]*)', sent))
            own = (given.get(name, "") for name in ("nc", "cnonce", "qop"))
            is_right = given.get("response") == sha(
                sha("ada", "port", password), nonce, *own, sha("GET", hit.path)
            )
        if not is_right:
            challenge = f'{scheme} realm="port", nonce="{nonce}", qop="auth,auth-int", algorithm=SHA-256'
            return Reply("", 401, {"WWW-Authenticate": ["Negotiate", challenge]})
        answered.append(hit)
        return page(hit.path, *(f"/p/{number}" for number in range(8)), *links)

    return {"/robots.txt": Reply("", 404), "/*": reply}


def test_each_kind_of_login_goes_only_where_it_belongs_and_an_ended_session_is_renewed(embedded, serve):
    stranger = serve(guarded("Basic"))
    basic, digest = serve(guarded("Basic", links=[stranger.url()])), serve(guarded("Digest"))
    refusing = serve(guarded("Basic", password="another"))
    members, ended = Members(serve), Members(serve, lasts=5)
    logins = {site: {"user": "ada", "password": "${PASSWORD}"} for site in (basic, digest, refusing)}
    for name, own in (("live.txt", members), ("ended.txt", ended)):
        own.password = "known to the browser only"
        line = f"#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t{own.new_session()}\n"
        (embedded.folder / name).write_text(line + ".bank.example\tTRUE\t/\tTRUE\t0\tbank\tmoney\n")
        logins[own.site] = {"cookies": name}
    renewed = [Members(serve, wall, lasts=5) for wall in ("redirect", "form", "403")]
    logins |= {own.site: by_form(own) for own in renewed}
    seeds = [site.url() for site in logins] + [refusing.url(f"/p/{number}") for number in range(8)]
    process = embedded.crawl(*seeds, config=configure(embedded, logins), scope="any", allow_private=True)

    assert len(texts(embedded, basic)) == len(texts(embedded, digest)) == 9
    assert sum("Authorization" in hit.headers for hit in refusing.log) == 1
    assert f"cannot log in: {refusing.origin} answered 401" in process.stderr
    assert stranger.fetched and not any(
        hit.headers["Authorization"] or hit.headers["Cookie"] for hit in stranger.log
    )
    assert texts(embedded, members.site).keys() == {"/", "/echo", *members.paths}
    assert len(texts(embedded, ended.site)) == 6
    assert re.search(r"Deferred \d+ URLs .* export the cookies in \S+ended.txt again", process.stderr)
    for file in (embedded.folder / "crawl-data").glob("*.sqlite*"):
        assert not any(secret.encode() in file.read_bytes() for secret in (PASSWORD, *members.sessions))

    # No page is lost, or stored as the login page.
    for own in renewed:
        stored = texts(embedded, own.site)
        assert stored.keys() == {"/", "/echo", *own.paths}, own.wall
        assert all(prose(path) in stored[path] for path in own.paths)
        assert own.attempts == 3
