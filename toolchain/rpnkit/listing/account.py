"""The last stage: every line of a listing becomes lines for the assembler, or an error."""

import re
from collections.abc import Iterator, Sequence

from rpnkit.diagnostics import Diagnostic, Report, Span, quoted
from rpnkit.listing import damage, remarks
from rpnkit.listing.decode import PAIRED, Form, Line
from rpnkit.listing.numbering import Numbering
from rpnkit.listing.packed import culprit
from rpnkit.listing.page import Page, Words, first_field, text_of
from rpnkit.listing.prose import is_ellipsis, is_keyed_only, is_wordy
from rpnkit.listing.transcript import Transcript
from rpnkit.listing.vocabulary import Reading, as_literal
from rpnkit.machines.suggest import explain, has_mnemonic
from rpnkit.ops import Shape
from rpnkit.program import SourceLine
from rpnkit.target.spelling import NUMBER, squeeze

_ONLY_IN_SOURCE = re.compile(r"[^\W\d]\w*:(?: |$)|-?0[xbod]\w+$")  # a named label, a numeral with its base
_LOST_IN_COPYING = ("->", "A", "SIGMA", "D")  # an arrow, a raised -1, a Greek letter


class Account:
    def __init__(self, transcript: Transcript, page: Page, report: Report) -> None:
        self._transcript, self._page, self._report = transcript, page, report
        self._vocabulary, self._machine, self._form = transcript.vocabulary, transcript.machine, transcript.form
        self._is_numbered = any(line.anchor for line in transcript.lines)

    def source_lines(self) -> list[tuple[int, SourceLine]]:
        """Each with the index of its row."""
        lines = [line for line in self._transcript.lines if not self._is_keyed_only(line)]
        if self._is_numbered:
            lines = Numbering(self._page, self._vocabulary, self._report).checked(self._without_closing_word(lines))
        lines = [self._for_the_language(line) for line in lines]
        for doubt in self._doubts(lines):
            self._report.doubt(doubt.message, doubt.span, doubt.fix)
        found = [(line.row, each) for line in lines for each in self._source_lines(line)]
        is_stepwise = self._is_numbered or self._form is not Form.NAMES
        if self._vocabulary.numbers_steps and is_stepwise and all(each.instruction for _, each in found):
            return list(self._gathered(found))
        return found

    def _is_keyed_only(self, line: Line) -> bool:
        return self._form in PAIRED and not (line.anchor or line.coded) and is_keyed_only(line.words)

    def _without_closing_word(self, lines: list[Line]) -> list[Line]:
        """Some authors close any listing with END, as on an HP-41. It is no line if nothing runs into it."""
        last, is_shut_off = lines[-1], lines[1:] and lines[-2].has_shape(Shape.JUMP, Shape.RETURN, Shape.STOP)
        if last.reading or not is_shut_off or text_of(last.body).strip(".").upper() != "END":
            return lines
        message = f"the {self._machine.title} has no END, so this line only closes the listing"
        self._report.note(message, self._page.span(last.words))
        return lines[:-1]

    def _doubts(self, lines: Sequence[Line]) -> Iterator[Diagnostic]:
        page = self._page
        yield from remarks.doubts(self._transcript, lines, page)
        yield from damage.unclear_names(
            [each for each in lines if each.anchor or page.has_prose], self._vocabulary, page
        )
        if self._form in PAIRED:
            yield from damage.wrapped_pairs(lines, page)
        if page.has_prose and not self._is_numbered:
            yield from damage.page_numbers(lines, page)
            yield from damage.quoted_cells(lines, page)
            if not self._machine.behaviour:
                yield from damage.ornaments(lines, page)

    def _for_the_language(self, line: Line) -> Line:
        """In a source, a remark must be marked. The language says so, or knows a meaning for the line."""
        is_source = not self._page.has_prose and not line.anchor and not line.agrees
        return Line(line.words) if is_source and line.unmarked_remark else line

    def _source_lines(self, line: Line) -> Iterator[SourceLine]:
        text = text_of(line.name or line.codes)
        span = self._page.span(line.name or line.codes or line.body or [line.place])
        if not line.reading:
            yield from self._refused(line, span)
        elif self._is_literal(line):
            literal = text if damage.THOUSANDS.fullmatch(text) and not self._page.has_prose else as_literal(text)
            yield SourceLine(literal, span, line.remark)
        else:
            reading = self._settled(line)
            comment = line.remark or (text if reading[0].op.name.startswith("XROM") and "," not in text else "")
            for place, instruction in enumerate(reading):
                yield SourceLine(text, span, "" if place else comment, instruction)

    def _is_literal(self, line: Line) -> bool:
        """Whether it is a whole number, which the language keeps from running into its neighbours."""
        text = text_of(line.name)
        is_keys = self._vocabulary.numbers_steps and self._page.has_prose and text.replace(".", "").isdigit()
        is_number = len(line.reading) > 1 or bool(damage.THOUSANDS.fullmatch(text))
        return is_number and not (self._is_numbered or line.codes or is_keys)

    def _settled(self, line: Line) -> Reading:
        """The name is trusted over the keycodes, as a wrong digit is the commoner misprint."""
        if line.is_sound:
            return line.reading
        name, codes, spell = text_of(line.name), text_of(line.codes), self._vocabulary.spell
        span = self._page.span(line.name + line.codes)
        if not line.named:
            message = f"{quoted(name)} is no instruction of the {self._machine.title}"
            may_be_prose = not line.anchor and is_wordy(line.name) and (len(line.name) > 1 or name.istitle())
            if may_be_prose or any(word.number for word in line.unmarked_remark):  # or those may be the keycodes
                self._report.doubt(message, span, "correct the name; if the row is no line, put ; before it")
            self._report.warning(f"{message}; the keycodes {codes} are used, which are {spell(line.coded)}", span)
            return line.coded
        meant = f"{spell(line.named)} is {self._vocabulary.spell_codes(line.named)}"
        if not line.coded:
            self._report.warning(f"the keycodes {codes} are no instruction, and {meant}; the name is used", span)
            return line.named
        by_codes = self._codes_decide(line, span)
        message = f"the keycodes {codes} are {spell(line.coded)}, but {meant}"
        used = "the keycodes are" if by_codes else "the name is"
        self._report.warning(f"{message}; {used} used", span, "correct whichever is misprinted")
        return line.coded if by_codes else line.named

    def _codes_decide(self, line: Line, span: Span) -> bool:
        """Programs that write keycodes in braces or step by step load only those. And a name may have lost a part."""
        named, coded = (squeeze(self._vocabulary.spell(reading)) for reading in (line.named, line.coded))
        written = squeeze(re.sub("^[fgh] ", "", text_of(line.name)))
        is_operand = written.isdigit() and coded.endswith(written)
        is_remnant = written in ("X", "XBAR", "R", "E", "10", re.sub(r"[^\w.()]", "", coded))
        is_half = (is_operand or is_remnant) and not coded.isdigit()
        is_loaded = "{" in span.text[: line.codes[0].start] or self._vocabulary.numbers_steps
        return is_loaded or is_half or coded in (named, *(lost + named for lost in _LOST_IN_COPYING))

    def _refused(self, line: Line, span: Span) -> Iterator[SourceLine]:
        words = line.body
        faulty = () if line.anchor else culprit(line.words, self._vocabulary)
        is_source = not self._page.has_prose or _ONLY_IN_SOURCE.match(text_of(words))
        if is_source and not (line.anchor or faulty) and self._form is Form.NAMES:
            whole = self._page.whole(self._page.rows[line.row])
            starts_its_row = line.words[0].start + 1 == whole.column
            yield SourceLine(whole.text.strip(), whole) if starts_its_row else SourceLine(text_of(words), span)
            return
        text = text_of(faulty or self._faulty_part(words))
        if not words:
            cause, fix = "this line has a number but no instruction", damage.COPY_AGAIN
        elif is_ellipsis(words):
            cause, fix = "the listing is cut off here", damage.COPY_AGAIN
        elif self._vocabulary.are_codes(words) and not self._is_long_number(text):
            cause, fix = f"no instruction of the {self._machine.title} has the keycodes {text_of(words)}", ""
        else:
            cause, fix = explain(text, self._machine)
        if origin := self._vocabulary.seeming_origin:
            fix = "; ".join(filter(None, (f"this looks like a listing for the {origin}", fix)))
        self._report.error(cause, self._page.span(faulty) if faulty else span, fix)

    def _faulty_part(self, words: Words) -> Words:
        """The first column, unless it is a prefix key, a label or a mnemonic that goes on in the next."""
        field = first_field(words)
        text = text_of(field)
        is_unfinished = len(field) == 1 and (len(text) == 1 or text.endswith(":") or has_mnemonic(text, self._machine))
        return words if is_unfinished else field

    def _is_long_number(self, text: str) -> bool:
        return not self._vocabulary.codes_stand_alone or (bool(NUMBER.fullmatch(text)) and len(text) > 6)

    def _gathered(self, found: list[tuple[int, SourceLine]]) -> Iterator[tuple[int, SourceLine]]:
        """Steps joined into the instructions that the machine will see, each located at its first."""
        code = self._machine.code
        steps = [(each, byte) for each in found if each[1].instruction for byte in code.encode([each[1].instruction])]
        at = 0
        for instruction in code.decode(bytes(byte for _, byte in steps)):
            own = list({id(each): each for each, _ in steps[at : at + code.size(instruction)]}.values())
            starts_here = own[1:] if at and steps[at - 1][0] is own[0] else own
            remark = " ".join(line.comment for _, line in starts_here if line.comment)
            yield own[0][0], SourceLine(code.spell(instruction), own[0][1].span, remark, instruction)
            at += code.size(instruction)
