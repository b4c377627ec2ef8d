"""The source language: what each construct makes."""

import contextlib
import decimal
from decimal import Decimal

import pytest

from rpnkit import Calculator, Error, Report
from rpnkit.assembler.language import translate
from rpnkit.diagnostics import Span, failure
from rpnkit.files import File
from rpnkit.formats.modules import open_module
from rpnkit.machines import NAMES, declared_machine, machine_named
from rpnkit.ops import Kind
from rpnkit.program import Modes, Name, Operand, SourceLine, source_lines


def build(source, machine="hp15c", files=None, report=None):
    """In `source`, " ¦ " stands for a line end."""

    def open_beside(name, neighbour):
        if name not in files:
            raise failure("cannot read this file: no such file or directory", Span(name))
        return File(name, files[name].replace(" ¦ ", "\n").encode())

    cells = source_lines(source.replace(" ¦ ", "\n"), "main.rpn")
    return translate(
        cells, machine_named(machine), report or Report(), open_beside if files is not None else None, open_module
    )


def lines(source, machine="hp15c", files=None):
    return " ¦ ".join(map(machine_named(machine).code.spell, build(source, machine, files).instructions))


def errors(source, machine="hp15c", files=None):
    with pytest.raises(Error) as raised:
        build(source, machine, files)
    return [found for found in raised.value.diagnostics if found.severity == "error"]


def warnings(source, machine="hp15c"):
    build(source, machine, report=(report := Report()))
    return [found for found in report.diagnostics if found.severity == "warning"]


def doubling(body, levels):
    macros = "".join(f".macro m{n + 1}\nm{n}\nm{n}\n.end\n" for n in range(levels))
    return f".macro m0\n{body}\n.end\n{macros}m{levels}"


@pytest.mark.parametrize("name", NAMES)
def test_no_mnemonic_is_taken_for_syntax(name):
    code = machine_named(name).code
    for spelling in code.spellings():
        if expected := code.parse(spelling):
            (found,) = build(f"{spelling} ; why", name).instructions
            assert (found, found.comment) == (expected, "why")


