"""Turns files into a draft for the editor, and a calculator where they hold more than a program."""

import re
from collections.abc import Sequence
from importlib.resources import files
from pathlib import PurePath
from typing import NamedTuple

from rpnkit import api, formats
from rpnkit.diagnostics import Error, Report, Span, failure
from rpnkit.files import File
from rpnkit.machines import machine_in_file_name, machine_named
from rpnkit.program import Image
from rpnkit.run.runner import Runner
from rpnkit.run.saved import is_saved_state
from rpnkit.web.draft import Draft

_LISTINGS = files(__package__) / "listings"


class Opened(NamedTuple):
    draft: Draft
    runner: Runner | None = None  # if there is more to load than the draft's program


def is_image(file: File) -> bool:
    return is_saved_state(file) or bool(formats.recognise(file))


def with_text(runner: Runner, file: File | None = None, pick: int | None = None, as_is: bool = False) -> Opened:
    """The file as its author wrote it, unless it is an image or includes others: then the same program as source."""
    modules = tuple(runner.engine.modules)
    if file and not is_image(file):
        draft = Draft(file.text(), runner.machine.name, PurePath(file.name).name, pick, as_is, modules)
        program = draft.analysed().outcome.program
        if program and program.instructions == runner.engine.program.instructions:
            return Opened(draft, runner)
    return Opened(Draft.of(beyond_its_program(runner) or runner.engine.program)._replace(modules=modules), runner)


def beyond_its_program(runner: Runner) -> Image | None:
    """The calculator's image, unless loading its program into a cleared one gives the same."""
    image = runner.image()
    cleared = Runner.holding(runner.engine.program._replace(modules=image.program.modules))
    return None if image == cleared.image() else image


def open_files(given: Sequence[File], present: Draft, report: Report) -> Opened:
    """Several files must make one program: the sides of a card, or a source and what it includes."""
    if not given:
        raise failure("there is no file to open")
    if len(given) == 1 and not (is_image(given[0]) or given[0].is_binary):
        return Opened(present.replaced(given[0].text(), given[0].name).identified(report))
    errors: list[Error] = []
    for first in sorted(given):
        attempt = Report(as_is=report.as_is)
        try:
            runner = _read_all(first, given, present, attempt)
        except Error as error:
            errors.append(error)
            continue
        if runner:
            report.diagnostics += attempt.diagnostics
            if runner.image().matrices:
                report.note("the calculator has this file's matrices, but the text has no place for them")
            return with_text(runner)
    raise errors[0] if errors else failure("these files are not parts of one program", fix="open one at a time")


def _read_all(first: File, given: Sequence[File], present: Draft, report: Report) -> Runner | None:
    """None if that file does not lead to all the others."""
    by_name, used = {file.name: file for file in given}, {first.name}

    def open_beside(name: str, neighbour: str) -> File:
        if not (file := by_name.get(PurePath(name).name)):
            raise failure("this file was not opened with the others", Span(name), "choose all the files at once")
        used.add(file.name)
        return file

    if is_saved_state(first):
        return api.resume(first) if len(given) == 1 else None
    try:
        image = api.read_file(first, None, report, open_beside)
    except Error as error:
        if not any(present.machine in each.fix for each in error.diagnostics):  # among those that the file could be for
            raise
        again = Report(as_is=report.as_is)
        image = api.read_file(first, present.machine, again, open_beside)
        report.diagnostics = again.diagnostics
        title = machine_named(present.machine).title
        report.note(f"this file does not name its machine, so it is read for the {title}")
    draft = present.on(machine_named(image.program.machine))
    runner = Runner.holding(image._replace(program=image.program._replace(machine=draft.machine)))
    for module in draft.modules:
        runner.plug(module)
    return runner if len(used) == len(by_name) else None


def listings() -> dict[str, File]:
    """The programs that come with rpnkit, by name. One that includes another gets that one's text."""
    names = sorted(entry.name for entry in _LISTINGS.iterdir()) if _LISTINGS.is_dir() else ()
    texts = {name: (_LISTINGS / name).read_text("utf-8") for name in names if machine_in_file_name(name)}

    def included(line: re.Match[str]) -> str:
        return re.sub(r"(?m)^\.machine .*\n", "", texts[line[1]])

    return {name: File(name, re.sub(r'\.include "(.*)"\n', included, texts[name]).encode()) for name in texts}
