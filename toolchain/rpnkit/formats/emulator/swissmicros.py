"""The memory dump that a SwissMicros DM41, DM16, DM15, DM12 or DM11 prints and accepts on its serial console."""

import re
from collections.abc import Mapping
from typing import Any

from rpnkit.diagnostics import Error, Span, failure
from rpnkit.files import CUT_SHORT, DAMAGED, File, extension_of
from rpnkit.formats.emulator.conversion import read_image, with_extra, write_image
from rpnkit.formats.emulator.places import span_at
from rpnkit.formats.format import Reading, Writing
from rpnkit.formats.losses import VARIANT
from rpnkit.formats.text.lines import as_text
from rpnkit.program import Image
from rpnkit.target.dump import STATUS_BITS, Dump, Location, dump_of
from rpnkit.target.machine import Machine

_MODELS = {
    "DM41": "hp41",
    "DM16": "hp16c",
    "DM15": "hp15c",
    "DM15_M80": "dm15-m80",
    "DM15_M1B": "dm15-m1b",
    "DM12": "hp12c",
    "DM11": "hp11c",
}
_HEADINGS = {machine: model for model, machine in _MODELS.items()}
_WITHOUT_STATUS = "dump without S:"  # as firmware V11 to V22 prints it; it goes back in the same form
_ROW = 4
_WORD = ("[0-9a-f]{14}", "a register of 14 hex digits")


class _Fields:
    """The blank-separated fields of a dump, taken one at a time."""

    def __init__(self, file: File) -> None:
        self.file, self.text = file, file.text()
        # A capture of the console has prompts round the dump.
        heading = re.search(r"(?im)^[ \t]*DM\d\d\w*[ \t]*($|[0-9a-f]{2,3}[ \t]+[0-9a-f]{14})", self.text)
        self._rest = re.compile(r"[^\s:]+:?|:").finditer(self.text, heading.start() if heading else 0)
        self._next = next(self._rest, None)
        self.at = 0

    def sees(self, pattern: str) -> bool:
        return bool(self._next and re.fullmatch(pattern, self._next[0], re.IGNORECASE | re.ASCII))

    def take(self, pattern: str, expected: str) -> str:
        if not (field := self._next):
            self.at = len(self.text)
            raise self.error(f"expected {expected}, but the file ends", CUT_SHORT)
        self.at = field.start()
        if not self.sees(pattern):
            raise self.error(f"expected {expected}, but found '{field[0][:20]}'")
        self._next = next(self._rest, None)
        return field[0].upper()

    def error(self, message: str, fix: str = DAMAGED) -> Error:
        return failure(message, span_at(self.file, self.text, self.at), fix)


def read(reading: Reading) -> Image:
    fields = _Fields(reading.file)
    words: dict[Location, bytes] = {}
    offsets: dict[Location, int] = {}

    def take_word(location: Location) -> None:
        words[location], offsets[location] = bytes.fromhex(fields.take(*_WORD)), fields.at

    def take_processor(letters: str) -> None:
        for letter in letters:
            fields.take(f"{letter}:", f"'{letter}:'")
            take_word(letter)

    if fields.sees("DM16_MC0"):
        fields.take("DM16_MC0", "")
        fix = "save the program from the firmware with the standard memory, whose dump begins with DM16"
        raise fields.error("a DM16_MC0 has more memory than an HP-16C, and its layout is not known", fix)
    model = fields.take("|".join(_MODELS), f"the name of a model ({', '.join(_MODELS)})")
    while not fields.sees("[ASM]:"):
        row = int(fields.take("[0-3]?[0-9a-f][048c]", "the address of a row, or the last line 'M: N: G:'"), 16)
        if row in words:
            raise fields.error(f"expected a new address, but row {row:02x} comes twice")
        for address in range(row, row + _ROW):
            take_word(address)
    if fields.sees("A:"):
        take_processor("ABC")
    status = None
    if fields.sees("S:"):
        fields.take("S:", "'S:'")
        status = int(fields.take(f"[01]{{{STATUS_BITS}}}", f"{STATUS_BITS} status bits"), 2)
    take_processor("MN")
    fields.take("G:", "'G:'")
    g, offsets["G"] = int(fields.take("[0-9a-f]{2}", "two hex digits"), 16), fields.at
    if status is None and model == "DM12":
        reading.report.warning("this dump has no 'S:' line, so it reads as BEGIN mode")
    dump = dump_of(words, g, status or 0)
    image = read_image(
        reading, dump, [_MODELS[model]], lambda at: span_at(reading.file, fields.text, offsets.get(at, 0))
    )
    return with_extra(image, VARIANT, _WITHOUT_STATUS) if status is None else image


def _build(dump: Dump, machine: Machine, extras: Mapping[str, Any]) -> bytes:
    def named(letters: str) -> str:
        return "  ".join(f"{letter}: {dump.word(letter).hex()}" for letter in letters)

    rows = sorted({address - address % _ROW for address in dump.words if isinstance(address, int)})
    lines = [
        _HEADINGS[machine.name],
        *("  ".join([f"{row:02x}", *(dump.word(row + n).hex() for n in range(_ROW))]) for row in rows),
        named("ABC"),
        *[f"S: {dump.status:0{STATUS_BITS}b}"] * (extras.get(VARIANT) != _WITHOUT_STATUS),
        f"{named('MN')}  G: {dump.g:02x}",
    ]
    return as_text(lines)  # the console refuses CR LF


def write(writing: Writing) -> bytes:
    own = _HEADINGS[writing.machine.base]
    named = re.fullmatch(r"\.dm?(\d\d)", extension_of(writing.name))
    if named and not own.endswith(named[1]):
        message = f"this name is for a DM{named[1]}'s dump, but the program is for the {writing.machine.title}"
        raise failure(message, Span(writing.name), f"end it in .{own.lower()}, or move the program with --port")
    return write_image(
        writing, "swissmicros", read, _build, lambda model: model.name if model.name in _HEADINGS else model.base
    )
