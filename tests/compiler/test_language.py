"""What each part of a function means, how functions and plain lines meet, and what is refused."""

from decimal import Decimal

import pytest

import rpnkit


def assembled(source, machine):
    return rpnkit.assemble(source.replace(" | ", "\n") + "\n", machine)


def f(body):
    return f".function f(x) | {body} | .end"


def loaded(source, machine):
    calculator = rpnkit.Calculator(machine)
    calculator.load(assembled(source, machine))
    return calculator


PARABOLA = ".function g(x) | return x * x - 2 | .end | "
RESULTS = [
    ("hp15c", PARABOLA + f("return solve(g, x, 2) + x"), "f(1)", "2.414213562"),
    ("hp34c", PARABOLA + f("return integrate(g, 0, x)"), "f(3)", "3"),
    ("hp34c", f("angle, radius = polar(3, x) | return radius + x"), "f(-4)", "1"),
    ("hp15c", f("return pyx(x, 2) + max(x, 2, 7)"), "f(5)", "27"),
    *((m, f("return fact(x) + log(100) + sign(x - 5)"), "f(5)", "122") for m in ("hp25", "hp12c", "ti59", "hp41")),
    *((m, f("return 10 * mod(x, 3) + x % 3"), "f(-7)", "19") for m in ("hp41", "hp67", "ti59")),
    ("hp15c", f("return mod(x, 3)"), "f(9999999998)", "2"),  # the quotient is rounded up to a whole number
    ("hp15c", f("return mod(x, 10)"), "f(-13)", "7"),
    ("hp15c", f("if x > 0 | x -= 20 | return mod(x, 10) | end | return 0"), "f(7)", "7"),
    ("hp15c", f("if x > 0 | return mod(x, 2) == 1 | end | return 5"), "f(9999999999)", "1"),
    ("hp15c", f("return (mod(x, 4) == 1) + 2 * (x % 4 == 1) + 4 * (x % -3 == 0)"), "f(-3)", "5"),
    ("hp29c", f("a = mod(x * x, x + 4) | return mod(a * a, 2 - x)"), "f(13)", "-8"),  # by one subroutine
    ("hp11c", f("n = 0 | for k = 1 to x | n += 1 | end | return n"), "f(2.9)", "2"),
    ("hp67", f("n = 0 | for k = 1 to x | n += 1 | end | return n"), "f(-3)", "0"),
    ("hp41", f("n = 0 | for k = 1 to x | x = 9 | n += k | end | return n + k"), "f(3)", "10"),
    ("hp41", f(".if hp41 | return 1 | .else | return 2 | .end"), "f(0)", "1"),
    ("hp29c", ".const N = 3 | .register t[N] = 7 | " + f("t[x] += N | return t[1] + t[2]"), "f(1)", "17"),
    ("hp67", ".register t[15] | " + f("t[x] = x | t[14] = 4 | return t[x] + t[14]"), "f(9)", "13"),
    ("hp12c", ".register t[4] | " + f("t[int(7 / 2)] = x | return t[sqrt(9)] + 2 ^ 10"), "f(1)", "1025"),
    ("hp25", f("return 2 ^ 3"), "f(0)", "8.000000002"),
    (
        "hp15c",
        ".register t[3] | .register k at I | " + f("k = 7 | pause input() | t[x] = k | return t[1]"),
        "f(1) R/S",
        "7",
    ),
    ("hp15c", ".register t[3] | " + f("t[x] = pi | return t[1]"), "f(1)", "3.141592654"),
    ("hp25", ".flag big | " + f("big = x > 1 | if not big | return 5 | end | return big"), "f(2)", "1"),
    ("hp67", ".flag on at 2 | " + f("on = x > 1 | return on + 2 * on"), "f(2)", "3"),  # its F? 2 clears the flag
    ("hp67", ".flag on at 3 | " + f("on = x > 1 | if not on | return 5 | end | return on"), "f(0)", "5"),
    ("ti59", ".const K = 1.234567890123 | " + f("return K"), "f(0)", "1.234567890123"),
    ("hp12c", f("asm | RCL x | SQRT | STO y | end | return y"), "f(9)", "3"),
    ("hp25", ".function f(x) | asm | 1 | STO y | end | return y | .end", "7 R/S", "1"),
    ("hp12c", f("return x + 1") + " | .function g(x) at A | return x * 3 | .end", "g(2) 5 R/S", "6"),
    ("hp29c", ".function f(x) at B | return x + 1 | .end", "2 GSB 1", "3"),
    ("hp41", '.function f(x) at "TWICE" | return 2 * x | .end', '4 XEQ "TWICE"', "8"),
    ("ti59", ".function f(a, b, c) | return 7 | .end", "1 A 2 R/S 3 R/S", "7"),
    ("ti59", ".function f(a, b) | return a - b, a | .end", "f(5, -1.5e3) X<>T", "1505"),
    ("ti59", f("return x * 2 + input()"), "2 + 3 A 4 * 5 R/S", "30"),
    ("ti59", f("return " + "x * (1 + " * 9 + "x" + ")" * 9), "f(2)", "2046"),
    # Plain lines that call a function, or run on towards one.
    ("hp15c", "LBL A | GSB f | 1 | + | " + f("return x * 2"), "3 A", "7"),
    ("hp41", "LBL A | XEQ f | 1 | + | " + f("return x * 2") + " | END | LBL B", "3 A", "7"),
    ("hp12c", "1 | + | GTO f | " + f("if x > 3 | x = 9 | end | return x * 2"), "3 R/S", "18"),
    ("hp67", "LBL A | GSB p | RTN | p: | GSB q | RTN | q: | GSB f | 1 | + | RTN | " + f("return -x"), "3 A", "-2"),
    ("hp15c", f("asm | CLREG | end | return 4"), "f(1)", "4"),
    ("ti59", "LBL A | + | 2 | SBR f | = | RTN | " + f("return x * 2 + 1"), "3 A", "8"),
]


