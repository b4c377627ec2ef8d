"""The HP-41's memory. From the top: data registers, programs, free registers, then buffers and key assignments."""

from collections.abc import Mapping
from typing import Any

from construct import BitsInteger, Nibble, Padding

from rpnkit.machines.hp41 import dump_programs, flags, framing
from rpnkit.machines.hp41.layout import BOTTOM, COLD_START, END_BYTES, SUM_REGISTERS, SUMS, TOP, USUAL_SUMS
from rpnkit.numeric.words import DIGITS, WORD_BYTES, pack
from rpnkit.program import Image, Modes, Program
from rpnkit.target.dump import BLANK, BadDump, Dump, Location, Record, common, dump_of, expect
from rpnkit.target.dump.layout import Layout
from rpnkit.target.machine import BadBytes, Machine

# Names in `Image.extras`.
_BUFFERS = "alarms and other buffers"
_EXTENDED = "extended memory"
_PRIVACY = "protection of private programs"  # only noted, so that a writer can say that it is lost

_STACK: common.Places = {name: address for address, name in enumerate("TZYXL")}
_ALPHA = {"M": 0x05, "N": 0x06, "O": 0x07, "P": 0x08}
_ALPHA_IN_P = 3  # bytes; the rest of it is scratch

_FLAGS_AT = 0x0E
_ADDRESS = common.digits(3)
_KEYS = ("assigned" / BitsInteger(36), Padding(8), "line" / common.digits(3))
_UNSHIFTED, _SHIFTED = Record(0x0A, *_KEYS), Record(0x0F, *_KEYS)
_POINTER = Record(0x0C, Padding(40), "byte" / Nibble, "register" / _ADDRESS)  # to the byte before the next line
_PARTITION = Record(
    0x0D, "sums" / _ADDRESS, Padding(8), "mark" / common.digits(3), "r00" / _ADDRESS, "end" / _ADDRESS, mark=COLD_START
)
_UNCOUNTED = 0xFFF  # has the firmware work out the line number
_LIFT_BIT = 11
_SETTINGS = range(flags.MODES.start)  # the flags that an image holds as flags
_PERMANENT, _PRIVATE = 0x20, 0x40  # in the status of an END


def _places(r00: int) -> common.Places:
    return {**_STACK, **common.numbered(range(r00, TOP))}


def _program_memory(r00: int, end: int) -> common.ProgramRegisters:
    return common.ProgramRegisters(range(r00 - 1, end - 1, -1), direction=1)


def _usual_sums(r00: int) -> int:
    return min(r00 + USUAL_SUMS, TOP - SUM_REGISTERS)


def _load(dump: Dump, machine: Machine) -> Image:
    partition = _PARTITION.read(dump)
    r00, end = partition.r00, partition.end
    _PARTITION.expect(BOTTOM <= end < r00 <= TOP, "the addresses of R00 and, below it, the .END.")
    lines = _load_lines(dump, r00, end)
    instructions = machine.code.decode(framing.join(lines.values()))

    alpha = {name: dump.word(address) for name, address in _ALPHA.items()}
    alpha["P"] = alpha["P"][-_ALPHA_IN_P:].rjust(WORD_BYTES, b"\0")
    extras = {
        **_load_unused(dump, end),
        _PRIVACY: any(framing.is_end(line) and line[2] & _PRIVATE for line in lines.values()),
    }
    sums = {} if partition.sums == _usual_sums(r00) else {SUMS: partition.sums - r00}
    return Image(
        Program(machine.name, instructions),
        common.load_registers(dump, _places(r00)) | {name: word for name, word in alpha.items() if word != BLANK},
        _load_modes(dump)._replace(size=TOP - r00),
        {name: held for name, held in extras.items() if held} | sums,
        line=_load_line(dump, r00, end, list(lines)),
    )


def _load_lines(dump: Dump, r00: int, end: int) -> dict[int, bytes]:
    """The program's lines by offset. The permanent .END. counts only if it closes a program."""
    data = _program_memory(r00, end).read(dump)
    try:
        lines = dict(framing.cut(data))
    except BadBytes:
        raise BadDump(end, "the permanent .END.") from None
    last = len(data) - END_BYTES
    expect(last in lines and framing.is_end(lines[last]), end, "the permanent .END.")
    *before, _ = lines.values()
    if not before or framing.is_end(before[-1]):
        del lines[last]
    return lines


def _load_line(dump: Dump, r00: int, end: int, starts: list[int]) -> int:
    pointer = _POINTER.read(dump)
    passed = WORD_BYTES * (r00 - pointer.register) - pointer.byte
    if not end <= pointer.register <= r00:  # it stands in a module
        return 0
    if passed <= 0 and not _SHIFTED.read(dump).line:
        return 0
    return 1 + sum(start < passed for start in starts)


