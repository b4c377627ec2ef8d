"""Ports that need a routine, a stop in place of a text, or another kind of index."""

import math
from decimal import Decimal

import pytest

import rpnkit
from porting.programs import port, program, session, spelt


def results(source, lines, target, **options):
    return port(program(source, lines), target, keep="results", scripts=options.pop("scripts", 3), **options)


def x_after(ported, keys):
    return float(session(ported.program, ported.keys(keys), ["X"])[1])


def test_solve_finds_the_root_and_skips_a_line_if_there_is_none():
    ported = results("hp15c", "LBL A, STO 1, 1, ENTER, 9, SOLVE 0, RTN, 7, CHS, RTN, LBL 0, X^2, RCL- 1, RTN", "hp41")
    assert x_after(ported, "2 A") == pytest.approx(math.sqrt(2), rel=1e-8)
    assert x_after(ported, "-2 A") == -7
    assert str(ported.verdict).startswith("within a tolerance")


def test_solve_finds_the_root_from_steep_flat_and_equal_guesses():
    ported = results("hp34c", "LBL A, SOLVE 0, RTN, RTN, LBL 0, E^X, 2, -, RTN", "hp67", scripts=1)
    for guesses in ("30 ENTER 0", "-8 ENTER -6", "-.1 ENTER -.1"):
        assert x_after(ported, f"{guesses} A") == pytest.approx(math.log(2), rel=1e-6)


def test_an_integral_is_never_sampled_at_its_limits():
    ported = results("hp15c", "LBL A, 0, ENTER, 4, RAD, INTEG 0, RTN, LBL 0, SIN, X<>Y, /, RTN", "hp41", scripts=1)
    calculator = rpnkit.Calculator("hp41")
    calculator.load(ported.program)
    calculator.press(ported.keys("A"))
    assert float(calculator.peek("X")) == pytest.approx(1.758203139, rel=1e-7)


@pytest.mark.parametrize(
    ("lines", "keys", "expected"),
    [
        ("STO N, 6, 12/, 1, 0, 0, 0, PV, PMT", "24 R/S", -44.32061025),
        ("STO N, BEG, 6, 12/, 5, 0, PMT, PV", "24 R/S", -1133.784028),
        ("STO N, 6, 12/, 5, 0, PMT, FV", "24 R/S", -1271.597762),
        ("CLFIN, 1, 0, CHS, STO PMT, 1, STO I, 9, 0, PV, N", "9 R/S", 10),
        ("CLFIN, 9, STO N, 1, 0, CHS, PV, 2, 0, FV, I", "R/S", 8.005973889),
    ],
)
def test_the_time_value_of_money(lines, keys, expected):
    assert x_after(results("hp12c", lines, "hp41", scripts=1), keys) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("lines", "x", "expected"),
    [
        ("SIN", 210, -0.5),
        ("SIN", 180, 0),
        ("RAD, COS", 1, math.cos(1)),
        ("TAN", 60, math.sqrt(3)),
        ("GRAD, 1/X, ASIN", 1, 100),
        ("1/X, ACOS", -2, 120),
        ("ATAN", -1, -45),
    ],
)
def test_trigonometry_on_the_hp12c(lines, x, expected):
    ported = results("hp15c", f"LBL A, {lines}, RTN", "hp12c", scripts=8)
    assert x_after(ported, f"{x} A") == pytest.approx(expected, rel=1e-8, abs=0)
    assert not ported.verdict.exact


def test_an_angle_mode_that_varies_is_refused():
    with pytest.raises(rpnkit.Error, match="mode is not always the same"):
        results("hp15c", "LBL A, SIN, RTN, LBL B, RAD, RTN", "hp12c")


def test_rounding_without_the_key():
    ported = results("hp15c", "LBL A, FIX 2, RND, RTN", "hp25")
    assert ported.verdict.exact
    assert x_after(ported, "-2.675 A") == -2.68
    assert x_after(ported, ".009999999999 A") == 0.01


def test_whole_parts_on_the_hp16c():
    ported = port(program("hp15c", "LBL A, ENTER, INT, X<>Y, FRAC, RTN"), "hp16c")
    assert ported.verdict.exact
    assert session(ported.program, ported.keys("-7.5 A"), ["X", "Y"])[1:] == (Decimal("-0.5"), -7)


