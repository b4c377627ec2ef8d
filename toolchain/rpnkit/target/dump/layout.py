"""Where a machine's firmware keeps its program, registers and modes: the `LAYOUT` in its folder's dump.py."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, cast

from rpnkit.diagnostics import Report
from rpnkit.program import EMPTY, Address, Image, Program
from rpnkit.target.dump import Dump
from rpnkit.target.machine import Machine


def room_beside_program(image: Image, machine: Machine) -> int:
    return machine.memory.most_registers_beside(machine.bytes_in(image.program.instructions))


def replace_program(base: Image, program: Program, machine: Machine, report: Report) -> Image:
    if base.program.instructions:
        report.note(f"the {machine.title} holds one program, so the old one was replaced")
    return base._replace(program=program, line=0)


class Layout(NamedTuple):
    holds: Callable[[Dump], bool]  # whether the dump bears this machine's mark
    load: Callable[[Dump, Machine], Image]  # raises BadDump
    store: Callable[[Image, Machine], Dump]  # takes an image that fits, and leaves out what has no place
    ram: Sequence[int] = (*range(0x0B), *range(0xE0, 0x100))  # the addresses that exist
    lcd: str = "Voyager LCD"  # the chip that drives the display
    room: Callable[[Image, Machine], int] = room_beside_program  # the most numbered registers that fit
    fewest: int = 0  # numbered registers that cannot be given up
    workspace: Callable[[Image], int] = lambda image: 0  # registers that the program takes as it runs
    insert: Callable[[Image, Program, Machine, Report], Image] = replace_program
    cleared: Mapping[Address, Any] = EMPTY  # what `load` leaves out: extras, and registers that do not start at zero
    fleeting_flags: Sequence[int] = ()  # those that switching on clears
    version: Callable[[Dump], str] = lambda dump: ""  # that an emulator was built as, if the dump shows more memory
    resumes: bool = True  # False if the firmware starts afresh, so that scratch registers mean nothing


def layout_of(machine: Machine) -> Layout:
    dump = machine.part("dump")
    assert dump, f"no emulator stores the memory of the {machine.title}"
    return cast(Layout, dump.LAYOUT)
