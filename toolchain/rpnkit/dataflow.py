"""The two walks that every analysis of a graph is made of. A node may be anything that can be hashed."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

N = TypeVar("N")
Fact = TypeVar("Fact")


def reach(roots: Iterable[N], successors: Callable[[N], Iterable[N]]) -> Iterator[N]:
    """The roots and all that they lead to, each once."""
    waiting = list(dict.fromkeys(roots))
    seen = set(waiting)
    while waiting:
        yield (node := waiting.pop())
        for after in successors(node):
            if after not in seen:
                seen.add(after)
                waiting.append(after)


def to_all(nodes: Iterable[N], fact: Fact) -> list[tuple[N, Fact]]:
    return [(node, fact) for node in nodes]


def solve(
    start: Iterable[tuple[N, Fact]],
    passed_on: Callable[[N, Fact], Iterable[tuple[N, Fact]]],
    meet: Callable[[Fact, Fact], Fact],
) -> dict[N, Fact]:
    """The fact at each node, once passing facts on changes none. `meet` joins two that come to the same node."""
    facts: dict[N, Fact] = {}
    waiting = list(start)
    while waiting:
        node, fact = waiting.pop()
        if node not in facts or (fact := meet(facts[node], fact)) != facts[node]:
            facts[node] = fact
            waiting += passed_on(node, fact)
    return facts
