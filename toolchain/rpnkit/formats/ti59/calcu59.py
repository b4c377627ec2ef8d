"""`.ti59`, Calc-U-59's state file: sections of text that give the partition, the keycodes and the registers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import dropwhile
from typing import Any, NamedTuple

from rpnkit.diagnostics import Report, Span, failure
from rpnkit.files import CUT_SHORT, File
from rpnkit.formats.format import Reading, Writing
from rpnkit.formats.losses import Kept, tell_losses
from rpnkit.formats.text.lines import as_text, value_in_words
from rpnkit.formats.ti59.endings import jumps_to_nothing, runs_off_the_end
from rpnkit.machines.ti59 import CODE, MACHINE, memory
from rpnkit.numeric.ti59.number import from_decimal, to_decimal
from rpnkit.program import Address, Image, Instruction, Modes, Program

_INTERPRETED = ("PARTITION", "PROGRAM", "REGISTERS")
# These matter to Calc-U-59 alone. They are kept, under these keys of `Image.extras`, to be written back.
_CARRIED = {
    name: f"{name} section"
    for name in ["MODEL", "PRINTER", "SOLID-STATE-MODULE", "SKIP-RESET", "CUECARD", "KEYSTROKES"]
}
_HEADING = re.compile(rf"({'|'.join((*_INTERPRETED, *_CARRIED))}):\s*(.*)", re.IGNORECASE)
_REGISTER = re.compile(r"([0-9]{1,2})\s*=\s*([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[Ee][-+]?[0-9]{1,4})?)")
_CODE = re.compile("[0-9]{1,2}")
_MOST_LINES = 10_000
_TI58_STEPS, _LACKING_IN_TI58 = 240, 60  # its usual partition, and the registers that only a TI-59 has


class _SectionLine(NamedTuple):
    text: str
    comment: str
    span: Span


class _Step(NamedTuple):
    code: int
    line: _SectionLine


def read(reading: Reading) -> Image:
    report, sections = reading.report, _sections(reading.file)
    steps = _steps(sections["PROGRAM"], report)
    codes = bytes(steps[at].code if at in steps else 0 for at in range(max(steps, default=-1) + 1))
    title, *description = _preamble(sections[""]) or [""]
    program = Program(MACHINE.name, tuple(_located(codes, steps)), title, tuple(description))
    declared = _partition(sections["PARTITION"][-1], len(codes.rstrip(b"\0"))) if sections["PARTITION"] else None
    carried = {key: tuple(filter(None, (line.text for line in sections[name]))) for name, key in _CARRIED.items()}
    extras = {key: lines for key, lines in carried.items() if lines}
    if declared is None and _is_ti58(extras):
        declared = MACHINE.memory.most_registers_beside(max(len(codes), _TI58_STEPS))
    room = MACHINE.memory.most_registers_beside(len(codes)) if declared is None else declared
    registers = dict(_registers(sections["REGISTERS"], room, report))
    end = memory.steps_beside(room)
    _check_gaps(program, steps, end, report)
    lines, is_last_line_open = program.instructions, not reading.file.text().endswith("\n")
    if is_last_line_open and 0 < len(codes) < end and runs_off_the_end(lines) and jumps_to_nothing(lines, len(codes)):
        message = "the file ends in the middle of a line, and the program lacks places that it jumps to"
        report.error(message, steps[max(steps)].line.span, f"{CUT_SHORT}; if it is whole, add a line end")
    modes = Modes(size=None if declared == memory.DEFAULT_REGISTERS else declared)
    return Image(program, registers, modes, extras)


def _is_ti58(extras: Mapping[str, Any]) -> bool:
    return any("58" in model for model in extras.get(_CARRIED["MODEL"], ())[-1:])


def write(writing: Writing) -> bytes:
    """Codes go without step numbers, which versions of Calc-U-59 read in different ways."""
    image, program = writing.image, writing.image.program
    count = memory.partition_for(image)
    memory.words_for(memory.steps_of(image))  # refuses a code that no key has
    held = {at: memory.value_of(memory.word_of(value, at)) for at, value in image.registers.items()}
    numbers: dict[Address, Decimal] = {
        at: value for at, value in held.items() if isinstance(at, int) and isinstance(value, Decimal)
    }
    tell_losses(writing, Kept(numbers, Modes(size=image.modes.size), _CARRIED.values()))
    lines = [f"# {line}" for line in (program.title, *program.description) if line or program.title]
    last_register = max(count - 1 - _LACKING_IN_TI58 * _is_ti58(image.extras), 0)
    lines += [f"PARTITION: {memory.steps_beside(count) - 1}.{last_register:02}", "PROGRAM:"]
    for instruction in program.instructions:
        lines.append(f"{CODE.encode([instruction]).hex(' '):18}# {CODE.spell(instruction):14} {instruction.comment}")
    if numbers:
        lines += ["REGISTERS:", *(f"{at:02} = {value_in_words(value)}" for at, value in sorted(numbers.items()))]
    for name, key in _CARRIED.items():
        if carried := image.extras.get(key):
            lines += [f"{name}:", *carried] if name in ("CUECARD", "KEYSTROKES") else [f"{name}: {carried[-1]}"]
    return as_text(lines)


def _sections(file: File) -> dict[str, list[_SectionLine]]:
    """By heading, with what comes before the first under "". The rest of a heading's own line belongs to it."""
    if file.is_binary:
        raise file.damaged(0, "expected text, but found binary data")
    rows = file.text().split("\n")
    if len(rows) > _MOST_LINES:
        raise failure(f"expected one calculator's memory, but found over {_MOST_LINES:,} lines", Span(file.name))
    sections: dict[str, list[_SectionLine]] = defaultdict(list)
    name = ""
    for number, row in enumerate(rows, 1):
        text, _, comment = (part.strip() for part in row.partition("#"))
        if heading := _HEADING.fullmatch(text):
            name, text = heading[1].upper(), heading[2]
        if text or not name:
            span = Span(file.name, number, row.find(text) + 1, len(text), row)
            sections[name].append(_SectionLine(text, comment, span))
    return sections


