"""What instructions mean, apart from any machine's spelling or bytes.

An `Op` states each fact once: its shape, its effect on the stack, and the registers, flags and modes that it uses.
`OPS` holds the ops that several machines or the code generator know, and a machine adds its own with `OPS.plus`.
Names in capitals are the HP machines' common spellings. Where machines give one spelling different meanings, the
rarer meaning has a name in lower case.
"""

from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple, NoReturn, TypeVar

T = TypeVar("T")


class Shape(Enum):
    """Ops of one shape are run, compiled and ported by the same code."""

    DIGIT = auto()  # one keystroke of a number
    SIGN = auto()  # CHS: a keystroke while a number is being keyed, otherwise it negates X
    NUMBER = auto()  # a whole number on one line
    PUSH = auto()  # a constant, or LASTx
    SHUFFLE = auto()  # only moves or clears the stack
    UNARY = auto()  # x = f(x)
    BINARY = auto()  # x = f(y, x), dropping the stack
    BINARY_KEEPING_Y = auto()
    CONVERSION = auto()  # y, x = f(y, x)
    STORE = auto()
    RECALL = auto()
    EXCHANGE = auto()
    STORE_ARITHMETIC = auto()  # register = f(register, x)
    RECALL_ARITHMETIC = auto()  # x = f(x, register)
    COMPARE = auto()  # skips a line unless the relation holds
    FLAG = auto()
    FLAG_TEST = auto()  # skips a line unless the flag is in the state asked for
    LOOP = auto()  # counts a register by its own iiiii.fffcc, and skips a line at the limit
    COUNT = auto()  # counts a register by one, and skips a line at zero
    LABEL = auto()
    JUMP = auto()
    CALL = auto()
    RETURN = auto()
    END = auto()  # a return that also closes a program
    STOP = auto()
    PAUSE = auto()
    NOTATION = auto()  # sets the notation, the count of digits, or both
    ANGLE = auto()
    NOTHING = auto()
    OPAQUE = auto()  # has code of its own


FUNCTION_SHAPES = (Shape.UNARY, Shape.BINARY, Shape.BINARY_KEEPING_Y, Shape.CONVERSION)


class Kind(Enum):
    """What an operand stands for."""

    REGISTER = "register"
    MATRIX = "matrix"
    LABEL = "label"
    GLOBAL = "global label"
    LINE = "line"
    FLAG = "flag"
    DIGITS = "digit count"
    NUMBER = "number"  # keystrokes, as text
    TEXT = "text"
    RAW = "bytes"

    __hash__ = object.__hash__  # Enum's own is Python code, and every jump hashes its label


STACK = ("X", "Y", "Z", "T", "L")  # the levels and LASTx, as registers
PLACES = (Kind.LABEL, Kind.GLOBAL, Kind.LINE)  # what a jump can name


class Lift(Enum):
    """How an op depends on the stack lift that it meets."""

    PUSHES = auto()
    IGNORES = auto()
    MAY_HEED = auto()  # in some way of its own


class Stack(NamedTuple):
    """An op's effect on X, Y, Z, T and LASTx, written x, y, z, t and l. By default, it may need all five."""

    after: str = "xyztl"  # where each comes from, if lift is enabled: "-" is a new value, and "0" is zero
    reads: str = "xyztl"  # what the op looks at, beside moving it
    lift: Lift = Lift.IGNORES


def moved(after: str, levels: Iterable[T], new: T, zero: T) -> tuple[T, ...]:
    """X, Y, Z, T and LASTx once they have moved as a `Stack.after` says, whatever stands for their values."""
    sources = dict(zip("xyztl-0", (*levels, new, zero), strict=True))
    return tuple(sources[source] for source in after)


class Use(Enum):
    """Something that an op uses, and that only the instruction or the machine can give a number to."""

    OPERAND = auto()  # the register or flag that the instruction names
    SUMS = auto()  # the statistics registers
    BANKS = auto()  # the registers that P<>S exchanges
    CASH_FLOWS = auto()
    MATRIX_INDEXES = auto()  # the row and the column of an element
    ANY_REGISTER = auto()  # all of them, or those that the program chooses as it runs
    ANY_FLAG = auto()
    ANGLE = auto()
    DISPLAY = auto()  # the notation and the count of digits
    SWITCHES = auto()  # the modes of `Machine.switches`

    __hash__ = object.__hash__


class Fixed(NamedTuple):
    """A register or flag that an op always uses."""

    kind: Kind
    value: int | str


