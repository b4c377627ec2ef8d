"""A whole listing as one machine reads it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from rpnkit.listing.decode import Form, Line, form_of, read
from rpnkit.listing.packed import between_semicolons, is_in_brackets, is_set_apart, several
from rpnkit.listing.page import Gap, Role, Words, text_of
from rpnkit.listing.prose import is_wordy
from rpnkit.listing.vocabulary import Vocabulary
from rpnkit.program import Instruction
from rpnkit.target.machine import Machine

_MOST_STEPS = 6  # of one instruction: INV DSZ IND 05 IND 06


@dataclass
class Transcript:
    vocabulary: Vocabulary
    form: Form
    lines: list[Line]

    @property
    def machine(self) -> Machine:
        return self.vocabulary.machine

    @property
    def instructions(self) -> list[Instruction]:
        return [each for line in self.lines for each in line.reading]

    @cached_property
    def troubles(self) -> int:
        """The lines that are not plainly the machine's."""
        lines = [line for line in self.lines if line.body and (line.number != 0 or line.reading)]
        lines = lines[:-1] if lines[1:] and text_of(lines[-1].words) == "END" else lines  # it may only close the page
        if self.form is Form.NAMES and all(line.is_weak for line in lines) and len(lines) > 1:
            return len(lines)
        crowded = (
            line.codes[1:] and line.number is not None and after.number == line.number + 1
            for line, after in pairwise(lines)
        )
        return sum(map(_is_troubled, lines)) + (sum(map(bool, crowded)) if self.vocabulary.numbers_steps else 0)


def transcribe(lines: Sequence[Line], vocabulary: Vocabulary, has_prose: bool) -> Transcript:
    form = form_of(lines, vocabulary)
    if form is Form.NAMES and vocabulary.numbers_steps and has_prose:
        lines = list(_joined(lines, vocabulary))
    lines = [read(line, form, vocabulary) for line in lines]
    may_be_packed = form is Form.NAMES and not all(line.anchor for line in lines)
    return Transcript(vocabulary, form, list(_unpacked(lines, vocabulary, has_prose)) if may_be_packed else lines)


def _is_troubled(line: Line) -> bool:
    remark = line.unmarked_remark
    is_doubtful = bool(remark) and not line.agrees and not is_wordy(remark)
    return not line.is_sound or (is_doubtful and (line.is_weak or remark[0].gap < Gap.COLUMN))


def _unpacked(lines: list[Line], vocabulary: Vocabulary, has_prose: bool) -> Iterator[Line]:
    """A row without a number gives several lines, if the listing is written so. If only part of it reads, none does."""
    has_steps = vocabulary.numbers_steps
    has_semicolons = has_prose and any(between_semicolons(line.words, vocabulary, 3) for line in lines if line.rest)
    tiled = [_as_several(line, vocabulary, has_semicolons) for line in lines]
    takes_apart, takes_together = _packing(lines, tiled, has_prose)
    for line, parts in zip(lines, tiled, strict=True):
        is_allowed = has_steps or len(parts) == 1 or has_semicolons or is_in_brackets(parts)
        if parts and (is_allowed or (takes_apart if is_set_apart(parts) else takes_together)):
            yield from parts
        elif line.anchor or not line.reading:
            yield line
        else:
            is_half = has_steps and not lines[0].anchor and not vocabulary.instruction(text_of(line.name))
            yield Line(line.words) if is_half or _has_more_keys(line, has_steps or takes_apart) else line


def _has_more_keys(line: Line, is_packed: bool) -> bool:
    remark = line.unmarked_remark
    return bool(remark) and (remark[0].role is Role.KEY or (is_packed and not is_wordy(line.rest[:2])))


def _as_several(line: Line, vocabulary: Vocabulary, has_semicolons: bool) -> list[Line]:
    if line.anchor:
        return []
    is_one = line.named and not line.rest and len(line.words) == 1 and not vocabulary.numbers_steps
    return [line] if is_one else several(line.words, vocabulary, has_semicolons)


def _packing(lines: list[Line], tiled: list[list[Line]], has_prose: bool) -> tuple[bool, bool]:
    """Whether rows hold several instructions with wide gaps between them, and whether with single spaces.

    On an RPN machine, a few such rows among many of one instruction hold a typo or a remark: STO 1 2.
    """
    packed = [parts for parts in tiled if len(parts) > 1]
    apart = sum(map(is_set_apart, packed))
    rows = [(line, parts) for line, parts in zip(lines, tiled, strict=True) if not line.anchor]
    remarks = sum(bool(line.unmarked_remark) and not parts for line, parts in rows)
    is_printed = any(line.style and line.style.marks_a_label for line in lines)
    takes_apart = is_printed or (3 * apart >= len(rows) and apart >= remarks)
    return takes_apart, has_prose and 2 * (len(packed) - apart) > len(rows)


def _joined(lines: Sequence[Line], vocabulary: Vocabulary) -> Iterator[Line]:
    """Where each keystroke has a row and no number, an instruction goes on in the rows below it."""
    at = 0
    while at < len(lines):
        line, end = lines[at], at + 1
        if not line.anchor and len(line.words) == 1 and not vocabulary.instruction(line.words[0].text):
            words: Words = line.words
            for last, below in enumerate(lines[at + 1 : at + _MOST_STEPS], at + 2):
                if below.anchor or len(below.words) != 1:
                    break
                words += (below.words[0]._replace(gap=Gap.SPACE),)
                if vocabulary.instruction(text_of(words)):
                    line, end = Line(words), last
        yield line
        at = end
