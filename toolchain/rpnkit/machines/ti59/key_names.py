"""The keys to press on a real TI-59, step by step: `2nd Lbl`, `STO 2nd Ind`, `INV SBR`."""

from rpnkit.engine.key_names import KeyNames
from rpnkit.machines.ti59.memory import BLOCK, steps_beside
from rpnkit.machines.ti59.steps import CODES, IND, INV, KEYS, UNMERGED, Slot, operands
from rpnkit.ops import Kind
from rpnkit.program import Instruction, Program

_ON_NO_KEY = {CODES[name] for name in ("HIR", "RTN", *UNMERGED)}


class Ti59KeyNames(KeyNames):
    def in_program(self, instruction: Instruction, previous: Instruction | None = None) -> list[str] | None:
        if instruction.operand and instruction.operand.kind is Kind.RAW:
            return None
        steps = self.machine.code.encode([instruction])
        inverse = len(steps) > 1 and steps[0] == INV
        key = KEYS[steps[inverse]]
        lines = [*["INV"] * inverse, self._function(key.code)]
        for slot, operand in operands(steps, inverse + 1, key.slots_after(inverse)):
            lines += self._operand(slot, operand)
        return lines if all(lines) else None

    def in_run_mode(self, key: Instruction, user_mode: bool = False) -> str | None:
        if key.op in self.machine.commands.values():
            return "2nd " * (key.op.name not in self.keys) + self.printed(key.op.name)
        lines = self.in_program(key)
        return " ".join(lines) if lines else None

    def partition(self, registers: int) -> tuple[str, str]:
        blocks = -(-registers // BLOCK)
        shown = f"{steps_beside(blocks * BLOCK) - 1}.{max(blocks * BLOCK - 1, 0):02}"
        return f"the partition to {shown}", f"{blocks} 2nd Op 17"

    def to_the_top(self, program: Program) -> str:
        return "RST"

    def _function(self, code: int) -> str:
        name = KEYS[code].mnemonic
        if name in UNMERGED:
            return f"{self._key(CODES[UNMERGED[name]])} {self._key(IND)}"
        return "INV SBR" if name == "RTN" else self._key(code)

    def _key(self, code: int) -> str:
        """Empty if no one key has the code."""
        key = KEYS[code]
        legend = key.printed if key.mnemonic in ("CLR'", "INV'") else self.printed(key.mnemonic)
        return "" if code in _ON_NO_KEY else "2nd " * key.is_shifted + legend

    def _operand(self, slot: Slot, steps: bytes) -> list[str]:
        first, last = steps[0], f"{steps[-1]:02X}"
        if len(steps) == 2:
            return [str(first) if slot.takes_address and first != IND else self._key(IND), last]
        if slot.takes_label:
            return [self._key(first)]
        return [str(first) if first <= 9 else ""] if slot.takes_one_digit else [last]


KEY_NAMES = Ti59KeyNames
