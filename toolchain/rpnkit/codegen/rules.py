"""Other ways to do what an instruction does, for a machine that lacks it. `recipes` explains the notation.

A recipe may use instructions that need rules in their turn; the legaliser takes the cheapest that clobbers nothing
live. A rule for a test serves its opposite too. Remember that every push lifts, so `RDN, RCL s` replaces X.
"""

from typing import NamedTuple

from rpnkit.ops import STACK


class Rule(NamedTuple):
    pattern: str
    recipe: str
    clobbers: str = ""  # of "xyztl"
    exact: bool = True  # instead of rounding in its own way
    note: str = ""  # what the user should know
    assumes: str = ""  # the input for which it holds; without a note, such a rule needs `Options.assume`


WHOLE_COUNTS = "for whole counts of 1 or more"
WHOLE_COUNTERS = "for counters that are whole numbers"
PLAIN_CONTROL = "for loop control numbers of the form iiiii.fff that are not negative"
NO_ERROR = "for inputs that give no error on the original"
WHOLE_FACTORIALS = "for factorials of whole numbers"
POSITIVE_BASES = "for powers of positive numbers"


# Between these a recipe has the stack to itself. Whatever is saved needlessly goes later, as dead code.
SAVE = "STO x, RDN, STO y, RDN, STO z, RDN, STO t, LSTX, STO l"
RESTORE = "RCL l, INT, RCL t, RCL z, RCL y, RCL x"
X_TO_LAST = "INT, RDN, LSTX"
FAIL = "CLX, 1/X"
PI = "3.141592654"


def unary_rule(name: str, formula: str, stack: str = "t z y", exact: bool = False) -> Rule:
    """The formula reads x and y. Its result goes on top of `stack`, and x to LASTx."""
    below = ", ".join(f"RCL {slot}" for slot in stack.split())
    return Rule(name, f"{SAVE}, {formula}, STO a, RCL x, INT, {below}, RCL a", exact=exact)


def _binary(name: str, formula: str) -> Rule:
    return unary_rule(name, formula, "t t z")


def push_rule(name: str, formula: str, exact: bool = False) -> Rule:
    return Rule(name, f"{SAVE}, {formula}, STO a, {RESTORE}, RCL a", exact=exact)


def _test(name: str, before: str, test: str, after: str, clobbers: str = "", assumes: str = "") -> Rule:
    """A test that has to clear up on both ways out."""
    return Rule(name, f"{before}, {test} -> held, {after}, -> no, held: {after}", clobbers, assumes=assumes)


def _keeping_last(name: str, recipe: str) -> tuple[Rule, Rule]:
    """A recipe that clobbers LASTx, as it is and made safe."""
    save, restore = "STO s, RDN, LSTX, STO l, RDN, RCL s", "STO s, RDN, RCL l, INT, RDN, RCL s"
    return Rule(name, recipe, "l"), Rule(name, f"{save}, {recipe}, {restore}")


def _in_place(name: str, formula: str, clobbers: str = "t") -> tuple[Rule, ...]:
    """A function of X whose formula works on the stack: as it is, with LASTx made right, and with everything saved."""
    keeping_last = f"STO o, {formula}, STO p, RDN, RCL o, INT, RDN, RCL p"
    plain = Rule(name, formula, f"{clobbers}l", exact=False)
    return plain, plain._replace(recipe=keeping_last, clobbers=clobbers), unary_rule(name, f"RCL x, {formula}")


def _dropped(name: str, note: str) -> Rule:
    return Rule(name, "", note=note)


TESTS = (
    Rule("X<Y?", "X<>Y, X>Y? -> yes, -> no", "xy"),
    Rule("X<Y?", "X=Y? -> no, X<=Y? -> yes, -> no"),
    _test("X<Y?", "X<>Y", "X>Y?", "X<>Y"),
    Rule("X<=Y?", "X=Y? -> yes, X<Y? -> yes, -> no"),
    _test("X<=Y?", "X<>Y", "X>=Y?", "X<>Y"),
    Rule("X=Y?", "X>Y? -> no, X<Y? -> no"),  # subtracting would clobber LASTx
    Rule("X>0?", "X=0? -> no, X<0? -> no"),
    _test("X<0?", "0", "X>Y?", "RDN", "t"),
    _test("X<0?", "X<>Y, STO s, CLX", "X>Y?", "RDN, RCL s, X<>Y"),
)

