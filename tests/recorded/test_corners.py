"""Corners of the smaller machines that the sample of recordings misses. The values are the original firmware's."""

import pytest

from keying import calculator, seen


@pytest.mark.parametrize(
    ("machine", "lines", "keys", "wanted"),
    [
        ("hp11c", "TAN;1", "90;R/S", "display=9.999999 99; L=90"),
        ("hp11c", "", "35;EEX;0;BSP;0", "display=350"),
        ("hp11c", "", ".05;CHS;BSP;3", "display=0.03"),
        ("hp11c", "9;9;EEX;9;9;1;2;R/S", "R/S", "X=12"),  # a keyed number that overflows does not stop the program
        ("hp12c", "9;9;EEX;9;9;1;2;R/S", "R/S", "X=12"),
        ("hp25", "", "0;CHS;0;CHS;5", "display=-005.; X=-5"),
        ("hp25", "", "0;CHS;0;.;CHS", "display=-00."),
        ("hp25", "", "0;CHS;.;CHS", "display=0."),
        ("hp25", "", "2;ENTER;EEX;60;SIGMA+", "display=OF; 7=0"),  # Σx² comes first
        ("hp25", "", "9.9;EEX;99;STO 6;.5;STO 3;SDEV", "display=-9.9999999 99"),
        ("hp12c", "", "2;N;150;I;100;PV;100;FV;I", "display=Error 5; I=0"),  # an unlikely rate is no first guess
        ("hp12c", "", "2;N;5;I;100;PV;100;FV;I", "display=Error 5; I=5"),
        ("hp12c", "", "2;ENTER;1;SIGMA+;5;ENTER;3;SIGMA+;7;XHAT", "X=4.333333333; Y=1"),
        ("hp34c", "LBL A;CLX;5;RTN", "2;ENTER;SOLVE A", "display=Error 6; X=2.000001; Y=2.125003501; Z=5"),
        # Only the first key of a command goes to dismiss an error.
        ("hp15c", "", "1/X;GTO LINE 003", "display=003"),
        ("hp11c", "", "12;ACOS;CLPRGM", "X=0; T=12"),
        ("hp12c", "", "WMEAN;MEM", "display=9."),
        ("hp29c", "", "/;GTO .03", "X=0.03"),
        ("hp67", "", "4;GSB 9;B", "X=4"),
        ("hp67", "", "4;GSB 9;b", "X=2"),
    ],
)
def test_corner(machine, lines, keys, wanted):
    assert seen(calculator(keys, lines, machine=machine), wanted) == wanted
