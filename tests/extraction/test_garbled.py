import pytest

from crawler import extract
from tests.extraction.samples import CHINESE, ENGLISH, TRADITIONAL, article

FRENCH = "Le port a rouvert après la réparation des portes de l'écluse, fermées depuis février dernier."
RUSSIAN = "Порт снова открылся в понедельник после ремонта шлюзовых ворот, сообщили в городском совете."
JAPANESE = "港は三週間の修理を終えて、月曜日に再び開かれました。漁船が次々と戻ってきています。" * 2


def page(text, real, declared):
    return article(f'<meta charset="{declared}">', "", text).encode(real)


@pytest.mark.parametrize(
    ("text", "real", "declared"),
    [
        (CHINESE, "gbk", "utf-8"),
        (CHINESE, "gbk", "iso-8859-1"),
        (CHINESE * 40, "gbk", "iso-8859-1"),
        ("a" + CHINESE * 40, "gbk", "iso-8859-1"),
        (CHINESE, "gbk", "big5"),
        (CHINESE, "utf-8", "gb2312"),
        (CHINESE, "utf-8", "iso-8859-1"),
        (TRADITIONAL, "big5", "gbk"),
        (JAPANESE, "shift_jis", "gbk"),
        (FRENCH, "utf-8", "iso-8859-1"),
        (FRENCH, "cp1252", "utf-8"),
        (RUSSIAN, "koi8-r", "windows-1252"),
    ],
    ids=lambda value: value[:10],
)
def test_a_wrong_charset_is_named_and_the_option_mends_it(text, real, declared):
    document = extract(page(text, real, declared))
    assert document.text != text
    assert document.encoding in document.warnings[0]
    assert "`encoding` option" in document.warnings[0]
    mended = extract(page(text, real, declared), encoding=real)
    assert (mended.text, mended.warnings) == (text, [])


def test_one_stray_byte_is_no_wrong_charset():
    for text in (CHINESE, ENGLISH):
        assert extract(page(text, "utf-8", "utf-8").replace(b"</p>", b"\xff</p>")).warnings == []


def test_text_that_came_garbled_is_not_silent_either():
    assert "garbled" in extract(article(text=FRENCH.encode().decode("cp1252"))).warnings[0]
