"""The limits on how far a source may expand, so that macros which multiply one another are refused quickly."""

from collections.abc import Sequence

from rpnkit.assembler.statements import Site
from rpnkit.diagnostics import failure, plural
from rpnkit.program import SourceLine
from rpnkit.syntax.nesting import DEEPEST, TOO_DEEP
from rpnkit.syntax.tree import Word
from rpnkit.target.machine import Machine

MOST_LINES = 100_000
TOO_MANY_LINES = f"the source expands beyond the limit of {MOST_LINES:,} lines"

_MOST_OPERATIONS = 50_000
_TOO_MANY_OPERATIONS = f"the expressions are over the limit of {_MOST_OPERATIONS:,} operations in all"
_MOST_DIFFERENT = 10_000  # instructions: far more than any machine holds, and each is slow to read
_LONGEST_LINE = 1000  # characters that count as one


class Limits:
    """Other work that a source can multiply is added to `lines`, in proportion."""

    def __init__(self, machine: Machine) -> None:
        self.lines = self.operations = 0
        self._machine, self._different = machine, set[tuple[str, str]]()

    def count_line(self, line: SourceLine, site: Site, depth: int) -> None:
        if depth > DEEPEST:
            raise failure(TOO_DEEP, site.span)
        self.lines += 1 + len(line.text) // _LONGEST_LINE
        if self.lines > MOST_LINES or self.operations > _MOST_OPERATIONS:
            while site.call:
                site = site.call.site
            message = TOO_MANY_LINES if self.lines > MOST_LINES else _TOO_MANY_OPERATIONS
            raise failure(message, site.span, "look for macros or includes that multiply one another")

    def count_instruction(self, line: SourceLine, words: Sequence[Word]) -> None:
        self._different.add((line.text, words[-1].text))
        if len(self._different) > _MOST_DIFFERENT:
            title, memory = self._machine.title, self._machine.memory
            holds = f"the {title} holds {plural(memory.capacity, memory.unit)}"
            raise failure(f"the program is far too long: it has over {_MOST_DIFFERENT:,} lines, and {holds}", line.span)
