"""Handlers for the ops that have no shape but belong to several machines, and for keyboard commands."""

from decimal import Decimal
from importlib import import_module
from typing import Any

from rpnkit.engine import program_mode, shapes, statistics
from rpnkit.engine.shapes import Cpu, Handler, Handlers, operand_of
from rpnkit.engine.state import Failure
from rpnkit.numeric.arithmetic import seed_digits
from rpnkit.numeric.words import DIGITS, TEN_DIGITS, ZERO, pack
from rpnkit.ops import OPS
from rpnkit.program import Instruction
from rpnkit.target.behaviour import Top

SEED = "RAN#"
_MULTIPLIER, _INCREMENT = 1574352261, 1017980433


def deferred(module: str, name: str) -> Handler:
    """The handler of that name, from a module that is imported when it first runs."""

    def handler(cpu: Any, instruction: Instruction) -> None:
        getattr(import_module(module), name)(cpu, instruction)

    return handler


def clear_registers(cpu: Cpu, instruction: Instruction) -> None:
    registers = cpu.state.registers
    cpu.clock.spend("clear register", len(registers))
    registers.update(dict.fromkeys(registers.keys() - cpu.behaviour.spared_by_clear - {SEED}, ZERO))


def random_number(cpu: Cpu, instruction: Instruction) -> None:
    digits = int(TEN_DIGITS.scaleb(cpu.number(cpu.read(SEED)), DIGITS))
    cpu.write(SEED, _fraction((_MULTIPLIER * digits + _INCREMENT) % 10**DIGITS))
    recall_seed(cpu, instruction)


def recall_seed(cpu: Cpu, instruction: Instruction) -> None:
    cpu.push(cpu.read(SEED))


def store_seed(cpu: Cpu, instruction: Instruction) -> None:
    cpu.write(SEED, _fraction(seed_digits(cpu.number(cpu.state.x))))


def _fraction(digits: int) -> Decimal:
    return TEN_DIGITS.scaleb(Decimal(digits), -DIGITS)


def reach_top(cpu: Cpu, instruction: Instruction) -> None:
    """A running program has come to line 0."""
    cpu.state.entry = None
    if cpu.behaviour.top is Top.RETURN:
        cpu.pop_return()
        cpu.state.lift = True
    else:
        cpu.state.running = False
        cpu.rewind()


def single_step(cpu: Cpu, instruction: Instruction) -> None:
    state = cpu.state
    if state.pc == 0 and cpu.behaviour.top is Top.RETURN:
        state.entry = None
    state.pc = state.pc or cpu.following[0]
    cpu.single_step()


def back_step(cpu: Cpu, instruction: Instruction) -> None:
    line = cpu.state.pc - 1
    cpu.state.pc = line if line >= cpu.following[-1] else len(cpu.lines) - 1


def go_to_line(cpu: Cpu, instruction: Instruction) -> None:
    cpu.state.pc = cpu.find(operand_of(instruction))
    if cpu.behaviour.keyed_jump_forgets_returns:
        cpu.state.returns.clear()


def backspace(cpu: Cpu, instruction: Instruction) -> None:
    state = cpu.state
    state.entry = state.entry and state.entry.backspace(cpu.behaviour.entry)
    if state.entry:
        state.x = state.entry.value
    else:
        state.x, state.lift = ZERO, False


def toggle_user_mode(cpu: Cpu, instruction: Instruction) -> None:
    cpu.state.switches ^= {"USER"}


def toggle_power(cpu: Cpu, instruction: Instruction) -> None:
    cpu.state.off, cpu.state.programming = not cpu.state.off, False
    if cpu.behaviour.program_mode.leaving_rewinds:
        cpu.rewind()


def self_test(cpu: Cpu, instruction: Instruction) -> None:
    """Clear the stack, and light every segment to say that all is well."""
    cpu.shuffle("0000")
    cpu.state.last, cpu.state.returns = ZERO, []
    cpu.rewind()
    raise Failure(" " + "8," * DIGITS)


def show_error(cpu: Cpu, instruction: Instruction) -> None:
    raise Failure(str(operand_of(instruction).value))


def show_mantissa(cpu: Cpu, instruction: Instruction) -> None:
    cpu.show(pack(cpu.state.x).hex()[1 : 1 + DIGITS])


def show_memory(cpu: Cpu, instruction: Instruction) -> None:
    """The lines that are free before the next register goes, and the last register."""
    memory, used = cpu.machine.memory, len(cpu.program.instructions)
    free = memory.free - used if used <= memory.free else (memory.free - used) % memory.block_bytes
    cpu.show(f"P-{free:02} r- {cpu.machine.spell_register(cpu.size - 1) if cpu.size else ''}")


OPERATIONS: Handlers = OPS.keyed(
    {
        **statistics.OPERATIONS,
        **program_mode.OPERATIONS,
        "RND": shapes.round_to_display,
        "CLREG": clear_registers,
        "RAN#": random_number,
        "RCL RAN#": recall_seed,
        "STO RAN#": store_seed,
        "SOLVE": deferred("rpnkit.engine.solver_tasks", "find_root"),
        "INTEG": deferred("rpnkit.engine.solver_tasks", "find_integral"),
        "top": reach_top,
        "label key": shapes.call,
        "SST": single_step,
        "BST": back_step,
        "go to line": go_to_line,
        "CLPRGM": shapes.return_to_caller,
        "BSP": backspace,
        "CLPREFIX": show_mantissa,
        "MEM": show_memory,
        "USER": toggle_user_mode,
        "ON": toggle_power,
        "self-test": self_test,
        "wrong keys": show_error,
    }
)

# These see to number entry and stack lift themselves.
SELF_GOVERNED = OPS.names("SST", "BSP", "top")

# These act at once, where a key would only dismiss an error.
SWITCHES = OPS.names("program mode", "run mode", "ON")
