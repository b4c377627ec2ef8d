"""The state files of x11-calc: one value for each digit, written as two hex digits and a comma.

A Voyager's file has the processor and then 256 registers. The older machines' files have only their RAM.
"""

import re
from collections.abc import Mapping
from typing import Any

from construct import Byte, Bytes, ExprAdapter, Padding, Struct

from rpnkit.diagnostics import Span, failure
from rpnkit.files import CUT_SHORT, DAMAGED
from rpnkit.formats.emulator.conversion import machines_with, read_image, write_image
from rpnkit.formats.emulator.places import span_at
from rpnkit.formats.format import Reading, Writing
from rpnkit.machines import machine_named
from rpnkit.program import Image
from rpnkit.target.dump import PROCESSOR, STATUS_BITS, Dump, Location, dump_of
from rpnkit.target.dump.layout import layout_of
from rpnkit.target.machine import Machine

_DIGITS = 14
_WORD = ExprAdapter(
    Bytes(_DIGITS),
    lambda values, _: bytes.fromhex(values.hex()[1::2]),
    lambda word, _: bytes(int(digit, 16) for digit in word.hex()),
)
_LAYOUTS = {name: layout_of(machine_named(name)) for name in machines_with("x11-calc")}
_VOYAGERS = tuple(name for name, layout in _LAYOUTS.items() if layout.resumes)
_REGISTERS = {name: len(layout.ram) for name, layout in _LAYOUTS.items() if not layout.resumes}

_VOYAGER_RAM = 256
_VOYAGER = Struct(
    "flags" / Bytes(9),
    "status" / Byte[16],
    *(letter / _WORD for letter in "ABC"),
    Padding(3 * _DIGITS),
    *(letter / _WORD for letter in "MN"),
    Padding(3),
    "g_low" / Byte,
    "g_high" / Byte,
    "ram" / _WORD[_VOYAGER_RAM],
)
_PROCESSOR_LINES = (9, 16, *[_DIGITS] * 8, 5)
_SWITCHED_OFF = bytes([0, 1, 0, 0, 0, 0, 0, 0, 0])  # carry set and the display dark, so that ON wakes it

_VALUE = re.compile(r"\s*(0[0-9a-fA-F]),")


def read(reading: Reading) -> Image:
    file, text = reading.file, reading.file.text()
    values, starts, end = bytearray(), [], 0
    while len(values) < _VOYAGER.sizeof() and (value := _VALUE.match(text, end)):
        values.append(int(value[1], 16))
        starts.append(value.start(1))
        end = value.end()
    rest = text[end:].lstrip()

    machines = _candidates(text, len(values), bool(rest), reading.machine)
    wanted = _VOYAGER.sizeof() if machines == _VOYAGERS else _DIGITS * _REGISTERS[machines[0]]
    if len(values) < wanted:
        span = span_at(file, text, len(text) - len(rest) if rest else end)
        if len(rest) > 2:
            raise failure(f"expected a value from '00,' to '0f,', but found '{rest[:3]}'", span, DAMAGED)
        raise failure(f"expected {wanted:,} values, but the file ends after {len(values):,}", span, CUT_SHORT)
    if machines == _VOYAGERS:
        dump, ram_at = _voyager_dump(values), sum(_PROCESSOR_LINES)
    else:
        dump, ram_at = dump_of(dict(enumerate(_WORD[wanted // _DIGITS].parse(values)))), 0

    def place(at: Location) -> Span:
        return span_at(file, text, starts[ram_at + _DIGITS * at if isinstance(at, int) else ram_at - 2])

    return read_image(reading, dump, machines, place, "x11-calc")


def _candidates(text: str, count: int, damaged: bool, asked: Machine | None) -> tuple[str, ...]:
    """Nothing in a file names its machine; its shape narrows the choice."""
    if count == _VOYAGER.sizeof() or text.lstrip().partition("\n")[0].count(",") == _PROCESSOR_LINES[0]:
        return _VOYAGERS
    size, longest = count / _DIGITS, max(_REGISTERS.values())
    if damaged or size not in _REGISTERS.values():
        size = _REGISTERS.get(asked.base, longest) if asked and size < longest else longest
    return tuple(name for name in _REGISTERS if _REGISTERS[name] == size)


def _voyager_dump(values: bytearray) -> Dump:
    fields = _VOYAGER.parse(values)
    words: dict[Location, bytes] = {**dict(enumerate(fields.ram)), **{letter: fields[letter] for letter in PROCESSOR}}
    status = sum(bool(bit) << number for number, bit in enumerate(fields.status[:STATUS_BITS]))
    return dump_of(words, fields.g_high << 4 | fields.g_low, status)


def _build(dump: Dump, machine: Machine, extras: Mapping[str, Any]) -> bytes:
    count = _REGISTERS.get(machine.base, _VOYAGER_RAM)
    ram, widths = [dump.word(address) for address in range(count)], [_DIGITS] * count
    if machine.base in _VOYAGERS:
        processor = {"status": [int(dump.bit(n)) for n in range(16)], "g_low": dump.g & 15, "g_high": dump.g >> 4}
        words = {letter: dump.word(letter) for letter in PROCESSOR}
        values = _VOYAGER.build({"flags": _SWITCHED_OFF, **processor, **words, "ram": ram})
        widths = [*_PROCESSOR_LINES, *widths]
    else:
        values = _WORD[count].build(ram)
    each = iter(values)
    return "".join("".join(f"{next(each):02x}," for _ in range(width)) + "\n" for width in widths).encode()


def write(writing: Writing) -> bytes:
    return write_image(writing, "x11-calc", read, _build)
