"""`compile` and its passes. The two lists at the end give their order."""

from contextlib import suppress
from math import inf

from rpnkit.codegen import calls, finish, fix_lift, labels, legalise, linearise, outline, peephole, registers, storage
from rpnkit.codegen.compilation import BackendPasses, Compilation, TryAgain
from rpnkit.codegen.context import Context, Options, Saving
from rpnkit.codegen.graph import Graph
from rpnkit.codegen.literals import preload
from rpnkit.codegen.output import Output, TooLong
from rpnkit.codegen.virtual import COMPLEX_FLAG, is_virtual, make_virtual
from rpnkit.diagnostics import Error
from rpnkit.ops import Kind, Shape
from rpnkit.program import Operand
from rpnkit.target.machine import Machine

_HIDDEN_STATE = (COMPLEX_FLAG, "make complex", "RE<>IM", "MATRIX", "RCL MATRIX", "ignore-error", "STOFLAG")


def compile(graph: Graph, machine: Machine, options: Options | None = None) -> Output:
    """The shortest lines that the passes find. Raises `Error` if the machine lacks something, or they do not fit."""
    context, outputs, errors = Context(machine, options or Options()), [], []
    for strategy in calls.strategies(graph, context) or [None]:
        try:
            outputs.append(_run_passes(graph, context, strategy))
        except Error as error:
            errors.append(error)
    if not outputs:
        raise min(errors, key=lambda error: error.size if isinstance(error, TooLong) else inf)
    return min(outputs, key=lambda output: output.size(machine))


def _run_passes(graph: Graph, context: Context, strategy: calls.Strategy | None) -> Output:
    machine = context.target
    backend = own.BACKEND if (own := machine.part("backend")) else RPN_BACKEND
    limits = registers.Limits(machine.memory.registers)
    while True:
        unit = Compilation(graph.copy(), context, backend, strategy, limits)
        with suppress(TryAgain):
            for run in (*COMMON_PASSES, *backend.passes):
                run(unit)
            return unit.output


def settle_storage(unit: Compilation) -> None:
    make_virtual(unit.graph, unit.context.options.scratch)
    unit.output.storage = storage.settle_storage(unit.graph, unit.context)


def lower_calls(unit: Compilation) -> None:
    graph, context = unit.graph, unit.context
    if not unit.strategy:
        call = next(node for node in graph.nodes() if node.called)
        # A missing instruction is the plainer cause, so that is reported first.
        legalise.legalise(graph, context, lambda op, operand: op.shape is Shape.CALL or unit.offers(op, operand))
        raise context.refusal(f"its calls may nest deeper than the {context.target.title} can follow", call.line)
    unit.strategy(graph, context)


def replace_missing_instructions(unit: Compilation) -> None:
    peephole.remove_redundant(unit.graph)  # so that nothing is refused for a line that does nothing
    unit.output.rules = legalise.legalise(unit.graph, unit.context, unit.offers)


def shorten_sequences(unit: Compilation) -> None:
    if _wants(unit, Saving.STEPS) and not _has_hidden_state(unit.graph, unit.context):
        peephole.improve(unit.graph, unit.offers, spare_keyed=unit.context.same_machine)
    unit.output.stops_unlifted = unit.graph.stops_unlifted


def preload_constants(unit: Compilation) -> None:
    if unit.context.options.constants:
        unit.output.storage = unit.output.storage._replace(constants=preload(unit.graph, unit.context))
        unit.allocator.storage = unit.output.storage


def allocate_registers(unit: Compilation) -> None:
    if (places := unit.allocator.allocate(unit.graph)) is None:
        raise TryAgain
    registers.apply_places(unit.graph, places, unit.allocator)
    unit.output.registers, unit.output.sums_at = places, unit.allocator.sums_at


