"""TI-59 cards, Calc-U-59's state files and ti5x's programs."""

import io
import zipfile
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rpnkit
from rpnkit import formats
from rpnkit.api import read_file
from rpnkit.files import File
from rpnkit.machines.ti59 import CODE
from rpnkit.program import Image, Modes, Program
from support import SHARED, needs_shared

SAMPLES = SHARED / "formats/samples/ti59"
EXTENSIONS = {"card": ".crd", "ti59": ".ti59", "ti5p": ".ti5p"}
each_format = pytest.mark.parametrize("name", EXTENSIONS)


def image_of(codes, registers=(), size=None):
    return Image(Program("ti59", CODE.decode(bytes.fromhex(codes))), dict(registers), Modes(size=size))


FACTORIAL = image_of("76 11 42 00 01 76 12 65 43 00 97 00 12 95 99 92")
NUMBERS = {0: Decimal("3.14159265359"), 1: Decimal("-0.0015")}
# As the firmware writes them.
PROGRAM_SIDE = bytes.fromhex("16111000 5621671000241167 2999592100790034") + bytes(224) + b"\x0d\x0d"
DATA_SIDE_END = bytes.fromhex("5100000000000063 1314956235950000")


def read(data, name="game", report=None):
    return read_file(
        File(name, data.encode() if isinstance(data, str) else data), None, report or rpnkit.Report(), None
    )


def refusal(data, name="game"):
    with pytest.raises(rpnkit.Error) as caught:
        read(data, name)
    return str(caught.value)


def codes_of(image):
    return CODE.encode(image.program.instructions).hex(" ")


def messages(action):
    action(report := rpnkit.Report())
    return "\n".join(map(str, report.diagnostics))


def text_side(side):
    first = (side[2] - 16) * 10
    rows = [f"R{first + row:03}: {side[4 + 8 * row : 12 + 8 * row].hex(' ')}" for row in range(30)]
    head = f"Partition: {side[0]:x}\nDataType: {'program' if side[1] & 1 else 'data'}\nBank: {first // 30 + 1}"
    return "\n".join(["HEADER:", head, f"Protection: no\nChecksum: {side[244]:02X}\nDATA:", *rows, ""])


def test_sides_are_those_that_the_firmware_writes():
    data = rpnkit.write(FACTORIAL._replace(registers=NUMBERS), "card")
    assert data[:246] == PROGRAM_SIDE
    assert data[246:-2] == bytes.fromhex("16101900") + bytes(224) + DATA_SIDE_END


@st.composite
def images(draw):
    size = draw(st.sampled_from([None, 0, 10, 30, 90, 100]))
    count = 60 if size is None else size
    pieces = draw(st.lists(st.integers(0, 99), min_size=1, max_size=20))
    codes = (pieces * draw(st.integers(1, 48)))[: 960 - 8 * count - 5] + [91] * 5
    numbers = st.builds("{}e{}".format, st.integers(1 - 10**13, 10**13 - 1).filter(bool), st.integers(-99, 86))
    registers = draw(st.dictionaries(st.integers(0, count - 1), numbers.map(Decimal), max_size=5)) if count else {}
    return image_of("".join(f"{code:02}" for code in codes), registers, size)


@each_format
@settings(derandomize=True, max_examples=40, deadline=None)
@given(image=images())
def test_write_then_read_is_the_identity(name, image):
    back = read(rpnkit.write(image, name))
    assert back.program.instructions == image.program.instructions
    assert name == "ti5p" or (back.registers, back.modes) == (image.registers, image.modes)


@pytest.mark.parametrize("name", [*EXTENSIONS, "text card"])
@settings(derandomize=True, max_examples=150, deadline=None)
@given(at=st.floats(0, 1), length=st.integers(0, 300), patch=st.binary(max_size=4))
def test_a_mutated_file_gives_a_result_or_an_error(name, at, length, patch):
    if name in EXTENSIONS:
        data = rpnkit.write(FACTORIAL._replace(registers=NUMBERS), name)
    else:
        data = f"Calc-U-59 Card 1.0\n{text_side(PROGRAM_SIDE)}".encode()
    start = int(at * len(data))
    try:
        image = read(data[:start] + patch + data[start + length :], "game" + EXTENSIONS.get(name, ".U59"))
    except rpnkit.Error as error:
        assert error.diagnostics
    else:
        assert image.program.machine == "ti59"


