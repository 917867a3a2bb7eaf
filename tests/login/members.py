"""A site for members, which keeps count of what a crawl does to its sessions."""

import secrets
from http.cookies import SimpleCookie
from urllib.parse import parse_qs

from tests.support.web import Reply, page, prose, redirect, text_file

PASSWORD = "s3cret & harbour"
FORM = """<title>Sign in</title><h1>Sign in</h1><form method="post" action="/session">
<input type="hidden" name="token" value="{token}"><label>Email <input name="who"></label>
<label>Password <input type="password" name="word"></label><button>Sign in</button></form>"""
APP = """<div id="app"></div><script>fetch('/api').then(r => r.text()).then(text => {
    app.innerHTML = `<h1>App</h1><p>${text}</p>`; fetch('/logout') })</script>"""


class Members:
    """`wall` is how it asks for a login: `redirect`, `form` or `403`. A session ends after `lasts` pages."""

    def __init__(self, serve, wall="redirect", lasts=10**6, size=12, links=()):
        self.wall, self.lasts = wall, lasts
        self.paths = [f"/p/{number}" for number in range(size)]
        self.links = links
        self.sessions, self.attempts, self.password = {}, 0, PASSWORD
        self.site = serve(
            {"/robots.txt": Reply("", 404), "/login*": self._form, "/session": self._log_in, "/*": self._page}
        )
        self.login = f"url={self.site.url('/login')} user=ada password=${{PASSWORD}}"

    def new_session(self):
        session = secrets.token_hex(16)
        self.sessions[session] = 0
        return session

    def _form(self, hit):
        token = secrets.token_hex(8)
        return Reply(FORM.format(token=token), headers={"Set-Cookie": f"csrf={token}; Path=/"})

    def _log_in(self, hit):
        self.attempts += 1
        sent = {name: values[0] for name, values in parse_qs(hit.body.decode()).items()}
        if sent != {"token": _cookie(hit, "csrf"), "who": "ada", "word": self.password}:
            return self._form(hit)
        return redirect("/", Set_Cookie=f"sid={self.new_session()}; Path=/; HttpOnly")

    def _page(self, hit):
        session = _cookie(hit, "sid")
        if hit.path == "/api" and hit.count == 1:
            self.sessions.clear()
            return Reply("", 401)
        with self.site.lock:
            is_live = self.sessions.get(session, self.lasts) < self.lasts
            if is_live:
                self.sessions[session] += hit.path in self.paths
        if not is_live or hit.path == "/staff":
            if self.wall == "form":
                return self._form(hit)
            stranger = {} if is_live else {"Set_Cookie": "sid=stranger; Path=/"}
            return Reply("no", 403) if self.wall == "403" else redirect(f"/login?next={hit.path}", **stranger)
        if hit.path == "/":
            leaving = '<a href="/logout">bye</a> <a href="/leave?now=1">退出登录</a>'
            return page("Home", *self.paths, "/staff", "/login", "/echo", *self.links, body=leaving)
        if hit.path == "/echo":
            return page("Echo", text=f"{prose('echo')} Session {session}, password {self.password}.")
        return {"/app": APP, "/api": text_file(prose("api"))}.get(hit.path) or page(hit.path)


def _cookie(hit, name):
    cookies = SimpleCookie(hit.headers.get("Cookie", ""))
    return cookies[name].value if name in cookies else None
