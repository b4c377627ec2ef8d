"""Compiles a source's functions, puts their lines among its plain ones, and checks the calls between the two."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby

from rpnkit.assembler.declarations import Symbol
from rpnkit.assembler.expansion import DeclaredFunction, Expansion
from rpnkit.assembler.flow import Flow
from rpnkit.assembler.plain_part import PlainPart
from rpnkit.assembler.statements import Complaints, Site, Statement
from rpnkit.compiler.backend import returns_of
from rpnkit.compiler.checks import SOLVER_LEVELS
from rpnkit.compiler.stages import compile_functions
from rpnkit.compiler.unit import Compiled, Unit
from rpnkit.dataflow import reach
from rpnkit.diagnostics import Error, plural
from rpnkit.ops import OPS, Kind, Shape, Use, writing
from rpnkit.program import Instruction, Operand
from rpnkit.syntax.tree import lines_in

_CLEARS = writing(Use.ANY_REGISTER)

Fault = tuple[Site, str, str]  # the place, the cause and the fix
Calls = Mapping[int, set[int]]  # for each call, all the calls that may follow before it returns


def link_functions(expansion: Expansion, complaints: Complaints) -> list[Symbol]:
    """Put the compiled lines among the expansion's statements, unless there is an error.

    Returns the declared names that have been given registers.
    """
    plain = PlainPart(expansion, complaints)
    before, after = ([plain.statements[at] for at in part] for part in (plain.before, plain.after))
    expansion.statements, expansion.extents = before + after, []
    unit = plain.unit()
    if complaints.errors:
        return []
    try:
        compiled = compile_functions(unit, complaints.report.hurried)
    except Error as error:
        for _, message, span, fix in error.diagnostics:
            complaints.error(Site(span) if span else plain.first.symbol.site, message, fix)
        return []
    if excess := compiled.excess(unit):
        _report_excess(excess, compiled, unit, plain)
        return []
    before += [Statement(plain.first.symbol.site, (), instruction=Instruction(OPS["RTN"]))] * plain.runs_on
    offset = sum(len(unit.machine.code.rows(line)) for line in plain.lines(plain.before)) + plain.runs_on
    expansion.statements = [*before, *_statements(compiled, plain, offset), *after]
    expansion.description += _directions(compiled.prompts)
    _name_places(compiled, plain, offset)
    return plain.allocated


def _directions(prompts: Sequence[tuple[str, str]]) -> list[str]:
    """For a machine that shows no text: what each function would have said, in the order of the source."""
    return [
        f"{function} shows or asks for: {', '.join(text for _, text in texts)}"
        for function, texts in groupby(prompts, key=lambda prompt: prompt[0])
    ]


def _report_excess(excess: str, compiled: Compiled, unit: Unit, plain: PlainPart) -> None:
    sizes = Counter[str]()
    for line, place, *_ in compiled.lines:
        is_jump = line.operand and line.operand.kind is Kind.LINE  # perhaps to a line that the machine does not have
        sizes[place.function] += unit.machine.code.size(
            Instruction(line.op, Operand(Kind.LINE, 0)) if is_jump else line
        )
    ((name, size),) = sizes.most_common(1)
    fix = f"the largest function is '{name}', with {plural(size, unit.machine.memory.unit)}"
    plain.complaints.error(plain.functions[name].symbol.site, excess, fix)


def _moved(place: Operand, offset: int, plain: PlainPart) -> Operand:
    """A line number, once so many lines stand before the functions."""
    is_moved = place.kind is Kind.LINE and int(place.value) >= plain.machine.first_line
    return place._replace(value=int(place.value) + offset) if is_moved else place


def _statements(compiled: Compiled, plain: PlainPart, offset: int) -> Iterator[Statement]:
    """The first line of each source statement has that statement as its comment."""
    headings = {name: function.heading for name, function in plain.functions.items()}
    for place, lines in groupby(compiled.lines, key=lambda line: line.place):
        statements: list[Statement] = []
        for (verbatim, keeps), group in groupby(lines, key=lambda line: (line.verbatim, line.keeps)):
            run = [line.instruction for line in group]
            if not verbatim:
                moved = (replace(line, operand=line.operand and _moved(line.operand, offset, plain)) for line in run)
                statements += (Statement(Site(place.span), (), instruction=line) for line in moved)
                continue
            for _ in run[:: len(verbatim.instructions)]:
                statements += (
                    each._replace(keeps=keeps) for each in plain.with_own_labels(plain.excerpts[verbatim.number])
                )
            if place.span not in plain.functions[place.function].asm:  # it is a call
                statements[-1] = statements[-1]._replace(site=Site(place.span))
        first, *rest = statements
        heading = headings.pop(place.function, ()) + first.heading
        yield from (first._replace(comment=first.comment or place.text, heading=heading), *rest)


def _name_places(compiled: Compiled, plain: PlainPart, offset: int) -> None:
    """Tell listings and the debugger where the entries, the locals and the elements of blocks are."""
    symbols, site = plain.declared.symbols, plain.first.symbol.site
    for name, start in compiled.starts.items():
        symbol = plain.functions[name].symbol
        symbol.operand = _moved(start, offset, plain)
        symbol.kind = Kind.LINE if start.kind is Kind.LINE else Kind.LABEL
    blocks = [symbol for symbol in symbols.values() if symbol.extent > 1]
    names = [(at, f"{block.name}[{number}]") for block in blocks for number, at in enumerate(block.operands())]
    names += [(each.operand, each.name) for each in compiled.locals if each.name]
    symbols |= {(name, 0): Symbol(name, Kind.REGISTER, site, operand=operand) for operand, name in names}


def check_mixed_calls(flow: Flow, functions: Mapping[str, DeclaredFunction], complaints: Complaints) -> None:
    """Refuse plain lines that would lose a function's returns or locals. One fault brings others, so tell only one."""
    inner = {call: flow.body(call).intersection(flow.calls) for call in flow.calls}
    below = {call: set(reach(inner[call], inner.__getitem__)) for call in flow.calls}
    if fault := next(chain(_lost_locals(flow, below), _lost_returns(flow, below, functions)), None):
        complaints.error(*fault)


