"""The check has to catch ports that are wrong."""

from decimal import Decimal

import pytest

import rpnkit
from porting.programs import port, program
from rpnkit.machines import machine_named
from rpnkit.porting.results import Kept
from rpnkit.porting.verify.check import check
from rpnkit.program import as_image
from support import LISTINGS


def verdict_on(ported, instructions):
    broken = ported.program._replace(instructions=tuple(instructions))
    keymap = ported._translator.keymap
    return check(keymap, as_image(broken), Kept.by(keymap.job, keymap.output, {}), [], [Decimal(15)], 150)


def test_every_line_of_a_game_matters():
    """Each line in turn is replaced by one that does nothing, or by another key."""
    ported = port(rpnkit.read(LISTINGS / "nimb.hp15c.rpn"), "hp41")
    lines, code = ported.program.instructions, machine_named("hp41").code
    missed = []
    for at, line in enumerate(lines):
        if line.op.name not in ("LBL", "END"):
            for other in ("DEG", "RDN"):
                try:
                    verdict_on(ported, (*lines[:at], code.parse(other), *lines[at + 1 :]))
                    missed.append((code.spell(lines[at - 1]), code.spell(line), other))
                except rpnkit.Error:
                    pass
    assert missed == [("ENTER", "ENTER", "DEG")]  # which does the same: it lets the next number lift


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("ABS", "INT", "X is"),  # right for the usual input
        ("X>0?, CHS", "X#0?, CHS", "X is"),
        ("X^2", "ENTER, *", "T is"),
        ("CHS", "-1, *", " is "),
        ("STO 1", "STO 01, ST+ 01", "register 1 is"),
        ("PSE", "DEG", "pauses 1 times"),
        ("SQRT", "ABS, SQRT", "the original gives an error"),
        ("R/S, 1, +", "STOP, 1, -", "X is"),
        ("FIX 2", "FIX 3", "the format is"),
        ("INT", "LBL 09, GTO 09", "does not stop"),
        ("1, ., 0, 0, 0, 0, 0, 0, 1, *", "1.0000002, *", "X is"),  # a small error is no rounding
    ],
)
def test_a_subtle_fault_is_caught(right, wrong, words):
    ported = port(program("hp15c", f"LBL A, {right}, RTN"), "hp41")
    lines = program("hp41", f"LBL A, {wrong}, END").instructions
    with pytest.raises(rpnkit.Error, match=f"fails its check: after .*{words}"):
        verdict_on(ported, lines)


def test_branches_that_never_ran_are_counted():
    verdict = rpnkit.port(program("hp15c", "LBL A, ABS, X<0?, 1, X=0?, 2"), "hp41").verdict
    assert (verdict.branches_run, verdict.branches) == (3, 4)
