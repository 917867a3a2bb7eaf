"""Tells a wall (a challenge, a maintenance notice, an error page) from content that was sent with the same status.

Known walls are told by their words. Unknown ones show only across pages, which all turn into the one text:
`signatures` gives what such pages have in common, and `keeper.held` compares them.
"""

import re
from collections.abc import Callable
from urllib.parse import unquote

from crawler.model.urls import digest, split

_LONGEST_WALL, _BARE_TEXT, _BARE_LINKS = 1000, 250, 3
OPENING = 1500
"""How much of a text its signatures are made of."""

_KINDS = {
    "a challenge": (
        r"just a moment|attention required|pardon (?:our|the) interruption|access (?:to this page has been )?denied"
        r"|(?:human|bot|security) (?:verification|check)|are you (?:a )?(?:human|robot)|one more step|ddos-guard"
        r"|request (?:rejected|blocked)|环境异常|(?:安全|人机|访问|身份)验证|验证码|访问(?:受限|异常|被拒绝|过于频繁)",
        r"(?:please )?(?:verify|confirm|prove) (?:that )?you(?: are|'re) (?:a )?(?:human|not a (?:ro)?bot)"
        r"|verifying you are human|checking (?:if the site connection is secure|your browser before)"
        r"|enable javascript and cookies to continue|(?:sorry, )?you have been blocked|request unsuccessful"
        r"|our systems have detected unusual traffic|the requested url was rejected"
        r"|(?:当前)?环境异常|请(?:先)?(?:完成|通过).{0,8}验证|请(?:拖动|按住)滑块"
        r"|您的?(?:访问|请求|操作).{0,8}(?:过于频繁|被.{0,8}拦截)",
    ),
    "a maintenance notice": (
        r"(?:(?:web)?site |system )?(?:is )?(?:down for|under(?:going)?) (?:scheduled )?maintenance"
        r"|maintenance(?: mode)?|we(?:'ll| will) be (?:right )?back(?: soon| shortly)?"
        r"|(?:service )?(?:temporarily )?unavailable"
        r"|(?:网站|系统|站点)?(?:正在)?(?:升级)?(?:维护|升级)中|(?:网站|系统)(?:正在)?(?:维护|升级)",
        r"(?:sorry\b.{0,40})?(?:(?:th(?:e|is)|our) (?:\w+ )?(?:is|are)|we(?: are|'re)) (?:currently |temporarily )?"
        r"(?:down for|under(?:going)?|performing|doing|unavailable due to) (?:some )?(?:\w+ )?maintenance"
        r"|briefly unavailable for scheduled maintenance"
        r"|(?:本站|网站|系统|服务器)正在.{0,6}(?:维护|升级)|(?:网站|系统)(?:维护|升级)中",
    ),
    "a database error": (
        r"database (?:connection )?error|error establishing a database connection|数据库(?:连接)?(?:错误|失败)",
        r"error establishing a database connection"
        r"|(?:error: )?(?:could not|cannot|can't|unable to) connect to (?:the )?"
        r"(?:database|(?:local )?mysql)|(?:\w+ )?(?:error: |exception: )?sqlstate\[|too many connections"
        r"|(?:数据库|mysql)连接(?:失败|错误)|无法连接(?:到)?数据库",
    ),
    "a parked domain": (
        r"(?:this |the )?(?:domain(?: name)?|[\w-]+\.[\w.]+) (?:is |may be )?(?:for sale|parked|has expired)"
        r"|account (?:has been )?suspended|域名(?:已)?(?:过期|到期|出售|转让)",
        r"th(?:is|e) (?:domain(?: name)?|web ?page|[\w-]+\.[\w.]+) (?:[\w.-]+ )?(?:is|may be|has) "
        r"(?:for sale|parked|expired)|buy this domain|this account has been suspended"
        r"|[该此]域名(?:已|正在|可以)?(?:过期|到期|出售|转让)",
    ),
}
_PATTERNS = {
    kind: (re.compile(rf"(?:{title})\W*"), re.compile(text)) for kind, (title, text) in _KINDS.items()
}
_CHALLENGE_MARKUP = re.compile(
    rb"cf-turnstile|_cf_chl_opt|[gh]-?(?:re)?captcha|px-captcha|captcha-delivery|awswaf|_Incapsula_Resource|geetest"
)
_TITLE_PARTS = re.compile(r"\s[-–—·]\s|[|_]")
_SENTENCES = re.compile(r"[!?。！？，\n]+|\.+(?!\S)")
_ID = re.compile(r"(?=[\w:.-]{0,60}\d)[a-z0-9][a-z0-9_:.-]{4,}", re.ASCII)
_DIGITS = re.compile(r"\w*\d\w*", re.ASCII)
_LONG_TOKEN = re.compile(r"[!-~]{12,}")
_LAST_SLASH = re.compile(r"/(?!\w)")
_PIECE, _PIECES, _KEPT_SHARE = 24, 20, 0.35


