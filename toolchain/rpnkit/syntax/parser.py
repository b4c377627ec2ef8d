"""The lexer and the grammar of a source file. This is the only module that knows PLY.

Mnemonics are plain words, so `1/X`, `.` and `X#0?` need no rules of their own. The lexer reads one line at a time, and
`nesting` matches each `.end` with its block.

A new kind of block needs a row in `forms.DIRECTIVES` and in `nesting._OPENERS`.
"""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

from ply import lex, yacc

from rpnkit.diagnostics import Diagnostic
from rpnkit.numeric.integers import PREFIXED
from rpnkit.program import SourceLine
from rpnkit.syntax import forms, statements
from rpnkit.syntax.nesting import Nesting
from rpnkit.syntax.tree import NAME, Branch, Clause, Compound, Expression, Node, ParsedLine, SourceError, Word

MOST_WORDS = 32
MOST_TOKENS = 256

# The search for a closing quote is bounded, or a line of open ones would take quadratic time.
_QUOTED = r"""(?:"(?:[^"\\]|\\.){0,99}+"|"[^"]*+"?|“[^”]{0,99}+”|(?<![^\s>])'[^']{0,99}+')"""
# A lone # is still part of RAN # and of X # Y?.
_IN_A_MNEMONIC = r"(?<=[Rr][Aa][Nn]\s)\#|(?<=[Xx]\s)\#\s*(?:[0Yy]|NN)\s*\??\s*(?:;|$)"
_BIT_COUNT = r"\#[Bb]\s*(?:;|//|$)"  # the HP-16C's #B is no comment
_DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_COMMENT_MARK = re.compile(r"(?:;+|//+|#+|@) ?")
_OPERATORS = {
    **{word: word.upper() for word in ("and", "or", "not")},
    **dict.fromkeys(("+", "-"), "SUM"),
    **dict.fromkeys(("*", "/", "%"), "PRODUCT"),
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), "COMPARISON"),
    "^": "POWER",
}
_STRAY = {  # what to write for a sign that no expression has
    ";": "close it with }",
    "=": "compare with ==",
    "#": "start a remark with ; and write != for not equal",
    "/": "start a remark with ; and write int(a / b) to divide whole numbers",
    "*": "write ^ for a power",
    "{": "a function needs no braces round a constant",
    ":": "leave it out, and close the block with end",
    "&": "write and",
    "|": "write or",
    "!": "write not, or fact(n)",
    "<": "write != for not equal",
}
_INFIX = ("OR", "AND", "COMPARISON", "SUM", "PRODUCT", "POWER")
_IN_USE = threading.Lock()  # PLY's lexer and parser keep their state in themselves


class Lexeme(NamedTuple):
    """A token as PLY's parser wants it. `lexpos` counts from 0 in the line."""

    type: str
    value: Any = None
    lexpos: int = 0
    word: Word | None = None
    lexer: None = None  # PLY would add this to a token that is in error


def parse_lines(lines: Sequence[SourceLine]) -> tuple[tuple[Node, ...], list[Diagnostic], dict[int, list[Lexeme]]]:
    """The tree, the errors in how its blocks nest, and the lexemes by line number. Other errors stay on their lines."""
    grammar = _GrammarWithExpressions if any("{" in line.text for line in lines) else _Grammar
    if any(line.text[:9].lower() == ".function" for line in lines):
        grammar = _GrammarWithFunctions
    nesting, lexemes = Nesting(), dict[int, list[Lexeme]]()

    def stream() -> Iterator[Lexeme]:
        for line in lines:
            lexemes[line.span.line] = _lexed("" if line.instruction else line.text, nesting.state)
            yield from _terminals(line, lexemes[line.span.line], nesting)
        yield from map(Lexeme, nesting.abandon())

    with _IN_USE:
        tree = _parser(grammar).parse(lexer=_lexer(), tokenfunc=partial(next, stream(), None))
    return tuple(tree), nesting.errors, lexemes


