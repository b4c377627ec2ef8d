"""Dates as the HP-12C keys them: MM.DDYYYY or DD.MMYYYY, from 15 October 1582 to 25 November 4046."""

from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from rpnkit.numeric.thirteen import DomainError, is_whole, require
from rpnkit.numeric.words import TEN_DIGITS

FIRST_DAY, LAST_DAY = date(1582, 10, 15), date(4046, 11, 25)


class KeyedDate(NamedTuple):
    """The parts of a date that need not exist."""

    year: int
    month: int
    day: int


def checked_date(year: int, month: int, day: int) -> date:
    try:
        found = date(year, month, day)
    except (ValueError, OverflowError):
        raise DomainError from None
    require(FIRST_DAY <= found <= LAST_DAY)
    return found


def to_date(keyed: Decimal, day_first: bool) -> date:
    return checked_date(*parts_of(keyed, day_first))


def parts_of(keyed: Decimal, day_first: bool) -> KeyedDate:
    digits = TEN_DIGITS.scaleb(keyed, 6)
    require(is_whole(digits))
    fields, year = divmod(int(digits), 10_000)
    first, second = divmod(fields, 100)
    return KeyedDate(year, second, first) if day_first else KeyedDate(year, first, second)


def from_date(day: date, day_first: bool) -> Decimal:
    first, second = _fields(day, day_first)
    return Decimal(f"{first}.{second:02}{day.year}")


def in_words(day: date, day_first: bool) -> str:
    """The display after DATE, with the day of the week: Monday is 1."""
    first, second = _fields(day, day_first)
    return f"{first},{second:02},{day.year} {day.isoweekday()}"


def days_later(day: date, days: Decimal) -> date:
    require(is_whole(days) and (FIRST_DAY - day).days <= days <= (LAST_DAY - day).days)
    return day + timedelta(int(days))


def days_360(start: date, end: date) -> int:
    """The days between two dates in a year of twelve months of thirty days."""
    first = min(start.day, 30)
    last = min(end.day, 30) if first == 30 else end.day
    return 360 * (end.year - start.year) + 30 * (end.month - start.month) + last - first


def _fields(day: date, day_first: bool) -> tuple[int, int]:
    return (day.day, day.month) if day_first else (day.month, day.day)
