"""A number while it is being keyed in on an HP machine: keystrokes in, value and display out."""

from decimal import Decimal
from typing import NamedTuple

from rpnkit.numeric.display import group_thousands
from rpnkit.numeric.words import DIGITS


class EntryRules(NamedTuple):
    """The defaults are the HP-15C's."""

    zero_before_point: bool = True  # a point keyed first becomes "0.", and the zero takes a place
    room_beside_exponent: int = 7  # mantissa digits that stay in view after EEX; more whole digits refuse it
    hidden_mantissa: str = "refuse"  # when all those in view are zeros, EEX is: "refuse"d, "keep"s it, makes it "one"
    exponent_rolls: bool = True  # a third exponent digit pushes the first out, instead of being ignored
    exponent_restarts: bool = False  # a second EEX clears the exponent, and a point starts a new number
    exponent_abandons_zero: bool = False  # EEX before any digit but 0 starts a new number
    signed_zero: bool = False
    shows_point: bool = False  # even before it is keyed
    grouping: bool = True
    width: int = 11  # places in the display, the sign's included


class Entry(NamedTuple):
    mantissa: str = ""  # empty before an exponent, it stands for 1
    negative: bool = False
    exponent: str | None = None  # None before EEX
    exponent_negative: bool = False

    @property
    def value(self) -> Decimal:
        sign, exponent_sign = "-" * self.negative, "-" * self.exponent_negative
        return Decimal(f"{sign}0{self._shown_mantissa}E{exponent_sign}{self.exponent or 0}")

    @property
    def _shown_mantissa(self) -> str:
        return self.mantissa or ("" if self.exponent is None else "1")

    @classmethod
    def of_line(cls, text: str, rules: EntryRules) -> "Entry":
        """A number that has a line to itself, such as "-1.5 E-3". A sign counts wherever it stands."""
        entry, negative = cls(), False
        for key in text.replace(" ", ""):
            if key == "-" and entry.exponent is None:
                negative = not negative
            else:
                entry = entry.press({"-": "CHS", "E": "EEX"}.get(key, key), rules)
        return entry.press("CHS", rules) if negative and entry.exponent is None else entry._replace(negative=negative)

    def ended_by(self, key: str, rules: EntryRules) -> bool:
        """Whether the key starts a new number."""
        if key == "EEX":
            return rules.exponent_abandons_zero and not self.mantissa.strip("0.")
        return key == "." and rules.exponent_restarts and self.exponent is not None

    def press(self, key: str, rules: EntryRules) -> "Entry":
        """After a digit, ".", "EEX" or "CHS"."""
        if key == "CHS":
            return self._change_sign(rules)
        if key == "EEX":
            return self._open_exponent(rules)
        if self.exponent is not None:
            if key == "." or (len(self.exponent) == 2 and not rules.exponent_rolls):
                return self
            return self._replace(exponent=(self.exponent + key)[-2:])
        if key == ".":
            start = self.mantissa or "0" * rules.zero_before_point
            return self if "." in start else self._replace(mantissa=start + ".")
        if len(self.mantissa.replace(".", "")) == DIGITS:
            return self
        return Entry(self.mantissa + key, self.negative)

    def backspace(self, rules: EntryRules) -> "Entry | None":
        """Without the last keystroke; None once nothing is left."""
        # An exponent that rolls always shows two digits, so its leading zeros are no keystrokes [entry-087].
        if keyed := (self.exponent or "").lstrip("0" * rules.exponent_rolls):
            return self._replace(exponent=keyed[:-1])
        if self.exponent_negative:
            return self._replace(exponent_negative=False)
        if self.exponent is not None:
            return Entry(self._shown_mantissa, self.negative)
        rest = self.mantissa[:-1]
        return Entry(rest, self.negative and bool(rest.strip("0."))) if rest else None

    def text(self, rules: EntryRules) -> str:
        whole, point, fraction = self._shown_mantissa.partition(".")
        if self.exponent is not None:
            fraction = fraction[: rules.room_beside_exponent - len(whole)]
        grouped = group_thousands(whole) if rules.grouping else whole
        text = ("-" if self.negative else " ") + grouped + ("." if rules.shows_point else point) + fraction
        if self.exponent is None:
            return text
        gap = rules.width - 4 - len(whole + fraction)
        return text + " " * gap + ("-" if self.exponent_negative else " ") + self.exponent.zfill(2)

    def _change_sign(self, rules: EntryRules) -> "Entry":
        if self.exponent is not None:
            return self._replace(exponent_negative=not self.exponent_negative)
        if rules.signed_zero or self.mantissa.strip("0."):
            return self._replace(negative=not self.negative)
        return self

    def _open_exponent(self, rules: EntryRules) -> "Entry":
        if self.exponent is not None:
            return Entry(self.mantissa, self.negative, "") if rules.exponent_restarts else self
        room, digits = rules.room_beside_exponent, self.mantissa.replace(".", "")
        if not digits.strip("0"):
            return Entry(exponent="")
        if len(self.mantissa.partition(".")[0]) > room:
            return self
        if digits[:room].strip("0") or rules.hidden_mantissa == "keep":
            return self._replace(exponent="")
        return Entry(exponent="") if rules.hidden_mantissa == "one" else self
