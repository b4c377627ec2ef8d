"""The keys to press on a real HP-41: a function's own key if it has one, or else XEQ and its name."""

from functools import cached_property

from rpnkit.engine.key_names import KeyNames
from rpnkit.machines.hp41 import names, table
from rpnkit.machines.hp41.codec import END, is_global_label
from rpnkit.machines.hp41.layout import LONGEST_NAME
from rpnkit.machines.hp41.text import TEXT_MARK, from_glyphs
from rpnkit.ops import OPS, Kind, Shape
from rpnkit.program import Instruction, Operand, Program
from rpnkit.target.keys import keys_of_number_line

_SHIFT = "SHIFT"
_KEYABLE = {Kind.REGISTER: 100, Kind.LABEL: 100, Kind.FLAG: 56, Kind.DIGITS: 10}  # how many numbers a prompt takes


class Hp41KeyNames(KeyNames):
    conventions = (
        "SHIFT is the gold key. Each quotation mark stands for the ALPHA key, and ⊢ for SHIFT APPEND.",
        "A label's letter is also keyed between two presses of ALPHA: XEQ A is XEQ, ALPHA, A, ALPHA.",
    )

    def in_program(self, instruction: Instruction, previous: Instruction | None = None) -> list[str] | None:
        if instruction.op.shape is Shape.NUMBER:
            separator = "ALPHA ALPHA " if previous and previous.op.shape is Shape.NUMBER else ""
            return [separator + self.sequence(keys_of_number_line(instruction))]
        keys = self._instruction(instruction, user_mode=False)
        return [keys] if keys else None

    def in_run_mode(self, key: Instruction, user_mode: bool = False) -> str | None:
        op, operand = key.op, key.operand
        if op.shape is Shape.NUMBER:
            return self.sequence(keys_of_number_line(key))
        if op.shape is Shape.DIGIT:
            return op.name
        if op.name == "label key" and operand:
            return self._label_keys[str(operand.value)]
        if op.name in ("SIZE", "DEL", "PACK"):
            return f'XEQ "{op.name}"' + (f" {operand.value!s:0>3}" if operand else "")
        if op.name == "GTO ..":
            return f"{self._with_shift('GTO')} . ."
        if operand and operand.kind is Kind.GLOBAL and not self.machine.code.has(key):
            return None
        return self.command(key) or self._instruction(key, user_mode)

    def partition(self, registers: int) -> tuple[str, str]:
        return f"SIZE {registers:03}", f'XEQ "SIZE" {registers:03}'

    def to_the_top(self, program: Program) -> str:
        """RTN stays in the current program, so the first one is found by a global label if it has one."""
        for line in program.instructions:
            if line == END:
                break
            if is_global_label(line):
                return self.sequence([Instruction(OPS["GTO"], line.operand), Instruction(OPS["RTN"])])
        return super().to_the_top(program)

    def _instruction(self, instruction: Instruction, user_mode: bool) -> str | None:
        op, operand = instruction.op, instruction.operand
        if operand and op.name in ("text", "append"):
            text = self._spelt(str(operand.value))
            return text and '"' + "⊢" * (op.name == "append") + text + '"'
        function = table.function_of(op)
        if not function or op == table.W or function.shown.startswith("XROM "):
            name = self.machine.code.spell(instruction).removeprefix("XROM ")  # in quotes if its module is plugged in
            return f'XEQ "{text}"' if function and name[0] == '"' and (text := self._spelt(name[1:-1])) else None
        keys = self._own_keys.get(function.mnemonic)
        if not keys or (user_mode and keys in self._label_keys.values()):
            keys = 'XEQ "' + function.shown.rpartition(TEXT_MARK)[2].replace("^", "↑") + '"'
        if not operand:
            return keys
        answer = self._operand(operand)
        return answer and f"{keys} {answer}"

    def _operand(self, operand: Operand) -> str | None:
        """The answer to a function's prompt."""
        kind, value, indirect = operand
        if kind is Kind.GLOBAL:
            name = str(value)
            fits = len(name) <= LONGEST_NAME and name not in self.machine.label_keys and not set(name) & set(".,:")
            return f'"{text}"' if fits and (text := self._spelt(name)) else None
        if indirect:
            register = self._operand(Operand(Kind.REGISTER, value))
            return register and f"{_SHIFT} {register}"
        if isinstance(value, int):
            return self.machine.code.spell_operand(operand) if value < _KEYABLE[kind] else None
        if kind is Kind.LABEL:
            return str(value) if value in self.machine.label_keys else None
        return f". {value!s}" if value in tuple("XYZTL") else None

    def _spelt(self, text: str) -> str | None:
        """None if a character is on no key."""
        return "".join(map(self._characters.__getitem__, text)) if text and set(text) <= {*self._characters} else None

    @cached_property
    def _characters(self) -> dict[str, str]:
        legends = (*self.face.legends["ALPHA"].values(), *self.face.legends["SHIFT ALPHA"].values(), *"0123456789+-*/.")
        return {from_glyphs(legend): legend for legend in legends if len(legend) == 1 and legend != "⊢"}

    @cached_property
    def _own_keys(self) -> dict[str, str]:
        """By mnemonic, the functions that are printed on the keyboard."""
        functions = ((names.function_named(legend), legend) for legend in (*self.keys, *self._shifts))
        on_keys = {function.mnemonic: self._with_shift(legend) for function, legend in functions if function}
        return on_keys | {f"ST{sign}": f"STO {self.printed(sign)}" for sign in "+-*/"}

    @cached_property
    def _label_keys(self) -> dict[str, str]:
        """The legend of the key that each label shares."""
        layers = self.face.legends
        capitals = {letter: key for key, letter in layers["ALPHA"].items()}
        small = {letter: layers[_SHIFT][key] for key, letter in layers["SHIFT ALPHA"].items()}
        return {label: self._with_shift((capitals | small)[label]) for label in self.machine.label_keys}

    @cached_property
    def _shifts(self) -> dict[str, str]:
        return dict.fromkeys(self.face.legends[_SHIFT].values(), _SHIFT)


KEY_NAMES = Hp41KeyNames
