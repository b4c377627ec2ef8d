"""What the keys work on: the state, the program as it stands in memory, and what is plugged in."""

from bisect import bisect_right
from itertools import accumulate

from rpnkit.engine.base import Engine, put_on_tape
from rpnkit.machines.ti59.engine.decoding import Argument, Steps, Stroke
from rpnkit.machines.ti59.engine.slot import library_of
from rpnkit.machines.ti59.engine.state import Ti59State
from rpnkit.machines.ti59.memory import WORDS, instructions_in, words_for
from rpnkit.numeric.ti59.number import as_index, unpack
from rpnkit.program import Program
from rpnkit.target.machine import Machine

Timed = tuple[Stroke | None, int]  # with its cycles; None where memory ends


class Core(Engine[Ti59State]):
    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self.in_program = False  # the key at hand comes from memory, not from the keyboard
        self.restore(self.program, Ti59State())

    def restore(self, program: Program, state: Ti59State) -> None:
        self.state, self.program = state, program
        self.library = library_of(state.modules[0]) if state.modules else None
        self.steps = Steps(state.program_steps)
        self.decoded: tuple[dict[int, Timed], ...] = ({}, {})  # by address: without INV, and after it
        self.starts = [0, *accumulate(map(self.machine.code.size, program.instructions))]

    def store_steps(self, steps: bytes) -> None:
        """From step 000 on, filling up their last word."""
        words = words_for(steps)
        self.state.memory[: len(words)] = words
        self.follow_memory()

    def follow_memory(self) -> None:
        """Keep `program` true after an edit or a new partition."""
        state, program = self.state, self.program
        codes = state.program_steps
        if codes.rstrip(b"\0") != self.machine.code.encode(program.instructions).rstrip(b"\0"):
            program = program._replace(instructions=instructions_in(codes))
        self.restore(program, state)

    def position_of(self, step: int) -> int:
        return bisect_right(self.starts, step) - 1

    def put_on_tape(self, line: str) -> None:
        self.show(put_on_tape(self.state.tape, line))
        self.clock.spend("print line")

    def fail_and_stop(self) -> None:
        state = self.state
        state.error, state.running, state.just_passed, state.module_program = True, False, False, 0

    def number(self, argument: Argument) -> int | None:
        """The number that an argument gives. None, and an error, without its register."""
        if not argument.indirect:
            return argument.value
        if (at := self.word_of_register(argument.value)) is None:
            return None
        return as_index(unpack(self.state.memory[at]))

    def register(self, argument: Argument) -> int | None:
        """The index in memory of an argument's register. None, and an error, outside the partition."""
        if not argument.indirect and argument.value < self.state.registers:
            return WORDS - 1 - argument.value
        return self.word_of_register(self.number(argument))

    def word_of_register(self, number: int | None) -> int | None:
        if number is not None and number < self.state.registers:
            return WORDS - 1 - number
        self.state.error = True
        return None
