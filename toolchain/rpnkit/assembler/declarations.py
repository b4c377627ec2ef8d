"""The directives that make no lines: names, constants, initial values, modes and module functions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from itertools import dropwhile

from rpnkit.assembler.expressions import PI, number_in
from rpnkit.assembler.statements import Site
from rpnkit.diagnostics import Span, did_you_mean, listed, quoted
from rpnkit.machines.suggest import explain, has_mnemonic
from rpnkit.numeric.words import MAX_EXPONENT, WORD_BYTES, Angle, Value, private_context
from rpnkit.ops import Kind
from rpnkit.program import Instruction, Modes, Operand
from rpnkit.syntax.forms import advice_for
from rpnkit.syntax.tree import NAME, Expression, SourceError, Word, between_commas, check_name, joined, text_of
from rpnkit.target.machine import Machine
from rpnkit.target.numerals import MODES, read_mode

Key = tuple[str, int]  # a name, and the macro expansion that it is local to

_BLOCK = re.compile(rf"({NAME})\[([^\]]*)\](?!\S)")
_ANGLES: dict[str, Angle] = {"DEG": "DEG", "RAD": "RAD", "GRAD": "GRAD", "GRD": "GRAD"}
_NOTATIONS = ("FIX", "SCI", "ENG")
_ALPHA_MARK = b"\x10"
_ALGEBRAIC_BYTES = 8


@dataclass(eq=False)
class Symbol:
    """A register, flag or label. Its `operand` is known at once if it is pinned, and otherwise after allocation."""

    name: str  # empty if the source calls it as the machine does
    kind: Kind
    site: Site
    note: str = ""
    operand: Operand | None = None
    extent: int = 1  # registers in a block
    initial: Value | bool | None = None
    is_counted_from: bool = False  # its number is used in braces, as that of the start of a table is

    def operands(self) -> list[Operand]:
        """Every register of a block, or else just its own operand. The list is empty before allocation."""
        if self.operand and isinstance(first := self.operand.value, int):
            return [Operand(self.kind, first + step) for step in range(self.extent)]
        return [self.operand] if self.operand else []


def key_of(word: Word) -> Key:
    return word.text, word.scope


class Declarations:
    """What the source has declared. Each directive's method takes the words after it, and may raise `SourceError`."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.symbols: dict[Key, Symbol] = {}
        self.constants: dict[str, Decimal] = {}
        self.module_functions: dict[str, Instruction] = {}  # by their names in capitals
        self.modes = Modes()
        self.size_site: Site | None = None
        self._declared_at: dict[Key, Span] = {}

    def value_of(self, name: str, place: Expression) -> Decimal:
        """What a name means inside braces."""
        if name in self.constants:
            return self.constants[name]
        if symbol := self.symbols.get((name, 0)):
            if symbol.operand and isinstance(symbol.operand.value, int):
                symbol.is_counted_from = True
                return Decimal(symbol.operand.value)
            raise SourceError(f"'{name}' has no number yet", f"pin it: .{symbol.kind.value} {name} at NUMBER", place)
        if name.lower() == "pi":
            return PI
        fix = did_you_mean(name, self.constants, f"define it above this line: .const {name} = VALUE")
        raise SourceError(f"there is no constant {quoted(name)}", fix, place)

    def constant(self, words: Sequence[Word], site: Site) -> None:
        if len(words) < 3 or words[1].text != "=":
            raise SourceError("a constant needs a name and a value", advice_for("const"))
        check_name(words[0])
        self._claim(words[0], site)
        self.constants[words[0].text] = _number(words[2:])

    def symbol(self, kind: Kind, words: Sequence[Word], site: Site, note: str) -> None:
        split = next((at for at, word in enumerate(words) if word.text == "=" and kind is not Kind.LABEL), len(words))
        if not split or split == len(words) - 1:
            raise SourceError("this declaration is incomplete", advice_for(kind.value))
        (subject, *place), value = words[:split], words[split + 1 :]
        extent = 1
        if kind is Kind.REGISTER and (block := _BLOCK.match(text_of(words[:split]))):
            place = list(dropwhile(lambda word: not word.text.endswith("]"), words[:split]))[1:]
            subject = subject._replace(text=block[1], width=len(block[1]))
            extent = self._extent(block[2].strip(), words[0])
        if place and (place[0].text.lower() != "at" or len(place) == 1):
            raise SourceError(f"{quoted(place[0].text)} was not expected here", advice_for(kind.value), place[0])
        symbol = Symbol(subject.text, kind, site, note, extent=extent)
        if place:
            check_name(subject)
            self._pin(symbol, place[1:])
        elif extent == 1 and (not re.fullmatch(NAME, subject.text) or self.is_native(kind, subject.text)):
            symbol.name = ""
            self._pin(symbol, [subject])
        if value:
            symbol.initial = self._contents(value) if kind is Kind.REGISTER else _state(value)
        self._claim(subject._replace(text=symbol.name or f"{kind.value} {subject.text}"), site)
        self.symbols.setdefault((symbol.name or f"{kind.value} {subject.text}", subject.scope), symbol)

    def entry(self, name: Word, label: Sequence[Word], site: Site, note: str) -> Symbol:
        """Declare a function's name. One source also serves machines without labels, letters or global labels."""
        symbol, labels, text = Symbol(name.text, Kind.LABEL, site, note), self.machine.labels, text_of(label)
        if text in tuple("ABCDE") and labels and "A" not in labels:
            label = [label[0]._replace(text=str(labels["ABCDE".index(text)]))]
        if label and labels and (text[0] != '"' or self._operand(Kind.LABEL, '"NAME"')):
            self._pin(symbol, label)
        self._claim(name, site)
        return self.symbols.setdefault(key_of(name), symbol)

    def _extent(self, text: str, place: Word) -> int:
        count = self.constants.get(text) or number_in(place._replace(text=text))
        most = self.machine.memory.most_registers_beside(0)
        if not count or count not in range(1, most + 1):
            raise SourceError(f"a block on the {self.machine.title} has from 1 to {most} registers", place=place)
        return int(count)

    def is_native(self, kind: Kind, name: str) -> bool:
        """Whether the machine itself has a register or label of this name, such as PMT or A. Only capitals count."""
        if not name.isupper() or kind is Kind.FLAG:
            return False
        if kind is Kind.LABEL:
            return name in self.machine.labels
        found = self._operand(kind, name)
        return found is not None and not (isinstance(found.value, int) and found.value >= self.machine.memory.registers)

    def mode(self, words: Sequence[Word], site: Site) -> None:
        for phrase in between_commas(words):
            text = text_of(phrase).upper()
            modes, choices = (read_mode(text), MODES) if self.machine.has_integers else self._mode(text)
            if not modes:
                message = f"the {self.machine.title} has no mode {quoted(text)}"
                raise SourceError(message, f"choose from {listed(choices)}", phrase[0])
            self.modes = modes.over(self.modes)
            if modes.size is not None:
                self.size_site = site

    def xrom(self, words: Sequence[Word]) -> None:
        if len(words) < 2:
            raise SourceError("a module function needs a name and its two numbers", advice_for("xrom"))
        text = f"XROM {text_of(words[1:])}"
        if not (instruction := self.machine.code.parse(text)):
            raise SourceError(*explain(text, self.machine))
        if self.module_functions.setdefault(words[0].text.strip('"').upper(), instruction) != instruction:
            raise SourceError(f"{quoted(words[0].text)} already names another function", "rename one", words[0])

    def _claim(self, name: Word, site: Site) -> None:
        """Refuse a second declaration of a name. A macro or a second include may repeat the same line."""
        earlier = self._declared_at.setdefault(key_of(name), site.span)
        if earlier != site.span:
            raise SourceError(f"{quoted(name.text)} is already declared at {earlier}", "keep one, or rename one", name)

    def _pin(self, symbol: Symbol, words: Sequence[Word]) -> None:
        if symbol.kind is Kind.REGISTER and len(words) == 3 and words[1].text.lower() == "to":
            symbol.operand = self._place(symbol.kind, words[:1])
            first, last = symbol.operand.value, self._place(symbol.kind, words[2:]).value
            if not (isinstance(first, int) and isinstance(last, int) and first <= last):
                raise SourceError("a block runs from one numbered register up to another", place=words[1])
            if symbol.extent not in (1, count := last - first + 1):
                raise SourceError(
                    f"these are {count} registers, not {symbol.extent}",
                    "leave out the count, or the last register",
                    words[1],
                )
            symbol.extent = count
        else:
            symbol.operand = self._place(symbol.kind, words)
            if symbol.extent > 1 and not isinstance(symbol.operand.value, int):
                raise SourceError("a block starts at a numbered register", place=words[0])

    def _place(self, kind: Kind, words: Sequence[Word]) -> Operand:
        if found := self._operand(kind, text_of(words)):
            return found
        fix = "leave the choice to the assembler, or pin it under .if"
        if kind is Kind.LABEL and not self.machine.labels:
            fix = "it jumps to line numbers, which 'name:' stands for; put this line under .if has LBL"
        raise SourceError(f"the {self.machine.title} has no {kind.value} {quoted(text_of(words))}", fix, words[0])

    def _operand(self, kind: Kind, text: str) -> Operand | None:
        machine = self.machine
        found = machine.code.parse_operand(kind, text)
        if found and not found.indirect and found.kind in (kind, Kind.GLOBAL):
            return found
        if kind is not Kind.REGISTER:
            return None
        if text.upper() in (*machine.named_registers, *machine.stack):
            return Operand(kind, text.upper())
        reachable = re.fullmatch("[0-9]{1,3}", text) and int(text) < machine.memory.most_registers_beside(0)
        return Operand(kind, int(text)) if reachable else None

    def _contents(self, words: Sequence[Word]) -> Value:
        machine, text = self.machine, text_of(words)
        digits, size = machine.digits, WORD_BYTES if machine.behaviour else _ALGEBRAIC_BYTES
        if words[0].text.upper() == "BYTES":
            if not re.fullmatch(f"[0-9A-Fa-f]{{{2 * size}}}", text_of(words[1:])):
                raise SourceError(f"a register holds {size} bytes", f"give {2 * size} hex digits", words[0])
            return bytes.fromhex(text_of(words[1:]))
        if text.startswith('"'):
            return self._alpha(joined(words))
        held = _number(words) if machine.has_integers else private_context(digits, ROUND_HALF_UP).plus(_number(words))
        if held and abs(held.adjusted()) > MAX_EXPONENT:
            fix = f"its exponents run from -{MAX_EXPONENT} to {MAX_EXPONENT}"
            raise SourceError(f"the {machine.title} cannot hold {text}", fix, words[0])
        return held

    def _alpha(self, word: Word) -> bytes:
        if not (found := self.machine.code.parse_operand(Kind.TEXT, word.text)):
            raise SourceError(*explain(word.text, self.machine), word)
        characters, room = str(found.value).encode("latin-1"), WORD_BYTES - len(_ALPHA_MARK)
        if len(characters) > room:
            raise SourceError(f"a register holds {room} characters, and this has {len(characters)}", "split it", word)
        return _ALPHA_MARK + characters.rjust(room, b"\0")

    def _mode(self, text: str) -> tuple[Modes | None, Sequence[str]]:
        """The mode, if the machine has it, and all that it has."""
        machine, modes = self.machine, None
        notations = [name for name in _NOTATIONS if has_mnemonic(name, machine)]
        angles = [name for name in _ANGLES if name == "DEG" or machine.code.parse(name)]
        sizes = ["SIZE n"] if machine.memory.most_registers else []
        if text in machine.switches:
            modes = Modes(switches=frozenset({text}))
        elif text in angles:
            modes = Modes(angle=_ANGLES[text])
        elif found := re.fullmatch(r"(FIX|SCI|ENG|DSP)\s*([0-9]?)", text):
            notation, digits = found[1] if found[1] != "DSP" else None, int(found[2]) if found[2] else None
            if notation in notations or (notation is None and digits is not None) or not machine.behaviour:
                modes = Modes(notation, digits)
        elif sizes and (found := re.fullmatch(r"SIZE\s*([0-9]{1,4})", text)):
            modes = Modes(size=int(found[1]))
        return modes, [*(f"{name} 0-9" for name in notations), *angles[:3], *machine.switches, *sizes]


def _number(words: Sequence[Word]) -> Decimal:
    value = number_in(joined(words))
    if value is None:
        raise SourceError(
            f"{quoted(text_of(words))} is no number", "put constants and arithmetic in braces: {2 * N}", words[0]
        )
    return value


def _state(words: Sequence[Word]) -> bool:
    if (text := text_of(words).lower()) not in ("set", "clear"):
        raise SourceError(f"a flag cannot be {quoted(text)}", "write = set or = clear", words[0])
    return text == "set"
