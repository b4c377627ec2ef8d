"""`.lif`: the image of an HP-IL disk or cassette, with a file for each program."""

from itertools import accumulate, chain, count
from typing import Any

from construct import Bytes, Default, Int32ub, Padded, RepeatUntil, Struct, this

from rpnkit.diagnostics import Span, failure, plural
from rpnkit.files import CUT_SHORT, DAMAGED, LARGEST_VOLUME, VOLUME_MARK, File
from rpnkit.formats import containers
from rpnkit.formats.format import Reading, Writing
from rpnkit.formats.hp41.p41 import BLOCK, ENTRY, LONGEST_NAME, PROGRAM, file_name, lif_file, lines_at
from rpnkit.formats.hp41.programs import MOST_BYTES, describe, global_labels, image_of, programs_of
from rpnkit.formats.losses import tell_losses
from rpnkit.program import Image
from rpnkit.target.machine import BadBytes

_DELETED, _LAST = 0x0000, 0xFFFF  # types of entry
_ENTRIES_A_BLOCK = BLOCK // ENTRY.sizeof()
_END_OF_DIRECTORY = ENTRY.parse(b"\xff" * ENTRY.sizeof())
_MOST_BLOCKS = LARGEST_VOLUME // BLOCK
_BLOCK_COUNT = containers.checked(Int32ub, lambda blocks: 0 < blocks <= 1024, "a directory of 1 to 1,024 blocks")

_LifFile = tuple[dict[str, Any], bytes]  # its entry and its blocks


def _is_last(entry: Any, entries: list[Any], volume: Any) -> bool:
    return bool(entry["file_type"] == _LAST or len(entries) == volume.directory_blocks * _ENTRIES_A_BLOCK)


# The defaults describe a cassette, in a way that HP41UC and lifutils both accept.
_VOLUME = Struct(
    "signature" / containers.fixed(Bytes(2), VOLUME_MARK, "LIF signature"),
    "volume_label" / Default(Bytes(6), b"RPNKIT"),
    "directory_start" / containers.checked(Int32ub, lambda n: 0 < n < _MOST_BLOCKS, "the directory's block"),
    "system_words" / Default(Bytes(4), b"\x10\0\0\0"),
    "directory_blocks" / _BLOCK_COUNT,
    "version" / Default(Bytes(4), b"\0\1\0\0"),
    "tracks" / Default(Int32ub, 2),
    "surfaces" / Default(Int32ub, 1),
    "blocks_a_track" / Default(Int32ub, 256),
    "system_area" / Default(Bytes(this.directory_start * BLOCK - 36), lambda c: bytes(c.directory_start * BLOCK - 36)),
    "directory" / Padded(this.directory_blocks * BLOCK, RepeatUntil(_is_last, ENTRY), pattern=b"\xff"),
)


def read(reading: Reading) -> Image:
    file = reading.file
    volume = containers.parse(_VOLUME, file)
    entries = _files_of(volume)
    programs = [entry for entry in entries if entry.file_type == PROGRAM]
    if not programs:
        cause = "expected an HP-41 program in the directory, but it has none"
        raise file.damaged(volume.directory_start * BLOCK, cause)
    if sum(entry.program_length for entry in programs) > MOST_BYTES:
        cause = f"the programs on this volume take over {MOST_BYTES:,} bytes"
        raise failure(cause, Span(file.name), "take one out as a .p41 file, with lifget of lifutils")
    if others := [_name(entry) for entry in entries if entry.file_type != PROGRAM]:
        cause = f"left out {plural(len(others), 'file')} of other types: {', '.join(others[:20])}"
        reading.report.warning(cause, Span(file.name))
    return image_of(lines_at(file, entry, entry.start_block * BLOCK) for entry in programs)


def write(writing: Writing) -> bytes:
    tell_losses(writing)
    if not writing.into:
        return _lay_out({"directory_start": 2, "directory_blocks": 1}, _with_programs(writing, []))
    volume = containers.parse(_VOLUME, writing.into)
    files = _with_programs(writing, _old_files(writing.into, volume))
    image = _lay_out(volume, files)
    room = volume.tracks * volume.surfaces * volume.blocks_a_track
    if 0 < room < len(image) // BLOCK:
        cause = f"the volume has {room:,} blocks, but would need {len(image) // BLOCK:,}"
        raise failure(cause, Span(writing.into.name), "purge a file from it, or write a new volume")
    return image + writing.into.data[len(image) :]


def _files_of(volume: Any) -> list[Any]:
    return [entry for entry in volume.directory if entry.file_type not in (_DELETED, _LAST)]


def _name(entry: Any) -> str:
    return str(entry["file_name"].decode("latin-1").rstrip())


def _old_files(file: File, volume: Any) -> list[_LifFile]:
    """An image may stop at the last block written, so a file's unused blocks may be missing from it."""
    entries = _files_of(volume)
    if sum(entry.block_count for entry in entries) > _MOST_BLOCKS:
        cause = f"expected files of at most {_MOST_BLOCKS:,} blocks in all"
        raise file.damaged(volume.directory_start * BLOCK, cause, DAMAGED)
    files = []
    for entry in entries:
        start, size = entry.start_block * BLOCK, entry.block_count * BLOCK
        if start + (entry.program_length if entry.file_type == PROGRAM else 0) > len(file.data):
            cause = f"expected the blocks of {_name(entry)}, but the file ends"
            raise file.damaged(len(file.data), cause, CUT_SHORT)
        files.append((dict(entry), file.data[start : start + size].ljust(size, b"\0")))
    return files


def _with_programs(writing: Writing, old: list[_LifFile]) -> list[_LifFile]:
    """Each program replaces its own earlier version, or else is added under a name that no other file has."""
    files, replaceable = list(old), dict(enumerate(old))
    for program in programs_of(writing):
        stem, indexes = file_name(writing, program), {_name(entry): n for n, (entry, _) in enumerate(files)}
        numbered = (stem[: LONGEST_NAME - len(number)] + number for number in map(str, count(2)))
        for name in chain([stem], numbered):
            if (index := indexes.get(name)) is None:
                if name != stem:
                    writing.report.note(f"another file is called {stem}, so {describe(program)} is the file {name}")
                files.append(lif_file(name, program))
                break
            if index in replaceable and _is_version_of(program, replaceable[index]):
                writing.report.note(f"replaced the file {name}")
                files[index] = lif_file(name, program)
                del replaceable[index]
                break
    return files


def _is_version_of(program: bytes, file: _LifFile) -> bool:
    """Whether the file holds a program with the same first global label; or, if there is none, the same lines."""
    entry, body = file
    old = body[: entry["program_length"]]
    try:
        label = global_labels(program)[:1]
        return entry["file_type"] == PROGRAM and (global_labels(old)[:1] == label if label else old == program)
    except BadBytes:
        return False


def _lay_out(volume: dict[str, Any], files: list[_LifFile]) -> bytes:
    """Packed, and in the order of the directory, as drives require. A full directory grows."""
    blocks = max(volume["directory_blocks"], len(files) // _ENTRIES_A_BLOCK + 1)
    starts = accumulate((len(body) // BLOCK for _, body in files), initial=volume["directory_start"] + blocks)
    directory = [entry | {"start_block": start} for (entry, _), start in zip(files, starts, strict=False)]
    fields = {**volume, "directory_blocks": blocks, "directory": [*directory, _END_OF_DIRECTORY]}
    return containers.build(_VOLUME, fields) + b"".join(body for _, body in files)
