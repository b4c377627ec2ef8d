"""The keys that a page prints are pressed on the keypads, legend by legend, and must do the job."""

import re
from functools import cache

import pytest

import rpnkit
from rpnkit.engine.key_names import key_names_of
from rpnkit.engine.keycode_keypad import keypad_for
from rpnkit.formats.text.directions import example_keys, instructions
from rpnkit.machines import NAMES, machine_named
from rpnkit.machines.hp41 import table
from rpnkit.machines.hp41.engine import keyboard
from rpnkit.ops import Kind, Shape
from rpnkit.program import as_image
from rpnkit.run.runner import Runner
from rpnkit.target.machine import MODE_SWITCH
from support import LISTINGS


class Reader:
    """Someone with the page and the calculator, who finds each key by what is printed on it."""

    def __init__(self, runner):
        self.runner, self.keypad = runner, keypad_for(runner.engine)
        printed = key_names_of(runner.machine).printed
        self.layers = {
            shift: {printed(legend): key for key, legend in layer.items()}
            for shift, layer in {"": {key: key for key in self.keypad.keys}, **self.keypad.layers}.items()
        }

    def follow(self, text):
        text = re.sub(r" \(x\S+\)", "", text)
        if "ALPHA" in self.keypad.keys:
            text = re.sub(r"\b(XEQ|GTO|LBL) ([A-Ja-e])(?!\S)", r'\1 "\2"', text)
            text = re.sub(r"\. ([XYZTL])\b", lambda found: f". {self.layers['ALPHA'][found[1]]}", text)
        for word in re.findall(r'"[^"]*"|(?:CLEAR|CL|ST|RC|DSP(?= I)|St|If) \S+|\S+', text):
            for key in self.keys_for(word):
                yield from self.keypad.press(key)

    def keys_for(self, word):
        if word.startswith('"'):
            plain, shifted = (self.keypad.layers[layer] for layer in ("ALPHA", "SHIFT ALPHA"))
            letters = {legend: ("SHIFT", key) for key, legend in shifted.items()}
            letters |= {legend: (key,) for key, legend in plain.items()}
            return ["ALPHA", *(key for letter in word[1:-1] for key in letters[letter]), "ALPHA"]
        if re.fullmatch(r"[0-9.]+", word) or word in self.keypad.keys:
            return [word] if word in self.keypad.keys else [*word]
        # After STO, GTO and the like, a shifted legend needs no shift key.
        layers = (
            self.keypad.layer,
            "",
            *["f"] * bool(self.keypad.pending or "USER" in self.runner.engine.annunciators),
            *["g"] * (word == "i"),
        )
        keys = [self.layers[layer][word] for layer in layers if word in self.layers.get(layer, ())]
        assert keys, f"no key is marked {word}"
        return keys[:1]

    def press(self, text):
        for instruction in self.follow(text):
            self.runner.key_in(instruction)
            self.runner.finish()
        return " ".join(self.runner.engine.display.split())


@cache
def instructions_of(name):
    code = machine_named(name).code
    operands = ("", " 5", " 25", " IND 05", " IND Y", " A", " e", " X^2", " 123", " 3 A", " 3 IND 05", " X", ' "A B"')
    spellings = [
        text + operand for text in code.spellings() for operand in (operands if name in ("hp41", "ti59") else [""])
    ]
    return [line for line in dict.fromkeys(map(code.parse, spellings)) if line and line.op.shape is not Shape.NUMBER]


@pytest.mark.parametrize("name", NAMES)
def test_the_keys_in_a_listing_enter_their_instruction(name):
    machine = machine_named(name)
    names, reader, keyed = key_names_of(machine), Reader(Runner(machine)), 0
    reader.press("LRN" * (name == "ti59"))
    for instruction in instructions_of(name):
        if not (lines := names.in_program(instruction)) or "USER" in lines[0] or lines == ["2nd INV"]:
            continue
        reader.keypad.cancel()
        given = [*reader.follow(" ".join(lines))]
        keyed += 1
        if name == "ti59":
            while (back := machine.command("BST")) in given:  # RTN takes the place of INV, and ST* that of STO
                given[given.index(back) - 1 : given.index(back) + 1] = []
            assert machine.code.encode(given) == machine.code.encode([instruction]), lines
            assert len(lines) == machine.code.size(instruction)
        elif given != [instruction]:
            assert [meaning(reader.runner, key) for key in given] == [instruction], lines
    assert keyed > 180


def meaning(runner, key):
    """The function behind an HP-41's label key or behind XEQ and a name, or the call behind a label key."""
    if runner.machine.name != "hp41":
        return runner.machine.code.parse(f"GSB {key.operand.value}")
    if not key.operand:
        return key
    if key.operand.kind is Kind.GLOBAL:
        name = key.operand.value
        return type(key)((table.function_called(name) or table.function_called(f"XROM`{name}")).op)
    return keyboard.meaning(runner.engine, key)


def follow_examples(program):
    image = as_image(program)
    names = key_names_of(machine_named(program.machine))
    for example in program.examples:
        reader = Reader(Runner.holding(image))
        for exchange, keys in zip(example.exchanges, example_keys(example, image, names), strict=True):
            display = reader.press(keys)
            assert exchange.display is None or display == " ".join(exchange.display.split()), keys


@pytest.mark.parametrize("path", sorted(LISTINGS.glob("*.rpn")), ids=lambda path: path.name)
def test_the_keys_of_each_example_give_its_displays(path):
    program = rpnkit.read(path).program
    follow_examples(program._replace(examples=program.examples[:1]))


