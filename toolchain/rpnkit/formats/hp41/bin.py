"""`.bin`, of 41UCC and HP41UC: a program between its length and a checksum, filled to a multiple of 128 bytes."""

from construct import Byte, Bytes, GreedyBytes, Int16ub, Rebuild, Struct, len_, this

from rpnkit.formats import containers
from rpnkit.formats.format import Place, Reading, Writing, offsets_in
from rpnkit.formats.hp41.programs import first_program, image_of, lines_in
from rpnkit.program import Image

_BLOCK = 128
_CTRL_Z = b"\x1a"  # fills a file that came by XMODEM

COUNTED = Struct(
    "program_length" / Rebuild(containers.checked(Int16ub, bool, "a program's length"), len_(this.program)),
    "program" / Bytes(this.program_length),
    "checksum" / containers.checksum(Byte, lambda c: sum(c.program_length.to_bytes(2) + c.program) % 256),
    "filling" / containers.checked(GreedyBytes, lambda rest: not rest.strip(b"\0" + _CTRL_Z), "the end of the file"),
)


def read(reading: Reading) -> Image:
    return read_counted(reading.file.data, offsets_in(reading.file))


def write(writing: Writing) -> bytes:
    data = write_counted(writing)
    return data + bytes(-len(data) % _BLOCK)


def read_counted(data: bytes, place: Place) -> Image:
    program = containers.parse_part(COUNTED, data, place).program
    return image_of([lines_in(program, lambda offset: place(Int16ub.sizeof() + offset))])


def write_counted(writing: Writing) -> bytes:
    return containers.build(COUNTED, {"program": first_program(writing), "filling": b""})
