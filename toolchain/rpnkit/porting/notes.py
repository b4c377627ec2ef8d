"""Gives the compiled lines the original's names, comments and modes, and writes the instructions for use."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from decimal import Decimal

from rpnkit.codegen.context import behaviour_of, has
from rpnkit.codegen.output import Output
from rpnkit.codegen.storage import DIGITS
from rpnkit.codegen.virtual import is_virtual, neutral_flag, register_of
from rpnkit.ops import OPS, STACK, Kind, Shape
from rpnkit.porting.job import Job
from rpnkit.porting.keys.keymap import Keymap
from rpnkit.porting.results import LEVEL_NAMES
from rpnkit.program import Address, Instruction, Modes, Name, Operand, Program


def as_program(job: Job, output: Output) -> Program:
    original, modes = job.image.program, _modes(job, output)
    if floating := job.target.part("floating"):
        modes = floating.declared(modes)
    return Program(
        job.target.name,
        tuple(_commented(job, output)),
        original.title,
        original.description,
        tuple(_names(job, output)),
        registers=original.registers if job.same_machine else _registers(job, output),
        modes=original.modes if job.same_machine else modes,
        closing=original.closing,
    )


def what_is_kept(job: Job, output: Output, shown: Mapping[int, str]) -> Iterator[str]:
    if job.keeps_all:
        return
    names = dict(LEVEL_NAMES)
    if output.inputs:
        names |= {slot: f"{names[slot]} (in R{output.registers[slot.upper()]:02})" for slot in "ztl"}
    further = [
        f"{', '.join(names[slot] for slot in levels[1:])} at {job.place(line)}"
        for line, levels in sorted(shown.items())
        if levels != "x"
    ]
    if len(further) > 1 and len(set(shown.values())) == 1:
        further = [further[0].partition(" at ")[0]]
    also = "".join(f"; also {each}" for each in further)
    yield f"It keeps X, the pauses and the registers{also}. The rest of the stack may differ."
    if scratch := sorted(_register(address, job, ours=True) for address in job.options.scratch):
        yield f"To make room, it does not keep {', '.join(scratch)}, which the original only works in."


def instructions_for_use(keymap: Keymap, entries: Iterable[Operand]) -> Iterator[str]:
    """The keys and registers that have changed."""
    job, output = keymap.job, keymap.output
    changes = [
        f"{' '.join(before)} is now {' '.join(now)}" for before, now in map(keymap.change_at, entries) if before != now
    ]
    if changes:
        yield f"Keys: {'; '.join(changes)}."
    moved = [
        f"{_register(address, job, ours=True)} is now {_register(output.registers[address], job, ours=False)}"
        for address in output.storage.registers
        if output.registers.get(address, address) != address and _is_the_originals(address, job)
    ]
    held = {} if job.same_machine else _registers(job, output)
    stores = [
        f"{value!s} in {_register(at, job, ours=False)}" for at, value in held.items() if value and at not in STACK
    ]
    if set_up := [*keys_to_set_up(job, output), *stores]:
        yield f"Set up with {', '.join(set_up)}."
    if output.storage.constants:
        yield "To make room, some of its numbers are in registers. Store them again if you clear or change those."
    if moved:
        yield f"Registers: {'; '.join(moved)}."


def keys_to_set_up(job: Job, output: Output) -> list[str]:
    """The keys that set the port's modes, on a calculator into which it is keyed by hand."""
    if job.same_machine:
        return []
    modes = _modes(job, output)
    keys = [Instruction(OPS[modes.angle])] if modes.angle else []
    keys += [Instruction(OPS["SF"], Operand(Kind.FLAG, flag)) for flag in modes.flags]
    return [*_spelt(keys, job), *keys_for_format(job, output)]


def keys_for_format(job: Job, output: Output) -> list[str]:
    if job.same_machine or not (modes := _modes(job, output)).notation:
        return []
    notation, digits = OPS[modes.notation], Operand(Kind.DIGITS, modes.digits or 0)
    return _spelt([Instruction(notation, digits)], job) or _spelt(
        [Instruction(notation), Instruction(OPS["DSP"], digits)], job
    )


