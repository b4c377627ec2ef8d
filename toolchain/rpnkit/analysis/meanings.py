"""Says in words what an instruction or a directive does.

`meanings.tsv` here has one sentence for each op that machines share. A machine's folder may have a file of the same
name for its own ops, which is read first. A row names an op, or an instruction whose operand changes its meaning.
"""

import re
from functools import cache
from importlib.resources import files

from rpnkit.calculator import Calculator
from rpnkit.diagnostics import Error
from rpnkit.ops import Shape, Stack, Use
from rpnkit.program import Instruction
from rpnkit.target.machine import Machine

DIRECTIVES = {
    "machine": "Names the calculator that this source is for.",
    "const": "Gives a name to a number, for use in braces.",
    "register": "Gives a name to a register or a block of them, and can set its starting value.",
    "flag": "Gives a name to a flag, and can set its starting state.",
    "label": "Chooses the key or the global name of a label.",
    "mode": "Sets the modes that the program starts in.",
    "xrom": "Gives a name to a function of a plug-in module.",
    "module": "Plugs in the printer or a module's file, whose names can then be used.",
    "macro": "Defines lines that are copied in wherever their name starts a line.",
    "function": "Defines a formula or a loop, which is compiled to the machine's instructions.",
    "include": "Reads another file as if its lines stood here.",
    "if": "Assembles the next lines only if the condition holds.",
    "elif": "Assembles the next lines if no condition above held, and this one does.",
    "else": "Assembles the next lines if no condition above held.",
    "end": "Closes the block above.",
    "title": "Gives the program its title.",
    "description": "Adds one line to the program's description.",
    "example": "Starts a test: rows of keys, each with the display that it should give.",
    "error": "Stops the assembler with this message.",
}

_LEVELS = dict(zip("xyztl", ("X", "Y", "Z", "T", "LASTx"), strict=True))
_SAMPLE_PAIRS = "2 ENTER 1 SIGMA+ 5 ENTER 2 SIGMA+ 7 ENTER 4 SIGMA+"
_SAMPLE_STACK = "19 SQRT 17.5 ENTER 13.5 ENTER 11.5 ENTER 6 X<>Y X<>Y"  # five unlikely values, with lift enabled


@cache
def _sentences(package: str) -> dict[str, str]:
    table = files(package) / "meanings.tsv"
    rows = (row.split("\t") for row in table.read_text("utf-8").splitlines()[1:]) if table.is_file() else ()
    return {name: sentence for names, sentence in rows for name in names.split(" | ")}


def meaning(instruction: Instruction, machine: Machine) -> str:
    """One sentence; empty if the tables have none."""
    name = instruction.op.name
    stem = re.sub(r"( IND)? [0-9,]+$", "", name)  # an op may hold an operand: DSZ 3, XROM 22,29
    own, shared = _sentences(machine.package), _sentences(__package__)
    found = (own.get(machine.code.spell(instruction)), own.get(name), own.get(stem), shared.get(name))
    return next(filter(None, found), "")


def sample_of(mnemonic: str, machine: Machine) -> Instruction | None:
    """The instruction that the text spells, with some operand if it needs one."""
    trials = (machine.code.parse(mnemonic + operand) for operand in ("", " 1", " 01", " A", " I", " 1 A"))
    return next(filter(None, trials), None)


def stack_effect(instruction: Instruction, machine: Machine) -> str:
    """Such as "X ← result, Y ← Z, Z ← T, LASTx ← X". Empty if it depends on more than the instruction."""
    op = instruction.op
    if not machine.behaviour:
        return ""
    if op.shape is Shape.DIGIT:
        return "the first key of a number lifts it"
    if op.shape is Shape.OPAQUE and op.stack.after == Stack().after:
        after = _observed(instruction, machine)
    else:
        after = "-" + op.stack.after[1:] if op.shape is Shape.SIGN else op.stack.after
    if not after or op.shape is Shape.CALL:
        return ""
    sources = _LEVELS | {"-": "new value", "0": "0"}
    moves = [f"{_LEVELS[level]} ← {sources[new]}" for level, new in zip(_LEVELS, after, strict=True) if new != level]
    no_lift = "; the next number replaces X" if machine.behaviour.lift_after(op.name) is False else ""
    return (", ".join(moves) or "unchanged") + no_lift


def _observed(instruction: Instruction, machine: Machine) -> str:
    """`Stack.after` for an op that declares none, seen by running it on sample values. Empty if it fails on them."""
    calculator = Calculator(machine.name)
    try:
        calculator.press(_SAMPLE_PAIRS if instruction.op.uses.includes(Use.SUMS) else "")
        calculator.press(_SAMPLE_STACK)
        before = {calculator.peek(level.upper()): level for level in _LEVELS}
        calculator.press([machine.code.spell(instruction)])
    except Error:
        return ""
    after = "".join(before.get(calculator.peek(level.upper()), "-") for level in _LEVELS)
    return "" if calculator.error or len(before) < len(_LEVELS) else after
