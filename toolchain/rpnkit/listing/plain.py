"""Tells source from a published listing, cheaply, so that source never pays for the search for a layout."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from rpnkit.diagnostics import Error, Span, failure, listed
from rpnkit.files import LARGEST_FILE, extension_of, unify_line_ends
from rpnkit.machines import canonical_name, machine_named
from rpnkit.program import SourceLine, source_lines
from rpnkit.target.machine import Machine
from rpnkit.target.spelling import NUMBER

MOST_LINES = 100_000
# The longest program of any machine, printed with keycodes and a remark on each line, is within this.
MOST_PASTED_WORDS = 50_000

_CONSTRUCT = re.compile(
    r"\.(?:const|register|flag|label|macro|function|include|if|example|error|module)(?!\S)", re.IGNORECASE
)
_NAMED_LABEL = re.compile(r"([^\W\d]\w*):(?![^\s;])")
_JUMP = re.compile(r"(?:\w+:\s+)?(?i:(?:[fgh] |INV )?(?:GTO|GSB|XEQ|SBR|SOLVE|INTEG|EQ|GE|DSZ \w+|IFF \w+))\s+(\w+)")
_EXPRESSION = re.compile(r"(?:[^\s\d;\"{#/@][^\s;\"{]*+\s++){0,2}\{[^{}\"]+\}\s*(?:;|$)")
_NUMBERED = re.compile(r"0{1,3}[0-9](?:[-:.,*♦▸]?\s*[^\s\d;.]|[-:,]?\s+\d)|1[-:.]?\s+LBL")
_NO_INSTRUCTION = re.compile(r";|//|\.(?:machine|title|description|mode)(?!\S)", re.IGNORECASE)
_HTML = re.compile(r"\s*(?:<\?xml[^>]*+>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html|head|body)", re.I | re.DOTALL)
# What the language would take for something else: a spreadsheet's quotes, a row of instructions, a module's number.
_PASTED_SIGNS = re.compile(r'"""|^"[^"]*"[;,]"|^[^;]+;[^;]+;|; *XROM|^0[0-9]+$|⊤')
LONE_BYTE = r"\A\s*+[0-9A-F]{2}(?: E\d)?\s*\Z"  # or an instruction: 12, 20 E4, CE
# What may be left of a legend that has lost a sign, a number that stands apart as a page's does, a margin, a few bytes.
_MAY_BE_DAMAGED = re.compile(
    r"(?im)^ *(?:[fgh] )?(?:e|x|x *y|[\w.]+(?=\?))\??\s*$|\n\s?\n *\d{1,3}[ \t]*(?:\n\s?\n|\n?\Z)|^ *1\s+2\s+3$"
    f"|{LONE_BYTE}"
)
_MODEL = re.compile(r"\b(?:(HP|TI|DM|SR)[- ‑]?(\d\d)(?!\d)|(\d\d)C[VXE]?\b)", re.IGNORECASE)
_RELATED = {"97": "67", "42": "41", "58": "59"}
_WORD = re.compile(r"[^\s\[\]{}|│;\"]+|[|│;\"]")
# What `-f bbcode` wrote, as it stands or as it is copied from a forum.
_MARK = "(a page by rpnkit)"
_POST = rf"""(?mx)
    ^(?P<tagged>\[b\])? (?P<title>.{{1,200}}?) (?(tagged)\[/b\]) \ {re.escape(_MARK)} \ *\n
    (?P<prose> (?: (?!.*{re.escape(_MARK)}) .*\n )*? )
    (?(tagged)
        \[b\]Listing\[/b\] \ *\n \[code\] (?P<code> (?s: (?!{re.escape(_MARK)}) . )*? ) \[/code\]
      | Listing \ *$
    )
"""


class Trust(Enum):
    """How sure it is that every line is meant as program, and so what may be set aside as prose."""

    PASTED = auto()  # anything round the listing
    FILED = auto()  # it is called .rpn or opens with a directive: only what stands round a numbered listing
    GIVEN = auto()  # the argument of a call: nothing
    LANGUAGE = auto()  # it uses what no published listing has: nothing


class Text(NamedTuple):
    content: str
    file: str
    lines: Sequence[SourceLine]
    trust: Trust

    @property
    def is_called_hex(self) -> bool:
        return extension_of(self.file) == ".hex"

    @property
    def is_html(self) -> bool:
        return bool(_HTML.match(self.content))

    def is_plain_for(self, machine: Machine | None) -> bool:
        """Whether the language can take it as it is, as it does a long source. Raises `Error` for a long page."""
        if self.is_called_hex:
            return False
        is_pasted = self.trust is Trust.PASTED
        if self.trust is Trust.LANGUAGE and not any(_NUMBERED.match(line.text) for line in self.lines):
            return True
        is_suspect = self.trust is Trust.LANGUAGE or (is_pasted and _MAY_BE_DAMAGED.search(self.content))
        if machine and not is_suspect and _is_bare(self.lines, machine, is_pasted):
            return True
        words = sum(len(_WORD.findall(line.text)) for line in self.lines if line.text[0] not in ";#")
        if is_pasted and not self.is_html:  # of a web page, only the text counts
            check_length(words, self.file)
        return not is_pasted and words > MOST_PASTED_WORDS


