"""Write `.15c`: the keycode listing that Torsten Manz's HP-15C Simulator and JRPN load; and JRPN's `.16c`."""

import codecs
import re
from collections.abc import Iterator

from rpnkit.diagnostics import printable
from rpnkit.formats.format import Writing
from rpnkit.formats.losses import tell_losses
from rpnkit.numeric.words import WORD_BYTES
from rpnkit.ops import Kind
from rpnkit.program import Instruction, Operand, Program
from rpnkit.target.machine import Machine

_FREE_BYTES, _LAST_REGISTER = 322, 19
_POINT_KEY = "48"
_AS_JRPN_HAS_THEM = str.maketrans(",bd", " BD")
_LETTERED_LABELS = {letter: -number for number, letter in enumerate("ABCDE", 1)}
_TAGS = {Kind.LABEL: "L", Kind.REGISTER: "R", Kind.FLAG: "F"}
_DESCRIBED_REGISTERS = (*range(20), "I")


def write(writing: Writing) -> bytes:
    image, machine, report = writing.image, writing.machine, writing.report
    program = image.program
    tell_losses(writing)
    if (size := machine.bytes_in(program.instructions)) > _FREE_BYTES:
        last = max(_LAST_REGISTER + (_FREE_BYTES - size) // WORD_BYTES, 1)
        report.note(
            f"a cleared simulator has room for {_FREE_BYTES} bytes: press {last} f DIM (i) before you load this"
        )
    lines = [f"# {machine.base.upper().replace('HP', 'HP-')} program", *_notes(program), _step(0, [], "")]
    for number, instruction in machine.numbered(program.instructions):
        if machine.code.has(instruction):
            lines.append(_step(number, _keycodes(instruction, machine), machine.code.spell(instruction)))
        else:
            spelling = machine.code.spell(instruction)
            report.error(
                f"line {number:03}, {spelling}, has no keycodes for a {machine.base[2:]} file to hold", instruction.span
            )
    text = "".join(f"{line}\n" for line in lines)
    # The one encoding that both programs take for more than ASCII.
    return text.encode("ascii") if text.isascii() else codecs.BOM_UTF16_LE + text.encode("utf-16-le")


def _notes(program: Program) -> Iterator[str]:
    if program.title:
        yield f"#T:{printable(program.title)}"
    for line in program.description:
        # The simulator renders a description as HTML.
        yield "#D:" + re.sub(r"<(?=[A-Za-z/!])", "&lt;", printable(line))
    first = {each.operand: each for each in reversed(program.names)}  # the simulator has room for one text each
    for operand, name, note in (each for each in program.names if first[each.operand] is each):
        if (tag := _tag(operand)) and (text := ": ".join(filter(None, (name, note)))):
            yield f"#{tag}:{printable(text)}"


def _tag(operand: Operand) -> str | None:
    kind, value, indirect = operand
    if kind not in _TAGS or (kind is Kind.REGISTER and value not in _DESCRIBED_REGISTERS):
        return None
    if indirect:
        return "R(i)" if kind is Kind.REGISTER else None
    return f"{_TAGS[kind]}{_LETTERED_LABELS.get(str(value), value)!s}"


def _keycodes(instruction: Instruction, machine: Machine) -> list[str]:
    shown = machine.code.rows(instruction)[0].keycodes
    codes = shown.translate(_AS_JRPN_HAS_THEM).replace(".", f" {_POINT_KEY} ").split()
    return sorted(codes, key=lambda code: code == "u")  # the mark of USER mode goes last


def _step(number: int, codes: list[str], text: str) -> str:
    columns = "".join(f"{code:>2} " for code in codes)
    return f"   {number:03} {{ {columns:>12}}} {text}".rstrip()
