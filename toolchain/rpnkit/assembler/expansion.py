"""The first pass: walk the syntax tree, follow includes, conditions and macros, and leave a flat list of statements."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import partial
from itertools import count
from typing import NamedTuple

from rpnkit.assembler.declarations import Declarations, Symbol
from rpnkit.assembler.expressions import evaluate, literal, number_in
from rpnkit.assembler.sources import Limits, Sources
from rpnkit.assembler.statements import Call, Comments, Complaints, Site, Statement, comment_of
from rpnkit.diagnostics import Span, did_you_mean, plural, quoted
from rpnkit.machines import NAMES, canonical_name
from rpnkit.machines.suggest import has_mnemonic
from rpnkit.ops import Kind
from rpnkit.program import EMPTY, Example, Exchange, SourceLine
from rpnkit.syntax.forms import advice_for
from rpnkit.syntax.parser import MOST_WORDS
from rpnkit.syntax.tree import (
    Branch,
    Compound,
    Expression,
    Node,
    ParsedLine,
    SourceError,
    Word,
    between_commas,
    check_name,
    joined,
    lines_in,
    text_of,
)
from rpnkit.target.machine import Machine

_IN_EXAMPLES = ("", "if", "error")


class Macro(NamedTuple):
    definition: Compound
    labels: frozenset[str]  # those that its lines define


class DeclaredFunction(NamedTuple):
    block: Compound  # with only the statements that its conditions choose
    symbol: Symbol
    position: int  # how many statements come before it
    asm: Mapping[Span, range]  # the statements of each `asm` block, by its first line
    heading: tuple[str, ...]


class Extent(NamedTuple):
    """The range of statements that one macro call made."""

    call: Call
    start: int
    stop: int


class _Frame(NamedTuple):
    """The includes, macro call and example that a line is inside."""

    depth: int = 0
    active: tuple[str, ...] = ()  # the files and macros that are being expanded
    call: Call | None = None
    arguments: Mapping[str, tuple[Word, ...]] = EMPTY
    labels: frozenset[str] = frozenset()  # those that are local to the call
    rows: list[Exchange] | None = None  # of the example
    body: list[Node] | None = None  # the statements of a function, or of a block in it
    asm: dict[Span, range] | None = None  # of that function


class Expansion:
    """Expands one source. `read` fills in the public attributes."""

    def __init__(self, machine: Machine, sources: Sources, complaints: Complaints) -> None:
        self.statements: list[Statement] = []
        self.extents: list[Extent] = []
        self.declarations = Declarations(machine)
        self.macros: dict[str, Macro] = {}
        self.functions: dict[str, DeclaredFunction] = {}
        self.title = ""
        self.description: list[str] = []
        self.examples: list[Example] = []
        self.comments = Comments()

        self._machine, self._sources, self._complaints = machine, sources, complaints
        self._limits, self._calls = Limits(machine), count(1)

    def read(self, lines: Sequence[SourceLine]) -> None:
        self._walk(self._sources.parse(lines), _Frame(active=(lines[0].span.file,) if lines else ()))
        self._sources.warn_of_unreached()

    def _walk(self, nodes: Sequence[Node], frame: _Frame) -> None:
        for node in nodes:
            line = node if isinstance(node, ParsedLine) else node.line
            site = Site(line.source.span, frame.call)
            self._limits.count_line(line.source, site, frame.depth)
            try:
                self._sources.check_syntax(line)
                if frame.rows is not None and line.directive not in _IN_EXAMPLES:
                    fix = "close the example with .end first"
                    raise SourceError(f".{line.directive} cannot stand in an example", fix)
                if isinstance(node, Compound):
                    self._block(node, site, frame)
                else:
                    self._line(node, site, frame)
            except SourceError as error:
                self._complaints.caught(site, error)

    # Lines.

    def _line(self, line: ParsedLine, site: Site, frame: _Frame) -> None:
        if line.directive:
            self._directive(line, site, frame)
        elif frame.rows is not None:
            if line.keys:
                keys, display = " ".join(key.text for key in line.keys), line.displays[-1] if line.displays else None
                frame.rows.append(Exchange(keys, line.displays[:-1], display, site.span))
        elif frame.body is None:
            self._plain_line(line, site, frame)
        elif line.keyword:
            frame.body.append(line)

    def _plain_line(self, line: ParsedLine, site: Site, frame: _Frame) -> None:
        comment = comment_of(line)
        if line.source.instruction:
            self._emit(Statement(site, (), comment=comment, instruction=line.source.instruction))
            return
        if line.label:
            name = self._substitute((line.label,), frame)
            check_name(joined(name))
            self._emit(Statement(site, name, is_label=True, comment="" if line.words else comment))
        words = self._substitute(line.words, frame)
        if words and words[0].text in self.macros:
            self._call(words, site, comment, frame)
        elif words:
            self._limits.count_instruction(line.source, words)
            self._emit(Statement(site, words, comment=comment))
        elif not line.label and (line.comment is not None or comment):
            self.comments.add(line.comment or comment, site.span)

    def _emit(self, statement: Statement) -> None:
        self.statements.append(self.comments.attached_to(statement))

    def _substitute(self, written: Sequence[Word], frame: _Frame) -> tuple[Word, ...]:
        """The words with values in place of expressions, and arguments in place of parameters."""
        words: list[Word] = []
        for word in written:
            if word.expression:
                self._limits.operations += len(word.expression.parts()) - 1
                value = evaluate(word.expression, partial(self._value_of, frame))
                words.append(word._replace(text=literal(value), expression=None, value=value))
            elif word.text in frame.arguments:
                first, *rest = (given._replace(at=word.at, width=word.width) for given in frame.arguments[word.text])
                words += [first._replace(gap=word.gap), *rest]
                self._limits.lines += len(rest) // 4  # so that long arguments cannot multiply the work
            elif frame.call and word.text in frame.labels:
                words.append(word._replace(scope=frame.call.number))
            else:
                words.append(word)
        if len(words) > MOST_WORDS:
            raise SourceError(f"this line expands beyond the limit of {MOST_WORDS} words")
        return tuple(words)

    def _value_of(self, frame: _Frame, name: Expression) -> Decimal:
        if not (given := frame.arguments.get(name.text)):
            return self.declarations.value_of(name.text, name)
        value = number_in(given[0]._replace(at=name.at, width=name.width)) if len(given) == 1 else None
        return self.declarations.value_of(text_of(given), name) if value is None else value

    # Blocks.

    def _block(self, block: Compound, site: Site, frame: _Frame) -> None:
        match block.line.directive:
            case "macro":
                self._define(block, frame)
            case "function":
                self._function(block, site, frame)
            case "example":
                self._example(block, frame)
            case "if":
                self._if(block, frame)
            case _:
                self._control(block, frame)

    def _define(self, block: Compound, frame: _Frame) -> None:
        assert block.name
        name, span = block.name.text, block.line.source.span
        self.comments.drop_above(span)
        if frame.call:
            raise SourceError("a macro cannot be defined inside another", "move it above")
        if name not in self.macros:
            self.macros[name] = Macro(block, frozenset(line.label.text for line in lines_in(block.body) if line.label))
        elif (earlier := self.macros[name].definition.line.source.span) != span:
            raise SourceError(f"the macro '{name}' is already defined at {earlier}", "rename one", block.name)

    def _call(self, words: Sequence[Word], site: Site, comment: str, frame: _Frame) -> None:
        name = words[0].text
        definition, labels = self.macros[name]
        if f".macro {name}" in frame.active:
            fix = "a macro is copied in; to repeat, use a loop"
            raise SourceError(f"the macro '{name}' calls itself", fix, words[0])
        parameters, given = [word.text for word in definition.parameters], between_commas(words[1:])
        if len(given) != len(parameters):
            fix = f"write {name} {', '.join(parameters)}".rstrip()
            raise SourceError(f"'{name}' takes {plural(len(parameters), 'argument')}, not {len(given)}", fix)
        self.comments.of_call = self.comments.of_call or comment
        call, start = Call(name, site, next(self._calls)), len(self.statements)
        own = frozenset(label for label in labels if (label, 0) not in self.declarations.symbols)
        self._limits.lines += len(labels) // 8
        arguments = dict(zip(parameters, given, strict=True))
        self._walk(definition.body, _Frame(frame.depth + 1, (*frame.active, f".macro {name}"), call, arguments, own))
        self.extents.append(Extent(call, start, len(self.statements)))

    def _function(self, block: Compound, site: Site, frame: _Frame) -> None:
        assert block.name
        if self._machine.has_integers:
            message = f"a .function cannot be compiled for the {self._machine.title}, whose numbers are binary words"
            raise SourceError(message, "write the routine in instructions, or as a .macro")
        if frame.call or frame.asm is not None:
            raise SourceError("a function cannot be defined inside a macro or another function", "move it above")
        note = ": ".join(filter(None, (block.signature, comment_of(block.line))))
        symbol = self.declarations.entry(block.name, self._substitute(block.label, frame), site, note)
        asm: dict[Span, range] = {}
        position, heading = len(self.statements), self.comments.take()
        chosen = self._chosen(block, frame._replace(asm=asm))
        self.functions.setdefault(block.name.text, DeclaredFunction(chosen, symbol, position, asm, heading))

    def _chosen(self, block: Compound, frame: _Frame) -> Compound:
        """The block with only the statements that its conditions choose."""
        branches = []
        for line, nodes in block.branches:
            body: list[Node] = []
            self._walk(nodes, frame._replace(depth=frame.depth + 1, body=body))
            branches.append(Branch(line, tuple(body)))
        return block._replace(branches=tuple(branches))

    def _control(self, block: Compound, frame: _Frame) -> None:
        assert frame.body is not None and frame.asm is not None
        for line in (*(branch.line for branch in block.branches[1:]), *filter(None, [block.end])):
            self._walk([line], frame._replace(body=[]))
        if block.line.keyword != "asm":
            frame.body.append(self._chosen(block, frame))
            return
        start = len(self.statements)
        self._walk(block.body, frame._replace(depth=frame.depth + 1, body=None))
        frame.asm[block.line.source.span] = range(start, len(self.statements))
        frame.body.append(block)

    def _example(self, block: Compound, frame: _Frame) -> None:
        self.comments.drop_above(block.line.source.span)
        rows: list[Exchange] = []
        self._walk(block.body, frame._replace(depth=frame.depth + 1, rows=rows))
        if rows:
            self.examples.append(Example(block.line.text.strip(), tuple(rows)))

    def _if(self, block: Compound, frame: _Frame) -> None:
        self._limits.lines += len(block.branches) - 1
        for line, body in block.branches:
            try:
                self._sources.check_syntax(line)
                holds = line.directive == "else" or self._holds(self._substitute(line.words, frame))
            except SourceError as error:
                self._complaints.caught(Site(line.source.span, frame.call), error)
                return
            if holds:
                self._walk(body, frame._replace(depth=frame.depth + 1))
                return

    def _holds(self, words: Sequence[Word]) -> bool:
        negated = words[0].text.lower() == "not"
        if not (words := words[negated:]):
            raise SourceError("the condition is missing", advice_for("if"))
        if len(words) > 1 and words[0].text.lower() == "has":
            return has_mnemonic(text_of(words[1:]), self._machine) != negated
        if len(words) == 1 and words[0].value is not None:
            return bool(words[0].value) != negated
        names = {_machine_name(word, advice_for("if")) for word in words if word.text not in (",", "or")}
        return bool(names & {self._machine.name, self._machine.base}) != negated

    # Other directives.

    def _directive(self, line: ParsedLine, site: Site, frame: _Frame) -> None:
        words, in_main_file = self._substitute(line.words, frame), len(frame.active) == 1
        match line.directive:
            case "machine":
                self._check_machine(joined(words), site, in_main_file)
            case "title" if not self.title:  # the first stands, so a file can retitle one that it includes
                self.title = line.text.strip()
            case "title" if in_main_file:
                self.description.append(line.text)
            case "description":
                self.description.append(line.text)
            case "const":
                self.declarations.constant(words, site)
            case "register" | "flag" | "label":
                self.declarations.symbol(Kind(line.directive), words, site, comment_of(line))
            case "mode":
                self.declarations.mode(words, site)
            case "xrom":
                self.declarations.xrom(words)
            case "module":
                self.declarations.machine = self._sources.plug(text_of(words), site, self.declarations.machine)
            case "include" if frame.body is not None:
                raise SourceError("a file cannot be included among a function's statements", "move this line above")
            case "include":
                self._include(text_of(words), site, frame)
            case "error":
                raise SourceError(line.text or f"this source is not for the {self._machine.title}")

    def _check_machine(self, word: Word, site: Site, in_main_file: bool) -> None:
        if (name := _machine_name(word)) not in (self._machine.name, self._machine.base) and in_main_file:
            message = f"this source is written for {name}, and is being assembled for the {self._machine.title}"
            self._complaints.add("note", site, message)

    def _include(self, name: str, site: Site, frame: _Frame) -> None:
        path, nodes = self._sources.included(name, site.span.file)
        if path in frame.active:
            raise SourceError(f"{name} includes itself", "move what the files share into a third")
        self._walk(nodes, _Frame(frame.depth + 1, (*frame.active, path), frame.call))


def _machine_name(word: Word, fix: str = "") -> str:
    if not (name := canonical_name(word.text)):
        fix = did_you_mean(word.text, NAMES, fix or f"the machines are {', '.join(NAMES)}")
        raise SourceError(f"there is no machine called {quoted(word.text)}", fix, word)
    return name
