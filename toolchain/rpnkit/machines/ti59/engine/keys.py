"""What each key does. `ACTIONS` is the whole keyboard; `carry_out` is the one way to press a key."""

from collections.abc import Callable
from enum import Enum, auto

from rpnkit.diagnostics import failure
from rpnkit.machines.ti59.engine import flow, library, pending, printer, registers
from rpnkit.machines.ti59.engine.core import Core
from rpnkit.machines.ti59.engine.decoding import Stroke
from rpnkit.machines.ti59.engine.formulas import strokes_of
from rpnkit.machines.ti59.engine.state import FLAGS, Ti59State
from rpnkit.machines.ti59.memory import BLOCK, MOST_REGISTERS
from rpnkit.machines.ti59.steps import USER_KEYS
from rpnkit.numeric.ti59 import arithmetic, logarithms, trigonometry
from rpnkit.numeric.ti59.display import FLOATING, AlgebraicEntry
from rpnkit.numeric.ti59.number import MAX_EXPONENT, ONE, PI, Number, Status, pack, scaled, to_float, units
from rpnkit.numeric.words import Angle

Handler = Callable[[Core, Stroke], None]

FUNCTIONS: dict[str, Callable[[Status, Number], Number]] = {
    "PI": lambda _, x: PI,
    "ABS": lambda _, x: arithmetic.absolute(x),
    "INT": lambda _, x: arithmetic.integer_part(x),
    "INV INT": lambda _, x: arithmetic.fraction_part(x),
    "X^2": arithmetic.square,
    "SQRT": arithmetic.square_root,
    "1/X": arithmetic.reciprocal,
    "LNX": logarithms.ln,
    "INV LNX": logarithms.exp,
    "LOG": logarithms.log,
    "INV LOG": logarithms.antilog,
}
CIRCULAR: dict[str, Callable[[Status, Number, Angle], Number]] = {
    "SIN": trigonometry.sin,
    "COS": trigonometry.cos,
    "TAN": trigonometry.tan,
    "INV SIN": trigonometry.asin,
    "INV COS": trigonometry.acos,
    "INV TAN": trigonometry.atan,
}
COUNTING_OPS = dict.fromkeys(range(20, 30), arithmetic.add) | dict.fromkeys(range(30, 40), arithmetic.subtract)

_ANGLES: dict[str, Angle] = {"DEG": "DEG", "RAD": "RAD", "GRD": "GRAD"}
_ERROR_FLAG = 7


class Takes(Enum):
    """What a key does with the display before it acts."""

    RESULT = auto()  # ends any entry; X then stands as the operand of a waiting operator
    OPERAND = auto()  # X stands as the operand, but an entry goes on
    KEYSTROKE = auto()  # the same, for a key that makes or changes the entry
    NOTHING = auto()


def carry_out(core: Core, stroke: Stroke) -> None:
    state = core.state
    handler, takes = ACTIONS[stroke.name]
    state.inverse = False
    if takes is _RESULT:
        state.settle()
        # Tested here as well as in `check_display`, since a call costs a tenth of a step.
        if state.x[1] == MAX_EXPONENT and stroke.arguments:
            state.check_display()
        handler(core, stroke)
        if state.x[1] == MAX_EXPONENT:
            state.check_display()
    else:
        state.keying = takes is _KEYSTROKE
        if takes is not _NOTHING:
            state.awaits_operand = False
        handler(core, stroke)


_RESULT, _KEYSTROKE, _NOTHING = Takes.RESULT, Takes.KEYSTROKE, Takes.NOTHING  # looking up a member is slow


def _digit(core: Core, stroke: Stroke) -> None:
    state = core.state
    state.entry = state.entry or AlgebraicEntry()
    state.entry.add(stroke.name)


def _change_sign(core: Core, _: Stroke) -> None:
    state = core.state
    if state.entry:
        state.entry.change_sign()
    else:
        state.x, state.sign_turned = arithmetic.negate(state.x), not state.sign_turned


def _exponent(core: Core, stroke: Stroke) -> None:
    state = core.state
    if not state.entry:
        state.settle()
        state.check_display()
    if not stroke.inverse:
        state.entry = state.entry or _displayed(state)
        state.entry.enter_exponent()
    elif state.entry:
        state.entry.leave_exponent()
    state.scientific = not stroke.inverse


