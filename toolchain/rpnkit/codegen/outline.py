"""Lines that occur twice are kept once: as a shared ending, or as a subroutine."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from rpnkit.codegen.graph import Node
from rpnkit.codegen.lift import may_heed_lift
from rpnkit.codegen.linearise import Code, CodeLine, ends_flow, is_guarded, jump, label, positions, tidy
from rpnkit.ops import OPS, Kind, Shape
from rpnkit.program import Instruction, Operand
from rpnkit.target.machine import Machine

_LONGEST_SUBROUTINE = 40
_FLOW = (Shape.LABEL, Shape.JUMP, Shape.CALL, Shape.RETURN, Shape.STOP)


def share_endings(code: Code, machine: Machine) -> Code:
    while best := max(_endings(code, machine), default=None):
        _, start, end, kept = best
        shared = Node()
        for first, last, new in sorted([(start, end, jump(shared)), (kept, kept, label(shared))], key=lambda e: -e[0]):
            code = [*code[:first], new, *code[last:]]
        code = tidy(code, machine)
    return code


def make_subroutines(code: Code, machine: Machine) -> Code:
    """Turn repeated lines into subroutines. These call nothing, so one more return level is enough."""
    while best := max(_repeats(code, machine), default=None):
        _, length, starts = best
        entry, body = Node(), code[starts[0] : starts[0] + length]
        for start in reversed(starts):
            code = [*code[:start], CodeLine(OPS["GSB"], goal=entry), *code[start + length :]]
        gap = max((at + 1 for at in range(len(code) - 1) if ends_flow(code, at)), default=len(code))
        routine = [label(entry), *(line._replace(node=_OUTLINED) for line in body), CodeLine(OPS["RTN"], final=True)]
        code = code[:gap] + routine + code[gap:]
    return code


_OUTLINED = Node()


def _meaning(line: CodeLine) -> Hashable:
    node = line.node
    text = node.line if node.made_for and line.op.shape in (Shape.STOP, Shape.PAUSE) else 0  # that it may stand for
    return line.op, line.operand, line.goal, line.final, node.lift, node.armed, node.keyed, text


def _size(line: CodeLine, machine: Machine) -> int:
    if line.goal:
        return machine.code.size(Instruction(line.op, Operand(Kind.LABEL, 0))) if machine.labels else not line.is_label
    if line.final or line.op.name == "NOP":
        return 1
    return sum(map(machine.code.size, line.keys or [Instruction(line.op, line.operand)]))


def _endings(code: Code, machine: Machine) -> Iterator[tuple[int, int, int, int]]:
    """The saving, the lines to replace by a jump, and where their copy starts."""
    where, ends = positions(code), [at for at in range(len(code)) if ends_flow(code, at) and not code[at].node.cases]
    overhead = _size(jump(_OUTLINED), machine) + _size(label(_OUTLINED), machine)
    for end in ends:
        copies = [other for other in ends if other != end and _meaning(code[other]) == _meaning(code[end])]
        for copy in [*copies, where[code[end].goal]] if code[end].is_jump else copies:
            saving = _size(code[end], machine) - overhead
            for back in range(1, min(end, copy, abs(end - copy) - 1) + 1):
                line = code[end - back]
                if line.is_label or _meaning(line) != _meaning(code[copy - back]):
                    break
                saving += _size(line, machine)
                if saving > 0 and not any(is_guarded(code, at) for at in (end - back, copy - back, copy)):
                    yield saving, end - back, end + 1, copy - back


def _repeats(code: Code, machine: Machine) -> Iterator[tuple[int, int, list[int]]]:
    """The saving, and the length and starts of a run of plain lines."""
    runs: dict[tuple[Hashable, ...], list[int]] = defaultdict(list)
    for start in range(len(code)):
        run: tuple[Hashable, ...] = ()
        for line in [] if is_guarded(code, start) else code[start : start + _LONGEST_SUBROUTINE]:
            if line.op.shape in _FLOW or line.op.may_skip or line.goal or may_heed_lift(line.op):
                break
            if line.node is _OUTLINED or line.node.keyed or line.node.joins:
                break
            run += ((line.op, line.operand),)
            if not runs[run] or runs[run][-1] + len(run) <= start:
                runs[run].append(start)
    call, frame = _size(CodeLine(OPS["GSB"], goal=_OUTLINED), machine), _size(label(_OUTLINED), machine) + 1
    for run, starts in runs.items():
        if len(starts) > 1:
            size = sum(_size(line, machine) for line in code[starts[0] : starts[0] + len(run)])
            if (saving := (size - call) * len(starts) - size - frame) > 0:
                yield saving, len(run), starts
