"""The last changes to the lines of an RPN machine: how the program begins and ends, and line numbers for jumps."""

from rpnkit.codegen.context import Context, behaviour_of, has
from rpnkit.codegen.from_program import ENDLESS_STOPS
from rpnkit.codegen.linearise import GTO, LBL, Code, CodeLine, ends_flow, positions
from rpnkit.ops import OPS, Kind, Shape
from rpnkit.program import Instruction, Operand
from rpnkit.target.behaviour import Top

_END = OPS["END"]
_LONGEST_NAME = 7


def with_end(code: Code, context: Context) -> Code:
    """Turn the last return into END, where the machine has one. After END, R/S goes on at the top."""
    if not has(context.target, _END) or not context.options.is_last:
        return code
    last = len(code) - 1
    to_top = code[last].is_jump and all(line.is_label for line in code[: positions(code)[code[last].goal]])
    at = last - to_top
    if at >= 0 and code[at].op.shape is Shape.RETURN and ends_flow([*code[:at], code[last]], at):
        wanted = {line.goal for line in code[:at] if not line.is_label}
        kept = [line for line in code[:at] if not line.is_label or line.operand or line.goal in wanted]
        return [*kept, code[at]._replace(op=_END, final=True)]
    return code


def closed(code: Code, context: Context) -> Code:
    """The code with END where the machine needs one, and without last lines that only do what empty memory does."""
    if not context.options.is_last:
        return code
    if has(context.target, _END) and code[-1].op is not _END:
        code = [*code, CodeLine(_END)]
    behaviour, last = behaviour_of(context.target), code[-1]
    did_without = _had_no_last_return(context)
    if last.op is _END:
        return code[:-1] if did_without and not any(line.op is _END for line in context.instructions) else code
    if len(code) < 2 or code[-2].op.may_skip:
        return code
    if behaviour.top is Top.FIRST_LINE:
        return _without_endless_stop(code, context)
    if behaviour.top is Top.STOP:
        # After an R/S in the very last line of memory, the next one starts at the top instead of stopping there.
        is_implied = last.final and last.op.shape is Shape.STOP and code[-2].op.shape not in (Shape.LABEL, Shape.STOP)
        stands_for_text = any(line.op.name == "PROMPT" for line in context.instructions[last.node.line - 1 :][:1])
        return code[:-1] if is_implied and not stands_for_text else code  # the notes have to name its line
    return code[:-1] if did_without and last.op.shape is Shape.RETURN else code


def _had_no_last_return(context: Context) -> bool:
    """Whether the lines were written for this machine without a closing RTN or END."""
    last = context.instructions[-1:]
    return context.same_machine and any(line.op.shape not in (Shape.RETURN, Shape.END) for line in last)


def _without_endless_stop(code: Code, context: Context) -> Code:
    """Remove a loop round the last R/S, on a machine whose empty memory is full of R/S."""
    last = code[-1]
    loops = last.is_jump and code[-2].op.shape is Shape.STOP and positions(code)[last.goal] == len(code) - 3
    if not loops or sum(len(line.keys) or 1 for line in code) + ENDLESS_STOPS > context.target.memory.capacity + 3:
        return code
    return code[:-2] if any(line.goal is last.goal for line in code[:-3]) else code[:-3]


def with_title(code: Code, context: Context) -> Code:
    """Put a global label first, on a machine that holds several programs and finds each by its name."""
    words = "".join(filter(str.isalnum, context.options.title.encode("ascii", "ignore").decode().upper()))
    name = Operand(Kind.GLOBAL, words[:_LONGEST_NAME] if len(words) > 1 else "PORT")
    if context.same_machine or not has(context.target, LBL, name):
        return code
    return [CodeLine(LBL, name), *code]


def with_line_numbers(code: Code) -> tuple[Code, dict[Operand, Operand]]:
    lines: Code = []
    entries: dict[Operand, Operand] = {}
    numbers, number = {}, 1
    for line in code:
        if line.is_label:
            numbers[line.goal] = Operand(Kind.LINE, number)
            entries |= {line.operand: numbers[line.goal]} if line.operand else {}
        else:
            lines.append(line._replace(op=GTO, operand=Operand(Kind.LINE, 0)) if line.final and not line.goal else line)
            number += len(line.keys) or 1
    return [line._replace(operand=numbers[line.goal]) if line.goal else line for line in lines], entries


def instructions_of(line: CodeLine, context: Context) -> tuple[Instruction, ...]:
    if line.keys:
        return tuple(Instruction(key.op, key.operand) for key in line.keys)
    if line.is_label and line.operand and line.operand.kind is Kind.GLOBAL and context.same_machine:
        own = (each.op for each in context.instructions if (each.op.shape, each.operand) == (Shape.LABEL, line.operand))
        return (Instruction(next(own, line.op), line.operand),)  # it may carry a key assignment
    return (Instruction(line.op, line.operand),)
