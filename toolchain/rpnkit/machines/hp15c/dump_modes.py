"""What the HP-15C and HP-11C keep alike: the display format, the mode register and the random number seed."""

from decimal import Decimal

from construct import BitsInteger, Flag, Nibble, Padding

from rpnkit.numeric.arithmetic import seed_digits
from rpnkit.numeric.words import DIGITS, Angle, Value
from rpnkit.program import Address, Image, Modes
from rpnkit.target.dump import Dump, Location, Record, expect
from rpnkit.target.dump.common import NOTATIONS, digits, meaning, settled
from rpnkit.target.machine import Machine

MODE_BIT = 3  # of the status: flag 8 on the HP-15C, USER on the HP-11C
SEED = "seed" / digits(DIGITS)
MODES = Record(
    0x07, "comma" / Flag, "angle" / BitsInteger(3), "own" / Nibble, Padding(36), "mark" / digits(3), mark=0xEAE
)

_ANGLES: dict[Angle, int] = {"DEG": 0, "RAD": 4, "GRAD": 5}
_SCRATCH = {0x04: "000000fffff000", 0x05: "00000000000008", 0x06: "0000000000000c"}  # as a cleared machine has them


def load_modes(dump: Dump) -> tuple[Modes, int]:
    """The modes, and the one digit beside them that each machine uses in its own way."""
    fields, (notation, places) = MODES.read(dump), divmod(dump.g, 16)
    expect(notation < len(NOTATIONS), "G", "a display format")
    places = places if places < DIGITS else 0  # FIX I with a negative I leaves A to F
    angle = meaning(fields.angle, _ANGLES, MODES, "an angle mode")
    return Modes(NOTATIONS[notation], places, angle, switches=frozenset(["COMMA"] * fields.comma)), fields.own


def store_modes(modes: Modes, own: int) -> dict[Location, bytes]:
    words = MODES.write(comma="COMMA" in modes.switches, angle=_ANGLES[modes.angle or "DEG"], own=own)
    return words | {address: bytes.fromhex(word) for address, word in _SCRATCH.items()}


def display_format(modes: Modes, machine: Machine) -> int:
    notation, places = settled(modes, machine)
    return 16 * NOTATIONS.index(notation) + places


def load_seed(dump: Dump, record: Record) -> dict[Address, Value]:
    fraction = f"{record.read(dump).seed:010x}"
    record.expect(fraction.isdecimal(), "a random number seed of ten decimal digits")
    return {"RAN#": Decimal(f"0.{fraction.rstrip('0')}")} if int(fraction) else {}


def store_seed(image: Image) -> int:
    seed = image.registers.get("RAN#")
    return int(str(seed_digits(seed)), 16) if isinstance(seed, Decimal) else 0
