"""The HP-41's ports: plugging in, and finding a program or function by its name or its XROM number."""

from typing import NamedTuple

from rpnkit.diagnostics import failure
from rpnkit.engine.shapes import Handler, operand_of
from rpnkit.engine.state import Failure
from rpnkit.machines.hp41 import table
from rpnkit.machines.hp41.engine.processor import Cpu
from rpnkit.machines.hp41.flags import IGNORE_ERROR, PRINTER_ENABLED, PRINTER_PRESENT
from rpnkit.machines.hp41.modules import PRINTER_ROM, TIME_ROM, line_for
from rpnkit.ops import Kind, Shape
from rpnkit.program import Instruction, Module, ModuleEntry, Operand
from rpnkit.target.behaviour import Fault

_PAGES = 8  # two in each of four ports
_PRINTERS_OTHER_NAMES = {"LIST": 7, "PRAXIS": 9, "PRP": 13, "PRPLOT": 14, "PRPLOTP": 15}  # its programs and commands


class PluggedEntry(NamedTuple):
    module: int  # from 1; 0 is main memory
    entry: ModuleEntry


def plug(cpu: Cpu, module: Module) -> None:
    state = cpu.state
    if sum(len({entry.rom for entry in each.entries}) for each in (*state.modules, module)) > _PAGES:
        raise failure(f"there is no port left for {module}", fix=f"the HP-41 takes {_PAGES} modules of 4K")
    had_printer = cpu.has_printer
    state.modules.append(module)
    if cpu.has_printer and not had_printer:
        state.flags |= {PRINTER_PRESENT, *[PRINTER_ENABLED] * (PRINTER_ENABLED not in cpu.program.modes.flags)}


def look_up(cpu: Cpu, name: str) -> PluggedEntry | table.Function | None:
    """In the firmware's order: main memory, the time functions, the printer, the ports, and the other functions."""
    if lines := cpu.main.labels.get(Operand(Kind.GLOBAL, name)):
        return PluggedEntry(0, ModuleEntry(0, 0, name, lines[-1]))
    own = table.function_called(name)
    if cpu.has_printer and name in _PRINTERS_OTHER_NAMES:
        own = table.xrom(PRINTER_ROM, _PRINTERS_OTHER_NAMES[name])
    if not (own and _comes_before_the_ports(cpu, own)):
        for port, module in enumerate(cpu.state.modules, 1):
            if entry := next((entry for entry in module.entries if entry.name == name), None):
                return PluggedEntry(port, entry)
    return own


def label_or_present_line(cpu: Cpu, name: str, complaint: Fault | str) -> tuple[int, int]:
    """The module and line of a global label, or of the program counter if the name is empty."""
    if not name:
        return cpu.state.module, cpu.state.pc
    if isinstance(found := look_up(cpu, name), PluggedEntry) and found.entry.line:
        return found.module, found.entry.line
    raise Failure(complaint)


def _holder(cpu: Cpu, function: table.Function) -> int:
    """The first module with the function's XROM number. 0 if there is none, or if the number is built in."""
    if function.module == table.MAINFRAME or _comes_before_the_ports(cpu, function):
        return 0
    rom, _ = table.xrom_numbers(function.code)
    ports = enumerate(cpu.state.modules, 1)
    return next((port for port, module in ports if any(entry.rom == rom for entry in module.entries)), 0)


def handler_for(cpu: Cpu, function: table.Function) -> Handler | None:
    """What its XROM number leads to, unless that is rpnkit's own function."""
    if not (port := _holder(cpu, function)):
        return None if is_present(cpu, function) or function.module == table.CARD_READER else _missing
    numbers = table.xrom_numbers(function.code)
    if not (entry := next((each for each in cpu.state.modules[port - 1].entries if each[:2] == numbers), None)):
        return _missing
    return None if _is_own(entry) else lambda cpu, line: _call(cpu, PluggedEntry(port, entry))


def is_present(cpu: Cpu, function: table.Function) -> bool:
    return cpu.has_printer if function.module == table.PRINTER else function.module in table.BUILT_IN


def reaches(cpu: Cpu, jump: Instruction) -> bool:
    """Carry out GTO or XEQ of a name that the present memory lacks. Only XEQ takes a function, and only a module's."""
    name, is_call = cpu.global_name(operand_of(jump)), jump.op.shape is Shape.CALL
    match look_up(cpu, name) if name else None:
        case PluggedEntry() as place if is_call:
            _call(cpu, place)
        case PluggedEntry(module, entry) if entry.line:
            cpu.enter(module, entry.line)
        case table.Function() as function if is_call and function.module != table.MAINFRAME:
            cpu.attempt(Instruction(function.op))
            return True
        case _:
            return False
    cpu.state.lift = True
    return True


def keyed(cpu: Cpu, place: PluggedEntry) -> Instruction:
    """The keyboard turns a name into its numbers, even if those lead to another module [clash-names-still-work]."""
    rom, number, name, _ = place.entry
    if (port := _holder(cpu, table.xrom(rom, number))) not in (0, place.module):
        cpu.warn(f"{name} is XROM {rom:02},{number:02}, and {cpu.state.modules[port - 1]} has that number too")
    return line_for(place.entry)


def _comes_before_the_ports(cpu: Cpu, function: table.Function) -> bool:
    if function.module == table.MAINFRAME:
        return False
    rom, number = table.xrom_numbers(function.code)
    return rom == TIME_ROM or (rom == PRINTER_ROM and cpu.has_printer and number not in _PRINTERS_OTHER_NAMES.values())


def _is_own(entry: ModuleEntry) -> bool:
    """Whether it is machine code that rpnkit has itself, as in the file of the Extended Functions module."""
    function = table.xrom(entry.rom, entry.number)
    return entry.line is None and table.function_called(entry.name) == function


def _call(cpu: Cpu, place: PluggedEntry) -> None:
    state, (port, entry) = cpu.state, place
    if _is_own(entry):
        cpu.attempt(line_for(entry))
    elif entry.line is None:
        what = f"run {entry.name} (XROM {entry.rom:02},{entry.number:02}), which is machine code in the module"
        raise cpu.cannot(f"{what} {state.modules[port - 1]}")
    elif entry.line and cpu.current is None:
        state.returns.clear()
        cpu.enter(port, entry.line)
        cpu.start()
    elif entry.line:
        cpu.push_return(state.pc)
        cpu.enter(port, entry.line)


def _missing(cpu: Cpu, instruction: Instruction) -> None:
    """Fail on a function that no module has, with a warning unless the program asks under flag 25."""
    if IGNORE_ERROR not in cpu.state.flags and (function := table.function_of(instruction.op)):
        remark = f" ({instruction.comment})" if instruction.comment else ""
        written, (rom, _) = cpu.machine.code.spell(instruction) + remark, table.xrom_numbers(function.code)
        if port := _holder(cpu, function):
            cpu.warn(f"{written} is not in {cpu.state.modules[port - 1]}, the first module with that number")
        elif rom == PRINTER_ROM and cpu.has_printer:
            raise cpu.cannot(f"run {written}, which lists a program on the printer")
        elif rom == PRINTER_ROM:
            cpu.warn(f"{written} is a function of the printer; plug it in with --module printer")
        else:
            cpu.warn(f"{written} is in a module that is not plugged in; give its file with --module FILE")
    raise Failure(Fault.NO_LABEL)
