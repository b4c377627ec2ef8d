"""Chooses what to compile for a port: which of the original's labels stay open, and with which savings."""

from collections.abc import Sequence, Set
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from rpnkit.codegen import Saving, compile
from rpnkit.codegen.context import behaviour_of
from rpnkit.codegen.from_program import from_program
from rpnkit.codegen.graph import Graph
from rpnkit.codegen.lift import financial_registers
from rpnkit.codegen.output import Output, Texts
from rpnkit.codegen.rules import Rule
from rpnkit.codegen.virtual import is_computed_jump, register_of, value_of
from rpnkit.diagnostics import Error
from rpnkit.ops import Kind, Shape
from rpnkit.porting.entries import Entries, example_keys, find_entries
from rpnkit.porting.guards import guard_computed_jumps, guard_stops, round_to_ten_digits
from rpnkit.porting.indexes import adapt_indexes
from rpnkit.porting.job import Job
from rpnkit.porting.library import link_library, narrow_effects, share_formulas
from rpnkit.porting.prompts import replace_texts
from rpnkit.porting.results import keep_only, shown_levels
from rpnkit.porting.scratch import scratch_registers
from rpnkit.program import Address, Operand

_MOST_TRIES = 25
_ALLOWANCE_FOR_A_CALLEE = 3  # lines or bytes, to let the user call it too


class Search:
    def __init__(self, job: Job, shrinking: bool) -> None:
        self.job, self.shrinking = job, shrinking
        self.entries: Entries = find_entries(job, shrinking)
        graph = from_program(job, self.entries.needed)
        if not job.keeps_all:
            replace_texts(graph, job)
        self.constants: list[Decimal] = [value_of(n.operand) for n in graph.nodes() if n.op.shape is Shape.NUMBER]
        _refuse_jumps_by_line(graph, job)
        self.shown = {} if job.keeps_all else shown_levels(graph, job)
        keys, financial = list(example_keys(job)), financial_registers(job.source)
        named = [register_of(key.operand) for key in keys] + [key.op.name for key in keys if key.op.name in financial]
        named += [register_of(name.operand) for name in job.image.program.names]
        self._kept = (*(address for address in named if address is not None), *job.options.user_registers)
        self._graph = graph

    def scratch(self) -> list[Address]:
        """The registers that a port does not have to keep, if it has no room for them."""
        return [address for address in scratch_registers(self._graph, self.job) if address not in self._kept]

    def output(self, savings: Set[Saving], entries: Sequence[Operand] | None = None) -> Output:
        entries = self.entries.needed if entries is None else entries
        if not self.job.same_machine or len(parts := _programs_in(self.job)) == 1:
            return self._compiled(self.job, savings, entries)
        outputs = []
        for part in parts:
            own = {line.operand for line in part.instructions if line.op.shape is Shape.LABEL}
            outputs.append((len(part.instructions), self._compiled(part, savings, [at for at in entries if at in own])))
        return _joined(outputs)

    def _compiled(self, job: Job, savings: Set[Saving], entries: Sequence[Operand]) -> Output:
        options = job.options._replace(savings=savings, user_registers=self._kept)
        graph = from_program(job, entries)
        texts, prompts, linked = Texts(), set[int](), list[Rule]()
        if not job.keeps_all:
            texts = replace_texts(graph, job)
            narrow_effects(graph, job)
            prompts = keep_only(graph, job, self.shown)
            for node in graph.nodes():
                node.is_prompt = node.line in prompts
            linked = [*link_library(graph, job), *adapt_indexes(graph, job)]
        if Saving.SUBROUTINES in savings:
            share_formulas(graph, job)
        jumps = any(is_computed_jump(node.operand) for node in graph.nodes())
        guard_computed_jumps(graph, job)
        if job.rounds:
            round_to_ten_digits(graph)
        output = compile(graph, job.target, options)
        if output.lifting_stops and not job.same_machine and guard_stops(graph, job, output.lifting_stops):
            output = compile(graph, job.target, options)
        if merged := texts.words.keys() - output.origins:
            raise job.refusal("the port would stop on one line for two texts", min(merged))
        return replace(output, rules=[*linked, *output.rules], prompts=prompts, texts=texts, has_computed_jump=jumps)

    def with_more_entries(self, output: Output, savings: Set[Saving]) -> Output:
        """Let the user start at more of the original's labels, where that costs little."""
        machine, (kept, called, others) = self.job.target, self.entries
        groups = [[*called, *others], *([place] for place in (*called, *others))]
        for group in groups[:_MOST_TRIES] if (called or others) and not self.job.options.scratch else ():
            allowance = _ALLOWANCE_FOR_A_CALLEE * (not self.shrinking and len(group) == 1 and group[0] in called)
            with suppress(Error):
                wider = self.output(savings, [*kept, *group])
                if wider.size(machine) <= output.size(machine) + allowance and self._keeps_keys(output, wider):
                    output, kept = wider, [*kept, *group]
                    if group is groups[0]:
                        break
        return output

    def _keeps_keys(self, output: Output, wider: Output) -> bool:
        """Whether the added entries leave the others' labels, and the first label key, as they were."""
        first = self.job.target.label_keys[:1]
        return not any(
            goal != output.entries[place] if place in output.entries else goal != place and goal.value in first
            for place, goal in wider.entries.items()
            if goal.kind is not Kind.LINE
        )


def _programs_in(job: Job) -> list[Job]:
    """A job for each program of the file. Each program has an END and labels of its own."""
    lines, image = job.instructions, job.image
    starts = [0, *(at for at, line in enumerate(lines[:-1], 1) if line.op.shape is Shape.END), len(lines)]
    parts = (image.program._replace(instructions=lines[start:end]) for start, end in pairwise(starts))
    return [Job.of(image._replace(program=part), job.target) for part in parts]


def _joined(parts: list[tuple[int, Output]]) -> Output:
    """The programs of one file, one after another. Each comes with the length of its original."""
    (before, whole), *rest = parts
    for length, part in rest:
        whole = replace(
            whole,
            instructions=whole.instructions + part.instructions,
            origins=(*whole.origins, *(origin and origin + before for origin in part.origins)),
            entries=whole.entries | part.entries,
            registers=whole.registers | part.registers,
            storage=whole.storage._replace(
                registers=(*dict.fromkeys(whole.storage.registers + part.storage.registers),)
            ),
        )
        before += length
    return whole


def _refuse_jumps_by_line(graph: Graph, job: Job) -> None:
    """Refuse a program that plainly jumps by a negative index, which names a line. The check finds the others."""
    if not behaviour_of(job.source).negative_index:
        return
    nodes = graph.nodes()
    negatives = [
        n for n in nodes if n.op.shape is Shape.SIGN or (n.op.shape is Shape.NUMBER and value_of(n.operand) < 0)
    ]
    stores_one = any(
        n.next and n.next.op.shape in (Shape.STORE, Shape.EXCHANGE) and n.next.operand == (Kind.REGISTER, "I", False)
        for n in negatives
    )
    for node in nodes:
        if is_computed_jump(node.operand) and (stores_one or job.same_machine or not node.cases):
            verb = "may jump" if node.cases and not stores_one else "jumps"
            raise job.refusal(f"it {verb} by a computed line number, and the lines would move", node.line)
