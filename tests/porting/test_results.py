"""Ports that keep only the results."""

from dataclasses import replace

import pytest

import rpnkit
from porting.programs import HP, port, program, session, spelt
from rpnkit.machines import machine_named
from rpnkit.porting.job import Job
from rpnkit.porting.pipeline import port_job, with_hints
from rpnkit.program import as_image
from support import run

LOOPS = {
    "hp15c": "LBL A, STO I, 0, LBL 1, RCL I, 1/X, +, DSE I, GTO 1, RTN",
    "hp41": "LBL A, STO 01, 0, LBL 01, RCL 01, 1/X, +, DSE 01, GTO 01, RTN",
    "hp67": "LBL A, STO I, 0, LBL 1, RCL I, 1/X, +, DSZ, GTO 1, RTN",
}


def results(source, lines, target, **options):
    return port(program(source, lines), target, keep="results", **options)


def x_after(ported, keys):
    return float(session(ported.program, ported.keys(keys), ["X"])[1])


@pytest.mark.parametrize(
    ("source", "target"), [*(("hp15c", each) for each in (*HP[1:], "ti59")), ("hp41", "hp12c"), ("hp67", "hp41")]
)
def test_a_counted_loop_stays_short(source, target):
    ported = results(source, LOOPS[source], target, scripts=4)
    assert x_after(ported, "4 A") == pytest.approx(25 / 12)
    assert len(ported.program.instructions) <= 16


@pytest.mark.parametrize("target", ["hp41", "ti59"])
def test_a_counted_loop_ports_with_the_whole_stack_although_control_numbers_round_differently(target):
    job = Job.of(as_image(program("hp15c", LOOPS["hp15c"])), machine_named(target))
    job = replace(job, hard_cases=((("0.2303", "R/S"), ("R/S",)), (("6", "R/S"), ("R/S",))))
    assert x_after(port_job(job, False, rpnkit.Report(), scripts=2), "4 A") == pytest.approx(25 / 12)


def test_the_verdict_and_the_description_state_what_is_assumed():
    ported = results("hp15c", LOOPS["hp15c"], "hp12c", scripts=4)
    assert "for whole counts of 1 or more" in ported.verdict.assumptions
    assert "for whole counts of 1 or more" in ported.program.description[0]


def test_a_program_that_makes_its_own_control_number_is_not_assumed_to_count_by_one():
    ported = results("hp15c", "LBL A, ., 0, 0, 0, 0, 2, +, STO I, 0, LBL 1, 1, +, DSE I, GTO 1, RTN", "hp67")
    assert "for whole counts of 1 or more" not in ported.verdict.assumptions
    assert x_after(ported, "10 A") == 5


def test_an_example_overrules_an_assumption():
    source = "LBL A\nSTO I\n0\nLBL 1\n1\n+\nDSE I\nGTO 1\nRTN\n.example Steps\n10.00002 A => 5.0000\n.end"
    assert x_after(port(rpnkit.assemble(source, "hp15c"), "hp67", keep="results", scripts=1), "10.00002 A") == 5


@pytest.mark.parametrize("target", ["hp12c", "ti59"])
@pytest.mark.parametrize(
    "source",
    [
        "LBL A\nSTO 1\nX^2\nRCL 1\nRCL+ 1\nRTN",  # it is never used, so it must be a result
        ".description The square is in Y.\nLBL A\nSTO 1\nX^2\nSTO 2\nRCL 1\nRCL+ 1\nRTN",
        "LBL A\nSTO 1\nX^2\nSTO 2\nRCL 1\nRCL+ 1\nRTN\n.example Both\n3 A\nX<>Y => 9.0000\n.end",
    ],
)
def test_a_second_result_is_kept(source, target):
    ported = port(rpnkit.assemble(source, "hp15c"), target, keep="results", scripts=4)
    assert x_after(ported, "5 A X<>Y") == 25
    assert any("also Y" in line for line in ported.program.description)


def test_what_a_later_run_reads_is_kept():
    original = program("hp15c", "LBL A, RCL+ 1, R/S, +, +, +, RTN")
    keys = "1 ENTER 2 ENTER 3 ENTER 4 A R/S"
    assert x_after(port(original, "hp41", keep="results"), keys) == 10


def test_levels_that_nothing_reads_may_change():
    assert spelt(results("hp15c", "LBL A, RCL+ 1, RTN", "hp41"))[2:] == ["RCL 01", "+", "END"]


def test_a_wrong_whole_number_is_still_refused():
    with pytest.raises(rpnkit.Error, match="fails its check"):
        results("hp15c", "LBL A, LN, E^X, INT, RTN", "hp25")


def loop_with_hints(target, report):
    with_hints(Job.of(as_image(program("hp15c", LOOPS["hp15c"])), machine_named(target)), False, report, scripts=4)


def test_keeping_all_points_to_results_where_that_is_much_shorter():
    loop_with_hints("hp12c", report := rpnkit.Report())
    assert any("--keep results may need only 14 lines" in each.message for each in report.diagnostics)


def test_a_refusal_points_to_results_where_that_succeeds():
    with pytest.raises(rpnkit.Error, match=r"too long(.|\n)*with --keep results it takes 1\d lines and is exact"):
        loop_with_hints("hp25", rpnkit.Report())


def test_another_word_for_keep_is_an_error():
    with pytest.raises(rpnkit.Error, match="keep cannot be 'x'"):
        rpnkit.port(program("hp15c", "LBL A"), "hp41", keep="x")


