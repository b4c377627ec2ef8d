"""The HP-25 and HP-25C."""

from rpnkit.numeric.display import DisplayStyle
from rpnkit.numeric.entry import EntryRules
from rpnkit.ops import OPS, Shape
from rpnkit.target.behaviour import Behaviour, Fault, Overflow, ProgramMode, Top, WhenFull
from rpnkit.target.keycodes import KeycodeTable, read_table
from rpnkit.target.machine import MODE_SWITCH, NUMBER_PAD, Machine, Memory

BEHAVIOUR = Behaviour(
    arithmetic=f"{__name__}.arithmetic",
    display=DisplayStyle(mantissa_places=8, grouping=False, fallback_digits=7, eng_extra_digits=2),
    entry=EntryRules(
        room_beside_exponent=8,
        hidden_mantissa="one",
        exponent_restarts=True,
        signed_zero=True,
        shows_point=True,
        grouping=False,
        width=12,
    ),
    messages=dict.fromkeys(Fault, "Error") | {Fault.REGISTER_OVERFLOW: "OF"},
    overflow=Overflow.STOP_ON_LINE,
    entry_overflows=True,
    digits=2,
    leaves_lift=OPS.names(
        *("FIX", "SCI", "ENG", "DEG", "RAD", "GRAD", "CLREG", "PSE", "R/S", "CHS", "GTO", "NOP", "raw"),
        *("BST", "CLPRGM", "CLPREFIX"),
    )
    | {op.name for op in OPS.values() if op.shape is Shape.COMPARE},
    start_ends_entry=False,
    key_only_dismisses=False,
    pauses_when_stopped=False,
    single_step_passes_failures=True,
    top=Top.STOP,
    filler="GTO 00",
    closing_line=OPS["top"],  # line 50 [line-49-tests]
    program_mode=ProgramMode("{:02}", overwrites=True, when_full=WhenFull.REWINDS, clearing_enables_lift=False),
    sums=(3, 7, 6, 4, None, 5),
)

MACHINE = Machine(
    package=__name__,
    title="HP-25",
    code=KeycodeTable(read_table(__name__), BEHAVIOUR.entry, {"MEAN": "mean of x", "SDEV": "deviation of x"}),
    memory=Memory(capacity=49, free=49, registers=8),
    behaviour=BEHAVIOUR,
    commands=OPS.select("SST", "BST", "CLPRGM", "CLPREFIX") | MODE_SWITCH,
    keyboard=("SST BST GTO f g", "X<>Y RDN STO RCL SIGMA+", "ENTER CHS EEX CLX", *NUMBER_PAD),
    line_digits=2,
    formats=("x11-calc",),
)
