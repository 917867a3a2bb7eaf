"""Words that say nothing of a text's subject."""

from crawler.text.folding import fold

_LISTS = {
    "zh": """
        的 地 得 之 了 着 过 吗 呢 吧 啊 呀 嘛 么 是 在 有 和 与 及 或 而 且 并 但 也 都 就 还
        又 再 才 很 更 最 太 不 没 被 把 将 让 给 对 从 向 于 以 为 由 到 因 如 若 则 即 所 其
        此 该 这 那 哪 谁 啥 何 几 各 每 某 我 你 您 他 她 它 们 个 些 等 上 下 中 里 后 前 时
        会 能 要 可 已 来 去 说 一 却 只 我们 你们 他们 她们 它们 咱们 自己 大家 这个 那个 这些 那些
        这样 那样 这种 那种 这里 那里 这么 那么 这是 一个 一些 一种 一样 一直 什么 甚么 怎么 怎样 怎么样
        如何 为何 为什么 哪个 哪些 哪里 哪儿 哪一 哪位 哪种 多少 是否 请问 因为 所以 因此 由于 但是 可是
        不过 然而 虽然 尽管 如果 即使 而且 并且 以及 或者 还是 还有 然后 于是 同时 此外 另外 其中 其他
        其它 对于 关于 根据 通过 为了 除了 以后 以前 之后 之前 之间 以上 以下 已经 曾经 正在 可以 可能
        能够 应该 没有 不是 就是 只是 只有 不会 不能 非常 进行 表示 目前 现在 时候 的话 等等 所有 作为""",
    "en": """
        a about above after again against all also although am among an and another any anyone are aren as
        at be because been before being below between both but by can cannot could couldn d did didn do
        does doesn doing don down during each either else etc even ever every few for from further had
        hadn has hasn have haven having he her here hers herself him himself his how however i if in into
        is isn it its itself just ll m many may me might more most much must my myself neither no nor not
        now of off on once only onto or other others our ours ourselves out over own per re s said same
        says shall she should shouldn since so some such t than that the their theirs them themselves then
        there therefore these they this those though through thus to too under until up upon us ve very
        via was wasn we were weren what when where whether which while who whom whose why will with within
        without would wouldn yet you your yours yourself""",
    "de": """
        aber alle allen aller alles als also am an auch auf aus bei beim bereits bin bis bist da dabei
        damit dann das dass dem den denn der des dich die dies diese diesem diesen dieser dieses dir doch
        dort du durch ein eine einem einen einer eines er es etwas für gegen gibt habe haben hat hatte
        hatten hier ich ihm ihn ihnen ihr ihre ihrem ihren ihrer im immer in ins ist jetzt kann kein keine
        können man mehr mein meine mich mir mit muss nach nicht nichts noch nun nur ob oder ohne schon
        sehr sei sein seine seinem seinen seiner seit sich sie sind so soll sondern sowie über um und uns
        unter viel viele vom von vor war waren warum was weil welche wenn wer werden wie wieder wir wird
        wo wurde wurden zu zum zur zwischen""",
    "fr": """
        à ai ainsi alors après au aussi autre aux avait avant avec avoir c car ce cela celle celui ces cet
        cette chez comme comment d dans de depuis des donc dont du elle elles en encore entre est et
        étaient était été être eux fait il ils j je l la le les leur leurs lors lui m ma mais me même mes
        moi mon n ne ni nos notre nous on ont ou où par pas peut plus pour pourquoi qu quand que quel
        quelle qui s sa sans se sera ses si son sont sous sur t ta te tes toi ton tous tout toute toutes
        très tu un une vers vos votre vous y""",
    "es": """
        a al algo algunos ante antes aquí así aunque cada como cómo con contra cual cuál cuando de del
        desde donde dónde durante e el él ella ellas ellos en entre era es esa ese eso esta está están
        estas este esto estos fue fueron ha había han hasta hay la las le les lo los más me mi mismo mucho
        muy ni no nos nosotros o otra otras otro otros para pero por porque puede que qué quien se ser si
        sí sido sin sobre son su sus también te tiene todo todos tu un una uno unos y ya yo""",
    "pt": """
        a à ainda ao aos as às até com como da das de depois do dos e é ela elas ele eles em entre era
        essa esse esta está estão este eu foi foram há isso isto já lhe mais mas me mesmo meu minha muito
        na não nas nem no nos nós num numa o onde os ou para pela pelas pelo pelos pode por porque qual
        quando que quem são se sem ser seu seus só sobre sua suas também tem ter um uma você""",
    "it": """
        a ad agli ai al all alla alle anche ancora c che chi ci come con cosa cui d da dai dal dall dalla
        degli dei del dell della delle dello di dopo dove e è ed era essere fra gli ha hanno ho i il in io
        l la le lei lo loro lui ma mi molto ne nei nel nell nella nelle noi non o ogni per perché più poi
        può quale quando quella quello questa questi questo se senza si sia solo sono stata stato su sua
        sue sui sul sulla suo suoi tra tutti tutto un una uno voi""",
    "nl": """
        aan al alle als ben bij daar dan dat de deze die dit door dus een en er geen haar had heb hebben
        heeft hem het hier hij hoe hun ik in is je kan kunnen maar meer men met mij mijn moet na naar niet
        nog nu of om omdat onder ons ook op over te tegen toch toen tot u uit van veel voor waar want
        waren was wat we wel werd wie wij wordt worden zal ze zich zij zijn zo zou""",
    "ru": """
        а без бы был была были было быть в вам вас во вот все вы где да для до его ее её если есть еще ещё
        же за и из или им их к как когда который которые кто ли мне может мы на над нас не него нет ни но
        о об он она они оно от по под после при с со так также там то того только ты у уже чем что чтобы
        эта эти это этого этом этот я""",
}
_BY_LANGUAGE = {language: frozenset(listed.split()) for language, listed in _LISTS.items()}
# Stop words of one language that are a subject in another.
_AMBIGUOUS = """
    ai ad ante ben bin car ci come con contra den die dir door dos dove era ha hat hay lei lo man men
    met mir mit mon non nun os par pour sans sein sin solo son sous ton tot tout van war"""
_ANY_LANGUAGE = frozenset().union(*_BY_LANGUAGE.values()).difference(_AMBIGUOUS.split())


def stop_words(lang: str | None = None) -> frozenset[str]:
    """The folded stop words of `lang` (such as `de` or `pt-BR`); of every language, if it has no list."""
    return _BY_LANGUAGE.get((lang or "").lower().partition("-")[0], _ANY_LANGUAGE)


def is_stop_word(word: str, lang: str | None = None) -> bool:
    """Give `lang` where it is known: without it, "die" and "war" are kept for the sake of English."""
    return fold(word) in stop_words(lang)
