"""Text for people and tools, for every machine. What can be read back is read by `rpnkit.listing`."""

from rpnkit.formats.format import Format

FORMATS = (
    Format("listing", "line numbers, keycodes and keys", "text.listing", (".txt", ".lst")),
    Format("source", "source that assembles to the same bytes", "text.source", (".rpn",)),
    Format("plain", "canonical instructions only", "text.plain"),
    Format("keycodes", "keycodes only", "text.keycodes"),
    Format("hex", "the program's bytes", "text.hex", (".hex",)),
    Format("json", "everything, for tools", "text.json", (".json",)),
    Format("markdown", "a page to publish", "text.markdown", (".md",)),
    Format("bbcode", "a page for a forum", "text.bbcode", (".bbcode",)),
    Format("html", "a page to publish or print", "text.html", (".html", ".htm")),
    Format("15c", "HP-15C Simulator and JRPN", "text.simulator15c", (".15c",), "15c"),
    Format("16c", "JRPN 16C program", "text.simulator15c", (".16c",), "jrpn"),
)
