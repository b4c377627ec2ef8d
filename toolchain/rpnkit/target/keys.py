"""Reads keys as a person writes them ("3 A", "2 [R/S]", "-1.5e3 ENTER", "RCL total").

`split_keys` cuts a line into items, and `keystrokes` gives the keys that an engine presses for one item.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from decimal import ROUND_HALF_UP

from rpnkit.diagnostics import Error, Span, did_you_mean, failure, plural, quoted
from rpnkit.numeric.words import private_context
from rpnkit.ops import OPS, PLACES, Kind, Shape
from rpnkit.program import Instruction, Name, Operand, Program, labels_in
from rpnkit.target.machine import Machine
from rpnkit.target.numerals import DECIMAL, is_numeral
from rpnkit.target.spelling import NUMBER, fold, keys_in, read_number

_CALL = re.compile(r"(\w{2,}|[^\W\d])\(([^()]*)\)")
_WORD = re.compile(rf"""{_CALL.pattern}(?![^\s;])|(?:[>⊢├]?"(?:\\.|[^"\\])*"?|[^\s;"\[\]])+|;""")
_KEYSTROKES = re.compile(r"[0-9.]+")
_HEX_KEYSTROKES = re.compile(r"[0-9A-F.]+")
_WITH_COMMA = re.compile(r"[-+]?[0-9.,]*(?:[0-9],|,[0-9])[0-9.,]*(?:[eE][-+]?[0-9]+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
_LONGEST_INSTRUCTION = 8  # words
_PRECISIONS = (13, 10)  # digits that a machine may hold, most first
_POINT, _EEX, _CHS, _ZERO = (Instruction(OPS[key]) for key in (".", "EEX", "CHS", "0"))

Refusal = Callable[[str, Machine, Span], Error]  # makes the error for an item that is no key


class WholeNumber(str):
    """An item that was written as one number. Its keys give its value, and no other digit may join them."""

    __slots__ = ()


def keystrokes(item: str, machine: Machine) -> list[Instruction] | None:
    """The keys of one number, command or instruction; None if the item is none of these."""
    is_whole, item = isinstance(item, WholeNumber), item.strip()
    if machine.has_integers and (is_whole or _is_numeral(item) or item == "CF"):
        if is_whole or not _HEX_KEYSTROKES.fullmatch(item):
            return [Instruction(OPS["number"], Operand(Kind.NUMBER, item))]  # its keys depend on the base
        return list(filter(None, map(machine.code.parse, item)))
    if _KEYSTROKES.fullmatch(item):
        return [Instruction(OPS[key]) for key in item]
    if NUMBER.fullmatch(fold(item)):
        return _number_keys(fold(item), machine)
    if command := machine.command(item):
        return [command]
    if label := _label_key(item, machine):
        return [Instruction(OPS["label key"], label)]
    instruction = machine.code.parse(item)
    return [instruction] if instruction else None


def _no_such_key(item: str, machine: Machine, span: Span) -> Error:
    return failure(f"'{item}' is no key of the {machine.title}", span)


def split_keys(
    text: str, machine: Machine, program: Program, origin: Span, refuse: Refusal = _no_such_key
) -> list[str]:
    """The items in a line of keys. The longest instruction is taken, and ";" ends one.

    The program's names are replaced by what they stand for, and a number is respelt if its own digits cannot be keyed.
    """
    found = list(_WORD.finditer(text))
    words, names = [word[0] for word in found], _names_in(program, machine)
    items: list[str] = []
    at = 0
    while at < len(words):
        if words[at] == ";":
            at += 1
            continue
        span = origin._replace(column=found[at].start() + 1, length=len(words[at]))
        ahead = words[at : at + _LONGEST_INSTRUCTION]
        ahead = ahead[: ahead.index(";")] if ";" in ahead else ahead
        if (call := _CALL.fullmatch(words[at])) and call[2].upper() != "I" and not keystrokes(words[at], machine):
            items += _call_keys(call[1], call[2], machine, program, span)
            at += 1
            continue
        if number := _leading_number(ahead, machine, span):
            written, count = number
            item = _number_item(written, items, machine, span)
        elif instruction := _leading_instruction(ahead, machine, names):
            item, count = instruction
            item = _as_call(item, machine, program)
        else:
            has_operand = any(known.startswith(ahead[0].upper() + " ") for known in machine.code.spellings())
            raise refuse(" ".join(ahead[: 1 + has_operand]), machine, span)
        _append(items, item, machine, span)
        at += count
    return items


def with_names(item: str, machine: Machine, program: Program) -> str:
    """One instruction with the program's names replaced: "RCL total" may give "RCL 00". Any other item is unchanged."""
    return _resolved(item.split(), machine, _names_in(program, machine)) or item


def has_exponent(keys: Sequence[Instruction]) -> bool:
    return _EEX in keys


