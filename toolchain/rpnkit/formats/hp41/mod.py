"""`.mod` (MOD1): the pages of a plug-in module, with a description for emulators."""

from typing import Any

from construct import Array, Byte, Bytes, Construct, Default, ExprAdapter, Padding, Rebuild, Struct, len_, this

from rpnkit.diagnostics import Span
from rpnkit.files import DAMAGED, File
from rpnkit.formats import containers
from rpnkit.formats.format import Reading, Writing
from rpnkit.formats.hp41.page import REVISION, WORDS, Pages, module_id, module_in, module_title, read_pages, write_page
from rpnkit.program import Image, Module

_ANY_PAGE = 0x1F
_HEADER_BYTES, _PAGE_BYTES, _WORDS_OFFSET = 729, 5188, 36


def _text(size: int) -> Construct:
    """Filled with zeros, and ending in at least one."""
    field = ExprAdapter(
        Bytes(size),
        lambda data, _: data.partition(b"\0")[0].decode("cp1252", errors="replace"),
        lambda text, _: text.encode("cp1252", errors="replace")[: size - 1].ljust(size, b"\0"),
    )
    return Default(field, "")


def _unpack(data: bytes, _context: Any) -> list[int]:
    """Four words in five bytes, lowest bits first."""
    groups = (int.from_bytes(data[at : at + 5], "little") for at in range(0, len(data), 5))
    return [group >> shift & 0x3FF for group in groups for shift in (0, 10, 20, 30)]


def _pack(words: list[int], _context: Any) -> bytes:
    return sum(word << 10 * index for index, word in enumerate(words)).to_bytes(len(words) * 5 // 4, "little")


_PAGE = Struct(
    "page_name" / _text(20),
    "page_id" / _text(9),
    "page_number" / Default(Byte, _ANY_PAGE),
    "page_group" / Default(Byte, 0),
    "bank" / Default(Byte, 1),
    "bank_group" / Default(Byte, 0),
    "ram_mark" / Default(Byte, 0),
    "write_protection" / Default(Byte, 0),
    "catalogue_mark" / Default(Byte, 1),
    "words" / ExprAdapter(Bytes(WORDS * 5 // 4), _unpack, _pack),
    "hardware_data" / Padding(32),
)
_MODULE = Struct(
    "signature" / containers.fixed(Bytes(5), b"MOD1\0", "signature"),
    "title" / _text(50),
    "version" / _text(10),
    "part_number" / _text(20),
    "author" / _text(50),
    "copyright" / _text(100),
    "licence" / _text(200),
    "comments" / _text(255),
    "hardware_and_memory" / Padding(4),
    "original_mark" / Default(Byte, 1),
    "update_mark" / Default(Byte, 0),
    "page_count" / Rebuild(containers.checked(Byte, lambda n: 0 < n <= 32, "1 to 32 pages"), len_(this.pages)),
    "hardware_data" / Padding(32),
    "pages" / Array(this.page_count, _PAGE),
)


def read(reading: Reading) -> Image:
    return read_pages(_pages(reading.file), reading.report)


def read_module(file: File) -> Module:
    pages = _pages(file)
    end = _HEADER_BYTES + len(pages.words) // WORDS * _PAGE_BYTES
    if extra := len(file.data) - end:
        raise file.damaged(end, f"expected the end of the file, but {extra:,} more bytes follow", DAMAGED)
    return module_in(pages)


def _pages(file: File) -> Pages:
    def place(index: int) -> Span:
        page, address = divmod(index, WORDS)
        return Span(file.name, offset=_HEADER_BYTES + page * _PAGE_BYTES + _WORDS_OFFSET + address * 10 // 8)

    module = containers.parse(_MODULE, file)
    return Pages(file, [word for page in module.pages for word in page.words], place, " ".join(module.title.split()))


def write(writing: Writing) -> bytes:
    title = module_title(writing)
    page = {"page_name": title, "page_id": module_id(writing), "words": write_page(writing)}
    return containers.build(_MODULE, {"title": title, "version": REVISION, "pages": [page]})
