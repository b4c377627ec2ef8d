"""Removes the steps and blocks of a routine that do nothing, and the jumps that it can do without."""

from collections import defaultdict
from decimal import Decimal
from functools import cache

from rpnkit.compiler import ir
from rpnkit.compiler.ir import Apply, Block, Constant, Routine, Step, Value, Variable


def simplify(routine: Routine) -> None:
    routine.drop_unreachable()
    _remove_unused(routine.blocks)
    _skip_empty_blocks(routine)
    _merge_blocks(routine)
    for top, arrivals in ir.predecessors(routine.blocks).items():
        if len(arrivals) == 2 and routine.blocks.index(top) < routine.blocks.index(arrivals[1]):
            _count_at_the_top(arrivals[0], top, arrivals[1])
    _skip_empty_blocks(routine)


def coalesce(routine: Routine, index: Variable | None) -> None:
    """Let a temporary be the local that it is copied to or from, if neither is set while the other is needed."""
    rivals = cache(lambda: _rivals(routine.blocks))
    merged: dict[Value, Value] = {}
    for step in filter(lambda step: step.op == ir.COPY, routine.steps()):
        pair = (merged.get(each, each) for each in (*step.results, *step.operands))
        own = [each for each in pair if isinstance(each, Variable) and ir.is_local(each) and each is not index]
        if len(set(own)) != 2:
            continue
        kept, gone = sorted(own, key=lambda each: not (each.owner or each in routine.parameters))
        groups = [{each, *(old for old, new in merged.items() if new is each)} for each in (kept, gone)]
        is_apart = not any(rivals()[one] & others for ones, others in (groups, groups[::-1]) for one in ones)
        if is_apart and not gone.owner and gone not in routine.parameters:
            merged |= dict.fromkeys(groups[1], kept)
    if merged:
        ir.rewrite(routine.blocks, merged.get)


def _rivals(blocks: list[Block]) -> dict[Value, set[Value]]:
    """For each variable, what is still needed where it is set, unless it is set to just that."""
    live_in, rivals = ir.live_in(blocks), defaultdict[Value, set[Value]](set)
    for block in blocks:
        live = set().union(*(live_in[successor] for successor in block.successors))
        for step in reversed(block.steps):
            for result in step.results:
                rivals[result] |= (live | {*step.results}) - {result, *step.operands * (step.op == ir.COPY)}
            live = live.difference(step.results).union(step.values())
    return rivals


def _skip_empty_blocks(routine: Routine) -> None:
    for block in routine.blocks:
        block.next, block.otherwise = _past_empty(block.next), _past_empty(block.otherwise)
    routine.drop_unreachable()


def _merge_blocks(routine: Routine) -> None:
    arrivals = ir.predecessors(routine.blocks)
    for block in routine.blocks:
        while (only := block.next) and not block.otherwise and len(arrivals[only]) == 1:
            block.steps, block.next, block.otherwise = block.steps + only.steps, only.next, only.otherwise
            only.steps, only.next, only.otherwise = [], None, None
    routine.drop_unreachable()


def _count_at_the_top(before: Block, top: Block, bottom: Block) -> None:
    """Where a test leads to `k += 1` and then round a loop, start k one lower and add first. That saves a jump."""
    match bottom.steps:
        case [Step(ir.COPY, _, (Apply(op, (counter, by)),), results)] if op.name == "+" and results == (counter,):
            uses = [at for at, step in enumerate(before.steps) if counter in (*step.values(), *step.results)]
        case _:
            return
    if uses and not before.otherwise and ir.sets_constant(start := before.steps[uses[-1]]):
        first, step = ir.whole_number(start.operands[0]), ir.whole_number(by)
        if first and step and 0 < step <= first:
            before.steps[uses[-1]] = start._replace(operands=(Constant(Decimal(first - step)),))
            top.steps, bottom.steps = bottom.steps + top.steps, []


def _past_empty(block: Block | None) -> Block | None:
    seen = set()
    while block and block.next and not block.steps and block not in seen:
        seen.add(block)
        block = block.next
    return block


def _remove_unused(blocks: list[Block]) -> None:
    """Remove each assignment to a local that is not read afterwards."""
    live_in = ir.live_in(blocks)
    for block in blocks:
        live = set().union(*(live_in[successor] for successor in block.successors))
        kept: list[Step] = []
        for step in reversed(block.steps):
            if step.op != ir.COPY or not (
                step.results == step.operands or (ir.is_local(step.results[0]) and step.results[0] not in live)
            ):
                kept.append(step)
                live.difference_update(step.results)
                live.update(step.values())
        block.steps = kept[::-1]
