"""Which names announce a secret: `DB_PASSWORD` and `apiKey` do, `max_tokens` does not."""

import re
from functools import lru_cache

_KEY_KINDS = (
    "api|access|private|signing|encryption|master|account|auth|license|licence|ssh|app|client"
    "|session|subscription|hmac|aes|jwt|deploy|shared"
)
# Matched against the name's words, in lower case and joined by single spaces.
_SECRET = (
    r"pass ?(?:word|phrase|code)(?!less)|passwd|secret(?!ar|ion|ly)|token(?![is])|credential"
    rf"|(?:^|(?:api|access|auth|refresh|bearer|session|secret) ?)tokens\b|(?:{_KEY_KINDS}) ?keys?\b"
    r"|\b(?:pwd|creds|authorization)\b|(?<!first )(?<!second )\b(?:db|pg|ssh)?pass$"
    r"|\b(?:auth|bearer|(?:root|bind)?pw)$"
)
# A name that ends in one of these says something about a secret, and is not one.
_ABOUT = (
    r"\b(?:type|kind|name|file|filename|path|dir|url|uri|endpoint|count|length|len|size|limit"
    r"|budget|index|pos|ttl|timeout|lifetime|expiry|expires|at|label|prompt|field|pattern|regex"
    r"|error|policy|required|enabled|provider|helper|method|store|manager)s?$"
)
_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+"


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    words = " ".join(re.findall(_WORD, name)).lower()
    # Odd capitals (`pAssWord`) split a word, so the plain lower-case name is tried too.
    plain = " ".join(re.findall("[a-z]+", name.lower()))
    return bool(re.search(_SECRET, words) or re.search(_SECRET, plain)) and not re.search(
        _ABOUT, words
    )
