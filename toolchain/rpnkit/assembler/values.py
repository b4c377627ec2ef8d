"""Works out what the stack and the registers may hold before each line, by following every path through a program.

An indirect store is taken to leave the indexes alone, and a register to be set before it is read, if any line sets it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any

from rpnkit.assembler import bounds
from rpnkit.assembler.bounds import ANYTHING, ENTERED, FRACTION, Bounds, exactly, union
from rpnkit.assembler.flow import Flow
from rpnkit.dataflow import reach, to_all
from rpnkit.numeric.entry import Entry, EntryRules
from rpnkit.numeric.words import ONE, ZERO, private_context
from rpnkit.ops import STACK, Kind, Lift, Shape, Use, moved
from rpnkit.program import Operand
from rpnkit.target.machine import Machine

# By register or level of the stack. `_LIFT` has 1 for enabled and 0 for disabled.
State = dict[object, Bounds | None]

_LIFT = "lift"
_PATIENCE = 4  # how often a bound may move at one line, before it is given up
_NOUGHT, _UNIT = exactly(ZERO), exactly(ONE)
_AFTER_THE_USER: State = {**dict.fromkeys(STACK, ENTERED), _LIFT: Bounds(ZERO, ONE)}
_AFTER_ANY_KEY: State = dict.fromkeys(_AFTER_THE_USER, ANYTHING)
_RANKS = {"+": 1, "-": 1, "*": 2, "/": 2, "Y^X": 3, "INV Y^X": 3, "(": 4}  # on an algebraic machine


def values_before(flow: Flow, starting: Mapping[Any, Decimal]) -> Mapping[int, State]:
    """The state before each line that can be reached."""
    context = private_context(flow.machine.digits, ROUND_HALF_UP)
    context.clear_traps()
    with localcontext(context):
        return _Analysis(flow).run({at: exactly(value) for at, value in starting.items()})


class _Analysis:
    """`flow.end` stands for the calculator at rest, from where the user may start at any entry."""

    def __init__(self, flow: Flow) -> None:
        self.flow, self.machine, self.lines = flow, flow.machine, flow.lines
        self.before: dict[int, State] = {}
        self.moves = Counter[tuple[int, object]]()
        self.written = [_registers_in(self.machine.writes(line)) for line in self.lines]
        self.numbers = dict(_numbers(flow))
        self.ever_set = set[object](STACK).union(*self.written)
        self.pending = [] if self.machine.behaviour else list(_pending_operators(flow))
        self.counted_down = {
            register for at, each in enumerate(self.written) for register in each if self._counts(at) == "-"
        }
        self.returns = defaultdict[int, list[int]](list)  # the calls that each line may end
        self.changed_by: dict[int, set[object]] = {}  # each call
        for call in flow.calls:
            for at in flow.body(call):
                self.returns[at].append(call)
            inside = reach([flow.goals[call]], lambda at: [*flow.onward(at), flow.goals.get(at, flow.end)])
            self.changed_by[call] = set(_AFTER_THE_USER).union(*(self.written[at] for at in inside if at < flow.end))

    def run(self, starting: State) -> Mapping[int, State]:
        self._spread(starting)
        at_rest = self.before[self.flow.end]  # what is still missing there is only ever set from its own value
        self._spread(dict.fromkeys(self.ever_set - at_rest.keys(), ENTERED))
        return self.before

    def _spread(self, at_rest: State) -> None:
        waiting = {self.flow.end}
        self._merge(self.flow.end, at_rest)
        while waiting:
            waiting.remove(at := min(waiting))
            waiting.update(goal for goal, state in self._successors(at) if self._merge(goal, state))

    def _merge(self, at: int, state: State) -> bool:
        """Add what comes to a line by one more path. True if that is news."""
        is_news, known = at not in self.before, self.before.setdefault(at, {})
        for key, value in state.items():
            if value != (old := known.get(key)) and (new := union(old, value)) and new != old:
                self.moves[at, key] += 1
                known[key], is_news = bounds.widened(old, new) if old and self.moves[at, key] > _PATIENCE else new, True
        return is_news

    # Where the values go.

    def _successors(self, at: int) -> list[tuple[int, State]]:
        flow = self.flow
        if at == flow.end:
            return to_all(self._entries(), self.before[at] | _AFTER_THE_USER)
        op, state, onward = self.lines[at].op, self._after(at), flow.onward(at)
        if sign := self._counts(at):
            (counter,) = self.written[at]
            ways = bounds.counted(self._read(counter, at), sign, op.shape is Shape.LOOP)
            ordered = reversed(ways) if op.name.startswith("INV") else ways
            return [(goal, state | {counter: value}) for goal, value in zip(onward, ordered, strict=False)]
        if at in self.changed_by:
            kept = {key: value for key, value in state.items() if key not in self.changed_by[at]}
            return [(flow.goals[at], state), *to_all(onward, kept)]
        if at in flow.places and at not in flow.goals:
            labels = flow.labels if flow.places[at].indirect else []
            return to_all(labels, state) + to_all(onward, state | _AFTER_ANY_KEY)
        if op.shape is Shape.STOP or op.name in ("PROMPT", "RST"):
            return to_all([*onward, flow.end], state | _AFTER_THE_USER)
        return to_all(onward, state) or [(flow.end, state), *self._back_to_callers(at, state)]

    def _back_to_callers(self, at: int, state: State) -> Iterator[tuple[int, State]]:
        """A return brings only what the subroutine may have changed. The rest goes straight past each call."""
        for call in self.returns[at]:
            results = {key: value for key, value in state.items() if key in self.changed_by[call]}
            is_solver = self.lines[call].op.shape is not Shape.CALL
            yield from to_all(self.flow.onward(call), results | _AFTER_ANY_KEY if is_solver else results)

    def _entries(self) -> set[int]:
        """Where the user may start, and where a call that cannot be followed comes back."""
        flow, led_to = self.flow, set(self.flow.goals.values())
        entries = {at for at in flow.labels if at not in led_to or _is_key(self.lines[at].operand, self.machine)}
        entries |= {at + 1 for at in flow.places.keys() - flow.goals if self.lines[at].op.shape is not Shape.JUMP}
        return entries | set(range(flow.end)).difference(led_to, *map(flow.onward, range(flow.end)))

    def _counts(self, at: int) -> str:
        """The direction, + or -, if the line counts a register that it names."""
        op, operand = self.lines[at].op, self.lines[at].operand
        if len(self.written[at]) != 1 or Use.ANY_REGISTER in op.uses.writes:
            return ""
        if op.shape in (Shape.LOOP, Shape.COUNT):
            return op.arithmetic
        if op.name == "OP" and operand:
            return "+" if str(operand.value).startswith("2") else "-"
        return "-" if "DSZ" in op.name else ""

    # What one line does.

    def _read(self, register: object, at: int) -> Bounds | None:
        return self.before[at].get(register) or (None if register in self.ever_set else ENTERED)

    def _after(self, at: int) -> State:
        line, before = self.lines[at], self.before[at]
        op, x = line.op, before.get("X")
        named = line.operand and line.operand.kind is Kind.REGISTER and not line.operand.indirect
        held = self._read(line.operand.value, at) if line.operand and named else ANYTHING
        state = before | (self._stack_after(at, held) if self.machine.behaviour else self._display_after(at, held))
        stored: Bounds | None = ANYTHING
        if op.shape in (Shape.STORE, Shape.EXCHANGE):
            # Whoever gives a loop its count of passes asks for one at least.
            is_count = x and x.low == 0 and not x.is_keyed and self.counted_down.issuperset(self.written[at])
            stored = x._replace(low=ONE) if x and is_count and x.high >= 1 else x
        elif op.shape is Shape.STORE_ARITHMETIC:
            stored = bounds.of_two(op.arithmetic, held, x)
        elif Use.ANY_REGISTER in op.uses.writes:
            cleared = self.ever_set.union(state) - _AFTER_THE_USER.keys()
            state |= {register: union(state.get(register), ENTERED) for register in cleared}
        return state | dict.fromkeys(self.written[at], stored)

    def _result(self, at: int, held: Bounds | None) -> Bounds | None:
        """What a line brings into X, if it brings anything."""
        op, before = self.lines[at].op, self.before[at]
        if at in self.numbers:
            return self.numbers[at]
        if op.shape in (Shape.RECALL, Shape.EXCHANGE):
            return held
        if op.shape is Shape.RECALL_ARITHMETIC:
            return bounds.of_two(op.arithmetic, before.get("X"), held)
        if op.shape is Shape.BINARY:
            return bounds.of_two(op.name, before.get("Y"), before.get("X"))
        return FRACTION if op.name == "RAN#" else bounds.of_one(op.name, before.get("X"))

    def _stack_after(self, at: int, held: Bounds | None) -> State:
        op, before = self.lines[at].op, self.before[at]
        assert self.machine.behaviour
        lift = before.get(_LIFT) or ANYTHING
        if op.shape is Shape.OPAQUE and op.name != "RAN#":
            patterns = ["-----"]
        elif op.shape is Shape.SIGN or self._goes_on_keying(at):
            patterns = ["-yztl"]
        elif op.stack.lift is Lift.PUSHES:
            new = "-" if op.shape is Shape.DIGIT else op.stack.after[0]
            patterns = [f"{new}xyzl"] * (lift.high > 0) + [f"{new}yztl"] * (lift.low < 1)
        else:
            patterns = [op.stack.after]
        result = self._result(at, held)
        stacks = [moved(after, map(before.get, STACK), result, _NOUGHT) for after in patterns]
        state: State = dict(zip(STACK, map(union, stacks[0], stacks[-1]), strict=True))
        enables = self.machine.behaviour.lift_after(op.name)
        return state | {_LIFT: before.get(_LIFT) if enables is None else _UNIT if enables else _NOUGHT}

    def _goes_on_keying(self, at: int) -> bool:
        return self.lines[at].op.shape is Shape.DIGIT and at - 1 in self.numbers

    def _display_after(self, at: int, held: Bounds | None) -> State:
        """On an algebraic machine. The number before a pending operator is known by the operator's depth."""
        op, before, x = self.lines[at].op, self.before[at], self.before[at].get("X")
        depth, completed = self.pending[at]
        for level, name in reversed([*enumerate(completed, depth)]):
            x = x if name == "(" else bounds.of_two(name, before.get(("pending", level)), x)
        if op.name in _RANKS or completed:
            return {"X": x, ("pending", depth): x}
        brings = op.shape in (Shape.OPAQUE, Shape.DIGIT, Shape.SIGN, Shape.RECALL, Shape.EXCHANGE)
        return {"X": _NOUGHT if op.name == "CLR" else self._result(at, held)} if brings else {}


