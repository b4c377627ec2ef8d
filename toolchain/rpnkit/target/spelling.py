"""The many ways that people write one instruction, reduced to one."""

import re
from decimal import Decimal

from rpnkit.numeric.words import DIGITS, MAX_EXPONENT

# A number as source and keys write it: -1.5e3, .5, 1 E-3.
NUMBER = re.compile(r"(?P<sign>-?)(?P<mantissa>[0-9]+\.?[0-9]*|\.[0-9]+)(?: ?[eE](?P<exponent>[-+]?[0-9]+))?")

# Each character, and those that are printed for it.
_PRINTED_FOR = {
    "-": "−–—‐‑‒―﹣－",
    "+": "＋",
    "*": "×✕✖⨯∗",
    "/": "÷∕⁄",
    "X": "ΧχХх𝑥𝒙",  # Greek, Cyrillic and mathematical letters
    "Y": "Υ𝑦𝒚",
    "E": "ᴇΕЕ",
    "Σ": "∑Ʃ",
    "Δ": "∆△",
    "π": "Π𝜋ᴨ",
    "↓": "⬇▼🠗⇩",
    "↑": "⬆▲🠕⇧",
    "→": "➔➝➞⟶➡⇒",
    "↔": "≷≶⇔⇄⇆⇌⇋⟷⬌",
    "≤": "≦⩽",
    "≥": "≧⩾",
    "ˣ": "ᵡ",
    "^": "ˆ",
    " ": "\xa0\u2002\u2003\u2007\u2009\u200a\u202f\u3000",
}
_LOOK_ALIKES = str.maketrans({other: plain for plain, others in _PRINTED_FOR.items() for other in others})

_SYMBOLS = str.maketrans(
    {"↔": "<>", "≠": "!=", "≤": "<=", "≥": ">=", "→": "->", "↑": "^", "²": "^2", "ˣ": "^X", "⁻": "^-", "¹": "1"}
    | {"Σ": "SIGMA", "σ": "SIGMA", "ς": "SIGMA", "π": "PI", "Δ": "D", "δ": "D", "ŷ": "YHAT", "Ŷ": "YHAT"}
    | {"\u0302": "HAT", "\u0304": "BAR", "\u0305": "BAR"}
    | dict.fromkeys("\ufe0e\ufe0f\u200b\u2060\ufeff\xad", "")
)

# The common spelling, and the squeezed ones that stand for it.
_ALSO = {
    "*": "X MULTIPLY MULT TIMES",
    "/": "DIVIDE DIV",
    "+": "ADD PLUS",
    "-": "SUBTRACT MINUS",
    "X<>Y": "X><Y X<->Y X<=>Y X/Y X-Y SWAP XY XSWAPY XCHG Y<>X",
    "RDN": "R↓ RV RDOWN R_DOWN RDWN ROLLDOWN ROLLDN ROLDN ROTATE",
    "RUP": "R^ R_UP ROLLUP ROLUP",
    "ENTER": "ENTER^ ENT ENT^ ENTR",
    "LSTX": "LASTX",
    "CLX": "CLEARX",
    "CHS": "+/-",
    "SQRT": "√ √X √XBAR √(X) SQR SQRTX SQRT(X)",
    "X^2": "X2 X**2 XSQUARED",
    "1/X": "1OVERX",
    "Y^X": "YX Y**X YTOX YTOTHEX",
    "E^X": "EXP EX E**X ETOX ETOTHEX",
    "10^X": "10X 10**X 10TOX 10TOTHEX ALOG",
    "X!": "N! FACT",
    "INT": "INTG IP",
    "FRAC": "FRC FP",
    "ASIN": "SIN^-1 SIN-1 ARCSIN",
    "ACOS": "COS^-1 COS-1 ARCCOS",
    "ATAN": "TAN^-1 TAN-1 ARCTAN",
    "->P": "R->P R-P ->POL >P TOP",
    "->R": "P->R P-R ->REC >R TOR",
    "->RAD": "D->R D-R >RAD TORAD",
    "->DEG": "R->D R-D >DEG TODEG",
    "->H": "HMS-> H.MS-> ->HR HR H<- >H TOH",
    "->HMS": "->H.MS HMS H.MS >HMS >H.MS TOHMS",
    "HMS+": "H.MS+",
    "GRAD": "GRD",
    "D%": "%CH DELTA%",
    "SIGMA+": "E+ S+ SUM+",
    "SIGMA-": "E- S- SUM-",
    "CLSIGMA": "CLEARSIGMA CLRSIGMA",
    "CLREG": "CLEARREG CLRREG CLRG",
    "MEAN": "XBAR",
    "PSE": "PAUSE",
    "R/S": "STOP RUN/STOP",
    "RTN": "RETURN",
}

_RELATIONS = {"=": "==", "!=": "# =/= /= NE", "<=": "=< LE", ">=": "=> GE", "<": "LT", ">": "GT"}
_ALSO |= {
    f"X{relation}{operand}": " ".join(f"X{each}{operand} X{each}{operand}:" for each in (relation, *others.split()))
    for relation, others in _RELATIONS.items()
    for operand in "0Y"
}

# Squeezed spelling -> the common one.
ALIASES = {other: common for common, others in _ALSO.items() for other in others.split()}


def read_number(literal: str) -> tuple[re.Match[str], Decimal, str] | None:
    """A `NUMBER`'s parts, its value and its shortest scientific mantissa; None if it is none, or is out of range."""
    parts = NUMBER.fullmatch(literal)
    if not parts or len(parts["exponent"] or "") > DIGITS:
        return None
    value = Decimal(literal.replace(" ", ""))
    if value and abs(value.adjusted()) > MAX_EXPONENT:
        return None
    digits = "".join(map(str, value.as_tuple().digits)).rstrip("0") or "0"
    return parts, value, f"{digits[0]}.{digits[1:]}".rstrip(".")


def keys_in(number: str) -> list[str]:
    """The keys of a number such as -1.5E-3. A sign is keyed after its digits."""
    parts = ([*part.replace("-", ""), *["CHS"] * part.count("-")] for part in number.partition("E"))
    return ["EEX" if key == "E" else key for part in parts for key in part]


def fold(text: str) -> str:
    """Look-alike characters replaced one for one, so that columns stay where they were."""
    return text.translate(_LOOK_ALIKES)


def squeeze(text: str) -> str:
    """A spelling as a dictionary key: no spaces, one case, symbols spelt out, no closing question mark."""
    return "".join(fold(text).translate(_SYMBOLS).upper().split()).removesuffix("?")
