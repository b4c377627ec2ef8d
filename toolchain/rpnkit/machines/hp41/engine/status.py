"""The status registers beyond the stack and ALPHA, as synthetic instructions see them."""

from rpnkit.machines.hp41.engine.processor import Cpu
from rpnkit.machines.hp41.flags import ALL_FLAGS, from_bits, to_bits
from rpnkit.machines.hp41.layout import COLD_START, END_BYTES, TOP
from rpnkit.numeric.words import WORD_BYTES, ZERO, Value, pack, unpack

NAMES = frozenset("QRabcde")

# Register b holds the program counter and two whole returns, 16 bits each: a byte number, this far up, and a register.
_BYTE_SHIFTS = (12, 9, 9)


def read(cpu: Cpu, name: str) -> Value:
    state = cpu.state
    _check_returns(cpu, name)
    if name == "d":
        bits = to_bits(state.raised, ALL_FLAGS)
    elif name == "c":
        r00 = TOP - cpu.size
        end = r00 + -(cpu.bytes_before[-1] + END_BYTES) // WORD_BYTES
        bits = (r00 + state.sums_at) << 44 | COLD_START << 24 | r00 << 12 | end
    elif name == "b":
        lines = [state.pc, *(line for line in reversed(state.returns) if isinstance(line, int))]
        bits = sum(_address(cpu, line, _BYTE_SHIFTS[place]) << 16 * place for place, line in enumerate(lines))
    else:
        return state.scratch.get(name, ZERO)
    return unpack(bits.to_bytes(WORD_BYTES))


def write(cpu: Cpu, name: str, value: Value) -> None:
    state, bits = cpu.state, int.from_bytes(pack(value))
    _check_returns(cpu, name)
    if name == "d":
        state.restore_flags(from_bits(bits, ALL_FLAGS))
    elif name == "b":
        addresses = ((bits >> 16 * place & 0xFFFF, shift) for place, shift in enumerate(_BYTE_SHIFTS))
        state.pc, *returns = (
            _line(cpu, address, shift) for address, shift in addresses if address or shift == _BYTE_SHIFTS[0]
        )
        state.returns[:] = reversed(returns)
    elif name != "c":
        state.scratch[name] = value
    elif value != read(cpu, name):
        raise cpu.cannot("move the boundaries of memory through register c")


def _check_returns(cpu: Cpu, name: str) -> None:
    if name in "ab" and (cpu.state.module or not all(isinstance(line, int) for line in cpu.state.returns)):
        raise cpu.cannot(f"use register {name} in a module, or while a module waits for a return")
    if name in "ab" and len(cpu.state.returns) >= len(_BYTE_SHIFTS):
        raise cpu.cannot(f"use register {name} with more than two returns pending")


def _address(cpu: Cpu, line: int, shift: int) -> int:
    """The address of the byte before the line. Programs run downwards from the register below R00."""
    registers, byte = divmod(-cpu.bytes_before[line], WORD_BYTES)
    return byte << shift | TOP - cpu.size + registers


def _line(cpu: Cpu, address: int, shift: int) -> int:
    for line in range(1, len(cpu.lines)):
        if _address(cpu, line, shift) == address:
            return line
    raise cpu.cannot(f"jump through register b to address {address:04X}, where no line begins")
