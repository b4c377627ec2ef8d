"""Answers each request of the protocol with the matching call of `rpnkit.analysis`."""

import asyncio
import logging
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

from lsprotocol import types
from pygls import uris
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from rpnkit import __version__, analysis
from rpnkit.analysis import Analysis, Edit
from rpnkit.analysis.navigation import Heading
from rpnkit.diagnostics import Diagnostic, Error, Span
from rpnkit.lsp.positions import Positions
from rpnkit.lsp.project import Project
from rpnkit.target.machine import Machine

_Handler = TypeVar("_Handler", bound=Callable[..., Any])

_PAUSE = 0.005  # seconds: edits that have queued up are taken together
_REST = 0.4  # seconds without an edit, before long functions are compiled
_SEVERITIES = {"error": "Error", "warning": "Warning", "note": "Information"}
# For each of our kinds: the protocol's type of token, kind of symbol and kind of completion.
_KINDS = {
    "register": ("variable", "Variable", "Variable"),
    "local": ("variable", "Variable", "Variable"),
    "parameter": ("parameter", "Variable", "Variable"),
    "flag": ("variable", "Boolean", "Variable"),
    "constant": ("enumMember", "Constant", "Constant"),
    "label": ("function", "Function", "Reference"),
    "function": ("function", "Function", "Function"),
    "macro": ("macro", "Method", "Method"),
    "instruction": ("keyword", "", "Keyword"),
    "keyword": ("keyword", "", "Keyword"),
    "directive": ("type", "", "Keyword"),
    "machine": ("type", "", "Module"),
    "example": ("string", "Event", ""),
    "text": ("string", "", ""),
    **{role: (role, "", "") for role in ("number", "operator", "comment")},
}
_TOKEN_TYPES = list(dict.fromkeys(token for token, _, _ in _KINDS.values()))
_FEATURES: list[tuple[str, object, Callable[..., Any]]] = []


class EditorServer(LanguageServer):
    def __init__(self, machine: Machine | None) -> None:
        super().__init__("rpnasm", __version__, types.TextDocumentSyncKind.Full)
        self.project = Project(machine, self._folders)
        self.uris: dict[str, str] = {}  # as the editor spells them, by file
        self._publishing: asyncio.Task[None] | None = None
        self._assembler = ThreadPoolExecutor(max_workers=1)
        for method, options, handler in _FEATURES:
            self.feature(method, options)(handler)

    def _folders(self) -> list[str]:
        return [_file_of(uri) for uri in (*self.workspace.folders, self.workspace.root_uri) if uri]

    def uri_of(self, file: str) -> str:
        return self.uris.get(file) or uris.from_fs_path(file) or file

    def look_at(self, document: types.TextDocumentIdentifier) -> tuple[Analysis, str, Positions]:
        file = _file_of(document.uri)
        source = self.project.source_of(file)
        return source, file, self.positions([source])(file)

    async def assemble(self, document: types.TextDocumentIdentifier) -> tuple[Analysis, str, Positions]:
        """As `look_at`, once the assembler is done. It can be slow with functions, so other requests go on."""
        source, *_ = found = self.look_at(document)
        await asyncio.wrap_future(self._assembler.submit(lambda: source.outcome))
        return found

    def positions(self, sources: list[Analysis]) -> Callable[[str], Positions]:
        @cache
        def positions(file: str) -> Positions:
            # An open file that is included has come through `File.text`, which changes its line ends.
            given = self.project.open | {source.file: source.text for source in sources}
            included = (source.documents[file].text for source in sources if file in source.documents)
            return Positions(file, given[file] if file in given else next(included), self.workspace.position_codec)

        return positions

    def locations(self, spans: Iterable[Span], sources: list[Analysis]) -> list[types.Location]:
        positions = self.positions(sources)
        return [types.Location(self.uri_of(span.file), positions(span.file).range(span)) for span in spans]

    def changes(self, edits: Iterable[Edit], sources: list[Analysis]) -> types.WorkspaceEdit:
        positions, changes = self.positions(sources), defaultdict(list)
        for span, text in edits:
            changes[self.uri_of(span.file)].append(types.TextEdit(positions(span.file).range(span), text))
        return types.WorkspaceEdit(changes=dict(changes))

    def publish_soon(self) -> None:
        if self._publishing:
            self._publishing.cancel()
        self._publishing = asyncio.create_task(self._publish())

    async def _publish(self) -> None:
        """For every open file, since one may include another. The one that changed last comes first."""
        await asyncio.sleep(_PAUSE)
        for file in reversed([*self.project.open]):
            document = types.TextDocumentIdentifier(self.uri_of(file))
            if not await asyncio.wrap_future(self._assembler.submit(self.look_at(document)[0].hurry)):
                self._send(document.uri, [])
                await asyncio.sleep(_REST)
            source, _, positions = await self.assemble(document)
            self._send(document.uri, [_diagnostic(each, positions) for each in source.diagnostics_in(file)])

    def _send(self, uri: str, found: list[types.Diagnostic]) -> None:
        version = self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))


