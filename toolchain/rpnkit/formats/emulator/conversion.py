"""Turns any emulator's memory into an image, and back: finds the machine, applies its layout, and reports losses."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rpnkit.diagnostics import Report, Span, failure
from rpnkit.files import DAMAGED, File
from rpnkit.formats.emulator import FORMATS, format_of
from rpnkit.formats.emulator.fitting import fit
from rpnkit.formats.format import Reading, Writing, named
from rpnkit.formats.losses import VARIANT, Kept, tell_losses
from rpnkit.formats.text.lines import assignments
from rpnkit.machines import NAMES, machine_named
from rpnkit.numeric.words import ZERO, pack
from rpnkit.program import Image
from rpnkit.target.dump import BadDump, Dump, Location
from rpnkit.target.dump.common import settled
from rpnkit.target.dump.layout import layout_of
from rpnkit.target.machine import Machine

# The name in `Image.extras` of a whole dump, kept for its pending returns, stack lift and scratch registers.
PROCESSOR_STATE = "processor state"

Build = Callable[[Dump, Machine, Mapping[str, Any]], bytes]  # the last is `Image.extras`


def machines_with(format_name: str) -> list[str]:
    return [name for name in NAMES if format_name in machine_named(name).formats]


def with_extra(image: Image, name: str, value: object) -> Image:
    return image._replace(extras={**image.extras, name: value})


def without_processor_state(image: Image) -> Image:
    return image._replace(extras={name: value for name, value in image.extras.items() if name != PROCESSOR_STATE})


def read_image(
    reading: Reading, dump: Dump, machines: Sequence[str], place: Callable[[Location], Span], emulator: str = ""
) -> Image:
    """`machines` are those that the file leaves possible. `emulator` names one that can be built with more memory."""
    machine = machine_named(_identify(reading, dump, machines))
    layout = layout_of(machine)
    version = emulator and layout.version(dump)
    machine = machine_named(version or machine.name)
    try:
        image = layout.load(dump, machine)
    except BadDump as bad:
        at = bad.location
        name, found = at if isinstance(at, str) else f"{at:02X}", bytes([dump.g]) if at == "G" else dump.word(at)
        message = f"expected {bad.expected} in register {name} of the {machine.title}, but found {found.hex().upper()}"
        raise failure(message, place(at), DAMAGED) from None
    if layout.resumes and layout.store(image, machine) != dump:
        image = with_extra(image, PROCESSOR_STATE, (machine.name, dump))
    return with_extra(image, VARIANT, (emulator, version)) if version else image


def _identify(reading: Reading, dump: Dump, machines: Sequence[str]) -> str:
    if len(machines) == 1:
        return machines[0]
    marked = [name for name in machines if layout_of(machine_named(name)).holds(dump)]
    candidates = marked or machines
    if reading.machine and reading.machine.base in candidates:
        return reading.machine.base
    if len(marked) == 1:
        return marked[0]
    fix = "name the machine with -m: " + ", ".join(candidates)
    if marked:
        raise failure("this file fits more than one machine", Span(reading.file.name), fix)
    raise reading.file.damaged(0, "expected the mark that a calculator leaves in valid memory, but found none", fix)


def write_image(
    writing: Writing,
    name: str,
    read: Callable[[Reading], Image],
    build: Build,
    model: Callable[[Machine], str] = lambda machine: machine.base,
    adapt: Callable[[Image], Image] = lambda image: image,
) -> bytes:
    """A file of the format `name`, for the version of the machine that `model` names.

    It is read back, to see what it holds. `adapt` takes out of an image what it would be unsafe to write.
    """
    image, machine, report = writing.image, writing.machine, writing.report
    base = _read_base(writing.into, machine, report) if writing.into else None
    if base:
        machine = machine_named(base.program.machine)
        image = _merge(writing, base, machine)
    match image.extras.get(VARIANT):
        case (emulator, version) if emulator == name:
            machine = machine_named(version)
        case _:
            machine = machine_named(model(machine))
    meant = without_processor_state(image) if _has_changed(image) else image
    image = fit(adapt(meant), machine, report, base)
    read_from, dump = image.extras.get(PROCESSOR_STATE, ("", None))
    data = build(dump if read_from == machine.name else layout_of(machine).store(image, machine), machine, image.extras)

    kept = read(Reading(File(writing.name, data), machine, Report()))
    meant = meant._replace(registers=image.registers)  # `fit` has told of those that it took away
    why = f"{name} files for the {machine.title} cannot hold them"
    tell_losses(writing._replace(image=meant), _held(meant, kept, machine), why=why)
    return data


def _held(meant: Image, read: Image, machine: Machine) -> Kept:
    """What the file holds: what reads back from it, and what it leaves unsaid since a cleared machine has it."""
    layout, modes = layout_of(machine), read.modes
    registers = [at for at, value in meant.registers.items() if pack(value) == pack(layout.cleared.get(at, ZERO))]
    extras = [name for name, value in meant.extras.items() if value == layout.cleared.get(name)]
    notation, digits = settled(modes, machine)
    if modes.notation and modes.digits is None:  # a notation that takes no count of digits
        digits = settled(meant.modes, machine)[1]
    declared = meant.program.modes.flags
    flags = {**modes.flags, **{flag: False for flag in layout.fleeting_flags if declared.get(flag)}}
    modes = modes._replace(notation=notation, digits=digits, flags=flags, size=meant.modes.size)
    return Kept({*registers, *read.registers}, modes, {*extras, *read.extras}, read.matrices, read.line)


def _read_base(file: File, machine: Machine, report: Report) -> Image:
    if not (found := named(format_of(file), FORMATS)):
        names = ", ".join(candidate.name for candidate in FORMATS if candidate.suits(machine))
        raise file.damaged(0, f"expected a state image to put the program into ({names})")
    base = found.read(Reading(file, machine, report))
    if (held := machine_named(base.program.machine)).base != machine.base:
        raise failure(f"this image is for the {held.title}, and the program for the {machine.title}", Span(file.name))
    return base


def _merge(writing: Writing, base: Image, machine: Machine) -> Image:
    """The base with the new program, and the registers and modes that the program itself declares."""
    program = writing.image.program
    tell_losses(writing, Kept(program.registers, program.modes), why="--into takes only the program from another image")
    clashes = {at: held for at, held in base.registers.items() if held and program.registers.get(at, held) != held}
    if clashes:
        values = assignments(clashes, machine)
        if not writing.lines_only:
            fix = "choose other registers with .register NAME at N, or store 0 in these; --lines-only keeps the image's"
            raise failure(f"the source's starting values would overwrite what the image holds: {values}", fix=fix)
        writing.report.warning(f"the image keeps its own values in place of the source's: {values}")
    image = without_processor_state(layout_of(machine).insert(base, program, machine, writing.report))
    registers = {**image.registers, **program.registers, **clashes}
    return image._replace(registers=registers, modes=program.modes.over(image.modes))


def _has_changed(image: Image) -> bool:
    """Whether it differs from the dump that it was read from, which is then of no more use."""
    if PROCESSOR_STATE not in image.extras:
        return False
    name, dump = image.extras[PROCESSOR_STATE]
    read = layout_of(machine_named(name)).load(dump, machine_named(name))
    now = image._replace(program=read.program, extras={key: image.extras.get(key) for key in read.extras})
    return now != read or image.program.instructions != read.program.instructions
