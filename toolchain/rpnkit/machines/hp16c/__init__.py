"""The HP-16C: binary words of 1 to 64 bits, and a ten-digit FLOAT mode.

FLOAT n is the op FIX, and FLOAT . is SCI. The four bases are further notations.
"""

from rpnkit.machines.hp16c.ops import HP16C_OPS, OUT_OF_RANGE
from rpnkit.machines.hp16c.table import Hp16cTable
from rpnkit.numeric.display import DisplayStyle
from rpnkit.ops import OPS
from rpnkit.target.behaviour import Behaviour, Fault, Overflow
from rpnkit.target.keycodes import read_table
from rpnkit.target.machine import Machine, Memory

_COMMANDS = ("BSP", "SST", "BST", "CLPRGM", "MEM", "STATUS", "CLPREFIX", "ON")

BEHAVIOUR = Behaviour(
    display=DisplayStyle(fix_widens=True, sci_rounds=False),
    messages={
        Fault.DOMAIN: "Error 0",
        Fault.NO_REGISTER: "Error 3",
        Fault.NO_LABEL: "Error 4",
        Fault.TOO_DEEP: "Error 5",
        Fault.NOT_A_NUMBER: "Error 6",
    },
    overflow=Overflow.RUN_ON,
    overflow_flag=OUT_OF_RANGE,
    digits=4,
    leaves_lift=HP16C_OPS.names(
        *("hex base", "decimal base", "octal base", "binary base", "FIX", "SCI", "1'S", "2'S", "UNSGN"),
        *("SHOW HEX", "SHOW DEC", "SHOW OCT", "SHOW BIN", "WINDOW", "<", ">", "PSE", "R/S", "CLREG"),
        *("MEM", "STATUS", "BST", "go to line", "CLPREFIX"),
    ),
    disables_lift=OPS.names("ENTER", "CLX"),
    sign_of_zero_leaves_lift=True,
    return_depth=4,
    lettered_labels=dict(enumerate("ABCDEF", 10)),
    sums=(None,) * 6,
)

MACHINE = Machine(
    package=__name__,
    title="HP-16C",
    code=Hp16cTable(read_table(__name__), BEHAVIOUR.entry),
    memory=Memory(capacity=203, free=0, registers=406, block_registers=14),  # with words of four bits
    behaviour=BEHAVIOUR,
    labels=(*range(10), *"ABCDEF"),
    flags=3,
    named_registers=("I",),
    commands=HP16C_OPS.select(*_COMMANDS)
    | {"P/R": OPS["switch mode"], "GTO LINE nnn": OPS["go to line"], "GTO .nnn": OPS["go to line"]},
    keyboard=(
        "A B C D E F 7 8 9 /",
        "GSB GTO HEX DEC OCT BIN 4 5 6 *",
        "R/S SST RDN X<>Y BSP ENTER 1 2 3 -",
        "ON f g STO RCL ENTER 0 . CHS +",
    ),
    formats=("swissmicros", "nonpareil", "x11-calc", "jrpn"),
    has_integers=True,
)