def _numbers(flow: Flow) -> Iterator[tuple[int, Bounds]]:
    """Each line that is a number or a keystroke of one, with the number so far."""
    behaviour, entry, is_sure = flow.machine.behaviour, None, True
    rules = behaviour.entry if behaviour else EntryRules()
    for at, line in enumerate(flow.lines):
        op = line.op
        if flow.machine.has_integers and op.shape in (Shape.NUMBER, Shape.DIGIT):
            yield at, ANYTHING  # its base is not known yet
        elif op.shape is Shape.NUMBER and line.operand:
            yield at, exactly(Entry.of_line(str(line.operand.value), rules).value)
        elif op.shape is Shape.DIGIT or (op.shape is Shape.SIGN and entry):
            is_first, entry = not entry, (entry or Entry()).press(op.name, rules)
            yield at, exactly(entry.value) if is_sure or is_first else ANYTHING
        else:
            entry, is_sure = None, not op.skips_a_line  # or it may skip the first keystroke


def _pending_operators(flow: Flow) -> Iterator[tuple[int, list[str]]]:
    """For each line: how many operators and parentheses still wait, and those above them that it completes."""
    waiting: list[str] = []
    for line in flow.lines:
        name, depth = line.op.name, len(waiting)
        if name == "=":
            depth = 0
        elif name == ")":
            depth = max((at for at, each in enumerate(waiting) if each == "("), default=0)
        while name in _RANKS and depth and _RANKS["("] > _RANKS[waiting[depth - 1]] >= _RANKS[name]:
            depth -= 1
        yield depth, waiting[depth:]
        waiting = [] if name == "CLR" or line.op.shape is Shape.RETURN else waiting[:depth] + [name] * (name in _RANKS)


def _registers_in(used: set[Operand | Use]) -> set[object]:
    return {each.value for each in used if isinstance(each, Operand) and each.kind is Kind.REGISTER}


def _is_key(label: Operand | None, machine: Machine) -> bool:
    return label is not None and (label.kind is Kind.GLOBAL or label.value in machine.label_keys)
