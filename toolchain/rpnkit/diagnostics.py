"""Messages about a user's input: what is wrong, where, and how to mend it.

Stages add to one `Report` and carry on, so that a single run tells of every error in a file.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Literal, NamedTuple, TypeVar

Severity = Literal["error", "warning", "note"]

MOST_ERRORS = 200
LONGEST_QUOTE = 40
_MOST_CHOICES = 500  # more than any machine has mnemonics, or any real program has names
_WIDEST_EXCERPT = 120
_COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36", "place": "1", "fix": "32"}
_T = TypeVar("_T")


class Span(NamedTuple):
    """A place in a file: a line and column (from 1) in text, an offset in bytes, or the file as a whole."""

    file: str
    line: int = 0
    column: int = 0
    length: int = 1
    text: str = ""  # the whole line, as the user wrote it
    offset: int | None = None

    def __str__(self) -> str:
        if self.offset is not None:
            return f"{self.file}: offset {self.offset}"
        return ":".join(str(part) for part in (self.file, self.line, self.line and self.column) if part)


class Diagnostic(NamedTuple):
    severity: Severity
    message: str
    span: Span | None = None
    fix: str = ""

    def __str__(self) -> str:
        return self.render()

    def render(self, colour: bool = False) -> str:
        def paint(text: str, role: str) -> str:
            return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if colour else text

        place = paint(printable(f"{self.span}: "), "place") if self.span and self.span.file else ""
        lines = [f"{place}{paint(self.severity + ':', self.severity)} {printable(self.message)}"]
        if self.span and self.span.text:
            excerpt, indent, width = _excerpt(self.span)
            lines += [f"    {excerpt}", " " * (4 + indent) + paint("^" * width, self.severity)]
        if self.fix:
            lines.append(f"  {paint('help:', 'fix')} {printable(self.fix)}")
        return "\n".join(lines)


class Error(Exception):
    """Bad input. `diagnostics` holds everything that was found, warnings included."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def failure(message: str, span: Span | None = None, fix: str = "") -> Error:
    """An `Error` to raise where there is no carrying on."""
    return Error([Diagnostic("error", message, span, fix)])


def expect(given: _T, kind: type | tuple[type, ...], wanted: str) -> _T:
    """For the public calls, so that a script's slip is named where it was made."""
    if not isinstance(given, kind):
        raise TypeError(f"expected {wanted}, not {type(given).__name__}")
    return given


class Postponed(Exception):
    """No error has been found so far, and the rest of the work would keep an editor waiting."""


class Report:
    """Collects diagnostics. Under `strict`, warnings count as errors. Under `as_is`, doubts are only warnings.

    If it is `hurried`, the assembler raises `Postponed` rather than choose the lines for long functions.
    """

    def __init__(self, strict: bool = False, as_is: bool = False, hurried: bool = False) -> None:
        self.strict, self.as_is, self.hurried = strict, as_is, hurried
        self.diagnostics: list[Diagnostic] = []
        self.errors = 0

    def add(self, diagnostic: Diagnostic) -> None:
        if self.strict and diagnostic.severity == "warning":
            diagnostic = diagnostic._replace(severity="error")
        self.diagnostics.append(diagnostic)
        self.errors += diagnostic.severity == "error"
        if diagnostic.severity == "error" and self.errors >= MOST_ERRORS:
            raise Error([*self.diagnostics, Diagnostic("note", f"stopped after {MOST_ERRORS} errors")])

    def error(self, message: str, span: Span | None = None, fix: str = "") -> None:
        self.add(Diagnostic("error", message, span, fix))

    def warning(self, message: str, span: Span | None = None, fix: str = "") -> None:
        self.add(Diagnostic("warning", message, span, fix))

    def doubt(self, message: str, span: Span | None = None, fix: str = "") -> None:
        """An error in an input that may be right after all."""
        if self.as_is:
            self.warning(f"{message}; it is taken as it stands", span)
        else:
            self.error(message, span, "; ".join(filter(None, (fix, "if it is right, --as-is takes it as it stands"))))

    def note(self, message: str, span: Span | None = None, fix: str = "") -> None:
        self.add(Diagnostic("note", message, span, fix))

    def check(self) -> None:
        """Raise what has been collected, if any of it is an error."""
        if self.errors:
            raise Error(self.diagnostics)


def printable(text: str) -> str:
    """The text with control and other invisible characters spelt out, so that it cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c in "\t\xa0" else ascii(c)[1:-1] for c in text)


def duration(seconds: float) -> str:
    """A running time, in no more digits than it is known to."""
    if seconds < 59.5:
        return f"{seconds:.{int(seconds < 9.95)}f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes < 60:
        return f"{minutes} min {rest} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes} min"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def quoted(text: str) -> str:
    return f"'{shortened(text)}'"


def shortened(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 3] + "..."


def closest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that is a slip of the fingers away from the word, whatever its case."""
    wanted = word.upper()
    allowed = 1 if len(wanted) < 6 else 2
    candidates = list(islice(choices, _MOST_CHOICES)) if len(wanted) <= LONGEST_QUOTE else []
    for slips in range(min(allowed + 1, len(wanted))):
        if near := [choice for choice in candidates if _within(slips, wanted, choice.upper())]:
            # Among equals, the same letters in another order are the likeliest.
            return min(near, key=lambda choice: sorted(choice.upper()) != sorted(wanted))
    return None


def did_you_mean(word: str, choices: Iterable[str], otherwise: str = "") -> str:
    found = closest(word, choices)
    return f"did you mean {found}?" if found else otherwise


def _within(slips: int, a: str, b: str) -> bool:
    """Whether so many letters added, dropped or changed, or neighbours swapped, turn one word into the other."""
    if a == b or not slips or abs(len(a) - len(b)) > slips:
        return a == b
    same = next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    a, b = a[same:], b[same:]
    rests = [(a[1:], b), (a, b[1:]), (a[1:], b[1:])] + [(a[2:], b[2:])] * (a[:2] == b[1::-1])
    return any(_within(slips - 1, *rest) for rest in rests)


def _excerpt(span: Span) -> tuple[str, int, int]:
    """The part of the line round the span, and the indent and width of its caret."""
    at = max(span.column - 1, 0)
    start = 0 if at < _WIDEST_EXCERPT * 2 // 3 else at - _WIDEST_EXCERPT // 3
    end = start + _WIDEST_EXCERPT
    before = ("..." if start else "") + printable(span.text[start:at])
    marked = printable(span.text[at : min(at + span.length, end)])
    rest = printable(span.text[at:end]) + ("..." if len(span.text) > end else "")
    return (before + rest).rstrip(), len(before), max(len(marked), 1)
