"""The second stage: where the page has numbered lines, and how they are laid out. Only numbers and columns decide."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from rpnkit.listing.page import Gap, LineNumber, Page, PageWord, Row, Words, before_remark
from rpnkit.listing.prose import is_note
from rpnkit.target.spelling import fold

_SEPARATORS = ("-", ":", ".", ",", ")", "=", "*", "♦")
_TAKES_A_NUMBER = re.compile(
    r"(?:STO?|RCL?|GTO|GSB|XEQ|SBR|LBL|SUM|PRD|EXC|OP|PGM|[SC]F|F[SC]\?C?|IND|ISG|DS[EZ]|VIEW|A?STO|ARCL|X<>)[-+*/]?",
    re.IGNORECASE,
)
_KEYCODE = re.compile(r"[\d,.]+|u")
_DISPLAYED = re.compile(r"[\d,.]+|[uA-Fbd]")  # with the letters of hexadecimal keys
_MOST_ROWS_BETWEEN = 10  # two numbered ones: a form may number every tenth line
_FARTHEST = 200  # words from a line number to the next few, in columns that have lost their line ends
_NEAREST = 8  # words, where the numbers are plain
_SAMPLE = 12  # rows that show whether numbers count
_LONGEST_STRIDE = 4  # from one line number to the next, over the steps of an instruction or a few lost lines


class PageLayout(Enum):
    ROWS = auto()  # every line has a row, and starts it with its number
    FLOWING = auto()  # in columns, or run on
    CELLS = auto()  # a table that has come apart, with a row for each cell
    NAME_FIRST = auto()  # a handbook's keystrokes, and then its display


class Stretch(NamedTuple):
    """Rows whose numbers count on from the `first`."""

    rows: Sequence[Row]
    first: PageWord
    style: LineNumber
    layout: PageLayout
    separator: str  # the sign that stands between the numbers and their lines, if any


def stretches(page: Page) -> Iterator[Stretch]:
    rows = [row for row in page.rows if row.is_text]
    at = free = 0
    reached: list[LineNumber] = []  # the highest number of each stretch so far
    while at < len(rows):
        above = rows[max(free, at - 3) : at]
        if not (first := _opening(rows[at : at + _SAMPLE], above, reached[-3:])) or not first.number:
            at += 1
            continue
        length, counted = _follow(rows, at, first, first.number)
        own = rows[at : at + length]
        yield Stretch(own, first, first.number, _layout(own, counted, first.number), _separator(own, counted))
        reached.append(max(word.number for word in counted if word.number))
        at = free = at + length


def countable(words: Words) -> Words:
    """The words of a row that may be line numbers. In run-on text the count goes on behind a marked remark."""
    body = before_remark(words)
    numbers = [word.number for word in body if word.number] if len(body) < len(words) else []
    later = {word.number for word in words[len(body) :] if word.number} if numbers else set()

    def following(number: LineNumber, by: int) -> bool:
        return any(each.value == number.value + by and each.is_written_like(number) for each in later)

    values = {number.value for number in numbers}
    goes_on = (following(each, 1) and (following(each, 2) or each.value - 1 in values) for each in numbers[-3:])
    return words if any(goes_on) and len(body) > 1 and words[len(body)].gap <= Gap.SPACE else body


def _opening(rows: Sequence[Row], above: Sequence[Row], reached: Sequence[LineNumber]) -> PageWord | None:
    """The number in the first of the rows at which a count begins, or goes on."""
    words = before_remark(rows[0].words)
    has_display = any(word.number and _is_unmistakable(word.number) for word in words[1:2])
    if (number := words[0].number) and not is_note(words) and (_is_unmistakable(number) or not has_display):
        if _is_unmistakable(number) and (len(words) > 1 or number.is_padded):
            return words[0]
        goes_on = any(number.is_written_like(last) and 0 <= number.value - last.value <= 3 for last in reached)
        if len(words) > 1 and ((goes_on and number.value > 1) or _starts_rows(rows, above, number)):
            return words[0]
    return next((word for at, word in enumerate(words) if word.number and _runs_on(rows, at, word.number)), None)


def _is_unmistakable(number: LineNumber) -> bool:
    """As 001, 01- and 05* are. Two digits alone may be a keycode."""
    return number.marks_a_label or (number.is_padded and (len(number.digits) == 3 or number.mark in ("-", ":", ")")))


def _starts_rows(rows: Sequence[Row], above: Sequence[Row], number: LineNumber) -> bool:
    """Whether the numbers that start the rows here count up, more or less."""
    values = list(_starting_values(rows if number.is_styled else _close_together(rows), number))
    values = values[: next((at for at in range(2, len(values)) if values[at] <= 1 < values[at - 1]), None)]
    earlier = [] if rows[0].after_blank else list(_starting_values(above, number))
    has_keycodes = bool(_KEYCODE.fullmatch(rows[0].words[1].text))
    if number.value > 1 and not number.is_styled:  # keycodes and numbers to key in may rise by chance
        return len(values) >= (6 if earlier or has_keycodes else 3) and _count_steadily(values)
    if earlier:
        return _count(earlier + values) or (len(values) > 3 and _count(values))
    if len(values) == 1:
        return number.is_styled and (number.value == 1 or not has_keycodes)
    return _count(values) or (_rise(values) and (number.is_styled or 2 < len(values) > values[-1] / 3))


def _close_together(rows: Sequence[Row]) -> Sequence[Row]:
    """The rows up to where those that start with a number thin out."""
    starts = [at for at, row in enumerate(rows) if row.words[0].number]
    return rows[: next((a + 1 for a, b in pairwise(starts) if rows[b].at - rows[a].at > _LONGEST_STRIDE), None)]


def _count_steadily(values: Sequence[int]) -> bool:
    """By ones, or by tens as in BASIC."""
    steps = [after - before for before, after in pairwise(values)]
    return steps[0] > 0 and (4 * steps.count(1) >= 3 * len(steps) or {values[0], *steps} == {10})


def _starting_values(rows: Sequence[Row], style: LineNumber) -> Iterator[int]:
    numbers = (row.words[0].number for row in rows if len(row.words) > 1 and not is_note(row.words))
    return (number.value for number in numbers if number and number.is_written_like(style))


def _rise(values: Sequence[int]) -> bool:
    return all(before < after for before, after in pairwise(values))


def _count(values: Sequence[int]) -> bool:
    """Whether most are next to the one before, though a line may be lost, doubled or moved."""
    steps = [abs(after - before) for before, after in pairwise(values) if after != before]
    is_varied = len(set(values)) >= max(len(values) - 1 - len(values) // 4, 2)
    return is_varied and 3 * sum(step <= 2 for step in steps) >= 2 * len(steps) and 1 in steps


def _runs_on(rows: Sequence[Row], at: int, number: LineNumber) -> bool:
    """Whether the next numbers follow this one in the running text, with something between each two."""
    words = countable(rows[0].words[: at + _FARTHEST])
    is_alone = at == len(words) - 1
    is_register = at and (_is_operand(words, at) or (words[at - 1].text.isalpha() and is_note(words[at - 1 :])))
    if (at and is_alone) or is_register or is_note(words[at:]):
        return False
    following = [*words[at:], *(word for row in rows[1:] for word in before_remark(row.words[:_FARTHEST]))][:_FARTHEST]
    places = _counting_places(following, number, is_alone)
    between = [word.text for word in following[: places[-1] + 2]]
    if all(map(_KEYCODE.fullmatch, between)) and not _is_unmistakable(number):  # keycodes may count by chance
        return len(places) > _NEAREST and places[_NEAREST] <= _LONGEST_STRIDE * _NEAREST
    return len(places) >= _numbers_needed(number, between, is_alone)


def _numbers_needed(first: LineNumber, words: Sequence[str], is_alone: bool) -> int:
    """The plainer the first number, and the more its words look like a sentence, the longer the count must be."""
    if first.mark == "-" and first.is_padded and not is_alone and _KEYCODE.fullmatch(words[-1]) and len(words) > 1:
        return 1
    if first.is_styled:
        return 2 if first.value <= 1 or _is_unmistakable(first) else 4
    is_top = first.value <= 1 and (not is_alone or "LBL" in " ".join(words[1:3]).upper())
    return (4 if is_top else 6) + 2 * sum(len(text) > 5 and text[1:].islower() for text in words)


def _counting_places(words: Sequence[PageWord], first: LineNumber, start_rows: bool) -> list[int]:
    """Where the next numbers stand. Only a number that surely opens a listing may have them far apart."""
    reach = _FARTHEST if _is_unmistakable(first) or (first.is_styled and first.value <= 1) else _NEAREST
    places = [0]
    for place, word in enumerate(words):
        if len(places) >= _SAMPLE or place - places[-1] > reach:
            break
        if word.number and word.number.value == first.value + len(places) and word.number.is_written_like(first):
            is_empty = place == places[-1] + 1 and word.number.value > 1 and not _is_unmistakable(first)
            is_operand = len(first.digits) < 3 and _is_operand(words, place)
            if not (is_empty or is_operand) and (word.gap is Gap.ROW or not start_rows):
                places.append(place)
    return places


def _is_operand(words: Sequence[PageWord], at: int) -> bool:
    is_plain = words[at].text.isdigit() and words[at].gap < Gap.ROW
    return is_plain and bool(_TAKES_A_NUMBER.fullmatch(words[at - 1].text))


def _follow(rows: Sequence[Row], start: int, first: PageWord, style: LineNumber) -> tuple[int, list[PageWord]]:
    """How many rows the count runs over, and the numbers in them that may belong to it."""
    counted: list[PageWord] = []
    due, last = {style.value}, start
    is_cells = _is_in_cells(rows[start : start + _SAMPLE], style)
    for at in range(start, len(rows)):
        if at - last > _MOST_ROWS_BETWEEN + 1 or (at > start and _starts_anew(rows, at, style, due, is_cells)):
            break
        for word in countable(rows[at].words):
            number = word.number
            if not number or not number.is_written_like(style) or (at == start and word.start < first.start):
                continue
            if number.value in due or _is_unmistakable(number) or (word.gap is Gap.ROW and len(rows[at].words) > 1):
                counted.append(word)
                due.discard(number.value)
                due |= {number.value + 1, number.value + 2}
                last = at
    return last - start + 1, counted


def _is_in_cells(rows: Sequence[Row], style: LineNumber) -> bool:
    """Whether the first two numbers have a row to themselves, and more follows."""
    alone = [row.words[0].number.value for row in rows[:-1] if len(row.words) == 1 and row.words[0].number]
    return len(rows[0].words) == 1 and style.value + 1 in alone


def _starts_anew(rows: Sequence[Row], at: int, style: LineNumber, due: set[int], is_cells: bool) -> bool:
    """Whether another listing starts in this row. In wrapped text and in cells, 01 may be an operand or a keycode."""
    words = before_remark(rows[at].words)
    top = next((word for word in words[:_SAMPLE] if word.number and word.number.value <= 1), None)
    if not top or not top.number:
        return False
    goes_on = _carries_on([word for word in words if word is not top], style, max(due) - 1)
    if top.number.is_written_like(style):
        may_start = top is words[0] and max(due) > 3 and not (is_cells or goes_on)
    elif _is_unmistakable(top.number):
        may_start = not (goes_on and _is_unmistakable(style))
    else:
        may_start = (top.number.is_styled or top is words[0]) and not (is_cells or goes_on)
    return may_start and _opening(rows[at : at + _SAMPLE], (), ()) is top


def _carries_on(words: Sequence[PageWord], style: LineNumber, following: int) -> bool:
    own = (word for at, word in enumerate(words) if not (at and len(word.text) < 3 and _is_operand(words, at)))
    alike = ((word, word.number.value) for word in own if word.number and word.number.is_written_like(style))
    return any(word.gap is Gap.ROW or value == following for word, value in alike)


def _layout(rows: Sequence[Row], counted: Sequence[PageWord], style: LineNumber) -> PageLayout:
    if _is_in_cells(rows[:_SAMPLE], style):
        return PageLayout.CELLS
    inside = [word for word in counted if word.gap is not Gap.ROW]
    has_lead = counted[0].gap is not Gap.ROW or not style.value
    if has_lead and 2 * (len(counted) - len(inside)) < len(rows) and _have_names_before(rows, inside):
        return PageLayout.NAME_FIRST
    starts = {word.number.value for word in counted if word.number and word.gap is Gap.ROW}
    has_others = any(word.number and word.number.value not in starts for word in inside)
    is_flowing = counted[0].gap is not Gap.ROW or has_others
    return PageLayout.FLOWING if is_flowing or _has_columns(rows, starts, style) else PageLayout.ROWS


def _has_columns(rows: Sequence[Row], starts: set[int], style: LineNumber) -> bool:
    """Whether a number in the first rows carries on from one that starts a row, as the head of a column does."""
    numbers = (word.number for row in rows[:2] for word in before_remark(row.words)[2 - (style.value == 0) : -1])
    heads = {number.value for number in numbers if number and number.is_written_like(style)} - starts
    return any(head - stride in starts for head in heads for stride in range(1, _LONGEST_STRIDE + 1))


def _have_names_before(rows: Sequence[Row], numbers: Sequence[PageWord]) -> bool:
    """Whether keycodes follow the numbers, and the rows start with something else than a word such as Step."""
    leads = {row.words[0].text for row in rows if not (row.words[0].number and row.words[0].number.is_padded)}
    shows = _DISPLAYED if any(word.text.endswith("-") for word in numbers) else _KEYCODE
    shown = [after for after in _following(rows, numbers) if any(shows.fullmatch(word.text) for word in after)]
    is_few_to_a_row = max(Counter(word.row for word in numbers).values(), default=0) <= 3
    has_names = len(leads) > 1 or not min(leads, default="a").isalpha()
    return has_names and is_few_to_a_row and 3 * len(shown) > 2 * len(numbers)


def _following(rows: Sequence[Row], numbers: Sequence[PageWord]) -> Iterator[Sequence[PageWord]]:
    """The next two words in the row, after each of the numbers."""
    places = {(word.row, word.start) for word in numbers}
    for row in rows:
        words = before_remark(row.words)
        yield from (words[at + 1 : at + 3] for at, word in enumerate(words) if (word.row, word.start) in places)


def _separator(rows: Sequence[Row], counted: Sequence[PageWord]) -> str:
    """A sign after the number is punctuation if most lines have it (`018 - 30`), and else an instruction."""
    pairs = [[fold(word.text) for word in after] for after in _following(rows, counted) if len(after) == 2]
    for sign in _SEPARATORS:
        followers = [second for first, second in pairs if first == sign]
        is_operation = len(followers) > 1 and len(set(followers)) == 1 and followers[0] in ("41", "42", "30")
        if 5 * len(followers) > 3 * len(counted) and not is_operation:
            return sign
    return ""
