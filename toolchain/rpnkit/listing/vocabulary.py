"""What a stretch of words means on one machine: as a name, or as keycodes."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Protocol, cast

from rpnkit.listing.page import Role, Words
from rpnkit.program import Instruction, raw_line
from rpnkit.target.machine import Machine, Relative
from rpnkit.target.spelling import NUMBER, fold

# What some words stand for. It is empty if they stand for nothing; a number is a line for each of its digits.
Reading = tuple[Instruction, ...]

_CODES = re.compile(r"[-,.]?[0-9]{1,3}(?:[-,.]{1,2}[0-9]{1,3}){0,4}[,.]?|[uU,.?]")
_LETTER_CODE = re.compile(r"(?:[0-9]{2}[,.]){0,2}\.?[A-Fbd]")  # where the digits go up to F
_CODE = re.compile(r"(?:(?<=[ ,.])[,.]|(?<= )\. )[0-9a-f]$|[0-9]+|[a-fu]")
_HEX_PAIR = re.compile(r"[0-9A-Fa-f]{2}")
_GROUPED_NUMBER = re.compile(r"(-?[0-9]{1,3})((?:\.[0-9]{3})+,|(?:,[0-9]{3})+\.)([0-9]*)")
_TWO_NUMBERS = re.compile(r"[0-9]+ [0-9]+(?: |$)")
_XROM_LINE = re.compile(r'(?im)^ *\.xrom +"?([^\s"]+)"? +(\d+ ?, ?\d+)')
_LONGEST_NAME = 200


def vocabularies_of(machine: Machine, page: str) -> list["Vocabulary"]:
    """The machine's own, and that of a relative with other keycodes if the text of the page shows signs of it."""
    if machine.memory.unit == "step":
        return [StepVocabulary(machine, page)]
    if machine.has_text:
        return [ByteVocabulary(machine, page)]
    own = Vocabulary(machine, page)
    return [own, Vocabulary(machine, page, machine.relative)] if own.origin and own.origin.keycodes else [own]


def as_literal(text: str) -> str:
    """A number with a decimal point and no grouping. Of two kinds of mark, the last is the radix."""
    text = fold(text)
    if grouped := _GROUPED_NUMBER.fullmatch(text):
        return f"{grouped[1]}{re.sub('[,.]', '', grouped[2])}.{grouped[3]}"
    return text.replace(",", ".")


class Vocabulary:
    """For a machine that shows a line as keycodes. Answers are remembered, as a listing repeats itself."""

    most_codes = 5  # words
    most_codes_alone = 5  # after a name that does not confirm them
    codes_stand_alone = True
    numbers_steps = False

    def __init__(self, machine: Machine, page: str, relative: Relative | None = None) -> None:
        self.machine, self.relative, self._page = machine, relative, page
        self.origin = machine.relative if machine.relative and machine.relative.telltale.search(page) else None
        self.instruction = cache(self._instruction)
        self.name = cache(self._name)
        self.codes = cache(self._codes)
        self.is_code = cache(self._is_code)
        self.agree = cache(self._agree)

    @property
    def seeming_origin(self) -> str:
        """The calculator that the page seems to be for, if rpnkit knows it only as a relative of the machine."""
        return self.origin.title if self.origin and (self.relative or self.origin.shares_keycodes) else ""

    def _agree(self, name: str, coded: Reading) -> bool:
        if self.name(name) == coded:
            return True
        row = self.machine.code.rows(coded[0])[0]
        if row.keycodes.startswith("u"):  # USER mode is no key, so the name often leaves it out
            return self.name(f"USER {name}") == coded
        # A key's legend agrees with its code even where the legend alone means another key, as INT on the HP-12C.
        prefix = row.keys.partition(" ")[0]
        is_legend = prefix in ("f", "g", "h") and len(name) > 1 and " " not in name
        return is_legend and self.name(f"{prefix} {name}") == coded

    def count_codes(self, words: Words) -> int:
        """How many of the first words are written as keycodes are."""
        for at, word in enumerate(words):
            if word.role is not Role.PLAIN or not self.is_code(word.text):
                return at
        return len(words)

    def are_codes(self, words: Words) -> bool:
        return self.count_codes(words) == len(words)

    def size(self, reading: Sequence[Instruction]) -> int:
        """The line numbers that it takes."""
        return sum(len(self.machine.code.rows(instruction)) for instruction in reading)

    def spell(self, reading: Reading) -> str:
        return " ".join(map(self.machine.code.spell, reading))

    def spell_codes(self, reading: Reading) -> str:
        return " ".join(row.keycodes for instruction in reading for row in self.machine.code.rows(instruction))

    def _is_code(self, word: str) -> bool:
        word = fold(word).removesuffix(":")
        if _LETTER_CODE.fullmatch(word):
            return self.machine.code.from_keycodes(["A"]) is not None
        return bool(_CODES.fullmatch(word.removesuffix("-") if self.relative else word))  # the HP-97's 35-55

    def _instruction(self, text: str) -> Reading:
        """A whole instruction, or a number."""
        if not text or len(text) > _LONGEST_NAME or _TWO_NUMBERS.match(text):
            return ()
        if found := self.machine.code.parse(text):
            is_garbled = text.endswith("?") and not found.op.may_skip and "?" not in self.machine.code.spell(found)
            return () if is_garbled else (found,)  # a ? stands for what could not be copied, as in x? for x²
        if self.machine.has_integers and re.fullmatch("[0-9A-F]{2,16}", text):
            return tuple(key for digit in text for key in self.instruction(digit))
        literal = as_literal(text)
        return (NUMBER.fullmatch(literal) and self.machine.code.number(literal)) or ()

    def _name(self, text: str) -> Reading:
        """What may stand beside a line number."""
        return self.instruction(text) or self.instruction(text.removesuffix(":"))

    def _codes(self, text: str) -> Reading:
        text = fold(text).lower().removesuffix(":")
        if re.match(r"[0-9]{3}|[,.?] |.* [,.?]$", text):  # a line number, or the name of the decimal point
            return ()
        if self.relative:
            name = self.relative.keycodes.get(" ".join(re.findall("-?[0-9]+", text)))
            if name or not self.relative.shares_keycodes:
                return self.instruction(name or "")
        # A display set to a decimal comma swaps both marks, so the one before a dot register is the odd one out.
        marks = re.findall("[,.]", text)
        if len(set(marks)) > 1 and marks.count(marks[-1]) == 1:
            text = text.replace(marks[-1], " .")
        codes = [re.sub("[,.] ?", ".", code) for code in _CODE.findall(text)]
        found = self.machine.code.from_keycodes(codes)
        return (found,) if found else ()


