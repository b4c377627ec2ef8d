"""The HP-15C's own state and keys. Expected values are the original firmware's, except where a test says not."""

import copy
import dataclasses
from decimal import Decimal
from functools import partial

import pytest

import keying
import rpnkit
from keying import seen
from numeric.samples import hostile_context
from rpnkit.machines import machine_named
from rpnkit.program import Image, Matrix, Modes
from rpnkit.run.runner import Runner, StepLimit

# A is [1 2; 3 5].
A = "2;ENTER;DIM A;MATRIX 1;1;USTO A;2;USTO A;3;USTO A;5;USTO A"
TWO_COMPLEX = "7;ENTER;70;I;6;ENTER;60;I"
PARABOLA = "LBL A;X^2;2;-;RTN"
DEEP = "LBL A;GSB 1;LBL 1;GSB 2;LBL 2;GSB 3;LBL 3;GSB 4;LBL 4;GSB 5;LBL 5;GSB 6;LBL 6"

program = partial(keying.program, machine="hp15c")
calculator = partial(keying.calculator, machine="hp15c")

KEYED = [
    # Matrices
    (f"{A};RESULT B;RCL MATRIX A;MATRIX 9;RCL MATRIX B", "display=b-- 2 2; Y=-1.000000001; L=MATRIX A"),
    (f"{A};RCL MATRIX A;1/X;MATRIX 8", "X=6.244997996"),
    (f"{A};RCL MATRIX A;ENTER;*", "display=Error 11"),
    (f"{A};RCL MATRIX A;PYX", "display=A 4 1; A(2,1)=3; A(3,1)=2; A(1,2)=none"),
    (f"{A};RCL MATRIX A;CYX", "display=A 1 4; A(1,2)=3; A(1,3)=2"),
    (f"{A};RCL MATRIX A;CHS", "A(1,2)=-2; A(2,1)=-3"),
    (f"{A};RCL MATRIX A;MATRIX 2", "display=A 2 4; A(1,3)=-3; A(2,3)=1"),
    (f"{A};RCL MATRIX A;MATRIX 3", "display=A 2 1; A(2,1)=3"),
    (f"{A};RCL MATRIX A;STO I;RCL (i)", "X=1; I=MATRIX A"),
    (f"{A};1.7;CHS;STO 0;2.5;CHS;STO 1;URCL A", "X=2; 0=-2.7; 1=-1.5"),
    (f"{A};RCL MATRIX A;99;RCLG A", "display=Error 1"),
    (f"{A};RCL MATRIX A;100;RCLG A", "display=Error 3"),
    (f"{A};RCL MATRIX A;0;DIM A", "DIM A=0,0"),
    ("7;STO 0;1;ENTER;2;ENTER;3;RCLG (i)", "X=7; Y=1"),
    ("1000;ENTER;.5;DIM B", "display=Error 10"),
    ("RCL MATRIX A;0;/", "display=Error 0"),
    (f"{A};RESULT B;RCL MATRIX A;MATRIX 9;55;DIM (i);RCL MATRIX B;MATRIX 2;BSP", "display=b-- 2 2"),
    ("2;ENTER;DIM A;MATRIX 1;USER;4;STO A;6;STO A;STO 2;USER;8;STO A", "A(1,2)=6; A(2,1)=8; 0=2; 1=1; 2=6"),
    # Complex mode
    (f"{TWO_COMPLEX};*", "X=-4158; IMX=840; L=6; IML=60"),
    (f"{TWO_COMPLEX};CLX;RCL DIM A", "IMX=60; IMY=60; IMZ=70"),
    (f"{TWO_COMPLEX};CLX;FIX 2;5", "X=5; IMX=60"),
    (f"{TWO_COMPLEX};CLX;STO 0;5", "IMX=0; IMY=60"),
    (f"{TWO_COMPLEX};CF 8;SF 8", "X=6; IMX=0; IMY=0"),
    (f"{A};{TWO_COMPLEX};CLX;RCL MATRIX A;+", "X=MATRIX A; IMX=70; IML=60; A(2,2)=12"),
    ("65;DIM (i);SF 8", "display=Error 10; FLAGS=0000000000"),
    # Flags, overflow and the backspace key
    ("90;TAN", "display=9.999999 99; FLAGS=0000000001"),
    ("10;STO I;F? I", "display=Error 6"),
    ("1;EEX;60;SIGMA+", "FLAGS=0000000001"),
    ("SF 9;12;BSP", "display=12; FLAGS=0000000000"),
    ("71;EEX;00;BSP;49", "display=7,149"),
    (".05;CHS;BSP;3", "display=0.03"),
    # The largest partition
    ("40;STO 7;65;DIM (i);RCL 7", "X=40; 7=40"),
]


@pytest.mark.parametrize(("keys", "wanted"), KEYED)
def test_keys(keys, wanted):
    with hostile_context():
        calc = calculator(keys)
    assert seen(calc, wanted) == wanted


def test_viewing_the_imaginary_part_changes_nothing():
    calc = calculator("3;ENTER;4;I;CLX")
    assert calc.press("f (i) 7") == ["4.0000"]
    assert seen(calc, "X=; Y=; IMX=") == "X=7; Y=0; IMX=4"
    assert calculator("f (i)").display == "Error 3"