class NumberBoundaries:
    """Follows the items of a session, to tell where a new number must begin although no key has ended the last."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._recent: list[str] = []
        self._after_whole_number = False

    def starts_number(self, item: str) -> bool:
        """Call it once for each item, in order."""
        is_whole = isinstance(item, WholeNumber)
        if is_whole and (awaited := _awaited_digits(self._recent, self._machine)):
            is_whole = not awaited.fullmatch(item)
        starts = is_whole or (self._after_whole_number and item.isdigit())
        is_sign = self._after_whole_number and keystrokes(item, self._machine) == [_CHS]
        self._recent, self._after_whole_number = [*self._recent[-1:], item], is_whole or is_sign
        return starts


def _awaited_digits(before: Sequence[str], machine: Machine) -> re.Pattern[str] | None:
    """What may follow items that end in the key "." or EEX. A number there is the rest of the one that they began."""
    keys = [keystrokes(item, machine) for item in before[-2:]]
    if keys[-1:] == [[_POINT]]:
        return re.compile(r"[0-9]+(?: ?[eE][-+]?[0-9]{1,2})?")
    return re.compile(r"-?0*[0-9]{1,2}") if keys[-1:] == [[_EEX]] or keys == [[_EEX], [_CHS]] else None


# Numbers


def _leading_number(words: list[str], machine: Machine, span: Span) -> tuple[str, int] | None:
    """The number that the words begin with, and how many of them it takes: "1.5 E3" is two."""
    first = fold(words[0])
    if _THOUSANDS.fullmatch(first):
        fix = f"write {first.replace(',', '')} or {first.replace(',', '.')}"
        raise failure(f"the comma in {first} may mark thousands or decimals", span, fix)
    if machine.has_integers:
        return (first, 1) if _is_numeral(first) else None
    if _WITH_COMMA.fullmatch(first) and machine.code.parse(first):  # this machine's listings have decimal commas
        first = first.replace(",", ".")
    if not NUMBER.fullmatch(first):
        return None
    both = fold(" ".join([first, *words[1:2]]))
    return (both, len(words[:2])) if NUMBER.fullmatch(both) else (first, 1)


def _is_numeral(word: str) -> bool:
    """A capital F is the digit, and a small one the prefix key."""
    return is_numeral(word) and word != "f" and word.upper() not in ("CB", "CF", "DEC")


def _number_item(written: str, before: Sequence[str], machine: Machine, span: Span) -> str:
    is_number = _is_numeral if machine.has_integers else NUMBER.fullmatch
    if before and is_number(before[-1]) and len(before[-1] + written) > 2:
        raise failure(f"{before[-1]} and {written} would run together as one number", span, "put ENTER between them")
    if len(written) == 1:
        return written
    if awaited := _awaited_digits(before, machine):
        if not awaited.fullmatch(written):
            raise failure(f"{written} cannot be keyed after {before[-1]}", span, "write the number in one piece")
        return written
    return WholeNumber(written) if machine.has_integers else whole_number(written, machine, span)


def whole_number(written: str, machine: Machine, span: Span | None = None) -> WholeNumber:
    """The item that keys a number with its value. Raises `Error` if the machine cannot hold it."""
    if machine.has_integers:
        return WholeNumber(DECIMAL + written)
    if not (spelling := _keyable_spelling(written, machine)):
        raise machine.cannot_hold(written[:40], span)
    return WholeNumber(spelling)


def _keyable_spelling(written: str, machine: Machine) -> str | None:
    """A spelling whose `keystrokes` give the value, rounded to the machine's digits; None if it is out of range."""
    if not (number := read_number(written)):
        return None
    if (exact := _number_keys(written, machine)) and exact == keystrokes(written, machine):
        return written
    if not number[1]:
        return "0"
    spellings = (f"{private_context(digits, ROUND_HALF_UP).normalize(number[1]):e}" for digits in _PRECISIONS)
    return next((spelling for spelling in spellings if _number_keys(spelling, machine)), None)


def _append(items: list[str], item: str, machine: Machine, span: Span) -> None:
    """Add an item, minding the two keys that go on with the number before them."""
    if items and isinstance(last := items[-1], WholeNumber) and not machine.has_integers:
        keys, following = keystrokes(last, machine) or [], keystrokes(item, machine)
        if following == [_CHS] and has_exponent(keys):  # the key itself would change the sign of the exponent
            negated = last[1:] if last.startswith("-") else f"-{last}"
            items[-1] = WholeNumber(_keyable_spelling(negated, machine))
            return
        if following == [_EEX] and machine.behaviour and _number_keys(f"{last}e0", machine) != [*keys, _EEX, _ZERO]:
            raise failure(f"the {machine.title} takes no EEX after {last}", span, "write the number in one piece")
    items.append(item)


def _number_keys(literal: str, machine: Machine) -> list[Instruction] | None:
    lines = machine.code.number(literal)
    if not lines or lines[0].op.shape is not Shape.NUMBER:
        return list(lines) if lines else None
    return keys_of_number_line(lines[0])