STACK_MOVES = (
    Rule("RUP", "RDN, RDN, RDN"),
    Rule("CLSTK", "CLX, ENTER, ENTER, ENTER"),
    Rule("PI", PI),
    Rule("RCL X", "ENTER"),
    Rule("RCL L", "LSTX"),
    Rule("RCL T", "RUP"),
    Rule("RCL Y", "X<>Y, STO s, X<>Y, RCL s"),
    Rule("RCL Z", "RDN, RDN, STO s, RDN, RDN, RCL s"),
    Rule("X<> Y", "X<>Y"),
    Rule("STO+ X", "ENTER, +", "tl"),
    Rule("STO L", X_TO_LAST),
    *(Rule(f"{name} X", "") for name in ("STO", "X<>")),
    *(
        Rule(f"X<> {slot}", f"{SAVE}, RCL x, RCL {slot.lower()}, STO x, X<>Y, STO {slot.lower()}, {RESTORE}")
        for slot in "ZTL"
    ),
    *(
        Rule(f"STO{sign} {slot}", f"{SAVE}, RCL x, STO{sign} {slot.lower()}, {RESTORE}")
        for sign in ("", *"+-*/")
        for slot in STACK
    ),
    *(_test(f"{name} {slot}", SAVE, f"{name} {slot.lower()}", RESTORE) for name in ("ISG", "DSE") for slot in STACK),
)

REGISTERS = (
    Rule("X<> r", "RCL r, X<>Y, STO r, RDN", "t"),
    Rule("X<> r", "STO s, RDN, RCL r, STO u, RDN, RCL s, STO r, RDN, RCL u"),
    *(Rule(f"RCL{sign} r", f"RCL r, {sign}", "tl") for sign in "+-*/"),
    *(Rule(f"RCL{sign} r", f"STO s, RDN, RCL r, STO{sign} s, RDN, RCL s") for sign in "+-*/"),
    *(Rule(f"STO{sign} r", f"RCL r, X<>Y, {sign}, STO r, RDN, LSTX", "tl") for sign in "+-*/"),
    *(
        Rule(f"STO{sign} r", f"STO s, RDN, RCL r, STO u, RDN, RCL s, STO{sign} u, RDN, RCL u, STO r, RDN, RCL s")
        for sign in "+-*/"
    ),
    *(Rule(f"STO{sign} r", f"{SAVE}, RCL r, RCL x, {sign}, STO r, {RESTORE}") for sign in "+-*/"),
    Rule("put r", "k, STO r, RDN", "t"),
    Rule("put r", "STO s, RDN, k, STO r, RDN, RCL s"),
    _test("nonzero? r", "RCL r", "X!=0?", "RDN", "t"),
    _test("nonzero? r", "X<> r", "X!=0?", "X<> r"),
    _test("nonzero? r", "STO s, RDN, RCL r", "X!=0?", "RDN, RCL s"),
    Rule("FS?C r", "FC? r -> no, CF r"),
    Rule("F? r", "FC?C r -> no, SF r"),
    Rule("12*", "STO s, RDN, 12, STO* s, RDN, RCL s, STO N"),
    Rule("12/", "STO s, RDN, 12, STO/ s, RDN, RCL s, STO I"),
    Rule("RCL 12*", "RCL N, STO s, RDN, 12, STO/ s, RDN, RCL s"),
    Rule("RCL 12/", "RCL I, STO s, RDN, 12, STO* s, RDN, RCL s"),
    Rule("CLFIN", "STO s, CLX, STO N, STO I, STO PV, STO PMT, STO FV, RDN, RCL s"),
)


def _counting(name: str, sign: str) -> tuple[Rule, ...]:
    """ISZ and DSZ skip when the whole part has become zero."""
    name, count = f"{name} r", f"1, STO{sign} r, RDN, RCL r, INT"
    return (
        _test(name, count, "X!=0?", "RDN", "tl"),
        _test(name, f"STO s, RDN, {count}", "X!=0?", "RDN, RCL s", "l"),
        _test(name, f"STO s, RDN, LSTX, STO l, RDN, {count}", "X!=0?", "RDN, RCL l, INT, RDN, RCL s"),
    )


