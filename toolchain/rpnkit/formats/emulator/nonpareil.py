"""Nonpareil's state files: XML, which Nonpareil itself compresses with gzip."""

import re
from collections.abc import Iterable, Mapping
from typing import Any
from xml.parsers import expat

from rpnkit.diagnostics import Error, Span, failure, listed
from rpnkit.files import CUT_SHORT, DAMAGED, LARGEST_FILE, File, base_name
from rpnkit.formats import gzipped
from rpnkit.formats.emulator.conversion import (
    machines_with,
    read_image,
    with_extra,
    without_processor_state,
    write_image,
)
from rpnkit.formats.emulator.places import span_at
from rpnkit.formats.format import Reading, Writing
from rpnkit.formats.losses import VARIANT
from rpnkit.machines import canonical_name, machine_named
from rpnkit.numeric.words import WORD_BYTES
from rpnkit.program import Image
from rpnkit.target.dump import PROCESSOR, STATUS_BITS, Dump, Location, dump_of
from rpnkit.target.dump.layout import layout_of
from rpnkit.target.machine import Machine

# In `Image.extras`: the elements for modules and further chips, and the addresses that come with them.
_HARDWARE = "modules plugged into Nonpareil"

_MACHINES = {name: layout_of(machine_named(name)) for name in machines_with("nonpareil")}
_SMALL_41, _MEMORY_MODULES = "41c", range(0x100, 0x200)
_FURTHER_RAM = {"hp15ce-192": range(0x40, 0x100)}
_CPU, _OLDER_CPU = "Nut", "ACT"  # a file without the older one's state starts the firmware afresh
_BUILT_IN = {_CPU, _OLDER_CPU, *(layout.lcd for layout in _MACHINES.values())}
_SWITCHED_OFF = {"pc": "0000", "carry": "1", "awake": "0"}
_BITS = {"G": 8, "S": STATUS_BITS} | dict.fromkeys(PROCESSOR, 8 * WORD_BYTES)


class _Reader:
    """Collects what a state holds, as its elements go by."""

    def __init__(self, file: File) -> None:
        self.file, self.text = file, file.text()
        self.xml = self.text.encode(errors="replace")
        self.values: dict[Location, int] = {}
        self.offsets: dict[Location, int] = {}
        self.hardware: list[str] = []
        self.model = ""
        self.chips: set[str] = set()
        self._open: list[tuple[str, dict[str, str]]] = []
        self._keeping_from: int | None = None
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.StartDoctypeDeclHandler = self._doctype
        try:
            parser.Parse(self.xml, True)
        except expat.ExpatError as problem:
            fix = DAMAGED if "</state>" in self.text else CUT_SHORT
            message = f"expected well-formed XML: {expat.ErrorString(problem.code)}"
            raise failure(message, self.span(parser.ErrorByteIndex), fix) from None

    def span(self, offset: int) -> Span:
        return span_at(self.file, self.text, len(self.xml[: max(offset, 0)].decode(errors="ignore")))

    def _error(self, message: str) -> Error:
        return failure(message, self.span(self._parser.CurrentByteIndex), DAMAGED)

    def _doctype(self, name: str, system: str | None, public: str | None, has_declarations: int) -> None:
        if has_declarations:
            raise self._error("expected no entities or other declarations in a state file")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if not self._open:
            if name != "state":
                raise self._error(f"expected the element 'state', but found '{name[:20]}'")
            self.model = base_name(attributes.get("ncd", "")).removesuffix(".ncd")
        elif len(self._open) == 1:
            self._stop_keeping()
            self.chips.add(attributes.get("name", ""))
            if name == "module" or (name == "chip" and attributes.get("name") not in _BUILT_IN):
                self._keeping_from = self._parser.CurrentByteIndex
        elif name == "loc" and self._open[1][1].get("as") == "ram":
            self._note(self._number(attributes, "addr", 10), attributes, 8 * WORD_BYTES)
        elif name == "reg" and self._open[1][1].get("name") == _CPU:
            register = attributes.get("name", "").upper()
            if register in _BITS:
                self._note(register, attributes, _BITS[register])
        self._open.append((name, attributes))

    def _end(self, name: str) -> None:
        self._open.pop()
        if not self._open:
            self._stop_keeping()

    def _stop_keeping(self) -> None:
        if self._keeping_from is not None:
            self.hardware.append(self.xml[self._keeping_from : self._parser.CurrentByteIndex].decode().strip())
        self._keeping_from = None

    def _note(self, location: Location, attributes: dict[str, str], bits: int) -> None:
        self.values[location] = self._number(attributes, "data", bits)
        self.offsets[location] = self._parser.CurrentByteIndex

    def _number(self, attributes: dict[str, str], name: str, bits: int) -> int:
        text = attributes.get(name, "")
        if not re.fullmatch("[0-9a-fA-F]{1,16}", text) or int(text, 16) >> bits:
            raise self._error(f"expected '{name}' to be a hex number of at most {bits} bits, but found '{text[:20]}'")
        return int(text, 16)


