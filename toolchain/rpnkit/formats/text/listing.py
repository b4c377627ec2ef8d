"""The listing to key in from: line number, keycodes, key sequence. All else is a comment, so it reads back."""

from collections.abc import Iterator

from rpnkit.formats.format import Writing
from rpnkit.formats.text.lines import (
    Usage,
    as_text,
    assignments,
    extent,
    flags_used,
    labels_used,
    listed,
    modes_in_words,
    registers_used,
)
from rpnkit.program import Program
from rpnkit.target.machine import Machine


def write(writing: Writing) -> bytes:
    program = writing.image.program
    head = [f"; {line}" for line in (program.title, *program.description) if line or program.title]
    closing = [f"; {line}" for line in program.closing]
    return as_text([*head, *[""] * bool(head), *_body(program, writing.machine), *closing, "", *_summary(writing)])


def _body(program: Program, machine: Machine) -> Iterator[str]:
    lines = list(listed(program, machine))
    codes_width = max((len(line.keycodes) for line in lines), default=0)
    keys_width = max((len(line.keys) for line in lines), default=0)
    stack_width = max((len(line.stack_in_words) for line in program.instructions), default=0)
    for number, keycodes, keys, instruction in lines:
        text = machine.listing_row.format(number=number, keycodes=keycodes, keys=keys, width=codes_width)
        if instruction:
            yield from (f"; {comment}" for comment in instruction.heading)
            columns = [instruction.stack_in_words.ljust(stack_width)] * bool(stack_width) + [instruction.comment]
            if remark := "  ; ".join(columns).rstrip("; " * (not instruction.comment)):
                text = f"{text}{'':{keys_width - len(keys)}}  ; {remark}"
        yield text


def _summary(writing: Writing) -> Iterator[str]:
    image, machine = writing.image, writing.machine
    program = image.program
    yield f"; {machine.title}: {extent(program, machine)}"
    yield f"; labels: {_in_words(labels_used(program, machine)) or 'none'}"
    yield f"; registers: {_in_words(registers_used(program, machine)) or 'none'}"
    for heading, words in (
        ("flags", _in_words(flags_used(program, machine))),
        ("initial values", assignments(image.registers, machine)),
        ("modes", ", ".join(modes_in_words(image.modes))),
    ):
        if words:
            yield f"; {heading}: {words}"


def _in_words(uses: list[Usage]) -> str:
    return ", ".join(f"{use.spelling} ({use.name})" if use.name else use.spelling for use in uses)
