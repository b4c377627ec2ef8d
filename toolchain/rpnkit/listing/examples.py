"""Tells the listings on a page from the examples and fragments beside them."""

import re
from itertools import pairwise

from rpnkit.listing.decode import Lexicon, Line
from rpnkit.listing.extent import ENDS, HALTS, LONG, SAMPLE, Finder, Listing
from rpnkit.listing.packed import several
from rpnkit.listing.page import Page, Row, text_of
from rpnkit.listing.prose import is_column_titles, is_faulty_line
from rpnkit.ops import Shape
from rpnkit.target.machine import Machine

_EXAMPLE = re.compile(
    r"\W*(?:ex[ae]mpl|e\.g\.|ejemplo|esempio|beispiel|usage|to use|to run|test|sample run)", re.IGNORECASE
)
_LISTING = re.compile(r"\W*(?:the )?(?:code|program|listing|source)\b[^.]{0,20}$", re.IGNORECASE)
_NEAR = 8  # rows of text between two parts of one listing


def find_listings(page: Page, lexicon: Lexicon, asked: Machine | None) -> tuple[list[Listing], list[Listing]]:
    """The listings in the order of the page, and the fragments that look like program but belong to none."""
    finder, texts = Finder(page, lexicon), [Line(row.words) for row in page.rows if row.is_text]
    numbered, unreadable = finder.numbered(asked)
    if not page.has_prose:
        is_headed = len(texts) > 1 and len(texts[0].words) > 1 and is_column_titles(texts[0].words)
        return numbered or unreadable[:1] or [Listing(texts[is_headed:])], []
    sorter = _Sorter(page, lexicon, numbered, list(finder.blocks()))
    listings = sorter.listings() or unreadable[:1]
    if not listings and 0 < len(texts) < SAMPLE and all(is_faulty_line(line.words) for line in texts):
        listings = [Listing(texts)]  # it may still be meant as program, and deserves its errors
    listings += [each for each in numbered if each not in listings and _touches(each, listings, page)]
    return sorted(listings, key=lambda listing: listing.top), sorter.fragments(listings)