def keys_of_number_line(line: Instruction) -> list[Instruction]:
    """The keys of a number that has a program line to itself."""
    return [Instruction(OPS[key]) for key in keys_in(str(line.operand and line.operand.value))]


# Instructions and names


def _leading_instruction(words: list[str], machine: Machine, names: Mapping[str, Operand]) -> tuple[str, int] | None:
    """The longest instruction that the words begin with, and how many of them it takes."""
    for count in range(len(words), 0, -1):
        if item := _resolved(words[:count], machine, names):
            return item, count
        keys = keystrokes(item := " ".join(words[:count]), machine)
        # A number is no part of a function's name: SIN -1 is two items.
        ends_in_number = count > 1 and len(words[count - 1]) > 1 and NUMBER.fullmatch(fold(words[count - 1]))
        if keys and (keys[0].operand or not ends_in_number):
            return item, count
    return None


def _names_in(program: Program, machine: Machine) -> dict[str, Operand]:
    """The source's names, and the global labels without their quotes, unless they would read as a local label."""
    spelt = ((str(label.value), label) for label in labels_in(program.instructions) if label.kind is Kind.GLOBAL)
    unquoted = {name: label for name, label in spelt if not name.isdigit() and name not in machine.labels}
    return unquoted | {name.name: name.operand for name in reversed(program.names) if name.name}


def _resolved(words: list[str], machine: Machine, names: Mapping[str, Operand]) -> str | None:
    """The instruction that the words spell by way of a name, if they do. A label's name alone runs the label."""
    if len(words) == 1 and (place := names.get(words[0])) and place.kind in PLACES:
        call = Instruction(OPS["GSB"], place)
        is_free = machine.command(words[0]) or not keystrokes(words[0], machine)  # a label may be called run or pack
        return machine.code.spell(call) if machine.code.has(call) and is_free else None
    if not (named := [names[word] for word in words[1:] if word in names]):
        return None
    operands = (machine.code.spell_operand(names[word]) if word in names else word for word in words[1:])
    instruction = machine.code.parse(" ".join([words[0], *operands]))
    if instruction and all(operand in machine.operands_of(instruction) for operand in named):
        return machine.code.spell(instruction)
    return None


def _call_keys(name: str, arguments: str, machine: Machine, program: Program, span: Span) -> list[str]:
    """The items for `gcd(1071, 462)`."""
    entries = {each.name: each for each in program.names if each.name and each.operand.kind in PLACES}
    if name not in entries:
        fix = did_you_mean(name, entries, "a function that another calls can be keyed only if it has `at` and a label")
        raise failure(f"the program has no entry called {quoted(name)}", span, fix)
    numbers = [fold(text.strip()) for text in arguments.split(",")] if arguments.strip() else []
    if (parameters := parameters_of(entries[name])) is not None and len(parameters) != len(numbers):
        cause = f"{name} takes {plural(len(parameters), 'value')}, not {len(numbers)}"
        raise failure(cause, span, f"write {name}({', '.join(parameters)})")
    if wrong := [text for text in numbers if not NUMBER.fullmatch(text)]:
        raise failure(f"{quoted(wrong[0])} is no number", span, "a call takes numbers, with commas between them")
    values = [WholeNumber(_number_item(number, [], machine, span)) for number in numbers]
    return keys_of_call(entries[name].operand, values, machine)


def parameters_of(name: Name) -> list[str] | None:
    """None if the name is no function's. The note on a function's name starts with its parameters."""
    signature = _CALL.match(name.note)
    if signature and signature[1] == name.name and name.operand.kind in PLACES:
        return re.findall(r"\w+", signature[2])
    return None


def keys_of_call(place: Operand, values: Sequence[str], machine: Machine) -> list[str]:
    """How a person gives these values to the function that starts at a label or line."""
    call, spell = Instruction(OPS["GSB"], place), machine.code.spell
    if not machine.behaviour:
        start = str(place.value) if place.value in machine.label_keys else spell(call)
        return [*values[:1], start, *(item for value in values[1:] for item in (value, "R/S"))]
    stacked = [item for value in values for item in ("ENTER", value)][1:]
    return [*stacked, spell(call)] if machine.labels else [spell(Instruction(OPS["GTO"], place)), *stacked, "R/S"]


def _label_key(item: str, machine: Machine) -> Operand | None:
    if machine.behaviour is None:
        return None  # the TI-59's label keys are instructions
    label = next((key for key in (item, item.upper()) if key in machine.label_keys), None)
    return Operand(Kind.LABEL, label) if label else None


def _as_call(item: str, machine: Machine, program: Program) -> str:
    """A bare label key runs its label, whether or not the machine is in USER mode."""
    label = _label_key(item, machine)
    if label and Instruction(OPS["LBL"], label) in program.instructions:
        return machine.code.spell(Instruction(OPS["GSB"], label))
    return item
