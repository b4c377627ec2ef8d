"""Compiled functions run right, and are about as short as the same method written for the stack."""

import tomllib
from decimal import Decimal
from itertools import cycle
from pathlib import Path

import pytest

import rpnkit
from rpnkit.run.examples import check_example
from support import LISTINGS

SAMPLES = tomllib.loads(Path(__file__).with_name("samples.toml").read_text("utf-8"))["sample"]


def length(program, runs):
    """Its lines, once it has given the result of each run."""
    calculator = rpnkit.Calculator(program.machine)
    calculator.load(program)
    for run in runs:
        arguments, result = run.split("=>")
        calculator.press(" ENTER ".join(arguments.split()) + " A")
        assert calculator.peek("X") == pytest.approx(Decimal(result), rel=Decimal("1e-7")), run
    return len(program.instructions)


def test_the_samples_are_at_most_a_tenth_longer_than_direct_programs():
    compiled = direct = 0
    for sample, machine in zip(SAMPLES, cycle(["hp41", "hp15c"])):
        compiled += length(rpnkit.assemble(sample["source"], machine), sample["runs"])
        direct += length(rpnkit.assemble(sample["direct"][machine].replace(" | ", "\n"), machine), sample["runs"])
    assert compiled <= 1.1 * direct


@pytest.mark.parametrize(
    ("name", "machines"),
    [
        ("nimb-functions.hp15c", "hp15c hp41 hp67 ti59"),
        ("loan.hp67", "hp12c hp25 ti59"),
        ("triangle.hp15c", "hp41 hp29c ti59"),
        ("factors.hp41", "hp25 hp11c ti59"),
        ("days.ti59", "hp34c hp41"),
    ],
)
def test_one_source_serves_several_machines(name, machines):
    for machine in machines.split():
        image, report = rpnkit.read(LISTINGS / f"{name}.rpn", machine), rpnkit.Report()
        assert image.program.examples
        assert all(check_example(each, image, 100_000, report) for each in image.program.examples), report.diagnostics


@pytest.mark.parametrize(
    ("part", "count", "most"),
    [
        ("if a > {0} | b += a * a | else | b -= a / 2 | end | while a > b | a -= {0} | end | ", 13, 0),
        (
            "if a > 1 | b += a | else | b -= 1 | end | for k = 1 to {0} | b += k | end | while a > b | a -= 1 | end | ",
            8,
            8,
        ),
    ],
)
def test_where_labels_must_repeat_few_take_two_bytes(part, count, most):
    source = f".function f(a, b) | {''.join(map(part.format, range(2, count + 2)))}return b | .end"
    lines = rpnkit.write(rpnkit.assemble(source.replace(" | ", "\n"), "hp15ce"), "plain").decode()
    assert lines.count("LBL") > 25
    assert lines.count("LBL .") <= most
