"""Values recorded from the original firmware: a few for every key of every family, and for every display."""

import csv
from decimal import Decimal
from pathlib import Path

import pytest

from numeric.samples import ANGLES, FAMILY_NAMES, display_of, family, hostile_context, outcome
from rpnkit.numeric.display import format_for_alpha, format_number, round_as_shown
from rpnkit.numeric.statistics import NegativeVariance, Sums, terms
from rpnkit.numeric.thirteen import DomainError
from rpnkit.numeric.words import ZERO, overflows


def table(name):
    with (Path(__file__).parent / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def numbers(text):
    return [word if word in ANGLES else Decimal(word) for word in text.split()]


@pytest.mark.parametrize("name", FAMILY_NAMES)
def test_functions(name):
    keys = {**family(name).functions, **family(name).conversions}
    rows = [row for row in table("recorded_functions.tsv") if row["family"] == name]
    assert {row["key"] for row in rows} == keys.keys()
    for row in rows:
        with hostile_context():
            result = outcome(keys[row["key"]], *numbers(row["arguments"]))
        if row["result"] == "error":
            assert result == "error", row
        else:
            assert (list(result) if isinstance(result, tuple) else [result]) == numbers(row["result"]), row


@pytest.mark.parametrize(
    ("name", "key", "arguments"),
    [
        ("main", "X!", "-1"),
        ("main", "X!", "100.5"),
        ("main", "ATANH", "1"),
        ("main", "FACT", "70"),
        ("main", "E^X", "999"),
        ("main", "CYX", "9999999999 4000000000"),
        ("main", "TAN", "-90 DEG"),
        ("hp34c", "TAN", "90 DEG"),
        ("hp67", "TAN", "300 GRAD"),
        ("hp67", "E^X", "999"),
        ("hp25", "E^X", "231"),
    ],
)
def test_overflow_can_be_told_from_the_biggest_number(name, key, arguments):
    assert overflows(family(name).functions[key](*numbers(arguments)))


def test_a_pole_that_does_not_overflow():
    assert family("hp25").functions["TAN"](Decimal(90), "DEG") == Decimal("9.99999999E99")


def test_displays():
    for row in table("recorded_displays.tsv"):
        notation, digits = row["format"].split()
        setting = Decimal(row["x"]), notation, int(digits), display_of(row["machine"])
        with hostile_context():
            text, rounded = format_number(*setting), round_as_shown(*setting)
        assert text == row["display"], row
        assert row["RND"] == "-" or rounded == Decimal(row["RND"]), row


@pytest.mark.parametrize(
    ("x", "notation", "digits", "flags", "shown", "appended"),
    [
        ("1234567.891", "FIX", 2, {}, "1,234,567.89", "1,234,567.89"),
        ("1234567.891", "FIX", 2, {"radix_comma": True}, "1.234.567,89", "1.234.567,89"),
        ("12", "FIX", 0, {"grouping": False}, "12", "12"),
        ("-1.234567899E-12", "SCI", 9, {}, "-1.2345678-12", "-1.234567899E-12"),
        ("5", "SCI", 0, {"grouping": False}, "5.        00", "5.E0"),
        ("123456", "ENG", 1, {}, "120.      03", "120.E3"),
    ],
)
def test_hp41_flags_and_alpha(x, notation, digits, flags, shown, appended):
    setting = Decimal(x), notation, digits, display_of("hp41")._replace(**flags)
    assert (format_number(*setting), format_for_alpha(*setting)) == (shown, appended)


def sample_sums(accumulate):
    """Five points, and a sixth that is entered and taken out again."""
    sums = Sums(*[ZERO] * 6)
    for point in ("4.63 0", "5.78 20.5", "6.61 40.25", "7.21 61.33333333", "7.78 80.1234567", "3.3 7.777777777"):
        sums = accumulate(sums, terms(*numbers(point), removing=False))
    return accumulate(sums, terms(*numbers(point), removing=True))


@pytest.mark.parametrize(
    ("name", "statistic", "given", "result"),
    [
        ("main", "mean", "", "6.402 40.441358"),
        ("main", "deviation", "", "1.237121659 31.79756833"),
        ("main", "line", "", "0.03847065339 4.846194534"),
        ("main", "estimate y", "70", "7.539140271"),
        ("main", "correlation", "", "0.9888059275"),
        ("hp12c", "deviation", "", "1.237121659 31.79756832"),
        ("hp12c", "estimate x", "7", "55.98567418"),
        ("hp12c", "weighted mean", "", "7.171452185"),
        ("hp34c", "line", "", "0.03847065339 4.846194534"),
        ("hp34c", "estimate y", "70", "7.539140271"),
        ("hp67", "mean", "", "6.402 40.441358"),
        ("hp67", "deviation", "", "1.237121659 31.79756833"),
        ("hp25", "mean", "", "0 40.441358"),
        ("hp25", "deviation", "", "0 31.79756833"),
    ],
)
def test_statistics(name, statistic, given, result):
    with hostile_context():
        found = family(name).statistics[statistic](sample_sums(family(name).accumulate), *numbers(given))
    assert list(found) == numbers(result)


@pytest.mark.parametrize("name", FAMILY_NAMES)
def test_statistics_of_too_little_data(name):
    with pytest.raises(DomainError):
        family(name).statistics["mean"](Sums(*[ZERO] * 6))
    with pytest.raises(DomainError):
        family(name).statistics["deviation"](Sums(*numbers("1 2 4 3 9 6")))


def test_statistics_of_impossible_sums():
    with pytest.raises(NegativeVariance):
        family("main").statistics["deviation"](Sums(*numbers("3 5 0 0 4 0")))
    with pytest.raises(DomainError):
        family("hp34c").statistics["estimate y"](Sums(*numbers("1 -1 -1 0 -2 3")), ZERO)
    hp25 = family("hp25").statistics
    assert hp25["deviation"](Sums(*numbers("-1 999.998 3.803129122 0 0 0")))[1] == Decimal("707.1067116")
    assert overflows(hp25["deviation"](Sums(*numbers("2 5.518359744E81 1.388844633 0 0 0")))[1])
