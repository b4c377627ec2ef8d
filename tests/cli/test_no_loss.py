"""With default settings, no command destroys what it read, or writes a file that behaves otherwise than its source."""

import fcntl
import os
from pathlib import Path

import pytest

import rpnkit
from rpnkit import disk
from rpnkit.cli import rpnasm, rpnrun


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def source(name, lines):
    Path(name).write_text(lines.replace("; ", "\n") + "\n")
    return name


def asm(line):
    return rpnasm.main(line.split())


def run(line, keys):
    return rpnrun.main([*line.split(), "-k", keys])


def lines_of(name):
    return "; ".join(rpnkit.write(rpnkit.read(name), "plain").decode().splitlines())


def test_an_included_file_is_not_replaced():
    source("lib.rpn", ".const N = 3")
    source("a.hp15c.rpn", '.include "lib.rpn"; {N}')
    assert (asm("a.hp15c.rpn -o lib.rpn"), run("a.hp15c.rpn --save lib.rpn -f json", "1")) == (1, 1)
    assert run("a.hp15c.rpn", ":save lib.rpn") == 1
    assert Path("lib.rpn").read_text() == ".const N = 3\n"


def test_a_saved_state_is_replaced_only_by_a_saved_state():
    assert run("-m hp15c --save s.json", "42 STO 1") == 0
    assert (asm("s.json -o s.json"), run("s.json --save s.json -f hex", "1")) == (1, 1)
    assert run("s.json --save s.json", "1 STO+ 1") == 0
    assert rpnkit.read("s.json").registers[1] == 43


def test_an_emulators_file_is_replaced_only_by_one_that_holds_as_much():
    assert run("-m hp15c --save a.dm15", "5 STO 0") == run("a.dm15 --save a.dm15", "1 STO+ 0") == 0
    assert asm("a.dm15 -f listing -o a.dm15") == 1
    assert rpnkit.read("a.dm15").registers[0] == 6

    asm(source("b.hp41.rpn", 'LBL "A1"; END; LBL "DATA"; END') + " -o b.lif")
    volume = Path("b.lif").read_bytes().replace(b"DATA      \xe0\x80", b"DATA      \xe0\xd0")
    Path("b.lif").write_bytes(volume)
    assert (asm("b.lif -o b.lif"), Path("b.lif").read_bytes()) == (1, volume)


def test_an_image_is_not_replaced_by_one_that_has_only_its_program():
    assert run("-m hp15c --save a.dm15", "5 STO 0") == run("-m hp15c --save b.dm15", "6 STO 0") == 0
    assert (asm("a.dm15 --into b.dm15 -o a.dm15"), rpnkit.read("a.dm15").registers[0]) == (1, 5)
    assert (asm("a.dm15 --into b.dm15 -f nonpareil -o b.dm15"), asm("a.dm15 --into b.dm15 -o b.dm15")) == (1, 0)


def test_a_raw_file_holds_every_program_and_says_who_loads_only_the_first(capsys):
    lines = 'LBL "A1"; XEQ "B1"; END; SIN; END; LBL "B1"; X^2; END'
    assert (asm(source("a.hp41.rpn", lines) + " -o a.raw"), lines_of("a.raw")) == (0, lines)
    assert "of the 3 programs in this file, V41" in capsys.readouterr().err


def test_into_keeps_the_owners_registers(capsys):
    run("-m hp15c --save mine.dm15", "5 STO 0")
    command = source("a.hp15c.rpn", ".register k = 7; RCL k") + " --into mine.dm15 -o mine.dm15"
    assert asm(command) == 1
    assert "would overwrite what the image holds: 0 = 5" in capsys.readouterr().err
    assert asm(command + " --lines-only") == 0
    assert (rpnkit.read("mine.dm15").registers[0], lines_of("mine.dm15")) == (5, "RCL 0")


def test_into_keeps_a_program_whose_file_name_comes_out_the_same():
    asm(source("a.hp41.rpn", 'LBL "R-P"; SIN') + " -o disk.lif")
    for lines in ('LBL "R+P"; COS', 'LBL "R+P"; TAN', "LN", "LOG"):
        assert asm(source("b.hp41.rpn", lines) + " --into disk.lif -o disk.lif") == 0
    assert lines_of("disk.lif") == 'LBL "R-P"; SIN; END; LBL "R+P"; TAN; END; LN; END; LOG; END'


@pytest.mark.parametrize(("old", "new"), [(1, 120), (120, 1)])
def test_a_new_card_is_not_mixed_with_the_sides_of_an_old_one(old, new):
    assert asm(source("a.hp67.rpn", "SIN; " * old) + " -o g.hpp") == asm("a.hp67.rpn -o g.hpp") == 0
    before = sorted(os.listdir())
    assert (asm(source("a.hp67.rpn", "COS; " * new) + " -o g.hpp"), sorted(os.listdir())) == (1, before)


def test_the_draft_of_a_killed_run_is_removed_but_not_that_of_a_living_one():
    draft = Path(source(".rpnkit-0123456789ab", "half"))
    living = os.open(".", os.O_RDONLY)
    fcntl.flock(living, fcntl.LOCK_SH)
    disk.save({"a": b"1"})
    os.close(living)
    assert draft.exists()
    disk.save({"a": b"2"})
    assert os.listdir() == ["a"]


