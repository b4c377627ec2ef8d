"""Reads one HP-41 line in any of its spellings: ours, the display's, the printer's, HP41UC's and Free42's."""

import re
from functools import lru_cache

from rpnkit.machines.hp41 import catalogue, codec, framing, names, numbers, operands, table
from rpnkit.machines.hp41.codec import LONGEST_TEXT
from rpnkit.machines.hp41.text import APPEND, OPENING_QUOTES, TEXT_MARK, from_glyphs, unquote
from rpnkit.ops import Kind
from rpnkit.program import Instruction
from rpnkit.target.machine import BadBytes, SpellingError
from rpnkit.target.spelling import fold

_FLAGS = re.IGNORECASE | re.ASCII
_LONGEST_LINE = 200
_LABEL_MARK = re.compile(r"^[♦◆*▸▶►•] *(?=LBL)", _FLAGS)
_TEXT_START = re.compile(rf"[{OPENING_QUOTES}{TEXT_MARK}ᵀ]|\^T(?: |$)")
_TEXT_WORDS = dict.fromkeys(("", "T", "TXT", "TEXT"), "") | dict.fromkeys((">", "APPEND", "├", "⊢", "|-"), APPEND)
_OPERAND = re.compile(rf"(?P<operand>{operands.PATTERN})(?P<long> LONG)?", _FLAGS)
_LONGEST_MNEMONIC = len("SIGMA REG ")

_RANGES = {
    Kind.REGISTER: "registers 00 to 111, or T Z Y X L; reach higher ones with IND",
    Kind.LABEL: 'labels 00 to 99, A to J, a to e, or a "NAME" in quotes',
    Kind.FLAG: "flags 00 to 55",
    Kind.DIGITS: "0 to 9",
}
_ADD_NAMES = "write it by number, as XROM rr,ff, or name it first: .xrom NAME rr,ff"


@lru_cache(maxsize=1024)  # the same keys are pressed again and again
def read(source: str) -> Instruction | None:
    """The instruction that the text spells, or None. Raises `SpellingError` if it can say what is wrong."""
    if len(source) > _LONGEST_LINE:
        return None
    source = _LABEL_MARK.sub("", source.lstrip())
    if start := _TEXT_START.search(source):
        return _with_text(source[: start.start()].strip(), source[start.start() :])
    words = " ".join(fold(source).split())
    if keys := numbers.read(words):
        return codec.number_line(keys)
    found = _by_code(words) or _function(words) or _with_operand(words) or catalogue.function_named(words)
    if not found:
        _explain(words)
    return found


def typed_text(source: str) -> Instruction | None:
    """Text in double quotes, of any length."""
    if not (found := re.fullmatch(r'([>⊢├]?)(".*)', source, re.DOTALL)):
        return None
    try:
        text, rest = _text(found[2], marks_append=not found[1])
    except SpellingError:
        return None
    return None if rest else codec.text_line(APPEND * len(found[1]) + text)


def _by_code(words: str) -> Instruction | None:
    if found := re.fullmatch(r"NUMBER ([-0-9.E]+)", words, _FLAGS):
        return codec.number_line(found[1].upper())
    if found := re.fullmatch(r"XROM ?([0-9]+) ?[,.] ?([0-9]+)", words, _FLAGS):
        module, number = map(int, found.groups())
        if module > 31 or number > 63:
            raise SpellingError(f"there is no {words}", "modules run from 00 to 31, their functions from 00 to 63")
        return Instruction(table.xrom(module, number).op)
    if found := re.fullmatch(r"BYTES((?: ?[0-9A-F]{2})+)", words, _FLAGS):
        return _from_bytes(bytes.fromhex(found[1]))
    return None


def _from_bytes(line: bytes) -> Instruction:
    try:
        if framing.lines_of(line) == [line]:
            return codec.decode(line)
    except BadBytes:
        pass
    raise SpellingError("these bytes are not one whole instruction", "give each instruction a line, without nulls")


def _function(words: str) -> Instruction | None:
    if re.fullmatch(r"X<> [YF]|X<> ?0|STO P", words, _FLAGS):  # not X<>Y, X<>F, X<>0? or STOP
        return None
    function = names.function_named(words)
    return Instruction(function.op) if function and not function.op.operand else None


