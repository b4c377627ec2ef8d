"""From the compiled lines to the finished port: checks it, and adds its instructions for use and its examples."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from rpnkit.diagnostics import Error, Report
from rpnkit.porting import notes
from rpnkit.porting.keys.keymap import Keymap
from rpnkit.porting.keys.translator import KeyTranslator
from rpnkit.porting.prompts import directions
from rpnkit.porting.results import Kept
from rpnkit.porting.supplied import open_places
from rpnkit.porting.verify.check import check
from rpnkit.porting.verify.inputs import Script
from rpnkit.porting.verify.lockstep import Lockstep, turns_of
from rpnkit.porting.verify.verdict import ExampleTime, Verdict
from rpnkit.program import Example, Image, Operand, Program, as_image
from rpnkit.run.examples import fold_spaces, holds
from rpnkit.run.runner import DEFAULT_MAX_STEPS, Runner


@dataclass(frozen=True)
class Ported:
    program: Program
    verdict: Verdict | None  # None if the program is the original, unchanged
    savings: tuple[tuple[str, int], ...] = ()  # of shrinking: what, and how many lines or bytes
    _translator: KeyTranslator | None = field(default=None, repr=False, compare=False)

    def keys(self, items: Iterable[str] | str) -> list[str]:
        """What to press on the port, for these `Calculator.press` items of the original.

        Give the presses in their order, since keys may depend on where the program has stopped. No items at all begin
        a new session, and give the keys that set up a calculator into which the port has been keyed.
        """
        if not (translator := self._translator):
            return Runner.holding(self.program).split(items) if isinstance(items, str) else list(items)
        items = translator.keymap.job.items_in(items) if isinstance(items, str) else list(items)
        return translator.translate(items) if items else translator.restart()


def finish(
    keymap: Keymap, kept: Kept, entries: Iterable[Operand], constants: Sequence[Decimal], report: Report, scripts: int
) -> Ported:
    """`entries` are those that the user is told of, and `constants` the original's numbers, to try as inputs."""
    job, output = keymap.job, keymap.output
    program = notes.as_program(keymap)
    image = job.image._replace(program=program) if job.same_machine else as_image(program)
    cautions = list(notes.cautions(job, output))
    examples = list(_usable_examples(keymap, cautions))
    verdict = check(keymap, image, kept, [script for _, script in examples], constants, scripts)
    for caution in cautions:
        report.warning(caution)
    report.check()
    program, to_key_in = open_places(job, output, program)
    use = [*notes.instructions_for_use(keymap, kept, entries), *directions(job, output), *to_key_in]
    for line in use:
        report.note(line)
    done = "Shrunk" if job.same_machine else f"Ported from the {job.source.title}"
    origin = [] if job.same_machine and job.keeps_all else [f"{done}, and {verdict}."]
    added = [*origin, *use, *(f"Note: {caution}." for caution in cautions)]
    translated = [_translated(example, keymap, image) for example, _ in examples]
    program = program._replace(
        description=(*program.description, *[""] * bool(program.description and added), *added),
        examples=tuple(example for example, _ in translated),
    )
    verdict = verdict._replace(times=tuple(time for _, time in translated))
    return Ported(program, verdict, _translator=KeyTranslator(keymap, image))


def _usable_examples(keymap: Keymap, cautions: list[str]) -> Iterator[tuple[Example, Script]]:
    job = keymap.job
    for example in job.image.program.examples:
        try:
            rows = [job.items_in(exchange.keys) for exchange in example.exchanges]
            for row in rows:
                keymap.translate(row)
        except Error as error:
            cautions.append(f"an example is left out, because {error.diagnostics[0].message}")
        else:
            yield example, tuple(turn for row in rows for turn in turns_of(row, keymap))


def _translated(example: Example, keymap: Keymap, port: Image) -> tuple[Example, ExampleTime]:
    """The example in the port's keys and displays, and its time. The check has already compared the values."""
    job, pair, shown = keymap.job, Lockstep(keymap, port, DEFAULT_MAX_STEPS), list[str]()
    pair.port.engine.show = lambda text: shown.append(fold_spaces(text))
    exchanges = []
    for exchange in example.exchanges:
        shown.clear()
        items = job.items_in(exchange.keys)
        pressed = pair.press(items)
        keys = " ".join(pressed)
        if pressed == items and job.same_machine:
            keys = exchange.keys
        elif not _reads_back(keys, pressed, pair):
            keys = "; ".join(pressed)
        display = exchange.display
        if display is not None and not holds(display, pair.port):
            display = fold_spaces(pair.port.engine.display)
        exchanges.append(exchange._replace(keys=keys, shown=tuple(shown), display=display))
    time = ExampleTime(example.title, *(each.engine.clock.working_seconds for each in (pair.original, pair.port)))
    return example._replace(exchanges=tuple(exchanges)), time


def _reads_back(keys: str, items: list[str], pair: Lockstep) -> bool:
    try:
        return pair.port.keys_of(pair.port.split(keys)) == pair.port.keys_of(items)
    except Error:
        return False
