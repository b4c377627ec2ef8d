"""The keys that iterate: i, YTM, IRR and AMORT. Three of them may never end, so each step runs one round."""

from collections.abc import Callable, Mapping
from decimal import Decimal

from rpnkit.engine.state import Failure
from rpnkit.machines.hp12c.engine.state import (
    BAD_DATE,
    NEEDS_GUESS,
    NO_RETURN,
    Cpu,
    PendingSearch,
    as_shown,
    flows_in,
    money_in,
    result,
    wide,
)
from rpnkit.machines.hp12c.finance import bonds, cash_flows, rate
from rpnkit.machines.hp12c.finance.cash_flows import NeedsGuess
from rpnkit.machines.hp12c.finance.dates import parts_of, to_date
from rpnkit.machines.hp12c.finance.money import NOTHING, Money, amortize
from rpnkit.machines.hp12c.finance.wide import Wide, ten
from rpnkit.numeric.thirteen import DomainError, is_whole, require
from rpnkit.numeric.words import ZERO
from rpnkit.program import Instruction

Progress = tuple[Wide, ...]  # the arguments of the next round; none after the last

# An ordinary problem ends within these, and so takes one step like any other line.
_FREE_ROUNDS = 1000


def go_on(cpu: Cpu, search: PendingSearch, rounds: int) -> None:
    state = cpu.state
    progress = tuple(map(Wide, search.progress))
    state.search, state.running, cpu.current = None, search.runs_on, search.line
    for _ in range(rounds):
        cpu.clock.spend(f"{search.key} round")
        if not (progress := _ROUNDS[search.key](cpu, *progress)):
            return
    state.search, state.running = search._replace(progress=tuple(map(Decimal, progress))), True


def _begin(cpu: Cpu, key: str, *progress: Wide) -> None:
    go_on(cpu, PendingSearch(key, progress, cpu.current, cpu.state.running), _FREE_ROUNDS)


def _give_rate(cpu: Cpu, fraction: Decimal) -> None:
    percent = result(cpu, Wide(fraction) * 100)
    cpu.write("I", percent)
    cpu.push(percent)


def _improve_rate(cpu: Cpu, money: Money, guess: Wide, bond: bool) -> rate.Improved:
    better = rate.improve(money, guess, bond)
    if better.tail is not None:
        cpu.state.tail = better.tail
    return better


def solve_rate(cpu: Cpu) -> None:
    cpu.clock.spend("solve I")
    money = money_in(cpu)
    if not (guess := rate.first_guess(money)):
        cpu.write("I", ZERO)  # which shows if there is no solution
    require(not (money.n.whole and rate.changes_sign_twice(money, guess)))
    _begin(cpu, "I", guess)


def _rate_round(cpu: Cpu, guess: Wide) -> Progress:
    better = _improve_rate(cpu, money_in(cpu), guess, bond=False)
    if not better.settled:
        return (better.rate,)
    _give_rate(cpu, better.rate)
    return ()


def bond_in(cpu: Cpu) -> bonds.Bond:
    """The bond that the registers describe. As in the firmware, n and FV are changed even if this fails."""
    day_first = "D.MY" in cpu.state.switches
    try:
        settlement, maturity = to_date(wide(cpu, "Y"), day_first), parts_of(wide(cpu, "X"), day_first)
        cpu.write("N", Decimal(bonds.days_since_coupon(settlement, maturity)))
        bond = bonds.bond(money_in(cpu), settlement, maturity)
    except DomainError:
        raise Failure(BAD_DATE) from None
    cpu.write("N", Decimal(bond.half_years.n.fraction))
    cpu.write("FV", Decimal(bond.half_years.fv))
    return bond


def solve_yield(cpu: Cpu, instruction: Instruction) -> None:
    _begin(cpu, "YTM", rate.first_guess(bonds.priced(bond_in(cpu), money_in(cpu)), bond=True))


def _yield_round(cpu: Cpu, guess: Wide) -> Progress:
    problem = bonds.priced(bond_in(cpu), money_in(cpu))
    better = _improve_rate(cpu, problem, guess, bond=True)
    if not better.settled:
        return (better.rate,)
    cpu.write("PV", result(cpu, -problem.pv - (1 - problem.n.fraction) * problem.pmt))
    cpu.state.lift = problem.compound  # within the last period, the yield takes the place of the maturity
    _give_rate(cpu, ten(better.rate) * 2)
    return ()


def solve_return(cpu: Cpu, instruction: Instruction) -> None:
    """Flows that are all zero give 0, even if n is negative or has a fraction."""
    count = abs(int(wide(cpu, "N")))
    are_all_zero = count < cpu.size and not any(map(cpu.read, range(count + 1)))
    try:
        guess = None if are_all_zero else cash_flows.first_guess(flows_in(cpu))
    except DomainError as error:
        raise Failure(NEEDS_GUESS if isinstance(error, NeedsGuess) else NO_RETURN) from None
    cpu.clock.spend("guess from flow", count + 1)
    if guess:
        _begin(cpu, "IRR", *guess)
    else:
        cpu.state.x = ZERO
        _give_rate(cpu, NOTHING)


def solve_return_from_guess(cpu: Cpu, instruction: Instruction) -> None:
    cpu.write("I", cpu.state.x)
    pivot = flows_in(cpu)[-1].times / 2
    _begin(cpu, "IRR", money_in(cpu).rate + 1, pivot)


def time_discounting(cpu: Cpu) -> None:
    """Count one pass through the cash flows. A group of equal ones takes a power, and so much longer."""
    for flow in flows_in(cpu):
        cpu.clock.spend("discount flow" if flow.times == 1 else "discount group")


def _return_round(cpu: Cpu, base: Wide, pivot: Wide) -> Progress:
    base, settled = cash_flows.improve(flows_in(cpu), base, pivot)
    time_discounting(cpu)
    if not settled:
        return base, pivot
    _give_rate(cpu, base - 1)
    return ()


def start_amortizing(cpu: Cpu, instruction: Instruction) -> None:
    count, money, shown = wide(cpu, "X"), money_in(cpu), as_shown(cpu)
    require(count > 0 and is_whole(count) and money.rate > -1)
    cpu.write("PMT", Decimal(shown(money.pmt)))
    _begin(cpu, "AMORT", count, money.n, shown(money.pv), NOTHING, NOTHING)


def _amortizing_round(cpu: Cpu, left: Wide, n: Wide, pv: Wide, interest: Wide, principal: Wide) -> Progress:
    due, repaid = amortize(money_in(cpu)._replace(n=n, pv=pv), as_shown(cpu))
    n, pv, interest, principal = ten(n + 1), ten(pv + repaid), ten(interest + due), ten(principal + repaid)
    if left > 1:
        return left - 1, n, pv, interest, principal
    cpu.write("N", Decimal(n))
    cpu.write("PV", Decimal(pv))
    cpu.push(Decimal(principal))
    cpu.push(Decimal(interest))
    return ()


_ROUNDS: Mapping[str, Callable[..., Progress]] = {
    "I": _rate_round,
    "YTM": _yield_round,
    "IRR": _return_round,
    "AMORT": _amortizing_round,
}
