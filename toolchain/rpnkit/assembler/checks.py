"""Errors and warnings about a program that the machine would accept, but that would not do what its source says."""

from collections.abc import Sequence
from itertools import accumulate, groupby

from rpnkit.assembler.expansion import Extent
from rpnkit.assembler.flow import Flow
from rpnkit.assembler.numbers import text_in
from rpnkit.assembler.statements import Complaints, Piece, Site, lines_of
from rpnkit.dataflow import reach
from rpnkit.diagnostics import Severity, plural
from rpnkit.ops import Kind, Shape
from rpnkit.program import labels_in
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


def lint(pieces: Sequence[Piece], flow: Flow, complaints: Complaints) -> None:
    """Warn of a jump to nowhere, and of a line that nothing reaches."""
    _check_targets(flow, complaints)
    behaviour = flow.machine.behaviour
    computes_lines = not behaviour or behaviour.negative_index
    if not (computes_lines and any(place.indirect for place in flow.places.values())):
        _check_reach(pieces, flow, complaints)


def _check_targets(flow: Flow, complaints: Complaints) -> None:
    code, everywhere = flow.machine.code, set(labels_in(flow.lines))
    end = flow.machine.first_line + sum(len(code.rows(line)) for line in flow.lines)
    for at, place in flow.places.items():
        if at in flow.goals or place.indirect:
            continue
        site, name = flow.statements[at].site, code.spell_operand(place)
        if place.kind is Kind.LABEL:
            elsewhere = " in this program, which its END closes" * (place in everywhere)
            complaints.warning(site, f"there is no LBL {name}{elsewhere}", "add the label, or correct this line")
        elif place.kind is Kind.GLOBAL:
            complaints.add("note", site, f"{name} is not in this file, so it must be in the calculator")
        elif int(place.value) > end:
            message = f"there is no line {name}: the program ends at line {end - 1}"
            complaints.warning(site, message, "is the listing complete?")


def _check_reach(pieces: Sequence[Piece], flow: Flow, complaints: Complaints) -> None:
    """The user may start at any label, named or not, and may go on after some returns and jumps."""
    machine, behaviour, lines = flow.machine, flow.machine.behaviour, flow.lines
    starts = {0, *flow.labels, *flow.goals.values()}
    for piece, after in zip(pieces, accumulate(len(piece.instructions) for piece in pieces), strict=True):
        shape = lines[after - 1].op.shape if piece.instructions else None
        if shape is Shape.END:
            starts |= {after - 1, after}
        elif shape is None or (shape is Shape.JUMP and not piece.is_named and not machine.labels):
            starts.add(after)  # without labels, any line may be a start; a source that names its jumps would name it

    def following(at: int) -> list[int]:
        only_stops = at < flow.end and lines[at].op.shape is Shape.RETURN
        return [at + 1] if only_stops and not (behaviour and behaviour.last_return_rewinds) else flow.onward(at)

    reached, spell = set(reach(starts, following)), machine.code.spell
    for is_reached, (first, *rest) in groupby(range(flow.end), reached.__contains__):
        keyed = (at for at in (first, *rest) if not behaviour or spell(lines[at]) != behaviour.filler)
        if not is_reached and (at := next(keyed, None)) is not None:
            message = f"nothing reaches this line after {spell(lines[first - 1])}"
            complaints.warning(flow.statements[at].site, message, "put a label before it, or take it out")
