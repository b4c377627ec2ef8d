"""State images: the memory of a calculator that runs the original firmware.

The `dump.py` in a machine's folder maps an `Image` to and from a `Dump` of its registers. A container module stores a
`Dump` in one kind of file, and `conversion` joins the two.
"""

import re

from rpnkit.files import File
from rpnkit.formats import gzipped
from rpnkit.formats.format import Format

_HEAD = 2048
_DUMP_ROW = r"[0-9a-f]{2,3}[ \t]+[0-9a-f]{14}"
# A model's name, then a row, or as much of one as a cut file has left; or a whole row, whatever became of the name.
_SWISSMICROS = (
    rf"(?im)^[ \t]*(DM\d\d\w*\s+({_DUMP_ROW}|[AM]: +[0-9a-f]{{14}})|{_DUMP_ROW}([ \t]+[0-9a-f]{{14}}){{3}})"
    r"|\A\s*DM\d\d\w*\s*([0-9a-f]{1,3}( {1,2}| {2}[0-9a-f]+)?)?\Z"
)
# Nine values, as many as a cut file has left, or a whole second line after a damaged first.
_X11_CALC = r"(?i)\s*(0[0-9a-f],\s*){9}|(0[0-9a-f],)+0?[0-9a-f]?\Z|.*\n(0[0-9a-f],){14}"
_NONPAREIL = r"(?s)\s*(?=<).*?<(!DOCTYPE\s+)?state\b"
_COLLECTORS_LENGTH = (2048).to_bytes(8, "little")


def format_of(file: File) -> str:
    head, data, extension = file.glance(_HEAD), file.data, file.extension
    if data.startswith(_COLLECTORS_LENGTH) or (extension in (".15ce", ".mem") and file.is_binary):
        return "15ce"
    if re.search(_SWISSMICROS, head):
        return "swissmicros"
    is_called_nst = extension == ".nst" and data.startswith((gzipped.MARK, b"<"))
    if is_called_nst or re.match(_NONPAREIL, gzipped.glance(file, _HEAD)):
        return "nonpareil"
    if re.match(_X11_CALC, head):
        return "x11-calc"
    is_jrpn = head.lstrip().startswith("{") and (extension == ".jrpn" or '"menuEnabled"' in head)
    return "jrpn" if is_jrpn else ""


def _format(name: str, summary: str, module: str, extensions: str, binary: bool = False, merges: bool = True) -> Format:
    return Format(name, summary, f"emulator.{module}", tuple(extensions.split()), name, binary, merges)


FORMATS = (
    _format("15ce", "HP 15C Collector's Edition backup", "collectors", ".15ce .mem", binary=True),
    _format(
        "swissmicros",
        "memory dump of a DM41, DM16, DM15, DM12 or DM11",
        "swissmicros",
        ".dm41 .d41 .dm16 .dm15 .dm12 .dm11",
    ),
    _format("nonpareil", "Nonpareil state", "nonpareil", ".nst"),
    _format("x11-calc", "x11-calc state", "x11calc", ".dat"),
    _format("jrpn", "JRPN 16C state", "jrpn", ".jrpn", merges=False),
)
