"""`syntax.parse`: the tree, the tokens and the errors of any text."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rpnkit.files import unify_line_ends
from rpnkit.syntax import parse
from rpnkit.syntax.tree import lines_in
from support import LISTINGS

FRAGMENTS = [
    *[
        "\n.if ",
        "\n.elif ",
        "\n.else",
        "\n.end",
        "\n.macro ",
        "\n.example",
        "\n.title ",
        "\n.const ",
        "\n.what",
        "\na: ",
        "STO",
        "not",
        "=>",
        "//",
    ],
    *"{}()+-^<=,;#@\"'“|\\ \t\n\r\x85\x0c\x00\ufeffx1.é",
]
TEXTS = st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)

SOURCE = """\
.macro add n, place   ; about it
  top: {2 * -n}
.end
.if hp41
    add 1, "A B"
.else
    .example One
        3 A => 1. | "A | B"  ; why
    .end
.end
"""


def at(span):
    return span.line, span.column, span.text[span.column - 1 :][: span.length]


@settings(max_examples=300)
@given(TEXTS)
@example("\ufeff SIN \r\r\n\n\t")
@example(".if hp41\n" * 2000 + ".end\n" * 2001)
@example("{" + "-" * 253 + "1}\n{" + "(" * 9999 + "\n" + "A " * 300)
def test_any_text_comes_back_from_its_tokens_and_every_line_is_in_the_tree(text):
    tree, tokens, _ = parse(text)
    assert "".join(token.text for token in tokens) == text
    rows = unify_line_ends(text.removeprefix("\ufeff")).split("\n")
    assert [line.source.text for line in lines_in(tree)] == [row.strip() for row in rows if row.strip()]
    for kind, piece, line, column in tokens:
        assert kind in ("SPACE", "NEWLINE") or rows[line - 1].startswith(piece, column - 1)
        assert kind != "SPACE" or not piece.strip().strip("\ufeff")


@pytest.mark.parametrize("path", sorted(LISTINGS.glob("*.rpn")), ids=lambda path: path.name)
def test_our_listings_have_no_syntax_error(path):
    assert parse(path.read_text("utf-8")).diagnostics == ()


def test_blocks_are_nodes_and_every_name_has_a_place():
    (macro, choice), _, diagnostics = parse(SOURCE)
    assert diagnostics == ()
    signature = [at(macro.line.span_of(word)) for word in (macro.name, *macro.parameters)]
    assert signature == [(1, 8, "add"), (1, 12, "n"), (1, 15, "place")]
    assert (macro.line.comment, macro.end.source.span.line) == ("about it", 3)
    (line,) = macro.body
    assert [at(line.span_of(word)) for word in (line.label, *line.words)] == [(2, 3, "top"), (2, 8, "{2 * -n}")]
    parts = [(part.kind, at(line.span_of(part))[1:]) for part in line.words[0].expression.parts()]
    assert parts == [("infix", (11, "*")), ("number", (9, "2")), ("prefix", (13, "-")), ("name", (14, "n"))]

    first, second = choice.branches
    assert [word.text for word in first.body[0].words] == ["add", "1", ",", '"A B"']
    (run,) = second.body
    (row,) = run.body
    assert (second.line.directive, run.line.text, row.displays) == ("else", "One", ("1.", "A | B"))
    assert [at(row.span_of(key)) for key in row.keys] == [(8, 9, "3"), (8, 11, "A")]


def test_tokens_have_kinds():
    kinds = [token.kind for token in parse("a: FIX {N+1} ; why\n.title A; b").tokens if token.kind != "SPACE"]
    assert kinds == ["LABEL", "WORD", "{", "NAME", "SUM", "NUMBER", "}", "COMMENT", "NEWLINE", "DIRECTIVE", "TEXT"]


def test_an_error_spoils_only_its_own_line():
    tree, _, diagnostics = parse(".if {1 +\nFIX {)}\n{=}\nSIN\n.end\n.end\n.macro m\nCOS", "f")
    assert [(str(found.span), found.message) for found in diagnostics] == [
        ("f:1:1", "this expression is never closed"),
        ("f:2:6", "')' was not expected here"),
        ("f:3:2", "'=' cannot stand in an expression"),
        ("f:6:1", "this .end closes nothing"),
        ("f:7:1", "this .macro is never closed"),
    ]
    choice, _, macro = tree
    assert [[word.text for word in line.words] for line in choice.branches[0].body] == [["FIX"], [], ["SIN"]]
    assert (macro.name.text, macro.body[0].words[0].text, macro.end) == ("m", "COS", None)
