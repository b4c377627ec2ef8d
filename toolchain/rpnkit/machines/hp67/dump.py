"""The HP-67's memory. The stack and the angle mode live in the processor, and switching on goes to line 0."""

from construct import Nibble, Octet

from rpnkit.program import Image, Modes
from rpnkit.target.dump import Dump, Record, common, dump_of
from rpnkit.target.dump.layout import Layout
from rpnkit.target.machine import Machine

_PROGRAM = common.ProgramRegisters(range(0x2F, 0x0F, -1))
_PLACES: common.Places = {"I": 0x0F, **common.numbered((*range(0x0A), *range(0x30, 0x3A), *range(0x0A, 0x0F)))}

# Without `loaded`, the keys A to E keep their default functions.
_MODES = Record(0x3E, "loaded" / common.digits(7), "digits" / Nibble, "notation" / Octet, "flags" / Nibble[4])
_NOTATIONS = {"FIX": 0x22, "SCI": 0x00, "ENG": 0x40}


def _holds(dump: Dump) -> bool:
    modes = _MODES.read(dump)
    valid = modes.digits < 10 and modes.notation in _NOTATIONS.values() and max(modes.loaded, *modes.flags) <= 1
    return _MODES.at in dump.words and valid


def _load(dump: Dump, machine: Machine) -> Image:
    image = Image(_PROGRAM.load(dump, machine), common.load_registers(dump, _PLACES))
    if _MODES.at not in dump.words:
        return image
    _MODES.expect(_holds(dump), "a display format and four flags")
    modes = _MODES.read(dump)
    notation = common.meaning(modes.notation, _NOTATIONS, _MODES, "a display format")
    return image._replace(modes=Modes(notation, modes.digits, flags={n: True for n in range(4) if modes.flags[n]}))


def _store(image: Image, machine: Machine) -> Dump:
    notation, places = common.settled(image.modes, machine)
    flags = [int(image.modes.flags.get(n, False)) for n in range(4)]
    modes = _MODES.write(loaded=1, digits=places, notation=_NOTATIONS[notation], flags=flags)
    program = _PROGRAM.write(machine.code.encode(image.program.instructions))
    return dump_of(common.store_registers(image, _PLACES) | program | modes)


LAYOUT = Layout(_holds, _load, _store, range(64), resumes=False)
