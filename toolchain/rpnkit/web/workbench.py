"""Keeps the editor's text and the calculator's program the same, whichever of them is changed."""

from rpnkit.diagnostics import Diagnostic, Error, failure
from rpnkit.machines import machine_named
from rpnkit.program import Image, Module, Program, as_image
from rpnkit.run.history import Snapshot
from rpnkit.run.reloading import reload
from rpnkit.run.runner import Runner
from rpnkit.target.machine import Machine
from rpnkit.web.draft import Draft
from rpnkit.web.opening import beyond_its_program
from rpnkit.web.session import Session


class Workbench:
    """While the text has errors, the calculator keeps the last program that had none."""

    def __init__(self, draft: Draft, runner: Runner | None = None) -> None:
        """Without a runner, the calculator is a cleared one with the draft's program."""
        self.session = Session(_copy_of(runner) if runner else Runner(machine_named(draft.machine)))
        image = beyond_its_program(runner) if runner else None
        self.session.is_used = bool(image)
        self.loaded = image or as_image(self._held)  # what the program's files hold
        self.origin: Machine | None = None  # another machine, on which this very text had no errors
        self._is_changed = False  # the program, since the session began
        self._take(draft)
        if not runner:
            for module in draft.modules:
                self.session.runner.plug(module)
            self._load_text()

    @property
    def machine(self) -> Machine:
        return self.session.runner.machine

    @property
    def image(self) -> Image:
        """The program that the editor shows."""
        if not self.is_in_step:
            raise failure("the text has errors, so there is no program yet", fix="mend the first of them")
        return self.loaded

    def edit(self, draft: Draft) -> None:
        """Follow a change in the text. The registers keep their values, and a change of no line stops no run."""
        if draft != self.draft:
            self.origin = None
            self._take(draft)
            self._load_text()

    def plug(self, module: Module) -> None:
        self.session.runner.plug(module)
        self.edit(self.draft._replace(modules=(*self.draft.modules, module)))
        self._is_changed = self.session.is_used = True

    def resume(self) -> None:
        """Make sure that a calculator from an earlier visit holds the text's program."""
        self._is_changed = self.session.is_used = True
        if Draft.of(self._held).text == self.draft.text:  # it was keyed, and need not assemble
            self.loaded = as_image(self._held)
        else:
            self._load_text()

    def follow_keys(self) -> bool:
        """If lines were keyed into the calculator or deleted there, write them as the text, and say so."""
        if self._held.instructions == self.loaded.program.instructions:
            return False
        self.loaded, self._is_changed = as_image(self._held), True
        self._take(Draft.of(self._held)._replace(modules=tuple(self.session.engine.modules)))
        return True

    def reset(self) -> None:
        if self._is_changed:
            program = self.loaded.program._replace(modules=tuple(self.session.engine.modules))
            self._switch_on(self.loaded._replace(program=program))
        else:
            self.session.reset()

    @property
    def _held(self) -> Program:
        return self.session.engine.program

    def _take(self, draft: Draft) -> None:
        self.draft, self.analysis = draft, draft.analysed()
        self.is_in_step = True
        self.refusal: tuple[Diagnostic, ...] = ()  # of a program that assembles, but that the calculator cannot take

    def _load_text(self) -> None:
        machine = machine_named(self.draft.machine).with_modules(self.draft.modules)
        program = self.analysis.outcome.program if self.draft.text.strip() else Program(machine.name, ())
        self.is_in_step = False
        try:
            if program:
                program = program._replace(modules=machine.with_modules(program.modules).modules)
                self._load(program)
                self.loaded, self.is_in_step = as_image(program), True
        except Error as error:
            self.refusal = error.diagnostics

    def _load(self, program: Program) -> None:
        session, held = self.session, self._held
        if not session.is_used:
            self._switch_on(as_image(program))
            return
        self._is_changed = True
        if _what_runs(program) == _what_runs(held):
            Snapshot.of(session.runner)._replace(program=program).restore(session.runner)
        else:
            session.stop()
            reload(session.runner, held, program)

    def _switch_on(self, image: Image) -> None:
        self.session, self._is_changed = Session(Runner.holding(image)), False


def _what_runs(program: Program) -> tuple[object, ...]:
    return program.instructions, program.registers, program.modes, program.modules


def _copy_of(runner: Runner) -> Runner:
    """Each tab has a calculator of its own."""
    copy = Runner(runner.machine)
    Snapshot.of(runner).restore(copy)
    copy.foreign = runner.foreign
    return copy
