"""`port`: compiles a program for the target, checks the result, and adds its instructions for use."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Context, localcontext

from rpnkit.codegen import Saving
from rpnkit.codegen.context import NoRoom
from rpnkit.codegen.output import Output, TooLong, size_of
from rpnkit.codegen.rules import WHOLE_COUNTS
from rpnkit.diagnostics import Error, Report, failure, plural
from rpnkit.machines import machine_named
from rpnkit.porting.finishing import Ported, finish
from rpnkit.porting.from_algebraic import port_algebraic
from rpnkit.porting.guards import depends_on_quotients
from rpnkit.porting.indexes import narrower_reaches
from rpnkit.porting.job import Job
from rpnkit.porting.keys.algebraic import AlgebraicKeymap
from rpnkit.porting.keys.keymap import Keymap
from rpnkit.porting.results import Kept
from rpnkit.porting.search import Search
from rpnkit.porting.supplied import with_stand_ins
from rpnkit.porting.verify.check import SCRIPTS, FailedCheck
from rpnkit.program import Image, Instruction, Program, as_image
from rpnkit.run.examples import check_example
from rpnkit.run.runner import DEFAULT_MAX_STEPS

_ALWAYS = frozenset({Saving.STEPS})
_WORTH_A_HINT = 5  # lines
_JUMPS = "needless jumps, labels and lines"


def port(
    program: Program | Image, machine: str, *, shrink: bool = False, keep: str = "all", report: Report | None = None
) -> Ported:
    """The program for that machine, checked against the original. A refusal raises `rpnkit.Error`.

    `keep` is "all" for the whole stack at every stop, or "results" for a shorter port that keeps what a user sees.
    """
    if keep not in ("all", "results"):
        raise failure(f"keep cannot be {keep!r}", fix='use "all" or "results"')
    with localcontext(Context()):
        job, report = Job.of(as_image(program)._replace(line=0), machine_named(machine)), report or Report()
        if keep == "results" or not job.source.behaviour:
            return first_that_passes(with_stand_ins(job.keeping_results()), shrink, report)
        return with_hints(job, shrink, report)


def with_hints(job: Job, shrink: bool, report: Report, scripts: int = SCRIPTS) -> Ported:
    """Port with the whole stack, and point to `--keep results` where that would succeed or be much shorter."""
    try:
        ported = first_that_passes(job, shrink, report, scripts)
    except Error as error:
        raise (
            error if error.diagnostics[-1] in report.diagnostics else _with_hint(error, job, shrink, scripts)
        ) from None
    length = len(ported.program.instructions)
    if not job.same_machine and length >= len(job.instructions) + _WORTH_A_HINT:
        with suppress(Error):
            shorter = Search(job.keeping_results(), shrink).output(_ALWAYS).instructions
            if length - len(shorter) >= max(_WORTH_A_HINT, length // 5):
                report.note(f"--keep results may need only {_length(shorter, job)}, since it keeps less of the stack")
    return ported


def _with_hint(refusal: Error, job: Job, shrink: bool, scripts: int) -> Error:
    try:
        other = first_that_passes(with_stand_ins(job.keeping_results()), shrink, Report(), scripts)
    except Error:
        return refusal
    *earlier, last = refusal.diagnostics
    hint = f"with --keep results it takes {_length(other.program.instructions, job)} and is {other.verdict}"
    return Error([*earlier, last._replace(fix="; ".join(filter(None, (last.fix, hint))))])


def _length(instructions: tuple[Instruction, ...], job: Job) -> str:
    return plural(size_of(instructions, job.target), job.target.memory.unit)


def first_that_passes(job: Job, shrink: bool, report: Report, scripts: int = SCRIPTS) -> Ported:
    """Port the job. If that fails its check, try a more careful port, which must pass on the same keys too."""
    if job.keeps_all and not (job.target.behaviour or job.rounds) and depends_on_quotients(job):
        with suppress(TooLong):
            return first_that_passes(replace(job, rounds=True), shrink, report, scripts)
    try:
        return port_job(job, shrink, report, scripts)
    except FailedCheck as error:
        if careful := _more_careful(replace(job, hard_cases=(*job.hard_cases, error.script)), error):
            with suppress(Error):
                return first_that_passes(careful, shrink, report, scripts)
        raise
    except Error as error:
        refusal = error
        for indexes in narrower_reaches(job) if job.source.behaviour else ():
            try:
                narrower = replace(job, options=job.options._replace(indexes=indexes))
                return first_that_passes(narrower, shrink, report, scripts)
            except Error as further:
                refusal = further
        raise refusal from None


def _more_careful(job: Job, failed: FailedCheck) -> Job | None:
    may_round = not (job.target.behaviour or job.rounds)
    if failed.is_rounding or (may_round and depends_on_quotients(job)):
        return replace(job, rounds=True) if may_round else None
    if failed.assumed_whole_counts and not job.options.untrue:  # a rule that assumes less may still do
        return replace(job, options=job.options._replace(untrue={WHOLE_COUNTS}))
    if failed.used_assumptions and job.options.assume:
        return job.keeping_results(assume=False)
    if not job.keeps_all:
        return replace(job, keeps_all=True, options=job.options._replace(assume=False))
    return replace(job, rounds=True) if may_round else None


def port_job(job: Job, shrink: bool, report: Report, scripts: int = SCRIPTS) -> Ported:
    original = job.image.program
    if job.same_machine and not job.source.behaviour:
        if shrink:
            raise failure(f"a program for the {job.source.title} cannot be shrunk: only RPN programs can")
        return Ported(original, None)
    if not job.instructions:
        raise failure("there is no program to port")
    fits = job.same_machine and size_of(job.instructions, job.target) <= job.target.memory.capacity
    unchanged = Ported(original._replace(machine=job.target.name), None)
    if fits and not shrink:
        return unchanged
    _require_working_examples(job)
    if not job.source.behaviour:
        return port_algebraic(job, report, scripts)
    if not job.same_machine:
        return _to_another_machine(job, shrink, report, scripts)
    try:
        return _shrink(job, report, scripts) or unchanged
    except Error as error:
        if not fits:
            raise
        report.note(f"left as it is: {error.diagnostics[0].message}", error.diagnostics[0].span)
        return unchanged


def _require_working_examples(job: Job) -> None:
    problems = Report()
    for example in job.image.program.examples:
        check_example(example, job.image, DEFAULT_MAX_STEPS, problems)
    if problems.diagnostics:
        problems.error("the original fails its own example", fix="correct the program or the example first")
    problems.check()


def _to_another_machine(job: Job, shrink: bool, report: Report, scripts: int) -> Ported:
    """Port the program. Shrinking makes it harder to read, so that is only for a port that has to be short."""
    if job.image.matrices and any(matrix.elements for matrix in job.image.matrices.values()):
        raise job.refusal(f"the {job.target.title} has no matrices")
    search, savings = Search(job, shrink), _ALWAYS
    try:
        output = search.output(savings)
    except Error:
        savings = frozenset(Saving)
        search, output = _fitted(search, savings)
    saved: list[tuple[str, int]] = []
    if (shrink or not job.keeps_all) and savings == _ALWAYS:
        *_, (output, savings, saved) = _shorter_outputs(search, output, savings, output.size(job.target))
    return _finish(search, search.with_more_entries(output, savings), saved * shrink, report, scripts)


def _fitted(search: Search, savings: frozenset[Saving]) -> tuple[Search, Output]:
    """The output. If only results are kept, the port gives up as little as it takes to make it fit.

    For want of lines, one more number moves into a register. For want of registers, one more is not kept.
    """
    job, lacks = search.job, list[NoRoom]()
    may_tighten = not job.keeps_all and job.target.behaviour
    scratch, size = search.scratch() if may_tighten else [], 2 * job.target.memory.capacity
    while True:
        try:
            return search, search.output(savings)
        except NoRoom as lack:
            lacks.append(lack)
            options = search.job.options
            if may_tighten and isinstance(lack, TooLong) and lack.size < size:
                size, options = lack.size, options._replace(constants=options.constants + 1)
            elif scratch and not isinstance(lack, TooLong):
                options = options._replace(scratch={*options.scratch, scratch.pop(0)})
            else:
                raise lacks[0] from None
            search = Search(replace(job, options=options), search.shrinking)


def _shrink(job: Job, report: Report, scripts: int) -> Ported | None:
    """The shortest output that passes its check; None if none is shorter than the original."""
    search, size = Search(job, shrinking=True), size_of(job.instructions, job.target)
    outputs = list(_shorter_outputs(search, search.output(frozenset()), frozenset(), size))
    failures = []
    if (least := min(size, outputs[-1][0].size(job.target))) > job.target.memory.capacity:
        raise TooLong(job, least)
    for output, savings, saved in reversed(outputs):
        if output.size(job.target) < min(size, job.target.memory.capacity + 1) and not output.lifting_stops:
            try:
                return _finish(search, search.with_more_entries(output, savings), saved, report, scripts)
            except Error as error:
                failures.append(error)
    if failures or size > job.target.memory.capacity:
        raise failures[0] if failures else TooLong(job, size)
    return None


def _shorter_outputs(
    search: Search, output: Output, savings: frozenset[Saving], size: int
) -> Iterator[tuple[Output, frozenset[Saving], list[tuple[str, int]]]]:
    """The output, and then each that a further pass makes shorter, with what has been saved from `size` so far."""
    machine, saved = search.job.target, list[tuple[str, int]]()
    for saving in (None, *(each for each in Saving if each not in savings)):
        with suppress(Error):
            if saving and (shorter := search.output(savings | {saving})).size(machine) < output.size(machine):
                output, savings = shorter, savings | {saving}
            elif saving:
                continue
            if (gain := size - output.size(machine)) > 0:
                saved, size = [*saved, (saving.value if saving else _JUMPS, gain)], size - gain
            yield output, savings, saved


def _finish(search: Search, output: Output, saved: list[tuple[str, int]], report: Report, scripts: int) -> Ported:
    job, (needed, called, others) = search.job, search.entries
    keymap = (Keymap if job.target.behaviour else AlgebraicKeymap)(job, output)
    told = [place for place in (*needed, *called) if place in output.entries]
    ported = finish(keymap, Kept.by(job, output, search.shown), told, search.constants, report, scripts)
    closed = [place for place in (*called, *others) if place not in output.entries]
    if closed and job.same_machine and job.source.labels:
        names, labels = ", ".join(map(job.source.code.spell_operand, closed)), plural(len(closed), "label")
        report.note(f"{labels} can no longer be keyed ({names}); an example that uses one keeps it")
    return replace(ported, savings=tuple(saved))