SOLVED = [
    (PARABOLA, "1;ENTER;2;SOLVE A", "X=1.414213562; Y=1.414213563; Z=-0.000000001; LINE=0"),
    (PARABOLA, "1;ENTER;2;INTEG A", "X=0.3333332858; Y=0.00005000005001; Z=2; T=1"),
    (PARABOLA, "60;DIM (i);SOLVE A", "display=Error 10"),
    ("LBL A;R/S;2;-", "1;SOLVE A;R/S;R/S", "X=2.000000003; LINE=3"),
    ("LBL A;SOLVE 9", "SOLVE A", "display=Error 7; LINE=2"),
    (f"{DEEP};SOLVE 9", "GSB A", "display=Error 5; LINE=14"),
    (f"{DEEP};GSB 7;LBL 7;RTN", "1;ENTER;2;SOLVE A", "display=1.0000; LINE=0"),
    (f"SOLVE A;{PARABOLA}", "1;ENTER;2;SST", "X=1; LINE=3"),
    (f"SOLVE A;{PARABOLA}", "1;ENTER;2;SST;SST;SST;SST;SST", "X=2; LINE=2"),
]


@pytest.mark.parametrize(("lines", "keys", "wanted"), SOLVED)
def test_solvers(lines, keys, wanted):
    with hostile_context():
        calc = calculator(keys, lines)
    assert seen(calc, wanted) == wanted


def test_a_stopped_solver_keeps_its_registers_until_it_is_abandoned():
    calc = calculator("1;INTEG A", "LBL A;R/S;2;-;RTN")
    shown = calc.press(["MEM", "SOLVE 3", "BSP", "MEM", "RTN", "MEM"])
    assert [" ".join(text.split()) for text in shown] == ["19 22 1-2", "19 22 1-2", "19 45 1-2"]


def test_a_function_that_returns_a_matrix_is_an_error_and_can_be_mended():
    """The firmware computes with the descriptor's bits instead."""
    calc = calculator("1;ENTER;2;SOLVE A", "LBL A;RCL MATRIX A;RTN")
    assert calc.display == "Error 1"
    calc.press(["BSP", "0", "R/S"])
    assert seen(calc, "X=; LINE=") == "X=1; LINE=0"


@pytest.mark.parametrize("machine", ["hp15c", "hp34c"])
def test_a_solver_obeys_the_step_limit_and_goes_on(machine):
    calc = calculator("1;ENTER;2", PARABOLA, machine=machine, max_steps=25)
    with pytest.raises(StepLimit):
        calc.press(["SOLVE A"])
    calc.press(["R/S"])
    assert calc.peek("X") == Decimal("1.414213562")


def is_plain(value):
    if dataclasses.is_dataclass(value):
        return all(is_plain(getattr(value, field.name)) for field in dataclasses.fields(value))
    if isinstance(value, dict | list | tuple | set):
        return all(map(is_plain, value.items() if isinstance(value, dict) else value))
    return value is None or isinstance(value, int | str | bytes | Decimal)


@pytest.mark.parametrize("machine", ["hp15c", "hp34c"])
@pytest.mark.parametrize("steps", [1, 9, 50, 120])
def test_a_copy_made_in_the_middle_of_nested_solvers_ends_as_the_original_does(machine, steps):
    """The upper limit at which the integral of x^2 from 0 is 9."""
    nested = program("LBL A;0;X<>Y;INTEG B;9;-;RTN;LBL B;X^2;RTN", machine=machine)
    original, other = Runner.holding(nested), Runner(machine_named(machine))
    original.press(["1", "ENTER", "2"])
    original.engine.press(*original.keys_of(["SOLVE A"]))
    for _ in range(steps):
        original.run(1)
    assert original.running and is_plain(original.engine.state)
    other.engine.restore(nested, copy.deepcopy(original.engine.state))
    original.finish()
    other.finish()
    assert other.engine.state == original.engine.state
    assert other.engine.display.strip() == "3.0000"


def test_an_image_holds_the_whole_state():
    first = Runner.holding(program(PARABOLA))
    keys = f"30;DIM (i);{A};RESULT C;RCL MATRIX A;STO .5;MATRIX 9;{TWO_COMPLEX};*;RAN#;SF 9;SF 3;USER;GTO LINE 003"
    first.press(keys.split(";"))
    second = Runner.holding(first.engine.image())
    assert second.engine.state == first.engine.state
    assert second.engine.annunciators == ("USER", "C", "BLINK")
    second.press(["RCL RESULT"])
    assert second.engine.display.split() == ["C--", "2", "2"]


def zeros(count):
    return Matrix(1, count, (Decimal(0),) * count, (0,) * count)


def test_registers_give_way_to_what_is_loaded():
    calc = rpnkit.Calculator("hp15c")
    calc.load(Image(program(PARABOLA), modes=Modes(flags={8: True}), matrices={"B": zeros(50)}))
    assert calc.press(["MEM"])[0].split() == ["9", "0", "1-2"]


def test_an_image_that_cannot_fit_is_refused():
    with pytest.raises(rpnkit.Error, match="1 register short"):
        rpnkit.Calculator("hp15c").load(Image(program(PARABOLA), matrices={"B": zeros(64)}))


def test_a_larger_version_has_a_larger_pool():
    calc = calculator("12;ENTER;DIM A;150;DIM (i)", machine="hp15ce-192")
    assert calc.display == "Error 10"
    assert calc.press(["BSP", "MEM"])[0].split() == ["19", "30", "0-0"]


def test_every_instruction_runs():
    code = machine_named("hp15c").code
    for spelling in code.spellings():
        runner = Runner(machine_named("hp15c"))
        runner.engine.press(code.parse(spelling))
        assert runner.engine.display.strip(), spelling
