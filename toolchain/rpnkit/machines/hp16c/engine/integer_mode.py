"""What the HP-16C's instructions do outside FLOAT mode."""

from decimal import Decimal

from rpnkit.engine import shapes
from rpnkit.engine.shapes import RELATIONS, Handlers, operand_of
from rpnkit.engine.state import STACK, Failure
from rpnkit.machines.hp16c.engine import conversion, words
from rpnkit.machines.hp16c.engine.processor import OFFSETS, WINDOW_DIGITS, WordProcessor
from rpnkit.machines.hp16c.ops import BASE_OPS, CARRY, HP16C_OPS, LEADING_ZEROS, OUT_OF_RANGE
from rpnkit.numeric.entry import Entry
from rpnkit.numeric.integers import BASES, FLOAT_BITS, LARGEST_WORD
from rpnkit.numeric.words import ZERO, clamp, overflows
from rpnkit.ops import OF_X, Shape
from rpnkit.program import Instruction


def key_digit(cpu: WordProcessor, instruction: Instruction) -> None:
    """A digit that would not fit is ignored, but a smaller one may still follow."""
    state, key = cpu.state, instruction.op.name
    if state.entry is None:
        cpu.push(ZERO)
        state.entry = Entry()
        cpu.clock.spend("new number", state.running)
    if (bits := int(state.x) * BASES[state.notation] + int(key, 16)) <= cpu.word.ones:
        state.x, state.entry = Decimal(bits), Entry((state.entry.mantissa + key)[-OFFSETS:])


def backspace(cpu: WordProcessor, instruction: Instruction) -> None:
    state = cpu.state
    keyed, bits = state.entry.mantissa[:-1] if state.entry else "", int(state.x) // BASES[state.notation]
    if keyed and (bits or not cpu.flag(LEADING_ZEROS)):
        state.x, state.entry = Decimal(bits), Entry(keyed)
    else:
        state.x, state.entry, state.lift = ZERO, None, False


def calculate(cpu: WordProcessor, instruction: Instruction) -> None:
    """Apply one of `words.FUNCTIONS`, and move the stack as the op says. Here CHS is a function like any other."""
    op, state = instruction.op, cpu.state
    after, reads, _ = OF_X if op.shape is Shape.SIGN else op.stack
    before = {"x": state.x, "y": state.y, "z": state.z, "t": state.t}
    carry = [cpu.flag(CARRY)] if op.name in words.THROUGH_CARRY else []
    result = words.FUNCTIONS[op.name](cpu.word, *carry, *(int(before[level]) for level in reads[::-1]))
    state.x, state.y = Decimal(result.x), Decimal(result.y) if after[1] == "-" else before[after[1]]
    state.z, state.t, state.last = before[after[2]], before[after[3]], before["x"]
    state.entry, state.lift = None, True
    if result.carry is not None:
        cpu.set_flag(CARRY, result.carry)
    if result.out_of_range is not None:
        cpu.set_flag(OUT_OF_RANGE, result.out_of_range)


def compare(cpu: WordProcessor, instruction: Instruction) -> None:
    op, state, value = instruction.op, cpu.state, cpu.word.value
    cpu.decide(RELATIONS[op.relation](value(int(state.x)), value(int(state.y)) if op.compares_y else 0))


def test_bit(cpu: WordProcessor, instruction: Instruction) -> None:
    state = cpu.state
    holds = int(state.y) & words.bit_named(cpu.word, int(state.x))
    cpu.drop(state.y)
    cpu.decide(bool(holds))


def count(cpu: WordProcessor, instruction: Instruction) -> None:
    word = cpu.word.of_register("I")
    bits = words.FUNCTIONS[instruction.op.arithmetic](word, cpu.bits_in("I"), 1).x
    cpu.put_bits("I", bits)
    cpu.decide(bool(word.value(bits)))


def set_word_size(cpu: WordProcessor, instruction: Instruction) -> None:
    """The firmware reads only three hex digits of the size. The stack is widened with zeros, whatever its sign."""
    state, asked = cpu.state, cpu.word.magnitude(int(cpu.state.x))
    if asked >> FLOAT_BITS or (size := asked & 0xFFF) > LARGEST_WORD:
        raise Failure(words.TOO_MANY_BITS)
    cpu.drop(state.y)
    state.word_size = size or LARGEST_WORD
    for level in STACK:
        cpu.put_bits(level, cpu.bits_in(level) & cpu.word.ones)


def enter_float_mode(cpu: WordProcessor, instruction: Instruction) -> None:
    state, value = cpu.state, cpu.word.value
    number = conversion.to_float(value(int(state.y)), value(int(state.x)))
    shapes.set_notation(cpu, instruction)
    state.x, state.word_size, state.lift = clamp(number), FLOAT_BITS, True
    state.y = state.z = state.t = state.last = ZERO
    cpu.set_flag(OUT_OF_RANGE, overflows(number))


def show(cpu: WordProcessor, instruction: Instruction) -> None:
    state, base = cpu.state, instruction.op.name.removeprefix("SHOW ")
    if base != state.notation:
        state.window = 0
    cpu.show(cpu.in_base(base, state.window))


def choose_window(cpu: WordProcessor, instruction: Instruction) -> None:
    cpu.state.window = WINDOW_DIGITS * cpu.index(operand_of(instruction))


def scroll(cpu: WordProcessor, instruction: Instruction) -> None:
    state = cpu.state
    state.window = max(state.window - 1, 0) if instruction.op.name == "<" else (state.window + 1) % OFFSETS


HANDLERS: Handlers = HP16C_OPS.keyed(
    {
        **dict.fromkeys("0123456789ABCDEF", key_digit),
        **dict.fromkeys(words.FUNCTIONS, calculate),
        **{op.name: compare for op in HP16C_OPS.values() if op.shape is Shape.COMPARE},
        **dict.fromkeys(BASE_OPS.values(), shapes.set_notation),
        **{f"SHOW {base}": show for base in BASES},
        **dict.fromkeys(("DSZ", "ISZ"), count),
        **dict.fromkeys(("FIX", "SCI"), enter_float_mode),
        **dict.fromkeys("<>", scroll),
        "BSP": backspace,
        "B?": test_bit,
        "WSIZE": set_word_size,
        "WINDOW": choose_window,
    }
)