@pytest.mark.parametrize(
    "data",
    [
        b"Calc-U-59-CRD" + PROGRAM_SIDE,
        PROGRAM_SIDE + bytes(738),
        PROGRAM_SIDE + b"\x92" * 54,
        PROGRAM_SIDE[:-1] + b"\0",
        f"Calc-U-59 Card 1.0\nCUECARD:\nBank: 2\n{text_side(PROGRAM_SIDE)}".replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["signed", "four banks", "padded", "second checksum", "text"],
)
def test_cards_as_emulators_save_them(data):
    assert read(data).program == FACTORIAL.program


def test_a_text_card_with_two_sides():
    data = rpnkit.write(FACTORIAL._replace(registers=NUMBERS), "card")
    image = read(f"Calc-U-59 Card 2.0\nSIDE: 1\n{text_side(data[:246])}SIDE: 2\n{text_side(data[246:])}END-CARD\n")
    assert (image.program, image.registers) == (FACTORIAL.program, NUMBERS)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (PROGRAM_SIDE[:100], "game: offset 100: error: expected 8 bytes of registers, but the file ends after 0"),
        (PROGRAM_SIDE[:244] + b"\1\1", "game: offset 244: error: wrong checksum: expected 0D, but found 01"),
        (PROGRAM_SIDE.replace(b"\x29", b"\x2a"), "offset 12: error: expected sixteen decimal digits"),
        (PROGRAM_SIDE * 2, "offset 248: error: expected another bank, but this is bank 1 again"),
        (PROGRAM_SIDE + rpnkit.write(image_of("", NUMBERS, 30), "card"), "offset 246: error: expected the same part"),
        ("Calc-U-59 Card 1.0\n" + text_side(PROGRAM_SIDE).replace("0D", "0E"), "game:7:1: error: wrong checksum"),
        ("Calc-U-59 Card 1.0\n" + text_side(PROGRAM_SIDE)[:400], "expected a line 'R010:' with eight bytes"),
        ("Calc-U-59 Card 2.0\nSIDE: 1\n" + text_side(PROGRAM_SIDE), "expected END-CARD"),
    ],
    ids=["cut", "checksum", "digit", "bank twice", "two partitions", "text checksum", "text cut", "side cut off"],
)
def test_a_damaged_card_is_placed_and_explained(data, message):
    assert message in refusal(data)


def test_a_card_that_lacks_a_side_is_refused():
    data = rpnkit.write(image_of("68" * 300), "card")
    assert "lacks a side: bank 1, with steps 000-239" in refusal(data[246:])
    assert "lacks a side: bank 2" in refusal(data[:246])
    assert "lacks a side: bank 2" in refusal(rpnkit.write(image_of("7111" + "68" * 237 + "92761192"), "card")[:246])
    assert not messages(lambda report: read(data, report=report))


@pytest.mark.parametrize(("last", "sides"), [("68", 2), ("91", 1)])
def test_a_program_that_fills_a_side_reads_back(last, sides):
    image = image_of("68" * 239 + last)
    data = rpnkit.write(image, "card")
    assert (len(data), read(data).program.instructions) == (246 * sides, image.program.instructions)


def test_a_card_keeps_its_protection_and_tells_of_its_partition():
    protected = PROGRAM_SIDE[:3] + b"\x10" + PROGRAM_SIDE[4:]
    assert rpnkit.write(read(protected), "card") == protected
    assert "only after 5 OP 17" in messages(lambda report: rpnkit.write(image_of("68" * 500), "card", report=report))


@each_format
def test_what_is_left_out_is_named(name):
    image = FACTORIAL._replace(registers={"T": Decimal(1)}, modes=Modes("FIX", 2, "RAD"))
    assert "register T, RAD mode" in messages(lambda report: rpnkit.write(image, name, report=report))