@pytest.mark.parametrize(
    ("machine", "source", "expected"),
    [
        # Comments, and what only looks like one.
        ("hp15c", "# a ¦ @b ¦ //c ¦ SIN # d ¦ COS @ e ¦ TAN//f ¦ /;g", "SIN ¦ COS ¦ TAN ¦ /"),
        ("hp15c", "RAN# # a ¦ f RAN # ¦ . ¦ RCL (i)", "RAN# ¦ RAN# ¦ . ¦ RCL (i)"),
        ("hp41", 'X#0? ¦ X # Y? ¦ "A;B // {C} # D" ; "e" ¦ XROM 22, 29', 'X#0? ¦ X#Y? ¦ "A;B // {C} # D" ¦ XROM 22,29'),
        ("hp41", '"A  B" ¦ .E3 ¦ >"C, D"', '"A  B" ¦ . E3 ¦ >"C, D"'),
        ("ti59", "( ¦ A' ; it's ¦ = ¦ )", "( ¦ A' ¦ = ¦ )"),
        # Numbers.
        ("hp15c", "-1.5e3", "1 ¦ . ¦ 5 ¦ CHS ¦ EEX ¦ 3"),
        ("hp15c", "1 ¦ . ¦ 5 ¦ ENTER ¦ .5 ¦ CHS", "1 ¦ . ¦ 5 ¦ ENTER ¦ . ¦ 5 ¦ CHS"),
        ("hp15c", "12 ¦ EEX ¦ 34", "1 ¦ 2 ¦ EEX ¦ 3 ¦ 4"),
        ("hp15c", "1.5e3 ¦ CHS", "1 ¦ . ¦ 5 ¦ CHS ¦ EEX ¦ 3"),
        ("hp15c", "1 ¦ EEX ¦ 3 ¦ CHS", "1 ¦ EEX ¦ 3 ¦ CHS"),
        ("hp41", "1,5 ¦ 0,125", "1.5 ¦ 0.125"),
        ("hp41", "12 ¦ 34 ¦ X=0? ¦ 567", "12 ¦ 34 ¦ X=0? ¦ 567"),
        ("ti59", "EQ A ¦ 12 ¦ LBL A", "EQ A ¦ 1 ¦ 2 ¦ LBL A"),
        # Expressions.
        ("hp41", ".const N=3 ¦ .const M = {N * 2 + 1} ¦ {M} ¦ FIX {N} ¦ {N + M/1000}", "7 ¦ FIX 3 ¦ 3.007"),
        ("hp41", "{-2^2} ¦ {2^3^2} ¦ {2^-1} ¦ {7-2-1} ¦ {-7 % 4} ¦ {1/3*3}", "-4 ¦ 512 ¦ .5 ¦ 4 ¦ -3 ¦ 1"),
        ("hp41", "{pi} ¦ {sqrt(2)} ¦ {frac(-2.5)} ¦ {10^12} ¦ {0*-1}", "3.141592654 ¦ 1.414213562 ¦ -.5 ¦ 1 E12 ¦ 0"),
        ("hp41", "{1 < 2 and not 2 == 3} ¦ {0 or 1 >= 2}", "1 ¦ 0"),
        ("hp41", ".register table at 20 to 29 ¦ {table + 9}", "29"),
        # Registers and flags.
        ("hp15c", ".register a ¦ .register b at 0 ¦ STO 1 ¦ STO a ¦ sto + b", "STO 1 ¦ STO 2 ¦ STO+ 0"),
        ("hp15c", ".register a at 0 to 4 ¦ .register b ¦ STO b", "STO 5"),
        ("hp15c", ".register k at I ¦ STO k ¦ GTO k", "STO I ¦ GTO I"),
        ("hp15c", ".register a ¦ STO 0 ¦ STO 1 ¦ SIGMA+ ¦ STO a", "STO 0 ¦ STO 1 ¦ SIGMA+ ¦ STO 8"),
        ("hp15c", ".register a ¦ STO A ¦ STO a", "STO A ¦ STO 2"),
        ("hp34c", ".register a ¦ YHAT ¦ STO a", "YHAT ¦ STO 6"),
        ("hp12c", ".register a ¦ CF0 ¦ STO a", "CF0 ¦ STO 1"),
        ("hp67", ".register a ¦ P<>S ¦ STO a", "P<>S ¦ STO A"),
        ("hp15c", ".flag on ¦ SF 0 ¦ F? on", "SF 0 ¦ F? 1"),
        ("hp12c", ".register n ¦ STO n ¦ STO N", "STO 0 ¦ STO N"),
        ("hp41", ".register p ¦ RCL IND 00 ¦ SREG 01 ¦ RCL IND p", "RCL IND 00 ¦ SREG 01 ¦ RCL IND 07"),
        ("ti59", ".register sum ¦ OP 20 ¦ MEAN ¦ inv sum sum", "OP 20 ¦ MEAN ¦ INV SUM 07"),
        # Labels.
        ("hp15c", ".label go at B ¦ go: ¦ LBL 0 ¦ loop: GTO loop", "LBL B ¦ LBL 0 ¦ LBL 1 ¦ GTO 1"),
        ("hp15c", "A: ¦ GTO A", "LBL A ¦ GTO A"),
        ("hp15c", "sin: ¦ f hyp sin", "LBL 0 ¦ SINH"),
        ("hp12c", "12 ¦ loop: ¦ X=0? ¦ GTO out ¦ GTO loop ¦ out:", "1 ¦ 2 ¦ X=0? ¦ GTO 06 ¦ GTO 03"),
        ("hp41", "a: ¦ GTO a ¦ END ¦ LBL 00 ¦ a: ¦ GTO a", "LBL 00 ¦ GTO 00 ¦ END ¦ LBL 00 ¦ LBL 01 ¦ GTO 01"),
        ("hp41", '.label f at "F" ¦ XEQ f ¦ END ¦ f:', 'XEQ "F" ¦ END ¦ LBL "F"'),
        ("ti59", ".register n ¦ STO n ¦ loop: ¦ DSZ n loop", "STO 00 ¦ DSZ 0 002"),
        ("ti59", ".label loop ¦ .flag f ¦ loop: ¦ IFF f loop", "LBL LNX ¦ IFF 0 LNX"),
        # Macros.
        ("hp15c", ".macro add x, r ¦ {x * 2} ¦ STO+ r ¦ .end ¦ add 3, 1 ¦ add {1/2}, I", "6 ¦ STO+ 1 ¦ 1 ¦ STO+ I"),
        ("hp15c", ".macro spin ¦ a: ¦ GTO a ¦ .end ¦ spin ¦ spin", "LBL 0 ¦ GTO 0 ¦ LBL 1 ¦ GTO 1"),
        ("hp15c", ".macro go to ¦ a: ¦ GTO to ¦ .end ¦ a: ¦ go a", "LBL 0 ¦ LBL 1 ¦ GTO 0"),
        ("hp15c", ".macro twice it ¦ it ¦ it ¦ .end ¦ twice STO + 1", "STO+ 1 ¦ STO+ 1"),
        ("hp15c", ".macro keep ¦ .register t ¦ STO t ¦ .end ¦ keep ¦ keep", "STO 0 ¦ STO 0"),
        ("hp15c", ".macro one ¦ SIN ¦ .end ¦ X=0? ¦ one", "X=0? ¦ SIN"),
        ("hp41", '.macro say text ¦ text ¦ AVIEW ¦ .end ¦ say "A, B"', '"A, B" ¦ AVIEW'),
        # Conditions.
        ("hp34c", ".if hp15c, HP-34C ¦ SIN ¦ .else ¦ nonsense { ¦ .end", "SIN"),
        ("hp12c", ".if has SIN ¦ SIN ¦ .elif not has LBL ¦ .if {2 > 1} ¦ LN ¦ .end ¦ .else ¦ COS ¦ .end", "LN"),
        ("hp15ce", ".IF hp15c ¦ SIN ¦ .END", "SIN"),
        # Module functions.
        ("hp41", '.xrom MSWAP 22,29 ¦ mswap ¦ XROM "MSWAP"', "XROM 22,29 ¦ XROM 22,29"),
    ],
)
def test_source_makes_these_lines(machine, source, expected):
    assert lines(source, machine) == expected


