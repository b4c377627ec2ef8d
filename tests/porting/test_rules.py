"""Each rule alone: its recipe must do what the real instruction does on a machine that has it."""

from decimal import Decimal
from random import Random

import pytest

import rpnkit
from porting.programs import HP, STACK, program
from rpnkit.codegen import compile
from rpnkit.codegen.from_program import from_program
from rpnkit.codegen.graph import Node
from rpnkit.codegen.legalise import names_in_recipes
from rpnkit.codegen.recipes import expand, steps_of
from rpnkit.codegen.rules import NO_ERROR, PLAIN_CONTROL, POSITIVE_BASES, RULES, SHORTCUTS, WHOLE_COUNTERS, WHOLE_COUNTS
from rpnkit.codegen.storage import settle_storage
from rpnkit.machines import machine_named
from rpnkit.ops import Kind
from rpnkit.porting.job import Job
from rpnkit.porting.keys.keymap import Keymap
from rpnkit.porting.notes import as_program
from rpnkit.program import Instruction, Operand, as_image

# For patterns that no machine has as they stand: a machine, and lines that mean the same there.
MEANINGS = {
    "put r": ("hp41", "X<> 01, CLX, 7, X<> 01"),
    "nonzero? r": ("hp41", "X<> 01, CF 00, X#0?, SF 00, X<> 01, FS? 00"),
    "count down r": ("hp41", "DSE 01"),
    "positive power": ("hp25", "Y^X"),
    "unsigned polar": ("hp34c", "->P"),
    "SF user-mode": ("hp41", "SF 27"),
    "SF grouping": ("hp41", "SF 29"),
    "CF grouping": ("hp41", "CF 29"),
    "SF blink": ("hp15c", "SF 9"),
    "CF blink": ("hp15c", "CF 9"),
    "TONE": ("hp41", "TONE 5"),
}
VALUES = ["0", "0", "1", "1", "-1", "2", "3", "5", "7", "-3", ".5", "-.25", "2.3015", "-2.00502", "3.005", "12"]
COUNTERS = {
    WHOLE_COUNTERS: ["-2", "0", "1", "2"],
    WHOLE_COUNTS: ["1", "1", "2", "9"],
    PLAIN_CONTROL: ["0", ".005", "4.005", "5.005", "998.999", "3"],
}
FULL_SUMS = ("4", "10", "30", "21", "127", "61")  # of (1,3) (2,4) (3,6) (4,8), near enough


def meaning(pattern):
    if pattern in MEANINGS:
        return program(*MEANINGS[pattern])
    for machine in map(machine_named, HP):
        for value in (1, "I", 2):
            lines = []
            for step in steps_of(pattern):
                operand = step.operand(Node(operand=Operand(step.op.operand or Kind.REGISTER, value)), {})
                number = step.op.name == "number" and machine.code.number(step.word)
                lines += number or [Instruction(step.op, operand)]
            if all(map(machine.code.has, lines)):
                return rpnkit.Program(machine.name, tuple(lines))
    raise AssertionError(f"no machine has {pattern}")


def harness(rule):
    """The instruction, then a stop on each way out; the second pauses first."""
    lines = meaning(rule.pattern)
    ending = "GTO 0, PSE, LBL 0, R/S" if lines.instructions[-1].op.may_skip else "R/S"
    return lines._replace(instructions=lines.instructions + program(lines.machine, ending).instructions), len(
        lines.instructions
    )


def rewritten(rule, original, length, target):
    job = Job.of(as_image(original), machine_named(target))
    graph = from_program(job, [])
    storage = settle_storage(graph.copy(), job)
    first, last = graph.top, max((n for n in graph.nodes() if 0 < n.line <= length), key=lambda node: node.order)
    step = steps_of(rule.pattern)[0]
    first.operand = next((node.operand for node in graph.nodes() if 0 < node.line <= length and node.operand), None)
    first.op = step.op._replace(constant="7") if step.op.name == "put" else step.op
    first.next, first.otherwise = last.next, last.otherwise
    expand(first, rule.recipe, names_in_recipes(job))
    graph.tidy()
    options = job.options._replace(savings=set(), user_registers=(*storage.registers, 1))
    output = compile(graph, job.target, options)
    return as_program(Keymap(job, output)), output.registers, storage, all(each.exact for each in (rule, *output.rules))


def outcome(loaded, state, places, keys):
    calculator = rpnkit.Calculator(loaded.machine, max_steps=5000)
    calculator.load(loaded._replace(registers={places.get(name, name): value for name, value in state.items()}))
    shown = calculator.press(keys)
    if any(word in calculator.display for word in ("Error", "ERROR", "?")):
        return "error"
    return {"pauses": len(shown)} | {name: calculator.peek(str(places.get(name, name))) for name in state}


def candidates(rule, original, length):
    targets = (
        ["ti59"]
        if "unsigned power" in rule.recipe or "count down" in rule.recipe
        else [name for name in HP if name != original.machine]
    )
    for target in sorted(targets, key=lambda name: (name != "hp41", name != "hp15c")):
        try:
            return rewritten(rule, original, length, target)
        except rpnkit.Error:
            continue
    raise AssertionError("no machine takes the recipe")


@pytest.mark.parametrize("rule", [*RULES, *SHORTCUTS], ids=lambda rule: rule.pattern)
def test_a_rule_does_what_the_instruction_does(rule):
    original, length = harness(rule)
    ported, places, storage, exact = candidates(rule, original, length)
    source, random, results = machine_named(original.machine), Random(1), 0
    sums = dict(zip(source.behaviour.sums, map(Decimal, FULL_SUMS), strict=True)) if storage.statistics else {}
    names = [*STACK, *(name for name in places if isinstance(name, int) or name in source.named_registers)]
    for _ in range(40):
        state = {name: sums.get(name, Decimal(random.choice(VALUES))) for name in names}
        if counts := COUNTERS.get(WHOLE_COUNTS if rule.pattern == "count down r" else rule.assumes):
            state |= dict.fromkeys({1, "I"} & {*state}, Decimal(random.choice(counts)))
        state |= {"RAN#": Decimal(random.randrange(10**10)).scaleb(-10)} if "RAN#" in state else {}
        expected = outcome(original, state, {}, ["R/S"])
        found = outcome(ported, state, places, ["STF 6", "R/S"] if ported.machine == "ti59" else ["R/S"])
        if rule.assumes == NO_ERROR and expected == "error":
            continue
        if found == "error" and (
            expected == "error" or rule.note or rule.assumes == POSITIVE_BASES or abs(expected["X"]) > 9e99
        ):
            continue
        assert "error" not in (expected, found), state
        results += 1
        for name in expected.keys() - set(rule.clobbers.upper()):
            margin = (
                Decimal("1e-7") * max(1, abs(expected[name]))
                if not exact or "power" in rule.pattern + rule.recipe
                else 0
            )
            assert abs(found[name] - expected[name]) <= margin, (name, state)
    assert results >= 3
