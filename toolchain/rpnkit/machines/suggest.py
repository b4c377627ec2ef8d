"""Why a text is no instruction of a machine, and what was probably meant."""

import re
from functools import cache, lru_cache

from rpnkit.diagnostics import LONGEST_QUOTE, closest, listed, quoted, shortened
from rpnkit.machines import NAMES, machine_named
from rpnkit.ops import Shape
from rpnkit.program import Instruction
from rpnkit.target.machine import Machine, SpellingError
from rpnkit.target.spelling import NUMBER, fold, squeeze

Explanation = tuple[str, str]

_PREFIX_KEY = re.compile(r"^[fgh] +(?=\S)", re.IGNORECASE)
_DIGITS_FOR_LETTERS = str.maketrans("OolI", "0011")
_CALLS = ("GSB", "XEQ", "SBR")
_FOREIGN_MNEMONICS = {
    **dict.fromkeys(("JMP", "JUMP"), ("GTO",)),
    **dict.fromkeys(("CALL", "GOSUB", "JSR", *_CALLS), _CALLS),
    **dict.fromkeys(("RET", "RETURN"), ("RTN",)),
}
_NUMBERED = re.compile(r"\.?[0-9]+")


def explain(text: str, machine: Machine) -> Explanation:
    """Cause and fix, for text that `machine.code.parse` refuses."""
    text = text.strip()
    try:
        machine.code.read(text)
    except SpellingError as error:
        if error.args:
            return error.args
    if NUMBER.fullmatch(fold(text)):
        return f"the {machine.title} cannot hold {shortened(text)} exactly", "use up to ten digits, from 1e-99 to 9e99"
    if text.count('"') % 2:
        return "this quote is never closed", 'end the text with "'
    if len(text) <= LONGEST_QUOTE:
        for diagnose in _DIAGNOSES:
            if found := diagnose(" ".join(text.split()), machine):
                return found
    return _unknown(text, machine), ""


def has_mnemonic(text: str, machine: Machine) -> bool:
    """Whether the text is an instruction, or would be with an operand."""
    return text in _canonical_mnemonics(machine.name) or _parses_with_an_operand(text, machine.name)


@cache
def _canonical_mnemonics(machine: str) -> frozenset[str]:
    return frozenset(spelling.partition(" ")[0] for spelling in machine_named(machine).code.spellings())


@lru_cache(maxsize=4096)
def _parses_with_an_operand(text: str, machine: str) -> bool:
    return any(machine_named(machine).code.parse(text + operand) for operand in ("", " 0", " 01", " A", " 0 A"))


def _unknown(text: str, machine: Machine) -> str:
    return f"{quoted(text)} is no instruction of the {machine.title}"


def _keyboard_only(text: str, machine: Machine) -> Explanation | None:
    if machine.command(_PREFIX_KEY.sub("", text)):
        return f"{text} cannot be part of a program on the {machine.title}", "press it on the keyboard instead"
    return None


def _letter_for_digit(text: str, machine: Machine) -> Explanation | None:
    stem, space, last = text.rpartition(" ")
    digits = last.translate(_DIGITS_FOR_LETTERS)
    if digits == last or not NUMBER.fullmatch(digits) or last == "I":
        return None
    for meant in (digits, digits.lstrip("0") or "0"):
        if machine.code.parse(stem + space + meant) or (not stem and machine.code.number(meant)):
            letter, digit = next(pair for pair in zip(last, digits, strict=True) if pair[0] != pair[1])
            return f"{quoted(text)} has the letter {letter} for the digit {digit}", f"write {stem}{space}{meant}"
    return None


def _comma_in_number(text: str, machine: Machine) -> Explanation | None:
    if re.fullmatch(r"-?[0-9.]*,[0-9.,]+", text):
        return f"{quoted(text)} is not read as a number", "write a decimal point, and no commas between thousands"
    return None


def _several_on_a_line(text: str, machine: Machine) -> Explanation | None:
    words = text.split()
    if len(words) > 1 and NUMBER.fullmatch(words[0]) and machine.code.parse(words[1]):
        return f"{quoted(text)} is more than one instruction", "write one a line; a constant expression goes in braces"
    return None


