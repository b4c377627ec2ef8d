"""The instruction set of a keycode machine: a finite table, read in every direction."""

import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import NamedTuple

from rpnkit.numeric.entry import Entry, EntryRules
from rpnkit.ops import OPS, Kind, OpTable
from rpnkit.program import EMPTY, Address, Instruction, Operand, raw_line
from rpnkit.target import legends
from rpnkit.target.machine import BadBytes, InstructionSet, PrintedLine, SpellingError
from rpnkit.target.spelling import keys_in, read_number, squeeze

_OPERAND = re.compile(r"\.?(\d+|[A-F])|[a-eIN.]|\(i\)|PV|PMT|FV")
_RAW = re.compile(r"BYTES((?:[0-9A-F]{2})+)")
_LONGEST_SPELLING = 60
_LETTERED = re.compile(r"(?:\*?(?P<verb>LBL|LABEL|GTO|GOTO|GSB|GOSUB)\s*(?P<shifted>f)?\s*)?(?P<letter>[A-E]):?", re.I)
_VERBS = {"LABEL": "LBL", "GOTO": "GTO", "GOSUB": "GSB"}

# Keys that store a line with a longer name. The last is the HP-12C's legend for simple interest.
_SHORTCUTS = (
    *((f"f {letter}", f"GSB {letter}") for letter in "ABCDE"),
    ("f I", "RCL I"),
    ("f (i)", "RCL (i)"),
    ("(i)", "RCL (i)"),
    ("f INT", "INTEREST"),
)

# Short legends, for the machines that have these keys: on the HP-67, g →R gives radians and f R← rectangular form.
_SHORT_LEGENDS = {"g ->RAD": ("g →R", "g ->R"), "f ->DEG": ("f →D", "f D←"), "f ->R": ("f R←",), "f ->H": ("f H←",)}


def read_table(package: str, name: str = "instructions.tsv") -> list[list[str]]:
    """The rows of a table in a package's folder, without the heading."""
    with open(os.path.join(*sys.modules[package].__path__, name), encoding="utf-8") as table:
        return [line.rstrip("\n").split("\t") for line in table][1:]


class _Entry(NamedTuple):
    mnemonic: str
    row: PrintedLine
    data: bytes


