"""On a machine with several bases, turns each number into keys. The machine's folder works out which."""

from collections.abc import Sequence

from rpnkit.assembler.declarations import Declarations, Symbol
from rpnkit.assembler.statements import Complaints, Piece, lines_of
from rpnkit.files import extension_of
from rpnkit.ops import OPS
from rpnkit.program import Instruction


def key_numerals(pieces: list[Piece], symbols: Sequence[Symbol], declared: Declarations, log: Complaints) -> None:
    machine, owners = declared.machine, [index for index, piece in enumerate(pieces) if piece.instructions]
    if len(owners) > machine.memory.capacity:
        lines = (Instruction(OPS["R/S"]),)  # `measure` will refuse the program, and needs only a length
        pieces[:] = [
            piece._replace(instructions=lines, is_number=False) if piece.is_number else piece for piece in pieces
        ]
        return
    keying = machine.part("keying")
    assert keying
    is_jovial = any(extension_of(piece.statement.site.span.file) == ".jov" for piece in pieces[:1])
    results = keying.keyed(lines_of(pieces), declared.modes, is_jovial, log.report.as_is)
    remarks = []
    for index, (lines, said) in zip(owners, results, strict=True):
        pieces[index] = pieces[index]._replace(instructions=lines)
        remarks += [(pieces[index].statement.site, remark) for remark in said]
    length = sum(len(piece.instructions) for piece in pieces)
    for symbol in symbols:
        if symbol.operand and symbol.initial is not None and not isinstance(symbol.initial, bool):
            last = symbol.operands()[-1].value
            remarks.append((symbol.site, keying.check_value(last, symbol.initial, declared.modes, length)))
    for site, remark in remarks:
        if remark:
            log.add(remark.severity, site, remark.message, remark.fix)
