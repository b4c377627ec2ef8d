"""Ports from the TI-59."""

import pytest

import rpnkit
from porting.programs import port, program, session


def x_after(lines, target, keys):
    ported = port(program("ti59", lines), target, keep="results", scripts=4)
    assert not ported.verdict.exact
    return float(session(ported.program, ported.keys(keys), ["X"])[1])


@pytest.mark.parametrize("target", ["hp15c", "hp12c", "hp41", "hp25"])
def test_operations_wait_as_on_the_original(target):
    lines = "LBL A, STO 01, +, 2, *, (, 3, -, 4, /, (, RCL 01, -, 1, ), Y^X, 2, =, RTN"
    assert x_after(lines, target, "3 A") == 3 + 2 * (3 - 4 / 2**2)


@pytest.mark.parametrize(
    ("lines", "keys", "expected"),
    [
        ("LBL A, -, 2, *, R/S, =, RTN", "9 A 3 R/S", 3),
        ("LBL A, (, CE, *, SBR SIN, ), SBR COS, RTN, LBL SIN, (, 1, ., 5, ), RTN, LBL COS, X^2, RTN", "2 A", 9),
        ("LBL A, SBR SIN, 5, =, RTN, LBL SIN, X^2, -, RTN", "3 A", 4),
        ("LBL A, STO 00, 0, LBL SIN, +, RCL 00, =, DSZ 0 SIN, RTN", "4 A", 10),
        ("LBL A, X<>T, 5, GE SIN, X<>T, LBL SIN, RTN", "8 A", 8),
        ("LBL A, STO 01, (, 7, ), ST* 01, RCL 03, RTN", "3 A", 7),
        ("LBL A, *, 2, EE, 3, +/-, =, RTN", "5 A", 0.01),
    ],
)
def test_stops_calls_loops_tests_and_pointers(lines, keys, expected):
    assert x_after(lines, "hp67", keys) == expected


def test_examples_get_the_new_keys():
    source = "LBL A\n*\n2\n=\nRTN\n.example\n4 A => 8.\n.end"
    ((exchange,),) = (each.exchanges for each in port(rpnkit.assemble(source, "ti59"), "hp15c").program.examples)
    assert (exchange.keys, exchange.display) == ("4 GSB A", "8.0000")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("LBL A, OP 05, RTN", "step 002: no RPN machine has anything like OP 05"),
        ("LBL A, +, 1, EE, 1, 1, -, 1, EE, 1, 1, =, RTN", "fails its check"),
    ],
)
def test_refusals(lines, message):
    with pytest.raises(rpnkit.Error, match=message):
        port(program("ti59", lines), "hp15c", keep="results")


def test_the_t_register_is_not_taken_for_the_level_t():
    assert x_after("LBL A, X<>T, 1, INV TAN, R/S, X<>T, RTN", "hp12c", "7 A R/S") == 7
