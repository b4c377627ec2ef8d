"""The names by which HP-41 functions are written, and names that belong elsewhere."""

import re
from functools import cache

from rpnkit.machines.hp41.table import FUNCTIONS, Function
from rpnkit.target.spelling import ALIASES, squeeze

# Mnemonic -> what HP41UC, Free42 and other machines call it, beyond the name of its op and the common aliases.
_OTHER_NAMES = {
    "OCT": "->OCT",
    "DEC": "->DEC",
    "X#0?": "X<>0?",
    "X#Y?": "X<>Y?",
    "FACT": "X!",
    "SREG": "SIGREG",
    "GTO": "GOTO",
    "END": ".END.",
}

HP42S_SIGNS = re.compile(r"-Byte Prgm|▸LBL|\b42S\b|Free42|DM42|\bST [XYZTL]\b", re.IGNORECASE)
_HP42S = """
    X>=0? X>=Y? RCL+ RCL- RCL* RCL/ SINH COSH TANH ASINH ACOSH ATANH COMB PERM GAMMA RAN SEED INPUT MVAR VARMENU
    MENU CLMENU KEY KEYG KEYX EXITALL CLLCD PIXEL AGRAPH AIP ALL COMPLEX POLAR RECT REAL? CPX? MAT? STR? REALRES
    CPXRES NEWMAT DIM DIM? INDEX STOEL RCLEL STOIJ RCLIJ I+ I- J+ J- DET INVRT TRANS CROSS DOT UVEC FNRM RNRM RSUM
    GETM PUTM INSR DELR EDIT EDITN GROW WRAP PGMSLV PGMINT CLV CLP AND OR XOR NOT BIT? ROTXY BASE+ BASE- BASE*
    BASE/ BASE+/- BINM OCTM DECM HEXM SUM WMEAN CORR FCSTX FCSTY SLOPE YINT LINF LOGF EXPF PWRF BEST ALLΣ LINΣ
    RDX. RDX, PRV PRLCD PRON PROFF PRUSR LSTO DROP DUP FUNC RTNYES RTNNO
"""


def function_named(name: str) -> Function | None:
    """The function with this name, in any spelling. A test may lack its question mark."""
    functions = _functions()
    keys = (_key(name), _key(ALIASES.get(squeeze(name), name)))
    return next((functions[key + mark] for key in keys for mark in ("", "?") if key + mark in functions), None)


def is_of_the_42s(name: str) -> bool:
    """Whether the HP-42S has a function of this name, and the HP-41 has not."""
    return _key(name) in _of_the_42s()


def _key(name: str) -> str:
    # HP41UC writes sigma in code page 437, which reads as ä.
    plain = name.replace("ä", "Σ").replace("**", "^").replace("↑", "^").replace("#", "!=")
    return squeeze(plain) + "?" * name.rstrip().endswith("?")  # SREG? is not SREG


@cache
def _of_the_42s() -> set[str]:
    return set(map(_key, _HP42S.split()))


@cache
def _functions() -> dict[str, Function]:
    return {
        _key(name): function
        for function in FUNCTIONS
        for name in (
            function.mnemonic,
            function.shown,
            function.op.name if function.op.name == function.op.name.upper() else function.mnemonic,
            *_OTHER_NAMES.get(function.mnemonic, "").split(),
        )
    }
