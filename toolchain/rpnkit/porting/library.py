"""For `keep="results"`: replaces keys that need a whole routine, or that depend on a mode which the target lacks.

The routines are `.function`s in `library.rpn`. A rule here calls one with `GSB name`.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from rpnkit.codegen import Graph, Node, Output
from rpnkit.codegen.calls import body, depth_needed, return_depth
from rpnkit.codegen.context import behaviour_of, has
from rpnkit.codegen.from_program import from_program
from rpnkit.codegen.legalise import rules_for
from rpnkit.codegen.liveness import Live, depth_of, live_after, live_before
from rpnkit.codegen.recipes import expand
from rpnkit.codegen.rules import FAIL, PI, Rule, push_rule, unary_rule
from rpnkit.codegen.virtual import register_of, virtual_register
from rpnkit.dataflow import reach
from rpnkit.diagnostics import Report
from rpnkit.formats.modules import open_module
from rpnkit.machines import machine_named
from rpnkit.numeric.family import family
from rpnkit.numeric.thirteen import DomainError
from rpnkit.numeric.words import TEN_DIGITS
from rpnkit.ops import MONEY, OPS, Kind, Op, Shape, Stack
from rpnkit.porting.flow import constant_arguments, states_before
from rpnkit.porting.job import Job
from rpnkit.program import Address, Operand, Program, as_image, source_lines

SMALL_ANGLES = "for angles of up to 10,000"
SMALL_TANGENTS = "for tangents of up to 1e40"  # the routine squares them
STEADY_FUNCTIONS = "for functions that rise or fall steadily to a root"
CERTAIN_INTEGRALS = "for integrals whose uncertainty on the original is below 0.01%"
SMALL_DOUBTS = "for uncertainties below 0.0001"
USUAL_RATES = "for interest rates of 0, or of 0.01% to 100%"

_HOST = "hp67"  # the routines are compiled for it, as it has room for them and only the usual keys
_FUNCTION = re.compile(r"^\.function (\w+).*?^\.end\n(?=\n|\Z)", re.DOTALL | re.MULTILINE)
_REGISTER = re.compile(r"^\.register (\w+)\n", re.MULTILINE)
_MONEY = [str(name) for _, name in MONEY]
_TIMING = {"BEG": True, "pay at end": False}
_HALF_TURN = {"DEG": "180", "RAD": PI, "GRAD": "200"}
_UNIT_OF_ANGLE = 2**17  # radians, as `angle` gives them
_SOLVING = {
    "N": "GSB periods",
    "I": f"0, .01, GSB solve, X!=0? -> found, {FAIL}, found: RDN, E^X, 1, -, 100, *",
    "PV": "GSB present_value",
    "PMT": "GSB payment",
    "FV": "GSB future_value",
}


class _Settings(NamedTuple):
    angle: str
    notation: str
    digits: Hashable  # the operand, if it is indirect
    begin: bool


def narrow_effects(graph: Graph, job: Job) -> None:
    """Say which levels of the stack the routines read, which is fewer than the keys may."""
    for node in graph.nodes():
        if _is_lacking(node, job) and node.op.name == "X<>F":
            node.op = node.op._replace(stack=Stack("-yztl", "x"))
        elif _is_lacking(node, job) and node.callee:
            node.op = node.op._replace(stack=Stack("-----", "xy"))
        elif _is_lacking(node, job) and node.armed:
            node.op = node.op._replace(stack=Stack("-xyzl" if node.lift else "-yztl", ""))


def link_library(graph: Graph, job: Job) -> list[Rule]:
    """Returns the rules that were used, and one for each further assumption."""
    linker, used = _Linker(graph, job), list[Rule]()
    while lacking := [node for node in graph.nodes() if _is_lacking(node, job) and linker.may_serve(node)]:
        linker.analyse()
        for node in lacking:
            rule = linker.rule_for(node)
            linker.apply(rule, node)
            used.append(rule)
        graph.tidy()
    for node in graph.nodes() if used else ():
        if (node.op.shape is Shape.ANGLE or node.op.name in _TIMING) and not has(job.target, node.op):
            node.replace_with(node.next)
    linker.copy_in_single_calls()
    return [*used, *(Rule("", "", assumes=words) for words in linker.assumptions)]


def has_routines(output: Output) -> bool:
    """They go their own way to a result, and take many steps."""
    return any("GSB" in rule.recipe for rule in output.rules)


def share_formulas(graph: Graph, job: Job) -> None:
    """Make one subroutine for a key that the target lacks, if it has a long formula and is used more than once."""
    if job.same_machine or depth_needed(graph) >= return_depth(job):
        return
    users = defaultdict[Op, list[Node]](list)
    for node in graph.nodes():
        is_long = any(not rule.exact for rule in rules_for(node))
        if node.op.shape in (Shape.UNARY, Shape.BINARY) and is_long and not has(job.target, node.op):
            users[node.op].append(node)
    for nodes in users.values():
        _share(nodes, job)


def _share(nodes: list[Node], job: Job) -> Node:
    """The one node that does the work of these, which call it."""
    first, order = nodes[0], (len(job.instructions) + 1, nodes[0].line)
    if len(nodes) == 1:
        return first
    routine = Node(first.op, None, first.line, (*order, 0), Node(OPS["RTN"], None, first.line, (*order, 1), shown=""))
    for node in nodes:
        node.op, node.callee, node.shown = OPS["GSB"], routine, ""
    return routine


def _is_lacking(node: Node, job: Job) -> bool:
    label = Operand(Kind.LABEL, 0) if node.callee else None
    is_served = node.armed or node.op.angular or node.op.name in ("SOLVE", "INTEG", "RND", "X<>F")
    return is_served and bool(job.target.behaviour) and not has(job.target, OPS.get(node.op.name, node.op), label)


class _Linker:
    def __init__(self, graph: Graph, job: Job) -> None:
        self.graph, self.job = graph, job
        self.routines: dict[tuple[str, Node | None, bool], Node] = {}
        self.assumptions: dict[str, None] = {}
        self.constants, self.end = constant_arguments(graph), max(node.order[0] for node in graph.nodes())
        if clearing := [node for node in graph.nodes() if node.op.name == "X<>F" and self.may_serve(node)]:
            self.constants[_share(clearing, job)] = Decimal(0)

    def may_serve(self, node: Node) -> bool:
        if node.op.name == "X<>F":
            return self.constants.get(node) == 0 and not self.job.same_machine
        return node.op.name != "->P" and node.op.name != "unsigned polar"

    def analyse(self) -> None:
        modes = self.job.starting_modes
        first = _Settings(modes.angle or "DEG", modes.notation or "", modes.digits, "BEGIN" in modes.switches)
        self.settings, self.live = states_before(self.graph, first, _settings_after), live_after(self.graph)

    def setting(self, node: Node, name: str) -> Hashable:
        values = {getattr(settings, name) for settings in self.settings[node]}
        if len(values) > 1 or isinstance(value := values.pop(), Operand):
            cause = f"the {self.job.target.title} lacks this key, and its mode is not always the same here"
            raise self.job.refusal(cause, node.line, "set the mode just before this line")
        return value  # type: ignore[no-any-return]

    def places(self, node: Node) -> int:
        """The count of decimals on display."""
        if self.setting(node, "notation") != "FIX":
            raise self.job.refusal(f"on the {self.job.target.title} this can be made only for FIX", node.line)
        self.assumptions["if you choose no other display format"] = None
        return int(str(self.setting(node, "digits")))

    def rule_for(self, node: Node) -> Rule:
        name = node.op.name
        if node.op.angular:
            return next(rules_for(node)) if name == "->R" else self.circular(node)
        if name == "RND":
            places, whole = self.places(node), "INT, LSTX, FRAC, 6, *, INT, 3, /, INT, +"  # 2 * .9999999999 would be 2
            return unary_rule(
                name, f"RCL x, 1e{places}, *, {whole}, 1e{places}, /" if places else f"RCL x, {whole}", exact=True
            )
        if name == "X<>F":
            return Rule(name, f"STO s, {''.join(self.clearing_flags())}RDN, RCL s")
        if name == "SOLVE":
            recipe = "GSB solve, X!=0? -> found, RDN, -> no, found: RDN, 0, X<>Y, ENTER"
            return Rule(name, recipe, exact=False, assumes=STEADY_FUNCTIONS)
        if name == "INTEG":
            return Rule(name, self.integral(node), exact=False, assumes=CERTAIN_INTEGRALS)
        self.assumptions[f"for payments at the {'start' if self.begins(node) else 'end'} of each period"] = None
        rule = push_rule(name, f"{_SOLVING[name]}, STO {name}")
        return rule._replace(recipe="RDN, " * (not node.lift) + rule.recipe, assumes=USUAL_RATES)

    def begins(self, node: Node) -> bool:
        return node.armed and bool(self.setting(node, "begin"))

    def circular(self, node: Node) -> Rule:
        name, mode = node.op.name, str(self.setting(node, "angle"))
        if not any(each.op.shape is Shape.ANGLE for each in self.settings):
            self.assumptions[f"for {mode} mode"] = None
        if node in self.constants and self.job.source.behaviour:
            with suppress(DomainError):
                value = family(behaviour_of(self.job.source).arithmetic).functions[name](self.constants[node], mode)
                return Rule(name, f"INT, RDN, {value:f}")
        half_turns = f"RCL x, {_HALF_TURN[mode]}, /"
        sine, cosine = f"{half_turns}, GSB sine", f"{half_turns}, .5, +, GSB sine"
        unit = TEN_DIGITS.divide(_UNIT_OF_ANGLE * Decimal(_HALF_TURN[mode]), Decimal(PI))
        formula = {
            "SIN": sine,
            "COS": cosine,
            "TAN": f"{cosine}, STO c, {sine}, RCL c, /",
            "ASIN": f"RCL x, 1, RCL x, -, 1, RCL x, +, *, SQRT, GSB angle, {unit}, *",
            "ACOS": f"1, RCL x, -, SQRT, 1, RCL x, +, SQRT, GSB angle, {unit}, *, 2, *",
            "ATAN": f"RCL x, 1, GSB angle, {unit}, *",
        }[name]
        condition = SMALL_TANGENTS if name == "ATAN" else SMALL_ANGLES * ("sine" in formula)
        return unary_rule(name, formula)._replace(assumes=condition)

    def integral(self, node: Node) -> str:
        """If Y is needed, it gets the original's uncertainty in FIX: half of the last place, times the width."""
        needed = live_before(node.next, self.live[node.next]) if node.next else Live()
        if needed.isdisjoint("yzt"):
            return "GSB integrate"
        self.assumptions[SMALL_DOUBTS] = None
        doubt = "3, 1/X, RND, LSTX, -, 6, *, *, ABS"  # RND takes a third of the last place off a third
        if needed.isdisjoint("zt"):
            return f"GSB integrate, X<>Y, {doubt}, X<>Y"
        limits = "RCL a, RCL b, 4, *, RCL a, +"
        return f"GSB integrate, STO x, RDN, STO b, X<>Y, STO a, X<>Y, {doubt}, STO y, {limits}, RCL y, RCL x"

    def clearing_flags(self) -> Iterator[str]:
        named = {node.operand.value for node in self.settings if node.operand and node.operand.kind is Kind.FLAG}
        for flag in (flag for flag in range(8) if flag in named or self.job.options.modes.flags.get(flag)):
            weight, test = f"RDN, {2**flag}", f"FC? {flag} -> past{flag}"
            steps = (weight, test) if flag < self.job.target.flags else (test, weight)  # a register is tested in X
            yield f"{', '.join(steps)}, STO+ s, past{flag}: CF {flag}, "

    def apply(self, rule: Rule, node: Node) -> None:
        """A recipe's registers get names of their own, since they have to outlast the routine's."""
        begin, onward, function = self.begins(node), {node.next, node.otherwise}, node.callee
        if node.op.name == "I":
            function = self.routine("balance", node, None, begin)
        depth = depth_of(live_before(node.callee, self.live[node.callee])) if node.callee else 1
        names = {letter: _own(f"{letter} of {node.op.name} {node.order}") for letter in "abcsxyztl"}
        expand(node, rule.recipe, names)
        for step in reach([node], lambda each: [after for after in each.onward if after not in onward]):
            if step.op.shape is Shape.CALL and step.operand:
                step.callee = self.routine(str(step.operand.value), node, function, begin, depth)
                step.operand, step.shown = None, ""

    def routine(self, name: str, user: Node, function: Node | None, begin: bool, depth: int = 1) -> Node:
        """The routine's first node. `function` is its f, which finds the argument in `depth` levels of the stack."""
        if (key := (name, function, begin)) in self.routines:
            return self.routines[key]
        program, number = _compiled(name, begin), len(self.routines)
        graph = from_program(Job.of(as_image(program), self.job.target), [Operand(Kind.LABEL, "A")])
        shared = {at.value: name for at, name, _ in program.names if at.kind is Kind.REGISTER and name.isalpha()}
        (first,) = graph.entries.values()
        self.routines[key] = first
        for node in body([first]):
            if node.callee:
                label = program.instructions[node.line - 1].operand
                callee = next(each.name for each in program.names if each.operand == label)
                node.callee = function if callee == "f" else self.routine(callee, user, None, begin)
            if node.operand and (address := register_of(node.operand)) is not None:
                called = shared.get(address, f"{address} of {name} {number}")
                node.operand = Operand(Kind.REGISTER, called.upper() if called.upper() in _MONEY else _own(called))
            node.line, node.order, node.keys = user.line, (self.end + 2 + number, *node.order), ()
            node.keyed, node.joins, node.shown = False, False, ""
            node.next = None if node.op.shape is Shape.RETURN else node.next
            for _ in range(depth - 1) if node.callee and node.callee is function else ():
                call = Node(node.op, None, node.line, (*node.order, 1), node.next, callee=node.callee, shown="")
                node.op, node.next, node.callee, node = OPS["ENTER"], call, None, call
        return first

    def copy_in_single_calls(self) -> None:
        for first in reversed(self.routines.values()):
            match [node for node in self.graph.nodes() if node.callee is first]:
                case [call]:
                    for node in body([first]):
                        node.order = (*call.order, *node.order)
                        if node.op.shape is Shape.RETURN:
                            node.replace_with(call.next)
                    call.replace_with(first)
        self.graph.tidy()