def test_an_arc_tangent_on_the_hp12c_holds_up_to_the_limit_that_it_states():
    ported = results("hp15c", "LBL A, ATAN, RTN", "hp12c", scripts=8)
    assert "for tangents of up to 1e40" in ported.verdict.assumptions
    assert x_after(ported, "1e40 A") == pytest.approx(90)


def test_a_prompt_is_a_stop_and_a_labelled_result_is_in_x():
    ported = results("hp41", 'LBL A, "R?", PROMPT, X^2, STO 01, 5, "A=", ARCL 01, PROMPT, END', "hp15c")
    assert x_after(ported, "A 3 R/S") == 9
    assert 'The stop at line 002 stands for "R?".' in ported.program.description


def test_each_number_of_a_text_is_shown():
    ported = results("hp41", 'LBL A, STO 01, 1/X, CLA, ARCL 01, >":", ARCL X, AVIEW, PSE, CLX, END', "hp67")
    calculator = rpnkit.Calculator("hp67")
    calculator.load(ported.program)
    assert [text.strip() for text in calculator.press(ported.keys("4 A"))] == ["4.0000", "0.2500"]


def test_a_text_that_is_the_answer_is_refused():
    with pytest.raises(rpnkit.Error, match="not always made in the same way"):
        results("hp41", 'LBL A, "YES", X=0?, "NO", AVIEW, END', "hp15c")


@pytest.mark.parametrize(
    ("source", "lines", "target"),
    [
        ("hp29c", "LBL 1, STO 0, 7, STO (i), RCL 2, RTN", "hp15c"),
        ("hp15c", "LBL 1, STO I, 7, STO (i), RCL 2, RTN", "hp29c"),
        ("hp15c", "LBL 1, STO I, 7, STO (i), RCL 2, RTN", "hp12c"),
        ("hp41", "LBL 01, STO 05, 7, STO IND 05, RCL 02, RTN", "hp67"),
    ],
)
def test_another_kind_of_index(source, lines, target):
    ported = results(source, lines, target, scripts=8)
    call = "XEQ 01" if source == "hp41" else "GSB 1"
    assert (x_after(ported, ["2", call]), x_after(ported, ["1", call])) == (7, 0)


def test_a_table_beyond_the_last_register_moves_down():
    ported = results("hp41", "LBL A, STO 30, X<>Y, 30, +, X<>Y, 1, +, STO IND Y, RCL 30, END", "hp67", scripts=8)
    assert (x_after(ported, "0 ENTER 7 A"), x_after(ported, "9 ENTER 7 A")) == (8, 7)


def test_a_jump_to_a_constant_line():
    assert "6" not in spelt(results("hp15c", "LBL A, 7, CHS, STO I, GTO I, 6, 7, 8, RTN", "hp25"))


def test_a_routine_that_the_user_supplies_is_an_error_until_then():
    ported = rpnkit.port(program("hp41", 'LBL A, XEQ "FN", 2, *, END'), "hp15c", keep="results")
    assert session(ported.program, ported.keys("3 A")) == "error"
    lines = ", ".join(spelt(ported)).replace("CLX, 1/X", "X^2")
    assert session(program("hp15c", lines), ported.keys("3 A"), ["X"]) == (0, 18)


def test_long_numbers_move_into_registers_only_if_the_port_does_not_fit_otherwise():
    scaling = "1, ., 2, 3, 4, 5, 6, 7, *, "
    assert not results("hp15c", f"LBL A, {scaling}RTN", "hp25").program.registers
    ported = results("hp15c", f"LBL A, {scaling * 6}RTN", "hp25")
    assert list(ported.program.registers.values()) == [Decimal("1.234567")]
    assert "Set up with FIX 4, 1.234567 in R0." in ported.program.description
    assert x_after(ported, "2 A") == pytest.approx(2 * 1.234567**6)
    with pytest.raises(rpnkit.Error, match="too long"):
        results("hp15c", f"LBL A, CLREG, {scaling * 6}RTN", "hp25")


def test_a_number_has_to_be_keyed_at_a_prompt_of_a_tight_port():
    ported = results("hp15c", "LBL A, R/S, +, " + "1, ., 2, 3, 4, 5, 6, 7, *, " * 6 + "RTN", "hp25")
    assert "if you key a number at line 002 (R/S)" in ported.verdict.assumptions


def test_a_subroutine_may_finish_the_texts_of_callers_that_go_on_alike():
    lines = 'LBL A, "IN", XEQ 09, GTO 02, LBL B, "R=", ARCL X, XEQ 09, LBL 02, X^2, GTO A, LBL 09, >"H", PROMPT, END'
    assert x_after(results("hp41", lines, "hp67"), "3 XEQ B R/S") == 9


