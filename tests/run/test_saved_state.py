"""Saved states: exact, readable for ever, and refused in plain words when damaged."""

import json
import random
from contextlib import suppress
from pathlib import Path
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rpnkit
from random_runs import items_of, play, recorded, runs, vocabulary
from rpnkit import formats
from rpnkit.api import resume
from rpnkit.cli import rpnrun
from rpnkit.engine.state import Task
from rpnkit.files import File
from rpnkit.machines import NAMES, VERSIONS, machine_named
from rpnkit.run.runner import Runner
from rpnkit.run.saved import codec
from rpnkit.run.saved.document import VERSION, checksum, write_state
from support import LISTINGS, ROOT

STATES = Path(__file__).parent / "states"

# Never change or remake these files: users have others like them. File -> keys to go on with, and what they bring.
ENDINGS = {
    "v1/hp15c.json": ("R/S", "3.0000"),  # SOLVE over INTEG, suspended, with a matrix
    "v1/hp15c-complex.json": ("+ RE<>IM", "6.0000"),
    "v1/hp12c.json": ("R/S X<>Y", "-5,000.00"),  # in the middle of AMORT
    "v1/hp11c.json": ("R/S", "25.0000"),  # between two digits, in a subroutine
    "v1/hp41.json": ('"DATA" 0 SEEKPTA GETX', "42.0000"),  # a file in extended memory
    "v1/hp67.json": ("R/S", "25.00"),
    "v1/hp34c.json": ("R/S", "3.0000"),
    "v1/hp25.json": ("3 ENTER", "1500.00"),  # a half-keyed exponent
    "v1/ti59.json": ("5 ) =", "149."),  # 2 + 3 * ( 4 + 4, and a printed tape
    "v2/hp15c-examples.json": ("A", "21.0000"),
    "v2/hp16c.json": ("F RCL 1 XOR", "EF h"),  # a half-keyed number, in words of 8 bits
    "v2/hp29c-keying.json": ("RTN RUN 9 GSB 1", "81.00"),  # in program mode
    "v2/hp41-module.json": ("6 R/S", "43.0000"),  # stopped in a module, with a printer and a fixed clock
    "v2/ti59-library.json": ("B", "7."),  # a library's program is selected, and 2 + is pending
}


def reopened(runner):
    return resume(File("state", write_state(runner.engine)))


def opened(name):
    return resume(File(name, (STATES / name).read_bytes()))


def resealed(document):
    return File("state", json.dumps(document | {"checksum": checksum(document)}).encode())


def refusal(file):
    with pytest.raises(rpnkit.Error) as caught:
        resume(file)
    return caught.value.diagnostics[0].message


@pytest.mark.parametrize("machine", NAMES)
@settings(max_examples=25)
@given(data=st.data())
def test_a_run_ends_the_same_wherever_it_is_saved_and_restored(machine, data):
    program, items = data.draw(runs(machine))
    chance = random.Random(data.draw(st.integers()))
    plain, seen = play(Runner.holding(program), items)
    broken, seen_broken = play(
        Runner.holding(program), items, lambda now: reopened(now) if chance.random() < 0.1 else now
    )
    assert seen_broken == seen
    assert broken.engine.state == plain.engine.state
    assert write_state(broken.engine) == write_state(plain.engine)


@pytest.mark.parametrize("machine", NAMES)
def test_what_recorded_runs_leave_is_never_refused(machine):
    for case in recorded(machine)[::8]:
        runner = Runner(machine_named(machine))
        if "program" in case:
            runner.load(rpnkit.assemble("\n".join(case["program"]), machine))
        runner.press(items_of(case))
        assert reopened(runner).engine.state == runner.engine.state, case["id"]


@pytest.mark.parametrize("path", sorted(LISTINGS.glob("*.rpn")), ids=lambda path: path.name)
def test_titles_names_and_comments_are_kept(path):
    runner = Runner.holding(rpnkit.read(path))
    before, after = runner.engine.program, reopened(runner).engine.program
    assert (after[:5], after.registers, after.modes) == (before[:5], before.registers, before.modes)
    assert [(title, [step[:3] for step in steps]) for title, steps in after.examples] == [
        (title, [step[:3] for step in steps]) for title, steps in before.examples
    ]
    assert [(line.heading, line.comment) for line in after.instructions] == [
        (line.heading, line.comment) for line in before.instructions
    ]


@pytest.mark.parametrize("machine", VERSIONS)
def test_a_version_of_a_machine_is_kept(machine):
    assert reopened(Runner(machine_named(machine))).machine.name == machine


@pytest.mark.parametrize("name", ENDINGS)
def test_every_version_ever_written_opens_and_goes_on(name):
    runner, (keys, display) = opened(name), ENDINGS[name]
    runner.press(runner.split(keys))
    assert runner.engine.display.strip() == display


@pytest.mark.parametrize("name", [name for name in ENDINGS if name.startswith("v1/")])
def test_a_migration_keeps_every_value(name):
    old, new = json.loads((STATES / name).read_text()), json.loads(write_state(opened(name).engine))
    assert (new["version"], new["program"]["examples"]) == (VERSION, [])
    for part in ("program", "state"):
        assert {field: new[part][field] for field in old[part]} == old[part]


