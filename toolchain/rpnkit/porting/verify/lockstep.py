"""The original and the port side by side, given the same keys.

Machines differ in which keys and stops leave stack lift disabled. Where that can matter, the port's keys depend on
the state of both, and get a CLX, an RDN or two X<>Y to make up for it.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from typing import Any

from rpnkit.codegen import lift
from rpnkit.codegen.context import behaviour_of
from rpnkit.ops import OPS, Kind, Shape
from rpnkit.porting.guards import has_guarded_stops
from rpnkit.porting.job import starts_a_run
from rpnkit.porting.keys.algebraic import AlgebraicKeymap
from rpnkit.porting.keys.arguments import ArgumentKeys
from rpnkit.porting.keys.keymap import ENABLE_LIFT, Keymap, NoSuchKeys, is_number, keys_on
from rpnkit.porting.library import has_routines
from rpnkit.program import Image, Instruction, Operand
from rpnkit.run.runner import Runner, StepLimit
from rpnkit.target.program_memory import ProgramMemory

_IGNORING_X = (Shape.JUMP, Shape.NOTATION, Shape.ANGLE, Shape.NOTHING)
MOST_STEPS = 200_000
_SLOWDOWN = 100  # how many of the port's steps one of the original's may take


class _Overwrite(Enum):
    NEVER = auto()
    AT_ONCE = auto()
    AFTER_LOOKING = auto()  # at X, by a test or a pause


class Lockstep:
    def __init__(self, keymap: Keymap, port: Image, max_steps: int = MOST_STEPS) -> None:
        """`max_steps` is for each run of the original. The port's limit follows the steps that the original takes."""
        self.keymap = keymap
        self.original, self.port = Runner.holding(keymap.job.image, max_steps), Runner.holding(port)
        self.on_key: Callable[[Instruction], None] = lambda key: None  # after each key of the original
        self.is_of_use: Callable[[], bool] = lambda: not self.original.running  # to run the port as well
        self._slowdown = _SLOWDOWN * (30 if has_routines(keymap.output) else 1)
        self._follows_lift = False
        self._arguments = ArgumentKeys(keymap) if isinstance(keymap, AlgebraicKeymap) and keymap.output.inputs else None
        self._held: tuple[object, ...] = ()  # the port's stack at a stop with a guard: see `guards.guard_stops`
        self._untouched = False  # no key has been pressed since that stop

    @property
    def is_in_step(self) -> bool:
        """Whether both can go on together: no run has failed or been broken off."""
        return not (self.original.running or self.port.running or self.original.engine.state.failed)

    def press(self, items: Sequence[str]) -> list[str]:
        """Press the items on the original, and their translation on the port. Returns the translation."""
        self._follows_lift = self._follows_lift or depends_on_lift(self.keymap, items)
        if not self._follows_lift:
            translated = self.keymap.translate(items)
            self._run(self.original, items)
            self._run(self.port, translated)
            return translated
        if not self.keymap.job.target.behaviour:
            return [key for turn in turns_of(items, self.keymap) for key in self._press_without_stack(turn)]
        translated, before, guarded = [], list[str](), False
        for count, item in enumerate(items, 1):
            so_far = self.keymap.translate(items[:count])
            guarded = guarded or (self._untouched and self._is_one_number(items[count - 1 :]))
            translated += self._press_one(item, so_far[len(before) :], guarded)
            before, self._untouched = so_far, False
            if starts_a_run(self.keymap.keys_of(item)[0]):
                guarded = False
                self._note_stop()
        return translated

    def _is_one_number(self, items: Sequence[str]) -> bool:
        """Whether the items begin with one number and R/S."""
        keys = [self.keymap.keys_of(item) for item in items]
        after = next((each[0] for each in keys if not is_number(each) and each[0].op.shape is not Shape.SIGN), None)
        return is_number(keys[0]) and after is not None and after.op.shape is Shape.STOP

    def _note_stop(self) -> None:
        ours, theirs, output = self.original.engine.state, self.port.engine.state, self.keymap.output
        guarded = has_guarded_stops(output) and output.origins[self.port.engine.position - 1] in output.lifting_stops
        self._untouched = guarded and theirs.lift and not ours.lift
        self._held = (theirs.x, theirs.y, theirs.z, theirs.t) if self._untouched else ()

    def _keys_to_bypass_guard(self) -> list[str]:
        """The keys that keep a guard from dropping Y, if the stack only looks as if one number had been keyed."""
        state, flag = self.port.engine.state, behaviour_of(self.port.machine).entry_flag
        below = state.y, state.z, state.t
        if below != self._held[:3] or below == self._held[1:]:
            return []
        if flag is None:
            raise self._no_keys()
        return [self.port.machine.code.spell(Instruction(OPS["CF"], Operand(Kind.FLAG, flag)))]

    def _press_without_stack(self, turn: Sequence[str]) -> list[str]:
        """Press one turn on a port that keeps its stack in registers."""
        self._run(self.original, turn[:-1])
        last = self.keymap.keys_of(turn[-1])[0]
        wanted = _overwriting(self.original.engine) if last.op.shape is Shape.STOP else _Overwrite.NEVER
        if wanted is _Overwrite.AFTER_LOOKING:
            raise self._no_keys()
        if self._arguments:
            translated = self._arguments.translate(turn, overwrites=wanted is _Overwrite.AT_ONCE)
        else:
            translated = self.keymap.translate(turn)
            translated[-1:-1] = self.keymap.keys_to_drop_x() * (wanted is _Overwrite.AT_ONCE)
        self._run(self.original, turn[-1:])
        self._run(self.port, translated)
        if self._arguments and starts_a_run(last):
            self._arguments.stopped_at(self.port.engine.position, self.original.engine.state.lift)
        return translated

    def _no_keys(self) -> NoSuchKeys:
        return NoSuchKeys(self.keymap.lack("R/S while stack lift is disabled", "key a number first").diagnostics)

    def _press_one(self, item: str, translated: list[str], guarded: bool) -> list[str]:
        """Press one item on both. `guarded` says that the port's own lines will correct stack lift."""
        key, ours, theirs = self.keymap.keys_of(item)[0], self.original.engine.state, self.port.engine.state
        pressed: list[str] = []

        def press(items: list[str]) -> None:
            self._run(self.port, items)
            pressed.extend(items)

        if starts_a_run(key) and not guarded:
            resumes = key.op.shape is Shape.STOP
            press(translated[:-1])
            press(self._before_starting(resumes, translated[-1:] == ["R/S"]))
            press(self._keys_to_bypass_guard() if resumes else [])
            translated = translated[-1:]
        elif not guarded and lift.pushes(key.op) and ours.entry is None and ours.lift != theirs.lift:
            press(ENABLE_LIFT if ours.lift else ["CLX"])
        self._run(self.original, [item])
        press(translated)
        return pressed

    def _before_starting(self, original_resumes: bool, port_resumes: bool) -> list[str]:
        ours, theirs = self.original.engine, self.port.engine
        wanted = _overwriting(ours) if original_resumes else _Overwrite.NEVER
        coming = _overwriting(theirs) if port_resumes else _Overwrite.NEVER
        if wanted is _Overwrite.NEVER:
            enabled = ours.state.lift or not original_resumes or coming is not wanted
            return ENABLE_LIFT if enabled and port_resumes and not theirs.state.lift else []
        if wanted is _Overwrite.AT_ONCE:
            return self.keymap.keys_to_drop_x() if coming is _Overwrite.NEVER else []
        # A test that is made from others moves the stack, and so enables its lift.
        if coming is not wanted or any(rule.pattern.endswith("?") for rule in self.keymap.output.rules):
            raise self._no_keys()
        return []

    def _run(self, runner: Runner, items: Sequence[str]) -> None:
        original = self.original  # if it has run out of steps, only its first pauses are left to compare
        allowed = 3 * original.max_steps if original.running else self._slowdown * (original.steps + 1)
        self.port.max_steps = allowed if self.is_of_use() else 0
        with suppress(StepLimit):
            for key in (key for item in items for key in keys_on(runner.machine.name, item)):
                runner.key_in(key)
                if runner is original:
                    self.on_key(key)
                runner.finish()


