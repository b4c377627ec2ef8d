"""The names in HP's plug-in modules, the PPC ROM, the CCD and the HEPAX. They assemble, though they do not run."""

import re
from functools import cache
from typing import NamedTuple

from rpnkit.machines.hp41 import names, table
from rpnkit.program import Instruction
from rpnkit.target.keycodes import read_table
from rpnkit.target.machine import SpellingError

_BY_NAME = re.compile(r'(?i:XROM ?)?["“]?([^\s"“”]{1,7}|[^"“”]{1,7}(?=["”]))["”]?')
_AS_IN_THE_TABLE = str.maketrans({"Σ": "~", "≠": "#", "↑": "^", "\r": r"\x0D"})


class CatalogueEntry(NamedTuple):
    xrom: str  # as in 28,35
    name: str
    module: str
    kind: str  # a "function" is listed by its name, and a "program" as XROM "NAME"

    @property
    def instruction(self) -> Instruction:
        return Instruction(table.xrom(*map(int, self.xrom.split(","))).op)


def function_named(text: str) -> Instruction | None:
    """The function that the name can only mean. Raises `SpellingError` if it could mean several."""
    if not (entries := _entries_for(text)):
        return None
    first = entries[0]
    owners = [f"the {entry.module} module (XROM {entry.xrom})" for entry in entries]
    if not text.upper().startswith("XROM"):
        if first.kind == "program" and len(first.name) < 3:  # more likely half of something else
            return None
        if first.kind == "program" and not names.is_of_the_42s(first.name):
            fix = f'write XROM "{first.name}" for that, or XEQ "{first.name}" for a program of your own'
            raise SpellingError(f"{first.name} is a program in {' and '.join(owners)}", fix)
        owners += ["the HP-42S"] * names.is_of_the_42s(first.name)
    if len(owners) > 1:
        fix = f"say which is meant: write ;XROM {first.xrom} after it, or .xrom {first.name} {first.xrom} above"
        raise SpellingError(f"{first.name} belongs to {' and to '.join(owners)}", fix)
    return first.instruction


def settled_by(page: str, text: str) -> Instruction | None:
    """The function in the one module that the page names, or whose other functions it uses."""
    entries = _entries_for(text)
    if not text.upper().startswith("XROM"):
        entries = [entry for entry in entries if entry.kind == "function"]
    if not entries:
        return None
    used = _modules_used_in(page)
    for meant in (
        [entry for entry in entries if entry.module in used],
        [entry for entry in entries if _is_named(entry.module, page)],
    ):
        if len(meant) == 1:
            return meant[0].instruction
    is_alone = len(entries) == 1 and not names.HP42S_SIGNS.search(page)
    return entries[0].instruction if is_alone else None


def _is_named(module: str, page: str) -> bool:
    """Math and Time are common words, and name a module only with a word such as Pac."""
    is_distinct = module in ("Advantage", "CCD", "HEPAX", "PPC ROM", "Extended I/O", "HP-IL Development")
    return bool(re.search(rf"(?i)\b{re.escape(module)}\b{'' if is_distinct else '.{0,3}(?:module|pac|rom)'}", page))


def _modules_used_in(page: str) -> set[str]:
    """Those that alone have a function which the page names. A short name may be there by chance."""
    found = (_by_name().get(word, ()) for word in re.findall(r'[^\s"]{4,}', page))
    return {entries[0].module for entries in found if len(entries) == 1 and entries[0].kind == "function"}


def _entries_for(text: str) -> list[CatalogueEntry]:
    found = _BY_NAME.fullmatch(text.strip())
    name = found[1].translate(_AS_IN_THE_TABLE) if found else ""
    return sorted(_by_name().get(name, []), key=lambda entry: entry.kind)


@cache
def _by_name() -> dict[str, list[CatalogueEntry]]:
    by_name: dict[str, dict[str, CatalogueEntry]] = {}
    for entry in map(CatalogueEntry._make, read_table(__package__, "xrom.tsv")):
        by_name.setdefault(entry.name, {}).setdefault(entry.xrom, entry)
    return {name: list(entries.values()) for name, entries in by_name.items()}
