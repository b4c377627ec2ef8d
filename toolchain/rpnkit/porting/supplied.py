"""For `keep="results"`: calls of a routine that the file does not have, such as the function to be integrated.

Both programs are checked with a stand-in. In the port, that then becomes an error for the user to replace.
"""

import re
from dataclasses import replace

from rpnkit.codegen import Output
from rpnkit.codegen.virtual import SEED, register_of
from rpnkit.ops import OPS, Kind, Shape
from rpnkit.porting.job import Job
from rpnkit.program import Instruction, Operand, Program

_STAND_IN = ("E^X", "1/X")  # with CLX in place of the first, it is an error
_ASKING = re.compile(r"AON (text )?(R/S|PROMPT) (ASTO AOFF|AOFF ASTO)")
_ASKED = Operand(Kind.GLOBAL, "YOURS")
_SPARE_LINES = 10  # for the user's routine
_CLOSING = (Shape.RETURN, Shape.END)


def with_stand_ins(job: Job) -> Job:
    lines = _with_fixed_name(job)
    known = {line.operand for line in lines if line.op.shape is Shape.LABEL}
    called = (line.operand for line in lines if line.op.shape is Shape.CALL and line.operand not in known)
    missing = dict.fromkeys(name for name in called if name and name.kind is Kind.GLOBAL)
    if job.same_machine or not (missing and job.target.behaviour and job.target.labels):
        return job
    lines += (Instruction(OPS["END"]),) * (lines[-1].op.shape is not Shape.END)
    supplied = {}
    for name in missing:
        supplied[name] = len(lines) + 2
        lines += (Instruction(OPS["LBL"], name), *(Instruction(OPS[each]) for each in (*_STAND_IN, "END")))
    image = job.image._replace(program=job.image.program._replace(instructions=lines))
    options = job.options._replace(instructions=lines, spare_lines=_SPARE_LINES)
    return replace(job, image=image, options=options, supplied=supplied)


def _with_fixed_name(job: Job) -> tuple[Instruction, ...]:
    """If the program asks for a routine's name and only ever calls it, let it call `_ASKED` instead."""
    lines, idle = job.instructions, job.source.code.parse("CLD")
    if not (asking := _lines_that_ask(lines)):
        return lines
    (store,) = (lines[at].operand for at in asking if lines[at].op.name == "ASTO")
    users = [at for at, line in enumerate(lines) if register_of(line.operand) == register_of(store)]
    calls = [at for at in users if lines[at].op.shape is Shape.CALL]
    if not (idle and store and calls) or store.indirect or len(users) > len(calls) + 1:
        return lines
    changes = dict.fromkeys(asking, (idle.op, None)) | dict.fromkeys(calls, (OPS["GSB"], _ASKED))
    return tuple(
        replace(line, op=changes[at][0], operand=changes[at][1]) if at in changes else line
        for at, line in enumerate(lines)
    )


def _lines_that_ask(lines: tuple[Instruction, ...]) -> list[int]:
    """Where AON, ASTO and AOFF stand, if all they do is store the text that is keyed at one stop."""
    asking = [at for at, line in enumerate(lines) if line.op.name in ("AON", "ASTO", "AOFF")]
    steps = [line.op.name for line in lines[asking[0] : asking[-1] + 1]] if asking else []
    return asking if _ASKING.fullmatch(" ".join(steps)) else []


def open_places(job: Job, output: Output, program: Program) -> tuple[Program, list[str]]:
    """The port with an error in place of each stand-in, and what to tell the user."""
    lines, told, spell = list(program.instructions), [], job.target.code.spell
    for name, line in job.supplied.items():
        at, *others = [at for at, origin in enumerate(output.origins) if origin == line] or [0]
        shapes = [each.op.shape for each in lines[at - 1 : at + 3]]
        if others or shapes[:3] != [Shape.LABEL, Shape.UNARY, Shape.UNARY] or shapes[-1] not in _CLOSING:
            raise job.refusal(f"it calls {job.source.code.spell_operand(name)}, which this file does not have")
        lines[at] = Instruction(OPS["CLX"], comment="put your own routine in place of these two lines")
        used = ", ".join(
            sorted({job.target.spell_register(place) for place in output.registers.values() if place != SEED})
        )
        told.append(
            f"Key in your routine {job.source.code.spell_operand(name)} after {spell(lines[at - 1])}, in place of CLX "
            f"and 1/X. It gets X and gives X, and must not change these registers: {used or 'none'}. "
            "The check used a stand-in for it."
            + " Where the original asks for its name, just press R/S."
            * (name == _ASKED)
        )
    return program._replace(instructions=tuple(lines)), told
