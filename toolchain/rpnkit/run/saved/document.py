"""Reads and writes the file of a saved state. Every version that was ever written must stay readable.

Any change to what is stored, a new field of a state class too, needs a new entry in `_MIGRATIONS`.
"""

import json
import zlib
from dataclasses import replace
from typing import Any, NamedTuple

from rpnkit.diagnostics import Error, Span, failure, printable
from rpnkit.engine import soundness
from rpnkit.engine.base import Engine
from rpnkit.files import File
from rpnkit.machines import engine_for, machine_named
from rpnkit.numeric.words import Value
from rpnkit.ops import Kind
from rpnkit.program import Address, Example, Exchange, Image, Modes, Name, Program
from rpnkit.run.saved import MARK
from rpnkit.run.saved.codec import STORED_AS, Mismatch, decode, encode
from rpnkit.target.machine import BadBytes, Machine

Document = dict[str, Any]

_NO_EDITING = "restore a copy; to change a saved state, press keys: rpnrun STATE -k '5 STO 1' --save STATE"


class StoredName(NamedTuple):
    kind: str
    operand: str  # as the machine spells it
    name: str
    note: str


class StoredComment(NamedTuple):
    instruction: int  # from 0
    above: tuple[str, ...]
    beside: str


class StoredExchange(NamedTuple):
    keys: str
    shown: tuple[str, ...]
    display: str | None


class StoredExample(NamedTuple):
    title: str
    exchanges: tuple[StoredExchange, ...]


class StoredProgram(NamedTuple):
    title: str
    description: tuple[str, ...]
    code: bytes
    names: tuple[StoredName, ...]
    comments: tuple[StoredComment, ...]
    closing: tuple[str, ...]
    examples: tuple[StoredExample, ...]
    starting_values: dict[Address, Value]  # the examples start from these
    starting_modes: Modes


def _from_version_1(document: Document, fresh: Engine[Any]) -> Document:
    """Fields that version 1 lacks are as on a calculator that has just been switched on."""
    blank = _content(fresh)
    return document | {
        part: blank[part] | document[part] for part in ("program", "state") if isinstance(document.get(part), dict)
    }


# Each rewrites a document as the next version has it. Types and ranges are checked after the last.
_MIGRATIONS = (_from_version_1,)

VERSION = len(_MIGRATIONS) + 1


def write_state(engine: Engine[Any]) -> bytes:
    document = {"format": MARK, "version": VERSION, **_content(engine)}
    return (json.dumps(document | {"checksum": checksum(document)}, indent=1) + "\n").encode()


def _content(engine: Engine[Any]) -> Document:
    program = _stored(engine.program, engine.machine)
    return {"machine": engine.machine.name, "program": encode(program), "state": encode(engine.state)}


def read_state(file: File, asked: Machine | None = None) -> Engine[Any]:
    """An engine that goes on exactly where the saved one stopped."""
    document = _parse(file)
    try:
        engine = _restored(document)
    except (Mismatch, BadBytes) as fault:
        raise _damaged(str(fault), Span(file.name)) from None
    except Error as error:
        raise _damaged(error.diagnostics[0].message, Span(file.name)) from None
    if document.get("checksum") != checksum(document):
        raise _damaged("its checksum does not match", Span(file.name))
    if asked and asked.name not in (engine.machine.name, engine.machine.base):
        message = f"this saved state is of the {engine.machine.title}, not the {asked.title}"
        raise failure(message, Span(file.name), "leave out -m")
    return engine


def _restored(document: Document) -> Engine[Any]:
    machine = machine_named(decode(str, document.get("machine"), "machine"))
    engine = engine_for(machine)
    for migrate in _MIGRATIONS[document["version"] - 1 :]:
        document = migrate(document, engine)
    program = _program(decode(StoredProgram, document.get("program"), "program"), machine)
    state = decode(type(engine.state), document.get("state"), "state")
    engine.load(Image(program))
    _check_state(state, engine)
    modules = tuple(getattr(state, "modules", ()))
    engine.restore(program._replace(modules=modules), state)
    engine.machine = machine.with_modules(modules)
    return engine


def checksum(document: Document) -> str:
    """A checksum of the content that does not depend on its layout. It catches a changed digit."""
    content = {key: document.get(key) for key in ("machine", "program", "state")}
    return f"{zlib.crc32(json.dumps(content, sort_keys=True, separators=(',', ':')).encode()):08X}"


def _check_state(state: Any, fresh: Engine[Any]) -> None:
    """Raises `Mismatch` at a field that breaks a rule of the machine's `soundness.py`, or of the common one."""
    for name, holds in (fresh.machine.part("soundness") or soundness).checks(state, fresh).items():
        if not holds:
            raise Mismatch(f"state.{STORED_AS.get(name, name)}", f"something that the {fresh.machine.title} could hold")


def _parse(file: File) -> Document:
    """The file's JSON, if it is of a version that we know."""
    try:
        document: Document = json.loads(file.text())
    except json.JSONDecodeError as error:
        raise _damaged("it is no longer JSON", Span(file.name, error.lineno, error.colno)) from None
    except (ValueError, RecursionError):
        raise _damaged("a number is too long, or the nesting too deep", Span(file.name)) from None
    version = document.get("version")
    if document.get("format") != MARK or type(version) is not int or version < 1:
        raise _damaged("it does not give its format and version", Span(file.name))
    if version > VERSION:
        message = f"this saved state has version {version}, and this rpnkit reads up to version {VERSION}"
        raise failure(message, Span(file.name), "install a newer rpnkit")
    return document


def _damaged(cause: str, span: Span) -> Error:
    return failure(f"this saved state is damaged or was edited: {cause}", span, _NO_EDITING)


def _stored(program: Program, machine: Machine) -> StoredProgram:
    code = machine.code
    names = (StoredName(at.kind.value, code.spell_operand(at), name, note) for at, name, note in program.names)
    comments = (StoredComment(at, line.heading, line.comment) for at, line in enumerate(program.instructions))
    return StoredProgram(
        printable(program.title),
        program.description,
        code.encode(program.instructions),
        tuple(names),
        tuple(comment for comment in comments if comment.above or comment.beside),
        program.closing,
        tuple(StoredExample(title, tuple(StoredExchange(*e[:3]) for e in steps)) for title, steps in program.examples),
        dict(program.registers),
        program.modes,
    )


def _program(stored: StoredProgram, machine: Machine) -> Program:
    if len(stored.code) > machine.memory.capacity:
        raise Mismatch("program.code", f"at most {machine.memory.capacity} bytes")
    instructions = list(machine.code.decode(stored.code))
    for at, above, beside in stored.comments:
        if at in range(len(instructions)):
            instructions[at] = replace(instructions[at], heading=above, comment=beside)
    names = tuple(filter(None, (_name(name, machine) for name in stored.names)))
    examples = tuple(Example(title, tuple(Exchange(*step) for step in steps)) for title, steps in stored.examples)
    return Program(machine.name, tuple(instructions), stored.title, stored.description, names, examples)._replace(
        registers=stored.starting_values, modes=stored.starting_modes, closing=stored.closing
    )


def _name(stored: StoredName, machine: Machine) -> Name | None:
    """None if no instruction could use it, as with a name for a line that no jump can reach."""
    kind = next((kind for kind in Kind if kind.value == stored.kind), None)
    if not kind:
        raise Mismatch("program.names", "the kind of an operand")
    operand = machine.code.parse_operand(kind, stored.operand)
    return operand and Name(operand, stored.name, stored.note)
