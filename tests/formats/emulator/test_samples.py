"""Files that other programs wrote, or that are known to load in them."""

from decimal import Decimal

import pytest

import rpnkit
from formats.emulator.states import program, read, spelt, write
from rpnkit import formats
from rpnkit.files import File
from rpnkit.formats import emulator
from rpnkit.program import Image
from support import SHARED, needs_shared

SAMPLES = SHARED / "formats" / "samples"
KINDS = {".dat": "x11-calc", ".nst": "nonpareil", ".15CE": "15ce"}
SUMSQ = [
    *(f"hp15c/sumsq{end}" for end in (".dm15", "-m1b.dm15", "-after-run.dm15", ".nst", ".dat", ".15CE")),
    *(f"hp{n}c/sumsq{end}" for n in (12, 11) for end in (f".dm{n}", f"-after-run.dm{n}", ".nst", ".dat")),
    *(f"hp41/sumsq{end}" for end in (".dm41", "-after-run.dm41", ".nst")),
]
GCD = [f"{machine}/gcd.dat" for machine in ("hp67", "hp34c", "hp25")]
AFTER_RUN = """DM15\r
00  01000000000001  00000000000000  00000000000000  00000000000000  \r
04  23850000fff000  00000000000008  0000000000000c  00000000010eae  \r
08  00000000000000  9eaf0bffea228f  00000000bcaf80  00000000000000  \r
10  00000000000000  00000000000000  00000000000000  01000000000000  \r
14  f0000000000055  c0d2d2d2d2d2d2  000000000003fe  00000000000000  \r
18  00000000000000  00000000000000  00000000a00000  00000000000000  \r
fc  00000000000000  00000000000000  00000000b21182  faba3001f0400a  \r
A: 23850000fff000  B: 23850000fffeae  C: 00000000010eae\r
S: 00000000000000\r
M: 00000000000000  N: 03850000000002  G: 04\r
"""


def listed(path, machine):
    return program(machine, path.read_text().replace("\n", ";"))


@pytest.mark.parametrize(
    "data",
    [
        AFTER_RUN.encode(),
        AFTER_RUN.upper().encode("utf-16"),
        AFTER_RUN.replace("\r\n", "\n\n").encode("utf-8-sig"),
        f"VOYAGER >> s\r\n{AFTER_RUN}VOYAGER >> ".encode(),
    ],
)
def test_the_firmwares_own_dump_reads_however_it_was_saved(data):
    image = read(data)
    assert spelt(image) == "LBL A; STO 0; 0; LBL 1; RCL 0; X^2; +; DSE 0; GTO 1; RTN"
    assert image.registers == {"X": 385, "Y": 10, "L": 1}
    assert write(image, "swissmicros") == (AFTER_RUN.replace("  \r", "").replace("\r", "").encode(), "")


@needs_shared
@pytest.mark.parametrize("name", SUMSQ + GCD)
def test_a_sample_holds_its_program_and_is_what_we_write(name):
    path = SAMPLES / name
    image = rpnkit.read(path)
    source = listed(path.with_name("gcd.txt" if name in GCD else "sumsq.txt"), image.program.machine)
    assert spelt(image) == spelt(Image(source)).removesuffix("; GTO 00")  # which is what an empty line holds
    if "after-run" in name:
        assert image.registers["X"] == 385
    elif path.suffix != ".nst":  # ours name every register
        assert rpnkit.write(source, KINDS.get(path.suffix, "swissmicros")) == path.read_bytes()


@needs_shared
@pytest.mark.parametrize(("machine", "sample"), [("hp34c", "34c"), ("hp25", "25c")])
def test_nimb_from_x11_calc(machine, sample):
    expected = listed(SHARED / "wild" / machine / "nimb-decoded.txt", machine).instructions
    for path in (SHARED / "wild" / machine / "nimb.dat", SAMPLES / machine / f"x11-calc-{sample}-nimb.dat"):
        found = rpnkit.read(path).program
        assert (found.machine, found.instructions) == (machine, expected[: len(found.instructions)])
        assert {i.op.name for i in expected[len(found.instructions) :]} <= {"GTO"}


@needs_shared
def test_the_lander_goes_on_from_its_registers():
    calculator = rpnkit.Calculator("hp25")
    calculator.load(rpnkit.read(SAMPLES / "hp25" / "x11-calc-25c-moon-lander.dat"))
    calculator.press(["R/S"])
    assert calculator.peek("X") == Decimal("-50.05")


@needs_shared
@pytest.mark.parametrize(
    ("name", "machine", "lines"),
    [
        ("hp15c/x11-calc-15c-prng.dat", "hp15c", 16),
        ("hp67/x11-calc-67-moon-lander.dat", "hp67", 112),
        ("hp67/x11-calc-67-calendar-standard-pac.dat", "hp67", 190),
        ("hp41/simple.dm41", "hp41", 11),
        ("hp41/global-key-assignments.dm41", "hp41", 18),
    ],
)
def test_other_peoples_files(name, machine, lines):
    found = rpnkit.read(SAMPLES / name).program
    assert (found.machine, len(found.instructions)) == (machine, lines)
    assert "raw" not in {instruction.op.name for instruction in found.instructions}


@needs_shared
def test_nothing_else_is_taken_for_a_state():
    paths = [path for folder in (SAMPLES, SHARED / "wild") for path in folder.rglob("*") if path.is_file()]
    claimed = {path for path in paths if formats.recognise(File("x", path.read_bytes())) in emulator.FORMATS}
    states = {path for path in paths if path.suffix in KINDS or path.suffix.startswith(".dm")}
    assert claimed == states - {SAMPLES / "hp41" / "sumsq.dat"}


@pytest.mark.parametrize(
    "text",
    ["", "1", "00", "01, 02", 'DM41\n01 LBL "A"\n02 END\n', "DM15\n001 42,21,11\n", "0003C0000DD0", '; <state>\n"A"'],
)
def test_a_listing_is_not_taken_for_a_state(text):
    assert not emulator.format_of(File("a.dat", text.encode()))
