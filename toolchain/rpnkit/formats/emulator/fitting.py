"""Shares a machine's memory between program and registers, so that the program runs as soon as it is loaded."""

from collections.abc import Mapping

from rpnkit.diagnostics import Report, failure, plural
from rpnkit.formats.text.lines import assignments, registers_reached
from rpnkit.machines import VERSIONS, machine_named
from rpnkit.numeric.words import ZERO, Value
from rpnkit.program import Address, Image, registers_spanned
from rpnkit.target.dump.layout import layout_of
from rpnkit.target.machine import Machine


def fit(image: Image, machine: Machine, report: Report, base: Image | None = None) -> Image:
    """The image with its size settled. The registers of a `base` that it was put into give way to the program."""
    length, memory = machine.bytes_in(image.program.instructions), machine.memory
    if length > memory.capacity:
        message = f"the program takes {plural(length, memory.unit)}, but the {machine.title} holds {memory.capacity:,}"
        raise failure(message, fix=_larger(machine))
    layout, declared = layout_of(machine), image.program
    room = layout.room(image, machine)
    if room < layout.fewest:
        message = f"this takes {plural(layout.fewest - room, 'register')} more than the {machine.title} has"
        raise failure(message, fix="make room in the calculator's memory first" if base else _larger(machine))
    movable = memory.most_registers is not None
    size = _size(image, machine, room, report, base) if movable else room
    if size < (needed := _extent(declared.registers if base else image.registers)):
        message = f"register {machine.spell_register(needed - 1)} has a value, but memory has room for only {size}"
        raise failure(message, fix="use a lower register, or shorten the program")
    if base:
        _name_registers_taken(base, size, machine, report)
    registers = {at: value for at, value in image.registers.items() if isinstance(at, str) or at < size}
    return image._replace(registers=registers, modes=image.modes._replace(size=size if movable else None))


def _larger(machine: Machine) -> str:
    versions = (machine_named(name) for name, base in VERSIONS.items() if base == machine.base)
    larger = [version.name for version in versions if version.memory.capacity > machine.memory.capacity]
    return f"with -m, choose a model that has more memory, and its format: {', '.join(larger)}" if larger else ""


def _size(image: Image, machine: Machine, room: int, report: Report, base: Image | None) -> int:
    layout, declared = layout_of(machine), image.program.modes.size
    if declared is not None:
        if declared > room:
            message = f"the source asks for {plural(declared, 'register')}, but there is room for {room}"
            raise failure(message, fix="ask for fewer, or shorten the program")
        return max(declared, layout.fewest)
    usual = image.modes.size
    if usual is not None and not base:  # a calculator's own state stays as it was
        if usual > room:
            report.warning(f"there is room for {room} of the {usual} registers, so the rest are dropped")
        return max(min(usual, room), layout.fewest)
    used = max(registers_reached(image.program.instructions, machine), registers_spanned(image.program.registers))
    workspace = layout.workspace(image)
    roomy = min(machine.memory.registers if usual is None else usual, room - workspace)
    size = min(room, max(roomy, used, _extent(image.registers), layout.fewest))
    # In an owner's image or a smaller model, the program would stop with an error that its source does not meet.
    is_tighter = base or machine.memory.capacity < machine_named(image.program.machine).memory.capacity
    tell = report.error if is_tighter else report.warning
    if size < used:
        tell(f"the program uses register {machine.spell_register(used - 1)}, for which there is no room")
    if size + workspace > room:
        tell(f"the program needs {workspace} free registers as it runs, and {room - size} are left")
    return size


def _extent(registers: Mapping[Address, Value]) -> int:
    return registers_spanned(address for address, value in registers.items() if value)


def _name_registers_taken(base: Image, size: int, machine: Machine, report: Report) -> None:
    had = layout_of(machine).room(base, machine) if base.modes.size is None else base.modes.size
    if size >= had:
        return
    first, last = machine.spell_register(size), machine.spell_register(had - 1)
    taken = f"register {first}" if first == last else f"registers {first} to {last}"
    if values := assignments({at: base.registers.get(at, ZERO) for at in range(size, had)}, machine):
        fix = "store 0 there, or move the values to lower registers, and save the image again"
        raise failure(f"the new program takes away {taken}, where the image holds {values}", fix=fix)
    report.warning(f"the new program takes away {taken}, which held zero")
