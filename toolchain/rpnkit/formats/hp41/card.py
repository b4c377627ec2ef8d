"""The 82104A card reader's tracks as hex text: those of each program, then those of the numbered registers."""

from collections.abc import Iterator
from typing import NamedTuple

from rpnkit.diagnostics import failure, plural
from rpnkit.formats.format import Reading, Writing
from rpnkit.formats.hp41.programs import image_of, lines_in, overhangs, programs_of
from rpnkit.formats.hp67.records import SIDE_BYTES, Side, sides_in_text
from rpnkit.formats.losses import Kept, tell_losses
from rpnkit.formats.text.lines import as_text
from rpnkit.numeric.words import WORD_BYTES, ZERO, Value, pack, unpack
from rpnkit.program import Address, Image, Modes, registers_spanned

_AUTO_RUN = 11  # the flag that makes a program start once it is loaded

# A header's first digit. A program's is one more on a card's first track, and 2 less if it is private.
_DATA, _PROGRAM = 0x5, 0xA
_OTHER_KINDS = {0x6: "a status card", 0x7: "a card of all memory"}


class _Whole(NamedTuple):
    """What the tracks of one program, or of one block of registers, have in common."""

    is_data: bool
    size: int  # bytes

    @property
    def track_count(self) -> int:
        return -(-self.size // SIDE_BYTES)


def read(reading: Reading) -> Image:
    programs: list[list[bytes]] = []
    data, flags = b"", {}
    for whole, tracks in _sets(sides_in_text(reading.file)):
        contents = b"".join(track.contents for track in tracks)[: whole.size]
        if not whole.is_data:
            programs.append(_lines(contents, tracks))
            flags = {_AUTO_RUN: True} if tracks[-1].header[3] == "1" else {}
        elif data:
            raise failure("a second set of data cards begins here", tracks[0].span, "keep each set in its own file")
        else:
            data = contents
    words = enumerate(data[at : at + WORD_BYTES] for at in range(0, len(data), WORD_BYTES))
    registers: dict[Address, Value] = {address: unpack(word) for address, word in words if any(word)}
    return image_of(programs)._replace(registers=registers, modes=Modes(flags=flags))


def write(writing: Writing) -> bytes:
    image = writing.image
    numbered = range(registers_spanned(image.registers_in_use()))
    programs = programs_of(writing) if image.program.instructions or not numbered else []
    auto_run = image.modes.flags.get(_AUTO_RUN, False)
    tell_losses(writing, Kept(numbered, Modes(flags={_AUTO_RUN: auto_run} if programs else {})))
    tracks: list[Side] = []
    for number, program in enumerate(programs, 1):
        tracks += _program_tracks(program, auto_run and number == len(programs))
    tracks += _data_tracks(image, numbered)
    return as_text(line for track in tracks for line in _text(track))


def _program_tracks(program: bytes, auto_run: bool) -> Iterator[Side]:
    for number, (piece, lead, trail) in enumerate(overhangs(program, SIDE_BYTES), 1):
        last = min(trail, 15) if number * SIDE_BYTES < len(program) else auto_run
        yield Side(f"{_PROGRAM + number % 2:X}{(number + 1) // 2:X}{min(lead, 15):X}{last:X}{len(program):03X}", piece)


def _data_tracks(image: Image, addresses: range) -> Iterator[Side]:
    data = b"".join(pack(image.registers.get(address, ZERO)) for address in addresses)
    for number, at in enumerate(range(0, len(data), SIDE_BYTES), 1):
        yield Side(f"{_DATA}{number:03X}{len(addresses):03X}", data[at : at + SIDE_BYTES])


def _text(track: Side) -> list[str]:
    header, *halves, checksum = (f"{record:07X}" for record in track.records())
    return [header, *map(" ".join, zip(halves[::2], halves[1::2], strict=True)), checksum]


def _place(track: Side) -> tuple[_Whole, int]:
    """What a track is part of, and its number there."""
    kind, size = int(track.header[0], 16), int(track.header[4:], 16)
    if kind in _OTHER_KINDS:
        raise failure(f"this is {_OTHER_KINDS[kind]}; only program and data cards can be read", track.span)
    if kind == _DATA:
        whole, number = _Whole(True, size * WORD_BYTES), int(track.header[1:4], 16)
    else:
        whole, number = _Whole(False, size), 2 * int(track.header[1], 16) - kind % 2
    if not _DATA <= kind <= _PROGRAM + 1 or not 1 <= number <= whole.track_count:
        raise failure(f"expected the header of an HP-41 program or data track, but found {track.header}", track.span)
    return whole, number


def _sets(tracks: list[Side]) -> Iterator[tuple[_Whole, list[Side]]]:
    """Each set's tracks stand together, in any order."""
    at = 0
    while at < len(tracks):
        whole, _ = _place(tracks[at])
        found = {_place(track): track for track in tracks[at : at + whole.track_count]}
        numbers = range(1, whole.track_count + 1)
        if missing := [number for number in numbers if (whole, number) not in found]:
            cause = f"expected {plural(len(numbers), 'track')} from here, but track {missing[0]} is missing"
            raise failure(cause, tracks[at].span, "put all of the tracks in one file")
        yield whole, [found[whole, number] for number in numbers]
        at += whole.track_count


def _lines(program: bytes, tracks: list[Side]) -> list[bytes]:
    return lines_in(program, lambda offset: tracks[offset // SIDE_BYTES].span)
