"""Works out what the stack holds after each line that was written by hand, for `--stack`."""

import re
from dataclasses import replace

from rpnkit.compiler.formulas import formula
from rpnkit.diagnostics import failure
from rpnkit.ops import FUNCTION_SHAPES, OPS, Kind, Lift, Shape, moved
from rpnkit.program import Instruction, Program
from rpnkit.target.machine import Machine
from rpnkit.target.program_memory import ProgramMemory

_LEVELS = "XYZT"
_AT_A_LABEL = (*"xyzt", "?")  # what X, Y, Z, T and LASTx held there
_UNKNOWN = "?"


def with_stack(program: Program, machine: Machine) -> Program:
    """The program with `holds` on its plain lines. x, y, z and t are what the stack held at the last label or stop."""
    if not machine.behaviour:
        raise failure(f"the {machine.title} has no stack", fix="leave out --stack")
    compiled = {line.span for line in program.instructions if line.holds}
    memory, tracer = ProgramMemory(machine, program.instructions), _Tracer(program, machine)
    numbered = list(enumerate(program.instructions, 1))
    targets = {memory.target(number) for number, line in numbered if line.operand and line.operand.kind is Kind.LINE}
    guarded = {memory.next(number) for number, line in numbered if line.op.may_skip}
    stacks = []
    for number, line in numbered:
        if line.op.shape is Shape.LABEL or number in targets:
            tracer.start_afresh()
        before = tracer.stack, tracer.lifts
        tracer.follow(line)
        stacks.append(tracer.stack)
        if number in guarded:
            tracer.join(*before, is_left=line.op.shape in (Shape.JUMP, Shape.RETURN))
    hidden = {*_AT_A_LABEL} - tracer.read | {_UNKNOWN}
    lines = []
    for line, stack in zip(program.instructions, stacks, strict=True):
        holds = tuple((level, text) for level, text in zip(_LEVELS, stack, strict=False) if text not in hidden)
        lines.append(line if line.span in compiled else replace(line, holds=holds))
    return program._replace(instructions=tuple(lines))


class _Tracer:
    def __init__(self, program: Program, machine: Machine) -> None:
        assert machine.behaviour
        self.machine, self.behaviour = machine, machine.behaviour
        self.names = {name.operand: name.name for name in reversed(program.names) if name.name}
        self.read = {"x"}  # those of x, y, z and t that some line uses
        self.start_afresh()

    def start_afresh(self) -> None:
        self.stack: tuple[str, ...] = _AT_A_LABEL
        self.lifts, self.is_keying = True, False

    def join(self, stack: tuple[str, ...], lifts: bool, is_left: bool) -> None:
        """Go on after a line that a test may have skipped."""
        self.stack = tuple(
            old if is_left or old == new else _UNKNOWN for old, new in zip(stack, self.stack, strict=True)
        )
        if lifts != self.lifts and not is_left:
            self.stack = (self.stack[0], *[_UNKNOWN] * 3, self.stack[4])
        self.lifts, self.is_keying = lifts, False

    def follow(self, line: Instruction) -> None:
        op, x = line.op, self.stack[0]
        if op.stack.reads in ("x", "xy"):
            self.read.update(self.stack[: len(op.stack.reads)])
        if op.shape is Shape.DIGIT or (op.shape is Shape.SIGN and self.is_keying):
            self._key(op.name)
            return
        if op.shape is Shape.STOP:
            self.start_afresh()
        elif op.shape in (Shape.OPAQUE, Shape.CALL) and op.name not in ("text", "append", "VIEW", "ARCL", "AVIEW"):
            self.stack = (_UNKNOWN,) * 5
        elif op.stack.lift is Lift.PUSHES:
            self._push(self.stack[4] if op.name == "LSTX" else self._subject(line))
        elif op.shape in (*FUNCTION_SHAPES, Shape.SHUFFLE, Shape.SIGN):
            self._calculate(line)
        elif line.operand and line.operand.kind is Kind.REGISTER:
            self._access(line, x)
        lifts = self.behaviour.lift_after(op.name)
        self.lifts, self.is_keying = self.lifts if lifts is None else lifts, False

    def _push(self, text: str) -> None:
        self.stack = moved("-xyzl" if self.lifts else "-yztl", self.stack, text, "0")

    def _key(self, name: str) -> None:
        if not self.is_keying:
            self._push("")
        mantissa, mark, exponent = self.stack[0].partition("e")
        if name == "CHS":
            mantissa, exponent = (mantissa, _negated(exponent)) if mark else (_negated(mantissa), "")
        added = {"CHS": "", "EEX": "e" if mantissa else "1e"}.get(name, name)
        self.stack = (mantissa + mark + exponent + added, *self.stack[1:])
        self.lifts = self.is_keying = True

    def _calculate(self, line: Instruction) -> None:
        op = line.op
        after, reads = ("-yztl", "x") if op.shape is Shape.SIGN else op.stack[:2]
        result = formula(op, self.stack[: len(reads)][::-1])
        self.stack = moved(after, self.stack, result, "0")

    def _access(self, line: Instruction, x: str) -> None:
        """An instruction on a register. Formulas that name the register no longer hold once it changes."""
        assert line.operand
        op, name, level = line.op, self._subject(line), self._level(line)
        combined = formula(OPS[op.arithmetic or "+"], (x, name) if op.shape is Shape.RECALL_ARITHMETIC else (name, x))
        stack = list(self.stack)
        if op.shape is Shape.RECALL_ARITHMETIC:
            stack[0] = combined
        elif level is not None and op.uses.writes:
            stack[0] = name if op.shape is Shape.EXCHANGE else x
            stack[level] = {Shape.STORE: x, Shape.EXCHANGE: x, Shape.STORE_ARITHMETIC: combined}.get(op.shape, _UNKNOWN)
        elif op.uses.writes:
            stack[0] = name if op.shape is Shape.EXCHANGE else x
            stack = [re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", f"{name}'", text) for text in stack]
            if op.shape is Shape.STORE and line.operand in self.names:
                stack[0] = name
        self.stack = tuple(stack)

    def _level(self, line: Instruction) -> int | None:
        """That of the stack which the operand names."""
        kind, name, indirect = line.operand or (None, None, None)
        levels = self.machine.stack
        return levels.index(str(name)) if kind is Kind.REGISTER and not indirect and name in levels else None

    def _subject(self, line: Instruction) -> str:
        operand = line.operand
        if not operand:
            return line.op.name.lower()
        if (level := self._level(line)) is not None:
            self.read.add(self.stack[level])
            return self.stack[level]
        spelt = self.machine.code.spell_operand(operand)
        return self.names.get(operand) or "R" * (operand.kind is Kind.REGISTER and not operand.indirect) + spelt


def _negated(text: str) -> str:
    return text[1:] if text.startswith("-") else f"-{text}"
