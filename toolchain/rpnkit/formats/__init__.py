"""Bytes to and from images. Each folder lists its formats; every conversion is a read, then a write."""

from collections.abc import Iterator
from contextlib import suppress

from rpnkit.diagnostics import Error, Report, Span, failure
from rpnkit.files import File, Opener, extension_of
from rpnkit.formats import emulator, hp41, hp67, text, ti59
from rpnkit.formats.format import ChangesResults, Format, Reading, Writing, named
from rpnkit.machines import machine_in_file_name, machine_named
from rpnkit.program import Image
from rpnkit.target.machine import Machine

FORMATS: tuple[Format, ...] = (*text.FORMATS, *emulator.FORMATS, *hp67.FORMATS, *ti59.FORMATS, *hp41.FORMATS)


def recognise(file: File) -> Format | None:
    """Every input is tried, so a folder's `format_of` is cheap and imports nothing."""
    for folder in (emulator, hp67, ti59, hp41):  # bare HP-41 bytes have no signature, so they come last
        if name := folder.format_of(file):
            return named(name, folder.FORMATS)
    return None


def read_as(found: Format, file: File, asked: Machine | None, report: Report, open_beside: Opener | None) -> Image:
    """The image in a file of that format. `asked` may be a version of the machine that the file is for."""
    image = found.read(Reading(file, asked or machine_in_file_name(file.name), report, open_beside))
    report.check()
    held = machine_named(image.program.machine)
    if asked and asked.base != held.base:
        fix = f"leave out -m, or move the program with --port {asked.name}"
        raise failure(f"this {found.name} file is for the {held.title}, not the {asked.title}", Span(file.name), fix)
    return image._replace(program=image.program._replace(machine=(asked or held).name))


def formats_for(machine: Machine) -> list[Format]:
    return [candidate for candidate in FORMATS if candidate.suits(machine)]


def format_named(name: str, machine: Machine) -> Format:
    if found := named(name.lower(), formats_for(machine)):
        return found
    known = named(name.lower(), FORMATS)
    problem = f"'{name}' is no format of the {machine.title}" if known else f"there is no format called '{name}'"
    raise failure(problem, fix=_choices(machine))


def format_of_extension(file_name: str, machine: Machine) -> Format:
    extension = extension_of(file_name)
    found = [candidate for candidate in formats_for(machine) if extension in candidate.extensions]
    if not found and any(extension in candidate.extensions for candidate in FORMATS):
        raise failure(f"a {extension} file cannot hold a program of the {machine.title}", fix=_choices(machine))
    if len(found) != 1:
        raise failure(
            f"the name '{file_name}' does not say which {machine.title} format to write", fix=_choices(machine)
        )
    return found[0]


def able_to_hold(writing: Writing) -> Iterator[str]:
    """The names of the emulators' formats in which the image would behave as it should."""
    for candidate in formats_for(writing.machine):
        with suppress(Error, ChangesResults):
            if candidate.group and candidate.write(Writing(writing.image, writing.machine, Report())):
                yield candidate.name


def _choices(machine: Machine) -> str:
    return "choose with -f: " + ", ".join(candidate.name for candidate in formats_for(machine))