def known_wall(titles: list[str], text: str, body: bytes, links: int) -> str | None:
    """What kind of wall a page is. A title, a sentence and a widget are signs, and only a bare page needs just one."""
    if len(text) > _LONGEST_WALL:
        return None
    parts = [part.strip() for title in titles for part in _TITLE_PARTS.split(_plain(title[:300]))]
    sentences = [sentence.strip() for sentence in _SENTENCES.split(_plain(text))]
    is_bare = len(text) <= _BARE_TEXT and links <= _BARE_LINKS
    for kind, (title, sentence) in _PATTERNS.items():
        in_title, in_text = any(map(title.fullmatch, parts)), any(map(sentence.match, sentences))
        has_widget = kind == "a challenge" and (in_title or in_text) and bool(_CHALLENGE_MARKUP.search(body))
        if in_title + in_text + has_widget >= 2 or (
            is_bare and (in_text or (in_title and not links and len(text) < 60))
        ):
            return kind
    return None


def challenge_header(header: Callable[[str], str | None]) -> str | None:
    """The header by which a firewall says that the response is its own, whatever the status."""
    if (header("cf-mitigated") or "").lower() == "challenge":
        return "cf-mitigated"
    return next((name for name in ("x-amzn-waf-action", "x-vercel-mitigated") if header(name)), None)


def is_replaced(old: str, new: str) -> bool:
    """Whether little of the old text is left. An edit leaves most of it."""
    old, new = " ".join(old.split()), " ".join(new.split())
    starts = range(0, max(len(old) - _PIECE, 1), max(len(old) // _PIECES, _PIECE))
    return sum(old[start : start + _PIECE] in new for start in starts) < _KEPT_SHARE * len(starts)


def signatures(url: str, title: str, text: str) -> tuple[str, ...]:
    """Two pages that share one say the same, apart from request ids, times and their own addresses."""
    _, _, path, query = split(url)
    title, text = title.lower(), " ".join(text[:OPENING].lower().split())
    for own in (f"{path}?{query}", path, unquote(path)) if len(path) > 1 else ():
        title, text = title.replace(own.lower(), ""), text.replace(own.lower(), "")
    title, text = _LAST_SLASH.sub("", title), _LAST_SLASH.sub("", text)
    found = [digest(_ID.sub("", text)[: OPENING // 2])]
    if len(text) < _LONGEST_WALL:
        # Honest pages that differ in short numbers alone have them in their titles too.
        found.append(digest(_ID.sub("", title), _DIGITS.sub("", text)[:150]))
    if title and len(words := _DIGITS.sub("", _LONG_TOKEN.sub("", text))) > len(text) / 3:
        # An id may be short, or all letters. Only pages that have one title are taken to differ in no more than that.
        found.append(digest(title, "", words[: OPENING // 2]))
    return tuple(key[:16] for key in found)


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")
