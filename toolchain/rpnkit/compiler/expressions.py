"""Lowers a function's expressions and conditions. A call leaves the tree and becomes a step of its own."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal, DecimalException

from rpnkit.codegen.virtual import VERBATIM
from rpnkit.compiler import ir, remainders
from rpnkit.compiler.backend import FUNCTION_NAMES
from rpnkit.compiler.builder import Builder, Scope
from rpnkit.compiler.formulas import describe
from rpnkit.compiler.ir import ONE, ZERO, Apply, Block, Constant, Element, Routine, Step, Value, Variable
from rpnkit.diagnostics import did_you_mean, plural, quoted
from rpnkit.numeric.words import DIGITS, MAX_EXPONENT, private_context
from rpnkit.ops import OPS, STACK, Kind, Op, Shape
from rpnkit.program import Operand
from rpnkit.syntax.tree import Compound, Expression, SourceError, expressions_in

_OPERATORS = {"+": "+", "-": "-", "*": "*", "/": "/", "^": "Y^X"}
_RELATIONS = {"==": "=", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
_SOLVERS = {"solve": "SOLVE", "integrate": "INTEG"}


class ExpressionLowering(Builder):
    """Its methods raise `SourceError`."""

    def __init__(self, routine: Routine, scope: Scope, assigned: set[str]) -> None:
        super().__init__(routine, scope)
        self.unit = scope.unit
        self.locals = {name: Variable(name, owner="" if routine.is_built_in else routine.name) for name in assigned}

    # Names.

    def declared(self, name: str) -> Sequence[Operand]:
        return self.unit.declared.get(f"{self.routine.name}.{name}") or self.unit.declared.get(name, ())

    def register(self, operand: Operand, name: str) -> Variable:
        assert not isinstance(operand.value, bytes)
        if operand.value in STACK:
            raise SourceError(f"'{name}' is a level of the stack, which the compiler uses", "give it a register")
        return self.scope.registers.setdefault(operand.value, Variable(name, operand.value))

    def flag(self, node: Expression) -> Operand | None:
        first = self.declared(node.text)[:1] if node.kind == "name" else ()
        return first[0] if first and first[0].kind is Kind.FLAG else None

    def _name(self, node: Expression) -> Value:
        name = node.text
        if registers := self.declared(name):
            if len(registers) > 1:
                raise SourceError(f"'{name}' is a block of registers", f"choose one: {name}[0] is the first", node)
            return self.register(registers[0], name)
        if name in self.unit.constants:
            held = _constant(number := self.unit.constants[name], self.unit.machine.digits, node)
            return held if held.value == number else _constant(number, DIGITS, node)  # as in braces
        if name in self.locals:
            return self.locals[name]
        if name.lower() == "pi":
            return self.backend.pi
        if self.is_own(name):
            raise SourceError(f"'{name}' is a function or label, not a value", f"call it: {name}()", node)
        fix = did_you_mean(name, [*self.locals, *self.unit.declared, *self.unit.constants], "give it a value first")
        raise SourceError(f"nothing here is called {quoted(name)}", fix, node)

    def _element(self, node: Expression) -> Value:
        name, registers = node.text, self.declared(node.text)
        if not registers or registers[0].kind is not Kind.REGISTER or not isinstance(registers[0].value, int):
            raise SourceError(f"{quoted(name)} is no block of registers", f"declare it: .register {name}[10]", node)
        index = self.value(node.operands[0])
        text = f"{name}[{describe(index)}]"
        if isinstance(index, Constant):
            if index.value not in range(len(registers)):
                raise SourceError(f"there is no {text}", f"it runs from 0 to {len(registers) - 1}", node)
            if self.backend.has(OPS["RCL"], registers[int(index.value)]):
                return self.register(registers[int(index.value)], text)
        if not self.backend.can_index:
            cause = f"the {self.unit.machine.title} cannot choose a register by a number that it has worked out"
            raise SourceError(cause, f"use if, with constants such as {name}[0]", node)
        if self.backend.index and Operand(Kind.REGISTER, self.backend.index_address) in registers:
            cause = f"'{name}' takes in register {self.backend.index_address}, which is needed to choose one of them"
            raise SourceError(cause, "let the block start higher, or leave out `at`", node)
        first = Constant(Decimal(registers[0].value))
        return Element(self.operation(OPS["+"], index, first) if first.value else index, text)

    # Values.

    def value(self, node: Expression) -> Value:
        if is_condition(node) or self.flag(node):
            return self.truth(node)
        match node.kind, node.text:
            case "number", text:
                return _constant(text, self.unit.machine.digits, node)
            case "name", _:
                return self._name(node)
            case "element", _:
                return self._element(node)
            case "function", _:
                return self.call(node, 1)[0]
            case "prefix", sign:
                operand = self.value(node.operands[0])
                return self.operation(OPS["CHS"], operand) if sign == "-" else operand
            case "infix", "%":
                return remainders.remainder(self, *self.values(node.operands))
            case "infix", sign:
                return self.operation(OPS[_OPERATORS[sign]], *self.values(node.operands))
        raise SourceError("a text cannot stand here", 'it goes first in pause "AREA=", x or in input("RADIUS?")', node)

    def values(self, nodes: Sequence[Expression]) -> list[Value]:
        """From left to right: a value is put aside if a later call could change it, or that keeps fewer results."""
        values = []
        for at, node in enumerate(nodes):
            value = self.value(node)
            values.append(self.held(value) if _cannot_wait(value) and self.runs_code(nodes[at + 1 :]) else value)
        return values

    def runs_code(self, nodes: Sequence[Expression]) -> bool:
        names = (part.text for node in nodes for part in node.parts() if part.kind == "function")
        return any(self.is_own(name) or name.lower() in ("input", *_SOLVERS) for name in names)

    def is_own(self, name: str) -> bool:
        return name in self.scope.routines or name in self.unit.plain_labels

    def truth(self, node: Expression) -> Variable:
        result, yes, no, after = Variable("truth"), Block(), Block(), Block()
        self.branch(node, yes, no)
        for block, value in ((yes, ONE), (no, ZERO)):
            self.start(block)
            self.emit(ir.copy(result, value, self.place))
            block.next = after
        self.start(after)
        return result

    # Conditions.

    def branch(self, node: Expression, yes: Block, no: Block) -> None:
        """End the block with a test. `and` and `or` look at their right side only if it matters."""
        word = node.text.lower() if is_condition(node) else ""
        if word == "not":
            self.branch(node.operands[0], no, yes)
        elif word in ("and", "or"):
            second = Block()
            self.branch(node.operands[0], *((second, no) if word == "and" else (yes, second)))
            self.start(second)
            self.branch(node.operands[1], yes, no)
        elif flag := self.flag(node):
            self._test_flag(flag, yes, no)
        elif word:
            left, right = self._sides(node)
            self.compare(left, _RELATIONS[word], right, yes, no)
        else:
            self.compare(self.value(node), "!=", ZERO, yes, no)

    def _test_flag(self, flag: Operand, yes: Block, no: Block) -> None:
        """Some flags have only a test that clears them. A condition changes nothing, so they are set again."""
        if self.backend.has(OPS["FS?C"], flag) and not self.backend.has(OPS["F?"], flag):
            self.test(Step(OPS["FS?C"], self.place, operand=flag), was_set := Block(), no)
            self.start(was_set)
            self.emit(Step(OPS["SF"], self.place, operand=flag))
            self.go_to(yes, Block())
        else:
            self.test(Step(OPS["F?"], self.place, operand=flag), yes, no)

    def _sides(self, node: Expression) -> list[Value]:
        """Those of a comparison."""
        left, right = node.operands
        is_remainder = left.text.lower() in ("mod", "%") and len(left.operands) == 2 and not self.is_own(left.text)
        is_like_mod = left.text != "%" or right.text == "0"
        if is_remainder and is_like_mod and node.text in ("==", "!=") and right.kind == "number":
            return remainders.compared(self, *self.values([*left.operands, right]))
        return self.values(node.operands)

    # Calls.

    def call(self, node: Expression, wanted: int) -> Sequence[Value]:
        """The results of a call, of which the caller takes so many."""
        name = node.text
        if routine := self.scope.routines.get(name):
            return self._call_routine(routine, node, self.values(node.operands), wanted)
        if name in self.unit.plain_labels:
            return self._call_label(node, wanted)
        if special := {"input": self._input, "mod": self._mod, **dict.fromkeys(_SOLVERS, self._solve)}.get(
            name.lower()
        ):
            _expect(node, "gives", 1, wanted or 1)
            return [special(node)]
        if op := self.backend.function(name.lower()):
            return self._press(op, node, wanted)
        return self._call_built_in(node, wanted)

    def _call_routine(self, routine: Routine, node: Expression, values: list[Value], wanted: int) -> Sequence[Value]:
        _expect(node, "takes", len(routine.parameters), len(values))
        return self.call_routine(routine, node.text.lstrip("_"), values, wanted)

    def _call_built_in(self, node: Expression, wanted: int) -> Sequence[Value]:
        name = node.text.lower()
        if not (routine := self.scope.built_in(name)):
            if name in FUNCTION_NAMES:
                cause = f"the {self.unit.machine.title} has no {name}, and nothing to make it from"
                raise SourceError(cause, f"write a .function {name} of your own, under .if", node)
            known = [*self.scope.routines, *self.unit.plain_labels, *FUNCTION_NAMES, "input", *_SOLVERS]
            fix = did_you_mean(node.text, known, "define it with .function")
            raise SourceError(f"there is no function {quoted(node.text)}", fix, node)
        values = self.values(node.operands)
        while name in ("min", "max") and len(values) > 2:
            values[:2] = self._call_routine(routine, node, values[:2], 1)
        return self._call_routine(routine, node, values, wanted)

    def _call_label(self, node: Expression, wanted: int) -> Sequence[Value]:
        if not (verbatim := self.unit.plain_labels[node.text]):
            cause = f"the {self.unit.machine.title} has no subroutines, so it cannot call the label '{node.text}'"
            raise SourceError(cause, "make it a .function, which is copied in", node)
        results = tuple(Variable(f"{node.text}()") for _ in range(wanted))
        self.emit(Step(VERBATIM, self.place, tuple(self.values(node.operands)), results, verbatim=verbatim))
        return results

    def _press(self, op: Op, node: Expression, wanted: int) -> Sequence[Value]:
        """A function that is one of the machine's keys."""
        takes, gives = (0, 1) if op.shape is Shape.OPAQUE else (len(op.stack.reads), op.stack.after.count("-"))
        _expect(node, "takes", takes, len(node.operands))
        _expect(node, "gives", gives, wanted or gives)
        values = self.values(node.operands)
        if takes and gives == 1:
            return [self.operation(op, *values)]
        results = tuple(Variable(node.text) for _ in range(gives))
        self.emit(Step(op, self.place, tuple(values), results))
        return results

    def _mod(self, node: Expression) -> Value:
        _expect(node, "takes", 2, len(node.operands))
        return remainders.modulo(self, *self.values(node.operands))

    def _solve(self, node: Expression) -> Value:
        op = OPS[_SOLVERS[node.text.lower()]]
        if not self.backend.has(op, Operand(Kind.LABEL, 0)):
            cause = f"the {self.unit.machine.title} has no {op.name}"
            raise SourceError(cause, "write the search as a loop, or put this under .if has SOLVE", node)
        _expect(node, "takes", 3, len(node.operands))
        subject, *limits = node.operands
        routine = self.scope.routines.get(subject.text) if subject.kind == "name" else None
        if not routine or len(routine.parameters) != 1:
            fix = f"write {node.text}(f, 0, 1), where f is a .function f(x)"
            raise SourceError("this is not the name of a function of one value", fix, subject)
        result = Variable(f"{node.text}({subject.text})")
        step = Step(op, self.place, tuple(self.values(limits)), (result,), callee=routine)
        if not op.may_skip:
            self.emit(step)
            return result
        found, missed = Block(), Block()  # without a root, stop with an error: the last guess would be a wrong result
        self.test(step, found, missed)
        self.start(missed)
        self.emit(Step(OPS["1/X"], self.place, (ZERO,), (result,)))
        self.go_to(found)
        return result

    def _input(self, node: Expression) -> Value:
        text, shown = self.text_and_value(node.operands, node)
        result = Variable("input")
        stop = self.backend.key("PROMPT") if text and self.show(text, shown) else ir.STOP
        self.emit(Step(stop, self.place, shown, (result,)))
        return result

    def text_and_value(
        self, nodes: Sequence[Expression], place: Expression | None
    ) -> tuple[Expression | None, tuple[Value, ...]]:
        text = nodes[0] if nodes and nodes[0].kind == "text" else None
        if len(rest := nodes[bool(text) :]) > 1:
            raise SourceError("only one value can be shown", 'write input(x) or input("TEXT")', place)
        values = self.values(rest)
        return text, tuple(self.held(value) if text and isinstance(value, Apply) else value for value in values)

    def show(self, text: Expression, values: tuple[Value, ...]) -> bool:
        """Put the text and the value into the ALPHA register. False if there is none."""
        if (lines := self.backend.text(text)) is None:
            self.scope.prompts.append((self.routine.name, text.text))
            return False
        for line in lines:
            self.emit(Step(line.op, self.place, operand=line.operand))
        if values:
            self.emit(Step(self.backend.key("ARCL X"), self.place, values, operand=Operand(Kind.REGISTER, "X")))
        return True


