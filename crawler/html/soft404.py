"""Recognises a "page not found" that was sent with status 200."""

import re

from crawler.html.strings import squeeze

_LONGEST_NOTICE = 140
_LONGEST_TEXT = 600
_LONGEST_WITH_TWO_SIGNS = 1000
_THING = r"(?:page|file|article|post|document|content|product|item|url|resource)"
_NOT_FOUND = re.compile(
    rf"(?:{_THING} )?not found|no such {_THING}|nothing (?:was )?found(?: here)?"
    rf"|(?:(?:the|this|that) )?(?:requested )?{_THING}(?: (?:that )?you(?:'re|'ve| are| were| have)? "
    r"(?:looking for|requested|asked for|tried to \w+|trying to \w+))? (?:(?:was|is) not found|does(?: not|n't) "
    r"(?:seem to )?exist|(?:could|can)(?: ?not|n?'t) be found|no longer exists|is no longer available"
    r"|(?:has been|was) (?:removed|deleted))(?: on this (?:server|site))?"
    rf"|(?:we )?(?:could|can)(?: ?not|n?'t) find (?:the|that|this) {_THING}(?: you(?:'re| are| were) looking for)?"
    r"|(?:we )?(?:could|can)(?: ?not|n?'t) find what you(?:'re| are| were) looking for"
    r"|(?:[您你]所?要?(?:访问|訪問|查看|请求|請求|查找|浏览|瀏覽|找)的|[该該此])?(?:页面|頁面|网页|網頁|文章|内容|內容|文件|帖子)"
    r"(?:不存在|已被发布者删除|未找到|找不到|没有?找到|沒有?找到|[已被]+(?:删除|刪除)|走丢|丢失|不见)了?(?:或者?[已被经經]*(?:删除|刪除|移除))?"
    r"|(?:找不到|未找到|无法找到|無法找到|没有找到)(?:该|該|此|[您你]要的)?(?:页面|頁面|网页|網頁|页)"
    r"|(?:お探しの)?ページ[がは]見つかりません(?:でした)?|페이지를 찾을 수 없습니다"
    r"|(?:die )?(?:seite )?(?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada"
    r"|página não encontrada|pagina non trovata|pagina niet gevonden|nie znaleziono strony|страница не найдена"
)
_FILLER = re.compile(
    r"\b(?:oops|whoops|sorry|we're|we are|but|error|erreur|fehler|http|ошибка)\b|(?<!\d)(?:404|410)(?!\d)"
    r"|很?抱歉|对不起|對不起|错误|錯誤|出错[了啦]|哎呀|提示|[\W_]"
)


def is_soft_404(titles: list[str], text: str) -> bool:
    """True where a short page's title, headline or first sentence says that and nothing else."""
    if len(text) > _LONGEST_WITH_TWO_SIGNS:
        return False
    parts = [part for title in titles for part in re.split(r"\s[-–—·]\s|[|_]|--", title[:300])]
    # "Acme: Page not found" is one, and "Page not found: why links rot" is not.
    endings = [re.split(r"[:：-]", part)[-1] for part in parts]
    in_title = any(map(_says_not_found, parts)) or any(map(_names_what_is_missing, endings))
    sentences = re.split(r"[!。！\n]+|\.+(?!\S)", re.sub(r"(?<=URL )\S*/\S*", "", text.strip()))
    opening = next((sentence for sentence in sentences[:2] if _FILLER.sub("", sentence.lower())), "")
    clause = next((part for part in re.split(r"[,，;；]", opening) if _FILLER.sub("", part.lower())), "")
    in_text = _says_not_found(opening) or _names_what_is_missing(clause)
    if len(text) > _LONGEST_TEXT:
        return in_title and (in_text or "404" in " ".join(titles))
    # A bare "404" is also a room, a bus line and a page number, so the text has to agree.
    is_404 = any(re.fullmatch(r"\W*(?:error )?404(?: error)?\W*", part.lower()) for part in parts)
    return in_title or in_text or (is_404 and (len(text) < 5 or bool(_NOT_FOUND.search(_plain(text)))))


def says_nothing_else(text: str) -> bool:
    """Whether such a page needs no second opinion: it has no text, or a line or two that repeat its title."""
    if len(text) > _LONGEST_NOTICE:
        return False
    sentences = [one for one in re.split(r"[!。！\n]+|\.+(?!\S)", text) if _FILLER.sub("", one.lower())]
    return not sentences or (
        is_soft_404([], text) and (len(sentences) < 3 or len(text) < _LONGEST_NOTICE / 2)
    )


def _names_what_is_missing(phrase: str) -> bool:
    """In a part of a sentence, a bare "not found" may be about anything."""
    return _says_not_found(phrase) and phrase.strip().lower() not in (
        "not found",
        "nothing found",
        "nicht gefunden",
    )


def _says_not_found(phrase: str) -> bool:
    rest, found = _NOT_FOUND.subn("", _plain(phrase))
    return bool(found) and not _FILLER.sub("", rest)


def _plain(text: str) -> str:
    return squeeze(text.lower().replace("’", "'"))