def _lost_locals(flow: Flow, below: Calls) -> Iterator[Fault]:
    for at, statement in enumerate(flow.statements):
        calls = {at, *below[at]} if at in below else ()
        for each in sorted({at}.union(*map(flow.body, calls))) if statement.keeps else ():
            if (line := flow.lines[each]).op.uses == _CLEARS:
                names = ", ".join(statement.keeps)
                cause = f"{flow.machine.code.spell(line)} would clear {names}, which the function still needs"
                yield statement.site, cause, "clear the registers before the function sets its locals"


def _lost_returns(flow: Flow, below: Calls, functions: Mapping[str, DeclaredFunction]) -> Iterator[Fault]:
    """Recursion among plain lines alone is their writer's business, so it is left out."""
    by_line = {line.source.span: name for name, each in functions.items() for line in lines_in([each.block])}
    owners = [by_line.get(statement.site.span) for statement in flow.statements]
    entered = {call: next(filter(None, (owners[at] for at in sorted(flow.body(call)))), None) for call in below}
    levels, most = dict[int, int](), returns_of(flow.machine)
    for call in sorted(below, key=lambda call: len(below[call] | {call})):
        site = flow.statements[call].site
        if call in below[call] and entered[call]:
            yield site, f"'{entered[call]}' calls itself by way of plain lines", "use a loop"
        own = 1 if flow.lines[call].op.shape is Shape.CALL else SOLVER_LEVELS
        levels[call] = own + max((levels[at] for at in below[call] if call not in below[at]), default=0)
        if levels[call] > most and (owners[call] or any(map(entered.get, (call, *below[call])))):
            cause = f"calls nest {levels[call]} deep here, and the {flow.machine.title} can follow {most}"
            yield site, cause, "write one of the subroutines or functions out in its caller"
