"""Failures of a construct description, as errors for users."""

import pytest
from construct import Byte, Bytes, Const, Struct

import rpnkit
from rpnkit.files import File
from rpnkit.formats import containers
from rpnkit.formats.format import offsets_in

BOX = Struct(
    "signature" / containers.fixed(Bytes(2), b"AB", "signature"),
    "version" / containers.checked(Byte, lambda version: version < 3, "a version below 3"),
    "the_rest" / Bytes(2),
    "checksum" / containers.checksum(Byte, lambda box: sum(box.the_rest)),
    "end_mark" / Const(b"\0"),
)


def test_building_supplies_fixed_fields_and_checksums():
    assert containers.build(BOX, {"version": 1, "the_rest": b"\2\3"}) == b"AB\1\2\3\5\0"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"XY", "offset 100: error: expected the signature 'AB', but found 'XY'"),
        (b"AB\7", "offset 102: error: expected a version below 3, but found 7"),
        (b"AB\1\2", "offset 103: error: expected 2 bytes of the rest, but the file ends after 1"),
        (b"AB\1\2\3\6", "offset 105: error: wrong checksum: expected 05, but found 06"),
        (b"AB\1\2\3\5\1", "offset 106: error: expected the end mark, but found 01"),
    ],
)
def test_a_failure_gives_the_file_the_offset_and_what_was_expected(data, message):
    with pytest.raises(rpnkit.Error, match=f"^box: {message}"):
        containers.parse_part(BOX, data, offsets_in(File("box", b""), 100))
