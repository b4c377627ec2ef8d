"""`.dat`, of the INP and OUTP functions: a `.bin` file without its filling, as hex text."""

import re

from rpnkit.diagnostics import Span
from rpnkit.formats.format import Reading, Writing
from rpnkit.formats.hp41 import hex_lines
from rpnkit.formats.hp41.bin import read_counted, write_counted
from rpnkit.formats.hp41.programs import MOST_BYTES
from rpnkit.program import Image


def read(reading: Reading) -> Image:
    file, text = reading.file, reading.file.text()
    start = found.start() if (found := hex_lines(text) or re.search("(?m)^[0-9A-Fa-f]{4}", text)) else 0
    if len(text) > 3 * MOST_BYTES:
        raise file.damaged(start, f"expected one HP-41 program, but the file has {len(text):,} characters")
    if stray := re.compile(r"[^0-9A-Fa-f\s]").search(text, start):
        raise file.damaged(stray.start(), f"expected a hex digit, but found '{stray[0]}'", "copy the file again")
    places = [digit.start() for digit in re.compile(r"\S").finditer(text, start)]
    digits = "".join(text[at] for at in places)
    data = bytes.fromhex(digits[: len(digits) // 2 * 2])
    image = read_counted(data, lambda offset: Span(file.name, offset=[*places, len(text)][2 * offset]))
    if len(digits) % 2:
        raise file.damaged(places[-1], "expected the end of the file, but found one more digit")
    return image


def write(writing: Writing) -> bytes:
    return write_counted(writing).hex().upper().encode()
