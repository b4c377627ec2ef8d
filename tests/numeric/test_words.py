"""Register words, rounding and range, and what the families promise about them."""

import random
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from numeric.samples import (
    ANGLES,
    FAMILY_NAMES,
    WITH_ANGLE,
    WITH_TWO,
    arguments,
    family,
    hostile_context,
    outcome,
    register_numbers,
)
from rpnkit.numeric.family import CORRECTLY_ROUNDED
from rpnkit.numeric.thirteen import DomainError
from rpnkit.numeric.words import BIGGEST, ONE, TEN_DIGITS, clamp, overflows, pack, round10, unpack


@pytest.mark.parametrize(
    ("text", "word"),
    [("0", "00000000000000"), ("-0.0125", "91250000000998"), ("100", "01000000000002"), ("1E-99", "01000000000901")],
)
def test_known_words(text, word):
    assert pack(Decimal(text)).hex() == word
    assert str(unpack(bytes.fromhex(word))) == text


@pytest.mark.parametrize(
    "word",
    ["10000048454c50", "1a000000000000", "90000000000000", "00100000000000", "00000000000005", "01000000000100"],
)
def test_other_words_stay_bytes(word):
    assert unpack(bytes.fromhex(word)) == bytes.fromhex(word)


@given(register_numbers)
def test_numbers_survive_packing(x):
    with hostile_context():
        assert unpack(pack(x)) == x


@given(st.binary(min_size=7, max_size=7) | st.text("0189", min_size=14, max_size=14).map(bytes.fromhex))
def test_words_survive_unpacking(word):
    with hostile_context():
        assert pack(unpack(word)) == word


@pytest.mark.parametrize("convert", [pack, unpack])
def test_a_word_has_seven_bytes(convert):
    with pytest.raises(ValueError, match="7 bytes"):
        convert(bytes(6))


def test_rounding_and_range():
    assert round10(Decimal("-1.0000000005")) == Decimal("-1.000000001")
    assert not round10(Decimal("-0")).is_signed()
    assert overflows(round10(Decimal("9.9999999995E99")))
    assert not overflows(BIGGEST)
    assert not overflows(Decimal("0E200"))
    assert [clamp(Decimal(x)) for x in ("-1E100", "9E-100", "0E200", "1E-99")] == [-BIGGEST, 0, 0, Decimal("1E-99")]


@pytest.mark.parametrize("name", FAMILY_NAMES)
def test_results_have_ten_digits_and_no_negative_zero(name):
    rng = random.Random(name)
    for key, function in family(name).functions.items():
        for _ in range(150):
            args = arguments(rng, 2 if key in WITH_TWO else 1) + ([rng.choice(ANGLES)] if key in WITH_ANGLE else [])
            try:
                with hostile_context():
                    result = function(*args)
            except DomainError:
                continue
            assert result == round10(result), (key, args)
            assert result or not result.is_signed(), (key, args)


def test_correctly_rounded_keys_are():
    exact = {
        "+": TEN_DIGITS.add,
        "-": TEN_DIGITS.subtract,
        "*": TEN_DIGITS.multiply,
        "/": TEN_DIGITS.divide,
        "X^2": lambda x: TEN_DIGITS.multiply(x, x),
        "1/X": lambda x: TEN_DIGITS.divide(ONE, x),
    }
    rng = random.Random(1)
    for key, function in CORRECTLY_ROUNDED.items():
        for _ in range(1500):
            args = arguments(rng, 2 if key in WITH_TWO else 1)
            if args[-1]:
                assert outcome(function, *args) == clamp(exact[key](*args)), (key, args)
