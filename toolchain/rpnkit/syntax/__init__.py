"""Source text to a syntax tree. It needs no machine: mnemonics stay words, which the assembler looks up later."""

from rpnkit.syntax.text import Parsed, Token, parse

__all__ = ["Parsed", "Token", "parse"]