def turns_of(items: Sequence[str], keymap: Keymap) -> Iterator[tuple[str, ...]]:
    """The items, cut after each that starts the program."""
    start = 0
    for end, item in enumerate(items, 1):
        if end == len(items) or starts_a_run(keymap.keys_of(item)[0]):
            yield tuple(items[start:end])
            start = end


def depends_on_lift(keymap: Keymap, items: Sequence[str]) -> bool:
    """Whether the keys may depend on stack lift or on the stop, so that translating key for key is not enough."""
    job = keymap.job
    if job.same_machine or not job.source.behaviour:
        return False
    if keymap.output.stops_unlifted or keymap.output.inputs:
        return True
    keys = [keymap.keys_of(item) for item in items]
    for (key, *_), following in zip(keys, [*keys[1:], []], strict=False):
        disables = lift.after(lift.LiftState(), key.op, key.operand, job.source).lift is False
        if disables and not (key.op.shape is Shape.SHUFFLE and (not following or is_number(following))):
            return True
    return False


def _overwriting(engine: Any) -> _Overwrite:
    """Whether R/S would meet a push while stack lift is still disabled."""
    behaviour, found = engine.behaviour, _Overwrite.NEVER
    if engine.state.lift or behaviour.start_enables_lift:
        return found
    memory: ProgramMemory = engine.memory
    waiting: list[tuple[int | None, _Overwrite]] = [(engine.state.pc or memory.next(0), _Overwrite.AT_ONCE)]
    seen = set()
    while waiting:
        line, manner = waiting.pop()
        if line is None or line in seen:
            continue
        seen.add(line)
        op = memory.lines[line].op
        if lift.pushes(op):
            found = manner
        elif behaviour.lift_after(op.name) is None and op.shape is not Shape.STOP:
            manner = manner if op.shape in _IGNORING_X else _Overwrite.AFTER_LOOKING
            waiting += [(memory.skip(line), manner)] * op.may_skip
            waiting.append((memory.target(line) if op.shape is Shape.JUMP else memory.next(line), manner))
    return found
