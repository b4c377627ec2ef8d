"""Rewrite by `rules` until the target has every instruction, or refuse."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from math import inf

from rpnkit.codegen.context import Context, Options
from rpnkit.codegen.graph import OPPOSITE, PASS, Graph, Node
from rpnkit.codegen.liveness import EVERYTHING, Live, live_after
from rpnkit.codegen.recipes import RecipeStep, expand, steps_of
from rpnkit.codegen.rules import RULES, Rule
from rpnkit.codegen.virtual import COMPLEX_FLAG, SEED, register_of, sum_registers
from rpnkit.ops import STACK, Op, Shape
from rpnkit.program import Address, Operand

Offers = Callable[[Op, Operand | None], bool]

_DEEPEST = 4  # rules within rules
_INEXACT = 1000  # what it costs not to be exact


def names_in_recipes(context: Context) -> Mapping[str, Address]:
    return {**sum_registers(context), "seed": SEED}


def legalise(graph: Graph, context: Context, offers: Offers) -> list[Rule]:
    """Replace each instruction that the target lacks. Returns the rules that were used."""
    chooser, used = _Chooser(offers, names_in_recipes(context), context.options), []
    while illegal := [node for node in graph.nodes() if not chooser.is_legal(node)]:
        live = live_after(graph)
        for node in illegal:
            _, rule = chooser.cheapest(node, live[node])
            if rule is None:
                raise context.refusal(f"the {context.target.title} {_lack(node, context)}", node.line)
            if steps_of(rule.pattern)[0].op.name != node.op.name:
                node.op, node.next, node.otherwise = OPPOSITE[node.op], node.otherwise, node.next
            expand(node, rule.recipe, chooser.names)
            used.append(rule)
        graph.tidy()
    return used


def rules_for(node: Node) -> Iterator[Rule]:
    names = (node.op.name, OPPOSITE.get(node.op, node.op).name)
    for rule in RULES:
        pattern = steps_of(rule.pattern)[0]
        if pattern.op.name not in names:
            continue
        if pattern.word == "r":
            if node.operand and register_of(node.operand) not in STACK:
                yield rule
        elif not pattern.word or pattern.operand(node, {}) == node.operand:
            yield rule


class _Chooser:
    def __init__(self, offers: Offers, names: Mapping[str, Address], options: Options) -> None:
        self.offers, self.names, self.options = offers, names, options
        self.is_tight = bool(options.constants)
        self._chosen: dict[object, tuple[float, Rule | None]] = {}

    def is_legal(self, node: Node) -> bool:
        if node.op is PASS or node.op.shape in (Shape.NUMBER, Shape.STOP, Shape.RETURN):
            return True
        return any(self.offers(op, node.operand) for op in (node.op, OPPOSITE.get(node.op, node.op)))

    def cheapest(self, node: Node, live: Live) -> tuple[float, Rule | None]:
        key = node.op, node.operand, node.made_for, live & EVERYTHING
        if key not in self._chosen:
            usable = (rule for rule in rules_for(node) if self._allows(rule) and live.isdisjoint(rule.clobbers))
            priced = [(self._price(rule, node), rule) for rule in usable] if len(node.made_for) < _DEEPEST else []
            price, rule = min(priced, key=lambda pair: pair[0], default=(inf, None))
            self._chosen[key] = price, rule if price < inf else None
        return self._chosen[key]

    def _allows(self, rule: Rule) -> bool:
        may_assume = self.options.assume and rule.assumes not in self.options.untrue
        return may_assume or bool(rule.note) or not rule.assumes

    def _price(self, rule: Rule, node: Node) -> float:
        """The rule's length in lines, if its own steps may clobber nothing."""
        price: float = _INEXACT * (not rule.exact)
        made_for = (*node.made_for, node.op.name)
        for step in steps_of(rule.recipe):
            part = replace(node, op=step.op, operand=step.operand(node, self.names), made_for=made_for)
            if self.is_legal(part):
                price += self._lines_for(step)
            elif made_for.count(step.op.name) > (register_of(part.operand) != register_of(node.operand)):
                return inf
            else:
                price += self.cheapest(part, EVERYTHING)[0]
        return price

    def _lines_for(self, step: RecipeStep) -> int:
        """In a tight program, a long number moves into a register, and swaps are taken to cancel later."""
        if step.op.shape is Shape.NUMBER and not self.is_tight:
            return len(step.word)
        return (step.op.name != "X<>Y" or not self.is_tight) + step.op.may_skip


def _lack(node: Node, context: Context) -> str:
    if node.operand and node.operand.indirect:
        return "cannot do that through a register"
    if node.operand and node.operand.value == COMPLEX_FLAG:
        return "has no complex numbers"
    if not 0 < node.line <= len(context.instructions):
        return f"has no {node.op.name}"
    if node.op.name in ("text", "append", "ARCL", "ASTO", "AVIEW", "PROMPT", "CLA", "AON", "AOFF", "ASHF"):
        return "has no ALPHA register"
    return f"has no {context.source.code.spell(context.instructions[node.line - 1])}, and nothing to make it from"
