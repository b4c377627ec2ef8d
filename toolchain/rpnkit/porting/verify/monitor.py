"""Watches each line of the original during the check: for branches, limits and broken assumptions."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import Decimal
from itertools import pairwise
from typing import Any

from rpnkit.codegen.context import behaviour_of
from rpnkit.codegen.rules import NO_ERROR, PLAIN_CONTROL, POSITIVE_BASES, WHOLE_COUNTERS, WHOLE_COUNTS, WHOLE_FACTORIALS
from rpnkit.codegen.virtual import is_computed_jump, register_of
from rpnkit.diagnostics import Error
from rpnkit.engine.solver_tasks import Integrating, Solving
from rpnkit.engine.state import Failure
from rpnkit.engine.statistics import read_sums
from rpnkit.ops import MONEY, OPS, Shape
from rpnkit.porting.indexes import goes_through_index, within
from rpnkit.porting.job import starts_a_run
from rpnkit.porting.library import (
    CERTAIN_INTEGRALS,
    SMALL_ANGLES,
    SMALL_DOUBTS,
    SMALL_TANGENTS,
    STEADY_FUNCTIONS,
    USUAL_RATES,
    has_routines,
)
from rpnkit.porting.verify.compare import Observation, at_the_limit
from rpnkit.porting.verify.inputs import LARGEST_INPUT, ORDINARY, Script
from rpnkit.porting.verify.lockstep import Lockstep
from rpnkit.program import Instruction, Operand
from rpnkit.target.behaviour import Fault

# No rule makes these assumptions. A verdict gets one if a run that breaks it comes out differently.
SPREAD_DATA = "for statistics of values that are not all the same"
_NO_JUMP_OUT = "if you key no GTO while it waits inside a subroutine"
_NO_ERROR_ON_EITHER = "for inputs that give no error on either machine"
_NOT_JOINED = "if no number that you key is meant to run on into the program's digits"
_NOTHING_PENDING = "if you start at no label while an operation is pending"
ON_DEMAND = (NO_ERROR, SPREAD_DATA, _NO_JUMP_OUT, _NO_ERROR_ON_EITHER, _NOT_JOINED, _NOTHING_PENDING)

_STOPS = (Shape.STOP, Shape.RETURN, Shape.END)
_SMALLEST = Decimal("1e-99")
_NEARLY_ONE = Decimal("0.99999999")
_PROBES = [side * Decimal("0.7") ** step for step in range(20) for side in (2, -2)]  # ever closer to a root
_NOTHING = Instruction(OPS["NOP"])
_DIVIDING_BY_THE_SPREAD = ("L.R.", "R", "YHAT", "estimate y with r", "estimate x with r")
_MAY_OVERFLOW_A_REGISTER = ("STO*", "STO+", "STO-")
# Here an older machine refuses arguments that a newer one takes.
_STRICTER_ON_OLD_MACHINES = {"->H", "->HMS", "SDEV", "L.R.", "R", "YHAT"}
_STRICTER_ON_OLD_MACHINES |= {"deviation of x", "deviation in place", "estimate y with r"}


def _is_whole(value: Decimal) -> bool:
    return value >= 0 and value == value.to_integral_value()


def _is_count(value: Decimal) -> bool:
    return _is_whole(value - 1)


def _is_steady(samples: dict[Decimal, Decimal]) -> bool:
    """Points that lie within the rounding noise of each other do not count."""
    pairs = pairwise(sorted(samples.items()))
    return len({fa < fb for (a, fa), (b, fb) in pairs if (b - a) * 10**6 > abs(a)}) < 2


# What rules assume about an op: the words, the register to test before it runs (None for its own), and the test.
_ASSUMED: dict[str, tuple[str, str | None, Callable[[Decimal], bool]]] = {
    **dict.fromkeys(("DSE", "DSZ"), (WHOLE_COUNTS, None, _is_count)),
    "ISZ": (WHOLE_COUNTS, None, lambda count: count >= 0),
    "ISG": (PLAIN_CONTROL, None, lambda control: _is_whole(control.scaleb(3))),
    "X!": (WHOLE_FACTORIALS, "X", _is_whole),
    "Y^X": (POSITIVE_BASES, "Y", lambda base: base > 0),
    **dict.fromkeys(("SIN", "COS", "TAN"), (SMALL_ANGLES, "X", lambda angle: abs(angle) <= 10_000)),
    "ATAN": (SMALL_TANGENTS, "X", lambda tangent: abs(tangent) <= 10**40),
    **dict.fromkeys(("->R", "P/R"), (SMALL_ANGLES, "Y", lambda angle: abs(angle) <= 10_000)),
    **{str(key): (USUAL_RATES, "I", lambda rate: not rate or 1 <= rate * 100 <= 10_000) for _, key in MONEY},
}


def concerns(assumption: str, lines: Iterable[Instruction]) -> bool:
    """False if it is about a key that these lines never use: then only the port's own routines rely on it."""
    keys = {name for name, (words, _, _) in _ASSUMED.items() if words == assumption}
    return not keys or any(keys.intersection(line.op.name.split()) for line in lines)