@pytest.mark.parametrize(
    ("machine", "lines", "name", "lost", "better"),
    [
        ("hp41", 'LBL "A1"; END; LBL "B1"; END', "a.bin", 'the program "B1"', "raw"),
        ("hp41", ".register k = 7; RCL k", "a.raw", "register 00", "card"),
        ("hp41", ".register k = 0; ST+ k", "a.raw", "register 00", "swissmicros"),
        ("hp41", ".flag seen = clear; FS? seen; CHS", "a.raw", "CF 0", "swissmicros"),
        ("hp41", ".register 5 = 7; RCL IND X", "a.lif", "register 05", "swissmicros"),
        ("hp41", ".register 11 = 7; MEAN", "a.pdf", "register 11", "nonpareil"),
        ("hp41", ".flag 25 = set; 1/X", "a.dm41", "SF 25", ".json"),
        ("hp15c", ".flag f1 = set; F? f1; 1", "a.15c", "SF 0", "15ce"),
        ("hp15c", ".flag 8 = set; SQRT", "a.15ce", "SF 8", "swissmicros"),
        ("hp67", ".mode RAD; SIN", "a.dat", "RAD mode", "hpp"),
        ("ti59", ".mode GRAD; SIN", "a.crd", "GRAD mode", ".json"),
        ("ti59", ".register k at 1 = 7; RCL k", "a.ti5p", "register 01", "ti59"),
    ],
)
def test_a_file_that_would_behave_differently_is_refused(machine, lines, name, lost, better, capsys):
    given = source(f"a.{machine}.rpn", lines)
    assert (asm(f"{given} -o {name}"), os.path.exists(name)) == (1, False)
    cause, fix = capsys.readouterr().err.split("help:")
    assert lost in cause and better in fix and "--lines-only" in fix
    assert (asm(f"{given} -o {name} --lines-only"), os.path.exists(name)) == (0, True)
    assert [asm(f"{given} -f {view}") for view in ("listing", "plain", "keycodes", "hex")] == [0] * 4


def test_a_declared_deg_that_a_file_cannot_hold_is_noted(capsys):
    assert asm(source("a.hp67.rpn", ".mode DEG; SIN") + " -o a.dat --strict") == 0
    assert "DEG" not in capsys.readouterr().err
    assert asm(source("a.hp15c.rpn", ".mode DEG; SIN") + " -o a.15c --strict") == 0
    assert "no place for them: DEG mode" in capsys.readouterr().err


def test_saving_for_an_emulator_follows_the_same_rule():
    command = source("a.hp41.rpn", "RCL 00") + " --save a.raw"
    assert (run(command, "7 STO 00"), run(command, "7 STO 01"), run(command + " --lines-only", "7 STO 00")) == (1, 0, 0)


@pytest.mark.parametrize(
    ("lines", "keys", "lost"),
    [
        ("XEQ 01; RTN; LBL 01; STOP; RTN", "R/S", "pending returns"),
        ("SIN", '"F" 5 CRFLD', "new files in extended memory"),
        ('.module "m.mod"; SIN', 'XEQ "ASK"', "the position in a module"),
    ],
)
def test_an_image_is_refused_if_the_run_could_not_go_on_from_it(lines, keys, lost, capsys):
    asm(source("m.hp41.rpn", 'LBL "ASK"; STOP; SIN') + " -o m.mod")
    command = source("a.hp41.rpn", lines) + " --save a.dm41"
    assert (run(command, keys), os.path.exists("a.dm41")) == (1, False)
    assert f"has no place for {lost}" in capsys.readouterr().err
    assert (run(command + " --lines-only", keys), os.path.exists("a.dm41")) == (0, True)
    assert run("a.hp41.rpn --save a.raw", keys) == 0


def test_the_result_matrix_is_a_loss_only_if_it_was_chosen(capsys):
    command = source("a.hp15c.rpn", "RCL MATRIX B; 1/X") + " --save a.15c --strict"
    assert (run(command, "CLX"), run(command, "RESULT C")) == (0, 1)
    assert "differently without RESULT C" in capsys.readouterr().err


def test_a_page_says_what_to_plug_in(capsys):
    asm(source("m.hp41.rpn", '.title Tools; LBL "ASK"') + " -o m.mod")
    asm(source("a.hp41.rpn", '.module printer; .module "m.mod"; PRX') + " -f markdown")
    assert "Plug in the printer, Tools (m.mod)." in capsys.readouterr().out


def test_the_display_format_user_and_size_get_only_a_note(capsys):
    assert asm(source("a.hp41.rpn", ".mode FIX 2, USER, SIZE 20; RND") + " -o a.raw --strict") == 0
    told = capsys.readouterr().err
    assert told == "note: left out, since this format has no place for them: SIZE 020, FIX 2, USER mode\n"


@pytest.mark.parametrize(
    ("machine", "lines"),
    [
        ("hp41", '.register k = -7e-20; .register t1 = "AB"; .flag f1 = set; .mode SCI 2, RAD, USER, SIZE 20; RCL k'),
        ("hp12c", ".register PV = 1.5; .mode BEGIN, D.MY; PMT"),
        ("hp15c", ".register k at 13 = 2; .register I = 3; RCL I"),
        ("ti59", ".register k = 1.234567890123; .mode GRAD; RCL k"),
    ],
)
def test_our_listing_reads_back_with_its_starting_values_and_modes(machine, lines):
    asm(source(f"a.{machine}.rpn", lines) + " -o b.txt")
    meant, read = rpnkit.read(f"a.{machine}.rpn"), rpnkit.read("b.txt", machine)
    assert (read.registers, read.modes) == (meant.registers, meant.modes)


def test_keycodes_keep_what_a_display_does_not_show():
    asm(
        source("a.hp41.rpn", 'LBL "A "; "ANDROID: "; >" "; "B"; XEQ "A "; LBL 01; GTO 01 LONG; END')
        + " -f keycodes -o b.hp41.txt"
    )
    assert lines_of("b.hp41.txt") == lines_of("a.hp41.rpn")
