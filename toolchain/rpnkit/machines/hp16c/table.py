"""The HP-16C's instruction set. Its letters are digits too, so fewer loose spellings are safe than elsewhere."""

import re
from collections.abc import Sequence

from rpnkit.machines.hp16c.ops import BASE_OPS, HP16C_OPS
from rpnkit.numeric.entry import EntryRules
from rpnkit.ops import Kind
from rpnkit.program import Instruction, Operand
from rpnkit.target import legends
from rpnkit.target.keycodes import KeycodeTable
from rpnkit.target.spelling import squeeze

_HEX = "0123456789ABCDEF"
_REGISTERS = {name: address for address, name in enumerate((*_HEX, *(f".{digit}" for digit in _HEX)))}
_MEANINGS = {
    **BASE_OPS,
    **{f"FLOAT {digits}": f"FIX {digits}" for digits in range(10)},
    "FLOAT .": "SCI",
    "DSZ": "DSZ I",
    "ISZ": "ISZ I",
}

# Squeezed spellings of listings and of the Jovial assembler, and the mnemonic for each.
_ALSO = {
    "1'S": "1S 1’S 1`S 1´S SETCOMPL1'S SETCOMPL1’S",
    "2'S": "2S 2’S 2`S 2´S SETCOMPL2'S SETCOMPL2’S",
    "UNSGN": "UNSIGNED UNSIGN UNS SETCOMPLUNSGN",
    "DBL*": "DBLX",
    "DBLR": "DBLRMD",
    "SL": "ASL",
    "WSIZE": "WS WSZ",
}
_ALIASES = {other: mnemonic for mnemonic, others in _ALSO.items() for other in others.split()}

_NUMERAL = re.compile(r"(?!(?:CB|DEC|CF[0-5])$)[0-9A-F]{2,}", re.IGNORECASE)
_BY_NUMBER = re.compile(r"(STO|RCL|LBL|GTO|GSB)([1-3][0-9])")


class Hp16cTable(KeycodeTable):
    def __init__(self, rows: Sequence[Sequence[str]], entry: EntryRules) -> None:
        super().__init__(rows, entry, _MEANINGS, HP16C_OPS, _REGISTERS)

    def read(self, text: str) -> Instruction | None:
        if _NUMERAL.fullmatch(text):  # not F? 0 for F0, nor + for ADD
            return None
        rest = legends.split_prefix(text)[1]
        key = squeeze(rest)
        if key == "B":  # squeezing drops the question mark, which alone tells the test from the digit
            return super().read("B?" if rest.endswith("?") else text.upper())
        if (found := _BY_NUMBER.fullmatch(key)) and int(found[2]) < len(_REGISTERS) and not legends.is_separate(rest):
            return super().read(f"{found[1]} {self.spell_operand(Operand(Kind.REGISTER, int(found[2])))}")
        return super().read(_ALIASES.get(key, text))

    def parse_operand(self, kind: Kind, text: str) -> Operand | None:
        if kind is Kind.REGISTER and re.fullmatch("[1-3][0-9]", text) and int(text) < len(_REGISTERS):
            return Operand(kind, int(text))
        return super().parse_operand(kind, text)