@pytest.mark.parametrize("machine", ["hp15c", "ti59"])
def test_examples_are_kept_and_start_from_the_starting_values(machine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [".register k at 1 = 7", ".mode FIX 1", "LBL A", "RCL k", "RTN", ".example", "A => 7.0", ".end"]
    Path("a.rpn").write_text("\n".join(lines))
    assert rpnrun.main(["a.rpn", "-m", machine, "-k", "0 STO 1 FIX 3", "--save", "a.json"]) == 0
    assert rpnrun.main(["--check", "a.json"]) == 0
    assert not rpnkit.read("a.json").registers.get(1)


def shape(kind):
    """A type as the file sees it: the names of classes do not matter."""
    origin, parts = get_origin(kind), get_args(kind)
    if kind is Task:
        return {name: shape(task) for name, task in codec.routines().items()}
    if origin is Literal:
        return " ".join(parts)
    if origin:
        return ["either" if origin in (Union, UnionType) else origin.__name__, *map(shape, parts)]
    if codec.is_record(kind):
        return {stored: shape(hint) for stored, (_, hint) in codec.fields_of(kind).items()}
    return {NoneType: "null", ...: "..."}.get(kind) or kind.__name__


def shapes():
    return {name: shape(type(Runner(machine_named(name)).engine.state)) for name in NAMES}


def test_a_field_of_version_1_keeps_its_name_and_type_unless_it_is_migrated():
    """If this fails, see `rpnkit.run.saved.document`, and list the field here."""
    migrated = {"returns"}  # they can now lead into a module, and an old one is still a plain line
    now, then = shapes(), json.loads((STATES / "v1/shapes").read_text())
    assert {field for name in then for field in then[name] if now[name].get(field) != then[name][field]} == migrated


def test_the_manual_names_every_field():
    page = (ROOT / "docs/saved-state.md").read_text(encoding="utf-8")
    assert [field for fields in shapes().values() for field in fields if f"`{field}`" not in page] == []


def test_a_newer_version_is_refused_by_name():
    newer = File("state", b'{"format": "rpnkit saved state", "version": 7, "unheard of": 1}')
    assert refusal(newer) == f"this saved state has version 7, and this rpnkit reads up to version {VERSION}"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_layout_and_encoding_do_not_matter(encoding, tmp_path):
    document = json.loads((STATES / "v1/ti59.json").read_text())
    (tmp_path / "state").write_bytes(
        json.dumps(document, sort_keys=True, indent=4).replace("\n", "\r\n").encode(encoding)
    )
    assert rpnkit.read(tmp_path / "state") == rpnkit.read(STATES / "v1/ti59.json")


def test_a_changed_digit_is_noticed():
    text = (STATES / "v1/hp41.json").read_text()
    assert refusal(File("state", text.replace('"42"', '"43"').encode())).endswith("its checksum does not match")


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("x", 1.5, 'expected a number in quotes, or "hex:" and pairs of digits at state.x'),
        ("x", "NaN", "at state.x"),
        ("x", "hex:00", "expected something that the HP-15C could hold at state.x"),
        ("line", 999, "could hold at state.line"),
        ("line", True, "expected a whole number at state.line"),
        ("angle", "TURNS", "expected DEG or RAD or GRAD at state.angle"),
        ("returns", [{"routine": "os.system"}], "expected SOLVE or INTEG or return at state.returns[0].routine"),
        ("switches", "USER", "expected a list at state.switches"),
        ("matrices", [], "expected an object at state.matrices"),
        ("entry", {"mantissa": "1"}, "expected a value at state.entry.exponent"),
        ("colour", "red", "expected nothing at state.colour"),
    ],
)
def test_a_wrong_value_is_named(field, value, cause):
    document = json.loads((STATES / "v1/hp15c.json").read_text())
    document["state"][field] = value
    assert refusal(resealed(document)).endswith(cause)


@pytest.mark.parametrize("tail", ["", ', "x": ' + "[" * 100_000, ', "x": ' + "9" * 5000 + "}"], ids=len)
def test_broken_json_is_refused(tail):
    assert "damaged" in refusal(File("state", ('{"format": "rpnkit saved state"' + tail).encode()))


ODD = [None, True, -1, 0, 1, 3, 60, 999, 10**18, 0.5, "", "A", "\ud800", "€", "1E999", "-0", "1E110", "1.23456789012"]
ODD += ["hex:", "hex:FF", "hex:" + "F" * 14, "hex:1A000000000000", [], [0], ["1"], {}]


def places_in(data):
    """Of a long list or table, only the ends."""
    keys = list(data) if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    for key in keys if len(keys) < 32 else (keys[0], keys[-1]):
        yield data, key
        yield from places_in(data[key])


def use_edited(name, chance):
    """Whether a random edit, with the checksum made good, was accepted. Nothing but `rpnkit.Error` may come of it."""
    document = json.loads((STATES / name).read_text())
    holder, key = chance.choice(list(places_in(document)))
    if chance.random() < 0.1:
        del holder[key]
    else:
        holder[key] = chance.choice(
            [odd for odd in ODD if type(odd) is type(holder[key]) or chance.random() < 0.3] or ODD
        )
    try:
        runner = resume(resealed(document))
    except rpnkit.Error:
        return False
    with suppress(rpnkit.Error):
        play(runner, [*runner.split(ENDINGS[name][0]), *chance.sample(vocabulary(runner.machine.base)[1], 6)])
    with suppress(rpnkit.Error):
        rpnkit.write(runner.image(), chance.choice(formats.formats_for(runner.machine)).name)
    return True


@pytest.mark.parametrize("name", ENDINGS)
def test_an_edit_never_ends_in_a_traceback(name):
    chance = random.Random(name)
    assert {use_edited(name, chance) for _ in range(60)} == {True, False}
