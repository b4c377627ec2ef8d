"""The shortest keys for a number, and a register in its place where lines run out."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from rpnkit.codegen.context import Context, behaviour_of
from rpnkit.codegen.graph import Graph, Node
from rpnkit.codegen.virtual import value_of
from rpnkit.numeric.entry import Entry
from rpnkit.ops import OPS, Kind, Shape
from rpnkit.program import Address, Instruction, Operand
from rpnkit.target.machine import Machine

Keys = tuple[Instruction, ...]


def spell_number(node: Node, machine: Machine, shortest: bool) -> Keys:
    """The keys for a number: the original's if they work here, unless `shortest` finds fewer."""
    value = value_of(node.operand)
    own = [node.keys] if node.keys and _value_on(machine, node.keys) == value else []
    if own and (node.joins or not shortest):
        return node.keys
    plain, *others = notations(value)
    texts = [plain, *others] if len(plain) > len("E2") else [plain]
    spellings = [keys for text in texts for keys in _spellings(text, machine)]
    shortest_first = sorted(own + spellings, key=lambda keys: machine.bytes_in(keys))
    return next(keys for keys in shortest_first if _value_on(machine, keys) == value)


def preload(graph: Graph, context: Context) -> dict[Address, Decimal]:
    """Move the numbers that take the most lines into registers that the user fills. Returns the value of each."""
    nodes, users = graph.nodes(), defaultdict[Decimal, list[Node]](list)
    if any(node.op.name == "CLREG" or (node.operand and node.operand.indirect) for node in nodes):
        return {}  # it could overwrite them
    for node in nodes:
        if node.op.shape is Shape.NUMBER and not node.joins and len(spell_number(node, context.target, True)) > 1:
            users[value_of(node.operand)].append(node)

    def saving(value: Decimal) -> int:
        return sum(len(spell_number(node, context.target, True)) - 1 for node in users[value])

    constants: dict[Address, Decimal] = {}
    for value in sorted(users, key=saving, reverse=True)[: context.options.constants]:
        constants[name := f"the constant {value:f}"] = Decimal(f"{value:f}")
        for node in users[value]:
            node.op, node.operand, node.keys = OPS["RCL"], Operand(Kind.REGISTER, name), ()
    return constants


def notations(value: Decimal) -> Iterator[str]:
    """The ways to write a number: first without an exponent, then with the point in each place."""
    negative, figures, exponent = value.as_tuple()
    sign, digits = "-" * negative, "".join(map(str, figures))
    plain = f"{value.copy_abs():f}"
    yield sign + (plain.removeprefix("0") or "0")
    for whole in (len(digits), *range(len(digits))):
        mantissa = f"{digits[:whole]}.{digits[whole:]}".rstrip(".")
        yield f"{sign}{mantissa}e{int(exponent) + len(digits) - whole}"


def _spellings(text: str, machine: Machine) -> Iterator[Keys]:
    if keys := machine.code.number(text):
        yield keys
        if keys[:2] == (Instruction(OPS["1"]), Instruction(OPS["EEX"])):
            yield keys[1:]


def _value_on(machine: Machine, keys: Keys) -> Decimal | None:
    rules, entry = behaviour_of(machine).entry, Entry()
    if not all(machine.code.has(key) for key in keys):
        return None
    if keys[0].op.shape is Shape.NUMBER and keys[0].operand:
        return Entry.of_line(str(keys[0].operand.value), rules).value
    for index, key in enumerate(keys):
        if index and entry.ended_by(key.op.name, rules):
            return None
        entry = entry.press(key.op.name, rules)
    return entry.value
