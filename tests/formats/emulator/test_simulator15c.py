from decimal import Decimal

import pytest

import rpnkit
from formats.emulator.states import program, read, write
from rpnkit.machines import machine_named
from rpnkit.ops import Kind
from rpnkit.program import Name, Operand
from support import SHARED, needs_shared


def test_steps_and_notes():
    names = (
        Name(Operand(Kind.LABEL, "B"), "start", "begins a game"),
        Name(Operand(Kind.LABEL, 12), "loop"),
        Name(Operand(Kind.REGISTER, "I"), "", "index"),
        Name(Operand(Kind.FLAG, 3), "won"),
    )
    source = program("hp15c", "LBL B; STO+ .7; USTO A", title="Game", description=("x < 1 <b>", ""), names=names)
    assert write(source, "15c")[0].decode().splitlines() == [
        "# HP-15C program",
        "#T:Game",
        "#D:x < 1 &lt;b>",
        "#D:",
        "#L-2:start: begins a game",
        "#L12:loop",
        "#RI:index",
        "#F3:won",
        "   000 {             }",
        "   001 {    42 21 12 } LBL B",
        "   002 { 44 40 48  7 } STO+ .7",
        "   003 {    44 11  u } USTO A",
    ]


def test_more_than_ascii_is_written_as_utf_16():
    data, _ = write(program("hp15c", "+", title="Σx²"), "15c")
    assert data.startswith(b"\xff\xfe") and "#T:Σx²\n" in data.decode("utf-16")


def test_state_is_named_as_dropped_and_raw_bytes_are_refused():
    assert "the value of register 1" in write(program("hp15c", "+", registers={1: Decimal(2)}), "15c")[1]
    with pytest.raises(rpnkit.Error, match="has no keycodes"):
        write(program("hp15c", "BYTES 0F"), "15c")


def test_every_instruction_reads_back():
    spellings = list(machine_named("hp15c").code.spellings())
    for start in range(0, len(spellings), 175):
        source = program("hp15c", ";".join(spellings[start : start + 175]))
        assert read(write(source, "15c")[0], "hp15c", name="all.15c").program.instructions == source.instructions


@needs_shared
def test_the_sample_that_both_simulators_load():
    folder = SHARED / "formats" / "samples" / "hp15c"
    source = program("hp15c", (folder / "sumsq.txt").read_text().replace("\n", ";"), title="Sum of squares")
    assert rpnkit.write(source, "15c") == (folder / "sumsq.15c").read_bytes()