def _looping(name: str, sign: str, goes_on: str) -> tuple[Rule, ...]:
    """ISG and DSE in another register that has them, or by taking iiiii.fffcc apart."""
    fraction = "RCL r, FRAC, ABS, 1e9, *, INT, 1e9, /, STO f"
    step = "1000, *, FRAC, 100, *, INT, X!=0? -> step, 1, step: RCL r, INT, X<>Y"
    store = f"{sign}, STO c, RCL f, X<>Y, X>=0? -> sum, X<>Y, CHS, sum: +, STO r"
    return (
        _test(f"{name} r", "STO s, RDN, RCL r, STO c", f"{name} c", "RDN, RCL c, STO r, RDN, RCL s"),
        _test(f"{name} r", f"{SAVE}, {fraction}, {step}, {store}, RCL f, 1000, *, RCL c", goes_on, RESTORE),
    )


_STEP_OF_ONE = "RCL r, 1, +, STO r, FRAC"
_UP_TO_THE_LIMIT = f"{_STEP_OF_ONE}, 1e3, *, RCL r, INT, -"

LOOPS = (
    *_counting("ISZ", "+"),
    *_counting("DSZ", "-"),
    *_looping("ISG", "+", "X<=Y?"),
    *_looping("DSE", "-", "X>Y?"),
    # With a whole count, DSE and DSZ do the same, and nothing has to be taken apart.
    *(Rule(f"{name} r", "count down r -> yes, -> no", assumes=WHOLE_COUNTS) for name in ("DSE", "DSZ")),
    *(Rule("count down r", f"{name} r -> yes, -> no") for name in ("DSE", "DSZ")),
    _test("count down r", "RCL r, 1, -, STO r", "X!=0?", "RDN", "ztl"),
    _test("count down r", "1, STO- r, RDN, RCL r", "X!=0?", "RDN", "t"),
    _test("count down r", "STO s, RDN, 1, STO- r, RDN, RCL r", "X!=0?", "RDN, RCL s"),
    _test("DSE r", "STO s, RDN, 1, STO- r, RDN, RCL r", "X>0?", "RDN, RCL s", assumes=WHOLE_COUNTERS),
    _test("ISG r", _UP_TO_THE_LIMIT, "X>=0?", "RDN", "ztl", PLAIN_CONTROL),
    _test("ISG r", f"{_STEP_OF_ONE}, 1001, *, RCL r, -", "X>=0?", "RDN", "ztl", PLAIN_CONTROL),  # the fractions cancel
    _test("ISG r", f"{SAVE}, {_UP_TO_THE_LIMIT}", "X>=0?", RESTORE, assumes=PLAIN_CONTROL),
    Rule("ISZ r", "1, STO+ r, RDN", "t", assumes=WHOLE_COUNTS),
    Rule("ISZ r", "STO s, RDN, 1, STO+ r, RDN, RCL s", assumes=WHOLE_COUNTS),
)

_UNSIGNED = "X<0? -> negative, -> yes, negative: CHS"
_WITH_SIGN_OF_X = "RCL x, X>=0? -> signed, X<>Y, CHS, X<>Y, signed: X<>Y"


def _choosing(name: str, count: str, step: str, finish: str = "") -> tuple[Rule, Rule]:
    """A product of so many factors, counted in X. Factorials would overflow long before it does."""
    checks = "RCL x, X<0? -> bad, RCL y, X<Y? -> bad, FRAC, X<>Y, FRAC, +, X!=0? -> bad, RCL y, 1e10, X>Y? -> good"
    factor = f"RCL y, X<>Y, -, STO* p, LSTX, 1, +{step}"
    product = f"{count}, STO k, 1, STO p, 0, more: RCL k, X<>Y, X>=Y? -> end, {factor}, -> more, end: RCL p{finish}"
    return _binary(name, f"{checks}, bad: {FAIL}, good: {product}"), _binary(name, product)._replace(assumes=NO_ERROR)


# Adding 1e9 rounds to a whole number. Other rules use INT only to set LASTx, which ABS does as well.
_WHOLE = "RCL x, ABS, 1e9, X<=Y? -> large, +, LSTX, -, RCL x, ABS, X>=Y? -> large, RDN, 1, -, ENTER, large: RDN"

