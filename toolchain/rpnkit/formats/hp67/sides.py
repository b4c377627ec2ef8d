"""What the sides of an HP-67 card mean: program lines and modes, or registers."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum

from rpnkit.diagnostics import Report, Span, failure
from rpnkit.formats.format import Reading, Writing
from rpnkit.formats.hp67.records import SIDE_BYTES, Side
from rpnkit.formats.losses import Kept, tell_losses
from rpnkit.machines.hp67 import BEHAVIOUR, MACHINE, SECONDARY
from rpnkit.numeric.words import WORD_BYTES, ZERO, Angle, Value, pack, unpack
from rpnkit.program import Address, Image, Modes, Program


class Holds(IntEnum):
    """The first digit of a side's header."""

    PRIMARY_REGISTERS = 1
    SECONDARY_REGISTERS = 2
    FIRST_LINES = 3
    LAST_LINES = 4


_CARDS = ((Holds.FIRST_LINES, Holds.LAST_LINES), (Holds.PRIMARY_REGISTERS, Holds.SECONDARY_REGISTERS))
_CONTENTS = {
    Holds.PRIMARY_REGISTERS: "the primary registers",
    Holds.SECONDARY_REGISTERS: "the secondary registers",
    Holds.FIRST_LINES: "lines 1-112",
    Holds.LAST_LINES: "lines 113-224",
}
# In the order on the card. None is the firmware's scratch, which it skips in reading.
_REGISTERS: dict[Holds, tuple[Address | None, ...]] = {
    Holds.PRIMARY_REGISTERS: ("I", *range(24, 19, -1), *range(9, -1, -1)),
    Holds.SECONDARY_REGISTERS: (*[None] * 6, *reversed(SECONDARY)),
}
_ANGLES: tuple[Angle, ...] = ("DEG", "RAD", "GRAD")
_NOTATIONS = {"22": "FIX", "00": "SCI", "40": "ENG"}
_FLAG_BITS = {0: 8, 1: 4, 2: 2, 3: 1}
_CLEARED = Modes("FIX", BEHAVIOUR.digits, "DEG")


def write_sides(writing: Writing) -> list[Side]:
    """The program's card, then a data card if there are registers to keep."""
    image = writing.image
    code = MACHINE.code.encode(image.program.instructions)
    if len(code) > MACHINE.memory.capacity:
        raise failure(f"a card holds {MACHINE.memory.capacity} lines, but the program has {len(code):,}")
    registers = image.registers_in_use()
    halves = {
        holds: b"".join(pack(ZERO if address is None else registers.pop(address, ZERO)) for address in addresses)
        for holds, addresses in _REGISTERS.items()
    }
    has_data = any(b"".join(halves.values())) or not registers.keys() >= image.program.registers.keys()
    has_program = bool(code) or not has_data
    halves[Holds.FIRST_LINES], halves[Holds.LAST_LINES] = _turned(code[:SIDE_BYTES]), _turned(code[SIDE_BYTES:])
    tell_losses(writing, Kept(image.registers.keys() - registers.keys(), image.modes if has_program else _CLEARED))
    sides = []
    for (first, second), wanted in zip(_CARDS, (has_program, has_data), strict=True):
        used = (first, second) if any(halves[second]) else (first,)
        sides += [Side(f"{h:d}{len(used) == 1:d}{_mode_digits(image.modes)}", halves[h]) for h in used if wanted]
    return sides


def read_sides(reading: Reading, sides: Iterable[Side], others: Iterable[Side] = (), title: str = "") -> Image:
    """The image on these sides, completed by those of the `others` that belong with them."""
    found: dict[Holds, Side] = {}
    for side in sides:
        if _holds(side) in found:
            raise failure(f"a second side holds {_CONTENTS[_holds(side)]}", side.span, "keep each card in its own file")
        found[_holds(side)] = side
    # First sides go first, since they say whether there is a second.
    for side in sorted(others, key=lambda other: not _holds(other) % 2):
        if _belongs(side, found):
            found[_holds(side)] = side
            reading.report.note(f"read {_CONTENTS[_holds(side)]} from this file", Span(side.span.file))
    _check_pairs(found, reading.report)
    code = b"".join(_turned(found[holds].contents) for holds in _CARDS[0] if holds in found)
    program = Program(MACHINE.name, MACHINE.code.decode(code.rstrip(b"\0")), title)
    modes = _modes(found[Holds.FIRST_LINES]) if Holds.FIRST_LINES in found else Modes()
    return Image(program, dict(_registers(found)), modes)


def is_whole(sides: list[Side]) -> bool:
    return len(sides) > 1 or _stands_alone(sides[0])


def _holds(side: Side) -> Holds:
    if not re.match("[13][01]|[24]0", side.header):
        raise failure(f"expected the header of an HP-67 program or data card, but found {side.header}", side.span)
    return Holds(int(side.header[0]))


def _stands_alone(side: Side) -> bool:
    return side.header[1] == "1"


def _belongs(side: Side, found: dict[Holds, Side]) -> bool:
    """Not if it is another program: some cards carry one on each side."""
    holds = _holds(side)
    first, second = next(card for card in _CARDS if holds in card)
    if holds in found:
        return False
    if holds == second:
        return first in found and not _stands_alone(found[first])
    return second not in found or not _stands_alone(side)


def _check_pairs(found: dict[Holds, Side], report: Report) -> None:
    fix = "keep the two sides' files in one folder, named NAME_1 and NAME_2 before the extension"
    for first, second in _CARDS:
        front, back = found.get(first), found.get(second)
        if front and back and _stands_alone(front):
            report.error("this side belongs to another card: the first says it has none", back.span)
        elif front and not back and not _stands_alone(front):
            report.error(f"the card's other side, with {_CONTENTS[second]}, is missing", front.span, fix)
        elif back and not front:
            report.error(f"the card's other side, with {_CONTENTS[first]}, is missing", back.span, fix)
    report.check()


def _words(contents: bytes) -> list[bytes]:
    whole = contents.ljust(SIDE_BYTES, b"\0")
    return [whole[at : at + WORD_BYTES] for at in range(0, SIDE_BYTES, WORD_BYTES)]


def _turned(contents: bytes) -> bytes:
    """Lines to registers, or back: a register's first line is its lowest byte."""
    return b"".join(word[::-1] for word in _words(contents))


def _registers(found: dict[Holds, Side]) -> Iterator[tuple[Address, Value]]:
    for holds, addresses in _REGISTERS.items():
        for address, word in zip(addresses, _words(found[holds].contents if holds in found else b""), strict=True):
            if address is not None and any(word):
                yield address, unpack(word)


def _mode_digits(modes: Modes) -> str:
    modes = modes.over(_CLEARED)
    flags = sum(bit for flag, bit in _FLAG_BITS.items() if modes.flags.get(flag))
    notation = next(digits for digits, name in _NOTATIONS.items() if name == modes.notation)
    return f"{flags:X}{_ANGLES.index(modes.angle or 'DEG')}{modes.digits}{notation}"


def _modes(side: Side) -> Modes:
    found = re.fullmatch(rf"..(.)([0-2])(\d)({'|'.join(_NOTATIONS)})", side.header)
    if not found:
        raise failure(f"expected an angle mode and a display format in the header, but found {side.header}", side.span)
    flags = {flag: True for flag, bit in _FLAG_BITS.items() if int(found[1], 16) & bit}
    return Modes(_NOTATIONS[found[4]], int(found[3]), _ANGLES[int(found[2])], flags)
