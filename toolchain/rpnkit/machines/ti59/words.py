"""From the words of one instruction, however they are spelt, to its steps."""

import re
from functools import cache

from rpnkit.machines.ti59.steps import CODES, IND, INV, KEYS, MERGED, Slot, code_of
from rpnkit.target.machine import SpellingError
from rpnkit.target.spelling import squeeze

LAST_STEP = 959

_PRIMES = str.maketrans("´’′`", "''''")
_SPACED_NAME = re.compile(r"\b(?:x *(?:<>|<->|>=|[-=≥⇄⇌↔≷]) *t|(?:st|if) +flg)\b", re.IGNORECASE)
_NAME_THEN_DIGITS = re.compile(r"([A-Z]{2,3}\*?)([0-9]{1,3})")
_DIGITS = re.compile(r"[0-9]{1,3}")

# Functions that have a name of their own on other machines.
_INVERSES = {"ASIN": "SIN", "ACOS": "COS", "ATAN": "TAN", "E^X": "LNX", "10^X": "LOG"}

_EXPECTED = {
    Slot.REGISTER: "a register from 00 to 99",
    Slot.POINTER: "a register from 00 to 99",
    Slot.NUMBER: "a number from 00 to 99",
    Slot.LABEL: "a key as its label, such as A or X^2 (no digit, and not IND)",
    Slot.PLACE: f"a key as its label, or a step from 000 to {LAST_STEP}",
    Slot.TARGET: f"a key as its label, a step from 000 to {LAST_STEP}, or IND and a register",
    Slot.DIGIT: "a digit, or IND and a register",
    Slot.FLAG: "a flag from 0 to 9, or IND and a register",
    Slot.COUNTER: "a register other than 40 (the code of IND), or IND and a register",
}


@cache
def _mnemonics() -> dict[str, str]:
    others = {name: key.mnemonic for key in KEYS.values() for name in (key.printed, *key.also_written)}
    names = others | {"CLR": "CLR", "INV": "INV"} | {name: name for name in CODES}
    return {squeeze(name): mnemonic for name, mnemonic in names.items() if mnemonic}


def words_of(text: str) -> list[str]:
    """The text's keys by their mnemonics, with 2nd taken into the key after it. Other words stay, in capitals."""
    words: list[str] = []
    for written in _SPACED_NAME.sub(lambda name: name[0].replace(" ", ""), text.translate(_PRIMES)).split():
        word = written if written in CODES else squeeze(written)
        if word in _mnemonics():
            _add_key(words, _mnemonics()[word])
        elif word in _INVERSES:
            words += ["INV", _INVERSES[word]]
        elif (glued := _NAME_THEN_DIGITS.fullmatch(word)) and glued[1] in CODES and KEYS[CODES[glued[1]]].slots:
            _add_key(words, glued[1])
            words.append(glued[2])
        else:
            words.append(word)
    return words


def _add_key(words: list[str], mnemonic: str) -> None:
    if words[-1:] == ["2ND"] and (shifted := _shifted(mnemonic)):
        words[-1] = shifted
    else:
        words.append(mnemonic)


def _shifted(mnemonic: str) -> str | None:
    if f"{mnemonic}'" in CODES:
        return f"{mnemonic}'"
    return mnemonic if KEYS[CODES[mnemonic]].is_shifted or mnemonic in (*MERGED.values(), "HIR") else None


def step_codes(name: str) -> frozenset[int]:
    """The codes that a listing may print this name beside; none if it is no step's name."""
    words = words_of(name)
    if words == ["INV", "SBR"]:
        words = ["RTN"]
    elif len(words) == 2 and words[1] == "IND" and words[0] in MERGED:
        words = [MERGED[words[0]]]
    if len(words) != 1:
        return frozenset()
    if re.fullmatch("[0-9]{1,2}", words[0]):
        return frozenset({code_of(int(words[0]))})
    return frozenset(key.code for key in KEYS.values() if words[0] in (key.mnemonic, key.printed))


def assemble(text: str) -> bytes:
    """The steps of exactly one instruction. Raises `SpellingError`."""
    words = words_of(text)
    if words == ["INV", "SBR"]:
        words = ["RTN"]
    inverse = len(words) > 1 and words[0] == "INV"
    name, *rest = words[inverse:] or [""]
    if name in MERGED and rest[:1] == ["IND"]:
        name, rest = MERGED[name], rest[1:]
    if name not in CODES or name == "IND":
        raise SpellingError
    key = KEYS[CODES[name]]
    if inverse and not key.invertible:
        raise SpellingError
    steps = [INV] * inverse + [key.code]
    for slot in key.slots_after(inverse):
        if (operand := _take_operand(slot, rest)) is None:
            raise SpellingError(f"{name} takes {_EXPECTED[slot]}", f"write it as in {name} {_example(key.slots)}")
        steps += operand
    if rest:
        raise SpellingError
    return bytes(steps)


def _take_operand(slot: Slot, words: list[str]) -> list[int] | None:
    word = words.pop(0) if words else ""
    if word == "IND":
        pointer = _take_operand(Slot.POINTER, words) if slot.takes_ind else None
        return pointer and [IND, *pointer]
    if not _DIGITS.fullmatch(word):
        return [CODES[word]] if slot.takes_label and word in CODES else None
    number = int(word)
    if slot.takes_address:
        return [number // 100, code_of(number % 100)]
    if slot is Slot.LABEL or len(word) > 2 or (slot in (Slot.DIGIT, Slot.FLAG) and number > 9):
        return None
    return None if slot is Slot.COUNTER and code_of(number) == IND else [code_of(number)]


def _example(slots: tuple[Slot, ...]) -> str:
    return " ".join("A" if slot.takes_label else "2" if slot.takes_ind else "05" for slot in slots)
