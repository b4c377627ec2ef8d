"""Calc-U-59's text cards, versions 1.0 and 2.0: a side's bytes spelt out under headings."""

import re
from collections.abc import Iterator

from rpnkit.diagnostics import Span, failure
from rpnkit.files import CUT_SHORT, DAMAGED, File
from rpnkit.formats.format import Place
from rpnkit.machines.ti59.memory import BANK_WORDS

_HEX = "[0-9A-F]{2}"
# Each field of the header -> what it may say, and the same in words.
_FIELDS = {
    "Partition": (_HEX, "two hex digits"),
    "DataType": ("program|data", "program or data"),
    "Bank": ("[1-4]", "1, 2, 3 or 4"),
    "Protection": ("no|yes", "no or yes"),
    "Checksum": (_HEX, "two hex digits"),
}

# By name in lower case: the text after the colon, and where it stands.
Entries = dict[str, tuple[str, Span]]


def sides_in_text(file: File) -> Iterator[tuple[bytes, Place]]:
    """Each side's bytes, and a way from an offset in them to the line that gave it."""
    if re.search(r"(?im)^[ \t]*SIDE:", file.text()) and not re.search(r"(?im)^[ \t]*END-CARD", file.text()):
        raise failure("expected END-CARD after the sides, but the file ends", Span(file.name), CUT_SHORT)
    for entries in _entries_by_side(file) or [{}]:
        yield _side(entries, Span(file.name))


def _entries_by_side(file: File) -> list[Entries]:
    sides: list[Entries] = [{}]
    in_legend = False
    for number, line in enumerate(file.text().split("\n"), 1):
        name, colon, value = (part.strip().lower() for part in line.partition("#")[0].partition(":"))
        span = Span(file.name, number, 1, len(line), line)
        if name == "side":
            sides.append({})
        elif colon and not value and name in ("header", "data", "cuecard"):
            in_legend = name == "cuecard"
        elif value and not in_legend:
            if name in sides[-1]:
                raise failure("expected this line only once on a side", span, DAMAGED)
            sides[-1][name] = value, span
    return [side for side in sides if "bank" in side or "partition" in side]


def _side(entries: Entries, whole: Span) -> tuple[bytes, Place]:
    def value_of(name: str, pattern: str, meaning: str) -> tuple[str, Span]:
        value, span = entries.get(name.lower(), ("", whole))
        if not re.fullmatch(pattern, value, re.IGNORECASE):
            raise failure(f"expected a line '{name}:' with {meaning}", span, DAMAGED)
        return value, span

    partition, kind, bank, protection, checksum = (value_of(name, *form) for name, form in _FIELDS.items())
    first_word = (int(bank[0]) - 1) * BANK_WORDS
    rows = [
        value_of(f"R{word:03}", rf"({_HEX}\s*){{8}}", "eight bytes in hex")
        for word in range(first_word, first_word + BANK_WORDS)
    ]
    pieces = [
        partition,
        ("11" if kind[0] == "program" else "10", kind[1]),
        (f"1{first_word // 10}", bank[1]),
        ("10" if protection[0] == "yes" else "00", protection[1]),
        *rows,
        (checksum[0] * 2, checksum[1]),
    ]
    placed = [(byte, span) for digits, span in pieces for byte in bytes.fromhex("".join(digits.split()))]
    return bytes(byte for byte, _ in placed), lambda offset: placed[offset][1]
