def test_a_trained_lexicon_changes_the_words_and_tags_shown(embedded):
    assert embedded.run("text", "words", "張三豐來了！").stdout == "張三豐 來 了\n"
    corpus = embedded.folder / "corpus.txt"
    corpus.write_text("张/nr 三丰/nr 来/v 了/y ！/w\r\n", encoding="utf-8-sig")
    assert "5 words and 4 tags" in embedded.run("text", "train", corpus).stdout
    corpus.write_text("张/nr 三丰", encoding="utf-8")
    assert "corpus.txt: line 1" in embedded.run("text", "train", corpus, expect=2).stderr
    assert embedded.run("text", "words", "--tags", "張三豐來了！").stdout == "張/nr 三豐/nr 來/v 了/y ！/w\n"
