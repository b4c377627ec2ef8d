"""The nulls that editing leaves between the HP-41's lines. They decide how many registers are free, until PACK."""

from itertools import pairwise

from rpnkit.engine.state import Failure
from rpnkit.machines.hp41.engine.processor import Cpu
from rpnkit.numeric.words import WORD_BYTES
from rpnkit.ops import Kind, Shape
from rpnkit.program import Instruction, Operand


def free_registers(cpu: Cpu) -> int:
    """Two assignments of functions to keys share a register."""
    names = cpu.state.assignments.values()
    functions = sum(bool(name) and Operand(Kind.GLOBAL, name) not in cpu.main.labels for name in names)
    used = (sum(_nulls(cpu)) + _bytes_in_lines(cpu)) // WORD_BYTES
    return (cpu.machine.memory.most_registers or 0) + 1 - cpu.size - used - (functions + 1) // 2


def pack(cpu: Cpu) -> None:
    """The firmware passes over memory that has only had its nulls filled."""
    if cpu.state.unpacked:
        cpu.state.nulls, cpu.state.unpacked = [], False


def with_line(cpu: Cpu, at: int, line: Instruction, replaces: bool, past_nulls: bool) -> list[int]:
    """The nulls once that is line `at`. It takes those before the next line, and whole registers if they are too few.

    A number has a null on either side. Raises `Failure`, after packing, if there is no register to take.
    """
    nulls, size, is_number = _nulls(cpu), cpu.machine.code.size, line.op.shape is Shape.NUMBER
    if replaces:
        left = nulls[at + 1] + size(cpu.lines[at]) - size(line)
    else:
        before = nulls[at] * past_nulls + is_number
        left = nulls[at] - before - size(line)
        nulls.insert(at, before)
    registers = max(0, -((left - is_number) // WORD_BYTES))
    if registers and registers > free_registers(cpu):
        pack(cpu)
        cpu.go_to(cpu.state.pc or 1)  # the firmware counts the lines afresh, and so leaves line 00
        raise Failure("TRY AGAIN")
    cpu.state.unpacked |= registers > 0
    nulls[at + 1] = left + registers * WORD_BYTES
    return nulls


def without_lines(cpu: Cpu, lines: range) -> list[int]:
    nulls, cpu.state.unpacked = _nulls(cpu), True
    freed = sum(cpu.machine.code.size(cpu.lines[at]) for at in lines)
    nulls[lines.start : lines.stop + 1] = [sum(nulls[lines.start : lines.stop + 1]) + freed]
    return nulls


def with_nulls(cpu: Cpu, lines: range) -> bytes:
    """Those lines of main memory, as it holds them."""
    nulls = _nulls(cpu)
    return b"".join(bytes(nulls[at]) + cpu.machine.code.encode([cpu.main.lines[at]]) for at in lines)


def _nulls(cpu: Cpu) -> list[int]:
    """How many stand before each line. Packed, they only keep numbers apart, and end .END. with a register."""
    if cpu.state.nulls:
        return list(cpu.state.nulls)
    nulls = [0, *(int(one.op.shape is other.op.shape is Shape.NUMBER) for one, other in pairwise(cpu.main.lines))]
    nulls[-1] = -(sum(nulls) + _bytes_in_lines(cpu)) % WORD_BYTES
    return nulls


def _bytes_in_lines(cpu: Cpu) -> int:
    return sum(map(cpu.machine.code.size, cpu.main.lines[1:]))
