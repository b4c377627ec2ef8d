"""The counted loop that an owner of each machine would write, ported to every other machine."""

import pytest

import rpnkit
from porting.programs import port, session
from rpnkit.machines import NAMES

# Each adds up 1 to n: the lines, and the keys that start them.
LOOPS = {
    "hp15c": ("LBL A, STO 0, 0, LBL 1, RCL+ 0, DSE 0, GTO 1, RTN", "GSB A"),
    "hp11c": ("LBL A, STO I, 0, LBL 0, RCL I, +, DSE, GTO 0, RTN", "GSB A"),
    "hp34c": ("LBL A, EEX, 3, /, STO I, 0, LBL 1, RCL I, INT, +, ISG, GTO 1, RTN", "GSB A"),
    "hp41": ('LBL "SUM", STO 00, CLX, LBL 01, RCL 00, +, DSE 00, GTO 01, BEEP, END', 'XEQ "SUM"'),
    "hp67": ("LBL A, CHS, STO I, 0, LBL 1, RCL I, -, ISZ, GTO 1, RTN", "GSB A"),
    "hp29c": ("STO 0, 0, LBL 1, RCL 0, +, DSZ, GTO 1, R/S", "R/S"),
    "hp16c": (".mode FLOAT 4, LBL A, STO I, 0, LBL 1, RCL I, +, DSZ, GTO 1, RTN", "GSB A"),
    "hp25": ("STO 0, 0, RCL 0, +, 1, STO- 0, RDN, RCL 0, X=0?, GTO 13, RDN, GTO 03, RDN, GTO 00", "R/S"),
    "hp12c": ("STO 1, 0, STO 2, RCL 1, X=0?, GTO 11, STO+ 2, 1, STO- 1, GTO 04, RCL 2, GTO 00", "R/S"),
    "ti59": ("LBL A, STO 00, 0, LBL SIN, +, RCL 00, =, DSZ 0 SIN, RTN", "A"),
}
# An exact DSE or ISG does not fit these.
TOO_SMALL = {(source, target) for source in ("hp15c", "hp11c", "hp34c", "hp41") for target in ("hp25", "hp16c")}


@pytest.mark.parametrize(("source", "target"), [(one, other) for one in NAMES for other in NAMES if one != other])
def test_a_counted_loop_ports_between_any_two_machines(source, target):
    """Each machine meets both contracts, as the original and as the target."""
    lines, start = LOOPS[source]
    is_all = (NAMES.index(source) + NAMES.index(target)) % 2 and (source, target) not in TOO_SMALL
    original = rpnkit.assemble(f"{lines}, .example, 3; {start}, .end".replace(", ", "\n"), source)
    ported = port(original, target, scripts=0, keep="all" if is_all else "results")
    assert session(ported.program, ported.keys(["12", start]), ["X"])[1] == 78
    assert [time.port > 0 for time in ported.verdict.times] == [True]
