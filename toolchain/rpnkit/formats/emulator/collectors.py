"""The backup of an HP 15C Collector's Edition, which HP's VoyagerSave copies to and from the calculator.

Ten of its slots hold the state of the built-in emulator, the display format and flag 8 among it, in a form that is
not known. They are carried over from a backup, and are otherwise those of a cleared machine.
"""

from collections.abc import Mapping
from typing import Any

from construct import Bytes, ByteSwapped, FocusedSeq, Int64ul, Padding, Struct

from rpnkit.diagnostics import Span
from rpnkit.files import DAMAGED
from rpnkit.formats import containers
from rpnkit.formats.emulator.conversion import read_image, with_extra, write_image
from rpnkit.formats.format import Reading, Writing
from rpnkit.machines import machine_named
from rpnkit.machines.hp15c import COMPLEX_FLAG, dump_modes
from rpnkit.machines.hp15c import dump as hp15c
from rpnkit.numeric.words import WORD_BYTES
from rpnkit.program import Image, Modes
from rpnkit.target.dump import Dump, Location, dump_of
from rpnkit.target.machine import Machine

_SETTINGS = "Collector's Edition's settings"  # in `Image.extras`: whether in complex mode, then the ten slots

_USUAL, _LARGE = "hp15ce", "hp15ce-192"
_SIZE, _SLOT = 2048, 8
_PROCESSOR = "ABCNM"
_ADDRESSES = (*range(0x20), *range(0x30, 0x100))
_WORD = FocusedSeq("register", "register" / ByteSwapped(Bytes(WORD_BYTES)), Padding(1))
_BACKUP = Struct(
    "length" / containers.fixed(Int64ul, _SIZE, "length"),
    "processor_registers" / _WORD[len(_PROCESSOR)],
    "settings" / Int64ul[8],
    "memory" / _WORD[len(_ADDRESSES)],
    "closing_settings" / Int64ul[2],
)
_MEMORY_AT = 14 * _SLOT

_CLEARED_SLOTS = (
    *(0x200000480004040C, 0x2000001020000010, 0x2000001020000010, 0x0700080000000101, 0x3030),
    *(0x000F000000000000, 0x000FFFFFFFFFFFFF, 0x00FF000000000000, 0x12BC67D9FE3954AF, 0x1C000000),
)
_CLEARED = (False, *_CLEARED_SLOTS)
# The machine is on, showing 0.0000.
_AWAKE: dict[Location, bytes] = {
    "A": bytes.fromhex("000000fffff000"),
    "B": bytes.fromhex("000000fffff000"),
    "C": bytes.fromhex("00000000000eae"),
    0x09: bytes.fromhex("2faf8befbe2280"),
}
# Below R2 lies the imaginary stack, alone or above the workspace of SOLVE or of INTEG.
_COMPLEX_GAPS = (5, 10, 28)


def read(reading: Reading) -> Image:
    file = reading.file
    fields = containers.parse(_BACKUP, file)
    if len(file.data) > _SIZE:
        raise file.damaged(_SIZE, "expected the end of the backup, but there is more", DAMAGED)
    words = dict(zip((*_PROCESSOR, *_ADDRESSES), (*fields.processor_registers, *fields.memory), strict=True))
    dump = dump_of({at: word for at, word in words.items() if word != _AWAKE.get(at)})

    r2 = hp15c.address_of_r2(dump)
    machine = machine_named(_LARGE if r2 < hp15c.bottom(machine_named(_USUAL)) else _USUAL)
    is_complex = r2 - hp15c.bottom(machine) in _COMPLEX_GAPS
    dump = dump._replace(g=dump_modes.display_format(Modes(), machine), status=is_complex << dump_modes.MODE_BIT)
    image = read_image(reading, dump, [machine.name], lambda at: Span(file.name, offset=_offset(at)))
    settings = (is_complex, *fields.settings, *fields.closing_settings)
    if settings == _CLEARED:
        return image
    assumed = "FIX 4, and complex mode since there is room for an imaginary stack" if is_complex else "FIX 4"
    reading.report.note(f"the display format and flag 8 cannot be read from a backup: assuming {assumed}")
    return with_extra(image, _SETTINGS, settings)


def _offset(location: Location) -> int:
    return _MEMORY_AT + _SLOT * _ADDRESSES.index(location) if location in _ADDRESSES else 0


def _adapt(image: Image) -> Image:
    """Memory must agree with the flag 8 that the settings hold."""
    flags = {**image.modes.flags, COMPLEX_FLAG: image.extras.get(_SETTINGS, _CLEARED)[0]}
    return image._replace(modes=image.modes._replace(flags=flags))


def _build(dump: Dump, machine: Machine, extras: Mapping[str, Any]) -> bytes:
    dump, (_, *slots) = Dump({**_AWAKE, **dump.words}), extras.get(_SETTINGS, _CLEARED)
    fields = {
        "processor_registers": [dump.word(letter) for letter in _PROCESSOR],
        "settings": slots[:-2],
        "memory": [dump.word(address) for address in _ADDRESSES],
        "closing_settings": slots[-2:],
    }
    return containers.build(_BACKUP, fields)


def write(writing: Writing) -> bytes:
    return write_image(writing, "15ce", read, _build, lambda model: _LARGE if model.name == _LARGE else _USUAL, _adapt)
