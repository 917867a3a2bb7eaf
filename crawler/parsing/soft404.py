"""Recognises a "page not found" that was sent with status 200."""

import re

_LONGEST_TEXT = 600
_THING = r"(?:page|file|article|post|document|content|product|item|url|resource)"
_NOT_FOUND = re.compile(
    rf"(?:{_THING} )?not found|no such {_THING}|nothing (?:was )?found(?: here)?"
    rf"|(?:(?:the|this|that) )?(?:requested )?{_THING}(?: (?:that )?you(?:'re|'ve| are| were| have)? "
    r"(?:looking for|requested|asked for|tried to \w+|trying to \w+))? (?:(?:was|is) not found|does(?: not|n't) "
    r"(?:seem to )?exist|(?:could|can)(?: ?not|n?'t) be found|no longer exists|is no longer available"
    r"|(?:has been|was) (?:removed|deleted))(?: on this (?:server|site))?"
    rf"|(?:we )?(?:could|can)(?: ?not|n?'t) find (?:the|that|this) {_THING}(?: you(?:'re| are| were) looking for)?"
    r"|(?:[您你]所?要?(?:访问|訪問|查看|请求|請求|查找|浏览|瀏覽|找)的|[该該此])?(?:页面|頁面|网页|網頁|文章|内容|內容|文件|帖子)"
    r"(?:不存在|未找到|找不到|没有?找到|沒有?找到|[已被]+(?:删除|刪除)|走丢|丢失|不见)了?(?:或者?[已被经經]*(?:删除|刪除|移除))?"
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
    if len(text) > _LONGEST_TEXT:
        return False
    parts = [part for title in titles for part in re.split(r"\s[-–—·]\s|[|_]|--", title[:300])]
    first_sentences = re.split(r"[.!。！\n]+", text.strip())[:2]
    if len(first_sentences) == 2 and _FILLER.sub("", first_sentences[0].lower()):
        del first_sentences[1]
    return any(_says_not_found(part) for part in [*parts, *first_sentences]) or (
        # A bare "404" is also a room, a bus line and a page number, so the text has to agree.
        any(re.fullmatch(r"\W*(?:error )?404(?: error)?\W*", part.lower()) for part in parts)
        and (len(text) < 5 or bool(_NOT_FOUND.search(text.lower())))
    )


def _says_not_found(phrase: str) -> bool:
    rest, found = _NOT_FOUND.subn("", " ".join(phrase.lower().replace("’", "'").split()))
    return bool(found) and not _FILLER.sub("", rest)
