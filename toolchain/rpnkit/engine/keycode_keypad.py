"""The keypad of a keycode machine. Its table lists every instruction with its keys, so the keypad is a dictionary."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, product
from typing import Any, NamedTuple

from rpnkit.engine.base import Engine
from rpnkit.engine.face import Layers
from rpnkit.engine.keypad import DIGITS, MODE_SWITCH, Keypad, Keys, wrong_keys
from rpnkit.ops import OPS
from rpnkit.program import Instruction
from rpnkit.target.keys import keystrokes
from rpnkit.target.machine import PrintedLine

_USER = "USER"
_GOLD = "f"


class _Stroke(NamedTuple):
    key: str
    legend: str  # the one of the key's legends that is meant


_Strokes = tuple[_Stroke, ...]
_Tables = tuple[Layers, dict[Instruction, Keys], dict[Keys, list[Instruction]], dict[Keys, str]]

_TABLES: dict[str, _Tables] = {}  # by machine: they are slow to build, and the page makes a keypad at each edit


def keypad_for(engine: Engine[Any]) -> Keypad:
    """The keypad in the machine's folder, or else the one that its table of keycodes gives."""
    own = engine.machine.part("keypad")
    keypad: Keypad = (own.KEYPAD if own else KeycodePad)(engine)
    return keypad