def is_branch(line: Instruction) -> bool:
    return line.op.may_skip and line.op.name != "SOLVE"


class Monitor:
    """Follows one script, and watches what is the same on every machine."""

    def __init__(self, pair: Lockstep, script: Script) -> None:
        self.pair, self.script, self.job = pair, script, pair.keymap.job
        self.lines = self.job.image.program.instructions
        self.engine: Any = pair.original.engine
        self.branches: set[tuple[int, int]] = set()  # each from a position to the next
        self.broken: dict[str, None] = {}  # the assumptions
        self.broken_by_itself: set[str] = set()  # those broken by a value that is not just a cleared register
        self.left_bounds = False  # so that what follows is not compared
        self.last_line = 0  # on which the original stopped; 0 if it ran off the end or went to line 0
        pair.original.on_line, pair.on_key = self._after_line, self._after_key

    def after_run(self, one: Observation, other: Observation) -> bool:
        """Note the errors. False if the run is not to be compared, since it met a limit of either machine."""
        self._expect(NO_ERROR, not one.failed)
        return self.job.same_machine or not (self.left_bounds or any(map(at_the_limit, one.values.values())))

    def look_closer(self) -> None:
        """After a run that differs, test the assumptions that would be too slow to test each time."""

    def _line_at(self, position: int) -> Instruction:
        return self.lines[position] if 0 <= position < len(self.lines) else _NOTHING

    def _after_key(self, key: Instruction) -> None:
        self._look_ahead()

    def _after_line(self, position: int) -> None:
        line = self._line_at(position)
        self.last_line = position + 1 if line.op.shape in _STOPS or line.op.name == "PROMPT" else 0
        if is_branch(line) and not self.engine.error:
            self.branches.add((position, self.engine.position))
        self._look_ahead()

    def _look_ahead(self) -> None:
        if self.engine.state.running and not self.job.same_machine:
            self._before_line(self._line_at(self.engine.position))

    def _before_line(self, line: Instruction) -> None:
        if (reach := self.job.options.indexes) and goes_through_index(line.operand):
            index = self.engine.peek(self.job.source.spell_register(register_of(line.operand) or 0))
            self._expect(within(reach), isinstance(index, Decimal) and index >= 0 and int(index) in reach)

    def _expect(self, assumption: str, holds: bool) -> None:
        if not holds:
            self.broken[assumption] = None


