"""The HP-29C's mathematics: the HP-67's, with one constant corrected and one rounding left out of the sine."""

from rpnkit.machines.hp67.arithmetic import Hp67Trigonometry, family_with
from rpnkit.numeric.trigonometry import ATANS

FAMILY = family_with(Hp67Trigonometry(ATANS, rounds_tangent=False))
