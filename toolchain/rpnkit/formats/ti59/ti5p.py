"""`.ti5p`, a program for ti5x: a ZIP archive whose member prog00 has the keycodes in XML."""

import io
import re
import zipfile
import zlib

from rpnkit.diagnostics import Span, failure
from rpnkit.files import COPY_AGAIN, File
from rpnkit.formats.format import Reading, Writing
from rpnkit.formats.losses import tell_losses
from rpnkit.formats.ti59 import TI5X_TYPE
from rpnkit.machines.ti59 import MACHINE, memory
from rpnkit.program import Image, Program

_PROGRAM = "prog00"
_LARGEST = 65536  # 960 codes take about 3,000 bytes
_UNIX = 3  # as the archive's maker, so that it is the same on every system


def read(reading: Reading) -> Image:
    span, xml = Span(reading.file.name), _program_member(reading.file)
    found = re.search(r"<prog>([\s0-9]*)</prog>|<prog\s*/>", xml, re.ASCII)
    codes = (found[1] or "").split() if found else []
    if not found or len(codes) > MACHINE.memory.capacity or any(len(code) > 2 for code in codes):
        raise failure(f"expected up to {MACHINE.memory.capacity} keycodes in <prog> in {_PROGRAM}", span, COPY_AGAIN)
    if others := sorted(set(re.findall(r"<(\w+)", xml)) - {"state", "calc", "prog"}):
        reading.report.warning(f"only the program is read, not ti5x's other state: {', '.join(others)}", span)
    steps = bytes(int(code, 16) for code in codes) + bytes(memory.LONGEST_OPERANDS)
    return Image(Program(MACHINE.name, memory.instructions_in(steps)))


def write(writing: Writing) -> bytes:
    steps = memory.steps_of(writing.image)
    memory.words_for(steps)  # refuses a code that no key has
    tell_losses(writing)
    members = {"mimetype": TI5X_TYPE, _PROGRAM: f"<state><calc><prog>{steps.hex(' ')}</prog></calc></state>\n".encode()}
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            member = zipfile.ZipInfo(name)
            member.create_system = _UNIX
            archive.writestr(member, data)
    return stream.getvalue()


def _program_member(file: File) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive, archive.open(_PROGRAM) as member:
            data = member.read(_LARGEST + 1)
    except KeyError:
        fix = "a library module for ti5x has none; give a saved program"
        raise failure(f"expected a member called {_PROGRAM} in this archive", Span(file.name), fix) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        cause = f"expected a whole ZIP archive: {str(error) or 'it ends early'}"
        raise failure(cause, Span(file.name), COPY_AGAIN) from None
    if len(data) > _LARGEST:
        raise failure(f"expected a program, but {_PROGRAM} is over {_LARGEST:,} bytes long", Span(file.name))
    return File(_PROGRAM, data).text()
