"""The interface of a keypad, which collects single keys into instructions. Its caller runs them."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

from rpnkit.engine.base import Engine
from rpnkit.engine.face import Layers, face_of
from rpnkit.ops import OPS, Kind
from rpnkit.program import Instruction, Operand

Keys = tuple[str, ...]

DIGITS = tuple("0123456789")
MODE_SWITCH = "PRGM"  # what slides it to its other side, among the keys


class Keypad(ABC):
    def __init__(self, engine: Engine[Any]) -> None:
        self.engine, self.machine, self.face = engine, engine.machine, face_of(engine.machine.package)
        self.rows = [row.split() for row in self.machine.keyboard]
        self.keys = tuple(dict.fromkeys(key for row in self.rows for key in row))
        self.layers: Layers = self.face.legends

    @abstractmethod
    def press(self, key: str) -> list[Instruction]:
        """Whatever this key completes."""

    @abstractmethod
    def cancel(self) -> None:
        """Forget an unfinished instruction."""

    @property
    @abstractmethod
    def layer(self) -> str:
        """The one that the next key is taken from; empty for the keys' own legends."""

    @property
    @abstractmethod
    def pending(self) -> str:
        """The unfinished instruction, in words."""

    @property
    def prompt(self) -> str | None:
        """What takes over the display while an instruction is unfinished, if anything does."""
        return None

    def takes(self, key: str) -> bool:
        """Whether it is one of the keys, or the mode switch."""
        return key in self.keys or (key == MODE_SWITCH and bool(self.face.mode_switch))

    def stops_a_run(self, key: str) -> bool:
        return self.face.any_key_stops or key in ("R/S", "ON")

    def keys_to(self, legend: str) -> Keys:
        """The key with that legend, after its shift key if it needs one; empty if there is none."""
        if self.takes(legend):
            return (legend,)
        shifted = ((shift, key) for shift, layer in self.layers.items() for key in layer if layer[key] == legend)
        return next((keys for keys in shifted if keys[0] in self.keys), ())

    @cached_property
    def shortcuts(self) -> dict[str, str]:
        """The legend that each key of the computer stands for."""
        known = {character: [*filter(self.keys_to, legends)] for character, legends in self.face.shortcuts.items()}
        return {character: legends[0] for character, legends in known.items() if legends}

    def typed(self, character: str) -> Keys:
        """The keys that a key of the computer stands for just now."""
        keys = self._typed(character)
        if len(keys) > 1 and self.engine.swallows_next_key:  # the second would act without its shift
            return keys[:1]
        return keys[1:] if len(keys) > 1 and keys[0] == self.layer else keys

    def _typed(self, character: str) -> Keys:
        if character in self.shortcuts:
            return self.keys_to(self.shortcuts[character])
        return (character,) if len(character) == 1 and character in self.keys else ()


def wrong_keys(error: str) -> Instruction:
    """What a keypad gives for keys that only make the machine show that error."""
    return Instruction(OPS["wrong keys"], Operand(Kind.TEXT, error))
