"""Magnetic cards. A side holds one of the four banks of memory, in the bytes that the firmware hands its reader."""

from collections.abc import Container, Iterator
from typing import Any

from construct import Array, Byte, Bytes, ExprAdapter, Rebuild, Struct, this

from rpnkit.diagnostics import Span, failure
from rpnkit.files import File
from rpnkit.formats import containers
from rpnkit.formats.format import Place, Reading, Writing, files_beside, offsets_in
from rpnkit.formats.losses import Kept, tell_losses
from rpnkit.formats.ti59 import CARD_SIGNATURE, U59_EXTENSIONS, is_text_card
from rpnkit.formats.ti59.endings import jumps_to_nothing, runs_off_the_end
from rpnkit.formats.ti59.text_card import sides_in_text
from rpnkit.machines.ti59 import memory
from rpnkit.machines.ti59.memory import BANK_WORDS, BLOCK, WORD_STEPS, WORDS
from rpnkit.program import Image, Modes

PROTECTION = "card's protection"  # in `Image.extras`

_BANK_STEPS = BANK_WORDS * WORD_STEPS
_BANK_BLOCKS = BANK_WORDS // BLOCK
_MARK = 0x10  # the high half of a header byte
_FILLING = b"\0\x92"  # Calc-U-59 leaves an unused bank as zeros, and TMS0500-simulator pads with 92


def _swap_halves(data: bytes) -> bytes:
    return bytes(byte >> 4 | byte << 4 & 0xFF for byte in data)


def _header(values: range, expected: str) -> Any:
    field = containers.checked(Byte, lambda byte: byte - _MARK in values, expected)
    return ExprAdapter(field, lambda byte, _: byte - _MARK, lambda value, _: value + _MARK)


def _sum_of_digits(side: Any) -> int:
    digits = sum(int(digit) for word in side.registers for digit in str(word))
    return int(side.program_blocks + side.all_program + side.first_block + digits) % 16


_WORD = ExprAdapter(
    containers.checked(Bytes(WORD_STEPS), lambda word: word.hex().isdecimal(), "sixteen decimal digits"),
    lambda word, _: int(_swap_halves(word).hex()),
    lambda word, _: _swap_halves(memory.word_bytes(word)),
)

# A block is ten words: eighty steps, or ten registers.
SIDE = Struct(
    "program_blocks" / _header(range(2, 13), "a partition, from 18 to 28"),
    "all_program" / _header(range(2), "the kind of bank, 16 or 17"),
    "first_block" / _header(range(0, 12, _BANK_BLOCKS), "a bank: 16, 19, 22 or 25"),
    "protection" / containers.checked(Byte, lambda byte: byte in (0, _MARK), "the protection mark, 0 or 16"),
    "registers" / Array(BANK_WORDS, _WORD),
    "checksum" / containers.checksum(Byte, _sum_of_digits),
    "second_checksum" / Rebuild(Byte, this.checksum),  # the firmware does not look at it
)


def read(reading: Reading) -> Image:
    """Calc-U-59 keeps a file for each side. Of those beside this one, the sides that can belong to it are added."""
    others = files_beside(reading) if reading.file.extension in U59_EXTENSIONS else ()
    banks: dict[int, Any] = {}
    for file in (reading.file, *others):
        for data, place in sides_in_text(file) if is_text_card(file) else _sides_in_bytes(file):
            side = containers.parse_part(SIDE, data, place)
            bank, fix = side.first_block // _BANK_BLOCKS, "keep each program's sides in a file of their own"
            fits = all(other.program_blocks == side.program_blocks for other in banks.values())
            if file is not reading.file:
                if bank in banks or not fits:
                    continue
                reading.report.note(f"read bank {bank + 1} from this file", Span(file.name))
            elif bank in banks:
                raise failure(f"expected another bank, but this is bank {bank + 1} again", place(2), fix)
            elif not fits:
                raise failure("expected the same partition as on the first side", place(0), fix)
            banks[bank] = side
    program_blocks = next(iter(banks.values())).program_blocks
    words = [0] * WORDS
    for bank, side in banks.items():
        words[bank * BANK_WORDS : (bank + 1) * BANK_WORDS] = side.registers
    image = memory.image_of(words, WORDS - program_blocks * BLOCK)
    _check_banks(reading, image, banks, program_blocks)
    return image._replace(extras={PROTECTION: True} if any(side.protection for side in banks.values()) else {})


def write(writing: Writing) -> tuple[bytes, ...]:
    """A side for each bank that holds steps or declared registers, in order."""
    image, words = writing.image, [0] * WORDS
    registers = memory.partition_for(image)
    memory.lay_out(image, registers, words)
    numbered = [at for at in image.registers if isinstance(at, int)]
    tell_losses(writing, Kept(numbered, Modes(size=image.modes.size), [PROTECTION]))
    if registers != memory.DEFAULT_REGISTERS:
        writing.report.note(f"the calculator reads this card only after {registers // BLOCK} OP 17")
    program_blocks = (WORDS - registers) // BLOCK
    banks = {*_program_banks(memory.image_of(words, registers), program_blocks)}
    banks |= {*range(-(-len(memory.steps_of(image)) // _BANK_STEPS))}
    banks |= {(WORDS - 1 - at) // BANK_WORDS for at in numbered}
    sides = (
        {
            "program_blocks": program_blocks,
            "all_program": program_blocks >= (bank + 1) * _BANK_BLOCKS,
            "first_block": bank * _BANK_BLOCKS,
            "protection": _MARK * (PROTECTION in image.extras),
            "registers": words[bank * BANK_WORDS : (bank + 1) * BANK_WORDS],
        }
        for bank in sorted(banks or {0})
    )
    return tuple(containers.build(SIDE, side) for side in sides)


def _sides_in_bytes(file: File) -> Iterator[tuple[bytes, Place]]:
    first, size = len(CARD_SIGNATURE) * file.data.startswith(CARD_SIGNATURE), SIDE.sizeof()
    used = (at for at in range(first, len(file.data), size) if file.data[at : at + size].strip(_FILLING))
    for at in (next(used, first), *used):
        yield file.data[at : at + size], offsets_in(file, at)


def _program_banks(image: Image, program_blocks: int) -> range:
    """Those that hold steps. A card does not count its sides, so also the next, if the program seems to go on."""
    length = len(memory.steps_of(image))
    count = -(-length // _BANK_STEPS)
    is_full = 0 < length > count * _BANK_STEPS - memory.LONGEST_OPERANDS and program_blocks > count * _BANK_BLOCKS
    lines = image.program.instructions
    return range(count + (is_full and (runs_off_the_end(lines) or jumps_to_nothing(lines, count * _BANK_STEPS))))


def _check_banks(reading: Reading, image: Image, banks: Container[int], program_blocks: int) -> None:
    span, fix = Span(reading.file.name), "join the sides' files into one, as with: cat 1.crd 2.crd > whole.crd"
    needed = _program_banks(image, program_blocks)
    for bank in needed:
        if bank not in banks:
            steps = f"steps {bank * _BANK_STEPS:03}-{(bank + 1) * _BANK_STEPS - 1}"
            reading.report.error(f"the card lacks a side: bank {bank + 1}, with {steps}", span, fix)
    count = len(needed)
    is_full = len(memory.steps_of(image)) == count * _BANK_STEPS > 0
    if is_full and count not in banks and program_blocks > count * _BANK_BLOCKS:
        reading.report.note(f"the program fills bank {count}, and may go on in bank {count + 1}", span, fix)
