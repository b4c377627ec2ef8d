"""How a `Program` and a `Calculator` show themselves in a notebook: HTML with no script and no style sheet."""

from html import escape

from rpnkit.diagnostics import Report, printable
from rpnkit.formats.format import Writing
from rpnkit.formats.text.html import section_html
from rpnkit.formats.text.lines import registers_held, value_in_words
from rpnkit.formats.text.page import Column, Section, page_of, table, tabled
from rpnkit.machines import machine_named
from rpnkit.program import Image, Program, as_image
from rpnkit.run.runner import Runner

_DISPLAY = "font:1.6em monospace;white-space:pre;padding:.2em .5em;background:#c5cbb5;color:#111;border-radius:4px"
_CODE = '<td style="font-family:monospace;white-space:pre;text-align:left">'


def program_html(given: Program | Image) -> str:
    image = as_image(given)
    page = page_of(Writing(image, machine_named(image.program.machine), Report()))
    sections = [section for section in page.sections if section.heading != "Instructions"]
    return _fragment(f"<p><b>{escape(page.title)}</b><br>{escape(page.summary)}</p>", sections)


def calculator_html(runner: Runner) -> str:
    engine = runner.engine
    stack = [(name, value_in_words(runner.peek(name))) for name in reversed(engine.stack_names)]
    registers = [(use.spelling, use.name, value) for use, value in registers_held(engine)]
    state = tabled(
        "",
        table((Column("Stack"), Column("Value", True)), stack),
        table((Column("Register"), Column("Name"), Column("Value", True)), registers),
    )
    title, display, lit = (
        escape(printable(text)) for text in (engine.program.title, engine.display, " ".join(engine.annunciators))
    )
    top = f'<p><b>{runner.machine.title}</b> {title}</p><p><span style="{_DISPLAY}">{display:14}</span> {lit}</p>'
    return _fragment(top, [state])


def _fragment(top: str, sections: list[Section]) -> str:
    """The classes keep a notebook from reading a user's dollar signs as mathematics."""
    body = "\n".join(line for section in sections for line in section_html(section, "h4", _CODE))
    return f'<div class="tex2jax_ignore mathjax_ignore">{top}\n{body}</div>'
