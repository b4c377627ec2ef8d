"""The forms of a function's statements."""

import re

from rpnkit.diagnostics import did_you_mean, quoted
from rpnkit.syntax.tree import Clause, Expression, ParsedLine, SourceError, Word

ASSIGNMENT, CALL = "assignment", "call"

# What may follow each keyword, and how to write it. In a pattern, a value is the first letter of its kind:
# n for a name, e for an element, f for a call, t for a text, and v for any other.
_VALUE = "[nefv]"
_FORMS = {
    **{word: (_VALUE, f"{word} CONDITION") for word in ("if", "elif", "while", "until")},
    **{word: ("", f"{word} alone on its line") for word in ("else", "end", "repeat", "break", "continue", "asm")},
    "for": (f"n = {_VALUE} to {_VALUE}( step {_VALUE})?", "for k = 1 to n, or for k = 9 to 1 step -2"),
    "return": (f"{_VALUE}*", "return VALUE, or return FIRST, SECOND"),
    "pause": (f"t?{_VALUE}|t", 'pause VALUE, or pause "TEXT", VALUE'),
    ASSIGNMENT: (f"[ne]+ = {_VALUE}+|[ne] [-+*/]= {_VALUE}", "NAME = VALUE"),
    CALL: ("f", "NAME = VALUE, or NAME(VALUE) to call a function"),
}
KEYWORDS = tuple(word for word in _FORMS if word not in (ASSIGNMENT, CALL))

_KINDS = {"name": "n", "element": "e", "function": "f", "text": "t"}
_HABITS = {
    **dict.fromkeys(("endif", "endwhile", "endfor", "next", "wend", "fi", "done"), "close the block with end"),
    **dict.fromkeys(("elseif", "elsif"), "write elif"),
    **dict.fromkeys(("then", "do"), "leave it out, and start the block on the next line"),
    "print": "write pause VALUE",
    "downto": "write for k = 9 to 1 step -1",
    "mod": "write mod(a, b)",
    "let": "leave out let",
}


def statement(written: str, line: ParsedLine) -> ParsedLine:
    """The line that starts with this keyword, or with none, with an error if it has no statement's form."""
    keyword = written.lower() or (ASSIGNMENT if len(line.clauses) > 1 else CALL)
    line = line._replace(keyword=keyword)
    pattern, advice = _FORMS[keyword]
    if line.error or re.fullmatch(pattern, "".join(map(_outline, line.clauses))):
        return line
    return line._replace(error=_fault(line, f"write {advice}"))


def incomplete(text: str) -> SourceError:
    """The error for a line that ends too soon."""
    fix = "look for a missing value or parenthesis; the machine's own lines go between asm and end"
    habit = next(filter(None, map(_HABITS.get, text.lower().split())), fix)
    return SourceError("this statement is incomplete", habit)


def _outline(clause: Clause) -> str:
    kinds = "".join(_KINDS.get(value.kind, "v") for value in clause.values)
    return f" {clause.word.text.lower()} {kinds}" if clause.word else kinds


def _fault(line: ParsedLine, advice: str) -> SourceError:
    words: list[Word | Expression] = [clause.word for clause in line.clauses if clause.word]
    if line.keyword in (ASSIGNMENT, CALL):
        first = line.clauses[0].values[0]
        if first.kind == "name" and not any(word.text.endswith("=") for word in words[:1]):
            fix = did_you_mean(first.text, KEYWORDS, f"{advice}; the machine's own lines go between asm and end")
            return SourceError(f"{quoted(first.text)} starts no statement", _HABITS.get(first.text.lower(), fix), first)
    for word in words:
        if habit := _HABITS.get(word.text.lower()):
            return SourceError(f"{quoted(word.text)} was not expected here", habit, word)
        if word.text == "=" and line.keyword in ("if", "elif", "while", "until"):
            return SourceError("= cannot stand in a condition", "compare with ==", word)
    return SourceError(f"this {line.keyword} is not written as it must be", advice)
