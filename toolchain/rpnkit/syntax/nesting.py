"""Matches each block with the line that closes it, so that a syntax error never reaches past the end of its line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rpnkit.diagnostics import Diagnostic, Span

DEEPEST = 64
TOO_DEEP = f"blocks, macros and includes are nested beyond the limit of {DEEPEST} levels"

# What opens a block, and the lexer's state for its lines. None keeps the state of the block round it.
_OPENERS = {
    **dict.fromkeys((".if", ".macro")),
    **dict.fromkeys((".function", "if", "while", "for", "repeat"), "function"),
    ".example": "example",
    "asm": "asm",
}


class _Open(NamedTuple):
    name: str  # the block's latest directive or keyword
    state: str
    start: Span

    @property
    def closer(self) -> str:
        return ".end" if self.name.startswith(".") else "until" if self.name == "repeat" else "end"


class Nesting:
    """The open blocks. It tells the grammar of them by the terminals OPEN, BRANCH, CLOSE and UNCLOSED."""

    def __init__(self) -> None:
        self.errors: list[Diagnostic] = []
        self._open: list[_Open] = []
        self._is_too_deep = False

    @property
    def state(self) -> str:
        """That of the lexer, for the next line."""
        return self._open[-1].state if self._open else "INITIAL"

    def before(self, name: str, span: Span) -> Iterator[str]:
        """The terminals to put before a line with this directive or keyword. One that is out of place gets none."""
        if name in _OPENERS and len(self._open) == DEEPEST:
            self._error(TOO_DEEP, span)
            self._is_too_deep = True
        elif name in _OPENERS:
            self._open.append(_Open(name, _OPENERS[name] or self.state, span))
            yield "OPEN"
        elif name in (".end", "end", "until"):
            yield from self._close(name, span)
        elif name in (".elif", ".else", "elif", "else"):
            dot = "." if name.startswith(".") else ""
            if self._open and self._open[-1].name in (f"{dot}if", f"{dot}elif"):
                self._open[-1] = self._open[-1]._replace(name=name)
                yield "BRANCH"
            else:
                order = ".if, .elif, .else" if dot else "if, elif, else, end"
                self._error(f"this {name} has no {dot}if", span, f"the order is {order}")

    def abandon(self, up_to: str = "") -> Iterator[str]:
        """Give up the blocks that lack their last line: all, or those inside the one that has this closer."""
        while self._open and self._open[-1].closer != up_to:
            block = self._open.pop()
            opener = re.sub("elif|else", "if", block.name)
            self._error(f"this {opener} is never closed", block.start, f"close it with {block.closer}")
            yield "UNCLOSED"

    def _close(self, name: str, span: Span) -> Iterator[str]:
        if name == ".end":
            yield from self.abandon(up_to=name)
        if not self._open:
            self._error("this .end closes nothing", span, "it goes after .if, .macro, .function or .example")
        elif (block := self._open[-1]).closer != name:
            self._error(f"this {name} closes nothing", span, f"the {block.name} above closes with {block.closer}")
        else:
            self._open.pop()
            yield "CLOSE"

    def _error(self, message: str, span: Span, fix: str = "") -> None:
        if not self._is_too_deep:  # after that, no .end is matched rightly
            self.errors.append(Diagnostic("error", message, span, fix))
