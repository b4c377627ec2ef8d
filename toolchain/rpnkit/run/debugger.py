"""Stepping, breakpoints and watches. The debugger only ever suspends a run, so using it changes no result."""

from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

from rpnkit.diagnostics import Error, failure
from rpnkit.ops import Shape
from rpnkit.run.history import History, Snapshot
from rpnkit.run.runner import Runner

_STEPS_BETWEEN_MARKS = 2000
_PATIENCE = 20_000  # lines without a pause, after which a run that nobody watches goes at full speed


class Change(NamedTuple):
    name: str
    before: Decimal | str
    after: Decimal | str


class Breakpoint(NamedTuple):
    place: str = ""  # as it was written, so that it can be found again in a new version of the program
    condition: str = ""
    value: Callable[[], object] = lambda: True  # of the condition


class _Pause(Exception):
    """The program has something to show, in the middle of a slice at full speed."""


class Debugger:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.history = History(runner)
        self.breakpoints: dict[int, Breakpoint] = {}  # by position
        self.watches: dict[str, Decimal | str] = {}  # what to peek at -> its last value
        self.on_line: Callable[[int], None] | None = None  # as the runner's, which the debugger takes for itself
        self.counts: Counter[int] = Counter()  # how often each position ran
        self.cycles: Counter[int] = Counter()  # of the real machine, for those runs
        self.counts_all = False  # even at the cost of speed
        self.uncounted = 0  # steps taken at full speed

        # Why the last run was suspended, if not by a step, the step limit or `Runner.stopping`.
        self.hit: int | None = None
        self.changes: list[Change] = []
        self.unpressed: Sequence[str] = ()

        self._done: Callable[[int], bool] | None = None  # takes the position of the line that has just run
        self._line_began = 0  # on the clock
        self._quiet = 0  # lines since the run began, or last showed something

    def press(self, items: Sequence[str]) -> None:
        """Press keys as `Runner.press` does. If a run is suspended, the items after it are left in `unpressed`."""
        runner = self.runner
        for done, item in enumerate(items, 1):
            for key in runner.keyboard.keys_for([item]):
                resumes = runner.running and key.op.shape is Shape.STOP
                self._line_began = runner.engine.clock.cycles
                runner.key_in(key)
                if not resumes and (position := runner.engine.single_stepped) is not None:
                    self._record(position)
                self._go(None, from_key=not resumes)
            if runner.running or runner.stopping:
                self.unpressed = items[done:]
                return

    def step(self, lines: int = 1) -> None:
        left = iter(range(lines - 1, -1, -1))
        self._start()
        self._go(lambda _: not next(left))

    def step_over(self) -> None:
        """Run one line, and all that it calls."""
        self._start()
        self._go_until_depth(self.runner.engine.depth)

    def step_out(self) -> None:
        """Run until the present subroutine returns. Outside any, run until the program stops."""
        self._start()
        self._go_until_depth(self.runner.engine.depth - 1)

    def resume(self) -> None:
        self._start()
        self._go(None)

    def back(self, lines: int = 1) -> int:
        self.forget_reasons()
        return self.history.back(lines)

    def watch(self, name: str) -> None:
        self.watches[name] = self.runner.peek(name)

    def watched_values(self) -> dict[str, Decimal | str]:
        return {name: self._watched(name) for name in self.watches}

    def forget_program(self) -> None:
        """Drop all that belongs to the program's positions, because another has been loaded."""
        self.history, self.breakpoints = History(self.runner), {}
        self.forget_counts()

    def forget_counts(self) -> None:
        self.counts, self.cycles, self.uncounted = Counter(), Counter(), 0

    def forget_reasons(self) -> None:
        self.hit, self.changes, self.unpressed = None, [], ()

    def _start(self) -> None:
        """Press R/S unless a run is suspended; twice if the first only dismisses an error."""
        runner = self.runner
        if runner.running:
            return
        before = Snapshot.of(runner)
        for key in runner.keys_of(["R/S"] * 2):
            runner.key_in(key)
        if not runner.running:
            before.restore(runner)
            raise failure("R/S would not start the program now", fix="leave program mode, or switch the calculator on")

    def _go_until_depth(self, wanted: int) -> None:
        engine, behaviour = self.runner.engine, self.runner.machine.behaviour
        forgetful_depth = behaviour.return_depth if behaviour and behaviour.forgets_oldest_return else None
        depth = engine.depth

        def has_returned(position: int) -> bool:
            nonlocal depth, wanted
            if depth == forgetful_depth and self.runner.places.shape_at(position) is Shape.CALL:
                wanted -= 1  # the call has pushed the oldest return out
            depth = engine.depth
            return depth <= wanted

        self._go(has_returned)

    def _go(self, done: Callable[[int], bool] | None, from_key: bool = False) -> None:
        runner, show = self.runner, self.runner.engine.show
        self.forget_reasons()
        self._done, self._quiet = done, 0
        if not runner.running:
            return
        self.history.mark()
        self.watches = self.watched_values()
        if from_key and self._breaks(came_from=None):
            return

        def note_and_show(text: str) -> None:
            self._quiet = 0
            show(text)

        try:
            for budget in runner.slices():
                if self.history.steps_since_mark >= _STEPS_BETWEEN_MARKS:
                    self.history.mark()
                if not self._hurry(budget):
                    runner.on_line, runner.engine.show = self._after_line, note_and_show
                    self._line_began = runner.engine.clock.cycles
                    runner.run(budget)
        finally:
            runner.on_line, runner.engine.show, runner.stopping = None, show, False

    def _hurry(self, budget: int) -> bool:
        """Run a slice at full speed if nobody needs its lines. One that pauses or fails is undone, to be stepped."""
        runner, steps = self.runner, self.runner.steps
        watched = self._done or self.breakpoints or self.watches or self.on_line or self.counts_all
        if watched or self._quiet < _PATIENCE:
            return False
        runner.on_line, runner.engine.show = None, _refuse_pause
        try:
            self.uncounted += runner.run(budget)
        except (_Pause, Error):
            self.history.return_to(steps)
            self._quiet = 0
        return self._quiet > 0

    def _record(self, position: int) -> None:
        now = self.runner.engine.clock.cycles
        self.counts[position] += 1
        self.cycles[position] += now - self._line_began
        self._line_began = now
        if self.on_line:
            self.on_line(position)

    def _after_line(self, position: int) -> None:
        runner = self.runner
        self._quiet += 1
        self._record(position)
        for name, before in self.watches.items():
            if (after := self._watched(name)) != before:
                self.changes.append(Change(name, before, after))
        if self._breaks(came_from=position) or self.changes or (self._done and self._done(position)):
            runner.stopping = True

    def _watched(self, name: str) -> Decimal | str:
        try:
            return self.runner.peek(name)
        except Error:  # a local that does not exist at this line keeps its last value
            return self.watches[name]

    def _breaks(self, came_from: int | None) -> bool:
        """A jump may land just past its label, which then counts as reached."""
        if not self.breakpoints or not self.runner.running:
            return False
        position = self.runner.engine.position
        label = position - 1
        if self._holds_at(position):
            self.hit = position
        elif came_from != label and self.runner.places.shape_at(label) is Shape.LABEL and self._holds_at(label):
            self.hit = label
        return self.hit is not None

    def _holds_at(self, position: int) -> bool:
        try:
            return position in self.breakpoints and bool(self.breakpoints[position].value())
        except Error as error:  # stopping is safer than passing the place by
            self.runner.engine.warn(error.diagnostics[0].message)
            return True


def _refuse_pause(text: str) -> None:
    raise _Pause
