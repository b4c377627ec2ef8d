"""For `keep="results"`: ALPHA texts, on a machine that shows only numbers.

PROMPT becomes a stop and AVIEW a pause, and their texts go into the instructions for use. Each number in a text is
shown in a pause of its own. If the program stops with the text on display, its last number is put into X.
"""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from rpnkit.codegen import Graph, Node, Output
from rpnkit.codegen.calls import body, depth_needed
from rpnkit.codegen.copies import origins_after
from rpnkit.codegen.graph import copied
from rpnkit.codegen.liveness import live_after, live_before, waits
from rpnkit.codegen.output import Texts
from rpnkit.codegen.recipes import expand
from rpnkit.codegen.virtual import rolled, virtual_register
from rpnkit.dataflow import reach
from rpnkit.ops import OPS, Kind, Shape
from rpnkit.porting.flow import states_before
from rpnkit.porting.job import Job
from rpnkit.program import Operand

SHOWING = ("PROMPT", "AVIEW", "VIEW")

_WRITING = ("text", "append", "CLA", "ARCL")
_ON_TEXTS = (*_WRITING, *SHOWING, "CLD", "PSE")
_MOST_PIECES = 8
_MOST_COPIES = 3000  # nodes
_X = Operand(Kind.REGISTER, "X")


class _Alpha(NamedTuple):
    pieces: tuple[int, ...] = ()  # the line of each piece of text, and of each ARCL
    numbers: int = 0
    level: str = ""  # of the stack, that still holds the last number
    is_shown: bool = False  # a message is on display, so PSE only waits


def replace_texts(graph: Graph, job: Job) -> Texts:
    if job.same_machine or not any(line.op.name in (*_WRITING, *SHOWING, "CLD") for line in job.instructions):
        return Texts()
    for node in graph.nodes():
        node.op = OPS["R/S"]._replace(name="PROMPT") if node.op.name == "PROMPT" else node.op
    before = states_before(graph, _Alpha(), _alpha_after)
    if _unclear(before):
        _copy_for_each_caller(graph)
        before = states_before(graph, _Alpha(), _alpha_after)
    if unclear := _unclear(before):
        cause = f"the {job.target.title} has no ALPHA register, and this text is not always made in the same way"
        raise job.refusal(cause, unclear.line)
    texts = _survey(graph, job, before)
    for node, states in before.items():
        if (recipe := _recipe(node, states, texts)) is not None:
            slots = {f"n{slot}": str(virtual_register(f"number {slot}").value) for slot in range(_MOST_PIECES)}
            expand(node, recipe, slots)
    graph.tidy()
    return texts


def directions(job: Job, output: Output) -> Iterator[str]:
    """What the original said at each of the port's stops and pauses."""
    numbered = zip(job.target.numbered(output.instructions), output.origins, strict=True)
    lines = [
        (number, Shape.STOP if line.operand == (Kind.LINE, 0, False) else line.op.shape, origin)
        for (number, line), origin in numbered
    ]
    for origin, words in sorted(output.texts.words.items()):
        is_stop = job.instructions[origin - 1].op.name == "PROMPT"
        shape = Shape.STOP if is_stop else Shape.PAUSE
        places = [f"{at:0{job.target.line_digits}}" for at, does, each in lines if each == origin and does is shape]
        said, count = " or ".join(f'"{text}"' for text in words), max(text.count("…") for text in words)
        said += ", in the order of the original's lines" * (len(words) > 1)
        if count > 1 or (count and is_stop and origin not in output.texts.in_x):
            said += "; a pause shows each number" + " but the last" * (is_stop and origin in output.texts.in_x)
        yield f"The {'stop' if is_stop else 'pause'} at line {' or '.join(places)} stands for {said}."


def _copy_for_each_caller(graph: Graph) -> None:
    """Give each call its own copy of a subroutine that works on texts, since each caller may bring another."""
    end = max(node.order for node in graph.nodes())
    waiting = graph.uncalled() if depth_needed(graph) < inf else []
    for call in waiting:
        inside = reach(call.called, lambda node: [*body([node]), *node.called])
        if call.callee and len(waiting) < _MOST_COPIES and any(node.op.name in _ON_TEXTS for node in inside):
            copies = copied(body([call.callee]))
            for new in copies.values():
                new.order = (*end, len(waiting), *new.order)
            call.callee = copies[call.callee]
            waiting += copies.values()