def _wrong_operand(text: str, machine: Machine) -> Explanation | None:
    text = _PREFIX_KEY.sub("", text)
    stem, _, last = text.rpartition(" ")
    if not NUMBER.fullmatch(text) and has_mnemonic(text, machine):
        return f"{text} needs an operand on the {machine.title}", _operands_taken(text, machine)
    if not stem or not has_mnemonic(stem, machine):
        return None
    if fix := _operands_taken(stem, machine):
        problem = "is out of range" if _NUMBERED.fullmatch(last) else "is no operand"
        return f"{quoted(last)} {problem} for {stem} on the {machine.title}", fix
    if machine.code.parse(stem) and not _elsewhere(text, machine):
        return f"{stem} takes no operand on the {machine.title}", "write one instruction a line; a remark follows a ;"
    return None


def _operands_taken(stem: str, machine: Machine) -> str:
    """A sentence such as "STO takes 0 to 9, I or (i)", found by trying them."""
    code = machine.code
    runs = (map(str, range(1000)), (f".{n}" for n in range(10)), "ABCDEFGHIJ", "abcde", "XYZTL", ["(i)"])
    seen, taken = set(), []
    for run in (*runs, *([name] for name in machine.named_registers)):
        spellings = []
        for operand in run:
            found = code.parse(f"{stem} {operand}")
            written = code.spell(found).rpartition(" ")[2] if found and found.operand else ""
            if found not in seen and written and written.lstrip("0") == operand.lstrip("0"):
                seen.add(found)
                spellings.append(written)
            elif operand.isdigit() and int(operand) > 9:
                break
        taken += _as_range(spellings)
    return f"{stem} takes {listed(taken, 'or')}" if taken else ""


def _as_range(spellings: list[str]) -> list[str]:
    if len(spellings) < 3:
        return spellings
    if spellings[0][-1].isdigit():
        return [f"{spellings[0]} to {spellings[-1]}"]
    length = sum(ord(letter[0]) - place == ord(spellings[0][0]) for place, letter in enumerate(spellings))
    return [f"{spellings[0]} to {spellings[length - 1]}", *spellings[length:]] if length > 2 else spellings


def _elsewhere(text: str, machine: Machine) -> dict[str, Instruction]:
    """What the text means on the other machines, by their titles."""
    others = (machine_named(name) for name in NAMES if name != machine.base)
    return {other.title: found for other in others if (found := other.code.parse(text))}


def _of_other_machines(text: str, machine: Machine) -> Explanation | None:
    if not (found := _elsewhere(text, machine)):
        return None
    if all(line.op.shape is Shape.NUMBER for line in found.values()):  # such as +5 or E3: only the spelling is foreign
        return f"{quoted(text)} is not read as a number", "write a number as in 5, -1.5 or 1e-3"
    fix = f"the {listed([*found])} {'has' if len(found) == 1 else 'have'} it"
    return f"the {machine.title} has no {_PREFIX_KEY.sub('', text)}", fix


def _misspelt(text: str, machine: Machine) -> Explanation | None:
    bare = _PREFIX_KEY.sub("", text)
    stem, _, last = bare.rpartition(" ")
    mnemonics = _mnemonics(machine.name)
    guesses = [f"{mnemonics[near]} {last}"] if (near := closest(squeeze(stem), mnemonics)) else []
    guesses += [mnemonics[near]] if (near := closest(squeeze(bare), mnemonics)) else []
    guess = next((guess for guess in guesses if has_mnemonic(guess, machine)), None)
    return (_unknown(text, machine), f"did you mean {guess}?") if guess else None


def _of_other_languages(text: str, machine: Machine) -> Explanation | None:
    stem = text.partition(" ")[0].upper()
    ours = [mnemonic for mnemonic in _FOREIGN_MNEMONICS.get(stem, ()) if mnemonic in _mnemonics(machine.name)]
    if ours and stem not in ours:
        return _unknown(text, machine), f"here it is called {ours[0]}"
    return None


_DIAGNOSES = (
    _keyboard_only,
    _letter_for_digit,
    _comma_in_number,
    _several_on_a_line,
    _of_other_languages,
    _wrong_operand,
    _of_other_machines,
    _misspelt,
)


@cache
def _mnemonics(machine_name: str) -> dict[str, str]:
    """Each instruction without its operand, by its squeezed spelling."""
    spellings = machine_named(machine_name).code.spellings()
    stems = (re.sub(r" (\.?[0-9]+|[A-Ea-eI]|\(i\))$", "", spelling) for spelling in spellings)
    return {squeeze(stem): stem for stem in dict.fromkeys(stems)}