def called_in(function: Compound) -> set[str]:
    """The names that a function calls, or hands to `solve` or `integrate`."""
    calls = [part for part in expressions_in(function.body) if part.kind == "function"]
    handed = [part for call in calls if call.text.lower() in _SOLVERS for part in call.operands[:1]]
    return {part.text for part in calls + handed}


def is_condition(node: Expression) -> bool:
    return node.kind in ("prefix", "infix") and node.text.lower() in ("and", "or", "not", *_RELATIONS)


def _cannot_wait(value: Value) -> bool:
    """Whether it depends on a declared register or on a mode, or joins the results of several calls."""
    parts = ir.parts(value)
    is_volatile = any(ir.is_shared(part) or (isinstance(part, Apply) and part.op.uses.reads) for part in parts)
    return is_volatile or sum(isinstance(part, Variable) and not part.owner for part in parts) > 1


def _constant(number: Decimal | str, digits: int, node: Expression) -> Constant:
    try:
        value = private_context(digits, ROUND_HALF_UP).create_decimal(number)
    except DecimalException:
        value = None
    if value is None or not value.is_finite() or (value and abs(value.adjusted()) > MAX_EXPONENT):
        raise SourceError("the machine cannot hold this number", "its numbers run from 1e-99 to 9e99", node)
    return Constant(value or ZERO.value)


def _expect(node: Expression, verb: str, count: int, found: int) -> None:
    if count != found:
        raise SourceError(f"'{node.text}' {verb} {plural(count, 'value')}, not {found}", place=node)
