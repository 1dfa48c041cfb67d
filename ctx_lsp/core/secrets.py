"""Finds secrets in text and in JSON values, and hides them.

An expression tried at every character would be felt on a large file. So plain substring searches
find the few places worth a look, and the patterns run only there.
"""

import re
import string
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from ctx_lsp.core.secret_literals import Span, literal_spans
from ctx_lsp.core.secret_names import is_secret_name

__all__ = ["MASK", "PATTERNS", "blank", "holds_secret", "is_secret_name", "mask_value"]

MASK = "********"


class Pattern(NamedTuple):
    """`token` expressions are tried in long words. `cue` expressions run on the whole text in
    lower case, so they start with a literal, and their last group is the secret."""

    kind: Literal["token", "cue", "name"]
    expression: str


_KEY_LABEL = r"[a-z0-9 ]{0,30}private key(?: block)? ?-{4,5}"
_CREDENTIAL = r"[\w.~+/=*-]"

PATTERNS = {
    "AWS access key": Pattern("token", r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}"),
    "GitHub token": Pattern("token", r"gh[pousr]_\w{20}|github_pat_\w{20}"),
    "GitLab token": Pattern("token", r"gl(?:pat|dt|rt|ptt|cbt|oas)-[\w.-]{20}"),
    "Slack token": Pattern("token", r"xox[abeoprs]-[\w-]{10}|xapp-\d-[\w-]{10}"),
    "Stripe key": Pattern("token", r"[sr]k_(?:live|test)_\w{12}|whsec_\w{20}"),
    "OpenAI or Anthropic key": Pattern(
        "token", r"sk-(?:(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{12}|[A-Za-z0-9]{20})"
    ),
    "Google key": Pattern("token", r"AIza[\w-]{30}|ya29\.[\w.-]{20}|GOCSPX-[\w-]{20}"),
    "npm token": Pattern("token", r"npm_[A-Za-z0-9]{30}"),
    "PyPI token": Pattern("token", r"pypi-Ag[\w-]{20}"),
    "Hugging Face token": Pattern("token", r"hf_[A-Za-z0-9]{30}"),
    "SendGrid key": Pattern("token", r"SG\.[\w-]{16,40}\.[\w-]{16}"),
    "Twilio key": Pattern("token", r"SK[0-9a-f]{32}"),
    "DigitalOcean token": Pattern("token", r"do[opr]_v1_[0-9a-f]{40}"),
    "Docker token": Pattern("token", r"dckr_pat_[\w-]{20}"),
    "Shopify token": Pattern("token", r"shp(?:at|ca|pa|ss)_[0-9a-f]{32}"),
    "Vault token": Pattern("token", r"hv[sbr]\.[\w-]{24}"),
    "age key": Pattern("token", r"AGE-SECRET-KEY-1[A-Z0-9]{20}"),
    "JSON Web Token": Pattern("token", r"eyJ[\w-]{8,2000}+\.[\w-]{8,}+\.?"),
    # Without its end, a key reaches as far as the lines look like a key's.
    "Private key": Pattern(
        "cue",
        rf"--- ?begin {_KEY_LABEL}((?:[^-]|-(?!---)){{0,20000}}+(?=-{{4,5}} ?end )"
        r"|[^\r\n]*+(?:\s++(?:[\w-]++: [^\r\n]*+|[\"'#>/ ]*+[a-z0-9+/=*]++(?:\\n)?[\"', +\\]*+(?![^\r\n])))*+)",
    ),
    "PuTTY key": Pattern("cue", r"-lines: (?<=private-lines: )\d++((?:\s++[a-z0-9+/=]++(?!\S))++)"),
    "URL password": Pattern(
        "cue",
        r"://[^\s:/\"'<>]{0,200}+:(?!\d{1,5}[/?#])([^\s\"'<>]{1,300}?)@(?![^\s/\"'@]{0,300}+@)",
    ),
    "Webhook URL": Pattern(
        "cue", r"://(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]++)"
    ),
    "Authorization header": Pattern(
        "cue",
        rf"zation(?<=authorization)[\"'\]]{{0,2}} ?[:=,]? ?[\"']?(?:basic|bearer|token) ({_CREDENTIAL}++)",
    ),
    "Bearer token": Pattern(
        "cue", rf"bearer (?=[a-z]{{0,15}}[\d_=-]|{_CREDENTIAL}{{16}})({_CREDENTIAL}{{8,}}+)"
    ),
    # Parts of every name that `is_secret_name` accepts.
    "Literal under a secret name": Pattern("name", "pass|pwd|secret|token|key|cred|auth|bearer"),
}

_SHORTEST_TOKEN = b"w" * 20
_WORDS = bytes(
    ord("w" if c in string.ascii_letters + string.digits + "_-" else "." if c == "." else " ")
    for c in map(chr, range(256))
)
_MOST_PASSES = 4


def _expressions(kind: str) -> list[str]:
    return [pattern.expression for pattern in PATTERNS.values() if pattern.kind == kind]


@cache
def _tokens() -> re.Pattern[bytes]:
    return re.compile(rf"(?<![A-Za-z0-9])(?:{'|'.join(_expressions('token'))})[\w-]*+".encode())


@cache
def _cues() -> list[re.Pattern[bytes]]:
    return [re.compile(expression.encode()) for expression in _expressions("cue")]


@cache
def _name_parts() -> list[re.Pattern[bytes]]:
    return [re.compile(part.encode()) for part in _expressions("name")[0].split("|")]


def _spans(text: str) -> Iterator[Span]:
    raw = text.encode("ascii", "replace")  # one byte a character, so offsets carry over
    words, end = raw.translate(_WORDS) + b" ", 0
    while (start := words.find(_SHORTEST_TOKEN, end)) >= 0:
        start, end = words.rfind(b" ", 0, start) + 1, words.find(b" ", start)
        yield from (token.span() for token in _tokens().finditer(raw, start, end))
    lower = raw.lower()
    for cue in _cues():
        yield from (found.span(1) for found in cue.finditer(lower))
    hits = sorted(found.start() for part in _name_parts() for found in part.finditer(lower))
    yield from literal_spans(text, hits)


def _blank_once(text: str) -> str:
    pieces, done = [], 0
    for start, end in sorted(_spans(text)):
        if end > done:
            start = max(start, done)
            stars = re.sub(r"[^\r\n]+", lambda line: "*" * len(line[0]), text[start:end])
            pieces += [text[done:start], stars]
            done = end
    return "".join(pieces) + text[done:]


def blank(text: str) -> str:
    """`text` with each character of a secret turned into `*`, so that lines and columns hold."""
    # Hiding a quote or a bracket can bring another secret into view.
    for _ in range(_MOST_PASSES):
        previous, text = text, _blank_once(text)
        if text == previous:
            break
    return text


def _mask_text(text: str) -> str:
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
        return {_mask_text(name): mask_value(name, item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        # In a command's arguments, `--password` names the one after it.
        flags = [
            "",
            *(
                item if isinstance(item, str) and re.fullmatch(r"--?[\w-]+", item) else ""
                for item in value
            ),
        ]
        return [mask_value(flag, item) for flag, item in zip(flags, value, strict=False)]
    return value


def holds_secret(key: str, value: object) -> bool:
    return is_secret_name(key) or blank(key) != key or mask_value(key, value) != value
