"""Finds secrets in text and in JSON values, and hides them.

An expression tried at every character would be felt on a large file. So plain substring searches
find the few places worth a look, and the patterns run only there. A look that finds nothing
yields an empty span, so the count of spans measures the work, and the same text always gives out
at the same point.
"""

import re
import string
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from ctx_lsp.core.secrets.literals import Span, literal_spans
from ctx_lsp.core.secrets.names import is_secret_name
from ctx_lsp.core.secrets.prose import COMMON_WORD
from ctx_lsp.core.secrets.values import named_items, named_members

__all__ = [
    "MASK",
    "PATTERNS",
    "blank",
    "blank_file",
    "holds_secret",
    "is_secret_name",
    "mask_value",
]

MASK = "********"


class Token(NamedTuple):
    """How a token starts. It is tried only in long words, and runs to the end of the word."""

    expression: str


class Cued(NamedTuple):
    """Runs on the text in lower case, if `cue` occurs in it. Its group is the secret."""

    cue: str
    expression: str


class Named(NamedTuple):
    """Every name that `is_secret_name` accepts has one of the `cues` in it."""

    cues: tuple[str, ...]


# Each distinct cue costs one pass over the text, so they are few and shared.
_KEY, _AUTH, _BEARER, _URL = "ke[ny]", "auth", "bearer", "://"
_NAMES = Named(("p(?:ass|w)", "cre[td]", _KEY, _AUTH, _BEARER))
_CREDENTIAL = r"[\w.~+/=*-]"
_KEY_LINE = r"""[\w-]++: [^\r\n]*+|["'#>/ ]*+[a-z0-9+/=*]++(?:\\n)?["', +\\]*+(?![^\r\n])"""
# `host:80/a@b` is a port and a path, unless the scheme has no such paths and `host` may be a user.
_NO_PATHS = "".join(f"(?<!{end}://)" for end in ("tp", "tps", "ws", "wss", "docker", "oci", "ssh"))
_URL_USER = (
    r"""[^\s:/"'<>]{0,200}+:(?!\d{1,5}[/?#,])"""
    rf"|{_NO_PATHS}(?!localhost:)[\w-]{{0,200}}+:(?=[^\s=@]{{1,300}}+@)"
)

PATTERNS: dict[str, Token | Cued | Named] = {
    "AWS access key": Token(r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}"),
    "GitHub token": Token(r"gh[pousr]_\w{20}|github_pat_\w{20}"),
    "GitLab token": Token(r"gl(?:pat|dt|rt|ptt|cbt|oas)-[\w.-]{20}"),
    "Slack token": Token(r"xox[abeoprs]-[\w-]{10}|xapp-\d-[\w-]{10}"),
    "Stripe key": Token(r"[sr]k_(?:live|test)_\w{12}|whsec_\w{20}"),
    "OpenAI or Anthropic key": Token(
        r"sk-(?:(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{12}|[A-Za-z0-9]{20})"
    ),
    "Google key": Token(r"AIza[\w-]{30}|ya29\.[\w.-]{20}|GOCSPX-[\w-]{20}"),
    "npm token": Token(r"npm_[A-Za-z0-9]{30}"),
    "PyPI token": Token(r"pypi-Ag[\w-]{20}"),
    "Hugging Face token": Token(r"hf_[A-Za-z0-9]{30}"),
    "SendGrid key": Token(r"SG\.[\w-]{16,40}\.[\w-]{16}"),
    "Twilio key": Token(r"SK[0-9a-f]{32}"),
    "DigitalOcean token": Token(r"do[opr]_v1_[0-9a-f]{40}"),
    "Docker token": Token(r"dckr_pat_[\w-]{20}"),
    "Shopify token": Token(r"shp(?:at|ca|pa|ss)_[0-9a-f]{32}"),
    "Vault token": Token(r"hv[sbr]\.[\w-]{24}"),
    "age key": Token(r"AGE-SECRET-KEY-1[A-Z0-9]{20}"),
    "JSON Web Token": Token(r"eyJ[\w-]{8,2000}+\.[\w-]{8,}+\.?"),
    "Private key": Cued(
        _KEY,
        r"--- ?begin [a-z0-9 ]{0,30}private key(?: block)? ?-{4,5}"
        r"((?:[^-]|-(?!---)){0,20000}+(?=-{4,5} ?end )"
        rf"|[^\r\n]*+(?:\s++(?:{_KEY_LINE}))*+)",  # with no end, as far as lines look like a key's
    ),
    "PuTTY key": Cued(_KEY, r"-lines: (?<=private-lines: )\d++((?:\s++[a-z0-9+/=]++(?!\S))++)"),
    "URL password": Cued(_URL, rf"""://(?:{_URL_USER})([^\s"']{{1,300}})@"""),
    "Webhook URL": Cued(
        _URL, r"://(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]++)"
    ),
    "Authorization header": Cued(
        _AUTH,
        r"""zation(?<=authorization)["'\]]{0,2} ?[:=,]? ?["']?"""
        rf"((?:basic|bearer|token|bot|apikey|negotiate) (?!{COMMON_WORD}){_CREDENTIAL}++)",
    ),
    "Bearer token": Cued(
        _BEARER, rf"bearer (?=[a-z]{{0,15}}[\d_=-]|{_CREDENTIAL}{{16}})({_CREDENTIAL}{{8,}}+)"
    ),
    "curl password": Cued(
        "curl",
        r"""curl(?: |["'],)(?:[^\r\n]|(?<=[\\,])\r?\n){0,300}?"""
        r"""(?:-u|(?<=[ "'])-[a-z]{1,4}u(?![\w-])|--(?:proxy-)?user)(?:[ =]|["'],\s{0,80}+)?"""
        r"""["']?[\w.@-]{0,99}+:([^\s"']++)""",
    ),
    "SQL password": Cued(
        "fied by",
        r"fied by(?<=identified by)(?<!(?: is|are| be|ely) identified by)"  # not in a sentence
        r""" ["']([^\r\n"']++)""",
    ),
    "Literal under a secret name": _NAMES,
}