def _terminals(line: SourceLine, lexemes: list[Lexeme], nesting: Nesting) -> Iterator[Lexeme]:
    """What the grammar sees of one line. Its NEWLINE brings the line itself and the comment."""
    first, comment = lexemes[0].type if lexemes else "COMMENT", None
    if first in ("DIRECTIVE", "KEYWORD"):
        yield from map(Lexeme, nesting.before(lexemes[0].value.lower(), line.span))
    elif first != "COMMENT" and nesting.state == "function":
        yield Lexeme("KEYWORD", "")
    for lexeme in lexemes:
        if lexeme.type == "COMMENT":
            comment = _COMMENT_MARK.sub("", lexeme.value, count=1)
        elif lexeme.type != "TEXT":
            yield lexeme
    yield Lexeme("NEWLINE", (line, comment))


@lru_cache(maxsize=4096)  # lines repeat, and an editor sends the same ones after every key
def _lexed(text: str, state: str) -> list[Lexeme]:
    lexer = _lexer()
    lexer.lexstatestack.clear()
    closes_asm = state == "asm" and re.match(r"end\s*(?:$|;|//|[#@])", text, re.IGNORECASE)
    lexer.begin("function" if closes_asm else "INITIAL" if state == "asm" else state)
    lexer.input(text)
    lexemes, end = list[Lexeme](), 0
    while token := lexer.token():
        at = token.lexpos
        if len(lexemes) == MOST_TOKENS and lexer.lexstate != "example":
            return [*lexemes, Lexeme("EXCESS", text[at:], at)]
        word = Word(token.value, at, len(token.value), text[end:at] if at else " ")
        lexemes.append(Lexeme(token.type, token.value, at, word))
        end = lexer.lexpos
    return lexemes


def _rule(text: str) -> Callable[[Callable[..., Any]], Any]:
    """PLY reads a rule from a docstring. Given this way, it survives `python -OO`."""

    def attach(action: Callable[..., Any]) -> Any:
        action.__doc__ = text
        return action

    return attach


class _Lexer:
    """The name of a rule says in which states it holds. PLY tries the methods in order, then the longest string."""

    tokens: tuple[str, ...] = ("DIRECTIVE", "LABEL", "COMMENT", "WORD", "KEY", "TEXT", "NUMBER", "NAME", "INVALID")
    tokens += ("KEYWORD", "ASSIGN", "STRING")
    states = tuple((name, "exclusive") for name in ("declaration", "expression", "example", "text", "function"))

    @_rule(r"\s+")
    def t_ANY_space(self, t: Any) -> None:
        pass

    @_rule(r"""^\.[A-Za-z]{2,}(?![^\s;{"])""")  # .5, .E3 and .END. are the machines'
    def t_INITIAL_example_function_DIRECTIVE(self, t: Any) -> Any:
        t.lexer.begin(forms.DIRECTIVES.get(t.value[1:].lower(), ("text",))[0])
        return t

    @_rule(rf"^{NAME}:(?![^\s;])")
    def t_LABEL(self, t: Any) -> Any:
        return t

    @_rule(rf"(?:;|//|^(?!{_BIT_COUNT})[\#@]|(?<=\s)(?!{_IN_A_MNEMONIC})[\#@](?!\S)).*")
    def t_INITIAL_declaration_COMMENT(self, t: Any) -> Any:
        return t

    @_rule(r"(?<!\S)(?:;|//|^(?!\#B\s+=>)[\#@]|(?<!RAN\ )[\#@](?!\S)).*")  # a ; that touches a word ends a key
    def t_example_COMMENT(self, t: Any) -> Any:
        return t

    @_rule(r"(?:;|(?:^|(?<=\s\s))(?://|[\#@])).*")  # after one space, these may be meant as operators
    def t_function_COMMENT(self, t: Any) -> Any:
        return t

    @_rule(rf"^(?i:{'|'.join(statements.KEYWORDS)})\b(?!\s*(?:[-+*/]?=|,))")
    def t_function_KEYWORD(self, t: Any) -> Any:
        return t

    @_rule(r"[-+*/]?=(?!=)")
    def t_function_ASSIGN(self, t: Any) -> Any:
        return t

    @_rule(r"\{")
    def t_INITIAL_declaration_open(self, t: Any) -> Any:
        t.lexer.push_state("expression")
        t.type = t.value
        return t

    @_rule(r"\}")
    def t_expression_close(self, t: Any) -> Any:
        t.lexer.pop_state()
        t.type = t.value
        return t

    @_rule(rf"{NAME}|[=!<>]=|(?!\*\*|//|<>)[-+*/%^<>()]")
    def t_expression_function_NAME(self, t: Any) -> Any:
        t.type = t.value if t.value in "()" else _OPERATORS.get(t.value.lower(), "NAME")
        return t

    @_rule(r"[\[\],]")
    def t_function_punctuation(self, t: Any) -> Any:
        t.type = t.value
        return t

    t_WORD = rf"(?:{_QUOTED}|[^\s;{{,/]|,(?=\S)|/(?!/))++|,"
    t_declaration_WORD = rf"(?:{_QUOTED}|[^\s;{{,/=]|/(?!/))++|[,=]"
    t_example_KEY = rf"(?:{forms.QUOTED_DISPLAY}|\S)++"
    t_text_TEXT = r".+"
    t_function_STRING = forms.QUOTED_DISPLAY
    t_function_NUMBER = _DECIMAL
    t_expression_NUMBER = rf"{PREFIXED.pattern}|{_DECIMAL}"
    t_expression_function_INVALID = r".+"


