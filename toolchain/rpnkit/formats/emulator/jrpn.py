"""The state files of JRPN 16C: JSON, with the program in JRPN's own opcodes. JRPN does not run the firmware."""

import json
import re
from functools import cache
from typing import Any

from rpnkit.diagnostics import Span, failure
from rpnkit.files import DAMAGED
from rpnkit.formats.format import Reading, Writing
from rpnkit.formats.losses import Kept, tell_losses
from rpnkit.machines.hp16c import MACHINE
from rpnkit.machines.hp16c.engine.processor import HIDDEN_BITS
from rpnkit.machines.hp16c.memory_bits import MemoryBits, bits_of, image_of
from rpnkit.numeric.integers import COMPLEMENTS, LARGEST_WORD, LETTERS, WordFormat
from rpnkit.numeric.words import DIGITS
from rpnkit.ops import Shape
from rpnkit.program import Image, Instruction, Program

_SIGN_MODES = dict(zip("u12", COMPLEMENTS, strict=True))
_DISPLAY_MODES = {
    **{letter: (base, 0) for base, letter in LETTERS.items()},
    **{f"f{digits}": ("FIX", digits) for digits in range(DIGITS)},
    f"f{DIGITS}": ("SCI", 0),
}
_SETTINGS = {"menuEnabled": True, "windowEnabled": True, "euroComma": False}  # those that JRPN insists on
_FLAGS, _MEMORY_DIGITS = 6, 2 * MACHINE.memory.capacity


@cache
def _opcodes() -> list[Instruction | None]:
    """The digits, and then each key's instructions as the keyboard is read. None is its own GSB (i) or GTO (i)."""
    code, keys = MACHINE.code, " ".join(MACHINE.keyboard).split()

    def place(line: Instruction) -> tuple[int, ...]:
        if line.op.shape is Shape.DIGIT and line.op.name not in (".", "EEX"):
            return (-1,)
        first, *rest = re.findall(r"\w+", code.rows(line)[0].keycodes)
        shift = {"42": 1, "43": 2}.get(first, 0)
        return keys.index(MACHINE.legend(rest[0] if shift else first)), shift, code.spell(line).endswith(" I")

    opcodes: list[Instruction | None] = [*sorted(filter(None, map(code.parse, code.spellings())), key=place)]
    for jump in ("GSB I", "GTO I"):
        opcodes.insert(opcodes.index(code.parse(jump)), None)
    return opcodes


def read(reading: Reading) -> Image:
    span = Span(reading.file.name)
    try:
        state = json.loads(reading.file.text())
        if (state["version"], model := state.get("modelName", "16C")) != (1, "16C"):
            fix = "in JRPN, use File > Export Program, and give that file instead"
            raise failure(f"this is a state of JRPN {model!s:.8}; only version 1 of the 16C's can be read", span, fix)
        return image_of(_bits_in(state, span), MACHINE)
    except json.JSONDecodeError as error:
        raise failure("expected JSON", span._replace(line=error.lineno, column=error.colno), DAMAGED) from None
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise failure(
            f"expected a state of JRPN, but a field is missing or wrong: {error!s:.40}", span, DAMAGED
        ) from None


def _bits_in(state: Any, span: Span) -> MemoryBits:
    memory, size = state["memory"], state["wordSize"]
    storage, length, line = memory["storage"], memory["program"]["lines"], memory["program"]["currentLine"]
    if not (re.fullmatch(f"[0-9a-fA-F]{{{2 * length},}}", storage) and 0 <= line <= length):
        raise ValueError("memory")
    if type(size) is not int or not 0 < size <= LARGEST_WORD:
        raise ValueError("wordSize")
    used = len(storage[2 * length :].lstrip("0"))
    if length > MACHINE.memory.capacity or used > MACHINE.memory.registers_beside(length):
        raise failure(f"this state uses more memory than the {MACHINE.title} has", span, "shorten the program in JRPN")
    lines = [_opcodes()[opcode] for opcode in bytes.fromhex(storage[: 2 * length])]
    if None in lines:
        message = f"line {lines.index(None) + 1:03} is GTO (i) or GSB (i), which the {MACHINE.title} does not have"
        raise failure(message, span, "in JRPN, change it to RCL (i), STO I and GTO I or GSB I")
    words = zip("XYZTLI", (*state["stack"], state["lastX"], memory["I"]), strict=True)
    return MemoryBits(
        Program(MACHINE.name, tuple(filter(None, lines))),
        line,
        *_DISPLAY_MODES[state["displayMode"]],
        WordFormat(size, _SIGN_MODES[state["integerSignMode"]]),
        frozenset(flag for flag in range(_FLAGS) if state["flags"][flag]),
        {name: int(digits, 16) for name, digits in words},
        storage,
    )


def write(writing: Writing) -> bytes:
    image = writing.image
    tell_losses(writing, Kept(image.registers, image.modes, [HIDDEN_BITS], line=image.line))
    bits, opcodes = bits_of(image, writing.machine), _opcodes()
    lines = bits.program.instructions
    if foreign := next((line for line in lines if line not in opcodes), None):
        raise failure(f"JRPN has no opcode for {MACHINE.code.spell(foreign)}", foreign.span)
    shown = bits.notation, bits.digits * (bits.notation == "FIX")
    state = {
        "version": 1,
        "modelName": "16C",
        "settings": _SETTINGS,
        "displayMode": next(name for name, mode in _DISPLAY_MODES.items() if mode == shown),
        "integerSignMode": next(name for name, mode in _SIGN_MODES.items() if mode == bits.word.complement),
        "wordSize": bits.word.size,
        "stack": [f"{bits.named[level]:x}" for level in "XYZT"],
        "lastX": f"{bits.named['L']:x}",
        "flags": [flag in bits.flags for flag in range(_FLAGS)],
        "memory": {
            "storage": bytes(map(opcodes.index, lines)).hex().ljust(_MEMORY_DIGITS - len(bits.pool), "0")
            + bits.pool.lower(),
            "program": {"lines": len(lines), "currentLine": bits.line},
            "I": f"{bits.named['I']:x}",
        },
    }
    return (json.dumps(state, indent=1) + "\n").encode()
