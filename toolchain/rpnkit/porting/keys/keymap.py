"""Translates single keys of the original into keys for the port."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile

from rpnkit.codegen import lift
from rpnkit.codegen.context import behaviour_of, has
from rpnkit.codegen.graph import Node
from rpnkit.codegen.legalise import names_in_recipes, rules_for
from rpnkit.codegen.output import Output
from rpnkit.codegen.recipes import steps_of
from rpnkit.codegen.storage import bank_pairs, cleared
from rpnkit.codegen.virtual import ENTRY_FLAG, neutral_flag, register_of
from rpnkit.diagnostics import Error, failure
from rpnkit.machines import machine_named
from rpnkit.ops import OPS, PLACES, STACK, Kind, Op, Shape, Use
from rpnkit.porting.guards import has_guarded_stops
from rpnkit.porting.job import Job, in_decimal
from rpnkit.program import Address, Instruction, Operand
from rpnkit.run.keys import unknown_key
from rpnkit.target.keys import keystrokes

ENABLE_LIFT = ["X<>Y", "X<>Y"]
_TO_THE_TOP = ("RTN", "CLPRGM")


class NoSuchKeys(Error):
    """No keys make the port do what the original does here."""


@dataclass(frozen=True)
class Keymap:
    job: Job
    output: Output

    def translate(self, items: Sequence[str]) -> list[str]:
        """The port's keys for these items, without any correction for stack lift."""
        translated, state = [], lift.LiftState()
        for count, item in enumerate(items):
            keys = self.keys_of(item)
            if self.after_a_number and not _edits_a_number(keys):
                translated += self.keys_to_end(items[:count])
            translated += [item] if is_number(keys) else self.instruction(keys[0], item, state.armed)
            state = lift.after(state, keys[-1].op, keys[-1].operand, self.job.source)
        return translated

    @cached_property
    def after_a_number(self) -> list[str]:
        """The keys that tell the port that a number was keyed, on a machine that does not notice it."""
        flag, target = self.output.storage.flags.get(ENTRY_FLAG), self.job.target
        by_hand = flag and behaviour_of(target).entry_flag is None
        return [target.code.spell(Instruction(OPS["SF"], flag))] if by_hand else []

    def keys_to_end(self, items: Sequence[str]) -> list[str]:
        """Those keys, if the items end with a number."""
        last = takewhile(_edits_a_number, map(self.keys_of, reversed(items)))
        return self.after_a_number * any(map(is_number, last))

    def manual(self) -> list[str]:
        """What the user has to know about the target's keyboard."""
        numbers = [place for place in self.output.registers.values() if isinstance(place, int)]
        if (size := self.output.modes.size) and self.job.target.code.parse("DIM (i)"):
            return [f"It needs more registers: press {size - 1} DIM (i)."]
        if self.job.same_machine or not numbers or not self.job.target.command("SIZE 001"):
            return []
        return [f"It needs SIZE {max(numbers) + 1:03} or more."]

    def change_at(self, place: Operand) -> tuple[list[str], list[str]]:
        """The keys that start the original at an entry, and those that start the port there."""
        before = self.job.keys_to_start(place)
        return list(before), [key for key in self.translate(["1", *before])[1:] if key not in self.after_a_number]

    def conditions(self) -> Iterator[str]:
        """The assumptions about the user's keys that the verdict has to state."""
        job, lines = self.job, self.output.lifting_stops
        stops = f"the stop at {' or '.join(map(job.place, lines))}"
        if lines and has_guarded_stops(self.output):
            yield f"if you key a single number at {stops}, or else press CLX before your numbers"
        elif lines and job.keeps_all:
            yield f"if you press CLX and key a number at {stops}"
        elif lines:
            yield f"if you key all of the next inputs at {stops}"
        elif self.output.stops_unlifted and not job.target.behaviour:
            yield "if you key a number wherever the original stops after ENTER, CLX or Σ+"
        yield from (f"if you press {key} after each number that you key" for key in self.after_a_number)
        if self.output.prompts:
            yield f"if you key a number at {' and '.join(map(job.place, sorted(self.output.prompts)))}"
        if pushed := sorted(self.output.texts.pushed):
            yield f"if you take no value from the stack after {' or '.join(map(job.place, pushed))} but the one shown"
        digits = [line for line in job.joining_lines if job.instructions[line - 1].op.shape is Shape.DIGIT]
        if digits and not job.same_machine:
            yield f"if {' or '.join(map(job.place, digits))} is not meant to continue a number keyed just before R/S"

    def keys_to_drop_x(self) -> list[str]:
        """The keys to press before R/S, so that the program's first push takes the place of X."""
        return ["RDN"]

    def keys_of(self, item: str) -> tuple[Instruction, ...]:
        return keys_on(self.job.source.name, item)

    def lack(self, item: str, fix: str = "") -> Error:
        return failure(f"the port to the {self.job.target.title} has no keys for {item}", fix=fix)

    def instruction(self, key: Instruction, item: str, armed: bool) -> list[str]:
        job, op, operand = self.job, key.op, key.operand
        if operand and operand.kind in PLACES and not operand.indirect:
            return self._going_to(op, operand, item)
        if job.same_machine:
            return [item]
        if op.shape is Shape.STOP:
            return ["R/S"]
        if op.name in _TO_THE_TOP:
            return [self.to_the_top()]
        if op.name in lift.financial_registers(job.source) and not armed:
            op, operand = OPS["STO"], Operand(Kind.REGISTER, op.name)
        found = self._spelt(op, operand) or self._made_from_others(op, operand)
        if found is not None:
            return found
        if op.shape is Shape.STORE and operand and not operand.indirect and operand.value in self._unused:
            return [*ENABLE_LIFT]  # there is no room for it, and the program would never have read it
        raise self.lack(item)

    def entry(self, place: Operand, item: str) -> Operand:
        if place not in self.output.entries:
            raise self.lack(item, "put those keys in an example, and the port will keep that way in")
        return self.output.entries[place]

    def is_the_top(self, place: Operand) -> bool:
        return place.kind is Kind.LINE and place.value in (0, 1) and place not in self.output.entries

    def to_the_top(self) -> str:
        return "RTN" if self.job.target.labels else "GTO 00"

    def register(self, address: Address) -> Address | None:
        return address if address in STACK else self.output.registers.get(address, self._unused.get(address))

    def flag(self, number: int) -> Operand | None:
        """The target's flag for one of the original's, or the register that stands for it."""
        place = self.output.storage.flags.get(neutral_flag(self.job.source, number))
        return self._moved(place) if place and place.kind is Kind.REGISTER else place

    @cached_property
    def _unused(self) -> dict[Address, Address | None]:
        """Places for the registers that only the user touches: their own if free, or else from the top down."""
        source, target, places = self.job.source, self.job.target, self.output.registers
        count = self.output.modes.size or target.memory.registers_beside(self.output.size(target))
        named = [name for name in target.named_registers if name not in lift.financial_registers(target)]
        free = [at for at in (*range(count), *named) if at not in places.values()]
        unused = [at for at in (*range(source.memory.registers), *source.named_registers) if at not in places]
        others = (at for at in reversed(free) if at not in unused and isinstance(at, int))
        return {
            address: address if address in free else next(others, None)
            for address in unused
            if address not in self.job.options.scratch
        }

    def _going_to(self, op: Op, place: Operand, item: str) -> list[str]:
        job, spell = self.job, self.job.target.code.spell
        if self.is_the_top(place):
            return [item if job.same_machine else self.to_the_top()]
        if op.name == "label key" and job.same_machine:
            return [item]
        goal = self.entry(place, item)
        op = OPS["GSB"] if op.name == "label key" else OPS["GTO"] if op.name == "go to line" else op
        if op.shape is Shape.CALL and not job.target.labels:
            return [spell(Instruction(OPS["GTO"], goal)), "R/S"]
        if not has(job.target, op, goal):
            raise self.lack(item)
        return [spell(Instruction(op, goal))]

    def _spelt(self, op: Op, ours: Operand | None) -> list[str] | None:
        target, operand = self.job.target, ours and self._moved(ours)
        uses_sums = op.uses.includes(Use.SUMS)
        if (ours and not operand) or (uses_sums and not self.shares_sums()):
            return None
        if op.name == "CLREG" and not self._clears_alike():
            return None
        if op.shape is Shape.FLAG and operand and operand.kind is Kind.REGISTER:
            store = target.code.spell(Instruction(OPS["STO"], operand))
            return None if self.job.keeps_all else [*ENABLE_LIFT, str(int(op.flag_state)), store, "RDN"]  # T is lost
        if has(target, op, operand):
            moved = [f"SREG {self.output.sums_at}"] * (uses_sums and self.output.sums_at is not None)
            return [*moved, target.code.spell(Instruction(op, operand))]
        is_command = op.shape is not Shape.OPAQUE or op.name in ("CLREG", "BSP")
        return [op.name] if is_command and not operand and target.command(op.name) else None

    def _moved(self, operand: Operand) -> Operand | None:
        """The operand with the target's register or flag; None if the port has none for it."""
        if (address := register_of(operand)) is None:
            return self.flag(int(operand.value)) if operand.kind is Kind.FLAG else operand
        place = self.register(address)
        is_lost = place is None or (operand.indirect and not self.output.storage.numbered)
        return None if is_lost else operand._replace(value=place or 0)

    def shares_sums(self) -> bool:
        """Whether the target's own keys for statistics work on the sums that the port uses."""
        if self.output.sums_at is not None or not self.job.target.behaviour:
            return self.output.sums_at is not None
        places, theirs = self.output.registers, self.job.target.behaviour.sums
        ours = list(names_in_recipes(self.job).values())[: len(theirs)]
        if not any(at in places for at in ours):
            return not any(at in places.values() for at in theirs)
        return [places.get(at) for at in ours] == list(theirs)

    def _clears_alike(self) -> bool:
        if self.output.storage.constants:
            return False
        places = self.output.registers
        kept = [at for at in self.output.storage.registers if at in places]
        spared = lift.financial_registers(self.job.target)
        ours = {places[at] for at in cleared(kept, self.job.source)}
        return ours == {*cleared((places[at] for at in kept), self.job.target)} - spared

    def _made_from_others(self, op: Op, operand: Operand | None) -> list[str] | None:
        """Keys for an op that the target lacks, by the first rule that needs no test, register or number."""
        if op.name == "DSP":
            return self._spelt(OPS[self.job.starting_modes.notation or "FIX"], operand)
        node, names = Node(op, operand), names_in_recipes(self.job)
        recipes = [rule.recipe for rule in rules_for(node) if rule.exact and not (rule.clobbers or rule.assumes)]
        if op.name == "P<>S":
            pairs = bank_pairs(self.output.storage.registers)
            recipes = [", ".join(f"X<> {a}, X<> {b}, X<> {a}" for a, b in pairs)]
        for recipe in recipes:
            steps = steps_of(recipe)
            parts = [self._spelt(step.op, step.operand(node, names)) for step in steps]
            if all(parts) and not any(step.goal or step.op.shape is Shape.NUMBER for step in steps):
                return [item for part in parts for item in part or ()]
        return None


@lru_cache(maxsize=4096)
def keys_on(machine_name: str, item: str) -> tuple[Instruction, ...]:
    machine = in_decimal(machine_named(machine_name))
    if not (keys := keystrokes(item, machine)):
        raise unknown_key(item, machine)
    return tuple(keys)


def _edits_a_number(keys: Sequence[Instruction]) -> bool:
    return is_number(keys) or keys[0].op.shape is Shape.SIGN or keys[0].op.name == "BSP"


def is_number(keys: Sequence[Instruction]) -> bool:
    return keys[0].op.shape is Shape.DIGIT
