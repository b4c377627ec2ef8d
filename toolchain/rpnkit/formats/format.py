"""What every file format offers. A format's module is imported only when a file is read or written in it."""

import re
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from types import ModuleType
from typing import NamedTuple, cast

from rpnkit.diagnostics import Error, Report, Span
from rpnkit.files import File, Opener, base_name
from rpnkit.program import Example, Image, Module
from rpnkit.target.machine import Machine

MOST_SIDES = 4

# Says where in the user's file a byte came from, given its offset in the data that were drawn from the file.
Place = Callable[[int], Span]


class Reading(NamedTuple):
    file: File
    machine: Machine | None  # the one asked for, if any
    report: Report
    open_beside: Opener | None = None


class Writing(NamedTuple):
    image: Image  # its registers and modes include those that the program declares
    machine: Machine
    report: Report  # a writer names here whatever it must drop
    name: str = ""  # of the output file, if there is one
    into: File | None = None  # an existing image, to keep all of but the program
    xrom: int | None = None  # the number of a plug-in module
    lines_only: bool = False  # write even if the program would then behave differently
    row_seconds: Callable[[Example, Image], Iterator[float]] = lambda example, image: iter(())  # runs an example


class ChangesResults(Exception):
    """A writer would have to leave out something that the program needs."""

    def __init__(self, lost: str, why: str = "") -> None:
        self.lost, self.why = lost, why


class Format(NamedTuple):
    """`module` has `write(Writing)`, and `read(Reading) -> Image` if its folder's `format_of` can name the format."""

    name: str
    summary: str
    module: str  # within `rpnkit.formats`
    extensions: tuple[str, ...] = ()
    group: str = ""  # by which `Machine.formats` names it; empty if every machine has it
    binary: bool = False
    merges: bool = False  # heeds `Writing.into`
    is_module: bool = False  # its module has `read_module(File) -> Module`
    file_per_side: bool = False  # of a card

    def suits(self, machine: Machine) -> bool:
        return not self.group or self.group in machine.formats

    def extension_for(self, machine: Machine) -> str:
        """Of several, the one with the machine's number: .dm15, not .dm41."""
        model = re.sub(r"\D", "", machine.base)
        usual = self.extensions or (".txt",)
        return next((extension for extension in usual if extension.endswith(model)), usual[0])

    def read(self, reading: Reading) -> Image:
        return cast(Image, self._code.read(reading))

    def read_module(self, file: File) -> Module:
        return cast(Module, self._code.read_module(file))

    def write(self, writing: Writing) -> tuple[bytes, ...]:
        """The files. For a card, the module's `write` gives a tuple of its sides."""
        written = self._code.write(writing)
        sides = written if isinstance(written, tuple) else (written,)
        return sides if self.file_per_side else (b"".join(sides),)

    @property
    def _code(self) -> ModuleType:
        return import_module(f"rpnkit.formats.{self.module}")


def named(name: str, formats: Iterable[Format]) -> Format | None:
    return next((candidate for candidate in formats if candidate.name == name), None)


def offsets_in(file: File, start: int = 0) -> Place:
    """For bytes that stand in the file as they are, from `start` on."""
    return lambda offset: Span(file.name, offset=start + offset)


def files_beside(reading: Reading) -> Iterator[File]:
    """The other sides of a card: the files whose names differ from this one's in the number of NAME_1 or NAME-1."""
    numbered = re.fullmatch(rf"(.*[-_])([1-{MOST_SIDES}])((?: .*|\..*)?)", base_name(reading.file.name))
    if not numbered or not reading.open_beside:
        return
    for number in sorted({*range(1, MOST_SIDES + 1)} - {int(numbered[2])}):
        try:
            file = reading.open_beside(f"{numbered[1]}{number}{numbered[3]}", reading.file.name)
        except Error:
            continue  # the reader knows whether that side is needed
        yield file
