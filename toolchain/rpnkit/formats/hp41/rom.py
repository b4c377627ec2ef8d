"""`.rom`: one page of a plug-in module, two bytes a word."""

from construct import Array, Int16ub, Struct, Terminated

from rpnkit.diagnostics import Span
from rpnkit.files import File
from rpnkit.formats import containers
from rpnkit.formats.format import Reading, Writing
from rpnkit.formats.hp41.page import WORDS, Pages, module_in, read_pages, write_page
from rpnkit.program import Image, Module

_ROM = Struct(
    "words" / Array(WORDS, "word" / containers.checked(Int16ub, lambda word: word < 1024, "a word of ten bits")),
    "end_of_the_file" / Terminated,
)


def read(reading: Reading) -> Image:
    return read_pages(_pages(reading.file), reading.report)


def read_module(file: File) -> Module:
    return module_in(_pages(file))


def _pages(file: File) -> Pages:
    return Pages(file, containers.parse(_ROM, file).words, lambda index: Span(file.name, offset=2 * index))


def write(writing: Writing) -> bytes:
    return containers.build(_ROM, {"words": write_page(writing)})
