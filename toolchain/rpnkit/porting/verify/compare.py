"""What a run leaves for the user to see, and how far two such results are apart."""

from collections.abc import Mapping
from decimal import Decimal
from math import inf
from typing import Any, NamedTuple

from rpnkit.codegen.context import has
from rpnkit.codegen.output import Texts
from rpnkit.engine.state import Failure
from rpnkit.numeric.thirteen import EXACT
from rpnkit.ops import OPS
from rpnkit.porting.keys.keymap import Keymap
from rpnkit.porting.prompts import SHOWING
from rpnkit.program import Address
from rpnkit.run.runner import Runner

_MOST_PAUSES = 500
_NEAR_THE_LIMIT = Decimal("9.99999999e99")


class Observation(NamedTuple):
    values: dict[str, object]  # by what they are: "X", "register 3", "pause 2"
    pauses: int
    failed: bool
    finished: bool


class Observer:
    """Records a calculator's pauses, and reads its state at each stop."""

    def __init__(self, runner: Runner, places: Mapping[str, Address], keymap: Keymap) -> None:
        job, rules = keymap.job, keymap.output.rules
        self.runner, self.places = runner, places
        self.engine: Any = runner.engine
        self.pauses: list[dict[str, object]] = []  # since the last stop
        self._is_verbatim = job.same_machine  # so that the very text of the display is compared
        self._has_formats = bool(job.source.behaviour and job.target.behaviour)
        self._eng_is_sci = any(rule.pattern == "ENG r" and rule.recipe == "SCI" for rule in rules)
        self._has_stack = runner.machine.behaviour is not None
        self._has_angles = has(runner.machine, OPS["RAD"])
        runner.engine.show = self._pause

    def read_texts(self, texts: Texts) -> None:
        """See the numbers in the original's ALPHA texts as the port shows them: in pauses, or in X."""
        if not any(line.op.name in SHOWING for line in self.engine.lines):
            return
        numbers, earlier = list[object](), self.runner.on_line

        def after_line(position: int) -> None:
            line = self.engine.lines[position + 1]
            op, operand = line.op, line.operand
            if op.name in ("text", "CLA"):
                numbers.clear()
            elif op.name == "ARCL" and not self.engine.state.failed:
                numbers.append(self._read(self.engine.address(operand)))
            elif op.name in SHOWING and not self.engine.state.failed:
                shown = [self._read(self.engine.address(operand))] if operand else numbers
                self._show(shown, op.name == "PROMPT", position + 1, texts)
            if earlier:
                earlier(position)

        self.runner.on_line = after_line

    def _show(self, numbers: list[object], stops: bool, line: int, texts: Texts) -> None:
        if numbers and len(self.pauses) < _MOST_PAUSES:
            del self.pauses[len(self.pauses) - (not stops) :]
            paused = numbers[:-1] if stops and line in texts.in_x else numbers
            self.pauses += [self._settings() | {"X": number} for number in paused]
        if numbers and line in texts.pushed:
            self.engine.state.lift = True
            self.engine.push(numbers[-1])

    def observe(self) -> Observation:
        state, pauses, self.pauses = self.engine.state, self.pauses, []
        failed, finished = bool(state.failed if self._has_stack else state.error), not state.running
        values = {
            f"{what} at pause {count}": value for count, seen in enumerate(pauses, 1) for what, value in seen.items()
        }
        if finished and not failed:
            values |= {what: self._read(place) for what, place in self.places.items()} | self._settings()
        if finished and self._is_verbatim:
            values |= {"the display": self.engine.display, "the flags": sorted(state.flags)}
        return Observation(values, len(pauses), failed, finished)

    def _pause(self, text: str) -> None:
        if len(self.pauses) < _MOST_PAUSES and (text or self._has_stack):  # the TI-59's ADV prints an empty line
            seen = {"the display": text} if self._is_verbatim else self._settings()
            shows_others = self._has_stack and self.engine.lines[self.engine.current or 0].op.name in ("STK", "REG")
            self.pauses.append(seen | ({} if shows_others else {"X": self._read("X")}))

    def _settings(self) -> dict[str, object]:
        if not self._has_formats:
            return {}
        state = self.engine.state
        floating = "SCI" if self._eng_is_sci else state.notation
        return {
            "the format": f"FIX {max(state.digits, 0)}" if state.notation == "FIX" else floating,
            "the angle mode": state.angle if self._has_angles else None,
        }

    def _read(self, place: Address) -> object:
        if not self._has_stack:
            return self.engine.peek(place if isinstance(place, str) else f"{place:02}")
        try:
            return self.engine.read(place)
        except Failure:
            return None


def distance(one: Observation, other: Observation, floor: float = 0) -> tuple[float, str]:
    """The largest relative difference, and what differs. `inf` is a difference in kind.

    Numbers smaller than `floor` count as being of that size.
    """
    if one.finished and not other.finished:
        return inf, "the port does not stop"
    if one.finished and one.failed != other.failed:
        return inf, "the original gives an error, and the port none" if one.failed else "the port gives an error"
    if one.finished and one.pauses != other.pauses:
        return inf, f"the original pauses {one.pauses} times, and the port {other.pauses}"
    gaps = (
        (_gap(ours, theirs, floor), f"{what} is {_plain(theirs)}, not {_plain(ours)}")
        for what, ours in one.values.items()
        if (theirs := other.values.get(what)) is not None and ours is not None and ours != theirs
    )
    return max(gaps, key=lambda gap: gap[0], default=(0.0, ""))


def only_x(seen: Observation) -> Observation:
    return seen._replace(values={what: value for what, value in seen.values.items() if what.startswith("X")})


def at_the_limit(value: object) -> bool:
    return isinstance(value, Decimal) and value.copy_abs() >= _NEAR_THE_LIMIT


def _gap(one: object, other: object, floor: float) -> float:
    if not (isinstance(one, Decimal) and isinstance(other, Decimal)):
        return inf
    return abs(float(EXACT.subtract(one, other))) / max(abs(float(one)), abs(float(other)), floor)


def _plain(value: object) -> str:
    return f"{float(value):.13g}" if isinstance(value, Decimal) else str(value)
