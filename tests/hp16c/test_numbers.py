"""Numbers in source and as keys, where their digits depend on the base."""

from decimal import Decimal

import pytest

import rpnkit
from keying import calculator, program, seen
from rpnkit.formats.text.lines import value_in_words
from rpnkit.machines import machine_named

CODE = machine_named("hp16c").code


def spelt(lines, report=None):
    assembled = rpnkit.assemble(lines.replace(";", "\n"), "hp16c", report=report)
    return " ".join(map(CODE.spell, assembled.instructions))


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        ("HEX;10;ENTER;ff;ENTER;F0;ENTER;ADD", "HEX 1 0 ENTER F F ENTER F 0 ENTER A D D"),
        ("DEC;0xFF;+;0o17;+;0b101;+;-0x10", "DEC 2 5 5 + 1 5 + 5 + 1 6 CHS"),
        ("BIN;0d5;+;{2 ^ 3}", "BIN 1 0 1 + 1 0 0 0"),
        (".const M = 0xF0;OCT;{M + 0b1}", "OCT 3 6 1"),
        ("DEC;0xFFFF;UNSGN;40000", "DEC 6 5 5 3 5 UNSGN 4 0 0 0 0"),
        ("WSIZE;0x12345", "WSIZE HEX 1 2 3 4 5"),
        ("0xFF;AND;10", "HEX F F AND 1 0"),
        ("0x1;+;7;-", "1 + 7 -"),
        (".mode DEC;LBL A;12", "LBL A 1 2"),
        ("FLOAT 2;1.5e3;+;0xA", "FLOAT 2 1 . 5 EEX 3 + 1 0"),
        ("HEX;1e3;+;0B1", "HEX 1 E 3 + 0 B 1"),
        ("HEX;GSB 0;0d16;RTN;LBL 0;OCT;RTN", "HEX GSB 0 2 0 RTN LBL 0 OCT RTN"),
        ("HEX;GSB 0;0d16;DEC;GSB 0;0d16;RTN;LBL 0;RTN", "HEX GSB 0 1 0 DEC GSB 0 1 6 RTN LBL 0 RTN"),
        ("UNSGN;HEX;0;WSIZE;{2 ^ 64 - 1}", "UNSGN HEX 0 WSIZE" + " F" * 16),
        ("#B;b?;b;CB;CF4;sto 16;rcl 10;2s;dblrmd;x<=>y", "#B B? B CB CF 4 STO .0 RCL A 2'S DBLR X<>Y"),
    ],
)
def test_a_number_is_keyed_in_the_base_that_the_program_is_in(lines, wanted):
    assert spelt(lines) == wanted


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("LBL A;10", "base of 10 is not known: nothing sets one"),
        ("LBL A;{5 * 2}", "base of 10 is not known"),
        ("LBL A;1.5", "base of 1.5 is not known"),
        ("DEC;RTN;LBL B;10", "not known"),
        ("DEC;LBL B;10", "not known"),
        ("HEX;X=0?;DEC;10", "it may be DEC or HEX"),
        ("HEX;LBL 0;10;+;DEC;GTO 0", "it may be DEC or HEX"),
        (".mode HEX;LBL A;10;+;DEC;RTN", "it may be DEC or HEX"),  # on the second run
        ("HEX;X=0?;FLOAT 2;0xFF", "it may be FLOAT or HEX"),
        ("OCT;19", "19 cannot be keyed in OCT"),
        ("DEC;1.5", "1.5 cannot be keyed in DEC"),
        ("DEC;{1 / 2}", "0.5 cannot be keyed in DEC"),
        ("FLOAT 2;1F", "1F is no number of FLOAT mode"),
        ("DEC;8;WSIZE;256", "256 needs 9 bits in DEC, and the word size is 8"),
        ("HEX;0xDEADBEEF", "needs 32 bits in HEX, and the word size is 16"),
        ("DEC;40000", "40000 would become -25536 in 16 bits with 2'S"),
        ("DEC;UNSGN;-5", "-5 would become 65531"),
        ("WSIZE;0x10000000000000000", "a word has at most 64"),
        ("X=0?;0xF", "skips one line, but the number 0xF makes 2 lines"),
        ("LBL A;0xFF;0x10", "would run together"),
        (".register a = 0x10000;RCL a", "no whole number that fits in 16 bits"),
        (".mode WSIZE 64;.register .F = 1;+", "there is no register .F: this program leaves 24 of 64 bits"),
        (".mode FIX 2;+", "has no mode 'FIX 2'"),
        ("HEX;" + "FF;+;" * 110, "too long"),
        (".function f(x);return x;.end", "a .function cannot be compiled for the HP-16C"),
    ],
)
def test_what_would_be_keyed_wrongly_is_refused(lines, message):
    with pytest.raises(rpnkit.Error, match=message):
        spelt(lines)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("BIN;8;WSIZE", "8 does nothing in BIN"),
        ("FLOAT 2;AND", "AND does nothing in FLOAT"),
        ("HEX;0;WSIZE;STO .F", "there is no register .F"),
    ],
)
def test_what_is_likely_a_slip_gets_a_warning(lines, message):
    spelt(lines, report := rpnkit.Report())
    assert [message in each.message for each in report.diagnostics] == [True]


