"""Bad input to rpnasm: exit 1, the cause named, and the output file as it was."""

import subprocess
import sys

import pytest

import rpnkit
from listing.pasting import paste
from rpnkit.cli import rpnasm
from rpnkit.listing import decode
from support import run

_BAD = {
    "a typo": ("hp15c", "LBL A\nSQTR\nRTN", "did you mean SQRT?"),
    "a letter for a digit": ("hp41", "STO O2", "the letter O for the digit 0"),
    "an open quote": ("hp41", '"HELLO', "quote"),
    "a long text": ("hp41", '"ABCDEFGHIJKLMNOPQRST"', "15 characters"),
    "a long program": ("hp12c", "".join(f"{line:03} ENTER\n" for line in range(1, 121)), "21 lines too long"),
    "a picture": ("hp15c", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "neither text nor"),
    "an empty file": ("hp15c", "", "empty"),
    "a macro that calls itself": ("hp15c", ".macro again\nagain\n.end\nagain", "itself"),
    "a file that includes itself": ("hp15c", '.include "bad.txt"', "itself"),
    "five million lines": ("hp15c", "+\n" * 5_000_000, "limit"),
    "a very long page": ("hp15c", "some words\n" * 30_000, "50,000 words"),
    "a PDF file": ("hp15c", b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\nstream\n" + bytes(range(256)), "copy the listing as text"),
    "a terminal's escape": ("hp15c", "001 LBL A\n002 \x1b[2JSIN\x07\n003 RTN\n" + "; pad\n" * 9, r"\x1b[2J"),
}


@pytest.mark.parametrize("name", _BAD)
def test_it_is_refused_with_its_cause(name, tmp_path, monkeypatch, capsys):
    machine, content, cause = _BAD[name]
    (tmp_path / "bad.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    (tmp_path / "out.lst").write_text("precious")
    monkeypatch.chdir(tmp_path)
    assert rpnasm.main(["bad.txt", "-m", machine, "-o", "out.lst"]) == 1
    said = capsys.readouterr().err
    assert cause in said and "\x1b" not in said
    assert (tmp_path / "out.lst").read_text() == "precious"


def test_a_directory_and_an_unwritable_output(tmp_path):
    done = run("rpnasm", tmp_path, "-m", "hp15c")
    assert done.returncode == 1 and "directory" in done.stderr
    done = run("rpnasm", "-", "-m", "hp15c", "-o", tmp_path / "missing" / "out.lst", stdin="RTN")
    assert done.returncode == 1 and "cannot write" in done.stderr


def test_a_misprint_is_an_error_under_strict():
    text = "001 42,21,11 LBL A\n002 42,32 RTN"
    assert paste(text, "hp15c").program
    assert not paste(text, "hp15c", strict=True).program


def test_setting_prose_aside_is_no_error_under_strict():
    assert paste("My program\n\n001 LBL A\n002 RTN\n\nGood luck", "hp15c", strict=True).spelt == "LBL A; RTN"


@pytest.mark.parametrize(
    ("text", "name", "machine", "cause"),
    [
        ("CA C2 FC", "a.hex", None, "name it with -m"),
        ("11 40", "a.txt", "hp41", "could be bytes in hex"),
        ("F1 F2 F3", "a.txt", "hp15c", "could be bytes in hex"),
        ("CA C2\nC2 F", "a.hex", "hp15c", "not pairs of hex digits"),
        ("C2 FF", "a.hex", "hp15c", "the first byte of two"),
        ("My figures\nfor the year\nare these\n" + "12 4700 83 21 65\n" * 400, "a.txt", None, "no program"),
    ],
    ids=["hex for no machine", "short hex", "short hex with letters", "half a byte", "half an instruction", "figures"],
)
def test_other_refusals(text, name, machine, cause):
    outcome = paste(text, machine, name)
    assert not outcome.program and cause in outcome.said


@pytest.mark.parametrize(
    "text",
    ["SIN\n" + " " * 300_000 + "x y", "| " + "`" * 300_000 + "x |", "-" * 300_000 + "x", "02 " + "1," * 150_000 + "x"],
    ids=["spaces", "backquotes", "dashes", "commas"],
)
def test_a_very_long_line_is_refused(text):
    assert not paste(f"01 FOO\n{text}", "hp15c").program


@pytest.mark.parametrize("unit", ["01 02 ", "01 SIN 02 COS 03 04\n", "001 44 1 STO 1 005 2\n", "1 2 3 4 5 6 7\n"])
def test_the_work_grows_linearly(unit, monkeypatch):
    text_of, calls = decode.text_of, []
    monkeypatch.setattr(decode, "text_of", lambda words: calls.append(1) or text_of(words))

    def effort(count):
        calls.clear()
        paste(unit * count, "hp15c")
        return len(calls)

    assert 0 < effort(60) < 4 * effort(20)


def test_source_does_not_import_the_reader():
    script = (
        "import sys, rpnkit\n"
        "rpnkit.assemble('LBL A\\n12 ; a dozen\\nRTN', 'hp15c')\n"
        "rpnkit.assemble('.register n\\nloop: STO n\\nGTO loop', 'hp15c')\n"
        "sys.exit('rpnkit.listing.page' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_listing_that_passes_line_99_is_traced_to_the_platinum():
    outcome = paste("".join(f"{line:03} ENTER\n" for line in range(1, 121)), "hp12c")
    assert not outcome.program and "HP-12C Platinum" in outcome.said and "pasted.txt:100:" in outcome.said


def test_a_full_memory_is_within_the_limit_on_numbers():
    steps = [f"{step:03} 01 1 " if step % 2 else f"{step:03} 85 + " for step in range(960)]
    assert len(paste("".join(steps), "ti59").data) == 960


@pytest.mark.parametrize(
    ("machine", "text"),
    [("hp15c", "01"), ("hp15c", "34"), ("hp67", "F3"), ("hp41", "24"), ("hp12c", "20 E4"), ("hp12c", "01 07")],
)
def test_a_byte_or_two_are_read_only_when_the_file_says_what_they_are(machine, text):
    assert "in hex" in paste(f"{text}\n", machine).said
    assert paste(f"{text}\n", machine, "a.hex").data == bytes.fromhex(text)


def test_a_lone_number_is_one_in_a_source():
    assert paste(".machine hp15c\n34", None).spelt == paste("34", "hp15c", "a.rpn").spelt == "3; 4"


def test_a_short_row_of_steps_is_no_numbered_line():
    assert paste("00 00", "ti59").data == bytes(2)


def test_a_call_takes_the_titles_of_columns_but_no_other_text():
    listing = "001 42,21,11 LBL A\n002 43 32 RTN"
    assert rpnkit.assemble(f"Line Display Key Sequence\n{listing}", "hp15c").instructions
    with pytest.raises(rpnkit.Error, match="My program"):
        rpnkit.assemble(f"My program\n{listing}", "hp15c")