def registers(*addresses: int | str) -> tuple[Fixed, ...]:
    return tuple(Fixed(Kind.REGISTER, address) for address in addresses)


def flags(*numbers: int) -> tuple[Fixed, ...]:
    return tuple(Fixed(Kind.FLAG, number) for number in numbers)


class Uses(NamedTuple):
    """The registers, flags and modes on which an op's result depends, and those that it may change.

    Left out are the flags by which a machine reports errors or lays out its display, since any op may meet them.
    """

    reads: tuple[Use | Fixed, ...] = ()
    writes: tuple[Use | Fixed, ...] = ()

    def includes(self, used: Use) -> bool:
        return used in self.reads or used in self.writes


def reading(*used: Use | Fixed) -> Uses:
    return Uses(reads=used)


def writing(*used: Use | Fixed) -> Uses:
    return Uses(writes=used)


def changing(*used: Use | Fixed) -> Uses:
    return Uses(used, used)


class Op(NamedTuple):
    name: str
    shape: Shape = Shape.OPAQUE
    operand: Kind | None = None
    stack: Stack = Stack(lift=Lift.MAY_HEED)
    uses: Uses = Uses()
    may_skip: bool = False

    # Each of these belongs to one or two shapes.
    arithmetic: str = ""  # the function of storage arithmetic; "+" or "-" for a counter
    relation: str = ""  # of a comparison
    flag_state: bool = True  # that the flag is given, or tested for
    clears_flag: bool = False  # after testing it
    notation: str = ""  # empty if only the count of digits is set
    constant: str = ""  # the number that it brings

    # What the bytes of a line can say beside its meaning.
    long_form: bool = False  # although there is a short one
    assigned_key: int = 0  # of a global label

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def angular(self) -> bool:
        return Use.ANGLE in self.uses.reads

    @property
    def skips_a_line(self) -> bool:
        """Whether it may pass over the next line. A test that jumps does not."""
        return self.may_skip and self.shape is not Shape.JUMP

    @property
    def compares_y(self) -> bool:
        """Whether a comparison is with Y instead of with zero."""
        return "y" in self.stack.reads


class OpTable(dict[str, Op]):
    """Ops by name. Tables, handlers and behaviours name ops through one, so a misspelt name fails on import."""

    def __missing__(self, name: str) -> NoReturn:
        raise KeyError(f"there is no op called {name!r}")

    def plus(self, *ops: Op) -> "OpTable":
        if taken := [op.name for op in ops if op.name in self]:
            raise ValueError(f"there is already an op called {taken[0]!r}")
        return OpTable(self | {op.name: op for op in ops})

    def names(self, *names: str) -> frozenset[str]:
        return frozenset(self[name].name for name in names)

    def keyed(self, by_name: Mapping[str, T]) -> dict[str, T]:
        return {self[name].name: value for name, value in by_name.items()}

    def select(self, *names: str) -> dict[str, Op]:
        return {name: self[name] for name in names}


def each(names: str | Iterable[str], shape: Shape = Shape.OPAQUE, **facts: Any) -> list[Op]:
    """Ops that differ only in name. A single string holds the names with spaces between them."""
    return [Op(name, shape, **facts) for name in (names.split() if isinstance(names, str) else names)]


ALPHA = registers("M", "N", "O", "P")
MONEY = registers("N", "I", "PV", "PMT", "FV")
_SEED = registers("RAN#")

# Effects on the stack.
IGNORES_LIFT, PUSHES = Stack(), Stack(lift=Lift.PUSHES)
UNTOUCHED, _READS_X, _PUSHES_ONE = Stack(reads=""), Stack(reads="x"), Stack("-xyzl", "", Lift.PUSHES)
OF_X, OF_Y_AND_X, OF_PAIR = Stack("-yztx", "x"), Stack("-zttx", "xy"), Stack("--ztx", "xy")
_IN_PLACE = Stack("-yztl", "x")

_READS, _WRITES, _CHANGES = reading(Use.OPERAND), writing(Use.OPERAND), changing(Use.OPERAND)
_SHUFFLES = {"ENTER": "xxyz", "X<>Y": "yxzt", "RDN": "yztx", "RUP": "txyz", "CLX": "0yzt", "CLSTK": "0000"}

