"""The HP-41's keypad: shift, the ALPHA and USER keyboards, and functions that prompt for their operand."""

from typing import Any, cast

from rpnkit.engine.base import Engine
from rpnkit.engine.keypad import DIGITS, Keypad, Keys
from rpnkit.machines.hp41 import codec
from rpnkit.machines.hp41.engine import Hp41
from rpnkit.machines.hp41.engine.keyboard import assigned_to, meaning
from rpnkit.machines.hp41.prompts import PROMPTS, Prompt, Wants
from rpnkit.machines.hp41.text import from_glyphs, glyphs
from rpnkit.ops import OPS, Kind
from rpnkit.program import Instruction, Operand
from rpnkit.target.keys import keystrokes

_SHIFT, _ALPHA, _SHIFT_ALPHA, _USER = "SHIFT", "ALPHA", "SHIFT ALPHA", "USER"
_WHILE_SPELLING = {"Enter": _ALPHA, "Backspace": "BSP", "Escape": "CLA", "^": "↑"}


class Hp41Pad(Keypad):
    def __init__(self, engine: Engine[Any]) -> None:
        super().__init__(engine)
        self._cpu = cast(Hp41, engine)
        self._toggles, *rows = self.rows
        self._keycodes = {key: 10 * row + at for row, keys in enumerate(rows, 1) for at, key in enumerate(keys, 1)}
        themselves = {key: key for key in (*DIGITS, *"+-*/.")}
        self.layers = {**self.layers, _SHIFT_ALPHA: {**themselves, **self.layers[_SHIFT_ALPHA]}}
        self.cancel()

    def cancel(self) -> None:
        self._shifted = False
        self._prompt: Prompt | None = None
        self._scrolled = 0  # characters of the prompt that have left the display, for good

    def press(self, key: str) -> list[Instruction]:
        prompt, layer = self._prompt, self.layer
        if self.engine.state.off and key != "ON":
            return []
        if key == _SHIFT and (not prompt or prompt.wants in (Wants.NAME, Wants.KEY)):  # or else it means IND
            self._shifted = not self._shifted
            return []
        keycode = self._keycodes.get(key, 0) * (-1 if self._shifted else 1)
        self._shifted &= key == _USER and not prompt
        if prompt and key != "ON":
            return self._answer(prompt, key, self.layers[layer if _ALPHA in layer else _ALPHA].get(key, ""), keycode)
        self._prompt = None
        if key in self._toggles:
            return self._function(key)
        return self._alpha_key(key, layer) if _ALPHA in layer else self._plain_key(key, layer, keycode)

    @property
    def layer(self) -> str:
        spells = self._prompt.wants is Wants.NAME if self._prompt else _ALPHA in self.engine.annunciators
        return " ".join([_SHIFT] * self._shifted + [_ALPHA] * spells)

    @property
    def pending(self) -> str:
        return _SHIFT * self._shifted

    @property
    def prompt(self) -> str | None:
        return self._line_of(self._prompt)[self._scrolled :] if self._prompt else None

    def _typed(self, character: str) -> Keys:
        """A letter is itself where one is awaited. Elsewhere, a capital runs the local label of that name."""
        if _ALPHA in self.layer:
            if character == "Escape" and self._prompt:
                return ("BSP",) * (len(self._prompt.text) + 1)
            return self._spelling(_WHILE_SPELLING.get(character, character.upper()))
        if self._prompt and self._prompt.wants is Wants.STACK and character.upper() in tuple("XYZTL"):
            return self._spelling(character.upper())
        if not (character.isupper() and character in self.machine.label_keys):
            return ("BSP",) if character == "Escape" and self._prompt else super()._typed(character)
        key = self._spelling(character)
        if self._prompt:
            return (_ALPHA, *key, _ALPHA) if self._prompt.takes_a_name else key
        is_the_key = self._shifted or (_USER in self.engine.annunciators and not self.engine.programming)
        return key if is_the_key else ("XEQ", _ALPHA, *key, _ALPHA)

    def _spelling(self, legend: str) -> Keys:
        """The keys for a legend of the ALPHA keyboard."""
        for layer in (_ALPHA, _SHIFT_ALPHA):
            for key in (key for key, each in self.layers[layer].items() if each == legend):
                return (_SHIFT, key) if _ALPHA in self.layer and (layer == _SHIFT_ALPHA) != self._shifted else (key,)
        return (legend,) if legend in (_ALPHA, "BSP") else ()

    def _alpha_key(self, key: str, layer: str) -> list[Instruction]:
        legend = self.layers[layer].get(key, key)
        if len(legend) == 1:
            return [codec.text_line(from_glyphs(legend))]
        return self._function(legend)

    def _plain_key(self, key: str, layer: str, keycode: int) -> list[Instruction]:
        if _USER in self.engine.annunciators and (name := assigned_to(self._cpu, keycode)):
            return self._execute(name)
        letter = self.layers[f"{layer} {_ALPHA}".strip()].get(key, "")
        if letter in self.machine.label_keys:  # the engine knows whether the label or the function is meant
            return [Instruction(OPS["label key"], Operand(Kind.LABEL, letter))]
        return self._function(self.layers[layer][key] if layer else key)

    def _function(self, legend: str) -> list[Instruction]:
        if prompt := PROMPTS.get(legend):
            return self._ask(prompt)
        return keystrokes(legend, self.machine) or []

    def _line_of(self, prompt: Prompt) -> str:
        is_line = self.engine.programming and prompt.is_programmable
        shown = prompt.shown[:-1] + "-_" if prompt.wants is Wants.KEY and self._shifted else prompt.shown
        return f"{self._cpu.line_number + 1:02} " * is_line + shown

    def _ask(self, prompt: Prompt) -> list[Instruction]:
        self._prompt, self._scrolled = prompt, 0
        self._cpu.begin_function()
        return []

    def _execute(self, name: str) -> list[Instruction]:
        """A program of that name comes before a function, and a function may want an operand."""
        label = Operand(Kind.GLOBAL, name)
        prompt = None if label in self._cpu.main.labels else PROMPTS.get(glyphs(name))
        return self._ask(prompt) if prompt else [meaning(self._cpu, Instruction(OPS["GSB"], label))]

    def _answer(self, prompt: Prompt, key: str, letter: str, keycode: int) -> list[Instruction]:
        self._prompt = answered = prompt.after(key, letter, keycode)
        if not answered:
            return []
        if answered.wants is not Wants.NOTHING:
            self._scrolled = max(self._scrolled, len(self._line_of(answered).replace(".", "")) - self.face.cells)
            return []
        self._prompt = None
        if answered.function == "XEQ" and answered.kind is Kind.GLOBAL:
            return self._execute(answered.text)
        return [answered.instruction]


KEYPAD = Hp41Pad
