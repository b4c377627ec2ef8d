"""The CX's time functions. Clock and stopwatch follow the computer's clock, unless `Timer.fixed` holds them still."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from time import monotonic

from rpnkit.diagnostics import failure
from rpnkit.engine.state import Failure
from rpnkit.machines.hp41.engine.processor import Cpu, handles
from rpnkit.machines.hp41.flags import DAY_FIRST
from rpnkit.numeric.words import kept
from rpnkit.target.behaviour import Fault

_EPOCH, _TICK = datetime(1900, 1, 1), timedelta(milliseconds=10)
_SECOND, _MINUTE, _HOUR, _DAY = 100, 6000, 360_000, 8_640_000
MOMENTS = range((datetime(2200, 1, 1) - _EPOCH) // _TICK)
_STOPWATCH_TURN = 100 * _HOUR
_CALENDAR = range(date(1582, 10, 15).toordinal(), date(4320, 9, 10).toordinal() + 1)
_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
_NOON = 12


# The calendar, and dates and times as text


def _day_number(cpu: Cpu, register: str, complaint: Fault | str) -> int:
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
    number = int(cpu.number(state.x)) + _day_number(cpu, "Y", "DATA ERROR Y")
    if number not in _CALENDAR:
        raise Failure(Fault.OVERFLOW)
    cpu.drop(_date_as_number(cpu, date.fromordinal(number)))


def _date_as_number(cpu: Cpu, day: date) -> Decimal:
    first, second = (day.day, day.month) if DAY_FIRST in cpu.state.flags else (day.month, day.day)
    return Decimal(f"{first}.{second:02}{day.year}")


@handles("DDAYS")
def days_between(cpu: Cpu) -> None:
    cpu.drop(Decimal(_day_number(cpu, "X", "DATA ERROR X") - _day_number(cpu, "Y", "DATA ERROR Y")))


@handles("DOW")
def day_of_week(cpu: Cpu) -> None:
    weekday = _day_number(cpu, "X", Fault.DOMAIN) % len(_WEEKDAYS)
    cpu.replace_x(Decimal(weekday))
    if not cpu.state.running:
        cpu.state.message = _WEEKDAYS[weekday]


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


# The clock and the stopwatch


def fix(cpu: Cpu, moment: datetime) -> None:
    timer, ticks = cpu.state.timer, (moment.replace(tzinfo=None) - _EPOCH) // _TICK
    if ticks not in MOMENTS:
        raise failure(f"the HP-41's clock cannot be set to the year {moment.year}", fix="it runs from 1900 to 2199")
    timer.stopwatch, timer.fixed, timer.offset = _stopwatch(cpu), ticks, 0
    timer.started = None if timer.started is None else ticks


def _source(cpu: Cpu) -> int:
    """Programs run faster here, so time passes at least as fast as their work would take on the real machine."""
    if (fixed := cpu.state.timer.fixed) is not None:
        return fixed
    lead = max(cpu.clock.working_seconds - (monotonic() - cpu.made), 0)
    return (datetime.now() - _EPOCH) // _TICK + int(lead * _SECOND)


def _now(cpu: Cpu) -> int:
    return (_source(cpu) + cpu.state.timer.offset) % MOMENTS.stop


def _stopwatch(cpu: Cpu) -> int:
    timer = cpu.state.timer
    ticks = timer.stopwatch + (0 if timer.started is None else max(_source(cpu) - timer.started, 0))
    return ticks if ticks < 0 else ticks % _STOPWATCH_TURN


def _ticks_in_x(cpu: Cpu, hours_below: int) -> int:
    """X as HH.MMSShh, with its sign."""
    x = cpu.number(cpu.state.x)
    hours, minutes, seconds, hundredths = cpu.fields(x, 2, 2, 2, most=hours_below - 1)
    if max(minutes, seconds) >= 60:
        raise Failure(Fault.DOMAIN)
    return (hours * _HOUR + minutes * _MINUTE + seconds * _SECOND + hundredths) * (-1 if x < 0 else 1)


def _time_as_number(ticks: int) -> Decimal:
    hours, rest = divmod(abs(ticks), _HOUR)
    return kept(Decimal(f"{'-' * (ticks < 0)}{hours}.{rest // _MINUTE:02}{rest % _MINUTE:04}"))


def _time_shown(cpu: Cpu, moment: datetime, parts: str = ":%M:%S") -> str:
    if cpu.state.clock_24:
        return f"{moment:%H{parts}}"
    return f"{moment.hour % 12 or 12}{moment:{parts}} {'AM' if moment.hour < 12 else 'PM'}"


def _date_shown(cpu: Cpu, moment: datetime) -> str:
    """The year has four digits from 2000 on, and the weekday gets the cells that are left."""
    is_long, weekday = moment.year >= 2000, _WEEKDAYS[moment.isoweekday() % 7]
    if DAY_FIRST in cpu.state.flags:
        return f"{moment:%d.%m.%Y} {weekday}" if is_long else f"{moment:%d.%m.%y}   {weekday}"
    return f"{moment:%m/%d/%Y}:{weekday[:2]}" if is_long else f"{moment:%m/%d/%y} {weekday}"


@handles("TIME")
def recall_time(cpu: Cpu) -> None:
    cpu.push(_time_as_number((now := _now(cpu)) % _DAY))
    if cpu.current is None:
        cpu.state.message = _time_shown(cpu, _EPOCH + now * _TICK)


@handles("DATE")
def recall_date(cpu: Cpu) -> None:
    cpu.push(_date_as_number(cpu, moment := _EPOCH + _now(cpu) * _TICK))
    if cpu.current is None:
        cpu.state.message = _date_shown(cpu, moment)


@handles("CLOCK")
def show_clock(cpu: Cpu) -> None:
    """CLOCK stops a program. The real display goes on ticking; this one stays as it is."""
    state, moment = cpu.state, _EPOCH + _now(cpu) * _TICK
    day = f"{moment:%d.%m}" if DAY_FIRST in state.flags else f"{moment:%m/%d}"
    state.message = f"{_time_shown(cpu, moment, ':%M')} {day}" if state.timer.shows_date else _time_shown(cpu, moment)
    state.running = False


@handles("CLKT", with_date=False)
@handles("CLKTD", with_date=True)
def choose_clock_display(cpu: Cpu, with_date: bool) -> None:
    cpu.state.timer.shows_date = with_date


@handles("SETIME")
def set_time(cpu: Cpu) -> None:
    """From -1 to -11 the hour is after noon."""
    ticks = _ticks_in_x(cpu, 24)
    cpu.state.timer.offset += abs(ticks) + 12 * _HOUR * (-12 * _HOUR < ticks <= -_HOUR) - _now(cpu) % _DAY


@handles("SETDATE")
def set_date(cpu: Cpu) -> None:
    days = _day_number(cpu, "X", Fault.DOMAIN) - _EPOCH.toordinal()
    if days * _DAY not in MOMENTS:
        raise Failure(Fault.DOMAIN)
    cpu.state.timer.offset += (days - _now(cpu) // _DAY) * _DAY


@handles("T+X")
def add_to_time(cpu: Cpu) -> None:
    ticks = _ticks_in_x(cpu, 10_000)
    if _now(cpu) + ticks not in MOMENTS:
        raise Failure(Fault.OVERFLOW)
    cpu.state.timer.offset += ticks


@handles("SETSW")
def set_stopwatch(cpu: Cpu) -> None:
    timer = cpu.state.timer
    timer.stopwatch, timer.started = _ticks_in_x(cpu, 100), None if timer.started is None else _source(cpu)


@handles("RUNSW", on=True)
@handles("STOPSW", on=False)
def switch_stopwatch(cpu: Cpu, on: bool) -> None:
    timer = cpu.state.timer
    timer.stopwatch, timer.started = _stopwatch(cpu), _source(cpu) if on else None


@handles("RCLSW")
def recall_stopwatch(cpu: Cpu) -> None:
    cpu.push(_time_as_number(_stopwatch(cpu)))


@handles("SETAF")
def set_accuracy(cpu: Cpu) -> None:
    """The factor makes up for the real crystal's error, so here it is only remembered."""
    x = cpu.number(cpu.state.x)
    tenths = max((int(Fraction(x.copy_abs()) * 100) + 5) // 10, int(bool(x))) if x.copy_abs() < Decimal("99.95") else 0
    cpu.state.timer.accuracy = -tenths if x < 0 else tenths


@handles("RCLAF")
def recall_accuracy(cpu: Cpu) -> None:
    cpu.push(kept(Decimal(f"{cpu.state.timer.accuracy}E-1")))
