"""Tells language from program: the prose round a listing from a faulty line of it, and a remark from a damaged name."""

import re
from functools import cache, lru_cache

from rpnkit.diagnostics import closest
from rpnkit.listing.page import Role, Words, before_remark, first_field, text_of
from rpnkit.machines import NAMES, machine_named
from rpnkit.machines.suggest import has_mnemonic
from rpnkit.target.spelling import ALIASES, fold

_COLUMN_TITLE = re.compile(
    r"(?:CODE|KEY|KEYCODE|KEYSTROKE|LINE|STEP|INSTRUCTION|COMMENT|REMARK|NOTE|REGISTER|INPUT|OUTPUT)S?"
    r"|DISPLAY|SEQUENCE|ENTRY|PROGRAM|PRGM|LISTING|LIST|LABEL|DATA|REGS|SIZE|USE|LOC|NO|STACK|#"
)
_MACHINE = re.compile(r"(?:HP|TI|DM)[- ]?\d\d\w*", re.IGNORECASE)
_COMMAND = re.compile(r"PRP\b|(?:LIST|SIZE) \d+$", re.IGNORECASE)
_KEYED_ONLY = re.compile(r"(?:[fg] )?(?:CLEAR PRGM|PRGM|USER|LRN)(?: -)?|[fg] P/R", re.IGNORECASE)
_NOTE = re.compile(
    r"""
      (?i: R|REG|REGISTER|F|FLAG ) \ ? [.\d]{1,3} \ ?[=:]     # R0 = count
    | [(\[]? \ ? \d+\ (?i: (?:byte|step|line|register)s? ) \b       # 45 bytes
    | \d{1,4} [-/.] \d\d? [-/.] \d{2,4} \b (?![-/.,]\d) (?<=\d{4})    # a date
    | (?=[A-Z]) (?i: examples?|e\.g\.|usage|inputs?|outputs?|results?|notes? ) (?:\ \d+)? :
    """,
    re.VERBOSE,
)
_OPENS_A_TEXT = re.compile(r"""[>⊢├]?["“⊤]""")
_MISREAD_NUMBER = re.compile(r"(?=.*\d)[\dOoIl]{2,4}[-:.]?")
_NO_WORDS = ("STO", "RCL", "LBL", "GTO", "GSB", "XEQ", "SBR")  # of any language, as Enter and Fix are
_MODIFIERS = ("inv", "hyp", "arc", "ind")
_WORD = re.compile(r"[^\W\d_]{2,}")
_CAPITALISED = re.compile(r"[A-Z][a-z]")
_WORDY_ALIASES = [alias for alias in ALIASES if alias.isalpha() and len(alias) > 2]
_REMEMBERED = 4096
_SAMPLE = 12  # words
_LONGEST_SCRAP = 5  # characters
_SHORTEST_TYPO = 3  # letters; anything shorter is one slip from something


def is_wordy(words: Words) -> bool:
    """Whether it has a word that is not in capitals."""
    found = _WORD.findall(text_of(words[:_SAMPLE]))
    return any(word not in _MODIFIERS and (not word[1:].isupper()) for word in found)


def is_heading(words: Words) -> bool:
    """Whether it stands above a listing: a title with a colon, the titles of columns, or the keys that prepare."""
    text = text_of(before_remark(words))
    if text.endswith(":") and not re.match(r"(?:[fgh] )?(?:LBL |X ?[=<>!#/])", fold(text), re.IGNORECASE):
        return True
    return is_column_titles(words) or is_keyed_only(words) or bool(_MACHINE.fullmatch(text) or _COMMAND.match(text))


def is_keyed_only(words: Words) -> bool:
    """A table of keystrokes has rows for keys that store no line, such as f USER."""
    return bool(_KEYED_ONLY.fullmatch(text_of(first_field(words))))


def is_column_titles(words: Words) -> bool:
    return all(_COLUMN_TITLE.fullmatch(word.strip(".:;")) for word in text_of(before_remark(words)).upper().split())


def is_ellipsis(words: Words) -> bool:
    return text_of(words[:2]) in ("...", "....", "…", "(...)", "⋮")


def is_scrap(words: Words) -> bool:
    return len(text_of(words)) <= _LONGEST_SCRAP


def is_note(words: Words) -> bool:
    return bool(_NOTE.match(text_of(words[:4])))


