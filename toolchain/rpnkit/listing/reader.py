"""Takes a text that may be a published page through the five stages."""

from collections.abc import Sequence
from typing import NamedTuple

from rpnkit.diagnostics import Report, Span, failure
from rpnkit.listing.account import Account
from rpnkit.listing.choice import Offer, chosen, offered, without_copies
from rpnkit.listing.decode import Lexicon
from rpnkit.listing.dumps import dumped_lines, refuse_other_documents
from rpnkit.listing.examples import find_listings
from rpnkit.listing.extent import Listing
from rpnkit.listing.identify import Candidate, for_one_machine, identified
from rpnkit.listing.own import Summary, check_for_a_cut, listing_alone, summary_of
from rpnkit.listing.page import Page, read_page
from rpnkit.listing.plain import Text, Trust
from rpnkit.listing.surroundings import check_for_more, set_aside, surrounded, tell
from rpnkit.listing.tables import with_tables_in_order
from rpnkit.machines import machine_named
from rpnkit.program import Program, SourceLine
from rpnkit.target.machine import Machine

MOST_LISTINGS = 200
MOST_LINES = 5_000


class Recovered(NamedTuple):
    lines: Sequence[SourceLine]
    machine: Machine | None  # None if the text is source, and names none
    summary: Summary | None = None

    def completed(self, program: Program) -> Program:
        """The program that the lines assemble to, with the starting values and modes that the page states."""
        if not (self.summary and self.machine):
            return program
        registers = {**self.summary.registers(self.machine), **program.registers}
        return program._replace(registers=registers, modes=program.modes.over(self.summary.stated_modes(self.machine)))


class _Survey(NamedTuple):
    page: Page
    machine: Machine | None
    summary: Summary | None
    found: list[Candidate]
    fragments: list[Listing]


def offers(text: Text, machine: Machine | None) -> list[Offer]:
    survey = _survey(text, machine)
    return offered(survey.found, survey.page)


def recover(text: Text, machine: Machine | None, pick: int | None, report: Report) -> Recovered:
    refuse_other_documents(text)
    if dump := dumped_lines(text, machine):
        return Recovered(dump, machine)
    page, machine, summary, found, fragments = _survey(text, machine)
    if text.trust is Trust.LANGUAGE and not any(each.listing.numbers for each in found) and pick in (None, 1):
        return Recovered(text.lines, machine)
    parts = chosen(found, pick, page, report)
    transcripts = for_one_machine(parts, machine, page, report)
    machine = transcripts[0].machine
    whole = Listing([line for each in parts for line in each.listing.lines], parts[0].listing.layout)
    may_set_aside = page.has_prose or (text.trust is Trust.FILED and bool(whole.numbers)) or len(found) > 1
    aside = set_aside(whole.rows, page, may_set_aside)
    tell(whole, aside, fragments if pick is None else [], page, report)
    lines = [line for each in transcripts for line in Account(each, page, report).source_lines()]
    merged = surrounded(lines, whole.rows, aside, page, machine)
    if len(found) > 1:
        return Recovered(merged, machine)
    if whole.numbers and not report.errors:
        check_for_more(whole, aside, page, report)
        length = transcripts[0].vocabulary.size([line.instruction for line in merged if line.instruction])
        check_for_a_cut(page, summary, length, report)
    return Recovered(merged, machine, summary)


def _survey(text: Text, machine: Machine | None) -> _Survey:
    page = read_page(text)
    summary = summary_of(page)
    machine = machine or (summary.machine if summary else None)
    lexicon = Lexicon(page, [machine] if machine else list(map(machine_named, page.mentioned)))
    page = (summary and listing_alone(page)) or with_tables_in_order(page, lexicon)
    listings, fragments = find_listings(page, lexicon, machine)
    span = Span(page.file)
    if len(listings) > MOST_LISTINGS:
        raise failure(f"this is over the limit of {MOST_LISTINGS} listings", span, "paste just the listing")
    if page.has_prose and any(len(each.lines) > MOST_LINES for each in listings):
        raise failure(f"this listing is over the limit of {MOST_LINES:,} lines: no calculator holds it", span)
    found = [identified(listing, machine, page, lexicon) for listing in listings if listing.lines]
    return _Survey(page, machine, summary, without_copies(found), fragments)
