"""The first stage: the syntax tree of each function becomes a routine of blocks and steps."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from rpnkit.codegen.virtual import VERBATIM
from rpnkit.compiler import ir
from rpnkit.compiler.backend import Backend
from rpnkit.compiler.builder import Scope
from rpnkit.compiler.expressions import ExpressionLowering
from rpnkit.compiler.ir import Block, Constant, Element, Loop, Place, Routine, Step, Target, Value, Variable
from rpnkit.compiler.unit import Unit
from rpnkit.diagnostics import Diagnostic, Error, plural
from rpnkit.ops import OPS
from rpnkit.program import EMPTY, source_lines
from rpnkit.syntax.parser import parse_lines
from rpnkit.syntax.statements import ASSIGNMENT, CALL
from rpnkit.syntax.tree import Compound, Expression, Node, ParsedLine, SourceError, lines_in

_BUILT_INS = Path(__file__).with_name("builtins.rpn")


def lower(unit: Unit, backend: Backend) -> tuple[list[Routine], list[tuple[str, str]]]:
    """The routines, and the texts that the machine cannot show. Raises `Error` with every fault that it meets."""

    @cache
    def built_in(name: str) -> Routine | None:
        if not (function := _built_ins().get(name)):
            return None
        routine, nothing = _declare(function), unit._replace(declared=EMPTY, constants=EMPTY, plain_labels=EMPTY)
        routine.is_built_in = True
        _Lowering(routine, function, Scope(nothing, backend, {}, built_in, {}, [])).function()
        return routine

    routines = [_declare(function) for function in unit.functions]
    registers = {backend.index.address: backend.index} if backend.index and backend.index.address is not None else {}
    scope = Scope(unit, backend, {routine.name: routine for routine in routines}, built_in, registers, [])
    errors: list[Diagnostic] = []
    for routine, function in zip(routines, unit.functions, strict=True):
        errors += _Lowering(routine, function, scope).function()
    if errors:
        raise Error(errors)
    return routines, scope.prompts


def _assigned_in(nodes: Sequence[Node]) -> set[str]:
    lines = (line for line in lines_in(nodes) if line.keyword in (ASSIGNMENT, "for"))
    return {value.text for line in lines for value in line.clauses[0].values if value.kind == "name"}


@cache
def _built_ins() -> dict[str, Compound]:
    tree, *_ = parse_lines(source_lines(_BUILT_INS.read_text(encoding="utf-8"), _BUILT_INS.name))
    return {node.name.text: node for node in tree if isinstance(node, Compound) and node.name}


def _declare(function: Compound) -> Routine:
    assert function.name
    name = function.name.text
    parameters = tuple(Variable(word.text) for word in function.parameters)
    return Routine(name, Place(name, function.line.source.span, function.signature), parameters)


class _Lowering(ExpressionLowering):
    def __init__(self, routine: Routine, function: Compound, scope: Scope) -> None:
        super().__init__(routine, scope, _assigned_in(function.body))
        self.tree = function
        self.loops: list[dict[str, Block]] = []  # where `break` and `continue` lead, in each open loop
        self.errors: list[Diagnostic] = []
        self.line = function.line

    def function(self) -> list[Diagnostic]:
        for parameter, word in zip(self.routine.parameters, self.tree.parameters, strict=True):
            parameter.owner = "" if self.routine.is_built_in else self.routine.name
            self.locals[parameter.name] = parameter
            try:
                if (target := self.target(Expression("name", word.text, word.at))) is not parameter:
                    self.emit(ir.copy(target, parameter, self.place))
            except SourceError as error:
                self.complain(error)
        self.go_to(Block())
        self.body(self.tree.body)
        self.enter(self.tree.end or self.tree.line)
        self.emit(Step(ir.RETURN, self.place))
        self.routine.drop_unreachable()
        return self.errors

    def enter(self, line: ParsedLine) -> None:
        text = line.source.text
        if line.comment is not None:
            text = text.removesuffix(line.comment).rstrip().rstrip(";#/@").rstrip() + f" ; {line.comment.strip()}"
        self.line, self.place = line, Place(self.routine.name, line.source.span, text)

    def complain(self, error: SourceError) -> None:
        self.errors.append(Diagnostic("error", error.message, self.line.span_of(error.place), error.fix))

    def body(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            self.enter(node if isinstance(node, ParsedLine) else node.line)
            try:
                if isinstance(node, ParsedLine):
                    self.simple(node)
                else:
                    self.control(node)
            except SourceError as error:
                self.complain(error)

    def simple(self, line: ParsedLine) -> None:
        first = line.clauses[0].values if line.clauses else ()
        if line.keyword == ASSIGNMENT:
            sign, nodes = line.clauses[1]
            assert sign
            self.assignment(first, sign.text[:-1], nodes)
        elif line.keyword == CALL:
            result = next(iter(self.call(first[0], 0)), None)
            if isinstance(result, ir.Apply) and self.routine.is_built_in:  # it is there for its error
                self.emit(Step(result.op, self.place, result.operands, (Variable("check"),)))
            elif isinstance(result, ir.Apply | Constant):
                raise SourceError("the result of this function is not used", "give it a name: x = ...", first[0])
        elif line.keyword == "pause":
            self.pause(first)
        elif line.keyword == "return":
            self.emit(Step(ir.RETURN, self.place, tuple(self.values(first))))
            self.start(Block())
        elif self.loops:
            self.go_to(self.loops[-1][line.keyword], Block())
        else:
            raise SourceError(f"this {line.keyword} is in no loop", "leave the function with return")

    def pause(self, nodes: Sequence[Expression]) -> None:
        text, shown = self.text_and_value(nodes, None)
        if text and self.show(text, shown):
            for key in ("AVIEW", "PSE", "CLD"):
                self.emit(Step(self.backend.key(key), self.place))
        elif shown:
            self.emit(Step(OPS["PSE"], self.place, shown))

    # Assignments.

    def target(self, node: Expression) -> Target:
        if node.text in self.unit.constants:
            raise SourceError(f"'{node.text}' is a constant, so it cannot be set", "choose another name", node)
        if self.flag(node):
            raise SourceError(f"'{node.text}' is a flag", f"set it by itself: {node.text} = CONDITION", node)
        target = self.value(node)
        assert isinstance(target, Target)
        return target

    def assignment(self, names: Sequence[Expression], sign: str, nodes: Sequence[Expression]) -> None:
        if names[0].text in self.unit.flags and len(names) == len(nodes) == 1 and not sign:
            self.set_flag(names[0], nodes[0])
            return
        if sign:
            target = self.steady(self.target(names[0]), nodes)
            old = self.held(target) if ir.is_shared(target) and self.runs_code(nodes) else target
            self.emit(ir.copy(target, self.operation(OPS[sign], old, self.value(nodes[0])), self.place))
            return
        if len(names) > 1 and len(nodes) == 1 and nodes[0].kind == "function":
            values = list(self.call(nodes[0], len(names)))
        elif len(names) == len(nodes):
            values = [self.held(value) if self.runs_code(names) else value for value in self.values(nodes)]
        else:
            raise SourceError(f"this sets {plural(len(names), 'name')} to {plural(len(nodes), 'value')}")
        self.assign_together(
            [(self.steady(self.target(name), names), value) for name, value in zip(names, values, strict=True)]
        )

    def steady(self, target: Target, later: Sequence[Expression]) -> Target:
        """The same target, even after a call in the later expressions."""
        if isinstance(target, Element) and self.runs_code(later):
            return target._replace(address=self.held(target.address))
        return target

    def assign_together(self, pairs: list[tuple[Target, Value]]) -> None:
        """Set each target once no other pair needs its old value. Where they wait for each other, put one aside."""
        while pairs:
            ready = (at for at in range(len(pairs)) if not any(_waits(pairs, at, other) for other in range(len(pairs))))
            if (at := next(ready, None)) is not None:
                self.emit(ir.copy(*pairs.pop(at), self.place))
                continue
            wanted = [(at, value) for at, (_, value) in enumerate(pairs)]
            wanted += [(at, target.address) for at, (target, _) in enumerate(pairs) if isinstance(target, Element)]
            blocking = [(at, value) for at, value in wanted if any(ir.disturbs(target, value) for target, _ in pairs)]
            at, value = max(blocking, key=lambda found: isinstance(found[1], ir.Apply))
            target, old = pairs[at]
            if old is value:
                pairs[at] = target, self.held(value)
            elif isinstance(target, Element):
                pairs[at] = target._replace(address=self.held(value)), old

    def set_flag(self, name: Expression, condition: Expression) -> None:
        if not (flag := self.flag(name)):
            self.emit(ir.copy(self.target(name), self.truth(condition), self.place))
            return
        yes, no, after = Block(), Block(), Block()
        reads_itself = self.runs_code([condition]) or any(self.flag(part) == flag for part in condition.parts())
        clear = Step(OPS["CF"], self.place, operand=flag)
        (no if reads_itself or condition.kind == "number" else self.block).steps.append(clear)
        self.branch(condition, yes, no)
        self.start(yes)
        self.emit(clear._replace(op=OPS["SF"]))
        self.go_to(after, no)
        self.go_to(after)

    # Blocks of statements.

    def control(self, node: Compound) -> None:
        after, (line, body) = Block(), node.branches[0]
        if line.keyword == "asm":
            if (verbatim := self.unit.asm[line.source.span]).instructions:
                self.emit(Step(VERBATIM, self.place, verbatim=verbatim))
        elif line.keyword == "if":
            self.choice(node, after)
        elif line.keyword == "for":
            self.counted_loop(line, body, after)
        elif line.keyword == "while":
            self.go_to(top := Block())
            self.guard(line, after)
            self.loop_body(body, top, after)
            self.go_to(top, Block())
        else:
            assert node.end
            self.go_to(top := Block())
            self.loop_body(body, bottom := Block(), after)
            self.go_to(bottom)
            self.guard(node.end, top)
        self.go_to(after)

    def guard(self, line: ParsedLine, otherwise: Block) -> None:
        """Go on only if the line's condition holds."""
        self.enter(line)
        try:
            before, (condition,) = self.block, line.clauses[0].values
            self.branch(condition, holds := Block(), otherwise)
            if before.next is holds and before.otherwise is otherwise and before.steps[-1].op.relation:
                self.guards[holds] = before.steps[-1]
            self.start(holds)
        except SourceError as error:
            self.complain(error)

    def choice(self, node: Compound, after: Block) -> None:
        for line, body in node.branches:
            otherwise = Block()
            if line.clauses:
                self.guard(line, otherwise)
            self.body(body)
            self.go_to(after, otherwise)

    def loop_body(self, body: Sequence[Node], again: Block, after: Block) -> None:
        self.loops.append({"continue": again, "break": after})
        self.body(body)
        self.loops.pop()

    def counted_loop(self, line: ParsedLine, body: Sequence[Node], after: Block) -> None:
        name, *limits = (clause.values[0] for clause in line.clauses)
        variable, place = self.target(name), self.place
        assert isinstance(variable, Variable)
        first, last, step, *_ = *self.values(limits), ir.ONE
        if not isinstance(step, Constant) or not step.value:
            fix = "name it with .const, or use while"
            raise SourceError("the step must be a constant other than zero", fix, limits[2])

        start = len(self.routine.blocks)
        self.go_to(Block())
        changing = {self.locals.get(each) for each in (name.text, *_assigned_in(body))}
        limit = last if isinstance(last, Constant) or (ir.is_local(last) and last not in changing) else self.held(last)
        self.emit(ir.copy(variable, first, place))
        test = Step(OPS["X<=Y?" if step.value > 0 else "X>=Y?"], place, (variable, limit))
        top, inside, bottom = Block(), Block(), Block()
        self.go_to(top)
        self.start(inside)
        self.loop_body(body, bottom, after)
        self.go_to(bottom)
        change = ir.apply("+" if step.value > 0 else "-", variable, Constant(step.value.copy_abs()))
        self.emit(ir.copy(variable, change, place))
        self.routine.loops.append(Loop(variable, first, last, step.value, self.routine.blocks[start:], after, place))

        # If the first pass is certain, the test stands at the bottom, which saves a jump and a label.
        low, high = (first, last) if step.value > 0 else (last, first)
        tested = bottom if isinstance(low, Constant) and isinstance(high, Constant) and low <= high else top
        top.next, bottom.next, tested.otherwise = inside, top, after
        tested.steps.append(test)
        self.start(Block())


def _waits(pairs: list[tuple[Target, Value]], at: int, other: int) -> bool:
    """Whether one assignment of a statement has to wait for another."""
    target, (other_target, value) = pairs[at][0], pairs[other]
    reads = [value, other_target.address] if isinstance(other_target, Element) else [value]
    may_be_the_same = other < at and (
        target == other_target or (ir.is_shared(target) and ir.disturbs(target, other_target))
    )
    return at != other and (may_be_the_same or any(ir.disturbs(target, each) for each in reads))
