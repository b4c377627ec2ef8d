"""rpnasm's work on libraries, which hold many programs: building one, listing it, and taking a program out."""

import argparse

from rpnkit import api, disk, formats
from rpnkit.cli.command import drain
from rpnkit.cli.output import deliver, read_input, spare_inputs
from rpnkit.diagnostics import Report, Span, failure
from rpnkit.files import File
from rpnkit.formats.format import ChangesResults, Writing
from rpnkit.formats.text.lines import as_text, labels_used
from rpnkit.formats.ti59 import LIBRARY, library
from rpnkit.machines import machine_named
from rpnkit.program import Image, Program, as_image


def build(options: argparse.Namespace, report: Report) -> int:
    """Each file is the next program, or, if it is a library itself, the next programs."""
    if any((options.port, options.shrink, options.into, options.xrom, options.program is not None)):
        raise failure("-f library takes the programs as they are", fix="write each to a file of its own first")
    machine = machine_named(options.machine or LIBRARY.group)
    formats.format_named(LIBRARY.name, machine)  # refuses a machine without libraries
    programs: list[Program] = []
    inputs, protected, name = list(options.files), False, options.output or ""
    for file in map(disk.open_file, options.files):
        if formats.recognise(file) is LIBRARY:
            programs += library.programs_in(file)
            protected |= library.is_protected(file)
            continue
        image, read = read_input(file, machine.name, report, options.pick)
        inputs += read
        try:
            programs.append(library.checked(Writing(image, machine, report, name, lines_only=options.lines_only)))
        except ChangesResults as loss:
            fix = "set them in the program, or write the file all the same with --lines-only"
            raise failure(f"the program would behave differently without {loss.lost}", Span(file.name), fix) from None
    spare_inputs(name, inputs, LIBRARY, machine)
    data = library.write_library(programs, name, protected)
    report.check()
    drain(report)
    deliver((data,), LIBRARY, options.output, report)
    return 0


def list_programs(file: File, options: argparse.Namespace, report: Report) -> int:
    """A table of the programs, and then the listing of each."""
    is_converted = options.format not in (None, "listing") or options.output not in (None, "-")
    if is_converted or options.port or options.shrink or options.into:
        raise library.not_one_program(file, "choose one with --program N")
    programs = library.programs_in(file)
    listing = formats.format_named("listing", machine_named(LIBRARY.group))
    table = as_text(["PGM  steps  user keys", *(_row(number, each) for number, each in enumerate(programs, 1))])
    listings = (api.write_files(as_image(each), listing, report)[0] for each in programs)
    deliver((b"\n".join((table, *listings)),), listing, None, report)
    return 0


def program_in(file: File, number: int) -> Image:
    if formats.recognise(file) is not LIBRARY:
        raise failure("this is no library", Span(file.name), "leave out --program")
    programs = library.programs_in(file)
    if not 1 <= number <= len(programs):
        raise failure(f"this library has no program {number}", Span(file.name), f"choose from 1 to {len(programs)}")
    return as_image(programs[number - 1])


def _row(number: int, program: Program) -> str:
    machine = machine_named(program.machine)
    labels = {use.spelling for use in labels_used(program, machine)}
    keys = " ".join(key for key in machine.label_keys if key in labels)
    return f" {number:02}  {machine.bytes_in(program.instructions):5}  {keys}"
