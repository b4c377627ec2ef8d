"""The compiler's back end for the TI-59.

The last argument of a call is in the display, and the others are in the callee's registers. The last result is in the
display, and the one before it in t.
"""

from rpnkit.codegen import Node
from rpnkit.codegen.liveness import Interference
from rpnkit.codegen.virtual import register_of
from rpnkit.compiler import ir
from rpnkit.compiler.backend import FUNCTION_NAMES, Backend, Plan
from rpnkit.compiler.formulas import describe
from rpnkit.compiler.graph import Selected, Skeleton
from rpnkit.compiler.ir import Apply, Block, Routine, Step, Target, Value, Variable
from rpnkit.compiler.unit import Compiled
from rpnkit.diagnostics import failure
from rpnkit.machines.ti59 import CODE
from rpnkit.machines.ti59.layout import FUNCTION_KEYS, OWN_FUNCTION_KEYS, assembled, laid_out
from rpnkit.machines.ti59.writer import EQUALS, EXCHANGE_T, KEYED_COUNTERS, Writer
from rpnkit.ops import OPS, Kind, Op, Shape
from rpnkit.program import Address, Operand


class AlgebraicBackend(Backend):
    most_results, most_arguments = 2, 99
    pi = ir.apply("PI")

    def function(self, name: str) -> Op | None:
        names = ("SIGN",) if name == "sign" else FUNCTION_NAMES.get(name, ())
        return next((OPS[each] for each in names if each in FUNCTION_KEYS | OWN_FUNCTION_KEYS), None)

    def can_count(self, op: Op, with_index: bool) -> bool:
        return op.name == "DSZ" and len(set(self.unit.free_registers) & set(KEYED_COUNTERS)) > 2

    def generate(self, routines: list[Routine], plan: Plan) -> Compiled:
        unit, writer = self.unit, _StepWriter(is_nested=self.unit.is_called)
        routines = [writer.write(each) for routine in routines for each in self._with_keyboard_entry(routine)]
        skeleton = Skeleton(unit, routines, writer.code)
        registers = _allocate(skeleton)
        entries = {str(name.value): node for name, node in skeleton.graph.entries.items()}
        labels = {label: node for name, node in entries.items() if (label := unit.entries[name])}
        nodes = [each for node in skeleton.graph.nodes() for each in (*self._heading(node, labels), node)]
        instructions, owners, addresses = assembled(laid_out(nodes, "X<>T; X<>T" if unit.is_called else "="))
        starts = {name: unit.entries[name] or Operand(Kind.LINE, addresses[node]) for name, node in entries.items()}
        lines = skeleton.lines(instructions, [node.line for node in owners], registers)
        return Compiled(lines, starts, skeleton.locals(registers), len(CODE.encode(instructions)))

    def _with_keyboard_entry(self, routine: Routine) -> list[Routine]:
        """An entry with several parameters gets a routine before it, which stops for each after the first."""
        if routine.name not in self.unit.entries or len(routine.parameters) < 2:
            return [routine]
        given = tuple(Variable(parameter.name) for parameter in routine.parameters[-1:])
        steps = [Step(ir.STOP, routine.place, results=(each,)) for each in (*routine.parameters[1:-1], *given)]
        steps += [Step(ir.CALL, routine.place, (*routine.parameters[:-1], *given), callee=routine)]
        block = Block([*steps, Step(ir.RETURN, routine.place)])
        entry, routine.name = Routine(routine.name, routine.place, routine.parameters[:1], [block]), ""
        return [entry, routine]

    def _heading(self, node: Node, labels: dict[Operand, Node]) -> list[Node]:
        """The labels that stand before a node. The user may have left an operator pending there, as in 2 + 3 A."""
        heading = [Node(OPS["LBL"], label) for label, start in labels.items() if start is node]
        return heading + [Node(EQUALS)] * bool(heading and not self.unit.is_called)


BACKEND = AlgebraicBackend


class _StepWriter(Writer):
    def __init__(self, is_nested: bool) -> None:
        super().__init__(is_nested)
        self.code: dict[Block, list[Selected]] = {}

    def write(self, routine: Routine) -> Routine:
        arrivals, left = ir.predecessors(routine.blocks), dict[Block, list[Value]]()
        for block in routine.blocks:
            self.keys = self.code[block] = []
            first, *others = [left.get(each, []) for each in arrivals[block]] or [[]]
            self.shown = [value for value in first if all(value in shown for shown in others)]
            if not arrivals[block] and routine.parameters:
                self.step = Step(ir.COPY, routine.place)
                self.store(routine.parameters[-1])
            for self.step in block.steps:
                self.carry_out(self.step)
            left[block] = self.shown
        return routine

    def emit(self, op: Op, subject: Target | Operand | None = None) -> None:
        self.keys.append(Selected(op, subject, self.step, tuple(("X", describe(each)) for each in self.shown[-1:])))

    def carry_out(self, step: Step) -> None:
        if step.op == ir.COPY:
            self.assign(step.results[0], step.operands[0])
        elif step.op.shape is Shape.COMPARE:
            self.compare(step.op.name, *step.operands)
        elif step.op.shape is Shape.COUNT:
            self.forget(step.results[0])
            self.emit(step.op, step.results[0])
        elif step.op.shape is Shape.UNARY:
            self.assign(step.results[0], Apply(step.op, step.operands))
        else:
            self.exchange(step)

    def exchange(self, step: Step) -> None:
        """A step that takes its operands and gives its results in the display and t."""
        operands = step.operands
        if step.callee:
            for parameter, value in zip(step.callee.parameters[:-1], operands, strict=False):
                if parameter is not value:
                    self.assign(parameter, value)
            operands = operands[-1:]
        self.hand_over(*operands)
        self.shown = [] if step.runs_other_code else self.shown
        self.emit(step.op, step.operand)
        if step.op == ir.STOP and not self.is_nested:
            self.emit(EQUALS)
        for at, result in enumerate(reversed(step.results)):
            if at:
                self.press(EXCHANGE_T)
            self.store(result)


def _allocate(skeleton: Skeleton) -> dict[Address, Address]:
    """Give each local the lowest register that it can have, and put that into the graph. Counters choose first."""
    nodes, interference = skeleton.graph.nodes(), Interference(skeleton.graph)
    places: dict[Address, Address] = {}
    for node in sorted(nodes, key=lambda node: node.op.shape is not Shape.COUNT):
        if not (node.operand and (address := register_of(node.operand)) in skeleton.variables):
            continue
        if address not in places:
            taken = interference.taken(address, places)
            if (place := next((at for at in skeleton.free_registers if at not in taken), None)) is None:
                span = skeleton.selected[node.line - 1].step.place.span
                raise failure(f"the TI-59 has no register left for '{skeleton.variables[address].name}'", span)
            places[address] = place
        node.operand = node.operand._replace(value=places[address])
    return places
