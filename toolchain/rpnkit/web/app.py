"""Answers one page's requests, one at a time. Each action takes and returns plain data, so no socket is needed."""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from typing import Any

from rpnkit import api
from rpnkit.diagnostics import Error, Report, failure
from rpnkit.files import LARGEST_FILE, File
from rpnkit.formats.modules import read_module
from rpnkit.machines import NAMES, ROWS, machine_in_file_name, machine_named
from rpnkit.program import Module
from rpnkit.run.saved import is_saved_state
from rpnkit.web import advice, downloads, editor, links, opening, views
from rpnkit.web.advice import View
from rpnkit.web.draft import Draft
from rpnkit.web.opening import Opened
from rpnkit.web.workbench import Workbench

Fields = Mapping[str, str]

EMPTY_CALCULATOR = Opened(Draft("", NAMES[0]))


class App:
    def __init__(self, opened: Opened = EMPTY_CALCULATOR, real_speed: bool = False) -> None:
        self.bench = Workbench(*opened)
        self.real_speed = real_speed
        self.before_port: Draft | None = None  # so that a port can be made again in another way
        self._sent: dict[str, Any] = {}  # what each part of the page was last drawn from

    def answer(self, action: str, fields: Fields) -> View:
        """The action's own reply, the calculator's state, and each other part of the page that is out of date."""
        report, reply, before = Report(as_is="as_is" in fields), {}, self.bench.machine
        try:
            reply = ACTIONS[action](self, fields, report) or {}
        except Error as error:
            report.diagnostics = list(error.diagnostics)
        bench = self.bench
        if bench.machine.name != before.name and action != "start":
            report.note(f"the calculator is now the {bench.machine.title}; it was the {before.title}")
        bench.session.real_speed = self.real_speed
        bench.session.advance()
        reply |= {"keyed": bench.follow_keys(), "state": views.state(bench.session)}
        reply["state"]["in_step"] = bench.is_in_step
        return reply | self._changes() | {"notices": advice.messages(report.diagnostics, action in ("open", "plug"))}

    def answer_json(self, action: str, fields: str) -> str:
        return json.dumps(self.answer(action, json.loads(fields)))

    def _changes(self) -> View:
        bench = self.bench
        parts: dict[str, tuple[object, Callable[[], object]]] = {
            "front": (bench.machine, lambda: views.front(bench.session.keypad)),
            "downloads": (bench.machine, lambda: list(downloads.choices(bench.machine))),
            "program": (bench.session.engine.program, lambda: views.program(bench.session.engine)),
            "draft": (bench.analysis, lambda: bench.draft.fields),
            "marks": (bench.analysis, lambda: editor.marks(bench)),
        }
        changed = {name: view() for name, (source, view) in parts.items() if self._sent.get(name) is not source}
        self._sent = {name: source for name, (source, _) in parts.items()}
        return changed


# The text


def _start(app: App, fields: Fields, report: Report) -> View:
    machines = [machine_named(name) for row in ROWS for name in (row.name, *row.versions)]
    listings = [
        {"name": name, "title": _title(file), "group": machine.title}
        for name, file in opening.listings().items()
        if (machine := machine_in_file_name(name))
    ]
    return {
        "machines": [{"name": each.name, "title": each.title} for each in machines],
        "listings": listings,
        "styles": views.face_styles(),
        "largest_file": LARGEST_FILE,
    }


def _title(file: File) -> str:
    found = re.search(r"(?m)^\.title +(.*)", file.data.decode())
    return found[1] if found else file.name


def _edit(app: App, fields: Fields, report: Report) -> None:
    """The machine changes only with the `.machine` line, or on a paste into an empty editor."""
    old = app.bench.draft
    text, pasted = fields.get("text", old.text), fields.get("pasted")  # "into nothing", or "over all"
    new = old.replaced(text) if pasted or not text.strip() else old._replace(text=text, as_is=old.as_is or report.as_is)
    if opening.is_image(file := File("pasted text", new.text.encode(errors="replace"))):
        app.bench.edit(new)  # in case it cannot be opened
        app.bench = Workbench(*opening.open_files([file], old, report))
    elif pasted == "into nothing":
        app.bench = Workbench(new.identified(report))
    elif (pasted or new.declared is not old.declared) and new.on(new.declared) != new:
        app.bench = Workbench(new.on(new.declared))
    else:
        app.bench.edit(new)


def _choose(app: App, fields: Fields, report: Report) -> None:
    old, machine = app.bench, machine_named(fields.get("machine", ""))
    if machine.name != old.machine.name:
        app.bench = Workbench(old.draft.moved_to(machine))
        app.bench.origin = old.machine if old.is_in_step else old.origin


def _pick(app: App, fields: Fields, report: Report) -> None:
    app.bench = Workbench(app.bench.draft._replace(pick=_number(fields, "number")).identified(report))


