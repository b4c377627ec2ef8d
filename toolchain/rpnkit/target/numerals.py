"""Numbers and modes for a machine with several bases. A number's keys depend on the base that the machine is in.

A plain numeral, such as 10 or 1F, is digits of that base. One with a prefix, such as 0xFF or 0d10, has a value of its
own, and is keyed with whatever digits give that value.
"""

import re

from rpnkit.diagnostics import failure
from rpnkit.numeric.integers import BASES, COMPLEMENTS, LARGEST_WORD, PREFIXED, WordFormat, digits_in, read_prefixed
from rpnkit.numeric.words import TEN_DIGITS
from rpnkit.program import Instruction, Modes
from rpnkit.target.machine import Machine
from rpnkit.target.spelling import NUMBER, read_number

DECIMAL = "="  # marks a NUMBER that was worked out, and so is a decimal value whatever the base
MODES = (*BASES, "FLOAT 0-9", "FLOAT .", f"WSIZE 1-{LARGEST_WORD}", *COMPLEMENTS)

_NUMERAL = re.compile(rf"-?(?:{PREFIXED.pattern}|[0-9A-Fa-f]+)|{NUMBER.pattern}")
_LONGEST = 200


def is_numeral(text: str) -> bool:
    return len(text) < _LONGEST and bool(_NUMERAL.fullmatch(text))


def value_of(numeral: str) -> int | None:
    """The whole number that a numeral means in every base, if there is one."""
    if found := read_prefixed(numeral):
        return found[0]
    number = numeral.startswith(DECIMAL) and read_number(numeral.removeprefix(DECIMAL))
    return int(number[1]) if number and number[1] == int(number[1]) else None


def read_digits(digits: str, base: str) -> int | None:
    """None if the base lacks one of them."""
    return int(digits, BASES[base]) if set(digits.upper()) <= set("0123456789ABCDEF"[: BASES[base]]) else None


def keys_of_numeral(numeral: str, notation: str, word: WordFormat | None, machine: Machine) -> tuple[Instruction, ...]:
    """Raises `Error` if the keys would not give the number. A word of None is one that is not known."""
    value, written = value_of(numeral), numeral.removeprefix(DECIMAL)
    if notation not in BASES:
        return _float_keys(written if value is None else str(value), machine)
    negative, digits = written.startswith("-"), written.removeprefix("-").upper()
    if value is not None:
        digits = digits_in(notation, abs(value))
    elif written != numeral or read_digits(digits, notation) is None:
        fix = "a number with a point or an exponent needs FLOAT mode" if NUMBER.fullmatch(written) else ""
        fix = f"say its base, as in 0x{digits} or 0d{digits}" if digits.isdigit() else fix or f"write 0x{digits}"
        raise failure(f"{written} cannot be keyed in {notation}", fix=fix)
    bits = int(digits, BASES[notation]).bit_length()
    if bits > (word.size if word else LARGEST_WORD):
        has = f"the word size is {word.size}" if word else f"a word has at most {LARGEST_WORD}"
        fix = "the calculator would ignore digits: first set a larger WSIZE, or declare one with .mode"
        raise failure(f"{written} needs {bits} bits in {notation}, and {has}", fix=fix * (bits <= LARGEST_WORD))
    is_pattern = (read_prefixed(numeral) or (0, notation))[1] != "DEC"
    if word and notation == "DEC" and not is_pattern and not word.holds(-int(digits) if negative else int(digits)):
        pattern = word.bits(int(digits), negative)
        message = f"{written} would become {word.value(pattern)} in {word.size} bits with {word.complement}"
        raise failure(message, fix=f"change the word size or the complement, or write the pattern 0x{pattern:X}")
    return tuple(filter(None, map(machine.code.parse, (*digits, *["CHS"] * negative))))


def _float_keys(written: str, machine: Machine) -> tuple[Instruction, ...]:
    if not (number := read_number(written)):
        raise failure(f"{written} is no number of FLOAT mode", fix="write a decimal number from 1e-99 to 9e99")
    rounded = f"{TEN_DIGITS.normalize(number[1]):e}" if number[1] else "0"
    if not (keys := machine.code.number(written) or machine.code.number(rounded)):
        raise machine.cannot_hold(written)
    return keys


def read_mode(text: str) -> Modes | None:
    """One of the `MODES`, in capitals."""
    if text in (*BASES, "FLOAT ."):
        return Modes(text)
    if found := re.fullmatch("FLOAT ?([0-9])", text):
        return Modes("FLOAT", int(found[1]))
    if (found := re.fullmatch("WSIZE ?([0-9]{1,2})", text)) and 0 < int(found[1]) <= LARGEST_WORD:
        return Modes(word_size=int(found[1]))
    return next((Modes(complement=name) for name in COMPLEMENTS if text in (name, name.replace("'", ""))), None)
