"""The HP-41 at work. The values in RUNS are the original firmware's."""

from functools import partial

import pytest

import keying
import rpnkit
from keying import seen
from rpnkit.run.runner import Runner

calculator = partial(keying.calculator, machine="hp41")

RUNS = [
    # ALPHA and alpha data
    ('"A=";FIX 2;ARCL X;>" M";PROMPT', "1234.5;R/S", 'display=A=1,234.50 M; ALPHA="A=1,234.50 M"'),
    ("", '"ABCDEFGH";ASTO 01;ASHF', '01="ABCDEF"; ALPHA="GH"'),
    ("", '5;STO 01;ALPHA;"AB";ARCL 01;"C"', "display=AB5.0000C_"),
    ("", '5;STO 01;"AB";ALPHA;ARCL 01', "display=AB5.0000_"),
    ("", 'SIZE 005;"D";SF 25;ALPHA;ARCL 20', "display=D"),
    ("", '"AB";ASTO X;1;+', 'display=ALPHA DATA; X=1; Y="AB"'),
    ("", '"AB";ASTO X;ASTO Y;X=Y?', "display=YES"),
    ("", '"AB";ASTO X;SIGN', 'X=0; L="AB"'),
    ('"ABCDEFGHIJKLMNO";>"PQRSTUVWXYZ"', "R/S", 'ALPHA="CDEFGHIJKLMNOPQRSTUVWXYZ"'),
    ('LBL "GO";"SUB";ASTO 00;XEQ IND 00;RTN;LBL "SUB";7', 'XEQ "GO"', "X=7"),
    # Flags, errors and SIZE
    ("", "CF 28;1234.5;ENTER", "display=1.234,5000"),
    ("", "SF 30", "display=NONEXISTENT"),
    ("", "FIX 2;RAD;FS? 43", "display=YES; FLAGS=26 28 29 38 40 43"),
    ("SF 25;0;1/X;FC? 25;5", "R/S", "X=5; FLAGS=26 28 29 37 40"),
    ("0;1/X;5", "R/S;2;R/S", "X=5; Y=0.5"),
    ("", "70;FACT", "display=OUT OF RANGE; X=70"),
    ("", "SF 24;70;FACT", "display=9.9999 99"),
    ("", "SIZE 005;RCL 05", "display=NONEXISTENT; SIZE=5; 05=NONEXISTENT"),
    ("", "SIZE 320", "display=TRY AGAIN; SIZE=100"),
    ("", "90;TAN", "display=9.9999 99; L=90"),
    ("", "SF 24;5;STO 11;1;STO 12;3;STO 16;SDEV", "display=OUT OF RANGE; X=3"),
    ("", "1;STO 16;SDEV", "display=DATA ERROR"),
    ("", "1000;FIX IND X", "display=NONEXISTENT"),
    # Loops: the counter is rounded, its fraction cut
    ("", "99.12345678;STO 00;ISG 00", "00=144.1234567"),
    ("", "9999999999;ENTER;10;*;STO 00;DSE 00", "00=99999999990"),
    ("1.005;STO 00;0;LBL 01;RCL 00;INT;+;ISG 00;GTO 01", "R/S", "X=15; 00=6.005"),
    # The keyboard
    ("LBL A;7", "USER;A", "X=7"),
    ("LBL A;7", "4;C", "X=2"),
    ("", ".05;CHS;BSP;3", "display=.03_; X=0.03"),
    ("", "35;EEX;0;BSP;0", "display=35 0_"),
    # Program mode when memory is full
    ("", "SIZE 319;PRGM;+;GTO .000;SIN;BSP", "display=01 +"),
    ("", 'SIZE 319;PRGM;ALPHA;"ABC";"D";BSP', "display=.END. REG 00"),
    ("", "SIZE 319;PRGM;+;-;*;/;SIN;ALPHA;BSP", "display=03 *"),
    # Synthetic instructions
    ('E3;"ABC";RCL M;CLA;STO M', "R/S", 'Y=1000; ALPHA="ABC"'),
    ("RCL d;SF 01;SCI 2;STO d", "R/S", "FLAGS=26 28 29 37 40"),
    (r'"A\xFFB";ASTO X;CLA;ARCL X', "R/S", 'display=A; ALPHA="A"'),
    ("RCL d", "R/S", "display=0.0000"),
    ('"ABCDEF";RCL M', "R/S", "display=0.4142 -54"),
    (r'"\x34\x56\x78\x90\x05";RCL M;CLA;ARCL X', "R/S", 'ALPHA="000,345.6789"'),
    # Extended functions
    ("", '"SIN,A";11;PASN;USER;90;A', "X=1"),
    ("", '"PRA";21;PASN', "display=NONEXISTENT"),
    ("", '"SIN";ASTO X;PASN', "display=KEYCODE ERR"),
    ("", '"HELLO";2;AROT;ATOX;ALENG', 'X=4; Y=76; ALPHA="LOHE"'),
    ("", '"X=-1.5E2";ANUM', "X=-150"),
    ("", "1;STO 00;2;STO 01;.005002;REGSWAP", "00=0; 05=1; 06=2"),
    ("", "5;X<>F", "FLAGS=00 02 22 26 28 29 37 40"),
    ("", "2.281980;ENTER;2;DATE+", "X=3.01198"),
    ("", ".001;SETAF;RCLAF", "X=0.1"),
    # The card reader's display functions leave stack lift alone
    ("1;ENTER;7DSP2;5", "R/S", "X=5; Y=1; Z=0"),
    ("1;7FIX;5", "R/S", "X=5; Y=1"),
    # Extended memory
    ('"F";3;CRFLD;0;XTOA;FLSIZE', "R/S", "X=3"),
    ("", '"D";5;CRFLD;EMROOM', "X=117"),
    ("", '"D";2;CRFLD;7;SAVEX;8;SAVEX;1;SEEKPT;GETX', "X=8"),
    ("", '"D";1;CRFLD;SAVEX;SAVEX', "display=END OF FL"),
    ("", '"D";1;CRFLD;CRFLD', "display=DUP FL"),
    ("", '"D";125;CRFLD', "display=NO ROOM"),
    ("", '"D";1;CRFLD;PURFL;FLSIZE', "display=FL NOT FOUND"),
    ("", '"D";1;CRFLD;APPREC', "display=FL TYPE ERR"),
    ("", '"T";5;CRFLAS;"ONE";APPREC;"TWO";APPREC;0;SEEKPT;"WO";POSFL;GETREC', 'X=1.001; ALPHA="WO"'),
    ("", '"T";5;CRFLAS;"ABCDE";APPREC;.001;SEEKPT;2;DELCHR;"-";INSCHR;0;SEEKPT;GETREC', 'ALPHA="A-DE"'),
    ('LBL "MAIN";END;LBL "P";42;END', '"P";SAVEP;PCLPS;XEQ "P"', "display=NONEXISTENT"),
    ('LBL "MAIN";END;LBL "P";42;END', '"P";SAVEP;PCLPS;GETSUB;XEQ "P"', "X=42"),
    ('LBL "MAIN";END;LBL "P";42;END', '"P,G";PCLPS;XEQ "P"', "display=NONEXISTENT"),
    ('LBL "ABCDEFG";END', '"ABCDEFGH";SAVEP;RCLPT', "X=14"),
    ('LBL "P";END', '"P,";SAVEP', "display=NAME ERR"),
    ('LBL "P"', '"P";SAVEP;RCLPT', "X=14"),
    ('LBL "P";SIN;COS;END', 'GTO .002;PRGM;TAN;PRGM;"P";SAVEP;RCLPT', "X=17"),
    (r'"A\x0A";1;CRFLD;EMDIRX', "R/S", r'ALPHA="A\x0A     "'),
    ("", '" ";2;CRFLD;"   ";FLSIZE', "display=2.0000; Y=2"),
    ("", '"F";5;CRFLD;"Q";300;CRFLD;RCLPT', "display=FL NOT FOUND"),
]


