"""What the firmwares have in common: numbers in registers, and programs packed seven bytes to a register."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from construct import BitsInteger, Nibble, Octet, Padding, Struct

from rpnkit.numeric.words import WORD_BYTES, Value, pack, unpack
from rpnkit.program import Address, Image, Modes, Program
from rpnkit.target.dump import BadDump, Dump, Location, Record
from rpnkit.target.machine import BadBytes, Machine

T = TypeVar("T")

Places = Mapping[Address, Location]

NOTATIONS = ("FIX", "SCI", "ENG")
VOYAGER_STACK: Places = {"X": "N", "Y": 0x00, "Z": 0x01, "T": 0x02}

# The place of a program byte: its number in its register, from 1, and that register. Zeros stand for line 0.
POINTER = "pointer" / Struct("byte" / Nibble, "register" / Octet)


def pointer_at(address: int) -> Record:
    return Record(address, Padding(44), POINTER)


def digits(count: int) -> BitsInteger:
    return BitsInteger(4 * count)


def load_registers(dump: Dump, places: Places) -> dict[Address, Value]:
    return {address: unpack(dump.word(at)) for address, at in places.items() if at in dump.words}


def store_registers(image: Image, places: Places) -> dict[Location, bytes]:
    return {places[address]: pack(value) for address, value in image.registers.items() if address in places}


def numbered(locations: Sequence[int]) -> dict[Address, Location]:
    """The places of R0 and the registers after it."""
    return dict(enumerate(locations))


def settled(modes: Modes, machine: Machine) -> tuple[str, int]:
    """The notation and digits, with those of a cleared machine where the modes are silent."""
    assert machine.behaviour
    return modes.notation or "FIX", machine.behaviour.digits if modes.digits is None else modes.digits


def meaning(code: int, codes: Mapping[T, int], record: Record, what: str) -> T:
    found = [name for name in codes if codes[name] == code]
    record.expect(found, what)
    return found[0]


def flags_in(bits: int) -> dict[int, bool]:
    return {flag: True for flag in range(bits.bit_length()) if bits >> flag & 1}


def flag_bits(modes: Modes, count: int) -> int:
    return sum(1 << flag for flag in range(count) if modes.flags.get(flag))


def switches(states: Mapping[str, object]) -> frozenset[str]:
    return frozenset(name for name, on in states.items() if on)


class ProgramRegisters(NamedTuple):
    """The registers that a program fills, in order."""

    addresses: Sequence[int]
    direction: int = -1  # of the bytes in a register: from the right, on most machines

    def read(self, dump: Dump) -> bytes:
        return b"".join(dump.word(address)[:: self.direction] for address in self.addresses)

    def write(self, data: bytes) -> dict[Location, bytes]:
        groups = (data[at : at + WORD_BYTES].ljust(WORD_BYTES, b"\0") for at in range(0, len(data), WORD_BYTES))
        return {self.addresses[index]: group[:: self.direction] for index, group in enumerate(groups)}

    def pointer(self, count: int) -> dict[str, int]:
        """The `POINTER` to byte number `count`."""
        index, byte = divmod(count - 1, WORD_BYTES)
        return {"byte": byte + 1, "register": self.addresses[index]} if count else {"byte": 0, "register": 0}

    def bytes_up_to(self, dump: Dump, record: Record) -> int:
        pointer = record.read(dump).pointer
        if not (pointer.byte or pointer.register):
            return 0
        inside = 1 <= pointer.byte <= WORD_BYTES and pointer.register in self.addresses
        record.expect(inside, "a pointer into program memory")
        return int(WORD_BYTES * self.addresses.index(pointer.register) + pointer.byte)

    def load(self, dump: Dump, machine: Machine, end: Record | None = None) -> Program:
        """Where no pointer marks its end, the program is all that stands before the empty lines."""
        data = self.read(dump)
        return self.decode(data[: self.bytes_up_to(dump, end)] if end else data.rstrip(b"\0"), machine)

    def place(self, dump: Dump, line: Record, end: Record) -> int:
        """The number of the byte that the program counter is on."""
        length, at = self.bytes_up_to(dump, end), self.bytes_up_to(dump, line)
        line.expect(at <= length, "a line of the program")
        return at

    def decode(self, data: bytes, machine: Machine) -> Program:
        try:
            return Program(machine.name, machine.code.decode(data))
        except BadBytes as bad:
            at = self.addresses[min(bad.offset // WORD_BYTES, len(self.addresses) - 1)]
            raise BadDump(at, f"whole instructions ({bad})") from None