@pytest.mark.parametrize(("machine", "source", "keys", "result"), RESULTS)
def test_result(machine, source, keys, result):
    calculator = loaded(source, machine)
    calculator.press(keys)
    assert calculator.peek("X") == Decimal(result)


def test_a_function_leaves_alone_the_registers_that_the_source_uses():
    plain = " | LBL B | STO 0 | STO 1 | STO I | RTN"
    calculator = loaded(".register t[3] | " + f("t[x] = x | y = input(x) | return t[x] + y") + plain, "hp15c")
    calculator.press("9 B f(2) 5 R/S")
    assert [calculator.peek(name) for name in ("X", "0", "1", "I")] == [7, 9, 9, 9]


def test_solve_without_a_root_stops_with_an_error():
    calculator = loaded(".function g(x) | return x * x + 2 | .end | " + f("return solve(g, x, 2)"), "hp15c")
    calculator.press("f(1)")
    assert calculator.display == "Error 0"


def test_a_text_is_shown_on_the_hp41_and_published_elsewhere():
    source = '.function area() | r = input("RADIUS?") | pause "AREA=", pi * r ^ 2 | return r | .end'
    calculator = loaded(source, "hp41")
    assert (calculator.press("A"), calculator.display) == ([], "RADIUS?")
    assert (calculator.press("2 R/S"), calculator.display) == (["AREA=12.5664"], "2.0000")
    assert assembled(source, "hp15c").description == ('area shows or asks for: "RADIUS?", "AREA="',)


