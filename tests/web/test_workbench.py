"""The text, the calculator and the files that come of them, through the page's requests."""

import json
import re
import zlib
from base64 import b64encode, urlsafe_b64encode

import pytest

import rpnkit
from rpnkit import api, disk
from rpnkit.diagnostics import Report
from rpnkit.files import File
from rpnkit.machines import NAMES, VERSIONS
from rpnkit.run.runner import Runner
from rpnkit.web.app import App
from rpnkit.web.opening import with_text
from support import LISTINGS, ROOT
from web.asking import CIRCLE, TWO_LISTINGS, TWO_SIDES, app_of, ask, click, download, open_files, paste, press

NIMB = (LISTINGS / "nimb.hp15c.rpn").read_text("utf-8")
NIMB_LISTING = rpnkit.write(rpnkit.assemble(NIMB), "listing").decode()
OPTION = re.compile(r"\s(-[mf]|--\w+)")


def read(files, machine=None):
    first = File(*next(iter(files.items())))
    return api.read_file(first, machine, Report(), lambda name, _: File(name, files.get(name) or disk.open_file(name)))


def plain(program):
    return rpnkit.write(program, "plain", report=Report()).decode().splitlines()


def texts(messages):
    return [each["text"] for each in messages]


# The machine


def test_a_typo_is_an_error_on_its_line_and_changes_no_machine():
    app = app_of("hp15c")
    reply = ask(app, "edit", text="LBL A\nSTO O\nRTN")
    [error] = reply["marks"]["messages"]
    assert (reply["draft"]["machine"], error["severity"], error["place"][0]) == ("hp15c", "error", 2)
    assert error["fixes"][0]["text"] == "STO 0"
    assert "has errors" in ask(app, "download", format="hex")["notices"][0]["text"]


@pytest.mark.parametrize(
    ("machine", "text", "lines"), [("hp15c", "12", ["1", "2"]), ("hp41", "34\n", ["34"]), ("ti59", "CE", ["CE"])]
)
def test_a_first_line_that_looks_like_a_byte_is_an_instruction_unless_a_file_held_it(machine, text, lines):
    app = app_of(machine)
    assert ask(app, "edit", text=text)["marks"]["messages"] == []
    assert plain(app.bench.image.program) == lines
    assert "a byte in hex" in open_files(app, {"a.txt": text.encode()})["marks"]["messages"][0]["text"]


@pytest.mark.parametrize(
    ("text", "machine"),
    [
        ("1\n+", "hp34c"),
        (".machine ti59\n1\n+", "ti59"),
        ('01 LBL "A1"\n02 "HI"\n03 AVIEW\n04 END', "hp41"),
        ('01 LBL "A1"\n02 "HI"\n03 AVEIW\n04 PROMPT\n05 END', "hp41"),
    ],
)
def test_a_paste_into_an_empty_editor_finds_the_machine_and_says_so(text, machine):
    reply = paste(app_of("hp34c"), text)
    assert reply["draft"]["machine"] == machine
    assert len([each for each in texts(reply["notices"]) if "is now the" in each]) == (machine != "hp34c")


def test_a_paste_that_fits_several_other_machines_asks_which():
    app = app_of("hp15c")
    [question] = paste(app, "01 31 ENTER\n02 61 ×\n03 74 R/S")["notices"]
    assert {"Use the HP-25", "Use the HP-29C"} <= {each["title"] for each in question["buttons"]}
    assert click(app, question, "Use the HP-25")["state"]["in_step"]


def test_the_machine_follows_its_line_in_the_text():
    assert ask(app_of("hp15c", "SIN"), "edit", text=".machine hp41\nSIN")["front"]["name"] == "hp41"


def test_a_version_with_more_memory_is_offered_and_stays():
    app = app_of("dm15-m1b")
    assert {each["name"] for each in ask(app, "start")["machines"]} == {*NAMES, *VERSIONS}
    for text in (rpnkit.write(rpnkit.assemble(NIMB), "markdown").decode(), NIMB):
        assert paste(app, text)["draft"]["machine"] == "dm15-m1b"
        [(name, data)] = download(app, "swissmicros").items()
        assert (name, data.split()[0]) == ("nimb.dm15-m1b.dm15", b"DM15_M1B")


def test_after_choosing_a_machine_every_file_is_that_machines():
    app = app_of("hp15c", NIMB)
    ask(app, "choose", machine="hp34c")
    assert download(app, "hex") == {"nimb.hp34c.hex": rpnkit.write(rpnkit.assemble(NIMB, "hp34c"), "hex")}
    assert download(app, "text") == {"nimb.hp34c.rpn": NIMB.replace(".machine hp15c", ".machine hp34c").encode()}


