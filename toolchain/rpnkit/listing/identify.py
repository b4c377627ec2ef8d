"""Finds the machine that a listing is for, from its lines and from the machines that the page names."""

import re
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import NamedTuple

from rpnkit.diagnostics import Report, Span, failure, listed
from rpnkit.listing.decode import PAIRED, Form, Lexicon
from rpnkit.listing.extent import Listing
from rpnkit.listing.page import Page, text_of
from rpnkit.listing.plain import mentioned_machines, other_models, undecided
from rpnkit.listing.transcript import Transcript, transcribe
from rpnkit.machines import machine_named
from rpnkit.ops import OPS, Kind, Shape
from rpnkit.target.machine import Machine

_SAMPLES = (6, 30)  # lines: most machines are ruled out by the first few
_PREFIX = re.compile("([fgh]) ")
_troubles = attrgetter("troubles")


class Candidate(NamedTuple):
    listing: Listing
    transcripts: list[Transcript]  # by each machine that it may be for
    as_asked: Transcript | None = None  # by the machine that was asked for, if it is for another

    @property
    def machines(self) -> list[str]:
        return [each.machine.name for each in self.transcripts]

    @property
    def titles(self) -> str:
        return listed([each.machine.title for each in self.transcripts], "or")


def identified(listing: Listing, asked: Machine | None, page: Page, lexicon: Lexicon) -> Candidate:
    if not asked:
        return Candidate(listing, _fitting(listing, page, lexicon))
    own = _transcript_for(asked, listing, page, lexicon)
    if own.troubles > 1 and (page.has_prose or listing.numbers):
        others = _fitting(listing, page, lexicon)
        is_among = any(each.machine.base == asked.base for each in others)
        is_telling = listing.numbers or not _is_any_digits(others[0])
        if is_telling and not is_among and _is_outdone(own.troubles, others[0].troubles):
            return Candidate(listing, others, own)
    return Candidate(listing, [own])


def for_one_machine(parts: Sequence[Candidate], asked: Machine | None, page: Page, report: Report) -> list[Transcript]:
    """Each part as the one machine reads it that all of them are for."""
    if asked and (wrong := next((each for each in parts if each.as_asked), None)):
        message = f"this is a listing for the {wrong.titles}, not for the {asked.title}"
        fix = f"read it with -m {listed(wrong.machines, 'or')}; --port {asked.base} then moves it"
        if not all(line.reading for each in parts if each.as_asked for line in each.as_asked.lines if line.words):
            raise failure(message, Span(page.file), fix)
        report.doubt(message, Span(page.file), fix)
        report.check()
        return [each.as_asked or each.transcripts[0] for each in parts]
    names = [name for name in parts[0].machines if all(name in each.machines for each in parts)]
    if len(names) != 1:
        raise undecided(names or parts[0].machines, page.file)
    transcripts = [each.transcripts[each.machines.index(names[0])] for each in parts]
    _check_origin(transcripts[0], bool(asked), page, report)
    return transcripts


def _check_origin(transcript: Transcript, is_asked: bool, page: Page, report: Report) -> None:
    """Says which machine was taken, and stops where the listing seems to be for one that rpnkit does not know."""
    vocabulary, machine, span = transcript.vocabulary, transcript.machine, Span(page.file)
    clashes = sum(bool(line.reading) and not line.is_sound for line in transcript.lines)
    if transcript.form in PAIRED and clashes > max(3, len(transcript.lines) / 3):
        report.doubt(f"these are not the keycodes of the {machine.title}", span, "check which machine the page is for")
        report.check()
    is_named = machine.base in page.mentioned
    is_guessed = not (is_asked or is_named) and transcript.form is Form.NAMES and vocabulary.codes_stand_alone
    if is_guessed and (models := other_models(page.text)):
        message = f"this text names the {listed(models)}, which rpnkit does not know"
        raise failure(message, span, f"if the listing is for the {machine.title}, give -m {machine.name}")
    if origin := vocabulary.seeming_origin:
        report.note(f"this looks like a listing for the {origin}; it is read for the {machine.title}", span)
    elif not is_asked and is_named:
        report.note(f"read for the {machine.title}, which it names; -m chooses another", span)


