"""Saves a whole calculator to a file, and opens it again. docs/saved-state.md describes the file.

`document` reads and writes the file, and `codec` converts an engine's state to and from JSON. Every input is tested
with `is_saved_state`, so this module imports neither of them.
"""

from rpnkit.diagnostics import Report, Span, failure
from rpnkit.files import File

MARK = "rpnkit saved state"

# Fields of a state that no image holds.
_BEYOND_IMAGES = {
    "returns": "pending returns",
    "pending": "pending operations",
    "module": "the position in a module",
    "module_program": "the position in a library",
    "files": "new files in extended memory",
    "assignments": "new key assignments",
}


def is_saved_state(file: File) -> bool:
    text = file.text().lstrip()
    return text.startswith("{") and f'"{MARK}"' in text


def check_beyond_images(state: object, format_name: str, span: Span, lines_only: bool, report: Report) -> None:
    """Refuse to lose what only a saved state keeps; under `lines_only`, warn of it."""
    if lost := [words for field, words in _BEYOND_IMAGES.items() if getattr(state, field, None)]:
        message = f"a {format_name} file has no place for {', '.join(lost)}"
        if not lines_only:
            fix = "a .json name keeps everything; or write the file all the same with --lines-only"
            raise failure(message, span, fix)
        report.warning(f"{message}; the rest is written")