def serve(machine: Machine | None) -> None:
    """Talk to an editor on standard input and output, until it says to exit."""
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_no_refusal)
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:  # pygls closes the stream that it is given
        EditorServer(machine).start_io(stdout=output)


def _is_no_refusal(record: logging.LogRecord) -> bool:
    """pygls logs a traceback for every request that fails, but a refusal is an answer like any other."""
    return not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))


def _feature(method: str, options: object = None) -> Callable[[_Handler], _Handler]:
    def register(handler: _Handler) -> _Handler:
        _FEATURES.append((method, options, handler))
        return handler

    return register


def _file_of(uri: str) -> str:
    """A text that was never saved goes by its URI."""
    path = uris.to_fs_path(uri)
    return os.path.normpath(path) if path else uri


def _refusal(error: Error) -> JsonRpcException:
    first = next(each for each in error.diagnostics if each.severity == "error")
    return JsonRpcException("; ".join(filter(None, (first.message, first.fix))), types.LSPErrorCodes.RequestFailed)


# Changes and diagnostics.


@_feature(types.TEXT_DOCUMENT_DID_OPEN)
@_feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(ls: EditorServer, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    ls.uris[_file_of(uri)] = uri
    ls.project.update(_file_of(uri), ls.workspace.get_text_document(uri).source)
    ls.publish_soon()


@_feature(types.TEXT_DOCUMENT_DID_SAVE)
def _saved(ls: EditorServer, params: types.DidSaveTextDocumentParams) -> None:
    ls.project.forget()
    ls.publish_soon()


@_feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(ls: EditorServer, params: types.DidCloseTextDocumentParams) -> None:
    ls.project.update(_file_of(params.text_document.uri), None)
    ls.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))
    ls.publish_soon()


def _diagnostic(found: Diagnostic, positions: Positions) -> types.Diagnostic:
    assert found.span
    message = f"{found.message}\nhelp: {found.fix}" if found.fix else found.message
    severity = types.DiagnosticSeverity[_SEVERITIES[found.severity]]
    return types.Diagnostic(positions.range(found.span), message, severity, source="rpnasm")


@_feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
async def _fixes(ls: EditorServer, params: types.CodeActionParams) -> list[types.CodeAction]:
    source, file, positions = await ls.assemble(params.text_document)
    first, last = positions.place(params.range.start).line, positions.place(params.range.end).line
    return [
        types.CodeAction(
            title, types.CodeActionKind.QuickFix, [_diagnostic(found, positions)], edit=ls.changes([edit], [source])
        )
        for found in source.diagnostics_in(file)
        if found.span and first <= found.span.line <= last
        for title, edit in analysis.fixes(source, found)
    ]


# At the cursor.


@_feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[".", "{"]))
def _completions(ls: EditorServer, params: types.CompletionParams) -> list[types.CompletionItem]:
    source, _, positions = ls.look_at(params.text_document)
    span, choices = analysis.completions(source, positions.place(params.position))
    typed = positions.range(span)
    return [
        types.CompletionItem(
            text,
            kind=types.CompletionItemKind[_KINDS[kind][2]],
            detail=detail or None,
            text_edit=types.TextEdit(typed, text),
        )
        for text, kind, detail in choices
    ]


