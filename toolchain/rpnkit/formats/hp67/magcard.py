"""Cards for Nonpareil: a file a side, in XML that may be gzipped."""

import re
from xml.parsers import expat

from rpnkit.diagnostics import Span, failure
from rpnkit.files import COPY_AGAIN, File
from rpnkit.formats import gzipped
from rpnkit.formats.format import Reading, Writing, files_beside
from rpnkit.formats.hp67.records import RECORDS, Record, Side, side_of
from rpnkit.formats.hp67.sides import read_sides, write_sides
from rpnkit.formats.text.lines import as_text
from rpnkit.program import Image

_LARGEST = 65536  # a side takes about 1,000 bytes


def read(reading: Reading) -> Image:
    return read_sides(reading, [_parse(reading.file)], map(_parse, files_beside(reading)))


def write(writing: Writing) -> tuple[bytes, ...]:
    return tuple(map(_build, write_sides(writing)))


def _build(side: Side) -> bytes:
    lines = (
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<magcard version="1.0" word-size="28" word-count="{RECORDS}" write-protect="0">',
        *(f"<word>{record:x}</word>" for record in side.records()),
        "</magcard>",
    )
    return as_text(lines)


def _parse(file: File) -> Side:
    file, parser = gzipped.unpacked(file, _LARGEST), expat.ParserCreate()
    records: list[Record] = []
    content: list[str] = []

    def here() -> Span:
        return Span(file.name, parser.CurrentLineNumber, parser.CurrentColumnNumber + 1)

    def close(element: str) -> None:
        if element == "word":
            if not re.fullmatch("0*[0-9A-Fa-f]{1,7}", word := "".join(content).strip()):
                raise failure("expected a word of up to seven hex digits", here(), COPY_AGAIN)
            records.append(Record(int(word, 16), here()))

    def refuse_entity(*_declaration: object) -> None:
        raise failure("expected a card, which declares no XML entities", here())

    parser.StartElementHandler = lambda _element, _attributes: content.clear()
    parser.CharacterDataHandler = content.append
    parser.EndElementHandler = close
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(file.text().lstrip(), True)
    except expat.ExpatError as error:
        cause = f"expected a card in XML: {expat.ErrorString(error.code)}"
        raise failure(cause, Span(file.name, error.lineno, error.offset + 1), COPY_AGAIN) from None
    return side_of(records, here())