def test_the_command_keeps_results():
    source = "LBL A\nSTO I\nDSE I\nCHS\nRTN\n"
    done = run("rpnasm", "-", "-m", "hp15c", "--port", "hp67", "--keep", "results", "-f", "plain", stdin=source)
    assert "DSZ" in done.stdout.split()
    assert "for whole counts of 1 or more" in done.stderr


def test_shrinking_can_keep_only_results():
    shrunk = results("hp15c", "LBL A, ENTER, *, RCL 1, +, RTN", "hp15c", shrink=True)
    assert shrunk.program.instructions == program("hp15c", "LBL A, X^2, RCL+ 1, RTN").instructions


def test_a_port_to_the_ti59_is_algebraic_and_takes_its_inputs_one_by_one():
    ported = results("hp15c", "LBL A, X^2, X<>Y, X^2, +, SQRT, RTN", "ti59")
    assert " ".join(spelt(ported)) == "LBL A STO 00 R/S X^2 + RCL 00 X^2 = SQRT RTN RST"
    assert "Keys: y ENTER x GSB A is now y A x R/S." in ported.program.description
    assert session(ported.program, "3 A 4 R/S", ["X"]) == (0, 5)


@pytest.mark.parametrize(
    "keys",
    [
        "9 ENTER 4 A 2 A",  # the last result is the first input
        "2 ENTER 3 + 4 SQRT A CHS",
        "7 STO 3 1 ENTER RCL 3 A 1/X",
        "5 ENTER A 3 *",
        "1 ENTER 2 GTO A R/S",
    ],
)
def test_keys_for_the_ti59_give_what_the_originals_did(keys):
    original = program("hp15c", "LBL A, -, RCL 3, +, 2, *, RTN")
    assert x_after(port(original, "ti59", keep="results", scripts=2), keys) == session(original, keys, ["X"])[1]


def test_too_few_inputs_for_the_ti59_are_an_error():
    with pytest.raises(rpnkit.Error, match="key all 3 inputs"):
        results("hp15c", "LBL A, +, +, RTN", "ti59", scripts=2).keys("4 A")


def test_a_stop_that_reads_what_only_the_user_can_give_is_a_prompt():
    ported = results("hp15c", "LBL A, X^2, R/S, +, RTN", "ti59")
    assert "if you key a number at line 003 (R/S)" in ported.verdict.assumptions
    assert session(ported.program, "3 A 4 R/S", ["X"]) == (0, 13)


def test_a_result_of_recall_arithmetic_is_kept_in_y():
    ported = results("hp15c", "LBL A, STO 1, X^2, RCL+ 1, RCL 1, SQRT, RTN", "hp12c", scripts=2)
    assert any("also Y" in line for line in ported.program.description)


def test_a_sound_or_a_view_reads_no_level_of_the_stack():
    ported = results("hp41", "LBL A, STO 00, VIEW 00, BEEP, END", "ti59", scripts=2)
    assert ported.keys("3 XEQ A") == ["3", "FIX 4", "A"]


def test_a_flag_that_the_user_sets_is_checked_and_its_place_is_told():
    ported = results("hp41", "LBL A, FS? 01, CHS, END", "hp12c")
    assert ported.verdict.branches_run == 2
    assert "Flags: flag 1 is now R0, which is 1 for set." in ported.program.description
    assert x_after(ported, "5 SF 01 XEQ A") == -5


def test_the_notes_tell_of_the_ports_own_registers_and_sums():
    description = " ".join(results("hp15c", "LBL A, MEAN, RTN", "hp67", scripts=4).program.description)
    assert "for itself" in description
    assert "Σ+ key does not add to them" in description


def test_a_negative_control_number_is_outside_the_assumption_even_if_one_step_mends_it():
    job = Job.of(as_image(program("hp15c", "LBL A, STO I, ISG I, RCL I, RCL I, RTN")), machine_named("hp12c"))
    job = replace(job.keeping_results(), hard_cases=((("-.005", "GSB A"),), (("1.005", "GSB A"),)))
    assert port_job(job, False, rpnkit.Report(), scripts=0).verdict.runs == 1


def test_a_regression_is_not_refused_for_a_line_through_one_point():
    job = Job.of(as_image(program("hp15c", "LBL B, LN, SIGMA+, RTN, LBL C, L.R., RTN")), machine_named("hp41"))
    job = replace(job, hard_cases=((("2", "GSB B"), ("25", "GSB C")),))
    assert "for statistics of values that are not all the same" in str(port_job(job, False, rpnkit.Report(), 0).verdict)


def test_a_function_with_several_roots_does_not_refuse_a_port_of_solve():
    kepler = "LBL A, RAD, STO 1, 0, PI, SOLVE 1, RTN, LBL 1, SIN, RCL 1, *, -, RTN"
    job = Job.of(as_image(program("hp15c", kepler)), machine_named("hp41")).keeping_results()
    job = replace(job, hard_cases=((("41", "GSB A"),), (("0", "GSB A"),)))
    assert "rise or fall steadily" in str(port_job(job, False, rpnkit.Report(), scripts=0).verdict)


def test_a_register_that_an_integrand_sets_is_not_kept():
    ported = results("hp15c", "LBL A, INTEG 1, RTN, LBL 1, STO 0, RCL* 0, RTN", "hp41", scripts=2)
    assert any("does not keep R0" in line for line in ported.program.description)


def test_a_routines_own_loop_is_no_condition_for_the_user():
    assert "counts" not in str(results("hp15c", "LBL A, SIN, RTN", "hp12c", scripts=2).verdict)
