"""The code generator: `compile(graph, machine, options)` turns a graph of instructions into one machine's lines.

graph, virtual    the input: `Graph` and `Node`, and the ops and registers that no machine has
from_program      makes a graph from a machine's lines
context, output   what goes in beside the graph, and what comes out
passes            the passes, in their order; start reading here
"""

from rpnkit.codegen.context import Options, Saving
from rpnkit.codegen.graph import Graph, Node
from rpnkit.codegen.output import Output
from rpnkit.codegen.passes import compile

__all__ = ["Graph", "Node", "Options", "Output", "Saving", "compile"]