class _Grammar:
    """The actions only build nodes. `rest` is a line after its label or directive."""

    tokens: tuple[str, ...] = ("LABEL", "WORD", "KEY", "NEWLINE", "DIRECTIVE", "OPEN", "BRANCH", "CLOSE", "UNCLOSED")
    start = "nodes"

    @_rule("nodes : \n words : ")
    def p_nothing(self, p: Any) -> None:
        p[0] = []

    @_rule("nodes : nodes line \n | nodes block")
    def p_nodes(self, p: Any) -> None:
        p[0] = p[1]
        p[0].append(p[2])

    @_rule("block : branches CLOSE line \n | branches UNCLOSED")
    def p_block(self, p: Any) -> None:
        p[0] = forms.with_signature(Compound(tuple(p[1]), p[3] if len(p) > 3 else None))

    @_rule("branches : OPEN line nodes \n | branches BRANCH line nodes")
    def p_branch(self, p: Any) -> None:
        *earlier, _, line, body = p[1:]
        p[0] = earlier[0] if earlier else []
        p[0].append(Branch(line, tuple(body)))

    @_rule("line : rest \n | LABEL rest")
    def p_instruction(self, p: Any) -> None:
        p[0] = p[2]._replace(label=Word(p[1][:-1], 0, len(p[1]) - 1)) if len(p) > 2 else p[1]

    @_rule("line : DIRECTIVE rest")
    def p_directive(self, p: Any) -> None:
        p[0] = forms.directive(p[1], p[2])

    @_rule("line : keys NEWLINE")
    def p_row(self, p: Any) -> None:
        source, comment = p[2]
        p[0] = forms.example_row(ParsedLine(source, tuple(p[1]), comment))

    @_rule("rest : words NEWLINE \n | words error NEWLINE")
    def p_rest(self, p: Any) -> None:
        error = _unexpected(p[2], SourceError("this expression is never closed", "end it with }")) if p[3:] else None
        if len(p[1]) > MOST_WORDS and not error:
            error = SourceError(f"this line is over the limit of {MOST_WORDS} words", "start a remark with ;")
        source, comment = p[len(p) - 1]
        p[0] = ParsedLine(source, tuple(_with_text(word, source) for word in p[1]), comment, error)

    @_rule("words : words WORD \n keys : keys KEY \n | KEY")
    def p_word(self, p: Any) -> None:
        p[0] = p[1] if len(p) > 2 else []
        p[0].append(p.slice[-1].word)

    def p_error(self, t: Any) -> None:
        """`p_rest` reports it."""


