"""Keeps names out of the registers that indirect lines, such as STO (i), reach.

Where only a run can tell how far an index goes, it is trusted to stay in a table: a block, or else two or more
registers in a row that the source uses by number.
"""

from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import takewhile

from rpnkit.assembler.bounds import ANYTHING, Bounds
from rpnkit.assembler.declarations import Symbol
from rpnkit.assembler.flow import Flow
from rpnkit.assembler.statements import Complaints, Site
from rpnkit.assembler.values import values_before
from rpnkit.numeric.words import ZERO
from rpnkit.ops import Kind
from rpnkit.program import Operand

_FIX = "declare the registers that it reaches, as in .register table at 1 to 5"


class Indexes:
    """`taken` has the operands that the source itself speaks for. Every name has a register, for the time being."""

    def __init__(self, flow: Flow, symbols: Sequence[Symbol], taken: Collection[Operand], log: Complaints) -> None:
        self.flow, self.complaints = flow, log
        self.count = flow.machine.memory.most_registers_beside(0)
        self.indexes = {
            at: each.operand.value for at, each in enumerate(flow.lines) if each.operand and each.is_indexed
        }
        owners = [(at, each) for each in symbols if each.kind is Kind.REGISTER for at in each.operands()]
        self.names = {at.value: each.name for at, each in owners if at not in taken}
        self.blocks = {at.value for at, each in owners if each.extent > 1 or each.is_counted_from}
        self.starting = {at.value: each.initial for at, each in owners if isinstance(each.initial, Decimal)}
        self.rows = _in_rows({at.value for at in taken if at.kind is Kind.REGISTER} - {*self.indexes.values()})
        self.has_matrices = any(at.kind is Kind.MATRIX for at in taken)
        self.is_doubted = False

    def reached(self, has_locals: bool) -> set[Operand]:
        """The registers that no name or local may have."""
        before, reached = values_before(self.flow, self.starting), set[int]()
        for at, index in self.indexes.items():
            value, site = before.get(at, {}).get(index) or ANYTHING, self.flow.statements[at].site
            if self.has_matrices and value == ANYTHING:  # the index may hold the name of a matrix
                continue
            if has_locals and not (self.blocks or self.rows):
                self._refuse(site, 0, "a function's local")
            elif value.members:
                reached.update(abs(int(each)) for each in value.members)
            else:
                reached.update(self._reach(value, site))
        return {Operand(Kind.REGISTER, at) for at in reached}

    def _reach(self, index: Bounds, site: Site) -> Sequence[int]:
        span = self._span(index)
        is_open = span.stop == self.count or index.low.is_infinite()
        threatened = [at for at in span if at in self.names]
        name = next((self.names[at] for at in threatened if at not in self.indexes.values()), None)
        table = self.blocks.intersection(span)
        if is_open and not table and (table := self.rows.intersection(span)) and name:
            self._doubt(site, name)
        if table:
            return self._way_to(table, index) if index.is_keyed else []
        if span.stop < self.count or not threatened:
            return span
        if name or index.is_keyed:  # an index that the user gives is trusted not to point at an index
            self._refuse(site, span.start, f"'{name or self.names[threatened[0]]}'")
        return []

    def _way_to(self, table: Collection[object], index: Bounds) -> list[int]:
        """The registers that an index has to pass, from each end of its range that is known."""
        span = self._span(index)
        ends = [(span, index.low >= 0), (span[::-1], span.stop < self.count)]
        return [at for way, is_known in ends if is_known for at in takewhile(lambda at: at not in table, way)]

    def _span(self, index: Bounds) -> range:
        """The registers that it chooses. A machine ignores the sign, but a count downwards is taken to stop at zero."""
        low, high, last = index.low, index.high, Decimal(self.count - 1)
        if high <= 0 or (low < 0 and low.is_finite()):
            low, high = high.copy_negate(), max(high, low.copy_negate())
        return range(int(min(max(low, ZERO), last)), int(min(high, last)) + 1)

    def _doubt(self, site: Site, name: str) -> None:
        if not self.is_doubted:
            message = f"this line is taken to reach only registers that the source uses by number, and not '{name}'"
            self.complaints.add("note", site, message, f"to be sure, {_FIX}")
        self.is_doubted = True

    def _refuse(self, site: Site, first: int, name: str) -> None:
        reach = f"any register from {first} up" if first else "any register"
        self.complaints.error(site, f"this line may reach {reach}, and so the one that {name} would be given", _FIX)


def _in_rows(registers: set[int | str | bytes]) -> set[int | str | bytes]:
    return {at for at in registers if isinstance(at, int) and {at - 1, at + 1} & registers}
