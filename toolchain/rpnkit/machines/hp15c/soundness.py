"""Checks the HP-15C's own fields in a state that comes from a file."""

from math import isqrt
from typing import Any

from rpnkit.engine import soundness
from rpnkit.engine.soundness import Checks, all_in, are_words
from rpnkit.machines.hp15c import COMPLEX_FLAG
from rpnkit.machines.hp15c.engine.processor import DESCRIPTORS, Hp15cState


def checks(state: Hp15cState, fresh: Any) -> Checks:
    im, row_numbers = state.imaginary, range(isqrt(fresh.pool_size))  # of the largest square that fits
    are_matrices = all(
        min(rows, columns) >= 0
        and rows * columns == len(elements) == len(marks)
        and are_words(*elements)
        and all_in(marks, row_numbers)
        for rows, columns, elements, marks in state.matrices.values()
    )
    return soundness.checks(state, fresh) | {
        "imaginary": (im and are_words(im.x, im.y, im.z, im.t, im.last)) if COMPLEX_FLAG in state.flags else not im,
        "matrices": are_matrices and state.matrices.keys() == DESCRIPTORS.keys(),
        "result": state.result in state.matrices,
    }
