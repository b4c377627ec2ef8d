"""A number as an HP display shows it, in FIX, SCI or ENG."""

from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal
from typing import Literal, NamedTuple

from rpnkit.numeric.thirteen import EXACT
from rpnkit.numeric.words import DIGITS, ONE, kept, overflows

_MOST_DECIMALS = DIGITS - 1
SWAP_MARKS = str.maketrans(".,", ",.")


class DisplayStyle(NamedTuple):
    """How one display differs from another. The defaults are the HP-15C's."""

    mantissa_places: int = 7  # the digits that fit beside an exponent; any more are cut off
    grouping: bool = True  # thousands are separated
    radix_comma: bool = False  # point and comma change roles
    point_needs_grouping: bool = False  # without grouping, FIX 0 shows no point
    fix_widens: bool = False  # FIX takes more decimals before it gives up on a small number
    fallback_digits: int | None = None  # the SCI setting for a number that FIX cannot show; None keeps FIX's
    sci_rounds: bool = True  # if not, SCI shows all the digits that fit, whatever the setting
    eng_extra_digits: int = 0  # the significant digits of ENG n, beyond n + 1
    # A number that would round out of range is shown whole, cut to the setting, or widened until it rounds in range.
    at_the_top: Literal["whole", "cut", "widened"] = "whole"


def group_thousands(whole_digits: str) -> str:
    """Put commas into a string of digits, leading zeros included."""
    head = len(whole_digits) % 3 or 3
    return ",".join([whole_digits[:head], *(whole_digits[i : i + 3] for i in range(head, len(whole_digits), 3))])


def format_number(x: Decimal, notation: str, digits: int, style: DisplayStyle) -> str:
    """The text of the display, with an exponent in its place at the right. A positive number has no sign."""
    text = _fixed(x, digits, style) if notation == "FIX" else None
    if text is None:
        mantissa, exponent = _floating(x, notation, digits, style)
        width = style.mantissa_places + len(".")  # a point shares the place of the digit before it
        text = f"{mantissa[:width]:{width}}{'-' if exponent < 0 else ' '}{abs(exponent):02}"
    return _finished(text, x, style)


def format_for_alpha(x: Decimal, notation: str, digits: int, style: DisplayStyle) -> str:
    """What the HP-41's ARCL appends: the same text, but with no digit cut off and an exponent written E-5."""
    text = _fixed(x, digits, style) if notation == "FIX" else None
    if text is None:
        mantissa, exponent = _floating(x, notation, digits, style)
        text = f"{mantissa}E{exponent}"
    return _finished(text, x, style)


def round_as_shown(x: Decimal, notation: str, digits: int, style: DisplayStyle) -> Decimal:
    """The RND key. In FIX it rounds to the decimals set, even where the display has fallen back to SCI."""
    if notation == "FIX":
        return kept(_round_at(x, -digits))
    shown, _ = _round_significant(x, notation, digits, style)
    return kept(shown)


def _round_at(x: Decimal, place: int, rounding: str = ROUND_HALF_UP) -> Decimal:
    return x.quantize(EXACT.scaleb(ONE, place), rounding, EXACT)


def _finished(text: str, x: Decimal, style: DisplayStyle) -> str:
    sign = "-" if x.is_signed() else ""  # the HP-25 has a negative zero
    return sign + (text.translate(SWAP_MARKS) if style.radix_comma else text)


def _fixed(x: Decimal, digits: int, style: DisplayStyle) -> str | None:
    """|x| in FIX, or None if it is too large or too small for that."""
    exponent = x.adjusted() if x else 0
    if exponent >= DIGITS:
        return None
    decimals = min(digits, _MOST_DECIMALS - max(0, exponent))
    while not (shown := _round_at(x.copy_abs(), -decimals)) and x:
        if not style.fix_widens or decimals == _MOST_DECIMALS:
            return None
        decimals += 1
    whole, _, fraction = f"{shown:f}".partition(".")
    if style.grouping:
        whole = group_thousands(whole)
    elif style.point_needs_grouping and not digits:
        return whole
    return f"{whole}.{fraction}"


def _significant_digits(notation: str, digits: int, style: DisplayStyle) -> int:
    if not style.sci_rounds:
        return DIGITS
    if notation == "FIX" and style.fallback_digits is not None:
        return style.fallback_digits + 1
    return min(DIGITS, digits + 1 + (style.eng_extra_digits if notation == "ENG" else 0))


def _round_significant(x: Decimal, notation: str, digits: int, style: DisplayStyle) -> tuple[Decimal, int]:
    """x as SCI or ENG rounds it, and the number of digits that it is then shown with."""
    for significant in range(_significant_digits(notation, digits, style), DIGITS):
        place = x.adjusted() + 1 - significant
        if not overflows(shown := _round_at(x, place)):
            return shown, significant
        if style.at_the_top == "cut":
            return _round_at(x, place, ROUND_DOWN), significant
        if style.at_the_top == "whole":
            break
    return x, DIGITS


def _floating(x: Decimal, notation: str, digits: int, style: DisplayStyle) -> tuple[str, int]:
    """The mantissa and the exponent of |x| in ENG, or in SCI for any other notation."""
    shown, significant = _round_significant(x, notation, digits, style)
    exponent = shown.adjusted() if x else 0
    whole_digits = 1 + (exponent % 3 if notation == "ENG" else 0)
    figures = "".join(map(str, shown.as_tuple().digits))[:significant].ljust(max(significant, whole_digits), "0")
    return f"{figures[:whole_digits]}.{figures[whole_digits:]}", exponent + 1 - whole_digits
