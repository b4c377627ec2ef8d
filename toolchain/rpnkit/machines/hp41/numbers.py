"""Number lines. A line is its keystrokes, one character and one byte each: "-1.5E-3"."""

import re

from rpnkit.numeric.entry import Entry, EntryRules
from rpnkit.numeric.words import DIGITS
from rpnkit.target.spelling import NUMBER, read_number

ENTRY = EntryRules(
    zero_before_point=False, room_beside_exponent=8, hidden_mantissa="keep", exponent_rolls=False, width=12
)

KEYSTROKES = "0123456789.E-"  # in the order of their bytes

_MANTISSA = r"(?:[0-9]+\.?[0-9]*|\.[0-9]*)"
_USUAL = re.compile(rf"-?(?:({_MANTISSA})(?:E-?[0-9]{{0,2}})?|E(?:-?[0-9]{{1,2}})?)")
_WITHOUT_E = re.compile(rf"(-?{_MANTISSA})(-[0-9]{{1,2}})")
_SIGN_LAST = re.compile(rf"{_MANTISSA}(?:E[0-9]{{1,2}})?-")


def read(text: str) -> str | None:
    """The keystrokes of a number as listings write it."""
    keys = re.sub(r" *[Eeᴇ]\+?", "E", text.replace(",", ".")).removeprefix("+")
    if text.endswith("+") or text in ("", "e"):  # e is a label key
        return None
    if short := _WITHOUT_E.fullmatch(keys):  # HP41UC's 1.5-3
        keys = "E".join(short.groups())
    return keys if _is_usual(keys) or _SIGN_LAST.fullmatch(keys) else None


def spell(keys: str) -> str:
    """Keystrokes that could be misread, or that give another value than they seem to, follow the word NUMBER."""
    number = read_number(keys)
    is_plain = _is_usual(keys) and (
        Entry.of_line(keys, ENTRY).value == number[1] if number else not NUMBER.fullmatch(keys)
    )
    return re.sub(r"(?<=[0-9.])E", " E", keys) if is_plain else f"NUMBER {keys}"


def shown(keys: str) -> str:
    return keys.replace("E", " E").lstrip()


def keys_for(literal: str) -> str | None:
    """Keystrokes that give exactly the value of a `spelling.NUMBER`: its own, where they do."""
    if not (number := read_number(literal)):
        return None
    parts, value, mantissa = number
    scientific = parts["sign"] + mantissa + f"E{value.adjusted()}".removesuffix("E0")
    spellings = (read(literal), read(re.sub(r"^(-?)0+\.", r"\1.", literal)), scientific if value else "0")
    usable = (keys for keys in spellings if keys and _is_usual(keys))
    return next((keys for keys in usable if Entry.of_line(keys, ENTRY).value == value), None)


def _is_usual(keys: str) -> bool:
    found = _USUAL.fullmatch(keys)
    return bool(found and len((found[1] or "").replace(".", "")) <= DIGITS)
