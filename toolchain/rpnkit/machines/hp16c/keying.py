"""Gives each number in a source the keys of the base that the program is in there. A base is never guessed."""

from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from rpnkit.diagnostics import Diagnostic, Error, failure
from rpnkit.machines.hp16c import MACHINE
from rpnkit.machines.hp16c.flow import BaseAnalysis, Setting
from rpnkit.machines.hp16c.ops import BASE_OPS, HP16C_OPS, IDLE
from rpnkit.numeric.integers import BASES, CLEARED_WORD, WordFormat, base_of, read_prefixed
from rpnkit.numeric.words import Value
from rpnkit.ops import Kind, Shape
from rpnkit.program import Address, Instruction, Modes
from rpnkit.target.numerals import DECIMAL, keys_of_numeral, value_of
from rpnkit.target.program_memory import ProgramMemory

_SAY_THE_BASE = "put HEX, DEC, OCT, BIN or FLOAT n before it, or declare one with .mode"


class Keyed(NamedTuple):
    """What takes the place of one line."""

    lines: tuple[Instruction, ...]
    remarks: list[Diagnostic]


def keyed(lines: Sequence[Instruction], declared: Modes, is_jovial: bool, as_is: bool) -> list[Keyed]:
    """The lines, in which each `number` is to become its keys. `is_jovial` asks for that assembler's rules.

    Jovial keys a number digit by digit whatever the base. That may give another value, so it takes `as_is` too.
    """
    memory, switches = ProgramMemory(MACHINE, lines), dict[int, str]()
    numerals = {at: str(line.operand.value) for at, line in enumerate(lines, 1) if line.operand and _is_number(line)}
    while True:  # a base that is set for one number may settle it for the next
        settings = BaseAnalysis(memory, declared, switches).settings
        needed = ((at, _base_to_set(numeral, settings[at], is_jovial)) for at, numeral in numerals.items())
        if not (first := next(((at, base) for at, base in needed if base and at not in switches), None)):
            break
        switches[first[0]] = first[1]
    by_digits = is_jovial and as_is
    result = [
        _number(numerals[at], settings[at], switches.get(at), by_digits) if at in numerals else Keyed((line,), [])
        for at, line in enumerate(lines, 1)
    ]
    length = sum(len(each.lines) for each in result)
    for at, line in enumerate(lines, 1):
        result[at - 1].remarks.extend(_cautions(line, settings[at], length))
    return result


def _is_number(line: Instruction) -> bool:
    return line.op.shape is Shape.NUMBER


def _base_to_set(numeral: str, settings: Collection[Setting], is_jovial: bool) -> str | None:
    """A number with a prefix sets its own base where the program's is not known. In Jovial it always does."""
    bases, prefixed = {each.base for each in settings}, read_prefixed(numeral)
    if not prefixed or "FLOAT" in bases:
        return None
    is_known = bases == {prefixed[1]} if is_jovial else len(bases) == 1 and None not in bases
    return None if is_known or (abs(prefixed[0]) < 2 and not is_jovial) else prefixed[1]


def _number(numeral: str, settings: Collection[Setting], switch: str | None, by_digits: bool) -> Keyed:
    bases = {switch} if switch else {each.base for each in settings} or {None}
    written, remarks = numeral.removeprefix(DECIMAL), []
    try:
        if by_digits and (None in bases or len(bases) > 1) and value_of(numeral) is None:
            bases = {"FLOAT" if "." in numeral else "HEX"}
            message = f"{written} is keyed digit by digit, so its value depends on the calculator's base"
            remarks.append(Diagnostic("warning", message, fix=_SAY_THE_BASE))
        keys = _keys_in_every(bases, numeral, _roomiest(settings, numeral))
    except Error as error:
        return Keyed((Instruction(HP16C_OPS["R/S"]),), [error.diagnostics[0]])
    return Keyed((Instruction(HP16C_OPS[BASE_OPS[switch]]), *keys) if switch else keys, remarks)


def _roomiest(settings: Collection[Setting], numeral: str) -> WordFormat | None:
    """Of the words that a line may meet, the best for the number: another label may be meant to set it up first."""
    words = [WordFormat(size, complement) for _, size, complement in settings if size]
    if len(words) < len(settings):
        return None
    is_negative = "-" in numeral
    return max(words, key=lambda word: (word.size, (word.complement == "UNSGN") != is_negative, word), default=None)


def _keys_in_every(bases: Collection[str | None], numeral: str, word: WordFormat | None) -> tuple[Instruction, ...]:
    """The keys that give the number in all of these bases. Raises `Error` if there are none."""
    written = numeral.removeprefix(DECIMAL)
    if len(bases) == 1 and (base := next(iter(bases))):
        return keys_of_numeral(numeral, base, word, MACHINE)
    value = value_of(numeral)
    if len(numeral.lstrip("-0")) < 2 or (
        value is not None and abs(value) < min(BASES.get(b or "BIN", 10) for b in bases)
    ):
        return keys_of_numeral(numeral, "HEX", word, MACHINE)  # one digit means the same wherever it can be keyed
    why = "nothing sets one" if None in bases else f"it may be {' or '.join(sorted(map(str, bases)))}"
    fix = _SAY_THE_BASE + (f"; or write 0d{written} or 0x{written}" if written.isdigit() and None in bases else "")
    raise failure(f"the base of {written} is not known: {why} on the way to this line", fix=fix)


def _cautions(line: Instruction, settings: Collection[Setting], length: int) -> Iterator[Diagnostic]:
    bases, sizes = {each.base or "" for each in settings}, {each.word_size or 1 for each in settings}
    if bases and all(line.op.name in IDLE.get(base, ()) for base in bases):
        message = f"{MACHINE.code.spell(line)} does nothing in {' or '.join(sorted(bases))}"
        yield Diagnostic("warning", message, fix="change the mode before this line")
    kind, address, _ = line.operand or (None, None, None)
    is_sure = kind is Kind.REGISTER and isinstance(address, int) and min(sizes, default=1) > 1
    if is_sure and (missing := _missing(int(address or 0), WordFormat(min(sizes), "UNSGN"), length)):
        yield missing._replace(severity="warning")


def _missing(address: Address, word: WordFormat, length: int) -> Diagnostic | None:
    count = MACHINE.memory.registers_beside(length) // word.digits
    if isinstance(address, str) or address < count:
        return None
    message = f"there is no register {MACHINE.spell_register(address)}: this program leaves {count} of {word.size} bits"
    return Diagnostic("error", message, fix="use a lower register or a smaller word size, or shorten the program")


def check_value(address: Address, value: Value, declared: Modes, length: int) -> Diagnostic | None:
    """What is wrong with a register's starting value in the declared modes, if anything."""
    word = CLEARED_WORD.under(declared.notation, declared.word_size, declared.complement)
    is_whole = base_of(declared.notation or "HEX") in BASES
    if is_whole and isinstance(value, Decimal) and word.of_register(address).pattern(value) is None:
        message = f"{value:.20g} is no whole number that fits in {word.size} bits"
        return Diagnostic("error", message, fix="declare the word size with .mode WSIZE n, or .mode FLOAT n")
    return _missing(address, word, length)
