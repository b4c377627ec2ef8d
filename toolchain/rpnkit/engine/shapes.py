"""A handler for each shape of instruction. Compiled code must give the same results as these."""

import operator
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any, cast

from rpnkit.engine.processor import Processor
from rpnkit.engine.state import Failure
from rpnkit.numeric.arithmetic import count_loop
from rpnkit.numeric.display import round_as_shown
from rpnkit.numeric.entry import Entry, EntryRules
from rpnkit.numeric.words import MAX_EXPONENT, ONE, ZERO, Angle, clamp, overflows
from rpnkit.ops import Shape
from rpnkit.program import Instruction, Operand
from rpnkit.target.behaviour import Fault

Cpu = Processor[Any]
Handler = Callable[[Any, Instruction], None]
Handlers = dict[str, Handler]  # by the name of an op

RELATIONS: Mapping[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
MOST_DIGITS = 9


def operand_of(instruction: Instruction) -> Operand:
    assert instruction.operand is not None
    return instruction.operand


# Numbers


def key_digit(cpu: Cpu, instruction: Instruction) -> None:
    state, key, rules = cpu.state, instruction.op.name, cpu.behaviour.entry
    if state.entry is None or state.entry.ended_by(key, rules):
        cpu.push(ZERO)
        state.entry = Entry()
        cpu.clock.spend("new number", state.running)
    if cpu.behaviour.entry_flag is not None and not state.running:
        cpu.set_flag(cpu.behaviour.entry_flag, True)
    _extend_entry(cpu, key)


def change_sign(cpu: Cpu, instruction: Instruction) -> None:
    state, behaviour = cpu.state, cpu.behaviour
    if state.entry is not None:
        _extend_entry(cpu, "CHS")
        cpu.clock.spend("sign of entry", state.running)
        return
    x = cpu.number(state.x)
    if x or behaviour.entry.signed_zero:
        state.x = x.copy_negate()
    if behaviour.lift_after("CHS") and (x or not behaviour.sign_of_zero_leaves_lift):
        state.lift = True


def _extend_entry(cpu: Cpu, key: str) -> None:
    state = cpu.state
    state.entry = state.entry.press(key, cpu.behaviour.entry)
    state.x = value = state.entry.value
    if abs(value.adjusted()) > MAX_EXPONENT:
        state.x, state.entry = clamp(value), None
        if overflows(value) and cpu.behaviour.entry_overflows:
            cpu.overflow()


def push_number(cpu: Cpu, instruction: Instruction) -> None:
    cpu.push(number_in(instruction, cpu.behaviour.entry))


@lru_cache(maxsize=1024)
def number_in(line: Instruction, rules: EntryRules) -> Decimal:
    return clamp(Entry.of_line(str(operand_of(line).value), rules).value)


def push(cpu: Cpu, instruction: Instruction) -> None:
    constant = instruction.op.constant
    cpu.push(Decimal(constant) if constant else cpu.state.last)


def shuffle(cpu: Cpu, instruction: Instruction) -> None:
    cpu.shuffle(instruction.op.stack.after[:4])


# Functions


def unary(cpu: Cpu, instruction: Instruction) -> None:
    op, state = instruction.op, cpu.state
    function, x = cpu.family.functions[op.name], cpu.number(state.x)
    result = function(x, state.angle) if op.angular else function(x)
    cpu.replace_x(clamp(result) if op.name in cpu.behaviour.never_overflow else cpu.fit(result))


def round_to_display(cpu: Cpu, instruction: Instruction) -> None:
    state = cpu.state
    cpu.replace_x(cpu.fit(round_as_shown(cpu.number(state.x), state.notation, max(state.digits, 0), cpu.style)))


def binary(cpu: Cpu, instruction: Instruction) -> None:
    cpu.drop(_of_y_and_x(cpu, instruction.op.name))


def binary_keeping_y(cpu: Cpu, instruction: Instruction) -> None:
    cpu.replace_x(_of_y_and_x(cpu, instruction.op.name))


def _of_y_and_x(cpu: Cpu, function: str) -> Decimal:
    return cpu.fit(cpu.family.functions[function](cpu.number(cpu.state.y), cpu.number(cpu.state.x)))


def convert(cpu: Cpu, instruction: Instruction) -> None:
    state = cpu.state
    y, x = cpu.family.conversions[instruction.op.name](cpu.number(state.y), cpu.number(state.x), state.angle)
    cpu.replace_xy(cpu.fit(y), cpu.fit(x))
    if cpu.behaviour.polar_saves_size and instruction.op.name == "->P":
        state.last = state.last.copy_abs()


# Registers


def store(cpu: Cpu, instruction: Instruction) -> None:
    cpu.write(cpu.address(operand_of(instruction)), cpu.state.x)


def recall(cpu: Cpu, instruction: Instruction) -> None:
    cpu.push(cpu.read(cpu.address(operand_of(instruction))))


def exchange(cpu: Cpu, instruction: Instruction) -> None:
    address = cpu.address(operand_of(instruction))
    held = cpu.read(address)
    cpu.write(address, cpu.state.x)
    cpu.state.x = held


def store_arithmetic(cpu: Cpu, instruction: Instruction) -> None:
    address = cpu.address(operand_of(instruction))
    function = cpu.family.functions[instruction.op.arithmetic]
    cpu.write_result(address, function(cpu.number(cpu.read(address)), cpu.number(cpu.state.x)))


def recall_arithmetic(cpu: Cpu, instruction: Instruction) -> None:
    held = cpu.number(cpu.read(cpu.address(operand_of(instruction))))
    cpu.state.x = cpu.fit(cpu.family.functions[instruction.op.arithmetic](cpu.number(cpu.state.x), held))


# Tests and flags


def compare(cpu: Cpu, instruction: Instruction) -> None:
    other = cpu.number(cpu.state.y) if instruction.op.compares_y else ZERO
    cpu.decide(RELATIONS[instruction.op.relation](cpu.number(cpu.state.x), other))


def change_flag(cpu: Cpu, instruction: Instruction) -> None:
    cpu.set_flag(cpu.index(operand_of(instruction)), instruction.op.flag_state)


def test_flag(cpu: Cpu, instruction: Instruction) -> None:
    number, op = cpu.index(operand_of(instruction)), instruction.op
    holds = cpu.flag(number) == op.flag_state
    if op.clears_flag:
        cpu.set_flag(number, False)
    cpu.decide(holds)


def loop(cpu: Cpu, instruction: Instruction) -> None:
    address = cpu.address(operand_of(instruction))
    up = instruction.op.arithmetic == "+"
    control, finished = count_loop(cpu.number(cpu.read(address)), up, cpu.behaviour.loop_rounds)
    cpu.write(address, control)
    if finished:
        cpu.skip()


def count(cpu: Cpu, instruction: Instruction) -> None:
    address = cpu.address(operand_of(instruction))
    counter = cpu.family.functions[instruction.op.arithmetic](cpu.number(cpu.read(address)), ONE)
    cpu.write(address, counter)
    if counter.copy_abs() < ONE:
        cpu.skip()


# Program flow. From the keyboard these only prepare a run, or start one.


def jump(cpu: Cpu, instruction: Instruction) -> None:
    state = cpu.state
    state.pc = cpu.target(operand_of(instruction))
    if cpu.current is None and cpu.behaviour.keyed_jump_forgets_returns:
        state.returns.clear()


def call(cpu: Cpu, instruction: Instruction) -> None:
    state, operand = cpu.state, operand_of(instruction)
    line = cpu.target(operand)
    if cpu.current is None:
        state.returns.clear()
        state.pc = line
        cpu.start()
        return
    if cpu.behaviour.call_to_line_returns or not _names_a_line(cpu, operand):
        cpu.push_return(state.pc)
    state.pc = line


def _names_a_line(cpu: Cpu, operand: Operand) -> bool:
    return operand.indirect and isinstance(index := cpu.read(str(operand.value)), Decimal) and index < 0


def return_to_caller(cpu: Cpu, instruction: Instruction) -> None:
    if cpu.current is None:
        cpu.state.returns.clear()
        cpu.rewind()
    else:
        cpu.pop_return()


def stop(cpu: Cpu, instruction: Instruction) -> None:
    cpu.state.running = False


def pause(cpu: Cpu, instruction: Instruction) -> None:
    if cpu.state.running or cpu.behaviour.pauses_when_stopped:
        cpu.show(cpu.display)


# Modes


def set_notation(cpu: Cpu, instruction: Instruction) -> None:
    state, operand = cpu.state, instruction.operand
    if operand:
        state.digits = _digits_through(cpu, operand) if operand.indirect else cpu.index(operand)
    state.notation = instruction.op.notation or state.notation


def _digits_through(cpu: Cpu, operand: Operand) -> int:
    digits, most = cpu.index(operand), cpu.behaviour.most_digits_from_index
    if most is None:
        return max(-6, -digits) if cpu.held_in(operand) < 0 else min(digits, MOST_DIGITS)
    if digits > most:
        raise Failure(Fault.DOMAIN)
    return digits


def set_angle(cpu: Cpu, instruction: Instruction) -> None:
    cpu.state.angle = cast(Angle, instruction.op.name)


def nothing(cpu: Cpu, instruction: Instruction) -> None:
    pass


SHAPES: Mapping[Shape, Handler] = {
    Shape.DIGIT: key_digit,
    Shape.SIGN: change_sign,
    Shape.NUMBER: push_number,
    Shape.PUSH: push,
    Shape.SHUFFLE: shuffle,
    Shape.UNARY: unary,
    Shape.BINARY: binary,
    Shape.BINARY_KEEPING_Y: binary_keeping_y,
    Shape.CONVERSION: convert,
    Shape.STORE: store,
    Shape.RECALL: recall,
    Shape.EXCHANGE: exchange,
    Shape.STORE_ARITHMETIC: store_arithmetic,
    Shape.RECALL_ARITHMETIC: recall_arithmetic,
    Shape.COMPARE: compare,
    Shape.FLAG: change_flag,
    Shape.FLAG_TEST: test_flag,
    Shape.LOOP: loop,
    Shape.COUNT: count,
    Shape.LABEL: nothing,
    Shape.JUMP: jump,
    Shape.CALL: call,
    Shape.RETURN: return_to_caller,
    Shape.END: return_to_caller,
    Shape.STOP: stop,
    Shape.PAUSE: pause,
    Shape.NOTATION: set_notation,
    Shape.ANGLE: set_angle,
    Shape.NOTHING: nothing,
}
