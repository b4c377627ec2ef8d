"""Steps as the running machine takes them: from any address, and with any code as an operand."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from rpnkit.engine.clock import Costs
from rpnkit.machines.ti59.steps import IND, INV, KEYS, LBL, UNMERGED, Key, Slot, number_of, operands


# Not named tuples, whose fields take longer to read.
@dataclass(frozen=True, slots=True)
class Argument:
    value: int  # a number, or the code of a label
    is_label: bool = False
    indirect: bool = False  # `value` is the register that holds the number
    size: int = 1  # in steps


@dataclass(frozen=True, slots=True)
class Stroke:
    """A key with its operands."""

    key: Key
    name: str  # its mnemonic; for one that has merged with IND, that of the plain key
    title: str  # that name, with INV where it makes another key
    inverse: bool
    arguments: tuple[Argument, ...]
    size: int

    @property
    def target(self) -> Argument:
        """Where it leads, if it jumps or calls. A user key is its own label."""
        return self.arguments[-1] if self.arguments else Argument(self.key.code, is_label=True, size=0)

    @property
    def is_return(self) -> bool:
        return self.name == "RTN" or (self.name == "SBR" and self.inverse)

    def cycles(self, costs: Costs) -> int:
        """What it takes whatever the numbers, with an INV that has been decoded as part of it."""
        inverted = self.size > 1 + sum(argument.size for argument in self.arguments)
        forms = sum(
            costs["indirect"] if each.indirect else costs["address"] * (each.size > 1) for each in self.arguments
        )
        return costs.of(self.title) + costs["INV"] * inverted + forms


def stroke_at(steps: bytes, at: int, inverse: bool) -> Stroke | None:
    """The key and operands at an address. None if the steps end first."""
    if at >= len(steps):
        return None
    key = KEYS[steps[at]]
    padded = steps[at : at + 5].ljust(5, b"\0")
    arguments = tuple(_argument(*operand) for operand in operands(padded, 1, key.slots_after(inverse)))
    size = 1 + sum(argument.size for argument in arguments)
    name = UNMERGED.get(key.mnemonic, key.mnemonic)
    title = f"INV {name}" if inverse and key.invertible else name
    return Stroke(key, name, title, inverse, arguments, size) if at + size <= len(steps) else None


def instruction_at(steps: bytes, at: int, inverse: bool) -> Stroke | None:
    """As `stroke_at`, but an INV goes with a key that has an inverse, as they do on a line of a listing."""
    stroke = stroke_at(steps, at, inverse)
    if stroke and stroke.key.code == INV and not inverse:
        following = stroke_at(steps, at + 1, True)
        if following and following.key.invertible:
            return replace(following, size=following.size + 1)
    return stroke


def _argument(slot: Slot, steps: bytes) -> Argument:
    last = number_of(steps[-1])
    if len(steps) == 2:
        return Argument(last, indirect=True, size=2) if steps[0] == IND else Argument(steps[0] * 100 + last, size=2)
    return Argument(steps[0], is_label=True) if slot.takes_label else Argument(last, indirect=slot is Slot.POINTER)


class Steps:
    """A program: the partition as long as nothing changes it, or one in a library."""

    def __init__(self, codes: bytes) -> None:
        self.codes = codes

    @cached_property
    def labels(self) -> dict[int, int]:
        """A label's code -> the step after it. The first of two wins."""
        return {self.codes[at]: at + 1 for at in reversed(labels_from(self.codes, 0))}


def labels_from(steps: bytes, at: int) -> list[int]:
    """The address of the step after each LBL. Operands are skipped."""
    return [start + 1 for start, stroke in strokes_from(steps, at) if stroke.key.code == LBL]


def strokes_from(steps: bytes, at: int) -> Iterator[tuple[int, Stroke]]:
    """Each with its address, in the order of memory."""
    inverse = False
    while stroke := stroke_at(steps, at, inverse):
        yield at, stroke
        at, inverse = at + stroke.size, stroke.key.code == INV and not inverse
