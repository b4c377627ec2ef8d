"""What the recorded runs cannot show of the TI-59: loading, limits, and what needs firmware or hardware."""

from decimal import Decimal
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rpnkit
from rpnkit.machines.ti59 import CODE
from support import run


def holding(source, **options):
    calculator = rpnkit.Calculator("ti59", **options)
    calculator.load(rpnkit.assemble(source.replace("|", "\n"), "ti59"))
    return calculator


def test_declared_registers_and_modes_are_in_place():
    calculator = holding(".mode FIX 2, RAD, SIZE 75|.register last at 79 = 1.234567890123|LBL A|OP 16|R/S")
    calculator.press("A")
    assert calculator.display == "319.79"
    assert calculator.peek("79") == Decimal("1.234567890123")
    calculator.press("PI COS")
    assert calculator.display == "-1.00"


def test_a_long_program_moves_the_partition():
    calculator = holding("NOP|" * 500 + "OP 16|R/S")
    calculator.press("R/S")
    assert calculator.display == "559.49"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("NOP|PGM 02", "step 001: PGM 02 calls program 02 of a library"),
        ("1|WRT", "step 001: WRT waits for a magnetic card"),
    ],
)
def test_what_needs_a_module_or_a_card_stops_with_a_message(source, message):
    with pytest.raises(rpnkit.Error, match=message):
        holding(source).press("R/S")


def test_an_endless_loop_meets_the_step_limit():
    done = run("rpnrun", "-", "-m", "ti59", "-k", "A", "--max-steps", "100", stdin="LBL A\nOP 20\nGTO A\n")
    assert done.returncode == 1
    assert "step limit of 100" in done.stderr


def test_the_printers_lines_come_before_the_display():
    source = "LBL A\nOP 00\n2324\nOP 01\nOP 05\nPI\nPRT\nR/S\n"
    done = run("rpnrun", "-", "-m", "ti59", "-k", "A", stdin=source)
    assert done.stdout.split() == ["HI", "3.141592654", "3.141592654"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.integers(0, 99), min_size=10, max_size=40))
def test_any_steps_run_to_a_stop_or_an_error(codes):
    calculator = rpnkit.Calculator("ti59", max_steps=200)
    calculator.load(rpnkit.Program("ti59", CODE.decode(bytes(int(str(code), 16) for code in codes))))
    try:
        calculator.press("R/S")
    except rpnkit.Error as error:
        assert "step" in str(error)
    assert calculator.peek("X").is_finite()


def test_learn_mode_hides_the_error_state_and_keeps_it():
    calculator = rpnkit.Calculator("ti59")
    calculator.press("0 1/X LRN")
    assert calculator.display == "000 00"
    calculator.press("LRN")
    assert calculator.display == "9.9999999 99 ?"


def nested(depth):
    """DMS at the bottom of so many subroutines. R08 counts the step after it, and R09 the steps after the calls."""
    labels = ["A", "B", "C", "D", "E", "A'", "B'"][: depth + 1]
    calls = "".join(f"LBL {caller}|{called}|OP 29|RTN|" for caller, called in pairwise(labels))
    return holding(f"{calls}LBL {labels[-1]}|1.3|DMS|OP 28|RTN")


@pytest.mark.parametrize(("depth", "goes_on"), [(5, 1), (6, 0)])
def test_a_conversion_takes_the_programs_return_if_no_level_is_free(depth, goes_on):
    calculator = nested(depth)
    calculator.press("A")
    assert [calculator.peek(name) for name in ("X", "08", "09")] == [Decimal("1.5"), goes_on, depth]


def test_after_a_keyed_conversion_the_stop_runs_again():
    calculator, displays = holding("1|R/S|2|R/S"), []
    for key in ("R/S", "DMS", "R/S", "R/S"):
        calculator.press([key])
        displays.append(calculator.display)
    assert displays == ["1", "1.", "1.", "2"]


@pytest.mark.parametrize(("keys", "sums"), [("2;0;EE", "0.2 -0.04 0.6"), ("2;EE;1;=", "-20 -400 -60")])
def test_removing_a_point_changes_the_sign_of_an_exponent_that_is_being_keyed(keys, sums):
    calculator = rpnkit.Calculator("ti59")
    calculator.press(["3", "X<>T", *keys.split(";"), "INV SIGMA+"])
    assert [calculator.peek(name) for name in ("01", "02", "06")] == [*map(Decimal, sums.split())]


def test_a_number_with_an_exponent_cannot_be_plotted():
    calculator = rpnkit.Calculator("ti59")
    assert calculator.press(["1", "EE", "1", "OP 07"]) == []
    assert calculator.error == "1. 01 ?"


def test_the_trace_prints_a_return_in_the_displays_format():
    assert holding("LBL A|FIX 2|STF 9|5|RTN").press("A") == ["5.00     RTN"]


@pytest.mark.parametrize(
    ("steps", "display"),
    [("7|-|2|HIR 01|3", "5."), ("7|/|2|HIR 31|3", "27."), ("9|-|(|7|-|2|HIR 02|3", "4."), ("7|-|2|HIR 11|3", "4.")],
)
def test_writing_to_a_pending_operand_makes_its_operator_the_direct_one(steps, display):
    calculator = holding(f"{steps}|=|R/S")
    calculator.press("R/S")
    assert calculator.display == display


def test_under_flag_8_an_error_lets_each_start_take_one_step():
    calculator = holding("1|2|3|R/S")
    calculator.press(["STF 8", "LOG", "R/S", "R/S"])
    assert calculator.display == "12 ?"
