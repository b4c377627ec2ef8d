"""The HP-16C's registers, modes and display, with which its instructions work."""

from dataclasses import dataclass
from decimal import Decimal

from rpnkit.diagnostics import failure
from rpnkit.engine.state import STACK, Failure, State
from rpnkit.engine.stepper import Stepper
from rpnkit.machines.hp16c.ops import CARRY, LEADING_ZEROS, OUT_OF_RANGE
from rpnkit.numeric.integers import (
    BASES,
    CLEARED_WORD,
    COMPLEMENTS,
    FLOAT_BITS,
    LETTERS,
    Complement,
    Integer,
    WordFormat,
    base_of,
)
from rpnkit.numeric.words import WORD_BYTES, ZERO, Value, pack, unpack
from rpnkit.program import Address, Image, Modes, Operand
from rpnkit.target.behaviour import Fault

WINDOW_DIGITS = 8
OFFSETS = 256  # of the window, which then goes round
# In `Image.extras`: the bits of the pool and of I that no register shows at the present word size.
HIDDEN_BITS = "bits between the registers"

_NOTATIONS = {"FLOAT": "FIX", "FLOAT .": "SCI"}  # as `Modes` have them, and as the common ops do
_SMALL_DIGITS = str.maketrans("BD", "bd")  # seven segments cannot tell the capitals from 8 and 0


@dataclass(slots=True)
class Hp16cState(State):
    """Outside FLOAT mode, the stack holds patterns of bits as whole numbers. So does I, the only one of `registers`."""

    notation: str = "HEX"
    word_size: int = CLEARED_WORD.size
    complement: Complement = CLEARED_WORD.complement
    window: int = 0  # how many digits are hidden to the right of the display
    pool: str = ""  # the hex digits that the word size cuts into registers, with R0 at the right


