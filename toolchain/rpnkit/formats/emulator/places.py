"""Finds the place of a fault in a state file that is text."""

import codecs
import re

from rpnkit.diagnostics import Span
from rpnkit.files import File


def span_at(file: File, text: str, index: int) -> Span:
    """The place of a character of the file's decoded text: its offset in the file, and its line to show."""
    start = text.rfind("\n", 0, index) + 1
    line, column = text.count("\n", 0, start), index - start
    starts = [len(codecs.BOM_UTF8) * file.data.startswith(codecs.BOM_UTF8)]
    starts += [found.end() for found in re.finditer(b"\r\r\n|\r\n?|\n", file.data)]
    wide = re.match("utf-16|utf-32", file.encoding)  # there a line and column serve better
    offset = None if wide or line >= len(starts) else starts[line] + column
    return Span(file.name, line + 1, column + 1, text=text[start:].partition("\n")[0], offset=offset)
