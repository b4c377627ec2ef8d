"""The spellings that published listings use for the keycode machines."""

import pytest

from rpnkit.machines import machine_named
from rpnkit.machines.suggest import explain
from rpnkit.target.spelling import fold

# Machine -> canonical mnemonic -> other spellings, between bars.
SPELLINGS = {
    "hp15c": {
        "*": "×|x|X",
        "/": "÷|DIVIDE",
        "-": "−|–|SUBTRACT",
        "+": "ADD",
        "X<>Y": "x↔y|x≷y|x⇔y|x><y|x <-> y|X<->Y|X <> Y|X/Y|Swap|x⇄y",
        "RDN": "R↓|R⬇|R ⬇️|R down|ROLL DOWN|ROLDN|Rotate|Rv",
        "RUP": "R↑|g R⬆|R^",
        "ENTER": "ENTER^|ENTER↑|ENTER ↑|ENT|ENTR",
        "LSTX": "LSTx|LST x|LASTx|LastX|g LSTΧ|gLSTx",
        "SQRT": "√|√x|√x̅|SQR",
        "X^2": "x²|g x2",
        "Y^X": "yˣ|Y↑X|yx",
        "E^X": "eˣ|eᵡ|EXP",
        "10^X": "10ˣ|10toX",
        "1/X": "1/x|1 / x",
        "PI": "π|pi|g Π",
        "X!": "n!|f x!",
        "INT": "INTG|IP|f INT",
        "FRAC": "FRC|FP",
        "ASIN": "SIN⁻¹|g SIN-1",
        "ASINH": "g HYP⁻¹ SIN|HYP-1 SIN|SINH-1",
        "->P": "→P",
        "->R": "f → R",
        "->RAD": "→ RAD",
        "->HMS": "→H.MS",
        "SIGMA+": "Σ+|∑+|E+|σ+",
        "CLSIGMA": "f ∑|f CLEAR Σ|CLΣ",
        "CLREG": "f REG|f CLEAR REG",
        "MEAN": "x̄|g x̅",
        "SDEV": "g s",
        "X=0?": "x=0|X = 0|X == 0:",
        "X!=Y?": "x≠y|X#Y?|X =/= Y:|xNEy|TEST 6|g TEST x≠y|TEST 6 (x≠y)|X<>Y?",
        "X<=Y?": "x≤y|X < = Y",
        "STO+ 2": "STO + 2|STO+2|ST+ 02",
        "STO/ 1": "STO÷ 1",
        "STO* 1": "STO x 1|STO × 1",
        "PSE": "PAUSE",
        "STO .1": "STO ,1|STO . 1|STO 11",
        "GTO .9": "GTO 19|GoTo .9",
        "LBL .0": "LBL 10",
        "USTO A": "u STO A|STO A u",
        "STOG (i)": "STO g (i)",
        "X<> 0": "f Χ↔ 0",
        "RE<>IM": "Re↔Im|Re≷Im|Re<>Im",
        "RAN#": "RAN #",
        "STO RAN#": "STO ENTER|STO f RAN#",
        "PYX": "P y,x",
        "YHAT": "ŷ,r",
        "INTEG 1": "∫xy 1|f ∫ 1",
        "GSB A": "f A",
        "F? 1": "F1?|FS? 1",
    },
    "hp12c": {
        "GTO 07": "g GTO 07|GTO 7|GTO 007|GTO 0 7",
        "N": "n",
        "RCL I": "RCL i|RCLi",
        "INT": "g INTG|INT",
        "INTEREST": "f INT",
        "DDYS": "ΔDYS",
        "D%": "Δ%|∆%",
        "12*": "12x|g 12 ×",
        "CF0": "CFo",
        "FIX 4": "f 4",
        "XHAT": "x̂,r",
    },
    "hp67": {
        "LBL a": "g LBL a|g LBL A|LBL f A|*LBLa|lbl a",
        "LBL A": "f LBL A|*LBLA|f lbl a",
        "GSB A": "A",
        "GSB b": "f b|g GSB b",
        "STO I": "ST I|h STO I|STOI",
        "STO (i)": "STOi",
        "STO* (i)": "ST×i",
        "RCL I": "RC I",
        "RCL (i)": "(i)",
        "X<> I": "h x<->i|X⇄I",
        "ISZ (i)": "ISZ(i)|ISZi",
        "ISZ": "ISZI",
        "F? 2": "h F2set?|F2?",
        "-X-": "f -x-|PRINT X|PRTX",
        "P<>S": "P⇄S",
        "REG": "h REG|PREG",
        "->H": "HMS→",
        "D%": "%CH",
    },
    "hp34c": {"RCL I": "f I", "GSB A": "A", "DSP I": "h DSP I", "ISG": "ISG I"},
    "hp25": {"STO 3": "STO 03", "CLSTK": "f STK", "CLREG": "f REG", "GTO 05": "GTO 5"},
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_published_spellings(name):
    code = machine_named(name).code
    wanted = {other: mnemonic for mnemonic, others in SPELLINGS[name].items() for other in others.split("|")}
    assert {other: (found := code.parse(other)) and code.spell(found) for other in wanted} == wanted


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *(("hp15c", text) for text in ("STO O2", "STO 20", "STO 1 0", "x 2", "g SIN", "f ENTER", "(i)", "A", "f", "")),
        *(("hp12c", text) for text in ("12 *", "1 2 *", "GTO 100", "GTO .07", "LBL A", "SIN")),
        *(("hp67", text) for text in ("STO 10", "STO+ I", "FIX 4", "g SIN")),
    ],
)
def test_what_the_machine_lacks_is_not_guessed(name, text):
    assert machine_named(name).code.parse(text) is None


@pytest.mark.parametrize("text", ["+5", "E3", "1.5-3"])
def test_a_number_in_the_spelling_of_another_machine_is_no_missing_key(text):
    cause, fix = explain(text, machine_named("hp15c"))
    assert (cause, fix) == (f"'{text}' is not read as a number", "write a number as in 5, -1.5 or 1e-3")


def test_a_prefix_that_changes_the_key_is_explained():
    cause, fix = explain("g SIN", machine_named("hp15c"))
    assert "after g" in cause
    assert "write SIN" in fix


@pytest.mark.parametrize(
    ("name", "codes", "mnemonic"),
    [
        ("hp15c", "44 48 1", "STO .1"),
        ("hp15c", "44 11 u", "USTO A"),
        ("hp12c", "44 .1", "STO .1"),
        ("hp12c", "43 33 005", "GTO 05"),
        ("hp12c", "01", "1"),
    ],
)
def test_other_ways_to_print_keycodes(name, codes, mnemonic):
    code = machine_named(name).code
    assert code.spell(code.from_keycodes(codes.split())) == mnemonic


def test_folding_keeps_columns():
    assert fold("LSTΧ − ÷ ᴇ") == "LSTX - / E"


def test_an_hp41_call_is_no_test_for_equality():
    code = machine_named("hp15c").code
    assert (code.parse("XEQ 0"), code.spell(code.parse("xEQ0"))) == (None, "X=0?")