def test_registers_go_where_their_instructions_can_reach():
    declared = "".join(f".register r{n}\nSTO r{n}\n" for n in range(6))
    assert lines(declared + ".register total\nSTO+ total", "hp12c").split(" ¦ ")[-1] in {f"STO+ {n}" for n in range(5)}
    declared = "".join(f".register r{n}\nSTO r{n}\n" for n in range(12))
    assert lines(declared + ".register n\nDSZ n A", "ti59").endswith("DSZ 0 A")


@pytest.mark.parametrize("name", NAMES)
def test_no_name_gets_a_register_that_an_instruction_uses_unasked(name):
    machine = machine_named(name)
    for line in filter(None, map(machine.code.parse, machine.code.spellings())):
        if not line.operand and (used := {*machine.reads(line), *machine.writes(line)}):
            with contextlib.suppress(Error):  # it may use them all
                assert build(f".register a ¦ {machine.code.spell(line)}", name).names[0].operand not in used


@pytest.mark.parametrize("name", ["hp15c", "hp12c", "hp41", "hp67", "hp25", "ti59"])
@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("450000000000", "4.5e11"),
        ("0.00000000005", "5e-11"),
        ("2.000000000000004", "2"),
        ("1.5e3 ¦ CHS", "-1500"),
        ("-2e-5 ¦ CHS ¦ CHS ¦ CHS", "2e-5"),
    ],
)
def test_a_number_keeps_its_value(name, source, value):
    calculator = Calculator(name)
    calculator.load(build(f"{source} ¦ STO 1 ¦ R/S".replace("CHS", "+/-"), name))
    calculator.press(["R/S"])
    assert calculator.peek("1") == Decimal(value)


@pytest.mark.parametrize(
    ("before", "between", "after", "jumps"),
    [
        # The original firmware remembers 111 bytes, from the end of the GTO to the start of its label.
        ("GTO x", 111, "x:", ["GTO 00"]),
        ("GTO x", 112, "x:", ["GTO 00 LONG"]),
        ("x:", 108, "GTO x", ["GTO 00"]),
        ("x:", 109, "GTO x", ["GTO 00 LONG"]),
        ("GTO x ¦ 1 ¦ 2", 109, "x:", ["GTO 00 LONG"]),
        ("GTO x ¦ GTO y", 109, "x: ¦ DEG ¦ DEG ¦ y:", ["GTO 00 LONG", "GTO 01 LONG"]),
        ("GTO 00", 200, "LBL 00", ["GTO 00"]),
        ("GTO x", 2234, "x:", ["GTO 00"]),
    ],
)
def test_a_far_jump_to_a_name_gets_the_long_form(before, between, after, jumps):
    made = lines("\n".join([before, *["DEG"] * between, after]), "hp41").split(" ¦ ")
    assert [line for line in made if line.startswith("GTO")] == jumps


def test_a_label_to_solve_is_one_that_the_hp34c_can_solve():
    source = "".join(f"l{n}:\n" for n in range(9)) + "f:\nSOLVE f"
    assert lines(source, "hp34c").split(" ¦ ")[-1] in {f"SOLVE {n}" for n in range(4)}


def test_the_busiest_names_get_the_short_forms():
    source = "".join(f".register r{n}\nRCL r{n}\nl{n}:\n" for n in range(20)) + "RCL r19\nGTO l19"
    assert lines(source, "hp41").endswith("RCL 00 ¦ GTO 00")


def test_a_label_past_the_last_line_of_memory_is_line_zero():
    assert lines("GTO over\nstart:\n" + "SIN\n" * 48 + "over:", "hp25").startswith("GTO 00 ¦ SIN")


