"""What an HP-41 remembers beyond the state that all the HP machines have."""

from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from rpnkit.engine.state import State
from rpnkit.machines.hp41.flags import ALL_FLAGS, GRAD, MESSAGE_UP, SET_AT_FIRST, flags_for, modes_in
from rpnkit.machines.hp41.layout import USUAL_SUMS
from rpnkit.numeric.words import Value
from rpnkit.program import Module


@dataclass(slots=True)
class MemoryFile:
    """A file in extended memory."""

    name: str
    kind: str  # as the directory has it: "DA" for data, "AS" for text, "PR" for a program
    size: int  # in registers
    registers: list[Value] = field(default_factory=list)
    records: list[str] = field(default_factory=list)
    code: bytes = b""
    record: int = 0  # the pointer: a register, or a record and a character in it
    character: int = 0


class Catalogue(NamedTuple):
    """One that is going by, or has been stopped."""

    number: int
    entry: int  # the one in the display, from 0


@dataclass(slots=True)
class Printer:
    """The line that the printer is collecting."""

    buffer: list[str] = field(default_factory=list)  # for each byte that was sent, the columns that it will fill
    flush_right: bool = False  # as the last line was
    wide: bool = False  # flags 12 and 13, when something was last sent
    lower_case: bool = False


@dataclass(slots=True)
class Timer:
    """The CX's clock and stopwatch. Times are in hundredths of a second, and moments count from 1 January 1900."""

    fixed: int | None = None  # the moment at which time stands still, in place of the computer's clock
    offset: int = 0  # by which the calculator has been set ahead of that
    stopwatch: int = 0  # when it was last started or stopped
    started: int | None = None  # the moment, without the offset, since which it has been running
    accuracy: int = 0  # SETAF, in tenths
    shows_date: bool = False  # CLKTD


@dataclass(slots=True)
class Hp41State(State):
    """ALPHA is in the registers M, N, O and P. Flags 36 to 43 are the notation, digits and angle."""

    flags: set[int] = field(default_factory=lambda: set(SET_AT_FIRST))
    scratch: dict[str, Value] = field(default_factory=dict)  # the status registers Q, R, a and e
    sums_at: int = USUAL_SUMS
    typing: bool = False  # ALPHA, or a line of text, shows its cursor
    clock_24: bool = False
    assignments: dict[int, str] = field(default_factory=dict)  # by keycode; "" undoes a label's own
    files: list[MemoryFile] = field(default_factory=list)
    working_file: str = ""
    at_top: bool = False  # of the present program, which is line 00; `pc` is its first line
    nulls: list[int] = field(default_factory=list)  # before each line; empty while memory is packed
    unpacked: bool = False  # an edit has made new nulls
    catalogue: Catalogue | None = None
    modules: list[Module] = field(default_factory=list)  # in the order of the ports
    module: int = 0  # the one that `pc` is in, from 1; 0 is main memory
    printer: Printer = field(default_factory=Printer)
    tape: list[str] = field(default_factory=list)
    timer: Timer = field(default_factory=Timer)

    @property
    def raised(self) -> set[int]:
        """All the flags that are set, with those that stand for the modes and for a message."""
        kept = self.flags if self.angle == "RAD" else self.flags - {GRAD}  # only beside RAD is it no mode
        raised = kept | flags_for(self.notation, self.digits, self.angle)
        return raised if self.message is None else raised | {MESSAGE_UP}

    def set_flag(self, number: int, on: bool) -> None:
        """Any that is no mode, including those that SF and CF cannot change."""
        (self.flags.add if on else self.flags.discard)(number)

    def restore_flags(self, raised: Set[int], among: Iterable[int] = ALL_FLAGS) -> None:
        """Set those `among` these numbers that are in `raised`, and clear the rest of them."""
        changing = set(among)
        now = self.raised - changing | changing & raised
        self.notation, self.digits, self.angle = modes_in(now)
        if MESSAGE_UP not in now:
            self.message = None
        # X<> d must give any word back whole, so a flag that the modes cannot express stays in the set.
        self.flags.clear()
        self.flags.update(now - self.raised)
