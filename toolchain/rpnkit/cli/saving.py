"""Saves a calculator: whole as a saved state, or as much of it as another format holds."""

from rpnkit import api, disk, formats
from rpnkit.cli.output import deliver, spare_inputs
from rpnkit.diagnostics import Report, Span
from rpnkit.files import extension_of
from rpnkit.formats import emulator
from rpnkit.formats.format import Format
from rpnkit.formats.losses import MODULE_NUMBER, VARIANT
from rpnkit.run.runner import Runner
from rpnkit.run.saved import check_beyond_images
from rpnkit.run.saved.document import write_state
from rpnkit.target.machine import Machine

_STATE_FORMAT = "json"
_STATE_EXTENSIONS = (".json", ".txt")  # and any that no format has


def format_for(name: str, asked: str | None, machine: Machine) -> Format | None:
    """None for a saved state."""
    if asked:
        return None if asked == _STATE_FORMAT else formats.format_named(asked, machine)
    extension = extension_of(name)
    if extension in _STATE_EXTENSIONS or not any(extension in known.extensions for known in formats.FORMATS):
        return None
    return formats.format_of_extension(name, machine)


def save(runner: Runner, name: str, chosen: Format | None, report: Report, lines_only: bool = False) -> None:
    spare_inputs(name, runner.inputs, chosen, runner.machine)
    if not chosen:
        if foreign := [part for part in runner.foreign if part not in (MODULE_NUMBER, VARIANT)]:
            message = f"a saved state leaves out these parts of the image that was opened: {', '.join(foreign)}"
            report.note(message, fix="save in the image's own format to keep them")
        disk.save({name: write_state(runner.engine)})
        return
    is_program_only = chosen not in emulator.FORMATS
    check_beyond_images(runner.engine.state, chosen.name, Span(name), lines_only or is_program_only, report)
    deliver(api.write_files(runner.image(), chosen, report, name, lines_only=lines_only), chosen, name, report)
