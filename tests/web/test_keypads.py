"""Keys, one at a time. The displays in the .tsv files are those of the original firmware."""

import pytest

import rpnkit
from rpnkit.api import resume
from rpnkit.files import File
from rpnkit.machines import NAMES, machine_named
from rpnkit.machines.hp41 import table
from rpnkit.run.runner import Runner
from rpnkit.run.saved.document import write_state
from rpnkit.target.keycodes import KeycodeTable
from rpnkit.web import views
from rpnkit.web.session import Session
from support import LISTINGS, ROOT

KEYCODE_MACHINES = [name for name in NAMES if isinstance(machine_named(name).code, KeycodeTable)]


def session_of(name, source=""):
    return Session(Runner.holding(rpnkit.assemble(source, name)) if source else Runner(machine_named(name)))


def shown_after(keys, session):
    """Pauses are passed over."""
    for key, _, times in (word.partition("@") for word in keys.split()):
        assert session.keypad.takes(key)
        for _ in range(int(times or 1)):
            session.press(key)
            session.runner.finish()
    return " ".join((session.keypad.prompt or session.engine.display).split())


def typed(characters, session):
    for character in characters.split():
        session.type(character)
        session.advance()
    return " ".join(views.state(session)["display"].split())


def keyable(keypad, held=()):
    """Every instruction that some run of keys gives, with the keys. A key that starts afresh is not followed."""
    for key in keypad.keys:
        keypad.cancel()
        try:
            given = [instruction for each in (*held, key) for instruction in keypad.press(each)]
        except rpnkit.Error:
            continue
        yield from ((instruction, (*held, key)) for instruction in given)
        if len(keypad.pending.split()) > len(held):
            yield from keyable(keypad, (*held, key))


@pytest.mark.parametrize("name", KEYCODE_MACHINES)
def test_every_instruction_can_be_keyed_by_the_keys_that_its_keycodes_name(name):
    machine, ways = machine_named(name), {}
    for instruction, keys in keyable(session_of(name).keypad):
        ways.setdefault(instruction, set()).add(keys)
    for instruction in map(machine.code.parse, machine.code.spellings()):
        keycodes = machine.code.rows(instruction)[0].keycodes
        if keycodes.startswith("u"):  # the next test has these
            continue
        codes = keycodes.replace(",", " ").replace(".", ". ").split()
        is_line = instruction.operand and instruction.operand.kind.value == "line"
        keys = (*map(machine.legend, codes[:-1]), *codes[-1]) if is_line else tuple(map(machine.legend, codes))
        assert keys in ways[instruction], machine.code.spell(instruction)


def test_user_mode_steps_through_a_matrix():
    session = session_of("hp15c")
    shown_after("1 ENTER 2 f SIN SQRT f CHS 1 f RCL 7 STO SQRT 8 STO f SQRT", session)
    assert shown_after("RCL SQRT", session) == "7.0000"
    assert shown_after("RCL SQRT", session) == "8.0000"
    assert ["A", "1,2", "8"] in views.state(session)["registers"]


@pytest.mark.parametrize("name", ["hp15c", "hp11c"])
def test_user_mode_exchanges_labels_and_functions(name):
    session = session_of(name, "LBL A\n2\n*\nRTN")
    assert shown_after("8 f RCL SQRT", session) == "16.0000"
    assert shown_after("f SQRT", session) == "4.0000"
    assert shown_after("f RCL SQRT", session) == "2.0000"


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("file", ["chosen_keys.tsv", "recorded_keys.tsv"])
def test_runs_of_keys_give_the_firmware_s_displays(file, name):
    """A row has the machine, and then by turns keys and the display after them. 1@63 is that key 63 times."""
    session = session_of(name)
    rows = [row.split("\t") for row in (ROOT / "tests/web" / file).read_text("utf-8").splitlines()]
    runs = [run for machine, *run in rows if machine == name]
    assert runs
    for run in runs:
        session.reset()
        assert [shown_after(keys, session) for keys in run[::2]] == run[1::2], run[::2]


@pytest.mark.parametrize(("name", "keys", "position"), [("hp15c", "GTO CHS 0 0 3", 2), ("hp12c", "g RDN . 0 3", 2)])
def test_going_to_a_line(name, keys, position):
    session = session_of(name, "1\n+\nSQRT\nLN")
    shown_after(keys, session)
    assert views.state(session)["position"] == position


def test_a_label_assigned_to_an_hp41_key_runs_in_user_mode():
    session = session_of("hp41", 'LBL "TWICE" KEY -24\n2\n*\nEND')
    assert shown_after("1 SHIFT COS", session) == "0.0000"
    assert shown_after("USER 4 SHIFT COS", session) == "8.0000"


def test_every_hp41_function_can_be_spelt_out():
    keypad = session_of("hp41").keypad
    spelt = {
        legend: (*layer.split()[:-1], key)
        for layer in ("SHIFT ALPHA", "ALPHA")
        for key, legend in keypad.layers[layer].items()
    }
    for function in table.FUNCTIONS:
        if function.module == table.MAINFRAME and function.mnemonic != "W":
            keypad.cancel()
            keys = ["XEQ", "ALPHA", *(key for letter in function.shown.replace("^", "↑") for key in spelt[letter])]
            given = [each for key in (*keys, "ALPHA") for each in keypad.press(key)]
            if function.op.operand:
                assert keypad.prompt.startswith(f"{function.shown} _")
            else:
                assert given[0].op == function.op


