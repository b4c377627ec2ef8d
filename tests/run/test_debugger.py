"""The debugger and the run loop under it: looking at a run never changes it."""

from copy import deepcopy

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import rpnkit
from random_runs import runs
from rpnkit.machines import NAMES
from rpnkit.run import debugger as debugging
from rpnkit.run import history
from rpnkit.run.debugger import Breakpoint, Debugger
from rpnkit.run.runner import Runner

CALLING = "LBL A;GSB 1;1;+;RTN;LBL 1;1;2;+;STO 0;RTN"
COUNTING = "LBL A;1;STO+ 0;RCL 0;EEX;4;X=Y?;PSE;GTO A"


def debugger_of(source, machine="hp15c", max_steps=100_000):
    return Debugger(Runner.holding(rpnkit.assemble(source.replace(";", "\n"), machine), max_steps))


def suspended_at_first_line(runner, items):
    for key in runner.keys_of(items):
        runner.key_in(key)
        if runner.running:
            return True
    return False


@pytest.mark.parametrize("machine", NAMES)
@settings(max_examples=15)
@given(data=st.data())
def test_going_back_retraces_every_state(machine, data):
    program, items = data.draw(runs(machine))
    debugger = Debugger(runner := Runner.holding(program))
    states = []
    try:
        assume(suspended_at_first_line(runner, items))
        while runner.running and len(states) < 30:
            states.append(deepcopy(runner.engine.state))
            debugger.step()
    except rpnkit.Error:  # the line needs hardware
        assume(False)
    while states:
        lines = data.draw(st.integers(1, len(states)))
        assert debugger.back(lines) == lines
        assert runner.engine.state == states[-lines]
        del states[-lines:]
    assert debugger.back() == 0


def test_a_breakpoint_between_two_digits_does_not_part_them():
    debugger = debugger_of(CALLING)
    debugger.breakpoints[7] = Breakpoint()
    debugger.press(["5", "GSB A", "CLX"])
    assert (debugger.hit, debugger.runner.peek("X")) == (7, 1)
    assert debugger.unpressed == ["CLX"]
    debugger.press(["R/S"])
    assert (debugger.hit, debugger.runner.peek("X")) == (None, 18)


def test_another_key_halts_a_suspended_run():
    debugger = debugger_of(CALLING)
    debugger.breakpoints[7] = Breakpoint()
    debugger.press(["GSB A"])
    debugger.press(["7"])
    assert not debugger.runner.running
    assert (debugger.runner.peek("Y"), debugger.runner.peek("X")) == (1, 7)


def test_a_label_breaks_once_even_where_jumps_land_past_it():
    debugger = debugger_of("LBL A;1;LBL B;2;RTN", "ti59")
    debugger.breakpoints |= dict.fromkeys((0, 2), Breakpoint())
    debugger.press(["A"])
    assert (debugger.hit, debugger.runner.engine.position) == (0, 1)
    debugger.resume()
    assert (debugger.hit, debugger.runner.engine.position) == (2, 2)
    debugger.resume()
    assert not debugger.runner.running


def test_stepping_over_runs_a_call_or_a_solver_whole():
    debugger = debugger_of(CALLING)
    debugger.step()
    debugger.step_over()
    assert (debugger.runner.engine.position, debugger.runner.peek("0")) == (2, 12)
    debugger = debugger_of("SOLVE 1;RTN;RTN;LBL 1;3;-;RTN")
    debugger.step_over()
    assert (debugger.runner.engine.position, debugger.runner.peek("X")) == (1, 3)


def test_stepping_over_a_call_that_pushes_out_the_oldest_return():
    debugger = debugger_of("LBL A;GSB 1;LBL 1;GSB 2;LBL 2;GSB 3;LBL 3;GSB 4;R/S;LBL 4;7;RTN", "hp67")
    debugger.step(7)
    debugger.step_over()
    assert (debugger.runner.engine.position, debugger.runner.peek("X")) == (8, 7)


def test_a_call_that_sst_made_names_its_own_line():
    runner = Runner.holding(rpnkit.assemble("LBL A\nGSB 1\nRTN\nLBL 1\nR/S\nRTN\n", "hp67"))
    runner.press(["SST", "SST"])
    assert runner.engine.callers == [1]


def test_a_watch_stops_after_the_line_that_changes_it():
    debugger = debugger_of(CALLING)
    debugger.watch("0")
    debugger.press(["3", "STO 0", "GSB A"])
    assert debugger.changes == [("0", 3, 15)]
    assert debugger.runner.engine.position == 10


