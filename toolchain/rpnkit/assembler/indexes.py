"""Keeps names out of the registers that indirect lines, such as STO (i), reach.

Where only a run can tell how far an index goes, it is trusted to stay in a table: a block, or else registers in a row
that the source uses by number.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import takewhile

from rpnkit.assembler.declarations import Symbol
from rpnkit.assembler.ranges import Ranges
from rpnkit.assembler.statements import Complaints, Piece, Site
from rpnkit.numeric.words import ZERO
from rpnkit.ops import OPS, Kind
from rpnkit.program import Instruction, Operand
from rpnkit.target.machine import Machine

_LABEL = (Instruction(OPS["LBL"]),)  # for one that takes no line, as it parts a number from its STO
_FIX = "declare the registers that it reaches, as in .register table at 1 to 5"


class Indexes:
    """`taken` has the operands that the source itself speaks for. Every name has a register, for the time being."""

    def __init__(self, symbols: Sequence[Symbol], taken: Collection[Operand], machine: Machine, log: Complaints):
        self.machine, self.complaints, self.count = machine, log, machine.memory.most_registers_beside(0)
        owners = [(at, each) for each in symbols if each.kind is Kind.REGISTER for at in each.operands()]
        self.names = {at.value: each.name for at, each in owners if at not in taken}
        self.blocks = {at.value for at, each in owners if each.extent > 1 or each.is_counted_from}
        self.starting = {at.value: each.initial for at, each in owners if isinstance(each.initial, Decimal)}
        self.numbered = {at.value for at in taken if at.kind is Kind.REGISTER}
        self.has_matrices = any(at.kind is Kind.MATRIX for at in taken)  # an index may then hold the name of one
        self.uses = defaultdict[int | str | bytes, list[int]](list)  # the lines of each index

    def reached(self, pieces: Sequence[Piece], has_locals: bool) -> set[Operand]:
        """The registers that no name or local may have."""
        lines = [line for piece in pieces for line in piece.instructions or _LABEL]
        sites = [piece.statement.site for piece in pieces for _ in piece.instructions or _LABEL]
        for at, line in enumerate(lines):
            if line.operand and line.is_indexed:
                self.uses[line.operand.value].append(at)
        ranges, reached = Ranges(lines, self.starting, self.machine), set[int]()
        for index, uses in self.uses.items():
            if has_locals and not (self._table(range(self.count)) or self.has_matrices):
                self._refuse(sites[uses[-1]], 0, "a function's local")
            found = ranges.of_index(index, uses)
            # An index with several jobs may not meet every use with each of its starts, so a block decides for it.
            is_sure = not self.blocks or all(each.is_keyed for each in found)
            for low, high, is_keyed in found:
                reached.update(self._to_avoid(low, high, is_keyed and is_sure, sites[uses[-1]]))
        return {Operand(Kind.REGISTER, at) for at in reached}

    def _to_avoid(self, low: Decimal, high: Decimal, is_keyed: bool, site: Site) -> Sequence[int]:
        last, largest = Decimal(self.count - 1), max(high, low.copy_negate())  # a machine ignores the sign
        span = range(int(min(max(low, high.copy_negate(), ZERO), last)), int(min(largest, last)) + 1)
        if largest < last and (is_keyed or self.blocks.isdisjoint(span)):
            return span
        # An index that is not keyed in is trusted not to point at an index.
        names = [self.names[at] for at in span if at in self.names and (is_keyed or at not in self.uses)]
        if table := self._table(span):
            if names and not table <= self.blocks:
                message = (
                    f"this line is taken to reach only registers that the source uses by number, and not '{names[0]}'"
                )
                self.complaints.add("note", site, message, f"to be sure, {_FIX}")
            return list(takewhile(lambda at: at not in table, span)) if is_keyed else []
        if names and (is_keyed or not self.has_matrices):
            self._refuse(site, span.start, f"'{names[0]}'")
        return span if self.names.keys().isdisjoint(span) else []

    def _table(self, span: range) -> set[int]:
        numbered = self.numbered.difference(self.uses)
        rows = {at for at in span if at in numbered and {at - 1, at + 1} & numbered}
        return {at for at in span if at in self.blocks} or rows

    def _refuse(self, site: Site, first: int, name: str) -> None:
        reach = f"any register from {first} up" if first else "any register"
        self.complaints.error(site, f"this line may reach {reach}, and so the one that {name} would be given", _FIX)
