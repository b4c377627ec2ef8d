"""Gives the compiled lines the original's names, comments and modes, and writes the instructions for use."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal

from rpnkit.codegen.context import behaviour_of, has
from rpnkit.codegen.output import Output
from rpnkit.codegen.storage import DIGITS
from rpnkit.codegen.virtual import is_virtual, register_of
from rpnkit.ops import OPS, STACK, Kind, Shape
from rpnkit.porting.job import Job
from rpnkit.porting.keys.keymap import Keymap
from rpnkit.porting.results import LEVEL_NAMES, Kept
from rpnkit.program import Address, Instruction, Modes, Name, Operand, Program
from rpnkit.target.machine import Machine


def as_program(keymap: Keymap) -> Program:
    job, output = keymap.job, keymap.output
    original, modes = job.image.program, _modes(keymap)
    if floating := job.target.part("floating"):
        modes = floating.declared(modes)
    return Program(
        job.target.name,
        tuple(_commented(job, output)),
        original.title,
        original.description,
        tuple(_names(keymap)),
        registers=original.registers if job.same_machine else _registers(keymap),
        modes=original.modes if job.same_machine else modes,
        closing=original.closing,
    )


def instructions_for_use(keymap: Keymap, kept: Kept, entries: Iterable[Operand]) -> Iterator[str]:
    job, output = keymap.job, keymap.output
    if not job.keeps_all:
        yield from _what_is_kept(job, output, kept)
    changes = (each for each in map(keymap.change_at, entries) if each[0] != each[1])
    yield from _sentence("Keys: {}.", (f"{' '.join(before)} is now {' '.join(now)}" for before, now in changes))
    if not job.same_machine:
        yield from _changes_in_memory(keymap)
    yield from keymap.manual()


def _what_is_kept(job: Job, output: Output, kept: Kept) -> Iterator[str]:
    if not job.source.behaviour:
        yield "It keeps the display, the pauses and the registers."
        return
    names = dict(LEVEL_NAMES)
    if output.inputs:
        names |= {slot: f"{names[slot]} (in R{output.registers[slot.upper()]:02})" for slot in "ztl"}
    further = [
        f"{', '.join(names[slot] for slot in levels[1:])} at {job.place(line)}"
        for line, levels in sorted(kept.levels.items())
        if levels != "x"
    ]
    if len(further) > 1 and len(set(kept.levels.values())) == 1:
        further = [further[0].partition(" at ")[0]]
    also = "".join(f"; also {each}" for each in further)
    yield f"It keeps X, the pauses and the registers{also}. The rest of the stack may differ."
    for registers, words in (
        (job.options.scratch, "To make room, it does not keep {}, which the original only works in."),
        (kept.sampled, "It calls the function at other points than the original, so it does not keep {}."),
    ):
        yield from _sentence(words, sorted(_register(at, job.source) for at in registers), ", ")


def _changes_in_memory(keymap: Keymap) -> Iterator[str]:
    job, output, source, target = keymap.job, keymap.output, keymap.job.source, keymap.job.target
    held = _registers(keymap).items()
    stores = (f"{value!s} in {_register(at, target)}" for at, value in held if value and at not in STACK)
    yield from _sentence("Set up with {}.", (*keys_to_set_up(keymap), *stores), ", ")
    if output.storage.constants:
        yield "To make room, some of its numbers are in registers. Store them again if you clear or change those."
    places = ((at, output.registers.get(at, at)) for at in output.storage.registers if _is_the_originals(at, job))
    moved = (f"{_register(at, source)} is now {_register(place, target)}" for at, place in places if place != at)
    yield from _sentence("Registers: {}.", moved)
    yield from _sentence("Flags: {}.", _moved_flags(keymap))
    told = {"t", *(flag.value for flag in output.storage.flags.values())}
    own = [place for place, held in _own_registers(job, output).items() if held not in told]
    own.sort(key=lambda at: (isinstance(at, str), at))
    yield from _sentence("It needs {} for itself.", (_register(at, target) for at in own), ", ")
    if output.storage.statistics and source.behaviour and not keymap.shares_sums():
        yield f"It keeps its own sums for statistics. The {target.title}'s Σ+ key does not add to them."


def _moved_flags(keymap: Keymap) -> Iterator[str]:
    for number in (each for each in keymap.output.storage.flags if isinstance(each, int)):
        place = keymap.flag(number)
        if place and place.kind is Kind.REGISTER:
            yield f"flag {number} is now {_register(register_of(place) or 0, keymap.job.target)}, which is 1 for set"
        elif place and place.value != number:
            yield f"flag {number} is now flag {place.value!s}"


def _sentence(words: str, items: Iterable[str], separator: str = "; ") -> list[str]:
    """The words with the items in place of {}; nothing if there are none."""
    listed = separator.join(items)
    return [words.format(listed)] * bool(listed)


def keys_to_set_up(keymap: Keymap) -> list[str]:
    """The keys that set the port's modes, on a calculator into which it is keyed by hand."""
    modes = _modes(keymap)
    keys = [Instruction(OPS[modes.angle])] if modes.angle else []
    keys += [Instruction(OPS["SF"], Operand(Kind.FLAG, flag)) for flag in modes.flags]
    if (first := keymap.output.sums_at) is not None:
        keys.append(Instruction(OPS["SREG"], Operand(Kind.REGISTER, first)))
    return [*_spelt(keys, keymap.job), *keys_for_format(keymap)]


