"""HP-67 magnetic cards, and how to tell their files by sight."""

import re

from rpnkit.files import File
from rpnkit.formats import gzipped
from rpnkit.formats.format import Format

HPP_MASK = 0x55
HPP_SIGNATURE = bytes(byte ^ HPP_MASK for byte in b"NeWe")

_GLANCE = 4096
_CARD_EXTENSIONS = (".card", ".records", ".track")


def without_commas(text: str) -> str:
    """x11-calc's card as plain records: spaces replace its commas, and the colours and labels before them."""
    return re.sub(
        r"(?:#0x[0-9A-Fa-f]{1,8}|'[^'\n]{0,80}')[ \t]*,|(?<=[0-9A-Fa-f]{7}),", lambda x: " " * len(x[0]), text
    )


def first_record(file: File) -> str:
    """The record that opens a card in hex text, in upper case; empty if the file is no such card."""
    text = without_commas(file.glance(_GLANCE))
    found = re.search(r"^[ \t]*([0-9A-Fa-f]{7})(?!\S)", text, re.MULTILINE)
    if not found:
        return ""
    if file.extension in _CARD_EXTENSIONS and not text[: found.start()].strip():
        return found[1].upper()
    # A listing may hold numbers of seven digits, but not a dozen in a row.
    return found[1].upper() if re.search(r"(?<!\S)(?:[0-9A-Fa-f]{7}\s+){12}", text) else ""


def format_of(file: File) -> str:
    data, text = file.data, gzipped.glance(file, _GLANCE)
    if "0" < first_record(file) < "5":
        return "card"
    looks_masked = data.count(b"X_", 0, _GLANCE) > 20 or HPP_SIGNATURE.startswith(data)  # "X_" is a line end
    if data.startswith(HPP_SIGNATURE) or (file.extension == ".hpp" and looks_masked):
        return "hpp"
    is_called_magcard = file.extension == ".magcard" and (data.startswith(gzipped.MARK) or "<" in (text or "<")[:2])
    return "magcard" if is_called_magcard or re.match(r"\s*(<[?!][^>]*>\s*)*<(!DOCTYPE )?magcard", text) else ""


FORMATS = (
    Format("card", "magnetic cards as hex text", "hp67.card", (".card", ".records"), "hp67"),
    Format("hpp", "cards for Teenix's emulator", "hp67.hpp", (".hpp",), "hp67", binary=True, file_per_side=True),
    Format("magcard", "cards for Nonpareil", "hp67.magcard", (".magcard", ".xml"), "hp67", file_per_side=True),
)
