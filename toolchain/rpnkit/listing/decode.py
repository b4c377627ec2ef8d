"""The fourth stage: reads the words of each line as a name, keycodes or both. What is left over may be a remark."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from rpnkit.listing.page import Gap, LineNumber, Page, PageWord, Role, Words, before_remark, first_field, text_of
from rpnkit.listing.vocabulary import Reading, Vocabulary, vocabularies_of
from rpnkit.machines import NAMES, machine_named
from rpnkit.ops import OPS, Kind, Shape
from rpnkit.target.machine import Machine
from rpnkit.target.spelling import fold

LONGEST_NAME = 9  # words: INV 2nd IFF 2nd IND 05 2nd IND 06
_LONGEST_TYPO = 5
_SAMPLE = 24  # lines that show the form
_BETWEEN_COLUMNS = ("//", ":", "-", "=")
_WEAK = re.compile(r"[^\W\d_]|[-\d., ]+")
_BY_NUMBER = re.compile(r"XROM ?\d\d?, ?\d\d?", re.IGNORECASE)


class Form(Enum):
    """The columns of a listing, in their order."""

    NAMES = auto()
    CODES = auto()
    CODES_THEN_NAMES = auto()
    NAMES_THEN_CODES = auto()


PAIRED = (Form.CODES_THEN_NAMES, Form.NAMES_THEN_CODES)


class Line(NamedTuple):
    """A line of a listing. The split stage gives it its words and number, and this stage the rest."""

    words: Words
    anchor: PageWord | None = None  # its line number
    name: Words = ()
    codes: Words = ()
    rest: Words = ()
    named: Reading = ()
    coded: Reading = ()
    agrees: bool = False

    @property
    def style(self) -> LineNumber | None:
        return self.anchor.number if self.anchor else None

    @property
    def number(self) -> int | None:
        return style.value if (style := self.style) else None

    @property
    def place(self) -> PageWord:
        return self.anchor or self.words[0]

    @property
    def row(self) -> int:
        return self.place.row

    @property
    def body(self) -> Words:
        """Its words without a marked remark."""
        return before_remark(self.words)

    @property
    def length(self) -> int:
        """The words up to the end of its instruction; 0 if it has none."""
        return len(self.words) - len(self.rest) if self.reading else 0

    @property
    def reading(self) -> Reading:
        return self.named or self.coded

    @property
    def is_sound(self) -> bool:
        """Read, with no misprint."""
        return bool(self.reading) and (self.agrees or not (self.name and self.codes))

    @property
    def is_weak(self) -> bool:
        """Whether it is a letter or a number, which any text may hold and many a legend starts with."""
        is_confirmed = self.codes[1:] or (self.agrees and not self.name[0].text.isdigit())
        return not is_confirmed and bool(_WEAK.fullmatch(text_of(self.name or self.codes)))

    @property
    def is_telling(self) -> bool:
        """Whether it is more than a number, a letter or a sign."""
        is_sign = len(text_of(self.name)) == 1 and not self.agrees
        has_keys = any(word.role is Role.KEY for word in self.words)
        has_mnemonics = any(word.text[:3].isalpha() and word.text[1:3].isupper() for word in self.unmarked_remark)
        return bool(self.reading) and (not (self.is_weak or is_sign) or has_keys or has_mnemonics)

    @property
    def stands_clear(self) -> bool:
        """Whether a mark, a wide gap or its keycodes part the instruction from any words after it."""
        return not self.unmarked_remark or self.agrees or self.rest[0].gap >= Gap.COLUMN

    @property
    def unmarked_remark(self) -> Words:
        return before_remark(self.rest)

    @property
    def remark(self) -> str:
        at = len(self.unmarked_remark)
        return " ".join(filter(None, (text_of(self.rest[:at]), text_of(self.rest[at + 1 :]))))

    def has_shape(self, *shapes: Shape) -> bool:
        return any(instruction.op.shape in shapes for instruction in self.reading)


def by_row(lines: Iterable[Line]) -> list[list[Line]]:
    return [list(row) for _, row in groupby(lines, key=lambda line: line.row)]


class Lexicon:
    """Says whether words are a line of any of some machines. Each machine is loaded only when the others say no."""

    def __init__(self, page: Page, first: Sequence[Machine], others: Sequence[str] = NAMES) -> None:
        self._page, self._first, self._others = page, first, others
        self._loaded: dict[str, list[Vocabulary]] = {}
        self._likeliest: list[Vocabulary] = []
        self._may_settle = self._is_settled = False
        self._known: dict[str, tuple[Form, Vocabulary] | None] = {}

    def for_splitting(self, asked: Machine | None) -> "Lexicon":
        """For one stretch of lines. It keeps to the machine asked for, or to the first that keycodes confirm."""
        narrower = Lexicon(self._page, [asked], ()) if asked else Lexicon(self._page, self._first)
        narrower._loaded, narrower._may_settle = self._loaded, True
        return narrower

    def of(self, machine: Machine) -> list[Vocabulary]:
        if machine.name not in self._loaded:
            self._loaded[machine.name] = vocabularies_of(machine, self._page.text)
        return self._loaded[machine.name]

    def vocabularies(self) -> Iterator[Vocabulary]:
        for machine in self._first:
            yield from self.of(machine)
        for name in self._others:
            if all(machine.base != name for machine in self._first):
                yield from self.of(machine_named(name))

    def is_line(self, words: Words) -> bool:
        """Whether they are one line, with nothing after it but a marked remark."""
        return self._reader_of(words) is not None

    def is_keycodes(self, words: Words) -> bool:
        return any(_is_whole(words, Form.CODES, each) for each in self.vocabularies())

    def read(self, line: Line) -> Line:
        """As the first machine reads it that finds an instruction at its start; else as it is."""
        if reader := self._reader_of(line.words):
            return read(line, *reader)
        for vocabulary in self._in_order():
            if found := [each for form in Form if (each := _soundly(line, form, vocabulary))]:
                return min(found, key=lambda each: len(each.rest))
        return line

    def _in_order(self) -> Iterable[Vocabulary]:
        yield from self._likeliest
        if not self._is_settled:
            yield from (each for each in self.vocabularies() if each not in self._likeliest)

    def _reader_of(self, words: Words) -> tuple[Form, Vocabulary] | None:
        words = before_remark(words)
        if (text := text_of(words)) not in self._known:
            readers = ((form, each) for each in self._in_order() for form in Form if _is_whole(words, form, each))
            found = self._known[text] = next(readers, None) if 0 < len(words) <= 3 * LONGEST_NAME else None
            if found and len(words) > 1 and (self._may_settle or not self._first):
                form, vocabulary = found
                is_confirmed = form in PAIRED and self._likeliest == [vocabulary] and len(words) > 3
                self._is_settled |= self._may_settle and is_confirmed
                self._likeliest = [vocabulary]
        return self._known[text]


def _is_whole(words: Words, form: Form, vocabulary: Vocabulary) -> bool:
    if form is Form.NAMES:
        return bool(vocabulary.name(text_of(words)))
    if form is Form.CODES:
        is_codes = vocabulary.codes_stand_alone and vocabulary.are_codes(words)
        return is_codes and not (vocabulary.numbers_steps and words[1:]) and bool(vocabulary.codes(text_of(words)))
    line = _agreeing(Line(words), form, vocabulary)
    return line is not None and not line.rest


def _soundly(line: Line, form: Form, vocabulary: Vocabulary) -> Line | None:
    if form in PAIRED:
        return _agreeing(line, form, vocabulary)
    if form is Form.CODES and (vocabulary.numbers_steps or not vocabulary.codes_stand_alone):
        return None
    line = read(line, form, vocabulary)
    return line if line.reading else None


def form_of(lines: Sequence[Line], vocabulary: Vocabulary) -> Form:
    """Names with keycodes if most names have them; else keycodes if most lines can only be that."""
    filled = [line for line in lines[: 10 * _SAMPLE] if line.body]
    named = [line for line in filled if not vocabulary.are_codes(line.body)]
    tried = {form: [read(line, form, vocabulary) for line in (named or filled)[:_SAMPLE]] for form in PAIRED}
    for is_paired in (lambda line: line.agrees, _is_pair):
        for form, sample in tried.items():
            if 2 * sum(map(is_paired, sample)) >= max(len(sample), 1):
                return form
    return Form.CODES if vocabulary.codes_stand_alone and _are_codes(filled, vocabulary) else Form.NAMES


def _are_codes(lines: Sequence[Line], vocabulary: Vocabulary) -> bool:
    """Rows such as 36 and 20 are either keycodes or numbers. Alone, one is a number."""
    codes = [text_of(field) for line in lines if vocabulary.are_codes(field := first_field(line.words))]
    whole = [text_of(line.body) for line in lines if vocabulary.are_codes(line.body)]
    sure = max(([text for text in texts if text[1:] and vocabulary.codes(text)] for texts in (codes, whole)), key=len)
    return len(sure) > len(lines) - len(codes) and (len(sure) > 1 or not sure[0].isdigit())


def _is_pair(line: Line) -> bool:
    """Whether it has both columns, even if they differ. One keycode beside a name could be a number to key in."""
    is_named = bool(line.named) and not line.name[0].text[0].isdigit()
    return line.agrees or (is_named and not line.unmarked_remark and len(text_of(line.codes)) > 2)


def read(line: Line, form: Form, vocabulary: Vocabulary) -> Line:
    """The line with its words divided. If they are no instruction, it has no reading."""
    words = line.words
    if form in PAIRED and (agreeing := _agreeing(line, form, vocabulary)):
        return agreeing
    if form is Form.CODES:
        count = _codes_length(words, vocabulary)
        return _divided(line, (), words[:count], words[count:], vocabulary)
    if form is Form.CODES_THEN_NAMES and _count_codes(words, vocabulary):
        return _misprinted_codes_first(line, vocabulary)
    if form is Form.NAMES_THEN_CODES and (bare := read(line, Form.CODES, vocabulary)).coded:  # it may lack its name
        field = first_field(words)
        if len(text_of(field)) > 1 and bare.codes == field and (field[1:] or not text_of(bare.rest[:1])[:1].isdigit()):
            return bare
    length = _name_length(words, vocabulary)
    line = _divided(line, words[:length], (), words[length:], vocabulary)
    return _misprinted_name_first(line, vocabulary) if form is Form.NAMES_THEN_CODES else _by_number(line, vocabulary)


def _divided(line: Line, name: Words, codes: Words, rest: Words, vocabulary: Vocabulary) -> Line:
    named = vocabulary.name(text_of(name)) if name else ()
    return Line(line.words, line.anchor, name, codes, rest, named, vocabulary.codes(text_of(codes)) if codes else ())


def _agreeing(line: Line, form: Form, vocabulary: Vocabulary) -> Line | None:
    """The line, if it can be divided so that name and keycodes are one instruction."""
    for name, codes, rest in _pairs(line.words, form, vocabulary):
        written, shown = text_of(name), text_of(codes)
        coded = vocabulary.codes(shown)
        if shown == "?" and (named := vocabulary.name(written)) and named[0].op is OPS["raw"]:  # it has no keycodes
            coded = named
        if coded and vocabulary.agree(written, coded):
            return Line(line.words, line.anchor, name, codes, rest, coded, coded, agrees=True)
    return None


def _pairs(words: Words, form: Form, vocabulary: Vocabulary) -> Iterator[tuple[Words, Words, Words]]:
    """Each way to divide the words into name, keycodes and the rest, the longest first."""
    if form is Form.CODES_THEN_NAMES:
        for count in range(_count_codes(words, vocabulary), 0, -1):
            for after in _past_a_sign(words[count:]) if vocabulary.codes(text_of(words[:count])) else ():
                yield from ((after[:length], words[:count], after[length:]) for length in _name_lengths(after))
            if words[0].text == "?":
                yield words[1:3], words[:1], words[3:]
        return
    for length in _name_lengths(words):
        for after in _past_a_sign(words[length:]):
            counts = range(_count_codes(after, vocabulary), 0, -1)
            yield from ((words[:length], after[:count], after[count:]) for count in counts)


def _past_a_sign(words: Words) -> tuple[Words, ...]:
    return (words, words[1:]) if len(words) > 1 and words[0].text in _BETWEEN_COLUMNS else (words,)


def _misprinted_codes_first(line: Line, vocabulary: Vocabulary) -> Line:
    words = line.words
    count = _count_codes(words, vocabulary)
    if not _name_length(words[count:], vocabulary):  # the name is a digit, unknown or absent
        valid = [each for each in range(count, 0, -1) if vocabulary.codes(text_of(words[:each]))]
        if valid and (valid[0] == count or (valid[0] == count - 1 and len(words[count - 1].text) == 1)):
            count = valid[0]
        elif count == 1 and not valid:  # a number to key in
            return read(line, Form.NAMES, vocabulary)
    after = words[count:]
    length = _name_length(after, vocabulary) or len(first_field(after))
    return _divided(line, after[:length], words[:count], after[length:], vocabulary)


def _misprinted_name_first(line: Line, vocabulary: Vocabulary) -> Line:
    """`line` is read by its name alone. A name that is whole is followed at once by its keycodes, if it has any."""
    words, length = line.words, len(line.name)
    last = length + 1 if length and not line.is_weak else min(_LONGEST_TYPO, len(line.body))
    for end in range(length or 1, last + 1):
        after = words[end + (text_of(words[end : end + 1]) == "//") :]
        count = min(_codes_length(after, vocabulary), vocabulary.most_codes_alone)
        is_possible = end == length or not line.named or line.is_weak or count > 1
        is_last = end == length or count > 1 or not text_of(_past_a_sign(after[count:])[-1][:1]).isdigit()
        if count and is_possible and is_last and vocabulary.codes(text_of(after[:count])):
            return _divided(line, words[:end], after[:count], after[count:], vocabulary)
    after = line.rest[text_of(line.rest[:1]) == "//" :]
    count = _count_codes(after, vocabulary) if line.named else 0
    return _divided(line, line.name, after[:count], after[count:], vocabulary) if count else line


def _by_number(line: Line, vocabulary: Vocabulary) -> Line:
    """HP41UC puts the number of a module's function in a remark after its name, and that number settles it."""
    name = line.body
    if len(name) + 1 < len(line.words) and (found := _BY_NUMBER.match(text_of(line.words[len(name) + 1 :]))):
        is_name = len(name) == 1 or text_of(name[:1]).upper() == "XROM"
        if is_name and (not line.named or line.named[0].op.name.startswith("XROM")):
            return line._replace(name=name, rest=line.words[len(name) :], named=vocabulary.instruction(found[0]))
    return line


