"""The page that rpnrun --web serves, in Chromium. test_jobs.py does whole jobs on it, and on the static site."""

import re

import pytest

import rpnkit
from rpnkit.machines import NAMES, machine_named
from rpnkit.web import session
from support import LISTINGS
from web.asking import CIRCLE
from web.visiting import DESKTOP, PHONE, Visit, until, visitor

pytestmark = [pytest.mark.xdist_group("browser"), pytest.mark.usefixtures("codemirror")]

NIMB = LISTINGS / "nimb.hp15c.rpn"


@pytest.fixture
def context(browser, request, monkeypatch):
    monkeypatch.setattr(session, "PAUSE", 0)
    with visitor(browser, getattr(request, "param", DESKTOP)) as context:
        yield context


@pytest.fixture
def visit(context, serve):
    return lambda what: Visit(context, serve(what).url)


def test_robot_trap(visit):
    path = LISTINGS / "robot-trap.hp41.rpn"
    game, played = visit(path), rpnkit.read(path).program.examples[0].exchanges
    assert game.press("XEQ ALPHA 8 COS 1 LN ALPHA 0 1") == "SIZE 01_"
    assert game.press("4 XEQ ALPHA 7 9 ALPHA") == "SEED?"
    for move in played[2:]:
        assert game.press(" ".join(re.findall(r"R/S|[\d.]", move.keys))) == move.display
    assert game.settle() == "YOU WIN"
    assert game.page.text_content("#shown").splitlines()[:3] == ["STUMBLE"] * 3


_SIZES = """() => [
    [...document.querySelectorAll("#keyboard button")].map((key) => Math.min(key.offsetWidth, key.offsetHeight)),
    [...document.querySelectorAll("#keyboard span[data-layer]")].filter((legend) => legend.offsetWidth)
        .map((legend) => parseFloat(getComputedStyle(legend).fontSize)),
].map((sizes) => Math.min(...sizes))"""


@pytest.mark.parametrize("context", [DESKTOP, PHONE], indirect=True, ids=["desktop", "phone"])
def test_every_key_is_in_its_place_and_large_enough(visit):
    bench = visit("hp15c")
    page, screen = bench.page, bench.page.viewport_size
    assert bench.editor.bounding_box()["y"] < screen["height"] / 3
    for name in NAMES:
        bench.choose("Machine", name)
        bench.turn_to("bench")
        middles = bench.middles()
        hit = "(places) => places.map((place) => document.elementFromPoint(...place).closest('button').dataset.key)"
        assert page.evaluate(hit, list(middles.values())) == list(middles), name
        keys = [key for row in machine_named(name).keyboard for key in row.split() if key != "ENTER"]
        assert sorted(keys, key=lambda key: (round(middles[key][1]), middles[key][0])) == keys
        assert page.evaluate("document.documentElement.scrollWidth") == screen["width"]
        key, legend = page.evaluate(_SIZES)
        assert not bench.is_phone or (key >= 32 and legend >= 10), (name, key, legend)


def test_the_computers_keyboard(visit):
    game = visit(NIMB)
    game.press("3")  # which must not leave Enter and Space to press that key again
    game.page.keyboard.type("A15B2 ")
    assert game.settle() == "-12."
    game.page.keyboard.type("6\n7*s5r5+")
    assert game.settle() == "84."
    game.choose("Machine", "hp41")
    game.press("5")
    game.page.keyboard.type("qafact\nahi 2x")
    game.page.keyboard.press("Backspace")
    assert game.settle() == "HI 2_"
    assert game.press("ALPHA") == "120.0000"


def test_typing_brings_errors_in_place_completions_and_keycodes_all_without_a_mouse(visit):
    bench = visit("hp15c")
    keyboard = bench.page.keyboard
    bench.page.focus("#machine")
    for _ in range(5):
        keyboard.press("Tab")
    keyboard.type("LBL A\nSTO O\nSIN\nSQR")
    bench.expect(".cm-completionLabel").to_have_text(["SQRT"])
    bench.page.wait_for_timeout(100)  # CodeMirror ignores keys just after the list has opened
    keyboard.press("Tab")
    bench.expect(".cm-lintRange-error").to_have_text(["STO O"])
    bench.expect("#machine").to_have_value("hp15c")
    for key in ("Tab", "Enter"):  # to the message, and from there to its line
        keyboard.press(key)
    assert bench.page.evaluate("getSelection().toString()") == "STO O"
    for key in ("Tab", "Tab", "Enter"):  # its fix
        keyboard.press(key)
    bench.expect(".keycodes span[title] span").to_have_text(["42,21,11", "44 0", "23", "11"])


