"""The HP-16C in emulators' files, in saved states and in ports."""

import json

import pytest

import rpnkit
from formats.emulator.states import read, write
from keying import program, seen
from rpnkit.api import resume
from rpnkit.files import File
from rpnkit.run.runner import Runner
from rpnkit.run.saved.document import write_state

FORMATS = ("swissmicros", "nonpareil", "x11-calc", "jrpn")
SESSIONS = (
    "0 WSIZE UNSGN FEDCBA9876543210 STO 1 STO I ENTER NOT ENTER 3 RLN SF 0 SF 5 OCT SST",
    "FFFF STO 0 STO .F 5 WSIZE 1'S 1F STO 2 STO I BIN",  # bits that no register shows, and minus zero
    "1 CHS STO I STO 0 FLOAT 3 1.5 STO 4 2e-30 ENTER FLOAT .",  # registers that hold no FLOAT number
)


def after(keys):
    runner = Runner.holding(program("LBL B;#B;FLOAT .;STO .A;GSB I;RCL (i);X=0?;D;RTN", "hp16c"))
    runner.press(runner.split(keys))
    return runner


@pytest.mark.parametrize("keys", SESSIONS)
@pytest.mark.parametrize("format", FORMATS)
def test_a_state_file_keeps_every_bit(format, keys):
    runner = after(keys)
    data, messages = write(runner.image(), format, lines_only=False)
    again = Runner.holding(read(data)).engine
    assert (again.image(), again.state.pool, messages) == (runner.image(), runner.engine.state.pool, "")


def test_a_dump_has_the_firmwares_layout():
    """These are the registers of the original firmware after the same keys."""
    text = write(after(SESSIONS[0]).image(), "swissmicros")[0].decode()
    assert text.startswith("DM16\n00  dcba9876543210  00000000000000  00000000000000  00000000000003\n")
    assert "200f0021000000  eae000000fe009\ne0  00000000000000  ba987654321000  0000000000fedc" in text
    assert "0000000000d4fd\nfc  acb5c79a3ad70b  dcba9876543210  000000000fe2fb  000000000002fc" in text


def test_jrpn_has_its_own_opcodes():
    state = json.loads(write(after("1234 STO 0").image(), "jrpn")[0])
    assert state["memory"]["storage"] == "571deab436def40d38".ljust(402, "0") + "1234"
    state["memory"]["storage"] = "49" + state["memory"]["storage"][2:]
    with pytest.raises(rpnkit.Error, match=r"line 001 is GTO \(i\)"):
        read(json.dumps(state).encode())


@pytest.mark.parametrize(
    ("change", "message"),
    [({"modelName": "15C"}, "JRPN 15C"), ({"wordSize": 65}, "wordSize"), ({"stack": ["0"]}, "missing or wrong")],
)
def test_a_wrong_jrpn_state_is_refused(change, message):
    state = json.loads(write(after("").image(), "jrpn")[0])
    with pytest.raises(rpnkit.Error, match=message):
        read(json.dumps(state | change).encode())


def test_the_larger_dm16_is_refused_by_name():
    with pytest.raises(rpnkit.Error, match="DM16_MC0 has more memory"):
        read(write(after("").image(), "swissmicros")[0].replace(b"DM16", b"DM16_MC0"))


def test_a_16c_file_has_capital_keycodes_and_no_modes():
    assert b"{    43 22  B } LBL B" in write(after("").engine.program, "16c")[0]
    with pytest.raises(rpnkit.Error, match="behave differently without DEC, WSIZE 8"):
        write(program(".mode DEC, WSIZE 8;12", "hp16c"), "16c", lines_only=False)


@pytest.mark.parametrize("keys", [*SESSIONS, "0 WSIZE 123456789A WINDOW 1", "00F"])
def test_a_saved_state_goes_on_where_it_stopped(keys):
    runner = after(keys)
    assert resume(File("state", write_state(runner.engine))).engine.state == runner.engine.state


def test_a_float_program_is_ported_both_ways():
    source = program(".mode FLOAT 2;LBL A;STO A;1/X;RCL A;+;1.5;*;RTN", "hp16c")
    there = rpnkit.port(source, "hp67")
    back = rpnkit.port(there.program, "hp16c").program
    for ported in (there.program, rpnkit.assemble(rpnkit.write(back, "source").decode())):
        (calc := rpnkit.Calculator(ported.machine)).load(ported)
        calc.press("10 GSB A")
        assert seen(calc, "display") == "display=15.15"


@pytest.mark.parametrize(
    ("lines", "message"),
    [("FLOAT 2;AND", "AND is for integers"), (".mode DEC;1/X", "starts in DEC"), ("LBL A;+", "nothing says")],
)
def test_any_other_port_is_refused(lines, message):
    with pytest.raises(rpnkit.Error, match=f"all in FLOAT mode.*{message}"):
        rpnkit.port(program(lines, "hp16c"), "hp15c")