@pytest.mark.parametrize("way", ["typed", "chosen", "declared"])
def test_the_wrong_machine_gets_one_message_that_offers_to_port(way):
    if way == "chosen":
        reply = ask(app := app_of("hp15c", NIMB_LISTING), "choose", machine="hp41")
    elif way == "typed":
        reply = ask(app := app_of("hp41", "SIN"), "edit", text=NIMB_LISTING)
    else:
        reply = ask(app := app_of("hp15c", ".machine hp15c\nLBL A\nRCL* 1\nRCL+ 2\nRTN"), "choose", machine="hp41")
    [message] = reply["marks"]["messages"]
    assert "for the HP-15C" in message["text"]
    assert [each["title"] for each in message["buttons"]] == ["Use the HP-15C", "Port it to the HP-41"]
    assert "files" not in ask(app, "download", format="raw")
    if way == "declared":
        ported = click(app, message, "Port it to the HP-41")
        assert ported["state"]["in_step"] and ported["draft"]["text"].startswith(".machine hp41")
    else:
        assert click(app, message, "Use the HP-15C")["state"]["in_step"]


# The text and the calculator


def test_an_edit_keeps_the_registers_and_a_state_image_holds_them():
    app = app_of("hp15c", NIMB)
    position = press(app, "2 f SQRT")["position"]
    assert ask(app, "edit", text=f"\n{NIMB}")["state"]["position"] == position
    assert read(download(app, "nonpareil")).registers[1] == 2
    ask(app, "edit", text=NIMB.replace("3507.1", "3507.2"))
    assert read(download(app, "nonpareil")).registers[1] == 2


def test_a_changed_starting_value_reaches_the_calculator():
    app = app_of("hp15c", ".register n = 5\n.register m = 1\nSTO+ n\nSTO+ m")
    press(app, "2 R/S")
    state = ask(app, "edit", text=".register n = 50\n.register m = 1\nSTO+ n\nSTO+ m")["state"]
    assert [row[1:] for row in state["registers"]] == [["n", "50"], ["m", "3"]]


def test_faulty_text_leaves_the_program_as_it_was():
    app = app_of("hp15c", "X^2")
    assert not ask(app, "edit", text="SIN\nSQRTT")["state"]["in_step"]
    assert press(app, "3 R/S")["display"] == "9.0000"


@pytest.mark.parametrize(
    ("name", "keys", "lines"),
    [
        ("hp15c", "g R/S SQRT GTO 5", ["SQRT", "GTO 5"]),  # which has no label, and so does not assemble
        ("hp12c", "f R/S 2 *", ["2", "*"]),
        ("hp25", "PRGM 2 *", ["2", "*"]),
        ("hp41", "PRGM SIN", ["SIN"]),
        ("ti59", "LRN X^2 R/S", ["X^2", "R/S"]),
    ],
)
def test_a_keyed_program_reaches_the_editor_and_outlives_reset_run_and_reload(name, keys, lines):
    app = app_of(name)
    press(app, keys)
    assert [line.strip() for line in app.bench.draft.text.splitlines()[2:]] == lines
    ask(app, "run")
    ask(app, "step")
    saved, draft = ask(app, "save")["saved"], json.dumps(app.bench.draft.fields)
    ask(app, "reset")
    ask(later := App(), "resume", draft=draft, saved=saved)
    for each in (app, later):
        assert next(iter(download(each, "plain").values())).decode().splitlines() == lines


def test_a_reload_keeps_the_calculator():
    app = app_of("hp15c", NIMB)
    press(app, "3 f SQRT 1 5 f E^X")
    draft = json.dumps(app.bench.draft.fields)
    reply = ask(App(), "resume", draft=draft, saved=ask(app, "save")["saved"])
    assert (reply["state"]["display"], reply["draft"]["text"]) == ("-15.", NIMB)


def test_zero_and_flags_that_no_line_names():
    assert ["X", "", "0"] in press(app_of("hp15c"), "4 CHS g 4 8 SQRT")["stack"]
    assert ["F07", "", "set"] in press(app_of("hp41", "7\nSF IND X"), "R/S")["registers"]
    assert press(app_of("hp41"), "ENTER")["registers"] == []


def test_pasted_text_cannot_include_a_file(tmp_path):
    (secret := tmp_path / "secret.rpn").write_text("COS ; hunter2")
    reply = paste(app_of("hp15c"), f'.include "{secret}"\nSIN')
    assert "include" in reply["marks"]["messages"][0]["text"] and "hunter2" not in str(reply)


