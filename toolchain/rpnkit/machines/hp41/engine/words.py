"""Registers that hold no ordinary number: alpha data, and whatever synthetic programs put there."""

import re
from decimal import Decimal

from rpnkit.machines.hp41.layout import LONGEST_NAME
from rpnkit.machines.hp41.text import glyphs, quote
from rpnkit.numeric.words import DIGITS, WORD_BYTES, ZERO, Value, kept

CELLS = 12  # in the display
DATA_CHARACTERS = WORD_BYTES - 1
_ALPHA_DATA = b"\x10"
_PLUS, _ALPHA, _MINUS = 0, 1, 9  # sign digits


def alpha_data(text: str) -> bytes:
    return _ALPHA_DATA + text[:DATA_CHARACTERS].encode("latin-1").rjust(DATA_CHARACTERS, b"\0")


def text_in(value: Value) -> str | None:
    """The characters of alpha data; None for anything else."""
    if isinstance(value, bytes) and value[0] >> 4 == _ALPHA:
        return value[1:].lstrip(b"\0").decode("latin-1")
    return None


def name_in(text: str) -> str:
    """The name of a label, function or file that opens a text from ALPHA."""
    return text.partition(",")[0][:LONGEST_NAME]


def has_sign(word: bytes) -> bool:
    """Whether arithmetic accepts the word."""
    return word[0] >> 4 in (_PLUS, _MINUS)


def as_number(word: bytes) -> Decimal:
    """What the processor makes of a word that is not in normal form. Digits above 9 carry."""
    sign, *digits = (int(digit, 16) for digit in word.hex())
    mantissa = sum(digit * 10**place for place, digit in enumerate(reversed(digits[:DIGITS])))
    negative_exponent, tens, units = digits[DIGITS:]
    exponent = 10 * tens + units - 100 * bool(negative_exponent)
    return kept(Decimal(f"{'-' * bool(sign)}{mantissa}E{exponent + 1 - DIGITS}"))


def normalised(word: bytes) -> Value:
    """What recalling a numbered register leaves of its word."""
    if not has_sign(word):
        return bytes([_ALPHA << 4 | word[0] & 0x0F]) + word[1:]
    return as_number(word) if word[0] & 0x0F else ZERO


def spelt(word: bytes) -> str:
    if word.startswith(_ALPHA_DATA):
        return quote(text_in(word) or "", guarded=False)
    return f"hex:{word.hex().upper()}"


def cells(text: str) -> list[str]:
    """The display's cells for a text. Punctuation shares the cell before it, or takes a blank one."""
    return [cell if cell[0] not in ".,:" else f" {cell}" for cell in re.findall(r"[^.,:][.,:]?|[.,:]", glyphs(text))]


def drawn(text: str) -> str:
    return "".join(cells(text))