def keys_for_format(keymap: Keymap) -> list[str]:
    if not (modes := _modes(keymap)).notation:
        return []
    notation, digits = OPS[modes.notation], Operand(Kind.DIGITS, modes.digits or 0)
    together, apart = [Instruction(notation, digits)], [Instruction(notation), Instruction(OPS["DSP"], digits)]
    return _spelt(together, keymap.job) or _spelt(apart, keymap.job)


def _spelt(keys: list[Instruction], job: Job) -> list[str]:
    """Those of the keys that the target has. A program that stays on its machine needs none."""
    return [job.target.code.spell(key) for key in keys if job.target.code.has(key) and not job.same_machine]


def cautions(job: Job, output: Output) -> Iterator[str]:
    yield from dict.fromkeys(rule.note for rule in output.rules if rule.note)
    if job.same_machine:
        return
    if not job.target.behaviour and any(line.op.name in ("SCI", "ENG") for line in job.instructions):
        yield "SCI and ENG have become the floating display"
    if output.has_computed_jump and behaviour_of(job.source).negative_index:
        yield "a computed jump reaches labels only: a negative index, which named a line, gives an error"
    if lost := sorted(int(address) for address in output.storage.reachable - output.registers.keys()):
        yield f"an index of {lost[0]} or more finds no register beside the program"


def _register(address: Address, machine: Machine) -> str:
    spelt = machine.spell_register(address)
    return f"R{spelt}" if spelt[0] in ".0123456789" else spelt


def _is_the_originals(address: Address, job: Job) -> bool:
    return isinstance(address, int) or address in job.source.named_registers


def _commented(job: Job, output: Output) -> Iterator[Instruction]:
    """The port's lines with the original's comments. The comment of a removed line goes to the nearest line."""
    first = {origin: at for at, origin in reversed(list(enumerate(output.origins))) if origin}
    last = {origin: at for at, origin in enumerate(output.origins) if origin}
    headings: dict[int, tuple[str, ...]] = {}
    comments: dict[int, list[str]] = {}
    for line, instruction in enumerate(job.instructions, 1):
        later = first.get(min((origin for origin in first if origin >= line), default=0), len(output.origins) - 1)
        while later > 0 and output.instructions[later - 1].op.shape is Shape.LABEL:
            later -= 1
        headings[later] = headings.get(later, ()) + instruction.heading
        if instruction.comment:
            earlier = last.get(max((origin for origin in last if origin < line), default=0), 0)
            at = later if instruction.op.shape is Shape.LABEL else first.get(line, earlier)
            if instruction.op.shape is Shape.JUMP and output.origins[at + 1 : at + 2] == (0,):
                at += 1
            comments.setdefault(at, []).append(instruction.comment)
    for at, instruction in enumerate(output.instructions):
        yield replace(instruction, comment="; ".join(comments.get(at, ())), heading=headings.get(at, ()))


