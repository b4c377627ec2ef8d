"""Presses the keys that come from -k or from a pipe, and prints the displays."""

import io
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from rpnkit.cli.monitor import RunMonitor
from rpnkit.diagnostics import Error, Span, failure
from rpnkit.disk import STANDARD_INPUT
from rpnkit.engine.base import Printed
from rpnkit.files import File
from rpnkit.run.runner import Runner

if TYPE_CHECKING:
    from rpnkit.cli.console import Console

LONGEST_LINE = 100_000
_PAUSES_HELD = 1000


class Plain:
    """Pauses and displays, one a line."""

    def __init__(self, monitor: RunMonitor, timed: bool) -> None:
        self._monitor, self._timed = monitor, timed
        self.say = monitor.say  # takes what the debugger says

    def pause(self, text: str) -> None:
        self._monitor.say(text if isinstance(text, Printed) else text.strip())

    def end(self, display: str, wanted: bool) -> None:
        if wanted:
            self.pause(display)
        if wanted and self._timed:
            self._monitor.say_aside(self._monitor.time_in_words())

    def fail(self, display: str, cause: str) -> None:
        """The pauses are out already."""


class Json(Plain):
    """An object for each line of keys. A long one is written as it grows, so that memory stays flat."""

    def __init__(self, monitor: RunMonitor, timed: bool) -> None:
        from json import dumps

        super().__init__(monitor, timed)
        self.say, self._quoted = monitor.say_aside, dumps
        self._held: list[str] = []
        self._printed: list[str] = []
        self._begun = False

    def pause(self, text: str) -> None:
        if len(self._held) == _PAUSES_HELD:
            self._write("")
        self._held.append(self._quoted(text.strip()))
        if isinstance(text, Printed):
            self._printed.append(text)

    def end(self, display: str, wanted: bool) -> None:
        self._close(display, f', "seconds": {self._monitor.seconds:.2f}' * self._timed)

    def fail(self, display: str, cause: str) -> None:
        if self._held:
            self._close(display, f', "error": {self._quoted(cause)}')

    def _close(self, display: str, more: str) -> None:
        printed = f', "printed": {self._quoted(self._printed)}' * bool(self._printed)
        self._write(f'], "display": {self._quoted(display.strip())}{printed}{more}}}\n')
        self._begun, self._printed = False, []

    def _write(self, after: str) -> None:
        self._monitor.make_way()
        sys.stdout.write((", " if self._begun else '{"shown": [') + ", ".join(self._held) + after)
        self._held, self._begun = [], True


class Script:
    def __init__(self, runner: Runner, as_json: bool, timed: bool) -> None:
        self.runner = runner
        self.monitor = RunMonitor(runner)
        self.output = (Json if as_json else Plain)(self.monitor, timed)
        self.console: Console | None = None
        runner.engine.show, runner.engine.warn = self.output.pause, self.monitor.warn

    def debug(self) -> "Console":
        """Run under the debugger, which plain keys are spared."""
        from rpnkit.cli.console import Console

        self.console = Console(self.runner, self.output.say, self.monitor.say_aside)
        return self.console

    def play(self, lines: Iterable[Span]) -> None:
        engine = self.runner.engine
        for line in lines:
            try:
                with self.monitor.watching_script():
                    moved = self._enter(line)
            except (Error, KeyboardInterrupt) as end:
                cause = end.diagnostics[0].message if isinstance(end, Error) else "interrupted"
                self.output.fail(engine.display, cause)
                raise
            self.output.end(engine.display, moved)
            self.monitor.tell_failure()
            sys.stdout.flush()
            if self.console and self.console.finished:
                return

    def _enter(self, line: Span) -> bool:
        """Whether the display is due."""
        if not self.console:
            self.runner.press(self.runner.split(line.text, line.file, line.line))
            return True
        if (moved := self.console.enter(line)) and not self.monitor.interrupted:
            for text in self.console.why_suspended():
                self.output.say(text)
        return moved


def piped_lines() -> Iterator[Span]:
    """Each line as soon as it has come, so that another program can play."""
    stream = sys.stdin
    if not isinstance(stream, io.TextIOWrapper):
        return
    encoding = File(STANDARD_INPUT, stream.buffer.peek()).encoding.replace("ascii", "utf-8")  # more may follow
    stream.reconfigure(encoding=encoding, errors="replace", newline=None)
    for number, text in enumerate(iter(lambda: stream.readline(LONGEST_LINE + 1), ""), 1):
        if len(text) > LONGEST_LINE:
            raise failure(f"this line is over the limit of {LONGEST_LINE:,} characters", Span(STANDARD_INPUT, number))
        yield Span(STANDARD_INPUT, number, text=text.rstrip("\n"))
