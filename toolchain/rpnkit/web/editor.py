"""What the editor shows in and beside the text, as plain data. Lines and columns count from 1, in characters."""

from collections.abc import Iterator
from contextlib import suppress

from rpnkit import analysis, api
from rpnkit.diagnostics import Diagnostic, Error, Span, plural
from rpnkit.machines import machine_named
from rpnkit.web import advice
from rpnkit.web.advice import View
from rpnkit.web.draft import Draft
from rpnkit.web.workbench import Workbench

_MOST_FIXED = 20  # messages
_LONGEST_MARKED = 200_000  # characters; a longer text gets only its messages


def marks(bench: Workbench) -> View:
    source = bench.analysis
    placed = sorted((number, line) for (_, line), held in source.placed.items() for number, _ in held)
    found: View = {"messages": list(_messages(bench)), "offers": list(_offers(bench))}
    if len(source.text) > _LONGEST_MARKED:
        return found | {"keycodes": {}, "colours": [], "lines": [], "memory": ""}
    return found | {
        "keycodes": {hint.span.line: hint.text for hint in analysis.hints(source, source.file)},
        "colours": [[*_place(span), role] for span, role in analysis.colours(source, source.file)],
        "lines": [line for _, line in placed] if bench.is_in_step else [],  # for each position in the program
        "memory": analysis.memory_used(source),
    }


def completions(draft: Draft, line: int, column: int) -> View:
    source = draft.analysed()
    span, choices = analysis.completions(source, Span(source.file, line, column))
    return {"place": _place(span), "choices": [choice._asdict() for choice in choices]}


def hover(bench: Workbench, line: int, column: int) -> View:
    found = analysis.hover(bench.analysis, Span(bench.analysis.file, line, column))
    return {"place": _place(found.span), "about": found.text} if found else {}


def _messages(bench: Workbench) -> Iterator[View]:
    source, origin, machine = bench.analysis, bench.origin or bench.draft.declared, bench.machine
    if not bench.is_in_step and origin and origin.base != machine.base:
        fix = f"read it with -m {origin.name}; --port {machine.name} then moves it"
        words = f"this program is for the {origin.title}, not for the {machine.title}"
        yield advice.message(Diagnostic("error", words, None, fix))
        return
    placed = zip(source.outcome.diagnostics, source.diagnostics_in(source.file), strict=True)
    found = [*((each, each) for each in bench.refusal), *placed]
    for count, (given, each) in enumerate(sorted(found, key=lambda pair: advice.rank(pair[0]))):
        view = advice.message(each)
        if each.span and given.span and given.span.line:
            fixes = analysis.fixes(source, each) if count < _MOST_FIXED and len(source.text) <= _LONGEST_MARKED else []
            view["place"] = _place(each.span)
            view["fixes"] = [{"title": title, "place": _place(edit.span), "text": edit.text} for title, edit in fixes]
        yield view


def _offers(bench: Workbench) -> Iterator[View]:
    """The listings to choose among, if the text has several."""
    if bench.draft.pick or any("--pick" in each.message + each.fix for each in bench.analysis.outcome.diagnostics):
        with suppress(Error):
            for number, machines, first, last, length, label in api.listings_in(bench.draft.text, bench.draft.machine):
                titles = " or ".join(machine_named(name).title for name in machines)
                facts = (titles, label, plural(length, "line"), f"at lines {first}–{last}")
                yield {"name": number, "title": f"{number}. {', '.join(filter(None, facts))}"}


def _place(span: Span) -> list[int]:
    return [span.line, span.column, span.length]
