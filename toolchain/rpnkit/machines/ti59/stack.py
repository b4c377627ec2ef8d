"""Makes algebraic keys from a port's graph of RPN instructions, by following what the stack holds along each path.

A graph that starts with `INPUT` takes its numbers one by one, with R/S between them. Any other keeps the whole stack
from run to run, and pushes the display onto it at each start.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import NamedTuple

from rpnkit.codegen.graph import PASS, Graph, Node
from rpnkit.codegen.liveness import SLOTS, Live, depth_of, effect, live_after, live_before, waits
from rpnkit.codegen.rules import PI
from rpnkit.codegen.virtual import INPUT, TEN_DIGITS_OF_X, register_of, value_of
from rpnkit.compiler import ir
from rpnkit.compiler.ir import ONE, ZERO, Apply, Constant, Value, Variable
from rpnkit.engine.shapes import RELATIONS
from rpnkit.machines.ti59.tracker import Tracker
from rpnkit.machines.ti59.writer import is_negation, negated
from rpnkit.ops import OPS, Kind, Op, Shape
from rpnkit.program import Address, Operand

ENTER_KEY = "E'"
NO_NUMBER = Operand(Kind.FLAG, 6)  # the user sets it to start without keying a number
UNLIFTED = Operand(Kind.FLAG, 5)  # the program stopped with X off the stack, so that a keyed number takes its place
STOP_AT_ERRORS = Operand(Kind.FLAG, 8)
# These may give an error other than an overflow or underflow, which each machine treats in its own way.
FALLIBLE = ("/", "STO/", "1/X", "SQRT", "LN", "LOG", "Y^X", "TAN", "ASIN", "ACOS")


class Style(NamedTuple):
    x_in_display: bool  # where paths meet. It always is for a call or return
    copies_calls: bool
    may_miss_errors: bool  # in a formula whose value nothing needs


class StackWriter(Tracker):
    """In the graph that it writes, a stop has these fields:

    - `shown`: the levels of the stack that are in their homes, the registers that `ops.STACK` names;
    - `gives_y`: Y is in t;
    - `operand`: how many numbers R/S takes. There is none if it pushes the display.
    """

    def __init__(self, graph: Graph, registers: Mapping[Address, Address], style: Style) -> None:
        super().__init__()
        self.graph, self.style, self.live = graph, style, live_after(graph)
        self.asks, self.misses_errors = graph.top.op is INPUT, False
        self.flags = [UNLIFTED] * graph.stops_unlifted + [NO_NUMBER]  # that decide whether the display is pushed
        self.registers = {address: Variable("", place) for address, place in registers.items()}
        self.homes = defaultdict(lambda: Variable(""), {slot: Variable("", slot.upper()) for slot in SLOTS})
        self.callees = {node.callee for node in self.live if node.callee}
        self.joins = {node for node, ways in graph.arrivals().items() if ways > 1} | {*self.callees, *graph.roots}
        self.starts: dict[Node, Node] = {}  # of the keys for each join
        self.unwritten: list[Node] = []
        self.forks: list[tuple[Node, Node, dict[str, Value], list[Value]]] = []
        self.enter = Node()

    def write(self, labels: Mapping[Operand, Operand]) -> Graph:
        """`labels` has the port's label for each entry."""
        self.labels = {labels[place]: root for place, root in self.graph.entries.items()}
        starts = {root: self.write_start(root) for root in dict.fromkeys(self.graph.roots)}
        while self.forks or self.unwritten:
            self.follow(self.take_fork() if self.forks else self.write_join(self.unwritten.pop()))
        self.write_enter()
        entries = {label: starts[root] for label, root in self.labels.items()}
        keys = Graph(starts[self.graph.top], entries | ({} if self.asks else {_label(ENTER_KEY): self.enter}))
        keys.tidy()
        return keys

    # Paths.

    def live_at(self, node: Node) -> Live:
        return live_before(node, self.live[node])

    def at_home(self, slots: Collection[str]) -> dict[str, Variable]:
        return {slot: self.homes[slot] for slot in sorted(slots)}

    def follow(self, node: Node | None) -> None:
        while node and node not in self.joins:
            node = self.write_node(node)
        if node:
            self.go_on_at(self.prepare_for(node))

    def take_fork(self) -> Node:
        self.last, node, self.values, self.shown = self.forks.pop()
        return node

    def start_of(self, join: Node) -> Node:
        if join not in self.starts:
            self.starts[join] = Node()
            self.unwritten.append(join)
        return self.starts[join]

    def shown_at(self, join: Node) -> Live:
        """What a join expects in the display. The other values are in their homes."""
        return self.live_at(join) & {"x"} if self.style.x_in_display or join in self.callees else Live()

    def prepare_for(self, join: Node) -> Node:
        shown = self.shown_at(join)
        self.settle(self.at_home(self.live_at(join) - shown), *(self.values[slot] for slot in shown))
        return self.start_of(join)

    def write_join(self, join: Node) -> Node | None:
        self.last, self.source, self.shown = self.starts[join], join, []
        self.values = {
            **self.at_home(self.live_at(join)),
            **{slot: self.take_display() for slot in self.shown_at(join)},
        }
        return self.write_node(join)

    # Nodes.

    def write_node(self, node: Node) -> Node | None:
        """Write the keys for a node, and return the node to go on with."""
        op, self.source = node.op, node
        self.keep(self.live_at(node))
        if op.may_skip:
            return self.branch(node)
        if op.shape in (Shape.SHUFFLE, Shape.NUMBER, Shape.PUSH, Shape.RECALL):
            self.move(node, ZERO if op.shape is Shape.SHUFFLE else self.pushed(node))
        elif op.shape in (Shape.UNARY, Shape.BINARY, Shape.SIGN):
            self.calculate(node)
        elif op.shape in (Shape.STORE, Shape.STORE_ARITHMETIC):
            self.store_x(node)
        elif op is INPUT:
            self.ask(node)
        elif waits(node):
            self.stop(node)
        elif op.shape in (Shape.CALL, Shape.RETURN):
            self.call_or_return(node)
        elif op is not PASS:
            self.pause_or_set(node)
        return node.next

    def move(self, node: Node, new: Value) -> None:
        sources = zip(SLOTS, effect(node)[0], strict=True)
        self.values |= {slot: self.values.get(source, new) for slot, source in sources}
        self.keep(self.live[node])

    def pushed(self, node: Node) -> Value:
        if node.op.shape is Shape.NUMBER:
            is_pi = node.made_for and value_of(node.operand) == Decimal(PI)  # spelt out for machines without the key
            return ir.apply("PI") if is_pi else Constant(value_of(node.operand))
        if (address := register_of(node.operand)) is None:
            return self.values.get("l", ZERO) if node.op.name == "LSTX" else ir.apply("PI")
        return self.registers.get(address) or self.values[str(address)]

    def calculate(self, node: Node) -> None:
        sources = dict(zip(SLOTS, effect(node)[0], strict=True))
        kept = [sources.get(slot, slot) for slot in self.live[node] - {"x"}]
        self.values.setdefault("x", ZERO)  # CHS does not need it, if nothing else does
        result = _formula(node.op, self.operands("yx" if node.op.shape is Shape.BINARY else "x", kept))
        self.move(node, result)
        self.put("x", result)
        if node.op.name == "RND":  # it depends on the format, and leaves a number open
            self.work_out(self.live[node] & {"x"})
            self.shown = [value for value in self.shown if value != result]

    def put(self, slot: str, value: Value) -> None:
        if slot in self.live[self.source]:
            self.values[slot] = value
        elif _may_fail(value) and self.style.may_miss_errors:
            self.misses_errors = True
        elif _may_fail(value):
            self.load(value)

    def store_x(self, node: Node) -> None:
        address, sign, live = register_of(node.operand), node.op.arithmetic, self.live[node]
        if address not in self.registers:
            name = str(address)
            self.put(name, ir.apply(sign, *self.operands([name, "x"], live - {name})) if sign else self.values["x"])
            return
        if not self.asks:  # an error must come before the store
            self.work_out([slot for slot in live - {"x"} if _may_fail(self.values[slot])])
        value = ir.apply(sign, self.registers[address], *self.operands("x", live)) if sign else self.values["x"]
        self.keep(live)
        self.set(self.registers[address], value)

    def pause_or_set(self, node: Node) -> None:
        if node.op.shape is Shape.PAUSE:
            self.work_out([slot for slot, value in self.values.items() if _may_fail(value)])
            self.load(*self.operands("x", self.live[node]))
        elif node.op.shape is Shape.ANGLE:
            self.work_out([slot for slot, value in self.values.items() if _is_angular(value)])
            self.shown = [value for value in self.shown if not _is_angular(value)]
        self.emit(node.op, node.operand)

    def branch(self, node: Node) -> Node | None:
        """Write a test. A formula that only one way out needs is left to that way, unless it may give an error."""
        ways, op = node.onward, node.op
        needed = [{self.values[slot] for slot in self.live_at(way)} for way in ways]
        early = (needed[0] & needed[1]).union(*(needed[at] for at, way in enumerate(ways) if way in self.joins))
        self.work_out([at for at in self.live[node] if self.values[at] in early or _may_fail(self.values[at])])
        if op.shape is Shape.COMPARE:
            x, y, *_ = *self.operands("xy" if op.compares_y else "x", self.live[node]), ZERO
            if isinstance(x, Constant) and isinstance(y, Constant):
                return ways[not RELATIONS[op.relation](x.value, y.value)]
            self.compare(f"X{op.relation}Y?", *_sides(x) if y == ZERO else (x, y))
        elif (address := register_of(node.operand)) is None:
            self.emit(op, node.operand)
        else:
            if self.is_needed(counter := self.registers[address]):
                self.set(Variable(""), counter)
            self.forget(counter)
            self.emit(OPS["DSZ"], counter)
        self.last.next, self.last.otherwise = starts = Node(), Node()
        self.forks += [(start, way, {**self.values}, [*self.shown]) for start, way in zip(starts, ways, strict=True)]
        return None

    def call_or_return(self, node: Node) -> None:
        if not (node.callee and node.next):
            shown = [self.values.pop("x")] if "x" in self.values else []
            self.settle(self.at_home(self.values), *shown)
            self.emit(node.op)
            return
        callee = self.prepare_for(node.callee)
        self.emit(node.op)
        self.last.callee = callee
        self.values = {**self.at_home(self.live_at(node.next)), "x": self.take_display()}

    # The keyboard.

    def write_start(self, root: Node) -> Node:
        if self.asks:
            return self.start_of(root)
        start, self.source = Node(), Node(order=root.order)
        self.last = start
        self.write_labels(root)
        self.push_display(root)
        self.follow(root)
        return start

    def write_labels(self, root: Node) -> None:
        for label in (label for label, node in self.labels.items() if node is root):
            self.emit(OPS["LBL"], label)

    def ask(self, node: Node) -> None:
        """Take the inputs, the deepest first. The first is in the display already."""
        self.write_labels(node)
        self.emit(OPS["SF"], STOP_AT_ERRORS)
        self.values |= self.at_home("yzt")
        for slot in reversed("xyzt"[1 : inputs_of(node)]):
            self.values[slot] = self.take_display()
            self.emit(OPS["R/S"], Operand(Kind.DIGITS, 1))
        self.values["x"] = self.take_display()

    def stop(self, node: Node) -> None:
        (resumed,), gives_y = node.onward, self.asks and node.gives_y
        pushes = not self.asks or depth_of(self.live_at(resumed)) > 1
        shown, stored = [self.values[slot] for slot in ("yx" if gives_y else "x")], self.live_at(node)
        if not pushes:
            stored -= {"x"} if not gives_y or "y" in self.live[node] else {"x", "y"}
        elif not node.lift:
            lower = dict(zip("xyzt", "txyz", strict=True))
            self.values = {lower.get(slot, slot): value for slot, value in self.values.items()}
            stored = Live(self.values)
            self.emit(OPS["SF"], UNLIFTED)
        self.settle(self.at_home(stored), *shown)
        self.emit(node.op, None if pushes else Operand(Kind.DIGITS, inputs_of(resumed)))
        self.last.shown, self.last.gives_y = "".join(sorted(stored & {*SLOTS})), gives_y
        self.resume(node, resumed, pushes)

    def resume(self, stop: Node, node: Node, pushes: bool) -> None:
        """Take the number that is keyed at a stop. At a prompt there always is one."""
        if pushes and not (stop.is_prompt and stop.op.shape is Shape.STOP and UNLIFTED not in self.flags):
            self.push_display(node)
            return
        lifted = {upper: self.homes[lower] for lower, upper in ("xy", "yz", "zt") if pushes}
        self.values = {**self.at_home(self.live_at(node)), **lifted, "x": self.take_display()}

    def push_display(self, node: Node) -> None:
        if self.asks and self.style.copies_calls:
            self.write_push()
        else:
            self.emit(OPS["GSB"])
            self.last.callee = self.enter
        self.values, self.shown = {**self.at_home(self.live_at(node))}, [self.homes["x"]]

    def write_enter(self) -> None:
        """The routine that pushes the display. It is also the user's ENTER, if the whole stack is kept."""
        self.last, self.source = self.enter, Node(order=(max(node.order for node in self.live)[0] + 1,))
        self.emit(OPS["LBL"], _label(ENTER_KEY))
        if not self.asks:
            self.emit(OPS["SF"], STOP_AT_ERRORS)
        self.write_push()
        self.emit(OPS["RTN"])
        self.last.shown = "" if self.asks else SLOTS

    def write_push(self) -> None:
        push, done = Node(), Node()
        for flag in self.flags:
            self.emit(OPS["F?"], flag)
            self.last.next = push if flag == UNLIFTED else done
            self.last.otherwise = self.last = Node()
        self.go_on_at(push)
        for slot in "xyzt":
            self.emit(OPS["X<>"], self.homes[slot])
        self.go_on_at(done)
        for flag in self.flags:
            self.emit(OPS["CF"], flag)
        self.emit(OPS["RCL"], self.homes["x"])