def _displayed(state: Ti59State) -> AlgebraicEntry:
    shown = state.reading()
    return AlgebraicEntry(shown.negative, shown.digits, shown.exponent)


def _clear_entry(core: Core, _: Stroke) -> None:
    state = core.state
    state.error = False
    if state.entry:
        state.entry = AlgebraicEntry()


def _clear(core: Core, _: Stroke) -> None:
    state = core.state
    state.entry, state.pending, state.error, state.scientific = AlgebraicEntry(), [], False, False


def _invert(core: Core, stroke: Stroke) -> None:
    core.state.inverse = not stroke.inverse


def _pass(core: Core, stroke: Stroke) -> None:
    core.state.inverse = stroke.inverse


def _label(core: Core, stroke: Stroke) -> None:
    core.state.inverse = stroke.inverse
    core.state.error |= not core.in_program


def _function(core: Core, stroke: Stroke) -> None:
    state, title = core.state, stroke.title
    for _, curve in core.clock.costs.curves(title):
        core.clock.cycles += curve.at(to_float(state.x))
    state.x = CIRCULAR[title](state, state.x, state.angle) if title in CIRCULAR else FUNCTIONS[title](state, state.x)


def _angle(core: Core, stroke: Stroke) -> None:
    core.state.angle = _ANGLES[stroke.name]


def _fix(core: Core, stroke: Stroke) -> None:
    digits = FLOATING if stroke.inverse else core.number(stroke.arguments[0])
    if digits is not None:
        core.state.fix = digits % 10


def _engineering(core: Core, stroke: Stroke) -> None:
    core.state.engineering = not stroke.inverse
    core.state.scientific &= not stroke.inverse


def _set_flag(core: Core, stroke: Stroke) -> None:
    if (flag := core.number(stroke.arguments[0])) is not None:
        core.state.flags[flag % FLAGS] = not stroke.inverse


def _pause(core: Core, _: Stroke) -> None:
    state = core.state
    if not state.entry:
        state.sign_turned = False
        state.check_display()
    core.show(str(state.reading()))


def _evaluate(core: Core, name: str) -> None:
    for stroke in strokes_of(name):
        carry_out(core, stroke)
    flow.return_from_formula(core)


def _formula(core: Core, stroke: Stroke) -> None:
    _evaluate(core, stroke.title)


def _sexagesimal(core: Core, stroke: Stroke) -> None:
    core.state.x = _displayed(core.state).value(core.state)
    _formula(core, stroke)


def _sum_point(core: Core, stroke: Stroke) -> None:
    """Σ+: add the point with y in the display and x in t. Then t goes up by one.

    INV Σ+ adds -y. But while an exponent is being keyed, it is y's power of ten that changes sign.
    """
    state = core.state
    in_exponent = state.entry and state.entry.in_exponent
    state.settle()
    y, x = state.x, state.t
    if stroke.inverse:
        y = (y[0], -y[1]) if in_exponent else arithmetic.negate(y)
    operation = arithmetic.subtract if stroke.inverse else arithmetic.add
    product = arithmetic.multiply(state, y, x)
    terms = (y, arithmetic.square(state, y), ONE, x, arithmetic.square(state, x), product)
    for number, term in enumerate(terms, 1):
        has_sign_of_y = number in (1, 6)
        registers.change(core, core.word_of_register(number), arithmetic.add if has_sign_of_y else operation, term)
    state.t = operation(state, x, ONE)
    state.hir[-2:] = pack(state.t), pack(product)
    _evaluate(core, "N")


def _repartition(core: Core) -> None:
    core.state.registers = min(units(core.state.x, 0) * BLOCK, MOST_REGISTERS)
    core.follow_memory()
    _show_partition(core)


def _show_partition(core: Core) -> None:
    core.state.x = scaled((len(core.steps.codes) - 1) * 100 + max(core.state.registers - 1, 0), -2)


