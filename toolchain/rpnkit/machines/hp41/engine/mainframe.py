"""The HP-41's own built-in functions: ALPHA, messages, tests of alpha data, and a few modes."""

from rpnkit.engine.state import Failure
from rpnkit.machines.hp41.engine import printer, words
from rpnkit.machines.hp41.engine.processor import Cpu, handles
from rpnkit.machines.hp41.flags import ALPHA_MODE, FIX_THEN_ENG, MESSAGE_UP, PRINTER_ENABLED
from rpnkit.machines.hp41.layout import SUM_REGISTERS
from rpnkit.numeric.display import round_as_shown
from rpnkit.numeric.words import ZERO
from rpnkit.program import Operand
from rpnkit.target.behaviour import Fault

_HIGHEST_TONE = 9


@handles("text")
def text(cpu: Cpu, operand: Operand) -> None:
    if characters := str(operand.value):
        cpu.alpha = characters


@handles("append")
def append(cpu: Cpu, operand: Operand) -> None:
    cpu.append(str(operand.value))


@handles("CLA")
def clear_alpha(cpu: Cpu) -> None:
    cpu.alpha = ""


@handles("ASHF")
def shift_alpha(cpu: Cpu) -> None:
    cpu.alpha = cpu.alpha[words.DATA_CHARACTERS :]


@handles("ASTO")
def store_alpha(cpu: Cpu, operand: Operand) -> None:
    cpu.write(cpu.address(operand), words.alpha_data(cpu.alpha))


@handles("ARCL")
def recall_to_alpha(cpu: Cpu, operand: Operand) -> None:
    recalled = cpu.as_text(cpu.read(cpu.address(operand)))
    cpu.append(recalled)
    cpu.clock.spend("recall character", len(recalled))
    if cpu.current is None and ALPHA_MODE in cpu.state.flags:
        cpu.state.typing = True  # what is keyed next is appended


@handles("AON", on=True)
@handles("AOFF", on=False)
def set_alpha_mode(cpu: Cpu, on: bool) -> None:
    cpu.state.set_flag(ALPHA_MODE, on)


@handles("VIEW")
def view(cpu: Cpu, operand: Operand) -> None:
    value = cpu.read(cpu.address(operand))
    if cpu.is_printing:
        printer.print_line(cpu, printer.written(cpu, value), flush_right=True)
    _put_up(cpu, cpu.format(value))


@handles("AVIEW")
def view_alpha(cpu: Cpu) -> None:
    printer.print_alpha(cpu)
    _put_up(cpu, words.drawn(cpu.alpha))
    _draw_alpha(cpu)


def _draw_alpha(cpu: Cpu) -> None:
    """Count the time. What does not fit the display scrolls in."""
    cpu.clock.spend("draw character", len(cpu.alpha))
    cpu.clock.spend("scroll character", max(len(words.cells(cpu.alpha)) - words.CELLS, 0))


def _put_up(cpu: Cpu, message: str) -> None:
    state = cpu.state
    state.message = message
    if state.running:
        cpu.show(message)
        state.running = PRINTER_ENABLED not in state.flags or cpu.has_printer  # or it would go unseen


@handles("PROMPT")
def prompt(cpu: Cpu) -> None:
    cpu.state.message, cpu.state.running = words.drawn(cpu.alpha), False
    _draw_alpha(cpu)


@handles("PSE")
def pause(cpu: Cpu) -> None:
    """PSE: show the display, unless it holds a message, which has been shown already."""
    if cpu.state.running and cpu.state.message is None:
        cpu.show(cpu.display)


@handles("CLD")
def clear_display(cpu: Cpu) -> None:
    cpu.state.message = None
    cpu.state.flags.discard(MESSAGE_UP)


@handles("X=Y?", equal=True)
@handles("X!=Y?", equal=False)
def compare_words(cpu: Cpu, equal: bool) -> None:
    cpu.decide((cpu.state.x == cpu.state.y) == equal)


@handles("X=0?", equal=True)
@handles("X!=0?", equal=False)
def compare_with_zero(cpu: Cpu, equal: bool) -> None:
    """A word that is not in normal form differs from zero, whatever it counts as."""
    cpu.number(cpu.state.x)  # refuses alpha data
    cpu.decide((cpu.state.x == ZERO) == equal)


@handles("SIGN")
def sign(cpu: Cpu) -> None:
    x = cpu.state.x
    cpu.replace_x(cpu.family.functions["SIGN"](cpu.number(x)) if words.text_in(x) is None else ZERO)


@handles("RND")
def round_to_display(cpu: Cpu) -> None:
    state = cpu.state
    notation = "FIX" if state.notation == FIX_THEN_ENG else state.notation
    cpu.replace_x(cpu.fit(round_as_shown(cpu.number(state.x), notation, state.digits, cpu.style)))


@handles("TONE")
@handles("BEEP")
def sound(cpu: Cpu, operand: Operand | None = None) -> None:
    if operand and operand.indirect and cpu.index(operand) > _HIGHEST_TONE:
        raise Failure(Fault.DOMAIN)


@handles("SREG")
def move_sums(cpu: Cpu, operand: Operand) -> None:
    first = cpu.address(operand)
    if not isinstance(first, int):
        raise cpu.cannot("keep the statistics in the status registers")
    cpu.require(first + SUM_REGISTERS - 1)
    cpu.state.sums_at = first


@handles("OFF")
def switch_off(cpu: Cpu) -> None:
    cpu.state.off, cpu.state.running = True, False