def test_a_jovial_source_follows_its_own_rules(tmp_path):
    (tmp_path / "a.jov").write_text("lbl a // start\n60\n*\ndec\n0xff\nand\nsto 10\nshow bin\nx==0\ngto 10\n")
    with pytest.raises(rpnkit.Error, match="the base of 60 is not known"):
        rpnkit.read(tmp_path / "a.jov")
    lines = rpnkit.read(tmp_path / "a.jov", report=(report := rpnkit.Report(as_is=True))).program.instructions
    assert " ".join(map(CODE.spell, lines)) == "LBL A 6 0 * DEC HEX F F AND STO A SHOW BIN X=0? GTO A"
    assert [each.message[:26] for each in report.diagnostics] == ["60 is keyed digit by digit"]


@pytest.mark.parametrize(
    ("keys", "value"),
    [
        (["FF ENTER F AND"], 15),
        (["ff f NOT"], -256),
        (["DEC 0xFF ENTER 10 +"], 265),
        (["-1F"], -31),
        (["12", "34", "+"], 0x46),
        (["BIN", 5, "OCT", -9, "+"], -4),
        (["FLOAT 2 1E3 CHS"], -1000),
        (["FLOAT 2", 0.1234567891, 1e30, "*"], Decimal("1.234567891e29")),
        (["0 /", "25"], 0x25),
    ],
)
def test_keys_keep_a_numbers_value(keys, value):
    calc = rpnkit.Calculator("hp16c")
    calc.press(*keys)
    assert calc.peek("X") == value


@pytest.mark.parametrize(
    ("keys", "message"), [("12345", "needs 17 bits"), ("OCT 19", "in OCT"), (1.5, "FLOAT mode"), ("1F 2A", "together")]
)
def test_keys_that_would_give_another_number_are_refused(keys, message):
    with pytest.raises(rpnkit.Error, match=message):
        rpnkit.Calculator("hp16c").press(keys)


def test_values_are_set_whole_and_shown_in_the_base():
    calc = calculator("0;WSIZE", machine="hp16c")
    calc.poke("X", -2)
    calc.poke(".2", 2**64 - 3)
    assert [value_in_words(calc.peek(name)) for name in ("X", ".2")] == ["FFFFFFFFFFFFFFFE h", "FFFFFFFFFFFFFFFD h"]
    calc.press("DEC 7")
    assert [value_in_words(calc.peek(name)) for name in "XY"] == ["7 d", "-2 d"]
    with pytest.raises(rpnkit.Error, match="fits in 64 bits"):
        calc.poke("X", 2**64)


@pytest.mark.parametrize("format", ["source", "listing", "markdown"])
def test_declared_modes_and_values_are_written_and_read_back(format, tmp_path):
    source = program(".mode OCT, WSIZE 64, 1'S;.register A = -0x7FFFFFFFFFFFFFFF;.register I = 9;RCL A", "hp16c")
    (tmp_path / "out").write_bytes(rpnkit.write(source, format))
    (calc := rpnkit.Calculator("hp16c")).load(rpnkit.read(tmp_path / "out"))
    wanted = "MODE=OCT 1-64; A=-9223372036854775807; I=9"
    assert seen(calc, wanted) == wanted


def test_a_page_gives_the_keys_for_numbers_and_modes():
    source = program(".mode DEC, WSIZE 32;LBL A;+;.example;-12 ENTER 0x1F GSB A => 19 d;.end", "hp16c")
    page = rpnkit.write(source, "markdown").decode()
    assert "For WSIZE 32, press HEX 0 f WSIZE 20 f WSIZE" in page
    assert "12 CHS ENTER (hex 1F, in the present base) GSB A" in page
