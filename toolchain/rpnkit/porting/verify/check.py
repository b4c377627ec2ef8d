"""Runs the original and the port on the same keys, and says how well they agree."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from rpnkit.codegen.output import Output
from rpnkit.codegen.rules import PLAIN_CONTROL, WHOLE_COUNTERS, WHOLE_COUNTS
from rpnkit.diagnostics import Error
from rpnkit.numeric.family import Family
from rpnkit.numeric.words import TEN_DIGITS
from rpnkit.porting.job import starts_a_run
from rpnkit.porting.keys.keymap import Keymap, NoSuchKeys
from rpnkit.porting.library import has_routines
from rpnkit.porting.results import LEVEL_NAMES, Kept
from rpnkit.porting.verify import rounding
from rpnkit.porting.verify.compare import Observation, Observer, distance, only_x
from rpnkit.porting.verify.inputs import ORDINARY, InputGenerator, Script, Turn, are_counts, is_ordinary
from rpnkit.porting.verify.lockstep import MOST_STEPS, Lockstep
from rpnkit.porting.verify.monitor import (
    ON_DEMAND,
    SPREAD_DATA,
    AlgebraicMonitor,
    Monitor,
    StackMonitor,
    concerns,
    is_branch,
)
from rpnkit.porting.verify.verdict import Verdict
from rpnkit.program import Address, Image
from rpnkit.run.runner import Runner, StepLimit

SCRIPTS = 150
_TOLERANCE = 1e-4  # no kept value may differ by more: relative, or absolute below 1
_PLAIN_ROUNDING = 1e-6  # a larger difference counts as rounding only if the original is as sensitive itself
_NEXT_TO_ZERO = 0.01  # so that 1e-8 may be left where ten digits cancel to nothing
_STEPS_A_RUN = 2_000
_STEPS_A_LONG_RUN = MOST_STEPS // 4
_STEPS_A_SCRIPT = 400  # on average; slow programs get fewer scripts

_MAGNIFIED = ", because the program magnifies rounding"
_STABLE = "for inputs at which the original's own result does not depend on its last digit"
_MOST_UNSTABLE = 0.1  # of the runs
_MOST_EXCUSED = 5  # runs for one reason, to each run that is compared
_OF_COUNTERS = {WHOLE_COUNTS, WHOLE_COUNTERS, PLAIN_CONTROL}
_WITH_STEPS = ("INT", "FRAC", "RND", "MOD", "->HMS", "X=0?", "X!=0?", "X=Y?", "X!=Y?")


class _Run(NamedTuple):
    script: Script  # the keys from switching on up to this run
    max_steps: int
    is_example: bool
    original: Observation
    port: Observation


class FailedCheck(Error):
    """The port compiled, but the check did not pass it."""

    def __init__(self, error: Error, output: Output, script: Script = (), is_rounding: bool = False) -> None:
        super().__init__(error.diagnostics)
        self.script, self.is_rounding = script, is_rounding
        self.assumed_whole_counts = any(rule.assumes == WHOLE_COUNTS for rule in output.rules)
        self.used_assumptions = bool(output.prompts) or any(rule.assumes and not rule.note for rule in output.rules)


def check(
    keymap: Keymap, port: Image, kept: Kept, examples: Sequence[Script], constants: Sequence[Decimal], scripts: int
) -> Verdict:
    """The verdict on a port. If the two programs disagree, raises `FailedCheck` with the shortest keys that show it."""
    checker, generator = _Checker(keymap, port, kept), InputGenerator(keymap, constants)
    corpus, long_runs, steps = list(examples), scripts // 40, 0
    for script in examples:
        steps += checker.run(script, MOST_STEPS, is_example=True)
    for script in keymap.job.hard_cases:
        steps += checker.run(script, _STEPS_A_LONG_RUN)
    for count in range(scripts):
        if steps > _STEPS_A_SCRIPT * scripts and count >= 2 * len(generator.starts):
            break
        script = generator.variation(corpus) if corpus and count % 3 == 2 else generator.fresh()
        covered = len(checker.branches)
        steps += checker.run(script, _STEPS_A_RUN)
        if checker.ran_out and long_runs:
            checker.run(script, _STEPS_A_LONG_RUN)
            long_runs = 0 if checker.ran_out and checker.results else long_runs - 1
        if len(checker.branches) > covered:
            corpus.append(script)
    return checker.verdict()


class _Checker:
    monitor: Monitor  # of the last script

    def __init__(self, keymap: Keymap, port: Image, kept: Kept) -> None:
        job, rules = keymap.job, keymap.output.rules
        self.keymap, self.port, self.job, self.kept = keymap, port, job, kept
        self.has_stacks = bool(job.source.behaviour and job.target.behaviour)
        self.approximate = not self.has_stacks or not all(rule.exact for rule in rules)
        self.ours, self.theirs = self._places()
        self.lines = job.image.program.instructions
        self.narrowed = [rule.assumes for rule in rules if rule.assumes and concerns(rule.assumes, self.lines)]
        self.assumptions = dict.fromkeys((*(() if job.keeps_all else self.narrowed), *keymap.conditions()))
        self.excused = Counter[str]()  # runs, by assumption
        self.untrue: set[str] = set()  # assumptions that the program itself or an example breaks
        self.branches: set[tuple[int, int]] = set()
        self.differences: list[float] = []
        self.tiny_and_different = 0  # runs whose X passed only because it is far below 1
        self.results = 0  # runs that ended without an error, or at least paused
        self.ran_out = False  # the last script outlasted its steps, and showed nothing

    def _places(self) -> tuple[dict[str, Address], dict[str, Address]]:
        """What is compared, and where the original and the port have it."""
        job, output = self.job, self.keymap.output
        stack: dict[str, Address] = {name: slot.upper() for slot, name in LEVEL_NAMES.items()}
        if job.same_machine:
            every = (*range(job.source.memory.registers), *job.source.named_registers)
            same = stack | {f"register {address}": address for address in every}
            return same, same
        theirs = stack if self.has_stacks else {"X": "X"}
        if output.inputs:  # the TI-59's T is its t register
            theirs = {name: output.registers[at] for name, at in stack.items()} | {"X": "X", "Y": "T"}
        registers = {f"register {at}": at for at in self.kept.registers}
        ours = {name: stack[name] for name in theirs} | registers
        return ours, theirs | {what: output.registers[at] for what, at in registers.items()}

    def verdict(self) -> Verdict:
        runs, unstable, title = len(self.differences), self.excused[_STABLE], self.job.target.title
        if not self.results:
            cause = "it could not be checked: no keys that were tried made the original give a result"
            raise self._failed(cause, fix="add an .example to the source")
        for words, count in self.excused.items():
            if count > runs * (1 if words in self.narrowed else _MOST_EXCUSED):
                self.untrue.add(words)
        if untrue := self.untrue & self.assumptions.keys():
            raise self._failed(f"the port to the {title} holds only {min(untrue)}, and it has others")
        if self.tiny_and_different * 2 > self.results or unstable > _MOST_UNSTABLE * runs:
            cause = f"its results depend on the last digit, which the {title} rounds differently"
            count = self.tiny_and_different + unstable
            raise self._failed(f"{cause}: {count} of {runs + unstable} runs came out differently", is_rounding=True)
        return Verdict(
            runs=runs,
            branches=2 * sum(map(is_branch, self.lines)),
            branches_run=len(self.branches),
            difference=max(self.differences),
            approximate=self.approximate,
            assumptions=tuple(self.assumptions),
        )

    def run(self, script: Script, max_steps: int, is_example: bool = False) -> int:
        """Returns the steps that the original took. If the two disagree, raises with as few keys as possible."""
        if not (problem := self._first_problem(script, max_steps, is_example)):
            self.branches |= self.monitor.branches
            return self.monitor.pair.original.steps
        script, cause = problem
        for index in reversed(range(len(script) - 1)):
            shorter = self._first_problem(script[:index] + script[index + 1 :], max_steps, False)
            script, cause = shorter or (script, cause)
        keys = " ".join(item for turn in script for item in turn)
        message = f"the port to the {self.job.target.title} fails its check: after {keys}, {cause}"
        narrowed = dict.fromkeys(rule.note for rule in self.keymap.output.rules if rule.note and rule.recipe)
        raise self._failed(message, "; ".join(narrowed), script, cause.endswith(_MAGNIFIED))

    def _failed(self, message: str, fix: str = "", script: Script = (), is_rounding: bool = False) -> FailedCheck:
        return FailedCheck(self.job.refusal(message, fix=fix), self.keymap.output, script, is_rounding)

    def _first_problem(self, script: Script, max_steps: int, is_example: bool) -> tuple[Script, str] | None:
        """Run a script and count its runs. Returns the keys up to the first disagreement, and its cause."""
        pair = Lockstep(self.keymap, self.port, max_steps)
        self.monitor = monitor = (StackMonitor if self.job.source.behaviour else AlgebraicMonitor)(pair, script)
        ours, theirs = self._observe_original(pair.original), Observer(pair.port, self.theirs, self.keymap)
        pair.is_of_use = lambda: not monitor.left_bounds and (bool(ours.pauses) or not pair.original.running)
        for count, turn in enumerate(script, 1):
            skips_a_prompt = turn == ("R/S",) and monitor.last_line in self.keymap.output.prompts
            if (skips_a_prompt and not is_example) or not self._press(pair, turn, is_example):
                return None
            one, other = self._promised(ours.observe(), turn), theirs.observe()
            self.ran_out = not (one.finished or one.pauses)
            if not monitor.after_run(one, other):
                return None
            if is_example or (count == 1 and are_counts(script[:1])):
                self.untrue |= _OF_COUNTERS & monitor.broken.keys() if is_example else monitor.broken_by_itself
            run = _Run(script[:count], max_steps, is_example, one, other)
            if problem := self._problem_with(run):
                return None if not is_example and self._is_excused(run, problem) else (run.script, problem)
            if one.failed or not one.finished:
                break
        return None

    def _observe_original(self, runner: Runner) -> Observer:
        observer = Observer(runner, self.ours, self.keymap)
        if self.job.source.behaviour and not (self.job.keeps_all or self.job.same_machine):
            observer.read_texts(self.keymap.output.texts)
        return observer

    def _press(self, pair: Lockstep, turn: Turn, is_example: bool) -> bool:
        """False if the port has no keys for the turn."""
        try:
            pair.press(turn)
        except NoSuchKeys as error:
            if is_example and not self.job.keeps_all:
                raise FailedCheck(error, self.keymap.output) from None
            return False
        except Error:
            if is_example or self.job.same_machine:
                return False  # it needs hardware, or keys that the port lacks; either is reported elsewhere
            raise
        return True

    def _promised(self, seen: Observation, turn: Turn) -> Observation:
        """The observation without the levels of the stack that the port does not keep."""
        if self.job.keeps_all:
            return seen
        has_run = starts_a_run(self.keymap.keys_of(turn[-1])[0])
        shown = self.kept.levels.get(self.monitor.last_line, "x") if has_run else "x"
        free = {name for slot, name in LEVEL_NAMES.items() if slot not in shown}
        return seen._replace(values={what: value for what, value in seen.values.items() if what not in free})

    def _problem_with(self, run: _Run) -> str:
        """What is wrong with the run, in words. If nothing is, the run is counted."""
        one, other = run.original, run.port
        gap, cause = distance(one, other)
        if gap and not self._is_rounding(run, gap):
            return cause
        difference, cause = distance(one, other, floor=1) if gap else (0, "")
        if difference > _TOLERANCE:
            return cause + _MAGNIFIED
        if one.finished or one.pauses:
            self.differences.append(difference)
            self.results += not one.failed or bool(one.pauses)
            self.tiny_and_different += gap > _TOLERANCE and distance(only_x(one), other)[0] > _TOLERANCE
        return ""

    def _is_excused(self, run: _Run, problem: str) -> bool:
        """Whether a run that differs has unusual input. If so, the verdict gets the assumption that leaves it out."""
        self.monitor.look_closer()
        is_rounding, relaxed, broken = problem.endswith(_MAGNIFIED), not self.job.keeps_all, self.monitor.broken
        # A program that takes whole parts can be right on the original and wrong in the port, by one last digit.
        is_smooth = not any(line.op.name in _WITH_STEPS for line in self.lines)
        reasons = {
            **{each: relaxed and (each in self.narrowed or each in ON_DEMAND) for each in broken},
            **{each: True for each in broken if is_rounding and each in _OF_COUNTERS - self.untrue},
            SPREAD_DATA: SPREAD_DATA in broken and (relaxed or run.port.failed),
            ORDINARY: (is_rounding or relaxed) and (ORDINARY in broken or not is_ordinary(run.script)),
            _STABLE: relaxed and is_rounding and is_smooth,
        }
        excuses = (words for words, applies in reasons.items() if applies)
        if chosen := min(excuses, key=lambda each: each == _STABLE or each not in self.assumptions, default=None):
            self.assumptions[chosen] = None
            self.excused[chosen] += 1
        return bool(chosen)

    def _is_rounding(self, run: _Run, gap: float) -> bool:
        """Whether different rounding explains a difference, which would otherwise be a fault of the port."""
        one, other, source = run.original, run.port, self.job.source
        if self.job.same_machine:
            return False
        if self.approximate and distance(one, other, _NEXT_TO_ZERO)[0] <= _PLAIN_ROUNDING:
            return True
        if run.is_example and distance(only_x(one), other)[0] > _TOLERANCE:
            return False
        goes_its_own_way = not source.behaviour or has_routines(self.keymap.output)
        if goes_its_own_way and distance(one, other, floor=1)[0] <= _TOLERANCE:
            return True
        if not source.behaviour:
            return False
        rerun = self._rerun(run, rounding.with_targets_digits(self.job))
        if distance(rerun, other)[0] <= _PLAIN_ROUNDING * self.approximate:
            return True
        if not self.approximate:
            return False
        others = (rounding.perturbed(self.job, step) for step in (TEN_DIGITS.next_plus, TEN_DIGITS.next_minus))
        moved = max(distance(one, each)[0] for each in (rerun, *(self._rerun(run, each) for each in others)))
        return moved * 100 >= min(gap, 1)

    def _rerun(self, run: _Run, arithmetic: Family) -> Observation:
        runner = Runner.holding(self.job.image, run.max_steps)
        engine: Any = runner.engine
        engine.family, runner.on_line = arithmetic, lambda position: None  # compiled lines would keep their own digits
        if theirs := self.job.target.behaviour:  # ISG and DSE round by this
            engine.behaviour = engine.behaviour._replace(loop_rounds=theirs.loop_rounds)
        observer = self._observe_original(runner)
        for turn in run.script:
            try:
                runner.press(turn)
            except StepLimit:
                return observer.observe()
            seen = observer.observe()
        return seen._replace(values={what: seen.values.get(what) for what in run.original.values})
