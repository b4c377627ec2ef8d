"""The directives that exist, and the forms of the first line of a macro or function, and of an example's row."""

import re

from rpnkit.diagnostics import did_you_mean, quoted
from rpnkit.syntax.tree import NAME, Branch, Compound, ParsedLine, SourceError, Word, between_commas, check_name, joined

# Each directive, with the lexer's state for the rest of its line, and what must follow it.
DIRECTIVES = {
    "machine": ("INITIAL", "NAME"),
    "const": ("declaration", "NAME = VALUE"),
    "register": ("declaration", "NAME, then any of: at 5, at 5 to 9, = VALUE"),
    "flag": ("declaration", "NAME, then any of: at 1, = set, = clear"),
    "label": ("INITIAL", "NAME, or .label NAME at A"),
    "mode": ("declaration", "FIX 2, RAD, or the like"),
    "xrom": ("INITIAL", "NAME 22,29"),
    "module": ("INITIAL", '"FILE", or .module printer'),
    "macro": ("declaration", "NAME, or .macro NAME FIRST, SECOND"),
    "function": ("INITIAL", "NAME(FIRST, SECOND), or .function NAME(FIRST) at A"),
    "include": ("INITIAL", '"FILE"'),
    "if": ("INITIAL", "MACHINE, .if has INSTRUCTION or .if {EXPRESSION}"),
    "elif": ("INITIAL", "MACHINE, .elif has INSTRUCTION or .elif {EXPRESSION}"),
    **dict.fromkeys(("else", "end"), ("INITIAL", "")),
    **dict.fromkeys(("title", "description", "example", "error"), ("text", "")),
}
QUOTED_DISPLAY = r'"(?:[^"\\]|\\.){0,200}+"'

# How the directives of other assemblers begin, and ours for the same thing.
_HABITS = {("end",): "end", ("equ", "set", "def"): "const", ("reg", "var"): "register", ("if",): "if"}
_SIGNATURE = re.compile(rf"\.\w+\s+({NAME})\s*(?:\(([^()]*)\)|(?=\s|$))\s*(?:at\s+(\S.*))?", re.IGNORECASE)
_ROW = "write KEYS => DISPLAY, with any pauses first: 2 R/S => 13. | -12."


def directive(written: str, rest: ParsedLine) -> ParsedLine:
    """The line that starts with this directive, with an error if it has none of the directive's forms."""
    line = rest._replace(directive=written[1:].lower())
    return line._replace(error=line.error or _fault(line))


def _fault(line: ParsedLine) -> SourceError | None:
    name = line.directive
    if name not in DIRECTIVES:
        known = [f".{each}" for each in DIRECTIVES]
        fix = next((advice_for(ours) for starts, ours in _HABITS.items() if name.startswith(starts)), "")
        fix = fix or did_you_mean(f".{name}", known, f"the directives are {', '.join(known)}")
        return SourceError(f"there is no directive {quoted('.' + name)}", fix, Word("", 0, len(name) + 1))
    if name == "else" and line.words:
        return SourceError(".else takes no condition", "write .elif", line.words[0])
    if name == "end" and line.words:
        return SourceError("words follow this .end", "start a comment with ;", line.words[0])
    if DIRECTIVES[name][1] and not line.words:
        return SourceError(f"this .{name} is incomplete", advice_for(name))
    return None


def advice_for(name: str) -> str:
    return f"write .{name} {DIRECTIVES[name][1]}".rstrip()


def with_signature(block: Compound) -> Compound:
    """A macro or function with its name, parameters and label, or with an error on its first line."""
    line = block.line
    if line.error or line.directive not in ("macro", "function"):
        return block
    try:
        (name, *parameters), label = _macro_signature(line) if line.directive == "macro" else _function_signature(line)
        for at, word in enumerate((name, *parameters)):
            check_name(word)
            if at and word.text in (earlier.text for earlier in parameters[: at - 1]):
                raise SourceError("two parameters have the same name", "rename one", word)
    except SourceError as error:
        return Compound((Branch(line._replace(error=error), block.body),), block.end)
    return block._replace(name=name, parameters=tuple(parameters), label=label)


def _macro_signature(line: ParsedLine) -> tuple[list[Word], tuple[Word, ...]]:
    name, parameters = line.words[0], between_commas(line.words[1:])
    if "(" in name.text:
        raise SourceError("a macro's parameters take no parentheses", advice_for("macro"), name)
    return [name, *map(joined, parameters)], ()


def _function_signature(line: ParsedLine) -> tuple[list[Word], tuple[Word, ...]]:
    if not (found := _SIGNATURE.fullmatch(line.source.text[: line.words[-1].at + line.words[-1].width])):
        raise SourceError("a function starts with its name and parameters", advice_for("function"))
    names, at = [Word(found[1], found.start(1), len(found[1]))], found.start(2)
    for part in found[2].split(",") if found[2] and found[2].strip() else ():
        names.append(Word(part.strip(), at + len(part) - len(part.lstrip()), len(part.strip())))
        at += len(part) + 1
    return names, tuple(word for word in line.words if found[3] and word.at >= found.start(3))


def example_row(line: ParsedLine) -> ParsedLine:
    texts = [word.text for word in line.words]
    if "=>" not in texts:
        if any("=>" in text and '"' not in text for text in texts):
            return line._replace(error=SourceError("=> needs a space on each side", _ROW))
        return line._replace(keys=line.words)
    arrow = texts.index("=>")
    displays: list[list[str]] = [[]]
    for text in texts[arrow + 1 :]:
        if text == "|":
            displays.append([])
        else:
            displays[-1].append(text)
    if not arrow or not all(displays):
        return line._replace(error=SourceError("a display is missing" if arrow else "the keys are missing", _ROW))
    return line._replace(keys=line.words[:arrow], displays=tuple(_unquoted(" ".join(each)) for each in displays))


def _unquoted(display: str) -> str:
    return re.sub(r"\\(.)", r"\1", display[1:-1]) if re.fullmatch(QUOTED_DISPLAY, display) else display