FUNCTIONS = (
    Rule("INT", "ABS", "x"),
    Rule("INT", f"{SAVE}, {_WHOLE}, {_WITH_SIGN_OF_X}, STO a, RCL x, ABS, RCL t, RCL z, RCL y, RCL a"),
    unary_rule("FRAC", "RCL x, RCL x, INT, -", exact=True),
    Rule("X^2", "ENTER, *", "t"),
    Rule("X^2", "STO s, STO* s, INT, RDN, RCL s"),
    Rule("ABS", _UNSIGNED, "l"),
    Rule("ABS", "ENTER, CHS, X>Y? -> yes, X<>Y", "yztl"),
    Rule("ABS", "0, X<>Y, X>Y? -> positive, CHS, positive: +", "tl"),
    Rule("ABS", f"{X_TO_LAST}, {_UNSIGNED}"),
    Rule("SIGN", "INT, RDN, LSTX, X<0? -> negative, RDN, 1, -> yes, negative: RDN, -1"),
    Rule("FACT", "X!", assumes=NO_ERROR),
    Rule("FACT", f"X<0? -> bad, FRAC, X!=0? -> bad, RDN, LSTX, X!, -> yes, bad: {FAIL}"),
    Rule(
        "X!",
        "FACT",
        note="X! has become a plain factorial, which gives an error for a fraction or a negative",
        assumes=WHOLE_FACTORIALS,
    ),
    Rule("positive power", f"X<>Y, X<=0? -> bad, X<>Y, Y^X, -> yes, bad: {FAIL}"),
    Rule("positive power", "Y^X", assumes=NO_ERROR),
    Rule("Y^X", "unsigned power", exact=False, assumes=POSITIVE_BASES),
    Rule("Y^X", "positive power", note="Y^X gives an error unless Y is above zero", assumes=POSITIVE_BASES),
    _binary(
        "Y^X",
        "RCL y, X>0? -> plain, X<0? -> negative, RCL x, X<=0? -> bad, 0, -> end, negative: RCL x, FRAC, X=0? -> whole, "
        f"bad: {FAIL}, whole: RCL x, 2, /, FRAC, X=0? -> plain, RCL y, ABS, RCL x, unsigned power, CHS, -> end, "
        "plain: RCL y, ABS, RCL x, unsigned power, end: ENTER",
    ),
    unary_rule(
        "FACT",
        f"RCL x, X<0? -> bad, FRAC, X=0? -> whole, bad: {FAIL}, whole: 1, RCL x, "
        "more: X=0? -> end, *, LSTX, 1, -, -> more, end: RDN",
    ),
    unary_rule("->H", "RCL x, FRAC, 100, *, INT, LSTX, FRAC, .6, /, +, 60, /, RCL x, INT, +"),
    unary_rule("->HMS", "RCL x, FRAC, 60, *, INT, LSTX, FRAC, .6, *, +, 100, /, RCL x, INT, +"),
    Rule("unsigned polar", "->P", "l"),
    Rule("unsigned polar", "->P, STO s, RDN, LSTX, ABS, INT, RDN, RCL s"),
    Rule("->P", "unsigned polar", "l"),
    Rule("->P", "STO s, unsigned polar, STO u, RDN, RCL s, INT, RDN, RCL u"),
    unary_rule("->R", "RCL y, SIN, RCL x, *, STO b, RCL y, COS, RCL x, *", "t z b"),
    unary_rule(
        "->P",
        "RCL x, X>0? -> right, RCL y, X=0? -> axis, SIGN, 0, ACOS, *, RCL x, RCL y, /, ATAN, -, -> angle, "
        "axis: RCL x, SIGN, ACOS, -> angle, right: RCL y, RCL x, /, ATAN, "
        "angle: STO b, RCL x, X^2, RCL y, X^2, +, SQRT",
        "t z b",
    ),
    Rule("10^X", "10, X<>Y, Y^X", "t", exact=False),
    unary_rule("10^X", "10, RCL x, Y^X"),
    *_in_place("LOG", "LN, 10, LN, /"),
    *_in_place("->RAD", "180, /, PI, *"),
    *_in_place("->DEG", "PI, /, 180, *"),
    unary_rule("D%", "RCL x, RCL y, -, RCL y, /, 100, *"),
    unary_rule("%T", "RCL x, RCL y, /, 100, *", exact=True),
    unary_rule("%", "RCL x, RCL y, *, 100, /", exact=True),
    # ln u tells how u = e^x, or u = 1 + x, has been rounded.
    *_in_place(
        "E^X-1",
        "STO d, E^X, STO e, X=0? -> tiny, LN, tiny: RCL d, -, RCL e, *, STO d, RDN, RCL e, 1, -, RCL d, -",
    ),
    *_in_place(
        "LN1+X", "STO d, 1, +, LN, X=0? -> small, LSTX, 1, -, /, RCL d, *, -> end, small: RCL d, +, end: ", "zt"
    ),
    *_in_place("SINH", "E^X, ENTER, 1/X, -, 2, /"),
    *_in_place("COSH", "E^X, ENTER, 1/X, +, 2, /"),
    unary_rule("TANH", f"RCL x, ABS, -2, *, E^X, STO e, 1, X<>Y, -, 1, RCL e, +, /, {_WITH_SIGN_OF_X}"),
    unary_rule("ASINH", f"RCL x, X^2, 1, +, SQRT, RCL x, ABS, +, LN, {_WITH_SIGN_OF_X}"),
    unary_rule("ACOSH", "RCL x, 1, -, SQRT, RCL x, 1, +, SQRT, *, RCL x, +, LN"),
    unary_rule("ATANH", "1, RCL x, +, 1, RCL x, -, /, LN, 2, /"),
    _binary(
        "MOD",
        "RCL x, X=0? -> whole, RCL y, RCL y, RCL x, /, INT, RCL x, *, -, STO m, RCL x, /, X>=0? -> done, "
        "RCL m, RCL x, +, -> end, whole: RCL y, -> end, done: RCL m, end: ENTER",
    ),
    _binary("HMS+", "RCL y, ->H, RCL x, ->H, +, ->HMS"),
    _binary("HMS-", "RCL y, ->H, RCL x, ->H, -, ->HMS"),
    *_choosing("PYX", "RCL x", ""),
    *_choosing("CYX", "RCL y, RCL x, -, LSTX, X<Y? -> fewer, X<>Y, fewer: ENTER", ", STO/ p", ", .5, +, INT"),
    # The generator's product has twenty digits, so it is made from halves of five.
    push_rule(
        "RAN#",
        "RCL seed, 1e5, *, INT, STO h, LSTX, FRAC, 1e5, *, STO g, 15743, *, RCL h, 52261, *, +, 1e5, /, FRAC, STO h, "
        "RCL g, 52261, *, 1017980433, +, 1e10, /, RCL h, 1, -, +, X>=0? -> keep, 1, +, keep: STO seed",
        exact=True,
    ),
    Rule("RCL RAN#", "RCL seed"),
)