def _own(name: str) -> Address:
    return str(virtual_register(name).value)


def _settings_after(node: Node, settings: _Settings) -> _Settings:
    op, operand = node.op, node.operand
    if op.shape is Shape.NOTATION:
        digits = settings.digits if operand is None else operand if operand.indirect else operand.value
        return settings._replace(notation=op.notation or settings.notation, digits=digits)
    angle = op.name if op.shape is Shape.ANGLE else settings.angle
    return settings._replace(angle=angle, begin=_TIMING.get(op.name, settings.begin))


@cache
def _compiled(name: str, begin: bool) -> Program:
    """One routine at label A, with a bare label for each that it calls."""
    from rpnkit.assembler.language import translate

    source = files(__package__).joinpath("library.rpn").read_text("utf-8")
    functions = {found[1]: found[0] for found in _FUNCTION.finditer(source)}
    callees = (each for each in ("f", *functions) if each != name and re.search(rf"\b{each}\(", functions[name]))
    own = functions[name].replace(")\n", ") at A\n", 1)
    stubs = "".join(f"{each}:\nRTN\n" for each in callees)
    shared = "".join(found[0] for found in _REGISTER.finditer(source) if re.search(rf"\b{found[1]}\b", own))
    text = f".const begin = {begin:d}\n{shared}{own}{stubs}"
    return translate(source_lines(text, "library.rpn"), machine_named(_HOST), Report(), None, open_module)
