"""Finds the bases and word sizes in which each line of a program can run, by following every path through it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from rpnkit.dataflow import reach
from rpnkit.numeric.integers import CLEARED_WORD, COMPLEMENTS, FLOAT_BITS, LARGEST_WORD, Complement, base_of
from rpnkit.ops import Shape
from rpnkit.program import Modes
from rpnkit.target.numerals import read_digits, value_of
from rpnkit.target.program_memory import ProgramMemory


class Setting(NamedTuple):
    """None stands for what only the run can tell. A word that the program never sets is a cleared calculator's."""

    base: str | None  # or FLOAT
    word_size: int | None
    complement: Complement = CLEARED_WORD.complement


class _Visit(NamedTuple):
    line: int
    setting: Setting
    routine: "tuple[int, Setting] | None" = None  # the subroutine that this is in, and how that was entered


class BaseAnalysis:
    """The user may start at line 1, and at any label that the program does not itself lead to.

    The calculator is then in the declared modes, or in any in which the program has stopped.
    """

    def __init__(self, memory: ProgramMemory, declared: Modes, switches: dict[int, str]) -> None:
        self.settings: dict[int, set[Setting]] = defaultdict(set)  # before each line
        self._memory, self._switches = memory, switches  # lines that set a base before they do anything else
        self._labels = sorted(line for lines in memory.labels.values() for line in lines)
        self._exits: dict[object, set[Setting]] = defaultdict(set)  # of each routine; under None, the stops
        self._callers: dict[object, set[_Visit]] = defaultdict(set)  # where each routine returns to

        base = declared.notation and base_of(declared.notation)
        self._exits[None].add(Setting(base, *CLEARED_WORD.under(base, declared.word_size, declared.complement)))
        jumps = (line for line, each in enumerate(memory.lines) if each.op.shape in (Shape.JUMP, Shape.CALL))
        targets = set(map(memory.target, jumps))
        self._enter(memory.next(0), *(label for label in self._labels if label not in targets))
        for line in self._labels:
            if not self.settings[line]:
                self._enter(line)

    def _enter(self, *lines: int) -> None:
        self._callers[None].update(_Visit(line, Setting(None, None)) for line in lines)
        starts = [_Visit(line, setting) for line in lines for setting in self._exits[None]]
        for line, setting, _ in reach(starts, self._successors):
            self.settings[line].add(setting)

    def _successors(self, point: _Visit) -> Iterator[_Visit]:
        point = point._replace(setting=self._after(point.line, point.setting))
        memory, (line, setting, routine) = self._memory, point
        op, onward = memory.lines[line].op, point._replace(line=memory.next(line))
        if not line or op.shape is Shape.RETURN:
            yield from self._leave(routine, setting)
        elif op.shape is Shape.JUMP:
            yield from (point._replace(line=target) for target in self._targets(line))
        elif op.shape is Shape.CALL:
            for called in ((target, setting) for target in self._targets(line)):
                self._callers[called].add(onward)
                yield _Visit(*called, called)
                yield from (onward._replace(setting=left) for left in self._exits[called])
        else:
            yield onward
            if op.may_skip:
                yield point._replace(line=memory.skip(line))
            if op.shape is Shape.STOP:
                yield from self._leave(None, setting)

    def _leave(self, routine: object, setting: Setting) -> list[_Visit]:
        self._exits[routine].add(setting)
        return [caller._replace(setting=setting) for caller in self._callers[routine]]

    def _targets(self, line: int) -> list[int]:
        operand, target = self._memory.lines[line].operand, self._memory.target(line)
        return self._labels if operand and operand.indirect else [target] if target else []

    def _after(self, line: int, setting: Setting) -> Setting:
        op = self._memory.lines[line].op
        if notation := self._switches.get(line) or op.notation:
            base = base_of(notation)
            return setting._replace(base=base, word_size=FLOAT_BITS if base == "FLOAT" else setting.word_size)
        if op.name in COMPLEMENTS:
            return setting._replace(complement=op.name)
        if op.name == "WSIZE" and setting.base != "FLOAT":
            size = self._number_before(line, setting.base)
            return setting._replace(word_size=None if size is None or size > LARGEST_WORD else size or LARGEST_WORD)
        return setting

    def _number_before(self, line: int, base: str | None) -> int | None:
        """The number that is keyed just before a line, if that is sure."""
        above = self._memory.lines[line - 1 :: -1]
        keys = list(takewhile(lambda each: each.op.shape in (Shape.DIGIT, Shape.NUMBER), above))
        if not keys or above[len(keys)].op.may_skip:
            return None
        numeral = "".join(str(key.operand.value) if key.operand else key.op.name for key in reversed(keys))
        value = value_of(numeral)
        return read_digits(numeral, base or "BIN") if value is None else abs(value)
