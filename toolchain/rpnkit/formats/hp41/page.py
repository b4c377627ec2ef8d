"""A plug-in module's page: 4,096 words of ten bits, with a catalogue and user programs made ready to run in place."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from rpnkit.diagnostics import Report, Span, failure, plural, printable
from rpnkit.files import DAMAGED, File
from rpnkit.formats.format import Place, Writing
from rpnkit.formats.hp41 import programs
from rpnkit.formats.losses import MODULE_NUMBER, tell_losses
from rpnkit.machines.hp41 import MACHINE, framing, table
from rpnkit.numeric.words import WORD_BYTES
from rpnkit.program import Image, Module, ModuleEntry
from rpnkit.target.machine import BadBytes

WORDS = 4096
REVISION = "1A"

_NUMBERS = range(1, 32)
_MOST_ENTRIES = 64
_ROOM = 0xFF4  # interrupt entries and the module's id follow
_RETURN = 0x3E0
_NAME_START = 0x080
_LONGEST_NAME = 12
# By display code.
_CHARACTERS = bytes([*range(0x40, 0x60), *range(0x20, 0x40)]).decode() + "\x7fabcde\0`\6\4\5\1\x0c\x1d~\r"
_LINE_START = 0x100
_USER_CODE = 0x200  # marks a catalogue entry, and the words before a program and at its end
_END_STATUS = 0x2F
_FORWARD = 0x80
_LONG_LABEL = 0xCF
_WORDS_BEFORE = 2  # each program: they give its size

# In a module a long jump never looks for its label, so one without a label is sent here: to a short GTO, which looks.
_DEAD_END = bytes([framing.SHORT_JUMPS.start, 0]) + framing.end_line(_END_STATUS)


class Pages(NamedTuple):
    """One page or more, as a file holds them."""

    file: File
    words: Sequence[int]
    place: Place  # of a word, by its index
    title: str = ""


def write_page(writing: Writing) -> list[int]:
    codes = programs.programs_of(writing, _END_STATUS)
    tell_losses(writing)
    labels = sum(len(programs.global_labels(code)) for code in codes)
    if labels >= _MOST_ENTRIES:
        raise failure(f"a module lists at most {_MOST_ENTRIES - 1} global labels, but there are {labels}")
    start = 2 * (labels + 3)  # after the catalogue: its two numbers, the entries with the heading's, two zeros
    body = _heading(module_title(writing))
    catalogue = list(divmod(start + len(body) - 1, 256))
    for code in codes:
        top = start + len(body) + _WORDS_BEFORE
        for high, low in (divmod(top + at, 256) for at, line in framing.cut(code) if framing.is_global_label(line)):
            catalogue += [_USER_CODE | high, low]
        body += _module_words(writing, code)
    page = [_number(writing, codes), labels + 1, *catalogue, 0, 0, *body]
    if len(page) > _ROOM:
        raise failure(f"a module holds {_ROOM:,} words, but these programs need {len(page):,}", fix="make two modules")
    page += [0] * (WORDS - 5 - len(page)) + _display_code(module_id(writing))
    return [*page, _checksum(page)]


def module_title(writing: Writing) -> str:
    return writing.image.program.title or programs.name_for(writing, programs.programs_of(writing)[0])


def module_id(writing: Writing) -> str:
    return _displayable(module_title(writing))[:2].ljust(2, "X") + REVISION


def read_pages(pages: Pages, report: Report) -> Image:
    """The user programs."""
    file, words, place, title = pages
    entries, found = _contents(pages, report)
    if not found:
        raise failure("expected user programs, but this module holds only machine code", place(0))
    if (functions := sum(not words[at] & _USER_CODE and at % WORDS > 2 for at, _ in entries)) > 0:
        report.warning(f"left out {plural(functions, 'function')} in machine code", Span(file.name))
    if words[0] in _modules_called([line for lines in found.values() for line in lines]):
        cause = f"the programs call their own module, XROM {words[0]:02}, so they need it plugged in"
        report.warning(cause, Span(file.name))
    image = programs.image_of((found[top] for top in sorted(found)), title)
    return image._replace(extras={MODULE_NUMBER: words[0]} if words[0] in _NUMBERS else {})


def module_in(pages: Pages) -> Module:
    """The pages as the calculator sees them when they are plugged in."""
    file, words, place, title = pages
    catalogue, found = _contents(pages)
    lines: list[bytes] = []
    labels: dict[int, int] = {}  # the address of each global label -> its line
    for top in sorted(found):
        addresses = (
            at for at in range(top, len(words)) if words[at] & _LINE_START and words[at] & 0xFF in framing.CHAINED
        )
        numbers = (number for number, line in enumerate(found[top], len(lines) + 1) if framing.is_global_label(line))
        labels.update(zip(addresses, numbers, strict=False))
        lines += found[top]
    entries = []
    for at, address in catalogue:
        rom, number = words[at - at % WORDS], at % WORDS // 2 - 1
        if rom > _NUMBERS[-1] or (words[at] & _USER_CODE and address not in labels):
            raise failure("expected this catalogue entry to have an XROM number and a name", place(at), DAMAGED)
        if words[at] & _USER_CODE:
            line: int | None = labels[address]
            name = programs.global_labels(lines[labels[address] - 1])[0]
        else:
            does_nothing = _RETURN in words[address : address + 1] or not number
            name, line = _name_before(words, address), 0 if does_nothing else None
        entries.append(ModuleEntry(rom, number, name, line))
    if not entries:
        raise failure("expected a catalogue, but this module lists nothing", place(1), "is it a plug-in module?")
    heading = entries[0].name.strip("- ") * (not entries[0].line)
    return Module(file.name, MACHINE.name, printable(title or heading), framing.join(lines), tuple(entries))


def _contents(pages: Pages, report: Report | None = None) -> tuple[list[tuple[int, int]], dict[int, list[bytes]]]:
    """The catalogue, and the lines of each program by its address. Only a `report` can excuse a wrong checksum."""
    words, place = pages.words, pages.place
    entries: list[tuple[int, int]] = []
    for base in range(0, len(words), WORDS):
        last = base + WORDS - 1
        if words[last] != (right := _checksum(words[base:last])):
            cause = f"wrong checksum: expected {right:03X}, but found {words[last]:03X}"
            fix = "the file is damaged, or was patched without renewing the sum"
            if not report:
                raise failure(cause, place(last), fix)
            report.doubt(cause, place(last), fix)
            report.check()
        entries += _entries(words, base)
    found: dict[int, list[bytes]] = {}
    covered: set[int] = set()
    for at, address in entries:
        if words[at] & _USER_CODE and address not in covered:
            if not (extent := _extent(words, address)) or not (lines := _lines(words, extent)):
                raise failure("expected this catalogue entry to lead to a whole program", place(at))
            found[extent.start] = lines
            covered.update(extent)
    return entries, found


def _name_before(words: Sequence[int], address: int) -> str:
    """A function's name stands before its code, last character first."""
    name = ""
    for word in reversed(words[max(address - _LONGEST_NAME, 0) : max(address, 0)]):
        name += _CHARACTERS[code] if (code := word & ~_NAME_START) < len(_CHARACTERS) else "?"
        if word & _NAME_START:
            break
    return name