def _transcript_for(machine: Machine, listing: Listing, page: Page, lexicon: Lexicon) -> Transcript:
    """By the machine's own keycodes, or by those of its relative."""
    return min((transcribe(listing.lines, each, page.has_prose) for each in lexicon.of(machine)), key=_troubles)


def _fitting(listing: Listing, page: Page, lexicon: Lexicon) -> list[Transcript]:
    """The listing as each machine reads it that it may be for. If there are several, nothing decides between them."""
    mentioned = page.mentioned
    only = _transcript_for(machine_named(mentioned[0]), listing, page, lexicon) if len(mentioned) == 1 else None
    if only and not (only.troubles or _is_too_long(only) or _is_any_digits(only)):
        return [only]
    found = _narrowed(_not_outdone(listing, page, lexicon), _is_too_long)
    if only and only.troubles < min(map(_troubles, found)):  # as a Platinum's, too long for the HP-12C
        return [only]
    if named := [each for each in found if each.machine.base in mentioned]:
        above = mentioned_machines("\n".join(row.text for row in page.rows[: listing.top][-50:]), "")
        return _narrowed(named, _troubles, _wrong_prefixes, lambda each: each.machine.base not in above, _is_relative)
    return _narrowed(found, _troubles, _is_any_digits, _unknown_bytes, _is_relative, _lacks_labels)


def _is_outdone(troubles: int, fewest: int) -> bool:
    """Whether so many troubled lines rule a machine out, beside one that has fewer. A single one may be a misprint."""
    return troubles >= max(2, 3 * fewest + 1)


def _not_outdone(listing: Listing, page: Page, lexicon: Lexicon) -> list[Transcript]:
    length, vocabularies = len(listing.lines), list(lexicon.vocabularies())
    for size in (*(size for size in _SAMPLES if 2 * size < length), None):
        found = [transcribe(listing.lines[:size], each, page.has_prose) for each in vocabularies]
        fewest = min(map(_troubles, found))
        found = [each for each in found if not _is_outdone(each.troubles - bool(size), fewest)]
        with_room = [each for each in found if each.machine.memory.capacity >= length]
        vocabularies = [each.vocabulary for each in with_room or found]
    return found


def _narrowed(found: list[Transcript], *faults: Callable[[Transcript], int]) -> list[Transcript]:
    """Those with the fewest of the first fault; of them, those with the fewest of the second; and so on."""
    for fault in faults:
        counts = [fault(each) for each in found] if found[1:] else [0]
        found = [each for each, count in zip(found, counts, strict=True) if count == min(counts)]
    return found


def _is_too_long(transcript: Transcript) -> bool:
    return sum(map(transcript.machine.code.size, transcript.instructions)) > transcript.machine.memory.capacity


def _is_any_digits(transcript: Transcript) -> bool:
    """Any pair of digits is a step of the TI-59, so that they read says nothing."""
    return transcript.vocabulary.numbers_steps and transcript.form is Form.CODES


def _is_relative(transcript: Transcript) -> bool:
    return transcript.vocabulary.relative is not None


def _unknown_bytes(transcript: Transcript) -> int:
    return sum(each.op is OPS["raw"] for each in transcript.instructions)


def _lacks_labels(transcript: Transcript) -> bool:
    """13 00 goes to the top of an HP-25, and to LBL 0 of an HP-29C."""
    has_labels = any(each.op.shape is Shape.LABEL for each in transcript.instructions)
    return not has_labels and any(each.operand and each.operand.kind is Kind.LABEL for each in transcript.instructions)


def _wrong_prefixes(transcript: Transcript) -> int:
    """The lines that name another prefix key than the machine has for them."""
    code = transcript.machine.code
    prefixed = ((line, _PREFIX.match(text_of(line.name))) for line in transcript.lines if line.reading)
    return sum(bool(found and not code.rows(line.reading[0])[0].keys.startswith(found[0])) for line, found in prefixed)
