"""A program to port, and the machine to port it to."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

from rpnkit.codegen.context import Context, Options
from rpnkit.diagnostics import Span
from rpnkit.machines import machine_named
from rpnkit.ops import OPS, Kind, Shape
from rpnkit.program import Image, Instruction, Operand
from rpnkit.target.keys import split_keys
from rpnkit.target.machine import Machine

_ENTERING = (Shape.DIGIT, Shape.SIGN)


@dataclass(frozen=True)
class Job(Context):
    image: Image
    keeps_all: bool = True  # the whole stack at every stop, instead of just the results
    rounds: bool = False  # each result to ten digits, on a target that keeps more
    hard_cases: tuple[tuple[tuple[str, ...], ...], ...] = ()  # scripts of keys on which earlier attempts failed
    supplied: Mapping[Operand, int] = field(default_factory=dict)  # the user's routines, and their stand-ins' lines

    @classmethod
    def of(cls, image: Image, target: Machine) -> "Job":
        source = machine_named(image.program.machine)
        if floating := source.part("floating"):
            image = floating.as_original(image)
        source, target = in_decimal(source), in_decimal(target)
        options = Options(
            title=image.program.title,
            modes=image.modes,
            user_registers=tuple(address for address, value in image.registers.items() if value),
            free_registers=() if source.base == target.base else None,  # shrinking takes no new registers
            written_for=source,
            instructions=image.program.instructions,
        )
        return cls(target, options, image)

    def keeping_results(self, assume: bool = True) -> "Job":
        return replace(self, keeps_all=False, options=self.options._replace(assume=assume))

    @property
    def joining_lines(self) -> list[int]:
        """The lines that would add their digits to a number keyed just before R/S, as on the HP-25."""
        if not self.source.behaviour or self.source.behaviour.start_ends_entry:
            return []
        shapes = [Shape.STOP, *(line.op.shape for line in self.instructions)]
        return [at for at, pair in enumerate(pairwise(shapes), 1) if pair[0] is Shape.STOP and pair[1] in _ENTERING]

    @property
    def prose(self) -> str:
        """The original's description and comments."""
        program = self.image.program
        return "\n".join((*program.description, *program.closing, *(line.comment for line in program.instructions)))

    def items_in(self, keys: str) -> list[str]:
        """A line of the original's keys, as `Calculator.press` items."""
        return split_keys(keys, self.source, self.image.program, Span("keys", 1, text=keys))

    def keys_to_start(self, place: Operand) -> tuple[str, ...]:
        """The keys that start the original at a label or a line."""
        if place.kind is Kind.LINE:
            return self.source.code.spell(Instruction(OPS["GTO"], place)), "R/S"
        return (self.source.code.spell(Instruction(OPS["GSB"], place)),)


def in_decimal(machine: Machine) -> Machine:
    """The machine itself; or, if it has integers, its FLOAT mode alone."""
    decimal: Machine = floating.MACHINE if (floating := machine.part("floating")) else machine
    return decimal


def starts_a_run(key: Instruction) -> bool:
    return key.op.shape in (Shape.STOP, Shape.CALL) or key.op.name in ("label key", "SOLVE", "INTEG")
