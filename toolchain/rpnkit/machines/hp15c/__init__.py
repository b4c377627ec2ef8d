"""The HP-15C, and its descendants with more memory."""

from rpnkit.ops import OPS, Kind, Op, Use, Uses, each, flags, reading, writing
from rpnkit.target.behaviour import Behaviour, Fault, Overflow, ProgramMode
from rpnkit.target.keycodes import KeycodeTable, read_table
from rpnkit.target.machine import Machine, Memory

# What the HP-11C starts from too. `MACHINE` adds the rest.
BEHAVIOUR = Behaviour(
    messages={
        Fault.DOMAIN: "Error 0",
        Fault.NOT_A_NUMBER: "Error 1",
        Fault.STATISTICS: "Error 2",
        Fault.NO_REGISTER: "Error 3",
        Fault.NO_LABEL: "Error 4",
        Fault.TOO_DEEP: "Error 5",
        Fault.NO_FLAG: "Error 6",
        Fault.SOLVER_IN_ITSELF: "Error 7",
        Fault.NO_ROOT: "Error 8",
    },
    overflow=Overflow.RUN_ON,
    digits=4,
    leaves_lift=OPS.names(
        *("FIX", "SCI", "ENG", "DEG", "RAD", "GRAD", "CLREG", "clear sums and stack", "PSE", "R/S"),
        *("BST", "MEM", "CLPREFIX", "USER", "go to line"),
    ),
    sign_of_zero_leaves_lift=True,
    return_depth=7,
    lettered_labels=dict(enumerate("ABCDE", 20)),
    negative_index="line",
    sums=(2, 3, 4, 5, 6, 7),
)

COMPLEX_FLAG, BLINK_FLAG = 8, 9
FIXED_REGISTERS = 2  # R0 and R1, which are no part of the pool
IMAGINARY = ("IML", "IMT", "IMZ", "IMY", "IMX")  # in their order in the pool

# Registers of the pool that each takes. One within the other needs only the larger.
WORKSPACE = OPS.keyed({"SOLVE": 5, "INTEG": 23})

MEANINGS = {"CLSIGMA": "clear sums and stack", "YHAT": "estimate y with r"}

COMMANDS = OPS.select("BSP", "SST", "BST", "CLPRGM", "MEM", "CLPREFIX", "USER", "ON") | {
    "P/R": OPS["switch mode"],
    "GTO LINE nnn": OPS["go to line"],
}

_INDEXES = Use.MATRIX_INDEXES
HP15C_OPS = OPS.plus(
    *each(("make complex", "RE<>IM"), uses=writing(*flags(COMPLEX_FLAG))),
    *each(("view imaginary", "STO RESULT", "RCL RESULT")),
    *each(("RESULT", "RCL DIM", "STO MATRIX", "RCL MATRIX"), operand=Kind.MATRIX, uses=reading(_INDEXES, Use.OPERAND)),
    *each("DIM STOG", operand=Kind.MATRIX, uses=Uses((_INDEXES,), (Use.OPERAND,))),
    Op("RCLG", operand=Kind.MATRIX, uses=reading(_INDEXES, Use.OPERAND)),
    Op("USTO", operand=Kind.MATRIX, uses=Uses((_INDEXES,), (_INDEXES, Use.OPERAND)), may_skip=True),
    Op("URCL", operand=Kind.MATRIX, uses=Uses((_INDEXES, Use.OPERAND), (_INDEXES,)), may_skip=True),
    Op("MATRIX", operand=Kind.DIGITS, uses=writing(_INDEXES), may_skip=True),
)


def _memory(pool: int) -> Memory:
    """R0 and R1 are fixed; the pool holds every other register, and the program."""
    return Memory(capacity=7 * pool, free=7 * (pool - 18), registers=20, unit="byte", most_registers=pool + 2)


MACHINE = Machine(
    package=__name__,
    title="HP-15C",
    code=KeycodeTable(read_table(__name__), BEHAVIOUR.entry, MEANINGS | {"I": "make complex"}, HP15C_OPS),
    memory=_memory(64),
    behaviour=BEHAVIOUR._replace(
        entry_overflows=True,
        register_overflow_fails=False,
        sums_overflow=True,
        overflow_flag=BLINK_FLAG,
        call_to_line_returns=False,
        leaves_lift=BEHAVIOUR.leaves_lift | HP15C_OPS.names("view imaginary"),
        program_mode=ProgramMode(ignores=HP15C_OPS.names("CLPREFIX", "view imaginary")),
    ),
    labels=(*range(20), *"ABCDE"),
    label_keys=tuple("ABCDE"),
    flags=8,
    system_flags={COMPLEX_FLAG: "complex", BLINK_FLAG: "blink"},
    named_registers=("I", "RAN#"),
    switches=("USER", "COMMA"),
    commands=COMMANDS | {"GTO CHS nnn": OPS["go to line"], "F (I)": HP15C_OPS["view imaginary"]},
    groups={_INDEXES: (0, 1)},
    keyboard=(
        "SQRT E^X 10^X Y^X 1/X CHS 7 8 9 /",
        "SST GTO SIN COS TAN EEX 4 5 6 *",
        "R/S GSB RDN X<>Y BSP ENTER 1 2 3 -",
        "ON f g STO RCL ENTER 0 . SIGMA+ +",
    ),
    formats=("15c", "15ce", "swissmicros", "nonpareil", "x11-calc"),
)

VERSIONS = {
    name: MACHINE._replace(version=name, title=title, memory=_memory(pool))
    for name, title, pool in (
        ("hp15ce", "HP 15C Collector's Edition", 96),
        ("hp15ce-192", "HP 15C Collector's Edition (192 registers)", 192),
        ("dm15-m80", "DM15 (M80)", 128),
        ("dm15-m1b", "DM15 (M1B)", 229),
    )
}
