"""Writes source that assembles to the same bytes, with the program's names, comments, values and examples."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import count

from rpnkit.diagnostics import printable
from rpnkit.formats.format import Writing
from rpnkit.formats.losses import Kept, tell_losses
from rpnkit.formats.text.lines import display_format, one_line, printable_lines
from rpnkit.numeric.words import WORD_BYTES, Value
from rpnkit.ops import Kind, Op, Shape
from rpnkit.program import Example, Image, Instruction, Modes, Name, Operand, Program
from rpnkit.target.far_jumps import far_jumps
from rpnkit.target.machine import Machine

INDENT = "    "
COMMENT_COLUMN = 28
_NAME = re.compile(r"[^\W\d]\w*")
_ALPHA_MARK = 0x10
_NO_LINE = Op("no line")  # stands before the first line, and after the last
_DECLARED = {Kind.LABEL: "label", Kind.GLOBAL: "label", Kind.REGISTER: "register", Kind.FLAG: "flag"}
_PLAIN_DISPLAY = re.compile(r"""[^\s"|;#@/]+(?: [^\s"|;#@/]+)*""")


def write(writing: Writing) -> bytes:
    image, machine = writing.image, writing.machine
    program, names = image.program, _Names(image.program, machine)
    declarable = [at for at in image.registers if _place(Operand(Kind.REGISTER, at), machine)]
    tell_losses(writing, Kept(declarable, image.modes, line=image.line))
    sections = [
        _heading(program, machine),
        [*_declarations(image, machine, names), *_modes(image.modes, machine)],
        _Code(program, machine, names).lines(),
        _comments(program.closing),
        *map(_example, program.examples),
    ]
    text = "\n\n".join(filter(None, ("\n".join(section).strip("\n") for section in sections)))
    return f"{text}\n".encode()


class _Names:
    """The program's names. One that would not read back as a name is changed, or becomes a comment."""

    def __init__(self, program: Program, machine: Machine) -> None:
        self._machine = machine
        self._used = {word for line in program.instructions for word in machine.code.spell(line).split()[1:]}
        self._of: dict[Operand, list[Name]] = defaultdict(list)
        for operand, name, note in program.names:
            if name and not _NAME.fullmatch(name):
                name, note = "", ": ".join(filter(None, (name, note)))
                if any(not each.name for each in self._of[operand]):  # the locals that share a register
                    continue
            self._of[operand].append(Name(operand, name and self.fresh(name, operand), note))

    def fresh(self, wanted: str, operand: Operand) -> str:
        is_key = operand.kind is Kind.LINE and wanted in self._machine.labels
        spellings = (wanted if number == 1 else f"{wanted}_{number}" for number in count(1 + is_key))
        name = next(spelling for spelling in spellings if spelling not in self._used)
        self._used.add(name)
        return name

    def every(self) -> list[Name]:
        return [name for names in self._of.values() for name in names]

    def of(self, operand: Operand) -> list[Name]:
        return self._of.get(operand, [])

    def only(self, operand: Operand) -> str:
        """The operand's name. Empty if it has several, as nothing says which one a line means."""
        names = [name for _, name, _ in self.of(operand) if name]
        return names[0] if len(names) == 1 else ""


class _Code:
    """Writes the instructions. Line numbers become labels, and runs of digits become numbers in one piece."""

    def __init__(self, program: Program, machine: Machine, names: _Names) -> None:
        self._instructions, self._machine, self._names = program.instructions, machine, names
        self._far_jumps = far_jumps(program.instructions, machine)  # by a name, these would read back as long
        self._runs = dict(self._digit_runs())
        self._marks: dict[int, list[Name]] = {}  # labels that are line numbers, by the index that they precede
        self._line_names: dict[Operand, str] = {}
        self._placed: set[str] = set()
        self._mark_lines()

    def lines(self) -> Iterator[str]:
        index = 0
        while True:
            marks = [_remarked(f"{name}:", note) for _, name, note in self._marks.get(index, ())]
            if index == len(self._instructions):
                yield from ["", *marks]
                return
            instruction = self._instructions[index]
            text, length = self._number_at(index) or (self._spelt(index), 1)
            indent = "" if instruction.op.shape is Shape.LABEL else INDENT
            if (marks or not indent or instruction.heading) and self._op_before(index).shape is not Shape.LABEL:
                yield ""
            yield from _comments(instruction.heading, "" if marks else indent)
            yield from marks
            yield _remarked(indent + text, instruction.comment)
            index += length

    def _op_before(self, index: int) -> Op:
        return self._instructions[index - 1].op if index else _NO_LINE

    def _spelt(self, index: int) -> str:
        code, instruction = self._machine.code, self._instructions[index]
        text, operand = self._with_first_operand_named(instruction), instruction.operand
        if not operand or index in self._far_jumps or (operand.indirect and not isinstance(operand.value, int)):
            return text
        meant = Operand(Kind.REGISTER, operand.value) if operand.indirect else operand
        name = self._line_names.get(meant) if meant.kind is Kind.LINE else self._names.only(meant)
        head, found, form = text.rpartition(" " + code.spell_operand(meant))
        if not name or not found or bool(form) != instruction.op.long_form:
            return text
        if instruction.op.shape is not Shape.LABEL:
            return f"{head} {name}{form}"
        if name in self._placed or form:
            return text
        self._placed.add(name)
        return f"{name}:"

    def _with_first_operand_named(self, instruction: Instruction) -> str:
        """The instruction, with a name for the first of two operands: the 0 in DSZ 0 A."""
        text = self._machine.code.spell(instruction)
        for implied in self._machine.implied(instruction) if instruction.operand else ():
            if name := self._names.only(implied):
                text = re.sub(rf" 0?{implied.value!s} ", f" {name} ", text, count=1)
        return text

    def _mark_lines(self) -> None:
        machine, instructions = self._machine, self._instructions
        numbers = [number for number, _ in machine.numbered(instructions)]
        numbers += [numbers[-1] + len(machine.code.rows(instructions[-1]))] if numbers else []
        targets = {instruction.operand for instruction in instructions}
        # A label inside a number would cut it in two, which the assembler refuses.
        inside = {index for start, stop in self._runs.items() for index in range(start + 1, stop)}
        for index, number in enumerate(numbers):
            line = Operand(Kind.LINE, number)
            is_entry = self._is_entry(index)
            if index in inside or not (line in targets or self._names.of(line) or is_entry):
                continue
            usual = f"{'line' if line in targets or not is_entry else 'entry'}_{machine.code.spell_operand(line)}"
            given = self._names.of(line) or [Name(line, "")]
            self._marks[index] = [name._replace(name=name.name or self._names.fresh(usual, line)) for name in given]
            self._line_names[line] = self._marks[index][0].name

    def _is_entry(self, index: int) -> bool:
        """Whether a user must start here: the machine has no labels, and the line before always jumps away."""
        if self._machine.labels or not 0 < index < len(self._instructions):
            return False
        jump, behaviour = self._instructions[index - 1], self._machine.behaviour
        spelt = [self._machine.code.spell(line) for line in (jump, self._instructions[index])]
        if behaviour and behaviour.filler in spelt:
            return False
        return jump.op.shape is Shape.JUMP and not self._op_before(index - 1).skips_a_line

    def _digit_runs(self) -> Iterator[tuple[int, int]]:
        """For each number, the index of its first digit and the index after its last."""
        start = stop = None
        for index, op in enumerate((*(instruction.op for instruction in self._instructions), _NO_LINE)):
            if op.shape is Shape.DIGIT:
                start, stop = index if start is None else start, index + 1
            elif start is not None and stop is not None and not self._keeps_entry(op):
                yield start, stop
                start = None

    def _keeps_entry(self, op: Op) -> bool:
        return op.shape is Shape.SIGN or self._machine.keeps_entry(op)

    def _number_at(self, start: int) -> tuple[str, int] | None:
        """The literal for the run that starts here, and how many lines it stands for."""
        if start not in self._runs or self._op_before(start).skips_a_line or self._machine.has_integers:
            return None
        stop = self._runs[start]
        signed = any(line.op.shape is Shape.SIGN for line in self._instructions[stop : stop + 1])
        run = self._instructions[start : stop + signed]
        if len(run) < 2 or stop + signed - 1 in self._marks or any(line.comment or line.heading for line in run[1:]):
            return None
        literal = _literal(run)
        # Beside a number in one piece, the assembler would not take a sign as the keystroke that it is.
        after = self._instructions[stop + signed : stop + signed + 1]
        if "e" in literal and any(self._keeps_entry(line.op) for line in after):
            return None
        if not self._machine.behaviour and self._op_before(start).shape is Shape.SIGN:
            return None
        return (literal, len(run)) if self._machine.code.number(literal) == run else None


def _literal(keys: Sequence[Instruction]) -> str:
    text = "".join({"EEX": "e", "CHS": "-"}.get(key.op.name, key.op.name) for key in keys)
    return "e".join(f"-{part[:-1]}" if part.endswith("-") else part for part in text.split("e"))


def _heading(program: Program, machine: Machine) -> Iterator[str]:
    yield f".machine {machine.name}"
    for module in program.modules:
        yield f".module {module.name}" if module.is_device else f'.module "{printable(module.name)}"'
    if program.title.strip():
        yield f".title {one_line(program.title)}"
    yield from (f".description {line}".rstrip() for line in printable_lines(program.description))


def _starting_values(image: Image, machine: Machine) -> dict[Operand, str]:
    """A cleared machine has zeros and clear flags, so these are left out unless the program itself declared them."""
    program = image.program
    return {
        Operand(Kind.REGISTER, address): _contents(value, machine)
        for address, value in image.registers_in_use().items()
    } | {
        Operand(Kind.FLAG, number): "set" if on else "clear"
        for number, on in sorted(image.modes.flags.items())
        if on or number >= machine.flags or number in program.modes.flags
    }


def _declarations(image: Image, machine: Machine, names: _Names) -> Iterator[str]:
    values = _starting_values(image, machine)
    declared = [name for name in names.every() if name.operand.kind is not Kind.LINE]
    declared += [Name(operand, "") for operand in values if not names.of(operand)]
    unnamed: set[Operand] = set()
    for operand, name, note in sorted(declared, key=lambda name: _DECLARED.get(name.operand.kind, ""), reverse=True):
        if not (place := _place(operand, machine)):
            yield from _comments([f"{name}: {operand.kind.value} {operand.value!s}"] if name else [])
            continue
        directive = _DECLARED[operand.kind]
        if not name and (operand in unnamed or _reads_as_a_name(place, operand, machine)):
            name = names.fresh(re.sub(r"\W", "_", f"{directive}_{place}"), operand)
        unnamed |= set() if name else {operand}
        value = f" = {values.pop(operand)}" if operand in values else ""
        yield _remarked(f".{directive} {f'{name} at ' if name else ''}{place}{value}", note)


def _place(operand: Operand, machine: Machine) -> str:
    """The operand as a declaration writes it; empty if it cannot be declared."""
    kind, value, _ = operand
    if kind not in _DECLARED:
        return ""
    text = machine.code.spell_operand(operand)
    if kind is Kind.REGISTER and isinstance(value, int):
        return "" if value >= machine.memory.most_registers_beside(0) else str(value) if value > 99 else text
    if kind is Kind.REGISTER and value in (*machine.named_registers, *machine.stack):
        return str(value)
    return text if machine.code.parse_operand(Kind.LABEL if kind is Kind.GLOBAL else kind, text) == operand else ""


def _reads_as_a_name(place: str, operand: Operand, machine: Machine) -> bool:
    is_native = place.isupper() and (operand.kind is Kind.REGISTER or place in machine.labels)
    return bool(_NAME.fullmatch(place)) and not is_native


def _contents(value: Value, machine: Machine) -> str:
    if isinstance(value, Decimal):
        most = 21 if machine.has_integers and value == int(value) else 10  # digits that are written out
        return f"{value:f}" if abs(value.adjusted()) < most else f"{value:e}".replace("+", "")
    if len(value) == WORD_BYTES and value[0] == _ALPHA_MARK and machine.has_text:
        return machine.code.spell_operand(Operand(Kind.TEXT, value[1:].lstrip(b"\0").decode("latin-1")))
    return f"BYTES {value.hex().upper()}"


def _modes(modes: Modes, machine: Machine) -> Iterator[str]:
    settings = [
        display_format(modes),
        modes.word_size and f"WSIZE {modes.word_size}",
        modes.complement,
        modes.angle,
        *sorted(modes.switches),
        modes.size is not None and machine.memory.most_registers and f"SIZE {modes.size}",
    ]
    if text := ", ".join(each for each in settings if each):
        yield f".mode {text}"


def _example(example: Example) -> Iterator[str]:
    # A ";" that ends a key must touch it, or it would start a comment.
    rows = [re.sub(r'("[^"]*")| +;', lambda found: found[1] or ";", one_line(row.keys)) for row in example.exchanges]
    width = max(map(len, rows), default=0)
    yield f".example {one_line(example.title)}".rstrip()
    for keys, (_, shown, display, _) in zip(rows, example.exchanges, strict=True):
        expected = "" if display is None else "  => " + " | ".join(map(_display, (*shown, display)))
        yield f"{INDENT}{keys:{width}}{expected}".rstrip()
    yield ".end"


def _display(text: str) -> str:
    text = printable(text)
    return text if _PLAIN_DISPLAY.fullmatch(text) else '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def _remarked(text: str, comment: str) -> str:
    return f"{text:{COMMENT_COLUMN - 1}} ; {one_line(comment)}" if comment.strip() else text


def _comments(texts: Iterable[str], indent: str = "") -> list[str]:
    return [f"{indent}; {line}".rstrip() for line in printable_lines(texts)]