def lay_out(unit: Compilation) -> None:
    indexed = labels.indexed_labels(unit.graph, unit.context)
    unit.output.entries = labels.entry_labels(unit.graph, unit.context, indexed)
    names = indexed | {name: unit.graph.entries[place] for place, name in unit.output.entries.items()}
    unit.code = linearise.lay_out(unit.graph, names, unit.context.target, _wants(unit, Saving.SPELLING))


def share_repeated_lines(unit: Compilation) -> None:
    if _wants(unit, Saving.ENDINGS):
        unit.code = outline.share_endings(unit.code, unit.context.target)
    if _wants(unit, Saving.SUBROUTINES):
        solves = any(node.callee and node.op.shape is Shape.OPAQUE for node in unit.graph.nodes())
        if calls.depth_needed(unit.graph) + 2 * solves < calls.return_depth(unit.context):
            unit.code = outline.make_subroutines(unit.code, unit.context.target)


def fix_stack_lift(unit: Compilation) -> None:
    unit.code, unit.output.lifting_stops = fix_lift.fix_lift(finish.with_end(unit.code, unit.context), unit.context)


def close_program(unit: Compilation) -> None:
    unit.code = finish.closed(unit.code, unit.context)


def resolve_jumps(unit: Compilation) -> None:
    if unit.context.target.labels:
        titled = finish.with_title(unit.code, unit.context)
        unit.code = labels.name_labels(titled, unit.context, _wants(unit, Saving.SPELLING))
    else:
        unit.code, unit.output.entries = finish.with_line_numbers(unit.code)


def emit(unit: Compilation) -> None:
    lines = [(each, line.node.line) for line in unit.code for each in finish.instructions_of(line, unit.context)]
    unit.output.instructions = tuple(each for each, _ in lines)
    unit.output.origins = tuple(origin for _, origin in lines)


def check_fit(unit: Compilation) -> None:
    """Refuse a program that is too long. If its lines take a register that is in use, try again with fewer."""
    context, output, memory = unit.context, unit.output, unit.context.target.memory
    if context.same_machine and not any(map(is_virtual, output.registers)):
        return  # no register was given out, and whoever shrinks a program wants to know its size in any case
    if (size := output.size(context.target) + context.options.spare_lines) > memory.capacity:
        raise TooLong(context, size)
    left, indexes = memory.registers_beside(size), context.options.indexes
    if indexes and memory.registers < indexes.stop <= memory.most_registers_beside(size):
        left, output.modes = indexes.stop, output.modes._replace(size=indexes.stop)
    lost = {address for address, place in output.registers.items() if isinstance(place, int) and place >= left}
    if lost <= output.storage.reachable:  # an index that reaches one of these gives an error
        output.registers = {address: place for address, place in output.registers.items() if address not in lost}
    elif left >= unit.limits.count:
        raise registers.too_few_registers(context.target, left)
    else:
        unit.limits.count, unit.limits.denied = left, set()
        raise TryAgain


def _wants(unit: Compilation, saving: Saving) -> bool:
    return saving in unit.context.options.savings


def _has_hidden_state(graph: Graph, context: Context) -> bool:
    """Whether it uses complex numbers, matrices or ignored errors, which liveness does not model."""
    flags = [node.operand for node in graph.nodes() if node.op.name == "SF" and node.operand]
    flags += [Operand(Kind.FLAG, flag) for flag, on in context.options.modes.flags.items() if on]
    hidden = [number for number, meaning in context.source.system_flags.items() if meaning in _HIDDEN_STATE]
    return context.same_machine and (
        any(flag.indirect or flag.value in hidden for flag in flags)
        or any(node.op.name in _HIDDEN_STATE for node in graph.nodes())
    )


COMMON_PASSES = (settle_storage, lower_calls, replace_missing_instructions, shorten_sequences)

RPN_BACKEND = BackendPasses(
    offers=lambda unit: unit.allocator.offers,
    passes=(
        preload_constants,
        allocate_registers,
        lay_out,
        share_repeated_lines,
        fix_stack_lift,
        close_program,
        resolve_jumps,
        emit,
        check_fit,
    ),
)