def test_a_routine_whose_name_is_asked_for_gets_a_label():
    asking = program("hp41", 'LBL A, "NAME?", AON, STOP, ASTO 05, AOFF, XEQ IND 05, X^2, END')
    ported = rpnkit.port(asking, "hp15c", keep="results")
    assert "asks for its name, just press R/S" in ported.program.description[-1]
    with pytest.raises(rpnkit.Error, match="no ALPHA"):
        rpnkit.port(program("hp41", "LBL A, AON, STOP, ASTO 05, AOFF, RCL 05, END"), "hp15c", keep="results")


def test_the_user_sets_a_flag_where_the_machine_cannot_tell_that_a_number_was_keyed():
    ported = results("hp41", "LBL A, FS?C 22, STO 01, RCL 01, END", "hp15c")
    assert "if you press SF 7 after each number that you key" in ported.verdict.assumptions
    assert ported.keys(["5", "CHS"]) == ["5", "CHS", "SF 7"]
    assert x_after(ported, "5 XEQ A X^2 XEQ A") == 5


NINE_REGISTERS = "LBL A, STO 8, X^2, RCL+ 8, STO 9, X^2, RCL- 9, " + "".join(f"STO {at}, " for at in range(7)) + "RTN"


def test_registers_that_are_only_worked_in_are_shared_if_there_is_no_room():
    ported = results("hp15c", NINE_REGISTERS, "hp25")
    assert x_after(ported, ["2", "A", "CLX", "RCL 6"]) == 30
    assert "To make room, it does not keep R8, R9, which the original only works in." in ported.program.description
    for keys in ("RCL 8", "STO 9"):
        with pytest.raises(rpnkit.Error, match="has no keys"):
            ported.keys([keys])
    assert x_after(results("hp15c", NINE_REGISTERS, "hp11c"), ["2", "A", "RCL 9"]) == 6


def test_a_register_that_the_description_mentions_is_kept():
    described = program("hp15c", NINE_REGISTERS.replace("STO 6", "STO 6, STO 7"))._replace(description=("R9 is x²+x",))
    with pytest.raises(rpnkit.Error, match="needs 10 registers"):
        port(described, "hp25", keep="results")


def test_the_users_routine_may_use_the_whole_stack():
    lines = 'LBL A, STO 01, X^2, XEQ "FN", RCL 01, RCL 01, RCL Z, *, +, END'
    lines = ", ".join(spelt(rpnkit.port(program("hp41", lines), "hp11c", keep="results")))
    assert session(program("hp11c", lines.replace("CLX, 1/X", "ENTER, ENTER, ENTER")), "3 A", ["X"]) == (0, 30)


def test_a_long_subroutine_that_is_also_keyed_is_not_copied():
    ported = results("hp41", "LBL A, E^X-1, E^X-1, RTN, LBL B, XEQ A, 1/X, END", "hp12c")
    assert spelt(ported).count("E^X") == 2
    assert x_after(ported, "1 XEQ B") == pytest.approx(1 / math.expm1(math.expm1(1)))


def test_a_labelled_result_keeps_its_line_at_the_end_of_memory():
    ported = port(program("hp41", 'LBL A, X^2, "SQ=", ARCL X, PROMPT, GTO A'), "hp12c", keep="results", scripts=2)
    assert 'The stop at line 03 stands for "SQ=…".' in ported.program.description


def test_texts_that_share_a_stop_are_told_in_their_order():
    lines = 'LBL A, "W?", XEQ 01, "H?", XEQ 01, *, RTN, LBL 01, PROMPT, END'
    ported = port(program("hp41", lines), "hp15c", keep="results", scripts=2)
    assert any('"W?" or "H?"' in line for line in ported.program.description)


def test_a_flag_that_its_test_clears_is_set_again():
    assert port(program("hp41", "LBL A, CF 22, STOP, FS? 22, CHS, FS? 22, X^2, END"), "hp67", scripts=4).verdict.exact


def test_a_count_that_starts_at_zero_still_gets_a_short_rule():
    ported = results("hp15c", "LBL A, 0, STO 1, DSE 1, 1/X, RCL 1, RTN", "hp25")
    assert "for counters that are whole numbers" in ported.verdict.assumptions
    assert x_after(ported, "A") == -1
    assert len(ported.program.instructions) < 20
