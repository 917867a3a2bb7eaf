import random
import subprocess
import sys

import pytest

from crawler.text import fold, is_stop_word, words
from crawler.text.folding import fold_aligned
from crawler.text.scripts import RUN


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("銀行發佈了新的貸款政策。", ["銀行", "發佈", "了", "新", "的", "貸款", "政策"]),
        ("用iPhone15拍照，café 不错", ["用", "iPhone15", "拍照", "café", "不错"]),
        ("C++, C# and Python 3.11. Done", ["C++", "C#", "and", "Python", "3.11", "Done"]),
        ("Привет, мир! हिन्दी भाषा", ["Привет", "мир", "हिन्दी", "भाषा"]),
        ("… — ！", []),
    ],
)
def test_words_come_in_order_as_written_without_punctuation(text, expected):
    assert words(text) == expected


def test_width_case_and_script_fold():
    assert fold("ＡＢＣ１２３ 中國銀行 Stra\u00adße") == "abc123 中国银行 strasse"
    assert fold("乾隆 乾燥") == "乾隆 干燥"


def test_any_characters_keep_their_offsets_and_lose_no_word():
    rng = random.Random(1)
    alphabet = "臺灣乾隆銀行后來…ßİﬁ㈱Ａa1. \n\x00\ud800\u0301\U00020bb7\uf900"
    for _ in range(300):
        text = "".join(rng.choices(alphabet, k=12))
        assert len(fold_aligned(text)) == len(text)
        assert all(word in text for word in words(text))
        assert "".join(words(text)).count("銀") == text.count("銀")


def test_stop_words_spare_what_is_a_subject_in_another_language():
    assert all(map(is_stop_word, ["The", "我們", "的", "und", "avec"]))
    assert not any(map(is_stop_word, ["war", "银行", "car"]))
    assert is_stop_word("war", "de-AT")


def test_western_text_loads_no_dictionary():
    script = (
        "import sys, crawler.text as t; t.words('Café'); t.fold('Ünï'); t.is_stop_word('é');"
        "sys.exit(bool({'rjieba', 'opencc'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_ascii_text_is_cut_like_any_other():
    choose = random.Random(1)
    for _ in range(2000):
        text = "".join(choose.choices("aZ19._+# -", k=12))
        assert words(text) == RUN.findall(text)
