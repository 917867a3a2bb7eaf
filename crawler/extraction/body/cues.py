"""What tags, class names and stock phrases hint at. The model learns how far to trust each hint."""

import re
import zlib
from functools import lru_cache

# A word that starts with * also counts inside a longer word, as in "mainnav".
_NAMES = {
    "nav": "nav *navi *navbar *menu *subnav *topnav *mainnav tabs toolbar topbar dropdown daohang skip",
    "crumb": "*crumb position location weizhi path",
    "header": "*header *masthead head hd top banner logo",
    "footer": "*footer foot ft *bottom contentinfo colophon",
    "legal": "*copyright *disclaim disclosure legal *shengming statement license terms privacy",
    "side": "*sidebar aside side rail complementary sider secondary",
    "column": "right left",
    "widget": "*widget module mod box panel",
    "comment": "*comment *disqus *pinglun cmt respond *kommentar discussion",
    "reply": "*reply replies *answer question message msg *postbit floor",
    "forum": "*forum *thread *topic bbs *phpbb *discourse *bbcode bb cooked postlist ips",
    "related": "*relat *recommend *similar more also *popular *trending hot latest recent rank tuijian "
    "xiangguan *outbrain *taboola recirc suggested",
    "share": "*share sharing *social follow *facebook *twitter weibo *addthis like likes vote votes qrcode",
    "advert": "ad ads adv *advert *sponsor *promo *adsby dfp gg guanggao affiliate",
    "offer": "*newsletter *subscri *signup cta *login *register signin donate paywall",
    "overlay": "*cookie *consent gdpr *modal *popup dialog overlay drawer tooltip popover *offcanvas ot "
    "onetrust cmp error unsupported",
    "meta": "meta *metadata *byline date time *timestamp *dateline published posted source info stats editor",
    "author": "*author bio *profile user *username *userinfo *avatar member poster",
    "signature": "*signature sig sign",
    "tags": "tag tags *categor *keyword label labels badge",
    "caption": "*caption credit credits figure",
    "picture": "img image *photo pic *gallery video media *player",
    "slider": "*carousel *slide *swiper slick marquee",
    "article": "*article story entry *hentry blog news *detail essay commentary",
    "post": "post *postbody *postcontent *posttext",
    "content": "*content body cont con cnt",
    "text": "txt prose *richtext rich rte *markdown *wysiwyg *paragraph zoom *zhengwen *artibody *endtext "
    "*articlebody *bodytext trs",
    "main": "main *maincontent primary",
    "title": "*title *headline heading tit",
    "summary": "*summary *excerpt *teaser intro lead desc *description abstract standfirst dek subtitle",
    "list": "list *listing *results feed archive grid collection",
    "card": "card cards item items tile",
    "product": "*product *price sku cart shop",
    "review": "*review *testimonial *rating",
    "faq": "*faq *accordion collapse spec specs *feature",
    "manual": "doc docs document documentation sect section chapter refsect refentry para rst *docblock",
    "note": "note *admonition warning tip callout *footnote *reference",
    "contents": "toc *tableofcontents *toctree",
    "pager": "*paginat pager paging *pagenav prev previous next pages",
    "control": "btn *button *action tools controls *filter sort *search form *feedback edit print",
    "quote": "*quote",
    "code": "code *highlight *programlisting hljs",
    "hero": "hero",
    "concealed": "hidden hide none invisible mobile",
    "links": "link links",
}
_TAG_CUES = {
    "nav": "nav menu",
    "header": "header",
    "footer": "footer",
    "aside": "aside",
    "article": "article",
    "main": "main",
    "form": "form fieldset",
    "figure": "figure figcaption",
    "item": "li",
    "table": "table",
    "quote": "blockquote",
    "definition": "dl",
    "noscript": "noscript",
    "details": "details",
}
CUES = (*_NAMES, *(f"<{name}>" for name in _TAG_CUES), "hidden", "headline", "description")
CUE = {name: place for place, name in enumerate(CUES)}


def mask(names: str) -> int:
    return sum(1 << CUE[name] for name in names.split())


_BITS = {word.lstrip("*"): 1 << CUE[name] for name, words in _NAMES.items() for word in words.split()}
_INSIDE = re.compile("|".join(w[1:] for words in _NAMES.values() for w in words.split() if w[0] == "*"))
_TAG_BITS = {tag: 1 << CUE[f"<{name}>"] for name, tags in _TAG_CUES.items() for tag in tags.split()}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Classes that only style, or that name a post's tags and the page's state, say nothing of the element.
_NO_CUE = (
    "tag-",
    "category-",
    "has-",
    "no-",
    "with-",
    "is-",
    "text-",
    "bg-",
    "border-",
    "items-",
    "justify-",
)
_NUMBERED = re.compile(r"\d|^(?:odd|even|first|last|active|alt|current)$")

# Similar tags are neighbours, so that one comparison can tell them from the rest.
_TAG_ORDER = "h1 h2 h3 h4 h5 h6 summary dt dd pre p blockquote div section article body td th li figcaption"
TAG_CODES = {tag: code for code, tag in enumerate(_TAG_ORDER.split())}


# For each class that was met, its cues and whether it tells rows apart.
_KNOWN_CLASSES: dict[str, tuple[int, bool]] = {}
_MOST_KNOWN = 16384


