"""Text files in extended memory: records of characters, and a pointer to one character."""

from decimal import Decimal

from rpnkit.engine.state import Failure
from rpnkit.machines.hp41.engine.files import END_OF_FILE, TEXT, free_bytes, pointer, working
from rpnkit.machines.hp41.engine.processor import ALPHA_LENGTH, Cpu, handles
from rpnkit.machines.hp41.engine.state import MemoryFile
from rpnkit.machines.hp41.flags import RECORD_UNFINISHED

_LONGEST_RECORD = 254


@handles("ASROOM")
def recall_room(cpu: Cpu) -> None:
    cpu.push(Decimal(free_bytes(working(cpu, TEXT))))


@handles("APPREC", at_the_end=True)
@handles("INSREC", at_the_end=False)
def write_record(cpu: Cpu, at_the_end: bool) -> None:
    if text := cpu.alpha:  # otherwise the file is not even looked for
        file = working(cpu, TEXT)
        _add_record(file, len(file.records) if at_the_end else file.record, text)


@handles("APPCHR", at_the_end=True)
@handles("INSCHR", at_the_end=False)
def write_characters(cpu: Cpu, at_the_end: bool) -> None:
    if text := cpu.alpha:
        file = working(cpu, TEXT)
        _add_characters(file, _LONGEST_RECORD if at_the_end else file.character, text)


def _add_record(file: MemoryFile, at: int, text: str) -> None:
    if len(text) + 1 > free_bytes(file):
        raise Failure(END_OF_FILE)
    file.records.insert(at, text)
    file.record, file.character = at, len(text)


def _add_characters(file: MemoryFile, at: int, text: str) -> None:
    if file.record >= len(file.records):
        _add_record(file, len(file.records), text)
        return
    record = file.records[file.record]
    if len(record + text) > _LONGEST_RECORD:
        raise Failure("REC TOO LONG")
    if len(text) > free_bytes(file):
        raise Failure(END_OF_FILE)
    file.records[file.record], file.character = record[:at] + text + record[at:], len(record[:at] + text)


@handles("DELREC")
def delete_record(cpu: Cpu) -> None:
    file = working(cpu, TEXT)
    _current_record(file)
    del file.records[file.record]
    file.character = 0


@handles("DELCHR")
def delete_characters(cpu: Cpu) -> None:
    file = working(cpu, TEXT)
    record, count = _current_record(file), cpu.whole(cpu.state.x)
    left = record[: file.character] + record[file.character + count :]
    file.records[file.record : file.record + 1] = [left] if left else []


def _current_record(file: MemoryFile) -> str:
    if file.record >= len(file.records):
        raise Failure(END_OF_FILE)
    return file.records[file.record]


@handles("GETREC", appends=False)
@handles("ARCLREC", appends=True)
def get_record(cpu: Cpu, appends: bool) -> None:
    """Read characters from the pointer, or from the next record if the pointer is at the end of its own."""
    file = working(cpu, TEXT)
    if file.character >= len(_current_record(file)):
        if file.record + 1 == len(file.records):
            raise Failure(END_OF_FILE)
        file.record, file.character = file.record + 1, 0
    if not appends:
        cpu.alpha = ""
    rest, room = file.records[file.record][file.character :], ALPHA_LENGTH - len(cpu.alpha)
    cpu.append(rest[:room])
    file.character += len(rest[:room])
    cpu.set_flag(RECORD_UNFINISHED, len(rest) > room)


@handles("POSFL")
def search(cpu: Cpu) -> None:
    file, wanted = working(cpu, TEXT), cpu.alpha
    for number in range(file.record, len(file.records) if wanted else 0):
        at = file.records[number].find(wanted, file.character if number == file.record else 0)
        if at >= 0:
            file.record, file.character = number, at
            cpu.push(pointer(file))
            return
    cpu.push(Decimal(-1))
