"""The HP-67."""

from rpnkit.machines.hp67.hp97 import HP97
from rpnkit.numeric.display import DisplayStyle
from rpnkit.numeric.entry import EntryRules
from rpnkit.ops import OPS, Op, Use, reading
from rpnkit.target.behaviour import Behaviour, Fault, Overflow, ProgramMode, Top, WhenFull
from rpnkit.target.keycodes import KeycodeTable, read_table
from rpnkit.target.machine import MODE_SWITCH, NUMBER_PAD, Machine, Memory

SECONDARY = range(10, 20)

HP67_OPS = OPS.plus(Op("W/DATA", uses=reading(Use.ANY_REGISTER)), Op("MERGE"))

BEHAVIOUR = Behaviour(
    arithmetic=f"{__name__}.arithmetic",
    display=DisplayStyle(mantissa_places=10, grouping=False, fallback_digits=9, at_the_top="widened"),
    entry=EntryRules(
        zero_before_point=False,
        exponent_abandons_zero=True,
        room_beside_exponent=10,
        shows_point=True,
        grouping=False,
        width=14,
    ),
    messages=dict.fromkeys(Fault, "Error"),
    overflow=Overflow.STOP_AFTER_LINE,
    digits=2,
    leaves_lift=HP67_OPS.names("FIX", "SCI", "ENG", "DSP", "-X-", "STK", "REG", "SPACE", "MERGE", "CLPRGM"),
    keeps_entry=HP67_OPS.names("SPACE", "MERGE", "CLPRGM", "delete line"),
    entry_flag=3,
    return_depth=3,
    forgets_oldest_return=True,
    last_return_rewinds=False,
    keyed_jump_forgets_returns=False,
    top=Top.FIRST_LINE,
    filler="R/S",
    program_mode=ProgramMode("{:03}", when_full=WhenFull.NOTHING, edit_keeps_returns=True, clearing_resets_modes=True),
    index_of_i=25,
    lettered_labels=dict(enumerate("ABCDEabcde", 10)),
    negative_index="back",
    most_digits_from_index=9,
    sums=(19, 14, 15, 16, 17, 18),
    spared_by_clear=frozenset(SECONDARY),
)

MACHINE = Machine(
    package=__name__,
    title="HP-67",
    code=KeycodeTable(
        read_table(__name__),
        BEHAVIOUR.entry,
        {
            "X!": "FACT",
            "F? 2": "FS?C 2",
            "F? 3": "FS?C 3",
            "ISZ": "ISZ I",
            "DSZ": "DSZ I",
            "MEAN": "mean in place",
            "SDEV": "deviation in place",
            "RCL SIGMA+": "sums in place",
        },
        HP67_OPS,
        register_names={f"S{n}": address for n, address in enumerate(SECONDARY)}
        | {letter: address for address, letter in enumerate("ABCDE", 20)},
        unkeyable={"24": "1F", "32 24": "2F", "35 61 04": "6E", "35 51 04": "8E", "31 25 24": "FF"},
    ),
    memory=Memory(capacity=224, free=224, registers=25),
    behaviour=BEHAVIOUR,
    labels=(*range(10), *"abcdeABCDE"),
    label_keys=tuple("ABCDEabcde"),
    flags=2,  # flags 2 and 3 are cleared by testing them
    named_registers=("I",),
    commands=OPS.select("SST", "BST", "CLPRGM")
    | MODE_SWITCH
    | {"DEL": OPS["delete line"], "GTO .nnn": OPS["go to line"]},
    groups={Use.BANKS: range(SECONDARY.stop)},
    keyboard=("A B C D E", "SIGMA+ GTO DSP (i) SST", "f g STO RCL h", "ENTER CHS EEX CLX", *NUMBER_PAD),
    formats=("hp67", "x11-calc"),
    relative=HP97,
)