def _codes_length(words: Words, vocabulary: Vocabulary) -> int:
    """Keycodes may be spread over columns. If together they are no instruction, the first column is meant."""
    count = _count_codes(words, vocabulary)
    return count if vocabulary.codes(text_of(words[:count])) else min(count, len(first_field(words)))


def _count_codes(words: Words, vocabulary: Vocabulary) -> int:
    return vocabulary.count_codes(words[: vocabulary.most_codes])


def _name_lengths(words: Words) -> list[int]:
    """No name opens with two plain numbers, or ends in the middle of a word."""
    longest = 1 if len(words) > 1 and words[0].text.isdigit() and words[1].text.isdigit() else LONGEST_NAME
    return [
        at
        for at in range(len(before_remark(words[:longest])), 0, -1)
        if at == len(words) or words[at].gap or words[at].role is Role.OPENS_REMARK
    ]


def _name_length(words: Words, vocabulary: Vocabulary) -> int:
    """The longest name. It runs on into the next column to gain an operand, or the rest of a legend: `1  /  x`."""
    field = first_field(words[:LONGEST_NAME])
    in_field = vocabulary.name(text_of(field))
    for length in _name_lengths(words):
        if found := vocabulary.name(text_of(words[:length])):
            is_spread = length > 2 and len(field) == 1 and _WEAK.fullmatch(fold(field[0].text))
            if length <= len(field) or not in_field or is_spread or _completes(found, in_field):
                return length
    return 0


def _completes(longer: Reading, shorter: Reading) -> bool:
    is_text = shorter[0].operand and shorter[0].operand.kind in (Kind.TEXT, Kind.GLOBAL)
    gains_an_operand = longer[0].operand is not None and shorter[0].op.operand is Kind.RAW
    return (longer[0].op == shorter[0].op and not is_text) or gains_an_operand