def _read_name(tag: str, name: str) -> tuple[int, int, int]:
    """An element's cues as bits, a hash that its look-alikes share, and its tag's code."""
    bits, look = _TAG_BITS.get(tag, 0) | (_read_class(tag) if "-" in tag else 0), ""
    if len(_KNOWN_CLASSES) > _MOST_KNOWN:
        _KNOWN_CLASSES.clear()
    for part in name.split():
        known = _KNOWN_CLASSES.get(part)
        if known is None:
            known = _KNOWN_CLASSES[part] = _read_class(part), _NUMBERED.search(part) is not None
        bits |= known[0]
        if not look and not known[1]:
            look = part
    return bits, zlib.crc32((tag + look).encode()), TAG_CODES.get(tag, len(TAG_CODES))


read_name = lru_cache(maxsize=_MOST_KNOWN)(_read_name)


def _read_class(name: str) -> int:
    bits = 0
    if ":" not in name and "[" not in name and not name.startswith(_NO_CUE):
        for word_bits in map(_read_word, _WORD.findall(name)):
            bits |= word_bits
    return bits


@lru_cache(maxsize=16384)
def _read_word(word: str) -> int:
    word = word.lower()
    bits = _BITS.get(word, 0)
    if not bits and len(word) > 5:
        for found in _INSIDE.findall(word):
            bits |= _BITS[found]
    return bits


# Each kind of phrase: how it opens a block in languages that use spaces, and what it contains in Chinese.
_PHRASES = {
    "legal": (
        "©|copyright|all rights|disclaimer|disclosure|privacy|terms |powered by|we use cookies|this site|"
        "this website|impressum|datenschutz|the views expressed|this article was|this story|alle rechte",
        "版权|版權|免责|免責|声明：|聲明：|本网|本網|本站|转载|轉載|ICP|许可证|許可證|仅代表|僅代表|仅供参考|僅供參考|侵权",
    ),
    "related": (
        "related|read more|read also|read next|also read|see also|see more|more from|more on|more stories|"
        "you may|you might|recommended|popular|most read|most popular|trending|latest|recent|similar|"
        "previous|next|lesen sie|mehr zum|auch interessant|ähnliche|weiterlesen|lire aussi|à lire|"
        "leia também|lee también|te puede|leggi anche|читайте|baca juga",
        "相关(?:阅读|新闻|文章|推荐|报道|链接|内容|资讯|专题)|相關(?:閱讀|新聞|文章|報導|連結)|延伸阅读|延伸閱讀|推荐阅读|"
        "推薦閱讀|上一篇|下一篇|上一页|下一页|上一頁|下一頁|热门|熱門|猜你|排行|更多|関連記事",
    ),
    "comments": (
        r"comments?\b|\d+ (?:comments?|responses?|thoughts?|kommentare?)|leave a|add a comment|your email|"
        "post a comment|kommentar|commentaire|comentario|комментари",
        "评论|評論|留言|跟帖|网友|網友|コメント",
    ),
    "appeal": (
        "share|tweet|follow|subscribe|sign up|sign in|log ?in|register|click|join|download|print|e-?mail|"
        "contact|get the|get our|support|donate|advertis|sponsored|anzeige|teilen|like this|want to",
        "分享|扫码|扫一扫|二维码|公众号|点击|點擊|订阅|訂閱|登录|登入|注册|註冊|打印|列印|收藏|关闭|關閉|字号|字體|广告|客户端",
    ),
    "credit": (
        "by |posted|published|updated|last updated|last modified|written by|source|photo|image|credit|"
        "author|about the author|tags|tagged|filed under|categor|von |foto|bild|quelle|reporting by",
        "来源[:：]|來源[:：]|编辑[:：]|編輯[:：]|责编|责任编辑|責任編輯|作者[:：]|时间[:：]|時間[:：]|标签[:：]|关键词[:：]|"
        "原标题|校对|审核[:：]",
    ),
    "forum": (
        "reply|replies|quote|joined|posts|messages|member|re:|thanks|upvote|report|answered|asked|"
        "last edited|reputation|location|beiträge|zitat|antworten|сообщени",
        "回复|回覆|发表于|發表於|楼主|樓主|帖子|积分|積分|只看|举报|引用|回答",
    ),
}
PHRASES = tuple(_PHRASES)
_OPENING = re.compile("|".join(f"({opening})" for opening, _ in _PHRASES.values()))
_CHINESE_KINDS = [re.compile(inside) for _, inside in _PHRASES.values()]
# Without groups the regex engine skips ahead to a possible first character.
_CHINESE = re.compile("|".join(inside for _, inside in _PHRASES.values()))


def read_phrase(text: str) -> int:
    """The kind of stock phrase in a block: its place in PHRASES plus one, or 0."""
    if not text.isascii() and (found := _CHINESE.search(text, 0, 60)):
        for kind, phrases in enumerate(_CHINESE_KINDS, 1):
            if phrases.match(found[0]):
                return kind
    found = _OPENING.match(text[:24].lower())
    return (found.lastindex or 0) if found else 0


# What the addresses on a page have in them when it is a thread, or one of several pages of a list.
_LINK_WORDS = (
    ("forum", "thread", "topic", "bbs", "/question", "/answer"),
    ("/user", "/u/", "member", "profile", "uid=", "/people/", "/@"),
    ("reply", "quote", "#post", "#p"),
    ("comment",),
    ("page=", "/page/"),
)


def count_link_words(hrefs: list[str]) -> list[float]:
    """For each kind of word, how often it occurs in a sample of the links, per link."""
    sample = hrefs[:: len(hrefs) // 100 + 1]
    text = " ".join([href[:120] for href in sample])
    return [sum(map(text.count, words)) / (len(sample) + 1) for words in _LINK_WORDS]