def _port(app: App, fields: Fields, report: Report) -> None:
    """Also shrinks. Asked again with `again`, it starts from the same original."""
    from rpnkit.porting.rewriting import rewrite

    bench, machine = app.bench, machine_named(fields.get("machine", ""))
    if "again" in fields and app.before_port:
        bench = Workbench(app.before_port)
    elif "origin" in fields:
        bench = Workbench(bench.draft._replace(machine=fields["origin"]))
    app.before_port = bench.draft
    if not bench.image.program.instructions:
        raise failure("there is no program yet", fix="write one in the editor, or key one in")
    ported = rewrite(bench.image, machine, "shrink" in fields, fields.get("keep", "all"), report)
    if (ported.program.machine, ported.program.instructions) != (bench.machine.name, bench.image.program.instructions):
        is_same = machine.base == bench.machine.base and "shrink" not in fields
        app.bench = Workbench(bench.draft.moved_to(machine) if is_same else Draft.of(ported))


def _complete(app: App, fields: Fields, report: Report) -> View:
    draft = app.bench.draft._replace(text=fields.get("text", ""))
    return editor.completions(draft, _number(fields, "line"), _number(fields, "column"))


def _hover(app: App, fields: Fields, report: Report) -> View:
    return editor.hover(app.bench, _number(fields, "line"), _number(fields, "column"))


def _number(fields: Fields, name: str) -> int:
    if not re.fullmatch("[1-9][0-9]{0,6}", fields.get(name, "")):
        raise failure(f"the request needs a number as its '{name}'")
    return int(fields[name])


# In and out


def _open(app: App, fields: Fields, report: Report) -> None:
    listing = opening.listings().get(fields.get("listing", ""))
    app.bench = Workbench(*opening.open_files([listing] if listing else _files(fields), app.bench.draft, report))


def _files(fields: Fields) -> list[File]:
    """Each is a field: "file:" and its name, with its bytes in Base64."""
    try:
        return [File(name[5:], b64decode(data)) for name, data in fields.items() if name.startswith("file:")]
    except ValueError:
        raise failure("a file must be sent in Base64") from None


def _download(app: App, fields: Fields, report: Report) -> View:
    files = downloads.files_of(app.bench, fields.get("format", ""), "lines_only" in fields, report)
    return {"files": [{"name": name, "data": b64encode(data).decode()} for name, data in files]}


def _link(app: App, fields: Fields, report: Report) -> View:
    if not app.bench.draft.text.strip():
        raise failure("there is no program to link to", fix="write one in the editor, or key one in")
    return {"link": links.packed(app.bench.draft)}


def _follow(app: App, fields: Fields, report: Report) -> None:
    app.bench = Workbench(links.unpacked(fields.get("link", "")))


def _save(app: App, fields: Fields, report: Report) -> View:
    """The calculator, for the page to keep; nothing if loading the text gives the same."""
    if not (app.bench.session.is_used or app.bench.draft.modules):
        return {"saved": ""}
    from rpnkit.run.saved.document import write_state

    return {"saved": write_state(app.bench.session.runner.engine).decode()}


def _resume(app: App, fields: Fields, report: Report) -> None:
    """Go back to work that the page kept. If its calculator cannot be read, the text still comes back."""
    try:
        draft = links.from_json(fields.get("draft", ""))
    except ValueError:
        raise failure("the work that this browser kept is damaged") from None
    app.bench = Workbench(draft)
    kept = File("the calculator that was kept", fields.get("saved", "").encode(errors="replace"))
    if is_saved_state(kept) and (runner := api.resume(kept)).machine.name == draft.machine:
        app.bench = Workbench(draft._replace(modules=tuple(runner.engine.modules)), runner)
        app.bench.resume()
        app.bench.session.stop()


# The calculator


def _key(app: App, fields: Fields, report: Report) -> None:
    key, session = fields.get("key", ""), app.bench.session
    if not session.keypad.takes(key):
        raise failure(f"the {session.runner.machine.title} has no key '{key[:20]}'")
    session.press(key)


def _plug(app: App, fields: Fields, report: Report) -> None:
    for module in [Module(fields["device"])] if "device" in fields else map(read_module, _files(fields)):
        app.bench.plug(module)


def _unplug(app: App, fields: Fields, report: Report) -> None:
    app.bench = Workbench(app.bench.draft._replace(modules=()))
    report.note("the calculator was cleared, and has only the modules that the text names")


def _set_speed(app: App, fields: Fields, report: Report) -> None:
    app.real_speed = bool(fields.get("real"))


ACTIONS: Mapping[str, Callable[[App, Fields, Report], View | None]] = {
    "start": _start,
    "edit": _edit,
    "choose": _choose,
    "pick": _pick,
    "port": _port,
    "complete": _complete,
    "hover": _hover,
    "open": _open,
    "download": _download,
    "link": _link,
    "follow": _follow,
    "save": _save,
    "resume": _resume,
    "key": _key,
    "type": lambda app, fields, report: {"pressed": app.bench.session.type(fields.get("character", ""))},
    "wait": lambda app, fields, report: None,
    "step": lambda app, fields, report: app.bench.session.command("SST"),
    "run": lambda app, fields, report: app.bench.session.command("R/S"),
    "reset": lambda app, fields, report: app.bench.reset(),
    "plug": _plug,
    "unplug": _unplug,
    "speed": _set_speed,
}
