"""Finds where each listing on a page begins and ends. No machine is chosen yet, so a line may be that of any."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from rpnkit.listing.decode import Lexicon, Line
from rpnkit.listing.layout import PageLayout, stretches
from rpnkit.listing.packed import several
from rpnkit.listing.page import Page, Row, before_remark, fields, text_of
from rpnkit.listing.prose import (
    is_ellipsis,
    is_faulty_line,
    is_heading,
    is_keyed_only,
    is_note,
    is_prose,
    is_scrap,
    is_sentence,
    is_wordy,
    may_be_a_line,
)
from rpnkit.listing.split import runs
from rpnkit.ops import Shape
from rpnkit.target.machine import Machine

ENDS = (Shape.RETURN, Shape.END)
HALTS = (*ENDS, Shape.STOP, Shape.JUMP)
LONG = 8  # lines: too many for an example
SAMPLE = 30  # lines


class Listing(NamedTuple):
    """Of numbered lines, only the first `LONG` and the last have been read, as the rest would take time."""

    lines: list[Line]
    layout: str = ""  # in words; empty if it is too plain to mention

    @property
    def numbers(self) -> list[int]:
        return [line.number for line in self.lines if line.number is not None]

    @property
    def rows(self) -> set[int]:
        return {word.row for line in self.lines for word in (line.place, *line.words[-1:], *line.words[:1])}

    @property
    def top(self) -> int:
        return min(self.rows)

    @property
    def bottom(self) -> int:
        return max(self.rows)

    @property
    def is_telling(self) -> bool:
        return any(line.is_telling for line in self.lines[:SAMPLE])


class Finder:
    """`numbered` comes first, and `blocks` are made of the rows that it leaves."""

    def __init__(self, page: Page, lexicon: Lexicon) -> None:
        self._page, self._rows, self._lexicon = page, page.rows, lexicon
        self._taken: set[int] = set()
        self._line_at = cache(self._first_line)

    def _first_line(self, at: int) -> Line:
        """It has a reading only if the row holds nothing but instructions, and remarks that are set apart."""
        words = self._rows[at].words
        if not self._rows[at].is_text or is_heading(words) or is_note(words) or (words[3:] and is_sentence(words)):
            return Line(words)
        line = self._lexicon.read(Line(words))
        is_whole = line.stands_clear or line.unmarked_remark[0].text.startswith("(")
        return line if is_whole or any(several(words, each) for each in self._lexicon.vocabularies()) else Line(words)

    # Listings with line numbers.

    def numbered(self, asked: Machine | None) -> tuple[list[Listing], list[Listing]]:
        """Those that read as programs, and those that only start like one."""
        found: list[Listing] = []
        unreadable: list[Listing] = []
        for stretch in stretches(self._page):
            is_top = stretch.style.is_padded and stretch.style.value <= 1
            for run in runs(stretch, self._page, self._lexicon.for_splitting(asked)):
                is_program = self._is_program(run) and not self._is_amid_keys(Listing(run))
                if stretch.layout is not PageLayout.NAME_FIRST:
                    run = list(self._with_leads(run))
                if host := next((each for each in found[:-4:-1] if self._goes_on(each, run, is_program)), None):
                    host.lines.extend(run)
                elif is_program or (is_top and any(line.words for line in run)):
                    (found if is_program else unreadable).append(Listing(run, _in_words(run)))
        self._taken.update(*(listing.rows for listing in found))
        for listing in found:
            listing.lines[:] = list(self._with_neighbours(listing))
            for at in (*range(min(LONG, len(listing.lines))), -1):
                listing.lines[at] = self._read(listing.lines[at])
        return found, unreadable

    def _read(self, line: Line) -> Line:
        return self._lexicon.read(line) if line.anchor else line

    def _is_program(self, run: list[Line]) -> bool:
        """Whether a fair part of it is instructions, and not just the first words of sentences."""
        filled = [line for line in run if line.body and line.number] or run
        sample = list(map(self._read, filled[:: len(filled) // SAMPLE + 1]))
        is_styled = bool(run[0].style and run[0].style.is_styled)
        is_sure = is_styled or sample[0].has_shape(Shape.LABEL)
        clean = [line for line in sample if line.reading and _is_clean(line, is_sure)]
        if 3 * len(clean) < (1 if is_sure else 2) * len(sample):
            return False
        is_bare = len(clean) == len(sample) and not any(line.unmarked_remark for line in clean)
        return Listing(clean).is_telling or (is_bare and (is_styled or not all(line.is_weak for line in clean)))

    def _is_amid_keys(self, run: Listing) -> bool:
        """A few plain numbers among rows of instructions are numbers to key in."""
        numbers, first = run.numbers, run.lines[0]
        is_counted = numbers[:4] == list(range(numbers[0], numbers[0] + 4))
        is_marked = first.style and (first.style.is_styled or first.style.mark)
        if is_counted or is_marked or self._read(first).has_shape(Shape.LABEL):
            return False
        return any(self._line_at(at).reading for at in (run.top - 1, run.bottom + 1) if 0 <= at < len(self._rows))

    def _goes_on(self, listing: Listing, run: list[Line], is_program: bool) -> bool:
        """Whether the run carries on the count of a listing further up, after prose or the end of a page."""
        last, first, numbers = listing.lines[-1], run[0], Listing(run).numbers
        if not (last.style and first.style and first.style.is_written_like(last.style)):
            return False
        if numbers[0] <= 1 or max(numbers) <= last.style.value:
            return False
        is_next = numbers[0] <= last.style.value + 3
        if self._read(last).has_shape(Shape.END):
            return is_program and is_next and len(run) > 1
        return is_program or (is_next and not is_prose(first.words or (first.place,)))

    def _with_leads(self, run: list[Line]) -> Iterator[Line]:
        """Adds the words before the first number in a row, unless they are prose or end the line above."""
        used = {(word.row, word.start) for line in run for word in (line.place, *line.words)}
        for line in run:
            words = self._rows[line.row].words
            if lead := words[: next(at for at, word in enumerate(words) if (word.row, word.start) in used)]:
                used.add((line.row, lead[0].start))
                if not is_prose(lead) and ((line is not run[0] and not is_wordy(lead)) or self._lexicon.is_line(lead)):
                    yield Line(lead)
            yield line

    def _with_neighbours(self, listing: Listing) -> Iterator[Line]:
        """Adds the rows without a number that touch the lines, and may belong among them."""
        top, bottom, final = listing.top, listing.bottom, listing.lines[-1]
        is_spaced = top < bottom and all(row.after_blank for row in self._rows[top + 1 : bottom + 1])
        for line in listing.lines:
            if line.row > top or not self._read(line).has_shape(Shape.LABEL):
                yield from reversed(list(self._above(line.row, line.row == top, is_spaced)))
            yield line
            last = Listing([line]).bottom
            if last < bottom or line is final or final.row < last:
                yield from self._below(line, last, last == bottom, is_spaced)

    def _above(self, start: int, is_first: bool, is_spaced: bool) -> Iterator[Line]:
        for at in reversed(range(start)):
            if at in self._taken or not (line := self._line_at(at)).reading:
                return
            is_apart = self._rows[at + 1].after_blank and not is_spaced
            if is_first and (is_apart or not line.is_telling or _is_title(self._rows[at])):
                return
            self._taken.add(at)
            yield line

    def _below(self, last: Line, start: int, is_last: bool, is_spaced: bool) -> Iterator[Line]:
        remarks = [field[0].start for field in fields(last.words)[1:] if is_wordy(field) or is_last]
        for at in range(start + 1, len(self._rows)):
            row = self._rows[at]
            if at in self._taken or (is_last and not row.words):
                return
            if not row.is_text or (remarks and row.words[0].start >= min(remarks) and not row.cells):
                continue
            line, is_apart = self._line_at(at), row.after_blank and not is_spaced
            if is_last and _is_over(self._read(last), line, is_apart):
                return
            if not line.reading and (is_apart or not _is_remnant(row)):
                return
            self._taken.add(at)
            yield (last := line)

    # Listings without.

    def blocks(self) -> Iterator[Listing]:
        """Rows of instructions with no prose between them."""
        block: list[Row] = []
        between: list[Row] = []
        for row in self._rows:
            if row.at in self._taken or not self._line_at(row.at).reading:
                between += [row] * (not row.words or (row.is_text and not is_keyed_only(row.words)))
                continue
            if block and self._parts(block, between, row):
                yield self._with_edges(block)
                block = []
            block += [*between, row] if block else [row]
            between = []
        if block:
            yield self._with_edges(block)

    def _listing(self, rows: Sequence[Row]) -> Listing:
        return Listing([self._line_at(row.at) for row in rows])

    def _has_shape(self, row: Row, *shapes: Shape) -> bool:
        return self._line_at(row.at).has_shape(*shapes)

    def _parts(self, block: list[Row], between: list[Row], row: Row) -> bool:
        """Whether the row starts another block. A single row of text in the midst of a listing is a faulty line."""
        if any(each.at in self._taken or not each.words or is_heading(each.words) for each in between):
            return True
        has_prose = any(is_wordy(each.words) and not is_faulty_line(each.words) for each in between)
        if len(between) == 1 and not (between[0].after_blank or row.after_blank):
            return has_prose and not self._listing(block[-LONG:]).is_telling
        return has_prose or len(between) > LONG or self._starts_again(block, row)

    def _starts_again(self, block: list[Row], row: Row) -> bool:
        """Whether the label that opens the block stands here again, after a break."""
        is_apart = row.after_blank or row.at > block[-1].at + 1
        is_again = text_of(before_remark(row.words)) == text_of(before_remark(block[0].words))
        return is_apart and is_again and self._has_shape(row, Shape.LABEL)

    def _with_edges(self, block: list[Row]) -> Listing:
        """The block with the faulty lines next to it, and without a title or signature that happens to be a key."""
        if len(block) > 2 and sum(row.words[0].text[1:3].islower() for row in block) <= 1:
            is_headed = _is_title(block[0]) and (block[1].after_blank or self._has_shape(block[1], Shape.LABEL))
            is_signed = _is_title(block[-1]) and block[-1].after_blank and self._has_shape(block[-2], *ENDS)
            block = block[is_headed : len(block) - is_signed]
        while (row := self._unread_beside(block[0], -1)) and is_faulty_line(row.words):
            if _is_title(row) and block[0].after_blank and not block[0].words[0].text.istitle():
                break
            block.insert(0, row)
        while (row := self._unread_beside(block[-1], 1)) and _ends_faultily(self._line_at(block[-1].at), row):
            block.append(row)
        return self._listing(block)

    def _unread_beside(self, row: Row, step: int) -> Row | None:
        """The nearest row of text on that side, unless it is spoken for or a rule comes first."""
        for at in range(row.at + step, len(self._rows) if step > 0 else -1, step):
            if at in self._taken or not self._rows[at].words or self._line_at(at).reading:
                break
            if self._rows[at].is_text:
                return self._rows[at]
        return None


def _is_clean(line: Line, is_surely_numbered: bool) -> bool:
    """Whether it is an instruction with at most a remark, rather than a sentence or a worked example."""
    if line.stands_clear:
        return True
    return not (line.is_weak or is_sentence(line.words)) and (is_surely_numbered or is_wordy(line.unmarked_remark))


def _is_over(last: Line, line: Line, is_apart: bool) -> bool:
    """Whether the program has plainly ended above the line."""
    if last.has_shape(Shape.END) or line.has_shape(Shape.END):
        return last.has_shape(Shape.END)
    if is_apart:
        return line.is_weak or last.has_shape(*HALTS)
    return line.is_weak and last.has_shape(Shape.RETURN)


def _is_remnant(row: Row) -> bool:
    """Whether a row that cannot be read may be a faulty line, or the wrapped end of the line above."""
    is_wrapped = is_scrap(row.words) and not (is_wordy(row.words) or is_heading(row.words))
    return is_wrapped or is_ellipsis(row.words) or is_faulty_line(row.words)


def _ends_faultily(last: Line, row: Row) -> bool:
    has_halted = last.has_shape(*HALTS)
    is_example = has_halted and row.after_blank and is_wordy(row.words[1:])
    if last.has_shape(Shape.END) or is_example:
        return False
    is_open = not row.after_blank and not has_halted
    return is_ellipsis(row.words) or is_faulty_line(row.words) or (is_open and may_be_a_line(row.words))


def _is_title(row: Row) -> bool:
    return bool(re.fullmatch("[A-Z][a-z]{2,}", text_of(row.words)))


def _in_words(run: list[Line]) -> str:
    """A layout that is worth a mention."""
    rows = [line.row for line in run]
    if len(set(rows)) == len(rows):
        return ""
    return "run-on text" if rows == sorted(rows) else "columns"
