"""Accounts for the rows that are no lines of the listing: each is a directive, a comment, or set aside in a note."""

import re
from collections.abc import Collection, Iterator, Sequence
from heapq import merge
from html import unescape
from itertools import groupby

from rpnkit.diagnostics import Report, Span
from rpnkit.listing.extent import Listing
from rpnkit.listing.page import Page, Row, text_of
from rpnkit.listing.prose import is_column_titles
from rpnkit.ops import Kind
from rpnkit.program import SourceLine
from rpnkit.target.machine import Machine

_MOST_RANGES = 6
_FIRST_NUMBER = re.compile(r"\W*([0-9]{1,4})(?![0-9])")

# The #T: #D: #L #R and #F lines of a .15c file.
_TAG = re.compile(r"#(?:(?P<kind>[TD])|(?P<about>[LRF])(?P<which>-?[0-9]{1,2}|I|\(i\))):(?P<text>.*)")
_KINDS = {"L": Kind.LABEL, "R": Kind.REGISTER, "F": Kind.FLAG}
_SPELT = {f"-{at}": letter for at, letter in enumerate("ABCDE", 1)} | {f"1{digit}": f".{digit}" for digit in range(10)}
_HTML = re.compile(r"</?[A-Za-z][^<>]*>")
_MARKDOWN_TITLE = re.compile(r"# +(\S.*)")

# Rulers, and what programs write into every file that they save.
_BOILERPLATE = re.compile(
    r"[-=+_*#\s]*|End\.|HP-1[56]C program|(?:HEWLETT.PACKARD |HP-)15C Simulator program|Created with version \S+"
    r"|Program produced by rpnkit\."
    r"|[-\w' ()]+: \d+ (?:line|step)s?, \d+ bytes?|(?:labels|registers|flags): [^=]*|(?:initial values|modes): .*"
)


def set_aside(taken: Collection[int], page: Page, is_prose: bool) -> list[Row]:
    """The other rows of text. Where there may be no prose, only the titles of the columns are set aside."""
    top = min(taken, default=0)
    rows = (row for row in page.rows if row.is_text and row.at not in taken)
    return [row for row in rows if is_prose or (row.at < top and _heads_columns(row, page))]


def surrounded(
    lines: Sequence[tuple[int, SourceLine]], taken: Collection[int], aside: Sequence[Row], page: Page, machine: Machine
) -> list[SourceLine]:
    """The lines, with the directives and comments of the other rows among them."""
    top, bottom = min(taken, default=0), max(taken, default=0)
    texts = {row.at for row in aside}
    start = max((at for at in texts if at < top), default=0)
    stop = min((at for at in texts if at > bottom), default=len(page.rows))
    others = [
        (row.at, line)
        for row in page.rows
        if row.at not in taken and (row.at not in texts or top < row.at < bottom)
        for line in _kept(row, page.whole(row), machine, start <= row.at <= stop, row.at in texts)
    ]
    return [line for _, line in merge(lines, others, key=lambda each: each[0])]


def _kept(row: Row, span: Span, machine: Machine, is_near: bool, is_prose: bool) -> Iterator[SourceLine]:
    line = row.text.strip()
    if not row.words:
        if not row.at and (title := _MARKDOWN_TITLE.fullmatch(line)):
            yield SourceLine(".title " + re.sub(r"\\(?=\W)", "", title[1]), span)
    elif tag := _TAG.fullmatch(line):
        yield SourceLine(_described(tag, machine), span)
    elif not (row.is_comment or is_prose or row.directive == ".import"):  # NutStudio names the functions it needs
        yield SourceLine(line, span)  # for the language to take, or to refuse
    elif is_near:
        text = text_of(row.words[row.is_comment :]) if row.cells else line.lstrip(";#@/").removeprefix(" ")
        if not _BOILERPLATE.fullmatch(text):
            yield SourceLine(f"; {text}", span)


def tell(listing: Listing, aside: Sequence[Row], fragments: Sequence[Listing], page: Page, report: Report) -> None:
    """Names the lines of the file that were taken, and those that were not."""
    taken = {page.rows[at].line for at in listing.rows}
    others = {row.line for row in aside} - taken
    if others or listing.layout:
        message = f"took {in_words(taken, others)} as the listing" + f" ({listing.layout})" * bool(listing.layout)
        report.note(message + f", and set aside {in_words(others, taken)}" * bool(others), Span(page.file))
    for fragment in fragments:
        rows = [page.rows[at] for at in sorted(fragment.rows)]
        message = f"the instructions on {in_words({row.line for row in rows})} stand apart, and are left out"
        report.warning(message, page.whole(rows[0]), "if they belong to the listing, move them into it")


def check_for_more(listing: Listing, aside: Sequence[Row], page: Page, report: Report) -> None:
    """Rows that carry on the count are no prose, even if they cannot be read."""
    last, bottom = max(listing.numbers), listing.bottom
    below = [(int(found[1]), row) for row in aside if row.at > bottom and (found := _FIRST_NUMBER.match(row.text))]
    if [number for number, _ in below[:2]] == [last + 1, last + 2]:
        message = "the numbers of the listing go on here, but these lines cannot be read with it"
        report.doubt(message, page.whole(below[0][1]), "lay them out like the lines above, or put ; before them")


def in_words(lines: Collection[int], others: Collection[int] = ()) -> str:
    """Such as "lines 1-3, 70"; a range runs on until one of the others breaks it."""
    groups = [list(group) for is_own, group in groupby(sorted({*lines, *others}), lines.__contains__) if is_own]
    ranges = [f"{group[0]}-{group[-1]}" if len(group) > 1 else str(group[0]) for group in groups]
    if len(ranges) > _MOST_RANGES:
        ranges[_MOST_RANGES - 1 : -1] = ["..."]
    return f"line{'s' * (len(lines) > 1)} {', '.join(ranges)}"


def _heads_columns(row: Row, page: Page) -> bool:
    return bool(row.cells and not page.rows[row.at + 1].words) or (len(row.words) > 1 and is_column_titles(row.words))


def _described(tag: re.Match[str], machine: Machine) -> str:
    text = unescape(_HTML.sub("", tag["text"])).strip()
    if tag["kind"]:
        return f".{'title' if tag['kind'] == 'T' else 'description'} {text}"
    kind, which = _KINDS[tag["about"]], _SPELT.get(tag["which"], tag["which"])
    operand = machine.code.parse_operand(kind, which)
    if operand and not operand.indirect:
        return f".{kind.value} {machine.code.spell_operand(operand)} ; {text}"
    return f"; {kind.value} {which}: {text}"
