"""The HP-34C's mathematics: the main family's methods, with two constants of the logarithm one unit lower."""

from decimal import Decimal

from rpnkit.numeric import logarithms
from rpnkit.numeric.main_family import scientific
from rpnkit.numeric.statistics import STATISTICS, Results, Statistic, Sums
from rpnkit.numeric.thirteen import require

LOGS = (6931471805599, 9531017980432, *logarithms.LOGS[2:])


def _needing_two_points(statistic: Statistic) -> Statistic:
    def checked(sums: Sums, *given: Decimal) -> Results:
        require(sums.n > 1)
        return statistic(sums, *given)

    return checked


_STRICTER = {name: _needing_two_points(STATISTICS[name]) for name in ("deviation", "line", "estimate y", "correlation")}

FAMILY = scientific(LOGS)._replace(statistics=STATISTICS | _STRICTER, early_solvers=True)
