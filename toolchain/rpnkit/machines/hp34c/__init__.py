"""The HP-34C."""

from rpnkit.numeric.entry import EntryRules
from rpnkit.ops import OPS
from rpnkit.target.behaviour import Behaviour, Fault, Overflow
from rpnkit.target.keycodes import KeycodeTable, read_table
from rpnkit.target.machine import MODE_SWITCH, NUMBER_PAD, Machine, Memory

BEHAVIOUR = Behaviour(
    arithmetic=f"{__name__}.arithmetic",
    entry=EntryRules(shows_point=True),
    messages={
        Fault.DOMAIN: "Error 0",
        Fault.REGISTER_OVERFLOW: "Error 1",
        Fault.NO_REGISTER: "Error 2",
        Fault.STATISTICS: "Error 3",
        Fault.NO_LABEL: "Error 4",
        Fault.SOLVER_IN_ITSELF: "Error 5",
        Fault.NO_ROOT: "Error 6",
        Fault.TOO_DEEP: "Error 8",
    },
    overflow=Overflow.STOP_ON_LINE,
    entry_overflows=True,
    digits=4,
    leaves_lift=OPS.names(
        *("FIX", "SCI", "ENG", "DSP", "DEG", "RAD", "GRAD", "CLREG", "CLSIGMA", "PSE", "R/S"),
        *("BST", "MEM", "CLPREFIX", "go to line"),
    ),
    sign_of_zero_leaves_lift=True,
    polar_saves_size=True,
    return_depth=6,
    index_of_i=20,
    lettered_labels=dict(enumerate("AB", 10)),
    negative_index="line",
    sums=(0, 1, 2, 3, 4, 5),
)

MACHINE = Machine(
    package=__name__,
    title="HP-34C",
    code=KeycodeTable(read_table(__name__), BEHAVIOUR.entry, {"ISG": "ISG I", "DSE": "DSE I"}),
    memory=Memory(capacity=210, free=70, registers=20),
    behaviour=BEHAVIOUR,
    labels=(*range(10), "A", "B"),
    label_keys=("A", "B"),
    flags=4,
    named_registers=("I",),
    commands=(
        OPS.select("SST", "BST", "MEM", "CLPRGM")
        | MODE_SWITCH
        | {"SCI n": OPS["SCI"], "ENG n": OPS["ENG"]}  # a program stores SCI 9 as SCI 7
        | {
            "STO ENTER": OPS["self-test"],
            "DEL": OPS["delete line"],
            "MANT": OPS["CLPREFIX"],
            "GTO .nnn": OPS["go to line"],
        }
    ),
    keyboard=("A B GSB f g", "X<>Y GTO STO RCL h", "ENTER CHS EEX CLX", *NUMBER_PAD),
    formats=("x11-calc",),
)