def test_the_editor_gets_keycodes_completions_and_explanations():
    app = app_of("hp15c")
    marks = ask(app, "edit", text=".register total\n12\nSTO total")["marks"]
    assert (marks["keycodes"], marks["lines"]) == ({"2": "001-002  1 | 2", "3": "003  44 0"}, [2, 2, 3])
    offered = ask(app, "complete", text=".register total\nRCL to", line="2", column="7")
    assert offered["place"] == [2, 5, 2] and offered["choices"][0]["text"] == "total"
    assert "total" in ask(app, "hover", line="3", column="6")["about"]


def test_a_module_stays_in_through_edits_keys_reset_and_reload_until_it_is_taken_out():
    app, module = app_of("hp41", "PRX"), rpnkit.write(rpnkit.assemble('LBL "TWICE"\n2\n*\nEND', "hp41"), "mod")
    messages = press(app, "R/S")["messages"]
    assert not OPTION.search(str(messages))
    click(app, messages[0], "Plug in the printer")
    ask(app, "plug", **{"file:twice.mod": b64encode(module).decode()})
    assert ask(app, "edit", text='XROM "TWICE"\nPRX')["state"]["in_step"]
    press(app, "BSP PRGM SIN BSP PRGM")
    assert ask(app, "edit", text=f"{app.bench.draft.text}\n")["state"]["in_step"]
    ask(app, "reset")
    ask(later := App(), "resume", draft=json.dumps(app.bench.draft.fields), saved=ask(app, "save")["saved"])
    assert [line.split()[0] for line in press(later, "4 R/S")["paper"]["lines"]] == ["8.0000"]
    paste(later, "SIN")
    assert len(ask(later, "wait")["state"]["modules"]) == 2 and ask(later, "unplug")["state"]["modules"] == []


# Messages


def test_errors_come_first_and_advice_is_a_button():
    app = app_of("hp15c")
    messages = paste(app, "My program:\n\n" + CIRCLE.replace("004", "005").replace("005 43", "006 43"))["marks"][
        "messages"
    ]
    assert [each["severity"] for each in messages] == ["error", "note"]
    assert not OPTION.search(str(messages))
    assert click(app, messages[0], "Take it as it stands")["state"]["in_step"]


def test_one_of_several_listings_is_chosen():
    app = app_of("hp15c")
    marks = paste(app, TWO_LISTINGS)["marks"]
    assert [each["name"] for each in marks["offers"]] == [1, 2] and not OPTION.search(str(marks["messages"]))
    assert len(ask(app, "pick", number="2")["marks"]["offers"]) == 2
    assert press(app, "2 f SQRT")["display"] == "8.0000"


def test_a_paste_over_everything_forgets_the_choice_but_keeps_the_machine():
    app = app_of("hp11c", TWO_LISTINGS)
    ask(app, "pick", number="2")
    draft = ask(app, "edit", text="LBL A\nSTO O", pasted="over all")["draft"]
    assert (draft["pick"], draft["machine"]) == (None, "hp11c")


def test_a_state_image_is_refused_if_it_would_drop_something():
    app = app_of("hp15c", "GSB 1\nLBL 1\nR/S")
    press(app, "R/S")
    assert "pending returns" in ask(app, "download", format="nonpareil")["notices"][0]["text"]


def test_a_refused_file_offers_its_lines():
    app = app_of("hp41", '.register k = 2\nLBL "K"\nRCL k\nEND')
    [refusal] = ask(app, "download", format="raw")["notices"]
    assert refusal["severity"] == "error" and not OPTION.search(refusal["help"]) and "swissmicros" in refusal["help"]
    reply = click(app, refusal, "Download it without them", "download", format="raw")
    assert (len(reply["files"]), reply["notices"][0]["severity"]) == (1, "warning")


def test_port_and_shrink():
    app = app_of("hp15c", "LBL A\n2\n*\nGTO 1\nLBL 1\nRTN")
    shrunk = ask(app, "port", machine="hp15c", shrink="yes")
    assert len(shrunk["program"]["lines"]) < 6 and "saved" in shrunk["notices"][-1]["text"]
    ported = ask(app, "port", machine="ti59", keep="results")
    assert "ported to the TI-59" in " ".join(texts(ported["notices"]))
    assert press(app, "4 A")["display"].strip() == "8.0000"


# Files


