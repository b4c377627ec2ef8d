"""The HP-12C of 1981."""

import re

from rpnkit.numeric.display import DisplayStyle
from rpnkit.numeric.entry import EntryRules
from rpnkit.ops import MONEY, OPS, Op, Use, Uses, each, reading, registers, writing
from rpnkit.target.behaviour import Behaviour, Fault, Overflow, ProgramMode, Top, WhenFull
from rpnkit.target.keycodes import KeycodeTable, read_table
from rpnkit.target.machine import Machine, Memory, Relative

_FLOWS, _N = Use.CASH_FLOWS, registers("N")
HP12C_OPS = OPS.plus(
    *each("AMORT SL SOYD DB", uses=Uses((*MONEY, Use.DISPLAY, Use.SWITCHES), MONEY)),
    *each("PRICE YTM", uses=Uses((*MONEY, Use.SWITCHES), MONEY)),
    *each(("NPV", "IRR", "RCL PSE"), uses=Uses((*MONEY, _FLOWS), MONEY)),
    Op("INTEREST", uses=reading(*MONEY)),
    Op("CF0", uses=writing(*registers(0), *_N)),
    Op("CFJ", uses=Uses(_N, (*_N, _FLOWS))),
    Op("RCL CFJ", uses=Uses((*_N, _FLOWS), _N)),
    *each(("NJ", "RCL NJ"), uses=reading(*_N)),
    *each("DATE DDYS", uses=reading(Use.SWITCHES)),
    *each(("D.MY", "M.DY", "STO EEX"), uses=writing(Use.SWITCHES)),
)

_PLATINUM_SIGNS = re.compile(r"(?i:platinum)|43[ ,]+40|GTO ?\d{3}\b|43[,.] ?33[,.] ?\d{3}\b|^[ |]*001\b", re.MULTILINE)
_COMMANDS = ("SST", "BST", "MEM", "CLREG", "CLPRGM", "CLPREFIX", "D.MY", "M.DY", "STO EEX", "ON")

BEHAVIOUR = Behaviour(
    arithmetic=f"{__name__}.arithmetic",
    display=DisplayStyle(fix_widens=True, sci_rounds=False),
    entry=EntryRules(shows_point=True),
    messages={
        Fault.DOMAIN: "Error 0",
        Fault.REGISTER_OVERFLOW: "Error 1",
        Fault.STATISTICS: "Error 2",
        Fault.NO_LABEL: "Error 4",
        Fault.NO_REGISTER: "Error 6",
    },
    overflow=Overflow.STOP_ON_LINE,
    digits=2,
    leaves_lift=HP12C_OPS.names(
        *("BEG", "pay at end", "SL", "SOYD", "DB", "PRICE", "DATE", "CLFIN", "clear sums and stack"),
        *("FIX", "SCI", "R/S", "PSE", "GTO", "X=0?", "X<=Y?", "go to line", *_COMMANDS),
    ),
    disables_lift=OPS.names("ENTER", "CLX", "SIGMA+", "SIGMA-", "12*", "12/"),
    single_step_passes_failures=True,
    top=Top.STOP,
    filler="GTO 00",
    jump_past_end_stops=True,
    program_mode=ProgramMode(
        " {:02}-",
        overwrites=True,
        when_full=WhenFull.FAILS | WhenFull.REWINDS,
        leaving_rewinds=True,
        clearing_enables_lift=False,
        ignores=OPS.names("CLPREFIX", "CLREG"),
    ),
    sums=(1, 2, 3, 4, 5, 6),
)

MACHINE = Machine(
    package=__name__,
    title="HP-12C",
    code=KeycodeTable(
        read_table(__name__),
        BEHAVIOUR.entry,
        {
            "X!": "FACT",
            "END": "pay at end",
            "CLSIGMA": "clear sums and stack",
            "XHAT": "estimate x with r",
            "YHAT": "estimate y with r",
        },
        HP12C_OPS,
    ),
    memory=Memory(capacity=99, free=8, registers=20),
    behaviour=BEHAVIOUR,
    named_registers=("N", "I", "PV", "PMT", "FV"),
    switches=("BEGIN", "D.MY", "C", "COMMA"),
    commands=HP12C_OPS.select(*_COMMANDS) | {"P/R": OPS["switch mode"], "GTO .nn": OPS["go to line"]},
    groups={_FLOWS: (*range(20), "FV")},
    keyboard=(
        "N I PV PMT FV CHS 7 8 9 /",
        "Y^X 1/X %T D% % EEX 4 5 6 *",
        "R/S SST RDN X<>Y CLX ENTER 1 2 3 -",
        "ON f g STO RCL ENTER 0 . SIGMA+ +",
    ),
    line_digits=2,
    formats=("swissmicros", "nonpareil", "x11-calc"),
    relative=Relative("HP-12C Platinum", _PLATINUM_SIGNS, {"43 40": "LSTX"}),
)
