"""The public calls that turn text and files into programs, and programs into files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rpnkit import disk, formats
from rpnkit.diagnostics import Error, Report, Span, expect, failure
from rpnkit.files import PDF_MARK, File, Opener
from rpnkit.formats.format import ChangesResults, Format, Writing
from rpnkit.formats.modules import open_module
from rpnkit.machines import NAMES, declared_machine, machine_in_file_name, machine_named
from rpnkit.program import Example, Image, Module, Program, as_image
from rpnkit.run.saved import is_saved_state
from rpnkit.target.machine import Machine

if TYPE_CHECKING:
    from rpnkit.assembler.language import Observer
    from rpnkit.engine.base import Engine
    from rpnkit.listing.choice import Offer
    from rpnkit.listing.plain import Text
    from rpnkit.run.runner import Runner


def assemble(text: str, machine: str | None = None, *, report: Report | None = None) -> Program:
    """Assemble source or a bare listing. No line is set aside as prose, and no file can be included."""
    expect(text, str, "the text of a program (rpnkit.read takes a file)")
    return read_text(text, "<text>", report or Report(), machine=_asked(machine), prose=False)


def read(
    path: str | os.PathLike[str], machine: str | None = None, *, pick: int | None = None, report: Report | None = None
) -> Image:
    """Read any listing, image or saved state, recognised by its content. Of several listings, `pick` takes one."""
    expect(pick or 1, int, "the number of a listing")
    if is_saved_state(file := disk.open_file(os.fsdecode(path))):
        return saved_image(file, machine, pick)
    return read_file(file, machine, report or Report(), disk.open_beside, pick)


def listings_in(text: str, machine: str | None = None) -> "list[Offer]":
    """The listings on a pasted page, numbered as `pick` counts them."""
    from rpnkit.listing.plain import classify
    from rpnkit.listing.reader import offers

    return offers(classify(text, "<text>", prose=True), _asked(machine))


def write(program: Program | Image, format: str, *, side: int | None = None, report: Report | None = None) -> bytes:
    """The bytes of a file in that format. Where each side of a card is a file, `side` chooses 1 or 2."""
    image = as_image(program)
    expect(format, str, "the name of a format")
    expect(side or 1, int, "the number of a side")
    chosen = formats.format_named(format, machine_named(image.program.machine))
    sides = write_files(image, chosen, report or Report(), lines_only=True)
    if side is None and len(sides) > 1:
        raise failure(f"this program takes {len(sides)} {format} files", fix="ask for each with side=1, side=2")
    if side is not None and not 1 <= side <= len(sides):
        raise failure(f"there is no side {side}: this program takes {len(sides)}")
    return sides[(side or 1) - 1]


def read_file(
    file: File,
    machine: str | None,
    report: Report,
    open_beside: Opener | None,
    pick: int | None = None,
    modules: Sequence[Module] = (),
) -> Image:
    """Read a listing or an image. It is for a calculator with those `modules`, and its text may use their names."""
    asked = _asked(machine)
    if found := formats.recognise(file):
        _refuse_a_choice(file, pick)
        return _with_modules(formats.read_as(found, file, asked, report, open_beside), modules)
    text = _text_of(file)
    program = read_text(text, file.name, report, machine=asked, open_beside=open_beside, pick=pick, modules=modules)
    return _with_modules(Image(program), modules)


def saved_image(file: File, machine: str | None, pick: int | None = None, modules: Sequence[Module] = ()) -> Image:
    """As much of the calculator in a saved state as an image holds."""
    _refuse_a_choice(file, pick)
    return _with_modules(_saved_engine(file, machine).image(), modules)


def _refuse_a_choice(file: File, pick: int | None) -> None:
    if pick not in (None, 1):
        raise failure("--pick chooses among the listings of a page, and this file is none", Span(file.name))


def _asked(machine: str | None) -> Machine | None:
    return machine_named(machine) if machine else None


def _text_of(file: File) -> str:
    if file.data.startswith(PDF_MARK):
        raise failure("this is not a listing but a PDF file", Span(file.name), "open it, and copy the listing as text")
    if file.is_binary:
        fix = "give a listing as text, or a file saved by an emulator; rpnasm --help lists the formats"
        raise file.damaged(0, "this is neither text nor a calculator file that rpnkit knows", fix)
    return file.text()


def _with_modules(image: Image, modules: Sequence[Module]) -> Image:
    plugged = machine_named(image.program.machine).with_modules([*image.program.modules, *modules]).modules
    return as_image(image._replace(program=image.program._replace(modules=plugged)))


def open_modules(names: Iterable[str | os.PathLike[str]]) -> list[Module]:
    """Each is a file, or a device such as "printer"."""
    if isinstance(names, str | os.PathLike):
        raise TypeError(f"expected a list of modules, such as [{names!r}]")
    return [open_module(os.fsdecode(name), disk.open_file) for name in names]


def read_text(
    text: str,
    file_name: str,
    report: Report,
    *,
    machine: Machine | None,
    prose: bool = True,
    open_beside: Opener | None = None,
    observe: "Observer | None" = None,
    pick: int | None = None,
    modules: Sequence[Module] = (),
) -> Program:
    """Read source or a listing. Only under `prose` may lines round a listing be set aside."""
    from rpnkit.assembler.language import translate
    from rpnkit.listing.plain import classify

    given = classify(text, file_name, prose)
    machine = machine or declared_machine(given.lines) or machine_in_file_name(file_name)
    if taker := next((module.machine for module in modules if not module.is_device), ""):
        machine = (machine or machine_named(taker)).with_modules(modules)
    lines, recovered = given.lines, None
    if pick not in (None, 1) or not given.is_plain_for(machine):
        from rpnkit.listing.reader import recover

        recovered = recover(given, machine, pick, report)
        lines, machine = recovered.lines, recovered.machine
    machine = machine or _machine_of_source(given, report, open_beside)
    at_hand = {} if open_beside else {module.name: module for module in modules}  # for `.module`, without a disk
    program = translate(
        lines,
        machine,
        report,
        open_beside,
        lambda name, opener: at_hand.get(name) or open_module(name, opener),
        observe,
    )
    report.check()
    return recovered.completed(program) if recovered else program


def _machine_of_source(source: "Text", report: Report, open_beside: Opener | None) -> Machine:
    """The only machine that the source assembles for, or of several the one that its comments name."""
    from rpnkit.assembler.language import translate
    from rpnkit.listing.plain import mentioned_machines, undecided

    errors: dict[str, int] = {}
    for name in NAMES:
        try:
            translate(source.lines, machine_named(name), Report(), open_beside, open_module)
        except Error as error:
            errors[name] = sum(each.severity == "error" for each in error.diagnostics)
    mentioned = mentioned_machines(source.content, source.file)
    fitting = [name for name in NAMES if name not in errors]
    likely = [name for name in fitting if name in mentioned] or fitting or mentioned
    if len(likely) == 1:
        return machine_named(likely[0])
    if likely:
        raise undecided(likely, source.file)
    nearest = machine_named(min(errors, key=errors.__getitem__))
    message = "no machine is named, and this is not a whole program for any"
    report.error(message, Span(source.file), f"name the machine with -m: {', '.join(NAMES)}")
    report.note(f"for the {nearest.title}, for example:", Span(source.file))
    return nearest


def read_for_examples(file: File, machine: str | None, report: Report, modules: Sequence[Module] = ()) -> Image:
    """Examples start from the freshly loaded program, so a saved state gives that, and not where it stopped."""
    if is_saved_state(file):
        return _with_modules(Image(_saved_engine(file, machine).program), modules)
    return read_file(file, machine, report, disk.open_beside, modules=modules)


def resume(file: File, machine: str | None = None) -> "Runner":
    """The calculator in a saved state."""
    from rpnkit.run.runner import Runner

    engine = _saved_engine(file, machine)
    return Runner(engine.machine, engine=engine)


def _saved_engine(file: File, machine: str | None) -> "Engine[Any]":
    from rpnkit.run.saved.document import read_state

    return read_state(file, _asked(machine))


def _row_seconds(example: Example, image: Image) -> Iterator[float]:
    """Imports the calculator only for a page that times its examples."""
    from rpnkit.run import examples

    return examples.row_seconds(example, image)


def write_files(
    image: Image,
    chosen: Format,
    report: Report,
    name: str = "",
    into: File | None = None,
    xrom: int | None = None,
    lines_only: bool = False,
) -> tuple[bytes, ...]:
    """Unless `lines_only`, a file is refused if the program in it would behave otherwise than in the image."""
    if into and not chosen.merges:
        raise failure(f"a program cannot be put into an existing {chosen.name} file", Span(into.name))
    machine = machine_named(image.program.machine).with_modules(image.program.modules)
    writing = Writing(as_image(image), machine, report, name, into, xrom, lines_only)
    try:
        sides = chosen.write(writing._replace(row_seconds=_row_seconds))
    except ChangesResults as loss:
        why = loss.why or f"a {chosen.name} file has no place for them"
        better = ", ".join(formats.able_to_hold(writing))
        fix = f"write a format that holds them (-f {better})" if better else "set them in the program, or save a .json"
        message = f"the program would behave differently without {loss.lost}, and {why}"
        raise failure(message, Span(name), f"{fix}; or write the file all the same with --lines-only") from None
    report.check()
    return sides


def _notebook_view(given: Program | Image) -> str:
    from rpnkit.notebook import program_html

    return program_html(given)


# A notebook asks a value itself for its HTML. Users get their programs here, where the formats can be reached.
Program._repr_html_ = Image._repr_html_ = _notebook_view  # type: ignore[attr-defined]
