"""Checks the HP-41's own fields in a state that comes from a file."""

from typing import Any

from rpnkit.engine import soundness
from rpnkit.engine.soundness import Checks, all_in, are_words
from rpnkit.engine.state import FarReturn
from rpnkit.machines.hp41.engine.printer import BUFFER_BYTES, COLUMNS
from rpnkit.machines.hp41.engine.rom import rom_of
from rpnkit.machines.hp41.engine.state import Hp41State, MemoryFile, Printer, Timer
from rpnkit.machines.hp41.engine.timekeeping import MOMENTS
from rpnkit.program import ModuleEntry


def checks(state: Hp41State, fresh: Any) -> Checks:
    memories = [fresh, *(rom_of(module.code) for module in state.modules)]

    def is_line(module: int, line: int) -> bool:
        return module in range(len(memories)) and soundness.is_line(line, memories[module])

    entries = ((port, entry) for port, module in enumerate(state.modules, 1) for entry in module.entries)
    common = soundness.checks(state, fresh)
    returns = (FarReturn(state.module, at) if isinstance(at, int) else at for at in state.returns)
    present = fresh.lines[state.pc].op.name if is_line(0, state.pc) else None  # what program mode is keying
    return {
        "modules": all(_is_entry(entry) and is_line(port, entry.line or 0) for port, entry in entries),
        "module": is_line(state.module, 0),
        **common,
        "pc": is_line(state.module, state.pc),
        "returns": all(isinstance(at, FarReturn) and is_line(at.module, at.caller) for at in returns),
        "printer": _is_printer(state.printer),
        "timer": _is_timer(state.timer),
        "scratch": are_words(*state.scratch.values()),
        "files": all(map(_is_file, state.files)),
        "nulls": len(state.nulls) in (0, len(fresh.lines)) and all_in(state.nulls, range(2240)),
        "typing": not (state.typing and state.programming) or present in ("text", "append"),
        "entry": common["entry"] and (not (state.entry and state.programming) or present == "number"),
    }


def _is_entry(entry: ModuleEntry) -> bool:
    return entry.rom in range(32) and entry.number in range(64) and _is_text(entry.name)


def _is_printer(printer: Printer) -> bool:
    return len(printer.buffer) <= BUFFER_BYTES and all(len(piece) < 2 * COLUMNS for piece in printer.buffer)


def _is_timer(timer: Timer) -> bool:
    moments = (timer.fixed or 0, timer.started or 0, abs(timer.offset), abs(timer.stopwatch))
    return all_in(moments, MOMENTS) and abs(timer.accuracy) < 1000


def _is_file(file: MemoryFile) -> bool:
    return (
        file.kind in ("DA", "AS", "PR")
        and min(file.size, file.record, file.character) >= 0
        and len(file.registers) == file.size * (file.kind == "DA")
        and are_words(*file.registers)
        and _is_text("".join([file.name, *file.records]))
    )


def _is_text(text: str) -> bool:
    return max(text, default="") <= "\xff"