@pytest.mark.parametrize(
    ("name", "source", "rows", "keys"),
    [
        ("hp15c", "LBL A\nX^2", ["4 A => 16.0000"], ["4 f A"]),
        ("hp15c", ".mode USER\nLBL A\nX^2", ["4 A SQRT USER A => 16.0000"], ["4 A f √x f USER f A"]),
        ("hp15c", ".register k\nRCL k", ["-1.5e-3 STO k => -0.0015"], ["1.5 CHS EEX 3 CHS STO 0"]),
        ("hp15c", "", ["0 1/X => Error 0", "25 SQRT => 5.0000"], ["0 1/x", ". 25 √x"]),
        ("hp11c", "", ["12", "34 + => 46.0000"], ["12", "x≷y x≷y 34 +"]),
        ("hp12c", "", ["3 12* CLREG GTO .03 => 0.00"], ["3 g 12× f CLEAR REG g GTO . 03"]),
        ("hp67", "LBL a\nX^2\nRTN", ["4 a => 16.00"], ["4 f a"]),
        ("hp34c", "LBL B\nX^2", ["4 GSB B => 16.0000"], ["4 B"]),
        ("hp25", "", ["180 SIN LSTX => 180.00"], ["180 f sin f LASTx"]),
        ("hp41", "LBL A\nX^2", ["2 A FACT => 24.0000"], ['2 XEQ A XEQ "FACT"']),
        ("hp41", ".mode USER\nLBL B\nX^2", ["4 1/X FIX 2 => 0.25"], ['4 XEQ "1/X" SHIFT FIX 2']),
        ("ti59", "LBL A'\nX^2\nRTN", ["4 A' STO IND 05 => 16."], ["4 2nd A' STO 2nd Ind 05"]),
    ],
)
def test_examples_are_given_under_the_printed_legends(name, source, rows, keys):
    program = rpnkit.assemble("\n".join([source or "R/S", ".example", *rows, ".end"]), name)
    assert [*example_keys(program.examples[0], as_image(program), key_names_of(machine_named(name)))] == keys
    follow_examples(program)


@pytest.mark.parametrize("name", NAMES)
def test_the_keys_of_each_keyboard_command(name):
    machine = machine_named(name)
    reader = Reader(Runner(machine))
    for spelling in machine.commands.keys() - MODE_SWITCH.keys():
        command = machine.command(spelling.replace("n", "1"))
        keys = key_names_of(machine).in_run_mode(command)
        assert [key.op.name for key in reader.follow(keys)] == [command.op.name], keys


@pytest.mark.parametrize(
    ("name", "source", "step"),
    [
        ("hp41", "STO 30", 'To set SIZE 031, press XEQ "SIZE" 031'),
        ("hp41", "S+", 'To set SIZE 017, press XEQ "SIZE" 017'),
        ("hp41", "STO IND 00", 'To set SIZE 100, press XEQ "SIZE" 100'),
        ("hp41", ".mode SIZE 150\nSTO IND 00", 'To set SIZE 150, press XEQ "SIZE" 150'),
        ("hp41", "STO IND 00\n.example\nSIZE 014\n.end", 'To set SIZE 014, press XEQ "SIZE" 014'),
        ("hp41", "SIN\nRCL M", "No keys enter these lines directly, so load them from a file or synthesise them: 02."),
        ("hp15c", "SIN\n" * 330, "To set the highest register to R17, press 17 f DIM (i)"),
        ("ti59", "SIN\n" * 481, "To set the partition to 559.49, press 5 2nd Op 17"),
        ("ti59", ".mode SIZE 80\nSIN", "To set the partition to 319.79, press 8 2nd Op 17"),
        ("hp67", ".mode SCI 4\nSIN", "For SCI 4, press g SCI DSP 4"),
        ("hp12c", ".mode C\nLN", "For C, press STO EEX"),
        ("hp12c", ".mode BEGIN\nLN", "For BEGIN, press g BEG"),
    ],
    ids=lambda text: text[:20],
)
def test_the_instructions_say_how_to_set_the_machine_up(name, source, step):
    assert step in instructions(as_image(rpnkit.assemble(source, name)), key_names_of(machine_named(name)))


@pytest.mark.parametrize("name", ["hp15c", "hp41", "ti59"])
def test_the_keys_for_a_partition_set_it(name):
    reader = Reader(Runner(machine_named(name)))
    reader.press(key_names_of(machine_named(name)).partition(30)[1])
    assert reader.runner.image().modes.size == 30


def test_hp41_numbers_and_texts():
    program = rpnkit.assemble('-1.5 E-3\n2\n"A~ 1"\n>"a"\n"[]"', "hp41")
    page = rpnkit.write(program, "markdown").decode()
    keys = [row.split("|")[5].strip(" `") for row in page.splitlines()[-5:]]
    assert keys == ["1.5 CHS EEX 3 CHS", "ALPHA ALPHA 2", '"AΣ 1"', '"⊢a"', ""]


@pytest.mark.parametrize("name", [name for name in NAMES if name not in ("hp41", "ti59")])
def test_printed_keys_are_read_as_their_instruction(name):
    machine = machine_named(name)
    names = key_names_of(machine)
    keys = {instruction: names.in_program(instruction)[0] for instruction in instructions_of(name)}
    assert [text for instruction, text in keys.items() if machine.code.parse(text) != instruction] == []