class WordProcessor(Stepper[Hp16cState]):
    state_type = Hp16cState
    further_flags = 3

    @property
    def floating(self) -> bool:
        return self.state.notation not in BASES

    @property
    def word(self) -> WordFormat:
        return WordFormat(self.state.word_size, self.state.complement)

    # Registers, as bits

    @property
    def size(self) -> int:
        return len(self.state.pool) // self.word.digits

    def resize(self, count: int) -> None:
        """The pool is whatever the program leaves, so the count means nothing."""
        digits = self.machine.memory.registers_beside(len(self.program.instructions))
        self.state.pool = self.state.pool.rjust(digits, "0")[-digits:] if digits else ""

    def _place(self, address: Address) -> slice:
        digits, end = self.word.digits, len(self.state.pool)
        if isinstance(address, str) or (address + 1) * digits > end:
            raise Failure(Fault.NO_REGISTER)
        return slice(end - (address + 1) * digits, end - address * digits)

    def bits_in(self, address: Address) -> int:
        if isinstance(address, int):
            return int(self.state.pool[self._place(address)], 16) & self.word.ones
        held = super().read(address)
        return int.from_bytes(pack(held)) if self.floating and address != "I" else int(held)

    def put_bits(self, address: Address, bits: int) -> None:
        if isinstance(address, int):
            place, pool = self._place(address), self.state.pool
            self.state.pool = f"{pool[: place.start]}{bits:0{place.stop - place.start}X}{pool[place.stop :]}"
        else:
            super().write(address, _spelt_by(bits) if self.floating and address != "I" else Decimal(bits))

    # Registers, as the stack holds them

    def read(self, address: Address) -> Value:
        bits = self.bits_in(address)
        if not self.floating:
            return Decimal(bits & self.word.ones)
        if bits >> FLOAT_BITS:
            raise Failure(Fault.NOT_A_NUMBER)
        return self.number(_spelt_by(bits))

    def write(self, address: Address, value: Value) -> None:
        bits = int.from_bytes(pack(value)) if self.floating else int(value)
        if address == "I" and not self.floating and self.word.is_negative(bits):
            bits |= self.word.of_register("I").ones ^ self.word.ones
        self.put_bits(address, bits)

    def held_in(self, operand: Operand) -> Decimal:
        return (
            super().held_in(operand) if self.floating else Decimal(self.word.of_register("I").value(self.bits_in("I")))
        )

    # Registers, as a user gives and sees them

    def contents(self, address: Address) -> Value:
        """Minus zero is given as its pattern, since an image leaves zeros out."""
        bits = self.bits_in(address)
        return _spelt_by(bits) if self.floating else Decimal(self.word.of_register(address).value(bits) or bits)

    def _bits_for(self, address: Address, value: Value) -> int:
        word = self.word.of_register(address)
        if self.floating or isinstance(value, bytes):
            return int.from_bytes(pack(value)) & word.ones
        if (bits := word.pattern(value)) is None:
            fix = "change the word size, or use FLOAT mode"
            raise failure(f"{value:.20g} is no whole number that fits in {word.size} bits", fix=fix)
        return bits

    def poke(self, name: str, value: Decimal) -> bool:
        if self.floating:
            return super().poke(name, value)
        if (address := self.address_named(name)) is None or self.peek_register(address) == "none":
            return False
        bits = self._bits_for(address, value)
        super().poke(name, ZERO)  # for what that does to stack lift and to entry
        self.put_bits(address, bits)
        return True

    def peek(self, name: str) -> Decimal | str | None:
        if name == "MODE":
            return f"{base_of(self.state.notation)} {self.status}"
        return super().peek(name)

    def peek_register(self, address: Address) -> Decimal | str:
        if isinstance(address, int) and address >= self.size:
            return "none"
        bits, word = self.bits_in(address), self.word.of_register(address)
        if self.floating:
            return f"bits {held.hex().upper()}" if isinstance(held := _spelt_by(bits), bytes) else held
        return "minus zero" if bits and not word.value(bits) else Integer.of(bits, word, self.state.notation)

    # Images

    def load(self, image: Image) -> None:
        super().load(image._replace(registers={}))
        for address, value in image.registers.items():
            if isinstance(address, int) and address >= self.size:
                name, fix = self.machine.spell_register(address), "shorten the program, or use a smaller word size"
                raise failure(f"register {name} has a value, but does not exist beside this program", fix=fix)
            self.put_bits(address, self._bits_for(address, value))
        if hidden := image.extras.get(HIDDEN_BITS):
            pool, index = hidden
            self.state.pool = f"{int(self.state.pool or '0', 16) | int(pool, 16):X}"
            self.resize(0)
            self.put_bits("I", self.bits_in("I") | index)

    def apply_modes(self, modes: Modes) -> None:
        """The stack is cleared if its bits would mean something else."""
        state, before = self.state, (self.floating, self.state.word_size)
        super().apply_modes(modes)
        state.notation, state.window = _NOTATIONS.get(state.notation, state.notation), 0
        state.word_size, state.complement = self.word.under(state.notation, modes.word_size, modes.complement)
        if (self.floating, state.word_size) != before:
            state.x = state.y = state.z = state.t = state.last = ZERO

    def image(self) -> Image:
        state, word = self.state, self.word
        addresses: list[Address] = [*STACK, "I", *filter(self.bits_in, range(self.size))]
        registers = {address: self.contents(address) for address in addresses}
        digits = state.digits if state.notation == "FIX" else None
        flags = dict.fromkeys(sorted(state.flags), True)
        notation = next((name for name in _NOTATIONS if _NOTATIONS[name] == state.notation), state.notation)
        modes = Modes(notation, digits, flags=flags, word_size=None if self.floating else word.size)
        modes = modes._replace(complement=word.complement)
        shown = sum(word.ones << 4 * word.digits * address for address in range(self.size))
        pool = int(state.pool or "0", 16) & ~shown
        index = self.bits_in("I") & ~word.ones if self.floating else 0
        extras = {HIDDEN_BITS: (f"{pool:X}", index)} if pool or index else {}
        return Image(self.program._replace(registers={}, modes=Modes()), registers, modes, extras, line=state.pc)

    # The display

    @property
    def status(self) -> str:
        return f"{COMPLEMENTS.index(self.state.complement)}-{self.state.word_size:02}"

    @property
    def display(self) -> str:
        state = self.state
        shows_other = state.message or state.programming or state.off
        return super().display if self.floating or shows_other else self.in_base(state.notation, state.window)

    def in_base(self, base: str, offset: int) -> str:
        """Eight digits of X. A point beside the base's letter says that there are more on that side."""
        state, word = self.state, self.word
        sign, digits = word.spell(int(state.x), base).rpartition("-")[1:]
        if pads := self.flag(LEADING_ZEROS) and base != "DEC":
            digits = digits.zfill(len(word.spell(word.ones, base)))
        left, right = "." * (len(digits) > offset + WINDOW_DIGITS), "." * bool(offset)
        if state.entry and not pads:
            digits = digits.zfill(len(state.entry.mantissa))
        visible = digits[: max(len(digits) - offset, 0)][-WINDOW_DIGITS:].translate(_SMALL_DIGITS)
        return f"{sign + visible:>{WINDOW_DIGITS + 1}} {left}{LETTERS[base]}{right}"

    def modes_to_show(self) -> tuple[str, ...]:
        return (
            *super().modes_to_show(),
            *(name for name, flag in (("G", OUT_OF_RANGE), ("C", CARRY)) if self.flag(flag)),
        )


def _spelt_by(bits: int) -> Value:
    """The FLOAT number in the low bits, or those bits if they spell none."""
    return unpack((bits % (1 << FLOAT_BITS)).to_bytes(WORD_BYTES))