class _Sorter:
    """Sorts what was found: the runs of `numbered` lines, and the `blocks` of rows without numbers."""

    def __init__(self, page: Page, lexicon: Lexicon, numbered: list[Listing], blocks: list[Listing]) -> None:
        self._page, self._lexicon, self._numbered, self._blocks = page, lexicon, numbered, blocks
        self._rows_of_text = sum(row.is_text for row in page.rows)

    def listings(self) -> list[Listing]:
        routines = list(filter(self._is_routine, self._blocks))
        whole = [each for each in self._numbered if not _is_excerpt(each, self._numbered)]
        if numbered := [each for each in whole if not _is_user_steps(each)] or ([] if routines else whole):
            least = max(3, max(len(each.lines) for each in numbered) / 2)
            return numbered + [each for each in self._blocks if len(each.lines) >= least and self._is_a_rival(each)]
        candidates = filter(self._could_stand_alone, self._blocks)
        sure = routines or sorted(candidates, key=lambda block: (not self._is_example(block), len(block.lines)))[-1:]
        return [block for block in self._blocks if block in sure or (sure and self._may_belong(block, sure))]

    def fragments(self, listings: list[Listing]) -> list[Listing]:
        """Those that deserve a warning. Beside a numbered listing, most keys are plainly no part of it."""
        blocks = [each for each in self._blocks if each.is_telling]
        if any(each.numbers for each in listings):
            numbered = [each for each in self._numbered if each.lines[0].place.text[0] == "0" or each.lines[3:]]
            blocks = [each for each in blocks if self._is_routine(each) or self._trails(each, listings[-1])]
        else:
            numbered = [each for each in self._numbered if each.is_telling]
        return [each for each in numbered + blocks if each not in listings]

    def _is_a_rival(self, block: Listing) -> bool:
        """Beside a numbered listing, rows without numbers are examples unless they are much like a program."""
        is_long = len(block.lines) > 2 * LONG
        return block.is_telling and (self._is_routine(block) or (is_long and not self._is_packed(block)))

    def _is_routine(self, block: Listing) -> bool:
        """Whether it opens with a label, and is more than a list of labels."""
        is_label = [line.has_shape(Shape.LABEL) for line in block.lines[:LONG]]
        return is_label[0] and (not all(is_label) or (len(block.lines) == 1 and self._is_packed(block)))

    def _could_stand_alone(self, block: Listing) -> bool:
        """A number, a sign or a word or two amid prose are no program."""
        others = self._rows_of_text - len(block.lines)
        texts = [text_of(line.body) for line in block.lines]
        if not others:
            return True
        if not block.is_telling:
            return len(set(texts)) > 2 and (others <= 2 or any(_LISTING.match(row.text) for row in self._above(block)))
        is_words = all(text.isalpha() and not text.isupper() for text in texts)
        return len(texts) > 1 + (is_words or others > LONG) or (self._is_packed(block) and not self._is_example(block))

    def _may_belong(self, block: Listing, sure: list[Listing]) -> bool:
        """Whether a fragment could be part of a listing, or another one: then it may not be left out unasked."""
        top, is_example = block.top, self._is_example(block)
        above = next((each for each in sure[::-1] if each.lines[0].row < top), None)
        below = next((each for each in sure if each.lines[0].row > top), None)
        if block.is_telling and len(block.lines) >= LONG and not is_example:
            return True
        if above and not self._is_closed(above, block) and self._is_akin(block, above):
            return True
        if not below or is_example or (self._is_routine(below) and (not block.is_telling or self._is_announced(below))):
            return False
        return self._is_akin(block, below)

    def _trails(self, block: Listing, listing: Listing) -> bool:
        """Whether it stands close under a listing that has not come to an end."""
        is_open = 0 < block.top - listing.bottom <= 3 and not listing.lines[-1].has_shape(*HALTS)
        return is_open and not (self._is_example(block) or self._is_packed(block))

    def _is_akin(self, fragment: Listing, listing: Listing) -> bool:
        """Whether it stands near the listing, or is written like it and is more than a key or two."""
        if max(fragment.top - listing.bottom, listing.top - fragment.bottom) <= _NEAR:
            return True
        return len(fragment.lines) > 2 and fragment.is_telling and self._is_packed(fragment) == self._is_packed(listing)

    def _is_closed(self, listing: Listing, fragment: Listing) -> bool:
        """Whether the fragment under a listing could never be reached from it."""
        last = listing.lines[-1]
        if self._is_example(fragment):
            return last.has_shape(*HALTS) or self._is_packed(fragment) or self._is_packed(listing)
        has_label = any(line.has_shape(Shape.LABEL, Shape.END) for line in fragment.lines)
        may_skip = any(each.op.may_skip for line in listing.lines[-2:-1] for each in line.reading)
        return last.has_shape(*ENDS) and not (has_label or may_skip)

    def _is_example(self, block: Listing) -> bool:
        return any(_EXAMPLE.match(row.text) for row in self._above(block))

    def _is_announced(self, block: Listing) -> bool:
        return any(not row.words or _LISTING.match(row.text) for row in self._above(block)[-1:])

    def _above(self, block: Listing) -> list[Row]:
        return self._page.rows[max(block.top - 2, 0) : block.top]

    def _is_packed(self, block: Listing) -> bool:
        sample = block.lines[:LONG]
        packed = sum(
            any(several(words, each, text_of(words).count(";") > 1)[1:] for each in self._lexicon.vocabularies())
            for words in (line.words for line in sample if line.rest)
        )
        return 2 * packed > len(sample)


def _is_user_steps(listing: Listing) -> bool:
    """Whether it may be a short list of keys for the user to press, rather than lines of a program."""
    first, sample = next(line for line in listing.lines if line.anchor), listing.lines[:LONG]
    is_ended = listing.lines[-1].has_shape(*ENDS, Shape.JUMP)
    if first.place.text[0] == "0" or is_ended or any(line.codes[1:] or line.has_shape(Shape.LABEL) for line in sample):
        return False
    is_steady = all(after - before < LONG // 2 for before, after in pairwise(listing.numbers))
    is_bare = all(line.reading and not line.unmarked_remark for line in sample)
    return len(listing.numbers) < (LONG // 2 + 1 if is_bare else LONG) or not is_steady


def _is_excerpt(listing: Listing, numbered: list[Listing]) -> bool:
    """Whether it only quotes some lines of a longer listing, or lists its labels."""
    numbers = listing.numbers
    others = [each.numbers for each in numbered if len(each.lines) > len(listing.lines)]
    is_sparse = len(numbers) == len(listing.lines) and all(after - before > 1 for before, after in pairwise(numbers))
    return (numbers[0] > 1 or is_sparse) and any(min(each) <= 1 and max(numbers) <= max(each) for each in others)


def _touches(fragment: Listing, listings: list[Listing], page: Page) -> bool:
    """Whether not even a blank line parts it from a listing."""
    top, below = fragment.top, fragment.bottom + 1
    beside = {top - 1} if not page.rows[top].after_blank else set()
    beside |= {below} if below < len(page.rows) and not page.rows[below].after_blank else set()
    return any(beside & listing.rows for listing in listings[:SAMPLE])
