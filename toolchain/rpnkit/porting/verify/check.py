"""Runs the original and the port on the same keys, and says how well they agree."""

from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from rpnkit.codegen.output import Output
from rpnkit.codegen.rules import NO_ERROR
from rpnkit.diagnostics import Error
from rpnkit.numeric.family import Family
from rpnkit.numeric.words import TEN_DIGITS
from rpnkit.porting.job import starts_a_run
from rpnkit.porting.keys.keymap import Keymap, NoSuchKeys
from rpnkit.porting.library import has_routines
from rpnkit.porting.results import LEVEL_NAMES
from rpnkit.porting.verify import rounding
from rpnkit.porting.verify.compare import Observation, Observer, distance, only_x
from rpnkit.porting.verify.inputs import ORDINARY, InputGenerator, Script, Turn, are_counts, is_ordinary
from rpnkit.porting.verify.lockstep import MOST_STEPS, Lockstep
from rpnkit.porting.verify.monitor import LineMonitor
from rpnkit.porting.verify.verdict import Verdict
from rpnkit.program import EMPTY, Address, Image
from rpnkit.run.runner import Runner, StepLimit

TOLERANCE = 1e-4  # no kept value may differ by more: relative, or absolute below 1
_PLAIN_ROUNDING = 1e-6  # a larger difference counts as rounding only if the original is as sensitive itself
_NEXT_TO_ZERO = 0.01  # so that 1e-8 may be left where ten digits cancel to nothing
SCRIPTS = 150
_STEPS_A_RUN = 2_000
_STEPS_A_SCRIPT = 400  # on average; slow programs get fewer scripts

_MAGNIFIED = ", because the program magnifies rounding"
_STABLE = "for inputs at which the original's own result does not depend on its last digit"
_MOST_UNSTABLE = 0.1  # of the runs
_WITH_STEPS = ("INT", "FRAC", "RND", "MOD", "->HMS", "X=0?", "X!=0?", "X=Y?", "X!=Y?")
_NO_JUMP_OUT = "if you key no GTO while it waits inside a subroutine"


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
        self.used_assumptions = bool(output.prompts) or any(rule.assumes and not rule.note for rule in output.rules)


