"""Says which keys to press on the real machine, by the legends printed on it: `g x²`, `f A`, `f CLEAR REG`."""

import re
from collections.abc import Iterable
from functools import cached_property

from rpnkit.engine.face import face_of
from rpnkit.ops import OPS, Kind
from rpnkit.program import Instruction, Operand, Program
from rpnkit.target.machine import MODE_SWITCH, Machine

_MARKUP = re.compile(r"([_^~])\{(.*?)\}")
_SMALL = str.maketrans("x2-1y", "ˣ²⁻¹ᵧ")
_GOLD = "f"


def key_names_of(machine: Machine) -> "KeyNames":
    """The class in the machine's folder, or else the one that its table of keycodes gives."""
    own = machine.part("key_names")
    names: KeyNames = (own.KEY_NAMES if own else KeyNames)(machine)
    return names


class KeyNames:
    """For a keycode machine, whose table has the keys of each instruction. Other machines subclass it."""

    conventions: tuple[str, ...] = ()  # sentences that a reader needs in order to follow the keys

    def __init__(self, machine: Machine) -> None:
        self.machine, self.face = machine, face_of(machine.package)
        self.keys = {key for row in machine.keyboard for key in row.split()}

    def in_program(self, instruction: Instruction, previous: Instruction | None = None) -> list[str] | None:
        """The keys for each line that the instruction takes; None if no keys enter it."""
        if not self.machine.code.has(instruction):
            return None
        words = self.machine.code.rows(instruction)[0].keys.split()
        # The tests that are keyed by number have no legend on the keyboard.
        remark = f" ({self.printed(instruction.op.name)})" if "TEST" in words else ""
        return [" ".join(map(self.printed, words)) + remark]

    def in_run_mode(self, key: Instruction, user_mode: bool = False) -> str | None:
        """The keys for an instruction or a keyboard-only command; None if there are none."""
        label = key.operand.value if key.operand and key.op.name in ("GSB", "label key") else None
        if label in self.machine.label_keys:
            return str(label) if user_mode or label in self.keys else f"{_GOLD} {label!s}"
        if not (lines := self.in_program(key)):
            return self.command(key)
        shares_a_label_key = self.face.legends.get(_GOLD, {}).get(self.machine.code.spell(key), "")
        return f"{_GOLD} " * (user_mode and shares_a_label_key in self.machine.label_keys) + " ".join(lines)

    def sequence(self, keys: Iterable[Instruction], user_mode: bool = False) -> str:
        """The keys of one item, with the digits of a number side by side."""
        words = (self.in_run_mode(key, user_mode) or self.machine.code.spell(key) for key in keys)
        return re.sub(r"(?<=[0-9.])\n(?=[0-9.])", "", "\n".join(words)).replace("\n", " ")

    def partition(self, registers: int) -> tuple[str, str] | None:
        """The setting that gives that many registers, and its keys; None if the machine sees to it by itself."""
        if not (dimension := self.machine.code.parse("DIM (i)")):
            return None
        highest = max(registers - 1, 1)
        return f"the highest register to R{highest}", f"{highest} {self.sequence([dimension])}"

    def to_the_top(self, program: Program) -> str:
        """The keys that go to the start of a program that has just been keyed in."""
        top = Instruction(OPS["RTN"]) if self.machine.labels else Instruction(OPS["GTO"], Operand(Kind.LINE, 0))
        return self.sequence([top])

    def command(self, key: Instruction) -> str | None:
        """Of several spellings, the last is the one that this machine's handbook has."""
        spellings = [spelling for spelling, op in self.machine.commands.items() if op == key.op]
        if not spellings:
            return None
        if spellings[-1] in MODE_SWITCH and self.face.mode_switch:
            return f"(switch to {self.face.mode_switch[spellings[-1] == 'RUN']})"
        stem = spellings[-1].rstrip("n")
        words = [self._with_shift(word) for word in re.findall(r"\.$|\S+", stem.replace("F (I)", "(i)"))]
        digits = [f"{key.operand.value!s:0>{len(spellings[-1]) - len(stem)}}"] if key.operand else []
        return " ".join([*words, *digits])

    def printed(self, legend: str) -> str:
        """A legend as plain text. One that makes sense only beside its neighbours on the keyboard is given in full."""
        text = _MARKUP.sub(_plain, self.face.printed.get(legend, legend))
        if legend == "." or not text or (text in self.keys and text.upper() != legend):
            return legend
        return f"CLEAR {text}" if legend.startswith("CL") and not text.startswith("CL") else text

    def _with_shift(self, legend: str) -> str:
        return self.printed(legend) if legend in self.keys else f"{self._shifts[legend]} {self.printed(legend)}"

    @cached_property
    def _shifts(self) -> dict[str, str]:
        """The shift key before each legend that needs one."""
        code = self.machine.code
        rows = (code.rows(line)[0].keys.split() for line in filter(None, map(code.parse, code.spellings())))
        in_table = {words[1]: words[0] for words in rows if words[0] in self.face.places}
        return in_table | {legend: shift for shift, layer in self.face.legends.items() for legend in layer.values()}


def _plain(markup: re.Match[str]) -> str:
    return f"{markup[2]}\N{COMBINING MACRON}" if markup[1] == "~" else markup[2].translate(_SMALL)
