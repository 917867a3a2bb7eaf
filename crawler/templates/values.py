"""The types of a field: from a piece of text to the numbers, dates, phones and addresses in it."""

import re
import unicodedata
from datetime import datetime

from crawler.html.dates import iso_date, read_stamp
from crawler.html.page import Page

TYPES = ("text", "number", "price", "date", "url", "phone", "email")
Value = str | int | float

_AMOUNT = r"(?:\d{1,3}(?:[ '’]\d{3}(?!\d)){1,6}(?:[.,]\d{1,9})?|\d{1,30}(?:[.,]\d{1,20}){0,8}|\.\d{1,20})"
_NUMBER = re.compile(rf"((?<![\w.])[-−])?({_AMOUNT}) ?([万萬亿億千])?")
_CURRENCY = r"(?:[$€£¥₩₹₽₺₫฿]|USD|EUR|GBP|CNY|RMB|JPY|CHF|HKD|TWD|CAD|AUD|kr|zł|руб|[元円원块塊])"
_AFTER_CURRENCY = re.compile(rf"{_CURRENCY} ?$")
_BEFORE_CURRENCY = re.compile(rf" ?{_CURRENCY}")
_SCALES = {"千": 10**3, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_PHONE = re.compile(
    r"""(?<![0-9A-Za-z+])(?<!\d[-./])(?:
        (?:(?:\+|00)?86[- ]?|\(\+?86\)[ ]?)?1[3-9]\d[- ]?\d{4}[- ]?\d{4}     # Chinese mobile
      | \+\d{1,3}(?:[-. ]?\(\d{1,4}\))?(?:[-. ]?\d){6,12}                    # international
      | [48]00[- ]?\d{3}[- ]?\d{4} | [48]00[- ]\d{4}[- ]\d{3}                # Chinese service numbers
      | (?:\(0\d{1,3}\)[- ]?|0\d{1,3}[- ])\d{3,4}[- ]?\d{4}                  # landline with its area code
      | 0(?:10|2\d|[3-9]\d\d)[2-9]\d{6,7}
      | (?:1[-. ])?(?:\([2-9]\d\d\)[ ]?|[2-9]\d\d[-./ ])\d{3}[-. ]\d{4}      # North American
      | 0\d(?:[ .]\d\d){4} | 0\d{2,4}[-/ ]\d{3}[- ]?\d{3,5}                  # European
    )(?:(?:-|转|轉|[ ]?(?:ext\.?|x)[ ]?)\d{1,5})?(?!\d)""",
    re.VERBOSE,
)
_EMAIL = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}(?![\w-])", re.ASCII | re.I
)
_SPELT_AT = re.compile(r" ?[\[({] ?at ?[\])}] ?", re.IGNORECASE)
_SPELT_DOT = re.compile(r" ?[\[({] ?dot ?[\])}] ?", re.IGNORECASE)
_IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")


def convert(text: str, kind: str, page: Page, date_format: str | None, decimal: str | None) -> list[Value]:
    """The values of type `kind` in `text`."""
    if kind == "text":
        return [text]
    if kind == "url":
        url = page.absolute(text) or (text if page.base_url is None and ":" not in text else None)
        return [url] if url else []
    text = unicodedata.normalize("NFKC", text)
    if kind == "phone":
        return list(_PHONE.findall(re.sub("[‐‑–—]", "-", text)))
    if kind == "email":
        found = _EMAIL.findall(_SPELT_DOT.sub(".", _SPELT_AT.sub("@", text)))
        return [address for address in found if not address.lower().endswith(_IMAGE_ENDINGS)]
    if kind == "date":
        day = _formatted_date(text, date_format) if date_format else iso_date(text)
        if not day and not date_format and text.isdecimal():
            day = read_stamp(text)
        return [day] if day else []
    numbers = list(_NUMBER.finditer(text))
    if kind == "price":
        numbers = [number for number in numbers if _has_currency(number)] or numbers
    return [value for number in numbers if (value := _number(number, kind, decimal)) is not None]


def _formatted_date(text: str, date_format: str) -> str | None:
    """Tries each run of as many words as the format has, so that a label may stand beside the date."""
    words, width = text.split()[:50], len(date_format.split())
    for start in range(len(words)):
        try:
            moment = datetime.strptime(" ".join(words[start : start + width]).strip(".,;()"), date_format)
        except ValueError:
            continue
        return moment.isoformat() if re.search("%[HI]", date_format) else moment.date().isoformat()
    return None


def _has_currency(number: re.Match[str]) -> bool:
    text, start = number.string, number.start(2)
    return bool(
        _AFTER_CURRENCY.search(text[max(start - 5, 0) : start]) or _BEFORE_CURRENCY.match(text, number.end())
    )


def _number(found: re.Match[str], kind: str, decimal: str | None) -> int | float | None:
    digits = re.sub(r"[ '’]", "", found[2])
    point = decimal or _decimal_mark(digits, kind == "price" and not found[3])
    whole, _, fraction = digits.partition(point) if point else (digits, "", "")
    groups = re.split("[.,]", whole)
    if not (fraction or "0").isdecimal() or any(len(group) not in (2, 3) for group in groups[1:]):
        return None  # a version, an address or a date
    scale = _SCALES.get(found[3], 1) * (-1 if found[1] else 1)
    value = int("".join(groups) + fraction or "0") * scale
    if not fraction and kind == "number" and abs(value) < 2**63:
        return value
    return float(value / 10 ** len(fraction))


def _decimal_mark(digits: str, is_price: bool) -> str | None:
    """The last mark is the decimal one, unless it repeats or it alone sets off three digits, as in 1,234."""
    marks = re.findall("[.,]", digits)
    if not marks or marks.count(marks[-1]) > 1:
        return None
    head, _, tail = digits.rpartition(marks[-1])
    groups_thousands = len(marks) == 1 and len(tail) == 3 and 0 < len(head) <= 3 and head != "0"
    return None if groups_thousands and (marks[-1] == "," or is_price) else str(marks[-1])
