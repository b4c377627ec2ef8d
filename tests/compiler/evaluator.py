"""What a function means: a plain walk of its syntax tree, in one machine's arithmetic."""

import operator
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

from rpnkit.numeric.family import family
from rpnkit.numeric.thirteen import DomainError
from rpnkit.numeric.ti59 import arithmetic, logarithms, number, trigonometry
from rpnkit.syntax import parse
from rpnkit.syntax.tree import Compound, Expression

RELATIONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
KEYS = {
    "^": "Y^X",
    "exp": "E^X",
    **{name: name.upper() for name in ["+", "-", "*", "/", "int", "frac", "sqrt", "ln", "sin", "atan"]},
}
ALGEBRAIC = {
    "+": arithmetic.add,
    "-": arithmetic.subtract,
    "*": arithmetic.multiply,
    "/": arithmetic.divide,
    "^": logarithms.power,
    "int": lambda _, x: arithmetic.integer_part(x),
    "frac": lambda _, x: arithmetic.fraction_part(x),
    "sqrt": arithmetic.square_root,
    "ln": logarithms.ln,
    "exp": logarithms.exp,
    "sin": lambda status, x: trigonometry.sin(status, x, "DEG"),
    "atan": lambda status, x: trigonometry.atan(status, x, "DEG"),
}
ZERO, ONE = Decimal(0), Decimal(1)


class NoResult(Exception):
    """The run meets an error or an overflow, or goes on too long."""


class Leave(Exception):
    """A break, continue or return, with the values of a return."""


class Evaluator:
    def __init__(self, source, machine, registers, answers):
        self.functions = {
            node.name.text: node for node in parse(source).tree if isinstance(node, Compound) and node.name
        }
        self.family = machine.behaviour and family(machine.behaviour.arithmetic).functions
        self.has_mod = machine.code.parse("MOD") is not None
        self.digits = 10 if machine.behaviour else 13
        self.registers, self.answers = registers, iter(answers)
        self.stops, self.pauses, self.fuel = [], [], 1500

    def key(self, name, *values):
        if self.family:
            try:
                result = self.family[KEYS.get(name, name)](*values, *["DEG"] * (name in ("sin", "atan")))
            except DomainError:
                raise NoResult from None
        else:
            status = number.Unheeded()
            result = number.to_decimal(ALGEBRAIC[name](status, *map(number.from_decimal, values)))
            if status.error:
                raise NoResult
        if result and abs(result.adjusted()) > 40:
            raise NoResult
        return result

    def mod(self, a, b):
        """The true remainder. Without the key, the manual promises it only while the digits of a reach b's last."""
        last = ONE.scaleb(b.normalize().as_tuple().exponent)
        if not b or not (self.has_mod or abs(a) + abs(b) < last.scaleb(self.digits)):
            raise NoResult
        rest = Fraction(a) % Fraction(b)
        return Context(self.digits, ROUND_HALF_UP).divide(rest.numerator, rest.denominator)

    def call(self, name, *values):
        if name in self.functions:
            function = self.functions[name]
            try:
                self.run(
                    function.body, {word.text: value for word, value in zip(function.parameters, values, strict=True)}
                )
            except Leave as leaving:
                return leaving.args[1:]
            return ()
        if name == "input":
            self.stops += values
            return (next(self.answers),)
        if name == "plain":  # the label that `programs` writes by hand
            return self.call("twice", self.key("+", values[0], ONE))
        built = {"abs": Decimal.copy_abs, "min": min, "max": max, "sign": lambda x: x.compare(0), "mod": self.mod}
        return (built[name](*values) if name in built else self.key(name, *values),)

    def value(self, node, names):
        kind, text, _, operands = node
        if kind == "number":
            return Decimal(text)
        if kind in ("name", "element"):
            store, key = self.place(node, names)
            return store[key]
        if text in ("and", "or"):
            return Decimal((all if text == "and" else any)(self.value(each, names) for each in operands))
        values = [self.value(each, names) for each in operands]
        if kind == "function":
            return self.call(text, *values)[0]
        if kind == "prefix":
            return Decimal(not values[0]) if text == "not" else values[0].copy_negate() or ZERO
        if text in RELATIONS:
            return Decimal(getattr(operator, RELATIONS[text])(*values))
        if text == "%":
            rest = self.mod(*map(Decimal.copy_abs, values))
            return rest.copy_negate() or ZERO if values[0] < 0 else rest
        return (
            self.key("*", values[0], values[0]) if text == "^" and operands[1].text == "2" else self.key(text, *values)
        )

    def place(self, node, names):
        key = f"t[{int(self.value(node.operands[0], names))}]" if node.kind == "element" else node.text
        if node.kind == "element" and key not in self.registers:
            raise NoResult
        return (self.registers if key in self.registers else names), key

    def run(self, nodes, names):
        for node in nodes:
            self.fuel -= 1
            if self.fuel < 0:
                raise NoResult
            if isinstance(node, Compound):
                self.control(node, names)
            elif node.keyword == "assignment":
                self.assign(node.clauses[0].values, *node.clauses[1], names)
            elif node.keyword == "call":
                call = node.clauses[0].values[0]
                self.call(call.text, *[self.value(each, names) for each in call.operands])
            elif node.keyword == "pause":
                self.pauses.append(self.value(node.clauses[0].values[0], names))
            else:
                raise Leave(
                    node.keyword, *[self.value(each, names) for clause in node.clauses for each in clause.values]
                )

    def assign(self, targets, sign, nodes, names):
        if sign.text != "=":
            store, key = self.place(targets[0], names)
            store[key] = self.key(sign.text[0], store[key], self.value(nodes[0], names))
            return
        if len(targets) > len(nodes):
            values = self.call(nodes[0].text, *[self.value(each, names) for each in nodes[0].operands])
        else:
            values = [self.value(each, names) for each in nodes]
        for (store, key), value in zip([self.place(each, names) for each in targets], values, strict=True):
            store[key] = Decimal(bool(value)) if key == "on" else value

    def control(self, node, names):
        line, body = node.branches[0]
        first, *others = [clause.values[0] for clause in line.clauses] or [None]
        if line.keyword == "asm":  # `programs` writes only this one: RCL x, 1, +, STO x
            store, key = self.place(Expression("name", body[0].words[1].text, 0), names)
            store[key] = self.key("+", store[key], ONE)
        elif line.keyword == "if":
            chosen = (each.body for each in node.branches if self.holds(each.line, names))
            self.run(next(chosen, ()), names)
        elif line.keyword == "while":
            while self.holds(line, names) and self.one_pass(body, names):
                pass
        elif line.keyword == "repeat":
            while self.one_pass(body, names) and not self.holds(node.end, names):
                pass
        else:
            start, last, step, *_ = *[self.value(each, names) for each in others], ONE
            store, key = self.place(first, names)
            store[key] = start
            while (store[key] <= last if step > 0 else store[key] >= last) and self.one_pass(body, names):
                store[key] = self.key("+", store[key], step)

    def holds(self, line, names):
        return not line.clauses or bool(self.value(line.clauses[0].values[0], names))

    def one_pass(self, body, names):
        """False after a break."""
        try:
            self.run(body, names)
        except Leave as leaving:
            if leaving.args[0] == "return":
                raise
            return leaving.args[0] == "continue"
        return True
