"""Recognises the lines that a spreadsheet has saved, and cuts them into their cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, zip_longest

from rpnkit.listing.markup import TextLine

# Each separator, and how people use it by hand: with a space beside it, between keycodes, to indent.
_SEPARATORS = {"\t": r"^\t.*[^\t]$|\|", ";": " ;|; |^;", ",": r"\d,\d\d[, ]|-\s*\d+,\d|, ", "|": r"\|"}
# A cell that holds quotes, as in "LBL ""AREA""" or """HELLO""", or two quoted cells side by side.
_SAVED_QUOTES = re.compile(
    r'(?i)(?:^|[\t;,|])"(?:[^"]{0,12}(?:LBL|GTO|XEQ|XROM)\s?|[\d >⊢├]*)""[^"]*""[^"]*"|^"[^"]*"[;,]"'
)
_QUOTED = re.compile(r'(?:^|(?<=[\t;,|]))"[^"]*"(?=$|[\t;,|])')
_OPENING = re.compile(
    r"""
    (?: [^\t;,|]{1,20} (?=[;,] (?P<displayed>\d{2,3}) -)    # a handbook's keystrokes, before the display
      | \ * (?P<number>\d{1,3}) (?:[-.]|\.0)?
      | \ * "[^"]*" (?=.")                                  # quoted, like the second cell
    ) (?P<separator>[\t;,|])
    """,
    re.VERBOSE,
)
_NAME = re.compile(r"[^\d\s.]")
_GUARDED = re.compile(r"^'(?=(?:[-+=]|\+/-)$)")  # so that the sign is not taken for a formula
_FLOAT = re.compile(r" *(\d{1,3})[.,]0+ *")
_LONGEST_ROW = 2000  # characters
_MOST_CELLS = 20


def in_cells(lines: list[TextLine], is_called_csv: bool) -> Iterator[TextLine]:
    """Rows that plainly are a table are cut at their own separator, and the others at that of the page, if any."""
    texts = _texts(lines)
    found = (each for each in _SEPARATORS if _separates(each, texts, is_called_csv) or _precedes_quotes(each, texts))
    usual = next(found, "")
    separators: list[str] = []
    for own, group in groupby(lines, key=_first_separator):
        rows = list(group)
        is_a_table = own and _is_a_table(_texts(rows), own, is_called_csv or bool(usual))
        separators += [own if is_a_table else usual] * len(rows)
    for separator, pairs in groupby(zip(separators, lines, strict=True), key=lambda pair: pair[0]):
        yield from _cut([line for _, line in pairs], separator, is_called_csv)


def _texts(lines: Sequence[TextLine]) -> list[str]:
    return [line.cells[0] for line in lines if len(line.cells) == 1 and line.cells[0].strip()]


def _first_separator(line: TextLine) -> str:
    found = _OPENING.match(line.cells[0])
    return found["separator"] if found else ""


def _is_a_table(texts: Sequence[str], separator: str, is_expected: bool) -> bool:
    """Whether rows that open alike have quoted cells or line numbers. Keycodes with commas may count by chance."""
    openings = list(filter(None, map(_OPENING.match, texts)))
    numbers = [number for found in openings if (number := found["number"] or found["displayed"])]
    if len(texts) < 2 or not numbers:
        return len(texts) > 1
    if separator == "\t" and not is_expected:  # people type tabs too
        return False
    steps = sum(int(after) == int(before) + 1 for before, after in pairwise(numbers))
    has_names = any(_NAME.match(found.string, found.end()) for found in openings)
    is_padded = numbers[0].startswith("0") and len(numbers[0]) > 1
    is_top = int(numbers[0]) <= 1
    is_likely = (is_top or has_names) if is_expected else (is_top and len(numbers) > 3)  # 1;one and 2;two are source
    return (is_padded or is_likely) and 2 * steps >= len(numbers)