def test_includes_may_be_shared():
    files = {"a": '.include "c" ¦ twice', "b": '.include "c" ¦ {N}', "c": ".const N = 4 ¦ .macro twice ¦ + ¦ .end"}
    assert lines('.include "a" ¦ .include "b"', files=files) == "+ ¦ 4"


def test_what_the_source_says_travels_with_the_program():
    program = build(
        ".title A; b ¦ .description  one ¦ .description ¦ .description two ¦ .mode FIX 2, RAD, SIZE 30, USER ¦ "
        '.register who at 3 = "BOB" ; player ¦ .register 7 = {1/3} ¦ .register X = -2 ¦ .flag 28 = clear ¦ '
        ".label go at A ; starts ¦ ; above ¦ go: ; beside ¦ "
        "; on the macro ¦ .macro m ¦ SIN ¦ .end ¦ m ; called ¦ ; last",
        "hp41",
    )
    assert (program.title, program.description, program.closing) == ("A; b", (" one", "", "two"), ("last",))
    assert program.modes == Modes("FIX", 2, "RAD", {28: False}, frozenset({"USER"}), 30)
    assert program.registers == {3: b"\x10\0\0\0BOB", 7: Decimal(".3333333333"), "X": -2}
    assert program.names == (
        Name(Operand(Kind.REGISTER, 3), "who", "player"),
        Name(Operand(Kind.LABEL, "A"), "go", "starts"),
    )
    assert [(line.heading, line.comment) for line in program.instructions] == [(("above",), "beside"), ((), "called")]


def test_examples():
    source = (
        '.example A game ¦ 3 A ¦ ; why ¦ STO 1; 2 R/S => 1. | "A ; B" | AT 1,5 ; why ¦ .if hp12c ¦ 1 => 1 ¦ .end ¦ .end'
    )
    ((title, rows),) = build(source, "hp41").examples
    assert title == "A game"
    assert [row[:3] for row in rows] == [("3 A", (), None), ("STO 1; 2 R/S", ("1.", "A ; B"), "AT 1,5")]
    assert rows[1].span.line == 4


def test_a_settled_cell_is_taken_as_it_is():
    machine, span = machine_named("hp15c"), Span("listing.txt", 1, 1)
    cells = [SourceLine(".end", span, "why", machine.code.parse(text)) for text in ("X=0?", "1", "2")]
    program = translate(cells, machine, Report(), None, open_module)
    assert [(machine.code.spell(line), line.comment) for line in program.instructions] == [
        (text, "why") for text in ("X=0?", "1", "2")
    ]


def test_the_machine_line():
    assert declared_machine(source_lines("SIN\n  .MACHINE HP-12C ; mine", "f")).name == "hp12c"
    assert declared_machine(source_lines("; .machine hp12c", "f")) is None


def test_the_callers_decimal_context_does_not_matter():
    with decimal.localcontext(decimal.Context(prec=2, traps=[decimal.Inexact, decimal.Rounded])):
        assert lines("{-1000/7}", "hp41") == "-142.8571429"
        assert "RCL" in lines(".function f(a) ¦ return mod(a, 29.530589) + mod(a, 400) ¦ .end")


