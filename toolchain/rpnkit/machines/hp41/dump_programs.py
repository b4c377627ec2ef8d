"""Adds a program to those in an HP-41's memory image, and keeps their key assignments right."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from rpnkit.diagnostics import Report, failure
from rpnkit.machines.hp41.codec import END, is_global_label
from rpnkit.program import Image, Instruction, Program
from rpnkit.target.machine import Machine

KEY_ASSIGNMENTS = "key assignments"  # in `Image.extras`: the registers that put functions on keys
ASSIGNMENT = 0xF0  # opens such a register; then twice a function of two bytes and its key

Lines = list[Instruction]


def key_maps(image: Image) -> tuple[int, int]:
    """Bit maps of the assigned keys, unshifted and shifted. The firmware ignores a key without its bit."""
    maps = [0, 0]
    for key in _keys_in_use(image, image.program.instructions):
        column, rest = divmod(key - 1, 16)
        shifted, row = divmod(rest, 8)
        maps[shifted] |= (1 << 8 * column + row) % (1 << 36)
    return maps[0], maps[1]


def insert(base: Image, program: Program, machine: Machine, report: Report) -> Image:
    """The image with the program in it. Each new program replaces those that have its global labels, or goes last."""
    programs, additions = _split(base.program.instructions), _split(program.instructions)
    for new in additions:
        replaced = _reached_by_labels_of(new, programs, additions)
        for index in replaced:
            _take_over_keys(programs[index], new, program, report)
        programs.insert(replaced[-1] + 1 if replaced else len(programs), new)
        programs = [lines for index, lines in enumerate(programs) if index not in replaced]

    taken = _keys_in_use(base, chain(*(lines for lines in programs if not _among(lines, additions))))
    for name, label in _labels(program.instructions).items():
        if label.op.assigned_key in taken:
            report.warning(f'the key of "{name}" already has another assignment in this image', label.span)
    first = next((index for index, lines in enumerate(programs) if _among(lines, additions[:1])), 0)
    before = sum(map(len, programs[:first]))
    return base._replace(program=program._replace(instructions=tuple(chain(*programs))), line=before and before + 1)


def _reached_by_labels_of(new: Lines, programs: list[Lines], additions: list[Lines]) -> list[int]:
    """The indexes of the old programs in which XEQ would find the new one's labels: the last to have each."""
    last = {name: index for index, old in enumerate(programs) if not _among(old, additions) for name in _labels(old)}
    return sorted({last[name] for name in _labels(new) if name in last})


def _take_over_keys(old: Lines, new: Lines, source: Program, report: Report) -> None:
    """Hand the keys of the old program's labels on to the new labels of the same names."""
    labels = _labels(old)
    first, given = next(iter(labels)), _labels(source.instructions)
    if first not in given:
        shared = next(name for name in labels if name in given)
        cause = f'the label "{shared}" is also in the image\'s program "{first}", which would be deleted'
        raise failure(cause, given[shared].span, "give the label another name")
    report.note(f'the program "{first}" was replaced')
    for index, line in enumerate(new):
        if (label := labels.get(_global_name(line))) and not line.op.assigned_key:
            new[index] = replace(line, op=label.op)
    for name in sorted(labels.keys() - given.keys()):
        also = ", and so is its key assignment" if labels[name].op.assigned_key else ""
        report.warning(f'the label "{name}" of the replaced program is gone{also}')


def _split(instructions: Sequence[Instruction]) -> list[Lines]:
    """The programs, each with an END."""
    programs: list[Lines] = [[]]
    for instruction in instructions:
        programs[-1].append(instruction)
        if instruction == END:
            programs.append([])
    if unfinished := programs.pop():
        programs.append([*unfinished, END])
    return programs


def _among(lines: Lines, programs: list[Lines]) -> bool:
    return any(lines is other for other in programs)


def _global_name(line: Instruction) -> str:
    return str(line.operand.value) if line.operand and is_global_label(line) else ""


def _labels(lines: Iterable[Instruction]) -> dict[str, Instruction]:
    return {name: line for line in lines if (name := _global_name(line))}


def _keys_in_use(image: Image, lines: Iterable[Instruction]) -> set[int]:
    functions = {key for word in image.extras.get(KEY_ASSIGNMENTS, ()) for key in word[3::3]}
    return (functions | {line.op.assigned_key for line in lines}) - {0}
