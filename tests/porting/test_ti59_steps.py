"""The passes that save steps on the TI-59."""

from decimal import Decimal

import pytest

from porting.programs import port, program, session, spelt
from rpnkit.machines.ti59.backend import _ROUNDING, _ROUNDING_ANY


def ported(lines):
    return port(program("hp15c", f"LBL A, {lines}, RTN"), "ti59", keep="results", scripts=4)


@pytest.mark.parametrize(
    ("lines", "keys"),
    [
        ("ENTER, SQRT, -", "- SQRT ="),
        ("ENTER, ENTER, 1, -, /", "STF 8 / ( CE - 1 ="),
        ("RCL 1, RCL 2, -, STO 1", "RCL 02 INV SUM 01 RCL 01"),
        ("1, STO+ 2, RCL 3", "OP 22 RCL 03"),
        ("RCL 1, X<>Y, /", "X<>T RCL 01 / X<>T ="),
        ("STO 0, 1, STO 1, RCL 0, 1/X", "STO 00 1 STO 01 RCL 00 1/X"),  # 1/X is no number
        ("1, *, SQRT", "SQRT"),
        ("SIN, RCL 1, X<>Y, -", "SIN +/- + RCL 01 ="),
        ("2, X=0?, RTN, /", "/ 2 ="),
        ("SQRT, STO+ 1", "STF 8 SQRT SUM 01"),  # an error must not spoil the sum
        ("SQRT, PSE", "STF 8 SQRT PAU"),
        ("E^X", "STF 8 INV LNX"),
    ],
)
def test_keys_that_an_owner_would_use(lines, keys):
    assert " ".join(spelt(ported(lines))) == f"LBL A {keys} RTN RST"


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
        ("2 EE 96 / 3 =", "6.666666667e95"),
        ("0", "0"),
    ],
)
@pytest.mark.parametrize("routine", [_ROUNDING, _ROUNDING_ANY])
def test_the_routines_that_round_to_ten_digits(routine, keys, rounded):
    assert rounded_by(routine, keys) == (0, Decimal(rounded))


def test_each_routine_reaches_one_end_of_the_range():
    assert rounded_by(_ROUNDING_ANY, "2 EE 99 / 3 =") == (0, Decimal("6.666666667e98"))
    assert rounded_by(_ROUNDING, "2 EE 98 +/- / 3 =") == (0, Decimal("6.666666667e-99"))


def rounded_by(routine, keys):
    return session(program("ti59", ["LBL A", *routine.format(x="00").split("; "), "RTN"]), f"{keys} A", ["X"])


def test_an_error_flashes_where_the_port_does_not_stop_for_it():
    port = ported("SQRT, 2, *")
    assert "STF 8" not in spelt(port)
    assert session(port.program, "4 +/- A", ["X"]) == "error"


def test_leaving_out_an_unused_formula_is_among_the_assumptions():
    port = ported("ENTER, LN, CLX, +")
    assert "LNX" not in spelt(port)
    assert "for inputs that give no error on the original" in port.verdict.assumptions


def test_random_numbers_are_those_of_the_original():
    original = program("hp15c", "LBL A, RAN#, RTN")
    assert session(ported("RAN#").program, "A " * 100, ["X"]) == session(original, "A " * 100, ["X"])
