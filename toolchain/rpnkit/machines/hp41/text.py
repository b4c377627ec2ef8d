"""The HP-41's characters: between quotes in source, and in the display.

Text is a `str` with one character for each byte, as Latin-1 would decode it.
"""

import re

from rpnkit.target.machine import SpellingError

APPEND = "\x7f"
TEXT_MARK = "⊤"  # the raised T that the display puts before text
STARBURST = "▒"  # every segment lit: a character that the display cannot draw

_GLYPHS = dict(zip("\x00\x01\x04\x05\x06\x0c\x0d\x1d`~\x7f", "‾④②③①µ∡≠⊤Σ⊢", strict=True))
_CHARACTERS = {glyph: character for character, glyph in _GLYPHS.items()} | {
    **dict(zip("↑∑μ∠├⊦⊨−", "^~\x0c\x0d\x7f\x7f\x7f-", strict=True)),
    "\xa0": " ",
}
_ESCAPES = dict(zip("nrtv?'\"\\E+", "\n\r\t\v?'\"\\~\x7f", strict=True))

# How tools without the append character write it, just inside the quotes.
_APPEND_MARK = re.compile(r"\|-|\\-|`")
_ARROWS = ("->", ">-")  # HP41UC takes these for it too; here they are text, as in "->HMS"
_PIECE = re.compile(r"\\x([0-9A-Fa-f]{1,2})|\\([0-9A-Fa-f]{2}|[0-9A-DFa-f])|\\(.?)|(.)", re.DOTALL)
_CLOSING = {'"': '"', "'": "'", "“": "”", "”": "”", "„": "“", "‘": "’"}
OPENING_QUOTES = "".join(_CLOSING)


def quote(text: str, guarded: bool = True) -> str:
    """Between double quotes, in ASCII. If `guarded`, no tool can take its start for an append mark."""
    pieces = [c if " " <= c <= "~" and c not in '"\\' else _escape(c) for c in text]
    if guarded and (_APPEND_MARK.match(text) or text.startswith(_ARROWS)):
        pieces[0] = _escape(text[0])
    return f'"{"".join(pieces)}"'


def unquote(source: str, marks_append: bool = False) -> tuple[str, str]:
    """The text in the quotes that open `source`, and what follows them."""
    closing = _CLOSING[source[0]]
    found = re.match(rf"((?:\\.|{closing}{closing}|[^\\{closing}])*+){closing}(.*)", source[1:], re.DOTALL)
    if not found:
        raise SpellingError("this text has no closing quote", f"end it with {closing}")
    inside = found[1]
    mark = _APPEND_MARK.match(inside) if marks_append else None
    if mark:
        inside = APPEND + inside[mark.end() :]
    inside = re.sub(rf"(\\.)|{closing}({closing})", lambda pair: pair[1] or pair[2], inside)
    return _PIECE.sub(_unescape, inside), found[2]


def glyphs(text: str) -> str:
    """What the display draws for each character."""
    return "".join(_GLYPHS.get(c) or (c if " " <= c <= "e" else STARBURST) for c in text)


def from_glyphs(shown: str) -> str:
    return "".join(map(_character, shown))


def _escape(character: str) -> str:
    return f"\\x{ord(character):02X}"


def _unescape(piece: re.Match[str]) -> str:
    if digits := piece[1] or piece[2]:
        return chr(int(digits, 16))
    if piece[4]:
        return _character(piece[4])
    if piece[3] not in _ESCAPES:
        raise SpellingError(f"'{piece[0]}' is not an escape", r"write a byte as \xHH, and a backslash as \x5C")
    return _ESCAPES[piece[3]]


def _character(written: str) -> str:
    if written.isascii():
        return written
    if written not in _CHARACTERS:
        cause = "stands for many characters" if written == STARBURST else "is not an HP-41 character"
        raise SpellingError(f"'{written}' {cause}", r"write its code between quotes, as \xHH")
    return _CHARACTERS[written]
