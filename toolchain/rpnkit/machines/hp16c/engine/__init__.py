"""The HP-16C's engine. In FLOAT mode most instructions are the common ones; `integer_mode` has the others."""

from rpnkit.engine import operations, shapes
from rpnkit.engine.shapes import operand_of
from rpnkit.engine.state import STACK
from rpnkit.engine.stepper import OpPlan
from rpnkit.machines.hp16c.engine import conversion, integer_mode
from rpnkit.machines.hp16c.engine.processor import WordProcessor
from rpnkit.machines.hp16c.engine.timing import spend_on_words
from rpnkit.machines.hp16c.ops import BASE_OPS, HP16C_OPS, IDLE, OUT_OF_RANGE
from rpnkit.numeric.integers import BASES, COMPLEMENTS, base_of
from rpnkit.numeric.words import WORD_BYTES, ZERO, overflows
from rpnkit.ops import OPS, Op, Shape
from rpnkit.program import Instruction
from rpnkit.target.behaviour import Fault
from rpnkit.target.numerals import keys_of_numeral

# What leaves the display's window where it is, by shape or by name.
_KEEPS_WINDOW = {
    *(Shape.STORE, Shape.LABEL, Shape.JUMP, Shape.CALL, Shape.RETURN, Shape.STOP, Shape.PAUSE),
    *(Shape.FLAG, Shape.FLAG_TEST, Shape.COUNT, Shape.COMPARE),
    *HP16C_OPS.names(
        "CLREG", "SST", "BST", "CLPRGM", "ON", "switch mode", "MEM", "STATUS", "go to line", "top", "<", ">"
    ),
    *(f"SHOW {base}" for base in BASES),
}


def float_arithmetic(cpu: WordProcessor, instruction: Instruction) -> None:
    """The common handler, but a result that is in range clears the flag."""
    op, state = instruction.op, cpu.state
    arguments = (cpu.number(getattr(state, level)) for level in op.stack.reads[::-1])
    result = cpu.family.functions[op.name](*arguments)
    cpu.set_flag(OUT_OF_RANGE, overflows(result))
    (cpu.drop if op.shape is Shape.BINARY else cpu.replace_x)(cpu.fit(result))


def leave_float_mode(cpu: WordProcessor, instruction: Instruction) -> None:
    """Y and X get a mantissa and an exponent, and the rest of the stack keeps its bits."""
    state, word, x = cpu.state, cpu.word, cpu.number(cpu.state.x)
    mantissa, exponent = conversion.from_float(x)
    signed = word.complement != "UNSGN"
    patterns = (
        word.bits(abs(exponent), signed and exponent < 0),
        word.bits(mantissa, signed and x < 0),
        *map(cpu.bits_in, "YZL"),
    )
    state.notation, state.lift = instruction.op.notation, True
    for level, bits in zip(STACK, patterns, strict=True):
        cpu.put_bits(level, bits)


def set_complement(cpu: WordProcessor, instruction: Instruction) -> None:
    cpu.state.complement = next(name for name in COMPLEMENTS if name == instruction.op.name)


def clear_registers(cpu: WordProcessor, instruction: Instruction) -> None:
    state = cpu.state
    state.pool, state.registers["I"] = "0" * len(state.pool), ZERO


def show_memory(cpu: WordProcessor, instruction: Instruction) -> None:
    cpu.show(f"P-{-len(cpu.program.instructions) % WORD_BYTES} r-{cpu.size:03}")


def show_status(cpu: WordProcessor, instruction: Instruction) -> None:
    cpu.show(f"{cpu.status}-{''.join(str(int(cpu.flag(number))) for number in (3, 2, 1, 0))}")


def single_step(cpu: "Hp16c", instruction: Instruction) -> None:
    cpu.leave_the_top()
    operations.single_step(cpu, instruction)


class Hp16c(WordProcessor):
    is_always_stepped = True
    operations = operations.OPERATIONS | HP16C_OPS.keyed(
        {
            **dict.fromkeys(("+", "-", "*", "/", "1/X"), float_arithmetic),
            **dict.fromkeys(BASE_OPS.values(), leave_float_mode),
            **dict.fromkeys(COMPLEMENTS, set_complement),
            "WINDOW": shapes.nothing,
            "CLREG": clear_registers,
            "MEM": show_memory,
            "STATUS": show_status,
            "SST": single_step,
        }
    )

    def plan(self, op: Op) -> OpPlan:
        plan = super().plan(op)
        if not (on_words := integer_mode.HANDLERS.get(op.name)):
            return plan
        return plan._replace(handler=lambda cpu, line: (plan.handler if cpu.floating else on_words)(cpu, line))

    def execute(self, instruction: Instruction) -> None:
        state, op = self.state, instruction.op
        if op.name in IDLE[base_of(state.notation)]:
            return
        if state.window and _KEEPS_WINDOW.isdisjoint((op.shape, op.name)):
            state.window = 0
        if not self.floating and (state.running or op.shape is not Shape.DIGIT):
            spend_on_words(self, op)
        super().execute(instruction)

    def press(self, key: Instruction) -> None:
        """A number that was written in one piece is keyed in the present base."""
        if key.op.shape is not Shape.NUMBER or self.swallows_next_key:
            return super().press(key)
        keys = keys_of_numeral(str(operand_of(key).value), self.state.notation, self.word, self.machine)
        for digit in keys:
            super().press(digit)
        if Instruction(OPS["EEX"]) in keys:  # or a later CHS would go to the exponent
            self.end_entry()
        return None

    def resume(self) -> None:
        self.leave_the_top()
        super().resume()

    def leave_the_top(self) -> None:
        """R/S and SST at line 000 first take a pending return [stop-on-last-line-of-subroutine]."""
        state = self.state
        if not state.pc and state.returns:
            state.entry = None
            self.pop_return()

    def fail(self, reason: Fault | str, instruction: Instruction) -> None:
        self.state.lift |= reason is Fault.TOO_DEEP
        super().fail(reason, instruction)


ENGINE = Hp16c
