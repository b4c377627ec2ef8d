"""The first pass: walk the syntax tree, follow includes, conditions and macros, and leave a flat list of statements."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import cache, partial
from typing import NamedTuple

from rpnkit.assembler.declarations import Declarations, Symbol
from rpnkit.assembler.expressions import evaluate, literal, number_in
from rpnkit.assembler.statements import Call, Complaints, Site, Statement
from rpnkit.diagnostics import MOST_ERRORS, Error, Span, did_you_mean, failure, plural, quoted
from rpnkit.files import LARGEST_FILE, File, Opener
from rpnkit.machines import NAMES, canonical_name
from rpnkit.machines.suggest import has_mnemonic
from rpnkit.ops import Kind
from rpnkit.program import EMPTY, Example, Exchange, Module, SourceLine, source_lines
from rpnkit.syntax.forms import advice_for
from rpnkit.syntax.nesting import DEEPEST, TOO_DEEP
from rpnkit.syntax.parser import MOST_WORDS, parse_lines
from rpnkit.syntax.tree import (
    ControlBlock,
    ExampleBlock,
    ExampleRow,
    Expression,
    FunctionBlock,
    IfBlock,
    MacroBlock,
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

MOST_LINES = 100_000
MOST_OPERATIONS = 50_000
MOST_DIFFERENT = 10_000  # instructions: far more than any machine holds, and each is slow to read

_TOO_MANY_LINES = f"the source expands beyond the limit of {MOST_LINES:,} lines"
_TOO_MANY_OPERATIONS = f"the expressions are over the limit of {MOST_OPERATIONS:,} operations in all"
_MOST_MODULES = 10
_LONGEST_WORD = 1000
_IN_EXAMPLES = ("", "if", "error")


# Finds what `.module` names: (the name, a way to open it if it is a file) -> Module.
ModuleOpener = Callable[[str, Callable[[str], File]], Module]


class Macro(NamedTuple):
    definition: MacroBlock
    labels: frozenset[str]  # those that its lines define


class DeclaredFunction(NamedTuple):
    block: FunctionBlock  # with only the statements that its conditions choose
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

    def __init__(
        self, machine: Machine, complaints: Complaints, open_beside: Opener | None, open_module: ModuleOpener
    ) -> None:
        self.statements: list[Statement] = []
        self.extents: list[Extent] = []
        self.declarations = Declarations(machine)
        self.macros: dict[str, Macro] = {}
        self.functions: dict[str, DeclaredFunction] = {}
        self.title = ""
        self.description: list[str] = []
        self.examples: list[Example] = []
        self.comments: list[str] = []  # lines that wait for the next statement

        self._machine, self._complaints, self._open_beside = machine, complaints, open_beside
        self._open_module = open_module
        self._load = cache(self._load_file)
        self._unreported: dict[SourceError, Span] = {}  # syntax errors on lines that have not been reached
        self._lines = self._operations = self._calls = self._included_bytes = 0
        self._comments_end: tuple[str, int] = ("", 0)  # the file and line after the last run of comment lines
        self._comments_start = 0  # where that run begins in `comments`
        self._different: set[tuple[str, str]] = set()
        self._remark = ""  # the comment on a macro call, which goes to the macro's first line

    def read(self, lines: Sequence[SourceLine]) -> None:
        if len(lines) > MOST_LINES:
            raise failure(_TOO_MANY_LINES, lines[MOST_LINES].span)
        self._walk(self._parse(lines), _Frame(active=(lines[0].span.file,) if lines else ()))
        for error, span in list(self._unreported.items())[:MOST_ERRORS]:
            message = f"{error.message}, in a part that is not assembled"
            self._complaints.add("warning", Site(span), message, error.fix, error.place)

    def _parse(self, lines: Sequence[SourceLine]) -> tuple[Node, ...]:
        tree, nesting_errors = parse_lines(lines)
        for _, message, span, fix in nesting_errors:
            if message == TOO_DEEP:
                raise failure(message, span)
            self._complaints.error(Site(span or lines[0].span), message, fix)
        self._unreported |= {line.error: line.source.span for line in lines_in(tree) if line.error}
        return tree

    def _walk(self, nodes: Sequence[Node], frame: _Frame) -> None:
        for node in nodes:
            line = node if isinstance(node, ParsedLine) else node.line
            site = Site(line.source.span, frame.call)
            self._count(line, site, frame)
            try:
                self._check_syntax(line)
                if frame.rows is not None and line.directive not in _IN_EXAMPLES:
                    fix = "close the example with .end first"
                    raise SourceError(f".{line.directive} cannot stand in an example", fix)
                self._visit(node, site, frame)
            except SourceError as error:
                self._complaints.caught(site, error)

    def _visit(self, node: Node, site: Site, frame: _Frame) -> None:
        match node:
            case ParsedLine() if node.directive:
                self._directive(node, site, frame)
            case ParsedLine() if frame.body is not None:
                frame.body.extend([node] * bool(node.keyword))
            case ParsedLine() if frame.rows is None:
                self._line(node, site, frame)
            case ExampleRow(_, keys, displays) if frame.rows is not None:
                pauses, display = displays[:-1], displays[-1] if displays else None
                frame.rows.append(Exchange(" ".join(key.text for key in keys), pauses, display, site.span))
            case ExampleBlock():
                self._example(node, frame)
            case MacroBlock():
                self._define(node, frame)
            case FunctionBlock() if self._machine.has_integers:
                message = (
                    f"a .function cannot be compiled for the {self._machine.title}, whose numbers are binary words"
                )
                raise SourceError(message, "write the routine in instructions, or as a .macro")
            case FunctionBlock():
                self._function(node, site, frame)
            case ControlBlock():
                self._control(node, frame)
            case IfBlock():
                self._if(node, frame)

    def _check_syntax(self, line: ParsedLine) -> None:
        if line.error:
            self._unreported.pop(line.error, None)
            raise line.error.with_traceback(None)

    def _count(self, line: ParsedLine, site: Site, frame: _Frame) -> None:
        """Hold the expansion to its limits."""
        if frame.depth > DEEPEST:
            raise failure(TOO_DEEP, site.span)
        self._lines += 1 + len(line.source.text) // _LONGEST_WORD
        if self._lines > MOST_LINES or self._operations > MOST_OPERATIONS:
            while site.call:
                site = site.call.site
            message = _TOO_MANY_LINES if self._lines > MOST_LINES else _TOO_MANY_OPERATIONS
            raise failure(message, site.span, "look for macros or includes that multiply one another")

    def _count_different(self, line: SourceLine, words: Sequence[Word]) -> None:
        self._different.add((line.text, words[-1].text))
        if len(self._different) > MOST_DIFFERENT:
            title, memory = self._machine.title, self._machine.memory
            holds = f"the {title} holds {plural(memory.capacity, memory.unit)}"
            raise failure(f"the program is far too long: it has over {MOST_DIFFERENT:,} lines, and {holds}", line.span)

    # Lines.

    def _line(self, line: ParsedLine, site: Site, frame: _Frame) -> None:
        comment = _comment_of(line)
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
            self._count_different(line.source, words)
            self._emit(Statement(site, words, comment=comment))
        elif not line.label and (line.comment is not None or comment):
            self._comment(line.comment or comment, site.span)

    def _emit(self, statement: Statement) -> None:
        if self.comments or self._remark:
            comment = ": ".join(filter(None, (self._remark, statement.comment)))
            statement = statement._replace(comment=comment, heading=tuple(self.comments))
            self.comments, self._remark, self._comments_start = [], "", 0
        self.statements.append(statement)

    def _comment(self, text: str, span: Span) -> None:
        if self._comments_end != (span.file, span.line):
            self._comments_start = len(self.comments)
        self._comments_end = span.file, span.line + 1
        self.comments.append(text.rstrip())

    def _drop_comments_above(self, span: Span) -> None:
        """Comments straight above a macro or an example are about it, not about the next instruction."""
        if self._comments_end == (span.file, span.line):
            del self.comments[self._comments_start :]

    def _substitute(self, written: Sequence[Word], frame: _Frame) -> tuple[Word, ...]:
        """The words with values in place of expressions, and arguments in place of parameters."""
        words: list[Word] = []
        for word in written:
            if word.expression:
                self._operations += len(word.expression.parts()) - 1
                value = evaluate(word.expression, partial(self._value_of, frame))
                words.append(word._replace(text=literal(value), expression=None, value=value))
            elif word.text in frame.arguments:
                first, *rest = (given._replace(at=word.at, width=word.width) for given in frame.arguments[word.text])
                words += [first._replace(gap=word.gap), *rest]
                self._lines += len(rest) // 4  # so that long arguments cannot multiply the work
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

    def _define(self, block: MacroBlock, frame: _Frame) -> None:
        assert block.name
        name, span = block.name.text, block.line.source.span
        self._drop_comments_above(span)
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
        self._calls += 1
        self._remark = self._remark or comment
        call, start = Call(name, site, self._calls), len(self.statements)
        own = frozenset(label for label in labels if (label, 0) not in self.declarations.symbols)
        self._lines += len(labels) // 8
        arguments = dict(zip(parameters, given, strict=True))
        self._walk(definition.body, _Frame(frame.depth + 1, (*frame.active, f".macro {name}"), call, arguments, own))
        self.extents.append(Extent(call, start, len(self.statements)))

    def _function(self, block: FunctionBlock, site: Site, frame: _Frame) -> None:
        assert block.name
        if frame.call or frame.asm is not None:
            raise SourceError("a function cannot be defined inside a macro or another function", "move it above")
        note = ": ".join(filter(None, (block.signature, _comment_of(block.line))))
        symbol = self.declarations.entry(block.name, self._substitute(block.label, frame), site, note)
        asm: dict[Span, range] = {}
        function = DeclaredFunction(block, symbol, len(self.statements), asm, tuple(self.comments))
        self.comments, self._comments_start = [], 0
        body = self._chosen(block.body, frame._replace(asm=asm))
        self.functions.setdefault(block.name.text, function._replace(block=block._replace(body=body)))

    def _chosen(self, nodes: Sequence[Node], frame: _Frame) -> tuple[Node, ...]:
        body: list[Node] = []
        self._walk(nodes, frame._replace(depth=frame.depth + 1, body=body))
        return tuple(body)

    def _control(self, block: ControlBlock, frame: _Frame) -> None:
        assert frame.body is not None and frame.asm is not None
        for line in (*(branch.line for branch in block.branches[1:]), *filter(None, [block.end])):
            self._walk([line], frame._replace(body=[]))
        if block.line.keyword != "asm":
            branches = (branch._replace(body=self._chosen(branch.body, frame)) for branch in block.branches)
            frame.body.append(block._replace(branches=tuple(branches)))
            return
        start = len(self.statements)
        self._walk(block.branches[0].body, frame._replace(depth=frame.depth + 1, body=None))
        frame.asm[block.line.source.span] = range(start, len(self.statements))
        frame.body.append(block)

    def _example(self, block: ExampleBlock, frame: _Frame) -> None:
        self._drop_comments_above(block.line.source.span)
        rows: list[Exchange] = []
        self._walk(block.body, frame._replace(depth=frame.depth + 1, rows=rows))
        if rows:
            self.examples.append(Example(block.line.text.strip(), tuple(rows)))

    def _if(self, block: IfBlock, frame: _Frame) -> None:
        self._lines += len(block.branches) - 1
        for line, body in block.branches:
            try:
                self._check_syntax(line)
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
                self.declarations.symbol(Kind(line.directive), words, site, _comment_of(line))
            case "mode":
                self.declarations.mode(words, site)
            case "xrom":
                self.declarations.function(words)
            case "module":
                self._plug(text_of(words).strip('"'), site)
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

    def _plug(self, name: str, site: Site) -> None:
        def open_file(name: str) -> File:
            if not self._open_beside:
                raise SourceError("this text is not a file, so it can name none", "plug the module in when you run it")
            return self._open_beside(name, site.span.file)

        declared = self.declarations
        if len(declared.machine.modules) >= _MOST_MODULES:
            raise SourceError(f"no calculator takes more than {_MOST_MODULES} modules")
        try:
            declared.machine = declared.machine.with_modules([self._open_module(name, open_file)])
        except Error as error:
            _, message, span, fix = error.diagnostics[0]
            raise SourceError(f"{span}: {message}" if span else message, fix) from None

    def _include(self, name: str, site: Site, frame: _Frame) -> None:
        if len(name) < 3 or name[0] != '"' or name[-1] != '"':
            raise SourceError("the file's name is missing, or not in quotes", advice_for("include"))
        path, nodes = self._load(name[1:-1], site.span.file)
        if path in frame.active:
            raise SourceError(f"{name} includes itself", "move what the files share into a third")
        self._walk(nodes, _Frame(frame.depth + 1, (*frame.active, path), frame.call))

    def _load_file(self, name: str, neighbour: str) -> tuple[str, tuple[Node, ...]]:
        if not self._open_beside:
            raise SourceError("this text is not a file, so it can include none", "paste the other file in its place")
        try:
            file = self._open_beside(name, neighbour)
        except Error as error:
            raise SourceError(f"{quoted(name)}: {error.diagnostics[0].message}", error.diagnostics[0].fix) from None
        self._included_bytes += len(file.data)
        if self._included_bytes > LARGEST_FILE:
            raise failure(f"the included files are over the limit of {LARGEST_FILE // 10**6} MB", Span(file.name))
        if file.is_binary:
            raise SourceError(f"{quoted(name)} is not text", "turn it into source with rpnasm -f source")
        if (text := file.text()).count("\n") > MOST_LINES:
            raise failure(_TOO_MANY_LINES, Span(file.name))
        return file.name, self._parse(source_lines(text, file.name))


def _comment_of(line: ParsedLine) -> str:
    return (line.comment or "").strip() or line.source.comment


def _machine_name(word: Word, fix: str = "") -> str:
    if not (name := canonical_name(word.text)):
        fix = did_you_mean(word.text, NAMES, fix or f"the machines are {', '.join(NAMES)}")
        raise SourceError(f"there is no machine called {quoted(word.text)}", fix, word)
    return name
