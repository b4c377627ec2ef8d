"""The second pass: turn the statements that hold no names into machine lines."""

import re
from collections.abc import Callable, Iterable
from decimal import ROUND_HALF_UP, Decimal
from functools import cache, lru_cache

from rpnkit.assembler.expansion import Expansion
from rpnkit.assembler.statements import Piece, Statement
from rpnkit.diagnostics import closest, quoted
from rpnkit.machines.suggest import explain
from rpnkit.numeric.words import private_context
from rpnkit.ops import OPS, Kind, Shape
from rpnkit.program import Instruction, Operand
from rpnkit.syntax.tree import NAME, SourceError, text_of
from rpnkit.target.numerals import DECIMAL, is_numeral
from rpnkit.target.spelling import NUMBER, fold, read_number

_BY_NAME = re.compile(r'XROM +"?(.+?)"?')
_AMBIGUOUS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}(?: ?[eE][-+]?[0-9]{1,2})?")
_REMEDIES = {
    Kind.REGISTER: "declare it: .register {}",
    Kind.FLAG: "declare it: .flag {}",
    Kind.LABEL: "mark its place with a line '{}:'",
    Kind.LINE: "mark its place with a line '{}:'",
}


@cache
def _remembering(parse: Callable[[str], Instruction | None]) -> Callable[[str], Instruction | None]:
    """Keep its answers from one source to the next, as an editor assembles after every key."""
    return lru_cache(maxsize=16384)(parse)


class StatementReader:
    """Looks up instructions and numbers, and explains a statement that is neither."""

    def __init__(self, expansion: Expansion, names: Iterable[str]) -> None:
        self._machine = expansion.declarations.machine
        self._declared = expansion.declarations
        self._macros = expansion.macros
        self._names = list(dict.fromkeys(names))
        self.parse = _remembering(self._machine.code.parse)
        self._number = cache(_numeral if self._machine.has_integers else self._keys_of_number)

    def read(self, statement: Statement) -> Piece:
        """Raises `SourceError`."""
        if statement.instruction:
            return Piece(statement, (statement.instruction,))
        text = text_of(statement.words)
        if function := self._module_function(text):
            return Piece(statement._replace(comment=statement.comment or text), (function,))
        if _AMBIGUOUS.fullmatch(fold(text)):
            meanings = f"{text.replace(',', '')} or {text.replace(',', '.')}"
            fix = "write a decimal point, and no commas between thousands"
            raise SourceError(f"'{text}' is not read as a number: it could mean {meanings}", fix)
        value = statement.words[0].value
        found = self.parse(text) if value is None else None
        # A machine with a line for each number would take any digits as keystrokes, even those that it misreads.
        written = fold(text).replace(",", ".").lstrip("+") if found and found.op.shape is Shape.NUMBER else fold(text)
        if found and not (found.op.shape is Shape.NUMBER and NUMBER.fullmatch(written)):
            return Piece(statement, (found,))
        if lines := self._number(written, value if len(statement.words) == 1 else None):
            return Piece(statement, lines, is_number=True)
        raise self._misused_name(statement) or self._unknown(statement, text)

    def _keys_of_number(self, text: str, exact: Decimal | None) -> tuple[Instruction, ...] | None:
        """The lines that enter it, rounded to the machine's digits. An expression comes rounded, beside its `exact`."""
        machine, keys_of = self._machine, self._machine.code.number
        if not (number := read_number(text)):
            return None
        if exact is not None and exact != number[1] and (keys := keys_of(f"{exact:e}")):
            return keys
        rounding = private_context(machine.digits, ROUND_HALF_UP)
        return keys_of(text) or keys_of(f"{rounding.normalize(number[1]):e}" if number[1] else "0")

    def _module_function(self, text: str) -> Instruction | None:
        if not (functions := self._declared.module_functions):
            return None
        prefixed = _BY_NAME.fullmatch(text.upper())
        return functions.get(prefixed[1] if prefixed else text.upper())

    def _misused_name(self, statement: Statement) -> SourceError | None:
        first = statement.words[0]
        for word in statement.words:
            if word.text in self._declared.constants:
                return SourceError(f"the constant '{word.text}' needs braces", f"write {{{word.text}}}", word)
        if re.match(rf"(?![Xx] ){NAME} += ", text := text_of(statement.words)):
            return SourceError("a constant is declared with .const", f"write .const {text}")
        if first.text in self._macros:
            return SourceError(f"the macro '{first.text}' is used before it is defined", "move its .macro above", first)
        if first.text in self._names:
            return SourceError(
                f"'{first.text}' is a name, not an instruction", "put RCL, GTO or the like before it", first
            )
        if re.fullmatch(rf"{NAME}:\S+", first.text):
            return SourceError("a label needs a space after its colon", place=first)
        return None

    def _unknown(self, statement: Statement, text: str) -> SourceError:
        first, last = statement.words[0], statement.words[-1]
        if macro := closest(first.text, self._macros):
            return SourceError(
                f"there is no macro or instruction {quoted(first.text)}", f"did you mean {macro}?", first
            )
        cause, fix = explain(text, self._machine)
        is_word = len(last.text) > 2 and re.fullmatch(NAME, last.text) and not NUMBER.fullmatch(last.text[1:])
        near = closest(last.text, self._names)
        numbered = (text_of([*statement.words[:-1], last._replace(text=number)]) for number in ("01", "1"))
        sample = next(filter(None, map(self.parse, numbered)), None)
        if last is first or not (is_word or near) or not sample or not sample.operand or first.text.upper() == "BYTES":
            return SourceError(cause, fix)
        if first.text.upper() == "LBL":
            return SourceError(cause, f"a named label is a line of its own, '{last.text}:'; {fix}".rstrip("; "), last)
        if not (remedy := _REMEDIES.get(sample.operand.kind)):
            return SourceError(cause, fix)
        fix = f"did you mean {near}?" if near and near != last.text else remedy.format(last.text)
        return SourceError(f"nothing here is called {quoted(last.text)}", fix, last)


def _numeral(text: str, exact: Decimal | None) -> tuple[Instruction, ...] | None:
    """One line that stands for a number, until `numbers.key_numerals` knows its base."""
    numeral = Operand(Kind.NUMBER, text if exact is None else f"{DECIMAL}{exact}")
    return (Instruction(OPS["number"], numeral),) if is_numeral(text) else None
