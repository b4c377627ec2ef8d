"""HP-41 program files, and how to tell them by sight. Few have a signature, so they are told apart in one place."""

import re

from rpnkit.files import File
from rpnkit.formats.format import Format
from rpnkit.formats.hp67 import first_record

# Bare program bytes are known by a global label at their start, or an END at their finish.
OPENING = rb"\0{0,6}[\xC0-\xCD][\0-\xFF][\xF2-\xFF][\0-\xFF][ -~]"
_CLOSING = rb"\xC0\0[\x09\x0D\x29\x2D][\0-\xFF]?\Z"  # not 2F, which closes rows of bar code

_GLANCE = 16384
_ROM_BYTES = 8192
_BINARY_EXTENSIONS = (".raw", ".bin", ".p41", ".lif", ".mod", ".rom")
# Pictures, documents, archives and executables: none is a program, whatever it is called.
_FOREIGN = (
    *(b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*", b"IIU\0", b"RIFF", b"%PDF"),
    *(b"PK\3\4", b"\x1f\x8b\x08", b"\x7fELF", b"\xd0\xcf\x11\xe0", b"\xca\xfe\xba\xbe", b"\xcf\xfa\xed\xfe"),
)


def hex_lines(text: str) -> re.Match[str] | None:
    """The hex of a .dat file, which may be wrapped and follow a title."""
    return re.search(r"^[ \t]*(0[0-9A-Fa-f]{11,}[ \t]*$[\s0-9A-Fa-f]*)", text, re.MULTILINE)


def format_of(file: File) -> str:
    if not file.data or file.data.startswith(_FOREIGN):
        return ""
    if not file.is_binary:
        return _text_format(file, file.glance(_GLANCE))
    named = file.extension[1:] if file.extension in _BINARY_EXTENSIONS else ""
    return _wrapper(file.data) or _unwrapped(file.data, named)


def _text_format(file: File, text: str) -> str:
    if "5" < first_record(file) < "C":
        return "card"
    if found := hex_lines(text):
        digits = "".join(found[1].split())
        whole = len(digits) == 2 * int(digits[:4], 16) + 6
        if whole or re.match("(?i)....C...F", digits) or file.extension == ".dat":
            return "hp41-dat"
    if file.extension == ".dat" and re.fullmatch(r"0[0-9A-Fa-f]+\s*", text):
        return "hp41-dat"
    # A few bytes of a binary file can pass for text, but not for lines of it.
    if file.extension in _BINARY_EXTENSIONS and "\n" not in text and not (text.isascii() and text.isprintable()):
        return file.extension[1:]
    return ""


def _wrapper(data: bytes) -> str:
    length = int.from_bytes(data[:2])
    if re.match(rb"MOD\d\0", data):
        return "mod"
    if re.match(rb"\x80\0.{6}\0\0\0[\x01-\xFF][\0\x10]\0\0\0", data, re.DOTALL):
        return "lif"
    if re.match(rb"[ -~]{10}\xE0\x80\0\0", data):
        return "p41"
    if len(data) == _ROM_BYTES and 0 < length < 64 and max(data[::2]) < 4 and data[3] <= 64:
        return "rom"
    return "bin" if _is_bin(data, length) else ""


def _unwrapped(data: bytes, named: str) -> str:
    """A wrapper with a damaged heading still closes like a program, so there its extension counts for more."""
    if re.match(OPENING, data) and not (named == "bin" and data[0] == 0):
        return "raw"
    if named:
        return named
    if re.match(rb"[\0-\x08][\0-\xFF]" + OPENING, data):
        return "bin"
    return "raw" if re.search(_CLOSING, data.rstrip(b"\0")[-4:]) else ""


def _is_bin(data: bytes, length: int) -> bool:
    """Whether a length is followed by a program that long, and a sum."""
    if 3 <= length < len(data) - 2 and 0xC0 <= data[length - 1] <= 0xCD and not any(data[length + 3 :]):
        return len(data) % 128 == 0 or data[length + 2] == sum(data[: length + 2]) % 256
    return False


def _format(name: str, summary: str, *extensions: str, binary: bool = True, **traits: bool) -> Format:
    return Format(name, summary, f"hp41.{name.removeprefix('hp41-')}", extensions, "hp41", binary, **traits)


FORMATS = (
    _format("raw", "V41, Free42, DM41X and DM42", ".raw"),
    _format("bin", "HP41UC and 41UCC", ".bin"),
    _format("hp41-dat", "hex text for INP, Emu41 and lifutils", ".dat", binary=False),
    _format("p41", "one LIF file, for HP41UC and lifutils", ".p41"),
    _format("lif", "a disk image for HP-IL drives", ".lif", merges=True),
    _format("mod", "a plug-in module for emulators and the DM41X", ".mod", is_module=True),
    _format("rom", "a plug-in module's bare page", ".rom", is_module=True),
    _format("card", "magnetic card tracks as hex text", ".card", ".track", binary=False),
    _format("barcode", "bar code for the wand, as PDF or SVG", ".pdf", ".svg"),
)