def inputs_of(node: Node) -> int:
    """How many numbers the user keys to go on there."""
    return int(node.operand.value) if node.op is INPUT and node.operand else int(node.op is not INPUT)


def _label(name: str) -> Operand:
    return Operand(Kind.LABEL, name)


def _formula(op: Op, operands: tuple[Value, ...]) -> Value:
    if op.shape is Shape.SIGN:
        return negated(*operands)
    if op.name == "*" and ONE in operands:
        return operands[operands[0] == ONE]
    if op.name == "+" and any(map(is_negation, operands)):
        left, right = operands if is_negation(operands[1]) else reversed(operands)
        return ir.apply("-", left, negated(right))
    return Apply(OPS["Y^X"] if op.name == "unsigned power" else op, operands)


def _sides(value: Value) -> tuple[Value, ...]:
    """The two sides of a comparison with zero. A difference need not be worked out for that, nor a result rounded."""
    if isinstance(value, Apply) and value.op is TEN_DIGITS_OF_X:
        return _sides(*value.operands)
    return value.operands if isinstance(value, Apply) and value.op.name == "-" else (value, ZERO)


def _is_angular(value: Value) -> bool:
    return any(isinstance(part, Apply) and part.op.angular for part in ir.parts(value))


def _may_fail(value: Value) -> bool:
    if not isinstance(value, Apply):
        return False
    divides_safely = value.op.name == "/" and isinstance(value.operands[1], Constant) and value.operands[1] != ZERO
    return (value.op.name in FALLIBLE and not divides_safely) or any(map(_may_fail, value.operands))
