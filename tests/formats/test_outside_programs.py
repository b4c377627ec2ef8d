"""Files in the forms that other programs' own source gives them."""

from decimal import Decimal

import pytest

import rpnkit
from formats.emulator.states import program, read, spelt, write
from rpnkit.cli import rpnasm

AREA = 'LBL "AREA"; X^2; END'


def test_a_volume_of_lifinit_is_known_under_any_name_and_may_take_16_megabytes(tmp_path):
    volume = rpnkit.write(program("hp41", AREA), "lif")
    (tmp_path / "disk.dat").write_bytes((volume[:12] + bytes(4) + volume[16:]).ljust(16_384_000, b"\0"))
    assert spelt(rpnkit.read(tmp_path / "disk.dat")) == AREA


def test_a_dump_without_the_status_line_goes_back_without_it():
    new = write(program("hp15c", "+"), "swissmicros")[0]
    old = b"".join(line for line in new.splitlines(keepends=True) if not line.startswith(b"S:"))
    assert write(read(old), "swissmicros") == (old, "")
    assert b"S:" not in write(program("hp15c", "-"), "swissmicros", into=old)[0]
    assert b"S:" in write(program("hp15c", "-"), "swissmicros", into=new)[0]


def test_a_state_of_jrpn_says_that_it_leaves_out_the_processor():
    dump = write(program("hp16c", "+"), "swissmicros")[0]
    assert write(read(dump), "jrpn")[1] == ""
    assert "the processor state" in write(read(dump.replace(b"B: 0", b"B: 1")), "jrpn")[1]


def test_a_dump_folded_into_one_line():
    dump = write(program("hp15c", "X^2; RTN"), "swissmicros")[0]
    assert spelt(read(b" ".join(dump.split()))) == "X^2; RTN"


def test_nonpareils_hp41c_has_17_registers_and_gets_no_address_that_it_lacks():
    words = {12: 0xEF, 13: 0xFA001690EF0EE, 14: 0x2C048000, 238: 0xC00020}
    ram = "".join(f'<loc addr="{at:03x}" data="{words.get(at, 0):014x}"/>' for at in (*range(16), *range(192, 256)))
    state = f'<state version="1.0" ncd="/lib/41c.ncd"><memory as="ram">{ram}</memory></state>'.encode()
    assert read(state).modes.size == 17
    with pytest.raises(rpnkit.Error, match="can be read but not written"):
        write(program("hp41", AREA), "nonpareil", into=state)


@pytest.mark.parametrize("format", ["x11-calc", "nonpareil"])
def test_an_emulated_hp15c_with_192_registers(format):
    state = write(program("hp15c", "X^2"), format)[0]
    state = state.replace(b"c0" + b"d2" * 6, b"40" + b"52" * 6).replace(b"<state", b'<state ncd="15c-192.ncd"')
    state = state.replace(b"0c,00," + b"0d,02," * 6, b"04,00," + b"05,02," * 6)
    assert (read(state).program.machine, spelt(read(state))) == ("hp15ce-192", "X^2")
    long = program("hp15c", "+;" * 900, registers={2: Decimal(7)})
    image = read(write(long, format, into=state)[0])
    assert (image.program.instructions, image.registers) == (long.instructions, {2: 7})


@pytest.mark.parametrize("heading", ["", "#0x2E312E,\n#0xFFFFFF,\n'Area', 'r',\n", "'Area',"])
def test_a_card_of_x11_calc(heading):
    records = rpnkit.write(program("hp67", "LBL A; X^2; RTN"), "card").decode().lower().replace("\n", ",")
    assert spelt(read((heading + records).encode(), name="x11-calc-67-area.crd")) == "LBL A; X^2; RTN"


def test_calc_u_59_gets_a_file_for_each_side(tmp_path):
    (tmp_path / "a.ti59.rpn").write_text(".register k at 1 = 7\n" + "SIN\n" * 300)
    assert rpnasm.main([str(tmp_path / "a.ti59.rpn"), "-o", str(tmp_path / "a.U59")]) == 0
    assert {path.name: path.stat().st_size for path in tmp_path.glob("*.U59")} == {f"a_{n}.U59": 246 for n in "123"}
    image = rpnkit.read(tmp_path / "a_2.U59")
    assert (len(image.program.instructions), image.registers) == (300, {1: 7})


def test_a_ti58_keeps_its_own_partition():
    image = read(b"MODEL: TI-58\nPROGRAM:\n76 11 43 05 91\n", name="a.ti59")
    assert b"PARTITION: 239.29\n" in rpnkit.write(image, "ti59")


@pytest.mark.parametrize(("lines", "advice"), [(322, ""), (323, "18 f DIM (i)"), (448, "1 f DIM (i)")])
def test_a_long_15c_file_says_how_to_make_room(lines, advice):
    assert write(program("hp15c", "+;" * lines), "15c")[1].partition("press ")[2].partition(" before")[0] == advice
