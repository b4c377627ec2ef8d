"""The HP-29C's memory. Y, Z and T live in the processor. Switching on clears R16-R29, LASTx and the angle mode."""

from construct import Nibble, Padding

from rpnkit.program import Image, Modes
from rpnkit.target.dump import Dump, Record, common, dump_of
from rpnkit.target.dump.layout import Layout
from rpnkit.target.machine import Machine

_PROGRAM = common.ProgramRegisters(range(0x2D, 0x1F, -1))
_LASTING: common.Places = {"X": 0x2F, **common.numbered(range(0x10))}

_MODES = Record(
    0x2E, "notation" / Nibble, "mark" / common.digits(8), Padding(8), "digits" / Nibble, Padding(8), mark=0x34934284
)


def _load(dump: Dump, machine: Machine) -> Image:
    fields = _MODES.read(dump)
    _MODES.expect(fields.notation < len(common.NOTATIONS) and fields.digits < 10, "a display format")
    modes = Modes(common.NOTATIONS[fields.notation], fields.digits)
    return Image(_PROGRAM.load(dump, machine), common.load_registers(dump, _LASTING), modes)


def _store(image: Image, machine: Machine) -> Dump:
    notation, places = common.settled(image.modes, machine)
    modes = _MODES.write(notation=common.NOTATIONS.index(notation), digits=places)
    program = _PROGRAM.write(machine.code.encode(image.program.instructions))
    return dump_of(common.store_registers(image, _LASTING) | program | modes)


LAYOUT = Layout(_MODES.is_marked, _load, _store, range(0x30), resumes=False)
