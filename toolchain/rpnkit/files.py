"""A file in memory: its name and bytes. This is the one place where bytes become text."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from rpnkit.diagnostics import Error, Span, failure

LARGEST_FILE = 2_000_000
LARGEST_VOLUME, VOLUME_MARK = 2**24, b"\x80\0"  # an HP-IL disk image is as large as its disk, however empty
PDF_MARK = b"%PDF-"
LINE_END = re.compile("\r\r\n|\r\n?|[\n\x85\u2028\u2029]")

DAMAGED = "the file is damaged: save or copy it again"
COPY_AGAIN = "the file is damaged or cut short: save or copy it again"
CUT_SHORT = "the file is cut short: save or copy it again"

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SAMPLE = 4096
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_NULL_OUTSIDE_QUOTES = re.compile(r'\0(?![^"\n]{0,16}"\n)')


class File(NamedTuple):
    name: str
    data: bytes

    @property
    def extension(self) -> str:
        """In lower case, with its dot; empty if there is none."""
        return extension_of(self.name)

    @property
    def encoding(self) -> str:
        return _encoding(self.data)

    def text(self) -> str:
        """The content, with "\\n" for line ends and no closing Ctrl-Z."""
        return _text(self.data)

    @property
    def is_binary(self) -> bool:
        """Whether it holds a calculator's bytes, or a picture. A listing has few control codes, in HP-41 texts."""
        if self.data.startswith(PDF_MARK):  # much of one is ASCII
            return True
        sample = self.text()[:_SAMPLE]
        if self.encoding.startswith("utf-16-") and len(sample.encode("ascii", "ignore")) * 2 < len(sample):
            return True  # taken in pairs, the bytes of a program pass for Chinese
        return len(_CONTROL.findall(sample)) * 20 > len(sample) + 20 or bool(_NULL_OUTSIDE_QUOTES.search(sample))

    def glance(self, size: int) -> str:
        """The first characters of its text; empty if it is binary."""
        return "" if self.is_binary else self.text()[:size]

    def damaged(self, offset: int, message: str, fix: str = "") -> Error:
        return failure(message, Span(self.name, offset=offset), fix)


# Opens the file that another names (an include, a card's other side): (name, name of the file that asks) -> File.
Opener = Callable[[str, str], File]


@lru_cache(maxsize=2)  # every format takes a look at every input
def _text(data: bytes) -> str:
    return unify_line_ends(data.decode(_encoding(data), "replace")).rstrip("\x1a")


@lru_cache(maxsize=2)
def _encoding(data: bytes) -> str:
    import chardet

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1, compat_names=False)
    return found["encoding"] or "cp1252"  # it names none if there are many control codes, which are HP-41 signs


def unify_line_ends(text: str) -> str:
    return LINE_END.sub("\n", text)


def base_name(path: str) -> str:
    """The name without its folders, on whichever system it was written."""
    return re.split(r"[/\\]", path)[-1]


def extension_of(name: str) -> str:
    found = re.search(r"\.[^./\\]+$", name)
    return found[0].lower() if found else ""
