"""The HP-15C's linear algebra, digit for digit.

Sums of products have thirteen digits and run with the index rising. Whatever goes into an element passes through
`keep`, which rounds it to what a register holds and is the caller's chance to notice an overflow on the way.
Shapes are the caller's to check.
"""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import reduce
from typing import NamedTuple

from rpnkit.numeric.thirteen import add, div, join, mul, neg, neg_if, sqrt, sub
from rpnkit.numeric.words import ONE, ZERO

Vector = Sequence[Decimal]
Vectors = Sequence[Vector]
Grid = list[list[Decimal]]
Keep = Callable[[Decimal], Decimal]

_LEAST_COLUMN_EXPONENT = -89  # so that a pivot ten decades below it is still in range


class Factors(NamedTuple):
    """An LU form: L below the diagonal, U on and above it. Step j exchanged rows j and swaps[j]."""

    rows: Vectors
    swaps: Sequence[int]


def _total(terms: Iterable[Decimal]) -> Decimal:
    return reduce(add, terms, ZERO)


def dot(row: Vector, column: Vector) -> Decimal:
    """As far as the shorter of the two goes."""
    return _total(map(mul, row, column))


def transpose(rows: Vectors) -> Grid:
    return [list(column) for column in zip(*rows, strict=True)]


def row_norm(rows: Vectors) -> Decimal:
    return max((_total(element.copy_abs() for element in row) for row in rows), default=ZERO)


def frobenius_norm(elements: Vector) -> Decimal:
    return sqrt(dot(elements, elements))


def factor(square: Vectors, keep: Keep) -> Factors:
    """Doolittle's method, a column at a time, with the first of the largest candidates as the pivot."""
    rows, swaps = [list(row) for row in square], []
    for j in range(len(rows)):
        for i, row in enumerate(rows):
            row[j] = keep(sub(row[j], dot(row, [above[j] for above in rows[: min(i, j)]])))
        sizes = [row[j].copy_abs() for row in rows]
        pivot = sizes.index(max(sizes[j:]), j)
        rows[j], rows[pivot] = rows[pivot], rows[j]
        swaps.append(pivot)
        if not rows[j][j] and len(rows) > 1:
            rows[j][j] = _negligible_beside([row[j] for row in square])
        for row in rows[j + 1 :]:
            row[j] = keep(div(row[j], rows[j][j]))
    return Factors(rows, swaps)


def _negligible_beside(column: Vector) -> Decimal:
    """What stands in for a pivot of zero, so that no matrix but [0] is ever singular."""
    exponent = max([_LEAST_COLUMN_EXPONENT, *(element.adjusted() for element in column if element)])
    return join(100, exponent)


def determinant(factors: Factors) -> Decimal:
    rows, swaps = factors
    return reduce(mul, (neg_if(swap != j, rows[j][j]) for j, swap in enumerate(swaps)), ONE)


def solve(factors: Factors, right_side: Vector, keep: Keep) -> list[Decimal]:
    """The x for which the factored matrix times x is the right side."""
    rows, swaps = factors
    x = list(right_side)
    for i, other in enumerate(swaps[:-1]):
        x[i], x[other] = x[other], x[i]
    for i, row in enumerate(rows):
        x[i] = keep(sub(x[i], dot(row[:i], x)))
    for i, row in reversed(list(enumerate(rows))):
        x[i] = keep(div(sub(x[i], dot(row[i + 1 :], x[i + 1 :])), row[i]))
    return x


def inverse(factors: Factors, keep: Keep) -> Grid:
    """The inverse of U times that of L. Its digits differ from those of a system solved for the identity."""
    rows, swaps = factors
    lower = [_column_of_inverse_lower(rows, j, keep) for j in range(len(rows))]
    upper = transpose([_column_of_inverse_upper(rows, j, keep) for j in range(len(rows))])
    columns = [[keep(add(row[j], dot(row, column))) for row in upper] for j, column in enumerate(lower)]
    for j, other in reversed(list(enumerate(swaps[:-1]))):
        columns[j], columns[other] = columns[other], columns[j]
    return transpose(columns)


def _column_of_inverse_lower(rows: Vectors, j: int, keep: Keep) -> list[Decimal]:
    """Without the 1 on its diagonal."""
    column = [ZERO] * len(rows)
    for i in range(j + 1, len(rows)):
        column[i] = keep(neg(add(rows[i][j], dot(rows[i][j + 1 : i], column[j + 1 :]))))
    return column


def _column_of_inverse_upper(rows: Vectors, j: int, keep: Keep) -> list[Decimal]:
    column = [ZERO] * len(rows)
    column[j] = keep(div(ONE, rows[j][j]))
    for i in reversed(range(j)):
        column[i] = keep(div(dot(rows[i][i + 1 :], column[i + 1 :]), neg(rows[i][i])))
    return column
