"""The words that can stand at the cursor."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from rpnkit.analysis.document import DocumentLine
from rpnkit.analysis.meanings import DIRECTIVES, meaning, sample_of
from rpnkit.analysis.source import Analysis
from rpnkit.assembler.expressions import FUNCTIONS
from rpnkit.compiler.backend import FUNCTION_NAMES
from rpnkit.diagnostics import Span
from rpnkit.machines import NAMES, machine_named
from rpnkit.ops import PLACES, Kind
from rpnkit.syntax import forms
from rpnkit.syntax.statements import KEYWORDS
from rpnkit.syntax.tree import mnemonic_length
from rpnkit.target.machine import Machine

_VARIABLES = ("register", "parameter", "local")
_NAMES_FOR = {Kind.REGISTER: _VARIABLES, Kind.FLAG: ("flag", "parameter")}
_NAMES_FOR |= dict.fromkeys(PLACES, ("label", "function", "parameter"))


class Completion(NamedTuple):
    text: str
    kind: str  # a `SourceName`'s, or "instruction", "directive", "keyword" or "machine"
    detail: str = ""


def completions(source: Analysis, place: Span) -> tuple[Span, list[Completion]]:
    """The part of the line that a completion replaces, and every choice. The editor narrows them as one types."""
    row = source.row_at(place)
    before = row.span.text[: place.column - 1]
    passed = [token for token in row.tokens if token.column < place.column and token.kind != "LABEL"]
    in_formula = before.count("{") > before.count("}") or _holds_statements(row)
    typed = re.split(r"[^\w.]" if in_formula else r"\s", before)[-1]
    words = [token.text for token in passed if token.column < place.column - len(typed)]
    if before.count('"') % 2 or any(token.kind in ("COMMENT", "TEXT") for token in passed):
        choices: Iterator[Completion] = iter(())
    elif not words and typed.startswith("."):
        choices = (Completion(f".{name}", "directive", DIRECTIVES.get(name, "")) for name in forms.DIRECTIVES)
    elif in_formula:
        choices = _in_formula(source, row, is_first=not words)
    elif row.directive:
        choices = _after_directive(source, row.directive, words[1:])
    else:
        choices = _in_instruction(source, row, words)
    return place._replace(column=place.column - len(typed), length=len(typed)), list(dict.fromkeys(choices))


def _holds_statements(row: DocumentLine) -> bool:
    is_asm = any(opener.keyword == "asm" for opener in row.blocks)
    return row.inside("function") and not is_asm and not row.directive


def _names(source: Analysis, row: DocumentLine, kinds: tuple[str, ...]) -> Iterator[Completion]:
    symbols = source.names.visible_from(row)
    return (Completion(symbol.name, symbol.kind, symbol.note) for symbol in symbols if symbol.kind in kinds)


def _in_formula(source: Analysis, row: DocumentLine, is_first: bool) -> Iterator[Completion]:
    yield from _names(source, row, ("constant", *_VARIABLES))
    yield Completion("pi", "constant")
    yield from (Completion(name, "function") for name in FUNCTIONS)
    if _holds_statements(row):
        yield from _names(source, row, ("function", "label", "flag"))
        built_in = (*FUNCTION_NAMES, "input", "solve", "integrate")
        yield from (Completion(name, "function") for name in built_in if not name.startswith("_"))
        yield from (Completion(word, "keyword") for word in (KEYWORDS if is_first else ("and", "or", "not")))


def _after_directive(source: Analysis, directive: str, words: list[str]) -> Iterator[Completion]:
    is_condition = directive in ("if", "elif")
    if is_condition and "has" in words:
        yield from _next_words(source.machine, words[words.index("has") + 1 :])
    elif is_condition or directive == "machine":
        yield from (Completion(name, "machine", machine_named(name).title) for name in NAMES)
        yield from (Completion(word, "keyword") for word in ("has", "not") if is_condition)


def _in_instruction(source: Analysis, row: DocumentLine, words: list[str]) -> Iterator[Completion]:
    machine = source.machine
    if row.inside("example"):
        yield from _names(source, row, ("register", "flag", "label", "function"))
        yield from _next_words(machine, [])
        return
    if not words:
        yield from _names(source, row, ("macro", "parameter"))
        for module in machine.modules if machine else ():
            yield from (Completion(each.name, "instruction", str(module)) for each in module.entries if each.line)
    elif (sample := machine and sample_of(" ".join(words), machine)) and sample.operand:
        kind = Kind.REGISTER if sample.operand.indirect else sample.operand.kind
        yield from _names(source, row, _NAMES_FOR.get(kind, ()))
    elif not sample:
        yield from _names(source, row, (*_VARIABLES, "flag", "label", "function"))
    is_shifted = mnemonic_length(words) > 1 and len(words[0]) == 1
    yield from _next_words(machine, words[is_shifted:])


def _next_words(machine: Machine | None, words: list[str]) -> list[Completion]:
    return _words_after(machine.name, tuple(word.upper() for word in words[:3])) if machine else []


@lru_cache(maxsize=256)
def _words_after(name: str, words: tuple[str, ...]) -> list[Completion]:
    """The words that can follow these in one of the machine's instructions."""
    machine, choices = machine_named(name), {}
    for spelling in machine.code.spellings():
        *head, last = parts = spelling.split()[: len(words) + 1]
        if tuple(map(str.upper, head)) == words and last not in choices:
            sample = sample_of(" ".join(parts), machine) or machine.code.parse(spelling)
            choices[last] = Completion(last, "instruction", meaning(sample, machine) if sample else "")
    return list(choices.values())
