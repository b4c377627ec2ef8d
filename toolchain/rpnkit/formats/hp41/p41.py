"""`.p41`: one file of a LIF volume, as its directory entry and then its blocks."""

import re
from typing import Any

from construct import Aligned, Byte, Bytes, Default, Int16ub, Int32ub, Struct, this

from rpnkit.files import File
from rpnkit.formats import containers
from rpnkit.formats.format import Reading, Writing, offsets_in
from rpnkit.formats.hp41.programs import first_program, image_of, lines_in, name_for
from rpnkit.program import Image

BLOCK = 256
PROGRAM = 0xE080  # the type of file
LONGEST_NAME = 7  # that the HP-41 can ask for

ENTRY = Struct(
    "file_name" / Bytes(10),
    "file_type" / Int16ub,
    "start_block" / Default(Int32ub, 0),
    "block_count" / Int32ub,
    "date" / Default(Bytes(6), bytes(6)),
    "volume_number" / Default(Int16ub, 0x8001),
    "program_length" / Int16ub,
    "protection" / Default(Int16ub, 0x0020),
)
BODY = Struct(
    "program" / Bytes(this._params.length),
    "checksum" / containers.checksum(Byte, lambda c: sum(c.program) % 256),
)


def read(reading: Reading) -> Image:
    file = reading.file
    entry = containers.parse(ENTRY, file)
    if entry.file_type != PROGRAM:
        raise file.damaged(10, f"expected the type of an HP-41 program, {PROGRAM:X}, but found {entry.file_type:04X}")
    return image_of([lines_at(file, entry, ENTRY.sizeof())])


def write(writing: Writing) -> bytes:
    program = first_program(writing)
    entry, body = lif_file(file_name(writing, program), program)
    return containers.build(ENTRY, entry) + body


def lines_at(file: File, entry: Any, start: int) -> list[bytes]:
    """The lines of the program whose blocks begin at that offset."""
    length, place = entry.program_length, offsets_in(file, min(start, len(file.data)))
    body = containers.parse_part(BODY, file.data[start : start + length + 1], place, length=length)
    return lines_in(body.program, place)


def lif_file(name: str, program: bytes) -> tuple[dict[str, Any], bytes]:
    """A program's directory entry and blocks."""
    body = containers.build(Aligned(BLOCK, BODY), {"program": program}, length=len(program))
    entry = {"file_name": name.ljust(10).encode(), "file_type": PROGRAM}
    return entry | {"block_count": len(body) // BLOCK, "program_length": len(program)}, body


def file_name(writing: Writing, program: bytes) -> str:
    """LIF names are of capitals, digits and underscores, and start with a letter."""
    name = re.sub("[^A-Z0-9]", "_", name_for(writing, program).upper())
    return (name if name[0].isalpha() else f"P{name}")[:LONGEST_NAME]