def _cut(lines: list[TextLine], separator: str, is_called_csv: bool) -> list[TextLine]:
    is_quoted = (is_called_csv and bool(separator)) or _is_quoted(_texts(lines), separator)
    if not (separator or is_quoted):
        return lines

    def cut(line: TextLine) -> TextLine:
        text = line.cells[0]
        is_comment = text.startswith("#") or (text.startswith(("; ", ";;;")) and separator != ";")
        if len(line.cells) > 1 or is_comment or not 0 < len(text) < _LONGEST_ROW:
            return line
        cells = next(csv.reader([text], delimiter=separator or "\t")) if is_quoted else text.split(separator)
        return line._replace(cells=[_GUARDED.sub("", cell) for cell in cells])

    return _with_whole_numbers(list(map(cut, _whole_rows(lines) if is_quoted else lines)))


def _with_whole_numbers(lines: list[TextLine]) -> list[TextLine]:
    """A whole column of 1.0, 2.0, 3.0 was line numbers or keycodes."""
    for at, column in enumerate(zip_longest(*(line.cells[:_MOST_CELLS] for line in lines), fillvalue="")):
        numbers = {row: found[1] for row, cell in enumerate(column) if (found := _FLOAT.fullmatch(cell))}
        if len(numbers) > 0.6 * sum(map(bool, column)) > 1:
            for row, number in numbers.items():
                lines[row].cells[at] = number
    return lines


def _whole_rows(lines: Sequence[TextLine]) -> Iterator[TextLine]:
    """A quoted cell may hold line ends."""
    at = 0
    while at < len(lines):
        odd = (end for end, line in enumerate(lines[at + 1 : at + 6], at + 1) if line.cells[0].count('"') % 2)
        end = next(odd, at) if lines[at].cells[0].count('"') % 2 else at
        yield lines[at]._replace(cells=[" ".join(line.cells[0] for line in lines[at : end + 1]), *lines[at].cells[1:]])
        at = end + 1


def _is_quoted(texts: Sequence[str], separator: str) -> bool:
    """Whether the quotes are the spreadsheet's, and do not mark the texts of an HP-41."""
    quoted = [found for text in texts if (found := _QUOTED.findall(text))]
    holds_it = separator in (",", ";") and any(separator in cell for row in quoted for cell in row)
    are_all = len(quoted) > max(1, 0.8 * len(texts)) if separator else len(quoted) == len(texts) > 3
    return holds_it or are_all or any(map(_SAVED_QUOTES.search, texts))


def _separates(separator: str, texts: Sequence[str], is_called_csv: bool) -> bool:
    """Whether it follows line numbers that count up, or cuts most lines into as many cells."""
    bare = [_QUOTED.sub("_", text) for text in texts if separator in text]
    widths = Counter(text.count(separator) for text in bare if separator in text)
    is_saved = is_called_csv or any(f'"{separator}"' in text for text in texts[:3] if separator != "\t")
    if not widths or (is_saved and 2 * widths.total() > len(texts)) or _follows_line_numbers(separator, texts):
        return bool(widths)
    if 2 * sum(bool(re.search(_SEPARATORS[separator], text)) for text in bare) > len(bare):
        return False
    if separator == "\t":  # people type tabs too, as many as it takes
        return len(widths) == 1 and 2 < widths.total() > len(texts) - 3
    return len(texts) > 2 and 3 * max(widths.values()) > 2 * len(texts)


def _precedes_quotes(separator: str, texts: Sequence[str]) -> bool:
    return any(f'{separator}"' in text and '"""' in text and _SAVED_QUOTES.search(text) for text in texts)


def _follows_line_numbers(separator: str, texts: Sequence[str]) -> bool:
    numbered = re.compile(rf' *"?(\d{{1,3}})(?:[-.]|\.0)?"?{re.escape(separator)}')
    numbers = [int(found[1]) for found in map(numbered.match, texts) if found and separator != "\t"]
    steps = sum(after == before + 1 for before, after in pairwise(numbers))
    return steps > 0 and min(numbers) <= 1 and 2 * (steps + 1) > sum(text[0].isdigit() for text in texts)
