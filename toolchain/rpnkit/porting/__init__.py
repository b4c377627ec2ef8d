"""Moves a program to another machine, or shrinks it, and checks the result by running both.

pipeline   `port`, from the original to the checked program; start reading here
rewriting  `port` for the front ends, with notes on the result
entries    where the user may start the original
results    which levels of the stack hold results, for `keep="results"`
search     hands its graph to `codegen`, and keeps the shortest result
guards     adds lines where the target would silently give another result
library    links in routines for the keys that the target lacks; `prompts` and `indexes` do without ALPHA and (i)
scratch    the registers that a port with too few need not keep
finishing  checks the result, and translates the examples
notes      gives the result names, comments and instructions for use
from_algebraic   the shorter way from a machine without a stack
keys/      translates the keys that the user presses
verify/    runs both programs on the examples and on generated keys
"""

from rpnkit.porting.finishing import Ported
from rpnkit.porting.pipeline import port

__all__ = ["Ported", "port"]
