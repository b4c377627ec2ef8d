"""Several instructions on one row: keys in brackets, the HP-41 printer's packed form, free-form TI-59 source."""

import re
from collections.abc import Sequence
from itertools import groupby

from rpnkit.listing.decode import LONGEST_NAME, Line
from rpnkit.listing.page import Gap, Role, Words, before_remark, first_field, text_of
from rpnkit.listing.vocabulary import Reading, Vocabulary

_LONGEST_ROW = 500  # words
_KEYED_DIGITS = re.compile(r"(.*\D)((?: \d){2,3})")


def several(words: Words, vocabulary: Vocabulary, has_semicolons: bool = False) -> list[Line]:
    """The row as nothing but instructions, each as long as the rest allows; empty if it is not."""
    if has_semicolons and (parted := between_semicolons(words, vocabulary, 2)):
        return parted
    body, remark = _without_commas(words)
    if _is_keycodes(body, vocabulary):
        return []
    # From the right: where the instruction that starts at each place ends, if the rest of the row can be read.
    ends = {len(body): len(body)}
    for at in reversed(range(len(body))):
        if not (reachable := [end for end in range(at + LONGEST_NAME, at, -1) if end in ends]):
            return []
        if end := next((end for end in reachable if _reading(body, at, end, vocabulary)), None):
            ends[at] = end
    lines: list[Line] = []
    at = 0
    while at in ends and at < len(body):
        name, rest = body[at : ends[at]], remark if ends[at] == len(body) else ()
        lines.append(Line(name + rest, None, name, (), rest, _reading(body, at, ends[at], vocabulary)))
        at = ends[at]
    return lines


def is_in_brackets(lines: Sequence[Line]) -> bool:
    return any(word.role is Role.KEY for line in lines for word in line.words)


def is_set_apart(lines: Sequence[Line]) -> bool:
    """Whether brackets, punctuation or wide gaps show where each instruction ends."""
    return is_in_brackets(lines) or all(line.name[0].gap >= Gap.COLUMN for line in lines[1:])


def culprit(words: Words, vocabulary: Vocabulary) -> Words:
    """In a row of several instructions, the first words that are none; empty if it is no such row."""
    body = _without_commas(words)[0][:_LONGEST_ROW]
    reached, good = {0}, 0
    for at in range(len(body)):
        last = min(at + LONGEST_NAME, len(body))
        ends = [end for end in range(at + 1, last + 1) if _reading(body, at, end, vocabulary)]
        good += bool(ends)
        reached.update(ends if at in reached else ())
    rest = body[max(reached) :]
    if not rest or good < 2 or len(body) < 3:
        return ()
    if rest[0].role is Role.KEY or vocabulary.numbers_steps:
        return rest[:1]
    return first_field(rest) if len(first_field(body)) < len(body) else ()


def between_semicolons(words: Words, vocabulary: Vocabulary, fewest: int) -> list[Line]:
    """The row as instructions with semicolons between them. After just one, a semicolon opens a remark."""
    if not any(word.text[0] == ";" for word in words):
        return []
    parts = [tuple(part) for is_mark, part in groupby(words, key=lambda word: word.text[0] == ";") if not is_mark]
    parts = [(part[0]._replace(gap=Gap.CELL), *part[1:]) for part in parts]
    lines = [Line(part, None, part, named=vocabulary.instruction(text_of(part))) for part in parts]
    return lines if len(lines) >= fewest and all(line.named for line in lines) else []


def _without_commas(words: Words) -> tuple[Words, Words]:
    """The instructions and the remark. Commas between instructions set them apart as wide gaps do."""
    body = before_remark(words)
    closes = [len(word.text) > 1 and word.text.endswith(",") for word in body]
    if sum(closes) < 2:
        return body, words[len(body) :]
    plain = [
        word._replace(text=word.text[:-1] if own else word.text, gap=Gap.CELL if before else word.gap, number=None)
        for word, own, before in zip(body, closes, [False, *closes], strict=False)
    ]
    return tuple(plain), words[len(body) :]


def _is_keycodes(words: Words, vocabulary: Vocabulary) -> bool:
    are_codes = vocabulary.codes_stand_alone and len(words) > 1 and vocabulary.are_codes(words)
    return are_codes and any(len(word.text) > 1 for word in words)


def _reading(words: Words, at: int, end: int, vocabulary: Vocabulary) -> Reading:
    name = words[at:end]
    if end < len(words) and words[end].gap is Gap.NONE:
        return ()
    if len(name) < len(words) and _is_a_line_number(words, at, vocabulary):
        return ()
    found = _with_keyed_digits(name, vocabulary) or vocabulary.instruction(text_of(name))
    if not found or len(name) == 1:
        return found
    is_column = name[0].gap >= Gap.COLUMN and first_field(words[at : end + 1]) == name
    is_keys = name[0].role is Role.KEY or (len(name) < len(words) and (vocabulary.numbers_steps or not is_column))
    return () if _is_two(name, found, is_keys, vocabulary) else found


def _is_a_line_number(words: Words, at: int, vocabulary: Vocabulary) -> bool:
    """Such as 05 or 5-. Among the TI-59's keys, whose lines have three digits, 05 is a number to key in."""
    number = words[at].number
    is_among_keys = vocabulary.numbers_steps and not words[0].number and len(words[at].text) == 2
    return number is not None and (number.is_styled or number.mark in (",", ")")) and not is_among_keys


def _with_keyed_digits(name: Words, vocabulary: Vocabulary) -> Reading:
    """An operand that is given key by key: [GTO] [0] [7]."""
    if name[0].role is not Role.KEY or not (found := _KEYED_DIGITS.fullmatch(text_of(name))):
        return ()
    digits = found[2].replace(" ", "")
    reading = vocabulary.instruction(f"{found[1]} {digits}")
    return reading if len(reading) == 1 and vocabulary.machine.code.spell(reading[0]).endswith(f" {digits}") else ()


def _is_two(name: Words, joined: Reading, is_keys: bool, vocabulary: Vocabulary) -> bool:
    """Whether words that spell one instruction are really more: [1] [/] [x], or `1  E3` in a packed row."""
    if name[0].text == "*" and name[1].gap and is_keys:  # it marks no label
        return True
    is_wide = any(word.gap >= Gap.COLUMN for word in name[1:])
    if name[0].role is Role.KEY and " " in name[0].text and vocabulary.instruction(name[0].text):
        return True
    if not (is_keys or is_wide) or not all(vocabulary.instruction(word.text) for word in name):
        return False
    if any(word.gap is Gap.NONE for word in name[1:]):
        return False
    return (is_wide and not vocabulary.numbers_steps) or len(vocabulary.spell(joined).split()) < len(name)
