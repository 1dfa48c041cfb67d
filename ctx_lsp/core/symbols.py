"""Name the function, class or heading around a line, from indentation and a few patterns."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

# These bound the work on huge and minified files.
_MAX_LINES = 3000
_MAX_WIDTH = 240
_MAX_NAME = 80

_LISPS = {"el", "lisp", "lsp", "cl", "clj", "cljs", "cljc", "scm", "ss", "rkt", "fnl", "janet"}
_MARKDOWN = {"md", "markdown", "mdx", "qmd", "rmd"}
_DATA = {"txt", "log", "csv", "tsv", "json", "jsonl", "lock", "yaml", "yml", "toml", "ini", "xml"}
# Where `name(...)` with no keyword in front is never a definition.
_KEYWORD_ONLY = {"py", "pyi", "pyw", "rb", "rake", "lua", "go", "rs", "ex", "exs", "vim", "jl"}

_NAME = r"[^\W\d][\w$]*"
_MODIFIERS = (
    r"(?:(?:export|default|declare|pub(?:\([\w: ]+\))?|public|private|protected|internal|static"
    r"|abstract|final|sealed|partial|readonly|async|unsafe|const|extern(?: \"\w+\")?|local|open"
    r"|override|suspend|inline|data|case|typedef|template ?<[^>]*>|@\w+)\s+)*"
)
_FUNCTION = (
    rf"{_MODIFIERS}(?:defp?|fn|func|fun|function[*!]?|sub)\s+(?:\*\s*|<[^>]*>\s*)?"
    rf"(?:\((?:\w+\s+)?\*?(?P<owner>\w+)[^)]*\)\s*(?=\w+[(\[]))?"
    r"(?:self\.)?(?P<name>[\w$]+(?:[-.:#]+[\w$]+)*[?!]?)"
)
_ASSIGNED_FUNCTION = (
    rf"{_MODIFIERS}(?:(?:let|var)\s+)?(?P<name>[\w$.]+)\s*(?::[^=]+=|[=:])\s*(?:async\s*)?"
    r"(?:function\b|(?:<[^>]*>)?\((?:[^()]|\([^()]*\))*\)\s*(?::[^=]+)?=>|[\w$]+\s*=>)"
)
_TYPE = (
    rf"{_MODIFIERS}(?:impl(?:<.*?>)?\s+(?:.*\sfor\s+)?&?(?:\w+::)*"
    r"|(?:enum\s+(?:class|struct)|record\s+(?:class|struct)|class|struct|enum|union|interface"
    r"|trait|record|object|protocol|extension|module|defmodule|mod|type)\s+)"
    rf"(?P<name>{_NAME}(?:(?:::|\.)\w+)*)(?!\w|\s+\**\w+\s*[(;=]|\s*\*)"
)
_SIGNATURE = (
    r"(?P<type>(?:[\w$@:<>\[\],.?*&]+[\s*&]+)*?)(?P<name>[\w$#~]+(?:(?:::~?|-)\w+)*)"
    r"\s*(?:<[^()]*>)?\((?P<rest>.*)"
)
_STATEMENT = (
    r"(?:if|elif|else|for|foreach|while|until|do|switch|when|case|try|catch|using|lock|fixed"
    r"|synchronized(?=\s*\()|return|throw|await|yield|new|assert|function|async(?=\s*\()|super)\b"
)
_LISP_DEFINITION = r"\((?:[\w-]+[-/])?def(?!ault)([^\s()]*)\s+(?:\^\S+\s+)*(\(?)'?([^\s()\[\]]+)"
_LISP_FUNCTIONS = {"un", "n", "n-", "macro", "method", "generic", "subst"}


@cache
def _regex(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def enclosing_symbol(lines: Sequence[str], line: int, path: str) -> str | None:
    """The symbol that holds `line`, such as "Cart.total()", "Cart" or a heading's text."""
    suffix = path.rpartition(".")[2].lower()
    if not 0 <= line < len(lines) or suffix in _DATA:
        return None
    if suffix in _MARKDOWN:
        name = _markdown_heading(lines, line)
    elif suffix == "rst":
        name = _underlined_heading(lines, line)
    elif suffix == "org":
        name = _org_heading(lines, line)
    elif suffix in _LISPS:
        name = _lisp_definition(lines, line)
    else:
        name = _code_symbol(lines, line, suffix)
    return name[:_MAX_NAME] if name else None


def _upwards(line: int) -> range:
    return range(line, max(line - _MAX_LINES, -1), -1)


def _code_symbol(lines: Sequence[str], line: int, suffix: str) -> str:
    names: list[str] = []
    for at in _headers(lines, line):
        name = _definition(lines, at, suffix)
        if name:
            names.append(name.removesuffix("()") if names else name)
        if len(names) == 2:
            break
    return ".".join(reversed(names))


