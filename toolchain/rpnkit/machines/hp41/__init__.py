"""The HP-41C, CV and CX.

`framing` has what file formats need of program bytes, and `text` the character set.
"""

import re
from collections.abc import Sequence

from rpnkit.machines.hp41 import syntax
from rpnkit.machines.hp41.instruction_set import ByteCode
from rpnkit.machines.hp41.modules import DEVICES, NamingCode
from rpnkit.machines.hp41.names import HP42S_SIGNS
from rpnkit.machines.hp41.numbers import ENTRY
from rpnkit.machines.hp41.table import HP41_OPS
from rpnkit.numeric.display import DisplayStyle
from rpnkit.ops import OPS, Kind, Use
from rpnkit.program import Instruction, Module
from rpnkit.target.behaviour import Behaviour, Fault, Overflow
from rpnkit.target.machine import NUMBER_PAD, Machine, Memory, Relative

_LABEL_KEYS = tuple("ABCDEFGHIJabcde")
_ALPHA_REGISTERS = ("M", "N", "O", "P")
_MODE_KEYS = ("SST", "BST", "USER", "ALPHA", "ON")
_AS_ON_THE_HP67 = ("7FIX", "7SCI", "7ENG", "7PRSTK", *(f"7DSP{digits}" for digits in "0123456789I"))
_COMMANDS = {
    **HP41_OPS.select(*_MODE_KEYS, "EEX", "BSP", "PACK", "GTO .."),
    **{spelling: HP41_OPS[spelling.split()[0]] for spelling in ("SIZE nnn", "DEL nnn", "CAT n")},
    "GTO .nnn": OPS["go to line"],
    "PRGM": OPS["switch mode"],
}
_WITH_A_NAME = re.compile(r'(?P<verb>CLP|COPY|ASN|GTO ?\.) ?(?P<name>".*")(?P<keycode> -?[1-8][1-5])?', re.IGNORECASE)

BEHAVIOUR = Behaviour(
    display=DisplayStyle(mantissa_places=8, point_needs_grouping=True, at_the_top="cut"),
    entry=ENTRY,
    messages={
        Fault.DOMAIN: "DATA ERROR",
        Fault.STATISTICS: "DATA ERROR",
        Fault.NOT_A_NUMBER: "ALPHA DATA",
        Fault.OVERFLOW: "OUT OF RANGE",
        Fault.REGISTER_OVERFLOW: "OUT OF RANGE",
        Fault.NO_REGISTER: "NONEXISTENT",
        Fault.NO_LABEL: "NONEXISTENT",
        Fault.NO_FLAG: "NONEXISTENT",
    },
    overflow=Overflow.ERROR,
    register_overflow_fails=False,  # it is an overflow like any other, which flag 24 can excuse
    never_overflow=OPS.names("TAN"),
    digits=4,
    leaves_lift=HP41_OPS.names(*_MODE_KEYS, *_AS_ON_THE_HP67, "go to line", "PRSTK"),
    start_enables_lift=True,
    entry_flag=22,
    key_only_dismisses=False,
    return_depth=6,
    forgets_oldest_return=True,
    last_return_rewinds=False,
    keyed_jump_forgets_returns=False,
    pauses_when_stopped=False,
    closing_line=OPS["END"],
    short_jump_reach=111,
    most_digits_from_index=9,
    loop_rounds=False,
    negative_variance=Fault.OVERFLOW,  # which flag 24 does not excuse
    spared_by_clear=frozenset(_ALPHA_REGISTERS),
    sums=(16, 11, 12, 13, 14, 15),  # until SREG moves them
)


class _Hp41(Machine):
    __slots__ = ()

    def command(self, text: str) -> Instruction | None:
        """The keyboard also takes text that is too long for a program line, and commands with a name."""
        if (found := _WITH_A_NAME.fullmatch(text)) and (name := self.code.parse_operand(Kind.GLOBAL, found["name"])):
            verb = found["verb"].upper()
            if (verb == "ASN") == bool(found["keycode"]):
                op = OPS["go to line"] if verb.startswith("GTO") else HP41_OPS[verb]
                return Instruction(op, name._replace(value=f"{name.value!s}{found['keycode'] or ''}"))
        return syntax.typed_text(text) or super().command(text)

    def with_modules(self, modules: Sequence[Module]) -> Machine:
        plugged = super().with_modules(modules)
        return plugged._replace(code=NamingCode(plugged.modules)) if any(each.entries for each in modules) else plugged


MACHINE: Machine = _Hp41(
    package=__name__,
    title="HP-41",
    code=ByteCode(),
    # 320 registers hold the data, the programs and the three bytes of the permanent .END.
    memory=Memory(capacity=2237, free=1537, registers=100, unit="byte", most_registers=319),
    behaviour=BEHAVIOUR,
    labels=(*range(100), *_LABEL_KEYS),
    label_keys=_LABEL_KEYS,
    flags=11,
    system_flags={25: "ignore-error", 27: "user-mode", 29: "grouping", 40: "fix-mode", 41: "eng-mode"},
    named_registers=_ALPHA_REGISTERS,
    switches=("USER",),
    commands=_COMMANDS,
    groups={Use.BANKS: range(20)},
    keyboard=(
        "ON USER PRGM ALPHA",
        "S+ 1/X SQRT LOG LN",
        "X<>Y RDN SIN COS TAN",
        "SHIFT XEQ STO RCL SST",
        "ENTER CHS EEX BSP",
        *NUMBER_PAD,
    ),
    line_digits=2,
    listing_row="{number}  {keycodes:<{width}}  {keys}",
    formats=("hp41", "swissmicros", "nonpareil"),
    devices=DEVICES,
    relative=Relative("HP-42S", HP42S_SIGNS),
)