def _spread(first: str, second: str, product: str) -> str:
    return f"RCL n, RCL {product}, *, RCL {first}, RCL {second}, *, -"


def _mean(total: str) -> str:
    return f"RCL {total}, STO s, RDN, RCL n, STO/ s, RDN, RCL s"


def _adding(sign: str) -> tuple[Rule, Rule]:
    of_x, of_y = "STO+ Σx, STO s, X^2, STO+ Σxx, RDN", "STO+ Σy, STO* s, ENTER, X^2, STO+ Σyy, RDN"
    sums = f"{of_x}, {of_y}, RCL s, STO+ Σxy, RDN, 1, STO+ n".replace("+", sign)
    name, count = f"SIGMA{sign}", "RDN, RCL n"
    return Rule(name, f"{sums}, {count}", "l", False), Rule(name, f"STO x, {sums}, RDN, RCL x, INT, {count}", "", False)


_XX, _YY, _XY = _spread("Σx", "Σx", "Σxx"), _spread("Σy", "Σy", "Σyy"), _spread("Σx", "Σy", "Σxy")
_DEVIATION = "RCL n, /, RCL n, 1, -, /, SQRT"
_SLOPE = f"{_XX}, STO d, {_XY}, RCL d, /"
_INTERCEPT = f"{_SLOPE}, STO m, RCL Σx, *, RCL Σy, X<>Y, -, RCL n, /"

