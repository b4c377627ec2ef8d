"""The financial and calendar keys."""

from decimal import Decimal

from rpnkit.engine.shapes import Handlers
from rpnkit.engine.state import Failure
from rpnkit.machines.hp12c.engine import searches
from rpnkit.machines.hp12c.engine.state import (
    MONEY,
    Cpu,
    as_shown,
    flow_address,
    flow_number,
    flows_in,
    money_in,
    result,
    wide,
)
from rpnkit.machines.hp12c.finance import bonds, cash_flows, dates, depreciation, money
from rpnkit.machines.hp12c.finance.wide import Wide
from rpnkit.numeric.thirteen import is_whole, require
from rpnkit.numeric.words import ZERO, round10
from rpnkit.program import Instruction
from rpnkit.target.behaviour import Fault

_FORMULAS = {"N": money.periods, "PV": money.present_value, "PMT": money.payment, "FV": money.future_value}
_MOST_TIMES = 99
_MONTHS = Decimal(12)


def money_key(cpu: Cpu, instruction: Instruction) -> None:
    state, name = cpu.state, instruction.op.name
    if not state.armed:
        cpu.write(name, state.x)
        state.lift = False
    elif name in _FORMULAS:
        answer = result(cpu, _FORMULAS[name](money_in(cpu)))
        cpu.clock.spend(f"solve {name}" if cpu.read("I") else f"solve {name} without interest")
        cpu.clock.spend("compound odd period", "C" in state.switches and not is_whole(wide(cpu, "N")))
        cpu.write(name, answer)
        cpu.push(answer)
    else:
        searches.solve_rate(cpu)


def store_yearly(cpu: Cpu, instruction: Instruction) -> None:
    """12* stores years as months, and 12/ a yearly rate as a monthly one."""
    name, function = ("N", "*") if instruction.op.name == "12*" else ("I", "/")
    cpu.state.lift = False  # even if it fails
    cpu.write_result(name, cpu.family.functions[function](cpu.state.x, _MONTHS))
    cpu.state.x = cpu.read(name)


def recall_yearly(cpu: Cpu, instruction: Instruction) -> None:
    name, function = ("N", "/") if instruction.op.name == "RCL 12*" else ("I", "*")
    cpu.push(cpu.fit(cpu.family.functions[function](cpu.read(name), _MONTHS)))


def clear_money(cpu: Cpu, instruction: Instruction) -> None:
    cpu.state.registers.update(dict.fromkeys(MONEY, ZERO))


def simple_interest(cpu: Cpu, instruction: Instruction) -> None:
    loan = money_in(cpu)
    for value in (money.simple_interest(loan, 365), -loan.pv, money.simple_interest(loan, 360)):
        cpu.push(result(cpu, value))


def _store_flow(cpu: Cpu, number: int) -> None:
    cpu.write(flow_address(cpu, number), cpu.state.x)
    cpu.write("N", Decimal(number))
    cpu.state.counts[number] = 1


def store_first_flow(cpu: Cpu, instruction: Instruction) -> None:
    _store_flow(cpu, 0)


def store_next_flow(cpu: Cpu, instruction: Instruction) -> None:
    _store_flow(cpu, flow_number(cpu, round10(wide(cpu, "N") + 1)))


def recall_flow(cpu: Cpu, instruction: Instruction) -> None:
    number = flow_number(cpu, wide(cpu, "N"))
    cpu.push(cpu.read(flow_address(cpu, number)))
    cpu.write("N", Decimal(number - 1))


def store_times(cpu: Cpu, instruction: Instruction) -> None:
    times = wide(cpu, "X")
    if not (is_whole(times) and 0 <= times <= _MOST_TIMES):
        raise Failure(Fault.NO_REGISTER)
    cpu.state.counts[flow_number(cpu, wide(cpu, "N"))] = int(times)


def recall_times(cpu: Cpu, instruction: Instruction) -> None:
    cpu.push(Decimal(cpu.state.counts[flow_number(cpu, wide(cpu, "N"))]))


def net_present_value(cpu: Cpu, instruction: Instruction) -> None:
    value = result(cpu, cash_flows.net_present_value(flows_in(cpu), money_in(cpu).rate))
    searches.time_discounting(cpu)
    cpu.write("PV", value)
    cpu.push(value)


def _push_both(cpu: Cpu, y: Wide, x: Wide) -> None:
    """Push two results, even if stack lift is disabled. The state of stack lift does not change."""
    state = cpu.state
    state.t, state.z, state.y, state.x = state.y, state.x, result(cpu, y), result(cpu, x)


def bond_price(cpu: Cpu, instruction: Instruction) -> None:
    bond = searches.bond_in(cpu)
    _push_both(cpu, *bonds.price(bond))
    cpu.clock.spend("bond past a coupon", bond.half_years.n > 1)
    cpu.write("PV", cpu.state.x)


def depreciate(cpu: Cpu, instruction: Instruction) -> None:
    asset, year, method = money_in(cpu), wide(cpu, "X"), depreciation.METHODS[instruction.op.name]
    require(year > 0 and is_whole(year))
    _push_both(cpu, *depreciation.depreciate(asset, year, method, as_shown(cpu)))
    if method is depreciation.sum_of_digits and year - 1 < asset.n:
        cpu.write("PMT", Decimal(depreciation.padded_life(asset)))


def add_days(cpu: Cpu, instruction: Instruction) -> None:
    state, day_first = cpu.state, "D.MY" in cpu.state.switches
    day = dates.days_later(dates.to_date(wide(cpu, "Y"), day_first), wide(cpu, "X"))
    cpu.drop(dates.from_date(day, day_first))
    if state.running:
        cpu.show(dates.in_words(day, day_first))
    else:
        state.message = dates.in_words(day, day_first)


def days_between(cpu: Cpu, instruction: Instruction) -> None:
    start, end = (dates.to_date(wide(cpu, name), "D.MY" in cpu.state.switches) for name in "YX")
    cpu.replace_xy(Decimal(dates.days_360(start, end)), Decimal((end - start).days))


OPERATIONS: Handlers = {
    **dict.fromkeys(MONEY, money_key),
    "12*": store_yearly,
    "12/": store_yearly,
    "RCL 12*": recall_yearly,
    "RCL 12/": recall_yearly,
    "CLFIN": clear_money,
    "INTEREST": simple_interest,
    "AMORT": searches.start_amortizing,
    "CF0": store_first_flow,
    "CFJ": store_next_flow,
    "RCL CFJ": recall_flow,
    "NJ": store_times,
    "RCL NJ": recall_times,
    "NPV": net_present_value,
    "IRR": searches.solve_return,
    "RCL PSE": searches.solve_return_from_guess,
    "PRICE": bond_price,
    "YTM": searches.solve_yield,
    **dict.fromkeys(depreciation.METHODS, depreciate),
    "DATE": add_days,
    "DDYS": days_between,
}
