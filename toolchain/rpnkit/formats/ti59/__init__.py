"""TI-59 files, and how to tell them by sight."""

import re

from rpnkit.files import File
from rpnkit.formats.format import Format
from rpnkit.formats.hp41 import OPENING

CARD_SIGNATURE = b"Calc-U-59-CRD"
TI5X_TYPE = b"application/vnd.nz.gen.geek_central.ti5x"
DUMP_HEADING = r"(?im)^[ \t]*ADDR: +BCD DATA[ \t]*$"

_GLANCE = 16384
U59_EXTENSIONS = (".u59", ".bin")
_SIDE_HEADER = rb"[\x12-\x1c][\x10\x11][\x10\x13\x16\x19][\0\x10]"
_TEXT_CARD = r"(?im)^[ \t]*(Calc-U-59 Card \d\.\d|R\d{3}:( [0-9A-F]{2}){8})[ \t]*$"
_BARE_LIBRARY = r"\s*+(?:[0-9]\s*+){4000,}+"  # known by the number of its digits: a program has at most 1,920
_SECTION = r"(?im)^[ \t]*(PARTITION|PROGRAM|REGISTERS):"
# "Program:" heads many a published listing too, so under another name the file must look the part.
_TI59_PROGRAM = r"(?m)^[ \t]*PROGRAM:(\s|#.*\n|\.\.\.)*(000\s+\d\d\s+[^\d\s]|76\s+\d\d\s|(\d\d[ \t]+){4}\d\d\s)"
_TI59_PARTITION = r"(?m)^[ \t]*PARTITION:[ \t]*\d[.\d]*(\s|#.*\n)*(PROGRAM|REGISTERS):"


def is_text_card(file: File) -> bool:
    return bool(re.search(_TEXT_CARD, file.glance(_GLANCE)))


def _is_card(file: File) -> bool:
    if file.data.startswith(CARD_SIGNATURE) or is_text_card(file):
        return True
    if re.match(_SIDE_HEADER, file.data):
        return file.extension != ".raw"  # to an HP-41, the same bytes are the digits of a number
    return file.extension in (".crd", ".u59") and "\n" not in file.glance(_GLANCE) and not re.match(OPENING, file.data)


def _is_state(head: str, extension: str) -> bool:
    if extension == ".ti59":
        return bool(re.search(_SECTION, head))
    is_other = extension == ".rpn" or "```" in head  # source, or a page that quotes such a file
    return not is_other and bool(re.search(_TI59_PARTITION, head) or re.search(_TI59_PROGRAM, head))


def format_of(file: File) -> str:
    head = file.glance(_GLANCE)
    if re.search(DUMP_HEADING, head) or re.fullmatch(_BARE_LIBRARY, head):
        return "library"
    if _is_state(head, file.extension):
        return "ti59"
    if _is_card(file):
        return "u59" if file.extension in U59_EXTENSIONS else "card"
    return "ti5p" if file.data.startswith(b"PK") and (TI5X_TYPE in file.data[:128] or file.extension == ".ti5p") else ""


LIBRARY = Format("library", "a library module, of a program for each FILE", "ti59.library", (), "ti59", is_module=True)
FORMATS = (
    LIBRARY,
    Format("ti59", "Calc-U-59 state", "ti59.calcu59", (".ti59",), "ti59"),
    Format("u59", "cards for Calc-U-59", "ti59.card", U59_EXTENSIONS, "ti59", binary=True, file_per_side=True),
    Format("card", "magnetic card sides as bytes", "ti59.card", (".crd", ".card"), "ti59", binary=True),
    Format("ti5p", "a program for ti5x", "ti59.ti5p", (".ti5p",), "ti59", binary=True),
)