@_feature(types.TEXT_DOCUMENT_HOVER)
async def _hover(ls: EditorServer, params: types.HoverParams) -> types.Hover | None:
    source, _, positions = await ls.assemble(params.text_document)
    if not (found := analysis.hover(source, positions.place(params.position))):
        return None
    return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, found.text), positions.range(found.span))


@_feature(types.TEXT_DOCUMENT_DEFINITION)
def _definition(ls: EditorServer, params: types.DefinitionParams) -> list[types.Location]:
    source, _, positions = ls.look_at(params.text_document)
    return ls.locations(analysis.definitions(source, positions.place(params.position)), [source])


@_feature(types.TEXT_DOCUMENT_REFERENCES)
def _references(ls: EditorServer, params: types.ReferenceParams) -> list[types.Location]:
    source, file, positions = ls.look_at(params.text_document)
    place, sources = positions.place(params.position), ls.project.sources_with(file)
    left_out = [] if params.context.include_declaration else analysis.definitions(source, place)
    return ls.locations((span for span in analysis.references(place, sources) if span not in left_out), sources)


@_feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def _name_to_change(ls: EditorServer, params: types.PrepareRenameParams) -> types.Range | None:
    source, _, positions = ls.look_at(params.text_document)
    found = source.names.at(positions.place(params.position))
    return positions.range(found[0]) if found else None


@_feature(types.TEXT_DOCUMENT_RENAME)
def _rename(ls: EditorServer, params: types.RenameParams) -> types.WorkspaceEdit:
    ls.project.forget()  # the edits must fit the files as they are now
    _, file, positions = ls.look_at(params.text_document)
    sources = ls.project.sources_with(file)
    try:
        return ls.changes(analysis.rename(positions.place(params.position), params.new_name, sources), sources)
    except Error as error:
        raise _refusal(error) from None


# For a whole file.


@_feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(ls: EditorServer, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    source, file, positions = ls.look_at(params.text_document)

    def symbol(heading: Heading) -> types.DocumentSymbol:
        name, kind = positions.range(heading.span), types.SymbolKind[_KINDS[heading.kind][1]]
        whole = types.Range(types.Position(name.start.line, 0), max(name.end, positions.end_of(heading.last_line)))
        children = list(map(symbol, heading.children))
        return types.DocumentSymbol(heading.name, kind, whole, name, heading.note or None, children=children)

    return list(map(symbol, analysis.outline(source, file)))


@_feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, types.SemanticTokensLegend(_TOKEN_TYPES, []))
def _colours(ls: EditorServer, params: types.SemanticTokensParams) -> types.SemanticTokens:
    source, file, positions = ls.look_at(params.text_document)
    data, before = [], types.Position(0, 0)
    for span, kind in analysis.colours(source, file):
        found = positions.range(span)
        start, lines = found.start, found.start.line - before.line
        column = start.character - (0 if lines else before.character)
        data += [lines, column, found.end.character - start.character, _TOKEN_TYPES.index(_KINDS[kind][0]), 0]
        before = start
    return types.SemanticTokens(data)


@_feature(types.TEXT_DOCUMENT_INLAY_HINT)
async def _hints(ls: EditorServer, params: types.InlayHintParams) -> list[types.InlayHint]:
    source, file, positions = await ls.assemble(params.text_document)
    hints = [(1, analysis.memory_used(source)), *((span.line, text) for span, text in analysis.hints(source, file))]
    wanted = range(positions.place(params.range.start).line, positions.place(params.range.end).line + 1)
    shown = ((line, text) for line, text in hints if text and line in wanted)
    return [types.InlayHint(positions.end_of(line), text, padding_left=True) for line, text in shown]


@_feature(types.TEXT_DOCUMENT_FORMATTING)
def _format(ls: EditorServer, params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    source, file, positions = ls.look_at(params.text_document)
    try:
        text = analysis.formatted(source, file)
    except Error as error:
        raise _refusal(error) from None
    return [types.TextEdit(positions.whole(), text)] if text != source.documents[file].text else []
