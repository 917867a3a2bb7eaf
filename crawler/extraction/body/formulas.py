"""Formulas as TeX between dollar signs, from the markup of KaTeX, MathJax, MathML and MediaWiki, or from text."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from urllib.parse import unquote

from lxml import etree

from crawler.extraction.body.mathml import as_tex
from crawler.html.page import Element
from crawler.html.strings import squeeze

TEX_ATTRIBUTES = ("data-tex", "data-latex", "data-formula", "data-math")
_DISPLAYED = re.compile(r"display|block|equation", re.I)
_DELIMITED = re.compile(r"\$\$(.+)\$\$|\\\[(.+)\\\]|\$(.+)\$|\\\((.+)\\\)", re.S)
_COMMENT = re.compile(r"(?<!\\)%.*\n")
_STYLED = re.compile(r"\{\\(?:display|text)style (.*)\}")
_INNER_DOLLARS = re.compile(r"(?<!\\)\$(?:([^$]*)\$)?")
# A path on Windows has backslashes too.
_TEX_SIGN = re.compile(r"(?<![\w:\\])\\[a-zA-Z]{2,}|\\[a-zA-Z]+\{|[\^_]\{")
_IMAGE_CLASS = re.compile(r"\b(?:(?:la)?tex|math|equation|formula\w*|ql-img\S*)(?![\w-])|mwe-math")
_IMAGE_SOURCE = re.compile(r"[?&](?:latex|tex|math|formula)=([^&]+)|codecogs\.com/[\w.]+\?(.+)")
_IN_TEXT = re.compile(
    r"(?<![\\$])\$\$(?P<block>[^$\x01]{1,4000})\$\$"
    r"|\\\[(?P<bracketed>(?:[^\\\x01]|\\[^][]){1,4000}+)\\\]"
    r"|\\\((?P<round>(?:[^\\\x01]|\\[^()]){1,2000}+)\\\)"
    r"|(?P<environment>\\begin\{(?P<name>(?:equation|align|gather|multline|eqnarray)\*?)\}"
    r"(?:(?!\\begin\{(?P=name)\})[^\x01]){1,4000}?\\end\{(?P=name)\})"
    r"|(?<![\\$0-9A-Za-z])\$(?P<inline>[^$\x01]{1,1000}+)(?<!\\)\$(?![0-9A-Za-z$])"
)
_MATHEMATICAL = re.compile(r"\\[a-zA-Z]{2}|[\^_=<>+]|^\s*\w\s*$|^\s*\w\(\w\)\s*$")


def read_formula(element: Element) -> str | None:
    """None if the element is no formula after all; empty if it is a picture of one whose source follows."""
    tag, classes = element.tag, element.get("class", "")
    if tag == "script":
        kind, source = element.get("type", ""), element.text or ""
        if not kind.startswith("math/"):
            return None
        source = _from_markup(source) if "mml" in kind else source.replace("<![CDATA[", "").replace("]]>", "")
        return delimited(source, "display" in kind)
    if "MathJax" in classes and tag != "mjx-container":
        for sibling in islice(element.itersiblings(), 2):
            if sibling.get("type", "").startswith("math/") or (
                "Preview" in classes and not element.tail and "MathJax" in sibling.get("class", "")
            ):
                return ""
    is_display = bool(_DISPLAYED.search(classes)) and "inline" not in classes
    is_display |= element.get("display") in ("block", "true") or element.get("block") is not None
    math = next(element.iter("math", "m:math", "mml:math"), None)
    is_display |= math is not None and math.get("display") == "block"
    if (stated := _stated(element)) or math is not None:
        return delimited(stated or _of_math(math), is_display)  # type: ignore[arg-type]
    if markup := element.get("data-mathml"):
        return delimited(_from_markup(markup), is_display)
    if tag == "mjx-container":
        return delimited("".join(_stated(child) or as_tex(child) for child in element), is_display)
    if "katex" in classes.split() and len(element):  # drawn without MathML: its characters beat a hole
        return delimited("".join(map(str, element.itertext())).replace("\u200b", ""), is_display)
    images = list(islice(element.iter("img"), 2))
    if len(images) == 1 and "math" in classes.split() and (shown := image_formula(images[0], "math")):
        return (
            delimited(shown, tag == "div") if len("".join(map(str, element.itertext())).strip()) < 8 else None
        )
    text = "" if len(element) else (element.text or "").strip()
    is_tex = (
        _DELIMITED.fullmatch(text) or tag == "d-math" or re.search("inline|display|MathJax|katex", classes)
    )
    return delimited(text, is_display) if text and is_tex else None


def image_formula(image: Element, classes: str) -> str | None:
    """The formula that an image shows, where its description or its address is TeX."""
    alt = image.get("alt", "")
    is_classed = bool(classes) and _IMAGE_CLASS.search(classes) is not None
    source = image.get("src", "")
    found = _IMAGE_SOURCE.search(source) if "?" in source else None
    # A parameter named "formula" or "math" may as well choose a photograph.
    if is_classed or image.get("eeimg") or (found and (found[2] or re.search(r"\\|%5C|\^|%5E", found[1]))):
        if found and (not alt or not alt.isascii() or "LaTeX" in alt):
            alt = unquote((found[1] or "").replace("+", " ") or found[2]).replace("&space;", " ")
        elif re.search(r"[A-Za-z]{4} [A-Za-z]{2}", alt) and "\\" not in alt:
            return None  # a description in words
    elif "\\" not in alt or not _TEX_SIGN.search(alt):
        return None
    return delimited(alt, "display" in classes or alt.startswith("\\begin")) or None


def formulas_in(text: str) -> Iterator[tuple[int, int, str]]:
    """Where text that no script has typeset holds TeX, and each formula. Prices and shell variables are none."""
    at = 0
    while found := _IN_TEXT.search(text, at):
        kind = found.lastgroup or ""
        tex = found[kind].replace("\x00", "\n")
        if kind == "inline":
            is_tex = bool(_TEX_SIGN.search(tex)) or (
                tex == tex.strip() and bool(_MATHEMATICAL.search(tex) or "[" in tex or "*" in tex)
            )
        else:
            is_tex = bool(_MATHEMATICAL.search(tex)) or (
                kind == "round" and not re.search(r"[A-Za-z]{3}|[*|]", tex)
            )
        if is_tex and (formula := delimited(tex, kind not in ("inline", "round"))):
            yield found.start(), found.end(), formula
        at = found.end() if is_tex else found.start() + 2


def delimited(tex: str, is_display: bool) -> str:
    if found := _DELIMITED.fullmatch(tex.strip()):
        tex, is_display = found[found.lastindex or 0], is_display or bool(found[1] or found[2])
    tex = squeeze(_COMMENT.sub("", tex))
    if found := _STYLED.fullmatch(tex):
        tex = found[1].strip()
    tex = _INNER_DOLLARS.sub(lambda inner: "\\$" if inner[1] is None else f"\\({inner[1]}\\)", tex)
    tex += " {}" if tex.endswith("\\") else ""
    return "" if not tex else f"$${tex}$$" if is_display else f"${tex}$"


def _stated(element: Element) -> str | None:
    classes = element.get("class", "").split()
    if "latex-rendered" in classes:  # Substack
        with suppress(ValueError, TypeError, LookupError, RecursionError):
            return (
                str(json.loads(element.get("data-attrs", ""))["persistentExpression"])
                .encode(errors="ignore")
                .decode()
            )
    own = ("data-value",) if "ql-formula" in classes else ("aria-label",) if "mjx-math" in classes else ()
    return next(filter(None, map(element.get, (*TEX_ATTRIBUTES, *own))), None)


def _of_math(math: Element) -> str:
    for annotation in math.iter("annotation"):
        if annotation.get("encoding", "").lower().endswith("tex") and (annotation.text or "").strip():
            return annotation.text or ""
    alt = math.get("alttext", "")
    # Some publishers put the formula's spoken words there.
    is_spoken = len(math) and "\\" not in alt and re.search(r"[A-Za-z]{4} |[A-Za-z]{7}", alt)
    return _stated(math) or ("" if is_spoken else alt) or as_tex(math) or (math.text or "")


def _from_markup(source: str) -> str:
    root = etree.fromstring(
        source.encode(errors="ignore") or b" ",
        etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True),
    )
    math = None if root is None else next(root.iter("math"), None)
    return "" if math is None else _of_math(math)
