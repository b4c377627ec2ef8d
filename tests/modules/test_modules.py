"""Printers, modules, libraries and the clock. The expected values are those of the original firmware."""

import json
import os
from datetime import datetime, timedelta
from pathlib import Path

import pytest

import rpnkit
from keying import calculator, program, seen
from recordings import first_difference
from rpnkit import api
from rpnkit.api import resume
from rpnkit.cli import rpnasm, rpnrun
from rpnkit.engine import jit
from rpnkit.files import File
from rpnkit.formats.modules import read_module
from rpnkit.machines import machine_named
from rpnkit.run.runner import Runner
from rpnkit.run.saved.document import checksum, write_state
from support import SHARED, needs_shared

HERE = Path(__file__).parent
FRIDAY = datetime(2024, 3, 15, 13, 30, 45, 120_000)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The modules of the recordings, built by rpnasm."""
    folder, files = tmp_path_factory.mktemp("modules"), HERE / "files"
    for source, name, number in (("tools", "tools.mod", 21), ("extra", "extra.rom", 12), ("extra", "clash.rom", 21)):
        assert not rpnasm.main([str(files / f"{source}.hp41.rpn"), "-o", str(folder / name), f"--xrom={number}"])
    locked = (files / "locked.hex").read_text()
    (folder / "locked.hex").write_text(locked)
    (folder / "open.hex").write_text(locked[:2] + "00" + locked[4:])
    assert not rpnasm.main([str(folder / "open.hex"), "-f", "library", "-o", str(folder / "workshop.txt")])
    return folder


@pytest.fixture(autouse=True)
def in_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


@pytest.fixture
def command(capsys):
    def run(main, *arguments):
        status = main.main(arguments)
        return (status, *capsys.readouterr())

    return run


def misses(path, locate=str):
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    assert cases
    found = ((case["id"], first_difference(case, modules=list(map(locate, case["modules"])))) for case in cases)
    return [f"{name}: {why}" for name, why in found if why]


def test_a_sample_of_the_recordings_matches():
    assert misses(HERE / "cases.jsonl") == []


@needs_shared
@pytest.mark.parametrize("group", ["hp41/cases/modules", "hp41/cases/printer", "ti59/cases/workshop"])
def test_all_recordings_match(group):
    assert misses(SHARED / f"modules/{group}.jsonl") == []


@needs_shared
def test_the_master_library_matches():
    if not (library := Path(os.environ.get("FIRMWARE", "")) / "MasterLibrary.hex").is_file():
        pytest.skip("FIRMWARE names no folder with the Master Library")
    assert misses(SHARED / "modules/ti59/cases/master.jsonl", lambda name: library) == []


@pytest.mark.parametrize(
    ("lines", "keys", "wanted"),
    [
        ("PGM 01;A;+;1;=;R/S", "3;SST;SST;SST", "display=10.; PC=3"),
        ("NOP", "PGM 02;E;R/S", "display=517."),  # it runs on into program 03, whose labels count after a return
        ("NOP", "PGM 03;D", "display=0. ?; PC=0"),  # main memory lacks the label
        ("LBL A;PGM 01;A;R/S", "3;STF 9;A", "display=10."),
    ],
)
def test_corners_of_a_library(lines, keys, wanted):
    assert seen(calculator(keys, lines, machine="ti59", modules=["workshop.txt"]), wanted) == wanted


@pytest.mark.parametrize(
    ("lines", "keys", "wanted"),
    [
        ("", 'GTO "HYP";PRGM;SST', "display=07 X^2"),
        ("", 'GTO "HYP";PRGM;SIN', "display=ROM"),
        ("", 'PRGM;XEQ "SQ1"', "display=01 XROM⊤SQ1"),
        ("", '"SQ1";SAVEP', "display=ROM"),
        ('LBL "AA";1', 'COPY "SQ1";PRGM', "display=01 LBL⊤SQ1"),
        ('LBL "AA";1', 'COPY "SQ1";"SQ1";SAVEP;FLSIZE', "X=10"),  # with the nulls before .END.
    ],
)
def test_the_keyboard_and_a_module(lines, keys, wanted):
    assert seen(calculator(keys, lines, machine="hp41", modules=["tools.mod"]), wanted) == wanted


@pytest.mark.parametrize(
    ("keys", "wanted"),
    [
        ("TIME", "display=1:30:45 PM; X=13.304512"),
        ("CLK24;1.05;SETIME;TIME", "display=01:05:00"),
        ("1.5;CHS;SETIME;TIME", "X=13.5"),
        (".1;CHS;SETIME;TIME", "display=12:10:00 AM"),
        ("1.006;SETIME", "display=DATA ERROR"),
        ("DATE", "display=03/15/2024:FR; X=3.152024"),
        ("DMY;DATE", "display=15.03.2024 FRI; X=15.032024"),
        ("3.151984;SETDATE;DATE", "display=03/15/84 THU"),
        ("1.0122;SETDATE", "display=DATA ERROR"),
        ("23;SETIME;30.0001;CHS;T+X;TIME;DATE", "X=3.142024; Y=16.5959"),
        ("1.0119;SETDATE;100;CHS;T+X", "display=OUT OF RANGE"),
        ("1.02030499;CHS;SETSW;RUNSW;STOPSW;RCLSW", "X=-1.020304"),
        ("100;SETSW", "display=DATA ERROR"),
        ("12.36;CHS;SETAF;RCLAF", "X=-12.4"),
    ],
)
def test_the_clock(keys, wanted):
    assert seen(calculator(keys, machine="hp41", clock=FRIDAY), wanted) == wanted


def test_a_free_clock_follows_the_computer_and_the_real_machines_work():
    before = datetime.now()
    calc = calculator("DATE", machine="hp41")
    assert f"{calc.peek('X'):09.6f}" in {f"{day:%m.%d%Y}" for day in (before, datetime.now() + timedelta(seconds=5))}
    calc.load(program("0;SETSW;RUNSW;LBL 01;.1;RCLSW;X<Y?;GTO 01", "hp41"))
    calc.press("R/S")  # waits ten minutes
    assert 590 < calc.seconds < 660


def test_extended_memory_can_have_600_registers():
    calc = calculator('EMROOM;"AB";300;CRFLD;EMROOM', machine="hp41", modules=["xmemory"])
    assert seen(calc, "X; Z") == "X=298; Z=600"


def history(machine, module, lines, stepped):
    runner = Runner.holding(program(lines, machine)._replace(modules=tuple(api.open_modules([module]))))
    if stepped:
        runner.run_unwatched = runner.engine.run
    runner.press(["R/S"])
    return runner.steps, runner.engine.clock.cycles, runner.engine.state


@pytest.mark.parametrize(
    ("machine", "module", "lines"),
    [
        (
            "hp41",
            "tools.mod",
            '40;STO 00;LBL 01;XEQ 02;DSE 00;GTO 01;RTN;LBL 02;9;XEQ "TRI";XROM 21,11;RTN;LBL "SQ1";3',
        ),
        ("hp41", "tools.mod", '"F";90;XEQ "MIDPT";RTN;LBL "F";XEQ 01;RTN;LBL 01;X^2;GTO "SQ1"'),
        ("ti59", "workshop.txt", "PGM 04;A;1;PGM 04;B;90;PGM 04;C;R/S;LBL A';X^2;E;RTN;LBL E;PGM 01;A;RTN"),
    ],
)
def test_compiled_code_agrees_with_the_stepper(machine, module, lines, monkeypatch):
    monkeypatch.setattr(jit, "STEPS_TO_COMPILE_A_LINE", 2)
    assert history(machine, module, lines, stepped=False) == history(machine, module, lines, stepped=True)


@pytest.mark.parametrize(
    ("module", "first", "then", "wanted"),
    [("tools.mod", 'XEQ "HALT" R/S', "R/S", "4.0000\n"), ("workshop.txt", "PGM 02 3 A", "4 R/S R/S", "12.\n")],
)
def test_a_state_goes_on_inside_a_module_whose_file_has_gone(command, tmp_path, module, first, then, wanted):
    copy, state = tmp_path / module, str(tmp_path / "state.json")
    copy.write_bytes(Path(module).read_bytes())
    assert not command(rpnrun, "--module", str(copy), "-k", first, "--save", state)[0]
    copy.unlink()
    assert command(rpnrun, state, "-k", then) == (0, wanted, "")


@pytest.mark.parametrize(("machine", "module", "keys"), [("hp41", "tools.mod", 'XEQ "V"'), ("ti59", "open.hex", "B")])
def test_a_run_can_be_saved_after_any_step(machine, module, keys):
    lines = 'LBL "V";XEQ "CALLFN";RTN;LBL "FN";XROM 21,10' if machine == "hp41" else "LBL B;PGM 03;C;R/S;LBL A;5;RTN"
    runner = Runner.holding(program(lines, machine)._replace(modules=tuple(api.open_modules([module]))))
    runner.key_in(*runner.keys_of([keys]))
    while runner.running:
        runner.run(1)
        runner = resume(File("state", write_state(runner.engine)))
    assert runner.engine.display.strip() == {"hp41": "401.0000", "ti59": "205."}[machine]


@pytest.mark.parametrize(
    ("machine", "module", "field", "value"),
    [
        ("hp41", "tools.mod", "module", 2),
        ("hp41", "tools.mod", "returns", [{"routine": "return", "module": 1, "caller": 9999}]),
        ("ti59", "open.hex", "selected", 11),
        ("ti59", "open.hex", "module_pointer", 5001),
    ],
)
def test_a_state_that_points_beyond_its_modules_is_refused(machine, module, field, value):
    runner = Runner(machine_named(machine))
    runner.plug(*api.open_modules([module]))
    document = json.loads(write_state(runner.engine))
    document["state"][field] = value
    with pytest.raises(rpnkit.Error, match=f"state.{field}"):
        resume(File("state", json.dumps(document | {"checksum": checksum(document)}).encode()))


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("tools.mod", lambda data: data[:3000], "the file ends"),
        ("tools.mod", lambda data: data * 2, "5,917 more bytes follow"),
        ("tools.mod", lambda data: data[:900] + b"\xff" + data[901:], "wrong checksum"),
        ("extra.rom", lambda data: b"", "no module"),
        ("workshop.txt", lambda data: data.replace(b"0040:", b"0060:"), "expected the address 0040"),
        ("workshop.txt", lambda data: data.replace(b"0040: 34", b"0040: 3"), "pairs of digits"),
        ("workshop.txt", lambda data: data.replace(b"0040: 34", b"0040: 3A"), "two decimal digits"),
        ("open.hex", lambda data: data[:900], "but this has 447"),
        ("open.hex", lambda data: data * 2, "but this has more"),
        ("open.hex", lambda data: b"10009999" + data[8:], "expected an address"),
    ],
)
def test_a_damaged_module_is_refused(name, damage, message):
    with pytest.raises(rpnkit.Error, match=message):
        read_module(File(name, damage(Path(name).read_bytes())))


@pytest.mark.parametrize("name", ["workshop.txt", "open.hex"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_library_reads_however_it_was_saved(name, encoding):
    text = f"\n{Path(name).read_text()}\n\n".replace("\n", "\r\n").lower()
    assert read_module(File(name, text.encode(encoding))).code == bytes.fromhex(Path("open.hex").read_text())


def test_a_call_into_machine_code_names_the_function_and_the_module():
    module = read_module(File("extra.rom", Path("extra.rom").read_bytes()))
    runner = Runner.holding(program("XROM 12,02", "hp41"))
    runner.plug(module._replace(entries=tuple(entry._replace(line=None) for entry in module.entries)))
    with pytest.raises(rpnkit.Error, match=r"CUBE \(XROM 12,02\), which is machine code in the module EXTRA"):
        runner.press(["R/S"])


@pytest.mark.parametrize("keys", ["ACCOL", 'XEQ "PRPLOT"', 'XEQ "PRP"'])
def test_what_the_printer_cannot_do_is_refused(keys):
    with pytest.raises(rpnkit.Error, match="rpnkit cannot run"):
        calculator(keys, machine="hp41", modules=["printer"])


@pytest.mark.parametrize(
    ("machine", "modules", "message"),
    [
        ("hp15c", ["printer"], "cannot take the printer"),
        ("ti59", ["tools.mod"], "cannot take Tools"),
        ("ti59", ["open.hex", "locked.hex"], "one slot"),
    ],
)
def test_a_module_must_fit(machine, modules, message):
    with pytest.raises(rpnkit.Error, match=message):
        rpnkit.Calculator(machine, modules=modules)


def test_a_modules_names_read_in_a_pasted_listing_but_never_hide_a_function(command):
    Path("pasted.txt").write_text('My program:\n01 LBL "AB"\n02 XROM "SQ1"\n03 HYP\n04 MEAN\n05 XROM "MEAN"\n')
    _, written, _ = command(rpnasm, "pasted.txt", "--module", "tools.mod", "-f", "hex")
    assert written.split()[6:] == ["A5", "41", "A5", "42", "7C", "A5", "56"]


def test_examples_have_the_sources_modules_and_the_clock(command):
    Path("day.hp41.rpn").write_text('.module "tools.mod"\nDATE\nINT\nSQ1\n.example\nR/S => 10.0000\n.end\n')
    assert command(rpnrun, "--check", "day.hp41.rpn", "--clock", "2024-03-15")[:2] == (
        0,
        "day.hp41.rpn: 1 of 1 example passed\n",
    )


def test_printed_lines_keep_their_columns(command):
    assert command(rpnrun, "-m", "ti59", "-k", "7 PRT")[1] == "          7.\n7.\n"
    written = command(rpnrun, "-m", "hp41", "--module", "printer", "-k", "7 PRX", "-k", "8", "--json")[1]
    assert [json.loads(line).get("printed") for line in written.splitlines()] == [["           7.0000    ***"], None]


def test_a_library_refuses_a_jump_to_its_first_step(command):
    Path("loop.ti59.rpn").write_text("start:\nPAU\nGTO start\n")
    status, written, said = command(rpnasm, "loop.ti59.rpn", "-f", "library")
    assert (status, written) == (1, "")
    assert "step 000 cannot be jumped to" in said


def test_the_debugger_steps_through_a_library_and_back(command):
    keys = (":break PGM 01 A", "PGM 03 3 A", ":where", ":finish", ":back 2", ":continue")
    _, written, _ = command(rpnrun, "--module", "open.hex", *(f"--keys={each}" for each in keys))
    assert "called from line 005 (A) of program 03 in open.hex\ncalled from the keyboard\n" in written
    assert written.endswith("42.\n")