def _names(keymap: Keymap) -> Iterator[Name]:
    job, output = keymap.job, keymap.output
    places = _places(job, output)
    for name in job.image.program.names:
        kind, value, _ = name.operand
        if job.same_machine and kind in (Kind.REGISTER, Kind.FLAG):
            yield name
        elif kind is Kind.REGISTER and value in output.registers:
            yield name._replace(operand=Operand(kind, output.registers[value]))
        elif kind is Kind.FLAG and (flag := keymap.flag(int(value))):
            yield name._replace(operand=flag)
        elif name.operand in places:
            yield name._replace(operand=places[name.operand])
    for place, address in _own_registers(job, output).items():
        comment = "scratch" if is_virtual(address) else f"the port's own: {address}"
        yield Name(Operand(Kind.REGISTER, place), "", comment)


def _own_registers(job: Job, output: Output) -> dict[Address, Address]:
    """The target's registers that the port uses and that are none of the original's, with what each holds."""
    used = set() if job.same_machine else {register_of(line.operand) for line in output.instructions}
    return {place: at for at, place in output.registers.items() if place in used and not _is_the_originals(at, job)}


def _places(job: Job, output: Output) -> dict[Operand, Operand]:
    """The target's label or line for each of the original's that still has one."""
    numbered = list(job.target.numbered(output.instructions))
    goals = {line.operand for line in output.instructions}
    starts: dict[int, Operand] = {}
    for at, (number, _) in reversed(list(enumerate(numbered))):
        before = output.instructions[at - 1]
        place = before.operand if at and before.op.shape is Shape.LABEL else Operand(Kind.LINE, number)
        if place and place in goals:
            starts[output.origins[at]] = place
    places = {}
    for line, instruction in enumerate(job.instructions, 1):
        is_label = instruction.op.shape is Shape.LABEL
        if (start := starts.get(line + is_label)) and (is_label or not job.source.labels):
            places[instruction.operand if is_label and instruction.operand else Operand(Kind.LINE, line)] = start
    counts = [line.operand for line in output.instructions if line.op.shape is Shape.LABEL]
    return {ours: theirs for ours, theirs in places.items() if counts.count(theirs) < 2} | output.entries


def _registers(keymap: Keymap) -> dict[Address, Decimal | bytes]:
    job, output = keymap.job, keymap.output
    values: dict[Address, Decimal | bytes] = {}
    for address, value in job.image.registers.items():
        place = output.registers.get(address, address if address in STACK else None)
        if isinstance(value, bytes):
            raise job.refusal(f"register {job.source.spell_register(address)} holds something other than a number")
        if place is not None and (value or address in job.image.program.registers):
            values[place] = value
    for number, on in job.image.modes.flags.items():
        if on and (flag := keymap.flag(number)) and flag.kind is Kind.REGISTER:
            values[register_of(flag) or 0] = Decimal(1)
    if DIGITS in output.registers:
        values[output.registers[DIGITS]] = Decimal(job.starting_modes.digits or 0)
    return values | {output.registers[at]: value for at, value in output.storage.constants.items()}


def _modes(keymap: Keymap) -> Modes:
    """The original's modes, where the target starts with others."""
    output, modes, target = keymap.output, keymap.job.starting_modes, keymap.job.target
    flags = {
        int(flag.value): True
        for number, on in modes.flags.items()
        if on and (flag := keymap.flag(number)) and flag.kind is Kind.FLAG
    }
    is_fixed = modes.notation == "FIX"
    usual = is_fixed and modes.digits == target.behaviour.digits if target.behaviour else not is_fixed
    usual = usual and not target.part("floating")  # which starts with integers
    keyed = any(place.value in target.label_keys for place in output.entries.values())
    wanted = modes.switches - {"USER"} | ({"USER"} if keyed and has(target, OPS["END"]) else set())
    angle = modes.angle if not target.behaviour or has(target, OPS["RAD"]) else None
    notation, digits = (None, None) if usual else (modes.notation, modes.digits)
    return output.modes.over(Modes(notation, digits, angle, flags, frozenset(wanted & {*target.switches})))
