"""The card reader's functions that stand in for HP-67 instructions. Most are a shared shape with a fixed operand."""

from collections.abc import Callable, Iterable

from rpnkit.engine.shapes import SHAPES
from rpnkit.engine.state import Failure
from rpnkit.machines.hp41.engine import printer
from rpnkit.machines.hp41.engine.processor import Cpu, handles
from rpnkit.numeric.words import ZERO
from rpnkit.ops import OPS, Kind
from rpnkit.program import Address, Instruction, Operand
from rpnkit.target.behaviour import Fault

# Where the HP-67's registers go.
_PRIMARY, _SECONDARY, _LETTERED = range(10), range(10, 20), range(20, 26)
_SUM_OF_X, _SUM_OF_Y, _INDEX = 14, 16, 25


def _line(name: str, value: int | None = None, indirect: bool = False) -> Instruction:
    op = OPS[name]
    return Instruction(op, None if value is None or not op.operand else Operand(op.operand, value, indirect))


_STANDS_FOR = {
    **{f"7DSP{digits}": _line("DSP", digits) for digits in range(10)},
    **{f"7{notation}": _line(notation) for notation in ("FIX", "SCI", "ENG")},
    **{f"7{count}": _line(count, _INDEX) for count in ("ISZ", "DSZ")},
    **{f"7{name}I": _line(name, _INDEX, indirect=True) for name in ("ISZ", "DSZ", "DSP", "GTO", "GSB")},
}


def stand_in(cpu: Cpu, meant: Instruction) -> None:
    """The HP-67's jump backwards by a negative index is not provided."""
    if meant.op.operand is Kind.LABEL and cpu.number(cpu.read(_INDEX)) < 0:
        raise Failure(Fault.NO_LABEL)
    SHAPES[meant.op.shape](cpu, meant)


for name, line in _STANDS_FOR.items():
    handles(name, meant=line)(stand_in)


@handles("7P<>S")
def exchange_banks(cpu: Cpu) -> None:
    registers = cpu.state.registers
    cpu.require(_SECONDARY[-1])
    for primary, secondary in zip(_PRIMARY, _SECONDARY, strict=True):
        registers[primary], registers[secondary] = registers[secondary], registers[primary]


@handles("7CLREG")
def clear_registers(cpu: Cpu) -> None:
    cpu.require(_INDEX)
    cpu.state.registers.update(dict.fromkeys((*_PRIMARY, *_LETTERED), ZERO))


@handles("7RCLS")
def recall_sums(cpu: Cpu) -> None:
    cpu.state.x, cpu.state.y = cpu.read(_SUM_OF_X), cpu.read(_SUM_OF_Y)


def _print_registers(cpu: Cpu) -> None:
    for bank in (_PRIMARY, _LETTERED):
        printer.list_registers(cpu, bank)


@handles("7PRTX", on_paper=printer.print_x, addresses="X")
@handles("7PRSTK", on_paper=printer.print_stack, addresses="TZYX")
@handles("7PRREG", on_paper=_print_registers, addresses=(*_PRIMARY, *_LETTERED))
def print_or_show(cpu: Cpu, on_paper: Callable[[Cpu], None], addresses: Iterable[Address]) -> None:
    """Without a printer to take them, the values go by in the display."""
    values = [cpu.read(address) for address in addresses]
    if cpu.is_printing:
        on_paper(cpu)
    else:
        for value in values:
            cpu.show(cpu.format(value))
