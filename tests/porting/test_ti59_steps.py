"""The passes that save steps on the TI-59."""

from decimal import Decimal

import pytest

from porting.programs import port, program, session, spelt
from rpnkit.machines.ti59.backend import _ROUNDING


def ported(lines):
    return port(program("hp15c", f"LBL A, {lines}, RTN"), "ti59", keep="results", scripts=4)


@pytest.mark.parametrize(
    ("lines", "keys"),
    [
        ("ENTER, SQRT, -", "- SQRT ="),
        ("ENTER, ENTER, 1, -, /", "/ ( CE - 1 ) ="),
        ("RCL 1, RCL 2, -, STO 1", "RCL 02 INV SUM 01 RCL 01"),
        ("1, STO+ 2, RCL 3", "OP 22 RCL 03"),
        ("RCL 1, X<>Y, /", "X<>T RCL 01 / X<>T ="),
        ("STO 0, 1, STO 1, RCL 0, 1/X", "STO 00 1 STO 01 RCL 00 1/X"),  # 1/X is no number
        ("1, *, SQRT", "SQRT"),
    ],
)
def test_keys_that_an_owner_would_use(lines, keys):
    assert " ".join(spelt(ported(lines))) == f"LBL A STF 8 {keys} RTN RST"


def test_repeated_keys_become_a_call_in_one_step():
    keys = spelt(ported(", ".join(["1, 2, 3, 4, 5, +, SQRT"] * 3)))
    assert (keys.count("5"), keys.count("C'"), keys.count("LBL C'")) == (1, 3, 1)


def test_a_program_with_flags_does_not_restart_by_rst_which_clears_them():
    assert "RST" not in spelt(ported("F? 0, CHS, SF 0"))


@pytest.mark.parametrize(
    ("keys", "rounded"),
    [
        ("2 / 3 =", "0.6666666667"),
        ("1 / 3 * 3 =", "1"),
        ("3001 / 3 = +/-", "-1000.333333"),
        ("1234567890 + .5 =", "1234567891"),
        ("1234567890 + .499 =", "1234567890"),
        ("2 EE 99 / 3 =", "6.666666667e98"),
        ("0", "0"),
    ],
)
def test_the_routine_that_rounds_to_ten_digits(keys, rounded):
    routine = program("ti59", ["LBL A", *_ROUNDING.format(x="00").split("; ")])
    assert session(routine, f"{keys} A", ["X"]) == (0, Decimal(rounded))
