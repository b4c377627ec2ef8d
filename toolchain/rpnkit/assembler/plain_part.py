"""The plain lines of a source that has functions, resolved by themselves to see what they leave to the compiler."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import count

from rpnkit.assembler.checks import check_skips
from rpnkit.assembler.declarations import Symbol, key_of
from rpnkit.assembler.expansion import DeclaredFunction, Expansion
from rpnkit.assembler.resolution import Resolution
from rpnkit.assembler.statements import Complaints, Statement
from rpnkit.codegen.context import index_register
from rpnkit.compiler.expressions import called_in
from rpnkit.compiler.ir import Verbatim
from rpnkit.compiler.unit import Unit
from rpnkit.ops import OPS, Kind, Shape
from rpnkit.program import Address, Instruction, Operand, labels_in
from rpnkit.syntax.tree import Word, expressions_in

_ENDINGS = (Shape.RETURN, Shape.JUMP, Shape.END)


class PlainPart:
    """Statements are known by their index in `statements`. Resolving gives each declared name its register or flag."""

    def __init__(self, expansion: Expansion, complaints: Complaints) -> None:
        self.declared, self.functions, self.complaints = expansion.declarations, expansion.functions, complaints
        self.machine = self.declared.machine
        self.first = next(iter(self.functions.values()))
        self.statements = list(expansion.statements)
        self.excerpts = [excerpt for function in self.functions.values() for excerpt in function.asm.values()]
        self.outside = sorted(set(range(len(self.statements))).difference(*self.excerpts))  # of any `asm` block
        self.labels = {each.words[0].text for at in self.outside if (each := self.statements[at]).is_label}
        self.called = {word.text for each in self.statements for word in each.words[1:] if word.text in self.functions}
        self.flags = frozenset(name for (name, _), each in self.declared.symbols.items() if each.kind is Kind.FLAG)
        self.locals: dict[str, Symbol] = {}  # those that `asm` names, as "function.local"
        self._scopes = count(-1, -1)  # the scopes of macro calls count up

        for name, function in self.functions.items():
            self._declare_locals(name, function)
        for excerpt in self.excerpts:
            self.statements[excerpt.start : excerpt.stop] = self.with_own_labels(excerpt)
        self._calls = dict(self._add_calls())
        self._resolution = self._resolve(expansion)
        self.allocated = [symbol for symbol in self._resolution.allocated if symbol.kind is Kind.REGISTER]
        self.before = self._before_functions()
        self.after = self.outside[len(self.before) :]
        self._check()

    def lines(self, statements: Iterable[int]) -> tuple[Instruction, ...]:
        return tuple(line for at in statements for line in self._resolution.pieces[at].instructions)

    def with_own_labels(self, excerpt: range) -> list[Statement]:
        """A copy of these statements, whose labels are those of no other copy."""
        statements = self.statements[excerpt.start : excerpt.stop]
        scopes = {key_of(each.words[0]): next(self._scopes) for each in statements if each.is_label}
        return [_in_scopes(statement, scopes) for statement in statements]

    @property
    def runs_on(self) -> bool:
        """Whether the plain lines need a return before the functions. Without labels, the compiler sees to that."""
        ending = [line.op for line in self.lines(self.before)[-2:]]
        if not ending or not self.machine.labels:
            return False
        return ending[0].skips_a_line or ending[-1].may_skip or ending[-1].shape not in _ENDINGS

    # Resolving.

    def _declare_locals(self, name: str, function: DeclaredFunction) -> None:
        """A local that `asm` names becomes a declared register, in a scope of its function's own."""
        names = {word.text for word in function.block.parameters}
        names |= {part.text for part in expressions_in(function.block.body) if part.kind == "name"}
        names -= {
            *self.declared.constants,
            *self.functions,
            *(key for key, scope in self.declared.symbols if not scope),
        }
        scope = next(self._scopes)
        for at in (at for excerpt in function.asm.values() for at in excerpt):
            statement = self.statements[at] = _in_scopes(self.statements[at], {(each, 0): scope for each in names})
            for word in (word for word in statement.words if word.scope == scope):
                symbol = Symbol(f"{name}.{word.text}", Kind.REGISTER, statement.site)
                self.locals[symbol.name] = self.declared.symbols.setdefault(key_of(word), symbol)

    def _add_calls(self) -> Iterator[tuple[str, int]]:
        """Add a statement that calls each plain label that a function calls, and give the number of its excerpt."""
        call = Instruction(OPS["GSB"], Operand(Kind.LABEL, next(iter(self.machine.labels), 0)))
        for function in self.functions.values() if self.machine.code.has(call) else ():
            for label in sorted(called_in(function.block) & self.labels):
                words = (Word(self.machine.code.spell(call).split()[0], 0, 0), Word(label, 0, 0))
                yield label, len(self.excerpts)
                self.excerpts.append(range(len(self.statements), len(self.statements) + 1))
                self.statements.append(Statement(function.symbol.site, words))

    def _resolve(self, expansion: Expansion) -> Resolution:
        symbols, machine = self.declared.symbols, self.machine
        # Until a called function has its label or line, the first stands in for it.
        unplaced = [symbol for name in self.called if not (symbol := self.functions[name].symbol).operand]
        for symbol in unplaced:
            symbol.operand = Operand(Kind.LABEL, machine.labels[0]) if machine.labels else Operand(Kind.LINE, 0)
        for symbol in symbols.values():
            if symbol.kind is Kind.FLAG and not machine.flags:
                symbol.kind = Kind.REGISTER
                symbol.initial = None if symbol.initial is None else Decimal(bool(symbol.initial))
        # Where a numbered register is the only index, no name or block may be given it.
        parts = (part for function in self.functions.values() for part in expressions_in(function.block.body))
        index = index_register(machine) if any(part.kind == "element" for part in parts) else None
        expansion.statements = self.statements
        resolution = Resolution(expansion, self.complaints)
        resolution.resolve(reserved=[] if index is None else [index], has_locals=True)
        check_skips(resolution.pieces, expansion.extents, machine, self.complaints)
        for symbol in unplaced:
            symbol.operand = None
        return resolution

    def _before_functions(self) -> list[int]:
        """None of the statements if a function comes first in the source; or else all up to the end of its program."""
        start = self.first.position
        if not self.lines(at for at in self.outside if at < start):
            return []
        ends = (at for at in self.outside if at >= start and any(i.op.shape is Shape.END for i in self.lines([at])))
        stop = next(ends, len(self.statements))
        return [at for at in self.outside if at < stop]

    def _check(self) -> None:
        labels = [line.operand for line in self.lines(range(len(self.statements))) if line.op.shape is Shape.LABEL]
        for name, function in self.functions.items():
            if name in self.labels:
                self.complaints.error(function.symbol.site, f"'{name}' is also the name of a label", "rename one")
            elif (label := function.symbol.operand) and label in labels:
                message = f"label {self.machine.code.spell_operand(label)} is in use elsewhere"
                self.complaints.error(function.symbol.site, message, "choose another, or leave out `at`")
            labels.append(function.symbol.operand)
        for excerpt in self.excerpts:
            for line in self.lines(excerpt)[-1:]:
                site = self.statements[excerpt[-1]].site
                if line.op.skips_a_line:
                    message = "this test ends its asm block, so it would skip a compiled line"
                    self.complaints.error(site, message, "put the line to skip after it")
                elif line.op.shape is Shape.DIGIT:
                    self.complaints.error(site, "this number ends its asm block, so it is lost", "store it in a local")
        moved = (self._resolution.pieces[at] for excerpt in (self.after, *self.excerpts) for at in excerpt)
        for statement, lines, _, is_named in moved:
            if not is_named and any(i.operand and i.operand.kind is Kind.LINE and i.operand.value for i in lines):
                message = "the numbers of these lines depend on how long the compiled functions are"
                self.complaints.error(statement.site, message, "mark the place with a line 'name:', and jump to that")

    # What the compiler may use.

    def unit(self) -> Unit:
        machine, lines = self.machine, self.lines(range(len(self.statements)))
        taken = {operand for line in lines for operand in machine.operands_of(line) if operand.kind is not Kind.LABEL}
        taken |= set(labels_in(lines))
        taken |= self._resolution.unspoken.keys() | self._resolution.indexed
        taken |= {operand for symbol in self._resolution.symbols for operand in symbol.operands()}
        named = {
            key.removeprefix("register "): each for (key, scope), each in self.declared.symbols.items() if not scope
        }
        verbatim = [Verbatim(number, self.lines(excerpt)) for number, excerpt in enumerate(self.excerpts)]
        blocks = (span for function in self.functions.values() for span in function.asm)
        entries, free_labels = self._share_out_labels(taken)
        return Unit(
            machine,
            [function.block for function in self.functions.values()],
            self.declared.constants,
            {name: each.operands() for name, each in (named | self.locals).items() if each.kind is not Kind.LABEL},
            self.flags,
            {name: verbatim[self._calls[name]] if name in self._calls else None for name in sorted(self.labels)},
            dict(zip(blocks, verbatim, strict=False)),
            entries,
            self._free_registers(taken),
            free_labels,
            is_called=bool(self.called),
            is_first=not self.before,
            is_last=not self.lines(self.after),
            room=machine.memory.capacity - sum(map(machine.code.size, self.lines(self.outside))) - self.runs_on,
        )

    def _free_registers(self, taken: set[Operand]) -> list[Address]:
        """The index register comes last."""
        machine, index = self.machine, index_register(self.machine)
        numbered = range(self.declared.modes.size or machine.memory.registers)
        registers = [*(at for at in numbered if at != index), *([] if index is None else [index])]
        free = (at for at in registers if Operand(Kind.REGISTER, at) not in taken)
        return [at for at in free if machine.code.has(Instruction(OPS["STO"], Operand(Kind.REGISTER, at)))]

    def _keyed_functions(self) -> list[str]:
        """Those that a person starts: they have `at`, or nothing calls them."""
        called = self.called.union(*(called_in(each.block) - {name} for name, each in self.functions.items()))
        return [name for name, each in self.functions.items() if each.block.label or name not in called]

    def _share_out_labels(self, taken: set[Operand]) -> tuple[dict[str, Operand | None], list[int | str]]:
        """The label of each function that is started from outside, and the labels that are left for the compiler.

        The named labels of the plain lines will be chosen again, so it is enough to leave as many as they need.
        """
        machine, movable = self.machine, [each for each in self._resolution.allocated if each.kind is Kind.LABEL]
        taken = taken - {each.operand for each in movable}
        free = [label for label in machine.labels if Operand(Kind.LABEL, label) not in taken]
        keyed = self._keyed_functions()
        entries = {name: self.functions[name].symbol.operand for name in (*keyed, *sorted(self.called))}
        for name in (name for name, label in entries.items() if machine.labels and not label):
            if choices := [key for key in machine.label_keys if key in free and name in keyed] or free:
                entries[name] = Operand(Kind.LABEL, choices[0])
                free.remove(choices[0])
            else:
                self.complaints.error(self.functions[name].symbol.site, f"the {machine.title} has no label left for it")
        return entries, free[len(movable) :]


def _in_scopes(statement: Statement, scopes: dict[tuple[str, int], int]) -> Statement:
    """The statement with these names moved to other scopes. A mnemonic is no name."""
    words = (
        word._replace(scope=scopes.get(key_of(word), word.scope)) if at or statement.is_label else word
        for at, word in enumerate(statement.words)
    )
    return statement._replace(words=tuple(words))
