"""`.raw`: the bytes of one program or several, with no heading. Some tools add a checksum and zeros."""

import re

from rpnkit.files import File
from rpnkit.formats.format import Reading, Writing, offsets_in
from rpnkit.formats.hp41 import OPENING
from rpnkit.formats.hp41.programs import MOST_BYTES, image_of, lines_in, programs_of
from rpnkit.formats.losses import tell_losses
from rpnkit.machines.hp41 import MACHINE, framing
from rpnkit.program import Image
from rpnkit.target.machine import BadBytes

_UNUSED_STATUS = 0x90  # bits that no END has


def read(reading: Reading) -> Image:
    file = reading.file
    if len(file.data) > MOST_BYTES:
        raise file.damaged(MOST_BYTES, f"expected HP-41 programs, but the file is over {MOST_BYTES:,} bytes long")
    code = _without_checksum(file)
    lines = lines_in(code, offsets_in(file))
    closed = bool(lines) and framing.is_end(lines[-1])
    if not re.match(OPENING, code) and not _passes_for_program(lines, closed):
        raise file.damaged(0, "expected an HP-41 program, but these bytes neither open nor close as one does")
    if not closed:
        fix = "the file is cut short: copy it again; if the program is whole, add the bytes C0 00 0D of an END"
        raise file.damaged(len(code), "expected an END, but the file ends", fix)
    return image_of([lines])


def write(writing: Writing) -> bytes:
    programs = programs_of(writing)
    tell_losses(writing)
    if len(programs) > 1:
        cause = f"of the {len(programs)} programs in this file, V41, HP41UC and lifutils load only the first"
        writing.report.warning(cause, fix="Free42 and the DM42 load them all; for the others write lif or mod")
    return b"".join(programs)


def _without_checksum(file: File) -> bytes:
    """One byte after an END is a checksum, if nothing but zeros follows it."""
    last = len(file.data.rstrip(b"\0")) - 1
    code = file.data[: max(last, 0)]
    try:
        at, line = max(framing.cut(code), default=(0, b""))
    except BadBytes:
        return file.data
    if not line or not framing.is_end(line) or at + len(line) != last:
        return file.data
    if (found := file.data[last]) == (right := sum(code) % 256):
        return code
    if len(file.data) - last <= 2 and len(file.data) % 256:
        return file.data  # with no padding, it is a last program of one line
    raise file.damaged(last, f"wrong checksum: expected {right:02X}, but found {found:02X}", "copy the file again")


def _passes_for_program(lines: list[bytes], closed: bool) -> bool:
    """Any bytes can be cut into lines, but those of a foreign file are full of impossible ENDs."""
    ends = list(filter(framing.is_end, lines))
    if closed:
        return not any(end[2] & _UNUSED_STATUS for end in ends)
    return bool(lines) and not ends and sum(map(len, lines)) <= MACHINE.memory.capacity
