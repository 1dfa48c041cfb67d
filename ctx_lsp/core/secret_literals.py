"""Finds the literal that a secret-looking name is given, in a language that is not known.

Where code and configuration look alike (`password = swordfish`), it counts as a secret. Every
look ahead or back is bounded or consumes what it reads, so the whole stays linear.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from ctx_lsp.core.secret_names import is_secret_name

Span = tuple[int, int]

_REACH = 4000  # characters that a list, table or block under one name may span
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

_compiled = cache(re.compile)

_GAP = r"[ \t]{0,80}+"
_BREAK = r"(?:\r\n?|\n)"
_NEXT_LINE = rf"{_GAP}(?:\\?{_BREAK}{_GAP})?"
_CLOSER = r"""(?:\\?["'`])?\]?"""
_OPENER = r"""(?:[bBrRuUfFL@$]{1,2}|u8|r\#{1,3})?"""
_STRING = (
    rf"{_OPENER}(?:"
    rf'"""(?P<a>[\s\S]{{0,{_REACH}}}?)"""'
    rf"|'''(?P<b>[\s\S]{{0,{_REACH}}}?)'''"
    rf"|`(?P<c>[^`]{{0,{_REACH}}}+)`"
    r"""|(?:\"\"\"|'''|`)(?P<d>[^\r\n]*+)"""
    r"""|"(?P<e>(?:[^"\\\r\n]|\\.|"")*+)"?"""
    r"""|'(?P<f>(?:[^'\\\r\n]|\\.|'')*+)'?"""
    r"""|\\"(?P<g>(?:[^"\\\r\n]|\\[^"\r\n])*+)"""  # JSON inside a string
    r")"
)
_TYPE = r"[\w.&<\[][\w.&'<>\[\]|? ]{0,60}?"
_ASSIGN = r"(?::=|=>|<-|[?+]=|\|\|=|[=!]==?|=)"

# What may stand between a name and its value. The first that fits counts.
_QUOTED_ONLY = "|".join(
    (
        rf"[?!]?(?:{_GAP}:{_GAP}| ){_TYPE}={_NEXT_LINE}",  # password: str = , password string =
        rf"\[\d*\]{_GAP}={_NEXT_LINE}",  # char password[] =
        rf"""["']?,?\s{{1,80}}+(?:- )?["']?(?:value|content|default)["']?{_GAP}[=:]{_GAP}""",
    )
)
_SEPARATOR = rf"{_CLOSER}{_GAP}(?P<sign>{_ASSIGN}|:(?!:)){_GAP}"
_WRAPPER = (
    r"(?:new )?(?:Secret\w{0,12}|String|Some|str|bytes|\[\]byte|Buffer|(?:base64\.)?b64decode)"
    r"(?:(?:::|\.)(?:from|new))?\("
)
_DEFAULT = (
    r"""[\w.]{1,80}+(?:[(\[]["'][\w.-]{1,80}+["'][)\]]?)?"""
    r"(?:, ?(?:default=)?(?<=[\"'], )| or | ?\|\| ?| ?\?\? ?|(?<=[\"']), ?(?:default=)?)"
)
_NOT_A_LITERAL = (
    r"(?:(?i:none|null|nil|undefined|true|false|yes|no|str|string|bytes|int|bool|boolean|any"
    r"|number|float|object|dict|list)|await|new|not|lambda|yield|function|async|typeof|if|match"
    r"|SecretStr|Token|-?\d{1,3})(?![^\s,;:)\]}|=])"
    r"|\$[({]|\$[A-Za-z_]+(?![^\s,;)\"'/\[-])|\{\{|%[(s]|\{[\w.]*\}|[=>,;)\]}]|#\s|//"
    r"|[&*!]?[A-Za-z_][\w.:?>-]{0,120}+!?[(\[<](?:[^\r\n]{0,200}?[)\]>]|[^\r\n]{0,200}?[,(\[{]?(?<=[,(\[{])\r?$)"
)
_VARIABLE = r"[&*]?[A-Za-z_][A-Za-z_.]{0,120}+"
_USED_AS_CODE = r"[,)]|;[ \t]*\r?$|:\r?$| ?\}| (?:[-+*/%|&?{]|(?:or|and|if|as|in|is) )"
_OWN_LINE = r"""[ \t]*(?:(?:-|\#+|//|;) ?)?["']?"""


def literal_spans(text: str, hits: Iterable[int]) -> Iterator[Span]:
    """The secrets under the names that lie at the offsets `hits`, which ascend."""
    done = nested_until = 0
    for hit in hits:
        if hit < done:
            continue
        before = text[max(0, hit - 160) : hit]
        lead = before.rstrip(_NAME_CHARACTERS)
        done = _end(r"[\w.-]*+", text, hit) or hit
        name = text[hit - len(before) + len(lead) : done]
        if not is_secret_name(name[-200:].rpartition(".")[2]) and not is_secret_name(name[-200:]):
            continue
        lead = lead[max(lead.rfind("\n"), lead.rfind("\r")) + 1 :]
        if span := _scalar(text, lead, name, done):
            yield span
            done = span[1]
        elif hit >= nested_until:
            spans, nested_until = _nested(text, lead, done)
            yield from spans


def _match(pattern: str, text: str, at: int) -> re.Match[str] | None:
    return _compiled(pattern, re.MULTILINE).match(text, at)


def _end(pattern: str, text: str, at: int) -> int | None:
    found = _match(pattern, text, at)
    return found.end() if found else None


def _string_after(pattern: str, text: str, at: int) -> Span | None:
    start = _end(pattern, text, at)
    found = None if start is None else _match(_STRING, text, start)
    return found.span(found.lastgroup or 0) if found else None


def _scalar(text: str, lead: str, name: str, at: int) -> Span | None:
    """The single value given to `name`, which ends at `at` and follows `lead` on its line."""
    if span := _string_after(_QUOTED_ONLY, text, at):
        return span
    if separator := _match(_SEPARATOR, text, at):
        return _assigned(text, lead, name, separator)
    if lead.endswith("<"):
        element = _match(
            r"(?: [^<>]{0,200}+)?>(?:<!\[CDATA\[(.{0,999}?)\]\]>|([^<]{1,999}+)</)", text, at
        )
        return element.span(element.lastindex or 0) if element else None
    if lead.endswith(('("', "('")):  # getenv("TOKEN", "x")
        return _string_after(r"""["'], ?""", text, at)
    if name.startswith("-"):  # --password x
        if span := _string_after(r"""["'], ?(?!["']-)| """, text, at):
            return span
        return _word(r" (?![-<$\[|&>])([^\s\"'`]++)", text, at)
    if _match(r"(?:ENV|setenv|set -\w+|machine .*) $", lead, 0):
        return _string_after(" ", text, at) or _word(r" (\S++)", text, at)
    if lead.endswith("name: "):  # a container's environment
        return _word(rf"{_BREAK}{_GAP}value: ([^\r\n]++)", text, at)
    if re.search(r"(?:^|\.)(?:set|with)", name):  # setPassword("x")
        return _string_after(r"\(", text, at)
    return _string_after(r"[ \t]{1,80}+(?=[\"'][^\s\"',)])", text, at)  # #define TOKEN "x"


def _word(pattern: str, text: str, at: int) -> Span | None:
    found = _match(pattern, text, at)
    return found.span(1) if found else None


def _assigned(text: str, lead: str, name: str, separator: re.Match[str]) -> Span | None:
    at, sign = separator.end(), separator["sign"]
    own_line = _match(_OWN_LINE + r"\Z", lead, 0) is not None
    if sign == ":" and not own_line and _match(r"\r?$", text, at):
        return None  # `if token:` opens a block of code
    closes_string = lead.count(text[at : at + 1] or "\n") % 2 and separator[0][0] not in "\"'\\"
    if closes_string and _match(r"""["'](?:[\s,;)]|$)""", text, at):
        return None  # input("Password: ")
    if span := _string_after(f"{_NEXT_LINE}(?:{_WRAPPER})?", text, at):
        is_key = "\n" in text[at : span[0]] and _match(r"""["']:""", text, span[1])
        return None if is_key else span
    if span := _string_after(_DEFAULT, text, at):
        return span
    if sign not in ("=", ":", ":=", "?=") or _match(
        rf"[(\[{{]|[|>][-+]?\r?$|<<|\r?$|{_NOT_A_LITERAL}", text, at
    ):
        return None
    is_tight = separator[0] == "="
    if (
        is_tight
        and (name.isupper() or name.startswith("-"))
        and not lead.endswith(("(", ", ", "?", "&"))
    ):
        return _word(r"(\S+?)(?=[\"'`][,;)\]]*+(?:\s|$)|\s|$)", text, at)
    if is_tight and lead.endswith((";", "?", "&")):  # a query or a connection string
        return _word(r"([^\s;&\"']++)", text, at)
    if _is_variable(text, lead, name, at):
        return None
    if own_line:
        return _word(r"([^\r\n]*?\S)(?=[ \t]#|[ \t]{0,80}+(?:\r|$))", text, at)
    return _word(r"(\S+?)(?=[,;)}\]\"'`]{1,9}+(?:\s|$)|\s|$)", text, at)


def _is_variable(text: str, lead: str, name: str, at: int) -> bool:
    variable = _match(_VARIABLE, text, at)
    if not variable:
        return False
    owner, _, member = variable[0].rpartition(".")
    receivers = ("self.", "this.", "cls.")
    return bool(
        _match(_USED_AS_CODE, text, variable.end())
        or variable[0].startswith(receivers)
        or (
            _match(r";|\s|$", text, variable.end())
            and (
                name.startswith(receivers)
                or lead.endswith(("const ", "let ", "var ", "val "))
                or (owner and is_secret_name(member))
            )
        )
    )


def _nested(text: str, lead: str, at: int) -> tuple[list[Span], int]:
    """The values in a bracket or an indented block under a name, and where that ends."""
    start = _end(f"{_QUOTED_ONLY}|{_SEPARATOR}", text, at)
    if start is None:
        return [], at
    if _match(r"[(\[{]", text, start):
        return _bracketed(text, start)
    if document := _match(rf"<<[-~]?['\"]?(\w{{1,40}})['\"]?\r?\n", text, start):
        end = text.find(document[1], document.end(), start + _REACH)
        return ([(document.end(), end)], end) if end > 0 else ([], start + _REACH)
    block = _match(r"([|>][-+]?)?\r?\n", text, start)
    if block and _match(_OWN_LINE + r"\Z", lead, 0):
        return _indented(text, block.end(), len(lead.rstrip("\"'")), is_text=bool(block[1]))
    return [], at


def _bracketed(text: str, start: int) -> tuple[list[Span], int]:
    spans, depth, end = [], 0, start
    parts = _compiled(rf"(?P<open>[(\[{{])|(?P<close>[)\]}}])|{_STRING}")
    for part in parts.finditer(text, start, start + _REACH):
        end = part.end()
        if part.lastgroup in ("open", "close"):
            depth += 1 if part.lastgroup == "open" else -1
            if not depth:
                break
        elif not _match(r" ?(?::|=>)", text, end):
            spans.append(part.span(part.lastgroup or 0))
    return spans, end


def _indented(text: str, start: int, indent: int, is_text: bool) -> tuple[list[Span], int]:
    spans, end = [], start
    key = "" if is_text else r"""(?:- )?(?:["']?[\w.-]++["']?:(?: |(?=\r?$)))?"""
    line = rf"(?:[ \t]{{{indent + 1},}}+|[ \t]{{{indent}}}(?=- )|(?=\r?\n)){key}([^\r\n]*+)\r?\n?"
    while end < start + _REACH and (found := _match(line, text, end)):
        spans.append(found.span(1))
        end = found.end()
    return spans, end