def is_sentence(words: Words) -> bool:
    """Whether it reads as language. A listing writes ENTER or enter; a sentence starts with Enter."""
    texts = [word.text for word in first_field(words[: 3 * _SAMPLE])]
    if len(texts) < 2 or texts[0].upper() in _NO_WORDS:
        return False
    plain = sum(bool(re.fullmatch(r"\(?[^\W\d_]{2,}[.,:;!?)]*", text)) and text[1:].islower() for text in texts[1:])
    if texts[0].istitle() and texts[0].isalpha():
        return plain > 1 or (plain == 1 and not (len(texts[0]) > 1 and _is_known(texts[1])))
    return plain >= 3 and not (texts[0].isupper() and _is_mnemonic(texts[0])) and not _is_mostly_instructions(words)


def is_prose(words: Words) -> bool:
    return is_heading(words) or is_note(words) or is_sentence(words)


def is_faulty_line(words: Words) -> bool:
    """Whether it starts with an instruction of any machine, or is one typo from one."""
    words = before_remark(words)
    if _OPENS_A_TEXT.match(words[0].text):
        return words[0].text.isupper() or len(words) <= 5
    if is_prose(words):
        return False
    if re.fullmatch(r"[a-z_]\w*:", words[0].text) and _is_known(text_of(words[1:])):  # a label, as source has them
        return True
    if words[0].role is Role.KEY or _is_mostly_instructions(words):
        return True
    texts = [fold(word.text) for word in words[:3]]
    if texts[0].lower() in ("f", "g", "h", "2nd") or _MISREAD_NUMBER.fullmatch(texts[0]):
        return True
    if re.fullmatch(r"[-+.,]?\d[-\d.,OE]*|\?|#[A-Z/0]+[?!]", texts[0]):
        return len(words) <= 5
    if _is_mnemonic(texts[0]) or _is_known(" ".join(texts[:2])):
        return "=" not in texts[1:] or len(words) == 3  # STO 0 = the time is a note on a register
    field = len(first_field(words))
    return field <= 3 and _is_typo(texts[0], texts[1:field])


def may_be_a_line(words: Words) -> bool:
    """Too little to go by, unless a line is missing here: a module's function, a short typo, half a legend."""
    field = first_field(words)
    text = text_of(field)
    if len(field) > 2 or is_prose(words):
        return False
    return text.isupper() or len(text) == 1 or bool(_closest_mnemonic(text.replace(" ", "").upper()))


def _is_mostly_instructions(words: Words) -> bool:
    sample = [word.text.removesuffix(",") for word in words[:_SAMPLE]]
    if sum(len(text) > 5 and text[1:].islower() for text in sample) > 1:
        return False
    known = [text for text in sample if not _CAPITALISED.match(text) and _is_mnemonic(text)]
    return 2 * len(known) > len(sample) > 2 and any(text[:1].isalpha() for text in known)


@lru_cache(maxsize=_REMEMBERED)
def _is_known(text: str) -> bool:
    return any(machine_named(name).code.parse(text) for name in NAMES)


@lru_cache(maxsize=_REMEMBERED)
def _is_mnemonic(text: str) -> bool:
    return len(text) < 20 and any(has_mnemonic(text, machine_named(name)) for name in NAMES)


def _is_typo(word: str, following: list[str]) -> bool:
    if any(len(text) > 3 and text.isalpha() for text in following[:1]):  # a title, not an operand
        return False
    stem = re.sub(r"(?<=[A-Za-z]{3})[-+*/]?[\dO.]+$", "", word)
    found = _closest_mnemonic(stem) if len(stem) >= _SHORTEST_TYPO - bool(following or stem.isupper()) else None
    return found is not None and (len(stem) < 6 or stem.isupper() or abs(len(found) - len(stem)) < 2)


@lru_cache(maxsize=_REMEMBERED)
def _closest_mnemonic(word: str) -> str | None:
    """A word with a capital, such as Tom, is more likely itself than a slip from an alias."""
    return closest(word, _mnemonics()) or (None if word.istitle() else closest(word, _WORDY_ALIASES))


@cache
def _mnemonics() -> list[str]:
    return sorted({spelling.split()[0] for name in NAMES for spelling in machine_named(name).code.spellings()})
