"""The machines, by name. Each is a folder, imported only when it is asked for."""

import re
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from rpnkit.diagnostics import Span, expect, failure
from rpnkit.files import base_name
from rpnkit.program import SourceLine
from rpnkit.target.machine import Machine

if TYPE_CHECKING:
    from rpnkit.engine.base import Engine


class MachineRow(NamedTuple):
    """What has to be known of a machine before its folder is imported."""

    name: str  # of the folder
    other_names: tuple[str, ...] = ()  # in lower case, without "HP", "TI" or dashes
    versions: tuple[str, ...] = ()  # with more memory; the folder's `VERSIONS` describes them
    extensions: tuple[str, ...] = ()  # of text files that only this machine has


ROWS = (
    MachineRow("hp15c", ("15", "dm15", "dm15l"), versions=("hp15ce", "hp15ce-192", "dm15-m80", "dm15-m1b")),
    MachineRow("hp12c", ("12", "dm12", "dm12l")),
    MachineRow("hp11c", ("11", "dm11", "dm11l")),
    MachineRow("hp16c", ("16", "dm16", "dm16l"), extensions=("16c", "jov")),
    MachineRow("hp41", ("41c", "41cv", "41cx", "dm41", "dm41l", "dm41x")),
    MachineRow("hp67"),
    MachineRow("hp34c", ("34",)),
    MachineRow("hp29c", ("29",)),
    MachineRow("hp25", ("25c",)),
    MachineRow("ti59"),
)

NAMES = tuple(row.name for row in ROWS)
VERSIONS = {version: row.name for row in ROWS for version in row.versions}
_OTHER_NAMES = {other: row.name for row in ROWS for other in row.other_names}

_MACHINE_LINE = re.compile(r"\.machine\s+(?P<name>[^;\s].*?)(?:;|//|\s[#@](?!\S)|$)", re.IGNORECASE)
_JOINERS = str.maketrans("", "", "_-‐‑‒–—―")


def _bare(name: str) -> str:
    return "".join(name.lower().translate(_JOINERS).split()).removeprefix("hp").removeprefix("ti")


_BY_BARE_NAME = {_bare(name): name for name in (*NAMES, *VERSIONS)} | _OTHER_NAMES


def canonical_name(name: str) -> str | None:
    """Our name for a machine as people write it (HP-15C, 15c, 41cx), or None."""
    return _BY_BARE_NAME.get(_bare(name))


def machine_named(name: str, span: Span | None = None) -> Machine:
    if found := canonical_name(expect(name, str, "the name of a machine")):
        return _load(found)
    raise failure(f"there is no machine called '{name}'", span, instead_of(name))


def instead_of(unknown_name: str) -> str:
    """Advice for a name that is no machine's."""
    for machine in map(_load, NAMES):
        if machine.relative and _bare(machine.relative.title) == _bare(unknown_name):
            return f"the {machine.relative.title}'s listings are read, and run, as {machine.name}"
    return f"choose one of {', '.join((*NAMES, *VERSIONS))}"


def declared_machine(lines: Sequence[SourceLine]) -> Machine | None:
    """The machine of the first `.machine` line."""
    for text, span, *_ in lines:
        if text[:1] == "." and (found := _MACHINE_LINE.match(text)):
            name = found["name"].strip()
            return machine_named(name, span._replace(column=span.column + found.start(1), length=len(name)))
    return None


def machine_in_file_name(file_name: str) -> Machine | None:
    """The machine of NAME.MACHINE.EXTENSION, or of the extension itself."""
    parts = base_name(file_name).split(".")
    named = len(parts) > 2 and not parts[-2].isdigit() and canonical_name(parts[-2])
    named = named or next((row.name for row in ROWS if parts[1:] and parts[-1].lower() in row.extensions), None)
    return _load(named) if named else None


def engine_for(machine: Machine) -> "Engine[Any]":
    """The engine in the machine's folder, or else the plain stepper."""
    if own := machine.part("engine"):
        return cast("Engine[Any]", own.ENGINE(machine))
    from rpnkit.engine.stepper import Stepper

    return Stepper(machine)


@cache
def _load(name: str) -> Machine:
    module = import_module(f"{__name__}.{VERSIONS.get(name, name)}")
    machine: Machine = module.VERSIONS[name] if name in VERSIONS else module.MACHINE
    return machine
