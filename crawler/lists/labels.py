"""What a link calls itself: "next page", "older", an arrow, "next article"."""

import re
from enum import IntEnum

from crawler.html.nodes import names_of
from crawler.html.page import Element

_PAGE = (
    r"page|pagina|página|seite|страниц\w|сторінк\w|stron\w|stran\w+|stránka|sayfa|sida|side|sivu|oldal|"
    r"halaman|"
    r"trang|σελίδα|ページ|페이지|الصفحة|صفحه|[页頁]|หน้า"
)
_NEXT = (
    r"next|weiter|nächste[rs]?|naechste|vor|vorwärts|suivante?s?|siguientes?|próxim[ao]|proxim[ao]|seguinte|"
    r"successiv[ao]|avanti|prossim[ao]|volgende|nästa|neste|næste|seuraava|następn[ay]|dalej|další|ďalšia|"
    r"következő|următoare\w*|înainte|sonraki|ileri|след(?:ующ\w+)?|далее|дальше|впер[её]д|наступна|далі|"
    r"επόμεν\w|berikutnya|selanjutnya|tiếp(?: theo)?|sau|التالي\w?|بعدی|הבא|अगला|ถัดไป|다음|次の?へ?|"
    r"[下后後]一?"
)
_PREVIOUS = (
    r"prev(?:ious)?|back|zurück|vorherige[rs]?|précédente?s?|anterior(?:es)?|precedente|indietro|vorige|"
    r"föregående|forrige|edellinen|poprzedni\w?|předchozí|előző|önceki|пред(?:ыдущ\w+)?|назад|попередня|"
    r"sebelumnya|trước|السابق\w?|قبلی|הקודם|ก่อนหน้า|이전|前の?へ?|[上前]一?"
)
_MORE = (
    r"older|earlier|ältere|anciens?|antigu[ao]s|antig[ao]s|vecchi|ouder\w?|starsze|(?:load|show|view|"
    r"see) more|"
    r"show older|mehr (?:laden|anzeigen)|more results|continued?|"
    r"加载更多|查看更多|過去の\w\w|載入更多|もっと見る|더보기"
)
_FILLER = (
    r"go|to|the|on|zur|la|[前到至往]|へ|\d+|results?|posts|entries|items|articles|beiträge|einträge|topics|"
    r"件|進む|blättern"
)
_ANOTHER = re.compile(
    r"(?<![a-z])(?:article|post|story|entry|chapter|section|topic|thread|lesson|episode|product|item|photo|"
    r"image|picture|slide|video|month|week|day|year|event|message|artikel|beitrag|thema|kapitel|"
    r"chapitre|sujet|"
    r"artículo|capítulo|articolo|тема|статья|глава|запись)(?![a-z])|[篇章节節则則条條张張集月日]|記事|"
    r"主[题題]|글"
)
_ANOTHER_NAME = re.compile(
    r"carousel|slick|swiper|slider|owl-|calendar|lightbox|(?:next|prev)[-_]?(?:post|article|story|"
    r"chapter)(?!s)"
)
ARROWS = {True: "›>＞→»▶►▸❯〉⟩≫⇒⇨➔➜", False: "‹<＜←«◀◄◂❮〈⟨≪⇐⇦"}
_WORDS = {True: _NEXT, False: _PREVIOUS}
_PHRASE = {
    forward: re.compile(
        rf"(?:(?:{_FILLER}|{_PAGE}) ?){{0,4}}(?:{words})(?: ?(?:{_FILLER}|{_PAGE}|{words})){{0,4}}"
    )
    for forward, words in _WORDS.items()
}
_NAMES = {
    True: re.compile(
        r"(?<!prev)(?<!prev_)(?<!prev-)next|nxt|forward|(?:arrow|angle|chevron|caret)[-_]*r(?:ight)?\b"
    ),
    False: re.compile(r"prev(?!iew|[-_]?next)|(?:arrow|angle|chevron|caret)[-_]*l(?:eft)?\b"),
}
_END = re.compile(r"(?<![a-z])(?:last|first|letzte|erste|последняя)|[末尾首]一?[页頁]|最[后後末]|double")
_PAGE_WORD = re.compile(_PAGE)
_MORE_WORD = re.compile(rf"\b(?:{_MORE})\b")
_NOT_WORDS = re.compile(r"[^\w\u0900-\u0e7f]+")
_CLAUSE_END = re.compile(r" [-–|] |[:：,(（]")

# The quick tests of whether a link's text is worth reading closely: how it opens, then its first words.
_LEAD_IN = rf"{_PAGE}|go to the|go to|zur|到|至|前往|第"
_SPELLINGS = re.sub(r"\(\?:(load[^)]*)\)", r"\1", f"{_LEAD_IN}|{_NEXT}|{_PREVIOUS}|{_MORE}").split("|")
OPENINGS = frozenset(word[:3] for word in _SPELLINGS) | frozenset("页頁下后後上前次第到至다이더載加查過")
HINT = re.compile(
    rf"\W*+(?:\d{{1,5}}\W*+)?(?:(?:{_LEAD_IN}) ?)?"
    rf"(?:[\d\W页頁]{{0,8}}$|(?:{_NEXT}|{_PREVIOUS}|{_MORE}|more)(?![a-zа-я]|[一-龥]{{4}}))"
)


class Label(IntEnum):
    ANOTHER = -1  # names something else: the next article, the last page
    NONE = 0
    MORE = 1  # "older posts", "load more"
    SIGN = 2  # an arrow, or a class or an image named next
    WORD = 3  # "next", or rel=next
    PAGE = 4  # "next page"


def label_of(link: Element, text: str, forward: bool) -> Label:
    """How plainly the link says that it leads a step forward (or back). `text` is in lower case."""
    inner = link.findall(".//*")[:4]
    said = [text, link.get("title", ""), link.get("aria-label", "")]
    said += [node.get("alt") or node.get("title") or node.get("aria-label") or "" for node in inner]
    names = " ".join(
        [names_of(link), *(f"{names_of(node)} {node.get('src', '')[-30:].lower()}" for node in inner)]
    )
    parent = link.getparent()
    around = names_of(parent) if parent is not None and len(parent) == 1 else ""
    best = Label.WORD if ("next" if forward else "prev") in link.get("rel", "").lower() else Label.NONE
    for phrase in filter(None, said):
        words = _NOT_WORDS.sub(" ", _CLAUSE_END.split(phrase[:80].lower())[0]).strip()
        if len(words) > 40:
            continue
        if _PHRASE[forward].fullmatch(words):
            best = max(best, Label.PAGE if _PAGE_WORD.search(words) else Label.WORD)
        elif _PHRASE[not forward].fullmatch(words) and not best:
            return Label.NONE
        elif best < Label.PAGE and (_END.search(words) or (HINT.match(words) and _ANOTHER.search(words))):
            return Label.ANOTHER
        elif forward and _MORE_WORD.search(words):
            best = max(best, Label.MORE)
    if best < Label.PAGE and _ANOTHER_NAME.search(f"{names} {around}"):
        return Label.ANOTHER
    arrow = text.strip("[]() -")
    if (0 < len(arrow) <= 2 and not arrow.strip(ARROWS[forward])) or _NAMES[forward].search(
        f"{names} {around}"
    ):
        best = max(best, Label.SIGN)
    return best
