"""Bytes to text, in files and in pipes."""

import codecs
import io
import sys

import pytest

import rpnkit
from rpnkit.cli.script import piped_lines
from rpnkit.files import File
from support import LISTINGS

SAVED = {
    "UTF-8": lambda text: text.encode(),
    "UTF-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16, big end first": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "Windows-1252": lambda text: text.encode("cp1252"),
}


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("text", ["1\n", "÷\n", "x²\n×\n; café €…\n"])
def test_files_and_pipes_give_the_same_text_however_it_was_saved(text, line_end, how, monkeypatch):
    data = SAVED[how](text.replace("\n", line_end))
    assert File("a", data).text() == text
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
    assert [line.text for line in piped_lines()] == text.splitlines()


def test_an_empty_file_and_a_dos_file(caplog):
    assert (File("a", b"").text(), File("a", b"1\r\n\x1a").text(), caplog.text) == ("", "1\n", "")


def test_a_short_text_may_have_a_control_code_but_a_program_in_bytes_is_no_text():
    for text in ('"B\x1dC"\n', '"B\x1dC"\nAVIEW ; ÷\n', '"\0D"\n' + "AVIEW\n" * 20):
        listing = File("a", text.encode("cp1252"))
        assert (listing.text(), listing.is_binary) == (text, False)
    assert File("a", rpnkit.write(rpnkit.read(LISTINGS / "factors.hp41.rpn"), "raw")).is_binary


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_its_mark(encoding):
    assert File("a", "LBL A\r\n÷\r\n".encode(encoding)).text() == "LBL A\n÷\n"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_odd_character_far_into_a_file(encoding):
    text = "SIN\n" * 100_000 + "÷\n"
    assert File("a", text.encode(encoding)).text() == text