def classify(content: str, file_name: str, prose: bool) -> Text:
    content = _within_limits(content, file_name)
    if _MARK in content:
        content = re.sub(_POST, _title_and_listing, content)
    lines = source_lines(content, file_name)
    if _uses_the_language(lines) and not _HTML.match(content):
        trust = Trust.LANGUAGE
    elif not prose:
        trust = Trust.GIVEN
    else:
        opening = next((line.text for line in lines if line.text[0] != ";"), "")
        is_filed = extension_of(file_name) == ".rpn" or opening.lower().startswith((".machine", ".title"))
        trust = Trust.FILED if is_filed else Trust.PASTED
    return Text(content, file_name, lines, trust)


def check_length(words: int, file_name: str) -> None:
    if words > MOST_PASTED_WORDS:
        message = f"this is over the limit of {MOST_PASTED_WORDS:,} words for a pasted page"
        raise failure(message, Span(file_name), "paste just the listing")


def mentioned_machines(text: str, file_name: str) -> list[str]:
    """The machines that the text names, or else its extension does: .41, .25, .ti59."""
    models = {found[2] or found[3] for found in _MODEL.finditer(text)}
    names = {canonical_name(_RELATED.get(model, model)) for model in models} - {None}
    return sorted(filter(None, names or [canonical_name(extension_of(file_name)[1:])]))


def undecided(names: Sequence[str], file_name: str) -> Error:
    titles = listed([machine_named(name).title for name in names], "or")
    return failure(
        f"this could be for the {titles}", Span(file_name), f"name the machine with -m: {listed(names, 'or')}"
    )


def other_models(text: str) -> list[str]:
    """The calculators that the text names and rpnkit does not know, such as HP-65."""
    named = (found for found in _MODEL.finditer(text) if found[1])
    return sorted({f"{each[1].upper()}-{each[2]}" for each in named if not mentioned_machines(each[0], "")})


def _uses_the_language(lines: Sequence[SourceLine]) -> bool:
    """A declaration, a macro, an expression, or a jump to a name."""
    if any(_CONSTRUCT.match(line.text) or _EXPRESSION.match(line.text) for line in lines):
        return True
    labels = {found[1] for line in lines if (found := _NAMED_LABEL.match(line.text)) and len(found[1]) > 1}
    return bool(labels) and any((found := _JUMP.match(line.text)) and found[1] in labels for line in lines)


def _is_bare(lines: Sequence[SourceLine], machine: Machine, is_pasted: bool) -> bool:
    """Whether each line is a comment, one instruction or one number. A pasted column of numbers may be keycodes."""
    parse = cache(machine.code.parse)
    numbers = names = 0
    for line in lines:
        if _NO_INSTRUCTION.match(line.text):
            continue
        label = not is_pasted and _NAMED_LABEL.match(line.text)
        text = line.text[label.end() if label else 0 :].partition(";")[0].strip()
        if is_pasted and _PASTED_SIGNS.search(line.text):
            return False
        if NUMBER.fullmatch(text):
            numbers += 1
        elif text:
            if _NUMBERED.match(text) or "⊤" in text or not parse(text):  # after the raised T, a ; is text
                return False
            names += 1
    return not is_pasted or ((names > 0 or numbers < 2) and not _opens_as_a_page([line.text for line in lines[:8]]))


def _opens_as_a_page(texts: Sequence[str]) -> bool:
    """With a title, a table that has a row for each cell, or a spreadsheet's quotes on every row."""
    is_quoted = len(texts) > 3 and all(text[0] == '"' for text in texts)
    return is_quoted or texts[:6:2] == ["1", "2", "3"] or (texts[0].istitle() and texts[0].isalpha())


def _title_and_listing(post: re.Match[str]) -> str:
    """Our own prose is never program, whatever it looks like. Each line keeps its number."""
    title = post["title"].replace("|", "/")  # with bars, it would be the row of a table
    return f".title {title}\n" + "\n" * post["prose"].count("\n") + (f"\n{post['code']}" if post["tagged"] else "")


def _within_limits(text: str, file_name: str) -> str:
    if len(text) > LARGEST_FILE:
        raise failure(f"the text is longer than the limit of {LARGEST_FILE:,} characters", Span(file_name))
    text = unify_line_ends(text.removeprefix("\ufeff"))
    if text.count("\n") > MOST_LINES:
        raise failure(f"the text is longer than the limit of {MOST_LINES:,} lines", Span(file_name))
    if not text.strip():
        raise failure("the file is empty", Span(file_name))
    return text