_NUMBERS = (
    *each("0 1 2 3 4 5 6 7 8 9 . EEX", Shape.DIGIT, stack=PUSHES),
    Op("CHS", Shape.SIGN, stack=UNTOUCHED),
    Op("number", Shape.NUMBER, Kind.NUMBER, _PUSHES_ONE),
    Op("PI", Shape.PUSH, stack=_PUSHES_ONE, constant="3.141592654"),
    Op("LSTX", Shape.PUSH, stack=Stack("lxyzl", "", Lift.PUSHES)),
    *(Op(name, Shape.SHUFFLE, stack=Stack(f"{sources}l", "")) for name, sources in _SHUFFLES.items()),
    *each("SQRT X^2 1/X LN LOG E^X 10^X E^X-1 LN1+X ABS INT FRAC SIGN FACT X! OCT DEC", Shape.UNARY, stack=OF_X),
    *each("->RAD ->DEG ->H ->HMS SINH COSH TANH ASINH ACOSH ATANH", Shape.UNARY, stack=OF_X),
    *each("SIN COS TAN ASIN ACOS ATAN", Shape.UNARY, stack=OF_X, uses=reading(Use.ANGLE)),
    Op("RND", Shape.UNARY, stack=OF_X, uses=reading(Use.DISPLAY)),
    *each("+ - * / Y^X MOD HMS+ HMS- PYX CYX", Shape.BINARY, stack=OF_Y_AND_X),
    *each("% D% %T", Shape.BINARY_KEEPING_Y, stack=Stack("-yztx", "xy")),
    *each("->P ->R", Shape.CONVERSION, stack=OF_PAIR, uses=reading(Use.ANGLE)),
)

_STORAGE = (
    Op("STO", Shape.STORE, Kind.REGISTER, _READS_X, _WRITES),
    Op("RCL", Shape.RECALL, Kind.REGISTER, _PUSHES_ONE, _READS),
    Op("X<>", Shape.EXCHANGE, Kind.REGISTER, _IN_PLACE, _CHANGES),
    *(Op(f"STO{f}", Shape.STORE_ARITHMETIC, Kind.REGISTER, _READS_X, _CHANGES, arithmetic=f) for f in "+-*/"),
    *(Op(f"RCL{f}", Shape.RECALL_ARITHMETIC, Kind.REGISTER, _IN_PLACE, _READS, arithmetic=f) for f in "+-*/"),
    Op("CLREG", stack=UNTOUCHED, uses=writing(Use.ANY_REGISTER)),
    Op("P<>S", stack=UNTOUCHED, uses=changing(Use.BANKS)),
    Op("RAN#", stack=_PUSHES_ONE, uses=changing(*_SEED)),
    Op("RCL RAN#", stack=_PUSHES_ONE, uses=reading(*_SEED)),
    Op("STO RAN#", stack=_READS_X, uses=writing(*_SEED)),
)

_TESTS = (
    *(
        Op(f"X{relation}{other}?", Shape.COMPARE, stack=Stack(reads=read), may_skip=True, relation=relation)
        for relation in ("=", "!=", "<", "<=", ">", ">=")
        for other, read in (("0", "x"), ("Y", "xy"))
    ),
    Op("SF", Shape.FLAG, Kind.FLAG, UNTOUCHED, _WRITES),
    Op("CF", Shape.FLAG, Kind.FLAG, UNTOUCHED, _WRITES, flag_state=False),
    Op("F?", Shape.FLAG_TEST, Kind.FLAG, UNTOUCHED, _READS, may_skip=True),
    Op("FC?", Shape.FLAG_TEST, Kind.FLAG, UNTOUCHED, _READS, may_skip=True, flag_state=False),
    Op("FS?C", Shape.FLAG_TEST, Kind.FLAG, UNTOUCHED, _CHANGES, may_skip=True, clears_flag=True),
    Op("FC?C", Shape.FLAG_TEST, Kind.FLAG, UNTOUCHED, _CHANGES, may_skip=True, flag_state=False, clears_flag=True),
    Op("ISG", Shape.LOOP, Kind.REGISTER, UNTOUCHED, _CHANGES, may_skip=True, arithmetic="+"),
    Op("DSE", Shape.LOOP, Kind.REGISTER, UNTOUCHED, _CHANGES, may_skip=True, arithmetic="-"),
    Op("ISZ", Shape.COUNT, Kind.REGISTER, UNTOUCHED, _CHANGES, may_skip=True, arithmetic="+"),
    Op("DSZ", Shape.COUNT, Kind.REGISTER, UNTOUCHED, _CHANGES, may_skip=True, arithmetic="-"),
)

