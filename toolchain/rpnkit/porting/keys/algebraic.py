"""Translates keys for a port to the TI-59, which keeps the stack in registers and pushes the display at a start."""

from collections.abc import Iterator, Sequence

from rpnkit.codegen.lift import financial_registers
from rpnkit.codegen.output import Keyboard
from rpnkit.codegen.virtual import register_of
from rpnkit.ops import PLACES, STACK, Shape
from rpnkit.porting.job import starts_a_run
from rpnkit.porting.keys.keymap import Keymap, is_number
from rpnkit.program import Instruction, Operand

_SAME_KEYS = {"CHS": "+/-", "EEX": "EE", "DEG": "DEG", "RAD": "RAD", "GRAD": "GRD"}
_ON_THE_STACK = {
    "X<>Y": "RCL {X}; EXC {Y}; STO {X}",
    "RDN": "RCL {X}; EXC {T}; EXC {Z}; EXC {Y}; STO {X}",
    "CHS": "RCL {X}; +/-; STO {X}",
    **{
        sign: "RCL {Y}; " + sign + "; RCL {X}; =; EXC {X}; STO {L}; RCL {T}; EXC {Z}; STO {Y}; RCL {X}"
        for sign in "+-*/"
    },
}


def _lifts_the_stack(keys: Sequence[Instruction], index: int) -> bool:
    goes_on = index > 0 and keys[index - 1].op.shape is Shape.DIGIT
    return keys[index].op.name in ("ENTER", "RCL") or (is_number([keys[index]]) and not goes_on)


def number_keys(item: str) -> list[str]:
    return [_SAME_KEYS.get(item, item), *["INV EE"] * ("e" in item.lower() and item != "EEX")]


class AlgebraicKeymap(Keymap):
    @property
    def keyboard(self) -> Keyboard:
        assert self.output.keyboard
        return self.output.keyboard

    @property
    def pushing(self) -> list[str]:
        """The keys that push the display at a stop."""
        return self.keyboard.push + [self.keyboard.lifted] * self.output.stops_unlifted

    def manual(self) -> list[str]:
        output, size, (_, enter, keys, no_number, _, stops) = self.output, self.output.modes.size, self.keyboard
        push = " ".join(keys)
        lines = [f"Partition it with {size // self.job.target.memory.block_registers} OP 17."] if size else []
        lines += ["It rounds each result to ten digits, as the original did, which makes it slower."] * self.job.rounds
        if not output.inputs:
            lines.append(f"For ENTER press {enter}; before R/S, which must keep its place, press {push} instead.")
            return [*lines, f"To start or go on without keying a number, press {no_number} first."]
        lines += ["X<>T shows the result that was in Y."] * bool(output.y_in_t)
        if optional := " or ".join(map(self.job.place, sorted({*stops} - output.prompts))):
            lines.append(f"To go on from {optional} without keying a number, press {no_number} before R/S.")
        return lines + [f"Between two numbers that you key at a stop, press {push}."] * bool(stops or output.prompts)

    def conditions(self) -> Iterator[str]:
        yield from super().conditions()
        if max(self.output.inputs.values(), default=0) > 1:
            yield "if you key all of the inputs at each start"

    def change_at(self, place: Operand) -> tuple[list[str], list[str]]:
        if not self.output.inputs:
            return super().change_at(place)
        names = list(reversed("xyzt"[: self.output.inputs[self.output.entries[place]]]))
        label = self._label_keys(self.output.entries[place])
        before = [*" ENTER ".join(names).split(), *self.job.keys_to_start(place)]
        return before, [*names[:1], *label, *(key for name in names[1:] for key in (name, "R/S"))]

    def keys_to_drop_x(self) -> list[str]:
        return [self.keyboard.lifted, self.keyboard.no_number]

    def translate(self, items: Sequence[str]) -> list[str]:
        keys = [self.keys_of(item)[0] for item in items]
        translated: list[str] = []
        waiting = False  # the display holds a number that is not on the stack yet
        stays = False  # and the next number is not to replace it
        for index, (item, key) in enumerate(zip(items, keys, strict=True)):
            name = key.op.name
            if _lifts_the_stack(keys, index):
                if waiting and (stays or name == "ENTER"):
                    translated += self._push(keys[index:])
                waiting, stays = True, name != "ENTER"
            if is_number([key]):
                translated += number_keys(item)
            elif starts_a_run(key):
                translated += [self.keyboard.no_number] * (not waiting) + self.start(key, item)
                waiting = False
            elif name in (*_ON_THE_STACK, *self.keyboard.functions) and not (waiting and name == "CHS"):
                translated += self._on_the_stack(name, item, waiting)
                waiting = False
            elif name != "ENTER":
                translated += self.other(key, item)
                if (register_of(key.operand) or name) in financial_registers(self.job.source):
                    stays = False
                elif name == "STO":
                    stays = True
        return translated + self._push(()) * (waiting and stays)  # so that the next press need not know of it

    def _on_the_stack(self, name: str, item: str, waiting: bool) -> list[str]:
        if self.output.stops_unlifted and not waiting:
            raise self.lack(item)  # X may be off the stack
        places = {level: f"{self.output.registers[level]:02}" for level in STACK}
        keys = _ON_THE_STACK.get(name) or "; ".join(("RCL {X}; STO {L}", *self.keyboard.functions[name], "STO {X}"))
        return self._push(()) * waiting + keys.format(**places).split("; ")

    def _push(self, coming: Sequence[Instruction]) -> list[str]:
        """The keys for ENTER. The label key is shorter, but loses the place in the program, which R/S needs."""
        start = next((key for key in coming if starts_a_run(key)), None)
        if start and start.op.shape is not Shape.STOP:
            return [self.keyboard.enter]
        return [*self.pushing, f"RCL {self.output.registers['X']:02}"]

    def start(self, key: Instruction, item: str) -> list[str]:
        if key.op.shape is Shape.STOP:
            return ["R/S"]
        if (key.op.shape is Shape.OPAQUE and key.op.name != "label key") or not key.operand:
            raise self.lack(item)
        return self._label_keys(self.entry(key.operand, item))

    def _label_keys(self, label: Operand) -> list[str]:
        return [f"{'' if label.value in self.job.target.label_keys else 'SBR '}{label.value!s}"]

    def other(self, key: Instruction, item: str) -> list[str]:
        name, operand = key.op.name, key.operand
        stores = name in financial_registers(self.job.source)
        address = name if stores else register_of(operand) if operand and not operand.indirect else None
        if address is not None and (stores or name in ("STO", "RCL")) and isinstance(at := self.register(address), int):
            return [f"{'STO' if stores else name} {at:02}"]
        if name == "STO" and address in self._unused:
            return []  # there is no room for it, and the program would never have read it
        return self._jump_or_setting(name, operand, item)

    def _jump_or_setting(self, name: str, operand: Operand | None, item: str) -> list[str]:
        if name == "GTO" and operand and operand.kind in PLACES and not operand.indirect:
            return ["GTO 000" if self.is_the_top(operand) else f"GTO {self.entry(operand, item).value!s}"]
        if name in ("RTN", "CLPRGM"):
            return ["GTO 000"]
        if name in ("FIX", "DSP") and operand and not operand.indirect:
            return [f"FIX {operand.value!s}"]
        if name in _SAME_KEYS:
            return [_SAME_KEYS[name]]
        raise self.lack(item)