@pytest.mark.parametrize("name", NAMES)
def test_every_download_names_its_machine_and_opens_again_unless_it_is_marked(name):
    source = '.title ../A sum\nLBL "SUM"\n1\n+\nEND' if name == "hp41" else ".title ../A sum\nSTO 1\n+\n"
    app = App()
    ask(app, "choose", machine=name)
    ask(app, "edit", text=source)
    choices = ask(App(with_text(app.bench.session.runner)), "wait")["downloads"]
    assert download(app, choices[0]["name"]) == {f"a-sum.{name}.rpn": source.encode()}
    for choice in choices:
        files, other = download(app, choice["name"]), App()
        assert all(re.match(rf"a-sum[^.]*\.{name}\.", file) for file in files)
        open_files(other, files)
        is_same = other.bench.is_in_step and other.bench.machine.base == name
        is_same = is_same and plain(other.bench.image.program)[:2] == plain(app.bench.image.program)[:2]
        assert is_same != ("cannot be opened" in choice["title"]), choice


@pytest.mark.parametrize("format", ["text", "listing", "15c", "nonpareil", "state"])
def test_an_empty_program_is_no_file(format):
    reply = ask(app_of("hp15c"), "download", format=format)
    assert "files" not in reply and texts(reply["notices"]) == ["there is no program to download"]


def test_files_that_name_no_machine_keep_their_warnings():
    notices = texts(open_files(App(), {"a.rpn": b"COS", "b.rpn": b'.include "a.rpn"\nGTO 1'})["notices"])
    assert "there is no LBL 1" in notices[0] and "does not name its machine" in notices[1]


def test_files_that_belong_together_open_together():
    sides, app = download(app_of("hp67", TWO_SIDES), "hpp"), App()
    assert list(sides) == ["long_1.hp67.hpp", "long_2.hp67.hpp"]
    assert open_files(app, dict([*sides.items()][:1]))["notices"][0]["severity"] == "error"
    assert len(open_files(app, sides)["program"]["lines"]) == 122
    parts = {"a.hp15c.rpn": b"COS", "b.hp15c.rpn": b'.include "a.hp15c.rpn"\nSIN'}
    assert len(open_files(app, parts)["program"]["lines"]) == 2
    assert "not parts of one program" in open_files(app, parts | {"b.hp15c.rpn": b"SIN"})["notices"][0]["text"]


def test_a_pasted_dump_becomes_source_and_a_picture_changes_nothing():
    app = App()
    assert 'LBL "RT"' in paste(app, (ROOT / "roms/hp41/robot-trap.dm41").read_text())["draft"]["text"]
    reply = open_files(app, {"photo.png": (ROOT / "docs/browser.png").read_bytes()})
    assert "draft" not in reply and "neither text nor" in reply["notices"][0]["text"]


def test_the_command_hands_over_text_that_gives_its_program():
    for path in (LISTINGS / "nimb.hp25.rpn", ROOT / "roms/hp41/leapfrog.raw", LISTINGS / "nimb.hp15c.rpn"):
        image = rpnkit.read(path)
        app = App(with_text(Runner.holding(image), disk.open_file(str(path))))
        assert rpnkit.assemble(app.bench.draft.text).instructions == image.program.instructions
    assert app.bench.draft.text == NIMB and download(app, "listing") == {"nimb.hp15c.txt": NIMB_LISTING.encode()}


def test_every_listing_is_offered_with_what_it_includes():
    app = App()
    names = [each["name"] for each in ask(app, "start")["listings"]]
    assert names == sorted(path.name for path in LISTINGS.glob("*.rpn"))
    for name in ("nimb.hp25.rpn", "leapfrog.hp41.rpn", "leapfrog.hp67.rpn", "crc16.hp16c.rpn"):
        ask(app, "open", listing=name)
        assert app.bench.image.program.instructions == rpnkit.read(LISTINGS / name).program.instructions, name


# Links


def test_a_link_carries_the_text_and_how_to_read_it():
    app = app_of("dm15-m80", TWO_LISTINGS)
    draft = ask(app, "pick", number="2")["draft"]
    reply = ask(App(), "follow", link=ask(app, "link")["link"])
    assert reply["draft"] == draft and not reply["state"]["running"]


def packed(data):
    return urlsafe_b64encode(zlib.compress(data)).decode()


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("", "damaged"),
        ("é!", "damaged"),
        (packed(b'{"text": "SIN", "machine": "hp15c"}')[:-4], "cut short"),
        (packed(b'{"text": ["SIN"], "machine": "hp15c"}'), "damaged"),
        (packed(b"[" * 50_000), "damaged"),
        (packed(b'{"text": "SIN", "machine": "hp99"}'), "no machine"),
        (packed(b" " * 20_000_000), "at most 100 kB"),
    ],
    ids=range(7),
)
def test_a_bad_link_changes_nothing(link, words):
    reply = ask(app_of("hp15c", "SIN"), "follow", link=link)
    assert words in reply["notices"][0]["text"] and "draft" not in reply
