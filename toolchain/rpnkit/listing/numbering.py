"""Holds a listing to its line numbers: they must count from its first line to its last, with no gap and in order."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from rpnkit.diagnostics import Report, Span
from rpnkit.listing.damage import COPY_AGAIN, PAGE_NUMBER
from rpnkit.listing.decode import Line, by_row
from rpnkit.listing.page import Page, text_of
from rpnkit.listing.plain import Trust
from rpnkit.listing.prose import is_ellipsis, is_scrap, is_wordy
from rpnkit.listing.vocabulary import Vocabulary
from rpnkit.ops import Kind, Shape
from rpnkit.program import Instruction, Operand


class Numbering:
    def __init__(self, page: Page, vocabulary: Vocabulary, report: Report) -> None:
        self._page, self._vocabulary, self._report = page, vocabulary, report
        self._top = vocabulary.machine.first_line
        self._counts_rows = False  # whether a whole number, or a key with its operands, has just one line number
        self._has_slips = False

    def checked(self, lines: Sequence[Line]) -> list[Line]:
        """The lines of the program, without those that are only printed with it."""
        lines = self._without_blanks(lines)
        numbers = [line.number for line in lines]
        self._counts_rows = any(
            line.number is not None and after.number == line.number + 1 and not line.codes and self._size(line) > 1
            for line, after in pairwise(lines)
        )
        if len(numbers) > 2 and numbers == list(range(10, 10 * len(numbers) + 1, 10)):  # as in BASIC
            return self._with_jumps_moved(lines)
        counted, lines = self._without_strays(self._without_copies(lines))
        self._check_count(counted)
        return self._with_jumps_moved(lines)

    def _size(self, line: Line) -> int:
        return self._vocabulary.size(line.reading) or 1

    def _stride(self, line: Line) -> int:
        return 1 if self._counts_rows else self._size(line)

    def _span(self, line: Line) -> Span:
        return self._page.span([line.anchor] if line.anchor else line.body)

    def _without_blanks(self, lines: Sequence[Line]) -> list[Line]:
        """Line 0 is the top of memory, and a printed form has unused lines. A single one has lost its instruction."""

        def is_top(line: Line) -> bool:
            is_empty = not line.is_sound or line.unmarked_remark or text_of(line.words) == "00"
            return line.number == 0 < self._top and bool(is_empty) and not line.agrees

        kept = [line for line in lines if not is_top(line)]
        used = max((at + 1 for at, line in enumerate(kept) if line.words), default=0)
        return kept[:used] if len(kept) - used > 1 else kept

    def _without_copies(self, lines: list[Line]) -> list[Line]:
        """A line that stands twice with its number is one line, unless the next number is missing."""
        numbers = {line.number for line in lines}
        last = max(filter(None, numbers), default=0)
        seen: set[tuple[int | None, object]] = set()
        kept: list[Line] = []
        for line in lines:
            key = (line.number, line.reading or text_of(line.words))
            if key in seen and (self._size(line) > 1 or (line.number or 0) + 1 in numbers or line.number == last):
                self._has_slips |= kept[-1].row == line.row  # two listings side by side
                continue
            seen.update([key] if line.anchor else [])
            kept.append(line)
        return kept

    def _without_strays(self, lines: list[Line]) -> tuple[list[Line], list[Line]]:
        """The lines that the numbers count, and all that are taken. A line without a number must fill a gap."""
        counted: list[Line] = []
        taken: list[Line] = []
        groups = [list(group) for _, group in groupby(lines, key=lambda line: line.anchor is None)]
        is_sparse = sum(line.anchor is not None for line in lines) == 1
        for at, group in enumerate(groups):
            above = groups[at - 1][-1] if at else None
            following = groups[at + 1][0] if at + 1 < len(groups) else None
            if group[0].anchor or (above and self._fills_a_gap(above, group, following, is_sparse)):
                is_sparse |= not group[0].anchor
                counted += group
                taken += group
            else:
                taken += [line for row in by_row(group) if self._is_taken(row[0], above, following) for line in row]
        return counted, taken

    def _fills_a_gap(self, before: Line, group: list[Line], following: Line | None, is_sparse: bool) -> bool:
        if not following:
            return is_sparse or all(line.agrees for line in group) or group[0].has_shape(Shape.END)
        is_page_number = not is_sparse and not self._vocabulary.numbers_steps and _is_page_number(group)
        return (following.number or 0) > (before.number or 0) + self._stride(before) and not is_page_number

    def _is_taken(self, line: Line, above: Line | None, following: Line | None) -> bool:
        """For a line that the count has no place for."""
        if self._page.trust in (Trust.GIVEN, Trust.LANGUAGE) or is_ellipsis(line.words):  # source needs no numbers
            return True
        row = self._page.rows[line.row]
        is_caption = following is not None and line.has_shape(Shape.LABEL) and line.reading == following.reading
        # The 2 of x² may have dropped to a row of its own.
        may_be_raised = above and text_of(above.name) in ("x", "X") and not (above.agrees or row.after_blank)
        is_page_number = PAGE_NUMBER.fullmatch(row.text.strip()) and not may_be_raised
        is_text = not (line.reading or is_scrap(line.words)) or (
            (line.is_weak or not line.named) and is_wordy(line.words)
        )
        if is_caption or (above and following and (is_page_number or is_text)):
            return False
        complain = self._report.doubt if line.reading else self._report.error
        complain(
            "this line has no line number", self._span(line), "number it; if it is no instruction, put ; before it"
        )
        return bool(line.reading)

    def _check_count(self, lines: list[Line]) -> None:
        numbers = [line.number for line in lines]
        due = next((top for top in (0, 1) if [top] == numbers[:1] and (self._top or self._counts_rows)), self._top)
        slips: list[tuple[Line, str]] = []
        for at, (line, following) in enumerate(zip(lines, [*numbers[1:], None], strict=False)):
            number = due if line.number is None else line.number
            if number == due or (at and self._is_unsure(lines[at - 1])):
                pass
            elif number > due and due in numbers[at:]:
                self._break(line, -1, due)  # every line after it would be reported too
                return
            elif at and number == numbers[at - 1]:  # an added line (02, 02, 03), or a misprint (02, 02, 04)
                slips.append((line, f"two lines are numbered {line.place.text}"))
                number = due if following == due + self._stride(line) else number
            elif following != due + self._stride(line):
                self._break(line, number, due)
            elif at and _is_a_slip(number, due):
                slips.append((line, f"this is line {_as_written(due, line)}, but is numbered {line.place.text}"))
                number = due
            else:
                self._break(line, -1, due)
                number = due
            due = number + self._stride(line)
        self._tell_of_slips(slips, lines)

    def _is_unsure(self, line: Line) -> bool:
        """Nobody knows how many steps a line takes that cannot be read, and it has its own error."""
        return not line.reading and (self._vocabulary.numbers_steps or not line.anchor)

    def _break(self, line: Line, number: int, due: int) -> None:
        """Reports the lines that are missing before this number; or, if it is lower than is due, the order."""
        first, last = _as_written(due, line), _as_written(number - 1, line)
        self._has_slips = True
        if number < due:
            message, fix = f"this line is out of order: line {first} comes next", "put the lines in order"
        else:
            message = f"line {first} is missing" if first == last else f"lines {first} to {last} are missing"
            fix = COPY_AGAIN
        self._report.doubt(message, self._span(line), fix)

    def _tell_of_slips(self, slips: list[tuple[Line, str]], lines: list[Line]) -> None:
        """A slip or two are the author's. More are two versions, or two listings side by side."""
        is_flowing = len({line.row for line in lines}) < len(lines)
        for line, message in slips:
            is_extra = line is not lines[-1] and (line.number or 0) + 1 in (each.number for each in lines)
            may_be_miscut = is_flowing and (is_extra or not lines[0].place.text.startswith("0"))
            if self._has_slips or may_be_miscut or len(slips) > 1 + len(lines) // 50:
                self._report.doubt(message, self._span(line), "correct the number, or remove the line")
            else:
                self._report.warning(f"{message}; it is taken where it stands", self._span(line))
        self._has_slips |= bool(slips)

    def _with_jumps_moved(self, lines: list[Line]) -> list[Line]:
        """A jump to a line number means the listing's line, which the machine may number differently."""
        places: dict[int | None, int] = {}
        place = self._top
        for line in lines:
            places.setdefault(line.number, place)
            place += self._size(line)
        if all(number in (None, place) for number, place in places.items()):
            return lines
        if self._vocabulary.numbers_steps and not self._counts_rows:
            return lines
        return [self._moved(line, places) if any(map(_target, line.reading)) else line for line in lines]

    def _moved(self, line: Line, places: dict[int | None, int]) -> Line:
        reading, span = list(line.reading), self._page.span(line.name or line.codes)
        is_sure = not (self._has_slips or line.codes or 0 in places)
        for at, instruction in enumerate(reading):
            target = _target(instruction)
            if target and (place := places.get(target, 0)) != target:
                moved = replace(instruction, operand=Operand(Kind.LINE, place))
                if place and is_sure and self._vocabulary.machine.code.has(moved):
                    self._report.note(f"line {target:02} of the listing is the machine's line {place:02}", span)
                    reading[at] = moved
                else:
                    message = "the machine numbers these lines differently from the listing, so this jump may miss"
                    self._report.doubt(message, span, "number the lines as the machine does")
        return line._replace(named=tuple(reading), agrees=False, codes=())


def _target(instruction: Instruction) -> int:
    """The line that it jumps to; 0 if it is no such jump, or goes to the top."""
    operand = instruction.operand
    is_line = operand and operand.kind is Kind.LINE and not operand.indirect
    return operand.value if operand and is_line and isinstance(operand.value, int) else 0


def _is_page_number(lines: list[Line]) -> bool:
    return len(lines) == 1 and lines[0].is_weak and not lines[0].agrees and lines[0].words[0].number is not None


def _is_a_slip(number: int, due: int) -> bool:
    """Whether one digit is wrong, or two have changed places. Any other number is that of a line from elsewhere."""
    written, meant = (f"{each:04}" for each in (number, due))
    wrong_digits = sum(a != b for a, b in zip(written, meant, strict=True))
    return wrong_digits == 1 or sorted(written) == sorted(meant) or abs(number - due) == 1


def _as_written(number: int, like: Line) -> str:
    style = like.place.number
    return f"{number:0{len(style.digits) if style and style.is_padded else 2}}"