def read(reading: Reading) -> Image:
    state = _Reader(gzipped.unpacked(reading.file, LARGEST_FILE))
    values, named = state.values, canonical_name(state.model.removesuffix("-192"))
    if state.model and named not in _MACHINES:
        known = listed(list(_MACHINES), "or")
        raise reading.file.damaged(0, f"expected a state for {known}, but this is for the model '{state.model[:20]}'")
    g, status = values.pop("G", 0), values.pop("S", 0)
    dump = dump_of({location: value.to_bytes(WORD_BYTES) for location, value in values.items()}, g, status)
    machines = [named] if named else list(_MACHINES)
    image = read_image(reading, dump, machines, lambda at: state.span(state.offsets.get(at, 0)), "nonpareil")
    if _OLDER_CPU in state.chips:
        reading.report.warning("only what survives switching the calculator off is read", Span(reading.file.name))
    addresses = {at for at in values if isinstance(at, int)}
    if state.model.lower() == _SMALL_41:
        image = _with_less_memory(image, addresses)
    further = sorted(addresses - _addresses(machine_named(image.program.machine)))
    return with_extra(image, _HARDWARE, (state.hardware, further)) if state.hardware or further else image


def _addresses(machine: Machine) -> set[int]:
    """Nonpareil exits at an address that its model lacks, and leaves alone one that the file lacks."""
    return {*_MACHINES[machine.base].ram, *_FURTHER_RAM.get(machine.name, ())}


def _with_less_memory(image: Image, addresses: set[int]) -> Image:
    """An HP-41C's data registers end where its memory does, below an HP-41CV's."""
    lacking = len(set(_MEMORY_MODULES) - addresses)
    modes = image.modes._replace(size=max((image.modes.size or 0) - lacking, 0))
    return with_extra(without_processor_state(image._replace(modes=modes)), VARIANT, _SMALL_41)


def _chip(name: str, registers: Mapping[str, str]) -> Iterable[str]:
    yield f'<chip name="{name}"><registers>'
    yield from (f'<reg name="{register}" data="{data}"/>' for register, data in registers.items())
    yield "</registers></chip>"


def _build(dump: Dump, machine: Machine, extras: Mapping[str, Any]) -> bytes:
    hardware, further = extras.get(_HARDWARE, ((), ()))
    registers = {letter.lower(): dump.word(letter).hex() for letter in PROCESSOR}
    layout = _MACHINES[machine.base]
    if extras.get(VARIANT) == _SMALL_41:
        fix = "use a state of Nonpareil's HP-41CV, or write the program as a .mod file"
        raise failure("the state of Nonpareil's HP-41C, which has less memory, can be read but not written", fix=fix)
    addresses = sorted({*_addresses(machine), *further})
    chips = (
        *_chip(_CPU, {**registers, "g": f"{dump.g:02x}", "s": f"{dump.status:04x}", **_SWITCHED_OFF}),
        *_chip(layout.lcd, {"enable": "0"}),
    )
    lines = [
        '<?xml version="1.0"?>',
        '<state version="1.0">',  # Nonpareil exits unless an `ncd` here is the path on that very computer
        *hardware,
        *(chips if layout.resumes else ()),
        '<memory as="ram">',
        *(f'<loc addr="{address:03x}" data="{dump.word(address).hex()}"/>' for address in addresses),
        "</memory>",
        "</state>",
    ]
    return "".join(f"{line}\n" for line in lines).encode()


def write(writing: Writing) -> bytes:
    return write_image(writing, "nonpareil", read, _build)
