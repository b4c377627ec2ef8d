"""State images: the memory of a calculator that runs the original firmware.

The `dump.py` in a machine's folder maps an `Image` to and from a `Dump` of its registers. A container module stores a
`Dump` in one kind of file, and `conversion` joins the two.
"""

import re
from collections.abc import Callable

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
_COLLECTORS_SIZE = 2048


def _is_swissmicros(file: File) -> bool:
    return bool(re.search(_SWISSMICROS, file.glance(_HEAD)))


def _is_x11_calc(file: File) -> bool:
    return bool(re.match(_X11_CALC, file.glance(_HEAD)))


def _is_nonpareil(file: File) -> bool:
    if file.extension == ".nst" and file.data.startswith((gzipped.MARK, b"<")):
        return True
    return bool(re.match(_NONPAREIL, gzipped.glance(file, _HEAD)))


def _is_jrpn(file: File) -> bool:
    head = file.glance(_HEAD).lstrip()
    return head.startswith("{") and (file.extension == ".jrpn" or '"menuEnabled"' in head)


def _is_collectors(file: File) -> bool:
    if file.data.startswith(_COLLECTORS_SIZE.to_bytes(8, "little")):
        return True
    return file.extension in (".15ce", ".mem") and file.is_binary


def _format(name: str, summary: str, module: str, sniff: Callable[[File], bool], extensions: str) -> Format:
    return Format(name, summary, f"{__name__}.{module}", name, tuple(extensions.split()), sniff, merges=True)


FORMATS = (
    _format("15ce", "HP 15C Collector's Edition backup", "collectors", _is_collectors, ".15ce .mem")._replace(
        binary=True
    ),
    _format(
        "swissmicros",
        "memory dump of a DM41, DM16, DM15, DM12 or DM11",
        "swissmicros",
        _is_swissmicros,
        ".dm41 .d41 .dm16 .dm15 .dm12 .dm11",
    ),
    _format("nonpareil", "Nonpareil state", "nonpareil", _is_nonpareil, ".nst"),
    _format("x11-calc", "x11-calc state", "x11calc", _is_x11_calc, ".dat"),
    _format("jrpn", "JRPN 16C state", "jrpn", _is_jrpn, ".jrpn")._replace(merges=False),
)
