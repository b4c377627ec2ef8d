"""The one run loop: keys go to a machine's engine, and a running program goes on for a budget of steps.

A run that is broken off, by the step limit or by `Runner.stopping`, is only suspended: `running` stays true, and R/S
takes it on as if nothing had happened, even between two digits of a number. Any other key halts it first.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from importlib import import_module
from time import monotonic
from typing import TYPE_CHECKING, Any

from rpnkit.diagnostics import Diagnostic, Error, Span, did_you_mean, failure
from rpnkit.engine.base import MODULE_POSITIONS, Engine
from rpnkit.machines import engine_for, machine_named
from rpnkit.ops import Kind, Shape
from rpnkit.program import EMPTY, Address, Image, Instruction, Module, Operand, Program, as_image
from rpnkit.run.keys import Keyboard, known_keys, unknown_key
from rpnkit.run.pace import Pace
from rpnkit.target.keys import split_keys
from rpnkit.target.machine import Machine

if TYPE_CHECKING:
    from rpnkit.run.locals import Locals
    from rpnkit.run.places import Places

DEFAULT_MAX_STEPS = 5_000_000
SLICE = 20_000  # the most steps between two calls of `Runner.on_slice`

# A line may take a tenth of a microsecond or ten milliseconds, so for someone who waits, slices follow the clock.
_FIRST_SLICE = 128
_SLICE_SECONDS = 0.05

_HOLDS_A_VALUE = (Kind.REGISTER, Kind.FLAG)


class StepLimit(Error):
    """A program was still running when its steps ran out. It is stopped, and R/S takes it on."""


class Runner:
    def __init__(self, machine: Machine, max_steps: int = DEFAULT_MAX_STEPS, engine: Engine[Any] | None = None) -> None:
        """Without an `engine`, the calculator is cleared and just switched on."""
        self.machine = machine
        self.engine = engine or engine_for(machine)
        self.keyboard = Keyboard(self.engine)
        self.run_unwatched = _fastest_run(self.engine)
        self.max_steps = max_steps  # for each run that a key starts
        self.steps = 0  # since switching on
        self.on_line: Callable[[int], None] | None = None  # after each step, with the position that it ran
        self.on_slice: Callable[[], None] | None = None
        self.pace: Pace | None = None  # for the speed of the real machine; `on_slice` does the waiting
        self.stopping = False  # a hook or signal handler sets it to suspend the run; whoever asked clears it
        self.inputs: Sequence[str] = ()  # the files that it was read from, which saving must not destroy
        self.foreign: Mapping[str, Any] = EMPTY  # the loaded image's extras that the engine has no place for
        self._places: Places | None = None
        self._locals: Locals | None = None
        self._steps_at_last_key = 0

    @classmethod
    def holding(cls, loaded: Program | Image, max_steps: int = DEFAULT_MAX_STEPS) -> "Runner":
        runner = cls(machine_named(as_image(loaded).program.machine), max_steps)
        runner.load(loaded)
        return runner

    @property
    def running(self) -> bool:
        return bool(self.engine.state.running)

    def load(self, loaded: Program | Image) -> None:
        image, machine = as_image(loaded), self.machine
        meant = machine_named(image.program.machine)
        if meant.base != machine.base:
            fix = f"use a Calculator({meant.name!r}), or move the program with rpnkit.port"
            raise failure(f"this program is for the {meant.title}, not the {machine.title}", fix=fix)
        if meant.memory != machine.memory and machine.bytes_in(image.program.instructions) > machine.memory.capacity:
            raise failure(f"this program does not fit the {machine.title}", fix=f"use a Calculator({meant.name!r})")
        self.engine.load(image)
        for module in image.program.modules:
            self.plug(module)
        understood = self.engine.image().extras if image.extras else EMPTY
        self.foreign = {name: held for name, held in image.extras.items() if name not in understood}

    def plug(self, module: Module) -> None:
        """Plug a module in, unless it is in already. Its names then serve as keys too."""
        machine = self.machine.with_modules([module])
        if not any(map(module.is_same, self.engine.modules)):
            if any(module.name == other.name for other in self.engine.modules):
                raise failure(f"{module.name} has changed since it was plugged in", fix="start with a new calculator")
            self.engine.plug(module)
        self.machine, self.engine.machine, self._places = machine, machine, None

    def image(self) -> Image:
        image = self.engine.image()
        program = image.program._replace(modules=tuple(self.engine.modules))
        return image._replace(program=program, extras={**self.foreign, **image.extras})

    def split(self, text: str, origin: str = "keys", line: int = 1) -> list[str]:
        return split_keys(text, self.machine, self.engine.program, Span(origin, line, text=text), unknown_key)

    def keys_of(self, items: Iterable[str]) -> list[Instruction]:
        return [key for item in items for key in known_keys(item, self.machine)]

    def press(self, items: Iterable[str]) -> None:
        """Key each item in, and let any run that it starts come to its end."""
        for key in self.keyboard.keys_for(items):
            if self.stopping:
                return
            self.key_in(key)
            self.finish()

    def key_in(self, key: Instruction) -> None:
        """Press one key, without running a program that it starts."""
        if self.running:
            if key.op.shape is Shape.STOP:
                return
            self.engine.halt()
        self.engine.clock.take_key(key)
        self._steps_at_last_key = self.steps
        self.engine.press(key)
        if self.on_line and (position := self.engine.single_stepped) is not None:
            self.on_line(position)

    def finish(self) -> None:
        for budget in self.slices():
            self.run(budget)

    def slices(self) -> Iterator[int]:
        """Budgets to `run`, until the program stops or is to be suspended."""
        limit, size = self.steps + self.max_steps, _FIRST_SLICE if self.on_slice else SLICE
        while self.running and not self.stopping:
            if self.steps >= limit:
                raise StepLimit([self._out_of_steps()])
            began = monotonic()
            yield min(1 if self.pace else size, limit - self.steps)
            if self.on_slice:
                size = min(size * 4, SLICE) if monotonic() - began < _SLICE_SECONDS else max(size // 4, 1)
                self.on_slice()

    def run(self, budget: int) -> int:
        """Run at most that many steps, and return how many were taken."""
        before = self.steps
        if not self.on_line:
            self.steps += self.run_unwatched(budget)
        while self.on_line and self.steps - before < budget and self.running and not self.stopping:
            position = self.engine.position
            self.steps += self.engine.run(1)
            self.on_line(position)
        return self.steps - before

    # Registers and flags by name

    def resolve(self, text: str, position: int | None = None) -> str:
        """The usual spelling of a register (3, R3, x), a name in the source, or a local at that position."""
        return self._find(text, position)[0]

    def peek(self, name: str) -> Decimal | str:
        """Read a register, or a named flag as 0 or 1."""
        target = name if name in self.engine.stack_names else self._find(name)[1][0]
        value = Decimal(self.engine.flag(target)) if isinstance(target, int) else self.engine.peek(target)
        return "none" if value is None else value

    def poke(self, name: str, value: Decimal) -> None:
        """Change a register, rounding the value to the machine's digits; or set a named flag unless the value is 0."""
        if not value.is_finite():
            raise failure(f"the {self.machine.title} cannot hold {value}")
        for target in [name] if name in self.engine.stack_names else self._find(name)[1]:
            if isinstance(target, int):
                self.engine.set_flag(target, bool(value))
            elif not self.engine.poke(target, value):
                raise failure(f"'{name}' is no register that can be set on the {self.machine.title} now")

    def locals(self, position: int | None = None) -> dict[str, list[Address]]:
        """The locals of a compiled function that exist before that line, or else before the next, and their places."""
        stopped_on_error = self.engine.error and self.machine.behaviour and self.steps > self._steps_at_last_key
        if position is None and not (self.running or stopped_on_error):
            return {}  # keys may have changed the stack since the program stopped
        return self._all_locals.before(self.engine.position if position is None else position)

    @property
    def _all_locals(self) -> "Locals":
        if not self._locals or self._locals.places is not self.places:
            from rpnkit.run.locals import Locals

            self._locals = Locals(self.places)
        return self._locals

    def _find(self, text: str, position: int | None = None) -> tuple[str, Sequence[str | int]]:
        """A name's usual spelling, and what it stands for: registers as the engine names them, or a flag's number."""
        machine, program = self.machine, self.engine.program
        names = {name: at for at, name, _ in reversed(program.names) if name and at.kind in _HOLDS_A_VALUE}
        if at := names.get(text):
            return text, [int(at.value) if at.kind is Kind.FLAG else machine.code.spell_operand(at)]
        if element := _element(text, names):
            return text, [element]
        if text not in self.engine.stack_names and text in self._all_locals.names:
            if not (places := self.locals(position).get(text)):
                fix = "a local exists only from where it is set to where it is last used; :where lists those that do"
                raise failure(f"the local '{text}' has no value at this line", fix=fix)
            return text, [place if isinstance(place, str) else machine.spell_register(place) for place in places]
        for spelling in (text, text.upper(), text.upper().removeprefix("R")):
            if spelling and self.engine.peek(spelling) is not None:
                return spelling, [spelling]
        fix = did_you_mean(text, [*names, *sorted(self._all_locals.names)], "try X, T or 0")
        raise failure(f"the {machine.title} has nothing called '{text}' to look at", fix=fix)

    # Places

    @property
    def places(self) -> "Places":
        if not self._places or self._places.program is not self.engine.program:
            from rpnkit.run.places import Places

            self._places = Places(self.engine.program, self.machine, self.engine.module_programs)
        return self._places

    def where(self) -> str:
        """The line that runs next, in words."""
        key = self.engine.key_at_work
        return f"the key {key}" if key else self.places.in_words(self.engine.position)

    def where_in_full(self) -> str:
        """The same, with its source."""
        return self.where() if self.engine.key_at_work else self.places.in_full(self.engine.position)

    def take_failure(self) -> Diagnostic | None:
        """A note on the source line that caused the calculator's present error. Each error gives it only once."""
        engine = self.engine
        position, engine.failed_position = engine.failed_position, None
        if position is None or not engine.error:
            return None
        if not (span := self.places.span(position)) and position < MODULE_POSITIONS:
            return None
        return Diagnostic("note", f"{' '.join(engine.error.split())} at {self.places.in_words(position)}", span)

    def _out_of_steps(self) -> Diagnostic:
        span = None if self.engine.key_at_work else self.places.span(self.engine.position)
        message = f"still running at {self.where()} when the step limit of {self.max_steps:,} was reached"
        return Diagnostic("error", message, span, "if it is no endless loop, raise the limit with --max-steps")


def _element(text: str, names: Mapping[str, Operand]) -> str:
    """The register that a text such as t[2] stands for, if it is one."""
    block, _, index = text.removesuffix("]").partition("[")
    if not ((at := names.get(block)) and isinstance(at.value, int) and re.fullmatch("[0-9]{1,3}", index)):
        return ""
    # Functions name every element. Otherwise it is known only that a block ends before the next name.
    passed = (Operand(Kind.REGISTER, at.value + step + 1) for step in range(int(index)))
    if f"{block}[0]" in names or any(each in names.values() for each in passed):
        raise failure(f"{text} is outside the block '{block}'", fix=":registers shows what has a name")
    return str(at.value + int(index))


def _fastest_run(engine: Engine[Any]) -> Callable[[int], int]:
    """What to call in place of `Engine.run` when nobody watches the lines."""
    from rpnkit.engine.jit import Accelerator

    if engine.is_always_stepped:
        return engine.run
    own = engine.machine.part("jit") or import_module("rpnkit.engine.jit.rpn")
    return Accelerator(own.FRONT_END(engine)).run
