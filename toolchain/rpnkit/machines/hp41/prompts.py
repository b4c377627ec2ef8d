"""An HP-41 function that waits for its operand: what it shows, and what each further key makes of it."""

from enum import Enum, auto
from typing import NamedTuple

from rpnkit.engine.keypad import DIGITS
from rpnkit.machines.hp41 import MACHINE, table
from rpnkit.machines.hp41.layout import LONGEST_NAME
from rpnkit.machines.hp41.table import HP41_OPS
from rpnkit.machines.hp41.text import from_glyphs, glyphs
from rpnkit.ops import Kind, Op
from rpnkit.program import Instruction, Operand

_ASSIGN = "ASN"
_GO_TO_LINE = "GTO ."
_NUMBERED_KEYS = tuple("ABCDEFGHIJ")  # the top two rows stand for 01 to 10


class Wants(Enum):
    """What the next key is taken for."""

    DIGITS = auto()
    STACK = auto()
    NAME = auto()
    KEY = auto()
    NOTHING = auto()


class Prompt(NamedTuple):
    function: str  # as the display shows it
    op: Op
    kind: Kind
    width: int  # in digits
    wants: Wants = Wants.DIGITS
    indirect: bool = False
    text: str = ""  # the operand so far; for ASN, a space and the keycode follow the name

    @property
    def takes_a_name(self) -> bool:
        return self.kind in (Kind.LABEL, Kind.LINE) and self.wants is Wants.DIGITS and not (self.indirect or self.text)

    @property
    def is_programmable(self) -> bool:
        return self.function not in (_GO_TO_LINE, *table.UNPROGRAMMABLE)

    @property
    def instruction(self) -> Instruction:
        """Once it is whole."""
        if self.text == ".":
            return Instruction(HP41_OPS["GTO .."])
        is_number = self.text.isdigit() and self.kind is not Kind.GLOBAL
        return Instruction(self.op, Operand(self.kind, int(self.text) if is_number else self.text, self.indirect))

    @property
    def shown(self) -> str:
        head = self.function + " " * (self.function != _GO_TO_LINE) + "IND " * self.indirect
        if self.wants is Wants.DIGITS:
            return head + self.text.ljust(max(self._width, 1), "_")
        if self.wants is Wants.STACK:
            return f"{head}ST _"
        return head + glyphs(self.text) + (" _" if self.wants is Wants.KEY else "_")

    def after(self, key: str, letter: str, keycode: int) -> "Prompt | None":
        """The prompt after one more key, whose ALPHA legend is `letter`. None if the key cancels the function."""
        if self.wants is Wants.KEY and keycode:
            return self._replace(text=f"{self.text} {keycode}", wants=Wants.NOTHING)
        if key == "BSP":
            return self._rubbed_out()
        if self.wants is Wants.NAME:
            return self._spelt(key, letter)
        if self.wants is Wants.STACK:
            return self._replace(text=letter, wants=Wants.NOTHING) if letter in tuple("XYZTL") else self
        if self.wants is Wants.KEY:
            return self
        if key in DIGITS and self._width:
            return self._with_digits(self.text + key)
        return self if self.text else self._begun(key, letter)

    @property
    def _width(self) -> int:
        return 2 if self.indirect else self.width

    def _with_digits(self, digits: str) -> "Prompt":
        return self._replace(text=digits, wants=Wants.NOTHING if len(digits) == self._width else Wants.DIGITS)

    def _begun(self, key: str, letter: str) -> "Prompt":
        """The first key of the operand, if it is no digit."""
        if letter in _NUMBERED_KEYS and self._width:
            return self._with_digits(f"{_NUMBERED_KEYS.index(letter) + 1:03}"[-self._width :])
        if key == "." and (self.indirect or self.kind is Kind.REGISTER):
            return self._replace(wants=Wants.STACK)
        if self.indirect:
            return self
        if key == "SHIFT" and self.width in (1, 2) and self.function != "LBL":
            return self._replace(indirect=True)
        if key == "ALPHA" and self.takes_a_name:
            return self._replace(wants=Wants.NAME, kind=Kind.GLOBAL)
        if key == "EEX" and self.width == 3:
            return self._replace(text="1", width=4)
        if key == "." and self.function in ("GTO", _GO_TO_LINE):
            return PROMPTS[_GO_TO_LINE] if self.function == "GTO" else self._replace(text=key, wants=Wants.NOTHING)
        return PROMPTS[f"ST{key}"] if self.function == "STO" and key in tuple("+-*/") else self

    def _spelt(self, key: str, letter: str) -> "Prompt":
        if key == "ALPHA" and self.function == _ASSIGN:
            return self._replace(wants=Wants.KEY)
        if key == "ALPHA" and (self.text or not self.width):
            is_local = self.is_programmable and self.text in MACHINE.label_keys
            return self._replace(wants=Wants.NOTHING, kind=Kind.LABEL if is_local else Kind.GLOBAL)
        has_room = len(letter) == 1 and letter not in ".,:⊢" and len(self.text) < LONGEST_NAME
        return self._replace(text=self.text + from_glyphs(letter)) if has_room else self

    def _rubbed_out(self) -> "Prompt | None":
        if self.width == 4 and self.text == "1":
            return PROMPTS[self.function]
        return self._replace(text=self.text[:-1]) if self.text else None


_COMMANDS = (
    *(Prompt(name, HP41_OPS[name], Kind.DIGITS, width) for name, width in (("SIZE", 3), ("DEL", 3), ("CAT", 1))),
    *(Prompt(name, HP41_OPS[name], Kind.LABEL, 0) for name in (_ASSIGN, "CLP", "COPY")),
    Prompt(_GO_TO_LINE, HP41_OPS["go to line"], Kind.LINE, 3),
)
_WIDTHS = {Kind.REGISTER: 2, Kind.FLAG: 2, Kind.LABEL: 2, Kind.DIGITS: 1}
# By the name that the display shows.
PROMPTS = {prompt.function: prompt for prompt in _COMMANDS} | {
    function.shown: Prompt(function.shown, function.op, kind, _WIDTHS[kind])
    for function in table.FUNCTIONS
    if (kind := function.op.operand) in _WIDTHS and kind
}
