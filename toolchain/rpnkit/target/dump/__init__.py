"""A `Dump` is what every emulator's state file holds: RAM and a few processor registers."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from construct import BitStruct, Construct

from rpnkit.numeric.words import WORD_BYTES

# A RAM address, or the letter of a processor register.
Location = int | str

PROCESSOR = "ABCMN"
STATUS_BITS = 14
BLANK = bytes(WORD_BYTES)


class BadDump(Exception):
    """A register that the firmware could not have left so. The container knows where in the file it stands."""

    def __init__(self, location: Location, expected: str) -> None:
        super().__init__(expected)
        self.location = location
        self.expected = expected


class Dump(NamedTuple):
    words: Mapping[Location, bytes]  # those that are not zero
    g: int = 0
    status: int = 0

    def word(self, location: Location) -> bytes:
        return self.words.get(location, BLANK)

    def bit(self, number: int) -> bool:
        return bool(self.status >> number & 1)


def dump_of(words: Mapping[Any, bytes], g: int = 0, status: int = 0) -> Dump:
    return Dump({location: word for location, word in words.items() if word != BLANK}, g, status)


def expect(holds: object, location: Location, expected: str) -> None:
    if not holds:
        raise BadDump(location, expected)


class Record:
    """A register that the firmware cuts into fields. If it has one called "mark", valid memory has that value there."""

    def __init__(self, at: int, *fields: Construct, mark: int = 0) -> None:
        self.at, self._fields, self._mark = at, BitStruct(*fields), mark

    def is_marked(self, dump: Dump) -> bool:
        return bool(self._fields.parse(dump.word(self.at)).mark == self._mark)

    def read(self, dump: Dump) -> Any:
        self.expect(not self._mark or self.is_marked(dump), f"the mark {self._mark:X} of valid memory")
        return self._fields.parse(dump.word(self.at))

    def write(self, **fields: object) -> dict[Location, bytes]:
        return {self.at: self._fields.build({"mark": self._mark, **fields})}

    def expect(self, holds: object, expected: str) -> None:
        expect(holds, self.at, expected)
