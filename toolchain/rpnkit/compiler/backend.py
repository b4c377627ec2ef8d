"""What the stages need to know of a machine, and what a back end has to supply."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from rpnkit.compiler.ir import Routine, Value, Variable
from rpnkit.compiler.unit import Compiled, Unit
from rpnkit.ops import Op
from rpnkit.program import Address, Instruction, Operand
from rpnkit.syntax.tree import Expression, SourceError
from rpnkit.target.machine import Machine

# Each function of the language, and the ops that can serve for it. `builtins.rpn` has some for machines with none.
FUNCTION_NAMES: dict[str, tuple[str, ...]] = {
    **{name: (name.upper(),) for name in ("abs", "int", "frac", "sqrt", "ln", "log", "mod")},
    **{name: (name.upper(),) for name in ("sin", "cos", "tan", "asin", "acos", "atan")},
    **{name: (name.upper(),) for name in ("sinh", "cosh", "tanh", "asinh", "acosh", "atanh")},
    **dict.fromkeys(("min", "max", "sign"), ()),  # the key SIGN takes zero as positive
    "_unit": ("SIGN",),
    "square": ("X^2",),
    "exp": ("E^X",),
    "alog": ("10^X",),
    "fact": ("FACT", "X!"),
    "hms": ("->HMS",),
    "hours": ("->H",),
    "radians": ("->RAD",),
    "degrees": ("->DEG",),
    "polar": ("->P",),
    "rect": ("->R",),
    "random": ("RAN#",),
}
SUBROUTINES_HOPE = 1.6  # times the room: subroutines will not make a long program fit that needs more
_ALGEBRAIC_RETURNS = 6
_TEXT_LINE = 14  # characters that fit on a line beside the mark for appending


def returns_of(machine: Machine) -> int:
    """How deep its calls may nest."""
    return machine.behaviour.return_depth if machine.behaviour else _ALGEBRAIC_RETURNS


class Plan(NamedTuple):
    """Choices of which neither is always the shorter."""

    counted_loops: bool = True
    copies_calls: bool = False  # even those of a function that has several callers
    calls_built_ins: bool = False  # the long ones that are used several times, instead of copying them in
    reuses_results: bool = True  # instead of working a formula out again
    makes_subroutines: bool | None = False  # of lines that repeat; None for only if it looks too long without


class Backend(ABC):
    """A machine that is no RPN machine has a subclass as `BACKEND` in its `compiler.py`."""

    most_arguments: int  # of a call that is not copied in
    most_results: int
    pi: Value
    can_index = True
    index: Variable | None = None  # the register behind (i), if only one can choose another
    index_address: Address = "I"

    def __init__(self, unit: Unit) -> None:
        self.unit, self.machine, self.return_depth = unit, unit.machine, returns_of(unit.machine)

    @abstractmethod
    def function(self, name: str) -> Op | None:
        """The op of the machine's key for a function."""

    @abstractmethod
    def can_count(self, op: Op, with_index: bool) -> bool:
        """Whether the machine can count a local with DSE, ISG or DSZ, perhaps only in the index register."""

    @abstractmethod
    def generate(self, routines: list[Routine], plan: Plan) -> Compiled:
        """The lines. The entries come first among the routines."""

    def has(self, op: Op, operand: Operand | None = None) -> bool:
        return self.machine.code.has(Instruction(op, operand))

    def key(self, text: str) -> Op:
        instruction = self.machine.code.parse(text)
        assert instruction, f"the {self.machine.title} has no {text}"
        return instruction.op

    def text(self, node: Expression) -> list[Instruction] | None:
        """The lines that put a text into the ALPHA register; None if the machine has none."""
        code = self.machine.code
        if not self.machine.has_text:
            return None
        if whole := code.parse(node.text):
            return [whole]
        pieces = (node.text[1:-1][at : at + _TEXT_LINE] for at in range(0, len(node.text) - 2, _TEXT_LINE))
        lines = [code.parse(f'{">" * bool(at)}"{piece}"') for at, piece in enumerate(pieces)]
        if len(lines) > 2 or not all(lines):
            fix = "it holds 24 characters, and has only some signs"
            raise SourceError(f"the {self.machine.title} cannot show this text", fix, node)
        return list(filter(None, lines))