def _alpha_after(node: Node, alpha: _Alpha) -> _Alpha:
    name = node.op.name
    if name in ("text", "CLA"):
        return _Alpha((node.line,) * (name == "text"), is_shown=alpha.is_shown)
    if name in ("append", "ARCL"):
        if len(alpha.pieces) == _MOST_PIECES or node.line in alpha.pieces:
            return _Alpha((0,) * _MOST_PIECES)  # one state for all endless texts, or their count would explode
        alpha = alpha._replace(pieces=(*alpha.pieces, node.line))
        return alpha._replace(numbers=alpha.numbers + 1, level="x" * (node.operand == _X)) if name == "ARCL" else alpha
    stops = waits(node)
    is_shown = name in ("AVIEW", "VIEW") or (alpha.is_shown and name != "CLD" and not stops)
    if name in ("AVIEW", "PSE") or (node.op.shape is Shape.RETURN and not stops):
        return alpha._replace(is_shown=is_shown)
    origins = {"y": "y"} if name == "X<>F" else {} if stops else origins_after(node) or {}
    return alpha._replace(level=next((at for at in "xy" if origins.get(at) == alpha.level), ""), is_shown=is_shown)


def _unclear(before: dict[Node, set[_Alpha]]) -> Node | None:
    """A line at which the port could not tell which numbers to show, or the user which text is meant."""
    for node, states in before.items():
        if node.op.name in ("ARCL", "PROMPT", "AVIEW"):
            counts, starts = {each.numbers for each in states}, {each.pieces[:1] for each in states}
            is_mixed = len(starts) > 1 and node.op.name != "ARCL"
            if len(counts) > 1 or is_mixed or any(len(each.pieces) >= _MOST_PIECES for each in states):
                return node
        if node.op.shape is Shape.PAUSE and len({each.is_shown for each in states}) > 1:
            return node
    return None


def _survey(graph: Graph, job: Job, before: dict[Node, set[_Alpha]]) -> Texts:
    texts: dict[int, dict[str, None]] = {}
    results, pushed, unfit = set[int](), set[int](), _followed_by_more(graph)
    for node, states in sorted(before.items(), key=lambda pair: min(each.pieces for each in pair[1])):
        if node.op.name in ("PROMPT", "AVIEW"):
            texts.setdefault(node.line, {})[_spelt(states, job)] = None
        if node.op.name in SHOWING and (node.op.name == "VIEW" or any(each.numbers for each in states)):
            is_x = node.operand == _X if node.operand else all(each.level == "x" for each in states)
            results.add(node.line)
            pushed |= set() if is_x else {node.line}
    unfit &= pushed
    return Texts({line: list(each) for line, each in texts.items()}, results - unfit, pushed - unfit)


def _followed_by_more(graph: Graph) -> set[int]:
    """The lines of the texts after which the program runs on, or goes on to read its stack."""
    probe = graph.copy()
    showing = [node for node in probe.nodes() if node.op.name in SHOWING]
    called = set(body(probe.callees()))
    stops = {node: node if node.op.name == "PROMPT" else node.next for node in showing}
    for node in probe.nodes():
        if node.op.name in (*_WRITING, "CLD", "AVIEW", "VIEW"):
            node.op = OPS["NOP"]  # it still reads a level of the stack that its operand names
        node.shown = "x" * (node.op.shape is Shape.PAUSE)
    read = {node: live_before(node, after) for node, after in live_after(probe).items()}

    def ends_there(stop: Node | None) -> bool:
        if stop and stop.op.shape is Shape.RETURN:
            return stop not in called
        return bool(stop and stop.next and stop.op.shape is Shape.STOP and read[stop.next].isdisjoint("xyzt"))

    return {node.line for node, stop in stops.items() if not ends_there(stop)}


def _spelt(states: set[_Alpha], job: Job) -> str:
    """The text, with brackets round each piece that is not always there."""
    variants, text = sorted({each.pieces for each in states}, key=lambda pieces: (-len(pieces), pieces)), ""
    for line in (*variants[0], *sorted({line for pieces in variants for line in pieces} - {*variants[0]})):
        instruction = job.instructions[line - 1]
        piece = "…" if instruction.op.name == "ARCL" else job.source.code.spell(instruction).lstrip(">")[1:-1]
        text += piece if all(line in pieces for pieces in variants) else f"[{piece}]"
    return text


def _recipe(node: Node, states: set[_Alpha], texts: Texts) -> str | None:
    name, alpha = node.op.name, next(iter(states))
    if name in ("text", "append", "CLA", "CLD") or (node.op.shape is Shape.PAUSE and alpha.is_shown):
        return ""
    if name in ("ARCL", "VIEW"):
        is_x, node.operand = node.operand == _X, rolled(node.operand, 1)
        use = f"STO n{alpha.numbers}" if name == "ARCL" else "PSE"
        if is_x:
            return use
        return f"STO s, RDN, RCL r, {use}, " + ("RCL s, X<>Y" if node.line in texts.pushed else "RDN, RCL s")
    if name not in SHOWING:
        return None
    last, count = "R/S" if name == "PROMPT" else "PSE", alpha.numbers
    in_x = bool(count) and node.line in texts.in_x
    paused = "".join(f"RDN, RCL n{slot}, PSE, " for slot in range(count - in_x))
    steps = [f"STO s, {paused}RDN, RCL s"] * bool(paused)
    steps += [f"RCL n{count - 1}"] * (in_x and node.line in texts.pushed)
    return ", ".join([*steps, *[last] * (last == "R/S" or in_x or not count)])
