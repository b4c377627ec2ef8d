"""Shows the progress of a long run on a terminal, and handles Ctrl-C."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic, sleep

from rpnkit.cli.command import tell
from rpnkit.diagnostics import Diagnostic, duration, plural, printable
from rpnkit.machines import machine_named
from rpnkit.run.runner import Runner

_QUIET_SECONDS = 1.5
_REFRESH_SECONDS = 0.2
_NAP_SECONDS = 0.02
_WIDEST = 78


class RunMonitor:
    """Prints during a run, and stops it on Ctrl-C. The run stops between two lines, so its state stays exact."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.interrupted = False
        self._on_terminal = sys.stderr.isatty()
        self._first_step = runner.steps
        self._first_second = self._due = 0.0
        self._drawn = 0  # columns of progress now on the screen

    @contextmanager
    def watching(self) -> Iterator[None]:
        runner = self.runner
        self.interrupted, self._first_step, self._due = False, runner.steps, monotonic() + _QUIET_SECONDS
        runner.on_slice = self._after_slice
        self._first_second = runner.engine.clock.working_seconds
        if runner.pace:
            runner.pace.restart()
        usual = signal.signal(signal.SIGINT, self._interrupt)
        try:
            yield
            self._keep_pace()
        finally:
            signal.signal(signal.SIGINT, usual)
            runner.on_slice, runner.stopping = None, False
            self.make_way()

    @contextmanager
    def watching_script(self) -> Iterator[None]:
        """Like `watching`, but Ctrl-C also ends the command."""
        with self.watching():
            yield
        if self.interrupted:
            from rpnkit.cli.views import stack_line

            self.say_aside(f"interrupted at {self.runner.where_in_full()}, after {self._steps()}")
            self.say_aside(stack_line(self.runner))
            raise KeyboardInterrupt

    def say(self, text: str) -> None:
        self.make_way()
        print(printable(text))

    def say_aside(self, text: str) -> None:
        """Print on standard error. Results are flushed first, in case both streams go to one place."""
        self.make_way()
        sys.stdout.flush()
        print(printable(text), file=sys.stderr)

    def warn(self, text: str) -> None:
        self.make_way()
        tell([Diagnostic("warning", text)])

    def tell_failure(self) -> None:
        """If a line of the program has just caused an error on the calculator, say which."""
        if note := self.runner.take_failure():
            self.make_way()
            tell([note])

    def wait(self, seconds: float) -> None:
        """Sleep for that long, or until Ctrl-C."""
        end = monotonic() + seconds
        while not self.interrupted and monotonic() < end:
            sleep(_NAP_SECONDS)
        self._due = monotonic() + _QUIET_SECONDS

    @property
    def seconds(self) -> float:
        """How long the real machine would have worked since `watching` began."""
        return max(self.runner.engine.clock.working_seconds - self._first_second, 0.0)

    def time_in_words(self) -> str:
        """A version with a faster processor is timed as the original."""
        return f"{duration(self.seconds)} on a real {machine_named(self.runner.machine.base).title}"

    def make_way(self) -> None:
        if self._drawn:
            self._write("")
            print(end="\r", file=sys.stderr, flush=True)

    def _interrupt(self, number: int, frame: object) -> None:
        self.interrupted = self.runner.stopping = True
        self._drawn += len("^C") * self._on_terminal

    def _keep_pace(self) -> None:
        while self.runner.pace and not self.interrupted and (lead := self.runner.pace.lead()):
            sys.stdout.flush()
            sleep(min(lead, _NAP_SECONDS))

    def _after_slice(self) -> None:
        self._keep_pace()
        if self._on_terminal and self.runner.running and monotonic() >= self._due:
            progress = f"running at {self.runner.where()}, after {self._steps()}; Ctrl-C stops"
            self._write(printable(progress)[:_WIDEST])
            self._due = monotonic() + _REFRESH_SECONDS

    def _write(self, text: str) -> None:
        print(end=f"\r{text:{self._drawn}}", file=sys.stderr, flush=True)
        self._drawn = len(text)

    def _steps(self) -> str:
        return plural(self.runner.steps - self._first_step, "step")
