import pytest

from crawler.errors import BadInputError
from tests.support.commands import printed_by


def test_a_trained_lexicon_changes_the_words_and_tags_shown(embedded):
    assert printed_by(embedded, "text", "words", "張三豐來了！") == "張三豐 來 了\n"
    corpus = embedded.folder / "corpus.txt"
    corpus.write_text("张/nr 三丰/nr 来/v 了/y ！/w\r\n", encoding="utf-8-sig")
    assert "5 words and 4 tags" in printed_by(embedded, "text", "train", corpus)
    corpus.write_text("张/nr 三丰", encoding="utf-8")
    with pytest.raises(BadInputError, match=r"corpus\.txt: line 1"):
        printed_by(embedded, "text", "train", corpus)
    assert printed_by(embedded, "text", "words", "--tags", "張三豐來了！") == "張/nr 三豐/nr 來/v 了/y ！/w\n"
