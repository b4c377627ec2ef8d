"""Compiles the TI-59's hot lines. The pending operators are known when a line is compiled, and cost no code."""

from collections.abc import Set
from dataclasses import replace
from typing import TYPE_CHECKING

from rpnkit.engine.jit import FrontEnd, Start
from rpnkit.machines.ti59.engine import AlgebraicEngine
from rpnkit.machines.ti59.engine.decoding import instruction_at
from rpnkit.machines.ti59.engine.tracing import TRACE_FLAG
from rpnkit.numeric.ti59.number import MAX_EXPONENT

if TYPE_CHECKING:
    from rpnkit.engine.jit.compiled import CompiledLoop


class AlgebraicFrontEnd(FrontEnd):
    """Compiled code never meets a library, an error, a trace, or a number so large that the display may overflow."""

    engine: AlgebraicEngine

    def __init__(self, engine: AlgebraicEngine) -> None:
        self.engine = engine

    def memory(self) -> bytes:
        return self.engine.steps.codes

    def start(self) -> Start | None:
        s = self.engine.state
        if s.module_program or s.prefix is not None:
            return None
        if s.error or s.flags[TRACE_FLAG] or s.x[1] == MAX_EXPONENT or s.t[1] == MAX_EXPONENT:
            return None
        return s.counter, (tuple(s.pending), s.awaits_operand, s.sign_turned, s.keying, s.inverse, s.just_passed)

    def is_plain(self, line: int) -> bool:
        from rpnkit.machines.ti59.jit.keys import CODE

        stroke = instruction_at(self.memory(), line, inverse=False)
        return stroke is not None and stroke.name in CODE

    def compile(self, lines: Set[int], starts: Set[Start], surprises: Set[int]) -> "CompiledLoop":
        from rpnkit.machines.ti59.jit.keys import AlgebraicFunction

        return AlgebraicFunction(self.engine, lines, surprises).compiled(starts)

    def run(self, compiled: "CompiledLoop", start: Start, budget: int, surprises: set[int]) -> int:
        from rpnkit.machines.ti59.jit.path import Registers, as_number

        s, stored = self.engine.state, set(compiled.stored)
        registers = Registers(s)
        try:
            place, left, stack = compiled.run(self.engine, start, budget, surprises, registers, stored)
        finally:
            registers.write_back(stored)
        pending, s.awaits_operand, s.sign_turned, s.keying, s.inverse, s.just_passed = place.facts
        s.counter, s.pending, s.entry = place.line, list(pending), place.entry and replace(place.entry)
        s.x, s.t = map(as_number, stack)
        return left


FRONT_END = AlgebraicFrontEnd
