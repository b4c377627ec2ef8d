"""The code for each shape of instruction: `engine.shapes` again, for numbers in range and registers that exist.

A test returns the condition on which it skips a line. Where the program goes next is the business of `flow`.
"""

from collections.abc import Callable, Mapping
from decimal import Decimal

from rpnkit.engine.jit.path import Sort
from rpnkit.engine.jit.rpn.arithmetic import alike, apply, convert
from rpnkit.engine.jit.rpn.path import StackPath
from rpnkit.engine.shapes import number_in, operand_of
from rpnkit.numeric.entry import Entry
from rpnkit.numeric.words import MAX_EXPONENT, ONE, ZERO, clamp
from rpnkit.ops import OF_X, Shape
from rpnkit.program import Instruction

_OPPOSITES = {"=": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


# Numbers


def key_digit(path: StackPath, instruction: Instruction) -> None:
    key = instruction.op.name
    if path.entry is None or path.entry.ended_by(key, path.behaviour.entry):
        path.push(path.term(ZERO))
        path.entry = Entry()
        path.cycles += path.costs["new number"]
    _extend_entry(path, path.entry, key)


def change_sign(path: StackPath, instruction: Instruction) -> None:
    if path.entry is not None:
        _extend_entry(path, path.entry, "CHS")
        path.cycles += path.costs["sign of entry"]
        return
    behaviour, (x,) = path.behaviour, path.numbers(path.x)
    if behaviour.entry.signed_zero or (behaviour.sign_of_zero_leaves_lift and not path.lift):
        path.give_way_if(f"not {x}")
    path.stack["x"] = path.assign(f"-{x}", x.sort)
    path.lift = behaviour.lift_after("CHS") or path.lift


def _extend_entry(path: StackPath, entry: Entry, key: str) -> None:
    path.entry = entry.press(key, path.behaviour.entry)
    value = path.entry.value
    if abs(value.adjusted()) > MAX_EXPONENT or (value.is_signed() and not value):
        path.emit("raise Unusual")
    path.stack["x"] = path.term(clamp(value))


def push_number(path: StackPath, instruction: Instruction) -> None:
    path.push(path.term(number_in(instruction, path.behaviour.entry)))


def push(path: StackPath, instruction: Instruction) -> None:
    constant = instruction.op.constant
    path.push(path.term(Decimal(constant)) if constant else path.stack["last"])


def shuffle(path: StackPath, instruction: Instruction) -> None:
    path.move(instruction.op.stack.after)


# Functions


def function(path: StackPath, instruction: Instruction) -> None:
    op = instruction.op
    operands = (path.stack[level] for level in reversed(op.stack.reads))
    path.move(op.stack.after, apply(path, op.name, *operands, angular=op.angular))


def conversion(path: StackPath, instruction: Instruction) -> None:
    path.stack["y"], x = convert(path, instruction.op, path.y, path.x)
    if path.behaviour.polar_saves_size and instruction.op.name == "->P":
        path.stack["x"] = apply(path, "ABS", path.x)
    path.move(OF_X.after, x)


# Registers


def store(path: StackPath, instruction: Instruction) -> None:
    path.write(path.register(operand_of(instruction)), path.x)


def recall(path: StackPath, instruction: Instruction) -> None:
    path.push(path.read(path.register(operand_of(instruction))))


def exchange(path: StackPath, instruction: Instruction) -> None:
    register = path.register(operand_of(instruction))
    held = path.read(register)
    path.write(register, path.x)
    path.stack["x"] = held


def store_arithmetic(path: StackPath, instruction: Instruction) -> None:
    register = path.register(operand_of(instruction))
    path.write(register, apply(path, instruction.op.arithmetic, path.read(register), path.x))


def recall_arithmetic(path: StackPath, instruction: Instruction) -> None:
    held = path.read(path.register(operand_of(instruction)))
    path.stack["x"] = apply(path, instruction.op.arithmetic, path.x, held)


# Tests and flags


def compare(path: StackPath, instruction: Instruction) -> str:
    x, other = alike(path, path.numbers(path.x, path.y if instruction.op.compares_y else path.term(ZERO)))
    return f"{x} {_OPPOSITES[instruction.op.relation]} {other}"


def change_flag(path: StackPath, instruction: Instruction) -> None:
    path.emit(f"state.flags.{'add' if instruction.op.flag_state else 'discard'}({_argument(instruction)})")


def test_flag(path: StackPath, instruction: Instruction) -> str:
    number, op = _argument(instruction), instruction.op
    fails = path.assign(f"{number} {'not in' if op.flag_state else 'in'} state.flags")
    if op.clears_flag:
        path.emit(f"state.flags.discard({number})")
    return fails.name


def loop(path: StackPath, instruction: Instruction) -> str:
    """A whole control number has a limit of 0 and a step of 1."""
    register, up = path.register(operand_of(instruction)), instruction.op.arithmetic == "+"
    control = path.read(register)
    if control.sort is Sort.INT:  # unchecked, as no budget is long enough to count from small to eleven digits
        stepped = path.assign(f"{control} {'+' if up else '-'} 1", Sort.INT)
        finished = f"{stepped} {'>' if up else '<='} 0"
    else:
        stepped, finished = path.local(Sort.NUMBER), "finished"
        path.emit(f"{stepped}, {finished} = count_on({control}, {up}, {path.behaviour.loop_rounds})")
    path.write(register, stepped)
    return finished


def count(path: StackPath, instruction: Instruction) -> str:
    register = path.register(operand_of(instruction))
    counter = apply(path, instruction.op.arithmetic, path.read(register), path.term(ONE))
    path.write(register, counter)
    return f"-1 < {counter} < 1"


# Modes


def set_notation(path: StackPath, instruction: Instruction) -> None:
    if instruction.operand:
        path.emit(f"state.digits = {_argument(instruction)}")
    if instruction.op.notation:
        path.emit(f"state.notation = {path.unit.name(instruction.op.notation)}")


def set_angle(path: StackPath, instruction: Instruction) -> None:
    path.emit(f"state.angle = {path.unit.name(instruction.op.name)}")


def nothing(path: StackPath, instruction: Instruction) -> None:
    pass


def _argument(instruction: Instruction) -> int:
    return int(operand_of(instruction).value)


SHAPES: Mapping[Shape, Callable[[StackPath, Instruction], str | None]] = {
    Shape.DIGIT: key_digit,
    Shape.SIGN: change_sign,
    Shape.NUMBER: push_number,
    Shape.PUSH: push,
    Shape.SHUFFLE: shuffle,
    **dict.fromkeys((Shape.UNARY, Shape.BINARY, Shape.BINARY_KEEPING_Y), function),
    Shape.CONVERSION: conversion,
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
    Shape.NOTATION: set_notation,
    Shape.ANGLE: set_angle,
    **dict.fromkeys((Shape.LABEL, Shape.NOTHING, Shape.JUMP, Shape.CALL, Shape.RETURN, Shape.END), nothing),
}
