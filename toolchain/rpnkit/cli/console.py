"""The debugger's commands. Each begins with a colon, as no machine's instruction does."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from rpnkit.cli import views
from rpnkit.cli.command import is_command, tell
from rpnkit.diagnostics import Error, Report, Span, failure, plural
from rpnkit.formats.text.lines import extent, value_in_words
from rpnkit.program import Program
from rpnkit.run.debugger import Breakpoint, Debugger
from rpnkit.run.reloading import reload
from rpnkit.run.runner import Runner

_LIST_REACH = 5
_LONGEST_PAUSE = 10


class Console:
    def __init__(self, runner: Runner, say: Callable[[str], None], trace: Callable[[str], None]) -> None:
        self.runner = runner
        self.debugger = Debugger(runner)
        self.listing = views.ListingView(runner)
        self.pause_seconds = 1.0
        self.finished = False
        self.read_again: Callable[[], Program] | None = None  # reads the file that the program came from
        self._as_read = runner.engine.program
        self._say, self._trace = say, trace

    def enter(self, line: Span) -> bool:
        """Press keys or obey a command, and say whether the display is due."""
        self.debugger.forget_reasons()
        if is_command(line.text):
            return self._obey(line.text).moves
        self.debugger.press(self.runner.split(line.text, line.file, line.line))
        return True

    def _obey(self, text: str) -> "Command":
        word, _, argument = " ".join(text.strip().removeprefix(":").split(maxsplit=1)).partition(" ")
        if not (command := command_called(word)):
            raise failure(f"there is no command :{word}", fix=":help lists them")
        if argument and not command.argument:
            raise failure(f":{command.name} takes nothing after it")
        for line in command.action(self, argument) or ():
            self._say(line)
        return command

    def why_suspended(self) -> Iterator[str]:
        debugger = self.debugger
        for name, before, after in debugger.changes:
            yield f"{name} changed from {value_in_words(before)} to {value_in_words(after)}"
        if debugger.hit is not None:
            yield f"breakpoint at {self.listing.number(debugger.hit)}"
        if debugger.unpressed:
            yield f"not pressed: {' '.join(debugger.unpressed)}"
        if self.runner.running:
            yield from self._located("next: ", self.runner.engine.position)

    def _located(self, lead: str, position: int) -> Iterator[str]:
        yield lead + self.listing.commented(position)
        places = self.runner.places
        if source := places.source(position):
            routine = places.routine(position)
            yield f"  in {routine}, at {source}" if routine else f"  at {source}"

    def set_tracing(self, on: bool) -> None:
        self.debugger.on_line = (lambda position: self._trace(self.listing.traced(position))) if on else None

    # The commands

    def step(self, count: str) -> None:
        self.debugger.step(_count(count))

    def step_over(self, _: str) -> None:
        self.debugger.step_over()

    def step_out(self, _: str) -> None:
        self.debugger.step_out()

    def where(self, _: str) -> Iterator[str]:
        runner = self.runner
        yield runner.where_in_full()
        yield from views.local_values(runner)
        for position in runner.engine.callers:
            yield f"called from {'the keyboard' if position is None else runner.places.in_full(position)}"

    def resume(self, _: str) -> None:
        self.debugger.resume()

    def back(self, count: str) -> Iterator[str]:
        if (taken := self.debugger.back(wanted := _count(count))) < wanted:
            yield f"went back {plural(taken, 'line')}: no earlier one is remembered"

    def add_breakpoint(self, argument: str) -> Iterator[str]:
        place, keyword, condition = (*re.split(r"(?i)(?:^|\s+)(if)\b\s*", argument, maxsplit=1), "", "")[:3]
        if keyword and not (place and condition):
            raise failure("this needs both a place and a condition", fix="write :break loop if X > 0")
        breakpoints = self.debugger.breakpoints
        for position in self._break_at(place, condition) if place else sorted(breakpoints):
            yield from self._located("breakpoint at ", position)
            if breakpoints[position].condition:
                yield f"  if {breakpoints[position].condition}"
        if not breakpoints:
            yield "no breakpoints"

    def _break_at(self, place: str, condition: str) -> list[int]:
        added = dict.fromkeys(self._positions(place), Breakpoint(place))
        if condition:
            from rpnkit.cli.formulas import formula

            added = {at: Breakpoint(place, condition, formula(condition, self.runner, at)) for at in added}
        self.debugger.breakpoints |= added
        return list(added)

    def remove_breakpoint(self, place: str) -> Iterator[str]:
        breakpoints = self.debugger.breakpoints
        gone = [at for at in (self._positions(place) if place else breakpoints) if at in breakpoints]
        for position in gone:
            del breakpoints[position]
        yield f"deleted {plural(len(gone), 'breakpoint')}"

    def set(self, argument: str) -> Iterator[str]:
        from rpnkit.cli.formulas import formula

        runner = self.runner
        if not (found := re.fullmatch(r"([^\s=]+)(?:\s*=\s*|\s+)([^\s=].*)", argument)):
            raise failure("set what to which value?", fix="write :set X 1.5, or :set count count + 1")
        name = runner.resolve(found[1])
        runner.poke(name, formula(found[2], runner, runner.engine.position)())
        yield f"{name} is now {value_in_words(runner.peek(name))}"

    def reload(self, _: str) -> Iterator[str]:
        if not self.read_again:
            raise failure("the program came from no file that can be read again", fix="start with rpnrun FILE")
        debugger, program = self.debugger, self.read_again()
        reload(self.runner, self._as_read, program)
        self._as_read = program
        breakpoints, watches = dict.fromkeys(each[:2] for each in debugger.breakpoints.values()), debugger.watches
        debugger.forget_program()
        debugger.watches = {}
        yield f"reloaded {extent(program, self.runner.machine)}; the registers are kept"
        for place, condition in breakpoints:
            yield from _renewed(f"breakpoint at {place}", self._break_at, place, condition)
        for name in watches:
            yield from _renewed(f"watch of {name}", debugger.watch, name)

    def watch(self, register: str) -> Iterable[str]:
        if register:
            self.debugger.watch(self.runner.resolve(register))
        watched = self.debugger.watched_values()
        return [f"watching {name}, now {value_in_words(value)}" for name, value in watched.items()] or ["no watches"]

    def unwatch(self, register: str) -> Iterable[str]:
        watches = self.debugger.watches
        for name in [register if register in watches else self.runner.resolve(register)] if register else list(watches):
            watches.pop(name, None)
        return self.watch("")

    def registers(self, register: str) -> Iterable[str]:
        if register:
            return value_in_words(self.runner.peek(register)).split("\n")
        table = list(views.registers(self.runner)) or ["all registers are zero"]
        return [views.stack_line(self.runner), *views.local_values(self.runner), *table]

    def flags(self, _: str) -> Iterable[str]:
        return list(views.flags(self.runner)) or ["no flag is set"]

    def list_program(self, place: str) -> Iterable[str]:
        centre = self.runner.engine.position if place.lower() in ("", "all") else self._positions(place)[0]
        reach = None if place.lower() == "all" else _LIST_REACH
        return list(self.listing.around(centre, reach, self.debugger.breakpoints)) or ["there is no program"]

    def trace(self, _: str) -> Iterator[str]:
        self.set_tracing(not self.debugger.on_line)
        yield f"tracing is {'on' if self.debugger.on_line else 'off'}"

    def profile(self, reset: str) -> Iterator[str]:
        debugger = self.debugger
        if reset.lower() not in ("", "reset"):
            raise failure(f"'{reset}' means nothing after :profile", fix="write :profile, or :profile reset")
        if reset:
            debugger.forget_counts()
            debugger.counts_all = True
            yield "counting every line from here on"
            return
        yield from self.listing.profile(debugger.counts, debugger.cycles)
        if debugger.uncounted:
            yield f"{debugger.uncounted:,} more ran at full speed, uncounted; after :profile reset all are counted"

    def pause(self, seconds: str) -> Iterator[str]:
        if seconds:
            if not re.fullmatch(r"[0-9]+\.?[0-9]*|\.[0-9]+", seconds) or float(seconds) > _LONGEST_PAUSE:
                raise failure(f"'{seconds}' is not a number of seconds up to {_LONGEST_PAUSE}")
            self.pause_seconds = float(seconds)
        yield f"a pause lasts {self.pause_seconds:g} s"

    def save(self, name: str) -> Iterator[str]:
        from rpnkit.cli.saving import format_for, save

        if not (name := name.strip("\"'")):
            raise failure("save to which file?", fix="write :save game.json")
        report = Report()
        save(self.runner, name, format_for(name, None, self.runner.machine), report)
        tell(report.diagnostics)
        yield f"saved {name}"

    def help(self, _: str) -> Iterator[str]:
        yield "Type keys as you would write them: 3 ENTER 4 +. Ctrl-C stops a program, as R/S does."
        yield from (f"  :{f'{known.name} {known.argument}':29}{known.summary}" for known in COMMANDS)
        yield "A PLACE is a line number, a label (A, LBL 1), its name in the source, or FILE:LINE."
        yield "You can shorten a command: :s, :n, :c."

    def quit(self, _: str) -> None:
        self.finished = True

    # Their arguments

    def _positions(self, place: str) -> list[int]:
        if not (found := self.runner.places.find(place)):
            raise failure(f"the program has no line or label {place}", fix=":list all shows what it has")
        return found


class Command(NamedTuple):
    name: str
    argument: str
    summary: str
    action: Callable[[Console, str], Iterable[str] | None]
    moves: bool = False  # the display is shown after it


# An abbreviation means the first that it fits.
COMMANDS = (
    Command("step", "[N]", "run one line, or N", Console.step, moves=True),
    Command("next", "", "step over: run one line, and all that it calls", Console.step_over, moves=True),
    Command("continue", "", "run on, as R/S does", Console.resume, moves=True),
    Command("break", "[PLACE [if CONDITION]]", "stop before that line; or list breakpoints", Console.add_breakpoint),
    Command("back", "[N]", "step back: undo the last line, or N", Console.back, moves=True),
    Command("delete", "[PLACE]", "remove that breakpoint, or all", Console.remove_breakpoint),
    Command("watch", "[REGISTER]", "stop when it changes; or show the watches", Console.watch),
    Command("unwatch", "[REGISTER]", "remove that watch, or all", Console.unwatch),
    Command("registers", "[REGISTER]", "show the registers, under their source names", Console.registers),
    Command("flags", "", "show the flags, under their source names", Console.flags),
    Command("list", "[PLACE|all]", "list the program round the current line, or that one", Console.list_program),
    Command("trace", "", "print each line as it runs, or no longer", Console.trace),
    Command("profile", "[reset]", "show how often and how long each line ran; or count afresh", Console.profile),
    Command("pause", "[SECONDS]", "set how long a pause lasts on a terminal", Console.pause),
    Command("save", "FILE", "write the whole calculator, as --save does", Console.save),
    Command("where", "", "show the next line, and the calls that led to it", Console.where),
    Command("finish", "", "run until this subroutine returns", Console.step_out, moves=True),
    Command("set", "REGISTER VALUE", "change a register, a stack level or a named flag", Console.set),
    Command("reload", "", "read the file again, and keep the registers", Console.reload),
    Command("help", "", "show this", Console.help),
    Command("quit", "", "leave, as Ctrl-D does", Console.quit),
)


def command_called(word: str) -> Command | None:
    return next((command for command in COMMANDS if word and command.name.startswith(word.lower())), None)


def _renewed(what: str, set_again: Callable[..., object], *arguments: str) -> Iterator[str]:
    """Set a breakpoint or watch again after `:reload`, or say why it is gone."""
    try:
        set_again(*arguments)
    except Error as error:
        yield f"deleted the {what}: {error.diagnostics[0].message}"


def _count(text: str) -> int:
    if text and not re.fullmatch("0*[1-9][0-9]{0,8}", text):
        raise failure(f"'{text}' is not a number of lines")
    return int(text or 1)
