"""Every row of the keycode machines' tables, read in every direction."""

import re

import pytest

import rpnkit
from rpnkit.machines import machine_named
from rpnkit.target.keycodes import read_table
from rpnkit.target.machine import BadBytes
from support import SHARED, needs_shared

SIZES = {"hp15c": 700, "hp12c": 256, "hp11c": 259, "hp16c": 243, "hp67": 250, "hp34c": 255, "hp29c": 232, "hp25": 193}
each_machine = pytest.mark.parametrize("name", SIZES)


def table_of(name):
    return read_table(machine_named(name).package)


@each_machine
def test_every_row_round_trips(name):
    code, rows = machine_named(name).code, table_of(name)
    assert len(rows) == SIZES[name]
    for mnemonic, keys, keycodes, digits in rows:
        (instruction,) = code.decode(bytes.fromhex(digits))
        assert code.encode([instruction]) == bytes.fromhex(digits)
        assert code.parse(mnemonic) == code.parse(keys) == code.parse(code.spell(instruction)) == instruction, mnemonic
        assert code.from_keycodes(re.split("[ ,]+", keycodes)) == instruction, mnemonic


@each_machine
def test_letter_case_and_spacing_are_free(name):
    code = machine_named(name).code
    for mnemonic, keys, *_ in table_of(name):
        if name == "hp67" and re.fullmatch("(LBL|GTO|GSB) [A-Ea-e]", mnemonic):
            verb, letter = mnemonic.split()
            spellings = [f"{verb.lower()} {letter}", verb + letter, keys.upper()]
        else:
            spellings = [change(text) for text in (mnemonic, keys) for change in (str.lower, str.upper, str.title)]
            spellings += [mnemonic.replace(" ", ""), keys.replace(" ", "  ")]
        for spelling in spellings:
            assert code.parse(spelling) == code.parse(mnemonic), spelling


@each_machine
def test_every_byte_decodes_and_is_spelt_back(name):
    code = machine_named(name).code
    for byte in range(256):
        data = bytes([byte, 0])
        assert code.encode([code.parse(code.spell(each)) for each in code.decode(data)]) == data


@pytest.mark.parametrize("digits", ["F1F2", "FF", "EF 01 02"])
def test_bytes_are_one_whole_instruction(digits):
    """Otherwise line numbers, skips and saved states would count other lines than the machine does."""
    with pytest.raises(rpnkit.Error, match="not one whole instruction"):
        rpnkit.assemble(f"BYTES {digits}", "hp15c")


def test_bytes_that_have_a_name_are_that_instruction():
    code = machine_named("hp15c").code
    assert code.parse("BYTES F1") == code.parse("1")


def test_half_an_instruction_is_refused():
    with pytest.raises(BadBytes) as caught:
        machine_named("hp15c").code.decode(bytes.fromhex("C5 EF"))
    assert caught.value.offset == 1


@needs_shared
@each_machine
def test_the_table_is_the_recorded_one(name):
    recorded = (SHARED / "machines" / name / "instructions.tsv").read_text(encoding="utf-8").splitlines()[1:]
    assert table_of(name) == [line.split("\t")[:4] for line in recorded]
