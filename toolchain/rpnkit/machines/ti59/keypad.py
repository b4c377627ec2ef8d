"""The TI-59's keypad. A key's code is its place, and the table of steps says which operands follow it.

In run mode it gives whole instructions. In learn mode it gives each step as soon as that is known.
"""

from typing import Any

from rpnkit.engine.base import Engine
from rpnkit.engine.keypad import DIGITS, Keypad
from rpnkit.machines.ti59 import steps
from rpnkit.machines.ti59.engine import RUN_FROM_KEY
from rpnkit.machines.ti59.engine.state import Ti59State
from rpnkit.machines.ti59.steps import CODES, IND, KEYS, LBL, MERGED, SBR, Slot
from rpnkit.ops import OPS, Kind
from rpnkit.program import Instruction, Operand

_SECOND = "2nd"
_GTO, _BACK_STEP = CODES["GTO"], Instruction(OPS["BST"])
_WIDTHS = {Slot.DIGIT: 1, Slot.FLAG: 1, Slot.COUNTER: 1, Slot.LABEL: 1, Slot.PLACE: 3, Slot.TARGET: 3}  # in digits


class Ti59Pad(Keypad):
    def __init__(self, engine: Engine[Any]) -> None:
        super().__init__(engine)
        self._places = {key: (row, at) for row, keys in enumerate(self.rows, 1) for at, key in enumerate(keys, 1)}
        shifted = {key: _name(self._code(key, shifted=True)) for key in self.keys if key != _SECOND}
        self.layers = {_SECOND: {key: name for key, name in shifted.items() if name not in ("INV'", "CLR'")}}
        self.cancel()

    def cancel(self) -> None:
        self._shifted = self._follows_inv = self._follows_ind = self._lost_operand = False
        self._awaited_operand = False  # when learn mode began; 2nd brings that back
        self._steps = bytearray()  # of the unfinished instruction
        self._stored: int | None = None  # how many of those are in memory already; None in run mode
        self._slots: list[Slot] = []  # still to fill
        self._digits = ""  # of the first of those
        self._late: list[int] = []  # a key that met the end of memory, and acts only after the next

    def press(self, key: str) -> list[Instruction]:
        state, self._lost_operand = self.engine.state, False
        if key == _SECOND:
            self._shifted, state.keying = not self._shifted, False
            state.awaits_operand |= state.learning and self._awaited_operand
            return []
        keeps_shift = key == "INV" and not (state.learning or self._awaits_a_label)  # 2nd INV is as good as INV 2nd
        code = self._code(key, self._shifted and not keeps_shift)
        self._shifted &= keeps_shift
        is_step = _name(code) == "SST"
        if is_step and self._slots and not state.learning:
            return self._take_step()
        if not is_step and len(state.stepped) == 1:  # the keyboard gives the operand of a key that SST has passed
            self._begin(state.stepped.pop(), state.inverse)
        codes, self._late = [code, *self._late], []
        return [instruction for each in codes for instruction in self._take(each)]

    @property
    def layer(self) -> str:
        return _SECOND * self._shifted

    @property
    def pending(self) -> str:
        begun = steps.printed_names(bytes(self._steps)) if self._slots else ()
        return " ".join(filter(None, (*begun, self._digits, self.layer)))

    @property
    def prompt(self) -> str | None:
        """An operand that finds no step left in memory is lost, and the firmware garbles the display for a moment."""
        return _garbled(self.engine.state) if self._lost_operand else None

    @property
    def _awaits_a_label(self) -> bool:
        return bool(self._slots) and self._slots[0].takes_label and not self._digits

    def _code(self, key: str, shifted: bool) -> int:
        row, column = self._places[key]
        return int(key) if key in DIGITS and not shifted else row << 4 | (column + 5 * shifted) % 10

    def _take(self, code: int) -> list[Instruction]:
        state = self.engine.state
        if not self._slots:
            return self._begin(code, self._follows_inv if state.learning else state.inverse)
        slot = self._slots[0]
        if code <= 9:
            self._digits += str(code)
            return self._fill(self._number()) if len(self._digits) == _WIDTHS.get(slot, 2) else []
        if self._digits:
            return self._end_short_form(code)
        if code == IND and (self._steps[0] in map(CODES.get, MERGED) or slot.takes_ind):
            return self._make_indirect()
        if slot.takes_label and KEYS[code].mnemonic:
            return self._fill([code])
        state.inverse &= state.learning
        waiting = self._release() if state.learning else []  # an IND
        return waiting + self._begin(code, inverse=False)  # the key before gets no operand

    def _take_step(self) -> list[Instruction]:
        """SST gives the next step to a key that awaits its operand, as a label or two digits. A call does not run."""
        state = self.engine.state
        codes = state.program_steps
        if state.counter >= len(codes):
            state.counter, state.error, state.just_passed = len(codes) - 1, True, False
            return []
        step = codes[state.counter]
        state.counter, state.just_passed = state.counter + 1, True
        if self._steps == bytes([SBR, IND]):
            self._steps = bytearray([CODES["GO*"]])
        elif self._steps[0] == SBR and (step > 9 or self._digits):
            self._steps[0] = _GTO
        if step > 9 and self._awaits_a_label:
            return self._take(step)
        given, self._lost_operand = self._take(step >> 4) + self._take(step & 15), False
        return given

    def _begin(self, code: int, inverse: bool) -> list[Instruction]:
        state, name, follows_ind = self.engine.state, _name(code), self._follows_ind
        self._follows_inv = name.startswith("INV") and not inverse
        self._follows_ind = not state.learning and (code == IND or (follows_ind and code <= 9))
        self._slots, self._digits, self._stored = [], "", 0 if state.learning else None
        if command := self.machine.command(name):
            if not state.learning:
                self._awaited_operand = state.awaits_operand
            lost_step = b"\0" * (follows_ind and name == "LRN")  # the firmware stores IND's missing register
            return [command, *self.machine.code.decode(lost_step)]
        if code in (LBL, IND) and not state.learning:
            state.keying = state.awaits_operand = False
            return []
        returns = code == SBR and inverse and state.learning  # RTN takes the place of the INV
        self._steps = bytearray([CODES["RTN"] if returns else code])
        self._slots = [*KEYS[code].slots_after(inverse)]
        if self._slots and not state.learning:
            state.settle()
            state.check_display()
        return [_BACK_STEP] * returns + self._release()

    def _make_indirect(self) -> list[Instruction]:
        self._slots[0] = Slot.POINTER
        if not (merged := MERGED.get(_name(self._steps[0]))):
            self._steps.append(IND)
            return []
        self._steps[0], self._stored = CODES[merged], self._stored and 0
        return [_BACK_STEP] * self.engine.programming + self._release()

    def _end_short_form(self, code: int) -> list[Instruction]:
        """Any other key ends a number. After a call, that key acts as the first step of the program."""
        is_call = self._steps[0] == SBR and self._slots[0] is not Slot.POINTER and self._stored is None
        if is_call:
            self._steps[0] = _GTO
        given = self._fill(self._number())
        if self._lost_operand and _name(code) != "LRN":
            self._late = [code]
            return []
        if is_call and _name(code) != "LRN":
            first = code if KEYS[code].mnemonic else CODES["R/S" if _name(code) == "SST" else "NOP"]
            return [*given, Instruction(RUN_FROM_KEY, Operand(Kind.DIGITS, first))]
        return given + (self._take(code) if self._slots else self._begin(code, inverse=False))

    def _number(self) -> list[int]:
        hundreds, rest = divmod(int(self._digits), 100)
        return [hundreds] * self._slots[0].takes_address + [steps.code_of(rest)]

    def _fill(self, codes: list[int]) -> list[Instruction]:
        self._steps += bytes(codes)
        self._slots, self._digits = self._slots[1:], ""
        return self._release()

    def _release(self) -> list[Instruction]:
        if self._stored is None:
            return [] if self._slots else list(self.machine.code.decode(bytes(self._steps)))
        fresh, self._stored = bytes(self._steps[self._stored :]), len(self._steps)
        self._lost_operand = not self.engine.programming
        return [] if self._lost_operand else list(self.machine.code.decode(fresh))


def _garbled(state: Ti59State) -> str:
    """The display's digits, in the places that learn mode gives them."""
    reading = state.reading()
    digits, minus = reading.mantissa.replace(".", "").lstrip("-"), "-" * reading.negative
    if state.counter == len(state.program_steps):
        return f"0.{digits.zfill(9)[:4]}-{digits.zfill(9)[-5:]}"
    if reading.exponent:
        left = f"00{digits}"[: len(digits)]
        text = f"{minus}.{left}" if len(left) == 8 else "0." + f"{minus or ' '}{left}".rjust(8, "0")
        return text + reading.exponent[0] + digits[-1] + reading.exponent[1] + " ?" * state.error
    return f"{minus}.{digits}" if len(digits) == 10 else "0." + f"{minus or ' '}{digits}".rjust(10, "0")


def _name(code: int) -> str:
    return KEYS[code].mnemonic or KEYS[code].printed


KEYPAD = Ti59Pad
