"""Extended memory: its directory, the pointer of a file, and data files."""

from collections.abc import Callable
from decimal import Decimal

from rpnkit.engine.state import Failure
from rpnkit.machines.hp41.engine import words
from rpnkit.machines.hp41.engine.processor import Cpu, handles
from rpnkit.machines.hp41.engine.state import MemoryFile
from rpnkit.machines.hp41.layout import LONGEST_NAME
from rpnkit.machines.hp41.modules import EXTENDED_MEMORY
from rpnkit.numeric.words import WORD_BYTES, ZERO
from rpnkit.target.behaviour import Fault

DATA, TEXT, PROGRAM = "DA", "AS", "PR"
END_OF_FILE = "END OF FL"
BAD_NAME = "NAME ERR"

_ROOM, _FULL_ROOM = 124, 600  # for one file: in a bare CX, and with two extended memory modules
HEADER = 2


def file_name(text: str) -> str:
    """Spaces and nulls at the end of a name do not count, but a name may be all spaces."""
    name = words.name_in(text)
    return name.rstrip(" \0") or name[:1]


def find(cpu: Cpu, name: str) -> MemoryFile | None:
    return next((file for file in cpu.state.files if file.name == name), None)


def working(cpu: Cpu, *kinds: str) -> MemoryFile:
    return _open(cpu, cpu.state.working_file, kinds)


def named(cpu: Cpu, *kinds: str, required: bool = False) -> MemoryFile:
    """The file that ALPHA names, which becomes the working file. An empty ALPHA means that one, unless `required`."""
    name = file_name(cpu.alpha)
    if not name and (required or cpu.alpha):
        raise Failure(BAD_NAME)
    return _open(cpu, name or cpu.state.working_file, kinds)


def _open(cpu: Cpu, name: str, kinds: tuple[str, ...]) -> MemoryFile:
    if not (file := find(cpu, name)):
        raise Failure("FL NOT FOUND")
    if kinds and file.kind not in kinds:
        raise Failure("FL TYPE ERR")
    cpu.state.working_file = name
    return file


def room(cpu: Cpu) -> int:
    """The registers that are free for another file; below 0 if not even its header fits."""
    whole = _FULL_ROOM if cpu.has_device(EXTENDED_MEMORY) else _ROOM
    return whole - sum(file.size + HEADER for file in cpu.state.files)


def add(cpu: Cpu, file: MemoryFile) -> None:
    if not file.name:
        raise Failure(BAD_NAME)
    cpu.state.working_file = file.name  # even if it is not made
    if find(cpu, file.name):
        raise Failure("DUP FL")
    if file.size > room(cpu):
        raise Failure("NO ROOM")
    cpu.state.files.append(file)


def free_bytes(file: MemoryFile, size: int | None = None) -> int:
    """The room left in a text file. Each record takes a byte for its length, and one more marks the end."""
    return WORD_BYTES * (size or file.size) - sum(len(record) + 1 for record in file.records) - 1


def pointer(file: MemoryFile) -> Decimal:
    return Decimal(f"{file.record}.{file.character:03}") if file.character else Decimal(len(file.code) or file.record)


# The directory


@handles("CRFLD", kind=DATA)
@handles("CRFLAS", kind=TEXT)
def create(cpu: Cpu, kind: str) -> None:
    size = _size_in_x(cpu)
    add(cpu, MemoryFile(file_name(cpu.alpha), kind, size, [ZERO] * size if kind == DATA else []))


def _size_in_x(cpu: Cpu) -> int:
    if not (size := cpu.whole(cpu.state.x)):
        raise Failure(Fault.DOMAIN)
    return size


@handles("PURFL")
def purge(cpu: Cpu) -> None:
    cpu.state.files.remove(named(cpu, required=True))
    cpu.state.working_file = ""


@handles("CLFL")
def clear(cpu: Cpu) -> None:
    file = named(cpu, DATA, TEXT, required=True)
    file.registers, file.records, file.record, file.character = [ZERO] * len(file.registers), [], 0, 0


