"""How an HP machine runs, as data. The defaults are what most of them do."""

from collections.abc import Mapping
from enum import Enum, Flag, auto
from typing import NamedTuple

from rpnkit.numeric.display import DisplayStyle
from rpnkit.numeric.entry import EntryRules
from rpnkit.ops import OPS, Op
from rpnkit.program import EMPTY, Address

_MODE_KEYS = OPS.names("switch mode", "program mode", "run mode", "delete line", "ON")


class Fault(Enum):
    """Why an instruction fails. Each machine has its own words for these."""

    DOMAIN = auto()
    NOT_A_NUMBER = auto()
    OVERFLOW = auto()
    REGISTER_OVERFLOW = auto()
    STATISTICS = auto()
    NO_REGISTER = auto()
    NO_LABEL = auto()
    NO_FLAG = auto()
    TOO_DEEP = auto()
    SOLVER_IN_ITSELF = auto()
    NO_ROOT = auto()


class Overflow(Enum):
    """What follows when a result is too large. All but ERROR leave the largest number."""

    RUN_ON = auto()
    STOP_ON_LINE = auto()
    STOP_AFTER_LINE = auto()
    ERROR = auto()


class Top(Enum):
    """What a program meets after the last line of memory."""

    RETURN = auto()
    STOP = auto()
    FIRST_LINE = auto()


class WhenFull(Flag):
    """What keying a line does when memory has no room for it."""

    NOTHING = 0
    FAILS = auto()
    REWINDS = auto()


class ProgramMode(NamedTuple):
    line_number: str = " {:03}-"  # as the display shows it
    overwrites: bool = False  # a keyed line replaces the next, instead of moving it down
    when_full: WhenFull = WhenFull.FAILS
    leaving_rewinds: bool = False
    edit_keeps_returns: bool = False
    clearing_enables_lift: bool = True
    clearing_resets_modes: bool = False  # and clears the flags
    ignores: frozenset[str] = OPS.names("CLPREFIX")  # keys that make no line, and do nothing either


class Behaviour(NamedTuple):
    messages: Mapping[Fault, str]
    overflow: Overflow
    digits: int  # of FIX, in a cleared machine

    # Stack lift, by op name. Every other op enables it.
    leaves_lift: frozenset[str]
    disables_lift: frozenset[str] = OPS.names("ENTER", "CLX", "SIGMA+", "SIGMA-")
    sign_of_zero_leaves_lift: bool = False
    start_enables_lift: bool = False

    arithmetic: str = "rpnkit.numeric.main_family"  # the module that has its `FAMILY`
    display: DisplayStyle = DisplayStyle()

    # Number entry.
    entry: EntryRules = EntryRules()
    keeps_entry: frozenset[str] = frozenset()  # ops that do not end it
    start_ends_entry: bool = True
    entry_overflows: bool = False  # a number keyed beyond the range counts as an overflow
    entry_flag: int | None = None  # set by keying a number

    # Errors.
    key_only_dismisses: bool = True
    register_overflow_fails: bool = True
    sums_overflow: bool = False  # instead of being clamped silently
    overflow_flag: int | None = None
    never_overflow: frozenset[str] = frozenset()  # functions that give the largest number without a word

    # Program flow.
    return_depth: int = 0
    forgets_oldest_return: bool = False  # instead of failing
    last_return_rewinds: bool = True  # to line 0, instead of stopping on the next line
    keyed_jump_forgets_returns: bool = True
    pauses_when_stopped: bool = True  # PSE from the keyboard, or by SST
    single_step_passes_failures: bool = False  # instead of staying on the line
    top: Top = Top.RETURN
    filler: str | None = None  # the instruction in lines that were never keyed
    closing_line: Op | None = None  # a permanent line after all others, which cannot be skipped
    short_jump_reach: int = 0  # bytes; a GTO with a long form remembers only so far, and searches for a label beyond
    jump_past_end_stops: bool = False  # a running jump to the line after the last goes to line 0, instead of failing
    program_mode: ProgramMode = ProgramMode()

    # Indirection.
    index_of_i: int | None = None  # the number by which I points at itself
    lettered_labels: Mapping[int, str] = EMPTY  # by the number that stands for them
    negative_index: str | None = None  # a jump by it goes to that "line", or that many lines "back"
    call_to_line_returns: bool = True
    most_digits_from_index: int | None = None  # beyond it, an error; None clamps

    loop_rounds: bool = True  # a control number that outgrows ten digits is rounded, not cut
    polar_saves_size: bool = False  # ->P leaves |x| in LASTx
    sums: tuple[Address | None, ...] = ()  # registers of n, Σx, Σx², Σy, Σy², Σxy
    negative_variance: Fault = Fault.STATISTICS  # how SDEV fails on sums that no real data has
    spared_by_clear: frozenset[Address] = frozenset()  # registers that CLREG leaves

    def lift_after(self, name: str) -> bool | None:
        """Whether the op of that name enables stack lift; None if it leaves it as it was."""
        return None if name in self.leaves_lift or name in _MODE_KEYS else name not in self.disables_lift
