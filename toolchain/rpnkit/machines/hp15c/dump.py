"""The HP-15C's memory: one pool, with the imaginary stack, R2 and on, and the matrices upwards, the program downwards.

The versions with more memory differ only in where the pool begins.
"""

from decimal import Decimal
from itertools import accumulate
from typing import Any

from construct import Flag, Nibble, Octet, Padding

from rpnkit.machines.hp15c import (
    BLINK_FLAG,
    COMPLEX_FLAG,
    FIXED_REGISTERS,
    IMAGINARY,
    MACHINE,
    VERSIONS,
    WORKSPACE,
    dump_modes,
)
from rpnkit.numeric.words import WORD_BYTES, pack, unpack
from rpnkit.ops import Kind
from rpnkit.program import Image, Instruction, Matrix, Operand
from rpnkit.target.dump import BadDump, Dump, Location, Record, common, dump_of
from rpnkit.target.dump.layout import Layout, room_beside_program
from rpnkit.target.machine import Machine

_TOP = 0x100
_LETTERS = "ABCDE"
_FIXED: common.Places = {**common.VOYAGER_STACK, 0: 0x10, 1: 0x11, "I": 0x12, "L": 0x13}
_MOST_BELOW_R2 = len(IMAGINARY) + WORKSPACE["INTEG"]
_USER = 0xF

_SEED = Record(0x14, "stale" / Nibble, dump_modes.SEED, Padding(12))
_STALE = 0xF  # has the firmware count the line number afresh
_PARTITION = Record(0x15, "r2" / Octet, "matrices" / Octet[5], "free" / Octet)
_END, _LINE = common.pointer_at(0x16), common.pointer_at(0x17)
_SHAPES = Record(0x19, "abc" / Octet[2][3], Padding(8))
_REST = Record(
    0x1A, "de" / Octet[2][2], "result" / Nibble, Padding(2), "overflow" / Flag, Padding(1), "flags" / Octet, Padding(8)
)

# An LU form keeps its row exchanges in the digit that is otherwise the exponent's sign. By that sign, then by mark:
_MARKED = {"0": "01234567", "9": "98abcdef"}
_MARK_DIGIT = 11


def bottom(machine: Machine) -> int:
    return _TOP - machine.memory.capacity // WORD_BYTES


def address_of_r2(dump: Dump) -> int:
    return int(_PARTITION.read(dump).r2)


def _version(dump: Dump) -> str:
    largest = VERSIONS["hp15ce-192"]
    return largest.name if address_of_r2(dump) - bottom(largest) in range(_MOST_BELOW_R2 + 1) else ""


def _program_memory(machine: Machine) -> common.ProgramRegisters:
    return common.ProgramRegisters(range(_TOP - 1, bottom(machine) - 1, -1))


def _places(r2: int, size: int, is_complex: bool) -> common.Places:
    imaginary: common.Places = {name: r2 + n for n, name in enumerate(IMAGINARY, -len(IMAGINARY)) if is_complex}
    return {**_FIXED, **imaginary, **{n: r2 + n - FIXED_REGISTERS for n in range(FIXED_REGISTERS, size)}}


def _starts(instructions: tuple[Instruction, ...], machine: Machine) -> list[int]:
    """The number of each line's first byte, after a 0 for line 0."""
    return [0, *accumulate(map(machine.code.size, instructions), initial=1)][:-1]


def _holds(dump: Dump) -> bool:
    return dump_modes.MODES.is_marked(dump) and _PARTITION.at in dump.words


