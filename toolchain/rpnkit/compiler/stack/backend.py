"""The facts about an RPN machine, read from its table of instructions, and the way from routines to its lines."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from operator import itemgetter

from rpnkit import codegen
from rpnkit.codegen import Node, Options, Saving
from rpnkit.codegen.context import behaviour_of, index_register
from rpnkit.compiler import ir
from rpnkit.compiler.backend import FUNCTION_NAMES, SUBROUTINES_HOPE, Backend, Plan
from rpnkit.compiler.formulas import describe
from rpnkit.compiler.graph import Selected, Skeleton
from rpnkit.compiler.inlining import callees_first
from rpnkit.compiler.ir import Block, Constant, Routine, Variable
from rpnkit.compiler.stack.flatten import flatten
from rpnkit.compiler.stack.moves import KEYING, LIFTING, LINE, NOT_LIFTING, Levels, carry_out, stored_by
from rpnkit.compiler.stack.schedule import Trail, schedule
from rpnkit.compiler.stack.selection import Selector
from rpnkit.compiler.unit import Compiled, Unit
from rpnkit.diagnostics import Error
from rpnkit.ops import FUNCTION_SHAPES, OPS, STACK, Kind, Op, Shape
from rpnkit.program import Operand

_EFFORT = 1200  # candidates that the search may keep, over all the steps
_NARROWEST, _WIDEST = 3, 100
_BYTES_PER_NODE = 1.6  # as a rule, with the digits, jumps and labels that are still to come
_ROOMY = 10**6  # bytes: the assembler judges whether the lines fit, as it knows the rest of the program


class StackBackend(Backend):
    most_arguments = most_results = 4

    def __init__(self, unit: Unit) -> None:
        super().__init__(unit)
        self.has = cache(self.has)  # type: ignore[method-assign]
        self.pi = ir.apply("PI") if self.has(OPS["PI"]) else Constant(Decimal(OPS["PI"].constant))
        self.can_index = self.has(OPS["RCL"], Operand(Kind.REGISTER, 1, indirect=True))
        if (address := index_register(self.machine)) is not None:
            self.can_index, self.index_address = True, address
            self.index = Variable("index", None if address in unit.free_registers else address)

    def function(self, name: str) -> Op | None:
        if name in FUNCTION_NAMES:
            return next((OPS[each] for each in FUNCTION_NAMES[name] if self.has(OPS[each])), None)
        key = self.machine.code.parse(name)
        return key.op if key and key.op.shape in FUNCTION_SHAPES else None

    def can_count(self, op: Op, with_index: bool) -> bool:
        registers = [1, self.index_address] if with_index else [1]
        return any(self.has(op, Operand(Kind.REGISTER, at)) for at in registers)

    def generate(self, routines: list[Routine], plan: Plan) -> Compiled:
        unit, machine = self.unit, self.machine
        skeleton = Skeleton(unit, routines, self._select(routines, plan))
        graph = skeleton.graph
        names = {name: label or Operand(Kind.GLOBAL, name) for name, label in unit.entries.items()}
        graph.entries = {names[str(name.value)]: node for name, node in graph.entries.items()}
        if not machine.labels:  # a function ends at the top of memory, where other lines may stand
            graph.top = graph.top if unit.is_first else Node(ir.RETURN, order=(-1,))
            for node in graph.nodes():
                node.next = graph.top if node.op == ir.RETURN else node.next
        guess = len(graph.nodes()) * _BYTES_PER_NODE
        is_tight = plan.makes_subroutines is None and unit.room < guess < unit.room * SUBROUTINES_HOPE
        options = Options(
            {Saving.SPELLING, Saving.ENDINGS, *[Saving.SUBROUTINES] * (plan.makes_subroutines or is_tight)},
            free_registers=skeleton.free_registers,
            written_for=machine,
            spans={line: selected.step.place.span for line, selected in enumerate(skeleton.selected, 1)},
            is_last=unit.is_last,
        )
        labels = tuple(
            at for at in machine.labels if at in unit.free_labels or Operand(Kind.LABEL, at) in names.values()
        )
        memory = machine.memory._replace(capacity=_ROOMY, free=_ROOMY)
        try:
            output = codegen.compile(graph, machine._replace(labels=labels, memory=memory), options)
        except Error:
            skeleton.check_length(unit.room)  # that is the plainer cause
            raise
        return Compiled(
            skeleton.lines(output.instructions, output.origins, output.registers),
            {name: output.entries[place] for name, place in names.items()},
            skeleton.locals(output.registers),
            output.size(machine),
        )

    def _select(self, routines: list[Routine], plan: Plan) -> dict[Block, list[Selected]]:
        selector, code = Selector(self), dict[Block, list[Selected]]()
        for routine in routines:
            flatten(routine, self, plan.reuses_results, lambda constant: selector.push(constant).costs[0] > 2 * LINE)
        steps = sum(len(block.steps) + 1 for routine in routines for block in routine.blocks)
        width = max(_NARROWEST, min(_WIDEST, _EFFORT // steps))
        # Without a label to start at, the first line meets whatever the user's last key left.
        left = (
            LIFTING if self.machine.labels else NOT_LIFTING if behaviour_of(self.machine).start_ends_entry else KEYING
        )
        for routine in callees_first(routines):
            trails = schedule(routine, selector, width, left)
            selector.calls[routine] = _effect_of_call(trails, routine)
            code |= _replay(trails, routine, selector)
            _test_at_the_bottom(routine)
        return code


def _test_at_the_bottom(routine: Routine) -> None:
    """ISG has no opposite, so a loop that starts with one is laid out with that test last, and entered by a jump."""
    arrivals = ir.predecessors(routine.blocks)
    for block in list(routine.blocks):
        if len(arrivals[block]) > 1 and [step.op.shape for step in block.steps] == [Shape.LOOP]:
            last = max(arrivals[block], key=routine.blocks.index)
            routine.blocks.remove(block)
            routine.blocks.insert(routine.blocks.index(last) + 1, block)


def _replay(trails: Sequence[Trail], routine: Routine, selector: Selector) -> dict[Block, list[Selected]]:
    """The instructions for the moves that the search chose, with the stores that later recalls need."""

    @cache
    def name(mask: int) -> str:
        """Of the values that a level equals, a local's name says most."""
        return describe(min(selector.values_in(mask), key=lambda each: not (isinstance(each, Variable) and each.owner)))

    recalled = 0
    for move in (move for trail in trails for move in trail.moves if move.op):
        recalled |= move.recalls
    code: dict[Block, list[Selected]] = {block: [] for block in routine.blocks}
    for _, block, step, state, moves in trails:
        for move in moves:
            outcome = carry_out(move, state)
            assert outcome
            stack = tuple((level, name(mask)) for level, mask in zip(STACK, outcome[1], strict=False) if mask)
            if move.op:
                code[block].append(Selected(move.op, move.subject, step, stack))
            elif move.copies and code[block]:  # an assignment that needs no line shows on the line before it
                code[block][-1] = code[block][-1]._replace(stack=stack)
            for variable in selector.values_in(stored_by(move, state, outcome[1]) & recalled):
                assert isinstance(variable, Variable)
                code[block].append(Selected(OPS["STO"], variable, step, stack))
            state = outcome[1]
    return code


def _effect_of_call(trails: Sequence[Trail], routine: Routine) -> Levels | None:
    """Where a call leaves its results and what the caller had below its arguments; None if the routine branches."""
    if len(routine.blocks) > 1 or not routine.returns():
        return None
    unknown, count = len(STACK) * 2 - 1, len(routine.returns()[0].operands)
    levels: tuple[int, ...] = (0, 1, 2, 3, 4)
    for move in (move for trail in trails for move in trail.moves):
        levels = move.levels((*levels, *[unknown] * len(STACK)))
    return itemgetter(*range(len(STACK), len(STACK) + count), *levels[count:])