class KeycodePad(Keypad):
    _held: Keys  # those of the unfinished instruction

    def __init__(self, engine: Engine[Any]) -> None:
        super().__init__(engine)
        self.cancel()
        name = self.machine.name
        tables = _TABLES[name] = _TABLES.get(name) or self._tables()
        self.layers, self._usual, self._finished, self._unfinished = tables

    def _tables(self) -> _Tables:
        table, face = dict(self._table()), self.face
        self.layers = {shift: {**_legends(shift, table), **face.legends.get(shift, {})} for shift in face.places}
        ways = {way: meant for strokes, meant in table.items() for way in self._ways(strokes)} | dict(self._commands())
        usual = {meant: _keys(way) for way, meant in reversed(ways.items())}
        finished = dict(self._lone_legends()) | {_keys(way): [meant] for way, meant in ways.items()}
        unfinished = {
            _keys(way[:length]): " ".join(stroke.legend for stroke in way[:length])
            for way in ways
            for length in range(1, len(way))
        }
        return self.layers, usual, finished, unfinished

    def press(self, key: str) -> list[Instruction]:
        if key == MODE_SWITCH:
            if self.engine.programming or not self.face.prefix_survives_switch:
                self.cancel()
            return [Instruction(OPS["run mode" if self.engine.programming else "program mode"])]
        if key != "ON" and (self.engine.swallows_next_key or self.engine.state.off):
            self.cancel()
            return [Instruction(OPS["ENTER"])]  # any one key would do
        meant = self._detour((*self._held, key))
        if meant.startswith(("Error", "=")):
            self.cancel()
            return (keystrokes(meant[1:], self.machine) or []) if meant[0] == "=" else [wrong_keys(meant)]
        keys = tuple(meant.split())
        if not (keys[-1] in self.layers and not self.layer):  # after a shift, the next key decides
            keys = self._known(keys, (*self.layer.split(), key), (key,))
        if keys in self._unfinished or keys[-1] in self.layers:
            self._held, self._after_prefix = keys, True
            return []
        state = self.engine.state
        ends_entry = self.face.prefix_ends_entry and self._after_prefix and state.entry and len(keys) == 1
        self.cancel()
        return [Instruction(OPS["NOP"])] * bool(ends_entry) + self._finished[keys]

    def keys_of(self, instruction: Instruction) -> Keys:
        """Empty if no keys give it."""
        label = instruction.operand if instruction.op.name == "label key" else None
        keys = self.keys_to(str(label.value)) if label else self._usual.get(instruction, ())
        return keys and self._in_user_mode(keys)

    def cancel(self) -> None:
        self._held = ()
        self._after_prefix = False

    @property
    def layer(self) -> str:
        return self._held[-1] if self._held and self._held[-1] in self.layers else ""

    @property
    def pending(self) -> str:
        return self._unfinished.get(self._held, self.layer)

    @property
    def prompt(self) -> str | None:
        if not (self._held and self.face.shows_prefixes and self.engine.programming):
            return None
        keys = self.layer.split() or self._held
        codes = {key: f"{row}{at}" for row, keys in enumerate(self.rows, 1) for at, key in enumerate(keys, 1)}
        return " ".join(key if key in DIGITS else codes[key] for key in keys).rjust(self.face.cells)

    def _typed(self, character: str) -> Keys:
        """A label's letter runs it, or is the operand that is awaited. USER mode does not change what is meant."""
        is_label = character.isupper() and character in self.machine.label_keys
        keys = self.keys_to(character) if is_label else super()._typed(character)
        if is_label and len(self._held) > bool(self.layer) and (*self._held, keys[-1]) in self._finished:
            return keys[-1:]
        return self._in_user_mode(keys) if keys and (is_label or not self._held) else keys

    def _detour(self, keys: Keys) -> str:
        """What the keys count as."""
        text = " ".join(keys)
        in_mode = f"{'PRGM' if self.engine.programming else 'RUN'}: {text}"
        for pattern, meant in self.face.detours.items():
            if found := re.fullmatch(pattern, text) or re.fullmatch(pattern, in_mode):
                return found.expand(meant)
        return text

    def _known(self, *tries: Keys) -> Keys:
        """A key that cannot go on with the instruction starts afresh, with any shift that came just before it."""
        return next(
            keys for keys in map(self._in_user_mode, tries) if keys in self._unfinished or keys in self._finished
        )

    def _in_user_mode(self, keys: Keys) -> Keys:
        """USER mode exchanges the label keys with the functions that share them."""
        if _USER in self.engine.annunciators and self.layers[_GOLD].get(keys[-1]) in self.machine.label_keys:
            exchanged: dict[Keys, Keys] = {(): (_GOLD, keys[-1]), (_GOLD,): keys[-1:]}
            return exchanged.get(keys[:-1], keys)
        return keys

    def _table(self) -> Iterator[tuple[_Strokes, Instruction]]:
        code = self.machine.code
        for instruction in filter(None, map(code.parse, code.spellings())):
            row = code.rows(instruction)[0]
            if _USER not in row.keys:  # in that mode, the engine makes these of a plain STO or RCL
                yield self._strokes(row), instruction

    def _strokes(self, row: PrintedLine) -> _Strokes:
        """A word that is no key's own legend is on the key that the code in its place names."""
        codes = re.findall(r"\d+|[A-Fbd]", row.keycodes)
        return tuple(
            _Stroke(word if word in self.keys else self.machine.legend(codes[min(at, len(codes) - 1)]), word)
            for at, word in enumerate(row.keys.split())
        )

    def _ways(self, strokes: _Strokes) -> Iterator[_Strokes]:
        """The tables leave out a shift that may as well be pressed: STO f A is STO A."""
        choices: list[list[_Strokes]] = [[strokes[:1]]]
        for before, stroke in pairwise(strokes):
            shifts = (shift for shift, layer in self.layers.items() if layer.get(stroke.key) == stroke.legend)
            spare = [] if before.key in self.layers else [(_Stroke(shift, shift), stroke) for shift in shifts]
            choices.append([(stroke,), *spare])
        return (tuple(chain(*parts)) for parts in product(*choices))

    def _commands(self) -> Iterator[tuple[_Strokes, Instruction]]:
        """Those that are spelt as the legends that they are keyed with, such as GTO .nnn."""
        for spelling in self.machine.commands:
            words = re.findall(r"\.|[^\s.n]+", spelling)
            if spelling == MODE_SWITCH or not all(map(self.keys_to, words)):
                continue
            stem = [_Stroke(key, key if key in self.layers else word) for word in words for key in self.keys_to(word)]
            for digits in product(DIGITS, repeat=spelling.count("n")):
                if command := self.machine.command(spelling.rstrip("n") + "".join(digits)):
                    yield (*stem, *map(_Stroke, digits, digits)), command

    def _lone_legends(self) -> Iterator[tuple[Keys, list[Instruction]]]:
        """Each legend as `rpnrun -k` would take it. CLEAR PREFIX may do no more than its name says."""
        for shift, layer in {"": dict(zip(self.keys, self.keys, strict=True)), **self.layers}.items():
            for key, legend in layer.items():
                found = keystrokes(f"{shift} {legend}", self.machine) or keystrokes(legend, self.machine)
                yield (*shift.split(), key), found or []


def _keys(strokes: _Strokes) -> Keys:
    return tuple(stroke.key for stroke in strokes)


def _legends(shift: str, table: Iterable[_Strokes]) -> dict[str, str]:
    shifted = (strokes[1] for strokes in table if strokes[0].key == shift)
    return {key: legend for key, legend in shifted if legend != key}  # the HP-12C's f 2 has no legend
