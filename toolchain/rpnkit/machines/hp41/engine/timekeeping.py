"""The CX's clock and stopwatch. They follow the computer's clock, unless `Timer.fixed` holds them still."""

from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from time import monotonic

from rpnkit.diagnostics import failure
from rpnkit.engine.state import Failure
from rpnkit.machines.hp41.engine import dates
from rpnkit.machines.hp41.engine.processor import Cpu, handles
from rpnkit.machines.hp41.flags import DAY_FIRST
from rpnkit.numeric.words import kept
from rpnkit.target.behaviour import Fault

_EPOCH, _TICK = datetime(1900, 1, 1), timedelta(milliseconds=10)
_SECOND, _MINUTE, _HOUR, _DAY = 100, 6000, 360_000, 8_640_000
MOMENTS = range((datetime(2200, 1, 1) - _EPOCH) // _TICK)
_STOPWATCH_TURN = 100 * _HOUR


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


def _as_number(ticks: int) -> Decimal:
    hours, rest = divmod(abs(ticks), _HOUR)
    return kept(Decimal(f"{'-' * (ticks < 0)}{hours}.{rest // _MINUTE:02}{rest % _MINUTE:04}"))


def _time_shown(cpu: Cpu, moment: datetime, parts: str = ":%M:%S") -> str:
    if cpu.state.clock_24:
        return f"{moment:%H{parts}}"
    return f"{moment.hour % 12 or 12}{moment:{parts}} {'AM' if moment.hour < 12 else 'PM'}"


def _date_shown(cpu: Cpu, moment: datetime) -> str:
    """The year has four digits from 2000 on, and the weekday gets the cells that are left."""
    is_long, weekday = moment.year >= 2000, dates.WEEKDAYS[moment.isoweekday() % 7]
    if DAY_FIRST in cpu.state.flags:
        return f"{moment:%d.%m.%Y} {weekday}" if is_long else f"{moment:%d.%m.%y}   {weekday}"
    return f"{moment:%m/%d/%Y}:{weekday[:2]}" if is_long else f"{moment:%m/%d/%y} {weekday}"


@handles("TIME")
def recall_time(cpu: Cpu) -> None:
    cpu.push(_as_number((now := _now(cpu)) % _DAY))
    if cpu.current is None:
        cpu.state.message = _time_shown(cpu, _EPOCH + now * _TICK)


@handles("DATE")
def recall_date(cpu: Cpu) -> None:
    cpu.push(dates.as_number(cpu, moment := _EPOCH + _now(cpu) * _TICK))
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
    days = dates.day_number(cpu, "X", Fault.DOMAIN) - _EPOCH.toordinal()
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
    cpu.push(_as_number(_stopwatch(cpu)))


@handles("SETAF")
def set_accuracy(cpu: Cpu) -> None:
    """The factor makes up for the real crystal's error, so here it is only remembered."""
    x = cpu.number(cpu.state.x)
    tenths = max((int(Fraction(x.copy_abs()) * 100) + 5) // 10, int(bool(x))) if x.copy_abs() < Decimal("99.95") else 0
    cpu.state.timer.accuracy = -tenths if x < 0 else tenths


@handles("RCLAF")
def recall_accuracy(cpu: Cpu) -> None:
    cpu.push(kept(Decimal(f"{cpu.state.timer.accuracy}E-1")))
