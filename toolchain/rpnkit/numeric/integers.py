"""Binary words as the HP-16C holds them, and whole numbers written in its four bases."""

import re
from decimal import Decimal
from typing import Literal, NamedTuple

Complement = Literal["UNSGN", "1'S", "2'S"]

COMPLEMENTS: tuple[Complement, ...] = ("UNSGN", "1'S", "2'S")  # in the order of the machine's numbers for them
BASES = {"HEX": 16, "DEC": 10, "OCT": 8, "BIN": 2}
LETTERS = {"HEX": "h", "DEC": "d", "OCT": "o", "BIN": "b"}
LARGEST_WORD, FLOAT_BITS, INDEX_BITS = 64, 56, 68

# A capital B or D after a zero is a hex digit.
PREFIXED = re.compile(r"0(?:[xX][0-9A-Fa-f]{1,64}|[oO][0-7]{1,64}|b[01]{1,128}|d[0-9]{1,64})")
_PREFIXES = {"x": "HEX", "d": "DEC", "o": "OCT", "b": "BIN"}
_FORMATS = {"HEX": "X", "DEC": "d", "OCT": "o", "BIN": "b"}


def base_of(notation: str) -> str:
    """One of the `BASES`, or FLOAT for any other notation."""
    return notation if notation in BASES else "FLOAT"


def digits_in(base: str, magnitude: int) -> str:
    return format(magnitude, _FORMATS[base])


def read_prefixed(text: str) -> tuple[int, str] | None:
    """The value and the base of a number such as 0xFF or -0b101."""
    if not PREFIXED.fullmatch(bare := text.removeprefix("-")):
        return None
    base = _PREFIXES[bare[1].lower()]
    return int(bare[2:], BASES[base]) * (1 if bare == text else -1), base


class WordFormat(NamedTuple):
    """A size and a complement, which together say what number a pattern of bits stands for."""

    size: int
    complement: Complement

    @property
    def ones(self) -> int:
        return (1 << self.size) - 1

    @property
    def top(self) -> int:
        return 1 << self.size - 1

    @property
    def digits(self) -> int:
        """How many hex digits a register takes."""
        return -(-self.size // 4)

    def under(self, notation: str | None, size: int | None, complement: Complement | None) -> "WordFormat":
        """With those of the settings that are given."""
        is_float = notation and notation not in BASES
        return WordFormat(FLOAT_BITS if is_float else size or self.size, complement or self.complement)

    def of_register(self, address: int | str) -> "WordFormat":
        return WordFormat(INDEX_BITS, self.complement) if address == "I" else self

    def is_negative(self, bits: int) -> bool:
        """True for minus zero too."""
        return self.complement != "UNSGN" and bits >= self.top

    def value(self, bits: int) -> int:
        return bits - self.ones - (self.complement == "2'S") if self.is_negative(bits) else bits

    def magnitude(self, bits: int) -> int:
        return abs(self.value(bits))

    def bits(self, magnitude: int, negative: bool = False) -> int:
        """The low bits of a number's pattern."""
        return (-magnitude - (self.complement == "1'S") if negative else magnitude) & self.ones

    def holds(self, value: int) -> bool:
        return self.value(self.bits(abs(value), value < 0)) == value

    def pattern(self, number: Decimal) -> int | None:
        """The bits for a number that a user gives, which may be a pattern already. None if it does not fit."""
        if number.adjusted() > self.size or (value := int(number)) != number:
            return None
        fits = -self.top - (self.complement != "1'S") < value <= self.ones
        return self.bits(abs(value), value < 0) if fits else None

    def spell(self, bits: int, base: str) -> str:
        """Only DEC has a sign. The other bases give the pattern."""
        if base == "DEC":
            return "-" * self.is_negative(bits) + str(self.magnitude(bits))
        return digits_in(base, bits)


CLEARED_WORD = WordFormat(16, "2'S")


class Integer(Decimal):
    """The value of a word, which also knows its bits and how the machine's present base writes them."""

    bits: int
    text: str

    @classmethod
    def of(cls, bits: int, word: WordFormat, base: str) -> "Integer":
        number = cls(word.value(bits))
        number.bits, number.text = bits, f"{word.spell(bits, base)} {LETTERS[base]}"
        return number