def _load(dump: Dump, machine: Machine) -> Image:
    modes, user = dump_modes.load_modes(dump)
    memory, is_complex = _program_memory(machine), dump.bit(dump_modes.MODE_BIT)
    program, current = memory.load(dump, machine, _END), memory.place(dump, _LINE, _END)
    length = memory.bytes_up_to(dump, _END)

    partition, rest = _PARTITION.read(dump), _REST.read(dump)
    # The address after FF does not fit its byte.
    r2, *starts = (address or _TOP for address in (partition.r2, *partition.matrices, partition.free))
    bounds = [bottom(machine) + len(IMAGINARY) * is_complex, r2, *starts, _TOP + -length // WORD_BYTES]
    _PARTITION.expect(bounds == sorted(bounds), f"rising addresses from {bounds[0]:02X} to {bounds[-1]:02X}")
    size = starts[0] - r2 + FIXED_REGISTERS

    result = f"{rest.result or 0xA:X}"  # a Collector's Edition has been seen to leave it empty
    _REST.expect(result in _LETTERS, "a result matrix from A to E")
    flags = common.flags_in(rest.flags | is_complex << COMPLEX_FLAG | rest.overflow << BLINK_FLAG)
    seed = dump_modes.load_seed(dump, _SEED)
    return Image(
        program,
        common.load_registers(dump, _places(r2, size, is_complex)) | seed,
        modes._replace(flags=flags, switches=modes.switches | common.switches({"USER": user}), size=size),
        {} if result == "A" else {"result": result},
        _load_matrices(dump, starts, [*_SHAPES.read(dump).abc, *rest.de]),
        sum(start <= current for start in _starts(program.instructions, machine)) - 1,
    )


def _load_matrices(dump: Dump, starts: list[int], shapes: list[Any]) -> dict[str, Matrix]:
    matrices = {}
    for letter, start, end, (rows, columns) in zip(_LETTERS, starts, starts[1:], shapes, strict=False):
        _PARTITION.expect(rows * columns == end - start, f"room for matrix {letter}, {rows} by {columns}")
        if cells := [_load_element(dump, address) for address in range(start, end)]:
            matrices[letter] = Matrix(rows, columns, *zip(*cells, strict=True))
    return matrices


def _load_element(dump: Dump, address: int) -> tuple[Decimal, int]:
    text = dump.word(address).hex()
    sign = next(sign for sign, marked in _MARKED.items() if text[_MARK_DIGIT] in marked)
    number = unpack(_with_mark_digit(text, sign))
    if not isinstance(number, Decimal):
        raise BadDump(address, "a matrix element")
    return number, _MARKED[sign].index(text[_MARK_DIGIT])


def _store_element(number: Decimal, mark: int) -> bytes:
    text = pack(number).hex()
    return _with_mark_digit(text, _MARKED[text[_MARK_DIGIT]][mark])


def _with_mark_digit(text: str, digit: str) -> bytes:
    return bytes.fromhex(text[:_MARK_DIGIT] + digit + text[_MARK_DIGIT + 1 :])


def _store(image: Image, machine: Machine) -> Dump:
    instructions, modes, memory = image.program.instructions, image.modes, _program_memory(machine)
    assert modes.size is not None
    data, is_complex = machine.code.encode(instructions), bool(modes.flags.get(COMPLEX_FLAG))
    line = image.line if image.line <= len(instructions) else 0
    r2 = bottom(machine) + len(IMAGINARY) * is_complex
    words = (
        common.store_registers(image, _places(r2, modes.size, is_complex))
        | dump_modes.store_modes(modes, _USER * ("USER" in modes.switches))
        | _store_matrices(image, r2, r2 + modes.size - FIXED_REGISTERS)
        | memory.write(data)
        | _SEED.write(stale=_STALE if line else 0, seed=dump_modes.store_seed(image))
        | _END.write(pointer=memory.pointer(len(data)))
        | _LINE.write(pointer=memory.pointer(_starts(instructions, machine)[line]))
    )
    return dump_of(words, dump_modes.display_format(modes, machine), is_complex << dump_modes.MODE_BIT)


def _store_matrices(image: Image, r2: int, start: int) -> dict[Location, bytes]:
    """The elements, and the registers that describe them, the second of which has the flags too."""
    matrices = [image.matrices.get(letter, Matrix(0, 0, (), ())) for letter in _LETTERS]
    *starts, free = (at % _TOP for at in accumulate((len(matrix.elements) for matrix in matrices), initial=start))
    cells = [_store_element(*cell) for matrix in matrices for cell in zip(matrix.elements, matrix.marks, strict=True)]
    shapes = [[matrix.rows, matrix.columns] for matrix in matrices]
    rest = _REST.write(
        de=shapes[3:],
        result=int(image.extras.get("result", "A"), 16),
        overflow=image.modes.flags.get(BLINK_FLAG, False),
        flags=common.flag_bits(image.modes, COMPLEX_FLAG),
    )
    partition = _PARTITION.write(r2=r2, matrices=starts, free=free)
    return partition | _SHAPES.write(abc=shapes[:3]) | rest | dict(enumerate(cells, start))


def _room(image: Image, machine: Machine) -> int:
    imaginary = len(IMAGINARY) if image.modes.flags.get(COMPLEX_FLAG) else 0
    return room_beside_program(image, machine) - imaginary - sum(len(m.elements) for m in image.matrices.values())


def _workspace(image: Image) -> int:
    instructions = image.program.instructions
    goes_complex = not image.modes.flags.get(COMPLEX_FLAG) and any(map(_enters_complex_mode, instructions))
    solver = max((WORKSPACE.get(instruction.op.name, 0) for instruction in instructions), default=0)
    return solver + len(IMAGINARY) * goes_complex


def _enters_complex_mode(line: Instruction) -> bool:
    return line.op.flag_state and Operand(Kind.FLAG, COMPLEX_FLAG) in MACHINE.writes(line)


LAYOUT = Layout(
    _holds,
    _load,
    _store,
    ram=(*range(0x0B), *range(0x10, 0x1B), *range(0xC0, 0x100)),
    room=_room,
    fewest=FIXED_REGISTERS,
    workspace=_workspace,
    cleared={"result": "A"},
    fleeting_flags=(BLINK_FLAG,),
    version=_version,
)
