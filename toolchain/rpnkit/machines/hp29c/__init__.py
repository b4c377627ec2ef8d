"""The HP-29C. It has the HP-25's keyboard and display, but runs and computes much as the HP-67 does."""

from rpnkit.numeric.display import DisplayStyle
from rpnkit.numeric.entry import EntryRules
from rpnkit.ops import OPS
from rpnkit.target.behaviour import Behaviour, Fault, Overflow, ProgramMode, Top, WhenFull
from rpnkit.target.keycodes import KeycodeTable, read_table
from rpnkit.target.machine import MODE_SWITCH, NUMBER_PAD, Machine, Memory

BEHAVIOUR = Behaviour(
    arithmetic=f"{__name__}.arithmetic",
    display=DisplayStyle(mantissa_places=8, grouping=False),
    entry=EntryRules(room_beside_exponent=8, hidden_mantissa="keep", shows_point=True, grouping=False, width=12),
    messages=dict.fromkeys(Fault, "Error"),
    overflow=Overflow.STOP_AFTER_LINE,
    digits=2,
    leaves_lift=OPS.names("CLPRGM"),
    keeps_entry=OPS.names("CLPRGM", "delete line"),
    return_depth=3,
    forgets_oldest_return=True,
    last_return_rewinds=False,
    keyed_jump_forgets_returns=False,
    top=Top.FIRST_LINE,
    filler="R/S",
    program_mode=ProgramMode("{:02}", when_full=WhenFull.NOTHING, edit_keeps_returns=True),
    negative_index="back",
    sums=(10, 11, 12, 13, 14, 15),
)

MACHINE = Machine(
    package=__name__,
    title="HP-29C",
    code=KeycodeTable(
        read_table(__name__),
        BEHAVIOUR.entry,
        {
            "ISZ": "ISZ 0",
            "DSZ": "DSZ 0",
            "MEAN": "mean in place",
            "SDEV": "deviation in place",
            "RCL SIGMA+": "sums in place",
        },
        index=0,
    ),
    memory=Memory(capacity=98, free=98, registers=30),
    behaviour=BEHAVIOUR,
    labels=tuple(range(10)),
    commands=OPS.select("SST", "BST", "CLPRGM")
    | MODE_SWITCH
    | {"DEL": OPS["delete line"], "GTO .nn": OPS["go to line"]},
    keyboard=("SST GSB GTO f g", "X<>Y RDN STO RCL SIGMA+", "ENTER CHS EEX CLX", *NUMBER_PAD),
    line_digits=2,
    formats=("nonpareil", "x11-calc"),
)