def test_single_stepping_follows_the_text_and_the_listing(visit):
    bench = visit("hp15c")
    bench.write(".register total at 2\n7\nSTO total\nSQRT")
    bench.click("Step")
    bench.press("SST")
    bench.expect(".next-line").to_have_text("SQRT")
    bench.expect("#listing [aria-current] td").to_have_text(["003", "11", "SQRT", ""])
    bench.expect("#registers td").to_have_text(["2", "total", "7"])


def test_an_earlier_reply_does_not_undo_a_click_on_real_speed(visit):
    bench = visit("hp15c")
    bench.settle()
    is_kept = """async () => {
        const { ask } = await import(new URL("requests.js", document.querySelector("script[type=module]").src));
        const box = document.getElementById("real-speed"), earlier = ask("wait");
        box.click();
        await earlier;
        return box.checked;
    }"""
    assert bench.page.evaluate(is_kept)


def test_load_clears_the_calculator_and_hands_it_the_keyboard(visit):
    bench = visit("hp15c")
    bench.write("STO+ 0\nRCL 0\nSIN\nASIN")
    bench.page.check("#real-speed")
    bench.press("5 STO 0")
    bench.editor.press("Control+Enter")
    bench.expect("#registers td").to_have_text(["0", "", "0"])
    bench.settle()
    bench.page.keyboard.type("2 ")
    assert bench.settle() == "2.0000"
    bench.expect("#time").to_contain_text("s on the real machine")
    bench.expect("#real-speed").to_be_checked()


def test_each_tab_has_its_own_work_and_a_double_click_downloads_once(context, serve):
    url = serve(NIMB).url
    first, second = Visit(context, url), Visit(context, url)
    second.paste(CIRCLE)
    saved = []
    first.page.on("download", lambda each: saved.append(each.suggested_filename))
    first.page.dblclick("#download")
    first.download("hex")
    assert saved == ["nimb.hp15c.rpn", "nimb.hp15c.hex"]
    assert second.download("text") == {"program.hp15c.rpn": CIRCLE.encode()}


def test_work_outlives_a_reload_and_whatever_replaces_it(visit):
    bench = visit("hp25")
    bench.write("; mine\n2\n*")
    assert bench.press("7 ENTER R/S") == "14.00"
    until(lambda: bench.page.evaluate("JSON.parse(sessionStorage['rpnkit work']).saved"))
    assert bench.reload() == "14.00"
    bench.choose("Examples", "nimb.hp15c.rpn")
    bench.expect("#notices").to_contain_text("now the HP-15C")
    assert bench.click("Go back") == "14.00"
    bench.press("PRGM 3 +")
    bench.expect("#switch").to_be_checked()
    bench.expect(".cm-content").to_contain_text(".machine hp25")
    bench.paste(CIRCLE)
    bench.reload()
    titles = [title.split(" · ")[0] for title in bench.page.locator("#earlier option").all_text_contents()]
    assert titles[2:] == ["; mine 2 *", "Nimb"]
    bench.page.select_option("#earlier", index=2)
    bench.expect(".cm-line").to_have_text(["; mine", "2", "*"])


def test_a_printer_and_a_module_are_plugged_in(visit):
    bench = visit("hp41")
    bench.write('LBL "P"\nXROM 31,01\nPRX\nEND')
    bench.choose("Plug in", "printer")
    module = rpnkit.write(rpnkit.assemble('LBL "TWICE"\n2\n*\nEND', "hp41"), "mod")
    bench.page.set_input_files("#module-files", {"name": "twice.mod", "mimeType": "", "buffer": module})
    bench.expect("#modules td").to_have_count(2)
    assert bench.press("7 R/S") == "14.0000"
    assert bench.page.text_content("#paper") == "          14.0000    ***"


def test_markup_in_a_program_stays_text(visit):
    bench, markup = visit("hp41"), "<img src=x onerror=alert(1)>"
    bench.paste(f'.title {markup}\n.description {markup}\nLBL "SQ" ; {markup}\nX^2\nEND')
    bench.expect("h1").to_have_text(markup)
    bench.write(f'LBL "SQ"\n{markup}\nEND')
    bench.expect("#diagnostics").to_contain_text("<img")
    assert bench.page.locator("img[src]").count() == 0


def test_without_codemirror_the_page_has_a_text_area(browser, serve):
    context = browser.new_context()
    context.route("**/codemirror.js", lambda route: route.fulfill(status=404))
    bench = Visit(context, serve("hp15c").url)
    bench.page.fill("#editor textarea", "LBL A\nSQTR")
    bench.click("Write SQRT")
    assert bench.press("9 f SQRT") == "3.0000"
    context.close()


def test_a_page_without_its_token_says_what_to_do(browser, serve):
    page = browser.new_page()
    page.goto(serve("hp15c").url.partition("#")[0])
    page.get_by_role("alert").get_by_text("Open the whole address").wait_for()
    page.close()