def test_a_ti59_program_can_be_keyed_in():
    session = session_of("ti59")
    shown_after("LRN 2nd SBR A STO 5 2nd 0 3 1 2 + INV 2nd 7 2nd Y^X 0 9 RCL 2nd Y^X 0 4 INV SBR LRN", session)
    steps = session.runner.machine.code.encode(session.engine.program.instructions)
    assert steps.hex(" ") == "76 11 42 05 97 03 00 12 85 22 67 40 09 73 04 92"


def test_leapfrog_can_be_keyed_into_the_hp12c():
    program, session = rpnkit.read(LISTINGS / "leapfrog.hp12c.rpn").program, session_of("hp12c")
    keys_of = dict(keyable(session_of("hp12c").keypad))
    shown_after(" ".join(["f R/S", *(" ".join(keys_of[line]) for line in program.instructions), "f R/S"]), session)
    assert session.engine.program.instructions == program.instructions


@pytest.mark.parametrize("name", NAMES)
def test_any_two_keys_leave_something_to_show(name):
    session = session_of(name)
    keys = session.keypad.keys
    for first in keys:
        for second in keys:
            session.reset()
            session.press(first)
            session.press(second)
            assert isinstance(session.engine.display, str)
        assert views.state(session)["stack"][0][0] == "X"


def in_program_mode(name, source=""):
    session = session_of(name, source)
    session.type("p")
    assert session.engine.programming
    return session


@pytest.mark.parametrize("name", NAMES)
def test_a_keyed_program_is_the_session_s_and_run_does_not_add_to_it(name):
    session = in_program_mode(name)
    assert not session.engine.program.instructions
    shown_after("2 +", session)
    session.command("R/S")
    assert not session.engine.programming
    assert [session.runner.machine.code.spell(line) for line in session.engine.program.instructions] == ["2", "+"]


@pytest.mark.parametrize("name", NAMES)
def test_a_saved_state_goes_on_in_program_mode(name):
    session = in_program_mode(name)
    shown_after("+ + + + + 1", session)
    opened = Session(resume(File("state", write_state(session.runner.engine))))
    for key in ("2", "-", "+", "*"):
        assert shown_after(key, opened) == shown_after(key, session)
    assert opened.engine.state == session.engine.state


def test_an_edit_keeps_the_other_lines_comments():
    session = in_program_mode("hp15c", ".title Twice\n2 ; two\n* ; times")
    shown_after("SST 5", session)
    program = session.engine.program
    assert (program.title, [line.comment for line in program.instructions]) == ("Twice", ["two", "", "times"])


@pytest.mark.parametrize(
    ("name", "keys", "display"),
    [
        ("hp15c", "P/R LBL A -1.5e3 * RTN P/R 2 A", "-3,000.0000"),
        ("hp16c", "P/R LBL A 1F + RTN P/R 1 GSB A", "20 h"),
        ("hp67", "PRGM LBL A X^2 SIN DEL RTN RUN 4 A", "16.00"),
        ("hp41", 'PRGM LBL "SQ" XEQ "FACT" -1.5e3 * GTO .. PRGM ASN "SQ" 11 USER 3 A', "-9,000.0000"),
        ("hp41", 'PRGM LBL "A1" 1 END LBL "A2" 2 PRGM CLP "A2" XEQ "A2"', "NONEXISTENT"),
        ("hp41", 'PRGM LBL "A1" PRGM ASN "A1" 11 CLP "A1" CAT 6', "CAT EMPTY"),
    ],
)
def test_program_mode_through_press(name, keys, display):
    calculator = rpnkit.Calculator(name)
    calculator.press(keys)
    assert calculator.display == display


def test_a_label_may_have_the_name_of_a_command():
    calculator = rpnkit.Calculator("hp67")
    calculator.load(rpnkit.assemble("run:\n7\nRTN", "hp67"))
    calculator.press("run")
    assert calculator.display == "7.00"


def test_the_catalogue_stops_on_a_program_that_has_no_label():
    session = session_of("hp41", 'LBL "ONE"\nEND\nSIN\nEND\nCOS')
    for key in ("SHIFT", "ENTER", "1"):
        session.press(key)
    session.advance()
    assert views.state(session)["display"] == "LBL⊤ONE"
    assert shown_after("R/S SST SST", session) == "END 4"
    assert shown_after("PRGM SST", session) == "01 SIN"


@pytest.mark.parametrize(
    ("name", "source", "characters", "display"),
    [
        ("hp15c", "LBL A\nPSE\nGTO A", "7 A B", "7.0000"),  # during a pause, B only stops the program
        ("hp15c", "LBL A\nPSE\nGTO A", "7 A Escape", "7.0000"),
        ("hp15c", "LBL B", "7 Enter 0 / B x", "7.0000"),
        ("hp15c", "LBL B", "0 / B", "0.0000"),
        ("hp15c", "LBL D\n1", "f r 2 Enter 3 ^", "8.0000"),  # in USER mode
        ("hp15c", "LBL B\n1", "g B", "1.0000"),
        ("hp12c", "", "2 n 1 0 i 1 0 0 c v 0 m u", "121.00"),
        ("hp41", "LBL A\n2\n*", "4 A", "8.0000"),
        ("hp41", "LBL A", "p t A", "01 GTO A"),
        ("hp41", "", "a x ^ 2", "X^2_"),
        ("hp41", "", "a h i Escape o", "O_"),
        ("hp41", "", "7 Enter 1 r . y", "7.0000"),
        ("hp41", "", "5 q a s i Escape", "5.0000"),
    ],
)
def test_shortcuts(name, source, characters, display):
    assert typed(characters, session_of(name, source)) == display


def test_nothing_is_lit_while_the_calculator_is_off():
    session = session_of("hp41")
    assert (shown_after("USER ON", session), session.engine.annunciators) == ("", ())
    assert (shown_after("ON", session), session.engine.annunciators) == ("0.0000", ("USER",))