def _headers(lines: Sequence[str], line: int) -> Iterator[int]:
    """The line itself, then each line that opens a block around it, innermost first."""
    # A blank line or a decorator belongs with what follows it.
    start = line
    for at in range(line, min(line + 20, len(lines))):
        text = lines[at][:_MAX_WIDTH].strip()
        if text and not (text.startswith(("@", "#[")) and " = " not in text):
            start = at
            break
    is_between = not lines[line][:_MAX_WIDTH].strip()
    deeper = (" " * _MAX_WIDTH,)
    for at in _upwards(start):
        whole = lines[at]
        if not whole or whole.startswith(deeper):
            continue
        text = whole[:_MAX_WIDTH].lstrip()
        if not text:
            continue
        margin = whole[: min(len(whole), _MAX_WIDTH) - len(text)]
        if text.startswith(("#", "//", "/*", "* ", "--")) or _regex(r"\w+:$").match(text):
            if at != start:
                continue  # comments, directives and labels keep no indentation of their own
        elif _regex(r"[{)\]>]|(?:where|end)$").match(text) or (text[0] == "}" and at == start):
            deeper = (margin + " ", margin + "\t")  # its header is above, at the same depth
            continue
        elif not (is_between and at == start):
            yield at
        if not margin:
            return
        deeper = (margin,)


def _definition(lines: Sequence[str], at: int, suffix: str) -> str | None:
    text = lines[at][:_MAX_WIDTH].strip()
    if found := _regex(_FUNCTION).match(text):
        return ".".join(filter(None, found.group("owner", "name"))) + "()"
    if found := _regex(_TYPE).match(text):
        return found["name"]
    if "function" in text or ("=>" in text and suffix not in _KEYWORD_ONLY):
        found = _regex(_ASSIGNED_FUNCTION).match(text)
        if found:
            return found["name"] + "()"
    if suffix in _KEYWORD_ONLY or "(" not in text or _regex(_STATEMENT).match(text):
        return None
    found = _regex(_SIGNATURE).match(text)
    return found["name"] + "()" if found and _has_body(lines, at) else None


def _has_body(lines: Sequence[str], at: int) -> bool:
    """Whether a block follows the first parentheses, which tells a definition from a call."""
    text = " ".join(line[:_MAX_WIDTH] for line in lines[at : at + 12])
    depth = 0
    for bracket in _regex(r"[()]").finditer(text):
        depth += 1 if bracket[0] == "(" else -1
        if depth == 0:
            return bool(_regex(r"\s*(?:[\w:/-][^;{}=]*)?\{").match(text, bracket.end()))
    return False


def _lisp_definition(lines: Sequence[str], line: int) -> str | None:
    for at in _upwards(line):
        if lines[at].startswith("("):
            found = _regex(_LISP_DEFINITION).match(lines[at], 0, _MAX_WIDTH)
            if not found:
                return None
            kind, parenthesis, name = found.groups()
            return name + "()" if parenthesis or kind in _LISP_FUNCTIONS else name
    return None


def _markdown_heading(lines: Sequence[str], line: int) -> str | None:
    heading = fence = None
    # Downwards, as only then is it known whether a `#` is a comment in a code block.
    for at in reversed(_upwards(line)):
        if not lines[at].startswith(("#", "```", "~~~", "===", "---")):
            continue
        text = lines[at][:_MAX_WIDTH].rstrip()
        if fence:
            if text.startswith(fence) and not text.strip(fence[0]):
                fence = None
        elif text[0] in "`~":
            fence = text[: len(text) - len(text.lstrip(text[0]))]
        elif text[0] == "#":
            if text.lstrip("#").startswith(" "):
                heading = text.lstrip("#").removesuffix(" " + text.split()[0]).strip()
        elif at and not text.strip(text[0]) and (at == 1 or not lines[at - 2]):
            heading = lines[at - 1][:_MAX_WIDTH].strip() or heading
    return heading


def _underlined_heading(lines: Sequence[str], line: int) -> str | None:
    for at in _upwards(min(line + 1, len(lines) - 1)):
        rule = lines[at][:_MAX_WIDTH].rstrip()
        if at and len(rule) > 1 and rule[0] in "=-~^\"'`#*+" and not rule.strip(rule[0]):
            title = lines[at - 1][:_MAX_WIDTH].strip()
            if 0 < len(title) <= len(rule):
                return title
    return None


def _org_heading(lines: Sequence[str], line: int) -> str | None:
    for at in _upwards(line):
        if lines[at].startswith("*"):
            found = _regex(r"\*+ +(.*?)(?: +:[\w@:]+:)? *$").match(lines[at], 0, _MAX_WIDTH)
            if found:
                return found[1]
    return None