def _preamble(lines: list[_SectionLine]) -> list[str]:
    text = "\n".join(f"{line.text} {line.comment}".strip() for line in lines)
    return re.sub(r"\n{3,}", "\n\n", text).strip().splitlines()


def _partition(line: _SectionLine, size: int) -> int:
    """The number of registers beside the last step that the line names."""
    found = re.fullmatch(r"([0-9]{1,3})(\.[0-9]*)?", line.text)
    if not found or int(found[1]) >= MACHINE.memory.capacity:
        raise failure("expected the last step of the partition", line.span, "write it as in PARTITION: 479")
    count = MACHINE.memory.most_registers_beside(int(found[1]) + 1)
    if size > memory.steps_beside(count):
        raise failure(f"the program runs on to step {size - 1:03}, beyond this partition", line.span, "raise it")
    return count


def _steps(lines: list[_SectionLine], report: Report) -> dict[int, _Step]:
    steps: dict[int, _Step] = {}
    at = 0
    lines = [line for line in lines if line.text not in ("...", "…")]
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        numbered = _step_number(line)
        at = at if numbered is None else numbered
        for code in _codes(line, numbered, following and _step_number(following), report):
            if at >= MACHINE.memory.capacity:
                raise failure(f"expected no step beyond {MACHINE.memory.capacity - 1}", line.span)
            if at in steps:
                tell = report.note if steps[at].code == code else report.error
                tell(f"step {at:03} was given on line {steps[at].line.span.line} too", line.span, "remove one of them")
            steps[at] = _Step(code, line)
            at += 1
    return steps


def _check_gaps(program: Program, steps: dict[int, _Step], end: int, report: Report) -> None:
    """A file may leave out stretches of zeros. One missing step, or a missing operand, is a lost line instead."""
    for start, instruction in MACHINE.numbered(program.instructions):
        for at in range(start, min(start + CODE.size(instruction), end)):
            if at not in steps and at - 1 in steps and (at > start or at + 1 in steps):
                fix = f"if it is 0, add the line {at:03} 00"
                report.error(f"step {at:03} is missing", steps[at - 1].line.span, fix)


def _step_number(line: _SectionLine) -> int | None:
    found = re.match(r"[0-9]{3,4}(?!\S)", line.text)
    return int(found[0]) if found else None


def _codes(line: _SectionLine, numbered: int | None, next_number: int | None, report: Report) -> bytes:
    """Every short number is a code, unless the step numbers show that it is only part of a name."""
    words = line.text.split()[numbered is not None :]
    codes = bytes(int(word, 16) for word in words if _CODE.fullmatch(word))
    _check_words(line, words, codes, report)
    if numbered is None or next_number == numbered + len(codes):
        return codes
    # The printer names a digit or an operand by repeating it: `003 00 00` is one step.
    return codes[:1] if next_number == numbered + 1 or codes == codes[:1] * 2 else codes


def _check_words(line: _SectionLine, words: list[str], codes: bytes, report: Report) -> None:
    name = " ".join(dropwhile(_CODE.fullmatch, words))
    named = CODE.step_codes(name) or CODE.step_codes(name.partition(" ")[0])
    if not codes or not _CODE.fullmatch(words[0]) or (name[:1].isdigit() and not named):
        report.error("expected keycodes of two digits, then any names", line.span, "put other text after a #")
    elif named and named.isdisjoint(codes) and not name.upper().startswith("2ND"):
        report.warning(f"'{name}' is not the name of code {codes.hex(' ')}; the code counts", line.span)


def _located(codes: bytes, steps: dict[int, _Step]) -> Iterator[Instruction]:
    for at, instruction in MACHINE.numbered(memory.instructions_in(codes + bytes(memory.LONGEST_OPERANDS))):
        line = steps[at].line if at in steps else None
        if line and (at - 1 not in steps or steps[at - 1].line is not line):
            instruction = replace(instruction, comment=line.comment.removeprefix(CODE.spell(instruction)).strip())
        yield replace(instruction, span=line and line.span)


def _registers(lines: list[_SectionLine], room: int, report: Report) -> Iterator[tuple[Address, Decimal]]:
    for text, _, span in lines:
        if not (found := _REGISTER.fullmatch(text.replace("−", "-"))):
            report.error("expected a register from 00 to 99 and its value", span, "write it as in 05 = -1.5e-3")
        elif int(found[1]) >= room:
            report.error(f"register {found[1]} is outside the partition, which has {room}", span, "lower PARTITION")
        elif x := from_decimal(Decimal(found[2])):
            yield int(found[1]), to_decimal(x)
        else:
            report.error("expected a number of a size from 1e-99 to 9.999999999999e99", span)
