"""The code generator's back end for the TI-59: from a port's graph of RPN instructions to algebraic keys.

`stack` writes the keys, `redundancy` and `shortening` save steps, and `layout` makes instructions of them.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import product

from rpnkit.codegen import calls
from rpnkit.codegen.compilation import BackendPasses, Compilation
from rpnkit.codegen.context import Context, Saving
from rpnkit.codegen.graph import Graph, Node
from rpnkit.codegen.liveness import waits
from rpnkit.codegen.output import Keyboard, Output, TooLong
from rpnkit.codegen.recipes import expand
from rpnkit.codegen.rules import NO_ERROR, Rule, push_rule
from rpnkit.codegen.virtual import COUNT_DOWN, INPUT, SEED, TEN_DIGITS_OF_X, is_virtual, register_of, virtual_register
from rpnkit.diagnostics import Error
from rpnkit.machines.ti59 import layout, redundancy, shortening
from rpnkit.machines.ti59.layout import FUNCTION_KEYS, ROUNDING_KEY, Line
from rpnkit.machines.ti59.stack import ENTER_KEY, NO_NUMBER, UNLIFTED, StackWriter, Style, inputs_of
from rpnkit.machines.ti59.writer import KEYED_COUNTERS
from rpnkit.ops import OPS, STACK, Kind, Op, Shape
from rpnkit.program import Address, Modes, Operand

_FUNCTIONS = {**FUNCTION_KEYS, "RND": "EE; INV EE; ="}
_OFFERED = {*_FUNCTIONS, *"+-*/", "unsigned power", "CHS", "PI", "LSTX", "RCL", "STO", "STO+", "STO-", "STO*", "STO/"}
_OFFERED |= {"SF", "CF", "F?", "FIX", "DEG", "RAD", "GRAD", "PSE", "GSB", SEED}
# An addition cuts the smaller number off at the other's 13th digit, so x - 1000x takes just ten digits of x. And 2x
# cut off, less x cut off, is x rounded. That overflows from 1e97 up, so a port for any input divides instead.
_ROUNDING = "(; STO {x}; *; 1; 0; 0; 0; +/-; +; EXC {x}; SUM {x}; *; 2; -; RCL {x}; )"
_ROUNDING_ANY = "STO {x}; (; (; CE; -; CE; /; 1; 0; 0; 0; -; (; RCL {x}; -; CE; /; 5; 0; 0; ); ); *; 1; 0; 0; 0; )"
_ROUNDED = str(virtual_register("rounded").value)
# The generator's factor is 16,000 * 98,397 + 261. Taken so, no product has more than 13 digits.
_RANDOM = "RCL seed, 16000, *, FRAC, 98397, *, FRAC, RCL seed, 261, *, +, .1017980433, +, FRAC, STO seed"


def offers(op: Op, operand: Operand | None) -> bool:
    is_foreign_flag = operand and operand.kind is Kind.FLAG and isinstance(operand.value, str)
    if is_foreign_flag or register_of(operand) in STACK or (operand and operand.indirect):
        return False
    is_virtual_op = op in (INPUT, COUNT_DOWN, TEN_DIGITS_OF_X)
    return is_virtual_op or op.shape in (Shape.SHUFFLE, Shape.COMPARE) or op.name in _OFFERED


def expand_random_numbers(unit: Compilation) -> None:
    for node in unit.graph.nodes():
        if node.op.name == SEED:
            expand(node, push_rule(SEED, _RANDOM).recipe, {"seed": SEED})
    unit.graph.tidy()


def place_registers(unit: Compilation) -> None:
    """A register keeps its number, unless a counter needs it. Virtual registers get theirs once the keys are known."""
    nodes = unit.graph.nodes()
    counters = [register_of(node.operand) for node in nodes if node.op is COUNT_DOWN]
    named = (*unit.output.storage.registers, *(register_of(node.operand) for node in nodes))
    used = [address for address in named if address is not None and not is_virtual(address)]
    numbered = [address for address in used if isinstance(address, int)]
    places: dict[Address, Address] = {}
    for address in dict.fromkeys((*counters, *numbered, *used, *[_ROUNDED] * _rounds(unit.graph))):
        assert address is not None
        fits_a_key = address in counters and len({*counters}) <= len(KEYED_COUNTERS)
        free = {*(KEYED_COUNTERS if fits_a_key else range(len({*used}) + 100))} - {*places.values()}
        places[address] = min(free, key=lambda at: (at != address, at in numbered, at))
    unit.output.registers = places


def write_keys(unit: Compilation) -> None:
    context, memory = unit.context, unit.context.target.memory
    unit.output.entries = _entry_keys(unit.graph, context)
    outputs = [_finished(keys, writer, unit) for keys, writer in _drafts(unit)]
    output = unit.output = min(outputs, key=lambda output: output.size(context.target))
    needed, size = max(map(int, output.registers.values())) + 1, output.size(context.target)
    registers = -(-needed // memory.block_registers) * memory.block_registers
    capacity = memory.capacity - registers // memory.block_registers * memory.block_bytes
    if registers > (memory.most_registers or 0):
        raise context.refusal(f"it needs {needed} registers, more than the {context.target.title} has")
    if size > capacity:
        raise TooLong(context, size, capacity)
    output.modes = Modes(size=registers if size > memory.free or registers > memory.registers else None)


BACKEND = BackendPasses(lambda unit: offers, (expand_random_numbers, place_registers, write_keys))


def _rounds(graph: Graph) -> bool:
    return any(node.op is TEN_DIGITS_OF_X for node in graph.nodes())


def _entry_keys(graph: Graph, context: Context) -> dict[Operand, Operand]:
    keys = [key for key in context.target.label_keys if key not in (ENTER_KEY, ROUNDING_KEY * _rounds(graph))]
    same = {
        place: key
        for place in graph.entries
        for key in keys
        if key in (place.value, f"{place.value!s}'".upper() * str(place.value).islower())
    }
    free = [key for key in sorted(keys, key=len) if key not in same.values()]
    free += [str(label) for label in context.target.labels if label not in context.target.label_keys]
    if len(graph.entries) - len(same) > len(free):
        raise context.refusal(f"it has more starting points than the {context.target.title} has labels")
    return {place: Operand(Kind.LABEL, same.get(place) or free.pop(0)) for place in graph.entries}


def _drafts(unit: Compilation) -> Iterable[tuple[Graph, StackWriter]]:
    """The keys in each style, as neither way of making a choice is always the shorter."""
    nodes, graphs = unit.graph.nodes(), {False: unit.graph, True: unit.graph}
    called = calls.body([node.callee for node in nodes if node.callee])
    if called and all(node.op.shape is not Shape.STOP for node in called):  # a GTO keyed there would tell
        with suppress(Error):
            calls.inline_calls(copied := unit.graph.copy(), unit.context)
            graphs[True], returns = copied, {node.line for node in nodes if node.op.shape is Shape.RETURN}
            for node in filter(waits, copied.nodes()):
                node.op = OPS["RTN"] if node.line in returns else node.op
    styles = [Style(*choices, unit.context.options.assume) for choices in product((True, False), (False, True))]
    writers = [StackWriter(graphs[style.copies_calls], unit.output.registers, style) for style in styles]
    drafts = [(writer.write(unit.output.entries), writer) for writer in writers]
    return {keys.dump(): (keys, writer) for keys, writer in drafts}.values()


def _finished(keys: Graph, writer: StackWriter, unit: Compilation) -> Output:
    graph, output = unit.graph, unit.output
    redundancy.remove_redundant(keys)
    if writer.asks:
        shortening.drop_needless_openings(keys)
    registers = output.registers | redundancy.allocate_variables(keys, output.registers.values())
    instructions, nodes, _ = layout.assembled(_arranged(keys, unit))
    stops = {position: node for position, node in enumerate(nodes, 1) if waits(node)}
    inputs: dict[Operand | int, int] = {at: int(node.operand.value) for at, node in stops.items() if node.operand}
    if writer.asks:
        inputs |= {0: inputs_of(graph.top)} | {output.entries[at]: inputs_of(to) for at, to in graph.entries.items()}
    keyboard = Keyboard(
        functions={name: keys.split("; ") for name, keys in _FUNCTIONS.items()},
        enter=ENTER_KEY,
        push=[*(f"EXC {registers[level]:02}" for level in "XYZ"), f"STO {registers['T']:02}"],
        no_number=f"STF {NO_NUMBER.value!s}",
        lifted=f"INV STF {UNLIFTED.value!s}",
        pushing_stops=[node.line for node in stops.values() if not node.operand],
    )
    return replace(
        output,
        instructions=tuple(instructions),
        origins=tuple(node.line for node in nodes),
        registers=registers,
        rules=output.rules + [Rule("", "", assumes=NO_ERROR)] * writer.misses_errors,
        inputs=inputs,
        y_in_t={position for position, node in stops.items() if node.gives_y},
        keyboard=keyboard,
    )


def _arranged(graph: Graph, unit: Compilation) -> list[Line]:
    target, savings = unit.context.target, unit.context.options.savings
    taken = {ENTER_KEY, ROUNDING_KEY, *(label.value for label in graph.entries)}
    keys = [key for key in target.label_keys if key not in taken and Saving.SUBROUTINES in savings]
    names = [str(name) for name in target.labels if name not in (*taken, *target.label_keys)]
    shortening.go_through_labels(graph)
    shortening.restart_by_key(graph)
    if Saving.ENDINGS in savings:
        shortening.share_endings(graph)
    lines = layout.laid_out(shortening.in_best_order(graph))
    if _ROUNDED in unit.output.registers:
        rounding = (_ROUNDING if unit.graph.top.op is INPUT else _ROUNDING_ANY).format(
            x=unit.output.registers[_ROUNDED]
        )
        lines += [Line(Node(), (key,)) for key in layout.keys_in(f"LBL {ROUNDING_KEY}; ); {rounding}; RTN")]
    if calls.depth_needed(unit.graph) + 2 <= calls.return_depth(unit.context):
        lines = shortening.with_subroutines(lines, keys)
    return shortening.with_labels(lines, names * (Saving.SPELLING in savings))