@pytest.mark.parametrize(
    ("machine", "source", "place", "cause", "fix"),
    [
        ("hp15c", "SIN ¦   SQTR", "2:3", "'SQTR' is no instruction", "did you mean SQRT?"),
        ("hp15c", "STO O2", "1:1", "the letter O for the digit 0", "2"),
        ("hp12c", "SIN", "1:1", "the HP-12C has no SIN", "HP-15C, HP-11C, HP-41"),
        ("hp12c", "STO+ 7", "1:1", "out of range", "0 to 4"),
        ("hp15c", "STO", "1:1", "needs an operand", "0 to 9"),
        ("hp15c", "SST", "1:1", "cannot be part of a program", "keyboard"),
        ("hp15c", "1e100", "1:1", "cannot hold", "99"),
        ("hp41", '"OPEN ; shut', "1:1", "quote", '"'),
        ("hp15c", ".titel x", "1:1", "no directive", ".title"),
        ("hp15c", ".register pile ¦ RCL pil", "2:5", "nothing here is called 'pil'", "did you mean pile?"),
        ("hp15c", "RCL total", "1:5", "nothing here is called", ".register total"),
        ("hp12c", "GTO done", "1:5", "nothing here is called", "done:"),
        ("hp15c", ".register pile ¦ GTO pile", "2:5", "is a register", ""),
        ("hp12c", "loop: ¦ STO loop", "2:5", "is a label", ""),
        ("hp15c", "a: ¦ a:", "2:1", "already defined at main.rpn:1:1", "rename"),
        ("hp15c", ".label a ¦ GTO a", "2:5", "has no place", "a:"),
        ("hp41", "sub: ¦ END ¦ XEQ sub", "3:5", "another program", "global"),
        ("hp12c", ".label go at A", "1:14", "has no label 'A'", ".if has LBL"),
        ("hp25", "".join(f".register r{n}\n" for n in range(9)), "9:1", "no register left for 'r8'", "9 registers"),
        ("hp12c", ".register r at 0 to 6 ¦ .register x\n" + "LN\n" * 99, "2:1", "99 lines leaves 7", "shorten"),
        ("hp41", ".mode SIZE 1 ¦ .register a ¦ .register b", "3:1", "SIZE is 1", ".mode SIZE"),
        ("hp15c", ".mode SIZE 90", "1:1", "does not fit", "lower"),
        ("hp12c", ".mode RAD", "1:7", "no mode 'RAD'", "BEGIN"),
        ("hp15c", ".register 1 = 1e100", "1:15", "cannot hold", "99"),
        ("hp15c", ".register a at 1 = 2 ¦ .register b at 1 = 3", "2:1", "another value at main.rpn:1:1", "keep one"),
        ("hp12c", ".register r at .9 = 2\n" + "LN\n" * 9, "1:1", "taken by the program", "lower"),
        ("hp12c", ".register k ¦ CFJ", "1:1", "CFJ can use 20 registers", "at NUMBER"),
        ("hp15c", ".register t[3] at 1 to 9", "1:21", "9 registers, not 3", "leave out"),
        (
            "hp15c",
            ".register k ¦ RAN# ¦ 25 ¦ * ¦ STO I ¦ STO (i)",
            "1:1",
            "an index may reach 26 registers",
            "at NUMBER",
        ),
        ("hp41", ".xrom F 22,29 ¦ .xrom F 22,30", "2:7", "another function", "rename"),
        ("hp41", '.register 1 = "TOO LONG"', "1:15", "holds 6 characters", ""),
        ("hp15c", ".const N = 1 ¦ .register N", "2:11", "already declared", "rename"),
        ("hp15c", ".const SIZE = 1 ¦ FIX SIZE", "2:5", "needs braces", "{SIZE}"),
        ("hp15c", ".const SIZE = 1 ¦ {2 * SIEZ}", "2:6", "no constant", "SIZE"),
        ("hp15c", "{1 / 0}", "1:4", "division by zero", ""),
        ("hp15c", "{ln(0)}", "1:2", "no value", ""),
        ("hp15c", "{1 +}", "1:5", "not expected", ""),
        ("hp15c", "{(1", "1:1", "never closed", "}"),
        ("hp15c", ".if hp15c ¦ SIN", "1:1", "never closed", ".end"),
        ("hp15c", ".else", "1:1", "no .if", ""),
        ("hp15c", ".if hp15d ¦ .end", "1:5", "no machine", "hp15c"),
        ("hp15c", ".error needs a 41", "1:1", "needs a 41", ""),
        ("hp15c", ".macro m a, b ¦ .end ¦ m 1", "3:1", "takes 2 arguments, not 1", "m a, b"),
        ("hp15c", "later ¦ .macro later ¦ .end", "1:1", "before it is defined", "above"),
        ("hp15c", ".macro m ¦ SQTR ¦ .end ¦ m ¦ m", "2:1", "in macro m, called at main.rpn:4:1", "SQRT"),
        ("hp15c", ".example ¦ 3 A => ¦ .end", "2:1", "display is missing", "=>"),
        ("hp15c", '.include "x"', "1:1", "not a file", "paste"),
        # Habits from other languages.
        ("hp15c", "loop: ¦ JMP loop", "2:1", "'JMP loop' is no instruction", "GTO"),
        ("hp41", "loop: ¦ CALL loop", "2:1", "'CALL loop' is no instruction", "XEQ"),
        ("hp15c", ".register pile ¦ RLC pile", "2:1", "'RLC pile' is no instruction", "did you mean RCL pile?"),
        ("hp15c", "2 ENTER", "1:1", "more than one instruction", "one a line"),
        ("hp12c", "1,000", "1:1", "could mean 1000 or 1.000", "decimal point"),
        ("hp41", "86,400", "1:1", "could mean 86400 or 86.400", "decimal point"),
        ("hp15c", "N = 4", "1:1", "declared with .const", ".const N = 4"),
        ("hp15c", ".equ N 4", "1:1", "no directive", ".const"),
        ("hp15c", ".macro sq(x) ¦ .end", "1:8", "no parentheses", "FIRST, SECOND"),
        # Numbers that would fuse.
        ("hp15c", "12 ¦ 34", "2:1", "12 and 34 would run together", "ENTER"),
        ("hp15c", "1 ¦ 23", "2:1", "run together", "ENTER"),
        ("hp15c", "12 ¦ CHS ¦ 3", "3:1", "run together", "ENTER"),
        ("hp15c", "{1} ¦ {2}", "2:1", "run together", "ENTER"),
        ("hp15c", ".macro two ¦ 2 ¦ .end ¦ 1 ¦ two", "2:1", "run together", "ENTER"),
        ("hp12c", "1 ¦ here: ¦ 2", "3:1", "'here' makes no line", "ENTER"),
        ("hp67", "12 ¦ SPACE ¦ 34", "3:1", "run together", "ENTER"),
        ("ti59", "12 ¦ LBL A ¦ 34", "3:1", "run together", "operation"),
        ("hp12c", "1.5e3 ¦ minus: CHS ¦ GTO minus", "2:1", "sign of the exponent", "one piece"),
        ("hp15c", "1e3 ¦ EEX", "2:1", "takes no exponent", "one piece"),
        ("hp15c", "123456789 ¦ EEX", "2:1", "takes no exponent", "one piece"),
        # Tests that would skip part of something.
        ("hp15c", "X=0? ¦ 10", "2:1", "skips one line, but the number 10 makes 2 lines", "register"),
        ("hp12c", "X=0? ¦ here: ¦ -1", "3:1", "skips one line", ""),
        ("hp41", ".macro m ¦ SIN ¦ COS ¦ .end ¦ ISG 01 ¦ m", "6:1", "the macro 'm' makes 2 lines", "subroutine"),
        ("hp41", ".macro m ¦ .end ¦ X=0? ¦ m ¦ SIN", "4:1", "makes 0 lines", ""),
        # Limits.
        ("hp12c", "LN\n" * 120, "100:1", "21 lines too long: it has 120, and the HP-12C holds 99", ""),
        ("hp15c", ".macro a ¦ b ¦ .end ¦ .macro b ¦ a ¦ .end ¦ a", "5:1", "'a' calls itself", "loop"),
        ("hp15c", ".if hp15c\n" * 65, "65:1", "64 levels", ""),
        ("hp15c", doubling("", 40), "164:1", "100,000 lines", ""),
        ("hp15c", doubling("{" + "1+" * 99 + "1}", 40), "164:1", "operations", ""),
        ("hp15c", doubling("{nothing}", 40), "2:2", "no constant", ""),
        ("hp15c", "{9^9^9^9}", "1:5", "over the limit", ""),
        ("hp15c", "{" + "(" * 9999, "1:1", "over the limit", ""),
    ],
    ids=lambda value: value[:40],
)
def test_errors_have_a_place_a_cause_and_a_fix(machine, source, place, cause, fix):
    (found,) = errors(source, machine)
    assert str(found.span) == f"main.rpn:{place}"
    assert cause in found.message
    assert fix in found.fix


