"""The first stage: a text as rows of located words, without its quoting and markup. Nothing here knows a machine."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, IntEnum, auto
from html import unescape
from itertools import groupby, pairwise
from typing import NamedTuple

from rpnkit.diagnostics import Span
from rpnkit.files import extension_of
from rpnkit.listing.markup import RULE, TextLine, lines_of
from rpnkit.listing.plain import Text, Trust, check_length, mentioned_machines
from rpnkit.listing.spreadsheet import in_cells
from rpnkit.syntax.forms import DIRECTIVES
from rpnkit.target.spelling import fold


class Gap(IntEnum):
    """What stands before a word."""

    NONE = 0  # the rest of `001-42,21,11`
    SPACE = 1
    COLUMN = 2  # two spaces or a brace
    CELL = 3  # a tab, or the edge of a table's cell
    ROW = 4


class Role(Enum):
    PLAIN = auto()
    KEY = auto()  # it stood in brackets
    OPENS_REMARK = auto()


class LineNumber(NamedTuple):
    value: int
    digits: str
    mark: str  # such as the dash of `01-`
    marks_a_label: bool = False  # as in `05*LBL 01`

    @property
    def is_padded(self) -> bool:
        return len(self.digits) > 1 and self.digits[0] == "0"

    @property
    def is_styled(self) -> bool:
        """Written as nobody writes a plain number."""
        return self.is_padded or self.marks_a_label or self.mark in ("-", ":")

    def is_written_like(self, other: "LineNumber") -> bool:
        widths = {len(self.digits), len(other.digits)}
        is_as_wide = len(widths) == 1 or (min(widths) == 2 and max(self.value, other.value) > 99)
        return self.mark == other.mark and (is_as_wide or not (self.is_padded or other.is_padded))


class PageWord(NamedTuple):
    text: str
    row: int  # an index into `Page.rows`
    start: int
    gap: Gap
    role: Role = Role.PLAIN
    number: LineNumber | None = None  # if it could be one

    @property
    def end(self) -> int:
        return self.start + len(self.text)


Words = tuple[PageWord, ...]


class Row(NamedTuple):
    """A line that is not blank."""

    at: int  # its index in `Page.rows`
    line: int  # in the file
    text: str
    words: Words  # none if it is a rule or a heading
    after_blank: bool
    cells: tuple[Words, ...] = ()  # if it belongs to a table

    @property
    def is_comment(self) -> bool:
        return bool(self.words) and self.words[0].role is Role.OPENS_REMARK

    @property
    def directive(self) -> str:
        return self.words[0].text.lower() if self.words and _DIRECTIVE.fullmatch(self.words[0].text) else ""

    @property
    def is_text(self) -> bool:
        """Whether it holds anything that could be a line of the program."""
        return bool(self.words) and not self.is_comment and not self.directive


class Page(NamedTuple):
    file: str
    rows: list[Row]
    text: str  # of all the rows
    trust: Trust
    mentioned: list[str]  # the machines that it names

    @property
    def has_prose(self) -> bool:
        """Whether it may hold more than a program."""
        return self.trust is Trust.PASTED

    def span(self, words: Sequence[PageWord]) -> Span:
        """Of those that stand in the first of their rows."""
        first = min(words, key=lambda word: (word.row, word.start))
        row, end = self.rows[first.row], max(word.end for word in words if word.row == first.row)
        return Span(self.file, row.line, first.start + 1, end - first.start, row.text)

    def whole(self, row: Row) -> Span:
        return Span(self.file, row.line, len(row.text) - len(row.text.lstrip()) + 1, len(row.text.strip()), row.text)


_WORD = re.compile(
    r"""
      (?P<opener> ;+ | //+ | (?<!\S)(?!\#[A-Z/0]+[?!])[#@]+ )       # but #NAME? is a spreadsheet's error
    # a key in brackets
    | \[(?P<pad>\ ?)(?P<key>(?!\d+\ [A-Z]{3})[^\s\[\]](?:[^\[\]]{0,14}[^\s\[\]])?)(?P=pad)\]
    # a date, a time, a range of lines, or a line number with no space after it
    | \d\d?-\d\d-\d{4}\b | \d{4}-\d\d-\d\d\b | \d\d?:\d\d(?=:\d\d|\ ?[AaPp]\.?[Mm]\b) | \d{3}-\d{3}(?!\S)
    | \d{1,4}(?: [-:)] | [*♦◆▸▶►•>·](?=\ ?LBL) | \.(?=[A-DF-Za-df-z]|[Ee][A-Za-z]) )(?=[^\s;])
    | \d{3}[,.](?=\d\d?(?!\d)[,\ ]+\d) | 0\d\d[,.](?=\d) | \d{2,3}(?=[A-Z]{3}|")
    # text: after the raised T up to its bytes or the end of the row, or in quotes
    | [^\s;"“⊤]{0,9}⊤ (?: .{0,17}?(?=\ \ +(?:[FCA]\w|1[DEF])(?:\ [0-9A-F]{2})*(?:\ *$|\ +;)) | .* )
    | [^\s;"“]{0,9} (?: "(?:\\.|""|[^"\\]){0,80}" | “[^”]{0,80}” ) [^\s;]*
    | '[^']{0,30}'(?!\S)
    | (?:(?!//)[^\s;{}])++
    """,
    re.VERBOSE,
)
_DIRECTIVE = re.compile(rf"\.(?:import|{'|'.join(DIRECTIVES)})", re.IGNORECASE)
_LINE_NUMBER = re.compile(r"(?:\((?=[0-9]{2,3}\)))?([0-9]{1,4})(?:-[0-9]{3})?(?:([-:.,)]?)|([*♦◆▸▶►•>·]))")
_HASH_IN_A_NAME = re.compile(r"(?:RAN\s+#|X\s+#\s?[0Y]\??|\S+\s+(?-i:#B))(?!\S)|#B\s*$", re.IGNORECASE)
_INVISIBLE = str.maketrans(dict.fromkeys("\u200b\ufeff\u2060\f", " "))

_WIDEST_SPACE = 200  # characters: more would only slow the patterns below
_VAST_SPACE = re.compile(rf"[^\S\n]{{{_WIDEST_SPACE},}}")
_QUOTING = re.compile(r"\s*>(?:[ >]*>)?")
# >"MORE" and >P are no quotes.
_STARTS_WITH_AN_ARROW = re.compile(r' ?["“]|(?:[PRH]|RAD|DEG|H\.?MS)\s*$', re.IGNORECASE)
_TABLE_ROW = re.compile(r"""\s*[|│](?!x\||-")|(?:[^;"#⊤]|"[^"]*")*?\s[|│](?:\s|$)""", re.IGNORECASE)
_BAR = re.compile(r'(?<![\\"])[|│]|(?<=")[|│](?!-)')
_RULE = re.compile(r"\s*(?:[-=_+:|*~─-╿]\s*){3,}+$|\s*(?:```|~~~)[\w+-]*\s*$|\s*(?i:#\+(?:BEGIN|END)_)")
_OPERATORS = re.compile(r"[\s|]*+(?:[-+*=](?:[\s|]++|$))++")
_FENCE = "```"
_MARKDOWN = re.compile(r"(?m)^ *(?:```|\|? *:?--+:? *\|)")
_MARGIN = re.compile(r"^\s*(?:(?i:Code):(?= *\S)|[►▶➤→](?= ?\[))")
_COMMENT = re.compile(r"\s*(?:;|#(?![A-Z/0]+[?!]|B\s*(?:;|$))|Page \d+(?: of \d+)?\s*$)")
_BULLET = re.compile(r"\s*[-*•] (?=\S)")
_INLINE = re.compile(
    r"""
      (?P<text> "[^"`]{0,40}" | &\#?\w{1,8}; ) | ⊤.*
    | (?P<ticks>`{1,2}+) \ ? (?P<code>.{1,200}?) \ ? (?P=ticks)
    | (?<!\S) (?P<stars>\*\*|__) (?P<bold>[^\s*_].{0,200}?) (?P=stars) (?![^\s:])
    | (?:\$|\\\() (?P<maths>[^$]{1,40}?) (?:\$|\\\))
    | \{\{\{ \w+ (?:\( (?P<macro>[^{}]{1,40}) \))? \}\}\}            # Org's
    | (?<!\S) (?P<padding> __,(?=\ [_\d]) | _(?=\.?\d\b) )            # __, 44, _1 lines keycodes up
    | \\ (?P<escaped>[-+*_<>|#.\[\]])
    """,
    re.VERBOSE,
)
_ORG_CELL = re.compile(r"^ *([=~*])(?!\1)(\S|\S.*\S)\1 *$")  # code or bold
_ENTITY = re.compile(r"&#?\w{1,8};")
_TEX = {"times": "×", "div": "÷", "pi": "π", "sqrt": "√", "Sigma": "Σ", "Delta": "Δ", "leftrightarrow": "↔", "to": "→"}
_TEX |= {"cdot": "×", "text": "", "mathrm": ""}
_TEX |= {"rightarrow": "→", "downarrow": "↓", "uparrow": "↑", "le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "neq": "≠"}


def read_page(text: Text) -> Page:
    extension = extension_of(text.file)
    content = _VAST_SPACE.sub(lambda space: space[0][:_WIDEST_SPACE], text.content.translate(_INVISIBLE))
    lines = list(_fenced(_unquoted(lines_of(content, text.is_html))))
    if not text.is_html:
        lines = list(in_cells(lines, extension in (".csv", ".tsv")))
    is_markdown, in_fence = extension == ".md" or bool(_MARKDOWN.search(content)), False
    bullets, after_blank = set(_bulleted(lines)), True
    rows: list[Row] = []
    for index, (number, cells) in enumerate(lines):
        line = " | ".join(cells)
        if not line.strip(" \t\xa0|"):
            after_blank = True
            continue
        row = Row(len(rows), number, line, (), after_blank)
        in_fence ^= _FENCE in line
        is_heading = is_markdown and not in_fence and re.match("#+ ", line)
        if not (is_heading or _is_rule(line, rows[-2:], after_blank)):
            row = _with_words(row, cells, index in bullets)
        rows.append(row)
        after_blank = False
    check_length(sum(len(row.words) for row in rows), text.file)
    joined = "\n".join(row.text for row in rows)
    return Page(text.file, rows, joined, text.trust, mentioned_machines(joined, text.file))


def text_of(words: Sequence[PageWord]) -> str:
    if len(words) == 1:
        return words[0].text
    return "".join([" " + word.text if word.gap else word.text for word in words]).lstrip()


def before_remark(words: Words) -> Words:
    for at, word in enumerate(words):
        if word.role is Role.OPENS_REMARK:
            return words[:at]
    return words


def first_field(words: Words) -> Words:
    """The words up to the next column, or to a marked remark."""
    for at, word in enumerate(words):
        if word.role is Role.OPENS_REMARK or (at and word.gap >= Gap.COLUMN):
            return words[:at]
    return words


def fields(words: Words) -> list[Words]:
    starts = [at for at, word in enumerate(words) if not at or word.gap >= Gap.COLUMN]
    return [words[start:end] for start, end in pairwise([*starts, len(words)])]


def _unquoted(lines: Sequence[TextLine]) -> Iterator[TextLine]:
    """Where a > could be the HP-41's append sign, a line is quoted as deep as the one above it."""
    depth = 0
    for line in lines:
        if found := _QUOTING.match(text := line.cells[0]):
            if not _STARTS_WITH_AN_ARROW.match(text, found.end()):
                depth = found[0].count(">")
            line = line._replace(cells=[text.replace(">", " ", min(depth, found[0].count(">"))), *line.cells[1:]])
        elif text.strip():
            depth = 0
        yield line


def _fenced(lines: Iterable[TextLine]) -> Iterator[TextLine]:
    """Each fence gets a line to itself. What is left of its line keeps its columns."""
    for line in lines:
        if len(line.cells) > 1 or _FENCE not in (text := line.cells[0]) or _RULE.match(text) or '"`' in text:
            yield line
            continue
        for part in re.finditer(f"{_FENCE}+|(?:(?!{_FENCE}).)+", text):
            if part[0].strip():
                indent = " " * min(part.start(), _WIDEST_SPACE)
                yield line._replace(cells=[indent + (_FENCE if part[0].startswith(_FENCE) else part[0])])


def _bulleted(lines: Sequence[TextLine]) -> Iterator[int]:
    """The indexes of the lines in paragraphs that are lists, where a dash subtracts nothing."""
    for _, group in groupby(enumerate(lines), key=lambda each: each[1].cells[0].rstrip()[-1:] in ":"):
        paragraph = dict(group)
        if len(paragraph) > 2 and all(_BULLET.match(line.cells[0]) for line in paragraph.values()):
            yield from paragraph


def _is_rule(line: str, above: Sequence[Row], after_blank: bool) -> bool:
    """Signs alone are arithmetic, in a packed row or a table, except right under a table's heading."""
    if line == RULE or not _OPERATORS.fullmatch(line):
        return bool(_RULE.match(line))
    is_under_a_heading = above and not after_blank and (above[-1].after_blank or not above[0].cells)
    return bool(is_under_a_heading) and line.count("-") == len(above[-1].cells) > 1


def _with_words(row: Row, cells: list[str], is_bulleted: bool) -> Row:
    if len(cells) == 1:
        line = _MARGIN.sub(lambda mark: " " * len(mark[0]), row.text)
        if _COMMENT.match(line):  # its words are never looked at
            return row._replace(words=(PageWord(line.lstrip()[0], row.at, 0, Gap.ROW, Role.OPENS_REMARK),))
        if ("|" not in line and "│" not in line) or not _TABLE_ROW.match(line):
            line = _without_markup(re.sub("[-*•]", " ", line, count=1) if is_bulleted else line)
            return row._replace(text=line, words=tuple(_words(line, row.at)))
        cells = _BAR.split(line.strip().removeprefix("|").removeprefix("│"))
        cells = [_cell_without_markup(cell) for cell in cells[: len(cells) - (not cells[-1])]]
    text, found = "", list[Words]()
    for cell in cells:
        gap = Gap.CELL if any(found) else Gap.ROW
        found.append(tuple(_words(cell.strip(), row.at, len(text) + len(cell) - len(cell.lstrip()) + 1, gap)))
        text += f"|{cell}"
    return row._replace(text=f"{text}|", words=tuple(word for cell in found for word in cell), cells=tuple(found))


def _without_markup(text: str) -> str:
    def plain(found: re.Match[str]) -> str:
        if found["maths"]:
            return re.sub(r"\\([A-Za-z]+)|[{}_]", lambda tex: _TEX.get(tex[1], tex[1] and tex[0]) or "", found["maths"])
        if found["text"]:
            return _ENTITY.sub(lambda entity: unescape(entity[0]), found[0])
        if found["padding"] or found[0].startswith("{{{"):
            return " ".join((found["macro"] or "").split())
        return _INLINE.sub(plain, found["bold"]) if found["bold"] else found["code"] or found["escaped"] or found[0]

    return _INLINE.sub(plain, text)


def _cell_without_markup(cell: str) -> str:
    """Outside a span of code, Markdown's backslashes hold between quotes too."""
    if "\\" in cell and not re.match(r"\s*(?:`|\$|\\\()", cell) and re.search('["⊤]', cell):
        return re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", cell)
    return _without_markup(_ORG_CELL.sub(r" \2 ", cell)).replace("\\|", "|")


def _words(line: str, row: int, offset: int = 0, gap: Gap = Gap.ROW) -> Iterator[PageWord]:
    """Look-alikes are folded only to find the words, which keep their own characters."""
    folded, end, previous_start = fold(line), None, len(line) - len(line.lstrip())
    for found in _WORD.finditer(folded):
        start = found.start()
        if end is not None:
            between = folded[end:start]
            gap = Gap.SPACE if between == " " else Gap.CELL if "\t" in between else Gap.COLUMN if between else Gap.NONE
        if found["key"]:
            first, last = found.span("key")
            yield PageWord(line[first:last], row, offset + first, gap or Gap.SPACE, Role.KEY)
        elif found["opener"] and not _HASH_IN_A_NAME.match(folded, previous_start):
            yield PageWord(found[0], row, offset + start, gap, Role.OPENS_REMARK)
        else:
            yield PageWord(line[start : found.end()], row, offset + start, gap, Role.PLAIN, _line_number(found))
        end, previous_start = found.end(), start


def _line_number(word: re.Match[str]) -> LineNumber | None:
    if not (found := _LINE_NUMBER.fullmatch(word[0])):
        return None
    if found[3] and "LBL" not in word.string[word.end() : word.end() + 4].upper():
        return None
    return LineNumber(int(found[1]), found[1], found[2] or "", bool(found[3]))
