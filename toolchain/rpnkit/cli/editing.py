"""rpnasm's two jobs for people who edit sources: --fmt and --lsp."""

import argparse
import sys
from importlib.util import find_spec

from rpnkit import disk, formats
from rpnkit.analysis import Analysis, formatted
from rpnkit.cli.command import BAD_INPUT
from rpnkit.diagnostics import Report, Span, failure
from rpnkit.files import File
from rpnkit.machines import machine_named
from rpnkit.target.machine import Machine


def serve(options: argparse.Namespace) -> int:
    if not find_spec("pygls"):
        raise failure("the language server needs the package pygls", fix="install it: pip install 'rpnkit[lsp]'")
    from rpnkit.lsp import server

    server.serve(_machine(options))
    return 0


def format_files(options: argparse.Namespace, report: Report) -> int:
    """Rewrite all the files or none. Under --check, only name those that would change."""
    changed: dict[str, bytes] = {}
    for name in options.files:
        file = disk.open_file(name)
        data = _laid_out(file, _machine(options))
        if options.check and data != file.data:
            report.note("this file is not in the standard layout", Span(file.name), "rpnasm --fmt rewrites it")
        if name == "-" and not options.check:
            sys.stdout.buffer.write(data)
        elif data != file.data:
            changed[name] = data
    if options.check:
        return BAD_INPUT if changed else 0
    disk.save(changed)
    return 0


def _laid_out(file: File, machine: Machine | None) -> bytes:
    """The formatted text, in the file's own encoding and with its own line ends."""
    text, encoding = file.text(), file.encoding
    if formats.recognise(file) or file.is_binary:
        raise failure("this is no source", Span(file.name), "turn it into source first, with rpnasm -f source")
    if "\ufffd" in text and "\ufffd" not in file.data.decode(encoding, "ignore"):
        raise failure("some bytes of this file are no characters", Span(file.name), "save it as UTF-8")
    new = formatted(Analysis(text, file.name, machine, disk.open_beside), file.name)
    if new == text:
        return file.data
    return new.replace("\n", "\r\n" if "\r\n" in file.data.decode(encoding) else "\n").encode(encoding)


def _machine(options: argparse.Namespace) -> Machine | None:
    return machine_named(options.machine) if options.machine else None