def test_every_error_comes_in_one_run_in_reading_order():
    assert [found.span.line for found in errors("12 ¦ 34 ¦ SQTR ¦ .mode X ¦ 5 ¦ STO 99 ¦ 67")] == [2, 3, 4, 6]


def test_faults_of_includes():
    assert "includes itself" in errors('.include "a"', files={"a": '.include "b"', "b": '.include "a"'})[0].message
    assert "no such file" in errors('.include "a"', files={})[0].message
    assert str(errors('.include "a"', files={"a": "SIN ¦ SQTR"})[0].span) == "a:2:1"
    chain = {f"f{n}": f'.include "f{n + 1}"' for n in range(70)}
    assert "64 levels" in errors('.include "f0"', files=chain)[0].message


@pytest.mark.parametrize(
    ("machine", "source", "line", "cause"),
    [
        ("hp15c", "LBL A ¦ GSB 1", 2, "no LBL 1"),
        ("hp41", "LBL 01 ¦ END ¦ XEQ 01", 3, "in this program"),
        ("hp12c", "GTO 50", 1, "no line 50"),
        ("ti59", "B", 1, "no LBL B"),
        ("hp15c", "LBL A ¦ RTN ¦ SIN ¦ GTO A ¦ COS", 3, "nothing reaches"),
        ("hp12c", "loop: ¦ GTO loop ¦ LN", 3, "nothing reaches"),
        ("hp12c", "STO .9\n" + "LN\n" * 8, 1, "9 lines leaves 19 registers"),
        ("hp15c", ".if hp41 ¦ FIX {2 + ¦ .end ¦ SIN", 2, "never closed, in a part that is not assembled"),
        ("hp15c", ".macro unused ¦ .konst N = 1 ¦ .end ¦ SIN", 2, "no directive"),
        ("hp15c", ".if hp15c ¦ SIN ¦ .elif ¦ .end", 3, "incomplete"),
        ("hp15c", ".example ¦ .if hp41 ¦ 3 A => ¦ .end ¦ .end", 3, "display is missing"),
        ("hp15c", ".if hp15c ¦ SIN ¦ .end COS", 3, "words follow"),
    ],
)
def test_warnings(machine, source, line, cause):
    (found,) = warnings(source, machine)
    assert (found.span.line, cause in found.message) == (line, True)


