"""The statistics keys."""

from decimal import Decimal

from rpnkit.engine.shapes import Cpu, Handlers
from rpnkit.engine.state import Failure
from rpnkit.numeric.statistics import NegativeVariance, Results, Sums, terms
from rpnkit.numeric.thirteen import DomainError
from rpnkit.numeric.words import ZERO, clamp
from rpnkit.ops import Lift
from rpnkit.program import Instruction
from rpnkit.target.behaviour import Fault

# Which of `Family.statistics` each op gives. Its effect on the stack says how many of the results, and where they go.
_RECALLED = {
    **dict.fromkeys(("RCL SIGMA+", "sums in place"), "sums"),
    **dict.fromkeys(("MEAN", "mean of x", "mean in place"), "mean"),
    **dict.fromkeys(("SDEV", "deviation of x", "deviation in place"), "deviation"),
    "L.R.": "line",
    "R": "correlation",
    "WMEAN": "weighted mean",
}


def read_sums(cpu: Cpu) -> Sums:
    return Sums(*(ZERO if address is None else cpu.number(cpu.read(address)) for address in cpu.sum_addresses()))


def sums_with_point(cpu: Cpu, instruction: Instruction) -> Sums:
    """The sums after Σ+ has entered the point in Y and X, or Σ- has taken it out."""
    sums, y, x = read_sums(cpu), cpu.number(cpu.state.y), cpu.number(cpu.state.x)
    return cpu.family.accumulate(sums, terms(y, x, removing=instruction.op.name == "SIGMA-"))


def accumulate(cpu: Cpu, instruction: Instruction) -> None:
    sums = sums_with_point(cpu, instruction)
    for address, total in zip(cpu.sum_addresses(), sums, strict=True):
        if address is not None:
            cpu.write(address, cpu.fit(total) if cpu.behaviour.sums_overflow else clamp(total))
    cpu.replace_x(clamp(sums.n))


def clear_sums(cpu: Cpu, instruction: Instruction) -> None:
    addresses = [address for address in cpu.sum_addresses() if address is not None]
    for address in addresses:
        cpu.read(address)  # all must exist before any is cleared
    for address in addresses:
        cpu.write(address, ZERO)


def clear_sums_and_stack(cpu: Cpu, instruction: Instruction) -> None:
    clear_sums(cpu, instruction)
    cpu.shuffle("0000")


def _compute(cpu: Cpu, statistic: str, *given: Decimal) -> Results:
    try:
        return cpu.family.statistics[statistic](read_sums(cpu), *given)
    except NegativeVariance as error:
        raise Failure(cpu.behaviour.negative_variance) from error
    except DomainError as error:
        raise Failure(Fault.STATISTICS) from error


def recall_statistic(cpu: Cpu, instruction: Instruction) -> None:
    op = instruction.op
    results = [cpu.fit(result) for result in _compute(cpu, _RECALLED[op.name])[-op.stack.after.count("-") :]]
    if op.stack.lift is Lift.PUSHES:
        for result in results:
            cpu.push(result)
    else:
        cpu.replace_xy(*results)


def estimate(cpu: Cpu, instruction: Instruction) -> None:
    """Most machines give the correlation too, in Y."""
    name = instruction.op.name
    results = _compute(cpu, "estimate x" if name == "estimate x with r" else "estimate y", cpu.number(cpu.state.x))
    if name == "YHAT":
        cpu.replace_x(cpu.fit(*results))
    else:
        cpu.replace_x(cpu.fit(*_compute(cpu, "correlation")))
        cpu.state.lift = True
        cpu.push(cpu.fit(*results))


OPERATIONS: Handlers = {
    **dict.fromkeys(("SIGMA+", "SIGMA-"), accumulate),
    "CLSIGMA": clear_sums,
    "clear sums and stack": clear_sums_and_stack,
    **dict.fromkeys(_RECALLED, recall_statistic),
    **dict.fromkeys(("YHAT", "estimate y with r", "estimate x with r"), estimate),
}
