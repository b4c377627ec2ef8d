"""What the page is told, as plain data: the machine's front, its program, and its state at this moment."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from rpnkit.diagnostics import duration
from rpnkit.engine.base import Engine
from rpnkit.engine.keypad import Keypad
from rpnkit.formats.text.lines import flags_used, listed, registers_held, value_in_words
from rpnkit.machines import NAMES, engine_for, machine_named
from rpnkit.web import advice
from rpnkit.web.advice import View
from rpnkit.web.session import Session

_WORTH_TELLING = 1.0  # seconds on the real machine
_COLUMNS = 20  # of the grid: rows of four, five and ten keys all divide it


def front(keypad: Keypad) -> View:
    face, machine = keypad.face, keypad.machine
    return {
        "name": machine.name,
        "machine": machine.base,
        "title": machine.title,
        "model": machine_named(machine.base).title.partition("-")[2],
        "case": face.case,
        "leds": face.leds,
        "display": {name: getattr(face, name) for name in ("cells", "starburst", "point_takes_a_cell", "flush_right")},
        "places": face.places,
        "brackets": face.brackets,
        "keys": [_key(key, keypad) for key in keypad.keys],
        "shortcuts": {character: face.printed.get(legend) or legend for character, legend in keypad.shortcuts.items()},
        "takes_modules": bool(machine.devices),
        "devices": _devices(machine.name),
        "mode_switch": face.mode_switch,
    }


def face_styles() -> str:
    """One style sheet, in which each machine's face.css holds only while that machine is shown."""
    sheets = {name: files(machine_named(name).package) / "face.css" for name in NAMES}
    found = {name: sheet.read_text("utf-8") for name, sheet in sheets.items() if sheet.is_file()}
    return "".join(f'[data-machine="{name}"] {{\n{rules}}}\n' for name, rules in found.items())


def program(engine: Engine[Any]) -> View:
    held = engine.program
    return {
        "title": held.title,
        "description": "\n".join(held.description),
        "example": [[each.keys, each.display or ""] for example in held.examples[:1] for each in example.exchanges],
        "lines": list(_lines(engine)),
    }


def state(session: Session) -> View:
    engine, keypad = session.engine, session.keypad
    is_dark = session.is_working and session.pause is None
    shown = next(text for text in (keypad.prompt, session.pause, engine.display) if text is not None)
    return {
        "display": None if is_dark else shown,
        "next_look": session.next_look,
        "real_speed": session.real_speed,
        "time": duration(session.seconds) if session.seconds >= _WORTH_TELLING else "",
        "running": session.runner.running,
        "programming": engine.programming,
        "annunciators": engine.annunciators,
        "layer": keypad.layer,
        "pending": keypad.pending,
        "position": engine.position,
        "stack": [[name, "", value_in_words(session.runner.peek(name))] for name in engine.stack_names],
        "registers": list(_registers(engine)),
        "shown": list(session.shown),
        "paper": {"columns": engine.tape_columns, "lines": list(engine.tape)},
        "modules": [str(module) for module in engine.modules],
        "messages": advice.messages(session.messages),
    }


def _key(key: str, keypad: Keypad) -> View:
    """Where a key lies in the grid. ENTER is tall where two rows have it, and wide where it leads a short row."""
    rows = [at for at, row in enumerate(keypad.rows) if key in row]
    row = keypad.rows[rows[0]]
    shares = [2 if each == "ENTER" and len(row) == 4 else 1 for each in row]
    unit, at, printed = _COLUMNS // sum(shares), row.index(key), keypad.face.printed
    legends = {"": key} | {name: layer[key] for name, layer in keypad.layers.items() if key in layer}
    return {
        "name": key,
        "area": [rows[0], unit * sum(shares[:at]), len(rows), unit * shares[at]],
        "legends": {name: printed.get(legend, legend) for name, legend in legends.items()},
    }


def _lines(engine: Engine[Any]) -> Iterator[View]:
    position = -1
    for number, keycodes, keys, instruction in listed(engine.program, engine.machine):
        position += instruction is not None
        comment = instruction.comment if instruction else ""
        yield {"position": position, "cells": [number, keycodes, keys, comment]}


def _registers(engine: Engine[Any]) -> Iterator[list[str]]:
    """The registers and flags that the program uses, and any others that hold something."""
    machine, image = engine.machine, engine.image()
    yield from ([use.spelling, use.name, value] for use, value in registers_held(engine))
    for letter, matrix in image.matrices.items():
        for at, element in enumerate(matrix.elements):
            yield [letter, f"{at // matrix.columns + 1},{at % matrix.columns + 1}", value_in_words(element)]
    raised = {number for number, is_set in image.modes.flags.items() if is_set}
    for spelling, name, _ in flags_used(engine.program, machine, raised ^ _set_when_cleared(machine.name)):
        yield [f"F{spelling}", name, "set" if int(spelling) in raised else "clear"]


@cache
def _devices(machine: str) -> list[str]:
    """Those that can be plugged in. A printer that is always there is not among them."""
    has_printer = engine_for(machine_named(machine)).tape_columns
    return [name for name in machine_named(machine).devices if not (name == "printer" and has_printer)]


@cache
def _set_when_cleared(machine: str) -> frozenset[int]:
    flags = engine_for(machine_named(machine)).image().modes.flags
    return frozenset(number for number in flags if flags[number])