@handles("RESZFL")
def resize(cpu: Cpu) -> None:
    """RESZFL: change the size of the working file. A negative size allows data to be lost, but never text."""
    file, size = working(cpu, DATA, TEXT), _size_in_x(cpu)
    if size - file.size > room(cpu) + HEADER:
        raise Failure("NO ROOM")
    if free_bytes(file, size) < 0 or (any(file.registers[size:]) and cpu.number(cpu.state.x) > 0):
        raise Failure("FL SIZE ERR")
    file.size = size
    if file.kind == DATA:
        file.registers = (file.registers + [ZERO] * size)[:size]


@handles("FLSIZE")
def recall_size(cpu: Cpu) -> None:
    cpu.push(Decimal(named(cpu).size))


@handles("EMROOM")
def recall_room(cpu: Cpu) -> None:
    cpu.push(Decimal(max(room(cpu), 0)))


@handles("EMDIR")
def directory(cpu: Cpu) -> None:
    if not cpu.state.files:
        cpu.state.message = "DIR EMPTY"
    recall_room(cpu)


@handles("EMDIRX")
def directory_entry(cpu: Cpu) -> None:
    state, number = cpu.state, _size_in_x(cpu)
    if number > len(state.files):
        cpu.alpha = ""
        cpu.replace_x(ZERO)
        return
    file = state.files[number - 1]
    cpu.alpha, state.working_file = file.name.ljust(LONGEST_NAME), file.name
    cpu.replace_x(words.alpha_data(file.kind))


# Pointers


@handles("RCLPT", choose=working)
@handles("RCLPTA", choose=named)
def recall_pointer(cpu: Cpu, choose: Callable[..., MemoryFile]) -> None:
    cpu.push(pointer(choose(cpu)))


@handles("SEEKPT", choose=working)
@handles("SEEKPTA", choose=named)
def seek(cpu: Cpu, choose: Callable[..., MemoryFile]) -> None:
    file = choose(cpu, DATA, TEXT)
    record, character = cpu.fields(cpu.state.x, 3)
    if file.kind == DATA:
        character = 0
    if (record or character) and record >= len(file.registers or file.records):
        raise Failure(END_OF_FILE)
    if character and character >= len(file.records[record]):
        raise Failure("END OF REC")
    file.record, file.character = record, character


# Data files


@handles("SAVEX")
def save_x(cpu: Cpu) -> None:
    file = working(cpu, DATA)
    file.registers[_advance(file, 1).start] = cpu.state.x


@handles("GETX")
def get_x(cpu: Cpu) -> None:
    file = working(cpu, DATA)
    cpu.push(file.registers[_advance(file, 1).start])


@handles("SAVERX")
def save_block(cpu: Cpu) -> None:
    file, block = working(cpu, DATA), _block_in_x(cpu)
    file.registers[_advance(file, len(block))] = [cpu.state.registers[address] for address in block]


@handles("GETRX")
def get_block(cpu: Cpu) -> None:
    file, block = working(cpu, DATA), _block_in_x(cpu)
    cpu.state.registers.update(zip(block, file.registers[_advance(file, len(block))], strict=True))


@handles("SAVER")
def save_all(cpu: Cpu) -> None:
    file, count = named(cpu, DATA), cpu.size
    if count > file.size:
        raise Failure(END_OF_FILE)
    file.registers[:count], file.record = [cpu.state.registers[address] for address in range(count)], count


@handles("GETR")
def get_all(cpu: Cpu) -> None:
    file = named(cpu, DATA)
    file.record = min(cpu.size, file.size)
    cpu.state.registers.update(enumerate(file.registers[: file.record]))


def _block_in_x(cpu: Cpu) -> range:
    block = cpu.block_in_x()
    cpu.require(block[-1])
    return block


def _advance(file: MemoryFile, count: int) -> slice:
    """Move the pointer on, and give the registers that it passed."""
    if file.record + count > file.size:
        raise Failure(END_OF_FILE)
    file.record += count
    return slice(file.record - count, file.record)
