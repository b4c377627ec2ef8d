"""Running behind the page: pauses, stopping and speed. The clock is the test's own."""

import itertools
from base64 import b64encode

import pytest

import rpnkit
from rpnkit.machines import NAMES
from rpnkit.run import pace
from rpnkit.web import session
from web.asking import app_of, ask, press


class Clock:
    """Creeps on each time that it is read."""

    def __init__(self):
        self.skipped, self._readings = 0.0, itertools.count()

    def monotonic(self):
        return self.skipped + next(self._readings) / 10_000


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    monkeypatch.setattr(session, "time", clock := Clock())
    monkeypatch.setattr(pace, "monotonic", clock.monotonic)
    return clock


def test_a_pause_lasts_a_second_and_holds_the_program(clock):
    app = app_of("hp15c", "LBL 0\n1\n+\nPSE\nGTO 0")
    assert press(app, "R/S")["display"] == "1.0000"
    clock.skipped += 0.9
    assert ask(app, "wait")["state"]["display"] == "1.0000"
    clock.skipped += 0.2
    assert ask(app, "wait")["state"]["display"] == "2.0000"
    state = press(app, "R/S")
    assert (state["display"], state["next_look"], state["position"]) == ("2.0000", None, 4)
    assert state["shown"] == ["1.0000", "2.0000"]


def test_each_of_several_displays_from_one_line_is_shown(clock):
    app = app_of("hp67")
    seen = [press(app, "1 ENTER 2 ENTER 3 ENTER 4 g R/S")["display"]]
    for _ in range(3):
        clock.skipped += 1
        seen.append(ask(app, "wait")["state"]["display"])
    assert seen == ["1.00", "2.00", "3.00", "4.00"]


@pytest.mark.parametrize(("name", "display"), [("hp67", "24.00"), ("hp41", "24.0000")])
def test_a_number_can_be_keyed_during_a_pause(name, display, clock):
    app = app_of(name, "CLX\nPSE\nENTER\n+\nRTN")
    assert press(app, "R/S 1 2")["running"]
    clock.skipped += 1
    assert ask(app, "wait")["state"]["display"] == display


def test_a_number_can_be_keyed_during_a_pause_in_a_module(clock):
    module = rpnkit.write(rpnkit.assemble('LBL "ASK"\nCLX\nPSE\nENTER\n+', "hp41"), "mod")
    app = app_of("hp41", 'XEQ "ASK"\nRTN')
    ask(app, "plug", **{"file:m.mod": b64encode(module).decode()})
    press(app, "R/S 1 2")
    clock.skipped += 1
    assert ask(app, "wait")["state"]["display"] == "24.0000"


def test_printing_holds_nothing_up():
    state = press(app_of("ti59", "1\nPRT\n2\nPRT\nR/S"), "R/S")
    assert ([line.strip() for line in state["paper"]["lines"]], state["next_look"]) == (["1.", "2."], None)


@pytest.mark.parametrize("name", NAMES)
def test_an_endless_program_gives_way_and_stops(name):
    app = app_of(name, {"ti59": "RST", "hp12c": "GTO 01", "hp25": "GTO 01"}.get(name, "LBL 1\nGTO 1"))
    state = press(app, "R/S")
    assert (state["running"], state["display"]) == (True, None)
    assert press(app, "5")["running"] == (name in ("hp41", "ti59"))
    assert not ask(app, "step")["state"]["running"]
    assert press(app, "R/S")["running"]
    assert not press(app, "R/S")["running"]


def test_what_rpnkit_cannot_run_stops_with_a_message():
    state = press(app_of("hp15c", "1\nBYTES FF FF"), "R/S")
    assert not state["running"] and "cannot run" in state["messages"][0]["text"]


def test_reset_goes_back_to_the_moment_of_loading():
    app = app_of("hp15c", ".register n at 1 = 5\nSTO+ n")
    assert press(app, "2 R/S f")["registers"] == [["1", "n", "7"]]
    state = ask(app, "reset")["state"]
    assert (state["registers"], state["pending"], state["display"]) == ([["1", "n", "5"]], "", "0.0000")


def test_at_real_speed_a_program_takes_the_machines_time(clock):
    app = app_of("hp15c", "1\nSIN\nCOS\nTAN\nLN")
    quick = press(app, "R/S")
    seconds = float(quick["time"].split()[0])
    ask(app, "speed", real="yes")
    state, began = press(app, "R/S"), clock.skipped
    while state["next_look"] is not None:
        assert state["display"] is None
        clock.skipped += state["next_look"]
        state = ask(app, "wait")["state"]
    assert seconds > 2 and clock.skipped - began == pytest.approx(seconds, abs=0.3)
    assert state["display"] == quick["display"]
    assert ask(app, "choose", machine="hp41")["state"]["real_speed"]