def _checksum(words: Sequence[int]) -> int:
    total = sum(words)
    return -(total and (total - 1) % 1023 + 1) % 1024  # each carry comes round to the lowest bit


def _modules_called(lines: list[bytes]) -> set[int]:
    return {table.xrom_numbers(line)[0] for line in lines if line[0] in table.XROM}


def _number(writing: Writing, codes: list[bytes]) -> int:
    """The one asked for; else that of the module it came from; else the highest that the programs do not call."""
    called = _modules_called(framing.lines_of(b"".join(codes)))
    usual = writing.image.extras.get(MODULE_NUMBER) or max(set(_NUMBERS) - called, default=_NUMBERS[-1])
    number = usual if writing.xrom is None else writing.xrom
    if number not in _NUMBERS:
        raise failure(f"there is no XROM number {number}", fix="choose one from 1 to 31")
    if number in called and number != usual:
        cause = f"the programs call functions of XROM {number:02}, whose place this module takes"
        writing.report.warning(cause, fix="choose another number, unless they call their own labels that way")
    return number


def _displayable(title: str) -> str:
    return " ".join(re.sub("[^ -+/-9;-_-]", " ", title.upper()).split())


def _display_code(text: str) -> list[int]:
    return [ord(character) & 0x3F for character in reversed(text)]


def _heading(title: str) -> list[int]:
    """The catalogue's first entry: a name, last character first, and a function that does nothing."""
    name = f"-{_displayable(title)}"
    first, *rest = _display_code((f"{name} {REVISION}" if len(name) <= 8 else name[:11]).ljust(8))
    return [first | _NAME_START, *rest, _RETURN]


