"""The files that the page offers: the editor's text, the program in each format, and the whole calculator."""

import re
from collections.abc import Iterator

from rpnkit import api, formats
from rpnkit.diagnostics import Report, Span, failure
from rpnkit.files import File, extension_of
from rpnkit.run.saved import check_beyond_images
from rpnkit.target.machine import Machine
from rpnkit.web.advice import View
from rpnkit.web.workbench import Workbench

TEXT, STATE = "text", "state"  # beside the names of the formats

_ONE_WAY = ("json", "barcode", "library")  # no program is read from these; a library can only be plugged in


def choices(machine: Machine) -> Iterator[View]:
    yield {"group": "Your work", "name": TEXT, "title": "Your text, as you wrote it"}
    yield {"group": "Your work", "name": STATE, "title": "Saved state: the whole calculator, for rpnkit"}
    for each in formats.formats_for(machine):
        group = "For emulators and calculators" if each.group else "Text and pages"
        mark = " (cannot be opened again)" * (each.name in _ONE_WAY)
        yield {"group": group, "name": each.name, "title": f"{each.name}{mark}: {each.summary}"}


def files_of(bench: Workbench, name: str, lines_only: bool, report: Report) -> list[File]:
    """A state image takes the calculator as it stands; any other format takes the program."""
    machine, runner = bench.machine, bench.session.runner
    title = bench.loaded.program.title * bench.is_in_step or bench.draft.name.partition(".")[0]
    stem = re.sub(r"\W+", "-", title.lower()).strip("-")[:60] or "program"
    if name == TEXT and bench.draft.text.strip():
        return [File(f"{stem}.{machine.name}{_text_extension(bench)}", bench.draft.text.encode(errors="replace"))]
    image = bench.image
    is_whole = name == STATE or any(name == each.name for each in formats.emulator.FORMATS)
    if not (image.program.instructions or (is_whole and bench.session.is_used)):
        raise failure("there is no program to download", fix="write one in the editor, or key one in")
    if name == STATE:
        from rpnkit.run.saved.document import write_state

        return [File(f"{stem}-state.{machine.name}.json", write_state(runner.engine))]
    chosen = formats.format_named(name, machine)
    if is_whole:
        check_beyond_images(runner.engine.state, name, Span(""), lines_only, report)
    ending = f".{machine.name}{chosen.extension_for(machine)}"
    sides = api.write_files(runner.image() if is_whole else image, chosen, report, stem + ending, lines_only=lines_only)
    return [File(stem + f"_{side}" * (len(sides) > 1) + ending, data) for side, data in enumerate(sides, 1)]


def _text_extension(bench: Workbench) -> str:
    """It is source unless prose has to be set aside, or it came with an extension that says how to read it."""
    if (own := extension_of(bench.draft.name)) in (".rpn", ".hex", ".md", ".csv"):
        return own
    as_source = bench.draft._replace(name="text.rpn").analysed().outcome.program
    return ".txt" if bench.analysis.outcome.program and not as_source else ".rpn"
