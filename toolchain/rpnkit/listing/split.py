"""The third stage: cuts a stretch of the page at its line numbers.

An operand or a keycode may look like the next line number (`04 STO 05 05 RCL 01`). So a line ends where the next
number stands and the words before it are a whole instruction.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rpnkit.listing.decode import LONGEST_NAME, Lexicon, Line, by_row
from rpnkit.listing.layout import PageLayout, Stretch, countable
from rpnkit.listing.page import Gap, LineNumber, Page, PageWord, Words, before_remark, fields, text_of
from rpnkit.listing.prose import is_faulty_line, is_note, is_prose, is_sentence
from rpnkit.target.spelling import fold

_LONGEST_LINE = LONGEST_NAME + 6  # words, with its keycodes
_OPEN_TEXT = re.compile(r"\^T$|ᵀ|^(?:LBL|GTO|XEQ)?'[^']*$")  # a text without quotes, which would run on to the end
_MOST_LOST = 3  # lines, before a plain number that stands apart is taken for prose


def runs(stretch: Stretch, page: Page, lexicon: Lexicon) -> Iterator[list[Line]]:
    """The numbered lines in their order. A new run begins wherever the numbers start again."""
    is_name_first = stretch.layout is PageLayout.NAME_FIRST
    lines = _name_first(stretch, lexicon) if is_name_first else _Splitter(stretch, page, lexicon)
    run: list[Line] = []
    seen: set[int | None] = set()
    for line in lines:
        if line.number in seen and line.number != run[-1].number and _starts_again(run[-1], line, page):
            yield _downward(run)
            run, seen = [], set()
        run.append(line)
        seen.add(line.number)
    if run:
        yield _downward(run)


def _starts_again(last: Line, line: Line, page: Page) -> bool:
    row = page.rows[line.row]
    return (line.number or 0) <= 1 or row.after_blank or row.at > last.row + 1


def _downward(run: list[Line]) -> list[Line]:
    """Columns are read in the order of their numbers; of two lines with one number, that on the left comes first."""
    beside = [(left, right) for left, right in pairwise(run) if left.row == right.row]
    if 2 * sum((right.number or 0) - (left.number or 0) > 1 for left, right in beside) < max(len(beside), 1):
        return run
    placed = [(line.number or 0, column, line) for row in by_row(run) for column, line in enumerate(row)]
    return [line for *_, line in sorted(placed, key=lambda each: each[:2])]


class _Splitter:
    """Walks through the words of a stretch, from one line number to the next."""

    def __init__(self, stretch: Stretch, page: Page, lexicon: Lexicon) -> None:
        self._stretch, self._page, self._lexicon = stretch, page, lexicon
        last = stretch.rows[-1].at
        wrapped = [row for row in page.rows[last + 1 : last + 4] if row.is_text]  # the last line may go on there
        self._words = words = tuple(word for row in (*stretch.rows, *wrapped) for word in row.words)
        self._row_ends = [*(at for at, word in enumerate(words) if word.gap is Gap.ROW), len(words)]
        self._numbers: dict[int, LineNumber] = {}
        at = 0
        for row in stretch.rows:
            own = row.words[:1] if stretch.layout is PageLayout.ROWS else countable(row.words)
            self._numbers |= {at + place: word.number for place, word in enumerate(own) if word.number}
            at += len(row.words)
        self._places = list(self._numbers)
        self._due: set[int] = set()
        self._is_cells = stretch.layout is PageLayout.CELLS

    def __iter__(self) -> Iterator[Line]:
        at: int | None = self._words.index(self._stretch.first)
        while at is not None:
            self._due.discard(self._numbers[at].value)
            self._due.add(self._numbers[at].value + 1)
            following = self._next(at)
            yield self._line(at, len(self._words) if following is None else following)
            at = following

    def _start(self, at: int) -> int:
        """Where the words of the line start, after its number and any sign between."""
        sign = self._words[at + 1 : at + 2]
        return at + 1 + bool(sign and fold(sign[0].text) == self._stretch.separator and sign[0].gap is not Gap.ROW)

    def _row_end(self, at: int) -> int:
        return self._row_ends[bisect_right(self._row_ends, at, hi=len(self._row_ends) - 1)]

    def _later(self, at: int) -> Iterator[int]:
        return (self._places[index] for index in range(bisect_right(self._places, at), len(self._places)))

    def _next(self, at: int) -> int | None:
        start, row_end = self._start(at), self._row_end(at)
        near = self._places[bisect_right(self._places, at) : bisect_right(self._places, at + _LONGEST_LINE)]
        due = [place for place in near if self._is_due(place)]
        end = row_end
        if (near and near[0] < row_end) or (due and due != [row_end]) or row_end == start:
            end = self._end(at, start, due)
            if end in due and not self._is_page_number(end):
                return end
        return next((place for place in self._later(max(end - 1, at)) if self._is_number(place, at, end)), None)

    def _end(self, at: int, start: int, due: list[int]) -> int:
        """Where the line ends: at the last place where the next number is due and the words before are whole."""
        number, following = self._numbers[at], self._numbers.get(start)
        if following and start in due and number.mark != self._stretch.style.mark:
            return start
        row_end, words = self._row_end(at), self._words[start : start + _LONGEST_LINE]
        last = self._places[bisect_right(self._places, row_end - 1) - 1]  # the row's last number
        is_in_a_remark = len(before_remark(words)) < min(len(words), last - start)
        is_open_text = any(_OPEN_TEXT.search(word.text) for word in words[:2])
        ends = sorted(due if is_in_a_remark else {*due, row_end}, reverse=not is_open_text)
        if end := next((end for end in ends if self._is_line(start, end)), 0):
            may_be_half = end in due and all(word.text.isdigit() for word in self._words[start:end])  # its keycodes
            return max(end, self._end_of_pair(start)) if may_be_half else end
        is_blank = not number.value and following is not None and following.is_styled  # line 00 of a printed form
        return start + (0 if is_blank else self._length(start))

    def _end_of_pair(self, start: int) -> int:
        """Where keycodes and a name that agree end, if they stand there."""
        line = self._read(start, self._row_end(start))
        return start + line.length if line.agrees and line.codes[1:] else 0

    def _read(self, start: int, end: int) -> Line:
        return self._lexicon.read(Line(self._words[start : min(end, start + _LONGEST_LINE)]))

    def _is_line(self, start: int, end: int) -> bool:
        """A marked remark ends with its row."""
        words = before_remark(self._words[start : min(end, start + _LONGEST_LINE + 1)])
        is_all = len(words) == end - start or (end <= self._row_end(start) and len(words) <= _LONGEST_LINE)
        return is_all and self._lexicon.is_line(words)

    def _length(self, start: int) -> int:
        """The words of the instruction that starts there, without any remark."""
        return self._read(start, len(self._words) if self._is_cells else self._row_end(start - 1)).length

    def _is_due(self, place: int) -> bool:
        number = self._numbers[place]
        is_joined = number.mark in (".", "-") and self._numbers.get(place + 1, number).value == number.value + 1
        is_alike = number.is_written_like(self._stretch.style) or is_joined  # `24.` is line 24 and its decimal point
        return number.value in self._due and is_alike and not is_note(self._words[place : place + 2])

    def _is_page_number(self, place: int) -> bool:
        """A plain number with a row to itself, where the count does not need it."""
        is_alone = self._words[place].gap is Gap.ROW and self._row_end(place) == place + 1
        if not is_alone or self._is_cells or self._numbers[place].is_styled:
            return False
        return not self._is_due(place) or self._numbers.get(place + 1) == self._numbers[place]

    def _is_number(self, place: int, last: int, end: int) -> bool:
        """Whether the next line starts here. The `last` one's instruction stops at `end`."""
        word, number = self._words[place], self._numbers[place]
        if self._is_page_number(place) or is_note(self._words[place : place + 2]):
            return False
        if not (number.is_written_like(self._stretch.style) or self._is_due(place)):  # a slip, on the very next row
            is_next = place == end and word.gap is Gap.ROW and number.value in self._due
            return is_next and not self._page.rows[word.row].after_blank and self._opens_a_line(place)
        if number.value in self._due:
            return number.is_styled or self._is_followed(place) or not self._is_in_prose(place, last, end)
        if word.gap is Gap.ROW and not self._is_cells:
            return self._starts_a_row(place, last)
        return self._starts_a_column(place, last, end)

    def _is_in_prose(self, place: int, last: int, end: int) -> bool:
        if self._words[place].gap is not Gap.ROW and place > end:
            return not self._opens_a_line(place)
        return self._is_apart(place, last) and (self._is_end(last) or is_sentence(self._rest_of_row(place)))

    def _rest_of_row(self, place: int) -> Words:
        return self._words[self._start(place) : self._row_end(place)]

    def _starts_a_column(self, place: int, last: int, end: int) -> bool:
        """Whether a number inside a row starts a line, though it is not the next: a column's first, or after a gap."""
        number, is_higher = self._numbers[place], self._numbers[place] > self._numbers[last]
        is_in_a_remark = place > end and (self._words[place].gap < Gap.COLUMN or not is_higher)
        if is_in_a_remark and not number.mark:
            return False
        return self._opens_a_line(place) or (place == end and number.is_styled and is_higher)

    def _starts_a_row(self, place: int, last: int) -> bool:
        """Whether a row is a line of the listing, though its number is not the next."""
        number = self._numbers[place]
        if self._is_followed(place) or (number.is_styled and not self._is_apart(place, last)):
            return True
        is_close = number.value - self._numbers[last].value <= _MOST_LOST + 1 and not self._is_end(last)
        is_likely = number.is_styled or is_close or not self._is_apart(place, last)
        words = self._rest_of_row(place)
        return is_likely and (self._opens_a_line(place) or (number.is_styled and bool(words) and is_faulty_line(words)))

    def _is_apart(self, place: int, last: int) -> bool:
        rows = self._page.rows[self._words[last].row + 1 : self._words[place].row + 1]
        if any(not row.words or (row.is_text and is_prose(row.words)) for row in rows[:-1]):
            return True
        is_double_spaced = self._page.rows[self._words[last].row].after_blank and last > self._places[0]
        return any(row.after_blank for row in rows) and not is_double_spaced

    def _is_end(self, at: int) -> bool:
        return text_of(self._words[self._start(at) : self._start(at) + 1]).strip(".").upper() == "END"

    def _opens_a_line(self, place: int) -> bool:
        return self._length(self._start(place)) > 0

    def _is_followed(self, place: int) -> bool:
        """Whether the next row that starts with a number starts with the next."""
        starts = (self._numbers[each].value for each in self._later(place) if self._words[each].gap is Gap.ROW)
        return next(starts, None) == self._numbers[place].value + 1

    def _line(self, at: int, end: int) -> Line:
        anchor, start, row_end = self._words[at], self._start(at), min(self._row_end(at), end)
        words = self._words[start:row_end]
        if not words and (mark := self._numbers[at].mark) != self._stretch.style.mark:  # `03.` is the decimal point
            return Line((anchor._replace(text=mark, start=anchor.end - 1, number=None),), anchor)
        if row_end < end and before_remark(words) == words:
            words = self._unwrapped(start, row_end, end) or words
        return Line(words, anchor)

    def _unwrapped(self, start: int, row_end: int, end: int) -> Words:
        """The line with the rows below it, if they complete it or add its other column."""
        ends = [each for each in self._row_ends[bisect_right(self._row_ends, row_end) :][:6] if each < end] + [end]
        is_whole = self._lexicon.is_line(self._words[start:row_end])
        is_run_on = self._stretch.layout is PageLayout.FLOWING and self._words[end - 1].gap is not Gap.ROW
        for last in reversed(ends):
            if last - start > _LONGEST_LINE or not self._is_line(start, last):
                continue
            if not is_whole or self._is_cells or self._read(start, last).agrees or (is_run_on and last == end):
                words = self._words[start:last]
                return tuple(word._replace(gap=Gap.SPACE) if word.gap is Gap.ROW else word for word in words)
        return self._words[start : ends[0]] if self._is_cells and start == row_end else ()


