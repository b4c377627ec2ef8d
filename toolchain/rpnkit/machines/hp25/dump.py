"""The HP-25C's memory: eight registers, LASTx and the program. Everything else lives in the processor."""

from rpnkit.program import Image
from rpnkit.target.dump import Dump, common, dump_of
from rpnkit.target.dump.layout import Layout
from rpnkit.target.machine import Machine

_PROGRAM = common.ProgramRegisters(range(0x09, 0x10), direction=1)
_PLACES: common.Places = {"L": 0x08, **common.numbered(range(8))}


def _load(dump: Dump, machine: Machine) -> Image:
    return Image(_PROGRAM.load(dump, machine), common.load_registers(dump, _PLACES))


def _store(image: Image, machine: Machine) -> Dump:
    program = _PROGRAM.write(machine.code.encode(image.program.instructions))
    return dump_of(common.store_registers(image, _PLACES) | program)


LAYOUT = Layout(lambda dump: True, _load, _store, range(16), resumes=False)