def _spelt(keys: list[Instruction], job: Job) -> list[str]:
    return [job.target.code.spell(key) for key in keys if job.target.code.has(key)]


def cautions(job: Job, output: Output) -> Iterator[str]:
    yield from dict.fromkeys(rule.note for rule in output.rules if rule.note)
    if job.same_machine:
        return
    if not job.target.behaviour and any(line.op.name in ("SCI", "ENG") for line in job.instructions):
        yield "SCI and ENG have become the floating display"
    if behaviour_of(job.source).negative_index and output.has_computed_jump:
        yield "a computed jump reaches labels only: a negative index, which named a line, gives an error"
    if lost := sorted(int(address) for address in output.storage.reachable - output.registers.keys()):
        yield f"an index of {lost[0]} or more finds no register beside the program"


def _register(address: Address, job: Job, ours: bool) -> str:
    spelt = (job.source if ours else job.target).spell_register(address)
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


def _names(job: Job, output: Output) -> Iterator[Name]:
    places = _places(job, output)
    for name in job.image.program.names:
        kind, value, _ = name.operand
        if job.same_machine and kind in (Kind.REGISTER, Kind.FLAG):
            yield name
        elif kind is Kind.REGISTER and value in output.registers:
            yield name._replace(operand=Operand(kind, output.registers[value]))
        elif kind is Kind.FLAG and (flag := _flag(int(value), job, output)):
            yield name._replace(operand=flag)
        elif name.operand in places:
            yield name._replace(operand=places[name.operand])
    used = {register_of(line.operand) for line in output.instructions}
    own = {place: address for address, place in output.registers.items() if not _is_the_originals(address, job)}
    for place, address in own.items():
        if place in used and not job.same_machine:
            yield Name(
                Operand(Kind.REGISTER, place), "", "scratch" if is_virtual(address) else f"the port's own: {address}"
            )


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


def _flag(number: int, job: Job, output: Output) -> Operand | None:
    place = output.storage.flags.get(neutral_flag(job.source, number))
    if place and place.kind is Kind.REGISTER:
        address = output.registers.get(str(place.value))
        return None if address is None else Operand(Kind.REGISTER, address)
    return place


def _registers(job: Job, output: Output) -> dict[Address, Decimal | bytes]:
    values: dict[Address, Decimal | bytes] = {}
    for address, value in job.image.registers.items():
        place = output.registers.get(address, address if address in STACK else None)
        if isinstance(value, bytes):
            raise job.refusal(f"register {job.source.spell_register(address)} holds something other than a number")
        if place is not None and (value or address in job.image.program.registers):
            values[place] = value
    for number, on in job.image.modes.flags.items():
        if on and (flag := _flag(number, job, output)) and flag.kind is Kind.REGISTER:
            values[int(flag.value) if flag.value != "I" else "I"] = Decimal(1)
    if DIGITS in output.registers:
        values[output.registers[DIGITS]] = Decimal(job.starting_modes.digits or 0)
    return values | {output.registers[at]: value for at, value in output.storage.constants.items()}


def _modes(job: Job, output: Output) -> Modes:
    """The original's modes, where the target starts with others."""
    modes, target = job.starting_modes, job.target
    flags = {
        int(flag.value): True
        for number, on in modes.flags.items()
        if on and (flag := _flag(number, job, output)) and flag.kind is Kind.FLAG
    }
    is_fixed = modes.notation == "FIX"
    usual = is_fixed and modes.digits == target.behaviour.digits if target.behaviour else not is_fixed
    usual = usual and not target.part("floating")  # which starts with integers
    keyed = any(place.value in target.label_keys for place in output.entries.values())
    wanted = modes.switches - {"USER"} | ({"USER"} if keyed and has(target, OPS["END"]) else set())
    angle = modes.angle if not target.behaviour or has(target, OPS["RAD"]) else None
    notation, digits = (None, None) if usual else (modes.notation, modes.digits)
    return output.modes.over(Modes(notation, digits, angle, flags, frozenset(wanted & {*target.switches})))
