"""Keys to try a program with, made up from its own starting points, registers and constants."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from random import Random

from rpnkit.codegen.context import has
from rpnkit.codegen.virtual import neutral_flag
from rpnkit.diagnostics import Error
from rpnkit.ops import OPS, Kind, Op, Shape
from rpnkit.porting.job import Job
from rpnkit.porting.keys.keymap import Keymap
from rpnkit.program import Instruction, Operand

Turn = tuple[str, ...]  # items, of which only the last may start the program
Script = tuple[Turn, ...]

LARGEST_INPUT = 1_000_000
ORDINARY = f"for inputs that are 0 or between 0.001 and {LARGEST_INPUT:,} in size"

_NUMBER = re.compile(r"-?\d*\.?\d+(e-?\d+)?")
_SEED = 41
_MOST_TURNS = 10
_MOST_PRESETS = 12
_CORNERS = ("0", "0", "1", "-1", "2", ".5", "90", "180", "100")


def is_ordinary(script: Script) -> bool:
    """Whether all its numbers are as `ORDINARY` says."""
    return all(not number or Decimal("1e-3") <= number.copy_abs() <= LARGEST_INPUT for number in _numbers(script))


def are_counts(script: Script) -> bool:
    """Whether all its numbers are whole, and 1 or more."""
    return all(number >= 1 and number == int(number) for number in _numbers(script))


def _numbers(script: Script) -> list[Decimal]:
    return [Decimal(item) for turn in script for item in turn if _NUMBER.fullmatch(item)]


def _users_flags(job: Job) -> list[Operand]:
    """The flags that the program tests and never sets."""
    tested = [line.operand for line in job.instructions if line.op.shape is Shape.FLAG_TEST and line.operand]
    own = {line.operand for line in job.instructions if line.op.name == "SF"}
    users = (flag for flag in dict.fromkeys(tested) if flag not in own and not flag.indirect)
    return [flag for flag in users if isinstance(neutral_flag(job.source, int(flag.value)), int)]


def _on_both_keyboards(op: Op, operands: Iterable[Operand], keymap: Keymap) -> list[str]:
    """The original's keys for the op with each operand, if the port has keys for that too."""
    source, found = keymap.job.source, []
    for key in (source.code.spell(Instruction(op, each)) for each in operands if has(source, op, each)):
        with suppress(Error):
            found += [key] * bool(keymap.translate([key]))
    return found


class InputGenerator:
    """Makes up scripts of keys. It is seeded, so that the same port always gets the same verdict."""

    def __init__(self, keymap: Keymap, constants: Sequence[Decimal]) -> None:
        job, output, spell = keymap.job, keymap.output, keymap.job.source.code.spell
        self.job, self.random, self.constants = job, Random(_SEED), constants or [Decimal(1)]
        self.starts = [job.keys_to_start(place) for place in output.entries] + [("R/S",)]
        # Machines differ in whether a keyed GTO forgets the returns of a program that has stopped in a subroutine.
        shapes = {Shape.STOP if line.op.name == "PROMPT" else line.op.shape for line in job.instructions}
        if job.source.labels and {Shape.CALL, Shape.STOP} <= shapes:
            self.starts += [(spell(Instruction(OPS["GTO"], place)), "R/S") for place in output.entries]
        registers = (Operand(Kind.REGISTER, at) for at in output.storage.registers if at in output.registers)
        self.stores = _on_both_keyboards(OPS["STO"], registers, keymap)
        self.flags = _on_both_keyboards(OPS["SF"], _users_flags(job), keymap)
        self.most_inputs = max(output.inputs.values(), default=0)
        self.made, self.joins = 0, not job.same_machine and bool(job.joining_lines)

    def fresh(self) -> Script:
        """A new script. Each begins at the next starting point."""
        random, style = self.random, self._style()
        start = self.starts[self.made % len(self.starts)]
        self.made += 1
        if not self.job.source.behaviour and random.random() < 0.5:  # such programs take one input at each label key
            return self._extended(tuple((self._number(style), *each) for each in self.starts[:-1]), style)
        flags = [key for key in self.flags if random.random() < 0.5]
        filled = random.sample(self.stores, min(len(self.stores), _MOST_PRESETS)) if random.random() < 0.5 else []
        presets = tuple(item for store in filled for item in (self._number(style), store))
        count = random.choice((1, 2, 3, 4, 4)) if self.job.keeps_all else 4
        return self._extended(((*flags, *presets, *self._inputs(style, count), *start),), style)

    def variation(self, scripts: Sequence[Script]) -> Script:
        """A script that begins like one of these and goes on differently."""
        script = self.random.choice(scripts)
        return self._extended(script[: self.random.randint(1, len(script))], self._style())

    def _extended(self, script: Script, style: float) -> Script:
        random, goes_on = self.random, self.random.choice((0.3, 0.7, 0.95))
        for _ in range(random.randint(1, _MOST_TURNS)):
            start = ("R/S",) if random.random() < goes_on else random.choice(self.starts)
            count = random.choice((0, 1, 1, 1, 1, 2, 2, 3))
            count = self.most_inputs if self.most_inputs > count and random.random() < 0.8 else count
            script += ((*self._inputs(style, count), *start),)
        return script

    def _style(self) -> float:
        """How much of the input is to be other than small whole numbers."""
        return self.random.choice((0, 0.15, 0.5, 1))

    def _inputs(self, style: float, count: int) -> Turn:
        if not self.job.source.behaviour:
            return (self._number(style),) * bool(count)
        items = [item for _ in range(count) for item in (self._number(style), "ENTER")][:-1]
        if self.job.target.behaviour and self.job.keeps_all and self.random.random() < 0.08:
            items.append(self.random.choice(("ENTER", "CLX")))
        elif items and self.joins:
            items += ["ENTER", "RDN"] if self.job.target.behaviour else ["ENTER"]
        return tuple(items)

    def _number(self, style: float) -> str:
        random = self.random
        if random.random() >= style:
            return str(random.choice((random.randint(1, 3), random.randint(1, 9), random.randint(0, 30))))
        match random.randrange(8):
            case 0:
                return random.choice(_CORNERS)
            case 1:
                near = random.choice(self.constants) + random.choice((-1, 0, 0, 1))
                return f"{near:f}" if len(f"{near:f}") <= 10 else "7"
            case 2:
                return str(random.randint(-20, -1))
            case 3:
                return f"{random.uniform(-1, 1):.4f}"
            case 4:
                return f"{random.uniform(0, 100):.{random.randint(1, 6)}f}"
            case 5:
                return f"{random.uniform(-50, 50):.2f}"
            case 6:
                return str(random.randint(31, 10 ** random.randint(2, 9)))
            case _:
                return f"{random.uniform(1, 9):.3f}e{random.randint(-12, 14)}"