def test_going_back_from_an_error_shows_its_cause():
    debugger = debugger_of("LBL A;2;-;1/X;RTN")
    debugger.press(["2", "GSB A"])
    assert debugger.runner.engine.display.strip() == "Error 0"
    debugger.back(2)
    assert (debugger.runner.peek("Y"), debugger.runner.peek("X"), debugger.runner.engine.position) == (2, 2, 2)


def test_a_step_dismisses_an_error():
    debugger = debugger_of("5;RTN")
    debugger.press(["0", "1/X"])
    debugger.step()
    assert debugger.runner.peek("X") == 5


@pytest.mark.parametrize(("machine", "key"), [("hp12c", "P/R"), ("ti59", "LRN")])
def test_a_step_is_refused_in_program_mode(machine, key):
    debugger = debugger_of("1;2", machine)
    debugger.press([key])
    before = deepcopy(debugger.runner.engine.state), debugger.runner.engine.program
    with pytest.raises(rpnkit.Error, match="leave program mode"):
        debugger.step()
    assert (debugger.runner.engine.state, debugger.runner.engine.program) == before


def test_going_back_through_a_search_whose_rounds_are_many_steps():
    debugger = debugger_of("1", "hp12c", max_steps=2000)
    with pytest.raises(rpnkit.StepLimit):
        debugger.press(["100000", "PV", "2", "CHS", "PMT", "2500", "AMORT"])
    assert (debugger.back(), debugger.runner.steps) == (1, 1500)


def test_a_pause_at_full_speed_is_shown_once_and_can_be_stopped_at(monkeypatch):
    monkeypatch.setattr(debugging, "_PATIENCE", 100)
    debugger, shown = debugger_of(COUNTING), []

    def pause(text):
        shown.append(text.strip())
        debugger.runner.stopping = True

    debugger.runner.engine.show, debugger.runner.on_slice = pause, lambda: None
    debugger.press(["GSB A"])
    assert (shown, debugger.runner.peek("0"), debugger.runner.engine.position) == (["10,000.0000"], 10_000, 8)
    assert debugger.uncounted > 0
    assert debugger.uncounted + debugger.counts.total() == debugger.runner.steps == 80_000


def test_history_is_bounded(monkeypatch):
    monkeypatch.setattr(history, "MOST_SNAPSHOTS", 5)
    debugger = debugger_of(COUNTING)
    for _ in range(20):
        debugger.step()
    assert debugger.back(100) == 5


@pytest.mark.parametrize("limit", [1, 63, 64, 5003, 30_001])
def test_the_step_limit_is_the_same_watched_or_not(limit):
    fast, watched, lines = (
        debugger_of(COUNTING, max_steps=limit).runner,
        debugger_of(COUNTING, max_steps=limit).runner,
        [],
    )
    watched.on_line = lines.append
    for runner in (fast, watched):
        with pytest.raises(rpnkit.StepLimit):
            runner.press(["GSB A"])
    assert fast.steps == watched.steps == len(lines) == limit
    assert fast.engine.state == watched.engine.state


def test_the_top_of_memory_is_not_taken_for_the_first_line():
    debugger = debugger_of("LBL A;X^2")
    debugger.press(["GSB A"])
    assert debugger.counts == {0: 1, 1: 1, 2: 1}


@pytest.mark.parametrize(
    ("machine", "source", "keys", "positions"),
    [
        *((machine, "1;X=0?;2;+", "SST;SST;5;SST", [0, 1, 3]) for machine in NAMES if machine != "ti59"),
        ("hp67", "GSB 1;R/S;LBL 1;SIN;RTN", "SST", [0, 2, 3, 4]),
        ("hp12c", "1;2", "P/R;SST;SST", []),
        ("hp41", "SIN;COS", "SST;USER;ALPHA", [0]),
        ("ti59", "STO 01;INV SIN;PI", "SST;SST;1;SST;SST;SST", [0, 1, 2]),
        ("ti59", "PI;SIN", "SST;LRN;SST", [0]),
    ],
)
def test_lines_run_by_the_sst_key_are_traced_and_counted(machine, source, keys, positions):
    debugger, traced = debugger_of(source, machine), []
    debugger.on_line = traced.append
    debugger.press(keys.split(";"))
    assert traced == sorted(debugger.counts.elements()) == positions
