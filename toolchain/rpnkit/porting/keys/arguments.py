"""Translates keys for a port to the TI-59 that keeps only results, and so takes its inputs one by one.

`48 ENTER 180 A` becomes `48 A 180 R/S`. Numbers are held back until a start shows how many of them are needed.
"""

from collections.abc import Sequence

from rpnkit.codegen import lift
from rpnkit.codegen.virtual import register_of
from rpnkit.ops import Shape
from rpnkit.porting.job import starts_a_run
from rpnkit.porting.keys.algebraic import AlgebraicKeymap, number_keys
from rpnkit.porting.keys.keymap import NoSuchKeys
from rpnkit.program import Instruction

Level = tuple[str, ...]  # the keys that bring a level of the original's stack into the display

_RESULT: Level = ("result",)  # it is in the display, and no keys bring it back
_IN_T: Level = ("X<>T",)
_LOST: Level = ()
_OPERATORS = ("+", "-", "*", "/", "Y^X")


class ArgumentKeys:
    def __init__(self, keymap: AlgebraicKeymap) -> None:
        self.keymap, self.output = keymap, keymap.output
        self.functions = {**keymap.keyboard.functions, "CHS": ["+/-"]}
        self.stopped_at(0, lifts=True)

    def stopped_at(self, position: int, lifts: bool) -> None:
        self.inputs = self.output.inputs.get(position)  # that R/S takes; None if it pushes the display on a stack
        self.is_prompt = position > 0 and self.output.origins[position - 1] in self.output.prompts
        self.levels = [_IN_T] * (position in self.output.y_in_t) + [_RESULT]
        self.keyed: int | None = 0  # levels that the user has added; None once the others have been changed
        self.shown, self.state, self._is_open = _RESULT, lift.LiftState(lifts), False

    def translate(self, turn: Sequence[str], overwrites: bool) -> list[str]:
        """The keys for items of which only the last may start a run. `overwrites` if that run begins by dropping X."""
        self._pressed: list[str] = []
        for item in turn:
            keys = self.keymap.keys_of(item)
            if starts_a_run(keys[0]):
                self._start(keys[0], item, overwrites)
                return self._pressed
            self._key(keys[0], item, joins=len(keys) == 1)
            is_digit = keys[0].op.shape is Shape.DIGIT or (keys[0].op.shape is Shape.SIGN and self.state.open)
            after = lift.after(self.state, keys[-1].op, keys[-1].operand, self.keymap.job.source)
            self.state = after._replace(open=is_digit)
        self._show(self.levels[-1], turn[-1])
        return self._pressed

    def _key(self, key: Instruction, item: str, joins: bool) -> None:
        name, levels = key.op.name, self.levels
        if key.op.shape is Shape.DIGIT and self.state.open and joins:
            levels[-1] += tuple(number_keys(item))
        elif key.op.shape is Shape.DIGIT or name in ("RCL", "PI"):
            keys = self.keymap.other(key, item) if name == "RCL" else number_keys(item)
            self._push(tuple(keys), replacing=not self.state.lift)
        elif name == "ENTER":
            self._push(levels[-1], replacing=False)
        elif name in self.functions and levels[-1] not in (_RESULT, _IN_T, _LOST):
            levels[-1] += tuple(self.functions[name])
        elif name in (*self.functions, *_OPERATORS, "X<>Y"):
            self._calculate(name, item)
        else:
            self._store_or_set(key, item)

    def _push(self, level: Level, replacing: bool) -> None:
        self.levels[len(self.levels) - replacing :] = [level]
        if self.keyed is not None:
            self.keyed = max(self.keyed + (not replacing), 1)

    def _calculate(self, name: str, item: str) -> None:
        self.keyed = None
        x = self.levels.pop()
        y = self.levels.pop() if self.levels and name not in self.functions else _LOST
        if name == "X<>Y" and y != _IN_T:
            self.levels += [x, y]
            return
        if name in (*self.functions, "X<>Y"):
            self._show(x, item)
            self._press(self.functions.get(name, ["X<>T"]))
            self.levels += [_IN_T] * (name == "X<>Y")
        elif x == _RESULT and y == _IN_T:
            self._press(["X<>T", name, "X<>T", "="])
        else:
            self._show(y, item)
            self._press([name, *self._plain(x, item), "="])
        self.levels.append(_RESULT)
        self.shown = _RESULT

    def _store_or_set(self, key: Instruction, item: str) -> None:
        keys = self.keymap.other(key, item)
        if keys and keys[0].startswith("STO"):
            self._show(self.levels[-1], item)
            recall = keys[0].replace("STO", "RCL")
            self.levels = [_LOST if recall in level else level for level in self.levels[:-1]] + [(recall,)]
            self._press(keys)
            self.shown = (recall,)
        elif register_of(key.operand) is None:
            self._pressed += keys
            if keys[0].startswith("GTO"):
                is_top = keys == ["GTO 000"] or not key.operand
                self.inputs = self.output.inputs[
                    0 if is_top or not key.operand else self.keymap.entry(key.operand, item)
                ]

    def _start(self, key: Instruction, item: str, overwrites: bool) -> None:
        start, wanted, levels = self.keymap.start(key, item), self.inputs, self.levels[: len(self.levels) - overwrites]
        if key.operand:
            wanted = self.output.inputs[self.keymap.entry(key.operand, item)]
        if wanted is None:
            self._push_all(levels, overwrites, item)
            wanted, levels = 0, []
        if wanted > len(levels):
            raise NoSuchKeys(self.keymap.lack(item, f"key all {wanted} inputs first").diagnostics)
        for level in levels[len(levels) - wanted :]:
            self._show(level, item)
            self._press(start)
            start, self.shown = ["R/S"], _LOST
        self._press(start * (not wanted))

    def _push_all(self, levels: list[Level], overwrites: bool, item: str) -> None:
        """Put the keyed numbers but the last on the port's stack. R/S will push the last."""
        if self.keyed is None or self.keyed < overwrites + self.is_prompt:
            raise NoSuchKeys(self.keymap.lack(item, "key a number at this stop, and nothing else").diagnostics)
        keyed = levels[len(levels) - (self.keyed - overwrites) :]
        for at, level in enumerate(keyed):
            self._press(self.keymap.pushing * (at > 0))
            self._show(level if level != _RESULT else (f"RCL {self.output.registers['X']:02}",), item)
        self._pressed += [self.keymap.keyboard.no_number] * (not keyed)

    def _show(self, level: Level, item: str) -> None:
        if level != self.shown or level == _LOST:
            self._press(["CE"] * self._is_open + self._plain(level, item))
            self.shown, self._is_open = level, not level[-1].startswith("RCL")

    def _plain(self, level: Level, item: str) -> list[str]:
        if level in (_RESULT, _IN_T, _LOST):
            raise NoSuchKeys(self.keymap.lack(item, "key that number again").diagnostics)
        return list(level)

    def _press(self, keys: list[str]) -> None:
        """Press keys that change the display."""
        if keys:
            self._pressed += keys
            self.shown, self._is_open = _LOST, False
            self.levels[:] = [_LOST if level == _RESULT else level for level in self.levels]