@pytest.mark.parametrize(
    ("lines", "codes"),
    [
        ("76 11  # LBL A|42 00", "76 11 42 00"),
        ("000 42 STO|001 05 05|002 01 1|003 00 0|004 92 INV SBR", "42 05 01 00 92"),
        ("000 42 42|002 91", "42 42 91"),
        ("000 91 R/S|...|003 76 11 LBL A", "91 00 00 76 11"),
        ("61 00 00", "61 00 00"),
        ("76 LBL 11 A|42 STO 05", "76 11 42 05"),
        ("000 42 STO 05|001 05|002 69 OP 17", "42 05 69 17"),
    ],
)
def test_the_lines_of_a_program_section(lines, codes):
    report = rpnkit.Report(strict=True)
    assert codes_of(read("program:\n" + lines.replace("|", "\n"), "game.ti59", report)) == codes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("PROGRAM:|76 11|002 STO 00", "game.ti59:3:1: error: expected keycodes"),
        ("PROGRAM:|76 114 20", "game.ti59:2:1: error: expected keycodes"),
        ("PROGRAM:|959 76 11", "expected no step beyond 959"),
        ("PARTITION: 159|PROGRAM:|160 91", "runs on to step 160, beyond this partition"),
        ("PARTITION: 799|REGISTERS:|20 = 1", "register 20 is outside the partition, which has 20"),
        ("REGISTERS:|01 = 1e100", "expected a number of a size"),
        ("REGISTERS:|01 = 1,5", "expected a register from 00 to 99 and its value"),
    ],
)
def test_a_faulty_state_file(text, message):
    assert message in refusal(text.replace("|", "\n"), "game.ti59")


def test_a_name_that_belies_its_code_is_pointed_out():
    told = messages(lambda report: read("PROGRAM:\n000 42 RCL\n001 01 01", "game.ti59", report))
    assert "'RCL' is not the name of code 42" in told


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("000 33|000 34", "step 000 was given on line 2 too"),
        ("000 42 STO|002 33 X2", "step 001 is missing"),
        ("000 33 X2|002 33 X2", "step 001 is missing"),
        ("33 42", "step 002 is missing"),
        ("71 33|8", "ends in the middle of a line"),
    ],
)
def test_a_step_that_is_lost_or_given_twice_is_refused(steps, message):
    assert message in refusal("PROGRAM:\n" + steps.replace("|", "\n"), "game.ti59")


def test_a_program_that_fills_its_partition_is_not_cut_short():
    image = read("PARTITION: 159\nPROGRAM:\n000 71\n001 33\n...\n159 86", "fast.ti59")
    assert rpnkit.write(image.program, "hex").split()[159] == b"86"


def test_a_state_file_keeps_its_title_comments_and_other_sections():
    text = "# Twice\nMODEL: TI-59\nPROGRAM:\n65 # double it\n02 95\nKEYSTROKES:\n73 11\nWait: 2s\n"
    back = read(rpnkit.write(read(text, "game.ti59"), "ti59"))
    assert (back.program.title, back.program.instructions[0].comment) == ("Twice", "double it")
    assert back.extras == {"MODEL section": ("TI-59",), "KEYSTROKES section": ("73 11", "Wait: 2s")}


@pytest.mark.parametrize(
    "text",
    ["Program:\n000 76 LBL\n001 11 A\n", 'PROGRAM:\n01 LBL "A"\n02 END\n', "registers:\nprogram:\n  GTO program\n"],
)
def test_a_listing_is_no_state_file(text):
    assert formats.recognise(File("pasted.txt", text.encode())) is None


def test_content_counts_for_more_than_the_extension_of_a_card():
    assert read(rpnkit.write(rpnkit.assemble('LBL "A1"', "hp41"), "raw"), "game.crd").program.machine == "hp41"
    assert "offset 0: error: expected a partition" in refusal(b"\0" + PROGRAM_SIDE[1:], "game.crd")


def test_an_archive_without_a_program():
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("prog01", "<state/>")
    assert "expected a member called prog00" in refusal(stream.getvalue(), "game.ti5p")
    assert "expected a whole ZIP archive" in refusal(rpnkit.write(FACTORIAL, "ti5p")[:150])


@needs_shared
@pytest.mark.parametrize("extension", ["crd", "U59", "ti59", "ti5p", "lst"])
def test_samples_read_to_their_program(extension):
    assert codes_of(rpnkit.read(SAMPLES / f"factorial.{extension}")) == codes_of(FACTORIAL)


@needs_shared
def test_sample_cards_are_written_byte_for_byte():
    assert rpnkit.read(SAMPLES / "registers.crd").registers == NUMBERS
    assert rpnkit.write(image_of("", NUMBERS), "card") == (SAMPLES / "registers.crd").read_bytes()
    assert rpnkit.write(FACTORIAL, "card") == (SAMPLES / "factorial.crd").read_bytes()