def _name_first(stretch: Stretch, lexicon: Lexicon) -> Iterator[Line]:
    """The handbooks' Keystrokes and Display, which may stand twice across the page."""
    due = {stretch.style.value}
    for row in stretch.rows:
        words, start = row.words, 0
        places = [at for at in range(len(before_remark(words))) if _is_displayed(words, at, stretch, due)]
        for at, following in pairwise([*places, len(words)]):
            after = words[at + 1 : following]
            after = after[fold(text_of(after[:1])) == stretch.separator :]
            count = max((n for n in range(1, 5) if lexicon.is_keycodes(after[:n])), default=0)
            shown = after if following == len(words) else after[:count]
            name = _keystrokes(words[start:at], lexicon) if shown else ()  # keys that show the top store no line
            yield Line((*name, *(word._replace(gap=Gap.COLUMN) for word in shown[:1]), *shown[1:]), words[at])
            start = following - len(after) + len(shown)


def _is_displayed(words: Words, at: int, stretch: Stretch, due: set[int]) -> bool:
    number = words[at].number
    if not number or not number.is_written_like(stretch.style):
        return False
    after = text_of(words[at + 1 : at + 2])
    is_marked = number.mark == "-" or (len(number.digits) == 3 and not number.mark) or fold(after) == "-"
    is_shown = after[:1].isdigit() or after in ("u", "-", *"AbCdEF" * (number.mark == "-")) or not number.value
    if is_shown and (is_marked or (number.value in due and not _is_operand(words, at))):
        due.discard(number.value)
        due.add(number.value + 1)
        return True
    return False


def _is_operand(words: Words, at: int) -> bool:
    return len(words) > at + 2 and words[at + 1].text == words[at].text and words[at].gap is Gap.SPACE


def _keystrokes(words: Words, lexicon: Lexicon) -> Sequence[PageWord]:
    """The column to the left may hold keys that store no line."""
    return words if not words or lexicon.is_line(words) else fields(words)[-1]
