"""What the HP-12C holds beyond the common state, and its registers in the form that `hp12c.finance` takes."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from rpnkit.engine.processor import Processor
from rpnkit.engine.state import Failure, State
from rpnkit.machines.hp12c import MACHINE
from rpnkit.machines.hp12c.finance.cash_flows import CashFlow
from rpnkit.machines.hp12c.finance.money import Money, Rounding
from rpnkit.machines.hp12c.finance.wide import Wide, ten
from rpnkit.numeric.display import round_as_shown
from rpnkit.numeric.thirteen import is_whole
from rpnkit.numeric.words import round10
from rpnkit.program import Address
from rpnkit.target.behaviour import Fault

FLOWS = 21  # one for each register, and the last in FV
MONEY = MACHINE.named_registers
NEEDS_GUESS, NO_SOLUTION, NO_RETURN, BAD_DATE = "Error 3", "Error 5", "Error 7", "Error 8"


class PendingSearch(NamedTuple):
    """A key whose answer takes an unknown number of rounds. The registers stay as they were until it ends."""

    key: str
    progress: tuple[Decimal, ...]
    line: int | None  # None if it was keyed
    runs_on: bool  # a running program waits for it


@dataclass(slots=True)
class Hp12cState(State):
    """The five financial registers are among the others, by name."""

    armed: bool = False  # the next financial key solves, instead of storing
    counts: list[int] = field(default_factory=lambda: [1] * FLOWS)  # how often each cash flow occurs
    tail: int = 0  # digits 11 to 13 of the rate last solved for
    search: PendingSearch | None = None


Cpu = Processor[Hp12cState]


def wide(cpu: Cpu, address: Address) -> Wide:
    return Wide(cpu.number(cpu.read(address)))


def result(cpu: Cpu, value: Decimal) -> Decimal:
    return cpu.fit(round10(value))


def money_in(cpu: Cpu) -> Money:
    n, i, pv, pmt, fv = (wide(cpu, name) for name in MONEY)
    return Money(n, i, pv, pmt, fv, "BEGIN" in cpu.state.switches, "C" in cpu.state.switches, cpu.state.tail)


def as_shown(cpu: Cpu) -> Rounding:
    state = cpu.state
    return lambda x: Wide(round_as_shown(ten(x), state.notation, state.digits, cpu.style))


def flow_number(cpu: Cpu, n: Decimal) -> int:
    if not (is_whole(n) and 0 <= n <= cpu.size):
        raise Failure(Fault.NO_REGISTER)
    return int(n)


def flow_address(cpu: Cpu, number: int) -> Address:
    return "FV" if number == cpu.size else number


def flows_in(cpu: Cpu) -> list[CashFlow]:
    numbers = range(flow_number(cpu, wide(cpu, "N")) + 1)
    return [CashFlow(wide(cpu, flow_address(cpu, number)), Wide(cpu.state.counts[number])) for number in numbers]
