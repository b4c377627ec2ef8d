"""Graphs that are built by hand, with no original program."""

from decimal import Decimal
from itertools import pairwise

import pytest

import rpnkit
from porting.programs import program
from rpnkit.codegen import Graph, Node, Options, compile
from rpnkit.codegen.virtual import number, virtual_register
from rpnkit.diagnostics import Span
from rpnkit.machines import machine_named
from rpnkit.ops import OPS, Kind
from rpnkit.program import Operand
from support import DECIMAL_MACHINES

A = Operand(Kind.LABEL, "A")


def chain(text):
    """Nodes that follow one another. A register is virtual."""
    nodes = []
    for at, step in enumerate(text.split(", "), 1):
        name, _, register = step.partition(" ")
        if name.isdigit():
            nodes.append(Node(OPS["number"], number(Decimal(name)), at, (at,)))
        else:
            nodes.append(Node(OPS[name], virtual_register(register) if register else None, at, (at,)))
    for node, following in pairwise(nodes):
        node.next = None if node.op.name == "RTN" else following
    return nodes


def entered_at_a(nodes):
    next(node for node in nodes if node.op.name == "RTN").next = nodes[0]
    return Graph(nodes[0], {A: nodes[0]})


def sum_up_to_n():
    nodes = chain("STO n, 0, STO sum, RCL n, STO+ sum, 1, -, STO n, X>0?, RCL sum, RTN")
    nodes[8].next, nodes[8].otherwise = nodes[3], nodes[9]
    return entered_at_a(nodes)


def result(output, machine, argument):
    calculator = rpnkit.Calculator(machine)
    calculator.load(rpnkit.Program(machine, output.instructions, modes=output.modes))
    calculator.press(f"{argument} {'A' if machine_named(machine).label_keys else 'R/S'}")
    return calculator.peek("X")


@pytest.mark.parametrize("machine", DECIMAL_MACHINES)
def test_a_loop_compiles_and_runs(machine):
    assert result(compile(sum_up_to_n(), machine_named(machine)), machine, 10) == 55


@pytest.mark.parametrize("machine", DECIMAL_MACHINES)
def test_a_value_lives_through_a_call_and_an_argument_into_it(machine):
    nodes = chain("STO a, 3, STO b, GSB, RCL a, +, RTN, 7, STO c, RCL b, RCL c, *, RTN")
    nodes[3].callee = nodes[7]
    assert result(compile(entered_at_a(nodes), machine_named(machine)), machine, 100) == 121


@pytest.mark.parametrize("machine", DECIMAL_MACHINES)
def test_values_that_are_never_needed_together_share_a_register(machine):
    output = compile(entered_at_a(chain("STO a, SQRT, RCL a, +, STO b, SQRT, RCL b, +, RTN")), machine_named(machine))
    assert len({place for address, place in output.registers.items() if str(address).startswith("%")}) <= 1


def test_beside_the_machines_own_lines_only_free_registers_are_given_out():
    machine, graph = machine_named("hp15c"), sum_up_to_n()
    graph.top = graph.entries[A] = Node(OPS["STO"], Operand(Kind.REGISTER, 4), next=graph.top)
    options = Options(
        written_for=machine, instructions=program("hp15c", "STO 4").instructions, free_registers=(4, 5, 6)
    )
    output = compile(graph, machine, options)
    assert (output.registers[4], {output.registers["%n"], output.registers["%sum"]}) == (4, {5, 6})
    assert result(output, "hp15c", 4) == 10


def test_a_refusal_points_at_the_source():
    span = Span("area.rpn", 7)
    with pytest.raises(rpnkit.Error, match="the HP-12C has no SIN") as caught:
        compile(entered_at_a(chain("X^2, SIN, RTN")), machine_named("hp12c"), Options(spans={2: span}))
    assert caught.value.diagnostics[0].span == span


def test_a_graph_prints_its_nodes_and_edges():
    rows = sum_up_to_n().dump().splitlines()
    assert rows[:3] == ["top -> 0", "entry A -> 0", "0: STO %n -> 1"]
    assert rows[-3:] == ["8: X>0? -> 3 else 9", "9: RCL %sum -> 10", "10: RTN -> 0"]
