"""Every op of every machine touches only the registers, flags and modes that `Op.uses` declares.

An op runs twice. The second run starts with other values in everything that the op does not claim to read, so it must
end like the first.
"""

import random
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

import pytest

import rpnkit
from rpnkit.machines import NAMES, engine_for, machine_named
from rpnkit.numeric.entry import EntryRules
from rpnkit.numeric.integers import BASES
from rpnkit.ops import OPS, Kind, Use
from rpnkit.program import Image, Instruction, Matrix, Modes, Operand, Program
from rpnkit.target.keycodes import KeycodeTable

STACK = ("X", "Y", "Z", "T", "L")
OPERANDS = ("", " 07", " 2", " IND 09", " 2 A", " IND 09 A", ' "A"', *(f" {number}" for number in range(10, 40)))
EVERY = {Kind.REGISTER: Use.ANY_REGISTER, Kind.FLAG: Use.ANY_FLAG}
SEEDS, DATES = range(3), 2  # the last puts two dates on the stack
FIRST_OF_THE_DISPLAY_FLAGS = 36  # from here on, the HP-41's flags mirror its modes and its display


def instructions_of(machine):
    """Each op with each sort of operand. Where the operand is no place but picks a function, with all of them."""
    code, found = machine.code, {}
    for spelling in code.spellings():
        for operand in OPERANDS:
            if line := code.parse(spelling + operand):
                kind, value, indirect = line.operand or (None, None, False)
                picks = kind is Kind.DIGITS and not line.op.notation
                found[line.op, kind, indirect, value if picks or isinstance(value, str) else None] = line
            if not operand and line and line.operand:
                break
    return list(found.values())


def places(image, machine):
    """What the registers, flags and modes hold."""
    modes, numbered = image.modes, range(min(machine.memory.registers, 30))
    registers = dict.fromkeys((*numbered, *machine.named_registers), 0) | dict(image.registers)
    return {
        **{Operand(Kind.REGISTER, address): value for address, value in registers.items() if address not in STACK},
        **{Operand(Kind.FLAG, flag): modes.flags.get(flag, False) for flag in range(FIRST_OF_THE_DISPLAY_FLAGS)},
        Use.ANGLE: modes.angle,
        Use.DISPLAY: (modes.notation, modes.digits),
        Use.SWITCHES: modes.switches,
    }


def covers(declared, place):
    return place in declared or (isinstance(place, Operand) and EVERY[place.kind] in declared)


def start(machine, line, seed, kept=None):
    """Small numbers everywhere. With `kept`, all else has other values."""
    chance = random.Random(seed)

    def either(place, usual, other):
        return usual if kept is None or covers(kept, place) else other

    registers = {name: Decimal(chance.randint(1, 3)) for name in (STACK if machine.behaviour else "XT")}
    if seed == DATES and machine.behaviour:
        registers |= {"X": Decimal("6.012010"), "Y": Decimal("1.052001")}
    sums = machine.behaviour.sums if machine.behaviour else ()
    bias = dict(zip(sums, (1, 0, 90, 0, 90, 0), strict=False))  # so that real data could have these sums
    for address in (
        *range(min(machine.memory.registers, 28 if machine.has_integers else 30)),
        *machine.named_registers,
    ):
        value = Decimal(chance.randint(1, 2 if seed else 7) + (0 if seed else bias.get(address, 0)))
        registers[address] = either(Operand(Kind.REGISTER, address), value, value + 1)
    if "RAN#" in registers:
        registers["RAN#"] /= 10
    flags = {flag: either(Operand(Kind.FLAG, flag), seed % 2 == 0, seed % 2 == 1) for flag in range(machine.flags)}
    switches = either(Use.SWITCHES, frozenset(), frozenset(machine.switches) - {"COMMA", "USER"})
    modes = Modes("FIX", either(Use.DISPLAY, 2, 0), either(Use.ANGLE, "DEG", "GRAD"), flags, switches)
    lines = [line, *[Instruction(OPS["R/S"])] * 2]
    if line.operand and line.operand.kind in (Kind.LABEL, Kind.GLOBAL) and not line.operand.indirect:
        lines += [Instruction(OPS["LBL"], line.operand), Instruction(OPS["RTN"])]
    matrix = Matrix(2, 2, tuple(map(Decimal, "1235")), (0,) * 4)
    matrices = dict.fromkeys("ABCDE", matrix) if Use.MATRIX_INDEXES in machine.groups else {}
    return Image(Program(machine.name, tuple(lines)), registers, modes, matrices=matrices, line=1)


def run(machine, image):
    """The places before and after, and all else that the op leaves."""
    engine = engine_for(machine)
    engine.load(image)
    with suppress(rpnkit.Error):  # it has no clock
        engine.fix_clock(datetime(2001, 2, 3))
    before, engine.state.running = places(engine.image(), machine), True
    with suppress(rpnkit.Error):  # it needs hardware that we lack
        engine.run(40)
    end = engine.image()
    return before, places(end, machine), ([end.registers.get(name) for name in STACK], end.line, end.matrices)


def undeclared(machine, line, seed):
    reads, writes = machine.reads(line), machine.writes(line)
    if (behaviour := machine.behaviour) and behaviour.overflow_flag:
        writes.add(Operand(Kind.FLAG, behaviour.overflow_flag))
    if not behaviour and line.op.name == "EEX":
        writes.add(Use.DISPLAY)  # the TI-59's EE key also turns the exponent display on
    before, after, result = run(machine, start(machine, line, seed))
    other_before, other_after, other_result = run(machine, start(machine, line, seed, reads))
    if result != other_result:
        yield "its result depends on something else"
    for place in after.keys() & before.keys():
        if (before[place], other_before[place]) != (after[place], other_after.get(place)):
            if not covers(writes, place):
                yield f"writes {place}"
            elif after[place] != other_after.get(place) and isinstance(place, Operand):  # a mode may be set in part
                yield f"what it writes to {place} depends on something else"


@pytest.mark.parametrize("name", NAMES)
def test_an_op_touches_only_what_it_declares(name):
    machine = machine_named(name)
    # A change of base leaves the registers' bits alone, but they then stand for other numbers.
    lines = [line for line in instructions_of(machine) if line.op.notation not in BASES]
    assert len(lines) > 60
    faults = {
        (machine.code.spell(line), why) for line in lines for seed in SEEDS for why in undeclared(machine, line, seed)
    }
    assert sorted(faults) == []


@pytest.mark.parametrize(("op", "fault"), [("MEAN", "its result depends on"), ("SIGMA+", "writes")])
def test_a_missing_declaration_is_noticed(op, fault, monkeypatch):
    machine = machine_named("hp25")
    line = machine.code.parse(op)
    monkeypatch.setattr(type(machine), "_resolve", lambda *_: set())
    assert any(why.startswith(fault) for why in undeclared(machine, line, 0))


@pytest.mark.parametrize(
    "misspell",
    [
        lambda: OPS["SQTR"],
        lambda: OPS.names("SQRT", "SQTR"),
        lambda: OPS.keyed({"SQTR": print}),
        lambda: KeycodeTable([["SQTR", "SQRT", "11", "CA"]], EntryRules()),
    ],
)
def test_a_misspelt_op_fails_wherever_a_machine_names_it_on_import(misspell):
    with pytest.raises(KeyError, match="there is no op called 'SQTR'"):
        misspell()
