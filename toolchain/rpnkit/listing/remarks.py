"""Decides whether the words after an instruction are a remark. If they could be program, the line is in doubt."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from rpnkit.diagnostics import Diagnostic, quoted
from rpnkit.listing.damage import COPY_AGAIN, NUMBER_THEM, in_unknown_order, uncounted_numbers
from rpnkit.listing.decode import Form, Line, read
from rpnkit.listing.packed import culprit
from rpnkit.listing.page import Gap, Page, PageWord, Words, first_field, text_of
from rpnkit.listing.prose import is_faulty_line, is_note, is_wordy
from rpnkit.listing.transcript import Transcript
from rpnkit.machines.suggest import explain
from rpnkit.ops import Shape
from rpnkit.target.spelling import fold

_MARKED = re.compile(r"\(.*\)$|\(\w\w|\[.*\]$|(?:[-=*%!:'→←]+>?|<-+|/\*|\.\.\.) ?\w\w")
# A test, an exchange or a power, which is not the x that multiplies; a function with its modifier after it.
_GOES_ON = re.compile(r"x\n(?:[=<>!#≠≤≥↔].*|[y02ti]\??|\(i\))|10\nx|.*\n(?:inv|hyp|arc|ind|\^?-1)", re.IGNORECASE)
_OPEN_TEXT = re.compile(r"\^T|ᵀ|'[^']*$")
_MARK_IT = "if the rest is a remark, put ; before it"


def doubts(transcript: Transcript, lines: Sequence[Line], page: Page) -> Iterator[Diagnostic]:
    remarks = _Remarks(transcript, lines, page)
    if doubt := remarks.unnumbered_column() or in_unknown_order(lines, page) or uncounted_numbers(lines, page):
        yield doubt
        return
    yield from filter(None, map(remarks.doubt, (line for line in lines if line.reading and line.rest)))


class _Remarks:
    def __init__(self, transcript: Transcript, lines: Sequence[Line], page: Page) -> None:
        self._vocabulary, self._form, self._page, self._count = transcript.vocabulary, transcript.form, page, len(lines)
        self._remarked = [line for line in lines if line.reading and line.unmarked_remark]
        self._numbers = {line.number for line in lines if line.number is not None}
        self._is_lower_case = not any(text_of(line.name).isupper() for line in lines)
        self._last = lines[-1] if lines else None
        # The columns in which the page has its remarks, going by those that can be nothing else.
        sure = [line for line in self._remarked if not line.is_weak and not self._instruction(line)]
        self._columns = Counter(self._column(line.rest[0]) for line in sure if line.rest[0].gap >= Gap.COLUMN)
        self._sure = set(map(id, sure))
        self._wordy = sum(is_wordy(line.unmarked_remark) for line in self._remarked)

    def unnumbered_column(self) -> Diagnostic | None:
        """Some tables number only their rows, and nothing in the text says how the other columns follow."""
        hidden = [
            line for line in self._remarked if line.rest[0].gap >= Gap.COLUMN and len(self._instruction(line)) > 2
        ]
        if len(hidden) < max(2, self._count / 4):
            return None
        message = "the instructions to the right have no line numbers, so their order is unknown"
        return Diagnostic("error", message, self._page.span(hidden[0].unmarked_remark), NUMBER_THEM)

    def doubt(self, line: Line) -> Diagnostic | None:
        if further := self._further_line(line):
            message = "this looks like a further line of the program, which is faulty or follows missing lines"
            fix = f"{COPY_AGAIN}; if it is a remark, put ; before it"
            return Diagnostic("error", message, self._page.span(further), fix)
        if not line.unmarked_remark or self._is_remark(line):
            return None
        words = (*line.words[: line.length], *first_field(line.rest))
        words = words if line.anchor else culprit(line.words, self._vocabulary) or words
        if self._vocabulary.name(text := text_of(words)):
            cause, fix = f"{quoted(text)} may have lost a sign between its parts", "write the instruction in one piece"
        else:
            cause, fix = explain(text, self._vocabulary.machine)
        if "remark" not in fix:
            fix = f"{fix}; {_MARK_IT}" if fix else _MARK_IT
        return Diagnostic("error", cause, self._page.span(words), fix)

    def _is_remark(self, line: Line) -> bool:
        remark, name = line.unmarked_remark, text_of(line.name)
        if line.name and line.codes:  # the keycodes show where the instruction ends
            is_operand = self._vocabulary.numbers_steps and remark[0].gap is Gap.SPACE and remark[0].text.isdigit()
            return not (is_operand and self._vocabulary.instruction(f"{name} {remark[0].text}"))
        has_keycodes = any(self._vocabulary.is_code(word.text) and word.gap >= Gap.COLUMN for word in remark[1:])
        if self._form is Form.NAMES_THEN_CODES and not line.codes and has_keycodes:  # the name goes on up to them
            return False
        if _GOES_ON.fullmatch(fold(f"{name}\n{text_of(first_field(remark))}")):
            return False
        if is_note(remark) or _MARKED.match(fold(text_of(remark))):
            return True
        is_language = (is_wordy(remark) and not self._instruction(line)) or "=" in text_of(first_field(remark))[1:-1]
        if remark[0].gap >= Gap.COLUMN:
            return is_language or self._stands_as_a_remark(line)
        return is_language and self._may_follow_at_once(line)

    def _stands_as_a_remark(self, line: Line) -> bool:
        """For a stack diagram or a formula, in a column of its own."""
        remark, is_sure = line.unmarked_remark, id(line) in self._sure
        field = text_of(first_field(remark))
        is_echo = len(field) > 1 and self._vocabulary.instruction(field) == line.reading
        is_formula = is_sure and any(map(str.isalpha, field)) and not is_faulty_line(remark)
        return self._columns[self._column(remark[0])] > is_sure or is_echo or is_formula

    def _may_follow_at_once(self, line: Line) -> bool:
        """After a single space, words are a remark only where the page has lost its columns, or if they are many."""
        if not line.anchor or _OPEN_TEXT.search(text_of(line.name)):  # text without quotes runs to the end
            return False
        is_example = line is self._last and self._page.rows[line.row].after_blank and line.place.text[0] != "0"
        if self._vocabulary.instruction(text_of(line.unmarked_remark)) not in ((), line.reading):
            return False
        is_sentence = not line.is_weak and len(line.unmarked_remark) > (1 if line is self._last else 2)
        return ((self._wordy > 1 or is_sentence) and not is_example) or line.has_shape(Shape.END)

    def _column(self, word: PageWord) -> int:
        """Tabs and the cells of a table make a column wherever they end."""
        return -1 if word.gap is Gap.CELL else word.start

    def _instruction(self, line: Line) -> str:
        """The first column of the remark, if it is another instruction, written as the listing writes them."""
        field = first_field(line.rest) if self._form is Form.NAMES else line.unmarked_remark
        other, text = read(Line(field), self._form, self._vocabulary), text_of(field)
        is_word = text.isalpha() and not text.isupper() and not self._is_lower_case
        is_other = other.is_sound and other.reading != line.reading and not (other.rest and self._form is Form.NAMES)
        is_figure = self._form is not Form.NAMES and not other.agrees and (other.rest or not other.codes)
        is_telling = other.codes or not other.is_weak or len(text) < 3
        return text if is_other and is_telling and not (is_word or is_figure) else ""

    def _further_line(self, line: Line) -> Words:
        """A column or the rest of a run-on text must never pass for a remark, however faulty it is."""
        remark, style = line.rest, line.style
        if not style:
            number = remark[0].number
            return remark if number and number.is_padded and (number.mark or number.digits[2:]) else ()
        for at, number in enumerate(word.number for word in remark[:-1]):
            if number and number.is_written_like(style) and _stands_out(line, at):
                is_free = number.value not in self._numbers or number.value == line.number
                if is_free and self._is_a_line(number.value, remark[at:]):
                    return remark[at:]
        return ()

    def _is_a_line(self, number: int, words: Words) -> bool:
        after = first_field(words[1:])
        other = read(Line(after), self._form, self._vocabulary)
        is_next = number - 1 in self._numbers and number not in self._numbers and not is_wordy(after)
        is_instruction = other.is_sound and not other.is_weak and not is_wordy(other.unmarked_remark)
        return (is_next or is_instruction) and not is_note(words)


def _stands_out(line: Line, at: int) -> bool:
    """Whether a number in the rest of the line is placed as a line number could be."""
    word = line.rest[at]
    if word.gap >= Gap.COLUMN:
        return True
    if at < len(line.unmarked_remark):
        return not at or word.text[0] == "0" or bool(line.style and line.style.mark)
    before = line.rest[at - 1]
    return before.text == ";" and not (before.gap or word.gap)  # it parts two cells