class StackMonitor(Monitor):
    """For an original on an RPN machine."""

    def __init__(self, pair: Lockstep, script: Script) -> None:
        super().__init__(pair, script)
        self._function: Operand | None = None  # of the last SOLVE
        self._estimates: tuple[Decimal, ...] = ()
        self._samples: dict[Decimal, Decimal] = {}  # of that function
        self._stored: set[object] = set()
        self._was_in_a_call = self._was_integrating = False

    def after_run(self, one: Observation, other: Observation) -> bool:
        if other.failed and not self.job.target.behaviour and self._port_underflowed():
            return False
        return super().after_run(one, other) and not (one.failed and not other.failed and self._met_a_limit())

    def look_closer(self) -> None:
        """The port's search for a root takes another way, so try the function around the points of the original's."""
        if not self._function or not has_routines(self.pair.keymap.output):
            return
        *tried, root = *self._estimates, *self._samples
        runner, reach = self.pair.original, max(abs(point - root) for point in (*tried, root + 1))
        runner.on_line = None
        for point in (root + reach * share for share in _PROBES):
            with suppress(Error):
                runner.press(["CLX"])  # there may be an error to clear
                for level in "XYZT":
                    runner.poke(level, point)
                runner.press([self.job.keys_to_start(self._function)[0]])
                self._samples |= {} if self.engine.error else {point: self.engine.state.x}
        self._expect(STEADY_FUNCTIONS, _is_steady(self._samples))

    def _after_key(self, key: Instruction) -> None:
        self._expect(_NO_JUMP_OUT, not (self._was_in_a_call and key.op.shape is Shape.JUMP))
        self._was_in_a_call = bool(self.engine.state.returns)
        super()._after_key(key)

    def _before_line(self, line: Instruction) -> None:
        super()._before_line(line)
        name, state = line.op.name, self.engine.state
        if name in _ASSUMED or name in _DIVIDING_BY_THE_SPREAD or is_computed_jump(line.operand):
            with suppress(Failure):  # the line is about to fail in the same way
                self._test_assumptions(line)
        elif line.op.shape is Shape.STORE:
            self._stored.add(line.operand)
        elif name == "SOLVE" and isinstance(state.y, Decimal) and isinstance(state.x, Decimal):
            self._function, self._estimates, self._samples = line.operand, (state.y, state.x), {}

    def _test_assumptions(self, line: Instruction) -> None:
        engine = self.engine
        if is_computed_jump(line.operand):
            self._before_computed_jump(engine.number(engine.read(register_of(line.operand))))
        elif line.op.name in _DIVIDING_BY_THE_SPREAD:
            n, x, xx, y, yy, _ = read_sums(engine)
            self._expect(SPREAD_DATA, x * x < n * xx * _NEARLY_ONE and y * y < n * yy * _NEARLY_ONE)
        else:
            words, register, holds = _ASSUMED[line.op.name]
            if not holds(value := engine.number(engine.read(register or engine.address(line.operand)))):
                broken = [words, *[WHOLE_COUNTERS] * (line.op.name == "DSE" and not _is_whole(abs(value)))]
                self.broken |= dict.fromkeys(broken)
                is_own = line.operand in self._stored or (words in (WHOLE_FACTORIALS, POSITIVE_BASES) and value)
                self.broken_by_itself |= {*broken} if is_own else set()

    def _before_computed_jump(self, index: Decimal) -> None:
        if behaviour_of(self.job.source).negative_index and index < 0 and self.pair.keymap.output.has_computed_jump:
            self.left_bounds = True
            is_keyed = any(item.startswith("-") or item == "CHS" for turn in self.script for item in turn)
            if not is_keyed and _is_whole(-index) and -index <= len(self.lines):
                cause = "it jumps by a computed line number, and the lines will move"
                raise self.job.refusal(cause, self.engine.position + 1)

    def _after_line(self, position: int) -> None:
        state = self.engine.state
        self.left_bounds |= at_the_limit(state.x) and not self.job.same_machine
        if state.returns or self._was_in_a_call:
            self._follow_tasks()
        self._was_in_a_call = bool(state.returns)
        super()._after_line(position)

    def _follow_tasks(self) -> None:
        state = self.engine.state
        search = next((task.search for task in state.returns if isinstance(task, Solving)), None)
        if search and search.fb is not None and (search.has_turned_back or search.b not in self._samples):
            self._samples[search.b] = search.fb
            self._expect(STEADY_FUNCTIONS, not search.has_turned_back and _is_steady(self._samples))
        is_integrating = any(isinstance(task, Integrating) for task in state.returns)
        if self._was_integrating and not is_integrating:
            self._expect(CERTAIN_INTEGRALS, state.y * 10_000 < abs(state.x))
            self._expect(SMALL_DOUBTS, state.y * 10_000 < 1)
        self._was_integrating = is_integrating

    def _met_a_limit(self) -> bool:
        """Whether the original's error comes from its own machine, and not from the mathematics."""
        messages, line = behaviour_of(self.job.source).messages, self.engine.lines[self.engine.state.pc]
        if self.engine.current is None or line.op.name in _STRICTER_ON_OLD_MACHINES or line.op.shape is Shape.CALL:
            return True
        if (line.operand and line.operand.indirect) or line.op.name in _MAY_OVERFLOW_A_REGISTER:
            return True
        overflows = {messages.get(fault) for fault in (Fault.OVERFLOW, Fault.REGISTER_OVERFLOW, Fault.NO_REGISTER)}
        return self.engine.state.message in overflows - {messages[Fault.DOMAIN]}

    def _port_underflowed(self) -> bool:
        """Whether the TI-59's error is an underflow, which an HP machine turns into zero."""
        x = self.pair.port.peek("X")
        return isinstance(x, Decimal) and x.copy_abs() == _SMALLEST


class AlgebraicMonitor(Monitor):
    """For an original on a machine without a stack, where numbers and operations can stay open across a stop."""

    _is_keying = False  # the user has keyed a number, and nothing has ended it yet
    _left_pending = _left_a_number = False  # at the last stop

    def after_run(self, one: Observation, other: Observation) -> bool:
        state = self.engine.state
        self._left_pending, self._left_a_number = bool(state.pending), bool(state.entry and self.engine.peek("X"))
        self._expect(_NO_ERROR_ON_EITHER, not (one.failed or other.failed))
        return super().after_run(one, other)

    def _after_key(self, key: Instruction) -> None:
        is_digit = key.op.shape is Shape.DIGIT
        self._expect(_NOTHING_PENDING, not self._left_pending or is_digit or key.op.shape in (Shape.STOP, Shape.SIGN))
        self._expect(_NOT_JOINED, not (self._left_a_number and is_digit))
        self._left_a_number = False
        if starts_a_run(key):  # its input is the display, which an earlier run may have left
            self._expect(ORDINARY, abs(self.engine.peek("X")) <= LARGEST_INPUT)
        elif key.op.shape is not Shape.SIGN:
            self._is_keying = is_digit
        super()._after_key(key)

    def _before_line(self, line: Instruction) -> None:
        super()._before_line(line)
        if counter := re.search(r"DSZ (\d+)", line.op.name):
            self._expect(WHOLE_COUNTS, _is_count(self.engine.peek(counter[1])))
        if line.op.shape not in (Shape.LABEL, Shape.NOTHING, Shape.ANGLE):
            self._expect(_NOT_JOINED, not (self._is_keying and (line.op.shape is Shape.DIGIT or line.op.name == "CE")))
            self._is_keying = False
        self._expect(_NO_ERROR_ON_EITHER, not self.engine.state.error)
