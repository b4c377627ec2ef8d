"""Finds lines that read as instructions, but show signs of damage: a lost arrow, half a row, stray numbers."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rpnkit.diagnostics import Diagnostic, quoted
from rpnkit.listing.decode import Line, by_row
from rpnkit.listing.page import Gap, Page, Words, text_of
from rpnkit.listing.vocabulary import Vocabulary
from rpnkit.ops import Shape

COPY_AGAIN = "copy the listing again, whole"
NUMBER_THEM = "number them, or put one column below the other"
PAGE_NUMBER = re.compile(r"\d{1,3}(?: ?/ ?\d{1,3})?|[-(\[] ?\d{1,3} ?[-)\]]|--|\* \* \*")  # or a rule
THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2},[0-9]{3}")
_DECIMAL_COMMA = re.compile(r"-?[0-9]*,[0-9]+(?: ?E-?[0-9]+)?")
_LOST_BETWEEN = re.compile(r"(?:[fgh] )?x ?y", re.IGNORECASE)
_PRINTERS_GAP = "  "  # between the instructions of a packed row, which line up only by chance


def wrapped_pairs(lines: Sequence[Line], page: Page) -> Iterator[Diagnostic]:
    """Without line numbers, a row that was wrapped between its name and its keycodes would be two lines."""
    has_coded_digits = any(line.agrees and line.has_shape(Shape.DIGIT) for line in lines)
    for above, line in pairwise(lines):
        is_half = line.reading and not (line.name and line.codes)
        is_half = is_half and (not line.anchor or line.row == above.row)
        is_digit = line.has_shape(Shape.DIGIT) and above.is_sound and not (has_coded_digits or line.anchor)
        if is_half and not above.agrees and not is_digit:
            fix = "give each line its name and its keycodes on one row"
            yield Diagnostic("error", "this may be the rest of the line above", page.span(line.words), fix)


def page_numbers(lines: Sequence[Line], page: Page) -> Iterator[Diagnostic]:
    """A number between empty rows, in a listing that has no line numbers and few empty rows."""
    starts = [line for line in lines[1:] if line.place.gap is Gap.ROW and page.rows[line.row].after_blank]
    for line in starts if 2 * len(starts) < len(lines) else ():
        row, *below = page.rows[line.row : line.row + 2]
        if PAGE_NUMBER.fullmatch(row.text.strip()) and all(each.after_blank for each in below):
            fix = "remove it, or the empty lines beside it"
            yield Diagnostic("error", "this stands apart, and may be a page number", page.whole(row), fix)


def ornaments(lines: Sequence[Line], page: Page) -> Iterator[Diagnostic]:
    """A row of stars is three products on an RPN machine. Between algebraic keys it only parts the page."""
    for row in (page.rows[own[0].row] for own in by_row(lines)):
        if row.text.split() == ["*"] * 3:
            yield Diagnostic("error", "this may be an ornament, and no keys", page.whole(row), "remove it")


def quoted_cells(lines: Sequence[Line], page: Page) -> Iterator[Diagnostic]:
    """No program is only texts, each of which would replace the one before."""
    if len(lines) > 3 and all(line.words[0].text.startswith('"') for line in lines):
        message = "every line is in quotes, which may be a spreadsheet's"
        yield Diagnostic("error", message, page.span(lines[0].words), "remove them")


def unclear_names(lines: Sequence[Line], vocabulary: Vocabulary, page: Page) -> Iterator[Diagnostic]:
    """What reads as a number or a letter, but is likely to be something else."""
    names = [text_of(line.name) if line.reading and not line.codes else "" for line in lines]
    has_commas = any(_DECIMAL_COMMA.fullmatch(name) and not THOUSANDS.fullmatch(name) for name in names)
    remnants = _remnants(names, vocabulary, any(line.anchor for line in lines))
    for line, name in zip(lines, names, strict=True):
        if THOUSANDS.fullmatch(name) and not has_commas:
            message = f"the comma in {name} may be a decimal comma, or may stand between thousands"
            fix = f"write {name.replace(',', '.')} or {name.replace(',', '')}"
            yield Diagnostic("error", message, page.span(line.name), fix)
        elif name in remnants or _LOST_BETWEEN.fullmatch(name):
            message = f"{quoted(name)} may be what is left of a legend such as x², 10ˣ, x↔y or x≤y"
            yield Diagnostic("error", message, page.span(line.name), "write the instruction out, as X^2, * or X<>Y")


def _remnants(names: Sequence[str], vocabulary: Vocabulary, is_numbered: bool) -> set[str]:
    """The names that this listing would write otherwise, if they meant what they say."""
    found = ({"x", "X"} if "×" in names else set()) | ({"R"} if is_numbered else set())
    if vocabulary.machine.has_integers:
        return found
    if not any(re.search(r"(?i)LBL ?f? ?e$", name) for name in names):
        found |= {"e", "f e", "g e"}
    is_keyed = any(len(a) == len(b) == 1 and (a + b).isdigit() for a, b in pairwise(names))
    return found | {"10", "12"} if is_keyed and is_numbered and vocabulary.name("10")[1:] else found


def uncounted_numbers(lines: Sequence[Line], page: Page) -> Diagnostic | None:
    """Line numbers that are too damaged to count must not become digits."""
    rows = by_row(lines)
    due = 1
    for line in lines:
        due = due + 1 if not line.anchor and text_of(line.words) == str(due) else 1
        if due > max(3, min(10, len(lines) // 2)):
            message = "these may be the line numbers from the margin, copied apart from their lines"
            return Diagnostic("error", message, page.span([line.place]), "remove them")
    crowded = (row[0] for row in rows if row[1:] or row[0].unmarked_remark or not row[0].is_sound)
    firsts = [line.words[0].number for line in crowded if not line.anchor and not line.codes[1:]]
    values = [number.value for number in firsts if number]
    if 3 * len(set(values)) < 2 * len(rows) or len(values) < 2:
        return None
    if max(values) - min(values) > 2 * len(rows) and (len(values) < 3 or values != sorted(values)):
        return None
    message = "the numbers that start these rows may be line numbers, or numbers to key in"
    return Diagnostic("error", message, page.span([lines[0].place]), "number the lines in order, or give each a row")


def in_unknown_order(lines: Sequence[Line], page: Page) -> Diagnostic | None:
    """Instructions that line up under each other are a table, which may run across or down."""
    rows = [[line.body for line in row] for row in by_row(lines)]
    several = [row for row in rows if len(row) > 1]
    if any(line.anchor for line in lines) or len(several) < max(2, 0.6 * len(rows)):
        return None
    if any(words[0].gap < Gap.COLUMN for row in several for words in row) or not _line_up(several, page):
        return None
    message = "these columns have no line numbers, so they could run across or down"
    return Diagnostic("error", message, page.whole(page.rows[lines[0].row]), NUMBER_THEM)


def _line_up(rows: list[list[Words]], page: Page) -> bool:
    neighbours = [(left[-1], right[0]) for row in rows for left, right in pairwise(row)]
    gaps = {page.rows[left.row].text[left.end : right.start] for left, right in neighbours}
    if all("\t" in gap or "|" in gap for gap in gaps):
        return (len(rows) > 2 or len(rows[0]) < 4) and all(0 <= len(rows[0]) - len(row) <= 1 for row in rows)
    places = [[words[0].start for words in row] for row in rows]
    return gaps != {_PRINTERS_GAP} and all(above[: len(below)] == below for above, below in pairwise(places))
