"""Keeps a port's values as formulas for as long as it can, and stores them in variables when it must."""

from collections.abc import Collection, Mapping
from itertools import count

from rpnkit.codegen.graph import Node
from rpnkit.codegen.virtual import virtual_register
from rpnkit.compiler import ir
from rpnkit.compiler.ir import Apply, Constant, Target, Value, Variable
from rpnkit.machines.ti59.writer import Writer
from rpnkit.ops import OPS, Kind, Op
from rpnkit.program import Address, Operand


class Tracker(Writer):
    """It makes a chain of nodes. Each new variable is a virtual register of its own; `redundancy` removes most."""

    commutative, may_clear_errors = ("+", "*"), True

    def __init__(self) -> None:
        super().__init__()
        self.values: dict[str, Value] = {}  # of the levels of the stack and the virtual registers that are live
        self.last, self.source = Node(), Node()  # the end of the chain, and the RPN instruction that it has got to
        self._scratch, self._made = dict[Variable, Address](), count()

    def emit(self, op: Op, subject: Target | Operand | None = None) -> None:
        if isinstance(subject, Variable) and subject.address is None:
            subject = virtual_register(str(self._scratch.setdefault(subject, len(self._scratch))))
        elif isinstance(subject, Variable) and subject.address is not None:
            subject = Operand(Kind.REGISTER, subject.address)
        assert subject is None or isinstance(subject, Operand)
        self.go_on_at(Node(op, subject, self.source.line, (*self.source.order[:1], next(self._made)), shown=""))

    def go_on_at(self, node: Node) -> None:
        self.last.next = self.last = node

    def keep(self, live: Collection[str]) -> None:
        self.values = {slot: value for slot, value in self.values.items() if slot in live}

    def take_display(self) -> Variable:
        self.shown = []
        self.store(variable := Variable(""))
        return variable

    def is_needed(self, variable: Variable, but_for: str = "") -> bool:
        return any(variable in ir.parts(value) for slot, value in self.values.items() if slot != but_for)

    def set(self, target: Variable, value: Value) -> None:
        """Store a value. From now on it is read from there, and whatever the target held from a new variable."""
        if value == target:
            return
        changes: dict[Value, Value] = {target: (old := Variable(""))}
        is_at_hand = isinstance(value, Constant) or (isinstance(value, Variable) and isinstance(value.address, int))
        if target.address is None or not is_at_hand:
            changes[value] = target
        self.values = {slot: ir.rewritten(each, changes.get) for slot, each in self.values.items()}
        if self.is_needed(old):
            self.load(value)
            self.emit(OPS["X<>"], target)
            self.shown = []
            self.store(old)
        else:
            self.assign(target, value)

    def work_out(self, slots: Collection[str]) -> None:
        """Store those of these values that are formulas."""
        for slot in sorted(slots, key=lambda slot: (not self.can_start(self.values[slot]), slot == "x", slot)):
            if isinstance(value := self.values[slot], Apply) and value.operands:
                self.set(Variable(""), value)

    def operands(self, slots: Collection[str], kept: Collection[str]) -> tuple[Value, ...]:
        """The values in these slots. Those that are used twice, or stay in one of the kept slots, are stored."""
        uses = [self.values[slot] for slot in (*slots, *kept)]
        self.work_out([slot for slot in slots if uses.count(self.values[slot]) > 1])
        return tuple(self.values[slot] for slot in slots)

    def settle(self, variables: Mapping[str, Variable], *shown: Value) -> None:
        """Store the values in these variables. Then `hand_over` the others."""
        waiting = {f"shown {at}": value for at, value in enumerate(shown)}
        self.keep(variables)
        self.values |= waiting
        while left := sorted(self.values.keys() - waiting.keys()):
            slot = min(left, key=lambda at: (not self.can_start(self.values[at]), self.is_needed(variables[at], at)))
            self.set(variables[slot], self.values.pop(slot))
        self.hand_over(*self.values.values())