class _GrammarWithExpressions(_Grammar):
    """These rules double the time to build the tables, so a file with no brace is parsed without them."""

    tokens = (*_Grammar.tokens, "NUMBER", "NAME", "NOT", *_INFIX)
    precedence = (
        ("left", "OR"),
        ("left", "AND"),
        ("right", "NOT"),
        ("nonassoc", "COMPARISON"),
        ("left", "SUM"),
        ("left", "PRODUCT"),
        ("right", "SIGN"),
        ("right", "POWER"),
    )

    @_rule("words : words '{' value '}'")
    def p_braces(self, p: Any) -> None:
        p[0] = [*p[1], p.slice[2].word._replace(width=p.lexpos(4) + 1 - p.lexpos(2), expression=p[3])]

    @_rule("value : NUMBER \n | NAME")
    def p_atom(self, p: Any) -> None:
        p[0] = Expression(p.slice[1].type.lower(), p[1], p.lexpos(1))

    @_rule("value : '(' value ')'")
    def p_parentheses(self, p: Any) -> None:
        p[0] = p[2]

    @_rule("value : NAME '(' values ')'")
    def p_call(self, p: Any) -> None:
        p[0] = Expression("function", p[1], p.lexpos(1), p[3])

    @_rule("values : value \n | values ',' value")
    def p_values(self, p: Any) -> None:
        p[0] = (p[1],) if len(p) == 2 else (*p[1], p[3])

    @_rule("value : SUM value %prec SIGN \n | NOT value")
    def p_prefix(self, p: Any) -> None:
        p[0] = Expression("prefix", p[1], p.lexpos(1), (p[2],))

    @_rule("value : " + " \n | ".join(f"value {operator} value" for operator in _INFIX))
    def p_infix(self, p: Any) -> None:
        p[0] = Expression("infix", p[2], p.lexpos(2), (p[1], p[3]))


class _GrammarWithFunctions(_GrammarWithExpressions):
    """A statement is parsed as clauses, and `statements` says which clauses each keyword takes."""

    tokens = (*_GrammarWithExpressions.tokens, "KEYWORD", "ASSIGN", "STRING")

    @_rule("line : KEYWORD statement")
    def p_keyword(self, p: Any) -> None:
        p[0] = statements.statement(p[1], p[2])

    @_rule("statement : NEWLINE \n | clauses NEWLINE \n | error NEWLINE")
    def p_statement(self, p: Any) -> None:
        source, comment = p[len(p) - 1]
        error = _unexpected(p[1], statements.incomplete(source.text)) if p.slice[1].type == "error" else None
        p[0] = ParsedLine(source, (), comment, error, clauses=p[1] if p.slice[1].type == "clauses" else ())

    @_rule("clauses : values \n | clauses ASSIGN values \n | clauses NAME values")
    def p_clauses(self, p: Any) -> None:
        p[0] = (Clause(None, p[1]),) if len(p) == 2 else (*p[1], Clause(p.slice[2].word, p[3]))

    @_rule("value : NAME '(' ')'")
    def p_bare_call(self, p: Any) -> None:
        p[0] = Expression("function", p[1], p.lexpos(1))

    @_rule("value : NAME '[' value ']'")
    def p_element(self, p: Any) -> None:
        p[0] = Expression("element", p[1], p.lexpos(1), (p[3],))

    @_rule("value : STRING")
    def p_text(self, p: Any) -> None:
        p[0] = Expression("text", p[1], p.lexpos(1))


def _with_text(word: Word, line: SourceLine) -> Word:
    return word._replace(text=line.text[word.at : word.at + word.width]) if word.expression else word


def _unexpected(found: Lexeme, unfinished: SourceError) -> SourceError:
    if found.type == "NEWLINE":
        return unfinished
    if found.type == "EXCESS":
        return SourceError(f"this line is over the limit of {MOST_TOKENS} symbols", "split it up with .const")
    if found.type == "INVALID":
        sign = found.value[: 2 if found.value[0] in "*/<" else 1]
        place = Word(sign, found.lexpos, len(sign))
        return SourceError(f"'{sign}' cannot stand in an expression", _STRAY.get(sign[0], ""), place)
    return SourceError(f"'{found.value}' was not expected here", place=found.word)


@cache
def _lexer() -> Any:
    # `optimize` spares the lexer a check that reads this file. The empty name keeps it from writing a table.
    return lex.lex(object=_Lexer(), optimize=True, lextab="", reflags=re.DOTALL, errorlog=lex.NullLogger())


@cache
def _parser(grammar: type[_Grammar]) -> Any:
    return yacc.yacc(module=grammar(), write_tables=False, debug=False)
