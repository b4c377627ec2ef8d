"""The calculator on a terminal: a prompt for keys and the debugger's commands, and after each the display and stack."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.output import create_output

from rpnkit.cli import views
from rpnkit.cli.command import has_colour, is_command, tell
from rpnkit.cli.completion import Keys
from rpnkit.cli.console import COMMANDS, Console, command_called
from rpnkit.cli.monitor import RunMonitor
from rpnkit.diagnostics import Diagnostic, Error, Span, printable
from rpnkit.engine.base import Printed
from rpnkit.ops import Kind
from rpnkit.program import Program, labels_in
from rpnkit.run.runner import Runner, StepLimit

_DISPLAY_WIDTH = 15
_WIDEST_PROSE = 100
_MOST_ENTRIES = 8
_STYLES = {"display": "1;7", "pause": "7", "title": "1", "aside": "2"}
_WITHOUT_COLON = {"help": ":help", "?": ":help", "quit": ":quit", "exit": ":quit"}
_REPEATED = ("step", "next", "back")  # by an empty line


class Terminal:
    def __init__(self, runner: Runner, timed: bool) -> None:
        self.runner, self._timed = runner, timed
        self.monitor = RunMonitor(runner)
        self.console = Console(runner, self.monitor.say, self.monitor.say_aside)
        self._colour = has_colour(sys.stdout)
        self._repeat = ""
        runner.engine.show, runner.engine.warn = self._pause, self.monitor.warn

    def converse(self, save: Callable[[], None]) -> None:
        """If `save` refuses at the end, the session goes on, unless the user leaves again at once."""
        output = create_output()
        output.enable_cpr = False  # type: ignore[attr-defined]  # nothing here needs the cursor's place
        prompt = PromptSession[str](
            f"{self.runner.machine.name}> ", completer=Keys(self.runner), complete_while_typing=False, output=output
        )
        self._introduce()
        self._show()
        was_refused = False
        while True:
            has_gone_on = self._take_lines(prompt)
            try:
                return save()
            except Error as error:
                if was_refused and not has_gone_on:
                    raise
                tell(error.diagnostics)
            self._print("Nothing is saved yet. Type :save FILE.json, or leave again to go without.", "aside")
            was_refused, self.console.finished = True, False

    def _take_lines(self, prompt: PromptSession[str]) -> bool:
        """Until the user leaves. Returns whether anything else was typed."""
        lines = 0
        while not self.console.finished:
            try:
                for text in prompt.prompt().split("\n"):  # a paste may hold several lines
                    is_done = not self._enter(text.strip()) or self.console.finished
                    lines += not self.console.finished
                    if is_done:
                        break
            except KeyboardInterrupt:
                self._print("R/S runs the program, and Ctrl-D leaves.", "aside")
            except EOFError:
                break
        return lines > 0

    def _enter(self, text: str) -> bool:
        """Carry out one line. Returns False after an error or Ctrl-C."""
        text = _WITHOUT_COLON.get(text.lower(), text) or self._repeat
        command = command_called(text[1:].partition(" ")[0]) if is_command(text) else None
        self._repeat = text if command and command.name in _REPEATED else ""
        steps = self.runner.steps
        try:
            with self.monitor.watching():
                moved = self.console.enter(Span("", text=text))
        except Error as error:
            tell(_with_hint(error, text))
            if isinstance(error, StepLimit) or self.runner.steps != steps:
                self._show()
            return False
        if moved:
            self._show()
        if moved and self._timed:
            self._print(f"  {self.monitor.time_in_words()}", "aside")
        self.monitor.tell_failure()
        return not self.monitor.interrupted

    def _show(self) -> None:
        engine = self.runner.engine
        print(f"  {self._window(engine.display, 'display')}  {' '.join(engine.annunciators)}".rstrip())
        self._print(f"  {views.stack_line(self.runner)}", "aside")
        for line in self.console.why_suspended():
            self.monitor.say(f"  {line}")

    def _pause(self, text: str) -> None:
        self.monitor.make_way()
        if isinstance(text, Printed):
            print(f"  │{printable(text):{self.runner.engine.tape_columns}}│", flush=True)
            return
        print(f"  {self._window(text, 'pause')}  {self._styled('pause', 'aside')}", flush=True)
        if not self.runner.pace:  # which counts the pause among the lines
            self.monitor.wait(self.console.pause_seconds)

    def _window(self, text: str, style: str) -> str:
        """Draw the display. A positive number leaves room for a sign."""
        text = printable(text.rstrip())
        text = f"{' ' * text[:1].isdigit()}{text}".ljust(_DISPLAY_WIDTH)
        return self._styled(f" {text} ", style) if self._colour else f"[{text}]"

    def _introduce(self) -> None:
        program, title = self.runner.engine.program, self.runner.machine.title
        width = min(shutil.get_terminal_size().columns - 1, _WIDEST_PROSE)
        self._print(f"{program.title} ({title})" if program.title else title, "title")
        paragraphs = "\n".join(program.description).split("\n\n")
        for paragraph in (*paragraphs, self._how_to_start(program)):
            for line in textwrap.wrap(paragraph, width):
                self.monitor.say(line)
        self._print("Type keys, then Enter. Tab completes, :help lists the debugger, Ctrl-D leaves.", "aside")

    def _how_to_start(self, program: Program) -> str:
        if self.runner.running or self.runner.engine.position:
            return f"Stopped at {self.runner.where()}; R/S goes on."
        if exchanges := [exchange for example in program.examples[:1] for exchange in example.exchanges[:2]]:
            return f"To start, try: {', then '.join(exchange.keys for exchange in exchanges)}"
        entries = list(dict.fromkeys(self._entries(program)))[:_MOST_ENTRIES]
        return f"To start: {' or '.join(entries) or 'R/S'}" if program.instructions else ""

    def _entries(self, program: Program) -> Iterator[str]:
        machine = self.runner.machine
        for label in labels_in(program.instructions):
            if label.kind is Kind.GLOBAL:
                yield f"XEQ {machine.code.spell_operand(label)}"
            elif label.value in machine.label_keys:
                yield str(label.value)

    def _print(self, text: str, style: str) -> None:
        print(self._styled(printable(text), style))

    def _styled(self, text: str, style: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self._colour else text


def _with_hint(error: Error, text: str) -> list[Diagnostic]:
    word = text.lower().partition(" ")[0]
    if any(command.name == word for command in COMMANDS):
        return [error.diagnostics[0]._replace(fix=f"the debugger's commands begin with a colon: :{text}")]
    return list(error.diagnostics)