def check(
    keymap: Keymap,
    port: Image,
    examples: Sequence[Script],
    constants: Sequence[Decimal],
    scripts: int,
    shown: Mapping[int, str] = EMPTY,
) -> Verdict:
    """The verdict on a port. If the two programs disagree, raises `FailedCheck` with the shortest keys that show it.

    If the port keeps only results, `shown` has the levels of the stack to compare at the stop on each line.
    """
    checker, generator = _Checker(keymap, port, shown), InputGenerator(keymap.job, keymap.output, constants)
    monitor, corpus, long_runs = checker.monitor, list(examples), scripts // 40
    for script in examples:
        checker.run(script, MOST_STEPS, is_example=True)
    for script in keymap.job.hard_cases:
        checker.run(script, MOST_STEPS // 4)
    for count in range(scripts):
        if monitor.steps > _STEPS_A_SCRIPT * scripts and count >= 2 * len(generator.starts):
            break
        script = (
            generator.variation(generator.random.choice(corpus)) if corpus and count % 3 == 2 else generator.fresh()
        )
        covered = len(monitor.branches_run)
        checker.run(script, _STEPS_A_RUN)
        if checker.ran_out and long_runs:
            steps = monitor.steps
            checker.run(script, MOST_STEPS // 4)
            monitor.steps = steps
            long_runs = 0 if checker.ran_out and checker.results else long_runs - 1
        if len(monitor.branches_run) > covered:
            corpus.append(script)
    return checker.verdict()


class _Checker:
    def __init__(self, keymap: Keymap, port: Image, shown: Mapping[int, str]) -> None:
        self.keymap, self.port, self.job, self.shown = keymap, port, keymap.job, shown
        self.approximate = not self.job.target.behaviour or not all(rule.exact for rule in keymap.output.rules)
        self.excused = Counter[str]()  # runs, by assumption
        self.ours, self.theirs = self._places()
        self.monitor = LineMonitor(self.job)
        self.narrowed = dict.fromkeys(rule.assumes for rule in keymap.output.rules if rule.assumes)
        self.assumptions = dict.fromkeys((*(() if self.job.keeps_all else self.narrowed), *keymap.conditions()))
        self.untrue: set[str] = set()  # assumptions that the program itself or an example breaks
        self.unstable = 0  # runs left out because the original's own result is unstable
        self.differences: list[float] = []
        self.tiny_and_different = 0  # runs whose X passed only because it is far below 1
        self.results = 0  # runs that ended without an error, or at least paused
        self.ran_out = False  # the last script outlasted its steps, and showed nothing

    def _places(self) -> tuple[dict[str, Address], dict[str, Address]]:
        job, output = self.job, self.keymap.output
        stack: dict[str, Address] = {name: slot.upper() for slot, name in LEVEL_NAMES.items()}
        theirs = stack if job.target.behaviour else {"X": "X"}
        if output.inputs:  # the TI-59's T is its t register
            theirs = {name: output.registers[at] for name, at in stack.items()} | {"X": "X", "Y": "T"}
        if job.same_machine:
            every = (*range(job.source.memory.registers), *job.source.named_registers)
            same = stack | {f"register {address}": address for address in every}
            return same, same
        kept = {f"register {at}": at for at in output.storage.registers if at in output.registers}
        return {name: stack[name] for name in theirs} | kept, theirs | {
            what: output.registers[at] for what, at in kept.items()
        }

    def verdict(self) -> Verdict:
        runs = len(self.differences)
        if not self.results:
            raise self._failed(
                "it could not be checked: no keys that were tried made the original give a result",
                fix="add an .example to the source",
            )
        self.untrue |= {words for words, count in self.excused.items() if count > runs and words in self.narrowed}
        if untrue := self.untrue & self.assumptions.keys():
            raise self._failed(f"the port to the {self.job.target.title} holds only {min(untrue)}, and it has others")
        if self.tiny_and_different * 2 > self.results or self.unstable > _MOST_UNSTABLE * runs:
            raise self._failed(
                f"its results depend on the last digit, which the {self.job.target.title} rounds differently: "
                f"{self.tiny_and_different + self.unstable} of {runs + self.unstable} runs came out differently",
                is_rounding=True,
            )
        return Verdict(
            runs=runs,
            branches=2 * len(self.monitor.tests),
            branches_run=len(self.monitor.branches_run),
            difference=max(self.differences, default=0),
            approximate=self.approximate,
            assumptions=tuple(self.assumptions),
        )

    def run(self, script: Script, max_steps: int, is_example: bool = False) -> None:
        if not (problem := self._first_problem(script, max_steps, is_example)):
            return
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
        pair = Lockstep(self.keymap, self.port)
        pair.original.max_steps = max_steps
        ours, theirs = self._observer(pair.original, self.ours), self._observer(pair.port, self.theirs)
        self.monitor.watch(pair, script)
        self._read_texts(ours)
        for count, turn in enumerate(script, 1):
            if (count > 1 and not is_example and self._skips_a_prompt(turn)) or not self._press(pair, turn, is_example):
                return None
            one = self._kept(ours.observe(pair.original not in pair.unfinished), turn)
            other = theirs.observe(pair.port not in pair.unfinished)
            self.ran_out = not (one.finished or one.pauses)
            if self.monitor.is_out_of_bounds(one, other):
                return None
            if is_example or (count == 1 and are_counts(script[:1])):
                self.untrue |= self.monitor.broken_counts.keys() if is_example else self.monitor.broken_by_itself
            run = _Run(script[:count], max_steps, is_example, one, other)
            if problem := self._problem_with(run):
                return None if self._is_excused(run, problem) else (run.script, problem)
            if one.failed or not one.finished:
                break
        return None

    def _skips_a_prompt(self, turn: Turn) -> bool:
        return turn == ("R/S",) and self.monitor.last_line in self.keymap.output.prompts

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

    def _kept(self, seen: Observation, turn: Turn) -> Observation:
        """The observation without the levels of the stack that the port does not promise."""
        if self.job.keeps_all:
            return seen
        has_run = starts_a_run(self.keymap.keys_of(turn[-1])[0])
        shown = self.shown.get(self.monitor.last_line, "x") if has_run else "x"
        free = {name for slot, name in LEVEL_NAMES.items() if slot not in shown}
        return seen._replace(values={what: value for what, value in seen.values.items() if what not in free})

    def _problem_with(self, run: _Run) -> str:
        """What is wrong with the run, in words. If nothing is, the run is counted."""
        one, other = run.original, run.port
        gap, cause = distance(one, other)
        if gap and not self._is_rounding(run, gap):
            return cause
        difference, cause = distance(one, other, floor=1) if gap else (0, "")
        if difference > TOLERANCE:
            return cause + _MAGNIFIED
        if one.finished or one.pauses:
            self.differences.append(difference)
            self.results += not one.failed or bool(one.pauses)
            self.tiny_and_different += gap > TOLERANCE and distance(only_x(one), other)[0] > TOLERANCE
        return ""

    def _is_excused(self, run: _Run, problem: str) -> bool:
        """Whether a run that differs has unusual input. If so, the verdict gets the assumption that leaves it out."""
        is_rounding, relaxed, monitor = problem.endswith(_MAGNIFIED), not self.job.keeps_all, self.monitor
        # A program that takes whole parts can be right on the original and wrong in the port, by one last digit.
        is_smooth = not any(line.op.name in _WITH_STEPS for line in self.job.instructions)
        reasons = {
            **{each: relaxed and each in self.narrowed for each in monitor.broken},
            ORDINARY: (is_rounding or relaxed) and not is_ordinary(run.script),
            **{each: True for each in monitor.broken_counts if is_rounding and each not in self.untrue},
            NO_ERROR: relaxed and run.original.failed,
            _NO_JUMP_OUT: relaxed and monitor.jumped_out_of_a_call,
            _STABLE: relaxed and is_rounding and is_smooth,
        }
        excuses = [] if run.is_example else [words for words, applies in reasons.items() if applies]
        if chosen := min(excuses, key=lambda each: each == _STABLE or each not in self.assumptions, default=None):
            self.assumptions[chosen] = None
            self.excused[chosen] += 1
            self.unstable += chosen == _STABLE
        return bool(chosen)

    def _observer(self, runner: Runner, places: dict[str, Address]) -> Observer:
        observer = Observer(runner, places, verbatim=self.job.same_machine, formats=bool(self.job.target.behaviour))
        observer.has_eng = not any(
            rule.pattern == "ENG r" and rule.recipe == "SCI" for rule in self.keymap.output.rules
        )
        return observer

    def _read_texts(self, observer: Observer) -> None:
        if not (self.job.keeps_all or self.job.same_machine):
            observer.read_texts(self.keymap.output.texts)

    def _is_rounding(self, run: _Run, gap: float) -> bool:
        """Whether different rounding explains a difference, which would otherwise be a fault of the port."""
        one, other = run.original, run.port
        if self.job.same_machine:
            return False
        if self.approximate and distance(one, other, _NEXT_TO_ZERO)[0] <= _PLAIN_ROUNDING:
            return True
        if run.is_example and distance(only_x(one), other)[0] > TOLERANCE:
            return False
        if has_routines(self.keymap.output) and distance(one, other, floor=1)[0] <= TOLERANCE:
            return True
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
        engine.family, runner.on_line = arithmetic, lambda position: None
        if theirs := self.job.target.behaviour:  # ISG and DSE round by this
            engine.behaviour = engine.behaviour._replace(loop_rounds=theirs.loop_rounds)
        observer = self._observer(runner, self.ours)
        self._read_texts(observer)
        for turn in run.script:
            try:
                runner.press(turn)
            except StepLimit:
                return observer.observe(finished=False)
            seen = observer.observe(finished=True)
        return seen._replace(values={what: seen.values.get(what) for what in run.original.values})