def _module_words(writing: Writing, code: bytes) -> list[int]:
    """A program, followed by the dead end if it needs one."""
    if not programs.global_labels(code):
        fix = 'start each program with a label such as LBL "NAME"'
        raise failure("a program in a module needs a global label, since nothing else can reach it", fix=fix)
    lines = list(framing.cut(code))
    strays = [line for at, line in lines if line[0] in framing.LONG_JUMPS and _target(lines, at, line) is None]
    if not strays:
        return _program_words(code)
    jumps = ", ".join(map(MACHINE.code.spell, MACHINE.code.decode(b"".join(dict.fromkeys(strays)))))
    cause = f"{programs.describe(code)} has no label for {jumps}: it will stop with NONEXISTENT, but on another line"
    writing.report.warning(cause, fix="add the label, or take out the jump")
    return _program_words(code) + _program_words(_DEAD_END)


def _program_words(code: bytes) -> list[int]:
    registers, spare = divmod(len(code) - 1, WORD_BYTES)
    lines = list(framing.cut(code))
    words = list(code)
    # COPY keeps links as they are: the first must reach the END that will stand before the copy, over its nulls.
    previous = spare + 1 - WORD_BYTES - programs.END_BYTES
    for at, line in lines:
        if line[0] in framing.CHAINED:
            whole, rest = divmod(at - previous, WORD_BYTES)
            words[at : at + 2], previous = (line[0] << 8 | rest << 9 | whole).to_bytes(2), at
        elif line[0] in framing.SHORT_JUMPS or line[0] in framing.LONG_JUMPS:
            words[at : at + len(line)] = _jump(code, lines, at, line)
        words[at] |= _LINE_START
    words[-1] |= _USER_CODE
    return [registers + 1, _USER_CODE | spare + 1 << 4, *words]


def _target(lines: list[tuple[int, bytes]], at: int, jump: bytes) -> int | None:
    """The first label that fits after the jump, going round to the top."""
    label = jump[0] - framing.SHORT_JUMPS.start if jump[0] in framing.SHORT_JUMPS else jump[2]
    forms = (bytes([_LONG_LABEL, label]), bytes([label + 1]) * (label < len(framing.SHORT_JUMPS)))
    targets = [place for place, line in lines if line in forms]
    return next((place for place in targets if place > at), targets[0] if targets else None)


def _jump(code: bytes, lines: list[tuple[int, bytes]], at: int, line: bytes) -> bytes:
    """With its distance, which the firmware cannot write into a module."""
    target = _target(lines, at, line)
    if line[0] in framing.SHORT_JUMPS:
        if target is None or abs(distance := target - at - 2) >= _FORWARD:
            return line  # the firmware then looks for the label
        return bytes([line[0], abs(distance) | _FORWARD * (distance >= 0)])
    if target is None:
        target = len(code) + _WORDS_BEFORE
    return (line[0] << 8 | abs(target - at - 1)).to_bytes(2) + bytes([line[2] | _FORWARD * (target > at)])


def _entries(words: Sequence[int], base: int) -> Iterator[tuple[int, int]]:
    """Where each entry of a page's catalogue is, and where it points, which may be in a neighbouring page."""
    number, count = words[base : base + 2]
    if number > 0xFF or count > _MOST_ENTRIES:
        return  # a page of the operating system, or a second bank, has no catalogue
    for at in range(base + 2, base + 2 + 2 * count, 2):
        yield at, base + int.from_bytes(bytes([words[at] & 0xFF, words[at + 1] & 0xFF]), signed=True)


def _extent(words: Sequence[int], label: int) -> range | None:
    """Of the program round a global label."""
    if not 0 <= label < len(words) or words[label] ^ _LINE_START not in framing.CHAINED:
        return None
    before = next((at for at in range(label, -1, -1) if words[at] & _USER_CODE), None)
    end = next((at for at in range(label, len(words)) if words[at] & _USER_CODE), None)
    return None if before is None or end is None else range(before + 1, end + 1)


def _lines(words: Sequence[int], extent: range) -> list[bytes] | None:
    with suppress(BadBytes):
        lines = framing.lines_of(bytes(words[at] & 0xFF for at in extent))
        return lines if framing.is_end(lines[-1]) else None
    return None