@pytest.mark.parametrize(
    ("machine", "source"),
    [
        ("hp15c", "LBL A ¦ R/S ¦ X=0? ¦ RTN ¦ DSE 1 ¦ GTO A ¦ SIN"),
        ("hp15c", "LBL A ¦ GTO I ¦ SIN"),
        ("hp12c", "LN ¦ GTO 01 ¦ SQRT ¦ GTO 00 ¦ GTO 06"),
        ("hp12c", "STO .9\n" + "LN\n" * 7),
        ("hp41", 'LBL A ¦ XEQ "OTHER" ¦ RTN ¦ SIN ¦ GTO A ¦ END'),
        ("hp67", "LBL A ¦ GTO A ¦ R/S ¦ R/S"),
        ("ti59", "LBL A ¦ EQ 007 ¦ GTO A ¦ SIN"),
    ],
)
def test_no_false_alarms(machine, source):
    assert warnings(source, machine) == []


def test_a_program_far_too_long_is_refused_before_all_of_it_is_read():
    (error,) = errors("\n".join(f'"T{number}"' for number in range(20_000)), "hp41")
    assert error.message == "the program is far too long: it has over 10,000 lines, and the HP-41 holds 2,237 bytes"
    assert error.span.line == 10_001


@pytest.mark.parametrize(
    ("machine", "line"),
    [("hp15c", "STO (i)"), ("hp29c", "RCL (i)"), ("hp67", "DSZ (i)"), ("hp41", "ST+ IND X"), ("ti59", "EXC IND 09")],
)
def test_no_name_is_put_where_an_undeclared_index_may_point(machine, line):
    source = f".register kept ¦ STO kept ¦ {line}"
    (error,) = errors(source, machine)
    assert (error.span.line, "the one that 'kept' would be given" in error.message) == (3, True)
    assert build(f".register t at 0 to 3 ¦ {source}", machine).names[1].operand.value == 4


