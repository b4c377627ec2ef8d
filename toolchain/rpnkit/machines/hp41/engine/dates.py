"""The time functions that need no clock: calendar arithmetic, and dates and times as text."""

from datetime import date
from decimal import Decimal

from rpnkit.engine.state import Failure
from rpnkit.machines.hp41.engine.processor import Cpu, handles
from rpnkit.machines.hp41.flags import DAY_FIRST
from rpnkit.target.behaviour import Fault

_CALENDAR = range(date(1582, 10, 15).toordinal(), date(4320, 9, 10).toordinal() + 1)
WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
_NOON = 12


def day_number(cpu: Cpu, register: str, complaint: Fault | str) -> int:
    value = cpu.number(cpu.read(register))
    if not 1 <= value < 32:
        raise Failure(complaint)
    first, second, year, rest = cpu.fields(value, 2, 4, 3)
    day, month = (first, second) if DAY_FIRST in cpu.state.flags else (second, first)
    try:
        number = date(year, month, day).toordinal()
    except ValueError:
        raise Failure(complaint) from None
    if rest or number not in _CALENDAR:
        raise Failure(complaint)
    return number


@handles("DATE+")
def add_days(cpu: Cpu) -> None:
    state = cpu.state
    number = int(cpu.number(state.x)) + day_number(cpu, "Y", "DATA ERROR Y")
    if number not in _CALENDAR:
        raise Failure(Fault.OVERFLOW)
    cpu.drop(as_number(cpu, date.fromordinal(number)))


def as_number(cpu: Cpu, day: date) -> Decimal:
    first, second = (day.day, day.month) if DAY_FIRST in cpu.state.flags else (day.month, day.day)
    return Decimal(f"{first}.{second:02}{day.year}")


@handles("DDAYS")
def days_between(cpu: Cpu) -> None:
    cpu.drop(Decimal(day_number(cpu, "X", "DATA ERROR X") - day_number(cpu, "Y", "DATA ERROR Y")))


@handles("DOW")
def day_of_week(cpu: Cpu) -> None:
    weekday = day_number(cpu, "X", Fault.DOMAIN) % len(WEEKDAYS)
    cpu.replace_x(Decimal(weekday))
    if not cpu.state.running:
        cpu.state.message = WEEKDAYS[weekday]


def _parts_shown(cpu: Cpu) -> int:
    """How many parts of a date or time follow its first: one for every two digits on display."""
    return min((cpu.state.digits + 1) // 2, 3)


@handles("ADATE")
def append_date(cpu: Cpu) -> None:
    first, second, year = cpu.fields(cpu.state.x, 2, 4, most=99)
    shown = _parts_shown(cpu)
    parts = [f"{first:02}", f"{second:02}", f"{year:04}" if shown == 3 else f"{year % 100:02}"]
    cpu.append(("." if DAY_FIRST in cpu.state.flags else "/").join(parts[: shown + 1]))


@handles("ATIME", always_24=False)
@handles("ATIME24", always_24=True)
def append_time(cpu: Cpu, always_24: bool) -> None:
    """Append the time in X to ALPHA. A negative time is after noon."""
    state = cpu.state
    hours, *rest = cpu.fields(state.x, 2, 2, 2, most=99)
    if cpu.number(state.x) < 0 and 0 < hours < _NOON:
        hours += _NOON
    tail = "".join([f"{mark}{part:02}" for mark, part in zip("::.", rest, strict=True)][: _parts_shown(cpu)])
    if state.clock_24 or always_24 or hours >= 2 * _NOON:
        cpu.append(f"{hours:02}{tail}")
    else:
        cpu.append(f"{hours % _NOON or _NOON:2}{tail} {'AM' if hours < _NOON else 'PM'}")


@handles("CLK12", is_24=False)
@handles("CLK24", is_24=True)
def set_clock(cpu: Cpu, is_24: bool) -> None:
    cpu.state.clock_24 = is_24


@handles("DMY", day_first=True)
@handles("MDY", day_first=False)
def set_date_order(cpu: Cpu, day_first: bool) -> None:
    cpu.state.set_flag(DAY_FIRST, day_first)
