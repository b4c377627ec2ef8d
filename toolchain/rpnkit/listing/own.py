"""Reads back what rpnkit's own listings and pages say beside their lines: the machine, starting values and modes."""

import re
from decimal import Decimal
from functools import reduce
from itertools import takewhile
from typing import NamedTuple, cast, get_args

from rpnkit.diagnostics import Report, Span, failure, quoted
from rpnkit.files import extension_of
from rpnkit.listing.damage import COPY_AGAIN
from rpnkit.listing.page import Page, Row, text_of
from rpnkit.listing.tables import rearranged
from rpnkit.machines import NAMES, VERSIONS, canonical_name, machine_named
from rpnkit.numeric.words import Angle, Value
from rpnkit.program import Address, Modes
from rpnkit.target.machine import Machine
from rpnkit.target.numerals import read_mode

_SUMMARY = re.compile(r"(?m)^[; ]*((?:HP|TI|DM)[-\w' ()]+): ([\d,]+) (?:line|step)s?, [\d,]+ bytes? *$")
# Headings of the .15c and .16c files whose writers always close them with a comment.
_SAVED_15C = re.compile(r"(?m)^# +(?:(?:HEWLETT.PACKARD |HP-)15C Simulator program|Program produced by JRPN)")
_STEP_IN_BRACES = re.compile(r"(?m)^ *[0-9]{3} \{[ \w]*\}")
_CUT_STEP = re.compile(r" *(?:[0-9]{3} \{[ \w]*|0[0-9]?) *")
_VALUES = re.compile(r"(?m)^[> ]*; initial values: (.*)")
_MODES = re.compile(
    r"(?m)^[> ]*; modes: (.*)|^ *(?:## )?Instructions *$(?s:.*?)Set the calculator to (.*?)\.(?= [A-Z]| *$)"
)


class Summary(NamedTuple):
    machine: Machine
    length: int  # in lines
    span: Span
    values: list[str]
    modes: list[str]

    def registers(self, machine: Machine) -> dict[Address, Value]:
        return dict(_value(item, machine, self.span) for item in self.values)

    def stated_modes(self, machine: Machine) -> Modes:
        return reduce(Modes.over, (_mode(item, machine, self.span) for item in self.modes), Modes())


def summary_of(page: Page) -> Summary | None:
    """None unless rpnkit wrote the page, or the one listing that is quoted on it."""
    found = list(_SUMMARY.finditer(page.text))
    if len(found) != 1 and not (found and _listing_table(page)):
        return None
    title = found[0][1]
    titled = (each for each in (*VERSIONS, *NAMES) if machine_named(each).title == title)
    if not (name := canonical_name(title) or next(titled, "")):
        return None
    values, modes = _VALUES.search(page.text), _MODES.search(page.text)
    return Summary(
        machine_named(name),
        int(found[0][2].replace(",", "")),
        page.whole(page.rows[page.text.count("\n", 0, found[0].end())]),
        _items(values[1]) if values else _tabled_values(page),
        _items(modes[1] or modes[2]) if modes else [],
    )


def _tabled_values(page: Page) -> list[str]:
    headings, rows = _table(page, "Register")
    if "Initial Value" not in headings:
        return []
    at = headings.index("Initial Value")
    items = (f"{text_of(row.cells[0])} = {text_of(row.cells[at])}" for row in rows if any(row.cells[at : at + 1]))
    return [re.sub(r"^R(?=[.\d])", "", item) for item in items]


def check_for_a_cut(page: Page, summary: Summary | None, length: int, report: Report) -> None:
    """Line numbers cannot show that the last lines are lost. Our summary can, and the closing rule of a .15c file."""
    last = page.whole(page.rows[-1])
    if summary and length < summary.length:
        report.doubt(f"the listing has {length} lines, and its summary says {summary.length}", summary.span, COPY_AGAIN)
    elif _STEP_IN_BRACES.search(page.text) and _CUT_STEP.fullmatch(page.rows[-1].text):
        report.error("the file ends in the middle of a line", last, COPY_AGAIN)
    elif extension_of(page.file) in (".15c", ".16c") and _SAVED_15C.search(page.text) and not page.rows[-1].is_comment:
        report.doubt("the file ends without its closing line, so it may be cut short", last, COPY_AGAIN)


