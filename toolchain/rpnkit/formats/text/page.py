"""The content of a page to publish, as sections and tables. `markdown`, `bbcode` and `html` add the markup."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rpnkit.diagnostics import duration
from rpnkit.engine.key_names import KeyNames, key_names_of
from rpnkit.formats.format import Writing
from rpnkit.formats.text.directions import example_keys, instructions
from rpnkit.formats.text.lines import (
    Usage,
    extent,
    flags_used,
    labels_used,
    listed,
    one_line,
    printable_lines,
    registers_used,
    values_in_words,
)
from rpnkit.program import Example, Image, Program
from rpnkit.target.machine import Machine


class Column(NamedTuple):
    heading: str
    is_code: bool = False  # the calculator's own characters, where every space counts
    is_optional: bool = False  # left out if no row fills it


class Table(NamedTuple):
    caption: str
    columns: list[Column]
    rows: list[list[str]]


class Section(NamedTuple):
    heading: str
    paragraphs: Sequence[list[str]] = ()  # each as its lines
    tables: Sequence[Table] = ()


class Publication(NamedTuple):
    title: str
    summary: str
    sections: list[Section]


_NOTES = (Column("Name", is_optional=True), Column("Use", is_optional=True))
_EXCHANGE = (
    Column("Keys", True),
    Column("Pauses", True, is_optional=True),
    Column("Display", True),
    Column("Time", is_optional=True),
)
_SHORTEST_TIME = 0.5  # seconds; less is no wait
_LISTING = (
    Column("Line"),
    Column("Display", True),
    Column("Instruction", True, is_optional=True),
    Column("Bytes", True, is_optional=True),
    Column("Key Sequence", True),
    Column("Comment", is_optional=True),
    Column("Stack", is_optional=True),
)


def page_of(writing: Writing) -> Publication:
    image, machine = writing.image, writing.machine
    program, names = image.program, key_names_of(machine)
    sections = (
        _prose("", program.description),
        _prose("Instructions", instructions(image, names)),
        tabled("Examples", *(_example(example, writing, names) for example in program.examples)),
        tabled("Labels", table((Column("Label"), *_NOTES), labels_used(program, machine))),
        tabled("Registers", _registers(image, machine)),
        tabled("Flags", table((Column("Flag"), *_NOTES), flags_used(program, machine))),
        tabled("Listing", table(_LISTING, _listing_rows(program, names))),
        _prose("Notes", program.closing),
    )
    title = one_line(program.title) or f"{machine.title} program"
    summary = f"{machine.title}: {extent(program, machine)}"
    return Publication(title, summary, [section for section in sections if section.paragraphs or section.tables])


def table(columns: Sequence[Column], given: Iterable[Sequence[str]], caption: str = "") -> Table:
    rows = [[one_line(cell) for cell in row] for row in given]
    kept = [at for at, column in enumerate(columns) if not column.is_optional or any(row[at] for row in rows)]
    return Table(one_line(caption), [columns[at] for at in kept], [[row[at] for at in kept] for row in rows])


def tabled(heading: str, *tables: Table) -> Section:
    return Section(heading, tables=[each for each in tables if each.rows])


def _prose(heading: str, texts: Iterable[str]) -> Section:
    lines = map(str.strip, printable_lines(texts))
    return Section(heading, [list(paragraph) for is_text, paragraph in groupby(lines, bool) if is_text])


def _example(example: Example, writing: Writing, names: KeyNames) -> Table:
    exchanges = zip(example.exchanges, example_keys(example, writing.image, names), strict=True)
    times = (duration(each) * (each >= _SHORTEST_TIME) for each in writing.row_seconds(example, writing.image))
    rows = ((keys, " → ".join(each.shown), each.display or "", next(times, "")) for each, keys in exchanges)
    return table(_EXCHANGE, rows, example.title)


def _registers(image: Image, machine: Machine) -> Table:
    values = values_in_words(image.registers, machine)
    uses = {use.spelling: use for use in registers_used(image.program, machine)}
    uses |= {spelling: Usage(spelling, "", "") for spelling in values if spelling not in uses}
    rows = ((use.as_register, use.name, use.note, values.get(use.spelling, "")) for use in uses.values())
    return table((Column("Register"), *_NOTES, Column("Initial Value", is_optional=True)), rows)


def _listing_rows(program: Program, names: KeyNames) -> Iterator[tuple[str, ...]]:
    machine = names.machine
    previous, keys = None, iter(list[str]())
    for number, display, listed_as, instruction in listed(program, machine):
        comment, stack = "", instruction.stack_in_words if instruction else ""
        if instruction:
            keys = iter(names.in_program(instruction, previous) or ())
            previous, comment = instruction, " ".join((*instruction.heading, instruction.comment))
        if instruction and machine.has_text:  # it has no keycodes: its rows hold bytes, and its keys may spell a name
            yield number, display, machine.code.spell(instruction), listed_as, next(keys, ""), comment, stack
        else:
            yield number, display, "", "", next(keys, listed_as), comment, stack
