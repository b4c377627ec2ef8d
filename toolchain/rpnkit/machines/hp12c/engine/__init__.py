"""The HP-12C: the stepper, with finance and with keys that store or solve according to the key before."""

from collections.abc import Mapping
from decimal import Decimal

from rpnkit.engine.operations import OPERATIONS, clear_registers
from rpnkit.engine.shapes import operand_of
from rpnkit.engine.state import Failure
from rpnkit.engine.stepper import OpPlan, Stepper
from rpnkit.machines.hp12c import HP12C_OPS
from rpnkit.machines.hp12c.engine import finance, searches
from rpnkit.machines.hp12c.engine.state import BAD_DATE, FLOWS, MONEY, NO_SOLUTION, Cpu, Hp12cState
from rpnkit.numeric.thirteen import DomainError
from rpnkit.numeric.words import ZERO, Value
from rpnkit.ops import Op, Shape
from rpnkit.program import Address, Image, Instruction
from rpnkit.target.behaviour import Fault

_ARMS = HP12C_OPS.names(*MONEY, "12*", "12/", "PRICE")
_LEAVES_ARMED = HP12C_OPS.names("BEG", "pay at end", "SL", "SOYD", "DB", "SST")
_COUNTS: Mapping[Address, int] = {f"N{number}": number for number in range(FLOWS)}

# What one round of a search counts towards the step limit, since it takes about as long as so many lines.
_STEPS_A_ROUND = 500

# The mode that each key sets, and whether it turns it on.
_SWITCHES = {"BEG": ("BEGIN", True), "pay at end": ("BEGIN", False), "D.MY": ("D.MY", True), "M.DY": ("D.MY", False)}


def switch(cpu: Cpu, instruction: Instruction) -> None:
    switches, (mode, on) = cpu.state.switches, _SWITCHES[instruction.op.name]
    (switches.add if on else switches.discard)(mode)


def toggle_compounding(cpu: Cpu, instruction: Instruction) -> None:
    cpu.state.switches ^= {"C"}


def clear_everything(cpu: Cpu, instruction: Instruction) -> None:
    clear_registers(cpu, instruction)
    cpu.shuffle("0000")
    cpu.state.last, cpu.state.counts = ZERO, [1] * FLOWS
    cpu.rewind()


def show_memory(cpu: Cpu, instruction: Instruction) -> None:
    cpu.show(f"P-{len(cpu.lines) - 1:02} r-{cpu.size:02}")


class Hp12c(Stepper[Hp12cState]):
    state_type = Hp12cState
    operations = OPERATIONS | HP12C_OPS.keyed(
        {
            **finance.OPERATIONS,
            **dict.fromkeys(_SWITCHES, switch),
            "STO EEX": toggle_compounding,
            "CLREG": clear_everything,
            "MEM": show_memory,
        }
    )

    def plan(self, op: Op) -> OpPlan:
        plan = super().plan(op)
        return plan._replace(lift=None) if op.name in MONEY else plan

    def execute(self, instruction: Instruction) -> None:
        state, op = self.state, instruction.op
        super().execute(instruction)
        if _stores_money(instruction):
            state.armed, state.lift = True, False
        elif op.name not in _LEAVES_ARMED:
            state.armed = op.name in _ARMS

    def fail(self, reason: Fault | str, instruction: Instruction) -> None:
        """What a financial or a calendar key cannot work out has an error of its own."""
        self.state.armed = False
        if reason is Fault.DOMAIN and instruction.op.name in finance.OPERATIONS:
            reason = BAD_DATE if instruction.op.name in ("DATE", "DDYS") else NO_SOLUTION
        super().fail(reason, instruction)

    def run(self, budget: int) -> int:
        taken = 0
        while self.state.running and taken < budget:
            taken += _STEPS_A_ROUND if self.state.search else 1
            self.step()
        return taken

    @property
    def is_ordinary(self) -> bool:
        state = self.state
        return not (state.armed or state.search)

    def is_plain(self, instruction: Instruction) -> bool:
        return super().is_plain(instruction) and not _stores_money(instruction)

    def step(self) -> None:
        if not (search := self.state.search):
            super().step()
            return
        try:
            searches.go_on(self, search, rounds=1)
        except Failure as problem:
            self.fail(problem.reason, self.lines[0])
        except DomainError:
            self.fail(NO_SOLUTION, self.lines[0])

    def halt(self) -> None:
        if (search := self.state.search) and search.line is not None:
            self.state.pc = search.line
        self.state.search = None
        super().halt()

    def write(self, address: Address, value: Value) -> None:
        if address in _COUNTS:
            self.state.counts[_COUNTS[address]] = int(self.number(value))
        else:
            super().write(address, value)

    def image(self) -> Image:
        image = super().image()
        counts = {name: Decimal(count) for name, count in zip(_COUNTS, self.state.counts, strict=True) if count != 1}
        return image._replace(registers={**image.registers, **counts})

    @property
    def key_at_work(self) -> str | None:
        search = self.state.search
        return search.key if search and search.line is None else None

    def peek(self, name: str) -> Decimal | str | None:
        if name == "LINES":
            return Decimal(len(self.lines) - 1)
        modes = (lit for lit in self.annunciators if lit != "PRGM")
        return " ".join(modes) if name == "MODES" else super().peek(name)


def _stores_money(instruction: Instruction) -> bool:
    return instruction.op.shape is Shape.STORE and operand_of(instruction).value in MONEY


ENGINE = Hp12c
