"""The files that the editor has open, and those on the disk that include them."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from rpnkit import disk
from rpnkit.analysis import Analysis
from rpnkit.diagnostics import Error
from rpnkit.files import File
from rpnkit.target.machine import Machine

_MOST_FOLDERS = 500  # searched under each of the editor's folders


class Project:
    """A file's name is its path. An open file's text is the editor's, saved or not."""

    def __init__(self, machine: Machine | None, folders: Callable[[], list[str]]) -> None:
        self.open: dict[str, str] = {}
        self._machine, self._folders = machine, folders
        self._sources: dict[str, Analysis] = {}
        self._includers: dict[str, str | None] = {}

    def update(self, name: str, text: str | None) -> None:
        """Take the new text of a file, or None if it was closed."""
        if text is None or name not in self.open:
            self._includers.clear()
        self.open.pop(name, None)
        if text is not None:
            self.open[name] = text
        self._sources = {file: source for file, source in self._sources.items() if _is_apart(source, name, self.open)}

    def forget(self) -> None:
        """Read the disk again."""
        self._sources.clear()
        self._includers.clear()

    def source_of(self, name: str) -> Analysis:
        """A file that names no machine is seen as part of a source that includes it, if there is one."""
        own = self._analysis(name)
        if own.named_machine and not self._machine:
            return own
        if name not in self._includers:
            users = (source for source in self.sources_with(name) if source.named_machine and source is not own)
            self._includers[name] = next((source.file for source in users), None)
        includer = self._analysis(self._includers[name] or name)
        return includer if name in includer.documents else own

    def sources_with(self, name: str) -> list[Analysis]:
        """The file's own source, and those that share a file with it."""
        own = self._analysis(name)
        others = (self._analysis(other) for other in self._including_files(name) if other != name)
        return [own, *(source for source in others if not source.documents.keys().isdisjoint(own.documents))]

    def _including_files(self, name: str) -> Iterator[str]:
        folders = dict.fromkeys(filter(os.path.isdir, [os.path.dirname(name), *self._folders()]))
        for path in dict.fromkeys([*self.open, *(path for folder in folders for path in _sources_under(folder))]):
            if ".include" in self._text(path).lower():
                yield path

    def _analysis(self, name: str) -> Analysis:
        if name not in self._sources:
            self._sources[name] = Analysis(self._text(name), name, self._machine, self._open_beside)
        return self._sources[name]

    def _text(self, name: str) -> str:
        if name in self.open:
            return self.open[name]
        with suppress(Error):
            return disk.open_beside(name, "").text()
        return ""

    def _open_beside(self, name: str, neighbour: str) -> File:
        path = os.path.normpath(os.path.join(os.path.dirname(neighbour), name))
        if path in self.open:
            return File(path, self.open[path].encode(errors="replace"))
        return disk.open_beside(name, neighbour)


def _is_apart(source: Analysis, changed: str, open_files: dict[str, str]) -> bool:
    """Whether an analysis still holds. One that includes a file is made anew, as the disk may have changed."""
    return source.file != changed and source.file in open_files and ".include" not in source.text.lower()


def _sources_under(top: str) -> Iterator[str]:
    for folder, inner, files in islice(os.walk(top), _MOST_FOLDERS):
        inner[:] = sorted(name for name in inner if not name.startswith("."))
        yield from (os.path.join(folder, name) for name in sorted(files) if name.lower().endswith(".rpn"))
