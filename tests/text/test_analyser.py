import gzip
import json
import random

import pytest

from crawler.errors import BadInputError
from crawler.text import Analyser, abbreviations, fold
from crawler.text.analyser import make_analyser
from crawler.text.corpus import read_corpus
from crawler.text.lexicon import Lexicon
from crawler.text.lists import UserWord, parse_abbreviations, parse_dictionary
from crawler.text.terms import TermMaker, phone_numbers, sequence

CORPUS = """\
19980101-01-001-001/m  [中央/n 电视台/n]nt  １９９８年/t  报道/v  新闻/n  。/w
这/r 篇/q 报道/n 很/d 长/a 。/w
记者/n 报道/v 比赛/n 。/w
"""


@pytest.fixture(scope="module")
def lexicon():
    return Lexicon.train(read_corpus(CORPUS.splitlines())).to_bytes()


def test_chinese_comes_at_three_grains():
    analyser, text = Analyser(), "中國工商銀行的café"
    assert analyser.words(text) == ["中國工商銀行", "的", "café"]
    assert analyser.words(text, "fine") == ["中國", "工商", "銀行", "的", "café"]
    assert analyser.words(text, "characters") == [*"中國工商銀行的", "café"]


def test_the_users_words_are_kept_whole_with_their_tags(lexicon):
    dictionary = [UserWord("雲原生", None, "nz")]
    assert make_analyser(dictionary).tag("云原生很好 2 ok")[0] == ("云原生", "nz")
    assert ("云原生", "nz") in make_analyser(dictionary, lexicon).tag("记者报道云原生")
    assert "云原生" not in Analyser().words("云原生很好")


def test_a_lexicon_teaches_words_number_shapes_and_tags_by_context(lexicon):
    analyser = make_analyser(lexicon=lexicon)
    assert analyser.tag("記者2024年報道新聞。") == [
        ("記者", "n"),
        ("2024年", "t"),
        ("報道", "v"),
        ("新聞", "n"),
        ("。", "w"),
    ]
    assert analyser.tag("这篇报道很长")[2] == ("报道", "n")


def test_pieces_always_join_to_the_text(lexicon):
    rng = random.Random(5)
    for analyser in (Analyser(), make_analyser(lexicon=lexicon)):
        for _ in range(200):
            text = "".join(rng.choices("記者报道龘一十0９.%—…ßa \r\n\x00\ud800", k=rng.randrange(12)))
            assert "".join(analyser.segment(fold(text))) == fold(text)
            assert "".join(word for word, _ in analyser.tag(text)) == "".join(text.split())


def test_the_three_corpus_layouts_read_alike():
    layouts = [
        "\ufeff记者/n  报道/v\r\n\r\n",
        json.dumps({"words": ["记者", "报道"], "tags": ["n", "v"]}),
        "# text = 记者报道\n1\t记者\t_\tNOUN\tn\t_\t2\n2\t报道\t_\tv\t_\t_\t0\n",
    ]
    for layout in layouts:
        assert list(read_corpus(layout.splitlines())) == [[("记者", "n"), ("报道", "v")]]


@pytest.mark.parametrize("line", ["记者 报道", '{"words": ["a"], "tags": []}', '{"words": 1'])
def test_a_bad_corpus_line_is_named(line):
    with pytest.raises(BadInputError, match="line 2"):
        list(read_corpus(["好/a", line]))


@pytest.mark.parametrize("data", [b"rubbish", gzip.compress(b'{"format": 99}'), gzip.compress(b"[]")])
def test_an_unreadable_lexicon_is_explained(data):
    with pytest.raises(BadInputError, match="lexicon"):
        Lexicon.from_bytes(data)


@pytest.mark.parametrize(
    "text",
    [
        "云原生 50 nz\n数据湖\n",
        "\ufeff# ours\r\n云原生\t50\tnz\r\n\r\n数据湖\t\t\r\n",
        'Our words;;\nWord;Frequency;Tag\n"云原生";"50";"nz"\n;;\n数据湖;;\n',
        "Notes,Tag,Word,Count\nnew,nz,云原生,50.0\nold,,数据湖,\n",
        "词语，词频，词性\n云原生，５０，nz\n 数据湖\u3000\n",
    ],
)
def test_a_dictionary_reads_the_same_however_it_was_saved(text):
    assert parse_dictionary(text) == [("云原生", 50, "nz"), ("数据湖", None, None)]


@pytest.mark.parametrize(
    "text", ["WHO = World Health", "Full form,Short,By\nWorld  Health,who,me", "WHO World Health"]
)
def test_an_abbreviation_list_reads_the_same_however_it_was_saved(text):
    assert parse_abbreviations(text) == {"who": ["world health"], "world health": ["who"]}


def test_a_bad_line_in_a_list_is_named():
    with pytest.raises(BadInputError, match="line 2"):
        parse_dictionary("好词\n两个 词语")
    with pytest.raises(BadInputError, match="line 1"):
        parse_abbreviations("工行")


def test_a_name_fits_best_when_each_word_gives_its_first_character():
    fit = abbreviations.fit
    assert (
        fit("北大", ["北京", "大学"]) > fit("北大", ["东北", "大学"]) > fit("北大", ["北京", "师范", "大学"])
    )
    assert fit("大北", ["北京", "大学"]) is None


def test_only_true_definitions_are_learnt():
    text = "据悉中国人民银行，简称人行。某某有限公司（以下简称“公司”）。"
    text += "A World Health Organization (WHO) note (draft)."
    assert list(abbreviations.definitions(fold(text), Analyser())) == [
        ("人行", "中国人民银行"),
        ("who", "world health organization"),
    ]


def test_phone_numbers_are_told_from_dates():
    text = "(010) 6610-6114, +1 415-555-0100, 2024-01-15 10:30, 1998-2004, 12 34"
    assert phone_numbers(text) == ["01066106114", "14155550100", "4155550100"]


def test_the_quick_path_for_ascii_cuts_as_the_general_one_does():
    rng, maker = random.Random(6), TermMaker(Analyser())
    for _ in range(500):
        text = "".join(rng.choices("ac19.+#_-| ", k=10))
        assert maker.terms(text, "en").sequence.split() == sequence(text)


def test_a_cell_that_would_shift_the_columns_is_refused():
    assert parse_abbreviations("short,full,\n工行,工商银行,a note")["工行"] == ["工商银行"]
    with pytest.raises(BadInputError, match="line 2: it has more cells"):
        parse_abbreviations("short,full\n工行\tICBC,工商银行")


def test_a_users_word_without_a_tag_is_a_noun():
    assert make_analyser(parse_dictionary("云原生")).tag("云原生") == [("云原生", "n")]