@pytest.mark.parametrize(
    ("machine", "lines", "register"),
    [
        ("hp15c", "10 ¦ STO I ¦ STO (i)", 0),
        ("hp15c", "0 ¦ STO I ¦ STO (i)", 1),
        ("hp15c", ".register x at 9 ¦ 0 ¦ STO I ¦ STO (i)", 1),
        ("hp15c", "5 ¦ STO I ¦ LBL 1 ¦ STO (i) ¦ DSE I ¦ GTO 1", 0),
        ("hp15c", "5 ¦ STO I ¦ LBL 1 ¦ STO (i) ¦ DSE I ¦ GTO 1 ¦ STO (i)", 6),
        ("hp34c", ".004 ¦ STO I ¦ LBL 1 ¦ RCL (i) ¦ ISG ¦ GTO 1", 5),
        ("hp67", "3 ¦ STO I ¦ LBL 1 ¦ STO (i) ¦ ISZ ¦ GTO 1", 0),
        ("hp29c", ".register n at 0 ¦ 3 ¦ STO n ¦ LBL 1 ¦ RCL (i) ¦ DSZ n ¦ GTO 1", 4),
        ("hp41", ".register k ¦ .002 ¦ STO k ¦ LBL 01 ¦ STO IND k ¦ ISG k ¦ GTO 01", 3),
        ("hp41", ".register k at 9 = 0 ¦ STO IND k", 1),
        ("hp41", "0 ¦ RCL IND X", 1),
        ("ti59", ".register k at 9 ¦ 2 ¦ STO k ¦ up: STO IND k ¦ 1 ¦ SUM k ¦ GTO up", 0),
        ("ti59", ".register k ¦ 2 ¦ STO k ¦ down: STO IND k ¦ DSZ k down", 3),
        # The index is worked out.
        ("hp15c", "LBL A ¦ 10 ¦ + ¦ STO I ¦ STO (i)", 0),
        ("hp15c", "LBL A ¦ STO I ¦ LBL 1 ¦ STO (i) ¦ DSE I ¦ GTO 1", 0),
        ("hp15c", "LBL A ¦ 1e-3 ¦ * ¦ 5 ¦ + ¦ STO I ¦ LBL 1 ¦ STO (i) ¦ ISG I ¦ GTO 1", 0),
        ("hp15c", "LBL A ¦ RAN# ¦ 6 ¦ * ¦ STO I ¦ STO+ (i)", 6),
        ("hp15c", "LBL A ¦ 2 ¦ ENTER ¦ 2 ¦ - ¦ GSB 1 ¦ 1 ¦ LBL 1 ¦ STO I ¦ STO (i)", 2),
        ("hp15c", ".002 ¦ STO I ¦ LBL 1 ¦ GSB 2 ¦ STO (i) ¦ ISG I ¦ GTO 1 ¦ GSB 2 ¦ RTN ¦ LBL 2", 3),
        ("hp67", "LBL A ¦ 0 ¦ STO I ¦ RTN ¦ LBL B ¦ ISZ ¦ STO (i)", 0),
        ("hp41", '"N?" ¦ PROMPT ¦ 4 ¦ MOD ¦ X<>Y ¦ STO IND Y', 4),
        ("ti59", "LBL A ¦ * ¦ 2 ¦ + ¦ 10 ¦ = ¦ STO 09 ¦ STO IND 09", 0),
        ("ti59", "LBL A ¦ 6 ¦ - ¦ 2 ¦ * ¦ ( ¦ 1 ¦ + ¦ 2 ¦ ) ¦ = ¦ STO 09 ¦ STO IND 09", 1),
        ("ti59", "LBL A ¦ CLR ¦ STO 09 ¦ up: OP 29 ¦ STO IND 09 ¦ GTO up", 0),
        ("hp15c", "LBL A ¦ 0 ¦ GSB 1 ¦ 19 ¦ LBL 1 ¦ STO I ¦ STO (i)", 1),
        ("hp15c", "LBL A ¦ 5 ¦ STO I ¦ RTN ¦ LBL B ¦ CLREG ¦ RCL I ¦ FRAC ¦ STO I ¦ STO (i)", 1),
        (
            "hp15c",
            ".register a at 0 to 1 ¦ .register b at 18 to 19 ¦ 0 ¦ GSB 1 ¦ 18 ¦ LBL 1 ¦ 1 ¦ + ¦ STO I ¦ STO (i)",
            2,
        ),
        # It starts below the table.
        ("hp67", ".register t at 3 to 5 ¦ 0 ¦ STO I ¦ LBL 1 ¦ STO (i) ¦ ISZ ¦ GTO 1", 6),
    ],
)
def test_names_keep_clear_of_what_a_keyed_index_reaches(machine, lines, register):
    program = build(f".register kept ¦ STO kept ¦ {lines}", machine)
    assert program.names[0].operand.value == register


@pytest.mark.parametrize(
    ("machine", "lines"),
    [
        ("hp15c", "STO 9 ¦ STO I"),
        ("hp15c", ".register seed at 7 ¦ SIN ¦ 10 ¦ * ¦ 10 ¦ + ¦ STO I"),
        ("hp15c", "X=0? ¦ 1 ¦ 0 ¦ STO I"),
        ("hp67", "STO 9 ¦ 0 ¦ STO I ¦ LBL 1 ¦ STO (i) ¦ ISZ ¦ GTO 1"),
        ("hp34c", ".register t at 0 to 1 ¦ 2 ¦ + ¦ STO I"),
    ],
)
def test_a_register_that_is_no_table_does_not_excuse_an_index(machine, lines):
    assert "the one that 'kept'" in errors(f".register kept ¦ STO kept ¦ {lines} ¦ STO (i)", machine)[0].message


@pytest.mark.parametrize(
    ("table", "notes"), [("STO 1 ¦ STO 2", 1), (".register t at 1 to 2", 0), (".register t at 1 ¦ {t} ¦ SIN", 0)]
)
def test_an_index_is_trusted_to_stay_in_a_table(table, notes):
    build(f".register kept ¦ STO kept ¦ {table} ¦ STO I ¦ STO (i)", report=(report := Report()))
    assert ["and not 'kept'" in each.message for each in report.diagnostics] == [True] * notes


def test_locals_keep_clear_of_what_a_keyed_index_reaches():
    plain = ".register t at 8 to 9 ¦ LBL B ¦ 0 ¦ STO I ¦ STO (i) ¦ RTN"
    names = build(f"{plain} ¦ .function f(a) ¦ return input(a) + a ¦ .end").names
    assert [each.operand.value for each in names if each.name == "f.a"] == [1]


def test_no_local_is_put_where_an_undeclared_index_may_point():
    (error,) = errors("LBL A ¦ STO (i) ¦ RTN ¦ .function f(a) ¦ return input(a) + a ¦ .end")
    assert "a function's local" in error.message
