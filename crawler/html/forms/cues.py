"""The words that tell what a form or a field is for, in the languages of most of the web."""

import re

_PATTERNS = {
    "search": r"""search|srch|\bfind|finder|locator|look ?up|\bsuch(?:e|en|begriff|wort|text)?\b|suche|recherch
        |chercher|busca|b[uú]squeda|pesquis|procur|\bcerca|ricerca|zoek|szuk|hled|h[lľ]ada|vyhled|keres
        |\bs[oöø]k|\bs[oø]g\b|\bhaku|\bhae\b|\bara(?:ma)?\b|\bcaut[aă]|\bcari\b|tìm|tim ?kiem|поиск|найти
        |искать|пошук|знайти|търс|\bpoisk|αναζήτ|بحث|جستجو|חיפוש|ค้นหา|搜|检索|檢索|査詢|查询|查詢|查找
        |尋找|検索|검색|sou ?suo|cha ?xun|jian ?suo""",
    "query": r"""\b(?:q|s|k|w|qs|qt|kw|wd|key|keys|word|words|terms?|text|qry|phrase)\b|query|key ?word
        |keyboard|mots? ?cl[eé]|stichwort|palabra|ключев|запрос|关键[字词]|關鍵[字詞]|キーワード|검색어""",
    "refine": r"""filter|filtr|categor|kategor|\bprice|\bmin\b|\bmax\b|advanced|refine
        |browse|\bmake\b|\bmodel|check ?in\b|check ?out date|depart|arriv|destination|adults|bedroom
        |radius|distance|фильтр|цена|筛选|篩選|分类|类别|高级""",
    "login": r"""log ?[io]n|sign ?[io]n|\bauth(?:enticat\w*|ori[sz]\w*)?\b|\bsessions?\b|anmeld|einlog
        |connexion|connecter|identifi|iniciar|ingres|acce[ds][eiso]|entrar|inlog|zaloguj|logow|p[rř]ihl
        |bel[eé]p|giri[sş]|logg|kirjau|đăng nhập|masuk|войти|вход|вхід|увійти|авториз|登录|登陆|登入|登錄
        |ログイン|로그인|deng ?lu""",
    "remember": r"""remember|keep me|stay (?:logged|signed)|auto ?log|persist|cookie|запомн|记住|記住
        |自动登|merken|recordar|souvenir""",
    "register": r"""regist|sign ?up|\bjoin|create|new ?(?:account|user|customer|member)|enrol|inscri
        |cadastr|rejestr|kay[iı]t|регистр|реєстр|注册|註冊|会員登録|新規|가입|\breg\b|zhu ?ce""",
    "again": r"""confirm|repeat|re ?type|re ?enter|verif|again|pass(?:word)? ?2|wiederhol|best[aä]tig
        |повтор|подтвер|确认|確認""",
    "recover": r"""forg[eo]t|\blost|reset|recover|remind|retriev|restore|vergessen|oubli|olvid|recuper
        |забыл|восстанов|напомн|忘记|忘記|找回""",
    "subscribe": r"""subscri|news ?letter|mailing|\blist manage|mailchimp|feedburner|opt ?in|\bmc\b|abonn
        |suscri|bolet[ií]n|iscri|nieuwsbrief|подпис|рассылк|订阅|訂閱|退订|購読|구독""",
    "comment": r"""comment|contact|message|\bmsg|feedback|reply|review|enquir|inquir|guest ?book|question
        |subject|kommentar|kontakt|nachricht|coment|mensa[jg]e|коммент|сообщен|отзыв|вопрос|评论|評論|留言
        |回复|回覆|反馈|意见|咨询|コメント|問い?合|댓글|문의""",
    "send": r"""\bsend|\bpost\b|publish|senden|envoyer|enviar|invia|wy[sś]lij|отправ|发表|發表|发送|发布
        |送信|投稿""",
    "buy": r"""\bcart|basket|\bbag\b|\bbuy|checkout|purchase|\border\b(?! by)|\bqty|quantit|\bpay|donat
        |coupon|wish ?list|warenkorb|kaufen|bestell|panier|acheter|carrito|compra|carrello|koszyk|корзин
        |купить|заказ|购物车|購物|购买|订单|支付|カート|購入|장바구니""",
    "change": r"""delete|remove|\bsave\b|update|\bedit\b|upload|\bvot[ea]|\bpoll|\brat(?:e|ing)\b|\badd\b
        |log ?out|sign ?out|unsubscri|invite|transfer|l[oö]schen|speichern|supprimer|eliminar|guardar|удал
        |сохран|голос|删除|刪除|保存|修改|上传|投票|添加|报名|退出|削除|삭제""",
    "email": r"""e ?mail|\bmail\b|@|correo|courriel|почт|邮箱|邮件|郵件|信箱|メール|이메일""",
    "user": r"""user|\blog(?:in)?\b|\buid\b|\bu ?name|\busr|nick|account|member|benutzer|usuario
        |utilisateur|pseudo|identifiant|логин|пользовател|用户|用戶|账号|帐号|帳號|账户|会员|ユーザ|아이디""",
    "password": r"""pass(?:w|\b|code|phrase)|pwd|\bpw\b|kennwort|contrase|senha|mot de passe|has[lł]o
        |heslo|парол|密码|密碼|口令|パスワード|비밀번호""",
    "person": r"""(?:first|last|full|your|sur|[fl]) ?name|^ ?name\b|phone|\btel\b|mobile|birth|gender
        |company|vorname|nombre|\bnom\b|telef|\bимя|фамилия|телефон|姓名|昵称|电话|手机|電話|名前""",
    "place": r"""\bzip|postal|post ?code|\bcity|location|address|\bwhere|country|region|город|城市|地区""",
    "captcha": r"""captcha|security code|verif\w* ?code|check ?code|验证码|驗證碼|капча""",
    "order": r"""\bsort|order ?by|per ?page|page ?size|\blimit|trier|ordenar|ordina|сортир|排序|每页|每頁""",
    "page": r"""\bpages?\b|\bseite\b|p[aá]gina|страниц|页码|跳转|转到""",
    "setting": r"""language|\blang\b|currency|locale|\bstyle|theme|\bjump""",
}
CUES = {name: re.compile(re.sub(r"\n\s*", "", pattern)) for name, pattern in _PATTERNS.items()}

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)")
_BREAKS = re.compile(r"(?:[^\w@]|_)+")


def plain(text: str) -> str:
    """Names such as `ctl00$txtKeyWord` as words in lower case."""
    return _BREAKS.sub(" ", _CAMEL.sub(" ", text)).lower().strip()


def cues_in(text: str) -> set[str]:
    words = plain(text)
    return {name for name, pattern in CUES.items() if pattern.search(words)} if words else set()
