"""Chooses among the listings of a page. They are joined only where the page shows that they belong together."""

from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from rpnkit.diagnostics import Diagnostic, Error, Report, Span, failure, plural
from rpnkit.listing.identify import Candidate
from rpnkit.listing.page import Page
from rpnkit.listing.surroundings import in_words
from rpnkit.ops import Kind, Shape
from rpnkit.program import Instruction, Operand, labels_in

_MOST_LISTED = 30


class Offer(NamedTuple):
    """A listing on a page, as much as it takes to choose it."""

    number: int  # from 1, for `pick`
    machines: tuple[str, ...]  # the names of those that it may be for
    first_line: int  # of the text
    last_line: int
    length: int  # lines of program
    label: str  # its first, such as LBL A; empty if it has none


def offered(found: Sequence[Candidate], page: Page) -> list[Offer]:
    offers = []
    for number, each in enumerate(found, 1):
        transcript, first, last = each.transcripts[0], page.rows[each.listing.top], page.rows[each.listing.bottom]
        labels = (transcript.machine.code.spell(one) for one in transcript.instructions if one.op.shape is Shape.LABEL)
        length = sum(bool(line.reading or (line.words and line.number != 0)) for line in transcript.lines)
        offers.append(Offer(number, tuple(each.machines), first.line, last.line, length, next(labels, "")))
    return offers


def without_copies(found: Sequence[Candidate]) -> list[Candidate]:
    """A reply quotes a listing, or its beginning; a page may print it in two forms."""
    kept: dict[tuple[object, ...], Candidate] = {}
    for each in found:
        lines = each.transcripts[0].lines
        key = tuple(line.reading or id(line) for line in lines if line.words and not line.has_shape(Shape.END))
        is_start = bool(each.listing.numbers) and any(other[: len(key)] == key != other for other in kept)
        if not is_start and (key not in kept or len(lines) > len(kept[key].transcripts[0].lines)):
            kept[key] = each
    return list(kept.values())


def chosen(found: Sequence[Candidate], pick: int | None, page: Page, report: Report) -> Sequence[Candidate]:
    if not found:
        raise failure("there is no program in this text", Span(page.file), "paste the listing itself, as text")
    if pick is not None:
        if not 1 <= pick <= len(found):
            raise failure(f"there is no listing {pick}: this text has {len(found)}", Span(page.file))
        return [found[pick - 1]]
    own = [each for each in found if not each.as_asked] or found
    if len(own) > 1 and _belong_together(own, page):
        report.note(f"these {len(own)} listings are taken together; --pick N takes one", Span(page.file))
    elif len(own) > 1:
        _refuse(found, own, page, report)
    return own


def _refuse(found: Sequence[Candidate], own: Sequence[Candidate], page: Page, report: Report) -> None:
    message, fix = f"this text has {len(found)} listings", "take one with --pick N"
    if not any(each.listing.numbers for each in own):
        if report.as_is:
            report.warning(f"{message}, which are joined", Span(page.file))
            return
        fix += "; if they are one program, put ; before the text between them, or join them with --as-is"
    diagnostics = [Diagnostic("error", message, Span(page.file), fix)]
    for each, (number, _, first, last, length, label) in zip(found, offered(found[:_MOST_LISTED], page), strict=False):
        facts = filter(None, (each.titles, in_words({first, last}), f"{plural(length, 'line')} long", label))
        diagnostics.append(Diagnostic("note", f"listing {number}: {', '.join(facts)}", Span(page.file, first)))
    raise Error(diagnostics)


def _belong_together(found: Sequence[Candidate], page: Page) -> bool:
    """Whether they are routines with labels of their own, which end in END, follow at once, or call each other."""
    programs = [each.transcripts[0].instructions for each in found]
    if not all(programs) or not set.intersection(*(set(each.machines) for each in found)):
        return False
    are_ended = all(program[-1].op.shape is Shape.END for program in programs[:-1])
    labels = [_labels(program, only_global=are_ended) for program in programs]
    are_routines = all(labels) and all(program[0].op.shape is Shape.LABEL for program in programs[1:])
    if not are_routines or any(one & other for one, other in combinations(labels, 2)):
        return False
    return are_ended or _follow_at_once(found, page) or _call_each_other(programs, labels)


def _labels(program: Sequence[Instruction], only_global: bool) -> set[Operand]:
    """After an END, the local labels are free again."""
    return {label for label in labels_in(program) if label.kind is Kind.GLOBAL or not only_global}


def _follow_at_once(found: Sequence[Candidate], page: Page) -> bool:
    between = (page.rows[above.listing.bottom + 1 : below.listing.top] for above, below in pairwise(found))
    has_text = any(row.text.strip(" -=*_`~") for rows in between for row in rows)
    return not has_text and not any(each.listing.numbers for each in found)


def _call_each_other(programs: Sequence[Sequence[Instruction]], labels: Sequence[set[Operand]]) -> bool:
    named = [{each.operand for each in program if each.op.shape is not Shape.LABEL} for program in programs]
    linked = [(a, b) for a, b in combinations(range(len(programs)), 2) if named[a] & labels[b] or named[b] & labels[a]]
    return len({at for pair in linked for at in pair}) == len(programs)
