"""The whole state of an HP calculator, as plain data."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

from rpnkit.numeric.entry import Entry
from rpnkit.numeric.words import ZERO, Angle, Value
from rpnkit.program import Address
from rpnkit.target.behaviour import Fault

STACK = {"X": "x", "Y": "y", "Z": "z", "T": "t", "L": "last"}  # address -> field of State


class Failure(Exception):
    """The calculator's own error, raised before the instruction has changed anything: a fault, or the very words."""

    def __init__(self, reason: Fault | str) -> None:
        self.reason = reason


class Task(ABC):
    """A built-in routine that has called the user's program, and waits among the pending returns."""

    __slots__ = ()
    name: ClassVar[str]
    caller: int | None  # the line to go on from; None if the routine was keyed

    @property
    def levels(self) -> int:
        """How many of the machine's return levels it takes."""
        return 1

    @abstractmethod
    def resume(self, cpu: Any) -> None:
        """The user's program has returned, and the task is no longer among the returns."""


@dataclass(frozen=True, slots=True)
class FarReturn(Task):
    """A return that says which module it is in. A plain line number among the returns is in the present one."""

    name = "return"
    module: int  # its port, from 1; 0 is main memory
    caller: int

    def resume(self, cpu: Any) -> None:
        cpu.enter(self.module, self.caller)


@dataclass(slots=True)
class State:
    """The fields that every HP machine has."""

    x: Value = ZERO
    y: Value = ZERO
    z: Value = ZERO
    t: Value = ZERO
    last: Value = ZERO
    lift: bool = True
    entry: Entry | None = None  # while a number is being keyed; X holds its value throughout
    registers: dict[Address, Value] = field(default_factory=dict)  # exactly those that exist
    flags: set[int] = field(default_factory=set)
    notation: str = "FIX"
    digits: int = 4  # below 0 if it came from I: the display takes that as 0, INTEG does not
    angle: Angle = "DEG"
    switches: set[str] = field(default_factory=set)
    pc: int = 0  # the line that runs next; 0 is the top of memory
    returns: list[int | Task] = field(default_factory=list)
    running: bool = False
    message: str | None = None  # in the display, in place of X
    failed: bool = False  # the message is an error
    programming: bool = False
    off: bool = False