def listing_alone(page: Page) -> Page | None:
    """The page with words only in its table of lines, whose headings leave no doubt what each column is."""
    if not (table := _listing_table(page)):
        return None
    headings, rows = table
    columns = [0, 2, headings.index("Bytes") if "Bytes" in headings else 1]
    remarks = [at for at, heading in enumerate(headings) if heading == "Comment"]
    lines = {row.at: rearranged(_without_numbers(row, remarks), columns, remarks) for row in rows}
    title = next(row for row in page.rows if row.words or row.text.startswith("#"))
    blank = [row._replace(words=(), cells=()) for row in page.rows]
    blank[0] = blank[0]._replace(text=title.text if title.text.startswith("# ") else f"# {title.text.strip()}")
    return page._replace(rows=[lines.get(row.at, row) for row in blank])


def _without_numbers(row: Row, columns: list[int]) -> Row:
    """A comment may quote a line, number and all."""
    cells = (
        tuple(word._replace(number=None) for word in cell) if at in columns else cell
        for at, cell in enumerate(row.cells)
    )
    return row._replace(cells=tuple(cells))


def _listing_table(page: Page) -> tuple[list[str], list[Row]] | None:
    headings, rows = _table(page, "Line")
    return (headings, rows) if headings[1:3] in (["Display", "Key Sequence"], ["Display", "Instruction"]) else None


def _table(page: Page, first_heading: str) -> tuple[list[str], list[Row]]:
    """The headings and the rows of the last table that starts with this heading."""
    for row in reversed(page.rows):
        if row.cells and text_of(row.cells[0]) == first_heading:
            below = page.rows[row.at + 1 :]
            below = below[bool(below) and not below[0].words :]
            return list(map(text_of, row.cells)), list(takewhile(lambda each: each.cells, below))
    return [], []


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _value(item: str, machine: Machine, span: Span) -> tuple[Address, Value]:
    numbered = range(machine.memory.most_registers_beside(0))
    addresses: list[Address] = [*"XYZTL", *machine.named_registers, *numbered]
    name, _, value = item.partition(" = ")
    address = next((at for at in addresses if name in (at, machine.spell_register(at))), name)
    if address in addresses or re.fullmatch("IM[XYZTL]", name):
        if re.fullmatch(r"-?\d{1,13}(\.\d{1,23})?(E-?\d\d?)?", value, re.ASCII):
            return address, Decimal(value)
        if re.fullmatch("hex:[0-9A-F]{14}" + "[0-9A-F]{2}" * (not machine.behaviour), value):
            return address, bytes.fromhex(value.removeprefix("hex:"))
    raise failure(f"the listing's summary has {quoted(item)}", span, "mend it, or remove it")


def _mode(item: str, machine: Machine, span: Span) -> Modes:
    if machine.has_integers and (modes := read_mode(item)):
        return modes
    if item in machine.switches:
        return Modes(switches=frozenset([item]))
    if item in get_args(Angle):
        return Modes(angle=cast(Angle, item))
    if found := re.fullmatch("([SC])F ([0-9]{1,2})", item):
        return Modes(flags={int(found[2]): found[1] == "S"})
    if found := re.fullmatch("([0-9]{1,3}) registers?", item):
        return Modes(size=int(found[1]))
    if found := re.fullmatch("(FIX/ENG|FIX|SCI|ENG)? ?([0-9])?", item):
        return Modes(found[1], int(found[2]) if found[2] else None)
    raise failure(f"the listing's summary has {quoted(item)}", span, "mend it, or remove it")
