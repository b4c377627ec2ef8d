"""SOLVE and INTEG as tasks among the pending returns.

The user's function is an ordinary running program. It is entered with a task where its return would be, and its RTN
resumes that task, so it may pause, stop, fail or call the other routine, and every line of it counts as a step.
"""

from dataclasses import dataclass, replace
from decimal import Decimal

from rpnkit.engine.shapes import Cpu, operand_of
from rpnkit.engine.state import Failure, Task
from rpnkit.numeric import integrate, solve
from rpnkit.numeric.words import ZERO
from rpnkit.program import Instruction
from rpnkit.target.behaviour import Fault

_LEVELS_IN_A_PROGRAM = 2


@dataclass(frozen=True)
class SolverTask(Task):
    function: int  # the line of its label
    caller: int | None  # the line to go on from; None if the routine was keyed

    @property
    def levels(self) -> int:
        return 1 if self.caller is None else _LEVELS_IN_A_PROGRAM

    def call_function(self, cpu: Cpu, argument: Decimal) -> None:
        cpu.state.returns.append(self)
        cpu.present(argument, argument, argument, argument)
        cpu.state.pc = self.function

    def value_of_function(self, cpu: Cpu) -> Decimal:
        if isinstance(value := cpu.state.x, Decimal):
            return value
        cpu.state.returns.append(self)  # so that R/S can go on once X is a number
        raise Failure(Fault.NOT_A_NUMBER)

    def leave(self, cpu: Cpu) -> None:
        cpu.current = None  # an error or overflow from here on is no fault of the function's last line
        if self.caller is None:
            cpu.state.running = False
            cpu.rewind()
        else:
            cpu.state.pc = self.caller


@dataclass(frozen=True)
class Solving(SolverTask):
    name = "SOLVE"

    search: solve.RootSearch

    def resume(self, cpu: Cpu) -> None:
        result = solve.advance(self.search, self.value_of_function(cpu), cpu.family.early_solvers)
        if isinstance(result, solve.RootSearch):
            cpu.clock.spend("SOLVE round")
            replace(self, search=result).call_function(cpu, result.argument)
            return
        self.leave(cpu)
        cpu.present(*result.stack)
        if not result.found and self.caller is None:
            raise Failure(Fault.NO_ROOT)
        cpu.decide(result.found)


@dataclass(frozen=True)
class Integrating(SolverTask):
    name = "INTEG"

    quadrature: integrate.Quadrature

    def resume(self, cpu: Cpu) -> None:
        state, value, early = cpu.state, self.value_of_function(cpu), cpu.family.early_solvers
        sample = integrate.Sample(value, integrate.doubt(value, state.notation == "FIX", state.digits, early))
        result = integrate.advance(self.quadrature, sample, early)
        if isinstance(result, integrate.Quadrature):
            cpu.clock.spend("INTEG round")
            replace(self, quadrature=result).sample(cpu)
        else:
            self.finish(cpu, result)

    def sample(self, cpu: Cpu) -> None:
        cpu.present(self.quadrature.estimate)
        cpu.replace_x(ZERO)  # which moves the estimate to LASTx
        self.call_function(cpu, self.quadrature.argument)

    def finish(self, cpu: Cpu, integral: integrate.Integral) -> None:
        self.leave(cpu)
        cpu.present(*map(cpu.fit, integral), self.quadrature.upper, self.quadrature.lower)


def find_root(cpu: Cpu, instruction: Instruction) -> None:
    y, x = cpu.number(cpu.state.y), cpu.number(cpu.state.x)
    task = Solving(*_begin(cpu, instruction), solve.start(y, x))
    task.call_function(cpu, task.search.argument)
    cpu.skip()  # the first call starts after the label; only SST can tell


def find_integral(cpu: Cpu, instruction: Instruction) -> None:
    lower, upper = cpu.number(cpu.state.y), cpu.number(cpu.state.x)
    task = Integrating(*_begin(cpu, instruction), integrate.start(lower, upper))
    if lower == upper:
        task.finish(cpu, integrate.Integral(ZERO, ZERO))
    else:
        task.sample(cpu)
        cpu.skip()


def _begin(cpu: Cpu, instruction: Instruction) -> tuple[int, int | None]:
    """The function's line and the caller's. The checks come in the firmware's order."""
    state, name, keyed = cpu.state, instruction.op.name, cpu.current is None
    if not keyed and cpu.depth + _LEVELS_IN_A_PROGRAM > cpu.behaviour.return_depth:
        raise Failure(Fault.TOO_DEEP)
    if not keyed and any(isinstance(pending, SolverTask) and pending.name == name for pending in state.returns):
        raise Failure(Fault.SOLVER_IN_ITSELF)
    cpu.make_room_for(name)
    function = cpu.target(operand_of(instruction))
    if not keyed:
        return function, state.pc
    state.returns.clear()
    cpu.start()
    return function, None
