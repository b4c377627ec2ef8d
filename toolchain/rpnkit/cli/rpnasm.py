"""rpnasm: assemble, list, convert, port and shrink."""

import argparse
from collections.abc import Sequence
from functools import partial

from rpnkit import api, disk, formats
from rpnkit.cli.command import Parser, carry_out, drain, format_name, machine_name
from rpnkit.cli.output import deliver, read_input, spare_inputs
from rpnkit.diagnostics import Report, Span, failure
from rpnkit.files import File, extension_of
from rpnkit.formats import emulator
from rpnkit.formats.format import Format
from rpnkit.formats.ti59 import LIBRARY
from rpnkit.machines import machine_named
from rpnkit.target.machine import Machine

_EXAMPLES = """\
examples:
  echo 'LBL A' | rpnasm - -m hp15c         keycodes to key in
  rpnasm pasted.txt -m 12c -f source       a published listing as clean source
  rpnasm nimb.hp15c.rpn -o nimb.15c        a file for a simulator
  rpnasm game.raw                          list a file
  rpnasm game.dm41 -o game.raw             convert one
  rpnasm nimb.hp15c.rpn --port hp41        move a program, and check that it does the same
"""


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser("rpnasm", "Assemble, list and convert programs for vintage calculators.", _epilog())
    add = parser.add_argument
    add("files", metavar="FILE", nargs="*", help="source, a listing or an image; - is standard input")
    add("-f", "--format", type=format_name, help="see below; by default the extension of OUT chooses")
    add("-o", "--output", metavar="OUT", help="without it, a listing goes to standard output")
    add("--into", metavar="IMAGE", help="put the program into a copy of this image, keeping the rest")
    add("--lines-only", action="store_true", help="write even if values or modes must be left out")
    add("--stack", action="store_true", help="in a listing or page, show what the stack holds")
    add("--xrom", metavar="N", type=int, choices=range(1, 32), help="number of a plug-in module, 1-31")
    add("--module", metavar="FILE", action="append", default=[], help="use the names in this module")
    add("--program", metavar="N", type=int, help="take this program out of a TI-59 library")
    add("--port", metavar="MACHINE", type=machine_name, help="move the program to another machine")
    add("--shrink", action="store_true", help="make the program shorter")
    add("--keep", choices=("all", "results"), help="what a port keeps; results makes it shorter")
    add("--fmt", action="store_true", help="rewrite each FILE in the standard layout")
    add("--check", action="store_true", help="with --fmt: change nothing, and fail if a FILE would change")
    add("--lsp", action="store_true", help="be an editor's language server")
    return carry_out(parser, partial(_dispatch, parser), arguments)


def _dispatch(parser: Parser, options: argparse.Namespace, report: Report) -> int:
    if options.check and not options.fmt:
        parser.error("--check goes with --fmt; rpnrun --check runs a source's examples")
    if bool(options.files) == options.lsp:
        parser.error("--lsp takes no FILE" if options.lsp else "the following arguments are required: FILE")
    if not (options.fmt or options.lsp):
        if options.format == LIBRARY.name:
            from rpnkit.cli import library

            return library.build(options, report)
        if len(options.files) > 1:
            parser.error(f"give one FILE, not {len(options.files)}")
        return _assemble(options, report)
    if any((options.output, options.format, options.into, options.port, options.shrink, options.xrom)):
        parser.error(f"{'--lsp' if options.lsp else '--fmt'} goes with no option that writes a program")
    from rpnkit.cli import editing

    return editing.serve(options) if options.lsp else editing.format_files(options, report)


def _assemble(options: argparse.Namespace, report: Report) -> int:
    file = disk.open_file(options.files[0])
    if options.program is not None or formats.recognise(file) is LIBRARY:
        from rpnkit.cli import library

        if options.program is None:
            return library.list_programs(file, options, report)
        image, inputs = library.program_in(file, options.program), [file.name]
    else:
        image, inputs = read_input(file, options.machine, report, options.pick, api.open_modules(options.module))
    machine = machine_named(options.port or image.program.machine)
    into = disk.open_file(options.into) if options.into else None
    chosen = _format(options, machine, into)
    if options.output:
        _spare(options.output, inputs, into, chosen, machine)
    if options.xrom and not chosen.is_module:
        report.warning(f"a {chosen.name} file is no module, so --xrom has no effect")
    if options.keep and not (options.port or options.shrink):
        report.warning("--keep has no effect without --port or --shrink")
    if options.port or options.shrink:
        from rpnkit.porting.rewriting import rewrite

        image = rewrite(image, machine, options.shrink, options.keep or "all", report)
    if options.stack:
        from rpnkit.formats.text.stack import with_stack

        image = image._replace(program=with_stack(image.program, machine))
        if chosen.name not in ("listing", "markdown", "bbcode", "html"):
            report.warning(f"a {chosen.name} file has no column for the stack, so --stack has no effect")
    sides = api.write_files(image, chosen, report, options.output or "", into, options.xrom, options.lines_only)
    drain(report)
    deliver(sides, chosen, options.output, report)
    return 0


def _spare(output: str, inputs: list[str], into: File | None, chosen: Format, machine: Machine) -> None:
    """The image of --into may be replaced by one of its own kind. Another state image gives it only its program."""
    spare_inputs(output, inputs, chosen, machine)
    if not into:
        return
    if formats.recognise(into) != chosen:
        spare_inputs(output, [into.name], chosen, machine)
    if chosen in emulator.FORMATS and disk.is_same_file(output, inputs[0]) and not disk.is_same_file(output, into.name):
        message = "this is the image that was read, and --into takes only its program"
        raise failure(message, Span(output), "choose another name")


def _format(options: argparse.Namespace, machine: Machine, into: File | None) -> Format:
    if options.format:
        return formats.format_named(options.format, machine)
    if into:
        return _format_of_base(into, options.output or "", machine)
    if options.output and options.output != "-":
        return formats.format_of_extension(options.output, machine)
    return formats.format_named("listing", machine)


def _format_of_base(into: File, output: str, machine: Machine) -> Format:
    if not (base := formats.recognise(into)):
        raise failure("this is no image to put a program into", Span(into.name), "give --into an emulator's own file")
    extension = extension_of(output)
    is_claimed = any(known.group and extension in known.extensions for known in formats.formats_for(machine))
    if is_claimed and extension not in (*base.extensions, into.extension):
        message = f"this name is for another format, but --into writes a {base.name} file"
        raise failure(message, Span(output), "give it the extension of the image, and convert that afterwards")
    return formats.format_named(base.name, machine)


def _epilog() -> str:
    rows = (f"  {known.name:12} {' '.join(known.extensions):24} {known.summary}" for known in formats.FORMATS)
    return "formats:\n" + "\n".join(rows).replace("%", "%%") + "\n\n" + _EXAMPLES