def _with_operand(words: str) -> Instruction | None:
    for at in range(min(len(words) - 1, _LONGEST_MNEMONIC), 1, -1):
        head, tail = words[:at], _OPERAND.fullmatch(words, at)
        if not tail or _splits_a_word(head, tail["operand"]):
            continue
        function = names.function_named(re.sub(r"^(STO?) ?X ?$", r"\1*", head, flags=_FLAGS))
        if not function or not (kind := function.op.operand) or kind not in _RANGES:
            continue
        operand = operands.read(kind, tail["operand"])
        if not operand or (function.mnemonic == "LBL" and operand.indirect):
            cause = f"{function.mnemonic} cannot take '{tail['operand']}'"
            raise SpellingError(cause, f"{function.mnemonic} takes {_RANGES[kind]}")
        is_long = tail["long"] or head.strip().upper() == "GOTO"  # as in HP41UC
        return codec.long_form(function.op, operand) if is_long else Instruction(function.op, operand)
    return None


def _splits_a_word(head: str, operand: str) -> bool:
    """CF29 and ST+X need no space, but FS?C is not FS? C, nor STOP STO P."""
    if operand[0].isdigit():
        return head[-1].isdigit()
    return head[-1] not in " +-*/>" and not operand.upper().startswith("IND")


def _with_text(head: str, written: str) -> Instruction | None:
    function = names.function_named(head) if head else None
    takes_name = function and (function.op.operand is Kind.LABEL or function.op == table.W)
    if not (takes_name or head.upper() in (*_TEXT_WORDS, "XROM")):
        if function and function.op.operand:
            raise SpellingError("named variables belong to the HP-42S", "use a numbered register")
        _explain(head)
        return None
    text, rest = _text(written, marks_append=_TEXT_WORDS.get(head.upper()) == "")
    if function and function.mnemonic == "LBL":
        key_byte = _key_byte(rest)
        _check_length(text, LONGEST_TEXT - 1, "a label")
        return None if key_byte is None else codec.named(table.label_on_key(key_byte), text)
    if rest:
        return None
    if function and takes_name:
        _check_length(text, LONGEST_TEXT, "a name")
        return codec.named(function.op, text)
    if head.upper() == "XROM":
        return _module_function(text)
    text = _TEXT_WORDS[head.upper()] + text
    appends = text.startswith(APPEND)
    _check_length(text[appends:], LONGEST_TEXT - appends, "an appended text" if appends else "a text line")
    return codec.text_line(text)


def _text(written: str, marks_append: bool) -> tuple[str, str]:
    """The text that opens `written`, and what follows it. After the display's mark, it runs to the end."""
    if written[0] in OPENING_QUOTES and not re.fullmatch("'[^']+", written):  # a lone ' stands for the raised T
        text, rest = unquote(written, marks_append)
        return text, rest.strip()
    if written[0] != "^":
        return from_glyphs(written[1:] if written[0] == TEXT_MARK else written[1:].strip()), ""
    text = from_glyphs(written[len("^T ") :].rstrip())
    return re.sub(r"^\|-", APPEND, text) if marks_append else text, ""


def _check_length(text: str, most: int, what: str) -> None:
    if len(text) > most:
        fix = 'continue it on the next line with >"..."' if "text" in what else "shorten it"
        raise SpellingError(f"{what} holds at most {most} characters, and this has {len(text)}", fix)


def _key_byte(assignment: str) -> int | None:
    if not assignment:
        return 0
    if not (found := re.fullmatch(r"KEY:? *(?:0x([0-9A-F]{2})|(-?[0-9]+))", assignment, _FLAGS)):
        return None
    if found[1]:
        return int(found[1], 16)
    if key_byte := table.key_byte(int(found[2])):
        return key_byte
    raise SpellingError(f"there is no key {found[2]}", "give its row and column, 11 to 84, negative if shifted")


def _module_function(name: str) -> Instruction:
    function = names.function_named(name.replace("~", "Σ").replace("\x1d", "≠"))
    if function and function.module != table.MAINFRAME:
        return Instruction(function.op)
    if found := catalogue.function_named(f'XROM "{name}"'):
        return found
    raise SpellingError(f"no module that rpnkit knows has a function '{name}'", _ADD_NAMES)


def _explain(words: str) -> None:
    """Raise `SpellingError` if there is a known reason why these words spell no instruction."""
    if re.fullmatch(r"-?[0-9.,]{11,}(?: ?[Eᴇ].*)?|-?[0-9.,]+ ?[Eᴇ][-+]?[0-9]{3,}", words, _FLAGS):
        raise SpellingError("a number line holds ten digits and a two-digit exponent", "round the number")
    name = words.partition(" ")[0]
    if names.is_of_the_42s(name):
        raise SpellingError(f"{name} belongs to the HP-42S", "the HP-41 has no such function; write it with others")
    function = names.function_named(words)
    if function and function.op.operand in _RANGES:
        raise SpellingError(f"{function.mnemonic} needs an operand", f"it takes {_RANGES[function.op.operand]}")