_CONTROL = (
    Op("LBL", Shape.LABEL, Kind.LABEL, IGNORES_LIFT),
    Op("GTO", Shape.JUMP, Kind.LABEL, UNTOUCHED),
    Op("GSB", Shape.CALL, Kind.LABEL, IGNORES_LIFT),
    Op("RTN", Shape.RETURN, stack=IGNORES_LIFT),
    Op("END", Shape.END, stack=IGNORES_LIFT),
    Op("R/S", Shape.STOP, stack=IGNORES_LIFT),
    Op("PSE", Shape.PAUSE, stack=IGNORES_LIFT),
    Op("NOP", Shape.NOTHING, stack=UNTOUCHED),
    Op("SOLVE", operand=Kind.LABEL, stack=IGNORES_LIFT, may_skip=True),
    Op("INTEG", operand=Kind.LABEL, stack=IGNORES_LIFT, uses=reading(Use.DISPLAY)),
    Op("top"),  # what line 0 holds
    Op("raw", operand=Kind.RAW),
)

_MODES = (
    *(Op(n, Shape.NOTATION, Kind.DIGITS, UNTOUCHED, writing(Use.DISPLAY), notation=n) for n in ("FIX", "SCI", "ENG")),
    Op("DSP", Shape.NOTATION, Kind.DIGITS, UNTOUCHED, writing(Use.DISPLAY)),
    *each("DEG RAD GRAD", Shape.ANGLE, stack=UNTOUCHED, uses=writing(Use.ANGLE)),
)

_STATISTICS = (
    *each("SIGMA+ SIGMA-", stack=Stack("-yztx", "xy"), uses=changing(Use.SUMS)),
    Op("CLSIGMA", stack=UNTOUCHED, uses=writing(Use.SUMS)),
    Op("clear sums and stack", stack=Stack("0000l", ""), uses=writing(Use.SUMS)),
    *each(("MEAN", "SDEV", "L.R.", "RCL SIGMA+"), stack=Stack("--xyl", "", Lift.PUSHES), uses=reading(Use.SUMS)),
    *each(("R", "WMEAN", "mean of x", "deviation of x"), stack=_PUSHES_ONE, uses=reading(Use.SUMS)),
    *each(("sums in place", "mean in place", "deviation in place"), stack=Stack("--ztx", ""), uses=reading(Use.SUMS)),
    Op("YHAT", stack=OF_X, uses=reading(Use.SUMS)),
    *each(("estimate y with r", "estimate x with r"), stack=Stack("--yzx", "x"), uses=reading(Use.SUMS)),
    Op("SREG", operand=Kind.REGISTER, stack=IGNORES_LIFT),  # moves the sums to start at its operand
)

_FINANCE = (
    *each("N I PV PMT FV", uses=Uses((*MONEY, Use.SWITCHES), MONEY)),
    *each("12* 12/ CLFIN", stack=_READS_X, uses=writing(*MONEY)),
    *each(("RCL 12*", "RCL 12/"), stack=_PUSHES_ONE, uses=reading(*MONEY)),
    *each(("BEG", "pay at end"), uses=writing(Use.SWITCHES)),
)

_OUTPUT = (
    *each("SPACE BEEP ADV", stack=UNTOUCHED),
    Op("-X-", stack=_READS_X),
    Op("STK", stack=IGNORES_LIFT),
    Op("REG", stack=IGNORES_LIFT, uses=reading(Use.ANY_REGISTER)),
    Op("TONE", operand=Kind.DIGITS, stack=UNTOUCHED),
    Op("VIEW", operand=Kind.REGISTER, stack=UNTOUCHED, uses=_READS),
    *each("text append", operand=Kind.TEXT, stack=IGNORES_LIFT, uses=changing(*ALPHA)),
)

_KEYBOARD = (
    *each("SST BST BSP CLPRGM CLPREFIX MEM ON"),
    *each(("switch mode", "program mode", "run mode", "delete line", "self-test")),
    Op("wrong keys", operand=Kind.TEXT),  # which show that error
    Op("USER", uses=changing(Use.SWITCHES)),
    Op("go to line", operand=Kind.LINE),
    Op("label key", operand=Kind.LABEL),
)

OPS = OpTable().plus(*_NUMBERS, *_STORAGE, *_TESTS, *_CONTROL, *_MODES, *_STATISTICS, *_FINANCE, *_OUTPUT, *_KEYBOARD)
