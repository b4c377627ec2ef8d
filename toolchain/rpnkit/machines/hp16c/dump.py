"""The HP-16C's memory: the registers' digits upwards from E0, and the program downwards to meet them.

A register has 56 bits, so the further bits of the stack and of I are kept apart from the rest.
"""

from construct import BitsInteger, Nibble, Octet, Padding

from rpnkit.machines.hp16c.memory_bits import MemoryBits, bits_of, image_of
from rpnkit.numeric.integers import CLEARED_WORD, COMPLEMENTS, FLOAT_BITS, WordFormat, base_of
from rpnkit.numeric.words import DIGITS, WORD_BYTES
from rpnkit.program import Image
from rpnkit.target.dump import Dump, Location, Record, common, dump_of, expect
from rpnkit.target.dump.layout import Layout, room_beside_program
from rpnkit.target.machine import Machine

_SHARED = range(0xFC, 0xDF, -1)
_PROGRAM = common.ProgramRegisters(_SHARED)
_LOW_BITS: dict[str, Location] = {"X": "N", "Y": 0x00, "Z": 0x01, "T": 0x02, "L": 0x03, "I": 0xFD}

_MODES = Record(
    0x06,
    *(name / Nibble for name in ("base", "complement", "spare_digits", "top_digit")),
    Padding(10),
    "flags" / BitsInteger(6),
    Padding(24),
)
_TOPS = Record(
    0x07, "mark" / common.digits(3), *(level / Octet for level in "LTZY"), Padding(4), "X" / Octet, mark=0xEAE
)
_END = Record(0xFE, Padding(32), "I" / common.digits(3), common.POINTER)
_LINE = common.pointer_at(0xFF)

_BASES = {"HEX": 0x0, "DEC": 0x8, "OCT": 0x2, "BIN": 0x4, "FLOAT": 0xC}
_MOST_DIGITS = 16


def _load(dump: Dump, machine: Machine) -> Image:
    tops, modes = {**_TOPS.read(dump), "I": _END.read(dump).I}, _MODES.read(dump)
    _MODES.expect(modes.complement < len(COMPLEMENTS), "a complement")
    _MODES.expect(modes.top_digit in (1, 3, 7, 15), "a word size")
    size = 4 * (_MOST_DIGITS - 1 - modes.spare_digits) + modes.top_digit.bit_length()
    notation = common.meaning(modes.base, _BASES, _MODES, "a base")
    if notation == "FLOAT":
        expect(dump.g <= DIGITS, "G", "a count of decimals")
        notation = "FIX" if dump.g < DIGITS else "SCI"
    bits = MemoryBits(
        _PROGRAM.load(dump, machine, _END),
        _PROGRAM.place(dump, _LINE, _END),
        notation,
        dump.g % DIGITS,
        WordFormat(size, COMPLEMENTS[modes.complement]),
        frozenset(common.flags_in(modes.flags)),
        {name: tops[name] << FLOAT_BITS | int.from_bytes(dump.word(at)) for name, at in _LOW_BITS.items()},
        "".join(dump.word(address).hex() for address in _SHARED),
    )
    return image_of(bits, machine)


def _store(image: Image, machine: Machine) -> Dump:
    bits, data = bits_of(image, machine), machine.code.encode(image.program.instructions)
    word, pool = bits.word, bytes.fromhex(bits.pool).rjust(WORD_BYTES * len(_SHARED), b"\0")
    tops = {name: held >> FLOAT_BITS for name, held in bits.named.items()}
    modes = _MODES.write(
        base=_BASES[base_of(bits.notation)],
        complement=COMPLEMENTS.index(word.complement),
        spare_digits=_MOST_DIGITS - word.digits,
        top_digit=word.ones >> 4 * (word.digits - 1),
        flags=sum(1 << flag for flag in bits.flags),
    )
    words = (
        {at: (bits.named[name] % (1 << FLOAT_BITS)).to_bytes(WORD_BYTES) for name, at in _LOW_BITS.items()}
        | common.ProgramRegisters(_SHARED, direction=1).write(pool)
        | _PROGRAM.write(data)
        | modes
        | _TOPS.write(**tops)
        | _END.write(I=tops["I"], pointer=_PROGRAM.pointer(len(data)))
        | _LINE.write(pointer=_PROGRAM.pointer(bits.line))
    )
    return dump_of(words, {"FIX": bits.digits, "SCI": DIGITS}.get(bits.notation, 0))


def _room(image: Image, machine: Machine) -> int:
    modes = image.modes
    return room_beside_program(image, machine) // CLEARED_WORD.under(modes.notation, modes.word_size, None).digits


LAYOUT = Layout(_TOPS.is_marked, _load, _store, room=_room)