STATISTICS = (
    *_adding("+"),
    *_adding("-"),
    Rule("CLSIGMA", "STO s, CLX, STO n, STO Σx, STO Σxx, STO Σy, STO Σyy, STO Σxy, RDN, RCL s"),
    Rule("clear sums and stack", "CLSIGMA, CLSTK"),
    Rule("clear sums and stack", "CLSTK, STO n, STO Σx, STO Σxx, STO Σy, STO Σyy, STO Σxy"),
    Rule("RCL SIGMA+", "RCL Σy, RCL Σx"),
    Rule("sums in place", "INT, RDN, RDN, RCL Σy, RCL Σx"),
    Rule("mean of x", "RCL Σx, RCL n, /", "tl"),
    Rule("mean of x", _mean("Σx")),
    Rule("MEAN", f"{_mean('Σy')}, {_mean('Σx')}"),
    *_keeping_last("MEAN", "ENTER, ENTER, mean in place"),
    *_keeping_last("SDEV", "ENTER, ENTER, deviation in place"),
    Rule(
        "SDEV", f"{SAVE}, {_YY}, {_DEVIATION}, STO m, {_XX}, {_DEVIATION}, STO a, {RESTORE}, RCL m, RCL a", exact=False
    ),
    Rule("mean in place", "INT, RDN, RDN, MEAN"),
    Rule("deviation in place", "INT, RDN, RDN, SDEV"),
    push_rule("deviation of x", "RCL Σxx, RCL Σx, X^2, RCL n, /, -, RCL n, 1, -, 1/X, *, ABS, SQRT"),
    push_rule("WMEAN", "RCL Σxy, RCL Σx, /", exact=True),
    push_rule("R", f"{_XX}, STO d, {_YY}, RCL d, *, SQRT, STO d, {_XY}, RCL d, /"),
    Rule("L.R.", f"{SAVE}, {_INTERCEPT}, STO a, {RESTORE}, RCL m, RCL a", exact=False),
    unary_rule("YHAT", f"{_INTERCEPT}, RCL m, RCL x, *, +"),
    Rule("estimate y with r", "YHAT, R, X<>Y"),
)

DISPLAY = (
    *(Rule(f"{notation} r", f"{notation}, DSP r") for notation in ("FIX", "SCI", "ENG")),
    Rule("ENG r", "SCI", note="ENG has become SCI"),
    Rule("SCI r", "SCI", note="SCI takes no count of digits"),
    *(
        Rule(f"{notation} {digits}", f"{notation} 6", note="SCI and ENG show six decimals at most")
        for notation in ("SCI", "ENG")
        for digits in (7, 8, 9)
    ),
    Rule("DSP r", "F? fix-mode -> fix, F? eng-mode -> eng, SCI r, -> yes, eng: ENG r, -> yes, fix: FIX r"),
    Rule("-X-", "PSE"),
    Rule("VIEW X", "PSE", note="VIEW X has become a pause, so the number does not stay on display"),
    Rule("STK", "RUP, PSE, RUP, PSE, RUP, PSE, RUP, PSE"),
    _dropped("SPACE", "SPACE is left out: it only feeds a printer's paper"),
    _dropped("ADV", "ADV is left out: it only feeds a printer's paper"),
    _dropped("BEEP", "BEEP is left out: the machine makes no sound"),
    _dropped("TONE", "TONE is left out: the machine makes no sound"),
    *(_dropped(f"{name} blink", "flag 9 is left out: the display does not blink") for name in ("SF", "CF")),
    *(_dropped(name, "BEG and END are left out: nothing here solves for a payment") for name in ("BEG", "pay at end")),
    *(
        _dropped(f"{name} grouping", "flag 29 is left out: it only groups the digits on display")
        for name in ("SF", "CF")
    ),
    _dropped("SF user-mode", "SF 27 is left out: the machine needs no USER mode"),
)

RULES = (*TESTS, *STACK_MOVES, *REGISTERS, *LOOPS, *FUNCTIONS, *STATISTICS, *DISPLAY)

# Here the pattern is a run of instructions, and the recipe is shorter.
SHORTCUTS = (
    Rule("CHS, CHS", ""),
    Rule("X<>Y, +", "+", "l"),
    Rule("X<>Y, *", "*", "l"),
    Rule("ENTER, *", "X^2", "t"),
    Rule("1, X<>Y, /", "1/X", "t"),
    Rule("ENTER, INT, -", "FRAC", "tl"),
    *(Rule(f"RCL r, {sign}", f"RCL{sign} r", "tl") for sign in "+-*/"),
)
