"""Ports a program for an algebraic machine to an RPN machine. Its `frontend.py` makes the graph.

The port keeps the display, the pauses and the registers. It has ten digits, so it is never exact.
"""

from collections.abc import Sequence
from dataclasses import replace

from rpnkit.codegen import Saving, compile
from rpnkit.codegen.context import can_index
from rpnkit.codegen.rules import WHOLE_COUNTS, Rule
from rpnkit.codegen.virtual import value_of
from rpnkit.diagnostics import Error, Report
from rpnkit.ops import OPS, Shape
from rpnkit.porting.finishing import Ported, finish
from rpnkit.porting.indexes import adapt_indexes, narrower_reaches
from rpnkit.porting.job import Job
from rpnkit.porting.keys.keymap import Keymap, is_number
from rpnkit.porting.library import link_library
from rpnkit.porting.results import Kept
from rpnkit.program import Instruction, Modes, Operand

_SAME_KEYS = {"CLR": "CLX", "EEX": "EEX", "CHS": "CHS"}


class _Keymap(Keymap):
    def translate(self, items: Sequence[str]) -> list[str]:
        return [key for item in items for key in self._item(item)]

    def _item(self, item: str) -> list[str]:
        key, t = self.keys_of(item)[0], self.output.registers.get("t")
        if key.op.name in _SAME_KEYS and len(self.keys_of(item)) == 1:
            return [_SAME_KEYS[key.op.name]]
        if is_number([key]):
            return [item]
        if key.op.shape is Shape.CALL:
            key = Instruction(OPS["GSB"], key.operand)
        if key.op.name == "RST" and not self.output.storage.flags:
            return [self.to_the_top()]
        if key.op.name == "X<>T" and t is not None:
            register = self.job.target.spell_register(t)
            return [f"RCL {register}", "X<>Y", f"STO {register}", "X<>Y"]
        return self.instruction(key, item, armed=False)

    def change_at(self, place: Operand) -> tuple[list[str], list[str]]:
        before, now = super().change_at(place)
        return [str(place.value)] if place.value in self.job.source.label_keys else before, now

    def manual(self) -> list[str]:
        t = self.output.registers.get("t")
        moved = [] if t is None else [f"The t register is now register {self.job.target.spell_register(t)}."]
        return [*moved, *super().manual()]


def port_algebraic(job: Job, report: Report, scripts: int) -> Ported:
    """Try the shortest port first. The first refusal is the one that is raised."""
    reaches: list[range | None] = [*narrower_reaches(job.keeping_results())] if can_index(job.target) else []
    counts = (True, False) if any("DSZ" in line.op.name for line in job.instructions) else (True,)
    refusals = []
    for whole_counts, indexes in ((each, reach) for each in counts for reach in reaches or [None]):
        try:
            return _ported(job, whole_counts, indexes, report, scripts)
        except Error as error:
            refusals.append(error)
    raise Error(refusals[0].diagnostics)  # no `FailedCheck`, as there is no more careful port to try


def _ported(job: Job, whole_counts: bool, indexes: range | None, report: Report, scripts: int) -> Ported:
    original, frontend = job.image.program, job.source.part("frontend")
    assert frontend
    reader = frontend.Reader(original, whole_counts, indexes)
    graph, modes = reader.graph, job.image.modes
    options = job.options._replace(instructions=(), spans=reader.spans, indexes=indexes, assume=whole_counts)
    job = replace(job, keeps_all=False, options=options._replace(modes=Modes(angle=modes.angle, flags=modes.flags)))
    constants = [value_of(node.operand) for node in graph.nodes() if node.op.shape is Shape.NUMBER]
    linked = [*link_library(graph, job), *adapt_indexes(graph, job)]
    output = compile(graph, job.target, job.options._replace(savings=frozenset(Saving)))
    counting = [Rule("", "", assumes=WHOLE_COUNTS)] * whole_counts
    output = replace(output, rules=[*linked, *output.rules, *counting])
    kept = Kept([at for at in output.registers if isinstance(at, int) or at == "t"])
    return finish(_Keymap(job, output), kept, output.entries, constants, report, scripts)
