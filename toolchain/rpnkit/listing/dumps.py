"""Text that is written for tools: program bytes in hex, which are read, and JSON and RTF, which are not."""

import re
from collections.abc import Iterator

from rpnkit.diagnostics import Span, failure
from rpnkit.listing.plain import Text, Trust
from rpnkit.program import SourceLine
from rpnkit.target.machine import BadBytes, Machine

_PAIRS = re.compile(r"[0-9A-F]{2}(?:\s+[0-9A-F]{2})*+", re.IGNORECASE)
_UNLIKE_KEYCODES = re.compile(r"(?=.{11}).*(?:\d[A-F]|[A-F]\d)", re.IGNORECASE)
_BYTES_A_ROW = 16  # as -f hex writes them
_DOCUMENTS = (
    (re.compile(r'\s*\{\s*"\w+"\s*:'), "JSON, which rpnkit writes for other tools", "give the source or the listing"),
    (re.compile(r"\s*\{\\rtf"), "rich text", "save it as plain text"),
)


def refuse_other_documents(text: Text) -> None:
    for opening, kind, fix in _DOCUMENTS:
        if opening.match(text.content):
            raise failure(f"this is not a listing but {kind}", Span(text.file), fix)


def dumped_lines(text: Text, machine: Machine | None) -> list[SourceLine]:
    """Empty if the text is no dump. Pairs of digits alone are keycodes, unless the file is called .hex."""
    lines = [line for line in text.lines if line.text[0] not in ";#" and not line.text.startswith(".machine")]
    if stray := next((line for line in lines if not _PAIRS.fullmatch(line.text)), None):
        if text.is_called_hex and stray is not lines[0]:
            raise failure("this line is not pairs of hex digits", stray.span)
        return []
    if not lines:
        return []
    is_hex = text.is_called_hex or any(_UNLIKE_KEYCODES.match(line.text) for line in lines)
    if not (is_hex or (machine and _are_bytes(lines, text.trust is Trust.PASTED, machine))):
        return []
    if not machine:
        raise failure("bytes in hex do not say which machine they are for", Span(text.file), "name it with -m")
    return list(_decoded(lines, machine))


def _are_bytes(lines: list[SourceLine], is_pasted: bool, machine: Machine) -> bool:
    """For rows of pairs that could also be keycodes or keys. Raises `Error` if they are too few to tell."""
    pairs, span = lines[0].text.split(), lines[0].span
    are_digits, is_alone = "".join(pairs).isdigit(), len(lines) == 1 and len(pairs) <= _BYTES_A_ROW
    # Where keycodes are the bytes, our own rows must not be searched for line numbers.
    are_full = {len(line.text.split()) for line in lines[:-1]} == {_BYTES_A_ROW}
    if machine.memory.unit == "step" and (are_full or (is_pasted and is_alone and are_digits and pairs[1:])):
        return True
    if is_pasted and is_alone and not pairs[1:]:
        fix = f"for a byte, call the file .hex; for an instruction, put the line .machine {machine.name} above it"
        raise failure("alone, this could be a byte in hex, a keycode or an instruction", span, fix)
    are_codes = machine.code.from_keycodes(pairs) if is_alone else not machine.has_text
    if is_pasted and pairs[1:] and not (are_digits and are_codes):
        fix = "if they are bytes, call the file .hex; otherwise write one instruction on each line"
        raise failure("these could be bytes in hex, or keys", span, fix)
    return False


def _decoded(lines: list[SourceLine], machine: Machine) -> Iterator[SourceLine]:
    places = [line for line in lines for _ in line.text.split()]
    if len(places) > 2 * machine.memory.capacity:
        raise failure(f"these {len(places):,} bytes are more than the {machine.title} holds", Span(lines[0].span.file))
    try:
        instructions = machine.code.decode(bytes.fromhex(" ".join(" ".join(line.text.split()) for line in lines)))
    except BadBytes as damage:
        raise failure(str(damage), places[min(damage.offset, len(places) - 1)].span) from None
    at = 0
    for instruction in instructions:
        yield places[min(at, len(places) - 1)]._replace(instruction=instruction)
        at += machine.code.size(instruction)
