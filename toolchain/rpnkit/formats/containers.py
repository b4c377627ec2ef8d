"""Runs construct descriptions, and turns their failures into errors that give the file, the offset and the cause.

Messages are made from the names of fields, so name them as a reader would: `"program_length" / Int16ub`.
"""

import io
from collections.abc import Callable
from typing import Any

from construct import Construct, ConstructError, ExprAdapter, Rebuild, StreamError

from rpnkit.diagnostics import failure, plural
from rpnkit.files import CUT_SHORT, DAMAGED, File
from rpnkit.formats.format import Place, offsets_in


class Unexpected(Exception):
    """Raised inside a description, about the field just read. The message says what was expected and found."""


class _Stream(io.BytesIO):
    """Remembers its last read, which is that of the field at fault."""

    start = 0
    wanted = 0

    def read(self, size: int | None = -1, /) -> bytes:
        self.start, self.wanted = self.tell(), size or 0
        return super().read(size)


def parse(description: Construct, file: File) -> Any:
    return parse_part(description, file.data, offsets_in(file))


def parse_part(description: Construct, data: bytes, place: Place, **context: Any) -> Any:
    """Parse data that were drawn from a file."""
    stream = _Stream(data)
    try:
        return description.parse_stream(stream, **context)
    except Unexpected as problem:
        raise failure(str(problem), place(stream.start), DAMAGED) from None
    except ConstructError as problem:
        field, left = _field_name(problem), max(len(data) - stream.start, 0)
        if isinstance(problem, StreamError) and stream.wanted > left:
            message = f"expected {plural(stream.wanted, 'byte')} of {field}, but the file ends after {left:,}"
            raise failure(message, place(min(stream.start, len(data))), CUT_SHORT) from None
        found = _shown(data[stream.start : stream.tell()])
        raise failure(f"expected the {field}, but found {found}", place(stream.start), DAMAGED) from None


def build(description: Construct, fields: Any, **context: Any) -> bytes:
    built: bytes = description.build(fields, **context)
    return built


def checked(field: Construct, accepts: Callable[[Any], bool], expected: str) -> Construct:
    """A field whose value must pass a test. `expected` completes "expected ...": "a version from 1 to 3"."""

    def decode(value: Any, _context: Any) -> Any:
        if not accepts(value):
            raise Unexpected(f"expected {expected}, but found {_shown(value)}")
        return value

    return ExprAdapter(field, decode, lambda value, _context: value)


def fixed(field: Construct, value: Any, meaning: str) -> Construct:
    """A field with one right value, which building supplies. `meaning` is a noun: "signature"."""
    return Rebuild(checked(field, lambda found: found == value, f"the {meaning} {_shown(value)}"), lambda _: value)


def checksum(field: Construct, compute: Callable[[Any], int]) -> Construct:
    """A field that `compute` derives from the fields before it: supplied in building, tested in parsing."""

    def decode(found: int, context: Any) -> int:
        if found != (right := compute(context)):
            raise Unexpected(f"wrong checksum: expected {right:02X}, but found {found:02X}")
        return found

    return Rebuild(ExprAdapter(field, decode, lambda value, _context: value), compute)


def _field_name(problem: ConstructError) -> str:
    names = (problem.path or "").split(" -> ")[1:]
    return names[-1].replace("_", " ") if names else "content"


def _shown(value: object) -> str:
    if not isinstance(value, bytes):
        return f"{value:,}" if isinstance(value, int) else repr(value)
    start, more = value[:16], "..." if len(value) > 16 else ""
    if len(start) > 1 and start.isascii() and start.decode().isprintable():
        return f"'{start.decode()}{more}'"
    return start.hex(" ").upper() + more or "nothing"