CHAIN = " | ".join(f".function f{n}(x) | return f{n + 1}(x) + 1 | .end" for n in range(4))
THREE_CALLS = "LBL A | GSB p | p: | GSB q | RTN | q: | GSB r | RTN"
NINE_VALUES = " | ".join(f"v{n} = x + {n}" for n in range(9)) + " | pause input() | return v0"
REFUSED = [
    ("hp15c", f("return f(x)"), 2, "cannot call itself: f calls f"),
    ("hp67", CHAIN + " | .function f4(x) | return x | .end", 11, "nest 4 deep here, and the HP-67 can follow 3"),
    ("hp67", THREE_CALLS + " | r: | GSB f | RTN | " + f("return x"), 2, "nest 4 deep here, and the HP-67 can follow 3"),
    ("hp29c", f("return p(x) + 1") + " | " + THREE_CALLS[16:] + " | r: | GSB s | s: | RTN", 2, "nest 4 deep here"),
    ("hp41", "LBL A | p: | XEQ f | RTN | " + f("y = x * 2 | return p(x) + y"), 3, "'f' calls itself by way of plain"),
    ("ti59", "LBL A | p: | SBR f | RTN | " + f("y = x * 2 | return p(x) + y"), 3, "'f' calls itself by way of plain"),
    ("hp15c", f("y = x * 2 | p() | return y") + " | p: | CLREG | RTN", 3, "CLREG would clear y"),
    ("ti59", f("asm | CMS | end | return x"), 3, "CMS would clear x"),
    ("hp15c", f("if x | y = 1 | end | return y"), 5, "'y' may be read here before it is set"),
    ("hp15c", f("if x | return 1 | end"), 5, "'f' ends with 0 values here, but 1"),
    ("hp15c", f("return sinn(x)"), 2, "did you mean sin?"),
    ("hp12c", f("return sin(x)"), 2, "the HP-12C has no sin"),
    ("hp41", PARABOLA + f("return solve(g, 1, 2)"), 5, "the HP-41 has no SOLVE"),
    ("hp16c", f("return x"), 1, "cannot be compiled for the HP-16C"),
    ("hp15c", f("break"), 2, "in no loop"),
    ("hp15c", f("a, b = 1"), 2, "sets 2 names to 1 value"),
    ("hp15c", f("for k = 1 to 3 step x | end"), 2, "the step must be a constant"),
    ("hp15c", ".register t[3] | " + f("return t[3]"), 3, "it runs from 0 to 2"),
    ("hp29c", ".register t[3] at 0 | " + f("return t[x]"), 3, "'t' takes in register 0"),
    ("ti59", f("return 1, 2, 3"), 2, "gives at most 2 values"),
    ("hp15c", f("asm | X>0? | end"), 3, "would skip a compiled line"),
    ("hp12c", f("return x") + " | 1 | GTO 01", 5, "depend on how long the compiled functions are"),
    ("hp15c", "LBL A | RTN | .function f(x) at A | .end", 3, "label A is in use elsewhere"),
    ("hp25", f(NINE_VALUES + "".join(f" + v{n}" for n in range(1, 9))), 11, "the HP-25 is 1 register short"),
    ("hp15c", f("x = sqrt(x) | " * 700 + "return x"), 2, "some 253 bytes too long"),
    ("hp15c", f("if x = 1 | end"), 2, "compare with =="),
    ("hp15c", f("return x // 2"), 2, "int(a / b)"),
    ("hp15c", f("return x ** 2"), 2, "write ^ for a power"),
    ("hp15c", f("while x"), 2, "this while is never closed"),
    ("hp15c", f("RCL x"), 2, "between asm and end"),
]


@pytest.mark.parametrize(("machine", "source", "line", "words"), REFUSED)
def test_refused(machine, source, line, words):
    with pytest.raises(rpnkit.Error) as refusal:
        assembled(source, machine)
    (error,) = refusal.value.diagnostics
    assert error.span.line == line
    assert words in f"{error.message} {error.fix}"


def test_a_program_that_does_not_fit_says_by_how_much_and_names_the_largest_function():
    source = f("return x + 1") + " | .function g(x) | " + "x = sqrt(x) | " * 49 + "return x | .end"
    with pytest.raises(rpnkit.Error) as refusal:
        assembled(source, "hp25")
    assert "4 lines too long: it has 53" in str(refusal.value)
    assert "the largest function is 'g', with 49 lines" in str(refusal.value)


@pytest.mark.parametrize(("keys", "words"), [("f(1, 2)", "write f(x)"), ("g(1)", "no entry"), ("f(a)", "no number")])
def test_a_wrong_call_as_keys(keys, words):
    with pytest.raises(rpnkit.Error) as refusal:
        loaded(f("return x"), "hp15c").press(keys)
    assert words in str(refusal.value)
