"""MathML as TeX, for formulas that come without their source. MathJax's HTML and SVG have the same shape."""

import re
from unicodedata import normalize

from crawler.html.page import Element

_DEEPEST = 60
_TOKENS = frozenset({"mi", "mn", "mo", "mtext", "ms"})
_UNSHOWN = frozenset({"annotation", "annotation-xml", "mphantom", "defs", "surd", "none", "mprescripts"})
_SYMBOLS = dict(
    re.findall(
        r"(\S)(\S+)",
        r"""α\alpha β\beta γ\gamma δ\delta ε\varepsilon ϵ\epsilon ζ\zeta η\eta θ\theta ι\iota κ\kappa λ\lambda
        μ\mu ν\nu ξ\xi π\pi ρ\rho σ\sigma τ\tau υ\upsilon φ\varphi ϕ\phi χ\chi ψ\psi ω\omega Γ\Gamma Δ\Delta
        Θ\Theta Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma Φ\Phi Ψ\Psi Ω\Omega ∑\sum ∏\prod ∫\int ∮\oint ∂\partial ∇\nabla
        ∞\infty ±\pm ∓\mp ×\times ÷\div ⋅\cdot ·\cdot ∘\circ ≤\le ≥\ge ≠\ne ≈\approx ≡\equiv ∼\sim ∝\propto
        ∈\in ∉\notin ⊂\subset ⊆\subseteq ∪\cup ∩\cap ∅\emptyset ∀\forall ∃\exists ¬\neg ∧\wedge ∨\vee →\to
        ←\leftarrow ⇒\Rightarrow ⇔\Leftrightarrow ↦\mapsto ⟨\langle ⟩\rangle …\ldots ⋯\cdots ⊕\oplus ⊗\otimes
        −- ∗* ′' {\{ }\} %\% #\# &\& $\$ _\_ \\backslash""",
    )
) | dict.fromkeys("\u2061\u2062\u2063\u2064", "")
_FUNCTIONS = frozenset("sin cos tan cot sinh cosh tanh log ln exp lim min max sup inf det gcd arg".split())  # noqa: SIM905
_ACCENTS = {"^": "hat", "ˆ": "hat", "¯": "bar", "‾": "overline", "―": "overline", "~": "tilde", "˜": "tilde"}
_ACCENTS |= {"˙": "dot", "¨": "ddot", r"\to": "vec", "\u20d7": "vec", "⏞": "overbrace"}
_FONTS = {"bold": "mathbf", "double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_OPERATOR = re.compile(r"\\(?:sum|prod|o?int|lim|min|max|sup|inf)")
_SHAPES = {
    "mfrac": "\\frac{{{0}}}{{{1}}}",
    "mroot": "\\sqrt[{1}]{{{0}}}",
    "msup": "{base}^{{{1}}}",
    "msub": "{base}_{{{1}}}",
    "msubsup": "{base}_{{{1}}}^{{{2}}}",
    "munderover": "{base}_{{{1}}}^{{{2}}}",
    "munder": "\\underset{{{1}}}{{{0}}}",
    "mover": "\\overset{{{1}}}{{{0}}}",
}
_ATOM = re.compile(r"\\?\w+(?:\{\w+\})?|.|.*[)\]|]")
_GLYPH = re.compile(r"mjx-c([0-9A-F]{2,5})\b")


def as_tex(element: Element, depth: int = 0) -> str:
    name = _name(element)
    if name in _UNSHOWN:
        return ""
    if name in _TOKENS or depth > _DEEPEST:
        return _token(element, name)
    parts = [as_tex(child, depth + 1) for child in _arguments(element)]
    if name == "mover" and len(parts) == 2 and parts[1] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    if name in ("munder", "mover") and parts and _OPERATOR.fullmatch(parts[0]):
        name = "msub" if name == "munder" else "msup"
    if name == "mfrac" and element.get("linethickness") in ("0", "0px", "0pt"):
        return "{" + " \\atop ".join(parts) + "}"
    if name in _SHAPES and parts:
        return _SHAPES[name].format(
            *parts, "", "", base=parts[0] if _ATOM.fullmatch(parts[0]) else f"{{{parts[0]}}}"
        )
    if name == "msqrt":
        return f"\\sqrt{{{_joined(parts)}}}"
    if name == "mfenced":
        opening, closing = element.get("open", "("), element.get("close", ")")
        return _joined([_SYMBOLS.get(opening, opening), ",".join(parts), _SYMBOLS.get(closing, closing)])
    if name == "mtable" and len(parts) > 1:
        return "\\begin{matrix}" + " \\\\ ".join(parts) + "\\end{matrix}"
    if name == "mlabeledtr" and parts:
        return " & ".join(parts[1:]) + f" \\qquad {parts[0]}"
    return " & ".join(parts) if name == "mtr" else _joined(parts)


def _name(element: Element) -> str:
    return element.get("data-mml-node") or str(element.tag).rpartition(":")[2].removeprefix("mjx-")


def _arguments(element: Element) -> list[Element]:
    """The children in MathML's order. MathJax's HTML wraps them in boxes, and sets the upper one first."""
    if not str(element.tag).startswith("mjx-"):
        return [child for child in element if child.tag not in ("rect", "use", "path")]
    found, pending = [], list(reversed(element))
    while pending:
        child = pending.pop()
        if _name(child).startswith(("m", "texatom")):
            found.append(child)
        elif _name(child) not in _UNSHOWN:
            pending += reversed(child)
    if _name(element) == "munderover" and len(found) == 2:
        return [*_arguments(found[1]), found[0]] if _name(found[1]) == "munder" else found
    order = {"msubsup": (0, 2, 1), "munderover": (0, 2, 1), "mover": (1, 0), "mroot": (1, 0)}.get(
        _name(element)
    )
    return [found[place] for place in order] if order and len(order) == len(found) else found


def _token(element: Element, name: str) -> str:
    text = " ".join("".join(map(str, element.itertext())).split())
    if not text:  # MathJax draws glyphs, and names them by their code points
        codes = (_GLYPH.search(f"{e.get('class', '')} mjx-c{e.get('data-c', '')}") for e in element.iter())
        text = "".join(
            chr(int(code[1], 16)) for code in codes if code and not 0xD7FF < int(code[1], 16) < 0xE000
        )
    text = "".join(normalize("NFKC", c) if c >= "\U0001d400" else c for c in text if c >= " ")
    if name == "mtext":
        return "\\text{" + re.sub(r"[{}%#&$_]", r"\\\g<0>", text.replace("\\", "")) + "}" if text else ""
    if text in _FUNCTIONS:
        return f"\\{text}"
    tex = _joined([_SYMBOLS.get(character, character) for character in text])
    font = _FONTS.get(element.get("mathvariant", "")) or (name == "mi" and len(text) > 1 and "mathrm")
    return f"\\{font}{{{tex}}}" if font else tex


def _joined(parts: list[str]) -> str:
    """A space keeps a command's name from running into the letter after it."""
    return "".join(f"{part} " if "\\" in part and part[-1].isalpha() else part for part in parts).strip()
