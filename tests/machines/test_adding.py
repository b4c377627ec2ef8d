"""A machine is one folder and one row. Here a copy of the package gains an "HP-68", which is the HP-67 again."""

import os
import shutil
import subprocess
import sys

from support import ROOT

CHECKS = """
import rpnkit
from rpnkit.cli import rpnrun
from rpnkit.machines import machine_named
from rpnkit.engine.keycode_keypad import keypad_for
from rpnkit.run.runner import Runner

assert machine_named("68").title == "HP-68"
program = rpnkit.assemble("LBL A\\nX^2\\nSTO 3\\nP<>S\\nRCL 3\\n+\\nRTN\\n", "hp68")
assert rpnkit.write(program, "hex") == rpnkit.write(program._replace(machine="hp67"), "hex")

for there_and_back in (program, rpnkit.port(rpnkit.port(program, "hp41").program, "hp68").program):
    calculator = rpnkit.Calculator("hp68")
    calculator.load(there_and_back)
    calculator.press("7 A")
    assert calculator.display.strip() == "49.00"

with open("memory.dat", "wb") as file:
    file.write(rpnkit.write(program, "x11-calc"))
assert rpnkit.read("memory.dat", "hp68").program.instructions == program.instructions

assert not rpnrun.main(["memory.dat", "-m", "hp68", "-k", "7 A", "--save", "state.json"])
assert not rpnrun.main(["state.json", "-k", "P<>S RCL 3 +"])

keypad = keypad_for(Runner(machine_named("hp68")).engine)
assert [keypad.press(key) for key in ("g", "9")] == [[], [program.instructions[1]]]
"""


def test_a_copied_folder_and_one_row_make_a_whole_machine(tmp_path):
    machines = shutil.copytree(ROOT / "toolchain/rpnkit", tmp_path / "rpnkit") / "machines"
    folder = shutil.copytree(machines / "hp67", machines / "hp68", ignore=shutil.ignore_patterns("__pycache__"))
    for path in folder.glob("*.py"):
        replace(path, {"machines.hp67": "machines.hp68", "HP-67": "HP-68"})
    replace(machines / "__init__.py", {"ROWS = (": 'ROWS = (MachineRow("hp68"),'})

    ran = subprocess.run(
        [sys.executable, "-c", CHECKS],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert ran.stdout.split() == ["49.00", "98.00"], ran.stderr
    assert ran.returncode == 0, ran.stderr


def replace(path, changes):
    text = path.read_text("utf-8")
    for old, new in changes.items():
        text = text.replace(old, new)
    path.write_text(text, "utf-8")
