"""Press random keys on rpnkit's keypads and on the original firmware, and count the runs in which they differ.

    python bench/keys.py SEED RUNS [MACHINE ...]            RUNS of each mix
    python bench/keys.py --record SEED RUNS > tests/web/recorded_keys.tsv

It needs the reference material ($RPNKIT_SHARED), with its processor models, and $FIRMWARE.
"""

import os
import random
import sys
from contextlib import suppress
from importlib import import_module

import rpnkit
from rpnkit.engine.keycode_keypad import keypad_for
from rpnkit.machines import NAMES, machine_named
from rpnkit.run.history import Snapshot
from rpnkit.run.runner import Runner

sys.path.insert(0, os.path.join(os.environ["RPNKIT_SHARED"], "oracle"))

MOST_CYCLES = {"ti59": 1_500_000}  # of the firmware for one key, before a run counts as endless
SHIFTS = {"f", "g", "h", "SHIFT", "2nd", "INV"}
FLOW = {"SST", "BST", "GTO", "GSB", "XEQ", "SBR", "R/S", "RST", "BSP", "CLX"}
WEIGHTS = {
    "even": lambda key: 1,
    "digits": lambda key: 4 if key.isdigit() else 3 if key in SHIFTS else 1,
    "flow": lambda key: 4 if key in FLOW | SHIFTS else 3 if key in ("0", "1", ".") else 1,
}
# Stretches of random keys. Program mode is switched between each two.
MIXES = {
    "short": [("even", 12)],
    "long": [("even", 60)],
    "digits": [("digits", 30)],
    "flow": [("flow", 40)],
    "program": [("even", 0), ("even", 25), ("flow", 15)],
    "edit": [("digits", 5), ("flow", 25), ("flow", 10), ("flow", 10)],
}


class Firmware:
    def __init__(self, keypad):
        self.name = name = keypad.machine.name
        self.keypad, self.calculator = keypad, import_module("ask").calculator(name)
        self.calculator.limit = self.calculator.cycle_cap = MOST_CYCLES.get(name, 400_000)

    def tap(self, key):
        calculator = self.calculator
        if self.name == "ti59":
            row = next(at for at, keys in enumerate(self.keypad.rows) if key in keys)
            calculator._hit(10 * row + self.keypad.rows[row].index(key) + 11)
        elif key not in self.keypad.keys:
            calculator.switch(not calculator.m.prgm)
        else:
            calculator.tap(calculator.KEYS[key] if hasattr(calculator, "KEYS") else key)
        return fold(calculator.display)


def fold(text):
    return " ".join(text.split())


def draw(keypad, mix, chance):
    keys = [key for key in dict.fromkeys((*keypad.keys, "PRGM")) if keypad.takes(key) and key != "ON"]
    stretches = (chance.choices(keys, [*map(WEIGHTS[weights], keys)], k=count) for weights, count in MIXES[mix])
    switch = keypad.keys_to(keypad.shortcuts["p"])
    return [key for stretch in stretches for key in (*switch, *stretch)][len(switch) :]


def displays(firmware, keys):
    """The display after each key, until one starts a run that does not end."""
    shown = []
    with suppress(RuntimeError, TimeoutError):
        for key in keys:
            shown.append(firmware.tap(key))
    return shown


def agrees(runner, keypad, firmware, keys):
    """In every display, and in the stack at the end if the calculator is then at rest in run mode."""
    engine, shown = runner.engine, displays(firmware, keys)
    for key, display in zip(keys, shown, strict=False):
        try:
            for instruction in keypad.press(key):
                runner.key_in(instruction)
                runner.finish()
        except rpnkit.Error:
            engine.halt()
        if fold(keypad.prompt or engine.display) != display:
            return False
    if len(shown) < len(keys) or keypad.pending or keypad.prompt or engine.programming or engine.error:
        return True
    names = (name for name in engine.stack_names if not name.startswith("IM"))
    return all(firmware.calculator.peek(name) == engine.peek(name) for name in names)


def measure(name, seed, runs):
    runner = Runner(machine_named(name), 20_000)
    keypad, fresh, misses = keypad_for(runner.engine), Snapshot.of(runner), dict.fromkeys(MIXES, 0)
    for mix in MIXES:
        for run in range(runs):
            fresh.restore(runner)
            keypad.cancel()
            keys = draw(keypad, mix, random.Random(f"{name} {mix} {seed} {run}"))
            misses[mix] += not agrees(runner, keypad, Firmware(keypad), keys)
    print(f"{name:6} {sum(misses.values()) / runs / len(MIXES):6.2%} of {runs * len(MIXES)} runs", misses, flush=True)


def record(name, seed, runs):
    """A row has the machine, and then by turns five keys and the display after them."""
    keypad = keypad_for(Runner(machine_named(name)).engine)
    for mix in MIXES:
        for run in range(runs):
            keys = draw(keypad, mix, random.Random(f"{name} {mix} {seed} {run}"))
            shown = displays(Firmware(keypad), keys)
            print(
                name,
                *(f"{' '.join(keys[at - 5 : at])}\t{shown[at - 1]}" for at in range(5, len(shown) + 1, 5)),
                sep="\t",
            )


if __name__ == "__main__":
    job = record if sys.argv[1] == "--record" else measure
    seed, runs, *names = sys.argv[1 + (job is record) :]
    for name in names or NAMES:
        job(name, seed, int(runs))
