"""The HP-11C: where it differs from the HP-15C."""

from rpnkit.machines import hp15c
from rpnkit.ops import OPS
from rpnkit.target.behaviour import Fault, Overflow
from rpnkit.target.keycodes import KeycodeTable, read_table
from rpnkit.target.machine import Memory

BEHAVIOUR = hp15c.BEHAVIOUR._replace(
    messages={**hp15c.BEHAVIOUR.messages, Fault.REGISTER_OVERFLOW: "Error 1"},
    overflow=Overflow.STOP_ON_LINE,
    return_depth=4,
    index_of_i=20,
    lettered_labels=dict(enumerate("ABCDE", 10)),
    sums=(0, 1, 2, 3, 4, 5),
)

MACHINE = hp15c.MACHINE._replace(
    package=__name__,
    title="HP-11C",
    code=KeycodeTable(read_table(__name__), BEHAVIOUR.entry, hp15c.MEANINGS | {"ISG": "ISG I", "DSE": "DSE I"}),
    memory=Memory(capacity=203, free=63, registers=20),
    behaviour=BEHAVIOUR,
    labels=(*range(10), *"ABCDE"),
    flags=2,
    system_flags={},
    # A program stores SCI 9 as SCI 7, but the keyboard takes it as it is [sci-9-is-stored-as-sci-7].
    commands=hp15c.COMMANDS
    | {"GTO CHS nnn": OPS["go to line"], "GTO .nnn": OPS["go to line"], "SCI n": OPS["SCI"], "ENG n": OPS["ENG"]},
    formats=("swissmicros", "nonpareil", "x11-calc"),
)
