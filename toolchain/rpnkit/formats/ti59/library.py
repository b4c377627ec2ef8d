"""A library module as text: the Datamath dump, with a heading and addresses, or the bare digits."""

import re
from collections.abc import Sequence

from rpnkit.diagnostics import Error, Span, failure, plural, printable, quoted
from rpnkit.files import COPY_AGAIN, File, extension_of
from rpnkit.formats.format import Reading, Writing
from rpnkit.formats.losses import tell_losses
from rpnkit.formats.text.lines import as_text
from rpnkit.formats.ti59 import DUMP_HEADING
from rpnkit.machines.ti59 import CODE, MACHINE, library, memory
from rpnkit.ops import Kind, Shape
from rpnkit.program import Image, Module, Operand, Program
from rpnkit.target.machine import BadBytes

_ROW_BYTES, _ROW_DIGITS = 20, 128
_ROW = re.compile(r"(?:([0-9]{1,4}) ?:)?((?:\s*[0-9A-Fa-f]{2})*+)")
_LONGEST_TITLE = 60


def read(reading: Reading) -> Image:
    fix = "plug it in with --module, or take one program out with rpnasm --program N"
    raise not_one_program(reading.file, fix)


def not_one_program(file: File, fix: str) -> Error:
    return failure(f"this is a library of {plural(len(programs_in(file)), 'program')}", Span(file.name), fix)


def read_module(file: File) -> Module:
    def damaged(cause: str, line: int) -> Error:
        return failure(cause, Span(file.name, line), COPY_AGAIN)

    if file.is_binary:
        raise file.damaged(0, "expected the dump of a library, which is text", COPY_AGAIN)
    text = file.text()
    heading = re.search(DUMP_HEADING, text)
    before, rows = (text[: heading.end()], text[heading.end() :]) if heading else ("", text)
    image, lines = b"", list[int]()  # with the line of each byte
    for number, row in enumerate(rows.split("\n"), before.count("\n") + 1):
        if not (found := _ROW.fullmatch(row.strip())):
            raise damaged(f"expected a library's pairs of digits, not {quoted(row.strip())}", number)
        if found[1] and int(found[1]) != len(image):
            raise damaged(f"expected the address {len(image):04}, not {found[1]}", number)
        if len(image := image + bytes.fromhex(found[2])) > library.SIZE:
            raise damaged(f"a library has {library.SIZE:,} bytes, but this has more", number)
        lines += [number] * (len(image) - len(lines))
    try:
        library.programs_in(image)
    except BadBytes as error:
        raise damaged(str(error), lines[error.offset] if error.offset < len(lines) else 0) from None
    title = re.search(r"(?im)^.*\b(?:library|module)\b.*", before)
    return Module(file.name, MACHINE.name, printable(title[0].strip()[:_LONGEST_TITLE]) if title else "", image)


def is_protected(file: File) -> bool:
    return library.is_protected(read_module(file).code)


def programs_in(file: File) -> list[Program]:
    module = read_module(file)
    steps = (module.code[extent.start : extent.stop] for extent in library.programs_in(module.code))
    name = module.title or module
    return [Program(MACHINE.name, CODE.decode(each), f"Program {at:02} of {name}") for at, each in enumerate(steps, 1)]


def write(writing: Writing) -> bytes:
    return write_library([checked(writing)], writing.name)


def write_library(programs: Sequence[Program], name: str, protected: bool = False) -> bytes:
    """A file whose name ends in .hex gets the bare digits."""
    if len(programs) > library.MOST_PROGRAMS:
        raise failure(f"a library holds {library.MOST_PROGRAMS} programs, but there are {len(programs)}")
    image = library.image_of([CODE.encode(program.instructions) for program in programs], protected)
    if len(image) > library.SIZE:
        raise failure(f"a library holds {library.SIZE:,} bytes, but these programs need {len(image):,}")
    if extension_of(name) == ".hex":
        return as_text(re.findall(f".{{1,{_ROW_DIGITS}}}", image.hex()))
    titles = (f"{at:02} {each.title}" for at, each in enumerate(programs, 1) if each.title)
    rows = (f"{at:04}: {image[at : at + _ROW_BYTES].hex(' ')} " for at in range(0, library.SIZE, _ROW_BYTES))
    heading = [f"Library of {plural(len(programs), 'program')}", *titles, "-" * 65, "ADDR: BCD DATA"]
    return "".join(f"{printable(line)}\n" for line in (*heading, *rows)).encode()


def checked(writing: Writing) -> Program:
    """Refuses what means something else in a library than in main memory."""
    instructions = writing.image.program.instructions
    tell_losses(writing)
    if not instructions:
        raise failure("a program in a library needs steps, and this has none")
    for line in instructions:
        if line.op.shape is Shape.STOP:
            writing.report.warning("rpnkit cannot run R/S in a library", line.span, "wait for input with RTN")
        elif line.operand == Operand(Kind.LINE, 0):
            writing.report.error("in a library, step 000 cannot be jumped to", line.span, "start the program with NOP")
    memory.words_for(CODE.encode(instructions))  # refuses a code that no key has
    return writing.image.program
