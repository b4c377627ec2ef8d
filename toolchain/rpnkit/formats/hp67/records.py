"""One side of an HP magnetic card: a header, 16 registers and a checksum, in 34 records of 28 bits.

The HP-41's card reader uses the same frame, and calls a side a track.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from rpnkit.diagnostics import Span, failure, plural
from rpnkit.files import COPY_AGAIN, File
from rpnkit.formats.hp67 import without_commas

RECORDS = 34
RECORD_DIGITS = 7
SIDE_BYTES = 112

_RECORD = re.compile("[0-9A-Fa-f]{7}")
_LARGEST_TEXT = 500_000  # bytes: hundreds of cards


class Record(NamedTuple):
    value: int
    span: Span


class Side(NamedTuple):
    header: str  # seven hex digits, in upper case
    contents: bytes  # a short side is filled with zeros
    span: Span = Span("")

    def records(self) -> list[int]:
        digits = self.header + self.contents.ljust(SIDE_BYTES, b"\0").hex()
        records = [int(digits[at : at + RECORD_DIGITS], 16) for at in range(0, len(digits), RECORD_DIGITS)]
        return [*records, sum(records) % 16**RECORD_DIGITS]


def side_of(records: Sequence[Record], end: Span) -> Side:
    """The side that these records make, if they are complete and their checksum holds."""
    if len(records) != RECORDS:
        cause = f"expected {RECORDS} records on a side, but found {plural(len(records), 'record')}"
        raise failure(cause, end, COPY_AGAIN)
    header, *contents, found = (f"{record.value:07X}" for record in records)
    side = Side(header, bytes.fromhex("".join(contents)), records[0].span)
    if found != (right := f"{side.records()[-1]:07X}"):
        raise failure(f"wrong checksum: expected {right}, but found {found}", records[-1].span, COPY_AGAIN)
    return side


def sides_in_text(file: File) -> list[Side]:
    if len(file.data) > _LARGEST_TEXT:
        raise file.damaged(_LARGEST_TEXT, f"expected a few cards, but the file is over {_LARGEST_TEXT:,} bytes long")
    records = list(_records_in_text(file))
    groups = [records[at : at + RECORDS] for at in range(0, len(records), RECORDS)] or [[]]
    return [side_of(group, group[-1].span if group else Span(file.name)) for group in groups]


def _records_in_text(file: File) -> Iterator[Record]:
    """Lines before the first record are a title; # and ; open comments."""
    lines = enumerate(without_commas(file.text()).split("\n"), 1)
    for number, line in dropwhile(lambda row: not re.match(rf"\s*{_RECORD.pattern}(?!\S)", row[1]), lines):
        for word in re.finditer(r"\S+", re.split("[#;]", line, maxsplit=1)[0]):
            span = Span(file.name, number, word.start() + 1, len(word[0]), line)
            if not _RECORD.fullmatch(word[0]):
                raise failure("expected a record of seven hex digits", span, COPY_AGAIN)
            yield Record(int(word[0], 16), span)