def _special_operation(core: Core, stroke: Stroke) -> None:
    state, number = core.state, core.number(stroke.arguments[0])
    core.clock.spend("OP count" if number in COUNTING_OPS else f"OP {number}")
    if number in (0, 1, 2, 3, 4, 5, 7):
        state.x = arithmetic.integer_part(state.x)
    match number:
        case 0:
            state.hir[printer.BUFFER] = 0, 0, 0, 0
        case 1 | 2 | 3 | 4:
            state.hir[printer.BUFFER.start + number - 1] = printer.quarter_of(state)
        case 10:
            state.x = arithmetic.sign(state.x)
        case 11 | 12 | 13 | 14 | 15:
            _evaluate(core, f"OP {number}")
        case 18 | 19:
            if state.error == (number == 19):
                state.flags[_ERROR_FLAG] = not stroke.inverse
        case int() if number in COUNTING_OPS:
            registers.change(core, core.word_of_register(number % 10), COUNTING_OPS[number], ONE)
        case int() if number in _SERVICES:
            _SERVICES[number](core)
        case _:
            state.error = True


_SERVICES = {
    5: printer.print_buffer,
    6: printer.print_tagged,
    7: printer.plot,
    8: printer.list_labels,
    9: library.download,
    16: _show_partition,
    17: _repartition,
}


def _list(core: Core, stroke: Stroke) -> None:
    (printer.list_registers if stroke.inverse else printer.list_steps)(core)


def _card(core: Core, _: Stroke) -> None:
    core.state.running = False
    raise failure("WRT waits for a magnetic card, and there is no card reader", fix="write cards with rpnasm -f card")


def _editing_key(core: Core, stroke: Stroke) -> None:
    core.state.running = False
    raise failure(f"code {stroke.key.code:02X} is the editing key {stroke.key.printed}, which rpnkit does not run")


_HANDLERS: dict[Takes, dict[str, Handler]] = {
    Takes.KEYSTROKE: {
        **dict.fromkeys("0123456789.", _digit),
        "+/-": _change_sign,
        "EE": _exponent,
        "CE": _clear_entry,
        **dict.fromkeys(("CLR", "CLR'"), _clear),
    },
    Takes.NOTHING: {
        **dict.fromkeys((*pending.OPERATORS, *"()="), lambda core, stroke: pending.take(core.state, stroke.title)),
        **dict.fromkeys(("INV", "INV'"), _invert),
        **dict.fromkeys(("NOP", "IND"), _pass),
        "R/S": flow.run_or_stop,
        "PAU": _pause,
    },
    Takes.OPERAND: {
        **dict.fromkeys(USER_KEYS, flow.call_or_return),  # unlike SBR [keyed-digits-run-into-program]
        **dict.fromkeys(_ANGLES, _angle),
        "SIGMA+": _sum_point,
        "LBL": _label,
        "RST": flow.reset,
        "ADV": lambda core, _: core.put_on_tape(""),
        "WRT": _card,
    },
    Takes.RESULT: {
        # Functions
        **dict.fromkeys((*FUNCTIONS, *CIRCULAR), _function),
        "P/R": _formula,
        "MEAN": _formula,
        "DMS": _sexagesimal,
        "OP": _special_operation,
        # Modes
        "FIX": _fix,
        "ENG": _engineering,
        "STF": _set_flag,
        # Memory
        **dict.fromkeys(registers.ARITHMETIC, registers.store_arithmetic),
        "STO": registers.store,
        "RCL": registers.recall,
        "EXC": registers.exchange,
        "X<>T": registers.exchange_t,
        "CMS": registers.clear_registers,
        "CP": registers.clear_program,
        "HIR": registers.hir,
        # Flow
        **dict.fromkeys(("SBR", "RTN"), flow.call_or_return),
        "GTO": flow.go_to,
        **dict.fromkeys(("EQ", "GE"), flow.compare),
        "IFF": flow.if_flag,
        "DSZ": flow.count_down,
        "PGM": library.choose,
        # Output
        "PRT": lambda core, _: core.put_on_tape(printer.number_field(core.state)),
        "LST": _list,
        "": _editing_key,
    },
}
ACTIONS = {name: (handler, takes) for takes, handlers in _HANDLERS.items() for name, handler in handlers.items()}
