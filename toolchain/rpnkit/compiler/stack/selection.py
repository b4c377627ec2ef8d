"""The ways in which a machine can carry out one step: what has to be on the stack, and the instructions after that."""

from collections.abc import Iterable, Iterator
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from rpnkit.codegen import Node
from rpnkit.codegen.graph import OPPOSITE
from rpnkit.codegen.literals import spell_number
from rpnkit.codegen.virtual import KEY_FOR, meaning_on, number
from rpnkit.compiler import ir
from rpnkit.compiler.backend import Backend
from rpnkit.compiler.ir import ZERO, Constant, Element, Routine, Step, Target, Value, Variable
from rpnkit.compiler.stack import shuffles
from rpnkit.compiler.stack.flatten import COMMUTATIVE, EARLY
from rpnkit.compiler.stack.moves import KEYING, LIFTING, LINE, NOT_LIFTING, UNMOVED, Levels, Move, State, carry_out
from rpnkit.ops import OPS, Kind, Lift, Op, Shape
from rpnkit.program import Address, Instruction, Operand

_MIRRORED = {"=": "=", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
_BUILT_TEST = 5 * LINE  # what the code generator needs to make a test that the machine lacks
_PUSH, _REPLACE, _NOTHING_KNOWN = "-xyzl", "-yztl", "-----"


class Way(NamedTuple):
    wanted: tuple[Value | None, ...]  # from X up; None where it does not matter
    moves: tuple[Move, ...]
    anywhere: int = 0  # what has to be on the stack, in no matter which level


Outcome = tuple[int, State, tuple[Move, ...]]  # the cost, and the moves that led to the state


class Selector:
    """Gives each value its bit, and knows what the machine's instructions cost."""

    def __init__(self, backend: Backend) -> None:
        self.backend, self.machine = backend, backend.machine
        self.calls: dict[Routine, Levels | None] = {}  # what a call of each does to the stack, if that is known
        self.values: list[Value] = []  # by the position of the bit
        self.locals = self._shared = self._elements = 0
        self._bits: dict[Value, int] = {}
        self.push, self._size = cache(self._push), cache(self._size_of)
        self.shuffles: dict[str | int, Move] = {}
        for name, after in shuffles.MOVES.items():
            key, _, level = name.partition(" ")
            if backend.has(OPS[key], operand := Operand(Kind.REGISTER, level) if level else None):
                self.shuffles[name] = self._move(OPS[key], operand, _levels(after))
        self._offered = tuple(map(str, self.shuffles))

    def bit(self, value: Value) -> int:
        if value not in self._bits:
            bit = self._bits[value] = 1 << len(self.values)
            self.values.append(value)
            self.locals |= bit * ir.is_local(value)
            self._shared |= bit * ir.is_shared(value)
            self._elements |= bit * isinstance(value, Element)
        return self._bits[value]

    def mask(self, values: Iterable[Value]) -> int:
        return sum(set(map(self.bit, values)))

    def values_in(self, mask: int) -> Iterator[Value]:
        while mask:
            yield self.values[(mask & -mask).bit_length() - 1]
            mask &= mask - 1

    def ways(self, step: Step, live: int) -> list[Way]:
        """`live` is what is needed after the step."""
        op, wanted = step.op, step.operands[::-1]
        keeps = live & ~self._disturbed(step.results) & ~(self._shared * step.runs_other_code)
        if op == EARLY:
            return [Way((), ()), Way((), (self.push(wanted[0]),))]
        if op.shape is Shape.COMPARE:
            return list(self._comparisons(step, keeps))
        if op.shape in (Shape.LOOP, Shape.COUNT):
            return [Way((), (self._on_register(op, step.results[0])._replace(keeps=keeps),))]
        if op == ir.COPY:
            return self._copies(step, live, keeps)
        after = _NOTHING_KNOWN if step.runs_other_code else _effect(op)
        own = meaning_on(self.machine, op) if op in KEY_FOR.values() else op
        known = self.calls.get(step.callee) if op == ir.CALL and step.callee else None
        move = self._move(op, step.operand, known or _levels(after))._replace(op=own)
        ways = [Way(wanted, self._setting(move, step, live, keeps))]
        if op.name in COMMUTATIVE:
            ways.append(Way(step.operands, ways[0].moves))
        if op.name in ("+", "-", "*", "/"):
            ways += self._register_arithmetic(step, live, keeps)
        return ways

    def outcomes(self, way: Way, state: State, slack: int) -> Iterator[Outcome]:
        """By the shortest shuffles that work, and those of so many lines more, which may keep more at hand."""
        wanted, final, anywhere = way
        if anywhere and not any(level & anywhere for level in state[: shuffles.PUSHED]):
            return
        sources = tuple([self._sources(value, state, at) for at, value in enumerate(wanted)])
        moves = self.shuffles | {at: self.push(value) for at, value in enumerate(wanted) if value}
        longest = None
        for sequence in shuffles.sequences(self._offered, sources):
            if longest is not None and len(sequence) > longest:
                return
            steps = (*[moves[name] for name in sequence], *final)
            total, after = 0, state
            for move in steps:
                if not (outcome := carry_out(move, after)):
                    break
                total, after = total + outcome[0], outcome[1]
            else:
                longest = len(sequence) + slack * bool(wanted) if longest is None else longest
                yield total, after, steps

    def _sources(self, value: Value | None, state: State, level: int) -> shuffles.Sources:
        if not value:
            return ()
        bit = self.bit(value)
        return (*[at for at in range(shuffles.PUSHED) if state[at] & bit], shuffles.PUSHED + level)

    def _disturbed(self, targets: Iterable[Target]) -> int:
        """What setting the targets may change. An element may be any declared register."""
        mask = 0
        for target in targets:
            mask |= self.bit(target) | (self._shared if isinstance(target, Element) else 0)
            for element in self.values_in(self._elements):
                mask |= self.bit(element) * ir.disturbs(target, element)
        return mask

    def _setting(self, move: Move, step: Step, live: int, keeps: int) -> tuple[Move, ...]:
        """The move that brings the step's results, and the store that a shared one needs at once."""
        made = [self.bit(result) & live for result in reversed(step.results)]
        move = move._replace(made=(*made, 0, 0, 0, 0, 0), keeps=keeps, defines=sum(made) & self.locals)
        if not step.results or not ir.is_shared(target := step.results[-1]):
            return (move,)
        store = self._on_register(OPS["STO"], target)
        return move._replace(keeps=keeps | store.recalls), store._replace(keeps=live)

    def _copies(self, step: Step, live: int, keeps: int) -> list[Way]:
        moves = self._setting(Move(copies=self.bit(step.operands[0])), step, live, keeps)
        # A local needs no instruction if the value is anywhere on the stack already.
        return [
            Way(step.operands, moves),
            *[Way((), moves, moves[0].copies)] * (len(moves) == 1 and bool(moves[0].defines)),
        ]

    def _register_arithmetic(self, step: Step, live: int, keeps: int) -> Iterator[Way]:
        name, (result,) = step.op.name, step.results
        for left, right in (step.operands, step.operands[::-1])[: 1 + (name in COMMUTATIVE)]:
            if left == result and self._takes(store := OPS[f"STO{name}"], result):
                yield Way((right,), (self._on_register(store, result)._replace(keeps=keeps),))
            if isinstance(right, Variable | Element) and self._takes(recall := OPS[f"RCL{name}"], right):
                move = self._on_register(recall, right, _levels(_REPLACE))
                yield Way((left,), self._setting(move, step, live, keeps))

    def _comparisons(self, step: Step, keeps: int) -> Iterator[Way]:
        (left, right), relation = step.operands, step.op.relation
        for x, y, sign in ((left, right, relation), (right, left, _MIRRORED[relation])):
            for wanted, other in [((x, y), "Y"), ((x,), "0")][: 1 + (y == ZERO)]:
                op = OPS[f"X{sign}{other}?"]
                # Without both the test and its opposite, the layout may need one more jump.
                extra = (_BUILT_TEST, 1, 0)[self.backend.has(op) + self.backend.has(OPPOSITE[op])]
                yield Way(wanted, (Move(op, None, (LINE + extra,) * 3, LIFTING, keeps=keeps),))

    # Instructions.

    def _push(self, value: Value) -> Move:
        made = (self.bit(value),)
        if not isinstance(value, Constant):
            assert isinstance(value, Variable | Element)
            return self._on_register(OPS["RCL"], value, _levels(_PUSH))._replace(made=made)
        node = Node(OPS["number"], number(value.value))
        keys = spell_number(node, self.machine, shortest=True)
        cost, is_keyed = len(keys) + self.machine.bytes_in(keys), keys[0].op.shape is Shape.DIGIT
        costs = (cost, cost + LINE, cost + LINE * is_keyed)
        return Move(node.op, node.operand, costs, KEYING if is_keyed else LIFTING, _levels(_PUSH), made)

    def _on_register(self, op: Op, subject: Target, levels: Levels = UNMOVED) -> Move:
        read = subject.address if isinstance(subject, Element) else None if op.shape is Shape.STORE else subject
        recalls = self.bit(read) & self.locals if read else 0
        return self._move(op, self._likely_operand(subject), levels)._replace(subject=subject, recalls=recalls)

    def _takes(self, op: Op, subject: Target) -> bool:
        return self.backend.has(op, self._likely_operand(subject))

    def _likely_operand(self, subject: Target) -> Operand:
        """The register is not yet chosen for a local, so the first free one stands for it."""
        variable = subject.address if isinstance(subject, Element) else subject
        assert isinstance(variable, Variable)
        address: Address | None = variable.address
        if address is None:
            free = self.backend.unit.free_registers
            address = self.backend.index_address if variable is self.backend.index else free[0] if free else 0
        return Operand(Kind.REGISTER, address, isinstance(subject, Element))

    def _move(self, op: Op, operand: Operand | None, levels: Levels) -> Move:
        cost = 1 + self._size(op, operand)
        pushes = op.stack.lift is Lift.PUSHES
        costs = (cost, cost + LINE * pushes, cost + 2 * LINE * (op.shape is Shape.SIGN))
        return Move(op, operand, costs, NOT_LIFTING if op.name == "ENTER" else LIFTING, levels)

    def _size_of(self, op: Op, operand: Operand | None) -> int:
        return self.machine.code.size(Instruction(op, operand)) if self.backend.has(op, operand) else 1


def _effect(op: Op) -> str:
    """`Stack.after`, with a "-" for each new value."""
    if op.shape is Shape.SIGN:
        return _REPLACE
    if op.shape is Shape.CONVERSION:
        return "--zt-"  # some machines leave |x| in LASTx
    return _PUSH if op.stack.lift is Lift.PUSHES else op.stack.after


@cache
def _levels(after: str) -> Levels:
    made = iter(range(5, 10))
    return itemgetter(*(next(made) if source == "-" else "xyztl".index(source) for source in after))
