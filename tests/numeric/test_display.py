"""Properties that hold on every display, and the recorded display cases."""

import json
import re
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from numeric.samples import display_of, hostile_context, register_numbers
from rpnkit.numeric.display import format_for_alpha, format_number, group_thousands, round_as_shown
from support import SHARED, needs_shared

STYLES = {name: display_of(name) for name in ("hp15c", "hp11c", "hp12c", "hp34c", "hp41", "hp67", "hp25")}
notations = st.sampled_from(["FIX", "SCI", "ENG"])
places = st.integers(0, 9)
styles = st.sampled_from(list(STYLES.values()))


@settings(max_examples=400)
@given(register_numbers, notations, places, styles)
def test_text_fits_and_is_right_to_its_last_digit(x, notation, digits, style):
    with hostile_context():
        text = format_number(x, notation, digits, style)
    mantissa, exponent = re.fullmatch(r"(-?[\d,]+\.\d*) *?([ -]\d\d)?", text).groups()
    assert sum(map(str.isdigit, mantissa)) <= (style.mantissa_places if exponent else 10)
    shown = Decimal(f"{mantissa.replace(',', '')}E{int(exponent or 0)}")
    assert (shown == 0) == (x == 0)
    if notation == "ENG":
        assert int(exponent) % 3 == 0
        assert abs(shown - x) <= abs(x) / 2
    else:
        assert abs(shown - x) < Decimal(1).scaleb(shown.as_tuple().exponent)


@given(register_numbers, notations, places, styles)
def test_rounding_twice_changes_nothing(x, notation, digits, style):
    with hostile_context():
        once = round_as_shown(x, notation, digits, style)
        assert round_as_shown(once, notation, digits, style) == once


@given(register_numbers, st.sampled_from(["SCI", "ENG"]), places)
def test_alpha_text_reads_back_as_the_rounded_number(x, notation, digits):
    setting = x, notation, digits, STYLES["hp41"]
    assert Decimal(format_for_alpha(*setting)) == round_as_shown(*setting)


def test_grouping():
    groups = [group_thousands(digits) for digits in ("", "12", "123", "0012", "1234567890")]
    assert groups == ["", "12", "123", "0,012", "1,234,567,890"]


def test_negative_zero_keeps_its_sign():
    assert format_number(Decimal("-0"), "FIX", 2, STYLES["hp25"]) == "-0.00"


def keyed_number(items):
    """The number, if the items are just one number and then a format."""
    keys = re.fullmatch(r"([\d.]+)( CHS)?(?: EEX (\d+)( CHS)?)? (FIX|SCI|ENG|DSP|[ \d])+", " ".join(items))
    return keys and f"{'-' * bool(keys[2])}{keys[1]}E{'-' * bool(keys[4])}{keys[3] or 0}"


def formatted_steps(machine):
    """The recorded steps that end by setting the format, so that X is shown in a known way."""
    for line in (SHARED / "machines" / machine / "cases" / "display.jsonl").read_text(encoding="utf-8").splitlines():
        notation, digits, style = "FIX", 2, STYLES[machine]
        for step in json.loads(line)["steps"]:
            for item in step["press"]:
                if setting := re.fullmatch(r"(FIX|SCI|ENG|DSP)(?: (\d))?", item):
                    notation = notation if setting[1] == "DSP" else setting[1]
                    digits = int(setting[2] or digits)
                elif flag := re.fullmatch(r"([SC])F (28|29)", item):
                    change = {"radix_comma": flag[1] == "C"} if flag[2] == "28" else {"grouping": flag[1] == "S"}
                    style = style._replace(**change)
            if setting and (x := step["peek"].get("X") or keyed_number(step["press"])):
                yield (Decimal(x), notation, digits, style), step["display"]


@needs_shared
@pytest.mark.parametrize("machine", STYLES)
def test_recorded_cases(machine):
    steps = list(formatted_steps(machine))
    assert len(steps) > 50
    for setting, display in steps:
        assert format_number(*setting).split() == display.split(), setting
