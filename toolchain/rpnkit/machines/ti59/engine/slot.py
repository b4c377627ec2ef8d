"""A library as the engine runs it: its programs, their labels, and the position of each step."""

from bisect import bisect_right
from functools import cache, cached_property, lru_cache, partial
from itertools import accumulate

from rpnkit.engine.base import MODULE_POSITIONS
from rpnkit.machines.ti59 import CODE, MACHINE, library
from rpnkit.machines.ti59.engine.decoding import Steps, instruction_at
from rpnkit.program import Module, Program


class Library:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.extents = library.programs_in(module.code)
        self.steps = [Steps(module.code[extent.start : extent.stop]) for extent in self.extents]
        self.instruction_at = cache(partial(instruction_at, module.code))

    @cached_property
    def programs(self) -> list[Program]:
        return [
            Program(MACHINE.name, CODE.decode(steps.codes), f"program {number:02} in {self.module}")
            for number, steps in enumerate(self.steps, 1)
        ]

    def number_at(self, address: int) -> int:
        return max(bisect_right(self.extents, address, key=lambda extent: extent.start), 1)

    def in_words(self, address: int) -> str:
        number = self.number_at(address)
        return f"step {address - self.extents[number - 1].start:03} of {self.programs[number - 1].title}"

    def position(self, address: int) -> int:
        number = self.number_at(address)
        return number * MODULE_POSITIONS + max(bisect_right(self._starts[number - 1], address) - 1, 0)

    @cached_property
    def _starts(self) -> list[list[int]]:
        pairs = zip(self.programs, self.extents, strict=True)
        return [list(accumulate(map(CODE.size, each.instructions), initial=extent.start)) for each, extent in pairs]


library_of = lru_cache(maxsize=8)(Library)