class _KnowsModules(Protocol):
    def module_function(self, text: str, page: str) -> Instruction | None: ...


class ByteVocabulary(Vocabulary):
    """For a machine that shows a line by name. Where a listing gives more, it is the line's bytes."""

    most_codes = 20
    codes_stand_alone = False

    def _is_code(self, word: str) -> bool:
        return bool(_HEX_PAIR.fullmatch(word))

    def _instruction(self, text: str) -> Reading:
        """The page may name a module's function with .xrom, or show which of several modules is meant."""
        if number := self._declared.get(text.upper().removeprefix("XROM ").strip('"')):
            text = f"XROM {number}"
        if found := super()._instruction(text):
            return found
        settled = cast(_KnowsModules, self.machine.code).module_function(text, self._page)
        return (settled,) if settled else ()

    @cached_property
    def _declared(self) -> dict[str, str]:
        return {name.upper(): number for name, number in _XROM_LINE.findall(self._page)}

    def _agree(self, name: str, coded: Reading) -> bool:
        shown = self.machine.code.rows(coded[0])[0].keycodes
        return self.name(name) == coded or name.upper().split() == shown.upper().split()

    def spell_codes(self, reading: Reading) -> str:
        return " ".join(self.machine.code.rows(instruction)[0].keys for instruction in reading)

    def _codes(self, text: str) -> Reading:
        found = self.machine.code.parse(f"BYTES {text}")
        return (found,) if found else ()


class _NamesSteps(Protocol):
    def step_codes(self, name: str) -> frozenset[int]: ...


class StepVocabulary(Vocabulary):
    """For a machine that numbers every keystroke, so that a row may hold only part of an instruction."""

    most_codes = 100  # any number of steps may share a row
    most_codes_alone = 1
    numbers_steps = True

    def _is_code(self, word: str) -> bool:
        return len(word) == 2 and word.isascii() and word.isdigit()

    def _agree(self, name: str, coded: Reading) -> bool:
        steps = self.machine.code.encode(coded)
        return steps == self.machine.code.encode(self.instruction(name)) or steps in self._steps_named(name)

    def spell(self, reading: Reading) -> str:
        return " ".join(row.keys for instruction in reading for row in self.machine.code.rows(instruction))

    def _instruction(self, text: str) -> Reading:
        """A number is stored key by key, even if it has more digits than the display takes."""
        if len(text) > 1 and re.fullmatch(r"[0-9]*\.?[0-9]*", text):
            return tuple(key for digit in text for key in self.instruction(digit))
        return super()._instruction(text)

    def _name(self, text: str) -> Reading:
        steps, whole = self._steps_named(text), self.instruction(text)
        return whole if not steps or self.machine.code.encode(whole) in steps else (raw_line(min(steps)),)

    def _steps_named(self, name: str) -> set[bytes]:
        return {bytes([code]) for code in cast(_NamesSteps, self.machine.code).step_codes(name.removesuffix(":"))}

    def _codes(self, text: str) -> Reading:
        return (raw_line(bytes.fromhex(text)),) if text and all(map(self.is_code, text.split(" "))) else ()
