"""Compares an image with the part of it that a file holds, and tells the user what is left out.

A loss that would change the program's results refuses the file. The display format, USER, SIZE and DEG get a note. Any
other loss gets a warning. A file without modes leaves each flag as the user has it, so even a clear flag can be lost.
"""

from collections.abc import Container, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from rpnkit.formats.format import ChangesResults, Writing
from rpnkit.formats.text.lines import display_format
from rpnkit.numeric.words import ZERO
from rpnkit.ops import ALPHA, Kind, Use
from rpnkit.program import Address, Image, Modes, Operand
from rpnkit.target.machine import Machine

# Keys of `Image.extras` that describe the file that was read. They are not part of the calculator, so are never lost.
MODULE_NUMBER = "xrom"
VARIANT = "variant of the format"

_MOST_NAMED = 8
_COSMETIC_SWITCHES = ("USER", "COMMA")
# The machine itself heeds these: complex mode, and what happens at an error.
_MODE_FLAGS = {"hp15c": (8,), "hp41": (24, 25), "ti59": (8,)}
_SET_WHEN_CLEARED = {"hp41": (26, 28, 29)}

_Reads = set[Operand | Use]


class Kept(NamedTuple):
    """What a file holds besides its lines."""

    registers: Container[Address] = ()
    modes: Modes = Modes()
    extras: Container[str] = ()
    matrices: Container[str] = ()
    line: int = 0


class _Harm(Enum):
    COSMETIC = auto()
    UNUSED = auto()  # by the program
    CHANGES_RESULTS = auto()


def tell_losses(writing: Writing, kept: Kept | None = None, programs: Sequence[str] = (), why: str = "") -> None:
    """By default nothing is kept. `programs` are those that the file leaves out."""
    image, machine = writing.image, writing.machine
    kept = kept or Kept()
    reads = set().union(*map(machine.reads, set(image.program.instructions)))
    lost = [
        *((program, _Harm.CHANGES_RESULTS) for program in programs),
        *_registers(image, kept, machine, reads),
        *_modes(image, kept.modes, machine, reads),
        *_flags(image, kept.modes, machine, reads),
        *_others(image, kept, reads),
    ]
    cosmetic, unused, decisive = ([words for words, its in lost if its is harm] for harm in _Harm)
    if decisive and not writing.lines_only:
        raise ChangesResults(_some(decisive), why)
    for tell, names in ((writing.report.warning, decisive + unused), (writing.report.note, cosmetic)):
        if names:
            tell(f"left out, since {why or 'this format has no place for them'}: {_some(names)}")


def _harm(matters: object) -> _Harm:
    return _Harm.CHANGES_RESULTS if matters else _Harm.UNUSED


def _registers(image: Image, kept: Kept, machine: Machine, reads: _Reads) -> Iterator[tuple[str, _Harm]]:
    alpha = [fixed.value for fixed in ALPHA] if "P" in machine.named_registers else []
    for at, value in image.registers.items():
        is_declared = at in image.program.registers
        if at in kept.registers or (value == ZERO and not is_declared):
            continue
        # What happens to stand in the stack or in ALPHA is left over from the last run, unless the source put it there.
        is_working = at in alpha or (isinstance(at, str) and at not in machine.named_registers)
        is_read = is_declared if is_working else reads & {Operand(Kind.REGISTER, at), Use.ANY_REGISTER}
        name = at if isinstance(at, str) else machine.spell_register(at)
        yield f"the value of register {name}", _harm(is_read)


def _modes(image: Image, kept: Modes, machine: Machine, reads: _Reads) -> Iterator[tuple[str, _Harm]]:
    meant = image.modes
    if meant.size not in (None, kept.size):
        yield f"SIZE {meant.size:03}", _Harm.COSMETIC
    if meant.notation not in (None, kept.notation) or meant.digits not in (None, kept.digits):
        yield display_format(meant), _Harm.CHANGES_RESULTS if machine.has_integers else _Harm.COSMETIC
    if meant.word_size not in (None, kept.word_size):
        yield f"WSIZE {meant.word_size}", _Harm.CHANGES_RESULTS
    if meant.complement and meant.complement != kept.complement:
        yield meant.complement, _Harm.CHANGES_RESULTS
    if meant.angle not in (None, kept.angle or "DEG"):
        yield f"{meant.angle} mode", _harm(Use.ANGLE in reads)
    elif image.program.modes.angle and not kept.notation and Use.ANGLE in reads:
        yield "DEG mode", _Harm.COSMETIC
    for switch in sorted(meant.switches - kept.switches):
        yield f"{switch} mode", _Harm.COSMETIC if switch in _COSMETIC_SWITCHES else _Harm.CHANGES_RESULTS


def _flags(image: Image, kept: Modes, machine: Machine, reads: _Reads) -> Iterator[tuple[str, _Harm]]:
    for flag, is_set in sorted(image.modes.flags.items()):
        is_left = flag in image.program.modes.flags and not kept.notation
        if is_set != kept.flags.get(flag, None if is_left else flag in _SET_WHEN_CLEARED.get(machine.base, ())):
            is_read = reads & {Operand(Kind.FLAG, flag), Use.ANY_FLAG} or flag in _MODE_FLAGS.get(machine.base, ())
            yield f"{'SF' if is_set else 'CF'} {flag}", _harm(is_read)


def _others(image: Image, kept: Kept, reads: _Reads) -> Iterator[tuple[str, _Harm]]:
    uses_matrices = any(isinstance(read, Operand) and read.kind is Kind.MATRIX for read in reads)
    for letter, matrix in image.matrices.items():
        if matrix.elements and letter not in kept.matrices:
            yield f"matrix {letter}", _harm(uses_matrices)
    if image.line != kept.line:
        yield f"the position at line {image.line}", _Harm.UNUSED
    uses_sums = any(line.op.uses.includes(Use.SUMS) for line in image.program.instructions)
    for name in sorted(image.extras):
        if name in kept.extras or name in (MODULE_NUMBER, VARIANT):
            continue
        if name == "result":
            yield f"RESULT {image.extras[name]}", _harm(uses_matrices)
        else:
            yield f"the {name}", _harm(name == "SREG" and uses_sums)


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
