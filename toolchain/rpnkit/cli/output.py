"""Sends a written image to files or to standard output, and keeps it from destroying what was read."""

import os
import sys
from collections.abc import Sequence

from rpnkit import api, disk, formats
from rpnkit.diagnostics import Error, Report, Span, failure, listed
from rpnkit.files import File
from rpnkit.formats.format import MOST_SIDES, Format
from rpnkit.program import Image, Module
from rpnkit.run.saved import is_saved_state
from rpnkit.target.machine import Machine


def read_input(
    file: File, machine: str | None, report: Report, pick: int | None, modules: Sequence[Module] = ()
) -> tuple[Image, list[str]]:
    """The image, and the names of all the files that it was read from: includes and sides of a card too."""
    inputs = [file.name, *(module.name for module in modules if not module.is_device)]

    def open_beside(name: str, neighbour: str) -> File:
        other = disk.open_beside(name, neighbour)
        inputs.append(other.name)
        return other

    if is_saved_state(file):
        return api.saved_image(file, machine, pick, modules), inputs
    return api.read_file(file, machine, report, open_beside, pick, modules), inputs


def spare_inputs(name: str, inputs: Sequence[str], chosen: Format | None, machine: Machine) -> None:
    """Refuse to replace an input, except by a file that holds as much. `chosen` is None for a saved state."""
    if not any(disk.is_same_file(name, each) for each in inputs):
        return
    file = disk.open_file(name)
    if is_saved_state(file):
        if chosen:
            message = f"this is the saved state that was read, and a {chosen.name} file holds less"
            raise failure(message, Span(name), "choose another name")
    elif not (found := formats.recognise(file)):
        raise failure("this is the program's own text, which would be overwritten", Span(name), "choose another name")
    elif found != chosen or (len(set(inputs)) > 1 and found.is_module) or not _reads_whole(file, machine):
        message = f"this is the {found.name} file that was read, and the new file would not hold all of it"
        raise failure(message, Span(name), "choose another name")


def _reads_whole(file: File, machine: Machine) -> bool:
    try:
        api.read_file(file, machine.name, Report(strict=True), disk.open_beside)
    except Error:
        return False
    return True


def deliver(sides: tuple[bytes, ...], chosen: Format, name: str | None, report: Report) -> None:
    if name and name != "-":
        names = _names_of_sides(name, len(sides)) if chosen.file_per_side else [name]
        disk.save(dict(zip(names, sides, strict=True)))
        if len(sides) > 1:
            report.note(f"each side of the card is a file: wrote {listed(names)}")
    elif len(sides) > 1:
        raise failure(f"this program takes {len(sides)} {chosen.name} files", fix="give them a name with -o")
    elif chosen.binary and sys.stdout.isatty():
        raise failure(f"{chosen.name} is a binary format, and this is a terminal", fix="name a file with -o")
    else:
        sys.stdout.buffer.write(sides[0])
        sys.stdout.flush()


def _names_of_sides(name: str, count: int) -> list[str]:
    """Refuses if an older card of that name has files that these would not replace."""
    stem, extension = os.path.splitext(name)
    numbered = [f"{stem}_{side}{extension}" for side in range(1, MOST_SIDES + 1)]
    names = numbered[:count] if count > 1 else [name]
    if old := [each for each in (name, *numbered) if each not in names and os.path.isfile(each)]:
        message = f"an older card of this name would be mixed up with the new one: {', '.join(old)}"
        raise failure(message, Span(name), "remove the older files, or choose another name")
    return names
