"""The mathematics of most machines: the HP-41, HP-11C, HP-15C and HP-16C."""

from functools import partial

from rpnkit.numeric import arithmetic, exponentials, factorials, hyperbolics, logarithms, sexagesimal, trigonometry
from rpnkit.numeric.family import BASIC, Family, rounded
from rpnkit.numeric.fast import Function, with_fast_routes
from rpnkit.numeric.trigonometry import TRIGONOMETRY


def scientific(logs: logarithms.Table) -> Family:
    """The keys that the HP-34C works out by the same methods, from its own table of logarithms."""
    functions: dict[str, Function] = {
        "D%": arithmetic.percent_change,
        "LN": partial(logarithms.ln, logs=logs),
        "LOG": partial(logarithms.log, logs=logs),
        "E^X": partial(exponentials.exp, logs=logs),
        "10^X": partial(exponentials.ten_to, logs=logs),
        "Y^X": partial(exponentials.power, logs=logs),
        "X!": partial(factorials.gamma_factorial, logs=logs),
        **TRIGONOMETRY.functions(),
        "->RAD": trigonometry.to_radians,
        "->DEG": trigonometry.to_degrees,
        "->H": sexagesimal.to_hours,
        "->HMS": sexagesimal.to_hms,
    }
    family = BASIC.plus(with_fast_routes(rounded(functions)))
    return family.with_conversions(TRIGONOMETRY.to_polar, TRIGONOMETRY.to_rectangular)


_FURTHER = rounded(
    {
        "SINH": hyperbolics.sinh,
        "COSH": hyperbolics.cosh,
        "TANH": hyperbolics.tanh,
        "ASINH": hyperbolics.asinh,
        "ACOSH": hyperbolics.acosh,
        "ATANH": hyperbolics.atanh,
        "PYX": factorials.permutations,
        "CYX": factorials.combinations,
        "FACT": factorials.factorial,
        "E^X-1": exponentials.expm1,
        "LN1+X": logarithms.ln1p,
        "HMS+": sexagesimal.add_hms,
        "HMS-": sexagesimal.subtract_hms,
        "SIGN": arithmetic.sign,
        "OCT": arithmetic.to_octal,
        "DEC": arithmetic.from_octal,
    }
)

FAMILY = scientific(logarithms.LOGS).plus(_FURTHER | {"MOD": arithmetic.modulo})
