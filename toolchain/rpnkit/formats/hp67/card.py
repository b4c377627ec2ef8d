"""HP-67 cards as hex text: a record a line, and every side in one file."""

from rpnkit.formats.format import Reading, Writing, files_beside
from rpnkit.formats.hp67.records import sides_in_text
from rpnkit.formats.hp67.sides import is_whole, read_sides, write_sides
from rpnkit.formats.text.lines import as_text
from rpnkit.program import Image


def read(reading: Reading) -> Image:
    sides = sides_in_text(reading.file)
    others = () if is_whole(sides) else (side for file in files_beside(reading) for side in sides_in_text(file))
    return read_sides(reading, sides, others)


def write(writing: Writing) -> bytes:
    return as_text(f"{record:07X}" for side in write_sides(writing) for record in side.records())
