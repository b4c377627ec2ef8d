"""The code for each of the TI-59's keys, for numbers in range and for registers and labels that exist.

A key that branches returns the condition on which it jumps to its last argument.
"""

from collections.abc import Callable, Mapping, Set
from typing import cast

from rpnkit.engine.jit import Start
from rpnkit.engine.jit.compiled import Unusual
from rpnkit.engine.jit.function import FunctionWriter
from rpnkit.engine.jit.path import SharedNames, Sort, Term
from rpnkit.machines.ti59.engine import flow
from rpnkit.machines.ti59.engine.core import Core
from rpnkit.machines.ti59.engine.decoding import Argument, Stroke, instruction_at
from rpnkit.machines.ti59.engine.keys import ACTIONS, CIRCULAR, COUNTING_OPS, FUNCTIONS, Takes
from rpnkit.machines.ti59.engine.registers import ARITHMETIC
from rpnkit.machines.ti59.engine.state import FLAGS
from rpnkit.machines.ti59.engine.tracing import TRACE_FLAG
from rpnkit.machines.ti59.jit.path import GLOBALS, AlgebraicPath, Registers
from rpnkit.machines.ti59.steps import USER_KEYS
from rpnkit.numeric.ti59 import arithmetic
from rpnkit.numeric.ti59.number import ONE

Code = Callable[[AlgebraicPath, Stroke], str | None]

_BRANCHES = ("GTO", "SBR", "EQ", "GE", "IFF", "DSZ", *USER_KEYS)


class AlgebraicFunction(FunctionWriter[AlgebraicPath]):
    def __init__(self, core: Core, lines: Set[int], surprises: Set[int]) -> None:
        self.core = core
        strokes = (instruction_at(core.steps.codes, line, inverse=False) for line in lines)
        targets = (stroke.target for stroke in strokes if stroke and stroke.name in _BRANCHES)
        joins = {0, *core.steps.labels.values(), *(target.value for target in targets if not target.is_label)}
        super().__init__(SharedNames(GLOBALS, surprises, Registers(core.state).fractional()), lines, joins)

    def begin(self, start: Start) -> AlgebraicPath:
        return AlgebraicPath(self.unit, self.core, *start)

    def take_line(self, path: AlgebraicPath) -> bool:
        """As `carry_out`. What turns out to be unusual as it is compiled gives way every time."""
        stroke = instruction_at(self.core.steps.codes, path.line, path.inverse)
        try:
            if not stroke or stroke.name not in CODE:
                raise Unusual
            returns = stroke.is_return
            destination = None if returns else self._destination(stroke)
            (_, takes), path.inverse = ACTIONS[stroke.name], False
            if takes is Takes.RESULT:
                path.settle()
            else:
                path.keying = takes is Takes.KEYSTROKE
                path.awaits_operand &= takes is Takes.NOTHING
            after, condition = path.line + stroke.size, None if returns else CODE[stroke.name](path, stroke)
        except Unusual:
            path.emit("raise Unusual")
            return False
        path.steps += 1
        path.cycles += stroke.cycles(path.costs)
        path.line, path.just_passed = after, not returns
        if returns:
            self.return_to_caller(path)
        elif destination:
            jumping = path.branch(f"not ({condition})" if stroke.inverse else condition) if condition else path
            jumping.line, jumping.just_passed = destination[0], False
            jumping.cycles += destination[1]
            if condition:
                self.follow(jumping)
        return not returns

    def _destination(self, stroke: Stroke) -> tuple[int, int] | None:
        """Where a key may jump to, and the cycles that finding it takes."""
        if stroke.name == "RST":
            return 0, 0
        if stroke.name not in _BRANCHES:
            return None
        target = stroke.target
        address = self.core.steps.labels.get(target.value) if target.is_label else target.value
        if target.indirect or address is None or address >= len(self.core.steps.codes):
            raise Unusual
        return address, flow.jump_cycles(self.core.clock.costs, target, address)


def as_stepped(path: AlgebraicPath, stroke: Stroke) -> None:
    handler, _ = ACTIONS[stroke.name]
    handler(cast(Core, path), stroke)


def change_sign(path: AlgebraicPath, stroke: Stroke) -> None:
    if path.entry:
        path.entry.change_sign()
        return
    (x,) = path.numbers(path.x)
    path.stack["x"] = path.assign(f"-{x}" if x.sort is Sort.INT else f"-{x}[0], {x}[1]", x.sort)
    path.sign_turned = not path.sign_turned


_OF_AN_INT = {"ABS": "abs({})", "INT": "{}", "INV INT": "0"}


