"""The HP-12C's memory. Line 01 shares a control word; the other lines run downwards into the registers."""

from decimal import Decimal

from construct import BitStruct, Flag, Nibble, Octet, Padding

from rpnkit.numeric.words import ONE, WORD_BYTES, Value
from rpnkit.program import Address, Image, Modes
from rpnkit.target.dump import Dump, Location, Record, common, dump_of, expect
from rpnkit.target.dump.layout import Layout
from rpnkit.target.machine import Machine

RATE_DIGITS = "hidden digits of i"  # digits 11 to 13 of the last rate solved for, which later results depend on

_FIRST = 0xFD
_PROGRAM = common.ProgramRegisters(range(_FIRST, 0xEF, -1))
_NUMBERED = (0xE6, *range(0xE0, 0xE6), *range(0xF0, 0xFD))
_NAMED: common.Places = {**common.VOYAGER_STACK, "L": 0xEA, "FV": 0xEB, "PMT": 0xEC, "PV": 0xED, "I": 0xEE, "N": 0xEF}
_SCRATCH = {0x04: "0000fffffff000", 0x05: "00000000000008", 0x06: "0000000000000c"}  # as a cleared machine has them

_CONTROL = Record(
    0xFE,
    "first_line" / Octet,
    Padding(12),
    "rate" / common.digits(3),
    "mark" / common.digits(3),
    "last_register" / Nibble,
    "line_byte" / Nibble,
    "line_register" / Nibble,
    mark=0xD85,
)
_DISPLAY = BitStruct("comma" / Flag, "month_first" / Flag, Padding(1), "compound" / Flag, "digits" / Nibble)
_SCI = 10
_END_BIT = 3

_COUNTS = {
    address: [f"N{WORD_BYTES * row + n}" for n in range(WORD_BYTES)] for row, address in enumerate((0xE7, 0xE8, 0xE9))
}
_SWAPPED = {0: 1, 1: 0}  # so that cleared memory means counts of one


def _places(machine: Machine, lines: int) -> common.Places:
    return {**_NAMED, **common.numbered(_NUMBERED[: machine.memory.registers_beside(lines)])}


def _load(dump: Dump, machine: Machine) -> Image:
    control, display = _CONTROL.read(dump), _DISPLAY.parse(bytes([dump.g]))
    expect(display.digits <= _SCI, "G", "a display format")
    taken = _FIRST % 16 - control.last_register
    _CONTROL.expect(taken >= 0, "a last program register from 0 to D")
    rate = f"{control.rate:x}"
    _CONTROL.expect(rate.isdecimal(), "decimal digits of the interest rate")
    lines = machine.memory.free + WORD_BYTES * taken
    line = control.line_register and 2 + WORD_BYTES * (0xE - control.line_register) + control.line_byte
    _CONTROL.expect(0 <= line <= lines + 1, "a line of the program")

    # Empty lines are dropped, all but those that account for the registers taken.
    data = (bytes([control.first_line]) + _PROGRAM.read(dump))[:lines].rstrip(b"\0")
    data = data.ljust(lines - WORD_BYTES + 1 if taken else 0, b"\0")
    on = {"BEGIN": not dump.bit(_END_BIT), "D.MY": not display.month_first, "C": display.compound}
    modes = Modes("SCI") if display.digits == _SCI else Modes("FIX", display.digits)
    return Image(
        _PROGRAM.decode(data, machine),
        common.load_registers(dump, _places(machine, lines)) | _load_counts(dump),
        modes._replace(switches=common.switches(on | {"COMMA": display.comma})),
        {RATE_DIGITS: int(rate)} if control.rate else {},
        line=line,
    )


def _load_counts(dump: Dump) -> dict[Address, Value]:
    counts: dict[Address, Value] = {}
    for address, names in _COUNTS.items():
        text = dump.word(address).hex()
        expect(text.isdecimal(), address, "cash flow counts in decimal digits")
        text = text[1:] + text[0]
        stored = {name: int(text[2 * n : 2 * n + 2]) for n, name in enumerate(names)}
        counts |= {name: Decimal(_SWAPPED.get(count, count)) for name, count in stored.items() if count}
    return counts


def _store_counts(image: Image) -> dict[Location, bytes]:
    words: dict[Location, bytes] = {}
    for address, names in _COUNTS.items():
        values = (image.registers.get(name, ONE) for name in names)
        counts = (int(value) if isinstance(value, Decimal) and 0 <= value < 100 else 1 for value in values)
        text = "".join(f"{_SWAPPED.get(count, count):02}" for count in counts)
        words[address] = bytes.fromhex(text[-1] + text[:-1])
    return words


def _store(image: Image, machine: Machine) -> Dump:
    data, on = machine.code.encode(image.program.instructions), image.modes.switches
    taken = machine.memory.registers - machine.memory.registers_beside(len(data))
    line = image.line if image.line <= machine.memory.free + WORD_BYTES * taken else 0
    register, byte = divmod(line - 2, WORD_BYTES)
    control = _CONTROL.write(
        first_line=data[0] if data else 0,
        rate=int(str(image.extras.get(RATE_DIGITS, 0)), 16),
        last_register=_FIRST % 16 - taken,
        line_byte=byte if line else 0,
        line_register=0xE - register if line else 0,
    )
    words = common.store_registers(image, _places(machine, len(data))) | _store_counts(image) | _PROGRAM.write(data[1:])
    words |= control | {address: bytes.fromhex(word) for address, word in _SCRATCH.items()}
    notation, places = common.settled(image.modes, machine)
    display = {"comma": "COMMA" in on, "month_first": "D.MY" not in on, "compound": "C" in on}
    (g,) = _DISPLAY.build(display | {"digits": _SCI if notation == "SCI" else places})
    return dump_of(words, g, ("BEGIN" not in on) << _END_BIT)


_CLEARED: dict[Address, object] = {RATE_DIGITS: 0, **{name: ONE for names in _COUNTS.values() for name in names}}

LAYOUT = Layout(_CONTROL.is_marked, _load, _store, cleared=_CLEARED)
