"""The HP-34C's memory. Switching on clears the stack, the flags, the angle mode and the line, so none is kept."""

from construct import Nibble, Padding

from rpnkit.program import Image, Modes
from rpnkit.target.dump import Dump, Record, common, dump_of
from rpnkit.target.dump.layout import Layout
from rpnkit.target.machine import Machine

_I_AT = 0x0F
_REGISTERS = [address for address in range(0x1F) if address != _I_AT]
_PROGRAM = common.ProgramRegisters(_REGISTERS[::-1])

_CONTROL = Record(
    0x1F,
    Padding(4),
    "mark" / common.digits(3),
    Padding(20),
    "digits" / Nibble,
    "notation" / Nibble,
    common.POINTER,
    mark=0xEAE,
)


def _places(machine: Machine, length: int) -> common.Places:
    return {"I": _I_AT, **common.numbered(_REGISTERS[: machine.memory.registers_beside(length)])}


def _load(dump: Dump, machine: Machine) -> Image:
    control = _CONTROL.read(dump)
    _CONTROL.expect(control.notation < len(common.NOTATIONS), "a display format")
    program = _PROGRAM.load(dump, machine, _CONTROL)
    modes = Modes(common.NOTATIONS[control.notation], control.digits if control.digits < 10 else 0)
    return Image(program, common.load_registers(dump, _places(machine, len(program.instructions))), modes)


def _store(image: Image, machine: Machine) -> Dump:
    data = machine.code.encode(image.program.instructions)
    notation, places = common.settled(image.modes, machine)
    control = _CONTROL.write(
        digits=places, notation=common.NOTATIONS.index(notation), pointer=_PROGRAM.pointer(len(data))
    )
    return dump_of(common.store_registers(image, _places(machine, len(data))) | _PROGRAM.write(data) | control)


LAYOUT = Layout(_CONTROL.is_marked, _load, _store, range(64), resumes=False)
