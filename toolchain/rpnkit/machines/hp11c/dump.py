"""The HP-11C's memory: twenty registers upwards from E0, and the program downwards to meet them."""

from construct import Padding

from rpnkit.machines.hp15c import dump_modes
from rpnkit.program import Image
from rpnkit.target.dump import Dump, Record, common, dump_of
from rpnkit.target.dump.layout import Layout
from rpnkit.target.machine import Machine

_PROGRAM = common.ProgramRegisters(range(0xFC, 0xDF, -1))
_END = Record(0xFE, Padding(4), dump_modes.SEED, common.POINTER)
_LINE = common.pointer_at(0xFF)
_HP15C_PARTITION_AT = 0x15
_FLAGS = 2


def _places(machine: Machine, length: int) -> common.Places:
    count = machine.memory.registers_beside(length)
    return {**common.VOYAGER_STACK, "L": 0x03, "I": 0xFD, **common.numbered(range(0xE0, 0xE0 + count))}


def _holds(dump: Dump) -> bool:
    return dump_modes.MODES.is_marked(dump) and _HP15C_PARTITION_AT not in dump.words


def _load(dump: Dump, machine: Machine) -> Image:
    modes, flags = dump_modes.load_modes(dump)
    line, program = _PROGRAM.place(dump, _LINE, _END), _PROGRAM.load(dump, machine, _END)
    user = common.switches({"USER": dump.bit(dump_modes.MODE_BIT)})
    return Image(
        program,
        common.load_registers(dump, _places(machine, len(program.instructions))) | dump_modes.load_seed(dump, _END),
        modes._replace(flags=common.flags_in(flags % (1 << _FLAGS)), switches=modes.switches | user),
        line=line,
    )


def _store(image: Image, machine: Machine) -> Dump:
    data, modes = machine.code.encode(image.program.instructions), image.modes
    words = (
        common.store_registers(image, _places(machine, len(data)))
        | dump_modes.store_modes(modes, common.flag_bits(modes, _FLAGS))
        | _PROGRAM.write(data)
        | _END.write(seed=dump_modes.store_seed(image), pointer=_PROGRAM.pointer(len(data)))
        | _LINE.write(pointer=_PROGRAM.pointer(image.line if image.line <= len(data) else 0))
    )
    return dump_of(words, dump_modes.display_format(modes, machine), ("USER" in modes.switches) << dump_modes.MODE_BIT)


LAYOUT = Layout(_holds, _load, _store)
