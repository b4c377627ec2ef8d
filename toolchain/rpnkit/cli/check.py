"""`rpnrun --check`: runs the examples of each file, and reports the results and the lines that never ran."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from time import monotonic
from typing import NamedTuple

from rpnkit import api, disk
from rpnkit.cli.command import tell
from rpnkit.cli.monitor import RunMonitor
from rpnkit.diagnostics import Diagnostic, Error, Report, Span, failure, plural, printable
from rpnkit.files import File
from rpnkit.machines import machine_named
from rpnkit.program import Image, Module
from rpnkit.run.examples import check_example
from rpnkit.run.places import Places
from rpnkit.run.runner import Runner

_NO_EXAMPLES = "there are no examples to check"


class ExampleResult(NamedTuple):
    """The result of one example, or of a file whose examples could not run. Outcomes have JUnit's names."""

    title: str
    outcome: str  # "passed", "failure", "error" or "skipped"
    diagnostics: Sequence[Diagnostic] = ()
    seconds: float = 0.0


@dataclass
class Checker:
    max_steps: int
    strict: bool
    modules: Sequence[Module]
    clock: datetime | None
    suites: list[tuple[str, list[ExampleResult]]] = field(default_factory=list)  # one for each file and machine

    @property
    def all_passed(self) -> bool:
        return all(result.outcome in ("passed", "skipped") for _, results in self.suites for result in results)

    def check_file(self, name: str, machines: Sequence[str | None]) -> None:
        """Of several machines, one is skipped if the source stops there with `.error`, or has no examples for it."""
        first = len(self.suites)
        try:
            file = disk.open_file(name)
            for machine in machines:
                self._check_on(file, name, machine, may_skip=len(machines) > 1)
            if all(result.outcome == "skipped" for _, results in self.suites[first:] for result in results):
                raise failure(f"{_NO_EXAMPLES} on any machine", Span(name))
        except Error as error:
            tell(error.diagnostics)
            self.suites.append((name, [ExampleResult("assembling", "error", error.diagnostics)]))

    def _check_on(self, file: File, name: str, machine: str | None, may_skip: bool) -> None:
        suite, report = f"{name} on {machine}" if may_skip else name, Report(self.strict)
        try:
            image = api.read_for_examples(file, machine, report, self.modules)
            if not image.program.examples:
                fix = "source holds them, as .example blocks; an emulator's files do not"
                report.error(_NO_EXAMPLES, Span(name), fix)
                report.check()
        except Error as error:
            if not may_skip:
                raise
            if reason := next((each for each in error.diagnostics if _declines(each, machine)), None):
                results, summary = [ExampleResult("assembling", "skipped", [reason])], f"skipped: {reason.message}"
            else:
                tell(error.diagnostics)
                results, summary = [ExampleResult("assembling", "error", error.diagnostics)], "does not assemble"
        else:
            tell(report.diagnostics)
            results = list(self._run_examples(image))
            passed = sum(result.outcome == "passed" for result in results)
            summary = f"{passed} of {plural(len(results), 'example')} passed"
        print(printable(f"{suite}: {summary}"))
        self.suites.append((suite, results))

    def _run_examples(self, image: Image) -> Iterator[ExampleResult]:
        program, ran, all_passed = image.program, set[int](), True
        places = Places(program, machine_named(program.machine))

        @contextmanager
        def watch(runner: Runner) -> Iterator[None]:
            runner.on_line = ran.add if any(places.never_run(ran)) else None  # without it, a run is much faster
            with RunMonitor(runner).watching_script():
                yield

        for number, example in enumerate(program.examples, 1):
            report, began = Report(), monotonic()
            passed = check_example(example, image, self.max_steps, report, watch, self.clock)
            all_passed &= passed
            tell(report.diagnostics)
            title, seconds = example.title or f"example {number}", monotonic() - began
            yield ExampleResult(title, "passed" if passed else "failure", report.diagnostics, seconds)
        if all_passed:  # a failed example stops early, so its lines would be named wrongly
            tell(_never_run(file, ranges) for file, ranges in places.never_run(ran))

    def junit(self) -> bytes:
        from xml.etree.ElementTree import Element, SubElement, indent, tostring

        root = Element("testsuites", _totals([result for _, results in self.suites for result in results]))
        for name, results in self.suites:
            suite = SubElement(root, "testsuite", _totals(results), name=printable(name))
            for title, outcome, diagnostics, seconds in results:
                case = SubElement(suite, "testcase", name=printable(title), classname=printable(name))
                case.set("time", f"{seconds:.3f}")
                if outcome != "passed":
                    cause = next(each for each in diagnostics if each.severity == "error")
                    SubElement(case, outcome, message=printable(cause.message)).text = str(Error(diagnostics))
        indent(root)
        return bytes(tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _declines(diagnostic: Diagnostic, machine: str | None) -> bool:
    """Whether the source itself shows that it is not meant to be checked on this machine."""
    line = diagnostic.span.text if diagnostic.span else ""
    directives = (".error", ".function") if machine and machine_named(machine).has_integers else (".error",)
    return diagnostic.message == _NO_EXAMPLES or line.lower().lstrip().startswith(directives)


def _never_run(file: str, ranges: list[tuple[int, int]]) -> Diagnostic:
    lines = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in ranges)
    return Diagnostic("note", f"no example ran line{'s' * (not lines.isdigit())} {lines}", Span(file))


def _totals(results: Sequence[ExampleResult]) -> dict[str, str]:
    outcomes = [result.outcome for result in results]
    counts = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    totals = {attribute: str(outcomes.count(outcome)) for attribute, outcome in counts.items()}
    return {"tests": str(len(results)), **totals, "time": f"{sum(result.seconds for result in results):.3f}"}
