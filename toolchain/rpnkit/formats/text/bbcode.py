"""The page in BBCode, for a forum. Tables go in [code], which every forum has. It reads back as a listing."""

import re
from collections.abc import Iterable, Iterator

from rpnkit.formats.format import Writing
from rpnkit.formats.text import listing
from rpnkit.formats.text.lines import aligned, as_text
from rpnkit.formats.text.page import Section, page_of


def write(writing: Writing) -> bytes:
    page, program = page_of(writing), writing.image.program
    lines = [f"[b]{_text(page.title)}[/b] (a page by rpnkit)"]  # the reader skips from here to the listing
    for section in page.sections:
        if section.heading not in ("Listing", "Notes"):  # the listing has the notes
            lines += _section(section)
    undescribed = writing._replace(image=writing.image._replace(program=program._replace(title="", description=())))
    code = _code(listing.write(undescribed).decode().splitlines())
    return as_text([*lines, "", "[b]Listing[/b]", *code])


def _section(section: Section) -> Iterator[str]:
    if section.heading:
        yield from ("", f"[b]{section.heading}[/b]")
    for at, paragraph in enumerate(section.paragraphs):
        yield from [""] * bool(at or not section.heading)
        yield from map(_text, paragraph)
    for table in section.tables:
        yield from [f"[i]{_text(table.caption)}[/i]"] * bool(table.caption)
        yield from _code(aligned([[column.heading for column in table.columns], *table.rows], "   "))


def _code(lines: Iterable[str]) -> list[str]:
    r"""Only its closing tag is markup there. In a text of the HP-41, \x5B reads back as the bracket."""
    return ["[code]", *(re.sub(r"(?i)\[(?=/code)", r"\\x5B", line) for line in lines), "[/code]"]


def _text(text: str) -> str:
    """BBCode has no escape that all forums know, but none takes a tag that starts with a space."""
    return re.sub(r"\[(?=[/*A-Za-z])", "[ ", text)
