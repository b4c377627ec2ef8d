"""Lets the debugger step backwards: it restores a snapshot of the calculator, and replays the run from there."""

from collections import deque
from copy import deepcopy
from typing import Any, NamedTuple

from rpnkit.engine.clock import ClockReading
from rpnkit.program import Program
from rpnkit.run.runner import Runner

MOST_SNAPSHOTS = 500


class Snapshot(NamedTuple):
    program: Program
    state: Any
    steps: int
    time: ClockReading

    @classmethod
    def of(cls, runner: Runner) -> "Snapshot":
        return cls(runner.engine.program, deepcopy(runner.engine.state), runner.steps, runner.engine.clock.read())

    def restore(self, runner: Runner) -> None:
        runner.engine.restore(self.program, deepcopy(self.state))
        runner.engine.clock.set(self.time)
        runner.steps = self.steps


class History:
    """Recent snapshots. Call `mark` now and then during a run, and at its start, since keys are not replayed."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._marks: deque[Snapshot] = deque(maxlen=MOST_SNAPSHOTS)

    @property
    def steps_since_mark(self) -> int:
        return self._runner.steps - self._marks[-1].steps

    def mark(self) -> None:
        if self._marks and not self.steps_since_mark:
            self._marks.pop()
        self._marks.append(Snapshot.of(self._runner))

    def back(self, lines: int) -> int:
        """Take back that many lines, or as many as are remembered, and say how many."""
        left = lines
        while left and self._marks:
            # One line may count as many steps, so note where each began.
            starts = self.return_to(self._runner.steps) if self.steps_since_mark else []
            if taken := min(left, len(starts)):
                self.return_to(starts[-taken])
            if left := left - taken:
                self._marks.pop()
        return lines - left

    def return_to(self, steps: int) -> list[int]:
        """Replay silently from the last mark up to that count of steps, and give the count at each line's start."""
        runner, engine, starts = self._runner, self._runner.engine, []
        self._marks[-1].restore(runner)
        sinks = engine.show, engine.warn
        engine.show = engine.warn = lambda text: None
        try:
            while runner.steps < steps and runner.running:
                starts.append(runner.steps)
                runner.steps += engine.run(1)
        finally:
            engine.show, engine.warn = sinks
        return starts
