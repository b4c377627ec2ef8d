"""What the HP-41's program files share: they hold programs, each closed by an END, and nothing else."""

from collections.abc import Iterable, Iterator

from rpnkit.diagnostics import failure
from rpnkit.files import COPY_AGAIN, base_name
from rpnkit.formats.format import Place, Writing
from rpnkit.formats.losses import tell_losses
from rpnkit.machines.hp41 import MACHINE, framing
from rpnkit.program import Image, Program
from rpnkit.target.machine import BadBytes

MOST_BYTES = 65535  # in one file: thirty times the calculator's memory
END_BYTES = 3

_PERMANENT = 0x20  # in an END's status


def programs_of(writing: Writing, status: int = framing.EDITED) -> list[bytes]:
    """Each program as files hold it, with that status in its END."""
    code = MACHINE.code.encode(writing.image.program.instructions)
    programs = framing.split(framing.unlink(framing.close(code), status))
    for program in programs:
        if (size := len(program) - END_BYTES) > MACHINE.memory.capacity:
            cause = f"{describe(program)} takes {size:,} bytes, but an HP-41 holds {MACHINE.memory.capacity:,}"
            raise failure(cause, fix="divide it into programs with END")
    return programs


def first_program(writing: Writing) -> bytes:
    """For a file with room for one program and nothing else."""
    first, *others = programs_of(writing)
    tell_losses(writing, programs=list(map(describe, others)))
    return first


def global_labels(program: bytes) -> list[str]:
    return [line[4:].decode("latin-1") for line in framing.lines_of(program) if framing.is_global_label(line)]


def describe(program: bytes) -> str:
    labels = global_labels(program)
    return f'the program "{labels[0]}"' if labels else "a program without a global label"


def name_for(writing: Writing, program: bytes) -> str:
    """Its first global label, or failing that the name of the file."""
    stem = base_name(writing.name).partition(".")[0]
    return next(filter(None, (*global_labels(program), stem)), "PROGRAM")


def overhangs(program: bytes, size: int) -> Iterator[tuple[bytes, int, int]]:
    """Pieces of that size, each with how many of its first and last bytes belong to lines that run over its ends."""
    lines = [(at, at + len(line)) for at, line in framing.cut(program)]
    for start in range(0, len(program), size):
        end = start + size
        lead = sum(min(stop, end) - start for at, stop in lines if at < start < stop)
        trail = sum(end - max(at, start) for at, stop in lines if at < end < stop)
        yield program[start:end], lead, trail


def lines_in(code: bytes, place: Place) -> list[bytes]:
    """The lines of a whole program."""
    try:
        return framing.lines_of(code)
    except BadBytes as error:
        raise failure(str(error), place(error.offset), COPY_AGAIN) from None


def image_of(programs: Iterable[list[bytes]], title: str = "") -> Image:
    """From each program's lines. One that lacks its END gets it, unless it is the last."""
    lines: list[bytes] = []
    for program in programs:
        lines += [framing.end_line()] * bool(lines and not framing.is_end(lines[-1])) + program
    if lines and all(map(framing.is_end, lines[-2:])) and lines[-1][2] & _PERMANENT:
        lines.pop()  # an empty .END. is no line
    return Image(Program(MACHINE.name, MACHINE.code.decode(framing.join(lines)), title))
