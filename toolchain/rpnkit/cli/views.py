"""A calculator and its program as lines of text: for the terminal, the debugger, traces and profiles."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import groupby

from rpnkit.diagnostics import duration, plural
from rpnkit.engine.base import MODULE_POSITIONS
from rpnkit.engine.clock import SECOND
from rpnkit.formats.text.lines import Usage, aligned, flags_used, registers_held, value_in_words
from rpnkit.ops import Shape
from rpnkit.run.places import Places
from rpnkit.run.runner import Runner

_WIDEST_COLUMN = 20  # the odd long text may stick out


class ListingView:
    """The programs in memory and in modules, an instruction a row. It follows them as keys edit them."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._rows = lru_cache(maxsize=8)(self._laid_out)

    def row(self, position: int) -> str:
        part, index = self._runner.places.part_at(position)
        rows = self._rows(part)
        return rows[index] if index < len(rows) else "(end)".ljust(min(map(len, rows), default=0))

    def commented(self, position: int) -> str:
        part, index = self._runner.places.part_at(position)
        comment = "".join(line.comment for line in part.program.instructions[index : index + 1])
        if position >= MODULE_POSITIONS:
            comment = f"in {part.program.title}"
        return f"{self.row(position)}  ; {comment}" if comment else self.row(position).rstrip()

    def sourced(self, position: int) -> str:
        """The row with its source line, unless the row above came from the same one."""
        places = self._runner.places
        if not (source := places.source(position)):
            return self.commented(position) if position < MODULE_POSITIONS else self.row(position).rstrip()
        is_repeated = position and source == places.source(position - 1)
        return self.row(position).rstrip() if is_repeated else f"{self.row(position)}  ; {source}"

    def number(self, position: int) -> str:
        return self.row(position).split()[0]

    def traced(self, position: int) -> str:
        places = self._runner.places
        source = places.part_at(position)[0].program.title if position >= MODULE_POSITIONS else places.source(position)
        return f"{self.row(position)}  {stack_line(self._runner)}{source and '  ; '}{source}"

    def around(self, centre: int, reach: int | None, breakpoints: Collection[int]) -> Iterator[str]:
        """Without a reach, all of the program that the centre is in."""
        here, (part, index) = self._runner.engine.position, self._runner.places.part_at(centre)
        first, length = centre - index, len(part.program.instructions)
        index, reach = min(index, length), length if reach is None else reach
        if first:
            yield f"in {part.program.title}:"
        for position in range(first + max(index - reach, 0), first + min(index + reach + 1, length)):
            marks = ("*" if position in breakpoints else " ") + (">" if position == here else " ")
            yield f"{marks} {self.sourced(position)}"

    def profile(self, counts: Mapping[int, int], cycles: Mapping[int, int]) -> Iterator[str]:
        """The listing with a count and the real machine's seconds for each line.

        Labels never count as unused: some machines jump past them.
        """
        instructions = self._runner.engine.program.instructions
        width = len(f"{max(counts.values(), default=0):,}")
        second = self._runner.engine.clock.costs[SECOND]
        time_width = len(f"{max(cycles.values(), default=0) / second:,.2f} s")
        in_modules = sorted(position for position in counts if position >= MODULE_POSITIONS)
        for position in (*range(len(instructions)), *in_modules):
            time = f"{cycles[position] / second:,.2f} s" if counts.get(position) else ""
            count = f"{counts[position]:,}" if counts.get(position) else "-"
            text = self.sourced(position) if position < MODULE_POSITIONS else self.commented(position)
            yield f"{count:>{width}}  {time:>{time_width}}  {text}"
        idle = {at for at, line in enumerate(instructions) if not counts.get(at) and line.op.shape is not Shape.LABEL}
        runs = [list(run) for never, run in groupby(range(len(instructions)), idle.__contains__) if never]
        spans = ("-".join(dict.fromkeys(map(self.number, (run[0], run[-1])))) for run in runs)
        total = duration(sum(cycles.values()) / second)
        yield f"{plural(sum(counts.values()), 'line')} run in {total}; never ran: {', '.join(spans) or 'none'}"

    def _laid_out(self, part: Places) -> list[str]:
        machine, program = part.machine, part.program
        cells = [
            (machine.spell_line(number), *map(" ".join, zip(*machine.code.rows(instruction), strict=True)))
            for number, instruction in machine.numbered(program.instructions)
        ]
        width = _width(keycodes for _, keycodes, _ in cells)
        rows = [
            machine.listing_row.format(number=at, keycodes=codes, keys=keys, width=width) for at, codes, keys in cells
        ]
        width = _width(rows, most=2 * _WIDEST_COLUMN)
        return [row.ljust(width) for row in rows]


def stack_line(runner: Runner) -> str:
    return "  ".join(f"{name} {value_in_words(runner.peek(name))}" for name in runner.engine.stack_names)


def local_values(runner: Runner) -> Iterator[str]:
    """One line, if a compiled function has locals where the program is."""
    if names := runner.locals():
        yield "locals: " + ", ".join(f"{name} = {value_in_words(runner.peek(name))}" for name in names)


def registers(runner: Runner) -> Iterator[str]:
    yield from _table((use.as_register, use, value) for use, value in registers_held(runner.engine))
    for letter, (_, columns, elements, _) in runner.engine.image().matrices.items():
        for row, at in enumerate(range(0, len(elements), columns), 1):
            yield f"{letter} row {row}: {'  '.join(map(value_in_words, elements[at : at + columns]))}"


def flags(runner: Runner) -> Iterator[str]:
    """A table of the flags that the program uses or that are set."""
    image = runner.engine.image()
    raised = [number for number, on in image.modes.flags.items() if on]
    uses = flags_used(image.program, runner.machine, raised)
    return _table((f"flag {use.spelling}", use, "set" if int(use.spelling) in raised else "clear") for use in uses)


def _width(texts: Iterable[str], most: int = _WIDEST_COLUMN) -> int:
    return min(max(map(len, texts), default=0), most)


def _table(rows: Iterable[tuple[str, Usage, str]]) -> Iterator[str]:
    """A name with a point is left out: locals share registers, so the name of any one of them could mislead."""
    cells = [
        (place, "" if "." in name else name, value, note and f"; {note}") for place, (_, name, note), value in rows
    ]
    return map(str.rstrip, aligned(cells, "  "))