class KeycodeTable(InstructionSet):
    """A mnemonic is the name of one of the `ops`, with its operand. `meanings` restates those that are not."""

    def __init__(
        self,
        rows: Sequence[Sequence[str]],
        entry: EntryRules,
        meanings: Mapping[str, str] = EMPTY,
        ops: OpTable = OPS,
        register_names: Mapping[str, Address] = EMPTY,
        index: Address = "I",  # the register behind (i)
        unkeyable: Mapping[str, str] = EMPTY,
    ) -> None:
        self._entry_rules = entry
        self._meanings = meanings
        self._unkeyable = unkeyable  # keycodes -> bytes, of lines that the display shows but no keys enter
        self._ops = ops
        self._register_names, self._index = register_names, index
        self._operand = lru_cache(self._read_operand)  # hundreds of rows share a few dozen
        self._has_labels = any(mnemonic.startswith("LBL") for mnemonic, *_ in rows)
        self._entries: dict[Instruction, _Entry] = {}
        self._by_mnemonic: dict[str, Instruction] = {}
        self._by_bytes: dict[bytes, Instruction] = {}
        self._keys: dict[str, Instruction] = {}
        self._keycodes: dict[str, Instruction] = {}
        for mnemonic, keys, keycodes, digits in rows:
            data = bytes.fromhex(digits)
            # Two spellings with one byte are one instruction: the HP-11C stores SCI 9 as SCI 7.
            if (instruction := self._by_bytes.get(data)) is None:
                instruction = self._by_bytes[data] = self._meaning(mnemonic)
                self._entries[instruction] = _Entry(mnemonic, PrintedLine(keycodes, keys), data)
            self._by_mnemonic[mnemonic] = self._keys[keys] = self._keycodes[keycodes] = instruction
        self._prefixes = {data[0] for data in self._by_bytes if len(data) > 1}

    def read(self, text: str) -> Instruction | None:
        if found := self._by_mnemonic.get(text) or self._keys.get(text):
            return found
        if raw := _RAW.fullmatch(squeeze(text)):
            data = bytes.fromhex(raw[1])
            if len(data) != self._length(data[0]):
                fix = "give each instruction a BYTES line of its own"
                raise SpellingError("these bytes are not one whole instruction", fix)
            return self.decode(data)[0]
        if len(text) > _LONGEST_SPELLING:
            return None
        if self._index != "I":  # with no register I, a small i can only be the key for (i)
            text = re.sub(r"(?:^g )?(?:(?<![A-Za-z])i|\(i\))$", "(i)", text)
        prefix, rest = legends.split_prefix(text)
        if found := self._small_label(prefix, rest) or self._by_keys.get(_keys_key(prefix, rest)):
            return found
        if (found := self._by_legend(prefix, rest)) and self._is_another_key(prefix, found):
            fix = f"write {self._entry(found).row.keys}, or name the shifted function"
            raise SpellingError(f"after {prefix}, that key is not {self.spell(found)}", fix)
        return found

    def number(self, literal: str) -> tuple[Instruction, ...] | None:
        if not (number := read_number(literal)):
            return None
        parts, value, mantissa = number
        exponent = f"E{Decimal(parts['exponent'])}" if parts["exponent"] else ""
        for unsigned in (parts["mantissa"] + exponent, f"{mantissa}E{value.adjusted()}"):
            keys = keys_in(parts["sign"] + unsigned)
            if self._value_of(keys) == value:
                return tuple(self._by_mnemonic[key] for key in keys)
        return None

    def from_keycodes(self, codes: Sequence[str]) -> Instruction | None:
        return self._by_keycodes.get(_codes_key(codes))

    def has(self, instruction: Instruction) -> bool:
        return instruction in self._entries

    def spell(self, instruction: Instruction) -> str:
        return self._entry(instruction).mnemonic

    def spell_operand(self, operand: Operand) -> str:
        kind, value, indirect = operand
        if indirect:
            return "(i)" if kind is Kind.REGISTER else "I"
        if kind is Kind.LINE:
            return f"{value!s:0>2}"
        if kind is Kind.REGISTER and value in self._register_names.values():
            return next(name for name, address in self._register_names.items() if address == value)
        dotted = kind in (Kind.REGISTER, Kind.LABEL) and isinstance(value, int) and 10 <= value < 20
        return f".{str(value)[1]}" if dotted else str(value)

    def parse_operand(self, kind: Kind, text: str) -> Operand | None:
        if kind is Kind.REGISTER and text.upper() in self._register_names:
            return Operand(kind, self._register_names[text.upper()])
        spellings = (self._operand(kind, text), self._operand(kind, text.upper()))
        return next((operand for operand in spellings if operand in self._operands), None)

    def rows(self, instruction: Instruction) -> tuple[PrintedLine, ...]:
        return (self._entry(instruction).row,)

    def size(self, instruction: Instruction) -> int:
        return len(self._entry(instruction).data)

    def encode(self, instructions: Sequence[Instruction]) -> bytes:
        return b"".join(self._entry(instruction).data for instruction in instructions)

    def decode(self, data: bytes) -> tuple[Instruction, ...]:
        instructions, at = [], 0
        while at < len(data):
            size = self._length(data[at])
            code = data[at : at + size]
            if len(code) < size:
                raise BadBytes(at, f"the program ends after {code.hex().upper()}, the first byte of two")
            instructions.append(self._by_bytes.get(code) or raw_line(code))
            at += size
        return tuple(instructions)

    def spellings(self) -> Iterable[str]:
        return self._by_mnemonic.keys()

    def _length(self, first_byte: int) -> int:
        return 2 if first_byte in self._prefixes else 1

    def _entry(self, instruction: Instruction) -> _Entry:
        if instruction.operand and isinstance(data := instruction.operand.value, bytes):
            spelling = f"BYTES {data.hex().upper()}"
            return _Entry(spelling, PrintedLine("?", spelling), data)
        return self._entries[instruction]

    def _small_label(self, prefix: str, text: str) -> Instruction | None:
        """Where labels a to e exist beside A to E, the letter's case or an f before it tells them apart."""
        if "LBL a" not in self._by_mnemonic or not (found := _LETTERED.fullmatch(text)):
            return None
        verb, shifted, letter = found["verb"] or "GSB", found["shifted"], found["letter"]
        if prefix == "f" and found["verb"] and verb.islower():  # all in lower case: only the prefix key tells
            return None
        small = letter.islower() or shifted or prefix == ("g" if found["verb"] else "f")
        return self._by_mnemonic[f"{_VERBS.get(verb.upper(), verb.upper())} {letter.lower() if small else letter}"]

    def _by_legend(self, prefix: str, text: str) -> Instruction | None:
        if legends.is_separate(text) and not (prefix and not text[-1].isdigit()):
            return None
        for key in legends.meanings(text):
            if found := self._by_spelling.get(key):
                return found
        return None

    def _is_another_key(self, prefix: str, instruction: Instruction) -> bool:
        """A wrong prefix is forgiven, unless the keys as written do something else: g SIN is the arc sine."""
        keys = self._entry(instruction).row.keys
        if instruction.op.name in ("SIN", "COS", "TAN"):
            return prefix == "g" or (bool(prefix) and keys == instruction.op.name)
        return bool(prefix) and not instruction.operand and not legends.split_prefix(keys)[0]

    def _meaning(self, mnemonic: str) -> Instruction:
        text = self._meanings.get(mnemonic, mnemonic)
        name, _, last = text.rpartition(" ")
        if not (name and _OPERAND.fullmatch(last)):
            return Instruction(self._ops[text])
        op = self._ops[name]
        assert op.operand, f"{name} takes no operand"
        return Instruction(op, self._operand(op.operand, last))

    def _read_operand(self, kind: Kind, text: str) -> Operand:
        if text == "(i)" or (text == "I" and kind not in (Kind.REGISTER, Kind.MATRIX)):
            return Operand(kind, self._index, indirect=True)
        if kind is Kind.REGISTER and text in self._register_names:
            return Operand(kind, self._register_names[text])
        if kind is Kind.LABEL and not self._has_labels:
            kind = Kind.LINE
        if re.fullmatch(r"\.?[0-9]{1,4}", text):
            return Operand(kind, int(text.replace(".", "1")))
        return Operand(Kind.MATRIX if kind is Kind.REGISTER and text in tuple("ABCDE") else kind, text)

    def _value_of(self, keys: Iterable[str]) -> Decimal:
        entry = Entry()
        for key in keys:
            entry = entry.press(key, self._entry_rules)
        return entry.value

    @cached_property
    def _operands(self) -> set[Operand | None]:
        return {instruction.operand for instruction in self._entries}

    @cached_property
    def _by_keys(self) -> dict[tuple[str, str], Instruction]:
        """Key sequences, and the shorter ones that the machine stores as the same line."""
        ways = ((way, found) for keys, found in self._keys.items() for way in (keys, *_SHORT_LEGENDS.get(keys, ())))
        by_keys = {_keys_key(*legends.split_prefix(keys)): found for keys, found in ways}
        shortcuts = {_keys_key(*legends.split_prefix(keys)): self._by_mnemonic.get(name) for keys, name in _SHORTCUTS}
        if "I" in self._by_mnemonic:  # there, f I and f (i) serve complex numbers
            shortcuts = {keys: found for keys, found in shortcuts.items() if keys[1] not in ("I", "(I)")}
        unshifted = {("", rest): found for (_, rest), found in by_keys.items() if " " in rest}
        return unshifted | {keys: found for keys, found in shortcuts.items() if found} | by_keys

    @cached_property
    def _by_spelling(self) -> dict[str, Instruction]:
        """The first of two that differ only in case wins, and a mnemonic beats a key sequence."""
        unshifted = {re.sub(r"^[fgh] (?=[^\d.])", "", keys): found for keys, found in self._keys.items()}
        # A key such as DSZ may be written with the register that it always counts in.
        counters = [(meant, self._by_mnemonic[key]) for key, meant in self._meanings.items() if meant.startswith(key)]
        spellings = counters + sorted(unshifted.items(), reverse=True) + sorted(self._by_mnemonic.items(), reverse=True)
        if "RUP" not in self._by_mnemonic and "RDN" in self._by_mnemonic:  # it rolls one way only
            spellings.append(("ROLL", self._by_mnemonic["RDN"]))
        return {squeeze(text): found for text, found in spellings if not re.match(r"f [\d.]", text)}

    @cached_property
    def _by_keycodes(self) -> dict[tuple[str, ...], Instruction]:
        by_keycodes = {_codes_key(re.split("[ ,]+", keycodes)): found for keycodes, found in self._keycodes.items()}
        for codes, found in list(by_keycodes.items()):
            if codes[0] == "u":  # the HP-15C Simulator puts the USER mark last
                by_keycodes[(*codes[1:], "u")] = found
        for keycodes, digits in self._unkeyable.items():
            by_keycodes.setdefault(_codes_key(keycodes.split()), self.decode(bytes.fromhex(digits))[0])
        point = self._entry(self._by_mnemonic["."]).row.keycodes
        for codes, found in list(by_keycodes.items()):
            if codes[-1].startswith("."):
                by_keycodes[(*codes[:-1], point, codes[-1][1:])] = found
            elif codes[-2:-1] == (point,) and len(codes) > 2:
                by_keycodes.setdefault((*codes[:-2], f".{codes[-1]}"), found)
        return by_keycodes


def _keys_key(prefix: str, rest: str) -> tuple[str, str]:
    return prefix, " ".join(rest.upper().split())


def _codes_key(codes: Sequence[str]) -> tuple[str, ...]:
    """Keycodes as a dictionary key: 05 is 5."""
    return tuple(code.lower().lstrip("0") or "0" for code in codes)
