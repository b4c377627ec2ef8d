"""One calculator behind a page. It runs only while the page asks it to, a moment at a time."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rpnkit.diagnostics import Diagnostic, Error
from rpnkit.engine.base import Printed
from rpnkit.engine.keycode_keypad import keypad_for
from rpnkit.engine.keypad import MODE_SWITCH, Keys
from rpnkit.ops import Shape
from rpnkit.program import Instruction
from rpnkit.run.history import Snapshot
from rpnkit.run.pace import Pace
from rpnkit.run.runner import Runner

PAUSE = 1.0  # seconds that a pause stays in the display
_MOMENT = 0.04  # seconds of running between two looks at the keyboard
_BLINK = 0.15  # seconds that are too short to show as work
_MOST_SHOWN = 200


class Session:
    def __init__(self, runner: Runner) -> None:
        self.runner, self.engine = runner, runner.engine
        self.keypad = keypad_for(self.engine)
        self.shown: deque[str] = deque(maxlen=_MOST_SHOWN)  # all that was paused on
        self.messages: list[Diagnostic] = []  # since the last key
        self._pauses: deque[str] = deque(maxlen=_MOST_SHOWN)  # the first is in the display
        self._pause_ends = 0.0
        self._is_listening = False  # in a pause during which the keyboard works
        self.is_used = False  # whether it may hold more than loading its program gives
        self._began = self.engine.clock.working_seconds
        self._fresh = Snapshot.of(runner)
        self.engine.show, self.engine.warn = self._show, self._warn

    @property
    def pause(self) -> str | None:
        return self._pauses[0] if self._pauses else None

    @property
    def is_working(self) -> bool:
        """Whether a program runs, or the real machine would still be busy with a key."""
        return self.runner.running or self.lead > _BLINK

    @property
    def next_look(self) -> float | None:
        """The seconds after which to `advance` again; None if nothing will happen without a key."""
        if self._pauses:
            return min(max(self._pause_ends - time.monotonic(), 0), _BLINK)
        return min(self.lead, _BLINK) if self.is_working else None

    @property
    def seconds(self) -> float:
        """What the real machine would have needed since the last key that did not stop a run."""
        return max(self.engine.clock.working_seconds - self._began, 0)

    def press(self, key: str) -> None:
        with self._reporting():
            if not self.runner.running:
                self._pauses.clear()
                self._carry_out(self.keypad.press(key))
            elif self._is_listening and key not in ("R/S", MODE_SWITCH):
                self._press_during_pause(key)
            elif self.keypad.stops_a_run(key):
                self.stop()
                if key in (MODE_SWITCH, "ON"):
                    self._carry_out(self.keypad.press(key))

    def type(self, character: str) -> Keys:
        """Press what a key of the computer stands for, and say which keys that took."""
        keys = self.keypad.typed(character)
        if self.runner.running and not self._is_listening:  # the first may stop the run, and the rest lack their shift
            keys = keys[:1]
        for key in keys:
            self.press(key)
        return keys

    def command(self, name: str) -> None:
        """SST or R/S, whatever has been half keyed. Either stops a running program, and neither becomes a line."""
        with self._reporting():
            was_running = self.runner.running
            self.stop()
            if not was_running:
                if name == "R/S":
                    self.engine.leave_program_mode()
                self._carry_out(self.runner.keys_of([name]))

    def reset(self) -> None:
        """Back to the moment of loading."""
        self.stop()
        self._fresh.restore(self.runner)
        self._began = self.engine.clock.working_seconds
        self.shown.clear()
        self.messages.clear()

    def advance(self) -> None:
        """Let time pass: end a pause that has been seen for long enough, and run to the next."""
        if self._pauses and time.monotonic() >= self._pause_ends:
            self._pauses.popleft()
            self._pause_ends, self._is_listening = time.monotonic() + self._pause_length(), False
        deadline = time.monotonic() + _MOMENT
        try:
            while self.runner.running and not self._pauses and time.monotonic() < deadline and not self.lead:
                self._step()
            if note := self.runner.take_failure():
                self.messages.append(note)
        except Error as error:
            self._fail(error)

    @property
    def real_speed(self) -> bool:
        return self.runner.pace is not None

    @real_speed.setter
    def real_speed(self, on: bool) -> None:
        self.runner.pace = (self.runner.pace or Pace(self.engine.clock)) if on else None

    @property
    def lead(self) -> float:
        """At the real speed, the seconds that the real machine would still need to come this far."""
        return self.runner.pace.lead() if self.runner.pace else 0.0

    def _pause_length(self) -> float:
        """At the real speed, a line's pauses share its time."""
        return self.lead / max(len(self._pauses), 1) if self.real_speed else PAUSE

    def _step(self) -> None:
        """One line at a time, so that a pause holds the program where it is."""
        position = self.engine.position
        self.runner.run(1)
        if self._pauses:
            self._pause_ends = time.monotonic() + self._pause_length()
            self._is_listening = self.keypad.face.live_pause and self.runner.places.shape_at(position) is Shape.PAUSE

    def _carry_out(self, instructions: Iterable[Instruction]) -> None:
        for instruction in instructions:
            if not self.runner.running:
                self.engine.press(instruction)

    def _press_during_pause(self, key: str) -> None:
        self.engine.state.running = False
        self._pauses.clear()
        self._carry_out(self.keypad.press(key))
        if not self.engine.state.failed:
            self.engine.state.running = True
            self._hold(self.engine.display)

    def stop(self) -> None:
        if self.runner.running:
            self.engine.halt()
        self.keypad.cancel()
        self._pauses.clear()
        self._is_listening = False

    def _show(self, text: str) -> None:
        if not isinstance(text, Printed):  # paper holds nobody up
            self.shown.append(text)
            self._hold(text)

    def _hold(self, text: str) -> None:
        if not self._pauses:
            self._pause_ends = time.monotonic() + PAUSE
        self._pauses.append(text)

    def _warn(self, text: str) -> None:
        self.messages[:] = [Diagnostic("warning", text)]

    def _fail(self, error: Error) -> None:
        self.stop()
        self.messages[:] = error.diagnostics

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        self.messages.clear()
        self.is_used = True
        if not self.runner.running:
            self._began = self.engine.clock.working_seconds
            if self.runner.pace:
                self.runner.pace.restart()
        try:
            yield
        except Error as error:
            self._fail(error)
