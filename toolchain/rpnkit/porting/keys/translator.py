"""Translates the keys of a whole session. Unlike `Keymap`, it remembers where the program has stopped."""

from collections.abc import Sequence

from rpnkit.ops import Shape
from rpnkit.porting.job import starts_a_run
from rpnkit.porting.keys.keymap import Keymap, keys_on
from rpnkit.porting.notes import keys_for_format, keys_to_set_up
from rpnkit.porting.verify.lockstep import Lockstep, depends_on_lift
from rpnkit.program import Image


class KeyTranslator:
    def __init__(self, keymap: Keymap, port: Image) -> None:
        self.keymap, self.port = keymap, port
        self.restart()

    def restart(self) -> list[str]:
        """Begin a new session. Returns the keys that set up a calculator for the port."""
        sets_its_own = any(line.op.shape is Shape.NOTATION for line in self.keymap.job.instructions)
        self._format = [] if sets_its_own else keys_for_format(self.keymap)
        self._pair: Lockstep | None = None
        return keys_to_set_up(self.keymap)

    def translate(self, items: Sequence[str]) -> list[str]:
        return self._with_format(items, self._following_lift(items) + self.keymap.keys_to_end(items))

    def _following_lift(self, items: Sequence[str]) -> list[str]:
        """Translate with corrections for stack lift. They depend on where each program stops, so both are run."""
        if not depends_on_lift(self.keymap, items):
            return self.keymap.translate(items)
        pair, self._pair = self._pair or Lockstep(self.keymap, self.port), None
        translated = pair.press(items)
        if depends_on_lift(self.keymap, ()) and pair.is_in_step:
            self._pair = pair
        return translated

    def _with_format(self, items: Sequence[str], translated: list[str]) -> list[str]:
        """Add the keys for the original's display format to each run, until the user chooses a format.

        They go just before the run, where neither stack lift nor an unfinished number is disturbed.
        """
        keys = [self.keymap.keys_of(item)[0] for item in items]
        if any(key.op.shape is Shape.NOTATION for key in keys):
            self._format = []
        if not any(map(starts_a_run, keys)):
            return translated
        target = self.keymap.job.target
        at = next((at for at, item in enumerate(translated) if starts_a_run(keys_on(target.name, item)[0])), 0)
        return [*translated[:at], *self._format, *translated[at:]]
