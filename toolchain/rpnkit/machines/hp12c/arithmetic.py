"""The HP-12C's mathematics: a few of the main family's functions, and statistics that round before taking a root."""

from decimal import Decimal
from functools import partial

from rpnkit.numeric import arithmetic, exponentials, factorials, logarithms, thirteen
from rpnkit.numeric.family import BASIC, Family, rounded
from rpnkit.numeric.fast import with_fast_routes
from rpnkit.numeric.statistics import STATISTICS
from rpnkit.numeric.words import round10


def _root_of_rounded(x: Decimal) -> Decimal:
    return thirteen.sqrt(round10(x))


_SHARED = {name: function for name, function in BASIC.functions.items() if name not in ("X^2", "ABS")}
_OWN = rounded(
    {
        "D%": arithmetic.percent_change,
        "%T": arithmetic.percent_of_total,
        "LN": logarithms.ln,
        "E^X": exponentials.exp,
        "Y^X": exponentials.power,
        "FACT": factorials.factorial,
    }
)
_ROUNDING = {name: partial(STATISTICS[name], root=_root_of_rounded) for name in ("deviation", "correlation")}

FAMILY = Family(_SHARED | with_fast_routes(_OWN), statistics=STATISTICS | _ROUNDING)
