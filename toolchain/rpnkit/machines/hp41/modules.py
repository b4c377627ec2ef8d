"""What can be plugged into an HP-41, and how the names in a module serve for reading and writing lines."""

from collections.abc import Iterable, Iterator, Sequence

from rpnkit.machines.hp41 import names, table
from rpnkit.machines.hp41.instruction_set import ByteCode
from rpnkit.machines.hp41.text import TEXT_MARK, glyphs, quote
from rpnkit.ops import Kind
from rpnkit.program import Instruction, Module, ModuleEntry

PRINTER, EXTENDED_MEMORY = DEVICES = ("printer", "xmemory")
TIME_ROM, PRINTER_ROM = 26, 29


def line_for(entry: ModuleEntry) -> Instruction:
    return Instruction(table.xrom(entry.rom, entry.number).op)


def _named(modules: Sequence[Module]) -> Iterator[ModuleEntry]:
    """The entries that their numbers reach: of two modules with one number, only the first counts."""
    owners: dict[int, Module] = {}
    for module in modules:
        for entry in module.entries:
            if owners.setdefault(entry.rom, module) is module and entry.line != 0 and entry.name:
                yield entry


class NamingCode(ByteCode):
    """A module's function is written XROM "NAME". The bare name does too, unless the HP-41 has that one itself."""

    def __init__(self, modules: Sequence[Module]) -> None:
        super().__init__()
        self._by_name = {entry.name: entry for entry in reversed(list(_named(modules)))}
        self._by_line = {line_for(entry): entry for entry in self._by_name.values()}

    def read(self, text: str) -> Instruction | None:
        word, _, rest = text.strip().replace(f"XROM{TEXT_MARK}", "XROM ").replace('XROM"', 'XROM "').partition(" ")
        if word.upper() == "XROM":
            entry = self._entry(rest.strip())
        else:
            entry = None if rest or not word[:1].isalpha() or names.function_named(word) else self._entry(word)
        return line_for(entry) if entry else super().read(text)

    def spell(self, instruction: Instruction) -> str:
        entry = self._by_line.get(instruction)
        return f"XROM {quote(entry.name)}" if entry else super().spell(instruction)

    def spellings(self) -> Iterable[str]:
        return [*super().spellings(), *map(self.spell, self._by_line)]

    def _entry(self, written: str) -> ModuleEntry | None:
        name = self.parse_operand(Kind.TEXT, written) or self.parse_operand(Kind.TEXT, f'"{written}"')
        return self._by_name.get(str(name.value)) if name else None

    def _shown(self, instruction: Instruction) -> str:
        if entry := self._by_line.get(instruction):
            return f"XROM{TEXT_MARK}" * bool(entry.line) + glyphs(entry.name)
        return super()._shown(instruction)