_LONG_WORD = "w" * 20 + "[w.]*+"
_WORDS = bytes(
    ord("w" if c in string.ascii_letters + string.digits + "_-" else "." if c == "." else " ")
    for c in map(chr, range(256))
)
_TOKENS = (
    r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[23][0-9A-F]))"  # also after an escape
    rf"(?:{'|'.join(p.expression for p in PATTERNS.values() if isinstance(p, Token))})[\w-]*+"
)
_CUED = [pattern for pattern in PATTERNS.values() if isinstance(pattern, Cued)]
_CUES = {*_NAMES.cues, *(pattern.cue for pattern in _CUED)}
_MOST_PASSES = 4
_MOST_SPANS = 5000
_GLANCES = 8  # that cost as much as one look


@cache
def _compiled(expression: str) -> re.Pattern[bytes]:
    return re.compile(expression.encode())


def _spans(text: str) -> Iterator[Span]:
    raw = text.encode("ascii", "replace")  # one byte a character, so offsets carry over
    lower, hits = raw.lower(), {}
    for cue in _CUES:
        found = islice(_compiled(cue).finditer(lower), _MOST_SPANS * _GLANCES + 1)
        hits[cue] = list(map(re.Match.start, found))
        yield from ((hit, hit) for hit in hits[cue][:: 1 if cue == "curl" else _GLANCES])
    words = raw.translate(_WORDS)
    for count, word in enumerate(_compiled(_LONG_WORD).finditer(words)):
        start, end = words.rfind(b" ", 0, word.start()) + 1, word.end()
        yield from map(re.Match.span, _compiled(_TOKENS).finditer(raw, start, end))
        yield from [(end, end)] * ((count % _GLANCES == 0) + (end - start) // 200)
    for cue, expression in _CUED:
        if hits[cue]:
            yield from (found.span(1) for found in _compiled(expression).finditer(lower))
    yield from literal_spans(text, sorted(hit for cue in _NAMES.cues for hit in hits[cue]))


def _stars(text: str) -> str:
    return re.sub(r"[^\r\n]+", lambda line: "*" * len(line[0]), text)


def blank_file(text: str) -> str | None:
    """As `blank`, or None if so much of `text` looks secret that the editor would have to wait."""
    spans = list(islice(_spans(text), _MOST_SPANS + 1))
    if len(spans) > _MOST_SPANS:
        return None
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > (start := max(start, done)):
            pieces += [text[done:start], _stars(text[start:end])]
            done = end
    return "".join(pieces) + text[done:]


def blank(text: str) -> str:
    """`text` with each character of a secret turned into `*`, so that lines and columns hold."""
    # Hiding a quote or a bracket can bring another secret into view.
    for _ in range(_MOST_PASSES):
        previous, text = text, blank_file(text) or _stars(text)
        if text == previous:
            break
    return text


def _mask_text(text: str) -> str:
    if "\0" in text and blank(joined := text.replace("\0", "")) != joined:
        return MASK  # UTF-16 read as UTF-8
    blanked = blank(text)
    if blanked == text:
        return text
    return re.sub(
        r"\*+(?:[\r\n]+\*+)*",
        lambda run: run[0] if run[0] == text[run.start() : run.end()] else MASK,
        blanked,
    )


def mask_value(key: str, value: object) -> object:
    """The JSON `value` stored under `key`, with its secrets masked. Their length is hidden too."""
    if is_secret_name(key):
        return MASK
    if isinstance(value, str):
        return _mask_text(value)
    if isinstance(value, dict):
        named = named_members(value)
        return {
            _mask_text(name): MASK if name in named else mask_value(name, item)
            for name, item in value.items()
        }
    if isinstance(value, list | tuple):
        masked = [mask_value("", item) for item in value]
        for index, harmless in named_items(value, is_row=not key).items():
            masked[index] = _mask_text(value[index][:harmless]) + MASK if harmless else MASK
        return tuple(masked) if isinstance(value, tuple) else masked
    return value


def holds_secret(key: str, value: object) -> bool:
    return is_secret_name(key) or blank(key) != key or mask_value(key, value) != value