def _load_modes(dump: Dump) -> Modes:
    raised = flags.from_bits(int.from_bytes(dump.word(_FLAGS_AT)), flags.ALL_FLAGS)
    notation, digits, angle = flags.modes_in(raised)
    states = {flag: flag in raised for flag in _SETTINGS if flag in raised or flag in flags.SET_AT_FIRST}
    return Modes(notation, min(digits, DIGITS - 1), angle, states, common.switches({"USER": flags.USER_MODE in raised}))


def _load_unused(dump: Dump, end: int) -> dict[str, Any]:
    """The parts of memory that rpnkit does not interpret, kept so that they can be written back."""
    low = [dump.word(address) for address in range(BOTTOM, end)]
    while low and low[-1] == BLANK:
        low.pop()
    keys = next((n for n, word in enumerate(low) if word[0] != dump_programs.ASSIGNMENT), len(low))
    ram = {address: word for address, word in dump.words.items() if isinstance(address, int)}
    return {
        dump_programs.KEY_ASSIGNMENTS: tuple(low[:keys]),
        _BUFFERS: tuple(low[keys:]),
        _EXTENDED: {at: word for at, word in ram.items() if at > _SHIFTED.at and not BOTTOM <= at < TOP},
    }


def _low_registers(extras: Mapping[str, Any]) -> list[bytes]:
    return [*extras.get(dump_programs.KEY_ASSIGNMENTS, ()), *extras.get(_BUFFERS, ())]


def _room(image: Image, machine: Machine) -> int:
    length = machine.bytes_in(image.program.instructions) + END_BYTES
    return TOP - BOTTOM - len(_low_registers(image.extras)) + -length // WORD_BYTES


def _store(image: Image, machine: Machine) -> Dump:
    assert image.modes.size is not None
    r00, low = TOP - image.modes.size, _low_registers(image.extras)
    data = _program_bytes(machine.code.encode(image.program.instructions), WORD_BYTES * (r00 - BOTTOM - len(low)))
    end = r00 - len(data) // WORD_BYTES
    starts = [start for start, _ in framing.cut(data)]
    line = image.line if image.line <= len(starts) else 0
    register, byte = divmod(-starts[line - 1] if line else 0, WORD_BYTES)
    sums = (r00 + image.extras[SUMS]) % 0x1000 if SUMS in image.extras else _usual_sums(r00)
    unshifted, shifted = dump_programs.key_maps(image)
    words: dict[Location, bytes] = {
        **image.extras.get(_EXTENDED, {}),
        **dict(enumerate(low, BOTTOM)),
        **common.store_registers(image, _places(r00)),
        **{address: pack(image.registers[name]) for name, address in _ALPHA.items() if name in image.registers},
        **_program_memory(r00, end).write(data),
        **_UNSHIFTED.write(assigned=unshifted, line=0),
        **_POINTER.write(byte=byte, register=r00 + register),
        **_PARTITION.write(sums=sums, r00=r00, end=end),
        _FLAGS_AT: _store_modes(image.modes, machine),
        **_SHIFTED.write(assigned=shifted, line=_UNCOUNTED if line else 0),
    }
    # Without stack lift, the first number keyed would overwrite X.
    return dump_of(words, status=any(image.registers.get(name) for name in "XYZT") << _LIFT_BIT)


def _program_bytes(programs: bytes, space: int) -> bytes:
    """Whole registers, ending in the permanent .END. The last program has an END of its own if there is space."""
    data = framing.unlink(programs)
    if data and len(closed := framing.close(data)) + END_BYTES <= space:
        data = closed
    return framing.link(data + bytes(-(len(data) + END_BYTES) % WORD_BYTES) + framing.end_line(_PERMANENT))


def _store_modes(modes: Modes, machine: Machine) -> bytes:
    states = {**dict.fromkeys(flags.SET_AT_FIRST, True), flags.USER_MODE: "USER" in modes.switches, **modes.flags}
    raised = {flag for flag in _SETTINGS if states.get(flag)}
    raised |= flags.flags_for(*common.settled(modes, machine), modes.angle or "DEG")
    return flags.to_bits(raised, flags.ALL_FLAGS).to_bytes(WORD_BYTES)


LAYOUT = Layout(
    _PARTITION.is_marked,
    _load,
    _store,
    ram=(*range(0x010), *range(BOTTOM, TOP)),
    lcd="Coconut LCD",
    room=_room,
    insert=dump_programs.insert,
    cleared={SUMS: USUAL_SUMS},
    fleeting_flags=range(12, 26),
)
