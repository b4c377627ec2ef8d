"""What a page tells its reader to press on the real machine: to set it up, and to follow the examples."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from rpnkit.diagnostics import Error, Span
from rpnkit.engine.key_names import KeyNames
from rpnkit.formats.text.lines import modes_in_words, registers_reached
from rpnkit.ops import OPS, Shape, Use
from rpnkit.program import Example, Image, Instruction, Program, registers_spanned
from rpnkit.target.keys import NumberBoundaries, has_exponent, keys_of_call, keystrokes, parameters_of, split_keys
from rpnkit.target.machine import Machine


def instructions(image: Image, names: KeyNames) -> Iterator[str]:
    """The steps before the first run, in order. Modes come after the listing, as USER changes what its keys store."""
    program, machine = image.program, names.machine
    yield from names.conventions
    if plugged := [f"the {each}" if each.is_device else str(each) for each in program.modules]:
        yield f"Plug in {', '.join(plugged)}."
    if machine.memory.most_registers and (partition := names.partition(_registers_needed(image, machine))):
        yield "To set {}, press {}".format(*partition)
    yield f"Key in the listing and leave program mode. To go to its start, press {names.to_the_top(program)}"
    numbered = machine.numbered(program.instructions)
    if missing := [machine.spell_line(number) for number, line in numbered if not names.in_program(line)]:
        yield f"No keys enter these lines directly, so load them from a file or synthesise them: {', '.join(missing)}."
    if modes := modes_in_words(image.modes):
        yield f"Set the calculator to {', '.join(modes)}."
    for mode in modes_in_words(image.modes._replace(size=None)):
        if keys := _keys_for_mode(mode, names):
            yield f"For {mode}, press {keys}"
    if any(image.registers.values()):
        yield "Store the initial values that the table of registers gives."
    yield from _calls(program, names)
    if start := program.examples and ", then ".join(_first_keys(program.examples[0], image, names)):
        yield f"To start as the example does, press {start}"


def example_keys(example: Example, image: Image, names: KeyNames) -> Iterator[str]:
    """The keys of each row of an example. A row that is no keys of this machine is given as it was written."""
    machine = names.machine
    errors = machine.behaviour.messages.values() if machine.behaviour and machine.behaviour.key_only_dismisses else ()
    boundaries, user_mode = NumberBoundaries(machine), "USER" in image.modes.switches
    is_open = shows_error = has_open_exponent = False
    for exchange in example.exchanges:
        words = []
        for item, keys in _items(exchange.keys, image.program, machine):
            starts_number = boundaries.starts_number(item)
            # What rpnkit does by itself, the reader has to do with a key.
            if starts_number and shows_error:
                words.append(names.sequence([Instruction(OPS["."])]))
            elif (starts_number and is_open) or (has_open_exponent and keys[0].op.shape is Shape.SIGN):
                words.append(_ending_a_number(names))
            words.append(names.sequence(keys, user_mode))
            user_mode ^= keys[0].op.name == "USER"
            is_open, shows_error = keys[0].op.shape in (Shape.DIGIT, Shape.SIGN, Shape.NUMBER), False
            has_open_exponent = starts_number and has_exponent(keys)
        shows_error = bool(errors) and not {*errors, "error"}.isdisjoint((exchange.display or "").split(" and "))
        yield " ".join(words) or exchange.keys


def _items(text: str, program: Program, machine: Machine) -> Sequence[tuple[str, list[Instruction]]]:
    with suppress(Error):
        return [(item, keystrokes(item, machine) or []) for item in split_keys(text, machine, program, Span(""))]
    return []


def _ending_a_number(names: KeyNames) -> str:
    """Two exchanges end a number and change nothing else."""
    exchange = names.machine.code.parse("X<>Y") or names.machine.code.parse("X<>T")
    return names.sequence([exchange] * 2 if exchange else [])


def _calls(program: Program, names: KeyNames) -> Iterator[str]:
    """The keys for each function, with its parameters in the place of numbers."""
    for name in program.names:
        if (parameters := parameters_of(name)) is not None:
            items = keys_of_call(name.operand, [f"({each})" for each in parameters], names.machine)
            keys = (item if item[0] == "(" else names.sequence(keystrokes(item, names.machine) or ()) for item in items)
            yield f"For {name.name}({', '.join(parameters)}), press {' '.join(keys)}"


def _first_keys(example: Example, image: Image, names: KeyNames) -> Iterator[str]:
    """The keys of an example, up to its first display."""
    for exchange, keys in zip(example.exchanges, example_keys(example, image, names), strict=True):
        yield keys
        if exchange.display is not None:
            return


def _registers_needed(image: Image, machine: Machine) -> int:
    """As many as rpnkit runs the program with; fewer where a SIZE is chosen and every register in use is known."""
    program = image.program
    if image.modes.size is not None:
        return image.modes.size
    usual = machine.memory.registers_beside(machine.bytes_in(program.instructions))
    rows = (exchange.keys for example in program.examples for exchange in example.exchanges)
    keyed = [key for row in rows for _, keys in _items(row, program, machine) for key in keys]
    if sizes := [int(key.operand.value) for key in keyed if key.op.name == "SIZE" and key.operand]:
        return sizes[0]
    lines = [*program.instructions, *keyed]
    needed = max(registers_reached(lines, machine), registers_spanned(image.registers))
    is_known = not any(Use.ANY_REGISTER in machine.reads(line) | machine.writes(line) for line in lines)
    return needed if machine.command("SIZE 000") and is_known else max(needed, usual)


def _keys_for_mode(mode: str, names: KeyNames) -> str:
    """Empty if no keys are known. Some machines set the notation and the digits with separate instructions."""
    notation, _, digits = mode.partition(" ")
    if notation == "WSIZE":  # first the largest word, in which any size can be keyed
        size = names.sequence(keystrokes(notation, names.machine) or ())
        return f"HEX 0 {size} {int(digits):X} {size}"
    for items in ([names.face.switch_keys.get(mode, mode)], [notation, f"DSP {digits}"], [f"DSP {mode}"]):
        found = [keystrokes(item, names.machine) for item in items]
        if all(found) and not items[0].isdigit():
            return " ".join(names.sequence(keys or ()) for keys in found)
    return ""