def function(path: AlgebraicPath, stroke: Stroke) -> None:
    title, curves = stroke.title, path.costs.curves(stroke.title)
    (x,) = path.numbers(path.x, whole=title in (*_OF_AN_INT, "X^2"))
    if x.sort is Sort.INT and title in _OF_AN_INT:
        path.stack["x"] = path.assign(_OF_AN_INT[title].format(x), Sort.INT)
    else:
        path.stack["x"] = path.apply(FUNCTIONS.get(title) or CIRCULAR[title], x, angular=title in CIRCULAR)
    for _, curve in curves:
        path.spend_by(curve, path.derive(f"to_float({path.full(x)})", Sort.FLOAT))


# Registers


def store(path: AlgebraicPath, stroke: Stroke) -> None:
    path.write(path.register(stroke.arguments[0]), path.x)


def recall(path: AlgebraicPath, stroke: Stroke) -> None:
    path.stack["x"] = path.read(path.register(stroke.arguments[0]))


def exchange(path: AlgebraicPath, stroke: Stroke) -> None:
    register = path.register(stroke.arguments[0])
    held = path.read(register)
    path.write(register, path.x)
    path.stack["x"] = held


def store_arithmetic(path: AlgebraicPath, stroke: Stroke) -> None:
    _change(path, stroke.arguments[0], ARITHMETIC[stroke.title], path.x)


def _change(path: AlgebraicPath, argument: Argument, operation: object, by: Term) -> None:
    register = path.register(argument)
    path.write(register, path.apply(operation, path.read(register), by))


def special_operation(path: AlgebraicPath, stroke: Stroke) -> None:
    if (number := path.number(stroke.arguments[0])) not in COUNTING_OPS:
        raise Unusual
    _change(path, Argument(number % 10), COUNTING_OPS[number], path.term(ONE))
    path.cycles += path.costs["OP count"]


def exchange_t(path: AlgebraicPath, stroke: Stroke) -> None:
    path.stack.update(x=path.stack["t"], t=path.x)


def clear_t(path: AlgebraicPath, stroke: Stroke) -> None:
    path.stack["t"] = path.term()


# Flags, tests and jumps


def set_flag(path: AlgebraicPath, stroke: Stroke) -> None:
    if (flag := path.number(stroke.arguments[0]) % FLAGS) == TRACE_FLAG:
        raise Unusual
    path.emit(f"state.flags[{flag}] = {not stroke.inverse}")


def if_flag(path: AlgebraicPath, stroke: Stroke) -> str:
    return f"state.flags[{path.number(stroke.arguments[0]) % FLAGS}]"


def compare(path: AlgebraicPath, stroke: Stroke) -> str:
    x, t = path.numbers(path.x, path.stack["t"])
    if x.sort is t.sort is Sort.INT:
        return f"{x} {'==' if stroke.name == 'EQ' else '>='} {t}"
    pair = path.full(x), path.full(t)
    return " == ".join(pair) if stroke.name == "EQ" else f"{path.unit.name(arithmetic.at_least)}({', '.join(pair)})"


def count_down(path: AlgebraicPath, stroke: Stroke) -> str:
    register = path.register(stroke.arguments[0])
    count = path.read(register)
    if count.sort is Sort.INT:
        count = path.assign(f"{count} - 1 if {count} > 0 else {count} + ({count} < 0)", Sort.INT)
    else:
        count = path.apply(flow.counted_down, count)
    path.write(register, count)
    return count.name if count.sort is Sort.INT else f"{count}[0]"


def call(path: AlgebraicPath, stroke: Stroke) -> None:
    path.emit(f"if len(returns) < {flow.RETURN_DEPTH}: returns.append({path.line + stroke.size})")


def reset(path: AlgebraicPath, stroke: Stroke) -> None:
    path.emit(f"returns.clear(); state.selected = 0; state.flags = [False] * {FLAGS}")


def nothing(path: AlgebraicPath, stroke: Stroke) -> None:
    pass


_KNOWN_BEFOREHAND = "0 1 2 3 4 5 6 7 8 9 . EE CE CLR CLR' INV INV' NOP LBL + - * / Y^X ( ) = DEG RAD GRD FIX"

CODE: Mapping[str, Code] = {
    **dict.fromkeys(_KNOWN_BEFOREHAND.split(), as_stepped),
    **dict.fromkeys((*FUNCTIONS, *CIRCULAR), function),
    **dict.fromkeys(("SBR", *USER_KEYS), call),
    **dict.fromkeys(("GTO", "RTN"), nothing),
    **dict.fromkeys(("EQ", "GE"), compare),
    "+/-": change_sign,
    "STO": store,
    "RCL": recall,
    "EXC": exchange,
    **dict.fromkeys(ARITHMETIC, store_arithmetic),
    "OP": special_operation,
    "X<>T": exchange_t,
    "CP": clear_t,
    "STF": set_flag,
    "IFF": if_flag,
    "DSZ": count_down,
    "RST": reset,
}
