"""The third pass: names become registers, flags, labels and line numbers.

Nothing here knows a machine. To learn whether a name can be some register, flag or label, that operand is written into
each line that uses the name, and the machine is asked to parse the result.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

from rpnkit.assembler.allocation import MOVES_SUMS, assign, unspoken_registers
from rpnkit.assembler.declarations import Key, Symbol, key_of
from rpnkit.assembler.expansion import Expansion
from rpnkit.assembler.flow import Flow
from rpnkit.assembler.reading import StatementReader
from rpnkit.assembler.statements import Complaints, Piece, Statement, lines_of
from rpnkit.diagnostics import plural
from rpnkit.machines.suggest import explain
from rpnkit.ops import OPS, Kind, Shape
from rpnkit.program import Address, Instruction, Operand
from rpnkit.syntax.tree import SourceError, Word, mnemonic_length, text_of
from rpnkit.target.behaviour import Top

# A line with names in it: the pieces of its text, with a symbol in the place of each name.
Template = tuple[str | Symbol, ...]

_TO_SPARE = 5  # registers, beside a block


class Resolution:
    """Makes a piece of every statement, and gives every symbol its operand."""

    def __init__(self, expansion: Expansion, complaints: Complaints) -> None:
        self.pieces = [Piece(statement, ()) for statement in expansion.statements]
        self.symbols = list(expansion.declarations.symbols.values())
        self.allocated: list[Symbol] = []
        self.unspoken: dict[Operand, Instruction] = {}  # with the first instruction that uses each by itself
        self.indexed: set[Operand] = set()  # the registers that indirect lines reach

        self._declared, self._complaints = expansion.declarations, complaints
        self._machine = machine = expansion.declarations.machine
        self._keys = {key_of(s.words[0]) for s in expansion.statements if s.is_label} | set(self._declared.symbols)
        self._reader = StatementReader(expansion, sorted(name for name, _ in self._keys))
        self._operands_of = cache(machine.operands_of)
        self._has_lines = bool(machine.code.parse_operand(Kind.LINE, "01"))
        self._places = {
            Kind.REGISTER: range(machine.memory.most_registers_beside(0)),
            Kind.FLAG: range(machine.flags),
            Kind.LABEL: machine.labels,
            Kind.LINE: [1],
        }
        self._programs: list[int] = []  # of each piece: how many ENDs come before it
        self._labels: dict[tuple[Key, int], Symbol] = {}  # by name and program
        self._marks: dict[int, Symbol] = {}  # by piece
        self._templates: dict[int, Template] = {}
        self._uses: dict[Symbol, Counter[Template]] = defaultdict(Counter)
        self._taken: dict[int | None, set[Operand]] = defaultdict(set)  # labels by program, the rest under None

    def resolve(self, reserved: Sequence[Address] = (), has_locals: bool = False) -> None:
        """No name gets a `reserved` register. With `has_locals`, the compiler will give out those that are left."""
        self._taken[None].update(Operand(Kind.REGISTER, at) for at in reserved)
        self._read_plain_lines()
        for index, (statement, *_) in enumerate(self.pieces):
            if statement.is_label:
                self._attempt(self._define_label, index)
        for index, (statement, *_) in enumerate(self.pieces):
            if self._names_in(statement):
                self._attempt(self._read_named_line, index)
        self._allocate()
        self._bind()
        self._number_lines()
        self._bind()
        self._avoid_indexed(has_locals)

    def _attempt(self, step: Callable[[int, Statement], None], index: int) -> None:
        statement = self.pieces[index].statement
        try:
            step(index, statement)
        except SourceError as error:
            self._complaints.caught(statement.site, error)
            # A harmless line takes its place, so that its neighbours do not seem to meet.
            self.pieces[index] = Piece(statement, (Instruction(OPS["R/S"]),))

    # Reading.

    def _names_in(self, statement: Statement) -> list[Word]:
        """The words that are names. The mnemonic is never one, so `inv sum sum` works."""
        words = statement.words
        if len(words) < 2 or not self._keys:
            return []
        return [word for word in words[mnemonic_length([words[0].text]) :] if key_of(word) in self._keys]

    def _read_plain_lines(self) -> None:
        program = 0
        for index, (statement, *_) in enumerate(self.pieces):
            self._programs.append(program)
            if not statement.is_label and not self._names_in(statement):
                self._attempt(self._read_plain_line, index)
                program += self.pieces[index].instructions[0].op.shape is Shape.END

    def _read_plain_line(self, index: int, statement: Statement) -> None:
        self.pieces[index] = self._reader.read(statement)
        self._take(index, self._operands_of(self.pieces[index].instructions[0]))

    def _take(self, index: int, operands: Sequence[Operand]) -> None:
        for operand in operands:
            self._taken[self._programs[index] if operand.kind is Kind.LABEL else None].add(operand)

    def _define_label(self, index: int, statement: Statement) -> None:
        word = statement.words[0]
        declared, scoped = self._declared.symbols.get(key_of(word)), (key_of(word), self._programs[index])
        if earlier := self._labels.get(scoped) or (declared and declared.kind is not Kind.LABEL and declared):
            raise SourceError(f"'{word.text}' is already defined at {earlier.site.span}", "rename one", word)
        if declared and declared.operand:
            symbol = declared
        else:
            # A line number costs nothing, so a machine that has both gives a key only to a declared label.
            kind = Kind.LINE if self._has_lines and not (declared and self._machine.labels) else Kind.LABEL
            symbol = Symbol(word.text, kind, statement.site, declared.note if declared else "")
            if not declared and self._declared.is_native(Kind.LABEL, word.text):
                symbol = Symbol("", Kind.LABEL, statement.site, operand=Operand(Kind.LABEL, word.text))
            self.symbols.append(symbol)
        self._labels[scoped] = self._marks[index] = symbol
        if symbol.kind is Kind.LINE:
            symbol.note = symbol.note or statement.comment
        else:
            self._use(index, ("LBL ", symbol))

    def _read_named_line(self, index: int, statement: Statement) -> None:
        names = self._names_in(statement)
        template: list[str | Symbol] = []
        for word in statement.words:
            template += [word.gap, self._symbol(word, index) if word in names else word.text]
        if not self._instruction(tuple(template)):
            if self._reader.parse(text_of(statement.words)):  # the name is only part of a mnemonic: HYP SIN
                return self._read_plain_line(index, statement)
            raise self._misfit(tuple(template), names[-1])
        return self._use(index, tuple(template))

    def _symbol(self, word: Word, index: int) -> Symbol:
        declared = self._declared.symbols.get(key_of(word))
        if declared and (declared.operand or declared.kind is not Kind.LABEL):
            return declared
        if found := self._labels.get((key_of(word), self._programs[index])):
            return found
        if not any(key == key_of(word) for key, _ in self._labels):
            raise SourceError(f"the label '{word.text}' has no place", f"mark it with a line '{word.text}:'", word)
        fix = f'labels are local up to END; make it global with .label {word.text} at "NAME"'
        raise SourceError(f"the label '{word.text}' belongs to another program", fix, word)

    def _misfit(self, template: Template, word: Word) -> SourceError:
        symbol = [part for part in template if isinstance(part, Symbol)][-1]
        if symbol.kind is Kind.FLAG and not self._machine.flags:
            return SourceError(f"the {self._machine.title} has no flags", "use a register instead", word)
        if not self._reader.parse(text := self._spelt(template, {})):
            cause, fix = explain(text, self._machine)
            written = "".join(part if isinstance(part, str) else part.name for part in template).strip()
            return SourceError(cause.replace(text, written), fix.replace(f" {text.split()[-1]}?", f" {word.text}?"))
        kind = "label" if symbol.kind is Kind.LINE else symbol.kind.value
        return SourceError(f"'{word.text}' is a {kind}, which this instruction does not take", place=word)

    def _use(self, index: int, template: Template) -> None:
        instruction = self._instruction(template)
        if not instruction:
            raise SourceError(*explain(self._spelt(template, {}), self._machine))
        by_number = list(self._operands_of(instruction))
        for symbol in template:
            if isinstance(symbol, Symbol):
                if instruction.op.name == MOVES_SUMS and not symbol.operand and "IND" not in template:
                    raise SourceError("the sums take six registers", f"pin it: .register {symbol.name} at 20")
                self._uses[symbol][template] += 1
                if not symbol.operand and self._stand_in(symbol) in by_number:
                    by_number.remove(self._stand_in(symbol))
        self._take(index, by_number)
        self._templates[index] = template

    # Trials.

    def _stand_in(self, symbol: Symbol) -> Operand:
        """The symbol's operand. Before it has one, the first of its kind, which every instruction takes."""
        return symbol.operand or Operand(symbol.kind, next(iter(self._places[symbol.kind]), 0))

    def _spelt(self, template: Template, trial: Mapping[Symbol, Operand]) -> str:
        spell = self._machine.code.spell_operand
        parts = (part if isinstance(part, str) else spell(trial.get(part) or self._stand_in(part)) for part in template)
        return "".join(parts).strip()

    def _instruction(self, template: Template, trial: Mapping[Symbol, Operand] | None = None) -> Instruction | None:
        """The line with these operands. None if it does not parse, or takes a register for a label or the like."""
        trial = trial or {}
        if not (instruction := self._reader.parse(self._spelt(template, trial))):
            return None
        meant = (trial.get(part) or self._stand_in(part) for part in template if isinstance(part, Symbol))
        return instruction if all(operand in self._operands_of(instruction) for operand in meant) else None

    def _trials(self, symbol: Symbol, operand: Operand) -> Iterator[tuple[Instruction | None, int]]:
        setting = "SF " if self._machine.behaviour else "STF "
        unused: dict[Template, int] = {("RCL " if symbol.kind is Kind.REGISTER else setting, symbol): 0}
        for template, count in (self._uses[symbol] or unused).items():
            yield self._instruction(template, {symbol: operand}), count

    def _fits(self, symbol: Symbol, operand: Operand) -> bool:
        return all(instruction for instruction, _ in self._trials(symbol, operand))

    def _urgency(self, symbol: Symbol, last: Operand) -> tuple[bool, int]:
        """Who chooses first: loop counters, which need the lowest registers, then whoever saves the most bytes."""
        size, cheapest = self._machine.code.size, self._stand_in(symbol)
        is_counter, saving = False, 0
        for (best, count), (worst, _) in zip(self._trials(symbol, cheapest), self._trials(symbol, last), strict=True):
            is_counter |= best is not None and self._operands_of(best)[0] != cheapest
            saving += count * (size(worst) - size(best)) if best and worst else 0
        return is_counter, saving

    # Allocation.

    def _allocate(self) -> None:
        self._bind()
        shared = self._taken[None]
        self.unspoken = unspoken_registers(lines_of(self.pieces), self._machine)
        shared.update(self.unspoken)
        for symbol in self.symbols:
            shared.update(symbol.operands())
        for symbol in self.symbols:
            if symbol.extent > 1 and not symbol.operand:
                self._place_block(symbol, shared)
        for kind in (Kind.REGISTER, Kind.FLAG):
            self._hand_out(kind, [s for s in self.symbols if s.kind is kind and not s.operand], shared)
        labels = defaultdict(list)
        for index, symbol in self._marks.items():
            if symbol.kind is Kind.LABEL and not symbol.operand:
                labels[self._programs[index]].append(symbol)
        for program, symbols in labels.items():
            self._hand_out(Kind.LABEL, symbols, shared | self._taken[program])

    def _avoid_indexed(self, has_locals: bool) -> None:
        """Only a finished program shows what its indexes reach. If that is a name's register, choose again."""
        taken = self._taken[None]
        names = [each for each in self.allocated if each.kind is Kind.REGISTER and each.operand not in taken]
        lines = lines_of(self.pieces)
        is_whole = not self._complaints.errors and len(lines) <= self._machine.memory.capacity
        if is_whole and (names or has_locals) and any(line.is_indexed for line in lines):
            from rpnkit.assembler.indexes import Indexes

            flow = Flow(self.pieces, self._machine)
            self.indexed = Indexes(flow, self.symbols, taken, self._complaints).reached(has_locals)
        if any(each.operand in self.indexed for each in names) and not self._complaints.errors:
            self.allocated = [each for each in self.allocated if each not in names]
            for each in names:
                each.operand = None
            self._hand_out(Kind.REGISTER, [each for each in self.symbols if each in names], taken | self.indexed)
            self._bind()

    def _place_block(self, symbol: Symbol, taken: set[Operand]) -> None:
        """As low as it can be, while some registers are left that an instruction can name."""
        machine, places = self._machine, [Operand(Kind.REGISTER, at) for at in self._places[Kind.REGISTER]]
        usual = self._declared.modes.size or machine.memory.registers
        direct = {at for at in places[:usual] if machine.code.has(Instruction(OPS["STO"], at))} - taken
        runs = [places[first : first + symbol.extent] for first in range(len(places) - symbol.extent + 1)]
        if free := [run for run in runs if taken.isdisjoint(run)]:
            run = min(free, key=lambda run: (int(run[-1].value) >= usual, -min(len(direct.difference(run)), _TO_SPARE)))
            symbol.operand = run[0]
            taken.update(run)
            self.allocated.append(symbol)
        else:
            message = f"the {machine.title} has no {symbol.extent} free registers in a row for '{symbol.name}'"
            self._complaints.error(symbol.site, message, "make the block smaller, or leave more registers free")

    def _hand_out(self, kind: Kind, symbols: list[Symbol], taken: set[Operand]) -> None:
        if not symbols:
            return
        if kind is Kind.FLAG and not self._machine.flags:
            fix = "use a register instead, or put this line under .if"
            self._complaints.error(symbols[0].site, f"the {self._machine.title} has no flags", fix)
            return
        free = [operand for place in self._places[kind] if (operand := Operand(kind, place)) not in taken]
        if 1 < len(symbols) <= len(free):
            symbols = sorted(symbols, key=partial(self._urgency, last=free[len(symbols) - 1]), reverse=True)
        # The label keys are kept for the user, unless the other labels run out.
        given = assign(symbols, [place for place in free if place.value not in self._machine.label_keys], self._fits)
        if len(given) < len(symbols):
            given = assign(symbols, free, self._fits)
        for symbol, operand in given.items():
            symbol.operand = operand
        self.allocated += given
        if left := [symbol for symbol in symbols if symbol not in given]:
            noun, name = kind.value, left[0].name
            message = f"the {self._machine.title} has no {noun} left for '{name}'"
            if len(given) < len(free):
                message += " that suits every instruction that uses it"
            fix = f"the source names {plural(len(symbols), noun)}, and {len(given)} found room; let some share one"
            if cause := self._why_few(kind):
                message += f": {cause}"
                fix += f", or choose one that is safe with .{noun} {name} at NUMBER"
            self._complaints.error(left[0].site, message, fix)

    def _why_few(self, kind: Kind) -> str:
        """What takes places that the source does not name, if anything."""
        if self.indexed:
            return f"an index may reach {plural(len(self.indexed), kind.value)}"
        users = Counter(filter(None, (self.unspoken.get(Operand(kind, place)) for place in self._places[kind])))
        for user, count in users.most_common(1):
            return f"{self._machine.code.spell(user)} can use {plural(count, kind.value)}"
        return ""

    def _number_lines(self) -> None:
        if not any(symbol.kind is Kind.LINE for symbol in self._marks.values()):
            return
        rows, line = cache(self._machine.code.rows), self._machine.first_line
        for index, piece in enumerate(self.pieces):
            if (symbol := self._marks.get(index)) and symbol.kind is Kind.LINE:
                symbol.operand = Operand(Kind.LINE, line)
            line += sum(len(rows(instruction)) for instruction in piece.instructions)
        behaviour = self._machine.behaviour
        fits = line - self._machine.first_line <= self._machine.memory.capacity
        for symbol in self._marks.values():
            if symbol.kind is Kind.LINE and self._uses[symbol] and not self._fits(symbol, self._stand_in(symbol)):
                symbol.operand = Operand(Kind.LINE, 0)  # where a program goes, and stops, after the last line
                if fits and not (behaviour and behaviour.top is Top.STOP):
                    fix = "put an instruction after it"
                    self._complaints.error(symbol.site, f"'{symbol.name}' lies beyond the last line of memory", fix)

    def _bind(self) -> None:
        for index, template in self._templates.items():
            if instruction := self._instruction(template):
                self.pieces[index] = Piece(self.pieces[index].statement, (instruction,), is_named=True)
