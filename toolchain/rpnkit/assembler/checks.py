"""Errors for source that would assemble, but would not do what it says."""

from collections.abc import Sequence
from itertools import accumulate

from rpnkit.assembler.expansion import Extent
from rpnkit.assembler.numbers import text_in
from rpnkit.assembler.statements import Complaints, Piece, Site, lines_of
from rpnkit.diagnostics import Severity, plural
from rpnkit.ops import Kind
from rpnkit.target.machine import Machine


def check_skips(pieces: Sequence[Piece], extents: Sequence[Extent], machine: Machine, complaints: Complaints) -> None:
    """A test skips one line, so a number or macro after it must be exactly one."""
    lines = lines_of(pieces)
    before = [0, *accumulate(len(piece.instructions) for piece in pieces)]
    blamed: set[int] = set()

    def check(start: int, stop: int, site: Site, what: str, instead: str) -> None:
        first, count = before[start], before[stop] - before[start]
        if count == 1 or not first or first in blamed or not (test := lines[first - 1]).op.skips_a_line:
            return
        blamed.add(first)
        message = f"{machine.code.spell(test)} skips one line, but {what} makes {plural(count, 'line')}"
        # One op stands for all the MATRIX functions, and few of them skip.
        severity: Severity = "warning" if test.op.operand is Kind.DIGITS else "error"
        complaints.add(severity, site, message, f"jump round it, or {instead}")

    for call, start, stop in sorted(extents, key=lambda extent: extent.call.number):
        check(start, stop, call.site, f"the macro '{call.macro}'", "make it a subroutine")
    for index, piece in enumerate(pieces):
        if len(piece.instructions) > 1:
            what = f"the number {text_in(piece, machine)}"
            check(index, index + 1, piece.statement.site, what, "keep it in a register")
