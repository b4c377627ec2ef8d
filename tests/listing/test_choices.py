"""--pick and --as-is, and what rpnkit's own pages bring back."""

import pytest

import rpnkit
from listing.pasting import paste
from rpnkit import api
from support import run

_TWO = '01 LBL "OLD"\n02 ENTER\n03 AVIEW\n\nThis one is for the other machine:\n\n001 31 25 11\n002 35 22\n'


def test_the_error_lists_the_listings_and_pick_takes_one(tmp_path):
    (page := tmp_path / "page.txt").write_text(_TWO)
    with pytest.raises(rpnkit.Error, match='listing 1: HP-41, lines 1-3, 3 lines long, LBL "OLD"'):
        rpnkit.read(page)
    with pytest.raises(rpnkit.Error, match="no listing 3"):
        rpnkit.read(page, pick=3)
    assert rpnkit.read(page, pick=1).program.machine == "hp41"
    assert run("rpnasm", page, "--pick", "2", "-f", "plain").stdout == "LBL A\nRTN\n"


def test_the_listings_of_a_page_can_be_offered():
    assert api.listings_in(_TWO) == [(1, ("hp41",), 1, 3, 3, 'LBL "OLD"'), (2, ("hp67",), 7, 8, 2, "LBL A")]
    assert api.listings_in("Has anybody a copy?") == []


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("001 LBL A\n002 SIN\n004 RTN", "LBL A\nSIN\nRTN\n"),
        ("001 LBL A\nSIN\n002 RTN", "LBL A\nSIN\nRTN\n"),
        ("LBL A\nSIN\n\nAnd now for the rest of it.\n\nCOS\nRTN", "LBL A\nSIN\nCOS\nRTN\n"),
        ("001 31 25 11 LBL A\n002 35 22 RTN", "LBL A\nRTN\n"),
    ],
)
def test_a_doubt_names_the_flag_that_takes_the_text(text, plain, tmp_path):
    (page := tmp_path / "page.txt").write_text(text)
    with pytest.raises(rpnkit.Error, match="--as-is"):
        rpnkit.read(page, "hp15c")
    assert rpnkit.write(rpnkit.read(page, "hp15c", report=rpnkit.Report(as_is=True)), "plain").decode() == plain


def test_as_is_takes_a_module_with_a_stale_checksum(tmp_path):
    data = bytearray(rpnkit.write(rpnkit.assemble('LBL "A1"\nSIN\nEND', "hp41"), "rom"))
    data[-1] ^= 1
    (module := tmp_path / "a.rom").write_bytes(data)
    with pytest.raises(rpnkit.Error, match=r"(?s)wrong checksum.*--as-is"):
        rpnkit.read(module)
    assert run("rpnasm", module, "--as-is", "-f", "plain").stdout == 'LBL "A1"\nSIN\nEND\n'


@pytest.mark.parametrize("kind", ["listing", "markdown", "html"])
@pytest.mark.parametrize("machine", ["hp15c", "hp41", "ti59"])
def test_our_pages_bring_back_values_and_modes(machine, kind):
    program = rpnkit.assemble(".mode RAD, FIX 3\n.flag on = set\n.register k = -7.5\nLBL A\nRCL k\nRTN", machine)
    back = paste(rpnkit.write(program, kind), None).program
    assert (back.machine, back.instructions) == (machine, program.instructions)
    assert (back.registers, back.modes) == (program.registers, program.modes)


def test_our_summary_and_the_end_of_a_15c_file_show_a_lost_last_line():
    program = rpnkit.assemble("LBL A\nSIN\nRTN", "hp15c")
    rows = rpnkit.write(program, "listing").decode().splitlines()
    assert "summary says 3" in paste("\n".join(row for row in rows if "RTN" not in row), None).said
    saved = "#  Program produced by JRPN 15C.\n001 { 42 21 11 } f LBL A\n002 { 23 } SIN\n"
    assert "cut short" in paste(saved, "hp15c", "a.15c").said
    assert paste(f"{saved}# End.", "hp15c", "a.15c").program
    assert (
        "cut short"
        in paste(saved.replace(" Program produced by JRPN 15C.", "HP-15C Simulator program"), None, "a.15c").said
    )


@pytest.mark.parametrize("cut", ["002 {       22", "002 {", "00"])
def test_a_simulators_file_that_ends_within_a_line_is_refused(cut):
    pasted = paste(f"# HP-15C program\n000 {{ }}\n001 {{ 42 21 11 }} LBL A\n{cut}", "hp15c", "a.15c")
    assert not pasted.program


def test_end_may_close_the_listing_of_a_machine_without_it():
    pasted = paste("01 LBL 0\n02 PAUSE\n03 GTO 0\n04 END\n", "hp29c")
    assert len(pasted.program.instructions) == 3 and "only closes the listing" in pasted.said
    assert "has no END" in paste("01 LBL 0\n02 PAUSE\n03 END\n", "hp29c").said