@pytest.mark.parametrize(("lines", "keys", "wanted"), RUNS)
def test_runs(lines, keys, wanted):
    assert seen(calculator(keys, lines), wanted) == wanted


@pytest.mark.parametrize(("flag", "z"), [("SF 21", 0), ("CF 21", 1)])
def test_printing_the_stack_leaves_its_lift_alone(flag, z):
    assert calculator("R/S", f"{flag};1;ENTER;PRSTK;5", modules=["printer"]).peek("Z") == z


def test_views_and_pauses_are_shown_once_each():
    calc = calculator(lines='1;PSE;VIEW X;PSE;"HI";AVIEW;CLD;2;PSE')
    assert calc.press(["R/S"]) == ["1.0000", "1.0000", "HI", "2.0000"]


def test_with_flag_21_and_no_printer_a_view_stops():
    assert seen(calculator("R/S", 'SF 21;"HI";AVIEW;7'), "display=; X=") == "display=HI; X=0"


def test_a_seventh_call_loses_the_oldest_return():
    def returns_made(depth):
        calls = "".join(f"XEQ {n:02};1;+;RTN;LBL {n:02};" for n in range(depth))
        return calculator("R/S", calls + "RTN").peek("X")

    assert [returns_made(depth) for depth in (5, 6, 7)] == [5, 6, 6]


def test_a_label_on_a_key_comes_before_the_local_one():
    assert calculator("USER;A", 'LBL "K" KEY 11;1;RTN;LBL A;2').peek("X") == 1


@pytest.mark.parametrize("name", ["XYZALM", "ED", "WDTA"])
def test_a_function_that_needs_hardware_is_refused_by_name(name):
    with pytest.raises(rpnkit.Error, match=f"cannot run {name} on line 02") as raised:
        calculator("R/S", f"1;{name};2")
    assert raised.value.diagnostics[0].span.line == 2


def warned(lines):
    runner, warnings = Runner.holding(keying.program(lines, "hp41")), []
    runner.engine.warn = warnings.append
    runner.press(["R/S"])
    return runner.engine.display.strip(), warnings


@pytest.mark.parametrize(
    ("lines", "name"), [("PRA", "PRA"), ("XROM 01,02", "XROM 01,02"), (".xrom MSWAP 22,29;MSWAP", "MSWAP")]
)
def test_a_function_of_an_absent_module_stops_the_program_and_is_named(lines, name):
    display, (warning,) = warned(f"{lines};7")
    assert display == "NONEXISTENT"
    assert name in warning


def test_a_program_may_probe_for_a_module():
    assert warned("SF 25;PRA;7") == ("7.0000", [])


def test_moving_the_boundaries_of_memory_is_refused():
    with pytest.raises(rpnkit.Error, match="register c"):
        calculator("R/S", "1;STO c")
